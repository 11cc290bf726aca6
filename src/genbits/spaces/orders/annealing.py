"""The Gibbs distribution over the orders of many items, by annealing.

A sweep takes each item out and puts it back at a place drawn from its exact conditional distribution.
"""

import math

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.spaces.jit import finite_kernel

_BATCHES = 60
_SHORTEST_BATCH = 4
UNREACHABLE = 18.0
"""A place that costs so many nats more than the best is drawn once in 65 million times."""


def ladder(costs: Floats, high: float, steps: int) -> Floats:
    """Betas in equal ratios, up to `high` from one at which every item still roams freely."""
    pull = np.abs(costs - costs.T).sum(1).max()
    return np.geomspace(0.5 / max(pull, 50 / high), high, steps)


class Chain:
    """One order, which starts as a uniform draw. All costs must be finite.

    An item is not tried beyond a place that costs `barrier` nats more than its best. Where the costs come from
    scores, those places only get dearer, and leaving them out saves most of the work.
    """

    def __init__(self, costs: Floats, rng: np.random.Generator, barrier: float = 1e100) -> None:
        self._barrier = barrier
        self.order, self._rng = rng.permutation(len(costs)), rng
        self._regret = np.ascontiguousarray(costs - costs.T)
        self._mean_cost = costs.sum() / 2
        self._cost = float(np.triu(costs[np.ix_(self.order, self.order)]).sum())

    def sweep(self, betas: Floats) -> Floats:
        """Sweep once at each beta, and give the order's cost after each."""
        uniforms = self._rng.random((len(betas), len(self.order)))
        costs = self._cost + _sweep(self._regret, betas.copy(), uniforms, self.order, self._barrier).cumsum()
        self._cost = costs[-1]
        return costs

    def draws(self, count: int) -> Ints:
        """Successive orders at beta = 1."""
        orders = np.empty((count, len(self.order)), np.intp)
        for order in orders:
            self.sweep(np.ones(1))
            order[:] = self.order
        return orders

    def log_mean_weights(self, betas: Floats) -> tuple[Floats, Floats]:
        """ln(Z / n!) at each beta of a ladder, and its standard error: the integral of minus the mean cost.

        The chain lags behind beta. It therefore goes up the ladder and down again, and the two lags cancel.
        Where the two passes differ, by noise or by lag, that counts towards the error.
        """
        # Integrating over ln(beta) is accurate for the excess over the cost of the cheaper side of every pair.
        floor = self._mean_cost - np.abs(self._regret).sum() / 4
        up = self.sweep(betas) - floor
        down = self.sweep(betas[::-1])[::-1] - floor
        heights, step = betas * (up + down) / 2, math.log(betas[1] / betas[0])
        start = (betas[0] * (self._mean_cost - floor) + heights[0]) / 2
        integral = start + step * (heights.cumsum() - (heights[0] + heights) / 2)
        batch = np.arange(len(betas)) // max(len(betas) // _BATCHES, _SHORTEST_BATCH)
        variances = np.bincount(batch, step * betas * (up - down) / 2) ** 2
        variances[0] += (betas[0] * (up[0] - down[0]) / 4) ** 2
        return -integral - betas * floor, np.sqrt(variances.cumsum())[batch]


@finite_kernel
def _sweep(regret: Floats, betas: Floats, uniforms: Floats, order: Ints, barrier: float) -> Floats:
    """The change in the order's cost at each beta. `at` has the change if one item moves to each place."""
    items, changes = len(order), np.zeros(len(betas))
    places, at, weights = np.empty(items, np.intp), np.empty(items), np.empty(items)
    for place in range(items):
        places[order[place]] = place
    for step, beta in enumerate(betas):
        for item in range(items):
            old = low = high = places[item]
            row, up, down, least, at[old] = regret[item], 0.0, 0.0, 0.0, 0.0
            while low > 0 and beta * (up - least) < barrier:
                low -= 1
                up += row[order[low]]
                at[low], least = up, min(least, up)
            while high < items - 1 and beta * (down - least) < barrier:
                high += 1
                down -= row[order[high]]
                at[high], least = down, min(least, down)
            new = low + _drawn(at[low : high + 1], least, beta, uniforms[step, item], weights)
            way = 1 if new > old else -1
            for place in range(old, new, way):
                order[place] = order[place + way]
                places[order[place]] = place
            order[new], places[item] = item, new
            changes[step] += at[new]
    return changes


@finite_kernel
def _drawn(costs: Floats, least: float, beta: float, uniform: float, weights: Floats) -> int:
    total = 0.0
    for place in range(len(costs)):
        # exp(-excess) as the 32nd power of a short series, which unlike exp runs in vector instructions.
        x = -min(beta * (costs[place] - least), 2 * UNREACHABLE) / 32
        weight = (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))) ** 32
        weights[place] = weight
        total += weight
    place, left = 0, uniform * total
    while left >= weights[place] and place < len(costs) - 1:
        place, left = place + 1, left - weights[place]
    return place
