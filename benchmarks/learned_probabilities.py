"""The edge probabilities that `tree` gives by default and with `learned`, beside Gibbs's, where the tree is known.

Usage: python benchmarks/learned_probabilities.py [DATA_SETS]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import tree_calibration
from learned_noise import CASES, FURTHER, GRAPH, KEPT_ASIDE, SIZE, Noise
from planted import true_costs
from scipy.spatial.distance import squareform

import genbits
from genbits.spaces.trees.instance import Instance

Case = tuple[list[np.ndarray], str | None, np.ndarray]


def in_tree(costs: np.ndarray) -> np.ndarray:
    return np.isin(np.arange(len(costs)), Instance(GRAPH, costs).tree)


def matrices(planted: bool, noise: Noise, rng: np.random.Generator) -> Case:
    truth = true_costs(GRAPH, planted, rng)
    return list(truth + noise(rng)), "cost", in_tree(truth)


def outstanding(rng: np.random.Generator) -> Case:
    """Some true costs look like outliers themselves."""
    truth = 100 + 8 * rng.standard_t(4, GRAPH.edges)
    truth[rng.choice(GRAPH.edges, 3)] = 0
    return list(truth + 2 * rng.standard_t(1.5, SIZE)), "cost", in_tree(truth)


def contacts(rng: np.random.Generator) -> Case:
    """The noise grows with the weight."""
    logs = rng.normal(0, 1.5, GRAPH.edges)
    return list(rng.lognormal(logs, 0.7, SIZE)), "similarity", in_tree(-logs)


def table(family: str, rng: np.random.Generator) -> Case:
    rows, tree = tree_calibration.simulate(family, rng)
    return [rows], None, tree


def probabilities(case: Case, algorithms: list[str] | None) -> np.ndarray:
    result = genbits.spanning_tree(*case[0], direction=case[1], algorithms=algorithms)
    matrix, edges = np.zeros((len(result.vertices),) * 2), result.edges
    matrix[edges["source"].astype(int), edges["target"].astype(int)] = edges["probability"]
    return squareform(matrix + matrix.T)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 40
    families: dict[str, Callable[[np.random.Generator], Case]] = {
        name: partial(matrices, *case) for name, case in (CASES | FURTHER | KEPT_ASIDE).items() if "Pure" not in name
    }
    families |= {"Student-t, with outstanding true edges": outstanding, "Log-normal contacts": contacts}
    families |= {name: partial(table, name) for name in ("sectors, heavy tails", "Markov tree, 150 rows")}
    print("| Noise | Brier score: Gibbs | Learned | Default | Gap: Gibbs | Learned | Default |")
    for name, make in families.items():
        rng = np.random.default_rng(1)
        cases = [make(rng) for _ in range(count)]
        true = np.concatenate([case[2] for case in cases])
        claims = [np.concatenate([probabilities(c, names) for c in cases]) for names in (["gibbs"], ["learned"], None)]
        scores = [((claimed - true) ** 2).sum() / true.sum() for claimed in claims]
        gaps = [tree_calibration.worst_gap(claimed, true) for claimed in claims]
        print(f"| {name} |", *(f"{figure:.2f} |" for figure in (*scores, *gaps)), flush=True)
