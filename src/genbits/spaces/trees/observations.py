"""From a row for each sample and a column for each vertex, to the costs of a correlation tree."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genbits.agreement.halves import autocorrelations
from genbits.cells import is_blank, name_key, to_numbers
from genbits.errors import InputError
from genbits.spaces.trees.instance import Floats
from genbits.spaces.trees.unions import Ints
from genbits.wording import counted, listed, quoted

FEWEST_ROWS = 8

_CLOCKS = {"time", "times", "timepoint", "timestamp", "date", "year", "month", "week", "day", "hour", "minute"}
_DESIGN = _CLOCKS | {"id", "index", "row", "replicate", "rep", "repeat", "batch", "subject", "sample", "trial", "run"}


@dataclass(frozen=True)
class Observations:
    """`values` has a column for each name, and NaN where a cell is missing."""

    names: list[str]
    values: Floats
    groups: Ints | None
    roles: dict[str, str]
    notes: list[str]

    @classmethod
    def of(cls, frame: pd.DataFrame, groups: Ints | None, changes: bool | None, every_column: bool) -> Self:
        """Columns that describe the rows, such as `time`, are no vertices unless `every_column` is meant."""
        columns, roles, notes, one_series = {}, {}, [], True
        for name, cells in frame.items():
            numbers = to_numbers(cells)
            strays = np.isnan(numbers) & ~is_blank(cells)
            if not every_column and _describes_rows(name, numbers):
                roles[name] = "not used (describes the rows)"
                one_series &= _first_word(name) not in _CLOCKS or groups is not None or not cells.duplicated().any()
            elif strays.sum() > (~np.isnan(numbers)).sum():
                roles[name] = "not used (not numbers)"
            elif (bad := strays | np.isinf(numbers)).any():
                raise InputError(
                    f"Column {quoted(name)} has {quoted(cells.iloc[bad.argmax()])} at row "
                    f"{cells.index[bad.argmax()]}, which is no finite number. Correct or empty that cell."
                )
            elif np.isnan(numbers).all() or np.nanmin(numbers) == np.nanmax(numbers):
                roles[name] = "not used (constant)"
            else:
                columns[name], roles[name] = numbers, "vertex"
        for role, remedy in (
            ("describes the rows", " To keep one, list the vertices with --columns."),
            ("constant", ""),
        ):
            if left := [name for name in roles if roles[name] == f"not used ({role})"]:
                notes.append(f"Not vertices ({role}): {listed(left)}.{remedy}")
        if not columns:
            raise InputError(
                "No column holds numbers that vary. Give a row for each sample and a column for each vertex."
            )
        if len(frame) < FEWEST_ROWS:
            raise InputError(f"{counted(len(frame), 'row')} cannot show correlations. Give at least {FEWEST_ROWS}.")
        names, values = list(columns), np.column_stack(list(columns.values()))
        if groups is not None:
            order = np.argsort(groups, kind="stable")
            values, groups = values[order], groups[order]
        trending = np.full(len(names), bool(changes))
        if changes is None and one_series:
            trending = _trending(values, groups)
        if trending.any():
            values, groups = _changes(values, trending, groups)
            which = "The series" if trending.all() else listed(np.array(names, object)[trending])
            reason = "" if changes else " trend, as prices do, and"
            notes.append(
                f"{which}{reason} were turned into changes from row to row (relative ones where all values are "
                "positive). --levels keeps the levels."
            )
        return cls(names, values, groups, roles, notes)


def correlation_costs(values: Floats, method: str, absolute: bool) -> Floats:
    """-atanh(correlation) for each pair of columns, whose noise is alike at every strength."""
    if method == "spearman":
        values = pd.DataFrame(values).rank().to_numpy() if np.isnan(values).any() else _ranks(values)
    known = ~np.isnan(values)
    values = np.where(known, values, 0) / np.abs(np.where(known, values, 0)).max(0).clip(1e-300)
    centred = np.where(known, values - values.sum(0) / known.sum(0).clip(1), 0)
    lengths = np.linalg.norm(centred, axis=0)
    # A pair's missing rows count as no evidence, so a few shared rows cannot make a strong edge.
    unit = np.divide(centred, lengths, out=np.zeros_like(centred), where=lengths > 1e-12)
    n = unit.shape[1]
    costs, filled = np.empty(n * (n - 1) // 2), 0
    for start in range(0, n, 256):
        block = unit[:, start : start + 256].T @ unit[:, start:]
        upper = block[np.triu(np.ones(block.shape, bool), 1)]
        # Rounding makes equal correlations tie, whatever order the sums ran in.
        upper = (np.abs(upper) if absolute else upper).round(12).clip(-0.9999, 0.9999)
        costs[filled : (filled := filled + len(upper))] = -np.arctanh(upper)
    return costs


def _ranks(values: Floats) -> Floats:
    """Twice each cell's rank within its column, with equal cells sharing their mean."""
    columns = np.ascontiguousarray(values.T)
    order = columns.argsort(1)
    ascending, place = np.take_along_axis(columns, order, 1), np.arange(len(values))
    starts = np.diff(ascending, axis=1, prepend=np.nan) != 0
    first = np.maximum.accumulate(np.where(starts, place, 0), 1)
    last = np.minimum.accumulate(np.where(np.roll(starts, -1, 1), place, len(values))[:, ::-1], 1)[:, ::-1]
    ranks = np.empty_like(columns)
    np.put_along_axis(ranks, order, first + last, 1)
    return ranks.T


def _first_word(name: str) -> str:
    return (name.casefold().replace("_", " ").replace(".", " ").replace("(", " ").split() or [""])[0]


def _describes_rows(name: str, numbers: Floats) -> bool:
    counts_rows = len(numbers) >= FEWEST_ROWS and bool((np.diff(numbers) == 1).all())
    # In capitals, a short name is a ticker or a gene: DAY, REP and ID3 are data.
    ticker = name.isupper() and len(name) <= 4 and name != "ID" and bool((numbers % 1 > 0).any())
    designed = _first_word(name) in _DESIGN and (name_key(name) in _DESIGN or _is_design(numbers))
    return counts_rows or (designed and not ticker) or name.casefold().endswith(("_id", " id"))


def _is_design(numbers: Floats) -> bool:
    """Whether the values rise steadily or come from a short list, as times and replicates do."""
    return bool((np.diff(numbers) >= 0).all()) or len(np.unique(numbers)) <= len(numbers) / 2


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
    return (pull < 8) & (memory > 0.9)


def _mean_square(steps: Floats) -> Floats:
    known = (~np.isnan(steps)).sum(0)
    return np.where(known > 0, np.nansum(steps**2, 0) / known.clip(1), np.inf)


def _changes(values: Floats, trending: np.ndarray, groups: Ints | None) -> tuple[Floats, Ints | None]:
    relative = trending & (np.nanmin(values, 0) > 0)
    levels = np.where(relative, np.log(np.where(relative, values, 1)), values)
    changes = np.where(trending, np.diff(levels, axis=0), values[1:])
    if groups is None:
        return changes, None
    same = np.diff(groups) == 0
    return changes[same], np.unique(groups[1:][same], return_inverse=True)[1]
