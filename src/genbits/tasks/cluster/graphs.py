"""From one graph, or two similarity matrices or edge lists, to a problem."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.partitions.communities import graph_search
from genbits.spaces.partitions.kernels import sampled_spectrum, unbent
from genbits.spaces.partitions.modularity import dealt_edges
from genbits.spaces.partitions.networks import Network
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.separation import DIRECTIONS
from genbits.spaces.trees.graph import Graph
from genbits.tables.graphs.reading import graphs_of, require_two
from genbits.tables.graphs.weights import Weights, aligned
from genbits.tables.names import places
from genbits.tables.table import Table
from genbits.tasks.cluster.problem import NO_NOISE, Problem, components_frame, require_objects
from genbits.tasks.cluster.splits import SAMPLED_ROWS, sampled_rows
from genbits.wording import counted, listed

MOST_DEALT = 0.9
"""Of all pairs. A weight on nearly every pair is a similarity, and shares its noise with the others in its row."""


def from_graphs(given: list[Table], kinds: list[str], direction: str | None, directions: int, seed: int) -> Problem:
    instances = graphs_of(given, kinds, unweighted=True)
    is_alone, rng = len(instances) == 1, np.random.default_rng(seed)
    if not is_alone:
        require_two(instances)
    names, pair, notes = _matrices(instances[0], instances[-1], direction)
    linked = [np.asarray(abs(matrix).sum(1)) > 0 for matrix in pair]
    measured = np.flatnonzero(linked[0] | linked[1])
    first, second = (_among(matrix, measured) for matrix in pair)
    pooled, search = Network((first + second) / 2, directions), graph_search(first, second)
    roles = {} if instances[0].listed is None else dict(instances[0].roles)
    notes = [*(note for one in instances for note in one.notes), *notes]
    if is_alone and not _has_edges_to_deal(instances[0]):
        # Every pair's weight places the objects as a table would, and one table is split by its rows.
        require_objects(len(measured))
        points = Features.of(Network(unbent((first, first)), DIRECTIONS).kernel, 1, False, directions, rng)[0]
        (halved, rows), profiles = sampled_rows(points, None, rng), components_frame(points)
        return Problem(
            names, measured, halved, points, search, SAMPLED_ROWS, rows, profiles=profiles, roles=roles, notes=(*notes,)
        )
    if is_alone:
        # A node that one half leaves without an edge stays, since it does count against the bits.
        both, design = np.arange(len(measured)), "The bits compare random halves of the edges."
        first, second = (2 * half for half in dealt_edges(sparse.csr_array(first), 2, rng))
    else:
        both = np.flatnonzero((linked[0] & linked[1])[measured])
        design = "The bits compare the two sets of weights."
        notes += _comparison_notes(first, second, [names[place] for place in np.delete(measured, both)])
    require_objects(len(both))
    return Problem(
        names,
        measured,
        (Network(_among(first, both), directions), Network(_among(second, both), directions)),
        pooled,
        search,
        design,
        (both, both),
        unit="edge" if is_alone else "instance",
        roles=roles,
        notes=tuple(dict.fromkeys(notes)),
    )


def each_alone(problem: Problem) -> list[Problem]:
    """The search for groups in each instance, among the objects that both have."""
    pair = [own.matrix for own in problem.pair if isinstance(own, Network)]
    return [replace(problem, measured=problem.halves[0], search=graph_search(own, own)) for own in pair]


def _has_edges_to_deal(graph: Weights) -> bool:
    n = len(graph.names)
    return int(np.count_nonzero(np.nan_to_num(graph.values))) < MOST_DEALT * n * (n - 1) / 2


def _comparison_notes(first: Any, second: Any, lone: list[str]) -> list[str]:
    notes = [] if (first != second).sum() else [NO_NOISE]
    if lone:
        notes.append(f"The bits leave out {counted(len(lone), 'object')} linked on only one side: {listed(lone)}.")
    return notes


def _matrices(first: Weights, second: Weights, direction: str | None) -> tuple[list[str], list[Any], list[str]]:
    """The objects, in the order of the first graph; the two matrices of similarities; and notes."""
    names, ends, values = aligned(first, second)
    graph, notes = Graph(len(names), ends), []
    require_objects(len(names))
    if any(np.isinf(own).any() for own in values):
        raise InputError("A weight is infinite. Give it an ordinary value, or empty its cell.")
    if any(np.isnan(own).all() for own in values):
        raise InputError("One of the two graphs has no edges. Give both some.")
    dense = graph.edges > len(names) * (len(names) - 1) / 4
    if dense:
        # Among many measured pairs, one with no weight is taken to be unknown, unless the list names only contacts.
        unknown = [graph.listed is None or direction == "distance" or np.nanmin(own) < 0 for own in values]
        values = [np.where(np.isnan(own), np.nanmean(own) * gap, own) for own, gap in zip(values, unknown, strict=True)]
    if direction is None and "cost" in (first.direction, second.direction):
        direction = "distance"
        notes.append("By its name, the weight is a distance: small ones join objects.")
    if direction == "distance":
        values = [_closeness(own, dense) for own in values]
    pair = [_matrix(graph, own, dense) for own in values]
    if direction is None and all(map(_looks_like_distances, pair)):
        raise InputError(
            "These weights look like distances, not similarities. Say which they are, with --distance or --similarity."
        )
    order = np.argsort(places(names, first.names) % (len(names) + 1), kind="stable")
    return [names[index] for index in order], [_among(matrix, order) for matrix in pair], notes


def _closeness(distances: Floats, dense: bool) -> Floats:
    if np.nanmin(distances) < 0:
        raise InputError("A distance is negative. Correct it, or pass --similarity.")
    squares = (distances / (np.nanmean(distances) or 1)) ** 2
    # Less the squares, pairwise clustering is k-means. The constant leaves the near pairs positive.
    return squares.mean() - squares if dense else np.exp(-squares / 2)


def _matrix(graph: Graph, values: Floats, dense: bool) -> Any:
    values = np.nan_to_num(values)
    values = (values / (np.abs(values).max(initial=0) or 1)).astype(np.float32)
    if graph.listed is None:
        return squareform(values)
    upper = sparse.csr_array((values, tuple(end.astype(np.int32) for end in graph.ends())), (graph.vertices,) * 2)
    return (upper + upper.T).toarray() if dense else upper + upper.T


def _among(matrix: Any, objects: Ints) -> Any:
    return matrix if np.array_equal(objects, np.arange(matrix.shape[0])) else matrix[objects][:, objects].copy()


def _looks_like_distances(matrix: Any) -> bool:
    """Distances have large negative eigenvalues where similarities have large positive ones."""
    if sparse.issparse(matrix) or matrix.min() < 0:
        return False
    values = sampled_spectrum(matrix)
    return bool(-values[0] > 2 * values[-1] + 1e-4)
