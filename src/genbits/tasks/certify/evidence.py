"""The labelled rows behind a certificate. `certify` and `verify` prepare them in this one way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.checks.columns import with_dropped
from genbits.codes.anchors import lots
from genbits.codes.coder import CodeError
from genbits.codes.draw import Prints, row_prints
from genbits.codes.grammar import in_code_order
from genbits.codes.recipes import Options
from genbits.tables.cells import as_text, refuse_nested
from genbits.tables.classes import checked_labels, number_classes, one_label_a_row
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.numerals import as_decimals
from genbits.tables.rows import Rows, take
from genbits.tables.spellings import Spelling
from genbits.tables.table import Table as Given
from genbits.tasks.certify.columns import Cells
from genbits.tasks.certify.quotes import label_order
from genbits.tasks.certify.reading import Reading
from genbits.tasks.certify.table import Table
from genbits.tasks.certify.views import frame_of
from genbits.tasks.fit.pictures import as_bytes, pictures_of
from genbits.wording import quoted

MOST_FRACTIONS = 20


def label_texts(y: Any, rows: int) -> NDArray[np.object_]:
    values = np.asarray(y := one_label_a_row(y))
    if values.dtype.kind == "f" and np.isfinite(values).all() and len(np.unique(values)) <= MOST_FRACTIONS:
        y = np.vectorize(as_text)(values.astype(float))
    codes, distinct = pd.factorize(checked_labels(y, rows))
    return np.array([as_text(label) for label in distinct.tolist()], object)[codes]


@dataclass(frozen=True, eq=False)
class Evidence:
    """`rows` are images, or the whole table. Its columns that are set `aside` stay as typed, and no model reads them.

    `groups` are the declared ones, as codes. `beside` is what else is known of each image, such as its folder.
    """

    rows: Rows
    labels: NDArray[np.object_]
    reading: Reading
    groups: Ints | None = None
    unit: str = "row"
    aside: frozenset[str] = frozenset()
    spellings: dict[str, Spelling] = field(default_factory=dict)
    beside: dict[str, pd.Series] = field(default_factory=dict)
    _cells: dict[str, Cells] = field(default_factory=dict, init=False, repr=False)
    _copies: dict[tuple[str, ...], Ints] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def read(cls, given: Given, y: Any, groups: Any, reading: Reading, images: bool) -> "Evidence":
        labels = label_texts(y, len(given.cells))
        number_classes(labels)
        codes = None if groups is None else group_codes(groups, len(labels))
        if images:
            return cls(given.cells, labels, reading, codes, unit_of(groups), beside=given.dropped)
        frame = frame_of(as_decimals(given.cells) if reading.as_decimals else given.cells)
        dropped = {name: frame[name] for name in reading.dropped if name in frame}
        given = replace(given, cells=frame.drop(columns=list(dropped)), dropped=given.dropped | dropped)
        refuse_nested(given.cells)
        rows, aside = with_dropped(given)
        reading = replace(reading, decimal_mark=given.decimal_mark or reading.decimal_mark)
        return cls(rows, labels, reading, codes, unit_of(groups), frozenset(aside), given.spellings)

    def part(self, rows: Ints) -> "Evidence":
        return replace(self, rows=take(self.rows, rows), labels=self.labels[rows], groups=None)

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels), key=label_order)

    @cached_property
    def y(self) -> Ints:
        return pd.Index(self.classes, dtype=object).get_indexer(self.labels)

    @cached_property
    def sorted_labels(self) -> list[str]:
        return np.array(self.classes, object)[np.sort(self.y)].tolist()

    @cached_property
    def kept(self) -> tuple[str, ...]:
        """The columns that a model may read."""
        return tuple(name for name in getattr(self.rows, "columns", ()) if name not in self.aside)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those, and the ones that the author chose to leave out. Images have none."""
        return (*self.kept, *(name for name in dict.fromkeys(self.reading.dropped) if name in self.aside))

    @cached_property
    def table(self) -> Table:
        columns = {name: self.rows[name] for name in self.columns}
        return Table(columns, len(self.rows), None, self.reading.is_format_1)

    def cells(self, name: str) -> Cells:
        if name not in self._cells:
            if name not in getattr(self.rows, "columns", ()):
                raise CodeError(f"it uses the column {quoted(name)}, which the data lack")
            self._cells[name] = Cells(self.rows[name], self.reading.date_order)
        return self._cells[name]

    def prints(self, columns: Sequence[str]) -> Prints:
        """Equal for rows of one class that are equal images, or equal in these columns."""
        if isinstance(self.rows, pd.DataFrame):
            return row_prints([self.y, *(self.cells(name).ranks for name in in_code_order(columns))])
        return row_prints([self.y, lots(image.tobytes() for image in as_bytes(self.rows, pictures_of(self.rows)))])

    def groups_for(self, options: Options) -> Ints | None:
        if options.subject is None:
            return self.groups
        if self.groups is not None:
            raise CodeError("it has groups of its own, and others were given")
        return self.cells(options.subject).ranks

    def copies_for(self, options: Options) -> Ints | None:
        if options.copies is None:
            return None
        if options.copies not in self._copies:
            compared = [name for name in self.columns if name not in options.copies and not self.cells(name).is_idle]
            self._copies[options.copies] = pd.factorize(self.prints(compared))[0]
        return self._copies[options.copies]
