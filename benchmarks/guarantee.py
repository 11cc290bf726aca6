"""How often the guarantee of a whole fit with beta="auto" fails, where the true error is known exactly.

Usage: python benchmarks/guarantee.py [TRIALS]
"""

import itertools
import sys

import numpy as np

from genbits import BottleneckClassifier, bounds

POINTS = np.array(list(itertools.product((0, 1), repeat=6)))
CHANCE_OF_1 = np.where(POINTS[:, :3].sum(1) >= 2, 0.7, 0.3)


def failures(seed: int) -> tuple[bool, bool]:
    """Whether the bound fails, and whether it would without paying for the choice of beta."""
    rng = np.random.default_rng(seed)
    drawn = rng.integers(len(POINTS), size=300)
    classifier = BottleneckClassifier(beta="auto", epochs=10, regularisation="light", holdout=0.5, random_state=seed)
    certificate = classifier.fit(POINTS[drawn], rng.random(300) < CHANCE_OF_1[drawn]).certificate_
    true_error = np.where(classifier.predict(POINTS), 1 - CHANCE_OF_1, CHANCE_OF_1).mean()
    return certificate.bound < true_error, bounds.holdout(certificate.rows, certificate.errors) < true_error


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    paid, unpaid = np.mean([failures(seed) for seed in range(trials)], 0)
    print(f"At delta 0.05, the bound failed in {paid:.1%} of {trials} trials; without its 2 bits, in {unpaid:.1%}.")
