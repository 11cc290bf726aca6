"""The learned posterior beside Gibbs on the talk's graphs, under several kinds of noise.

Usage: python benchmarks/learned_noise.py [PAIRS] [SEED]

Each algorithm is fitted on one pair, and reports its bits. The learned posterior is then scored, unchanged, on fresh
pairs. Gibbs is scored on the same pairs, at the one beta that suits them best.
"""

import sys
from collections.abc import Callable

import numpy as np
from planted import true_costs

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.learning import learn_posterior
from genbits.agreement.space import agreement
from genbits.logspace import LN2
from genbits.spaces.trees.gibbs import gibbs_curve
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.space import TreeSpace

GRAPH = Graph(50)
SIZE = (2, GRAPH.edges)
ENDS = np.transpose(GRAPH.ends())
FRESH_PAIRS = 3

Noise = Callable[[np.random.Generator], np.ndarray]
CASES: dict[str, tuple[bool, Noise]] = {
    "Student-t, 1.5 degrees, scale 2": (False, lambda rng: 2 * rng.standard_t(1.5, SIZE)),
    "Student-t, 1.5 degrees, scale 10, planted": (True, lambda rng: 10 * rng.standard_t(1.5, SIZE)),
    "Gaussian, sd 2, and 10% with sd 40": (False, lambda rng: rng.normal(0, np.where(rng.random(SIZE) < 0.1, 40, 2))),
    "Gaussian, sd 2, and 10 vertices with sd 30": (False, lambda rng: rng.normal(0, noisy_vertices(rng), SIZE)),
    "Gaussian, sd 3": (False, lambda rng: rng.normal(0, 3, SIZE)),
    "Gaussian, sd 10": (False, lambda rng: rng.normal(0, 10, SIZE)),
    "Gaussian, sd 20": (False, lambda rng: rng.normal(0, 20, SIZE)),
    "Gaussian, sd 32, planted": (True, lambda rng: rng.normal(0, 32, SIZE)),
    "Gaussian, sd 48, planted": (True, lambda rng: rng.normal(0, 48, SIZE)),
    "Pure noise, Gaussian": (False, lambda rng: rng.normal(0, 1e6, SIZE)),
    "Pure noise, Student-t": (False, lambda rng: 1e6 * rng.standard_t(1.5, SIZE)),
}
FURTHER: dict[str, tuple[bool, Noise]] = {
    "Cauchy, scale 1": (False, lambda rng: rng.standard_cauchy(SIZE)),
    "Log-normal, either sign, sigma 2": (False, lambda rng: rng.choice([-1, 1], SIZE) * rng.lognormal(0, 2, SIZE)),
    "Gaussian, sd 2, and 3% read 60 too low": (False, lambda rng: rng.normal(-60.0 * (rng.random(SIZE) < 0.03), 2)),
}
# This was run only after the last change to the family, its prior and the pooling.
KEPT_ASIDE: dict[str, tuple[bool, Noise]] = {
    "Gaussian, sd 2, and Pareto delays on 15%": (False, lambda rng: rng.normal(delays(rng), 2)),
}


def delays(rng: np.random.Generator) -> np.ndarray:
    """They only ever raise a cost."""
    return (rng.random(SIZE) < 0.15) * 20 * rng.pareto(1.2, SIZE)


def noisy_vertices(rng: np.random.Generator) -> np.ndarray:
    return np.where(np.isin(ENDS, rng.choice(GRAPH.vertices, 10, replace=False)).any(1), 30, 2)


def draw(planted: bool, noise: Noise, rng: np.random.Generator) -> np.ndarray:
    return true_costs(GRAPH, planted, rng) + noise(rng)


def gibbs(pairs: np.ndarray) -> CapacityCurve:
    return gibbs_curve([(Instance(GRAPH, first), Instance(GRAPH, second)) for first, second in pairs])


def measure(pair: np.ndarray, fresh: np.ndarray) -> list[float]:
    """Gibbs's and the learned posterior's reported bits, and the latter's bits on fresh pairs."""
    space, plain = TreeSpace(GRAPH), gibbs(pair[None])
    learned = learn_posterior(space, [pair], owners=ENDS, gibbs=plain)
    nats = np.mean([agreement(space, *map(learned.costs, other)) for other in fresh])
    return [plain.capacity_bits, learned.capacity_bits, nats / LN2]


def main(pairs: int = 60, seed: int = 1) -> None:
    print("| Noise | Gibbs reports | Learned reports | Ratio | Gibbs, held out | Learned, held out | Ratio |")
    for name, case in (CASES | FURTHER | KEPT_ASIDE).items():
        rng = np.random.default_rng(seed)
        drawn = np.array([[draw(*case, rng) for _ in range(1 + FRESH_PAIRS)] for _ in range(pairs)])
        bits, best = np.array([measure(own[0], own[1:]) for own in drawn]), gibbs(drawn[:, 1:].reshape(-1, *SIZE))
        means = np.insert(bits.mean(0), 2, best.capacity_bits)
        errors = np.insert(bits.std(0, ddof=1) / np.sqrt(pairs), 2, best.standard_error)
        cells = [f"{mean:.1f} ± {error:.1f}" for mean, error in zip(means, errors, strict=True)]
        ratios = [f"{means[j + 1] / means[j]:.2f}" if means[j] > 2 else "" for j in (0, 2)]
        print("|", " | ".join([name, *cells[:2], ratios[0], *cells[2:], ratios[1]]), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
