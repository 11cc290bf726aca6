"""A step of each image network: the training loop beside a plain PyTorch one, on the same random images.

Usage: python benchmarks/epoch.py
"""

import time
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from genbits.nn import Convnet, hardware
from genbits.nn.network import Blueprint, Network
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training
from genbits.tasks.fit.recipes import DEFAULT_BUDGET, for_convnet
from genbits.tasks.parallel import side_by_side

ROWS = 5120
IMAGES = np.random.default_rng(0).integers(256, size=(ROWS, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(ROWS) % 10
DEFAULT = for_convnet((32, 32, 3), 45_000, DEFAULT_BUDGET)
CPU = torch.device("cpu")


def plain_cnn4() -> float:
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


def plain_convnet() -> float:
    """Float32, channels first, and torch's own Muon and AdamW. It is spared the augmentation."""
    model = nn.Sequential(Convnet(3, 32, 32, DEFAULT.features), nn.Linear(DEFAULT.features, 64), nn.Linear(64, 10))
    filters = [weight for weight in model.parameters() if weight.ndim == 4]
    matrices = [weight.detach().flatten(1) for weight in filters]  # torch's Muon takes matrices alone.
    others = [weight for weight in model.parameters() if weight.ndim < 4]
    optimisers = torch.optim.Muon(matrices, ns_steps=3), torch.optim.AdamW(others)
    x, y = torch.tensor(IMAGES).permute(0, 3, 1, 2).contiguous() / 127.5 - 1, torch.tensor(LABELS)
    start = time.perf_counter()
    for rows in torch.randperm(ROWS).split(256):
        model.zero_grad()
        functional.cross_entropy(model(x[rows]), y[rows], label_smoothing=0.2).backward()
        for matrix, weight in zip(matrices, filters, strict=True):
            matrix.grad = weight.grad.flatten(1)
        for optimiser in optimisers:
            optimiser.step()
    return time.perf_counter() - start


def ours(encoder: str, bfloat16: bool, threads: int | None = None) -> float:
    blueprint = Blueprint("cnn4", (32, 32, 3), 10, 64, "vib", 5, False, dropout=0.125, pixels=(127.5, 127.5))
    options = {"beta": 0.005, "schedule": Schedule("one-cycle", 1, 128, 1e-4, 0.05)}
    if encoder == "convnet":
        blueprint = replace(blueprint, encoder="convnet", prior="none", features=DEFAULT.features)
        options = {"beta": 0, "schedule": replace(DEFAULT.schedule, epochs=1, kept=1), "augment": "flip-shift"}
    with mock.patch("genbits.nn.training.has_bfloat16", return_value=bfloat16):
        training = Training(Network(blueprint), IMAGES, LABELS, device=CPU, **options)
    with hardware.threads(threads):
        start = time.perf_counter()
        list(training)
        return time.perf_counter() - start


def swept(encoder: str, bfloat16: bool) -> float:
    """The time a run, with one on each core at once, as a sweep trains them."""
    cores = torch.get_num_threads()
    return max(side_by_side([partial(ours, encoder, bfloat16, 1)] * cores, cores)) / cores


if __name__ == "__main__":
    for encoder, plain in (("cnn4", plain_cnn4), ("convnet", plain_convnet)):
        ways = {
            f"{name}, {'with' if half else 'without'} bfloat16": partial(way, encoder, half)
            for name, way in (("One fit", ours), ("A sweep", swept))
            for half in (True, False)
        }
        baseline, *tuned = np.median([[way() for way in (plain, *ways.values())] for _ in range(3)], 0) * 128_000 / ROWS
        print(f"{encoder} in the plain loop: {baseline:.1f} ms for 128 images")
        for name, step in zip(ways, tuned, strict=True):
            print(f"{name}: {step:.1f} ms, {baseline / step:.2f} times as fast", flush=True)
