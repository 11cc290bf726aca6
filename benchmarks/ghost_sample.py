"""Theorem 4's sharp form beside the measured gap as beta varies, with a ghost sample as large as the training set.

Usage: python benchmarks/ghost_sample.py FASHION_MNIST.npz FIGURE.png
"""

import math
import sys
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch.distributions import Normal
from torch.nn.functional import softplus

from genbits.arrays import Ints
from genbits.bounds import theorem4_sharp
from genbits.files.datasets import read_dataset
from genbits.nn import hardware, inference
from genbits.nn.inference import Outputs
from genbits.nn.network import Blueprint, Network
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training

ROWS, CLASSES, DRAWS = 5000, 10, 20
BETAS = (0.001, 0.01, 0.1, 0.3, 1, 3, 10)
CPU = torch.device("cpu")


def swapped_pairs_nats(train: Outputs, ghost: Outputs, labels: Ints, ghost_labels: Ints) -> float:
    """The KL to the prior that averages each pair of equal label over its swap. Unmatched rows are free."""
    pairs = [
        pair
        for label in range(CLASSES)
        for pair in zip(np.flatnonzero(labels == label), np.flatnonzero(ghost_labels == label), strict=False)
    ]
    rows, ghost_rows = torch.tensor(pairs).T
    one, other = Normal(train.mean[rows], train.std[rows]), Normal(ghost.mean[ghost_rows], ghost.std[ghost_rows])
    u, v = one.sample((DRAWS,)), other.sample((DRAWS,))
    swap_odds = (one.log_prob(v) + other.log_prob(u) - one.log_prob(u) - other.log_prob(v)).sum(2)
    return max(0.0, float((math.log(2) - softplus(swap_odds)).mean(0).sum()))


def gaps(images: np.ndarray, labels: Ints, beta: float) -> dict[str, float]:
    sides = (images[:ROWS], labels[:ROWS]), (images[ROWS : 2 * ROWS], labels[ROWS : 2 * ROWS])
    network = Network(Blueprint("mlp", images.shape[1:], CLASSES, 16, "ceb", 1, False, pixels=(73.0, 90.0)))
    list(Training(network, *sides[0], beta=beta, schedule=Schedule("one-cycle", 25, 128, 3e-3, 0.05), device=CPU))
    outputs = [inference.run(network, x) for x, _ in sides]
    errors, trained_nats = [], 0.0
    for output, (_, y) in zip(outputs, sides, strict=True):
        errors.append(np.mean([p.argmax(1) != y for p in inference.single_draws(network, output, DRAWS, 0)]))
        trained_nats += ROWS * math.log(2) * inference.latent_bits(network, output, y)
    swapped_nats = swapped_pairs_nats(outputs[0], outputs[1], sides[0][1], sides[1][1])
    return {
        "Ghost error": errors[1],
        "Measured gap": errors[1] - errors[0],
        "The trained prior": theorem4_sharp(trained_nats, ROWS, CLASSES),
        "Swapped pairs": theorem4_sharp(swapped_nats, ROWS, CLASSES),
    }


def main(data: str, picture: str) -> None:
    read = read_dataset(Path(data), None)
    images, labels = read.x.reshape(-1, 28, 28, 1), np.unique(read.y, return_inverse=True)[1]
    with hardware.seeded(0, CPU):
        rows = [gaps(images, labels, beta) for beta in BETAS]
    axes = Figure().subplots()
    print("| Beta |", " | ".join(f"{beta:g}" for beta in BETAS), "|")
    for name in rows[0]:
        print(f"| {name} |", " | ".join(f"{row[name]:.3f}" for row in rows), "|")
        axes.loglog(BETAS, [row[name] for row in rows], ".-", label=name)
    axes.axhline(1, color="grey", linewidth=0.5)
    axes.set(xlabel="Beta", ylabel="Gap or error", title="Theorem 4's sharp form under two priors")
    axes.legend()
    axes.figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
