"""A bound on the mean of independent losses in [0, 1], whatever their distribution and their order.

Add one loss of 1 to those seen, and average them all with uniformly random (flat Dirichlet) weights. The chance
that this average exceeds m is a p-value for "the mean is at least m". Gaffke proposed that test in 2005, and Vlassis
and Thomas proved it valid for every n; docs/bounds.md has the proof. For losses of 0 and 1 the chance is the binomial
tail itself. Every shortcut below can only raise the chance, so it does not matter that the losses choose the shortcut.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincc, betainccinv

from genbits.arrays import Floats, Ints
from genbits.bounds.tails import log_level, occam
from genbits.errors import InputError

_LOG_SHARE_FOR_POOLING = math.log(1e-3)
"""The part of delta that covers what pooling hides."""
_ROUNDING = 1e-6
"""More than the rounding error in the log of the chance, for up to 10^9 losses."""
_NEAR_THE_ENDS = 1e-12
_BETA_ROUNDING, _LEAST_EXACT_CHANCE = 1e-9, 1e-250
"""scipy's incomplete beta function is closer than this, down to this chance."""


def mean_bound(losses: ArrayLike, bits: float = 0.0, delta: float = 0.05) -> float:
    """Bound the mean of independent losses in [0, 1], for a model that a prefix-free code describes in `bits` bits.

    The margin shrinks with the losses' spread. If they are all 0 or 1, this is `occam`.
    """
    losses = np.asarray(losses, np.float64).ravel()
    if len(losses) == 0 or not 0 <= losses.min() <= losses.max() <= 1:
        raise InputError("Give at least one loss, and only losses from 0 to 1.")
    if np.isin(losses, (0, 1)).all():
        return occam(len(losses), int(losses.sum()), bits, delta)
    return Tally.of(losses).bound(bits, delta)


def binomial_excess(bad: float, good: float, mean: float, level: float) -> float:
    """`Tally.excess` for counts of losses of 1 and of 0."""
    chance = betaincc(bad + 1, good, mean) if good else 1.0
    return math.log(max(chance, _LEAST_EXACT_CHANCE)) + _BETA_ROUNDING - level


@dataclass(frozen=True)
class Tally:
    """Independent units, of which counts[j] have the parts bad[j] and good[j]. A unit's parts sum to at most 1.

    What is bounded is E bad / E (bad + good). For a row with loss x the parts are x and 1 - x, and that is the mean
    loss. For a group they may be its shares of wrongly and rightly flagged rows, and that is 1 - precision.
    """

    bad: Floats
    good: Floats
    counts: Floats

    @classmethod
    def of(cls, losses: Floats) -> "Tally":
        values, counts = np.unique(losses, return_counts=True)
        return cls(values, 1 - values, counts.astype(float))

    @classmethod
    def of_counts(cls, bad: float, good: float) -> "Tally":
        return cls(np.array([1.0, 0.0]), np.array([0.0, 1.0]), np.array([bad, good], float))

    @classmethod
    def of_groups(cls, bad: ArrayLike, good: ArrayLike, groups: Ints, sizes: Ints) -> "Tally":
        """From the rows' parts, each row's group, and each group's count of rows, listed here or not."""
        parts = (np.bincount(groups, bad, len(sizes)) / sizes, np.bincount(groups, good, len(sizes)) / sizes)
        pairs, counts = np.unique(parts[0] + 1j * parts[1], return_counts=True)
        return cls(pairs.real[pairs != 0], pairs.imag[pairs != 0], counts[pairs != 0].astype(float))

    @property
    def units(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        """NaN if there are no units."""
        return float(self.counts @ self.bad / (self.counts @ (self.bad + self.good))) if self.units else math.nan

    def flipped(self) -> "Tally":
        """The tally of 1 - loss, which bounds the mean from below."""
        return Tally(self.good, self.bad, self.counts)

    def repeated(self, times: float) -> "Tally":
        return Tally(self.bad, self.good, self.counts * times)

    def bound(self, bits: float, delta: float) -> float:
        """The least mean that is refuted at delta 2^-bits. Any larger one has a smaller chance still."""
        level = log_level(bits, delta)
        if not self.units:
            return 1.0
        if self._is_binomial:
            bad, good = int(self.counts @ self.bad), int(self.counts @ self.good)
            quick = float(betainccinv(bad + 1, good, math.exp(level - 2 * _BETA_ROUNDING)))
            return quick if good and self.excess(quick, level) <= 0 else occam(bad + good, bad, bits, delta)
        from scipy.optimize import brentq  # Slow to load, and most bounds do without.

        refuted = [1.0]

        def noted_excess(mean: float) -> float:
            if (excess := self.excess(mean, level)) <= 0:
                refuted.append(mean)
            return excess

        least, most = max(self.mean, _NEAR_THE_ENDS), 1 - _NEAR_THE_ENDS
        if least < most and noted_excess(most) < 0 < noted_excess(least):
            brentq(noted_excess, least, most, xtol=1e-15, rtol=1e-10)
        return min(refuted)

    def excess(self, mean: float, level: float) -> float:
        """At least ln(the p-value of "the true mean is `mean` or more") - level. At 0 or below, that is refuted."""
        if self._is_binomial:
            return binomial_excess(float(self.counts @ self.bad), float(self.counts @ self.good), mean, level)
        from genbits.bounds.exponentials import ExponentialSum

        gaps = ExponentialSum((1 - mean) * self.bad - mean * self.good, self.counts)
        pooled = gaps.pooled(level + _LOG_SHARE_FOR_POOLING)
        if pooled is not gaps:
            level += math.log1p(-math.exp(_LOG_SHARE_FOR_POOLING))
        return pooled.plus(1 - mean).log_chance_positive() + _ROUNDING - level

    @cached_property
    def _is_binomial(self) -> bool:
        return bool(((self.bad * self.good == 0) & (self.bad + self.good == 1)).all())
