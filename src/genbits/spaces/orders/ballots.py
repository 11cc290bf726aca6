"""Reads voters' ballots. Each compares all pairs of its items, and is one independent unit."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genbits.agreement.curve import Floats
from genbits.agreement.halves import Positions
from genbits.cells import is_blank, is_empty
from genbits.errors import InputError
from genbits.groups import group_codes
from genbits.spaces.orders import columns
from genbits.spaces.orders.comparisons import Comparisons
from genbits.spaces.orders.sheet import Sheet, refuse_first, require_comparisons
from genbits.wording import counted, quoted

_COUNTS = ("count", "voters", "ballots", "frequency")
_NO_CHOICE = frozenset(["", "-", "na", "n/a", "nan", "skipped", "undervote", "overvote"])
_FEW_INCOMPLETE = 0.1


@dataclass(frozen=True)
class _Marks:
    """The voter gave the item that place, where lower is better. `rows` has a row of the table for each voter.

    On a `shortlist`, an item that is missing may have been rejected rather than never seen.
    """

    names: list[str]
    voters: Positions
    items: Positions
    places: Floats
    rows: Positions
    shortlist: bool


def read_ballots(sheet: Sheet, groups: Positions | None, first_unit: int) -> Comparisons:
    times = sheet.repeats(_COUNTS)
    if long := columns.voter_item_value(sheet):
        marks = _from_long(sheet, *long)
    elif columns.written_orders(sheet) or columns.place_columns(sheet) or len(columns.numeric_columns(sheet)) < 2:
        marks = _from_lists(sheet)
    else:
        marks = _from_numbers(sheet)
    if (twice := pd.Series(marks.voters * len(marks.names) + marks.items).duplicated().to_numpy()).any():
        row, name = (
            sheet.frame.index[marks.rows[marks.voters[twice.argmax()]]],
            marks.names[marks.items[twice.argmax()]],
        )
        raise InputError(f"The ballot in row {row} has {quoted(name)} twice. Keep one of the two.")
    marks = _with_unranked(sheet, marks)
    lengths = np.bincount(marks.voters, minlength=len(marks.rows))
    sheet.leave_out(np.isin(np.arange(len(sheet.frame)), marks.rows[lengths < 2]), "with fewer than two items")
    times = times[marks.rows] * (lengths > 1)
    require_comparisons((times * lengths * (lengths - 1.0) / 2).sum())
    if not times.any():
        raise InputError("No ballot has two items. Give a row a voter, with the items' ranks or their names in order.")

    voter = np.repeat(np.arange(len(lengths)), times)
    ballot, own = _runs((lengths.cumsum() - lengths)[voter], lengths[voter])
    later = lengths.cumsum()[voter][ballot] - own - 1
    mark, other = _runs(own + 1, later)
    by_voter = np.argsort(marks.voters, kind="stable")
    one, other, ballot = by_voter[own[mark]], by_voter[other], ballot[mark]
    outcomes = (marks.places[one] < marks.places[other]) + (marks.places[one] == marks.places[other]) / 2
    sheet.rows = marks.rows[voter[ballot]]
    units = first_unit + ballot if groups is None else groups[sheet.rows]
    return Comparisons.of(
        marks.names, marks.items[one], marks.items[other], outcomes, np.zeros(len(one), bool), units, True
    )


def _runs(starts: Positions, lengths: Positions) -> tuple[Positions, Positions]:
    """The ranges of these lengths from these starts, end to end: each number's range, and the number."""
    run = np.repeat(np.arange(len(starts)), lengths)
    return run, np.arange(len(run)) + (starts - lengths.cumsum() + lengths)[run]


def _with_unranked(sheet: Sheet, marks: _Marks) -> _Marks:
    lengths, items = np.bincount(marks.voters), len(np.unique(marks.items))
    cast, partial = np.flatnonzero(lengths), int(((lengths > 0) & (lengths < items)).sum())
    if sheet.layout.unranked == "last":
        require_comparisons(len(cast) * items * (items - 1) / 2)
        places = np.full((len(lengths), len(marks.names)), np.inf)
        places[marks.voters, marks.items] = marks.places
        voters, every = np.repeat(cast, items), np.tile(np.unique(marks.items), len(cast))
        return _Marks(marks.names, voters, every, places[voters, every], marks.rows, True)
    if partial and sheet.layout.unranked is None:
        if marks.shortlist and partial > _FEW_INCOMPLETE * len(cast):
            rarest = marks.names[pd.Series(marks.items).value_counts().idxmin()]
            raise InputError(
                f"{partial:,} of the {counted(len(cast), 'ballot')} leave items out, most often {quoted(rarest)}. If "
                "that is no misspelling, pass --unranked last where voters liked such items least, or --unranked "
                "unseen where they were not asked about them."
            )
        sheet.notes.append(f"On {counted(partial, 'ballot')}, items that were left out count as not seen.")
    return marks


def _from_numbers(sheet: Sheet) -> _Marks:
    """A column for each item, with its rank or its rating."""
    numeric = columns.numeric_columns(sheet)
    names, items = sheet.items(pd.Series(numeric, dtype=object))
    values = np.column_stack([sheet.numbers(name, "item") for name in numeric])
    ranked = columns.are_ranks(values)
    if sheet.layout.best is None and all(re.fullmatch(r"(column )?\d+", name) for name in numeric):
        raise InputError(
            "The columns have no names, so their numbers could be ranks or items. If a column is an item, pass "
            "--best low or --best high. If it is a place, name the columns 'choice 1', 'choice 2' and so on."
        )
    if sheet.layout.best is None and not ranked:
        raise InputError("The numbers are not ranks from 1, so say which are best: --best high or --best low.")
    voters, column = np.nonzero(~np.isnan(values))
    places = _places(sheet, values[voters, column], sheet.layout.best or "low")
    return _Marks(names, voters, items[column], places, np.arange(len(values)), ranked)


def _from_long(sheet: Sheet, voter: str, item: str, value: str) -> _Marks:
    who, what, values = sheet.take(voter, "voter"), sheet.take(item, "item"), sheet.numbers(value, "score")
    for cells in (who, what):
        refuse_first(cells, is_empty(cells), "is no name. Fill it in, or remove the row")
    voters, (names, items), given = group_codes(who, len(who)), sheet.items(what), ~np.isnan(values)
    sheet.leave_out(~given, "with no score")
    places = _places(sheet, values[given], sheet.layout.best or columns.best_end([value], like_ranks=True))
    return _Marks(names, voters[given], items[given], places, np.unique(voters, return_index=True)[1], False)


def _places(sheet: Sheet, values: Floats, best: str) -> Floats:
    sheet.direction = f"{best} numbers are best"
    return values if best == "low" else -values


def _from_lists(sheet: Sheet) -> _Marks:
    """Names from best to worst: a column for each place, or one column such as 'A > B = C'."""
    if sheet.layout.best:
        raise InputError("--best is for numbers, but these ballots list names from best to worst. Leave it out.")
    frame = sheet.frame.reset_index(drop=True)
    if written := columns.written_orders(sheet):
        sheet.take(written, "ballot")
        levels = frame[written].astype(object).fillna("").map(str).str.split(">").explode()
        cells = levels.set_axis([levels.index, levels.groupby(level=0).cumcount()]).str.split("=").explode()
    else:
        listing = columns.place_columns(sheet) or [name for name in sheet.free if not columns.names_rows(name)]
        sheet.roles |= dict.fromkeys(listing, "place")
        cells = frame[listing].astype(object).set_axis(range(len(listing)), axis=1).stack()
    cells = cells[~is_blank(cells, _NO_CHOICE)]
    names, items = sheet.items(cells)
    voters, places = (cells.index.get_level_values(level).to_numpy(int) for level in (0, 1))
    sheet.direction = "the first listed is best"
    return _Marks(names, voters, items, places.astype(float), np.arange(len(frame)), True)
