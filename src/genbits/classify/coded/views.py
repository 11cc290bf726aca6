"""The user's rows as a coded model sees them: a table's named columns, or images."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from genbits.cells import DateOrder
from genbits.classify.pictures import as_bytes
from genbits.classify.rows import Rows, positions_by_name
from genbits.codes.coder import CodeError
from genbits.codes.models import Pictures
from genbits.codes.table import Table
from genbits.errors import InputError
from genbits.wording import counted, quoted


def frame_of(rows: Rows) -> pd.DataFrame:
    """An array's columns are named by their positions."""
    if isinstance(rows, pd.DataFrame):
        return rows
    flat = rows.reshape(len(rows), math.prod(rows.shape[1:]))
    return pd.DataFrame(flat, columns=[str(position) for position in range(flat.shape[1])], copy=False)


def table_of(rows: Rows, columns: Sequence[str], needed: Sequence[str], date_order: DateOrder | None = None) -> Table:
    frame = frame_of(rows)
    positions = positions_by_name(rows, columns, needed)
    if positions is None:
        if frame.shape[1] != len(columns):
            raise InputError(
                f"The model takes {counted(len(columns), 'column')}, not {frame.shape[1]:,}. "
                "Give the columns that it was certified on."
            )
        places = {name: position for position, name in enumerate(columns)}
        positions = [places[name] for name in needed]
    return Table({name: frame.iloc[:, j] for name, j in zip(needed, positions, strict=True)}, len(frame), date_order)


def items_of(rows: Rows, columns: Sequence[str], source: Pictures | str) -> NDArray[Any]:
    if isinstance(source, str):
        if source not in columns:
            raise CodeError(f"it uses the column {quoted(source)}, which the data lack")
        return table_of(rows, columns, [source]).texts(source)
    return as_bytes(rows, source)
