"""How strongly each feature goes with the target, and the shuffles of the target that show what luck gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from genbits.agreement.ranks import quantiles, unit_columns
from genbits.arrays import Floats, Ints

_FEWEST_RANKED = 40
"""Fewer units have so few orders that, among many features, noise would reach the best of them too."""
_CELLS_AT_ONCE = 2**22
_ROUNDING = 1e-5
"""What single precision leaves of a column of length 1 that should have cancelled."""


@dataclass(frozen=True, eq=False)
class Association:
    """`features` and `target` have the same rows, and `shuffled` gives another target that noise would fit as well."""

    features: Floats
    target: Floats
    shuffled: Callable[[np.random.Generator], Floats]

    def strengths(self, targets: list[Floats]) -> Floats:
        """A row for each target and a column for each feature. Noise has a mean square of about 1."""
        products = np.hstack(targets, dtype=np.float32).T @ self.features
        return np.linalg.norm(products.reshape(len(targets), -1, products.shape[1]), axis=1)


def associations(values: Floats, target: np.ndarray, units: Ints) -> list[Association]:
    """The tests that a feature must pass. `target` has floats, or codes of classes. `units` are independent.

    Subjects trade their mean targets whole. Where the target also varies within them, it is shuffled there in two
    ways, since each fails where the other holds: reordering ignores a subject's own trends, and turning the target
    upside down ignores skew.
    """
    sizes = np.bincount(units).astype(np.float32)[:, None]
    by_rank = len(sizes) >= _FEWEST_RANKED
    x = _scores(values, by_rank)
    y = _scores(target[:, None], by_rank) if target.dtype.kind == "f" else class_scores(target).astype(np.float32)
    if len(sizes) == len(units):
        return [_among_units(x, y, 1.0)]

    members = sparse.csr_array((np.ones(len(units), np.float32), (units, np.arange(len(units)))))
    x_means, y_means = members @ x / sizes, members @ y / sizes
    x_within, y_within = x - x_means[units], y - y_means[units]
    share = float((y_within**2).sum() / (y**2).sum())
    freedom = len(units) - len(sizes)
    between = _among_units(_equally_noisy(x_means, sizes, (x_within**2).sum(0) / freedom), y_means, 1 - share)
    if share < _ROUNDING:
        return [between]

    y_within *= np.sqrt(share * freedom / (y_within**2).sum())
    x_within /= _lengths(x_within**2)
    by_unit = np.argsort(units, kind="stable")
    place = np.argsort(by_unit)

    def reordered(rng: np.random.Generator) -> Floats:
        return y_within[np.argsort(units + rng.random(len(units)))[place]]

    def flipped(rng: np.random.Generator) -> Floats:
        return y_within * rng.choice([-1, 1], len(sizes))[units, None]

    squares = np.array([((members @ (x_within * column[:, None])) ** 2).sum(0) for column in y_within.T])
    spread = _lengths(squares / share)
    return [
        _joined(between, Association(x_within, y_within, reordered)),
        _joined(between, Association(x_within / spread, y_within, flipped)),
    ]


def _among_units(x: Floats, y: Floats, share: float) -> Association:
    """With a row for each unit, and scaled so that noise has a mean square of `share`."""
    y = y - y.mean(0)
    y *= np.sqrt(max(share, 0) * (len(y) - 1) / max(float((y**2).sum()), _ROUNDING**2))
    return Association(x, y, lambda rng: y[rng.permutation(len(y))])


def _joined(first: Association, second: Association) -> Association:
    return Association(
        np.vstack([first.features, second.features]),
        np.vstack([first.target, second.target]),
        lambda rng: np.vstack([first.shuffled(rng), second.shuffled(rng)]),
    )


def _equally_noisy(means: Floats, sizes: Floats, within: Floats) -> Floats:
    """A subject of few rows has a noisier mean, which would pass for an effect if one class had the small subjects."""
    between = (means.var(0, ddof=1) - within * (1 / sizes).mean()).clip(0)
    weights = 1 / (between + within / sizes + _ROUNDING**2)
    scores = (means - (weights * means).sum(0) / weights.sum(0)) * np.sqrt(weights)
    return unit_columns(scores) * (np.ptp(means, axis=0) > _ROUNDING)


def _lengths(squares: Floats) -> Floats:
    lengths = np.sqrt(squares.sum(0))
    return np.where(lengths > _ROUNDING, lengths, np.float32(np.inf))


def _scores(values: Floats, by_rank: bool) -> Floats:
    """Ranks are spaced as a normal sample is. They lose nothing where the values are normal, and tame outliers."""
    scores, step = np.empty(values.shape, np.float32), max(_CELLS_AT_ONCE // len(values), 1)
    for start in range(0, values.shape[1], step):
        block = values[:, start : start + step]
        scores[:, start : start + step] = unit_columns(ndtri(quantiles(block)) if by_rank else block)
    return scores


def class_scores(codes: Ints) -> Floats:
    """Columns whose squared products with a feature add up to the variance that the classes explain, as in F."""
    sizes = np.bincount(codes)
    flags = codes[:, None] == np.arange(len(sizes) if len(sizes) > 2 else 1)
    return (flags - flags.mean(0)) / np.sqrt(flags.sum(0))
