"""One epoch of the paper's network: the training loop beside a plain PyTorch one, on the same random images.

Usage: python benchmarks/epoch.py
"""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from genbits.nn.network import Blueprint, Network
from genbits.nn.training import Schedule, Training

ROWS = 12_800
IMAGES = np.random.default_rng(0).integers(256, size=(ROWS, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(ROWS) % 10


def plain() -> float:
    """Float32, channels first, VIB, unfused Adam."""
    encoder = nn.Sequential(
        *(nn.Conv2d(3, 8, 5, padding=2), nn.Conv2d(8, 8, 5, padding=2), nn.LeakyReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.Conv2d(16, 16, 3, padding=1), nn.LeakyReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(1024, 256), nn.LeakyReLU(), nn.Linear(256, 128)),
    )
    head = nn.Linear(64, 10)
    optimiser = torch.optim.Adam([*encoder.parameters(), *head.parameters()], 1e-4)
    x, y = torch.tensor(IMAGES).permute(0, 3, 1, 2).contiguous() / 127.5 - 1, torch.tensor(LABELS)
    start = time.perf_counter()
    for rows in torch.randperm(ROWS).split(128):
        mean, raw = encoder(x[rows]).chunk(2, 1)
        std = functional.softplus(raw - 5)
        rate = 0.5 * (mean**2 + std**2 - 1 - 2 * std.log()).sum(1).mean()
        optimiser.zero_grad()
        (functional.cross_entropy(head(mean + std * torch.randn_like(std)), y[rows]) + 0.005 * rate).backward()
        optimiser.step()
    return time.perf_counter() - start


def ours() -> float:
    network = Network(Blueprint("cnn4", (32, 32, 3), 10, 64, "cdvib-lossy", 5, False, pixels=(127.5, 127.5)))
    schedule = Schedule("one-cycle", 1, 128, 1e-4, 0.05)
    start = time.perf_counter()
    list(Training(network, IMAGES, LABELS, beta=0.01, schedule=schedule, device=torch.device("cpu")))
    return time.perf_counter() - start


if __name__ == "__main__":
    baseline, tuned = np.median([(plain(), ours()) for _ in range(5)], 0) * 128_000 / ROWS
    print(f"Plain loop {baseline:.1f} ms a step, genbits {tuned:.1f} ms: {baseline / tuned:.2f} times as fast.")
