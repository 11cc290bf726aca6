"""The rows that a statement is about, all of them or a subgroup, and what is taken to be independent among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Ints, Mask
from genbits.bounds.means import Tally
from genbits.checks.plan import Plan
from genbits.errors import InputError
from genbits.tables.names import distinct_names
from genbits.wording import quoted

MOST_SUBGROUPS = 1000
"""Nobody reads more, and a column with more is a measurement or an id."""
_SHARE_FOR_ALL_ROWS = 0.2
"""Beside subgroups, all rows together need less of delta. Their share must not depend on how many subgroups occur."""


@dataclass(frozen=True)
class Reading:
    """One view of what is independent: the rows or their `groups`, of all rows or those `kept`. It pays `bits`.

    Given several readings, each statement is the weakest of theirs, which holds if any one of them is right.
    """

    groups: Ints | None = None
    kept: Mask | None = None
    bits: float = 0.0


def readings_of(plan: Plan, apart: Mask | None, drawn: Mask | None, originals: Mask | None) -> tuple[Reading, ...]:
    """Found subjects are read as the groups set `apart` and as the rows `drawn`, and copies as there and as absent."""
    first = Reading(plan.groups, apart, plan.bits)
    readings = (first,) if plan.subject is None else (first, Reading(None, drawn))
    if originals is None:
        return readings
    return (*readings, *(replace(one, kept=originals & (one.kept is None or one.kept)) for one in readings))


def of_rows(readings: Sequence[Reading]) -> tuple[Reading, ...]:
    return tuple(reading for reading in readings if reading.groups is None)


@dataclass(frozen=True)
class Sample:
    """Some rows under one reading. `groups` has the group of each of them, and each group's rows in all."""

    rows: Ints | slice
    groups: tuple[Ints, Ints] | None
    bits: float

    @classmethod
    def of(cls, reading: Reading, rows: Ints | slice = slice(None)) -> "Sample":
        groups, kept = reading.groups, reading.kept
        if kept is not None:
            rows = np.flatnonzero(kept) if isinstance(rows, slice) else rows[kept[rows]]
        if groups is None:
            return cls(rows, None, reading.bits)
        codes, present = pd.factorize(groups[rows])
        return cls(rows, (codes, np.bincount(groups if kept is None else groups[kept])[present]), reading.bits)

    def tally(self, losses: NDArray[Any], among: Mask) -> Tally:
        losses, among = losses[self.rows], among[self.rows]
        if self.groups is not None:
            return Tally.of_groups(among * losses, among * (1.0 - losses), *self.groups)
        if losses.dtype == bool:
            return Tally.of_counts(int(np.count_nonzero(among & losses)), int(np.count_nonzero(among & ~losses)))
        return Tally.of(losses[among])

    def extracted(self) -> "Sample":
        """For arrays that hold only this sample's rows."""
        return replace(self, rows=slice(None))


@dataclass(frozen=True)
class Scope:
    """`share` is its part of delta. It has a sample for each reading, and the first gives the figures shown."""

    by: str | None
    subgroup: str | None
    share: float
    samples: tuple[Sample, ...]


def scopes_of(by: Mapping[str, pd.Series], readings: Sequence[Reading]) -> list[Scope]:
    """All rows first. Each column's subgroups split an equal share."""
    scopes = [Scope(None, None, _SHARE_FOR_ALL_ROWS if by else 1.0, tuple(map(Sample.of, readings)))]
    for column, cells in by.items():
        members = _members(column, cells)
        share = (1 - _SHARE_FOR_ALL_ROWS) / (len(by) * len(members))
        scopes += [
            Scope(column, name, share, tuple(Sample.of(reading, rows) for reading in readings))
            for name, rows in members.items()
        ]
    return scopes


def _members(column: str, cells: pd.Series) -> dict[str, Ints]:
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    if len(values) > MOST_SUBGROUPS:
        raise InputError(
            f"Column {quoted(column)} has {len(values):,} different values, and --by takes at most "
            f"{MOST_SUBGROUPS:,}. Sort them into bands first."
        )
    distinct, places = distinct_names(pd.Series(values, dtype=object).map(str, "ignore"))
    merged, names = pd.factorize(np.array([*distinct, "(blank)"], object)[places], sort=True)
    codes = merged.astype(np.int16)[codes]  # NumPy sorts short integers in linear time.
    return dict(zip(names, np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]), strict=True))
