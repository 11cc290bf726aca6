"""A sheet in an Excel or OpenDocument workbook."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import python_calamine as calamine

from genbits.errors import InputError, SizeLimit
from genbits.files.header import HEAD, find_header, first_lines
from genbits.files.layout import table_under
from genbits.files.workbook_parts import Merged, has_uncalculated_formulas, merged_in_opendocument
from genbits.tables.names import name_key
from genbits.wording import listed, quoted

_ABOUT_DATA = re.compile(r"readme|about|notes?|info|contents|cover|codebook|(data)?dictionary|metadata|instructions")


def read_sheet(
    file: IO[bytes], name: str | None, headed: bool | None, limit: SizeLimit, notes: list[str]
) -> pd.DataFrame:
    try:
        sheet = _chosen(calamine.CalamineWorkbook.from_filelike(file), name, notes)
        limit.require(sheet.height - HEAD, sheet.width)
        rows = sheet.to_python(skip_empty_area=False)
        _spread_merged(rows, _merged(file, sheet))
        if has_uncalculated_formulas(file):
            notes.append(
                "The workbook's formulas were never calculated, so they read as empty or as 0. "
                "To use them, open it in a spreadsheet, recalculate and save it."
            )
    except (calamine.CalamineError, BadZipFile, ParseError) as error:
        if "limit exceeded" in str(error):
            raise InputError(
                "A sheet is past the limit of 100 million cells, counting the empty ones. Clear any stray cell far "
                "from the table, or save it as CSV."
            ) from None
        raise InputError(f"This is no readable workbook ({error}). Save it again, or as CSV.") from None
    typed = [list(map(_as_typed, row)) for row in rows]
    header = find_header(first_lines(enumerate(typed, 1), limit), headed, notes)
    cells = pd.DataFrame(np.array(typed, object), pd.RangeIndex(1, len(typed) + 1), dtype=object, copy=False)
    return table_under(header, cells, {}, (), notes)


def _as_typed(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        # As a sheet shows it, with hours past 24 and not "1 day".
        return (
            f"{'-' if cell.days < 0 else ''}{abs(cell) // timedelta(hours=1)}{str(abs(cell) % timedelta(hours=1))[1:]}"
        )
    return str(cell)


def _chosen(book: calamine.CalamineWorkbook, name: str | None, notes: list[str]) -> calamine.CalamineSheet:
    """By default the first sheet in view that is no cover page: those have one column, or say what they are."""
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != calamine.SheetVisibleEnum.Visible}
    wanted = [one for one in names if name is None or name_key(one) == name_key(name)]
    best, filled = None, []
    for one in sorted(wanted, key=lambda one: (one in hidden, bool(_ABOUT_DATA.fullmatch(name_key(one))))):
        try:
            sheet = book.get_sheet_by_name(one, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            sheet = book.get_sheet_by_name(one, load_merged_cells=False)
        if sheet.height:
            filled.append(sheet.name)
            if best is None or (best.width == 1 < sheet.width and sheet.name not in hidden):
                best = sheet
    if best is None:
        raise InputError(f"No such sheet has cells. The sheets are: {listed(names) or 'none'}.")
    if others := [one for one in filled if one != best.name]:
        notes.append(f"Read the sheet {quoted(best.name)}. --sheet chooses another: {listed(others)}.")
    return best


def _merged(file: IO[bytes], sheet: calamine.CalamineSheet) -> Iterable[Merged]:
    try:
        return sheet.merged_cell_ranges or ()
    except (calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        return merged_in_opendocument(file, sheet.name)


def _spread_merged(rows: list[list[Any]], merged: Iterable[Merged]) -> None:
    """A merged cell belongs to each of its rows. In a row of several labels, it belongs to each of its columns too."""
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(cell != "" for cell in row):
                row[left] = rows[top][left]
        for row in rows[top : top + 1]:
            if left < right < len(row) and row.count("") < len(row) - 1 and {type(cell) for cell in row} == {str}:
                row[left : right + 1] = [row[left]] * (right + 1 - left)
