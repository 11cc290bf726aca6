"""Reads a long table, which has a row for each score of each item: `model, seed, accuracy` or `user, movie, rating`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.cells import refuse_first
from genbits.tables.groups import group_codes
from genbits.tables.rankings.columns import Columns, one_of, require_results
from genbits.tables.rankings.item_columns import rank_columns
from genbits.tables.rankings.records import Marks
from genbits.tables.rankings.vocabulary import COUNTS, MEASURES, PLACES, SUBJECTS, is_no_score, says, subject, words
from genbits.tables.roles import is_named_like_counter
from genbits.wording import listed, quoted

_FEWEST_QUESTIONS = 10
"""A column with fewer values that every item has once may as well name metrics or settings."""


class LongColumns(NamedTuple):
    """Rows that agree in all the `occasions` were scored together. The `repeats` tell apart an item's rows there."""

    item: str
    value: str
    occasions: list[str]
    repeats: list[str]


def find_long(columns: Columns) -> LongColumns | None:
    """None for a table with a row for each item or for each voter."""
    item, value, voter = (
        columns.given("item"),
        columns.given("value"),
        columns.given("voter") or columns.given("question"),
    )
    labels = [name for name in columns.labels if name not in (item, voter, value)]
    about = {kind: [name for name in labels if subject(name) == kind and columns.recurs(name)] for kind in SUBJECTS}
    # Repeats are numbered: the splits 'train' and 'test' are none.
    numbered = [name for name in about["repeat"] if columns.frame[name].head(99).astype(str).str.contains(r"\d").all()]
    group = [name for name, role in columns.roles.items() if role == "group"]
    occasions = [voter] if voter else about["voter"] + about["question"] or group or numbered or about["occasion"]
    repeats = [name for name in numbered if name not in occasions]
    item = item or _item_column(columns, [name for name in labels if name not in occasions + repeats], bool(occasions))
    if item is None or not (columns.recurs(item) or (voter and columns.options.item)):
        return None
    occasions = occasions or _crossed(columns, item, labels)
    values = (
        [value] if value else [name for name in columns.measured if name not in (item, voter) and not is_no_score(name)]
    )
    # A column such as 'latency' that is text is then refused by its cell.
    values = values or [name for name in labels if name != item and says(name, MEASURES)]
    if len(values) < 2:
        return LongColumns(item, values[0], occasions, repeats) if values else None
    # A column that merely recurs, such as the voters' city, does not make a table long.
    told_wide = columns.options.input in ("ballots", "questions") and subject(item) != "item"
    each_once = any(
        not columns.recurs(name) for name in [*labels, *occasions] if subject(name) in ("voter", "question")
    )
    if not columns.options.item and (told_wide or each_once or rank_columns(columns)):
        return None
    raise InputError(
        f"Each {quoted(item)} has several rows. To rank those, choose one of {listed(values)} with --value. "
        f"To rank these columns instead, pass --drop {quoted(item)} --input questions."
    )


def read_long(columns: Columns) -> Marks:
    require_results(len(columns.frame))
    long = find_long(columns)
    assert long is not None
    values, times = columns.numbers(long.value, "score", races=True), columns.counts(columns.given("count"))
    rows = np.flatnonzero(given := ~np.isnan(values))
    if not len(rows):
        raise InputError(f"Column {quoted(long.value)} has no numbers. Name the scores' column with --value.")
    columns.leave_out(~given, "with no score")
    for name in (long.item, *long.occasions, *long.repeats):
        columns.require_names(name, given, subject(name) or "item")
    names, items = columns.items(columns.take(long.item, "item")[given])
    sign = columns.sign(
        [long.value], like_ranks=values[rows].min() == 1 and not (values[np.isfinite(values)] % 0.5).any()
    )
    columns.direction = f"{'high' if sign > 0 else 'low'} {quoted(long.value)} is best"
    if not long.occasions:
        _refuse_hidden_occasions(columns, long)
        return Marks(names, items, rows, values[rows], times[rows], rows, sign, paired=False)

    options = columns.options
    kinds = {
        "question" if options.question else subject(name) or ("voter" if options.voter else "question")
        for name in long.occasions
    }
    # People have scales of their own, and races their own lengths. Benchmarks publish the mean.
    by_order = not kinds <= {"question", "repeat"} or {*words(long.value)} <= PLACES
    by_order = options.input == "ballots" if options.input else by_order
    occasions, first, means = _averaged(
        columns, long, rows, items, values[rows], "question" if kinds == {"question"} else "voter"
    )
    columns.unit = f"{' and '.join(map(quoted, long.occasions))} group"
    marks = Marks(names, items[first], occasions[first], means, times[rows[first]], rows[first], sign, by_order)
    if options.by == "order" or (by_order and not options.by):
        return marks
    if options.count:
        raise InputError(f"Each {quoted(long.occasions[0])} scores an item once. Leave out --count.")
    complete = np.count_nonzero(np.bincount(marks.items) > occasions.max())
    if complete >= max(2, len(names) / 2) or (kinds != {"repeat"} and options.input != "scores"):
        return marks
    columns.notes.append(f"Most items lack some {columns.unit}, so their scores were averaged as they are.")
    columns.unit = "row"
    return Marks(names, marks.items, marks.rows, means, marks.times, marks.rows, sign, paired=False)


def _crossed(columns: Columns, item: str, labels: list[str]) -> list[str]:
    """A column of any name with many values, on each of which every item has one result."""
    for name in labels:
        if name != item and columns.recurs(name) and not says(name, frozenset(["metric", "measure", "variable"])):
            count = columns.frame[name].nunique()
            complete = count * columns.frame[item].nunique() == len(columns.frame)
            if complete and count >= _FEWEST_QUESTIONS and not columns.frame.duplicated([item, name]).any():
                return [name]
    return []


def _item_column(columns: Columns, labels: list[str], has_occasions: bool) -> str | None:
    """By its name, or as the only one left. One that never recurs shows that the table has a row an item."""
    named = [name for name in labels if subject(name) == "item"]
    once = [name for name in labels if (name in named or words(name) == ("name",)) and not columns.recurs(name)]
    if once and not has_occasions:
        return None
    if named:
        return one_of([name for name in named if columns.recurs(name)] or named[:1], "item")
    others = [name for name in labels if not (is_named_like_counter(name) or words(name) in (("id",), ("timestamp",)))]
    found = [name for name in others if columns.recurs(name)] if has_occasions or len(others) == 1 else []
    if not found and has_occasions and any(says(name, MEASURES) for name in columns.measured):
        codes = (name for name in columns.measured if not says(name, MEASURES) and not is_no_score(name))
        found = [name for name in codes if not (columns.parsed(name) % 1 > 0).any()]
    return one_of(found, "item") if len(found) < 2 or len(columns.measured) == 1 else None


def _averaged(
    columns: Columns, long: LongColumns, rows: Ints, items: Ints, values: Floats, role: str
) -> tuple[Ints, Ints, Floats]:
    """Each row's occasion; and for each item on each occasion, its first row and its mean over the repeats."""

    def split(codes: Ints, names: list[str], role: str) -> Ints:
        for name in names:
            columns.roles.setdefault(name, role)
            codes = pd.factorize(codes * len(rows) + group_codes(columns.frame[name].iloc[rows], len(rows)))[0]
        return codes

    group = [name for name, role in columns.roles.items() if role == "group"]
    occasions = split(np.zeros(len(rows), np.intp), long.occasions + group, role)
    cells = pd.factorize(occasions * len(rows) + items)[0]
    runs = split(cells, long.repeats, "repeat")
    twice = pd.Series(runs).duplicated().to_numpy()
    for name in columns.free if twice.any() else ():
        if columns.recurs(name) and (columns.frame[name].iloc[rows].groupby(runs).nunique() > 1).any():
            complaint = (
                f"has a second score for one {listed(long.occasions)}, with another {quoted(name)}. Keep the rows of "
                f"one {quoted(name)}; or if they are mere repeats, --drop it to have them averaged"
            )
            refuse_first(columns.frame[long.item].iloc[rows], twice, complaint)
    first = np.unique(cells, return_index=True)[1]
    if len(first) < len(cells):
        over = listed(long.repeats) or "its rows"
        columns.notes.append(f"For each {listed(long.occasions)}, an item's scores were averaged over {over}.")
    return occasions, first, np.bincount(cells, values) / np.bincount(cells)


def _refuse_hidden_occasions(columns: Columns, long: LongColumns) -> None:
    """Rows count as independent only if no other column might tie them together, or count them."""
    for name in columns.free:
        if {*words(name)} <= COUNTS:
            raise InputError(
                f"If {quoted(name)} says how often each row occurred, pass it as --count. If not, --drop it."
            )
        if (
            columns.recurs(name)
            and columns.frame[name].groupby(columns.frame[long.item].to_numpy()).nunique().max() > 1
        ):
            raise InputError(
                f"Each {quoted(long.item)} has several rows. If {quoted(name)} says who or what gave each score, "
                "pass it as --voter or --question. If it does not matter, --drop it."
            )
