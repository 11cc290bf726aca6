"""Scores as leaderboards write them: 91.2 ± 0.3, 79.4 (0.8), **88.1**, 1:54.37, True, DNF."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Mask
from genbits.errors import InputError
from genbits.tables.cells import convert, key, tidy, to_numbers
from genbits.tables.table import Table

_SPREAD = re.compile(r"(?<=[\d%])\s*((±|\+/-)\s*[\d.,]+%?|[(\[][±\d\s.,%+/-]+[)\]])\s*$")
_STOPWATCH = re.compile(r"\s*(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)\s*", re.ASCII)
_NUMBER = re.compile(r"(?<![\d.])[+-]?\d*\.?\d+")
_TRUTHS = {"true": 1.0, "false": 0.0}
_UNFINISHED = frozenset(["dnf", "dns", "dnq", "dsq", "dq", "nc", "ret", "retired", "wd"])


def read_numbers(table: Table, name: str) -> tuple[Floats, str]:
    """NaN where a cell is no number, and the column's unit. A percentage stays as it was written."""
    cells = table.cells[name]
    if cells.dtype.kind in "biufm":
        return to_numbers(cells), ""
    bare = convert(cells, _bare, None, object)
    read = replace(table, cells=pd.DataFrame({name: bare}, cells.index))
    try:
        typed = read.data[name]
    except InputError:  # The other columns may show the decimal mark.
        read = replace(table, cells=table.cells.assign(**{name: bare}))
        typed = read.data[name]
    unit = read.spellings[name].unit if name in read.spellings else ""
    special = np.nan if typed.dtype.kind == "f" else convert(typed, _special, np.nan, float)
    values = np.where(np.isnan(special), to_numbers(typed), special)
    return (values * 100).round(12) if unit == "%" else values, unit


def is_unfinished(cells: pd.Series) -> Mask:
    if cells.dtype.kind in "biufm":
        return np.zeros(len(cells), bool)
    return convert(cells, lambda cell: key(cell) in _UNFINISHED, False, bool)


def are_truths(cells: pd.Series) -> bool:
    return cells.dtype.kind not in "iuf" and all(key(cell) in _TRUTHS or cell == "" for cell in cells.head(50).dropna())


def spreads_in(cells: pd.Series) -> Floats:
    """The two numbers in cells such as '+3/-4' and '[78, 82]', or one twice. A score before them is passed over."""

    def numbers(cell: object) -> list[float]:
        text = tidy(cell).replace("\N{MINUS SIGN}", "-")
        spread = _SPREAD.search(text)
        found = [float(number) for number in _NUMBER.findall((spread[1] if spread else text).replace("+/-", ""))]
        return [found[0], found[-1]] if len(found) in (1, 2) else [np.nan, np.nan]

    return np.array([numbers(cell) for cell in cells.tolist()])


def _bare(cell: object) -> object:
    return _SPREAD.sub("", cell.strip("* ")) if isinstance(cell, str) else cell


def _special(cell: object) -> float:
    """A truth, or a time as a stopwatch shows it, where 58:30 is less than 1:02:03."""
    if time := _STOPWATCH.fullmatch(str(cell)):
        return 3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3].replace(",", "."))
    return _TRUTHS.get(str(cell).strip().casefold(), np.nan)
