"""Spanning trees beside their baselines, in CPU seconds, compile time apart.

Usage: python benchmarks/tree_speed.py small | complete [NOISE] | neighbours | gibbs | stocks FOLDER
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from planted import noisy_pair
from scipy import linalg, sparse, spatial, stats
from scipy.sparse.csgraph import minimum_spanning_tree

import genbits
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.shrinking import SHRINKING, shrinking_curve
from genbits.spaces.trees.unions import joined

RNG = np.random.default_rng(0)


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, object]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), result


def capacities(result: genbits.TreeResult) -> str:
    return ", ".join(f"{name} {c.capacity_bits:,.0f} ± {c.standard_error:.0f}" for name, c in result.curves.items())


def neighbour_pair(vertices: int, dimensions: int, noise: float) -> list[sparse.coo_array]:
    """Each point's 10 nearest neighbours, with distances measured twice to within a share `noise`."""
    points = RNG.random((vertices, dimensions))
    near = spatial.KDTree(points).query(points, 11, eps=1.0 * (dimensions > 3))[1][:, 1:]
    u, v = np.unique(np.sort([np.repeat(np.arange(vertices), 10), near.ravel()], 0), axis=1)
    lengths = np.linalg.norm(points[u] - points[v], axis=1)
    shape = (vertices, vertices)
    return [sparse.coo_array((lengths * np.exp(RNG.normal(0, noise, len(u))), (u, v)), shape) for _ in range(2)]


def warm_up() -> None:
    genbits.spanning_tree(RNG.normal(size=(40, 20))).edges.head()
    genbits.spanning_tree(*neighbour_pair(5000, 2, 0.01), direction="cost").edges.head()
    genbits.spanning_tree(*noisy_pair(Graph(100), 0.001, False, RNG), direction="cost").edges.head()


def one_slogdet_a_step(graph: Graph, pair: list[np.ndarray]) -> list[list[float]]:
    """The minimum trees come free from our own code; only the counting is timed as the baseline's."""
    n, (u, v), instances = graph.vertices, graph.ends(), [Instance(graph, costs) for costs in pair]

    def log_count(adjacency: np.ndarray) -> float:
        return np.linalg.slogdet((np.diag(adjacency.sum(1)) - adjacency)[1:, 1:])[1]

    def containing(forest: np.ndarray) -> float:
        labels, joins = joined(n, u[forest], v[forest])
        sizes = np.unique(labels, return_counts=True)[1].astype(float)
        return log_count(np.outer(sizes, sizes)) if joins.all() else -np.inf

    curves, total = [], (n - 2) * np.log(n)
    for orders in ([one.tree for one in instances], [one.tree[np.argsort(one.costs[one.tree])] for one in instances]):
        forests = ((orders[0][:step], orders[1][:step]) for step in range(n))
        curves.append([total + containing(np.union1d(a, b)) - containing(a) - containing(b) for a, b in forests])
    left, curve = np.ones((2, n, n)) - np.eye(n), [0.0]
    deletions = [np.setdiff1d(np.argsort(-one.costs), one.tree, assume_unique=True) for one in instances]
    for edges in zip(*deletions, strict=True):
        for own, edge in zip(left, edges, strict=True):
            own[u[edge], v[edge]] = own[v[edge], u[edge]] = 0
        curve.append(total + log_count(left[0] * left[1]) - log_count(left[0]) - log_count(left[1]))
    return [*curves, curve]


def small() -> None:
    graph = Graph(50)
    pair = noisy_pair(graph, 20, True, RNG)

    def ours() -> list[genbits.CapacityCurve]:
        instances = (Instance(graph, pair[0]), Instance(graph, pair[1]))
        return [shrinking_curve(name, [instances]) for name in SHRINKING]

    (slow, expected), (fast, curves) = timed(lambda: one_slogdet_a_step(graph, pair), 10), timed(ours, 200)
    for curve, nats in zip(curves, expected, strict=True):
        np.testing.assert_allclose(curve.bits[: curve.peak + 1] * np.log(2), nats[: curve.peak + 1], atol=1e-6)
    print(f"50 vertices: {1e3 * fast:.2f} ms against {1e3 * slow:.0f} ms, {slow / fast:.0f} times as fast")


def complete(noise: str = "25") -> None:
    pair = noisy_pair(Graph(10_000), float(noise), True, RNG)
    seconds, result = timed(lambda: genbits.spanning_tree(*pair, direction="cost"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    matrix = np.asfortranarray(np.eye(10_000) + 1 / 20_000)
    cholesky, _ = timed(lambda: linalg.cholesky(matrix, check_finite=False), 3)
    print(f"10,000 vertices: {seconds:.1f} s, or {seconds / cholesky:.1f} Cholesky factorisations; {peak:.2f} GB")
    print(capacities(result))


def neighbours() -> None:
    for dimensions in (2, 10):
        pair = neighbour_pair(100_000, dimensions, 0.05 if dimensions == 2 else 0.01)
        seconds, result = timed(lambda pair=pair: genbits.spanning_tree(*pair, direction="cost"))
        print(f"100,000 vertices in {dimensions} dimensions: {seconds:.0f} s; {capacities(result)}")


def gibbs() -> None:
    for name, pair in (
        ("complete", noisy_pair(Graph(2000), 25, True, RNG)),
        ("10-neighbour", neighbour_pair(2000, 2, 0.05)),
    ):
        seconds, _ = timed(lambda pair=pair: genbits.spanning_tree(*pair, direction="cost", algorithms=["gibbs"]).edges)
        print(f"Gibbs with edge probabilities, 2,000 vertices, {name}: {seconds:.0f} s")


def stocks(folder: str) -> None:
    prices = pd.read_csv(Path(folder, "sp500_prices.csv"))
    sectors = pd.read_csv(Path(folder, "sp500_sectors.csv"), index_col="ticker")["sector"].to_dict()
    returns = np.diff(np.log(prices.to_numpy()), axis=0)

    def bootstrap() -> None:
        for _ in range(1000):
            ranks = stats.rankdata(returns[RNG.integers(len(returns), size=len(returns))], axis=0)
            minimum_spanning_tree(np.triu(2 - np.corrcoef(ranks.T), 1))

    fast, _ = timed(lambda: genbits.spanning_tree(prices, algorithms=["gibbs"]).edges, 3)
    whole, result = timed(lambda: (found := genbits.spanning_tree(prices), found.edges)[0])
    slow, _ = timed(bootstrap)
    print(f"Edge probabilities: {fast:.1f} s against {slow:.0f} s, {slow / fast:.0f} times as fast")
    print(f"With all four capacities: {whole:.1f} s. Edges within a sector: {result.share_within(sectors):.1%}")


if __name__ == "__main__":
    warm_up()
    {task.__name__: task for task in (small, complete, neighbours, gibbs, stocks)}[sys.argv[1]](*sys.argv[2:])
