"""CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from genbits.wording import printable

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!\d*\.?\d*$))")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Text that would start a formula gets an apostrophe before it, which spreadsheets take to mean text."""

    def inert(cell: object) -> object:
        return "'" * bool(_FORMULA.match(cell)) + printable(cell) if isinstance(cell, str) else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in (header, *rows))
    return text.getvalue()
