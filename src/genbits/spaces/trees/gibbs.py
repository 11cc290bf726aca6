"""The Gibbs posterior over trees, p(T) ~ exp(-beta cost(T)), at any scale of costs."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.search import search_beta
from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.progress import Progress, silent
from genbits.spaces.jit import kernel
from genbits.spaces.trees import elimination
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.unions import find

MOST_VERTICES = 4000
NEGLIGIBLE = 50.0
"""An edge that makes every tree this many nats dearer changes no digit."""
WIDEST_SPAN = 600.0
"""Of log weights that floats can hold side by side."""


class Gibbs:
    """One instance's posteriors. Work that does not depend on beta is done once."""

    def __init__(self, instance: Instance) -> None:
        if (vertices := instance.graph.vertices) > MOST_VERTICES:
            raise InputError(f"The Gibbs posterior takes at most {MOST_VERTICES:,} vertices, not {vertices:,}.")
        self.instance, self.excess = instance, instance.excess()
        # Vertices go in the reverse of Prim's order, so a graph that is nearly a tree loses its leaves first.
        u, v = (vertices - 1 - instance.position[end] for end in instance.graph.ends())
        self.cells = np.minimum(u, v) * vertices + np.maximum(u, v)
        self.below = (np.searchsorted(instance.tree_costs, instance.costs, "right") - 1).astype(np.int32)

    def at(self, beta: float) -> "Posterior":
        return Posterior(self, beta)


class Posterior:
    """`log_spread` is ln Z with the minimum tree's weight taken as 1."""

    def __init__(self, family: Gibbs, beta: float) -> None:
        costs, ladder, n = family.instance.costs, family.instance.tree_costs, family.instance.graph.vertices
        self.edges = len(costs)
        self.live = np.flatnonzero(family.excess <= NEGLIGIBLE / beta) if beta else np.arange(self.edges)
        self.cells = family.cells[self.live]
        # No likely exchange of edges spans a wide gap between the minimum tree's costs, so narrow each.
        gaps = beta * np.diff(ladder, prepend=ladder[:1])
        rungs = np.cumsum(np.minimum(gaps, 2 * NEGLIGIBLE))
        rungs -= rungs[-1:] / 2
        below = family.below[self.live]
        rise = beta * (costs[self.live] - ladder[below])
        self.log_weights = -rungs[below] - rise

        self.in_logs = bool(len(rungs) and 2 * rungs[-1] > WIDEST_SPAN)
        self.rows = np.full((n, n), -np.inf if self.in_logs else 0.0)
        if self.in_logs:
            self.rows.ravel()[self.cells] = self.log_weights
            self.log_pivots = elimination.eliminate_logs(self.rows)
        else:
            self.rows.ravel()[self.cells] = np.exp(self.log_weights)
            self.log_pivots = np.log(elimination.eliminate(self.rows))
        self.log_spread = float(self.log_pivots.sum() + rungs.sum())

    def marginals(self) -> Floats:
        if self.in_logs:
            log_resistance = elimination.log_resistances(self.rows, self.log_pivots).ravel()[self.cells]
            found = np.exp(self.log_weights + log_resistance)
        else:
            resistance = elimination.resistances(self.rows, np.exp(self.log_pivots)).ravel()[self.cells]
            found = np.exp(self.log_weights) * resistance
        marginals = np.zeros(self.edges)
        marginals[self.live] = found.clip(0, 1)
        return marginals

    def sample(self, rng: np.random.Generator) -> Ints:
        """The edges of one exact draw."""
        log_rows, originals, ids = self._for_sampling
        return np.sort(ids[_sample(log_rows, self.log_pivots, originals, rng)])

    @cached_property
    def _for_sampling(self) -> tuple[Floats, Floats, Ints]:
        originals, ids = np.full(self.rows.shape, -np.inf), np.full(self.rows.size, -1)
        originals.ravel()[self.cells], ids[self.cells] = self.log_weights, self.live
        with np.errstate(divide="ignore"):
            return self.rows if self.in_logs else np.log(self.rows), originals, ids


def gibbs_curve(pairs: Sequence[tuple[Instance, Instance]], progress: Progress = silent) -> CapacityCurve:
    graph = pairs[0][0].graph
    triples = [(Gibbs(a), Gibbs(b), Gibbs(Instance(graph, a.costs + b.costs))) for a, b in pairs]
    log_size = triples[0][0].at(0).log_spread
    spread = max(float((one.costs - one.costs[0]).std()) for pair in pairs for one in pair) if graph.edges else 0.0
    if spread == 0:
        return CapacityCurve.from_pairs([0], np.zeros((len(pairs), 1)))
    # What the best common tree costs above each instance's own best.
    regrets = [
        sum(math.fsum(np.sort(own.instance.costs[both.instance.tree]) - own.instance.tree_costs) for own in (a, b))
        for a, b, both in triples
    ]
    done = 0

    def nats_at(beta: float) -> list[float]:
        nonlocal done
        progress("Gibbs", done := done + 1, max(done + 1, 20))
        return [
            log_size - beta * regret + both.at(beta).log_spread - a.at(beta).log_spread - b.at(beta).log_spread
            for (a, b, both), regret in zip(triples, regrets, strict=True)
        ]

    # Agreement is at most 2 ln|C| - beta x regret, and stops changing once beta x every gap is large.
    gaps = (gap for triple in triples for one in triple for gap in (one.excess, np.diff(one.instance.tree_costs)))
    high = NEGLIGIBLE / min(float(gap.min(where=gap > 1e-12 * spread, initial=spread)) for gap in gaps)
    if regret := float(np.mean(regrets)):
        high = min(high, 2 * log_size / regret)
    return search_beta(nats_at, min(0.05 / spread, high / 16), high)


@kernel
def _sample(log_rows: Floats, log_pivots: Floats, originals: Floats, rng: np.random.Generator) -> Ints:
    """Put the vertices back, last first. Vertex k undoes the edges that its elimination made, and then joins
    each piece that this leaves by one edge, drawn by weight. Returns the tree's cells of the matrix."""
    n = len(log_rows)
    u, v, maker, count = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64), 0
    for k in range(n - 2, -1, -1):
        parent, kept = np.arange(n), 0
        for edge in range(count):
            if maker[edge] != k:
                u[kept], v[kept], maker[kept] = u[edge], v[edge], maker[edge]
                parent[find(parent, u[kept])] = find(parent, v[kept])
                kept += 1
        count = kept
        winner, best = np.full(n, -1), np.full(n, -math.inf)
        for j in range(k + 1, n):
            if log_rows[k, j] > -math.inf:
                piece, score = find(parent, j), log_rows[k, j] - math.log(-math.log(rng.random()))
                if score > best[piece]:
                    winner[piece], best[piece] = j, score
        for j in winner:
            if j >= 0:
                u[count], v[count] = k, j
                maker[count] = _maker(log_rows, log_pivots, originals[k, j], k, j, rng.random())
                count += 1
    return u[:count] * n + v[:count]


@kernel
def _maker(log_rows: Floats, log_pivots: Floats, original: float, i: int, j: int, uniform: float) -> int:
    """Which elimination this edge came from, by its share of the weight; -1 for the graph's own edge."""
    uniform -= math.exp(original - log_rows[i, j])
    maker = -1
    for k in range(i):
        if uniform < 0:
            break
        share = math.exp(log_rows[k, i] - log_pivots[k] + log_rows[k, j] - log_rows[i, j])
        if share > 0:
            uniform, maker = uniform - share, k
    return maker
