"""The inverse temperature at which the pooled data's edge probabilities are honest."""

import math
from collections.abc import Sequence

import numpy as np

from genbits.spaces.trees.gibbs import Gibbs
from genbits.spaces.trees.instance import Instance

_FEWEST_CONTESTED = 30
_MOST_CELLS = 1e6


def pooled_beta(pairs: Sequence[tuple[Instance, Instance]], beta: float) -> float:
    """From the `beta` at which the pairs agree most.

    Where true costs run smoothly from the tree's edges to the others, that beta suits the pooled data.
    Where a gap sets the tree apart, it is gap / noise variance, which pooling doubles. The gap shows as a
    drop in one instance's cost that the other instance's probability predicts beyond its cost.
    """
    designs, targets, squares = [], [], []
    for first, second in pairs[: max(1, int(_MOST_CELLS / pairs[0][0].graph.vertices ** 2))]:
        probabilities = [Gibbs(instance).at(beta).marginals() for instance in (first, second)]
        for p, own, other in zip(probabilities, (first, second), (second, first), strict=True):
            contested = (p > 0.01) & (p < 0.99)
            designs.append(np.column_stack([beta * own.costs[contested], p[contested]]))
            targets.append(beta * other.costs[contested])
        # Edges are picked by the sum of the two costs, which is independent of their difference.
        near = Instance(first.graph, first.costs + second.costs).excess() * beta < 2 * math.log(100)
        squares.append((beta * (first.costs - second.costs)[near]) ** 2 / 2)
    design, target = np.vstack(designs), np.concatenate(targets)
    if beta == 0 or len(target) < _FEWEST_CONTESTED * len(targets) or not (noise := np.concatenate(squares).mean()):
        return beta
    design, target = design - design.mean(0), target - target.mean()
    slopes = np.linalg.lstsq(design, target)[0]
    # With little signal the gap is mostly luck, so it is shrunk by its own variance.
    variance = np.var(target - design @ slopes) * np.linalg.pinv(design.T @ design)[1, 1] / noise**2
    gap = float(np.clip(-slopes[1] / noise, 0, 1) / (1 + variance))
    return beta * math.sqrt(1 + 3 * gap**2)
