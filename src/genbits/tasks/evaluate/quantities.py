"""The kinds of thing that get a bound: a mean, F1, a quantile, the mean of the classes' error rates, and the AUC."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genbits.arrays import Floats, Ints, Mask
from genbits.bounds.balanced import balanced_holdout
from genbits.bounds.means import Tally
from genbits.bounds.tails import log_level, occam
from genbits.errors import InputError
from genbits.tasks.evaluate.requirements import Requirement, Side
from genbits.tasks.evaluate.scopes import Sample


@dataclass(frozen=True)
class Mean:
    """The mean of `values` over the rows `among`. They are scaled so that 0 and 1 stand for the ends of `span`."""

    words: str
    values: NDArray[Any]
    among: Mask
    sides: tuple[Side, ...]
    span: tuple[float, float] = (0.0, 1.0)
    is_share: bool = True

    def value(self, sample: Sample) -> float:
        return self.unscaled(sample.tally(self.values, self.among).mean)

    def units(self, sample: Sample) -> int:
        return sample.tally(self.values, self.among).units

    def limit(self, sample: Sample, side: Side, bits: float, delta: float) -> float:
        tally = sample.tally(self.values, self.among)
        return self.unscaled(tally.bound(bits, delta) if side == "high" else 1 - tally.flipped().bound(bits, delta))

    def allowed_loss(self, requirement: Requirement) -> float:
        scaled = self.scaled(requirement.level)
        return scaled if requirement.side == "high" else 1 - scaled

    def losses(self, sample: Sample, requirement: Requirement) -> Tally:
        """A tally whose mean is under `allowed_loss` where the requirement is met."""
        tally = sample.tally(self.values, self.among)
        return tally if requirement.side == "high" else tally.flipped()

    def minus(self, other: "Quantity") -> "Mean":
        """The paired difference, on rows that both cover."""
        assert isinstance(other, Mean)
        width = self.span[1] - self.span[0]
        values = (1 + self.values.astype(float) - other.values) / 2
        words = f"the difference in {self.words}"
        return Mean(words, values, self.among & other.among, ("low", "high"), (-width, width), self.is_share)

    def scaled(self, figure: float) -> float:
        return (figure - self.span[0]) / (self.span[1] - self.span[0])

    def unscaled(self, scaled: float) -> float:
        return self.span[0] * (1 - scaled) + self.span[1] * scaled


class F1(Mean):
    """F1 is 2J / (1 + J), where J is the share of true positives among the rows that are positive or flagged."""

    def scaled(self, figure: float) -> float:
        return figure / (2 - figure)

    def unscaled(self, scaled: float) -> float:
        return 2 * scaled / (1 + scaled)


@dataclass(frozen=True)
class Quantile:
    """The least size that the errors of a `share` of the rows do not exceed."""

    words: str
    errors: Floats
    share: float
    sides: tuple[Side, ...] = ("high",)
    span: tuple[float, float] = (0.0, math.inf)
    is_share: bool = False

    def value(self, sample: Sample) -> float:
        sizes = np.unique(self.errors[sample.rows])
        beyond = 1 - self.share + 1e-12
        return float(sizes[bisect_left(sizes, True, key=lambda size: self._beyond(sample, size).mean <= beyond)])

    def units(self, sample: Sample) -> int:
        return self._beyond(sample, 0.0).units

    def limit(self, sample: Sample, side: Side, bits: float, delta: float) -> float:
        """The share beyond a size can only fall as the size grows, so trying every size costs nothing."""
        if side == "low":
            return max(
                0.0, -replace(self, errors=-self.errors, share=1 - self.share).limit(sample, "high", bits, delta)
            )
        sizes, level = np.unique(self.errors[sample.rows]), log_level(bits, delta)
        first = bisect_left(sizes, True, key=lambda size: self._beyond(sample, size).excess(1 - self.share, level) <= 0)
        return float(sizes[first]) if first < len(sizes) else math.inf

    def allowed_loss(self, requirement: Requirement) -> float:
        return 1 - self.share

    def losses(self, sample: Sample, requirement: Requirement) -> Tally:
        return self._beyond(sample, requirement.level)

    def minus(self, other: "Quantity") -> Mean:
        assert isinstance(other, Quantile)
        values = (1.0 + (self.errors > other.errors) - (self.errors < other.errors)) / 2
        words = "the net share of rows with the larger error"
        return Mean(words, values, np.ones(len(values), bool), ("low", "high"), (-1.0, 1.0))

    def _beyond(self, sample: Sample, size: float) -> Tally:
        errors = self.errors[sample.rows]
        return sample.extracted().tally(errors > size, np.ones(len(errors), bool))


@dataclass(frozen=True)
class Balanced:
    """The mean of the classes' error rates. In a bound, a class with no rows counts as the worst that it could be."""

    words: str
    wrong: Mask
    true: Ints
    classes: int
    among: Mask
    sides: tuple[Side, ...] = ("high",)
    span: tuple[float, float] = (0.0, 1.0)
    is_share: bool = True

    def tallies(self, sample: Sample) -> list[Tally]:
        return [sample.tally(self.wrong, self.among & (self.true == index)) for index in range(self.classes)]

    def value(self, sample: Sample) -> float:
        rates = [tally.mean for tally in self.tallies(sample) if tally.units]
        return float(np.mean(rates)) if rates else math.nan

    def units(self, sample: Sample) -> int:
        return sample.tally(self.wrong, self.among).units

    def limit(self, sample: Sample, side: Side, bits: float, delta: float) -> float:
        if side == "low":
            return 1 - replace(self, wrong=~self.wrong).limit(sample, "high", bits, delta)
        tallies = self.tallies(sample)
        if sample.groups is not None:  # A group may hold several classes, whose errors are then not independent.
            return float(np.mean([tally.bound(bits + math.log2(self.classes), delta) for tally in tallies]))
        errors = [int(tally.counts @ tally.bad) for tally in tallies]
        return balanced_holdout([tally.units for tally in tallies], errors, bits, delta)

    def allowed_loss(self, requirement: Requirement) -> float:
        return requirement.level

    def losses(self, sample: Sample, requirement: Requirement) -> Tally:
        """Only to estimate the rows needed: as many rows as give the same variance, halved for Chernoff's bound."""
        rows = self.classes**2 / sum(1 / max(tally.units, 1) for tally in self.tallies(sample)) / 2
        error = np.nan_to_num(self.value(sample), nan=1)
        return Tally.of_counts(rows * error, rows * (1 - error))


@dataclass(frozen=True)
class Auc:
    """The AUC of `scores`. It varies no more than a share among as many independent pairs as the rarer class has rows
    (Hoeffding), and so its tail is at most e times the binomial one (Bentkus)."""

    words: str
    scores: Floats
    positive: Mask
    sides: tuple[Side, ...] = ("low",)
    span: tuple[float, float] = (0.0, 1.0)
    is_share: bool = True

    def value(self, sample: Sample) -> float:
        return area_under_curve(self.scores[sample.rows], self.positive[sample.rows])

    def units(self, sample: Sample) -> int:
        if sample.groups is not None:
            raise InputError(
                "The AUC has a bound only for independent rows, and these come in groups. Require recall and "
                "false_positive_rate instead, or pass --group none if the rows are independent."
            )
        return int(np.bincount(self.positive[sample.rows], minlength=2).min())

    def limit(self, sample: Sample, side: Side, bits: float, delta: float) -> float:
        if side == "low":
            return 1 - replace(self, scores=-self.scores).limit(sample, "high", bits, delta)
        pairs = self.units(sample)
        return occam(pairs, math.ceil(pairs * self.value(sample)), bits + math.log2(math.e), delta) if pairs else 1.0

    def allowed_loss(self, requirement: Requirement) -> float:
        return 1 - requirement.level

    def losses(self, sample: Sample, requirement: Requirement) -> Tally:
        """Only to estimate the rows needed. The factor e costs about as much as 40% of the pairs."""
        pairs, area = 0.6 * self.units(sample), np.nan_to_num(self.value(sample))
        return Tally.of_counts(pairs * (1 - area), pairs * area)


Quantity = Mean | Quantile | Balanced | Auc


def area_under_curve(scores: NDArray[np.floating], positive: Mask) -> float:
    """The chance that a positive row scores above another row, with ties counted half. NaN without both kinds."""
    others, own = np.sort(scores[~positive]), scores[positive]
    below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
    return float(below.mean() / (2 * len(others))) if len(own) and len(others) else math.nan
