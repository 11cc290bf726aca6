"""One instance as similarities between pairs of objects, and the points that its main eigenvectors make of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from genbits.arrays import Floats
from genbits.spaces.partitions.costs import Correlation, Cost, Ratio
from genbits.spaces.partitions.geometry import neighbours

Operator = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Network:
    """`matrix` is symmetric, dense or sparse, in float32, with a zero diagonal. Points have so many `directions`."""

    matrix: Any
    directions: int

    def cost(self, name: str) -> Cost:
        if name == "normalised-cut":
            return Ratio(self._positive, 0.0, self.walk, self._degrees)
        n = self.matrix.shape[0]
        mean = float(self.matrix.sum(dtype=float)) / (n * (n - 1))
        if name == "pairwise":
            return Ratio(self.matrix, mean, self.kernel)
        # Without negative similarities, one cluster would always be best.
        return Correlation(self.matrix, max(mean, 0.0), self.kernel)

    @cached_property
    def kernel(self) -> Floats:
        """The points of classical scaling. Each direction counts by how far its value stands out from the last."""
        n = self.matrix.shape[0]
        means = np.asarray(self.matrix.sum(1))[:, None] / (n - 1)

        def centred(block: Floats) -> Floats:
            # The diagonal is unknown. What the row's mean predicts for it makes a constant matrix vanish.
            block = block - block.mean(0)
            product = self.matrix @ block + (2 * means - means.mean()) * block
            return product - product.mean(0)

        # The norm is found from below, so the floor leaves room.
        values, vectors = _leading(centred, n, self.directions, -1.3 * _norm(centred, n) - 1e-20, np.inf)
        # The unknown diagonal leaves negative values, whose directions each single out one object.
        return (vectors * np.sqrt(values - values[-1]))[:, : max(np.count_nonzero(values > 0), 1)]

    @cached_property
    def walk(self) -> Floats:
        """Points in the slowest directions of a random walk on the positive similarities, the slower the wider."""
        values, vectors = _leading(self._step, len(self._degrees), self.directions, -1, 1)
        # Each object lies at the mean of its neighbours, however few they are.
        places = vectors / (self._scales * self._degrees[:, None]).clip(1e-20) * (self._scales > 0)
        # The 2% keeps a part that is cut off from dwarfing all else.
        slowness = 1 / ((1 - values).clip(0) + 0.02 * (1 - values[-1]) + 1e-7)
        return places * np.sqrt(slowness - slowness[-1])

    def _step(self, block: Floats) -> Floats:
        return self._scales * (self._positive @ (self._scales * block))

    @cached_property
    def _positive(self) -> Any:
        return self.matrix if self.matrix.min() >= 0 else (self.matrix + abs(self.matrix)) / 2

    @cached_property
    def _degrees(self) -> Floats:
        return np.asarray(self._positive.sum(1), np.float32)

    @cached_property
    def _scales(self) -> Floats:
        """1 / sqrt(degree). Objects count as having 8 edges or 0.6 of the median, lest twigs be directions."""
        counts = np.diff(self._positive.indptr) if sparse.issparse(self.matrix) else (self._positive > 0).sum(1)
        degrees = self._degrees * np.maximum(min(0.6 * np.median(counts), 8) / counts.clip(1), 1)
        return (np.where(degrees > 0, degrees, np.inf) ** -0.5).astype(np.float32)[:, None]


def neighbour_network(points: Floats, count: int, directions: int) -> Network:
    """Joins each point to its `count` nearest, or to a fifth of all if that is fewer."""
    n = len(points)
    near = neighbours(points, points, min(count, max(n // 5, 2)) + 1)
    rows = np.repeat(np.arange(n), near.shape[1])
    chosen = sparse.csr_array(((rows != near.ravel()).astype(np.float32), (rows, near.ravel())), (n, n))
    return Network(chosen + chosen.T, directions)


def _norm(operator: Operator, size: int) -> float:
    """The largest eigenvalue in size, roughly and from below, by power iteration."""
    block = np.random.default_rng(0).standard_normal((size, 4), np.float32)
    for _ in range(20):
        block = operator(block / np.linalg.norm(block, axis=0).clip(1e-20))
    return float(np.linalg.norm(block, axis=0).max())


def _leading(operator: Operator, size: int, count: int, floor: float, ceiling: float) -> tuple[Floats, Floats]:
    """The largest eigenvalues, of those from `floor` to `ceiling`, by subspace iteration with Chebyshev filters.

    Unlike Lanczos' method it finds every copy of a repeated value, as a graph in several parts has.
    """
    block = np.random.default_rng(0).standard_normal((size, min(count + 4, size)), np.float32)
    # Short filters come first, while the values that they are tuned to are rough.
    # Four spare directions speed up the last wanted one.
    for degree in (2, 4, *[8] * 6, *[24] * 10):
        block = linalg.qr(block, mode="economic", check_finite=False)[0]
        image = operator(block)
        values, turn = (part[..., ::-1] for part in np.linalg.eigh(block.T @ image))
        block, image = block @ turn, image @ turn
        errors = np.linalg.norm(image - block * values, axis=0)[:count]
        # Near the ceiling it is the distance from it that matters, and that must be right to about a tenth.
        near = np.sqrt(max(ceiling - values[-1], 1e-9) * (ceiling - values[:count]).clip(2e-5))
        if (errors <= np.minimum(0.02 * abs(values[0]), 0.2 * near).clip(1e-6 * -floor)).all():
            break
        middle, half = (values[-1] + floor) / 2, max((values[-1] - floor) / 2, -floor / 100)
        before, block = block, (image - middle * block) / half
        # A long filter would drown the smaller values in rounding errors, unless all are close.
        for _ in range(min(degree, int(10 / np.arccosh(max((values[0] - middle) / half, 1.001)))) - 1):
            before, block = block, (operator(block) - middle * block) * (2 / half) - before
    else:
        block = linalg.qr(block, mode="economic", check_finite=False)[0]
    return values[:count], block[:, :count]
