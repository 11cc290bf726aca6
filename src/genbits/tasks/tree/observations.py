"""From a row for each sample and a column for each vertex, to the series that are correlated."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from genbits.agreement.halves import autocorrelations
from genbits.agreement.ranks import quantiles, unit_columns
from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.names import words
from genbits.tables.objects import ABOUT_ROWS, Objects
from genbits.tables.roles import CLOCKS
from genbits.tables.table import Table
from genbits.wording import counted, listed, quoted

FEWEST_ROWS = 8
_LONGEST_SCALE = 10
"""Questionnaires rate from 1 to 5 or 7, or at most from 0 to 10."""
_LITTLE_MEMORY, _FORGETFUL_ROWS = 0.3, 10
"""An autocorrelation that trending series exceed, unless they are so short that their trend hides their memory."""


@dataclass(frozen=True)
class Observations:
    """`values` has a column for each name, and NaN where a cell is missing. `trending` names some columns.

    `unit` is what is independent in a lone table. `assumed` ends the answer, if nobody named that unit.
    """

    names: list[str]
    values: Floats
    groups: Ints | None
    trending: set[str]
    roles: dict[str, str]
    notes: list[str]
    are_ratings: bool
    unit: str = "row"
    assumed: str = ""

    @classmethod
    def of(cls, table: Table, groups: Ints | None, every_column: bool, is_series: bool) -> Self:
        """Columns such as `time` are no vertices unless `every_column` is meant. `is_series` is the user's word."""
        objects, frame = Objects.of(table, "vertex", every_column), table.data
        roles, notes = objects.roles or dict.fromkeys(objects.features, "vertex"), list(objects.notes)
        varies = np.fmin.reduce(objects.values, 0, initial=np.inf) < np.fmax.reduce(objects.values, 0, initial=-np.inf)
        if constant := list(compress(objects.features, ~varies)):
            roles |= dict.fromkeys(constant, "not used (constant)")
            notes.append(f"Not vertices (constant): {listed(constant)}.")
        if not varies.any():
            raise InputError("No column holds numbers that vary. Give a row per sample and a column per vertex.")
        names, values = list(compress(objects.features, varies)), objects.values[:, varies].astype(float, order="C")
        are_ratings = _are_ratings(values)
        # Powers of two change no digit, and keep the squares of very large or small numbers in range.
        values = np.ldexp(values, -np.frexp(np.nanmax(np.abs(values), 0))[1])
        order = np.arange(len(values)) if groups is None else np.argsort(groups, kind="stable")
        order = order[~np.isnan(values[order]).all(1)]
        if len(order) < FEWEST_ROWS:
            raise InputError(f"{counted(len(order), 'row')} cannot show correlations. Give at least {FEWEST_ROWS}.")
        values, groups = values[order], None if groups is None else np.unique(groups[order], return_inverse=True)[1]
        clocks = [name for name in roles if roles[name] == ABOUT_ROWS and words(name)[0] in CLOCKS]
        if groups is None and not (clocks or is_series) and (key := _sorted_by(values)) is not None:
            values = np.random.default_rng(0).permutation(values)
            notes.append(f"The rows are only sorted by {quoted(names[key])}. --changes takes them as a series.")
        replicated = groups is None and bool(clocks) and _are_replicates(values, frame[clocks].iloc[order])
        trending = set() if replicated else set(np.array(names, object)[_trending(values, groups)])
        return cls(names, values, groups, trending, roles, notes, are_ratings)

    def as_changes(self, chosen: set[str]) -> Self:
        """With the chosen columns turned into changes from row to row: of their logarithms, if they are positive."""
        changed = np.array([name in chosen for name in self.names])
        if not changed.any():
            return self
        relative = changed & (np.nanmin(self.values, 0) > 0)
        levels = np.where(relative, np.log(np.where(relative, self.values, 1)), self.values)
        values, groups = np.where(changed, np.diff(levels, axis=0), self.values[1:]), self.groups
        if groups is not None:
            same = np.diff(groups) == 0
            values, groups = values[same], np.unique(groups[1:][same], return_inverse=True)[1]
        if len(values) < FEWEST_ROWS - 1:
            raise InputError("Too few rows are left once changes are taken. Give more rows, or pass --levels.")
        which = "The series were" if changed.all() else f"The series in {listed(sorted(chosen & set(self.names)))} were"
        note = (
            f"{which} turned into changes from row to row, since series that trend, as prices do, "
            "correlate by accident. --levels keeps the levels."
        )
        return replace(self, values=values, groups=groups, notes=[*self.notes, note])


def _are_ratings(values: Floats) -> bool:
    """Whether most columns are whole numbers on one short scale. Flags end at 1, and counts end anywhere."""
    tops, spans = np.nanmax(values, 0), np.nanmax(values, 0) - np.nanmin(values, 0)
    tops = tops[~(values % 1 > 0).any(0) & (spans <= _LONGEST_SCALE) & (tops > 1)]
    return bool(np.unique(tops, return_counts=True)[1].max(initial=0) > values.shape[1] / 2)


def _sorted_by(values: Floats) -> int | None:
    """The one column that is in order, if it accounts for the others' trends. Series would wander about it."""
    steps = np.diff(values, axis=0)
    turns, moves = np.sort([(steps > 0).sum(0), (steps < 0).sum(0)], 0)
    # A few turns allow for a table that is sorted within each of its classes.
    keys = np.flatnonzero((turns <= moves // 20) & (moves >= FEWEST_ROWS - 1))
    if len(keys) != 1 or values.shape[1] == 1 or len(values) < 2 * _FORGETFUL_ROWS:
        return None
    scores = np.delete(unit_columns(values), keys, 1)
    forms = unit_columns(np.hstack([values[:, keys], quantiles(values[:, keys])]))
    memory = np.median(autocorrelations(scores - forms @ np.linalg.lstsq(forms, scores)[0]))
    return int(keys[0]) if memory < _LITTLE_MEMORY * (1 - _FORGETFUL_ROWS / len(values)) else None


def _are_replicates(values: Floats, clocks: pd.DataFrame) -> bool:
    """Whether rows that share a time are independent repeats, and not a series whose clock is coarse."""
    if clocks.duplicated().mean() < 0.4:
        return False
    moments = clocks.groupby(list(clocks.columns), dropna=False).ngroup().to_numpy()
    residuals = values - pd.DataFrame(values).groupby(moments).transform("mean").to_numpy()
    steps = np.diff(values, axis=0)[np.diff(moments) == 0]
    with np.errstate(all="ignore"):
        return bool(np.median(1 - _mean_square(steps) / (2 * np.nanvar(residuals, 0))) < _LITTLE_MEMORY)


def _trending(values: Floats, groups: Ints | None) -> np.ndarray:
    """Series that a unit-root test cannot tell from random walks. If most are such, all are taken to be."""
    rows = len(values)
    if groups is not None:
        values = values - pd.DataFrame(values).groupby(groups).transform("mean").to_numpy()
        rows //= int(groups.max()) + 1
    steps = np.diff(values, axis=0) if groups is None else np.diff(values, axis=0)[np.diff(groups) == 0]
    # Dickey and Fuller's rows x (1 - autocorrelation), which is below 14 for 95% of random walks.
    memory = np.maximum(autocorrelations(values), 1 - _mean_square(steps) / (2 * np.nanvar(values, 0)).clip(1e-300))
    pull = rows * (1 - memory)
    if np.mean((pull < 14) & (memory > 0.6)) > 0.5:
        return np.ones(values.shape[1], bool)
    # A lone column that only rises or only falls is what the rows were sorted by.
    return (pull < 8) & (memory > 0.9) & (steps > 0).any(0) & (steps < 0).any(0)


def _mean_square(steps: Floats) -> Floats:
    known = (~np.isnan(steps)).sum(0)
    return np.where(known > 0, np.nansum(steps**2, 0) / known.clip(1), np.inf)
