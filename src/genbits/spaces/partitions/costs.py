"""The clustering costs, each as the mean field that the other objects exert on one.

Assignments `q` have a row for each cluster and a column for each object.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from genbits.arrays import Floats

COSTS = ("kmeans", "pairwise", "correlation", "normalised-cut")
_SPELLINGS = dict.fromkeys(("ncut", "normalisedcut", "normalizedcut"), "normalised-cut")
_ALMOST_EMPTY = 0.01
"""A floor on a cluster's other members, below which rounding errors would count."""


class KMeans:
    """The sum of squares about the clusters' means. On unit profiles it is pairwise clustering of correlations."""

    damping = 0.0

    def __init__(self, values: Floats, points: Floats) -> None:
        self.points = points
        self._terms = np.vstack([values.T, np.ones(len(values), np.float32), np.einsum("ij,ij->i", values, values)])

    def gains(self, q: Floats) -> Floats:
        """Joining m others adds m / (m + 1) times the square distance to their mean."""
        totals = q @ self._terms[:-1].T
        sums, sizes = totals[:, :-1], totals[:, -1:]
        # -|sum - size x|^2, which is the same whether or not the cluster's sum and size include x.
        gains = np.hstack([2 * sizes * sums, -(sums * sums).sum(1, keepdims=True), -sizes * sizes]) @ self._terms
        others = np.maximum(sizes - q, _ALMOST_EMPTY)
        gains /= others * (others + 1)
        return gains


class ProfileCorrelation:
    """Correlation clustering of the similarities x_i . x_j, whose matrix is never built."""

    damping = 0.0

    def __init__(self, values: Floats, points: Floats) -> None:
        self.points, self._turned = points, np.ascontiguousarray(values.T)
        self._own = np.einsum("ij,ij->i", values, values)

    def gains(self, q: Floats) -> Floats:
        return (q @ self._turned.T) @ self._turned - q * self._own


@dataclass(frozen=True)
class Correlation:
    """Minus the sum of the similarities within clusters, each less `offset`.

    `matrix` is dense or sparse, with a zero diagonal. Under its negative eigenvalues, objects that all move at
    once would swap places for ever, so they are damped.
    """

    matrix: Any
    offset: float
    points: Floats
    damping = 0.3

    def gains(self, q: Floats) -> Floats:
        links = q @ self.matrix if isinstance(self.matrix, np.ndarray) else (self.matrix @ q.T).T.copy()
        return links - self.offset * (q.sum(1, keepdims=True) - q) if self.offset else links


@dataclass(frozen=True)
class Ratio(Correlation):
    """Minus the sum over clusters of their inner similarity, divided by their weight.

    With weights of 1 this is pairwise clustering, and with the degrees as weights the normalised cut.
    """

    weights: Floats | float = 1.0

    def gains(self, q: Floats) -> Floats:
        links = super().gains(q)
        parts, shares = q * links, q * self.weights
        inner = parts.sum(1, keepdims=True) - 2 * parts
        volumes = np.maximum(shares.sum(1, keepdims=True) - shares, _ALMOST_EMPTY * self.weights + 1e-12)
        return (2 * links - self.weights * inner / volumes) / (volumes + self.weights)


Cost = KMeans | ProfileCorrelation | Correlation
"""`gains` says how far the cost falls when each object joins each cluster, up to a constant for that object. In a
sweep an object keeps `damping` of its old assignment. Rough partitions to start from are found among the `points`."""


def cost_name(typed: str) -> str:
    """'K-means' and 'ncut' are costs too."""
    letters = re.sub(r"[\W_]", "", str(typed).casefold())
    return _SPELLINGS.get(letters, letters if letters in COSTS else typed)
