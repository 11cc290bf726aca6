"""Whether instances have more in common than luck gives."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import fdtrc

from genbits.arrays import Floats, Ints
from genbits.spaces.trees.graph import Graph, complete_id

_CLEAR_LEAD, _SHUFFLES_FOR_A_LEAD = 15, 6
"""Noise leads six shuffles by this many standard deviations under once in 1,000 times, so the rest can be spared."""
_MOST_EDGES = 100_000
"""Of a larger graph, only the best edges are compared, and a sample of this size gives their ranks."""
_MOST_VERTICES_FOR_F, _F_LEVEL = 200, 0.015
"""Among more vertices, even a star's hub seldom stays in place by luck, so shuffles suffice."""


def outdoes(observed: Floats, shuffled: Callable[[], Floats], level: float, shuffles: int) -> bool:
    """Whether any of the `observed` statistics is larger than shuffles allow, each at this level."""
    seen, allowed = [], round(level * (shuffles + 1)) - 1
    for count in range(1, shuffles + 1):
        seen.append(shuffled())
        draws = np.array(seen)
        # Sums in another order differ in their last digits, and must still tie.
        if ((draws >= observed * (1 - 1e-6)).sum(0) > allowed).all():
            return False
        lead, spread = observed - draws.mean(0), draws.std(0)
        if count >= _SHUFFLES_FOR_A_LEAD and ((lead > _CLEAR_LEAD * spread) & (spread > 1e-6 * observed)).any():
            return True
    return True


def instances_agree(
    graph: Graph, pair: tuple[Floats, Floats], instances: Sequence[Floats], rng: np.random.Generator
) -> bool:
    """`pair` has two independent halves of the `instances`. Noise passes about 3 times in 100.

    A few vertices have too few orders for shuffles to show anything, so there the size of the noise must tell.
    """
    if graph.vertices <= _MOST_VERTICES_FOR_F and _edges_differ(graph, np.array(instances)):
        return True
    first, second = pair
    ranks_in_first, ranks_in_second = _ranker(first), _ranker(second)
    best = np.arange(graph.edges)
    if graph.edges > _MOST_EDGES:
        best = np.flatnonzero(first < np.quantile(_sample(first), _MOST_EDGES / graph.edges))
    own, (u, v) = ranks_in_first(first[best]), graph.ends(best)

    def agreement(ids: Ints) -> Floats:
        """One sum sees many slightly good edges, and the other a few very good ones."""
        other = ranks_in_second(second[ids])
        return np.array([np.log(own) @ np.log(other), (1 / np.sqrt(own * other)).sum()])

    def shuffled() -> Floats:
        if graph.listed is not None:
            return agreement(rng.choice(graph.edges, len(best), replace=False))
        # A vertex takes its edges along, since in a matrix of distances they share its noise.
        order = rng.permutation(graph.vertices)
        return agreement(complete_id(graph.vertices, order[u], order[v]))

    return outdoes(agreement(best), shuffled, level=0.008, shuffles=999)


def _sample(costs: Floats) -> Floats:
    return costs[:: max(len(costs) // _MOST_EDGES, 1)]


def _ranker(costs: Floats) -> Callable[[Floats], Floats]:
    """The share of the costs that are as good as a given one."""
    ascending = np.sort(_sample(costs))
    return lambda some: (np.searchsorted(ascending, some, "right") + 0.5) / (len(ascending) + 1)


def _edges_differ(graph: Graph, costs: Floats) -> bool:
    """An F test of whether edges differ by more than the instances of one edge do. `costs` has a row an instance."""
    centred = costs - costs.mean(1, keepdims=True)
    centred /= max(np.abs(centred).max(), 1e-300)
    means, count = centred.mean(0), len(costs)
    noise = centred - means
    between, within = count * (means**2).sum(), (noise**2).sum() / (count - 1)
    if within < 1e-20:
        return bool(between > 0 and np.ptp(costs[0]) > 0)
    freedom = _degrees_of_freedom(graph, noise)
    return bool(fdtrc(freedom, freedom * (count - 1), between / within) <= _F_LEVEL)


def _degrees_of_freedom(graph: Graph, noise: Floats) -> float:
    """Satterthwaite's, for noise that is partly the vertices' and partly the edges' own."""
    n, m = graph.vertices, graph.edges
    if graph.listed is not None or m <= n:
        return min(n, m) - 1
    u, v = graph.ends()
    of_vertices = sum(((np.bincount(u, one, n) + np.bincount(v, one, n)) ** 2).sum() for one in noise) / (n - 2)
    share = of_vertices / (noise**2).sum()
    return 1 / (share**2 / (n - 1) + (1 - share) ** 2 / (m - n))
