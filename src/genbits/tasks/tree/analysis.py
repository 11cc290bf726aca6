"""Which edges of a spanning tree are real?"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from genbits.errors import InputError, require_choice, require_count, require_jobs, require_seed
from genbits.progress import Progress, silent
from genbits.spaces.trees import gibbs
from genbits.spaces.trees.deleting import MOST_SORTED_EDGES
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.shrinking import SHRINKING, shrinking_curve
from genbits.tables.graphs.reading import KINDS, kinds_of
from genbits.tables.graphs.stacks import unstacked
from genbits.tables.table import instances
from genbits.tasks.calls import task
from genbits.tasks.threads import thread_count
from genbits.tasks.tree import preparation
from genbits.tasks.tree.learned import has_heavy_noise, learn_tree, leaves_room
from genbits.tasks.tree.pooled import PooledTrees, roots
from genbits.tasks.tree.problem import Pooling, Problem
from genbits.tasks.tree.result import TreeResult
from genbits.wording import listed

USUAL_ALGORITHMS = (*SHRINKING, "gibbs")
ALGORITHMS = (*USUAL_ALGORITHMS, "learned")


@task("first", "second", "more", "groups")
def spanning_tree(
    first: Any,
    second: Any = None,
    *more: Any,
    input: str | None = None,
    direction: str | None = None,
    algorithms: Sequence[str] | None = None,
    correlation: str = "spearman",
    absolute: bool | None = None,
    changes: bool | None = None,
    groups: str | ArrayLike | None = None,
    every_column: bool = False,
    deals: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> TreeResult:
    """Find the best spanning tree, how probable each edge is, and how many of its bits would repeat.

    Args:
        first, second, more: One table of observations (a row per sample, a column per vertex), one edge list with a
            column of weights for each instance, or two or more instances: tables, square or condensed matrices, edge
            lists, scipy sparse matrices or networkx graphs. A list or an array of three axes may hold them.
        input: "observations", "matrix" or "edges", where the data do not show it.
        direction: "cost" if small weights are good, "similarity" if large ones are.
        algorithms: Some of "prim", "kruskal", "reverse-delete", "gibbs" and "learned". By default the first four,
            as far as the size allows.
        correlation: "spearman" or "pearson", for observations.
        absolute: Use a correlation's or similarity's size and ignore its sign. By default, only for ratings of which
            some are keyed in reverse.
        changes: Whether to use changes from row to row. By default, for series that trend.
        groups: Each row's subject, in one table of observations. A subject's rows stay in one half. By default
            a column of repeated subjects is looked for, and "none" says that the rows are independent. For graphs,
            each instance's subject; or in one long edge list, each row's instance.
        every_column: Take columns such as `time` as vertices too.
        deals: How often rows or instances are split in half. By default 8, and fewer past 600 vertices.
        seed: Fixes the splits, the shuffles and Prim's starting vertex.
        n_jobs: Threads; by default up to 4.
    """
    for name, value, choices in (
        ("input", input, KINDS),
        ("direction", direction, ("cost", "similarity")),
        ("correlation", correlation, ("spearman", "pearson")),
        *(("algorithm", algorithm, ALGORITHMS) for algorithm in algorithms or ()),
    ):
        if value is not None:
            require_choice(name, value, choices)
    require_seed(seed)
    require_jobs(n_jobs)
    require_count("deals", 1 if deals is None else deals, 1, 1000)
    given, groups = instances([one for some in (first, second, *more) for one in unstacked(some)], groups)
    kinds = kinds_of(given, input)
    pooling = Pooling(deals, np.random.default_rng(seed))
    if "observations" not in kinds:
        prepared = preparation.of_graphs(given, kinds, groups, direction, bool(absolute), pooling)
    elif direction:
        raise InputError(
            f"These look like observations, whose correlations need no --{direction}. "
            "Leave it out, or pass --input matrix or --input edges."
        )
    else:
        tables = preparation.tables_of(given, groups, every_column, changes)
        prepared = preparation.of_tables(tables, correlation, absolute, pooling)
    n_jobs = thread_count(n_jobs)
    result = _analysed(prepared.whole, algorithms, seed, n_jobs, progress)
    shared = _analysed(prepared.shared, algorithms, seed, n_jobs, progress) if prepared.shared else None
    notes = (*prepared.notes, *(prepared.if_real if result.is_real else ()), *result.notes)
    return replace(result, roles=prepared.roles, notes=notes, shared=shared)


def _analysed(case: Problem, algorithms: Sequence[str] | None, seed: int, jobs: int, progress: Progress) -> TreeResult:
    graph, notes = case.graph, list(case.notes)
    if graph.vertices > gibbs.MOST_VERTICES:
        limit = f"The Gibbs posterior takes at most {gibbs.MOST_VERTICES:,} vertices"
        if algorithms and {"gibbs", "learned"} & {*algorithms}:
            raise InputError(f"{limit}, not {graph.vertices:,}. Choose other algorithms.")
        notes += [] if algorithms else [f"{limit}, so it was left out."]
        algorithms = algorithms or tuple(SHRINKING)
    if (parts := graph.vertices - graph.tree_edges) > 1:
        members = listed(case.names[vertex] for vertex in np.unique(graph.parts))
        notes.append(f"The graph has {parts:,} separate parts, those of {members}, so the tree is a forest.")
    jobs = jobs if graph.edges > 20_000 else 1
    flat, starts = [costs for pair in case.pairs for costs in pair], np.repeat(roots(case, seed), 2).tolist()
    with ThreadPoolExecutor(jobs) as pool:
        runs = list(pool.map(partial(Instance, graph), flat, starts))
    pairs = list(zip(runs[::2], runs[1::2], strict=True))
    asked = dict.fromkeys(algorithms or USUAL_ALGORITHMS)
    curves = {
        name: gibbs.gibbs_curve(pairs, progress) if name == "gibbs" else shrinking_curve(name, pairs, jobs, progress)
        for name in dict.fromkeys("gibbs" if name == "learned" else name for name in asked)
    }
    heavy = graph.vertices <= gibbs.MOST_VERTICES and "learned" not in asked and has_heavy_noise(case)
    heavy = heavy and ("gibbs" not in curves or leaves_room(case, curves["gibbs"]))
    learned = None
    if ("learned" in asked and graph.edges) or (heavy and not algorithms):
        learned = learn_tree(case, curves["gibbs"], progress)
    elif heavy:
        notes.append("The noise has heavy tails, which mislead Gibbs's probabilities. Add --algorithm learned.")
    if "learned" in asked:
        curves["learned"] = learned.curve if learned else curves["gibbs"]
    deleted = curves["reverse-delete"].resolution if "reverse-delete" in curves else graph.edges
    if graph.edges > MOST_SORTED_EDGES and graph.edges - deleted > MOST_SORTED_EDGES / 2:
        notes.append(
            f"Reverse-Delete was followed over its last {MOST_SORTED_EDGES:,} edges, and may peak before them."
        )
    pooled = PooledTrees(case, pairs, curves.get("gibbs"), learned, seed)
    return TreeResult(case, curves, pooled.edges(), pooled, seed, learned=learned, notes=tuple(notes))
