"""Reads numbers as spreadsheets and people spell them: 1,234.5 or 1.234,5, 12%, $30, (7)."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genbits.cells import NO_NUMBER_WORDS, tidy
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
_DOTTED_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})?$"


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
    def marks(self) -> set[str]:
        """The marks that some cell can only be read with."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        return {mark for mark, only in (("point", point & ~comma), ("comma", comma & ~point)) if only.any()}


def with_numbers(frame: pd.DataFrame, separator: str, mark: DecimalMark | None) -> pd.DataFrame:
    """Turn text cells that are numbers into floats."""
    columns: dict[str, object] = {}
    readings = {}
    file_marks = set()
    for name, cells in frame.items():
        columns[name] = cells
        if pd.api.types.infer_dtype(cells) != "string":
            continue
        if (plain := _plain_numbers(cells)) is not None:
            columns[name] = plain
            file_marks |= {"point"} if (np.floor(plain) < plain).any() else set()
        elif (found := _readings(cells)) is not None:
            readings[name] = found
            file_marks |= set() if found.mostly_words else found.marks
    usual = mark or (file_marks.pop() if len(file_marks) == 1 else "point" if separator in ("", ",") else None)
    for name, found in readings.items():
        own = found.marks
        columns[name] = _values(found, mark or (own.pop() if len(own) == 1 else None if own else usual), frame[name])
    return pd.DataFrame(columns, frame.index)


def _plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """The quick way, for a column whose every number Python would read, and could read in no other way."""
    strings = pa.array(cells, pa.string(), from_pandas=True)
    strings = pc.if_else(pc.is_in(strings, pa.array(["", "NA"])), None, strings)
    try:
        values = strings.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    dotted = pc.any(pc.match_substring(strings, ".")).as_py()
    if dotted and pc.all(pc.match_substring_regex(strings, _DOTTED_THOUSANDS)).as_py():
        return None
    return values


def _readings(cells: pd.Series) -> _Readings | None:
    """None for a column with no number. One number is enough: a cell must read alike in every file."""
    codes, distinct = pd.factorize(cells.fillna("").to_numpy(object))
    texts = [tidy(cell) for cell in distinct]
    blank = np.array([text.casefold() in NO_NUMBER_WORDS for text in texts])
    point, comma = np.array([_both_ways(text) for text in _without_unit(texts, blank)]).T
    return None if np.isnan([point, comma]).all() else _Readings(codes, distinct, blank, point, comma)


def _without_unit(texts: list[str], blank: np.ndarray) -> list[str]:
    """Drop a unit that follows every one of many different numbers, as in '40.6 mm'."""
    filled = [text for text, empty in zip(texts, blank, strict=True) if not empty]
    if len(filled) > 10 and (first := _WITH_UNIT.fullmatch(filled[0])):
        matches = map(_WITH_UNIT.fullmatch, filled)
        if all(match and match[1] == first[1] for match in matches):
            return [text.removesuffix(first[1]).strip() for text in texts]
    return texts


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
