"""Reads a square table that counts how often each row's item beat each column's."""

import numpy as np

from genbits.errors import InputError
from genbits.tables.cells import is_nested, refuse_first
from genbits.tables.names import places
from genbits.tables.rankings.columns import Columns
from genbits.tables.rankings.item_rows import row_items
from genbits.tables.rankings.records import Pairs


def is_crosstab(columns: Columns) -> bool:
    """Whether a column's cells all name other columns. Totals or remarks may stand beside those."""
    frame = columns.frame
    ends = (columns.table.special.get("id", frame.iloc[:, 0]), frame.iloc[:, -1])
    texts = (rows for rows in ends if rows.dtype.kind not in "biuf" and not is_nested(rows) and rows.is_unique)
    return 2 < len(frame) <= frame.shape[1] and any((places(rows, columns.free) >= 0).all() for rows in texts)


def read_crosstab(columns: Columns) -> Pairs:
    if not columns.options.input:
        raise InputError(
            "The rows and the columns name the same items. If a cell counts its row's wins over its column, pass "
            "--input comparisons. Otherwise list the results under the columns winner, loser and count."
        )
    names, items = row_items(columns)
    headings = [columns.free[position] for position in places(names, columns.free)]
    wins = np.nan_to_num(np.column_stack([columns.numbers(name, "loser") for name in headings]))
    wins[np.arange(len(items)), items] = 0
    for name, counts in zip(headings, wins.T, strict=True):
        refuse_first(columns.frame[name], (counts < 0) | (counts % 1 > 0), "is no count. Give whole numbers of wins")
    rows, losers = np.nonzero(wins)
    if not len(rows):
        raise InputError("No cell counts a win. Fill them in.")
    return Pairs(
        names, items[rows], losers, np.ones(len(rows)), wins[rows, losers].clip(max=2**40).astype(np.intp), {}, rows
    )
