"""The rows under a table's header, without the empty rows, repeated headers, totals and footnotes among them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from genbits.arrays import Mask
from genbits.errors import InputError
from genbits.files.footers import without_footnotes, without_summaries
from genbits.files.header import Header, column_names, filled_width, is_filled
from genbits.wording import counted, quoted


def table_under(
    header: Header, cells: pd.DataFrame, uneven: dict[int, list[str]], blank_lines: Iterable[int], notes: list[str]
) -> pd.DataFrame:
    """`cells` has the file's rows of the header's width, and `uneven` the others. `blank_lines` are never data."""
    uneven = {number: row for number, row in uneven.items() if number > header.end and is_filled(row)}
    cells = _with_rows(cells.loc[header.end + 1 :], uneven)
    cells = _without_margin(cells, header.names, notes)
    empty = _rows_like(cells, [""] * len(header.names))
    cells = without_footnotes(_without(cells, empty), notes)
    if len(repeats := _rows_like(cells, header.cells)):
        notes.append(f"Left out {counted(len(repeats), 'repeat')} of the header.")
    cells = _without(cells, repeats)
    for number, row in uneven.items():
        if number in cells.index:
            _require_fit(number, row, header)
    cells = without_summaries(cells, header.names, notes)
    if cells.empty:
        raise InputError("The table has a header but no rows. Add rows.")
    cells = _with_empty_rows(cells, empty, blank_lines, notes).set_axis(column_names(header.names), axis=1)
    unnamed = cells.columns[[not name.strip() for name in header.names]]
    spare = [name for name in unnamed if _is_empty(cells[name]).all()]
    return (cells.drop(columns=spare) if spare else cells).rename_axis("row")


def _with_rows(cells: pd.DataFrame, rows: dict[int, list[str]]) -> pd.DataFrame:
    if not rows:
        return cells
    width = cells.shape[1]
    padded = [(row + [""] * width)[:width] for row in rows.values()]
    return pd.concat([cells, pd.DataFrame(padded, list(rows), cells.columns, cells.dtypes.iloc[0])]).sort_index()


def _is_empty(cells: pd.Series) -> Mask:
    return (cells.str.strip() == "").to_numpy(bool)


def _without_margin(cells: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Unnamed cells to the right of the table, beyond an empty column, are somebody's remarks or sums."""
    gap = filled_width(names)
    if gap + 1 >= len(names) or not _is_empty(cells.iloc[:, gap]).all():
        return cells
    if not (remarks := [j for j in cells.columns[gap + 1 :] if not _is_empty(cells[j]).all()]):
        return cells
    notes.append(f"Left out the cells to the right of the table, past its {counted(gap, 'column')}.")
    cells = cells.copy()
    cells.loc[:, remarks] = ""
    return cells


def _without(cells: pd.DataFrame, numbers: pd.Index) -> pd.DataFrame:
    return cells.drop(numbers) if len(numbers) else cells


def _rows_like(cells: pd.DataFrame, wanted: list[str]) -> pd.Index:
    if len(wanted) != cells.shape[1]:
        return cells.index[:0]
    # A few columns rule out nearly every row, and far more quickly than Python could.
    alike = np.ones(len(cells), bool)
    for j, text in enumerate(wanted[:5]):
        column = cells.iloc[:, j][alike] if j else cells.iloc[:, j]
        alike[alike] = (column == text).to_numpy(bool) | column.str.isspace().to_numpy(bool)
        if not alike.any():
            return cells.index[:0]
    wanted = list(map(str.strip, wanted))
    return cells.index[alike][[list(map(str.strip, row)) == wanted for row in cells[alike].to_numpy(object)]]


def _require_fit(number: int, row: list[str], header: Header) -> None:
    if len(row) < filled_width(header.names) or filled_width(row) > len(header.names):
        raise InputError(
            f"Row {number} has {counted(len(row), 'cell')} but row {header.number} has {len(header.names)}; it starts "
            f"with {quoted(row[0])}. Correct or remove it, put quotation marks around any text that holds the "
            "separator, or name another --separator."
        )


def _with_empty_rows(
    cells: pd.DataFrame, empty: pd.Index, blank_lines: Iterable[int], notes: list[str]
) -> pd.DataFrame:
    """Rows of empty cells are spacing, unless the table is so sparse that one has a chance in ten to occur."""
    if empty.empty:
        return cells
    if cells.shape[1] == 1 or len(cells) * (cells == "").astype(bool).mean().prod() >= 0.1:
        return cells.reindex(cells.index.union(empty.difference(list(blank_lines))), fill_value="")
    if len(inner := empty[empty < cells.index[-1]]):
        notes.append(f"Left out {counted(len(inner), 'row')} with nothing in any cell, the first at row {inner[0]}.")
    return cells
