"""The clustering costs, each as the mean field that the other objects exert on one.

Assignments `q` have a row for each cluster and a column for each object.
"""

import re
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from genbits.spaces.partitions.space import Floats

COSTS = ("kmeans", "pairwise", "correlation", "normalised-cut")
_SPELLINGS = dict.fromkeys(("ncut", "normalisedcut", "normalizedcut"), "normalised-cut")


def cost_name(typed: str) -> str:
    """'K-means' and 'ncut' are costs too."""
    letters = re.sub(r"[\W_]", "", str(typed).casefold())
    return _SPELLINGS.get(letters, letters if letters in COSTS else typed)


class Similarity(Protocol):
    def links(self, q: Floats) -> Floats:
        """Each object's summed similarity to the other members of each cluster."""
        ...

    @property
    def own(self) -> Floats | None:
        """Each object's similarity to itself, if it has one."""
        ...


class InnerProducts:
    """The similarities x_i . x_j, whose matrix is never built."""

    def __init__(self, points: Floats) -> None:
        self.points, self.turned = points, np.ascontiguousarray(points.T)
        self.own = np.einsum("ij,ij->i", points, points)

    def links(self, q: Floats) -> Floats:
        links = (q @ self.points) @ self.turned
        links -= q * self.own
        return links


@dataclass(frozen=True)
class Pairs:
    """A dense or sparse matrix with a zero diagonal, less `offset` for every pair."""

    matrix: Any
    offset: float = 0.0
    own = None

    def links(self, q: Floats) -> Floats:
        links = q @ self.matrix if isinstance(self.matrix, np.ndarray) else (self.matrix @ q.T).T.copy()
        return links - self.offset * (q.sum(1, keepdims=True) - q) if self.offset else links


@dataclass(frozen=True)
class CorrelationCost:
    """Minus the sum of the similarities within clusters. `points` place the objects, to start from."""

    similarity: Similarity
    points: Floats

    def gains(self, q: Floats) -> Floats:
        """How far the cost falls when each object joins each cluster."""
        return self.similarity.links(q)


@dataclass(frozen=True)
class RatioCost:
    """Minus the sum over clusters of their inner similarity, divided by their weight.

    With weights of 1 this is pairwise clustering, and for inner products k-means. With the degrees as weights it is
    the normalised cut. All hold up to a constant.
    """

    similarity: Similarity
    points: Floats
    weights: Floats | None = None

    def gains(self, q: Floats) -> Floats:
        """How far the cost falls when each object joins each cluster, whose sums leave that object out."""
        links, own = self.similarity.links(q), self.similarity.own
        shares = q if self.weights is None else q * self.weights
        weights = 1 if self.weights is None else self.weights
        parts = q * links
        inner = parts.sum(1, keepdims=True) - 2 * parts
        if own is not None:
            parts = q * q * own
            inner += parts.sum(1, keepdims=True) - parts
        # The floor stops rounding errors from counting where a cluster has no other member.
        volumes = np.maximum(shares.sum(1, keepdims=True) - shares, 1e-2 * weights + 1e-12)
        gains = 2 * links - weights * inner / volumes
        if own is not None:
            gains += own
        gains /= volumes + weights
        return gains


Cost = CorrelationCost | RatioCost
