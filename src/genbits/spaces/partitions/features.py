"""One instance as a table of numbers, with a row an object."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genbits.spaces.partitions.costs import CorrelationCost, Cost, InnerProducts, RatioCost
from genbits.spaces.partitions.geometry import principal
from genbits.spaces.partitions.networks import Network, neighbour_network
from genbits.spaces.partitions.space import Floats

NEIGHBOURS = 15


@dataclass(frozen=True, eq=False)
class Features:
    """`values` are complete, in float32, and centred; `means` were their columns' means.

    If the columns are `alike`, as times or samples are, a row is a profile and two rows' similarity is Pearson's
    correlation. If not, it is the cosine of their angle about the mean. Starts use so many main `directions`.
    """

    values: Floats
    means: Floats
    alike: bool
    directions: int

    def cost(self, name: str) -> Cost:
        if name == "kmeans":
            return RatioCost(*self._plain)
        if name == "normalised-cut":
            return self.neighbourhood.cost(name)
        return (RatioCost if name == "pairwise" else CorrelationCost)(*self._profiles)

    @cached_property
    def neighbourhood(self) -> Network:
        return neighbour_network(self._plain[0].points, NEIGHBOURS, self.directions)

    @cached_property
    def _plain(self) -> tuple[InnerProducts, Floats]:
        return self._embedded(self.values)

    @cached_property
    def _profiles(self) -> tuple[InnerProducts, Floats]:
        rows = self.values
        if self.alike and rows.shape[1] >= 4:
            rows = rows - rows.mean(1, keepdims=True) + (self.means - self.means.mean()).astype(np.float32)
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-20)
        return self._embedded(rows - rows.mean(0))

    def _embedded(self, points: Floats) -> tuple[InnerProducts, Floats]:
        if points.shape[1] > 4 * len(points):
            points = points @ np.linalg.qr(points.T)[0]  # The same inner products, in fewer columns.
        return InnerProducts(points), principal(points, self.directions)
