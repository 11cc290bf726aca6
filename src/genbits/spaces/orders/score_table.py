"""Reads a table with a row for each item, and columns of scores."""

import numpy as np
import pandas as pd

from genbits.errors import InputError
from genbits.spaces.orders.columns import ITEM_WORDS, are_ranks, best_end, numeric_columns, refuse_crosstab
from genbits.spaces.orders.names import words
from genbits.spaces.orders.scores import Scores
from genbits.spaces.orders.sheet import Sheet, refuse_first
from genbits.wording import listed

_NOT_SCORES = {"std", "stdev", "stddev", "sd", "se", "sem", "stderr", "deviation", "variance", "ci", "lower", "upper"}
_NOT_SCORES |= {"n", "count", "games", "matches", "played", "samples", "params", "parameters", "size"}


def read_scores(sheet: Sheet) -> Scores:
    numeric = numeric_columns(sheet)
    columns = [name for name in numeric if not _NOT_SCORES & {*words(name)}]
    if not columns:
        raise InputError("No column holds scores. Give a column of names, and columns of numbers.")
    if others := [name for name in numeric if name not in columns]:
        sheet.notes.append(f"Not scores, by their names: {listed(others)}. To use one, rename it.")
    labels = [name for name in sheet.free if name not in numeric]
    labels.sort(key=lambda name: (not ITEM_WORDS & {*words(name)}, "name" not in words(name)))
    named_rows = sheet.frame.index.dtype.kind == "O" or not labels
    cells = sheet.frame.index.to_series() if named_rows else sheet.take(labels[0], "item")
    names, items = sheet.items(cells)
    refuse_crosstab(columns, names)
    values = np.column_stack([sheet.numbers(name, "score") for name in columns])
    scored = np.isfinite(values).sum(1) > 0
    refuse_first(cells, scored & (items < 0), "names no item. Fill it in, or remove the row")
    twice = "is there twice. Give each item one row, or if rows are comparisons name --left and --right"
    refuse_first(cells, pd.Series(items).duplicated().to_numpy() & (items >= 0), twice)
    sheet.leave_out(~scored, "with no score")
    best = sheet.layout.best or best_end(columns, are_ranks(values.T))
    sheet.direction = f"{best} numbers are best"
    order, sign = np.flatnonzero(scored)[items[scored].argsort()], 1 if best == "high" else -1
    return Scores([names[item] for item in items[order]], sign * values[order], sign)
