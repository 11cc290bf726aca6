"""What each column of a table is. Every command asks here, and then decides which roles it can use."""

from collections import Counter
from typing import Literal

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Mask
from genbits.tables.cells import convert, is_blank, to_numbers
from genbits.tables.dates import DAY_IN_MS, looks_like_date, to_days
from genbits.tables.names import name_key, words
from genbits.tables.numerals import is_padded
from genbits.tables.spellings import MOST_CODES
from genbits.tables.texts import category_keys, word_sets

Role = Literal["number", "design", "date", "category", "code", "text", "id"]
"""A `design` column numbers the times or repeats of a study. A `code` names things that recur, such as patients or
shops, and an `id` names or counts the rows."""

CLOCKS = {"time", "times", "timepoint", "timestamp", "date", "year", "month", "week", "day", "hour", "minute"}
REPEATS = {"replicate", "rep", "repeat"}
DESIGN = CLOCKS | REPEATS | {"batch", "sample", "trial", "run", "session", "fold", "split", "seed", "iteration"}
SUBJECTS = {"subject", "patient", "participant", "user", "customer", "client", "person", "speaker"}

_IDS = {"id", "uuid", "guid", "identifier"} | {
    f"{thing}id" for thing in (*SUBJECTS, *DESIGN, "record", "order", "gene")
}
_CODES = {"code", "zip", "zip5", "zip9", "zipcode", "postal", "postcode", "postalcode", "plz", "fips", "phone", "sku"}
_NUMBERED = (
    SUBJECTS | DESIGN | {"account", "acct", "member", "employee", "student", "order", "invoice", "serial", "row"}
)
_NUMBERED |= {"policy", "ticket", "record", "case", "card", "reference", "ref", "roll", "item"}
CLASSES = {"label", "labels", "class", "target", "cluster", "group", "truth", "category", "type", "species"}
CLASSES |= {"pred", "predicted", "prediction", "true"}
_COUNTERS = {"index", "row", "rowid", "rownames", "rownumber", "no", "no.", "nr", "#", "level0", "...1"}
_COUNTERS |= {"column1", "name", "gene", "object", "item", "node", "probe"}

MOST_CATEGORIES = 500
MOST_CLASSES = 50
"""Whole numbers under a name such as `target` are amounts if they have more values."""
_SAMPLE = 50_000


def roles_of(frame: pd.DataFrame) -> dict[str, Role]:
    """For a table whose numbers are read. Values outrank names: a name only says what the values leave open."""
    top = frame.iloc[:50].select_dtypes("floating")
    values = top.to_numpy(float, na_value=np.nan)
    # Wide tables are mostly such columns, which need no closer look.
    measured = {name for name in top.columns[(np.floor(values) < values).any(0)] if not DESIGN & {*words(name)}}
    headless = "column 2" in frame
    roles: dict[str, Role] = {
        name: "number" if name in measured else role_of("" if headless and name == "column 1" else name, frame[name])
        for name in frame.columns
    }
    # A table has one or two counters. More columns that hold each number once are ranks.
    unnamed = [
        name for name in roles if roles[name] == "id" and not is_named_like_id(name) and frame[name].dtype.kind in "iuf"
    ]
    shuffled = [name for name in unnamed if not is_named_like_counter(name) and not frame[name].is_monotonic_increasing]
    return roles | dict.fromkeys(shuffled if len(shuffled) > 2 else (), "number")


def role_of(name: str, cells: pd.Series) -> Role:
    if cells.dtype.kind == "b" or isinstance(cells.dtype, pd.CategoricalDtype):
        return "category"
    if cells.dtype.kind == "M":
        return "date"
    if cells.dtype.kind in "iufm":
        return role_of_numbers(name, to_numbers(cells))
    sample = cells.iloc[:: len(cells) // _SAMPLE + 1]
    filled, numbers = ~is_blank(sample), to_numbers(sample)
    if is_padded(cells):
        return _of_names(Counter(category_keys(sample[filled], keep_case=False)))
    if _mostly(~np.isnan(numbers), filled, sample):
        return role_of_numbers(name, numbers)
    if _mostly(convert(sample, looks_like_date, False, bool), filled, sample):
        return "date"
    return _of_words(name, sample)


def role_of_numbers(name: str, numbers: Floats) -> Role:
    known, parts = numbers[np.isfinite(numbers)], words(name)
    if len(known) == 0:
        return "number"
    dated = ("date" in parts and "to" not in parts) or not (known[:_SAMPLE] % DAY_IN_MS).any()
    if dated and not np.isnan(to_days(pd.Series(known[:_SAMPLE]), None)).any():
        return "date"
    whole = bool((np.floor(known) == known).all())
    if whole and (_counts_rows(name, known, len(numbers)) or name_key(name).startswith("unnamed:")):
        return "id"
    if whole and is_named_like_id(name):
        return _of_names(Counter(known[:_SAMPLE].tolist()))
    if whole and CLASSES & {*parts} and {*parts} <= CLASSES | {"y"} and len(np.unique(known)) <= MOST_CLASSES:
        return "code"
    if DESIGN & {*parts} and ((whole and len(parts) == 1) or _is_scheduled(name, known)):
        return "design"
    return "number"


def is_named_like_counter(name: str) -> bool:
    return name_key(name) in _COUNTERS or name_key(name).startswith("unnamed:")


def is_named_like_id(name: str) -> bool:
    parts = [part for part in words(name) if not part.isdigit()] or [""]
    if {parts[0], parts[-1]} & _IDS or (len(parts) == 1 and parts[0] in SUBJECTS):
        return True
    if len(parts) == 2 and parts[0] in _NUMBERED and parts[1] in ("no", "nr", "num", "number"):
        return True
    return parts[-1] in _CODES and not {"of", "on", "per"} & {*parts}  # Lines of code are a measure.


def _counts_rows(name: str, numbers: Floats, rows: int) -> bool:
    """Whole numbers that all differ, and have a counter's name or fill the column with few gaps."""
    if any(len(np.unique(part)) < len(part) for part in (numbers[:1000], numbers)):
        return name_key(name) in ("column1", "rownames")  # Stacked tables repeat their index.
    # Eight measurements are consecutive once in 400 times. Rows that were held out or filtered leave gaps.
    consecutive = rows >= 8 and np.ptp(numbers) == rows - 1
    dense = rows >= 30 and np.ptp(numbers) < 1.6 * rows and numbers.min() <= 10
    return is_named_like_counter(name) or (len(numbers) == rows and bool(consecutive or dense))


def _is_scheduled(name: str, numbers: Floats) -> bool:
    """Whether the rows are in the order of these numbers, or have each equally often, as nothing measured does."""
    counts = np.unique(numbers, return_counts=True)[1]
    # A table may be sorted by a measurement such as `reaction_time`.
    in_order = words(name)[0] in DESIGN and (np.diff(numbers) >= 0).all()
    return len(counts) > 1 and bool(in_order or 1 < counts.min() == counts.max())


def _mostly(parsed: Mask, filled: Mask, cells: pd.Series) -> bool:
    """Whether the column is of the parsed kind, apart from a tenth of slips or a few code words."""
    others = filled & ~parsed
    if others.sum() <= 0.1 * filled.sum():
        return bool(parsed.any())
    return cells[others].nunique() <= MOST_CODES < cells[parsed].nunique()


def _is_varied(counts: Counter) -> bool:
    """Values with under five rows each teach a model little."""
    return len(counts) > 5 and len(counts) > 0.2 * counts.total()


def _of_names(counts: Counter) -> Role:
    return "id" if _is_varied(counts) else "code"


def _of_words(name: str, cells: pd.Series) -> Role:
    counts = Counter(category_keys(cells, keep_case=False))
    del counts[""]
    if {words(name)[0], words(name)[-1]} & _IDS:
        return _of_names(counts)
    sentences = sum(len(text.split()) for text in counts) > 4 * len(counts) and 1 in counts.values()
    if _is_varied(counts) or (len(counts) > 5 and sentences) or len(counts) > MOST_CATEGORIES:
        spaced = any(" " in text or not text.isascii() for text in counts)
        if spaced and sum(map(len, word_sets(cells))) >= 1.5 * counts.total():
            return "text"
        if len(counts) > 0.9 * counts.total():
            return "id"
    return "code" if words(name)[0] in DESIGN | SUBJECTS else "category"
