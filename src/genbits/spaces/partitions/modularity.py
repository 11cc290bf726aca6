"""The communities of one graph, at the resolution that best predicts edges which the search did not see.

Modularity finds communities in any graph, a random one too. Only real ones also hold the edges that were set aside.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax, xlogy

from genbits.arrays import Floats, Ints
from genbits.spaces.jit import kernel
from genbits.spaces.partitions.geometry import between, member_matrix, renumbered
from genbits.spaces.partitions.groups import Groups
from genbits.spaces.partitions.memberships import largest_first

FOLDS = 5
"""Each search lacks a fifth of the edges. With a half gone, small communities would fall apart."""
ENOUGH_EDGES = 20_000
"""Once so many edges have been set aside, or searched, more folds or restarts change nothing."""
RESTARTS = 8
"""On a small graph, one search in a few ends in a poorer optimum."""
STEP = 1.6
"""Between resolutions. The same communities are best over a range at least so wide."""
REAL = 6
"""The nats by which communities must predict the edges set aside. Chance gives that about once in 3,000 tries."""
FEWEST_NODES = 3
"""Two nodes are only an edge."""
MOST_MEMBERSHIPS = 20_000_000
"""Objects times communities, for the sake of memory."""


@dataclass(frozen=True)
class _Tally:
    """Of the weight set aside: how much there is, how much lies within communities, and how much would by chance."""

    total: float
    inside: float
    expected: float

    @property
    def nats(self) -> float:
        if self.inside <= self.expected or self.expected >= self.total:
            return 0.0
        seen = np.array([self.inside, max(self.total - self.inside, 0)])
        return float(xlogy(seen, seen / [self.expected, self.total - self.expected]).sum())

    @property
    def log_odds(self) -> float:
        """Of an edge within a community, against one between two. Half an edge more on each side keeps it finite."""
        outside = (self.total - self.inside + 0.5) / (self.total - self.expected + 0.5)
        return math.log((self.inside + 0.5) / (self.expected + 0.5) / outside)


def held_out_communities(matrix: Any, rng: np.random.Generator) -> Groups:
    """`matrix` is sparse and symmetric, with positive weights. `counts` are those of the searches on fewer edges."""
    # In this unit the weights count as so many equal edges as they are worth.
    matrix = sparse.csr_array(matrix, dtype=float)
    matrix = matrix * (matrix.sum() / (matrix**2).sum())
    folds = dealt_edges(matrix, FOLDS, rng)[: math.ceil(2 * FOLDS * ENOUGH_EDGES / matrix.nnz)]
    resolution, tally, counts = _best_resolution([(matrix - fold, fold) for fold in folds], rng)
    if tally.nats < REAL:
        return Groups.one(matrix.shape[0])
    tries = [louvain(matrix, resolution, rng) for _ in range(min(math.ceil(2 * ENOUGH_EDGES / matrix.nnz), RESTARTS))]
    labels = max(tries, key=lambda own: (found := _tally(matrix, own)).inside - resolution * found.expected)
    return Groups(_memberships(matrix, labels, resolution, tally.log_odds), counts)


def dealt_edges(matrix: Any, hands: int, rng: np.random.Generator) -> list[Any]:
    """Each edge of a symmetric sparse matrix goes to one hand."""
    upper = sparse.triu(matrix, 1, "coo")
    owners = rng.permutation(upper.nnz) % hands
    masks = (owners == hand for hand in range(hands))
    parts = (sparse.csr_array((upper.data[own], (upper.row[own], upper.col[own])), matrix.shape) for own in masks)
    return [part + part.T for part in parts]


def louvain(matrix: Any, resolution: float, rng: np.random.Generator) -> Ints:
    """Moves nodes between communities, then whole communities, and so on; and lets the nodes move again on return."""
    n, degrees = matrix.shape[0], matrix.sum(1)

    def settled(labels: Ints) -> Ints:
        arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
        return renumbered(_moved(*arrays, degrees, resolution / degrees.sum(), labels, rng.permutation(n)))

    labels = settled(np.arange(n))
    if labels.max() == n - 1:
        return labels
    return settled(louvain(between(matrix, labels), resolution, rng)[labels])


def _best_resolution(folds: list[tuple[Any, Any]], rng: np.random.Generator) -> tuple[float, _Tally, tuple[int, ...]]:
    """Walks from the usual resolution of 1, upwards and else downwards, while the prediction improves."""

    def tried(resolution: float) -> tuple[float, _Tally, tuple[int, ...]]:
        found = [louvain(seen, resolution, rng) for seen, _ in folds]
        tallies = [_tally(unseen, labels) for (_, unseen), labels in zip(folds, found, strict=True)]
        total = _Tally(*np.sum([(one.total, one.inside, one.expected) for one in tallies], 0))
        return resolution, total, tuple(max(int((np.bincount(own) >= FEWEST_NODES).sum()), 1) for own in found)

    best = tried(1.0)
    for step in (STEP, 1 / STEP):
        while (other := tried(best[0] * step))[1].nats > best[1].nats:
            best = other
        if best[0] != 1:
            break
    return best


def _tally(matrix: Any, labels: Ints) -> _Tally:
    """By chance, edges would join their ends at random. So nodes with many edges make no community."""
    edges = matrix.tocoo()
    volumes = np.bincount(labels[edges.row], edges.data)
    inside = edges.data @ (labels[edges.row] == labels[edges.col])
    return _Tally(volumes.sum() / 2, inside / 2, volumes @ volumes / volumes.sum() / 2)


def _memberships(matrix: Any, labels: Ints, resolution: float, log_odds: float) -> Floats:
    """Each edge into a community multiplies its odds. Members of communities too small to keep join the others."""
    n, sizes, degrees = len(labels), np.bincount(labels), matrix.sum(1)
    count = np.clip((sizes >= FEWEST_NODES).sum(), 1, MOST_MEMBERSHIPS // n)
    members = member_matrix(labels).T[:, np.argsort(-sizes, kind="stable")[:count]]
    others = degrees @ members - members.toarray() * degrees[:, None]
    gains = (matrix @ members).toarray() - resolution * degrees[:, None] * others / degrees.sum()
    return largest_first(softmax(log_odds * gains, 1))


@kernel
def _moved(starts: Ints, ends: Ints, weights: Floats, degrees: Floats, price: float, labels: Ints, queue: Ints) -> Ints:
    """Moves each node to its best community. When one moves, its neighbours queue again."""
    n = len(labels)
    volumes, links, is_queued = np.zeros(n), np.zeros(n), np.ones(n, np.bool_)
    for node in range(n):
        volumes[labels[node]] += degrees[node]
    head, tail = 0, n
    while head < tail:
        node = queue[head % n]
        head, is_queued[node], own = head + 1, False, labels[node]
        near = ends[starts[node] : starts[node + 1]]
        for edge in range(starts[node], starts[node + 1]):
            if ends[edge] != node:
                links[labels[ends[edge]]] += weights[edge]
        volumes[own] -= degrees[node]
        best, most = own, links[own] - price * degrees[node] * volumes[own] + 1e-9  # Ties stay, or moves could cycle.
        for other in near:
            gain = links[labels[other]] - price * degrees[node] * volumes[labels[other]]
            if gain > most:
                best, most = labels[other], gain
        for other in near:
            links[labels[other]] = 0
            if best != own and labels[other] != best and not is_queued[other]:
                queue[tail % n], is_queued[other] = other, True
                tail += 1
        volumes[best] += degrees[node]
        labels[node] = best
    return labels
