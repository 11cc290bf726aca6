"""Reads numbers as spreadsheets and people spell them: 1,234.5 or 1.234,5, 12%, $30, (7)."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genbits.cells import NO_NUMBER_WORDS, convert, tidy, to_numbers
from genbits.errors import InputError
from genbits.wording import quoted

DecimalMark = Literal["point", "comma"]

_CURRENCY = r"(?:[$€£¥₹₩₽]|R\$|USD|EUR|GBP|CHF)"
_DRESSED = re.compile(
    rf"(\(?)([+-]?) ?{_CURRENCY}? ?([+-]?)([\d.,][\d.,' \u2019]*(?:[eE][+-]?\d{{1,3}})?) ?(%?){_CURRENCY}?\)?"
)
_SPELLINGS = {
    mark: re.compile(
        rf"([1-9]\d{{0,2}}(?:[{group}' \u2019]\d{{2,3}})*[{group}' \u2019]\d{{3}}|\d*)(?:[{point}](\d*))?([eE].*)?"
    )
    for mark, point, group in (("point", ".", ","), ("comma", ",", "."))
}
_WITH_UNIT = re.compile(r"[+-]?[\d.,]+ ?((?:[^\W\d]|°)[\w/°]{0,9})")
_COULD_BE_NUMBER = rf"^(?:{_CURRENCY}|[^\pL\pN])*\pN(?:{_CURRENCY}|[eE][+-]?\pN|[^\pL:/-])*$"
_DOTTED_THOUSANDS = r"^[+-]?(0|[1-9]\d{0,2}(\.\d{3})?)$"


@dataclass(frozen=True)
class _Readings:
    """A column's distinct cells, with their values under each decimal mark (NaN where there is none)."""

    codes: np.ndarray
    cells: np.ndarray
    blank: np.ndarray
    point: np.ndarray
    comma: np.ndarray

    @property
    def words(self) -> np.ndarray:
        return np.isnan(self.point) & np.isnan(self.comma) & ~self.blank

    @property
    def mostly_words(self) -> bool:
        return bool(2 * self.words.sum() > (~self.blank).sum())

    @property
    def marks(self) -> set[DecimalMark]:
        """The marks that some cell can only be read with."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        only: dict[DecimalMark, np.ndarray] = {"point": point & ~comma, "comma": comma & ~point}
        return {mark for mark, cells in only.items() if cells.any()}


def with_numbers(
    frame: pd.DataFrame, separator: str = ",", mark: DecimalMark | None = None, expected: DecimalMark | None = None
) -> tuple[pd.DataFrame, DecimalMark | None]:
    """Turn text cells that are numbers into floats, and say which decimal mark the table has, if it shows one.

    `mark` is the user's word. `expected` is the mark of an earlier table from the same source.
    """
    columns: dict[str, object] = {}
    readings = {}
    shown: set[DecimalMark] = set()
    for name, cells in frame.items():
        columns[name] = cells
        if pd.api.types.infer_dtype(cells) != "string":
            continue
        strings = pa.array(cells, pa.large_string(), from_pandas=True)
        if (plain := _plain_numbers(strings)) is not None:
            columns[name] = plain
            if (np.floor(plain) < plain).any():
                shown.add("point")
        elif (found := _readings(cells, strings)) is not None:
            readings[name] = found
            shown |= set() if found.mostly_words else found.marks
    table_mark = mark or (next(iter(shown)) if len(shown) == 1 else None)

    def column_mark(found: _Readings) -> DecimalMark | None:
        if found.marks:
            return next(iter(found.marks)) if len(found.marks) == 1 else None
        if table_mark or (shown and separator not in ("", ",")):
            return table_mark
        if separator == ";":
            return "comma" if expected == "comma" else None
        habitual = separator in ("", ",") or not any("," in cell for cell in found.cells)
        return "point" if habitual and expected != "comma" else None

    for name, found in readings.items():
        columns[name] = _values(found, mark or column_mark(found), frame[name])
    return pd.DataFrame(columns, frame.index), table_mark


def shared_unit(cells: pd.Series) -> str:
    """The unit that follows every one of many different numbers, as in '40.6 mm', or ''."""
    distinct = cells.dropna().unique().tolist()
    units = set()
    for text in map(tidy, distinct):
        if text.casefold() not in NO_NUMBER_WORDS:
            if not (match := _WITH_UNIT.fullmatch(text)):
                return ""
            units.add(match[1])
    return units.pop() if len(units) == 1 and len(distinct) > 10 else ""


def measures(cells: pd.Series, unit: str) -> np.ndarray:
    """The cells as floats, with or without `unit` after them, and NaN for all that are not numbers."""
    if not unit or cells.dtype.kind in "biuf":
        return to_numbers(cells)

    def value(cell: object) -> float:
        point, comma = _both_ways(tidy(cell).removesuffix(unit).strip())
        return comma if np.isnan(point) else point

    return convert(cells, value, np.nan, float)


def _plain_numbers(strings: pa.Array) -> np.ndarray | None:
    """The quick way, for a column whose every number Python would read, and could read in no other way."""
    strings = pc.if_else(pc.is_in(strings, pa.array(["", "NA"])), None, strings)
    try:
        values = strings.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    dotted = pc.any(pc.match_substring(strings, ".")).as_py()
    if dotted and pc.all(pc.match_substring_regex(strings, _DOTTED_THOUSANDS)).as_py():
        return None
    return values


def _readings(cells: pd.Series, strings: pa.Array) -> _Readings | None:
    """None for a column with no number. One number is enough: a cell must read alike in every file."""
    if not pc.any(pc.match_substring_regex(strings, _COULD_BE_NUMBER)).as_py():
        return None
    codes, distinct = pd.factorize(cells.fillna("").to_numpy(object))
    texts = [tidy(cell) for cell in distinct]
    blank = np.array([text.casefold() in NO_NUMBER_WORDS for text in texts])
    point, comma = np.array([_both_ways(text) for text in texts]).T
    return None if np.isnan([point, comma]).all() else _Readings(codes, distinct, blank, point, comma)


def _both_ways(text: str) -> tuple[float, float]:
    dressed = _DRESSED.fullmatch(text.replace("\N{MINUS SIGN}", "-"))
    if not dressed or bool(dressed[1]) != text.endswith(")"):
        return np.nan, np.nan
    sign = "-" if dressed[1] or "-" in (dressed[2], dressed[3]) else ""

    def value(mark: str) -> float:
        parts = _SPELLINGS[mark].fullmatch(dressed[4].strip())
        if not parts or not (parts[1] or parts[2]):
            return np.nan
        exponent = int(parts[3][1:] if parts[3] else 0) - (2 if dressed[5] else 0)
        return float(f"{sign}{re.sub('[^0-9]', '', parts[1])}.{parts[2] or 0}e{exponent}")

    return value("point"), value("comma")


def _values(found: _Readings, mark: str | None, cells: pd.Series) -> np.ndarray:
    unclear = np.abs(found.point - found.comma) > 0
    if mark is None and unclear.any() and not found.mostly_words:
        first = int(unclear[found.codes].argmax())
        raise InputError(
            f"In column {quoted(cells.name)}, row {cells.index[first]}, {quoted(cells.iloc[first])} could be "
            f"{found.point[found.codes[first]]:g} or {found.comma[found.codes[first]]:g}. "
            "Say which mark starts the decimals, with --decimal point or --decimal comma."
        )
    preferred, other = (found.comma, found.point) if mark == "comma" else (found.point, found.comma)
    values = np.where(np.isnan(preferred), other, preferred)
    return (np.where(np.isnan(values), found.cells, values) if found.words.any() else values)[found.codes]
