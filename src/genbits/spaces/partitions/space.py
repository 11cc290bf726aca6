"""The labellings of objects, as a solution space."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from genbits.agreement.channel import permutations
from genbits.agreement.space import Costs
from genbits.arrays import Ints
from genbits.errors import InputError


@dataclass(frozen=True)
class PartitionSpace:
    """A `SolutionSpace` whose part `object * clusters + label` gives that object that label.

    Mean field turns each clustering cost into such costs, under which the objects are independent.
    """

    objects: int
    clusters: int

    @property
    def log_size(self) -> float:
        return self.objects * math.log(self.clusters)

    def log_partition(self, costs: Costs) -> float:
        log_weights = self._log_weights(costs)
        return -math.inf if log_weights is None else math.fsum(logsumexp(log_weights, 1))

    def marginals(self, costs: Costs) -> NDArray[np.float64]:
        log_weights = self._log_weights(costs)
        if log_weights is None:
            raise InputError("An object has no allowed label, or two required ones. Relax the costs.")
        return softmax(log_weights, 1).ravel()

    def sample(self, costs: Costs, rng: np.random.Generator) -> Ints:
        below = self.marginals(costs).reshape(self.objects, self.clusters).cumsum(1)
        labels = (below <= rng.random((self.objects, 1)) * below[:, -1:]).sum(1)
        return np.arange(self.objects) * self.clusters + labels

    def transformations(self) -> Ints:
        """Permuting the objects takes a labelling only to those with the same cluster sizes."""
        objects = permutations(self.objects, "objects")
        return (objects[..., None] * self.clusters + np.arange(self.clusters)).reshape(len(objects), -1)

    def log_partitions(self, costs: Costs) -> NDArray[np.float64]:
        """For each row of finite costs."""
        by_label = costs.reshape(-1, self.clusters).T.copy()
        least = by_label.min(0)
        return (np.log(np.exp(least - by_label).sum(0)) - least).reshape(len(costs), -1).sum(1)

    def _log_weights(self, costs: Costs) -> NDArray[np.float64] | None:
        """A row for each object, or None if no labelling is feasible."""
        if costs.shape != (self.objects * self.clusters,):
            raise InputError(f"Give {self.clusters} costs for each of {self.objects:,} objects, not {costs.shape}.")
        costs = costs.reshape(self.objects, self.clusters).astype(float)
        required = costs == -np.inf
        if np.isnan(costs).any() or (required.sum(1) > 1).any() or (costs == np.inf).all(1).any():
            return None
        return np.where(required.any(1, keepdims=True), np.where(required, 0, -np.inf), -costs)
