"""CSV and TSV files."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from genbits.errors import InputError, SizeLimit
from genbits.files.encodings import as_utf8
from genbits.files.header import HEAD, Line, find_header, first_lines
from genbits.files.layout import table_under

_TOKEN = r'(?:[-+]?[\d.]++(?:[eE][-+]?\d+)?|"[^"]*")'
# Prose is full of spaces, so those count only between numbers or quoted words.
_SEPARATORS = {",": ",", ";": ";", "\t": "\t", "|": r"\|", " ": rf"(?<!\S){_TOKEN} +{_TOKEN}(?!\S)"}
_SAMPLE_BYTES = 32_000  # CleverCSV takes a millisecond for every few thousand.
_LONGEST_ROW = 2**22  # A quote that stays open for longer is taken never to close.
_END = "\0"  # Fills a closing line, which an open quote would swallow. No text has it.
_FEW_ROWS = 2000  # A column's overhead is about that of so many cells as objects.

Parsed = tuple[pd.DataFrame, dict[int, list[str]]]
"""The rows of the header's width, and all others by their numbers."""


def read_delimited(
    file: IO[bytes],
    encoding: str | None,
    separator: str | None,
    headed: bool | None,
    limit: SizeLimit,
    notes: list[str],
) -> tuple[pd.DataFrame, str]:
    """The table and its separator."""
    text = as_utf8(file.read(), encoding, notes)
    separator, quote = _dialect(text[:_SAMPLE_BYTES].decode(errors="ignore").strip("\n"), separator)
    # R writes \" within quotation marks, where others write "". No other writer lets a letter follow it.
    if text.startswith(b'"') and b"\\" in text and re.search(rb'\\"\w', text):
        text = text.replace(b'\\"', b'""')
    if _has_loose_quotes(text, separator):
        quote = None
        notes.append("Each line is a whole row, so quotation marks were read as plain text.")
    head = first_lines(_lines(text, separator, quote), limit)
    header = find_header(head, headed, notes)
    width = len(header.names)
    most = limit.most_rows(width)
    if len(text) > most * width and text.count(b"\n") > most:
        filled = (number for number, cells in _lines(text, separator, quote) if number > header.end and any(cells))
        limit.require(sum(1 for _ in islice(filled, most + 1)), width)
    # Arrow cannot skip the spaces that line up columns, and in a wide table its time goes on each column's overhead.
    wide = width > HEAD and text.count(b"\n") < _FEW_ROWS
    by_cell = wide or head != first_lines(_lines(text, separator, quote, skip_spaces=False), limit)
    cells, uneven = (_as_objects if by_cell else _as_arrow)(text, separator, quote, width)
    cells.index = pd.RangeIndex(1, len(cells) + len(uneven) + 1).difference(list(uneven))
    blank_lines = (number for number, line in _lines(text, separator, quote) if not line)
    return table_under(header, cells, uneven, blank_lines, notes), separator


def _dialect(sample: str, separator: str | None) -> tuple[str, str | None]:
    """The separator and the quotation mark."""
    offered = [separator] if separator else _separators_in(sample)
    if offered == [","] and not sample.startswith("'"):
        return ",", '"'  # CleverCSV is slow to load, and has no choice to make.
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, offered, method="consistency")
    return (dialect and dialect.delimiter) or offered[0], "'" if dialect and dialect.quotechar == "'" else '"'


def _separators_in(sample: str) -> list[str]:
    """CleverCSV favours whatever gives more cells, so the joints of a list or of prose must not be on offer."""
    lines = list(filter(None, sample.split("\n")))[:HEAD] or [""]
    seen = {mark: [bool(re.search(pattern, line)) for line in lines] for mark, pattern in _SEPARATORS.items()}
    everywhere = [mark for mark, hits in seen.items() if all(hits)]
    usual = [mark for mark, hits in seen.items() if hits[0] or 2 * sum(hits) > len(hits)]
    # No prose has as many words on each of several lines. The sample's last line may be cut.
    even = len(lines) > 4 and " " in lines[0] and len({len(line.split()) for line in lines[:-1]}) == 1
    return everywhere or usual or [" " if even else ","]


def _has_loose_quotes(text: bytes, separator: str) -> bool:
    """Whether a quote that opens a cell would swallow lines that are whole rows, as in a TSV file of sentences."""
    mark, lines = separator.encode(), (line for line in io.BytesIO(text) if line != b"\n")
    header = next(lines, b"")
    # Prose has no tabs, but may well have a comma or two on each line.
    telling = b'"' in text and b'"' not in header and header.count(mark) >= (1 if separator == "\t" else 3)
    if not telling or any(line.count(mark) != header.count(mark) for line in lines):
        return False
    return bool(re.search(rb'"(?<=[\n%b]")(?:[^"\n]++|"")*+(?:\n|$)' % re.escape(mark), text))


def _lines(text: bytes, separator: str, quote: str | None, number: int = 1, skip_spaces: bool = True) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
    reader = csv.reader(
        chain(io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace"), [_END + separator + _END]),
        delimiter=separator,
        quotechar=quote,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=skip_spaces,
    )
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_END, _END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield number, cells
            number += 1
    raise InputError(f"Row {number} opens a quotation mark that never closes. Close or remove it.")


def _as_objects(text: bytes, separator: str, quote: str | None, width: int) -> Parsed:
    lines = dict(_lines(text, separator, quote))
    rows = np.array([cells for cells in lines.values() if len(cells) == width], object).reshape(-1, width)
    uneven = {number: cells for number, cells in lines.items() if len(cells) != width}
    return pd.DataFrame(rows, dtype=object, copy=False), uneven


def _as_arrow(text: bytes, separator: str, quote: str | None, width: int) -> Parsed:
    aside: dict[int, str] = {}
    try:
        table = _arrow_table(text, separator, quote, width, aside)
    except pa.ArrowInvalid as error:
        deque(_lines(text, separator, quote), maxlen=0)  # This names the row, if an open quote is the cause.
        raise InputError(f"Cannot read the text ({error}). Save it again.") from None
    # Arrow lets the end of the text close a quote.
    if quote and len(table) and text.endswith((quote + table[-1][-1].as_py().replace(quote, 2 * quote)).encode()):
        deque(_lines(text, separator, quote), maxlen=0)
    uneven = {number: next(_lines(row.encode(), separator, quote, number))[1] for number, row in aside.items()}
    return table.to_pandas(types_mapper=pd.ArrowDtype), uneven


def _arrow_table(text: bytes, separator: str, quote: str | None, width: int, aside: dict[int, str]) -> pa.Table:
    """The rows of another width are put `aside`."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        aside[row.number] = row.text
        return "skip"

    names = list(map(str, range(width)))
    block = min(max(_LONGEST_ROW, 4000 * width), 2**30)  # Each block costs time for each column.
    reading = arrow_csv.ReadOptions(block_size=block, column_names=names)
    parsing = arrow_csv.ParseOptions(delimiter=separator, quote_char=quote or False)
    parsing.newlines_in_values, parsing.ignore_empty_lines = bool(quote and quote.encode() in text), False
    as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    if len(text) > block:
        with suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(pa.BufferReader(text), reading, parsing, as_text)
    # Only on one thread does Arrow know the number of a row that does not fit.
    reading.use_threads, parsing.invalid_row_handler = False, set_aside
    return arrow_csv.read_csv(pa.BufferReader(text), reading, parsing, as_text)
