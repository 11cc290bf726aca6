"""From what the user passes to one of the three kinds of input: tables, a wide sparse table, or a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Ints
from genbits.checks.alike import Subjects, find_subjects
from genbits.checks.columns import with_dropped
from genbits.errors import InputError, require_size
from genbits.spaces.partitions.counts import COMPONENTS
from genbits.tables.graphs.reading import kinds_of
from genbits.tables.names import places, words
from genbits.tables.objects import Objects
from genbits.tables.roles import CLASSES
from genbits.tables.table import Table
from genbits.tables.wide import Wide, are_raw_counts, is_annotated, is_wide
from genbits.tasks.cluster.algorithms import label_codes
from genbits.tasks.cluster.measurements import Measurements, Replicates
from genbits.tasks.cluster.problem import Design
from genbits.tasks.cluster.wide import reduced

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 10_000_000, 2_000_000, 250_000_000


@dataclass(frozen=True)
class Reading:
    """The options that say how observations are read."""

    input: str | None
    replicates: Replicates
    embedding: str | None
    every_column: bool
    keep_extremes: bool

    def kinds(self, given: list[Table]) -> list[str]:
        for table in given:
            # A condensed matrix has a row for each pair, and the limit of a matrix.
            rows = MOST_CELLS if self.input == "matrix" and getattr(table.cells, "ndim", 2) == 1 else MOST_ROWS
            require_size(table.cells.X if is_annotated(table.cells) else table.cells, rows, MOST_CELLS)
        if self.embedding is not None and not is_annotated(given[0].cells):
            raise InputError("--embedding names an entry of an AnnData's obsm. Leave it out.")
        if any(is_wide(table.cells, self.input) or getattr(table.cells, "ndim", 2) == 1 for table in given):
            return kinds_of(given, self.input or "observations")
        return kinds_of(given, self.input)

    def observations(self, given: list[Table], design: Design) -> Wide | Measurements:
        each = [self._read(table, design.scale) for table in given]
        if len(each) == 1 and isinstance(each[0], Wide):
            refuse("a sparse table or raw counts", replicates=self.replicates)
            return each[0]
        if design.split == "counts":
            raise InputError("--split counts needs raw counts. Leave it out, or pass --scale counts if they are.")
        objects = [
            reduced(one, design.scale, which) if isinstance(one, Wide) else one
            for one, which in zip(each, ("first", "second"), strict=False)
        ]
        tables = Measurements.of(objects, self.replicates)
        # A row that is large throughout is no longer so once it is standardised.
        return tables if self.keep_extremes else tables.cleaned(wild_too=design.scale != "rows")

    def _read(self, table: Table, scale: str | None) -> Wide | Objects:
        if max(getattr(table.cells, "shape", ())[1:], default=0) > MOST_COLUMNS:
            raise InputError(f"The table has over {MOST_COLUMNS:,} columns. Keep those that vary most.")
        if is_wide(table.cells, "observations"):
            wide = Wide.of(table.cells, self.embedding)
            is_narrow = len(wide.features) <= COMPONENTS and wide.components is None and scale != "counts"
            return wide.dense() if is_narrow else wide
        objects = Objects.of(table, "feature", self.every_column)
        if scale == "counts" or (scale is None and self.replicates is None and are_raw_counts(objects.values)):
            return Wide.of_objects(objects)
        return objects


def labels_of(labels: Any, names: list[str], rows: int | None) -> tuple[list[str], Ints]:
    """The clusters' names, and each object's. Labels are matched by name if they are named as the objects are.

    Otherwise they follow the first table's `rows`, or the objects of a graph.
    """
    series = pd.Series(labels) if isinstance(labels, dict) else labels
    clusters, codes = label_codes(series)
    if isinstance(series, pd.Series) and series.index.is_unique:
        is_named = isinstance(labels, dict) or not pd.api.types.is_integer_dtype(series.index) or rows is None
        found = places(names, list(map(str, series.index))) if is_named else np.array([-1])
        if (found >= 0).any():
            return clusters, np.r_[codes, -1][found]
        if isinstance(labels, dict):
            raise InputError("The labels name none of the objects. Name them alike, or give one for each in order.")
    if len(codes) != (rows or len(names)):
        raise InputError(f"There are {rows or len(names):,} objects but {len(codes):,} labels. Give one for each.")
    return clusters, np.r_[codes, np.full(len(names) - len(codes), -1)]


def subjects_in(table: Table, data: Wide | Measurements) -> Subjects | None:
    """A column of ids whose rows are alike. Any other column that goes with like rows may well name the groups."""
    if isinstance(data, Wide) or not table.is_frame:
        return None
    columns: pd.DataFrame = with_dropped(table)[0]
    columns = columns.drop(columns=[name for name in columns if name in data.tables[0] or CLASSES & {*words(name)}])
    found = find_subjects(columns, data.tables[0].to_numpy()[: data.first_rows]) if columns.shape[1] else None
    return found if found and found.is_code and data.first_rows == len(data.names) else None


def refuse(case: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} does not apply to {case}. Leave it out.")
