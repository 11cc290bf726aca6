"""The two noise models of the tree benchmarks."""

import numpy as np

from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance


def true_costs(graph: Graph, planted: bool, rng: np.random.Generator) -> np.ndarray:
    """The talk states independent N(100, sd 10) weights. The planted model lowers one random tree's by 100."""
    costs = rng.normal(100, 10, graph.edges)
    if planted:
        costs[Instance(graph, rng.random(graph.edges)).tree] -= 100
    return costs


def noisy_pair(graph: Graph, noise: float, planted: bool, rng: np.random.Generator) -> list[np.ndarray]:
    truth, pair = true_costs(graph, planted, rng), []
    for _ in range(2):
        pair.append(rng.normal(0, noise, graph.edges))
        pair[-1] += truth
    return pair
