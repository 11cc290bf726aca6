"""Turns what the user passes (a table, images, any array) into what a network takes."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.codes.models import Pictures
from genbits.errors import InputError
from genbits.progress import Progress, silent
from genbits.tables.cells import is_blank, to_numbers
from genbits.tables.dates import DateOrder
from genbits.tables.names import name_key
from genbits.tables.numerals import DecimalMark
from genbits.tables.rereading import unrecorded
from genbits.tables.rows import (
    Rows,
    as_images,
    as_input,
    as_numbers,
    as_rows,
    describe_strays,
    names_of,
    positions_by_name,
    require_room,
    require_width,
    rows_for,
)
from genbits.tables.spellings import Spelling
from genbits.tables.texts import category_keys, keys_among
from genbits.tasks.fit.columns import learn_columns, learn_numbers, text_columns
from genbits.tasks.fit.embedding import Embedding
from genbits.tasks.fit.encodings import (
    CategoryColumn,
    Column,
    DateColumn,
    EmbeddedColumn,
    NumberColumn,
    UnusedColumn,
    UsedColumn,
)
from genbits.tasks.fit.pictures import as_bytes, pictures_of
from genbits.wording import counted, listed, quoted

SMALLEST_IMAGE = 4

Embedder = Callable[[NDArray[Any]], Embedding]


@dataclass(frozen=True)
class TableInputs:
    """Columns with roles. If `named`, later tables are matched by name, and otherwise by position.

    `untidy` names the columns of numbers or dates that held other things too when the model was fitted.
    `spellings` say how the used columns spelled their numbers in the whole table; None before format 3.
    """

    columns: tuple[Column, ...]
    named: bool
    untidy: tuple[str, ...] = ()
    kind: Literal["table"] = "table"
    spellings: dict[str, Spelling] | None = field(default=None, compare=False)

    @classmethod
    def fit(
        cls, rows: Rows, date_order: DateOrder | None, embed: Embedder | None = None, left_out: Collection[str] = ()
    ) -> Self:
        if isinstance(rows, pd.DataFrame):
            columns = tuple(_unless_left_out(c, c.name in left_out) for c in learn_columns(rows, date_order))
            if embed:
                texts = {name: embed(category_keys(rows[name], keep_case=True)) for name in text_columns(columns, rows)}
                columns = tuple(EmbeddedColumn(c.name, texts[c.name]) if c.name in texts else c for c in columns)
        else:
            flat = rows.reshape(len(rows), -1)
            learned = (learn_numbers(f"x{j}", flat[:, j].astype(float)) for j in range(flat.shape[1]))
            columns = tuple(_unless_left_out(column, str(j) in left_out) for j, column in enumerate(learned))
        inputs = cls(columns, isinstance(rows, pd.DataFrame))
        if not inputs.used:
            raise InputError(
                f"No column is left to learn from: in {counted(len(rows), 'training row')}, each is constant, an id, "
                "or has no value that recurs. Give more rows, or columns that describe them."
            )
        return inputs

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns) if self.named else ()

    @property
    def used(self) -> list[UsedColumn]:
        """In an order of their own, so that the order of a file's columns changes nothing."""
        used = [column for column in self.columns if column.role != "unused"]
        return sorted(used, key=lambda column: name_key(column.name)) if self.named else used

    @property
    def shape(self) -> tuple[int, ...]:
        return (sum(column.width for column in self.used),)

    def spans(self) -> Iterator[tuple[str, slice]]:
        """Where each column lies among the network's inputs."""
        start = 0
        for column in self.used:
            yield column.name, slice(start, start := start + column.width)

    def encode(self, rows: Rows, device: str = "auto", progress: Progress = silent) -> NDArray[np.float32]:
        require_room(len(rows), self.shape[0])
        encoded = np.empty((len(rows), *self.shape), np.float32)
        for (column, cells), (_, span) in zip(self._matched(rows), self.spans(), strict=True):
            encoded[:, span] = (
                column.encode(cells, device, progress) if column.role == "embedded" else column.encode(cells)
            )
        return encoded

    def with_spellings(self, spellings: Mapping[str, Spelling]) -> Self:
        kept = {column.name: spellings[column.name] for column in self.used if column.name in spellings}
        columns = (
            replace(c, unit=kept[c.name].unit) if c.role == "number" and c.name in kept else c for c in self.columns
        )
        return replace(self, columns=tuple(columns), spellings=kept)

    def read(self, X: Any, table_mark: DecimalMark | None) -> Rows:
        def spelling(column: UsedColumn) -> Spelling:
            if self.spellings is not None:
                return self.spellings.get(column.name, Spelling())
            if column.role != "number":
                return unrecorded(table_mark, None)
            return unrecorded(table_mark, abs(column.scale.centre) + column.scale.spread, column.unit)

        if not self.named and not (X := as_input(X)).is_frame:
            return X.cells
        fitted = [column.name for column in self.columns] if self.named else list(map(str, range(len(self.columns))))
        own = dict(zip((column.name for column in self.columns), fitted, strict=True))
        return rows_for(X, fitted, {own[column.name]: spelling(column) for column in self.used})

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
            found = describe_strays(cells[strays], column.role)
            if column.name not in self.untidy or strays.sum() > max(10, len(cells) / 2):
                raise InputError(f"{found} Correct or empty such cells.")
            notes.append(f"{found} They count as missing.")
        return notes

    def novelties(self, rows: Rows) -> list[str]:
        notes = []
        for column, cells in self._matched(rows):
            if isinstance(column, CategoryColumn):
                new = set(keys_among(cells, column.categories, column.keep_case)) - {"", *column.categories}
                if new:
                    notes.append(
                        f"Column {quoted(column.name)} has categories that were rare or absent in training "
                        f"({listed(sorted(new), 3)}). The other columns decide those rows."
                    )
        return notes

    def _matched(self, rows: Rows) -> Iterator[tuple[UsedColumn, pd.Series]]:
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(_flat(rows), copy=False)
        used = self.used
        positions = positions_by_name(rows, self.names, [column.name for column in used])
        if positions is None:
            require_width(frame.shape[1], len(self.columns))
            fitted_at = {column.name: position for position, column in enumerate(self.columns)}
            positions = [fitted_at[column.name] for column in used]
        return ((column, frame.iloc[:, position]) for column, position in zip(used, positions, strict=True))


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
        images = as_images(as_numbers(rows, ()))
        _, height, width, channels = images.shape
        if min(height, width) < SMALLEST_IMAGE:
            raise InputError(f"Images of {height} x {width} pixels are too small to convolve. Use the encoder mlp.")
        sample = images[:: max(1, images.size // 5_000_000)].astype(float)
        shape = (height, width, channels)
        return cls(shape, float(sample.mean()), float(sample.std()) or 1.0, float(abs(sample).max()), names_of(rows))

    def encode(self, rows: Rows, device: str = "auto", progress: Progress = silent) -> NDArray[Any]:
        images = as_images(as_numbers(rows, self.names), self.shape)
        return np.require(images, np.uint8 if images.dtype == np.uint8 else np.float32, ["C", "W"])

    def review(self, rows: Rows) -> list[str]:
        pixels = as_numbers(rows, self.names)
        peak = max(float(pixels.max(initial=0)), -float(pixels.min(initial=0)))
        rescaled = pixels.dtype.kind == "f" and 0 < peak <= 1 < self.peak / 15
        if rescaled or peak > 30 * self.peak > 0:
            raise InputError(
                f"The model learned on pixels up to {self.peak:g}, but these reach {peak:g}. Scale them alike."
            )
        return []


@dataclass(frozen=True)
class EmbeddedImages:
    """Images, as a pretrained encoder's vectors."""

    pictures: Pictures
    embedding: Embedding
    names: tuple[str, ...] = ()
    kind: Literal["embedded"] = "embedded"

    @classmethod
    def fit(cls, rows: Rows, embed: Embedder) -> Self:
        pictures = pictures_of(rows)
        return cls(pictures, embed(as_bytes(rows, pictures)))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.embedding.centre),)

    def encode(self, rows: Rows, device: str = "auto", progress: Progress = silent) -> NDArray[Any]:
        return self.embedding.encode(as_bytes(rows, self.pictures), device, progress)

    def review(self, rows: Rows) -> list[str]:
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
        numbers = as_numbers(rows, ())
        return cls(numbers.shape[1:], embeds and numbers.dtype.kind in "iu", names_of(rows))

    def encode(self, rows: Rows, device: str = "auto", progress: Progress = silent) -> NDArray[Any]:
        numbers = as_numbers(rows, self.names)
        require_width(math.prod(numbers.shape[1:]), math.prod(self.shape))
        if numbers.shape[1:] != self.shape:
            raise InputError(f"The model takes rows of shape {self.shape}, not {numbers.shape[1:]}. Reshape them.")
        return np.require(numbers, np.int64 if self.indices else np.float32, ["C", "W"])

    def review(self, rows: Rows) -> list[str]:
        return []


Inputs = TableInputs | ImageInputs | EmbeddedImages | RawInputs


def later_rows(inputs: Inputs, X: Any, table_mark: DecimalMark | None) -> Rows:
    """Rows to test or predict, read as the training rows were."""
    if isinstance(inputs, TableInputs):
        return inputs.read(X, table_mark)
    if not inputs.names:
        return as_rows(X)
    return rows_for(X, inputs.names, dict.fromkeys(inputs.names, unrecorded(table_mark, 0.0)))


def image_shape(inputs: Inputs) -> tuple[int, int, int] | None:
    return inputs.shape if inputs.kind == "images" else inputs.pictures.shape if inputs.kind == "embedded" else None


def looks_like_images(rows: Rows) -> bool:
    if rows.ndim == 3:
        return min(rows.shape[1:]) >= 8
    return rows.ndim == 4 and min(rows.shape[1], rows.shape[3]) <= 4 <= sorted(rows.shape[1:])[1]


def _unless_left_out(column: Column, left_out: bool) -> Column:
    return UnusedColumn(column.name, "left out by a check") if left_out and column.role != "unused" else column


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape(len(array), math.prod(array.shape[1:]))


def _strays(column: UsedColumn, cells: pd.Series) -> NDArray[np.bool_]:
    """The cells that are neither empty nor of their column's kind."""
    if isinstance(column, DateColumn):
        return _filled(np.isnan(column.days(cells)), cells)
    if isinstance(column, NumberColumn) and cells.dtype.kind not in "biufm":
        unread = _filled(np.isnan(to_numbers(cells)), cells)
        unread[unread] = ~pd.Index(category_keys(cells[unread], keep_case=False)).isin(column.words)
        return unread
    return np.zeros(len(cells), bool)


def _filled(marked: NDArray[np.bool_], cells: pd.Series) -> NDArray[np.bool_]:
    marked[marked] = ~is_blank(cells[marked])
    return marked
