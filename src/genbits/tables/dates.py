"""Dates as people write them."""

import re
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd
from dateutil import parser as date_parser

from genbits.arrays import Floats
from genbits.errors import InputError
from genbits.tables.cells import convert, key, tidy, to_number
from genbits.wording import quoted

DateOrder = Literal["day-first", "month-first"]

# 1.8.14 is a version, and 01.08.14 a date.
_YEAR_LAST = re.compile(r"^(?!(?:\d\.\d\d?|\d\d\.\d)\.\d\d(?!\d))(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d{2})(?![\d.-])")
_YEAR_FIRST = re.compile(r"^(1[6-9]|2[0-2])\d\d(([-/.])\d{1,2}\3\d{1,2}(?!\d)|-[01]\d$)")
_ISO = r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?"
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_WEEK = re.compile(r"^\d{4}-W[0-5]\d(-[1-7])?$")
_SERIAL_DAYS = (10_000, 70_000)  # From 1927 to 2091, as a spreadsheet counts.
DAY_IN_MS = 86_400_000
_MILLISECONDS = (3e11, 5e12)  # From 1979 to 2128, as pandas writes times in JSON. At midnight any year will do.
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W.*\d\d", re.IGNORECASE)


def looks_like_date(cell: object) -> bool:
    text = tidy(cell)
    return len(text) <= 40 and any(form.search(text) for form in (_YEAR_FIRST, _YEAR_LAST, _WEEK, _MONTH_NAME))


def date_order(cells: pd.Series, expected: DateOrder | None) -> DateOrder | None:
    """Which of day and month comes first: the `expected` order, unless the column plainly has the other."""
    if cells.dtype.kind == "M" or _all_iso(cells):
        return expected
    dates = [match for cell in cells.dropna().unique().tolist() if (match := _YEAR_LAST.match(tidy(cell)))]
    day_first = [date.string for date in dates if int(date[1]) > 12 >= int(date[3])]
    month_first = [date.string for date in dates if int(date[3]) > 12 >= int(date[1])]
    unclear = [date.string for date in dates if 12 >= int(date[1]) != int(date[3]) <= 12]
    if day_first and month_first:
        raise InputError(
            f"Column {quoted(cells.name)} has the day first in {quoted(day_first[0])} but the month first in "
            f"{quoted(month_first[0])}. Write all its dates one way, or drop the column."
        )
    telling = day_first or month_first
    shown: DateOrder | None = "day-first" if day_first else "month-first" if month_first else expected
    # Three in five dates show their order, so a rare one that goes against the expected order may be a slip.
    slip = expected not in (None, shown) and len(telling) < max(2, len(unclear) / 3)
    if unclear and (shown is None or slip):
        raise InputError(
            f"In column {quoted(cells.name)}, {quoted(unclear[0])} could have the day or the month first. "
            "Say which with --date-order day-first or --date-order month-first."
        )
    return shown


def to_days(cells: pd.Series, order: DateOrder | None) -> Floats:
    """Days since 1970 by the local clock, with NaN for all cells that are not dates.

    Serial numbers, milliseconds since 1970 and 20240131 count as dates here, though they look like none.
    """
    epoch = datetime(1970, 1, 1)
    if _all_iso(cells):
        cells = pd.to_datetime(cells, format="ISO8601", errors="coerce")
    if cells.dtype.kind == "M":
        return ((cells.dt.tz_localize(None) - epoch) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)

    def days(cell: object) -> float:
        text = key(cell, keep_case=True)
        try:
            if _SERIAL_DAYS[0] <= (number := to_number(text)) <= _SERIAL_DAYS[1]:
                return number - 25_569  # Spreadsheets count from the end of 1899.
            if _MILLISECONDS[0] <= number <= _MILLISECONDS[1] or (number and number % DAY_IN_MS == 0):
                return number / DAY_IN_MS
            if _COMPACT.fullmatch(text):
                text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
            if _WEEK.fullmatch(text):
                return (datetime.fromisoformat(text) - epoch).days
            if not looks_like_date(text):
                return np.nan
            day_first = order == "day-first" and bool(_YEAR_LAST.match(text))
            moment = date_parser.parse(text, default=epoch, dayfirst=day_first, ignoretz=True)
        except (ValueError, OverflowError):
            return np.nan
        return (moment - epoch).total_seconds() / 86_400

    return convert(cells, days, np.nan, float)


def _all_iso(cells: pd.Series) -> bool:
    """Whether pandas can read the column as it is, which is far quicker than reading it cell by cell."""
    if pd.api.types.infer_dtype(cells) != "string":
        return False
    return bool(cells.dropna().astype("str").str.fullmatch(f"(?:{_ISO}|NA|)").all())
