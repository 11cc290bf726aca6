"""Finds the inverse temperature at which agreement peaks."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from genbits.agreement.curve import CapacityCurve

MOST_GRID_POINTS = 40


def search_beta(nats_at: Callable[[float], Sequence[float]], low: float, high: float) -> CapacityCurve:
    """Agreement is not concave in beta, so scan a log grid from `low` to `high`, then refine each likely peak.

    `nats_at` gives every pair's agreement at one beta. The curve also has beta = 0, where all agree by 0.
    """
    seen: dict[float, Sequence[float]] = {}

    def shortfall(log_beta: float) -> float:
        beta = math.exp(log_beta)
        if beta not in seen:
            seen[beta] = nats_at(beta)
        return -float(np.mean(seen[beta]))

    points = int(np.clip(math.ceil(math.log2(high / low)) + 1, 3, MOST_GRID_POINTS))
    grid = np.linspace(math.log(low), math.log(high), points)
    heights = -np.array([shortfall(log_beta) for log_beta in grid])
    for index in range(1, points - 1):
        before, height, after = heights[index - 1 : index + 2]
        if height > max(before, after) + 1e-9 and height > 0.7 * heights.max():
            bracket = (grid[index - 1], grid[index + 1])
            minimize_scalar(shortfall, bounds=bracket, method="bounded", options={"xatol": 0.03})
    seen[0.0] = np.zeros(len(next(iter(seen.values())))).tolist()
    betas = sorted(seen)
    return CapacityCurve.from_pairs(betas, np.transpose([seen[beta] for beta in betas]))
