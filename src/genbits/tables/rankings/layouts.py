"""The forms that a table of results can have, and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from genbits.errors import InputError
from genbits.tables.groups import as_column
from genbits.tables.rankings.ballots import settled
from genbits.tables.rankings.columns import MOST_COLUMNS, Columns
from genbits.tables.rankings.comparisons import find_sides, read_comparisons, read_totals, total_columns
from genbits.tables.rankings.crosstab import is_crosstab, read_crosstab
from genbits.tables.rankings.estimates import has_estimates, read_estimates
from genbits.tables.rankings.item_columns import rank_columns, read_item_columns
from genbits.tables.rankings.item_rows import read_league, read_scores, record_columns
from genbits.tables.rankings.lists import place_columns, read_lists, written_orders
from genbits.tables.rankings.long import find_long, read_long
from genbits.tables.rankings.options import RankingOptions
from genbits.tables.rankings.periods import within_dates
from genbits.tables.rankings.records import Marks, Records
from genbits.tables.rankings.vocabulary import MEASURES, SUBJECTS, says, series, subject
from genbits.tables.table import as_table, is_independent
from genbits.wording import counted, listed, quoted

_MEASUREMENTS = MEASURES | {"first", "second", "a", "b", "x", "y", "1", "2", "test", "retest", "before", "after"}


@dataclass(frozen=True)
class Layout:
    """`inputs` are the values of --input that allow it, and `options` those of `_OWN_OPTIONS` that it takes."""

    description: str
    inputs: str
    options: str
    fits: Callable[[Columns], object]
    read: Callable[[Columns], Records]


def _rows_are(columns: Columns) -> str | None:
    """In a table of numbers: "items", "occasions" such as voters and runs, or None if it does not show."""
    options, scores = columns.options, columns.scores
    if options.input:
        return "items" if options.input == "scores" else "occasions"
    if options.voter or options.question:
        return "occasions" if len(scores) > 1 else None
    labels = [str(getattr(columns.table.special.get("id"), "name", "")), *columns.labels]
    if any(name.endswith("s:") and subject(name) == "item" for name in labels):
        return "occasions"  # A corner such as 'Models:' introduces the header.
    about, numbered = set(map(subject, labels)), series(scores)
    runs = numbered and says(numbered[0], SUBJECTS["repeat"])
    if options.item or options.value or runs or (scores and "item" in about):
        return "items"
    if (about & {"voter", "question", "repeat"} and len(scores) > 1) or rank_columns(columns):
        return "occasions"
    # Two columns under names of their own, beside rows that have none, may be two items.
    anonymous = not columns.labels and "id" not in columns.table.special
    told = not anonymous or all(name.isdecimal() or says(name, _MEASUREMENTS) for name in scores)
    return "items" if numbered or (1 <= len(scores) <= 2 and len(columns.labels) <= 1 and told) else None


def _has_sides(columns: Columns) -> bool:
    return bool(columns.options.input or find_sides(columns))


def _has_lists(columns: Columns) -> bool:
    return bool(place_columns(columns) or (columns.options.input == "ballots" and len(columns.measured) < 2))


def _has_item_rows(columns: Columns) -> bool:
    return _rows_are(columns) == "items"


def _has_item_columns(columns: Columns) -> bool:
    return _rows_are(columns) == "occasions"


_SIDES, _BALLOTS = "left right advantage neutral covariates count", "voter count unranked by"
LAYOUTS = (
    Layout("a square table of wins", "comparisons", "", is_crosstab, read_crosstab),
    Layout("totals for each pair", "comparisons", f"{_SIDES} wins", total_columns, read_totals),
    Layout("a comparison in each row", "comparisons", f"{_SIDES} winner scores verdicts", _has_sides, read_comparisons),
    Layout("scores with their errors", "estimates", "item value error interval size", has_estimates, read_estimates),
    Layout("a ballot in each row", "ballots", _BALLOTS, written_orders, read_lists),
    Layout("a league table", "scores", "item", record_columns, read_league),
    Layout("a result in each row", "scores ballots questions", f"{_BALLOTS} item question value", find_long, read_long),
    Layout("a ballot in each row", "ballots", _BALLOTS, _has_lists, read_lists),
    Layout("an item in each row", "scores", "item value unranked by", _has_item_rows, read_scores),
    Layout("an item in each column", "ballots questions", f"{_BALLOTS} question", _has_item_columns, read_item_columns),
)
"""The first that fits is taken: each is a special case of those after it, or has nothing in common with them."""
_OWN_OPTIONS = sorted({option for layout in LAYOUTS for option in layout.options.split()})


def read_ranking(given: Any, options: RankingOptions, groups: Any) -> tuple[Records, Columns]:
    """The records in a table, and what reading it left: its columns' roles, notes, and any column of `groups`."""
    columns = _opened(given, options, groups)
    used = {option for option in _OWN_OPTIONS if getattr(options, option)}
    allowed = [layout for layout in LAYOUTS if options.input in (None, *layout.inputs.split())]
    for layout in allowed:
        if used <= {*layout.options.split()} and layout.fits(columns):
            records, columns.layout = layout.read(columns), layout.description
            return settled(columns, records) if isinstance(records, Marks) else records, columns
    plain = Columns(columns.table, RankingOptions(options.input))
    if (found := next((layout for layout in allowed if layout.fits(plain)), None)) and used - {*found.options.split()}:
        option = min(used - {*found.options.split()})
        kinds = sorted({layout.inputs.split()[0] for layout in LAYOUTS if option in layout.options.split()})
        raise InputError(
            f"--{option} is for {' and '.join(kinds)}, but this table has {found.description}. "
            "Leave it out, or pass --input."
        )
    # Naming the rows' column leaves the other columns checked, where --input vouches for them.
    label = next((quoted(name) for name in columns.labels if not columns.recurs(name)), None)
    items, questions = (f"--item {label}", f"--question {label}") if label else ("--input scores", "--input questions")
    raise InputError(
        f"The columns {listed(columns.free, 12)} do not show what a row is. If it is an item with its scores, pass "
        f"{items}. If the columns are the items, pass {questions} where a row is a question or a data set, or --input "
        "ballots where it is a voter. For one result, name --item, --value, and --question or --voter. "
        "For a comparison, name --left, --right, and --winner or --scores."
    )


def _opened(given: Any, options: RankingOptions, groups: Any) -> Columns:
    table = as_table(given)
    try:
        table = table if table.is_frame else as_table(pd.DataFrame(table.cells))
    except (ValueError, TypeError):
        raise InputError(
            "Give a DataFrame, or an array or list with a row for each comparison, voter or item."
        ) from None
    if table.cells.empty:
        raise InputError("The table has no rows or no columns. Give some.")
    if table.cells.shape[1] > MOST_COLUMNS:
        raise InputError(f"The table has over {MOST_COLUMNS:,} columns. Give a row for each result instead.")
    table, group = table.split_off(groups, "group")
    roles, notes = {}, []
    if group is not None and not is_independent(group):
        if len(cells := as_column(group, "groups")) != len(table.cells):
            raise InputError(f"There are {len(table.cells):,} rows but {len(cells):,} groups. Give one group a row.")
        name = str(getattr(group, "name", None) or "group")
        table, roles = replace(table, cells=table.cells.assign(**{name: cells.array})), {name: "group"}
    if options.since is not None or options.until is not None:
        date, kept = within_dates(Columns(table, options))
        notes = [f"Kept the {kept.sum():,} of {counted(len(kept), 'row')} within the dates."]
        table, roles = table.rows(kept), {date: "date"} | roles
    columns = Columns(table, options)
    columns.roles, columns.notes, columns.independent = columns.roles | roles, notes, is_independent(group)
    for name in (name for name, role in roles.items() if role == "group"):
        columns.require_names(name, True, "group")
    return columns
