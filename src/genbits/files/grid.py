"""From a CSV, TSV, Excel or Parquet file to a header and its rows, with the cells as they were typed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import python_calamine as calamine

from genbits.cells import NO_NUMBER_WORDS, is_number, name_key, tidy
from genbits.errors import InputError
from genbits.wording import counted, listed, quoted

MOST_BYTES = 2_000_000_000
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}

_NOT_TABLES = (
    dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"), "For images, give the folder that holds them.")
    | dict.fromkeys((".gz", ".zip", ".bz2", ".xz"), "Unpack it first.")
    | {".npy": "Save arrays as numpy.savez(file, x=..., y=...).", ".npz": "Give a CSV, Excel or Parquet file."}
)

Line = tuple[int, list[str]]

_NUMERIC = re.compile(r"[-+(\s]*[\d.,]*\d[\d.,eE+\-%)\s]*")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\W*", re.IGNORECASE)


def read_grid(path: Path, sheet: str | None, encoding: str | None) -> tuple[pd.DataFrame, str, list[str]]:
    """The table, indexed by the file's own row numbers; its separator; and notes on what was left out."""
    if not path.is_file():
        raise InputError("This is a folder, not a table." if path.is_dir() else "No such file. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The file is past the limit of {MOST_BYTES // 10**9} GB. Use a random part of its rows.")
    if path.suffix.lower() in _NOT_TABLES:
        raise InputError(f"This is not a table. {_NOT_TABLES[path.suffix.lower()]}")
    notes: list[str] = []
    if path.suffix.lower() in (".parquet", ".pq"):
        return _parquet(path), "", notes
    if path.suffix.lower() in WORKBOOKS:
        separator, lines = "", _sheet_lines(path, sheet, notes)
    else:
        text = _text(path.read_bytes(), encoding)
        separator = _separator(text[:65536])
        lines = _text_lines(text, separator)
    return _table(lines, notes), separator, notes


def _text(data: bytes, encoding: str | None) -> str:
    encoding = encoding or chardet.detect(data, max_bytes=max(len(data), 1))["encoding"] or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff").replace("\0", "")
    except (UnicodeError, LookupError):
        raise InputError(
            f"This is not text in the encoding {encoding}. Give a CSV, TSV, Excel or Parquet file, "
            "or name its --encoding."
        ) from None


def _separator(sample: str) -> str:
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    first, *rest = sample.strip().splitlines() or [""]
    cells = " ".join(rest[:20]).split()
    if separator not in sample and 2 * sum(map(is_number, cells)) > len(cells) > 1.9 * len(rest[:20]):
        return " "  # As numpy.savetxt and R's write.table write numbers.
    # A first line without the separator is a title, or else the header of one column of prose.
    if separator not in first and all(map(str.strip, rest[:5])):
        counts = Counter(len(cells) for cells in csv.reader(rest[:50], delimiter=separator))
        if len(rest) < 3 or counts[1] > len(rest[:50]) / 2 or 2 * max(counts.values()) < len(rest[:50]):
            return ","
    return separator


def _text_lines(text: str, separator: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    # A closing line shows whether a quote was left open and swallowed the rows after it.
    end = "\x1e"
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                break
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        pass
    raise InputError(f"Row {number} opens a quotation mark that never closes. Close or remove it.")


def _sheet_lines(path: Path, sheet: str | None, notes: list[str]) -> Iterator[Line]:
    try:
        book = calamine.CalamineWorkbook.from_path(path)
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        filled = [name for name in sheets if sheets[name].height]
        chosen = [name for name in filled if sheet is None or name_key(name) == name_key(sheet)]
        if not chosen:
            raise InputError(f"No such sheet has cells. The sheets with cells are: {listed(filled) or 'none'}.")
        rows = sheets[chosen[0]].to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"This is no readable workbook ({error}). Save it again, or as CSV.") from None
    if len(chosen) > 1:
        notes.append(f"Read the sheet {quoted(chosen[0])}. --sheet chooses another: {listed(chosen[1:])}.")
    for number, row in enumerate(rows, 1):
        yield number, [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]


def _parquet(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"This is no readable Parquet file ({error}). Save it again.") from None
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    return frame.set_axis(_names(list(map(str, frame.columns))), axis=1).set_axis(
        pd.RangeIndex(1, len(frame) + 1, name="row")
    )


def _table(lines: Iterator[Line], notes: list[str]) -> pd.DataFrame:
    empties: list[Line] = []

    def is_filled(line: Line) -> bool:
        filled = any(map(str.strip, line[1]))
        if not filled and (len(line[1]) > 1 or line[1] == [""]):
            empties.append(line)
        return filled

    lines = filter(is_filled, lines)
    head = list(islice(lines, 200))
    if not head:
        raise InputError("The file is empty. Give a table with a header and rows.")
    start = _header_position([cells for _, cells in head])
    header_number, header = head[start]
    if start:
        notes.append(f"Took row {header_number} as the header, and left out the {counted(start, 'row')} above it.")
    if start == 0 and _is_data(header, [cells[0] for _, cells in head]):
        notes.append("The first row holds numbers, so the table was read as having no header.")
        start, header_number, header = -1, 0, [f"column {j + 1}" for j in range(len(header))]
    if head[start + 1 :] and all(_filled_width(cells) == len(header) + 1 for _, cells in head[start + 1 :]):
        header = ["", *header]  # R writes no name above its row names.
    width, fewest = len(header), _filled_width(header)

    numbers, rows, repeated = [], [], 0
    for number, cells in chain(head[start + 1 :], lines):
        if len(cells) != width:
            if len(cells) < fewest or _filled_width(cells) > width:
                raise InputError(
                    f"Row {number} has {counted(len(cells), 'cell')} but the header in row {header_number} has "
                    f"{width}; it starts with {quoted(cells[0])}. Correct or remove it, and put quotation marks "
                    "around any text that holds the separator."
                )
            cells = (cells + [""] * width)[:width]
        if cells == header:
            repeated += 1
        else:
            numbers.append(number)
            rows.append(cells)
    if repeated:
        notes.append(f"Left out {counted(repeated, 'repeat')} of the header.")
    for position, kind, found in ((0, "units", _starts_with_units), (-1, "totals", _ends_with_totals)):
        if len(rows) > 2 and found(rows):
            rows.pop(position)
            notes.append(f"Left out row {numbers.pop(position)}, which holds {kind}.")
    if not rows:
        raise InputError("The table has a header but no rows. Add rows.")
    frame = pd.DataFrame(np.array(rows, object), pd.Index(numbers, name="row"), _names(header), object, copy=False)
    empty = [number for number, cells in empties if number > header_number and len(cells) == width]
    frame = _with_empty_rows(frame, empty, notes)
    spare = [name for name, given in zip(frame, header, strict=True) if not given.strip()]
    return frame.drop(columns=[name for name in spare if not "".join(frame[name]).strip()])


def _with_empty_rows(frame: pd.DataFrame, numbers: list[int], notes: list[str]) -> pd.DataFrame:
    """Rows of empty cells are spacing, unless the table is so sparse that they are to be expected."""
    if not numbers:
        return frame
    if frame.shape[1] == 1 or len(frame) * (frame == "").mean().prod() >= 0.1:
        return frame.reindex(frame.index.union(numbers).rename("row"), fill_value="")
    if inner := [number for number in numbers if number < frame.index[-1]]:
        notes.append(f"Left out {counted(len(inner), 'row')} with nothing in any cell, the first at row {inner[0]}.")
    return frame


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is as full as most rows are. Titles and export details above it are emptier."""
    counts = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    if not rows[0][0].strip() and 2 <= counts[0] == len(rows[0]) - 1:
        return 0  # A matrix's header, above rows that may be half empty.
    frequencies = Counter(counts)
    usual = max(frequencies, key=lambda count: (frequencies[count], count))
    first = next(position for position, count in enumerate(counts) if count >= usual)
    # A header that leaves a column or two unnamed is emptier than the first row of data.
    if first and counts[first - 1] >= max(2, usual - 2, usual / 2) and not _is_wordy(rows[first], rows[first + 1 :]):
        return first - 1
    return first


def _is_data(first: list[str], first_column: list[str]) -> bool:
    """Numbers can be names, but then they differ, and are whole or in order. A symmetric square has no header."""
    if len(first) < 2 or not all(map(_NUMERIC.fullmatch, first)):
        return False
    if first == first_column or len(set(first)) < len(first):
        return True
    values = pd.to_numeric(pd.Series(first).str.replace(",", "."), errors="coerce")
    return bool((values % 1 != 0).any()) and not (values.is_monotonic_increasing or values.is_monotonic_decreasing)


def _is_wordy(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has words where the rows below have numbers or values that recur, as a header does."""
    columns = list(zip(cells, *below, strict=False))
    numeric = [column for column in columns if any(map(_NUMERIC.fullmatch, column[1:4]))]
    if numeric:
        return any(column[0].strip() and not _NUMERIC.fullmatch(column[0]) for column in numeric) and not any(
            _NUMERIC.fullmatch(column[0]) for column in numeric
        )
    return all(column[0] not in column[1:] for column in columns)


def _starts_with_units(rows: list[list[str]]) -> bool:
    """The first row has no number, and words that stand nowhere else above two columns of numbers."""
    if any(map(_NUMERIC.fullmatch, rows[0])):
        return False
    units = [
        first
        for first, *rest in zip(*rows[:50], strict=True)
        if first.strip() and first not in rest and sum(bool(_NUMERIC.fullmatch(cell)) for cell in rest) > len(rest) / 2
    ]
    return sum(tidy(unit).casefold() not in NO_NUMBER_WORDS and unit.strip()[0] not in "<>" for unit in units) >= 2


def _ends_with_totals(rows: list[list[str]]) -> bool:
    words = [(j, cell) for j, cell in enumerate(rows[-1]) if cell.strip() and not _NUMERIC.fullmatch(cell)]
    if len(words) != 1 or not _TOTAL.fullmatch(tidy(words[0][1])):
        return False
    column, word = words[0]
    return all(cells[column] != word for cells in rows[:-1])


def _filled_width(cells: list[str]) -> int:
    return next((j + 1 for j in reversed(range(len(cells))) if cells[j].strip()), 0)


def _names(header: list[str]) -> list[str]:
    names = [name.strip() or f"column {j + 1}" for j, name in enumerate(header)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"The header has {listed(twice)} more than once. Give the table a header with a name for each column."
        )
    return names
