"""What a table's cells mean, however they were typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Floats, Mask
from genbits.errors import InputError
from genbits.wording import quoted

MISSING_WORDS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "?"])
"""These mean "no value" in any column."""
NO_NUMBER_WORDS = MISSING_WORDS | {"none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}", "missing", "nat"}
NO_NUMBER_WORDS |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
"""These mean "no value" among numbers or dates, but may well name a class."""

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?", re.ASCII | re.IGNORECASE)
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", re.ASCII)


def tidy(cell: object) -> str:
    """The cell's text without stray spaces or variant forms of the same characters."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).replace("\0", "").split())


def as_text(cell: object) -> str:
    """A name or label as it was typed: a column of floats gives 7, not 7.0."""
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def is_number(cell: object) -> bool:
    return bool(_NUMBER.fullmatch(tidy(cell)))


def key(cell: object, keep_case: bool = False) -> str:
    """One spelling for all the ways to type a category: ' Yes.' and 'YES', or 7, '07' and '7.0'."""
    text = tidy(cell)
    if _NUMBER.fullmatch(text) and abs(number := float(text)) < 2**53:
        return repr(number + 0.0).removesuffix(".0")
    text = text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text
    return text if keep_case else text.casefold()


def code_key(cell: object, keep_case: bool = False) -> str:
    """As `key`, for names and labels: there 1.1 and 1.10 differ, and so do 7 and 07."""
    return re.sub(r"(?<=\d)\.0+$", "", tidy(cell)) if is_number(cell) else key(cell, keep_case)


def case_clash(cells: Iterable[object]) -> list[str]:
    """Short codes that differ only in case, such as 'Aa' and 'AA'. There, case may carry the meaning."""
    spellings = defaultdict(set)
    for cell in cells:
        if len(folded := key(cell)) <= 2 and folded not in ("no", "ok", "na"):
            spellings[folded].add(key(cell, keep_case=True))
    return next((sorted(group) for group in spellings.values() if len(group) > 1), [])


def is_nested(cells: pd.Series) -> bool:
    """Whether any cell is a list or a record, as Parquet allows."""
    return cells.dtype.kind == "O" and any(
        issubclass(kind, list | np.ndarray | set | dict) for kind in set(map(type, cells.to_numpy(object)))
    )


def nested_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if dtype.kind == "O" and is_nested(frame[name])]


def refuse_nested(frame: pd.DataFrame) -> None:
    if nested := nested_columns(frame):
        raise InputError(
            f"Column {quoted(nested[0])} has lists or records in its cells. Spread them over columns, or --drop it."
        )


def convert(cells: pd.Series, function: Callable[[object], object], blank: object, dtype: type) -> NDArray:
    """Apply `function` once to each distinct cell. Empty cells give `blank`."""
    codes, distinct = pd.factorize(cells)
    return np.array([*map(function, distinct.tolist()), blank], dtype)[codes]


def is_blank(cells: pd.Series, words: frozenset[str] = NO_NUMBER_WORDS) -> Mask:
    if cells.dtype.kind in "biufMm":
        return cells.isna().to_numpy()
    return convert(cells, lambda cell: tidy(cell).casefold() in words, True, bool)


def is_empty(cells: pd.Series) -> Mask:
    """For columns of names, where NA may be somebody."""
    return is_blank(cells, frozenset([""]))


def to_numbers(cells: pd.Series) -> Floats:
    """The cells as floats, with NaN for all that are not numbers. Times such as 14:35 become seconds."""
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(float, na_value=np.nan)
    return convert(cells, to_number, np.nan, float)


def to_number(cell: object) -> float:
    text = tidy(cell).replace("\N{MINUS SIGN}", "-")
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3] or 0)
    infinite = text.lstrip("+-").lower() in ("inf", "infinity")
    return float(text) if infinite or _NUMBER.fullmatch(text) else np.nan


def refuse_first(cells: pd.Series, bad: Mask, complaint: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = "" if pd.isna(cells.iloc[row]) else as_text(cells.iloc[row])
        raise InputError(f"In column {quoted(cells.name)}, row {cells.index[row]}, {quoted(cell)} {complaint}.")


def holds_numbers(cells: pd.Series) -> bool:
    return bool(2 * (~np.isnan(to_numbers(cells))).sum() > (~is_blank(cells)).sum())


def strict_numbers(frame: pd.DataFrame) -> Floats:
    """A matrix with NaN for the empty cells. Any other cell that is no number is refused."""
    texts = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]
    numbers = {name: to_numbers(frame[name]) for name in texts}
    for name, values in numbers.items():
        refuse_first(frame[name], np.isnan(values) & ~is_blank(frame[name]), "is no number. Correct or empty that cell")
    frame = frame.assign(**numbers)
    return frame.to_numpy(np.float32 if set(frame.dtypes) == {np.dtype("f4")} else float, na_value=np.nan)
