"""The rows below a table that are no data: footnotes, totals and other statistics."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from genbits.files.header import HEAD, NUMERIC
from genbits.tables.cells import tidy
from genbits.wording import counted

_MOST_ROWS = 10  # More are likelier to be data.
_FEWEST_SUMMED = 5  # Fewer small numbers may add up to the next by chance.
_MARKED = re.compile(r"\s*((sources?|notes?|quelle)\s*:|[*©†#])", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\W*", re.IGNORECASE)
_ALSO_PEOPLE = {"Max", "Min"}  # Alone in the last row, they may just tie with the best or the worst.
_STATISTICS = {
    "": [pd.Series.sum],
    "mean|average|avg|mittelwert": [pd.Series.mean],
    r"s\W?d|std?\W*dev|std|standard deviation": [pd.Series.std, lambda values: values.std(ddof=0)],
    "sem?|standard error": [pd.Series.sem],
    "median": [pd.Series.median],
    "min(imum)?": [pd.Series.min],
    "max(imum)?": [pd.Series.max],
    "n|count": [pd.Series.count],
}
"""By the word that labels their row, if any does."""


def without_footnotes(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Footnotes have a few words in one cell each. A gap or a mark sets them off from rows that are fuller."""
    last = cells.iloc[-_MOST_ROWS - 1 :].to_numpy(object)[::-1]
    count = next((back for back, row in enumerate(last) if not _is_remark(row)), 0)
    if not count or cells.shape[1] < 2:
        return cells
    set_off = cells.index[-count] - cells.index[-count - 1] > 1 or _MARKED.match("".join(last[count - 1]))
    if not set_off or any(map(_is_remark, cells.iloc[:-count][:HEAD].to_numpy(object))):
        return cells
    notes.append(f"Left out {counted(count, 'row')} below the table, from row {cells.index[-count]} on.")
    return cells.iloc[:-count]


def without_summaries(cells: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    last = cells.iloc[max(2, len(cells) - _MOST_ROWS) :].to_numpy(object)
    for count in range(len(last), 0, -1):
        body = cells.iloc[:-count]
        if count == 1 and _ALSO_PEOPLE & {*last[-1]}:
            break
        if all(_sums_up(row, body, names) for row in last[-count:]):
            notes += [f"Left out row {row}, which holds totals or other statistics." for row in cells.index[-count:]]
            return body
    return cells


def _is_remark(row: Iterable[str]) -> bool:
    filled = list(filter(str.strip, row))
    return len(filled) == 1 and len(filled[0].split()) > 1


def _sums_up(row: np.ndarray, body: pd.DataFrame, names: list[str]) -> bool:
    """Average may also be a grade, so the first columns' numbers must bear any word but Total out."""
    words = [(j, tidy(cell)) for j, cell in enumerate(row[:HEAD]) if cell.strip() and not NUMERIC.fullmatch(cell)]
    column, word = words[0] if words else (0, "")
    total = _TOTAL.fullmatch(word)
    ways = next((ways for name, ways in _STATISTICS.items() if re.fullmatch(rf"({name})\.?:?", word.lower())), [])
    # A matrix has each name in its header too.
    if len(words) > 1 or not (total or ways) or (word and (word in names or (body.iloc[:, column] == word).any())):
        return False
    stated = {j: cell.strip() for j, cell in enumerate(row[:20]) if re.fullmatch(r"\s*-?\d+([.,]\d+)?\s*", cell)}
    if total or not stated or not (word or _could_be_sums(stated, body)):
        return bool(total)
    return any(all(_rounds_to(way(_numbers(body.iloc[:, j])), cell) for j, cell in stated.items()) for way in ways)


def _could_be_sums(stated: dict[int, str], body: pd.DataFrame) -> bool:
    """The first rows nearly always show that they are not, which saves adding up all."""
    tops = ((_numbers(body.iloc[:HEAD, j]), float(cell.replace(",", "."))) for j, cell in stated.items())
    return all(value > top.max() and (top > 0).sum() >= _FEWEST_SUMMED for top, value in tops)


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.astype(object).str.replace(",", "."), errors="coerce")


def _rounds_to(value: float, cell: str) -> bool:
    whole, _, decimals = cell.replace(",", ".").partition(".")
    return bool(np.isclose(value, float(f"{whole}.{decimals}"), rtol=1e-9, atol=0.51 * 10.0 ** -len(decimals)))
