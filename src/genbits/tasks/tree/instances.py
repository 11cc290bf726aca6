"""From several measurements of a graph, which may differ in their vertices and edges, to one problem."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.errors import InputError
from genbits.spaces.trees.graph import Graph
from genbits.tables.graphs.weights import Weights, aligned, require_listed_size
from genbits.tasks.tree.problem import Pooling, Problem
from genbits.wording import counted, listed


def from_instances(instances: list[Weights], similarity: bool, pooling: Pooling) -> tuple[Problem, Problem | None]:
    """The problem on all vertices, and on the shared ones if some are not in every instance."""
    names, ends, values = aligned(*instances)
    graph, is_matrix = Graph(len(names), ends), instances[0].listed is None
    if similarity and not is_matrix:
        values = [np.where(own == 0, np.nan, own) for own in values]
    if not similarity and is_matrix and len(names) > 5 and 0.5 < np.mean(instances[0].values[: 10**6] == 0) < 1:
        raise InputError(
            "Most costs in the matrix are 0, which would make them its best edges. If 0 means no edge, empty "
            "those cells. If not, give the costs as an edge list."
        )
    costs = [-own if similarity else own for own in values]
    whole = _problem(names, graph, costs, similarity, pooling)
    if all(np.isfinite(own).all() for own in costs):
        return whole, None

    (u, v), labels = graph.ends(), np.array(names, object)
    present = np.array([np.isin(np.arange(len(names)), [u[np.isfinite(own)], v[np.isfinite(own)]]) for own in costs])
    shared = np.logical_and.reduce(present)
    if not shared.any():
        raise InputError("The measurements have no vertex in common. Name their vertices alike.")
    if not (notes := tuple(_absences(labels, present))):
        return whole, None
    kept = shared[u] & shared[v]
    inner = Graph(int(shared.sum()), (np.cumsum(shared) - 1)[np.array([u[kept], v[kept]])])
    inner_problem = _problem(labels[shared].tolist(), inner, [own[kept] for own in costs], similarity, pooling)
    return replace(whole, notes=notes + whole.notes), inner_problem


def _absences(names: np.ndarray, present: Mask) -> Iterator[str]:
    partial = present.any(0) & ~present.all(0)
    if len(present) > 2 and partial.any():
        yield f"Not every measurement has {listed(names[partial], 20)}."
    elif len(present) == 2:
        for which, own in zip(("first", "second"), present & partial, strict=True):
            if own.any():
                yield f"Only the {which} measurement has {listed(names[own], 20)}."


def _problem(names: list[str], graph: Graph, costs: list[Floats], similarity: bool, pooling: Pooling) -> Problem:
    for own in costs:
        if np.fmin.reduce(own, initial=0) < -1e100 or own.max(where=own < np.inf, initial=0) > 1e100:
            raise InputError("A weight is infinitely good, or past 1e100 in size. Give it an ordinary value.")
    notes: tuple[str, ...] = ()
    if not all(np.isfinite(own).all() for own in costs):
        graph, costs, notes = _filled(graph, np.array(costs), similarity)
    if graph.listed is not None:
        if graph.edges == Graph(graph.vertices).edges:
            graph = Graph(graph.vertices)  # Listed edges are sorted, so the order is the same.
        else:
            require_listed_size(graph.vertices, graph.edges)
    if (subjects := pooling.subjects) is not None:
        costs = [_mean(costs, np.flatnonzero(subjects == one)) for one in range(subjects.max() + 1)]
    if len(costs) == 2:
        pairs = [(costs[0], costs[1])]
    else:
        deals = pooling.dealt(np.arange(len(costs)), graph)
        pairs = [(_mean(costs, first), _mean(costs, second)) for first, second in deals]
    as_weights, unit = np.negative if similarity else np.positive, "instance" if subjects is None else "group"
    return Problem(names, graph, pairs, lambda: _mean(costs, range(len(costs))), as_weights, unit, notes, costs)


def _filled(graph: Graph, costs: Floats, similarity: bool) -> tuple[Graph, list[Floats], tuple[str, ...]]:
    """An edge that an instance lacks is no contact there, or else worse than all that were measured."""
    present = np.isfinite(costs)
    kept, known = present.any(0), costs[present]
    if len(known) == 0:
        raise InputError("No edge has a weight. Fill some in.")
    worst = 0.0 if similarity and known.max() < 0 else known.max() + (known.std() or abs(known.max()) or 1)
    filled = [np.where(own_present, own, worst)[kept] for own, own_present in zip(costs, present, strict=True)]
    lacking = int((kept & ~present.all(0)).sum())
    note = f"Some measurement lacks {counted(lacking, 'edge')}. Where an edge is missing, it counts as the weakest."
    return Graph(graph.vertices, np.array(graph.ends(np.flatnonzero(kept)))), filled, (note,) if lacking else ()


def _mean(costs: list[Floats], chosen: Sequence[int] | Ints) -> Floats:
    """With no copy of them all, since each may take a gigabyte."""
    total = np.zeros(len(costs[0]))
    for index in chosen:
        total += costs[index]
    total /= len(chosen)
    return total
