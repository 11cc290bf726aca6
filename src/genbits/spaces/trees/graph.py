"""The graph whose trees are counted. Costs are kept apart from it, in a vector with an entry for each edge."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.spaces.jit import kernel
from genbits.spaces.trees.counting import LogCount, log_trees
from genbits.spaces.trees.unions import joined


@dataclass(frozen=True, eq=False)
class Graph:
    """`listed` has a row of sources and a row of targets. Without it the graph is complete, with its edges
    in the order of `scipy.spatial.distance.squareform`."""

    vertices: int
    listed: Ints | None = None

    @property
    def edges(self) -> int:
        return math.comb(self.vertices, 2) if self.listed is None else self.listed.shape[1]

    def ends(self, ids: Ints | None = None) -> tuple[Ints, Ints]:
        if self.listed is None:
            return _complete_ends(self.vertices, np.arange(self.edges) if ids is None else ids)
        return (self.listed[0], self.listed[1]) if ids is None else (self.listed[0][ids], self.listed[1][ids])

    @cached_property
    def parts(self) -> Ints:
        """For each vertex, one vertex that stands for its connected part."""
        return np.zeros(self.vertices, np.int64) if self.listed is None else joined(self.vertices, *self.ends())[0]

    @cached_property
    def tree_edges(self) -> int:
        return self.vertices - int(np.count_nonzero(self.parts == np.arange(self.vertices)))

    @cached_property
    def log_size(self) -> LogCount:
        return self.log_completions(np.arange(self.vertices))

    @cached_property
    def green(self) -> NDArray[np.float64]:
        """The inverse of the Laplacian, with one vertex of each part tied to the ground."""
        u, v = self.ends()
        laplacian = np.diag(np.bincount(np.r_[u, v, np.unique(self.parts)], minlength=self.vertices)).astype(float)
        laplacian[u, v] = laplacian[v, u] = -1
        return np.linalg.inv(laplacian)

    def log_completions(self, labels: Ints) -> LogCount:
        """ln of the number of trees that contain a given forest, whose components have these labels."""
        if self.listed is not None:
            u, v = self.ends()
            return log_trees(self.vertices, labels[u], labels[v])
        sizes = np.bincount(labels)
        sizes = sizes[sizes > 0]
        return np.array([(len(sizes) - 2) * math.log(self.vertices) + np.log(sizes).sum()])


@kernel
def complete_id(vertices: int, a: Any, b: Any) -> Any:
    """Of the edge between two vertices, or of each between two arrays of them."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    return low * (2 * vertices - low - 3) // 2 + high - 1


@kernel
def _complete_ends(vertices: int, ids: Ints) -> tuple[Ints, Ints]:
    u, v = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    for index in range(len(ids)):
        u[index] = int(vertices - 0.5 - math.sqrt((vertices - 0.5) ** 2 - 2 * ids[index]))
        v[index] = ids[index] - complete_id(vertices, u[index], u[index] + 1) + u[index] + 1
    return u, v
