"""Reverse-Delete. After t deletions, the trees still possible are those of the graph that remains.

Edges that tie are deleted in one move, which keeps every way of choosing among them.
"""

import math
from functools import cached_property

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.jit import finite_kernel
from genbits.spaces.trees.counting import LogCount
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.optimal import OptimalForests, optimal_forests
from genbits.spaces.trees.unions import joined

MOST_SORTED_EDGES = 6_000_000
_MOST_PATH_WORK = 3e8


class Deletion:
    """Only the `cheap` edges are sorted, so a very large graph starts at `first_step`."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.graph, costs = instance, instance.graph, instance.costs
        self.steps = self.graph.edges - self.graph.tree_edges
        if len(costs) <= MOST_SORTED_EDGES:
            self.cheap = np.argsort(costs)
        else:
            sample = costs[np.random.default_rng(0).integers(len(costs), size=100_000)]
            ids = np.flatnonzero(costs < np.quantile(sample, MOST_SORTED_EDGES / len(costs)))
            self.cheap = ids[np.argsort(costs[ids])]
        self.cheap_costs = costs[self.cheap]
        self.spare = ~_marked(self.graph, instance.tree)[self.cheap]
        self.spare_costs = self.cheap_costs[self.spare]
        self.first_step = self.steps - len(self.spare_costs)

    @cached_property
    def is_optimal(self) -> Mask:
        return _marked(self.graph, self.instance.optimal_edges)

    def state(self, step: int) -> float:
        """The dearest cost that this many deletions have left alone."""
        kept = self.steps - step
        return -math.inf if kept == 0 else float(self.spare_costs[kept - 1]) if step >= self.first_step else math.inf

    def forests(self, step: int) -> OptimalForests:
        return optimal_forests(self.graph, *self._remaining(step))

    def shared_forests(self, other: "Deletion", step: int) -> OptimalForests:
        ids, levels = self._remaining(step)
        dear = other.instance.costs[ids] > other.state(step)
        shared = ~dear | other.is_optimal[ids]
        ids, levels, dear = ids[shared], levels[shared], dear[shared]
        levels[dear] += other.instance.levels(ids[dear])
        return optimal_forests(self.graph, ids, levels)

    def spans(self, forests: OptimalForests) -> bool:
        return forests.size == self.graph.tree_edges

    def log_count(self, forests: OptimalForests) -> LogCount:
        return forests.log_count

    def hard_costs(self, step: int) -> Floats:
        """Whole numbers whose minimum trees are the set after this step."""
        costs = np.full(self.graph.edges, self.graph.vertices + 1.0)
        if self.state(step) == math.inf:
            return np.zeros_like(costs)
        ids, levels = self._remaining(step)
        costs[ids] = 0 if self.instance.has_one_tree else levels
        return costs

    def trial_steps(self, last: int, count: int) -> Ints:
        """Even in the logarithm of the edges that remain."""
        size = max(self.graph.tree_edges, 1)
        edges = np.geomspace(size + self.steps - last, size + self.steps - self.first_step, count, endpoint=False)
        return (size + self.steps - edges).round().astype(np.int64)

    def whole_path(self, other: "Deletion") -> Floats | None:
        """The agreement at every step, where no choice is tied and the graph is small."""
        graph = self.graph
        if graph.edges * graph.vertices**2 > _MOST_PATH_WORK:
            return None
        if not (self.instance.has_one_tree and other.instance.has_one_tree):
            return None
        mine, theirs = self._arrivals(), other._arrivals()
        own, others, shared = (_log_sizes(graph, times) for times in (mine, theirs, np.maximum(mine, theirs)))
        nats = (own[-1] + shared - own - others)[::-1]
        nats[0] = 0
        return nats

    def _remaining(self, step: int) -> tuple[Ints, Ints]:
        """The edges left, and costs that are 0 but for the dear edges that hold the graph together."""
        limit, optimal = self.state(step), self.instance.optimal_edges
        free = self.cheap[: np.searchsorted(self.cheap_costs, limit, "right")]
        dear = optimal[self.instance.costs[optimal] > limit]
        return np.concatenate([free, dear]), np.concatenate([np.zeros(len(free), np.int64), self.instance.levels(dear)])

    def _arrivals(self) -> Ints:
        """When each edge comes back, if the deletions are undone one by one."""
        times = np.zeros(self.graph.edges, np.int64)
        times[self.cheap[self.spare]] = np.searchsorted(self.spare_costs, self.spare_costs) + 1
        return times


def _marked(graph: Graph, ids: Ints) -> Mask:
    marks = np.zeros(graph.edges, bool)
    marks[ids] = True
    return marks


def _log_sizes(graph: Graph, times: Ints) -> Floats:
    """ln of the number of trees at each time, as the edges arrive."""
    order = np.argsort(times)
    u, v = graph.ends(order)
    times, joins = times[order], joined(graph.vertices, u, v)[1]
    log_sizes = _add_edges(Graph(graph.vertices, np.array([u[joins], v[joins]])).green, u, v, joins)
    moments = np.arange(graph.edges - graph.tree_edges + 1)
    arrived = np.searchsorted(times, moments, "right")
    return np.where(moments >= times[joins].max(initial=0), log_sizes[arrived], -np.inf)


@finite_kernel
def _add_edges(green: Floats, u: Ints, v: Ints, joins: Mask) -> Floats:
    """Start from the edges that `joins` marks, a tree with this inverse Laplacian. Each other edge multiplies the
    count by 1 + its resistance, and changes the inverse by rank one."""
    log_sizes, potential = np.zeros(len(u) + 1), np.empty(len(green))
    for added in range(len(u)):
        log_sizes[added + 1] = log_sizes[added]
        if not joins[added]:
            for j in range(len(green)):
                potential[j] = green[u[added], j] - green[v[added], j]
            factor = 1 + potential[u[added]] - potential[v[added]]
            log_sizes[added + 1] += math.log(factor)
            for i in range(len(green)):
                scale = potential[i] / factor
                for j in range(len(green)):
                    green[i, j] -= scale * potential[j]
    return log_sizes
