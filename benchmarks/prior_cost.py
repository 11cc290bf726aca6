"""What each prior adds to a step of a long training of the paper's network, in CPU time on one thread.

Usage: python benchmarks/prior_cost.py
"""

import time

import numpy as np
import torch

from genbits.nn.bottleneck import PRIORS
from genbits.nn.network import Blueprint, Network
from genbits.nn.training import FEWEST_MOVES, LONGEST_STRIDE, Schedule, Training

BATCH, STEPS, ROUNDS, WARM_UP = 128, LONGEST_STRIDE, 30, 6


def step_times(classes: int) -> np.ndarray:
    """Seconds a step, by round and prior. The priors take turns, so that drift affects all alike."""
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(BATCH * STEPS, 32, 32, 3), dtype=np.uint8)
    labels = rng.integers(classes, size=len(images))
    schedule, cpu = Schedule("one-cycle", FEWEST_MOVES, BATCH, 1e-4, 0.05), torch.device("cpu")
    networks = (Network(Blueprint("cnn4", (32, 32, 3), classes, 64, p, 5, False, pixels=(128.0, 74.0))) for p in PRIORS)
    trainings = [iter(Training(one, images, labels, beta=0.01, schedule=schedule, device=cpu)) for one in networks]
    times = np.empty((WARM_UP + ROUNDS, len(trainings)))
    for row in times:
        for index in rng.permutation(len(trainings)):
            start = time.process_time()
            next(trainings[index])
            row[index] = (time.process_time() - start) / STEPS
    return times[WARM_UP:]


if __name__ == "__main__":
    torch.set_num_threads(1)
    for classes in (10, 1000):
        times = step_times(classes)
        added = np.median(times / times[:, :1], 0) - 1
        shares = ", ".join(f"{prior} {share:+.1%}" for prior, share in list(zip(PRIORS, added, strict=True))[1:])
        print(f"{classes:,} classes: {1000 * np.median(times[:, 0]):.1f} ms a step with no prior; {shares}")
