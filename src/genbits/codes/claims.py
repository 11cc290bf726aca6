"""From a decoded model's mistakes to the bound."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from genbits.arrays import Ints, Mask
from genbits.bounds.balanced import balanced_holdout
from genbits.bounds.means import Tally
from genbits.bounds.tails import bmax, occam
from genbits.logspace import round_up


@dataclass(frozen=True)
class Claim:
    """Every number of a certificate. A bound that is withheld is None.

    `error_bound` is about new rows, or with groups about a row of a new one. With `unlabelled_rows` it is about exactly
    those, and with `disagreements` it is about a black box that differs from the model on that many of them.
    """

    error_bound: float | None
    delta: float
    rows: int
    evidence_rows: int
    train_errors: int
    bits: int
    unlabelled_rows: int = 0
    disagreements: int | None = None
    evidence_groups: int = 0
    known_groups_error_bound: float | None = None


@dataclass(frozen=True)
class Spent:
    """What a model costs in evidence: the `rows` that no bound over rows may count, the `originals` whose copies no
    bound over distinct rows may count, those that no bound over `groups` may count, and how many its code points at."""

    rows: Mask
    originals: Mask
    groups: Mask
    pointers: int = 0

    @property
    def trained(self) -> Mask:
        return self.originals & self.groups


@dataclass(frozen=True)
class Count:
    """One reading of the evidence, and its bound."""

    bound: float
    rows: int
    errors: int
    groups: int = 0


@dataclass(frozen=True)
class Terms:
    """What a claim is about. `groups` were `declared`, or else they may be just a category.

    `copies` is equal for rows that are copies. Where it is unclear what is independent, the worst reading counts.
    """

    delta: float
    y: Ints
    unlabelled_rows: int = 0
    balanced: bool = False
    groups: Ints | None = None
    declared: bool = False
    copies: Ints | None = None

    def claim(self, bits: int, wrong: Mask, spent: Spent, disagreements: int | None = None) -> Claim:
        by_row, by_group = self._samples(spent)
        counts = [self._count(sample, bits, wrong, disagreements) for sample in (*by_group, *by_row)]
        worst = max(counts, key=lambda count: count.bound)
        known = max(count.bound for count in counts[len(by_group) :]) if by_row and by_group else None
        figures = (len(wrong), worst.rows, worst.errors, bits, self.unlabelled_rows, disagreements, worst.groups)
        return Claim(worst.bound, self.delta, *figures, known)

    def by_class(self, bits: int, wrong: Mask, spent: Spent) -> list[Count]:
        """Each class's error on new rows. These hold together, with a delta of their own."""
        by_row, by_group = self._samples(spent)
        readings = [self._classes(sample, bits, wrong) for sample in (*by_group, *by_row)]
        return [max(counts, key=lambda count: count.bound) for counts in zip(*readings, strict=True)]

    def _samples(self, spent: Spent) -> tuple[list["_Sample"], list["_Sample"]]:
        """Over rows, and over groups."""
        by_row = [] if self.declared else [_Sample(np.flatnonzero(~spent.rows), None, False, spent.pointers)]
        if by_row and self.copies is not None:
            fresh = ~np.isin(self.copies, self.copies[spent.originals])
            by_row.append(_Sample(np.flatnonzero(fresh), self.copies, False, spent.pointers))
        units = [] if self.groups is None else [self.groups] if self.copies is None else [self.groups, self.joined]
        return by_row, [_Sample(np.flatnonzero(~spent.groups), own, True, spent.pointers) for own in units]

    @cached_property
    def joined(self) -> Ints | None:
        """The groups, where those that share a copy count as one."""
        if self.groups is None or self.copies is None:
            return self.groups
        rows = len(self.y)
        links = coo_array((np.ones(rows), (self.groups, rows + self.copies)), (2 * rows, 2 * rows))
        return np.unique(connected_components(links, directed=False)[1][self.groups], return_inverse=True)[1]

    def _count(self, sample: "_Sample", bits: int, wrong: Mask, disagreements: int | None) -> Count:
        count = sample.count(sample.rows, wrong, bits, self.delta)
        if self.unlabelled_rows:
            bound = bound_from_counts(count.rows, count.errors, bits, self.delta, self.unlabelled_rows, disagreements)
            return replace(count, bound=bound)
        if not self.balanced:
            return count
        classes = self._classes(sample, bits, wrong)
        if sample.grouped:
            return replace(count, bound=min(1.0, round_up(sum(own.bound for own in classes) / len(classes))))
        rows, errors = [own.rows for own in classes], [own.errors for own in classes]
        return replace(count, bound=balanced_holdout(rows, errors, bits, self.delta))

    def _classes(self, sample: "_Sample", bits: int, wrong: Mask) -> list[Count]:
        classes, labels = int(self.y.max()) + 1, self.y[sample.rows]
        parts = np.split(sample.rows[np.argsort(labels)], np.bincount(labels, minlength=classes).cumsum()[:-1])
        return [sample.count(rows, wrong, bits + math.log2(classes), self.delta) for rows in parts]


@dataclass(frozen=True)
class _Sample:
    """The `rows` that count. Those with equal `units` count once: as a group, or else as copies.

    What the code points at leaves the evidence. Taking away the best evidence instead can only loosen the bound.
    """

    rows: Ints
    units: Ints | None
    grouped: bool
    pointers: int

    def count(self, among: Ints, wrong: Mask, bits: float, delta: float) -> Count:
        """The error on rows like those `among` its own."""
        if self.units is None:
            return self._of_rows(len(among), int(wrong[among].sum()), bits, delta)
        if not self.grouped:
            distinct = (len(np.unique(self.units[rows])) for rows in (among, among[wrong[among]]))
            return self._of_rows(next(distinct), next(distinct), bits, delta)
        sizes = np.bincount(self.units[self.rows]).clip(1)
        tally = Tally.of_groups(wrong[among], ~wrong[among], self.units[among], sizes)
        # A pointer must name a group and then one of its rows, which costs more than a row if sizes differ.
        sizes = np.bincount(self.units)
        bits += self.pointers * math.log2(len(sizes) * sizes.max() / len(self.units))
        bound = 0.0
        while (looser := _without_best(tally, self.pointers, bound).bound(bits, delta)) > bound:
            bound = looser
        return Count(bound, len(among), int(wrong[among].sum()), _without_best(tally, self.pointers, bound).units)

    def _of_rows(self, rows: int, errors: int, bits: float, delta: float) -> Count:
        n = max(0, rows - self.pointers)
        return Count(bound_from_counts(n, min(n, errors), bits, delta), n, min(n, errors))


def _without_best(tally: Tally, count: int, error: float) -> Tally:
    """Less so many of the groups that speak most against that `error`."""
    gaps = (1 - error) * tally.bad - error * tally.good
    order = np.argsort(gaps, kind="stable")
    against = np.where(gaps[order] < 0, tally.counts[order], 0)
    left = tally.counts[order] - (count - (against.cumsum() - against)).clip(0, against)
    return Tally(tally.bad[order][left > 0], tally.good[order][left > 0], left[left > 0])


def bound_from_counts(
    n: int, k: int, bits: float, delta: float, unlabelled: int = 0, disagreements: int | None = None
) -> float:
    if n == 0:
        return 1.0
    if disagreements is not None:
        # Both terms pay, since a code may have been chosen for agreeing with the black box.
        return min(1.0, occam(n, k, bits, delta / 2) + occam(unlabelled, disagreements, bits, delta / 2))
    if unlabelled:
        return min(1.0, round_up(bmax(n, unlabelled, k, bits, delta) / unlabelled))
    return occam(n, k, bits, delta)
