"""Settles whether only the order of each occasion's numbers counts, and what a ballot says of items that it omits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genbits.errors import InputError
from genbits.tables.rankings.columns import Columns, require_results
from genbits.tables.rankings.records import Marks
from genbits.wording import counted, quoted

_FEW_INCOMPLETE = 0.1
"""Up to this share of incomplete ballots, it hardly matters what they mean."""


def settled(columns: Columns, marks: Marks) -> Marks:
    options, unfinished = columns.options, np.isinf(marks.values)
    by_order = options.by == "order" if options.by else marks.by_order or bool(unfinished.any() or options.unranked)
    if by_order and not marks.paired:
        raise InputError("Ranking by order needs results that were scored together. Name their --voter or --question.")
    if not by_order and (unfinished.any() or options.unranked):
        raise InputError("An item that comes last without a number has no mean. Pass --by order.")
    if unfinished.any():
        columns.notes.append(f"Those who did not finish, {counted(int(unfinished.sum()), 'time')}, come last there.")
    marks = replace(marks, by_order=by_order, values=np.where(unfinished, -marks.sign * np.inf, marks.values))
    return _completed(columns, marks) if by_order else marks


def _completed(columns: Columns, marks: Marks) -> Marks:
    _, first, ballots, lengths = np.unique(marks.occasions, return_index=True, return_inverse=True, return_counts=True)
    listed = np.unique(marks.items)
    if columns.options.unranked == "last":
        require_results(len(first) * len(listed))
        values = np.full((len(first), len(marks.names)), -marks.sign * np.inf)
        values[ballots, marks.items] = marks.values
        own, items = first.repeat(len(listed)), np.tile(listed, len(first))
        return replace(marks.at(own), items=items, values=values[ballots[own], items])
    partial = int((lengths < len(listed)).sum())
    if partial and columns.options.unranked is None:
        if marks.shortlists and partial > _FEW_INCOMPLETE * len(first) and (np.ptp(lengths) or not _were_dealt(marks)):
            rarest = marks.names[pd.Series(marks.items).value_counts().idxmin()]
            raise InputError(
                f"{partial:,} of the {counted(len(first), 'ballot')} leave items out, most often {quoted(rarest)}. If "
                "that is no misspelling, pass --unranked last where voters liked such items least, or --unranked "
                "unseen where they were not asked about them."
            )
        columns.notes.append(f"On {counted(partial, 'ballot')}, items that were left out count as not seen.")
    if (lengths < 2).all():
        raise InputError("No ballot has two items. Give a row per voter, with the items' ranks or names in order.")
    columns.leave_out(np.isin(np.arange(len(columns.frame)), marks.rows[first[lengths < 2]]), "with only one item")
    return marks.at(lengths[ballots] > 1)


def _were_dealt(marks: Marks) -> bool:
    """Whether ballots of one length plainly hold what voters were shown, since well-placed items are on no more.

    Where voters list their favourites, an item's log odds of being listed grow at least as fast as those of its
    winning a pair. A quarter of that slope, less two standard errors, is far below.
    """
    listed = np.bincount(marks.items, marks.times)
    ballots = pd.Series(marks.sign * marks.values).groupby(marks.occasions)
    length = len(marks.items) / ballots.ngroups
    won = np.bincount(marks.items, marks.times * (ballots.rank() - 1) / max(length - 1, 1))
    winning = np.log((won + 1) / (listed - won + 1))[listed > 0]
    listing = np.log((listed + 1) / (listed.sum() / length - listed + 1))[listed > 0]
    if len(winning) < 5 or not np.ptp(winning):
        return False
    from scipy.stats import linregress  # Slow to load, and only short lists need it.

    line = linregress(winning, listing)
    return bool(line.slope + 2 * np.nan_to_num(line.stderr) < 0.25)
