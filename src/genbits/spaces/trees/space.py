"""The spanning trees of a graph, as a solution space."""

import math

import numpy as np

from genbits.agreement.channel import permutations
from genbits.agreement.space import Costs
from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.trees.counting import mean_and_error
from genbits.spaces.trees.elimination import eliminate_rows_of_logs
from genbits.spaces.trees.gibbs import NEGLIGIBLE, WIDEST_SPAN, Gibbs, Posterior
from genbits.spaces.trees.graph import Graph, complete_id
from genbits.spaces.trees.instance import Instance


class TreeSpace:
    """A `SolutionSpace` whose parts are the graph's edges."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @property
    def log_size(self) -> float:
        return mean_and_error(self.graph.log_size)[0]

    def log_partition(self, costs: Costs) -> float:
        instance = self._softened(costs)
        return -math.inf if instance is None else Gibbs(instance).at(1).log_spread - _charge(costs[instance.tree])

    def log_partition_and_marginals(self, costs: Costs) -> tuple[float, Floats]:
        """Of finite costs, from one factorisation."""
        instance = Instance(self.graph, costs)
        posterior = Gibbs(instance).at(1)
        return posterior.log_spread - _charge(instance.tree_costs), posterior.marginals()

    def marginals(self, costs: Costs) -> Floats:
        return self.posterior(costs).marginals()

    def sample(self, costs: Costs, rng: np.random.Generator) -> Ints:
        return self.posterior(costs).sample(rng)

    def transformations(self) -> Ints:
        """Relabelling the vertices takes a tree only to those of its own shape."""
        if self.graph.listed is not None:
            raise InputError("Relabelling the vertices keeps only a complete graph as it is. Give every edge a cost.")
        labels, (u, v) = permutations(self.graph.vertices, "vertices"), self.graph.ends()
        return complete_id(self.graph.vertices, labels[:, u], labels[:, v])

    def log_partitions(self, costs: Costs) -> Floats:
        """For each row of finite costs, on a small graph."""
        n, (u, v), least = self.graph.vertices, self.graph.ends(), costs.min(1, initial=math.inf)
        if self.graph.listed is not None or n < 2 or (costs - least[:, None]).max() > WIDEST_SPAN:
            return eliminate_rows_of_logs(n, u, v, np.ascontiguousarray(-costs))
        weights, logs = np.zeros((n, n, len(costs))), -least * (n - 1)
        weights[u, v] = np.exp(least - costs.T)
        for k in range(n - 1):  # `eliminate`, on all the rows at once.
            pivot = weights[k, k + 1 :].sum(0)
            logs += np.log(pivot)
            for i in range(k + 1, n - 1):
                weights[i, i + 1 :] += weights[k, i] / pivot * weights[k, i + 1 :]
        return logs

    def posterior(self, costs: Costs) -> Posterior:
        """For many draws from one factorisation."""
        instance = self._softened(costs)
        if instance is None:
            raise InputError("No tree has all the required edges and none of the forbidden ones. Relax the costs.")
        return Gibbs(instance).at(1)

    def _softened(self, costs: Costs) -> Instance | None:
        """Infinite costs become ones that are merely beyond reach. None if no tree is feasible."""
        if costs.shape != (self.graph.edges,):
            raise InputError(
                f"Give one cost for each of the {self.graph.edges:,} edges, not an array of {costs.shape}."
            )
        if np.isfinite(costs).all():
            return Instance(self.graph, np.ascontiguousarray(costs, float))
        if np.isnan(costs).any():
            return None
        finite = costs[np.isfinite(costs)]
        low, high = finite.min(initial=0), finite.max(initial=0)
        margin = 2 * NEGLIGIBLE + 1e-9 * (high - low)
        instance = Instance(self.graph, costs.astype(float).clip(low - margin, high + margin))
        chosen = costs[instance.tree]
        feasible = (chosen < np.inf).all() and (chosen == -np.inf).sum() == (costs == -np.inf).sum()
        return instance if feasible else None


def _charge(costs: Costs) -> float:
    return math.fsum(costs[np.isfinite(costs)].tolist())
