"""The separate groups of a graph. A sparse one has communities; a dense one is placed as points, and has valleys."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from genbits.arrays import Floats, Ints
from genbits.spaces.partitions.geometry import between, renumbered, some_rows
from genbits.spaces.partitions.groups import Groups
from genbits.spaces.partitions.kernels import unbent
from genbits.spaces.partitions.memberships import largest_first
from genbits.spaces.partitions.modularity import held_out_communities
from genbits.spaces.partitions.networks import Network
from genbits.spaces.partitions.points import NEIGHBOURS
from genbits.spaces.partitions.search import PointSearch, Search
from genbits.spaces.partitions.separation import DIRECTIONS, Separation

NARROW = 0.12
"""A kernel whose weight lies on a smaller share of the pairs has lost the far distances, and cannot be undone."""
EMBEDDED = 2
"""Edges between communities close as many triangles as chance gives them: 0.5 to 1.4 times in real and simulated
networks. In a graph of near neighbours, where the borders are arbitrary, they close 2.4 to 18 times as many."""
EVEN = 0.4
"""In a graph of near neighbours, even the least linked objects have about half the median number of edges."""
STEP = 5.5
"""From one of a random walk's slow directions to the next, the rate of forgetting rises at most fourfold in a blob."""
MOST_CROSSINGS = 5000


def graph_search(first: Any, second: Any) -> Search:
    """`first` and `second` are two instances' matrices."""
    matrix = (first + second) / 2
    if matrix.min() >= 0:
        pairs = matrix.shape[0] ** 2
        if sparse.issparse(matrix) or 2 * np.count_nonzero(matrix) < pairs:
            return Communities(sparse.csr_array(matrix))
        if float(matrix.sum()) ** 2 < NARROW * pairs * float((matrix**2).sum()):
            kept = matrix >= np.sort(matrix)[:, [-min(NEIGHBOURS, len(matrix))]]
            return Communities(sparse.csr_array(matrix * (kept | kept.T)))
    points = Network(matrix if sparse.issparse(matrix) else unbent((first, second)), DIRECTIONS).kernel
    return PointSearch(Separation(points, [first @ points, second @ points]), [points])


@dataclass(frozen=True, eq=False)
class Communities:
    """The `Search` of a sparse graph with positive weights."""

    matrix: Any

    @cached_property
    def groups(self) -> Groups:
        found = held_out_communities(self.matrix, np.random.default_rng(0))
        links = sparse.csr_array(self.matrix > 0, dtype=float)
        if found.count == 1 or not _are_embedded(links, found.labels):
            return found
        degrees = links.sum(1)
        if np.quantile(degrees, 0.05) < EVEN * np.median(degrees):
            return replace(found, overlapping=True)
        wholes = _slowly_mixing(between(self.matrix, found.labels).toarray())
        return Groups(largest_first(found.probabilities @ np.eye(wholes.max() + 1)[wholes]))

    @property
    def counts(self) -> tuple[int, ...]:
        return self.groups.counts

    def merged(self, labels: Ints) -> Ints:
        """Given clusters were fitted to every edge, which leaves none to test them. Each joins its community."""
        homes = [np.bincount(self.groups.labels[labels == own]).argmax() for own in range(labels.max() + 1)]
        return renumbered(np.array(homes))


def _are_embedded(links: Any, labels: Ints) -> bool:
    """Whether the ends of edges between communities share more neighbours than their communities explain."""
    ends = np.array(links.nonzero())
    ends = ends[:, labels[ends[0]] != labels[ends[1]]]
    a, b = ends[:, some_rows(ends.shape[1], MOST_CROSSINGS)]
    degrees, flows = links.sum(1), between(links, labels).toarray()
    rates = flows / np.outer(flows.sum(1), flows.sum(1))
    paths = rates * np.bincount(labels, degrees * (degrees - 1)) @ rates
    by_chance = ((degrees[a] - 1) * (degrees[b] - 1)) @ paths[labels[a], labels[b]]
    return bool((links[a] * links[b]).sum() > EMBEDDED * by_chance + 3 * np.sqrt(by_chance))


def _slowly_mixing(flows: Floats) -> Ints:
    """Joins communities into the parts between which a random walk seldom passes, as a step in its spectrum shows."""
    scales = flows.sum(1) ** -0.5
    rates, vectors = np.linalg.eigh(np.eye(len(flows)) - scales[:, None] * flows * scales)
    rates = np.r_[rates.clip(1e-9), 1]  # Within a community, the walk forgets at once.
    count = max(2 + np.flatnonzero(rates[2:] > STEP * rates[1:-1]), default=1)
    return fcluster(linkage(scales[:, None] * vectors[:, :count], "ward"), count, "maxclust") - 1
