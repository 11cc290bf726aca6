"""Edge probabilities against the bootstrap's, on simulations whose true tree is known.

Usage: python benchmarks/tree_calibration.py [DATA_SETS]
"""

import sys
from collections.abc import Callable

import numpy as np
from planted import true_costs
from scipy.signal import lfilter
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import rankdata

import genbits
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance

VERTICES = 40
BINS = (0.001, 0.1, 0.3, 0.5, 0.7, 0.9)
UPPER = np.triu_indices(VERTICES, 1)


def sectors(rng: np.random.Generator) -> np.ndarray:
    loadings = np.c_[rng.uniform(0.3, 0.6, VERTICES), np.eye(5)[rng.integers(5, size=VERTICES)]]
    loadings[:, 1:] *= rng.uniform(0.3, 0.7, (VERTICES, 1))
    return np.where(np.eye(VERTICES), 1, loadings @ loadings.T)


def markov_tree(rng: np.random.Generator) -> np.ndarray:
    correlation = np.eye(VERTICES)
    for vertex in range(1, VERTICES):
        correlation[vertex, :vertex] = rng.uniform(0.15, 0.7) * correlation[rng.integers(vertex), :vertex]
        correlation[:vertex, vertex] = correlation[vertex, :vertex]
    return correlation


def spatial(rng: np.random.Generator) -> np.ndarray:
    points = rng.random((VERTICES, 2))
    return np.where(np.eye(VERTICES), 1, 0.8 * np.exp(-np.linalg.norm(points[:, None] - points, axis=2) / 0.3))


def hubs(rng: np.random.Generator) -> np.ndarray:
    """A Gaussian graphical model with loops, which played no part in the method's design."""
    links = np.zeros((VERTICES, VERTICES))
    for vertex in range(2, VERTICES):
        appeal = links[:vertex].sum(1) + 0.5
        chosen = rng.choice(vertex, 2, replace=False, p=appeal / appeal.sum())
        links[vertex, chosen] = links[chosen, vertex] = rng.uniform(0.2, 1, 2)
    covariance = np.linalg.inv(np.diag(links.sum(1) + 0.3) - links)
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


FAMILIES: dict[str, tuple[Callable[[np.random.Generator], np.ndarray], int, bool, float]] = {
    "sectors, 500 rows": (sectors, 500, False, 0),
    "sectors, 100 rows": (sectors, 100, False, 0),
    "sectors, heavy tails": (sectors, 500, True, 0),
    "sectors, autocorrelation 0.7": (sectors, 1000, False, 0.7),
    "Markov tree, 150 rows": (markov_tree, 150, False, 0),
    "spatial, 300 rows": (spatial, 300, False, 0),
    "hubs, heavy tails, autocorrelation 0.5": (hubs, 800, True, 0.5),
}


def simulate(family: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    make, rows, heavy, memory = FAMILIES[family]
    correlation = make(rng)
    x = rng.multivariate_normal(np.zeros(VERTICES), correlation, rows + 50)
    if heavy:
        x /= np.sqrt(rng.chisquare(3, (len(x), 1)))
    return lfilter([1], [1, -memory], x, axis=0)[50:], tree_of(correlation)


def tree_of(correlation: np.ndarray) -> np.ndarray:
    return minimum_spanning_tree(np.triu(2 - correlation, 1)).toarray()[UPPER] > 0


def bootstrap(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    draws = (x[rng.integers(len(x), size=len(x))] for _ in range(200))
    return np.mean([tree_of(np.corrcoef(rankdata(draw, axis=0).T)) for draw in draws], 0)


def ours(*data: np.ndarray, direction: str | None = None) -> np.ndarray:
    edges = genbits.spanning_tree(*data, direction=direction, algorithms=["gibbs"]).edges
    matrix = np.zeros((VERTICES, VERTICES))
    matrix[edges["source"].astype(int), edges["target"].astype(int)] = edges["probability"]
    return (matrix + matrix.T)[UPPER]


def worst_gap(claimed: np.ndarray, true: np.ndarray) -> float:
    bins = np.digitize(claimed, BINS)
    return max(abs(claimed[bins == index].mean() - true[bins == index].mean()) for index in np.unique(bins))


def two_matrices(planted: bool, noise: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    truth = true_costs(Graph(VERTICES), planted, rng)
    claimed = ours(*truth + rng.normal(0, noise, (2, len(truth))), direction="cost")
    return claimed, np.isin(np.arange(len(truth)), Instance(Graph(VERTICES), truth).tree)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    print("| Family | Brier score | The bootstrap's | Worst gap | The bootstrap's |")
    for family in FAMILIES:
        rng = np.random.default_rng(0)
        cases = [simulate(family, rng) for _ in range(count)]
        true = np.concatenate([tree for _, tree in cases])
        claims = [np.concatenate([method(x) for x, _ in cases]) for method in (ours, lambda x, r=rng: bootstrap(x, r))]
        scores = [((claimed - true) ** 2).sum() / true.sum() for claimed in claims]
        print(f"| {family} |", *(f"{figure:.3f} |" for figure in (*scores, *(worst_gap(c, true) for c in claims))))
    for name, planted, noise in (("planted", True, 40), ("independent", False, 3)):
        claimed, true = np.hstack([two_matrices(planted, noise, rng) for _ in range(count)])
        score = ((claimed - true) ** 2).sum() / true.sum()
        print(f"| two matrices, {name} | {score:.3f} | | {worst_gap(claimed, true):.3f} | |")
