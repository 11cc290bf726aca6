"""Turns what the user passes (a table, images, any array) into what a network takes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from genbits import cells as read
from genbits.cells import DateOrder
from genbits.classify.columns import CategoryColumn, Column, DateColumn, NumberColumn, UsedColumn, category_keys
from genbits.classify.roles import learn_column, learn_numbers
from genbits.errors import InputError
from genbits.wording import counted, listed, quoted

Rows: TypeAlias = pd.DataFrame | NDArray[Any]

MOST_VALUES = 2_000_000_000
SMALLEST_IMAGE = 4


def as_rows(X: Any) -> Rows:
    """A DataFrame with distinct text names, or an array of numbers."""
    if sparse.issparse(X):
        require_room(X.shape[0], math.prod(X.shape[1:]))
        X = X.toarray()
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if not isinstance(X, pd.DataFrame):
        array = check_array(X, dtype=None, ensure_all_finite=False, allow_nd=True, ensure_min_samples=0)
        if array.dtype.kind in "biuf":
            return array
        if array.ndim != 2:
            raise InputError("An array with more than two axes must hold numbers. Convert it with astype(float).")
        X = pd.DataFrame(array).infer_objects()
    frame = X.set_axis([str(name) for name in X.columns], axis=1)
    if frame.columns.has_duplicates:
        raise InputError(f"Several columns are named {listed(frame.columns[frame.columns.duplicated()])}. Rename them.")
    return frame


def take(rows: Rows, positions: NDArray[np.intp]) -> Rows:
    return rows.iloc[positions] if isinstance(rows, pd.DataFrame) else rows[positions]


def require_room(rows: int, width: int) -> None:
    if rows * width > MOST_VALUES:
        raise InputError(
            f"{rows:,} rows of {width:,} inputs are past the limit of {MOST_VALUES:,} values. "
            "Use fewer rows or columns, or smaller images."
        )


@dataclass(frozen=True)
class TableInputs:
    """Columns with roles. If `named`, later tables are matched by name, and otherwise by position.

    `untidy` names the columns of numbers or dates that held other things too when the model was fitted.
    """

    columns: tuple[Column, ...]
    named: bool
    untidy: tuple[str, ...] = ()
    kind: Literal["table"] = "table"

    @classmethod
    def fit(cls, rows: Rows, date_order: DateOrder | None) -> Self:
        if isinstance(rows, pd.DataFrame):
            columns = tuple(learn_column(name, cells, date_order) for name, cells in rows.items())
        else:
            flat = rows.reshape(len(rows), -1)
            columns = tuple(learn_numbers(f"x{j}", flat[:, j].astype(float)) for j in range(flat.shape[1]))
        inputs = cls(columns, _has_names(rows))
        if not inputs.used:
            raise InputError(
                "No column is left to learn from: each is constant, an id, or has no value that recurs. "
                "Add columns that describe the rows."
            )
        return inputs

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns) if self.named else ()

    @property
    def used(self) -> list[UsedColumn]:
        """In an order of their own, so that the order of a file's columns changes nothing."""
        used = [column for column in self.columns if column.role != "unused"]
        return sorted(used, key=lambda column: read.name_key(column.name)) if self.named else used

    @property
    def shape(self) -> tuple[int, ...]:
        return (sum(column.width for column in self.used),)

    def spans(self) -> Iterator[tuple[str, slice]]:
        """Where each column lies among the network's inputs."""
        start = 0
        for column in self.used:
            yield column.name, slice(start, start := start + column.width)

    def encode(self, rows: Rows) -> NDArray[np.float32]:
        require_room(len(rows), self.shape[0])
        encoded = np.empty((len(rows), *self.shape), np.float32)
        for (column, cells), (_, span) in zip(self._matched(rows), self.spans(), strict=True):
            encoded[:, span] = column.encode(cells)
        return encoded

    def with_date_order(self, order: DateOrder | None) -> Self:
        columns = (replace(c, order=order) if order and isinstance(c, DateColumn) else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def tolerating(self, rows: Rows) -> Self:
        untidy = (column.name for column, cells in self._matched(rows) if _strays(column, cells).any())
        return replace(self, untidy=tuple(untidy))

    def review(self, rows: Rows) -> list[str]:
        """Refuse cells that are surely mistakes, and describe those that the model reads as missing."""
        notes = []
        for column, cells in self._matched(rows):
            strays = _strays(column, cells)
            if not strays.any():
                continue
            first = int(strays.argmax())
            place = f"row {cells.index[first]}" if cells.index.name == "row" else f"index {cells.index[first]}"
            found = (
                f"Column {quoted(column.name)} holds {column.role}s, but has {counted(int(strays.sum()), 'cell')} "
                f"of another kind, such as {quoted(cells.iloc[first])} at {place}."
            )
            if column.name not in self.untidy or strays.sum() > max(10, len(cells) / 2):
                raise InputError(f"{found} Correct or empty such cells.")
            notes.append(f"{found} They count as missing.")
        return notes

    def novelties(self, rows: Rows) -> list[str]:
        notes = []
        for column, cells in self._matched(rows):
            if isinstance(column, CategoryColumn):
                new = set(category_keys(cells, column.keep_case)) - {"", *column.categories}
                if new:
                    notes.append(
                        f"Column {quoted(column.name)} has categories that were rare or absent in training "
                        f"({listed(sorted(new), 3)}). The other columns decide those rows."
                    )
        return notes

    def _matched(self, rows: Rows) -> Iterator[tuple[UsedColumn, pd.Series]]:
        if self.named and _has_names(rows):
            assert isinstance(rows, pd.DataFrame)
            names = read.Names(rows.columns)
            return ((column, rows[names.find(column.name, "the model needs it")]) for column in self.used)
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(_flat(rows), copy=False)
        require_width(frame.shape[1], len(self.columns))
        positions = {column.name: position for position, column in enumerate(self.columns)}
        return ((column, frame.iloc[:, positions[column.name]]) for column in self.used)


@dataclass(frozen=True)
class ImageInputs:
    """Images, kept as (height, width, channels) and in bytes where they came so."""

    shape: tuple[int, int, int]
    centre: float
    spread: float
    peak: float
    names: tuple[str, ...] = ()
    kind: Literal["images"] = "images"

    @classmethod
    def fit(cls, rows: Rows) -> Self:
        images = _images(_numbers(rows, ()))
        _, height, width, channels = images.shape
        if min(height, width) < SMALLEST_IMAGE:
            raise InputError(f"Images of {height} x {width} pixels are too small to convolve. Use the encoder mlp.")
        sample = images[:: max(1, images.size // 5_000_000)].astype(float)
        shape = (height, width, channels)
        return cls(shape, float(sample.mean()), float(sample.std()) or 1.0, float(abs(sample).max()), _names(rows))

    def encode(self, rows: Rows) -> NDArray[Any]:
        images = _images(_numbers(rows, self.names))
        if images.shape[1:] != self.shape:
            raise InputError(
                f"The model takes images of height, width and channels {self.shape}, not {images.shape[1:]}. "
                "Resize them to match."
            )
        return np.require(images, np.uint8 if images.dtype == np.uint8 else np.float32, ["C", "W"])

    def review(self, rows: Rows) -> list[str]:
        pixels = _numbers(rows, self.names)
        peak = max(float(pixels.max(initial=0)), -float(pixels.min(initial=0)))
        rescaled = pixels.dtype.kind == "f" and 0 < peak <= 1 < self.peak / 15
        if rescaled or peak > 30 * self.peak > 0:
            raise InputError(
                f"The model learned on pixels up to {self.peak:g}, but these reach {peak:g}. Scale them alike."
            )
        return []


@dataclass(frozen=True)
class RawInputs:
    """For a user's own encoder: the numbers as they are, in float32, or in int64 for an embedding."""

    shape: tuple[int, ...]
    indices: bool
    names: tuple[str, ...] = ()
    kind: Literal["raw"] = "raw"

    @classmethod
    def fit(cls, rows: Rows, embeds: bool) -> Self:
        numbers = _numbers(rows, ())
        return cls(numbers.shape[1:], embeds and numbers.dtype.kind in "iu", _names(rows))

    def encode(self, rows: Rows) -> NDArray[Any]:
        numbers = _numbers(rows, self.names)
        require_width(math.prod(numbers.shape[1:]), math.prod(self.shape))
        if numbers.shape[1:] != self.shape:
            raise InputError(f"The model takes rows of shape {self.shape}, not {numbers.shape[1:]}. Reshape them.")
        return np.require(numbers, np.int64 if self.indices else np.float32, ["C", "W"])

    def review(self, rows: Rows) -> list[str]:
        return []


Inputs = TableInputs | ImageInputs | RawInputs


def looks_like_images(rows: Rows) -> bool:
    if rows.ndim == 3:
        return min(rows.shape[1:]) >= 8
    return rows.ndim == 4 and min(rows.shape[1], rows.shape[3]) <= 4 <= sorted(rows.shape[1:])[1]


def all_numbers(rows: Rows) -> bool:
    return not isinstance(rows, pd.DataFrame) or all(dtype.kind in "biuf" for dtype in rows.dtypes)


def require_width(given: int, expected: int) -> None:
    if given != expected:
        raise InputError(
            f"X has {given} features, but BottleneckClassifier is expecting {expected} features as input. "
            "Give the columns that it was fitted on."
        )


def _has_names(rows: Rows) -> bool:
    return isinstance(rows, pd.DataFrame) and list(rows.columns) != [str(j) for j in range(rows.shape[1])]


def _names(rows: Rows) -> tuple[str, ...]:
    return tuple(rows.columns) if isinstance(rows, pd.DataFrame) and _has_names(rows) else ()


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape(len(array), math.prod(array.shape[1:]))


def _numbers(rows: Rows, names: tuple[str, ...]) -> NDArray[Any]:
    if isinstance(rows, pd.DataFrame):
        if names and _has_names(rows):
            header = read.Names(rows.columns)
            rows = rows[[header.find(name, "the model needs it") for name in names]]
        if text := [name for name, dtype in rows.dtypes.items() if dtype.kind not in "biuf"]:
            raise InputError(f"This encoder takes numbers alone, but {listed(text)} hold other things. Drop them.")
        whole = all(dtype.kind in "iu" for dtype in rows.dtypes) and not rows.isna().any(axis=None)
        rows = rows.to_numpy(np.int64) if whole else rows.to_numpy(np.float32, na_value=np.nan)
    if rows.dtype.kind == "f" and not np.isfinite(rows).all():
        raise InputError("The data hold NaN or infinity, which only the encoder mlp can take. Fill those values in.")
    return rows


def _images(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 2 and (side := math.isqrt(array.shape[1])) ** 2 == array.shape[1]:
        array = array.reshape(len(array), side, side)
    if array.ndim == 3:
        return array[..., None]
    if array.ndim == 4:
        return array if array.shape[3] <= array.shape[1] else array.transpose(0, 2, 3, 1)
    raise InputError(
        f"Rows of shape {array.shape[1:]} are not images. Give (rows, height, width), with or without "
        "channels, or use the encoder mlp."
    )


def _strays(column: UsedColumn, cells: pd.Series) -> NDArray[np.bool_]:
    """The cells that are neither empty nor of their column's kind."""
    if isinstance(column, DateColumn):
        return np.isnan(column.days(cells)) & ~read.is_blank(cells)
    if isinstance(column, NumberColumn) and cells.dtype.kind not in "biufm":
        unread = np.isnan(read.to_numbers(cells)) & ~read.is_blank(cells)
        return unread & ~pd.Index(category_keys(cells, keep_case=False)).isin(column.words)
    return np.zeros(len(cells), bool)
