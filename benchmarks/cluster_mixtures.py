"""Simulated data for the clustering benchmarks."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Mixture:
    first: np.ndarray
    second: np.ndarray
    labels: np.ndarray

    @property
    def groups(self) -> int:
        return int(self.labels.max()) + 1


def mixture(seed: int) -> Mixture:
    """Gaussian groups measured twice. Every fifth seed gives a single blob, and the others 2 to 10 groups.

    Sizes run from 20 to 150 (100 to 800 for a blob), spreads differ by up to 2.5 times, and there are 2 to 200
    features. In half the cases each group is stretched along its own axes. In the mean of the two measurements,
    the nearest two groups are 4 to 8 of their mean spread apart, and 10% to 90% of the variance is noise.
    """
    rng = np.random.default_rng(seed)

    def log_uniform(low: float, high: float, size: int | tuple[int, ...] = ()) -> np.ndarray:
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    groups, features = 1 if seed % 5 == 0 else int(rng.integers(2, 11)), round(float(log_uniform(2, 200)))
    sizes = (log_uniform(20, 150, groups) if groups > 1 else log_uniform(100, 800, 1)).astype(int)
    spreads, noise, stretched = log_uniform(1, 2.5, groups), rng.uniform(0.1, 0.9), rng.random() < 0.5
    centres = rng.normal(size=(groups, features))
    if groups > 1:
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2) / ((spreads[:, None] + spreads) / 2)
        centres *= rng.uniform(4, 8) / gaps[np.triu_indices(groups, 1)].min()
    labels, points = np.repeat(np.arange(groups), sizes), []
    for centre, size, spread in zip(centres, sizes, spreads, strict=True):
        axes = log_uniform(1, 4 if stretched else 1, features)
        turn = np.linalg.qr(rng.normal(size=(features, features)))[0]
        own = rng.normal(size=(size, features)) * axes / np.sqrt((axes**2).mean()) @ turn
        errors = rng.normal(size=(2, size, features))
        points.append(centre + spread * (np.sqrt(1 - noise) * own + np.sqrt(2 * noise) * errors))
    order = rng.permutation(len(labels))
    return Mixture(*np.concatenate(points, 1)[:, order], labels[order])


def four_gaussians(seed: int) -> list[np.ndarray]:
    """The first published test: 800 points about (+-4, +-4) with covariance 5I, drawn twice."""
    centres = np.repeat([[4, 4], [4, -4], [-4, 4], [-4, -4]], 200, 0)
    return list(centres + np.random.default_rng(seed).normal(0, np.sqrt(5), (2, 800, 2)))


def signed_graphs(noise: float, seed: int, nodes: int = 1500) -> list[np.ndarray]:
    """The second published test: 5 groups, edges between them flipped with chance 0.35, then a share randomised."""
    rng, labels = np.random.default_rng(seed), np.arange(nodes) % 5
    shape = (nodes, nodes)
    signs = np.where((labels[:, None] == labels) | (rng.random(shape) < 0.35), 1, -1)
    pair = [np.triu(np.where(rng.random(shape) < noise, rng.choice([-1, 1], shape), signs), 1) for _ in range(2)]
    return [(upper + upper.T).astype(float) for upper in pair]
