"""Which edges of a spanning tree are real?"""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genbits.errors import InputError, require_choice, require_count
from genbits.groups import group_codes, unit_of
from genbits.numerals import with_numbers
from genbits.progress import Progress, silent
from genbits.spaces.trees import gibbs, problem, weights
from genbits.spaces.trees.deleting import MOST_SORTED_EDGES
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.inputs import tidied, two_instances
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.learned import MOST_UNASKED_VERTICES, has_heavy_noise, learn_tree
from genbits.spaces.trees.observations import Observations, correlation_costs
from genbits.spaces.trees.problem import Problem
from genbits.spaces.trees.result import TreeResult, roots
from genbits.spaces.trees.shrinking import SHRINKING, shrinking_curve
from genbits.spaces.trees.weights import Weights
from genbits.wording import listed

USUAL_ALGORITHMS = (*SHRINKING, "gibbs")
ALGORITHMS = (*USUAL_ALGORITHMS, "learned")
_DIRECTIONS = {"cost": ("cost", "distance", "dissimilarity"), "similarity": ("similarity",)}


def spanning_tree(
    first: Any,
    second: Any = None,
    *,
    input: str | None = None,
    direction: str | None = None,
    algorithms: Sequence[str] | None = None,
    correlation: str = "spearman",
    absolute: bool = False,
    changes: bool | None = None,
    groups: ArrayLike | None = None,
    every_column: bool = False,
    deals: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> TreeResult:
    """Find the best spanning tree, how probable each edge is, and how many of its bits would repeat.

    Args:
        first, second: One table of observations (a row a sample, a column a vertex), one edge list with two
            columns of weights, or two instances: tables, square or condensed matrices, edge lists, scipy
            sparse matrices or networkx graphs.
        input: "observations", "matrix" or "edges", where the data do not show it.
        direction: "cost" if small weights are good, "similarity" if large ones are.
        algorithms: Some of "prim", "kruskal", "reverse-delete", "gibbs" and "learned". By default the first four,
            as far as the size allows.
        correlation: "spearman" or "pearson", for observations.
        absolute: Use a correlation's or similarity's size and ignore its sign.
        changes: Whether to use changes from row to row. By default, for series that trend.
        groups: Each row's subject, in one table of observations. A subject's rows stay in one half.
        every_column: Take columns such as `time` as vertices too.
        deals: How many times one table is dealt into halves. By default 8, and fewer past 600 vertices.
        seed: Fixes the deals and Prim's starting vertex.
        jobs: Threads; by default up to 4.
    """
    for name, value, choices in (
        ("input", input, ("observations", "matrix", "edges")),
        ("direction", direction, _DIRECTIONS),
        ("correlation", correlation, ("spearman", "pearson")),
        *(("algorithm", algorithm, ALGORITHMS) for algorithm in algorithms or ()),
    ):
        if value is not None:
            require_choice(name, value, choices)
    require_count("The seed", seed, high=2**32 - 1)
    for name, count in (("deals", deals), ("jobs", jobs)):
        require_count(name, 1 if count is None else count, low=1, high=1000)
    given = [tidied(data) for data in (first, second) if data is not None]
    kinds = [input or weights.kind_of(data) for data in given]
    observed = "observations" in kinds
    if observed and len(set(kinds)) > 1:
        raise InputError("One instance looks like observations and the other does not. Give two of a kind, or --input.")
    if groups is not None and (not observed or second is not None):
        raise InputError("Groups serve to split one table of observations in two. Leave out --group.")

    shared, described = None, []
    if observed:
        if direction:
            raise InputError(
                f"These look like observations, whose correlations need no --{direction}. "
                "Leave it out, or pass --input matrix or --input edges."
            )
        codes = None if groups is None else group_codes(groups, len(given[0]))
        frames = [_frame(data).drop(columns=str(getattr(groups, "name", "")), errors="ignore") for data in given]
        tables = [Observations.of(frame, codes, every_column) for frame in frames]
        if changes is not False:
            # Both tables must be treated alike.
            chosen = {name for table in tables for name in (table.names if changes else table.trending)}
            tables = [table.as_changes(chosen) for table in tables]
        described = [(table.roles, tuple(table.notes)) for table in tables]
        if second is None:
            rng = np.random.default_rng(seed)
            whole = problem.from_one_table(tables[0], correlation, absolute, deals, unit_of(groups), rng)
        else:
            one, other = (_correlations(table, correlation, absolute) for table in tables)
            whole, shared = problem.from_two(one, other, similarity=False)
            whole, shared = (p and replace(p, as_weights=problem.correlations) for p in (whole, shared))  # type: ignore[assignment]
    else:
        instances = two_instances(given, kinds)
        described = [(one.roles, one.notes) for one in instances]
        similarity = _is_similarity(direction, instances)
        if direction is None:
            said = "a similarity: large" if similarity else "a cost: small"
            described.append(({}, (f"By its name, the weight is {said} ones make the tree.",)))
        if absolute and not similarity:
            raise InputError("--absolute is for correlations, which are a --similarity. Leave one of them out.")
        first, second = (replace(one, values=np.abs(one.values)) if absolute else one for one in instances)
        whole, shared = problem.from_two(first, second, similarity)

    jobs = jobs or min(os.cpu_count() or 1, 4)
    result = _analysed(whole, algorithms, seed, jobs, progress)
    return replace(
        result,
        roles={name: role for roles, _ in described for name, role in roles.items()},
        notes=(*dict.fromkeys(note for _, notes in described for note in notes), *result.notes),
        shared=None if shared is None else _analysed(shared, algorithms, seed, jobs, progress),
    )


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
    with ThreadPoolExecutor(jobs) as pool:
        starts = np.repeat(roots(case, seed), 2).tolist()
        flat = [costs for pair in case.pairs for costs in pair]
        instances = list((pool.map if jobs > 1 else map)(Instance, [graph] * len(flat), flat, starts))
    pairs = list(zip(instances[::2], instances[1::2], strict=True))
    asked = dict.fromkeys(algorithms or USUAL_ALGORITHMS)
    curves = {
        name: gibbs.gibbs_curve(pairs, progress) if name == "gibbs" else shrinking_curve(name, pairs, jobs, progress)
        for name in dict.fromkeys("gibbs" if name == "learned" else name for name in asked)
    }
    heavy = "gibbs" in curves and "learned" not in asked and has_heavy_noise(case)
    learned = None
    if ("learned" in asked and graph.edges) or (heavy and not algorithms and graph.vertices <= MOST_UNASKED_VERTICES):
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
    return TreeResult(case, curves, seed, notes=tuple(notes), learned=learned)


def _frame(data: Any) -> pd.DataFrame:
    if weights.is_network(data):
        raise InputError("Observations must be a DataFrame or a dense array. For a sparse one, use toarray().")
    return with_numbers(data)[0] if isinstance(data, pd.DataFrame) else pd.DataFrame(data).rename(columns=str)


def _correlations(table: Observations, method: str, absolute: bool) -> Weights:
    weights.require_dense_size(len(table.names))
    return Weights(table.names, Graph(len(table.names)), correlation_costs(table.values, method, absolute))


def _is_similarity(direction: str | None, instances: list[Weights]) -> bool:
    """A wrong guess would give the opposite tree, so only the user or a column's name may say."""
    if direction is None:
        said = {
            next(
                (name for name, words in _DIRECTIONS.items() if any(word in one.label.lower() for word in words)), None
            )
            for one in instances
        }
        inverted = any(re.search(r"inv|neg|recip|minus|1 ?[-/]", one.label.lower()) for one in instances)
        if len(said) > 1 or None in said or inverted:
            raise InputError(
                "Say which way the weights point: --cost if small ones make the tree, or --similarity if large "
                "ones do (direction in Python)."
            )
        direction = said.pop()
    return direction == "similarity"
