"""What calamine does not tell of a workbook, from the XML inside it."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def has_uncalculated_formulas(file: IO[bytes]) -> bool:
    """A script cannot work out the formulas that it writes, so it asks the spreadsheet to."""
    if not any(b'fullCalcOnLoad="1"' in part for part in _parts(file, r"xl/workbook\.xml")):
        return False
    return any(b"</f>" in part for part in _parts(file, r"xl/worksheets/[^/]*\.xml"))


def merged_in_opendocument(file: IO[bytes], sheet: str) -> Iterator[Merged]:
    if b"-spanned" not in (content := b"".join(_parts(file, r"content\.xml"))):
        return
    name, top = None, 0
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if (event, element.tag) == ("start", f"{_TABLE}table"):
            name, top = element.get(f"{_TABLE}name"), 0
        elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
            left = 0
            for cell in element if name == sheet else ():
                rows, columns = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
                if rows * columns > 1:
                    yield (top, left), (top + rows - 1, left + columns - 1)
                left += _number(cell, "columns-repeated")
            top += _number(element, "rows-repeated")
            element.clear()


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_TABLE}number-{of}", 1))


def _parts(file: IO[bytes], pattern: str) -> Iterator[bytes]:
    if zipfile.is_zipfile(file):
        archive = zipfile.ZipFile(file)
        yield from (archive.read(name) for name in archive.namelist() if re.fullmatch(pattern, name))
