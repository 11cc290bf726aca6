"""The shapes that points on a line may have: single blobs, and pairs of bells. All have mean 0 and variance 1.

The grids are fine enough that any smooth shape of the kind has a near neighbour in them.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from genbits.arrays import Floats

DEEP = 0.8
"""A valley falls to this share of the lower peak, or further. Two equal bells 2.8 spreads apart just have one."""
STRAYS = 0.002
"""The share of the points that may lie anywhere, so that one outlier decides nothing."""
EDGES = 1.5 * np.sinh(np.linspace(-3.5, 3.5, 113))
"""Of bins that are a tenth of a spread wide in the middle, and reach 25 spreads."""
_MIDDLES, _WIDTHS = (EDGES[1:] + EDGES[:-1]) / 2, np.diff(EDGES)


@dataclass(frozen=True)
class Shapes:
    """ln of each bin's probability, with a column a shape; ln of each shape's weight in its family."""

    log_bins: Floats
    log_weights: Floats

    def log_odds(self, counts: Floats) -> Floats:
        filled = counts.nonzero()[0]
        used = slice(filled[0], filled[-1] + 1)
        odds = counts[used].astype(np.float32) @ self.log_bins[used] + self.log_weights
        return np.maximum(odds, odds.max() - 50)  # exp is slow where it underflows.


@dataclass(frozen=True)
class Rivals:
    """Two families to weigh against each other. `landmarks` are each pair's first peak, border and second peak."""

    blobs: Shapes
    pairs: Shapes
    landmarks: Floats


@dataclass(frozen=True)
class _Bells:
    """Pairs of Gaussians, a row each. `gaps` are in their mean spread, and `depths` are 1 where there is no valley."""

    bins: Floats
    weights: Floats
    gaps: Floats
    smaller_shares: Floats
    depths: Floats
    landmarks: Floats


@functools.cache
def valley_rivals() -> Rivals:
    """Most blobs are about Gaussian or flat. Two bells with no valley between them count as a blob here."""
    bells = _bells()
    parted = bells.depths < DEEP
    blobs = _shapes((*_usual(), 0.65), (*_single_peaks(), 0.25), (bells.bins[~parted], bells.weights[~parted], 0.1))
    return Rivals(blobs, _shapes((bells.bins[parted], bells.weights[parted], 1)), bells.landmarks[parted])


@functools.cache
def overlap_rivals() -> Rivals:
    """Only pairs with a clear shoulder: closer bells mimic a flat blob, and a smaller one a long tail."""
    bells = _bells()
    clear = (bells.gaps > 2.3) & (bells.smaller_shares > 1 / 6)
    blobs = _shapes((*_usual(), 0.5), (*_single_peaks(), 0.5))
    return Rivals(blobs, _shapes((bells.bins[clear], bells.weights[clear], 1)), bells.landmarks[clear])


@functools.cache
def _bells() -> _Bells:
    """Up to 150 times apart in size and 4 times in spread. Like sizes and like spreads weigh more."""
    grid = itertools.product(np.linspace(-5, 5, 41), np.geomspace(2, 20, 14), np.geomspace(1 / 4, 4, 7))
    log_ratio, gaps, widths = np.transpose(list(grid))
    shares = 1 / (1 + np.exp([log_ratio, -log_ratio]))
    means = gaps * np.array([-shares[1], shares[0]])
    spreads = 2 * np.array([np.ones_like(widths), widths]) / (1 + widths)
    scale = np.sqrt((shares * (means**2 + spreads**2)).sum(0))
    means, spreads = means / scale, spreads / scale
    bins = np.diff((shares[..., None] * ndtr((EDGES - means[..., None]) / spreads[..., None])).sum(0))
    density = bins / _WIDTHS
    rims = np.minimum(np.maximum.accumulate(density, 1), np.maximum.accumulate(density[:, ::-1], 1)[:, ::-1])
    heights = (density + 1e-9) / (rims + 1e-9)
    depths = heights.min(1)
    # With an empty valley or none, cut where the two bells are equally many of their own spreads away.
    has_floor = (depths > 0.01) & (depths < DEEP)
    cuts = np.where(has_floor, _MIDDLES[heights.argmin(1)], (means * spreads[::-1]).sum(0) / spreads.sum(0))
    weights = np.sqrt(shares.prod(0)) * np.exp(-(np.log(widths) ** 2))
    return _Bells(bins, weights, gaps, shares.min(0), depths, np.transpose([means[0], cuts, means[1]]))


def _usual() -> tuple[Floats, Floats]:
    """The Gaussian, and less often the flat blob, whose ends lie a little beyond sqrt(3) in a sample."""
    return np.diff([ndtr(EDGES), EDGES.clip(-1.8, 1.8)]), np.array([5, 1])


def _single_peaks() -> tuple[Floats, Floats]:
    """Peaks from pointed to flat, with unequal sides; and heavy or log-normal tails, whose variance says little."""
    x = np.sinh(np.linspace(-5, 5, 1601))
    sides = [np.abs(x) / np.where(x < 0, left, 2 - left) for left in (0.03, 0.2, 0.45, 0.7, 1, 1.3, 1.55, 1.8, 1.97)]
    light = [np.exp(-(side**power)) for side in sides for power in (0.7, 1, 1.4, 2, 3, 5, 12)]
    heavy = [(1 + side**2) ** -power for side in sides for power in (1.5, 2, 3)]
    logs = [np.log((way * x).clip(1e-9)) for way in (1, -1)]
    skewed = [np.exp(-log - (log / width) ** 2 / 2) for log in logs for width in np.linspace(0.3, 1.3, 11)]
    bins = []
    for densities, stretches in (
        (light, (0.95, 1, 1.05)),
        (heavy, (0.25, 0.5, 0.8, 1.2)),
        (skewed, np.linspace(0.7, 1.4, 8)),
    ):
        for density in densities:
            mass = density * np.gradient(x)
            mass /= mass.sum()
            scores = (x - mass @ x) / np.sqrt(mass @ x**2 - (mass @ x) ** 2)
            below = mass.cumsum() - mass / 2
            bins += [np.diff(np.interp(EDGES, stretch * scores, below)) for stretch in stretches]
    return np.array(bins), np.ones(len(bins))


def _shapes(*kinds: tuple[Floats, Floats, float]) -> Shapes:
    """Each kind has its bins' probabilities, its shapes' weights, and its share of the family."""
    bins = np.concatenate([bins for bins, _, _ in kinds]).clip(0)
    weights = np.concatenate([share * weights / weights.sum() for _, weights, share in kinds])
    log_bins = np.log((1 - STRAYS) * bins / bins.sum(1, keepdims=True) + STRAYS / len(_WIDTHS))
    return Shapes(np.ascontiguousarray(log_bins.T, np.float32), np.log(weights, dtype=np.float32))
