"""The user's rows as a coded model sees them: a table's named columns, or images."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from genbits.codes.coder import CodeError
from genbits.codes.models import Pictures
from genbits.errors import InputError
from genbits.tables.dates import DateOrder
from genbits.tables.names import Names
from genbits.tables.numerals import as_decimals
from genbits.tables.rows import Rows, as_input, rows_for
from genbits.tables.spellings import Spelling
from genbits.tasks.certify.table import Table
from genbits.tasks.fit.pictures import as_bytes
from genbits.wording import listed, quoted


def frame_of(rows: Rows) -> pd.DataFrame:
    """An array's columns are named by their positions."""
    if isinstance(rows, pd.DataFrame):
        return rows
    flat = rows.reshape(len(rows), math.prod(rows.shape[1:]))
    return pd.DataFrame(flat, columns=[str(position) for position in range(flat.shape[1])], copy=False)


def by_name(X: Any, known: Mapping[str, Spelling], decimals: bool) -> Rows:
    """The rows, with the `known` columns read as they once were."""
    table = as_input(X)
    table = replace(table, cells=as_decimals(table.cells)) if decimals else table
    if not table.is_frame:
        return table.cells
    names = Names(table.cells.columns)
    return rows_for(table, names.names, {names.find(name, "the model needs it"): known[name] for name in known})


def table_of(
    rows: Rows,
    columns: Sequence[str],
    needed: Sequence[str],
    date_order: DateOrder | None = None,
    any_unit: bool = False,
) -> Table:
    """Columns are only ever matched by name, so their order in a model's file changes nothing."""
    frame = frame_of(rows)
    if frame is not rows and set(frame.columns) != set(columns):
        raise InputError(
            f"The model takes the columns {listed(columns)}, and these data have {frame.shape[1]:,} without names. "
            "Give the columns that it was certified on."
        )
    names = Names(frame.columns)
    return Table(
        {name: frame[names.find(name, "the model needs it")] for name in needed}, len(frame), date_order, any_unit
    )


def items_of(rows: Rows, columns: Sequence[str], source: Pictures | str) -> NDArray[Any]:
    if isinstance(source, str):
        if source not in columns:
            raise CodeError(f"it uses the column {quoted(source)}, which the data lack")
        return table_of(rows, columns, [source]).texts(source)
    return as_bytes(rows, source)
