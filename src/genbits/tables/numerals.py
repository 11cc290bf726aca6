"""What a column's cells could be worth, as people spell numbers: 1,234.5 or 1.234,5, 12%, $30, (7), 40.6 mm."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from genbits.arrays import Floats, Ints, Mask
from genbits.tables.cells import NO_NUMBER_WORDS, is_nested, tidy, to_number

DecimalMark = Literal["point", "comma"]
SIGNS: dict[DecimalMark, str] = {"point": ".", "comma": ","}

_CURRENCY = r"(?:[$€£¥₹₩₽]|R\$|USD|EUR|GBP|CHF)"
_CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
_NUMERAL = re.compile(
    rf"(?P<bracket>\(?)(?P<sign>[+-]?) ?(?P<before>{_CURRENCY}?) ?(?P<late_sign>[+-]?)"
    r"(?P<digits>[\d.,][\d.,' \u2019]*(?:[eE][+-]?\d{1,3})?) ?"
    rf"(?:(?P<percent>%?)(?P<after>{_CURRENCY}?)\)?|(?P<unit>(?:[^\W\d]|°)[\w/°]{{0,9}}))"
)
_DIGITS = {
    mark: re.compile(
        rf"([1-9]\d{{0,2}}(?:[{group}' \u2019]\d{{2,3}})*[{group}' \u2019]\d{{3}}|\d*)(?:[{point}](\d*))?([eE].*)?"
    )
    for mark, point, group in (("point", ".", ","), ("comma", ",", "."))
}
# As ledgers write 8.90-. Without decimals, 65- is more often the open end of a range.
_MINUS_LAST = re.compile(r"\d[\d.,]*[.,]\d+-")
_MAY_BE_NUMERAL = rf"^(?:{_CURRENCY}|[^\pL\pN])*\pN(?:[eE][+-]?\pN|[^\pL:/-])*(?:-|[\pL°$][^\pZ:-]{{0,9}})?[\s\pZ]*$"
_MAY_START = r"^(?:[^A-Za-z]|R\$|USD|EUR|GBP|CHF)"  # Four times as quick, and enough for most ids.
_MAY_BE_THOUSANDS = r"^[+-]?(0|[1-9]\d{0,2}(\.\d{3})?)$"
_PADDED = re.compile(r"0[0-9]{4,}")
_GLANCE = 50
"""So many cells nearly always show that a column is no case for a test, which then need not run on all of it."""
_MANY_DAYS = 1000
"""Among so many dates some recur."""


@dataclass(frozen=True, eq=False)
class Numerals:
    """A column's distinct `cells`, with their values under each decimal mark (NaN if none) and their units.

    `codes` gives each row's cell. `words` marks the cells that are filled with something other than a number.
    """

    values: dict[DecimalMark, Floats]
    cells: NDArray[Any]
    units: NDArray[Any]
    words: Mask
    codes: Ints = field(repr=False)

    @cached_property
    def numbers(self) -> Mask:
        return ~(np.isnan(self.values["point"]) & np.isnan(self.values["comma"]))

    @cached_property
    def unclear(self) -> Mask:
        """The cells such as 1,234, whose value depends on the mark."""
        return np.abs(self.values["point"] - self.values["comma"]) > 0

    @cached_property
    def marks(self) -> set[DecimalMark]:
        """The marks that some cell can only be read with."""
        return {mark for mark in SIGNS if (self.numbers & np.isnan(self.values[other_mark(mark)])).any()}

    def under(self, mark: DecimalMark) -> Floats:
        """A cell that only the other mark can read is read with that."""
        return np.where(np.isnan(self.values[mark]), self.values[other_mark(mark)], self.values[mark])


def other_mark(mark: DecimalMark) -> DecimalMark:
    return "comma" if mark == "point" else "point"


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def plain_numbers(strings: pa.Array, mark: DecimalMark, columns: int = 1) -> Floats | None:
    """The quick way, for bare numbers that could be read in no other way. `strings` holds one column after another."""
    try:
        for part in (strings[:_GLANCE], strings):
            if mark == "comma":
                part = pc.replace_substring(pc.replace_substring(part, ".", "?"), ",", ".")
            if (pc.min(pc.binary_length(part)).as_py() or 0) <= len("NA"):
                part = pc.if_else(pc.or_(pc.equal(part, ""), pc.equal(part, "NA")), None, part)
            values = part.cast(pa.float64())
    except pa.ArrowInvalid:
        return None

    def matches(cells: pa.Array, pattern: str, blank: bool) -> Mask:
        return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(blank)).reshape(columns, -1)

    unclear = matches(part[:_GLANCE] if columns == 1 else part, _MAY_BE_THOUSANDS, True).all(1)
    if unclear.any() and pc.any(pc.match_substring(part, ".")).as_py():
        unclear &= matches(part, _MAY_BE_THOUSANDS, True).all(1) & matches(part, r"\.", False).any(1)
        if unclear.any():
            return None
    return values.to_numpy(zero_copy_only=False).reshape(columns, -1)


def as_decimals(rows: Any) -> Any:
    """With float32 numbers as a CSV file spells them: 0.1, and not 0.10000000149."""

    def widened(values: NDArray[Any]) -> Floats:
        return pa.array(values.ravel()).cast(pa.string()).cast(pa.float64()).to_numpy().reshape(values.shape)

    if not isinstance(rows, pd.DataFrame):
        return widened(rows) if rows.dtype == np.float32 else rows
    singles = [name for name, dtype in rows.dtypes.items() if dtype.name.lower() == "float32"]
    if not singles:
        return rows
    doubles = pd.DataFrame(widened(rows[singles].to_numpy(np.float32, na_value=np.nan)), rows.index, singles)
    return pd.concat([rows.drop(columns=singles), doubles], axis=1)[rows.columns]


def is_padded(cells: pd.Series) -> bool:
    """Whether whole numbers have zeros in front, as codes do. A time of day such as 0930 is shorter."""
    return any(isinstance(cell, str) and _PADDED.fullmatch(cell) for cell in cells.iloc[:_GLANCE].tolist())


def numerals_in(cells: pd.Series) -> Numerals | None:
    """None for a column with no number in its text. One is enough, since a cell must read alike in every file."""
    if is_nested(cells) or _has_only_names(cells):
        return None
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    only_text = pd.api.types.infer_dtype(distinct) == "string"
    spelled = distinct if only_text else distinct.astype(object).map(str, "ignore").astype(object)
    texts = pa.array(spelled, pa.large_string(), from_pandas=True).fill_null("")
    likely = np.flatnonzero(pc.match_substring_regex(texts, _MAY_BE_NUMERAL))
    parsed = [_numeral(cell) for cell in distinct[likely].tolist()]
    values, units = np.full((2, len(texts)), np.nan), np.full(len(texts), "", object)
    values[:, likely] = np.reshape([numeral[:2] for numeral in parsed], (-1, 2)).T
    units[likely] = [numeral[2] for numeral in parsed]
    if (unread := np.isnan(values).all(0)).all():
        return None
    blank = np.asarray(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), pa.array(NO_NUMBER_WORDS)))
    return Numerals({"point": values[0], "comma": values[1]}, distinct.to_numpy(object), units, unread & ~blank, codes)


def _has_only_names(cells: pd.Series) -> bool:
    """Listing the distinct cells takes long where all differ, as ids do."""
    if pd.api.types.infer_dtype(cells) != "string" or not cells.iloc[:_MANY_DAYS].is_unique:
        return False
    strings = pa.array(cells, from_pandas=True)
    return not all(pc.any(pc.match_substring_regex(strings, form)).as_py() for form in (_MAY_START, _MAY_BE_NUMERAL))


def _numeral(cell: object) -> tuple[float, float, str]:
    """The values under the point and the comma, and the unit."""
    if not isinstance(cell, str):
        return to_number(cell), to_number(cell), ""
    text = tidy(cell).replace("\N{MINUS SIGN}", "-")
    found = _NUMERAL.fullmatch(f"-{text[:-1]}" if _MINUS_LAST.fullmatch(text) else text)
    if not found or bool(found["bracket"]) != text.endswith(")"):
        return np.nan, np.nan, ""
    sign = "-" if found["bracket"] or "-" in (found["sign"], found["late_sign"]) else ""

    def value(mark: DecimalMark) -> float:
        parts = _DIGITS[mark].fullmatch(found["digits"].strip())
        if not parts or not (parts[1] or parts[2]):
            return np.nan
        exponent = int(parts[3][1:] if parts[3] else 0) - (2 if found["percent"] else 0)
        return float(f"{sign}{re.sub('[^0-9]', '', parts[1])}.{parts[2] or 0}e{exponent}")

    unit = found["unit"] or found["percent"] or found["before"] or found["after"]
    return value("point"), value("comma"), unit_key(unit)


def unit_key(unit: str) -> str:
    """1 day and 2 days have one unit, but 1 m and 2 ms have two."""
    return _CURRENCY_SIGNS.get(unit) or re.sub(r"(?<=[a-z]{3})s$", "", unit)
