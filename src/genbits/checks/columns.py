"""A table as the checks see it: one matrix of numbers, and each column's role."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Floats, Ints, Mask
from genbits.errors import InputError
from genbits.tables.cells import MISSING_WORDS, is_nested, nested_columns, to_numbers
from genbits.tables.dates import DateOrder, date_order, to_days
from genbits.tables.roles import roles_of
from genbits.tables.rows import Rows
from genbits.tables.table import Table

MOST_AXES = 64
"""A random projection to this many axes keeps distances to within about a tenth."""
MOST_NUMBERS, ENDS = 256, 20
"""So many columns show which rows are alike. Ids stand at an end of a wide table, so those are among them."""
COMMON_VALUES = 30
"""Rarer categories are in too few rows to move a distance."""
SAMPLE = 2000
"""Rows enough to measure an error to within a point."""


@dataclass(frozen=True)
class Columns:
    """`values` holds numbers, dates as days, and a code for each name. The `used` columns are open to a model."""

    values: NDArray[Any]
    names: NDArray[np.object_]
    roles: NDArray[np.str_]
    used: Mask

    @classmethod
    def of(cls, rows: Rows, unused: Collection[str] = (), order: DateOrder | None = None) -> Self:
        if not isinstance(rows, pd.DataFrame):
            values = np.array(rows.reshape(len(rows), -1), np.result_type(rows, np.float32))
            values[np.isinf(values)] = np.nan
            names = np.arange(values.shape[1]).astype(str).astype(object)
            return cls(values, names, np.full(len(names), "number"), np.ones(len(names), bool))
        rows = rows.assign(**dict.fromkeys(nested_columns(rows), np.nan))
        plain = np.array([dtype.kind in "biuf" for dtype in rows.dtypes], bool)
        roles, asked = np.full(len(plain), "number", "U8"), _thinned(plain)
        roles[asked] = list(roles_of(rows.loc[:, asked]).values())
        plain &= roles != "date"
        values = np.empty(rows.shape, order="F")
        values[:, plain] = rows.loc[:, plain].to_numpy(float, na_value=np.nan)
        for j in np.flatnonzero(~plain):
            values[:, j] = _numbers(rows.iloc[:, j], roles[j], order)
        values[np.isinf(values)] = np.nan
        return cls(values, rows.columns.to_numpy(object), roles, ~rows.columns.isin(unused))

    def __len__(self) -> int:
        return len(self.values)

    def having(self, *roles: str) -> Mask:
        return np.isin(self.roles, roles)

    def named(self, names: Collection[str]) -> Mask:
        return np.array([name in names for name in self.names], bool)

    def rows(self, positions: Ints) -> Self:
        """The positions must be sorted."""
        return self if len(positions) == len(self) else replace(self, values=self.values[positions])

    def thinned(self) -> Self:
        return self.only(_thinned(self.having("number")))

    def only(self, kept: Mask) -> Self:
        return self if kept.all() else type(self)(*(part[..., kept] for part in vars(self).values()))

    def without(self, columns: Mask) -> Self:
        return replace(self, used=self.used & ~columns)

    def codes(self, column: int | np.intp) -> Ints:
        """A row with no value is on its own."""
        codes = pd.factorize(self.values[:, column])[0]
        return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)

    @property
    def measurements(self) -> Floats:
        measured = self.used & self.having("number", "design")
        return self.values if measured.all() else self.values[:, measured]

    def points(self) -> NDArray[np.float32]:
        """Rows that a model would find alike are near each other. Dates are left out, so that time can be tested."""
        parts = [np.tanh(standardised(self.measurements) / 3) * 3]  # An outlier must not be far from everything.
        for column in np.flatnonzero(self.used & self.having("category", "code")):
            codes = self.codes(column)
            parts.append(codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:COMMON_VALUES])
        return projected(np.hstack(parts, dtype=np.float32), MOST_NUMBERS)


def with_dropped(table: Table) -> tuple[Rows, list[str]]:
    """The rows with the columns that options left out and any names of rows, and the names of those columns."""
    if not table.is_frame:
        return table.data, []
    aside = table.dropped
    if (ids := table.special.get("id")) is not None:
        aside = {str(ids.name or "index"): ids} | aside
    aside = {name: cells.array for name, cells in aside.items() if name not in table.data and not is_nested(cells)}
    return pd.concat([table.data, pd.DataFrame(aside, table.data.index)], axis=1) if aside else table.data, list(aside)


def standardised(values: NDArray[Any]) -> NDArray[np.float32]:
    """A missing value becomes the mean."""
    sample = values[spread_out(len(values))].astype(float)
    known = np.isfinite(sample)
    sample, count = np.where(known, sample, 0), known.sum(0).clip(1)
    size = abs(sample).max(0, initial=0) + 1e-290  # Keeps the squares of huge and tiny numbers in range.
    centre = (sample / size).sum(0) / count
    spread = np.sqrt((known * (sample / size - centre) ** 2).sum(0) / count)
    scores = values - centre * size
    scores *= (spread > 1e-9) / (size * spread.clip(1e-9))
    scores = scores.clip(-1e6, 1e6, out=scores).astype(np.float32)
    scores[np.isnan(scores)] = 0
    return scores


def projected(points: NDArray[np.float32], axes: int = MOST_AXES) -> NDArray[np.float32]:
    if points.shape[1] <= axes:
        return points
    return points @ np.random.default_rng(0).standard_normal((points.shape[1], axes), np.float32)


def distinct_values(values: Floats) -> Ints:
    """For each column, in a sample of the rows."""
    ordered = np.sort(values[spread_out(len(values))], 0)
    return 1 + (ordered[1:] > ordered[:-1]).sum(0)


def spread_out(rows: int, most: int = SAMPLE) -> Ints:
    """The sorted positions of a random sample, which is the same on every run."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def _thinned(is_number: Mask) -> Mask:
    """All columns but the surplus of numbers."""
    inner, kept = np.flatnonzero(is_number)[ENDS:-ENDS], np.ones(len(is_number), bool)
    kept[np.delete(inner, spread_out(len(inner), MOST_NUMBERS - 2 * ENDS))] = False
    return kept


def _numbers(cells: pd.Series, role: str, order: DateOrder | None) -> Floats:
    if role == "date":
        # Unclear dates are refused where a model uses them, and here only lose some of their order.
        with suppress(InputError):
            order = date_order(cells, order)
        return to_days(cells, order)
    if role in ("number", "design"):
        return to_numbers(cells)
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    names = pd.Series(distinct).astype("string[pyarrow]").fillna("").str.strip().str.lower()
    names = names.mask(names.isin(MISSING_WORDS))
    if names.str.fullmatch(r"[0-9]{1,15}").all():
        return names.astype("Float64").to_numpy(float, na_value=np.nan)[codes]
    # A half marks a name, which must not pass for a counter.
    return np.where(names.isna(), np.nan, pd.factorize(names, sort=True)[0] + 0.5)[codes]
