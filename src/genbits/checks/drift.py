"""Drift along a date: the latest rows are harder than a random split makes them look."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from genbits.arrays import Floats, Ints, Mask
from genbits.checks.columns import Columns, spread_out
from genbits.checks.counters import follow_order
from genbits.checks.findings import ALPHA, Finding
from genbits.checks.neighbours import Points, squared_distances, votes
from genbits.tables.names import words
from genbits.tables.roles import CLOCKS
from genbits.wording import percent, quoted

SAMPLE = 4000
EARLIEST, LATEST = 0.5, 0.2
"""The last fifth is as far from the first half as the next quarter is from the whole."""
LONGEST_DAYS = 25 * 365
"""Dates that span more, and are not in the file's order, are dates of birth or of building."""
MOST_CLOCKS = 3
REMEDY = "Give rows of one steady period, or pass --group none if new rows are like all of these, old and late alike."


def clocks(columns: Columns, keep: Collection[str]) -> Ints:
    """The columns that may say when each row was collected."""
    found = []
    for column in np.flatnonzero(columns.having("date", "design") & ~columns.named(keep)):
        times = columns.values[spread_out(len(columns)), column]
        times = times[~np.isnan(times)]
        in_order = follow_order(times[:, None])[0]
        if columns.roles[column] == "date":
            is_clock = in_order or (len(times) > 0 and np.ptp(times) < LONGEST_DAYS)
        else:
            is_clock = bool(CLOCKS & {*words(columns.names[column])}) and in_order
        if is_clock:
            found.append(column)
    return np.array(found[:MOST_CLOCKS], np.intp)


def check_drift(columns: Columns, labels: Ints, groups: Ints | None, clocks: Ints) -> Finding:
    """Stand-in learners are trained on the earlier rows and scored on the latest, and then split at random."""
    rows, rng = spread_out(len(columns), SAMPLE), np.random.default_rng(0)
    columns, labels = columns.rows(rows), np.unique(labels[rows], return_inverse=True)[1]
    points = columns.without(np.isin(np.arange(len(columns.names)), clocks)).points()
    units, teachers, judges = rows, np.ones(len(rows), bool), np.ones(len(rows), bool)
    if groups is not None:
        # Late rows are often of new subjects, so the random split must be of new subjects too.
        units = groups[rows]
        teachers = rng.permutation(groups.max() + 1)[units] % 2 == 0
        judges = ~teachers
    for clock in clocks:
        late, early = _latest(columns.values[:, clock]), _latest(-columns.values[:, clock], EARLIEST)
        drawn = rng.permutation(early := early & ~late)
        splits = [(drawn & teachers, ~drawn & judges), (early & teachers, late & judges)]
        for learner in (_voting, _linear) if all(side.any() for split in splits for side in split) else ():
            usual, future = (learner(points[on], labels[on], points[at]) != labels[at] for on, at in splits)
            if _rises(usual, future, np.concatenate([units[at] for _, at in splits]), ALPHA / (2 * len(clocks))):
                return _withheld(
                    columns.names[clock],
                    f"a simple model is wrong on {percent(usual.mean())} of random rows, but on about "
                    f"{percent(future.mean())} of the latest when it learns from the earlier ones. Expect a like rise",
                )
    return Finding("drift")


def check_losses_in_time(columns: Columns, losses: Floats, groups: Ints | None, clocks: Ints) -> Finding:
    """`losses` has a column for each model."""
    units = np.arange(len(losses)) if groups is None else groups
    for clock in clocks:
        late = _latest(columns.values[:, clock])
        for loss in losses.T if 0 < late.sum() < len(late) else ():
            earlier, future, alpha = loss[~late], loss[late], ALPHA / (losses.shape[1] * len(clocks))
            if _rises(earlier, future, np.concatenate([units[~late], units[late]]), alpha):
                change = f"the mean loss was {earlier.mean():.3g}, and is {future.mean():.3g} on the latest fifth"
                return _withheld(columns.names[clock], f"{change}. Expect at least that")
    return Finding("drift")


def _latest(times: Floats, share: float = LATEST) -> Mask:
    """The last `share` of the rows, with all that have the same time as the first of them."""
    return times >= np.nanquantile(times, 1 - share, method="higher")


def _rises(usual: NDArray[Any], future: NDArray[Any], units: Ints, alpha: float) -> bool:
    """A one-sided test of two means. `units` has the subject of each of the usual and then of the future losses."""
    both = np.concatenate([usual, future], dtype=float)
    weights = np.repeat([-1 / len(usual), 1 / len(future)], [len(usual), len(future)])
    by_unit = np.bincount(np.unique(units, return_inverse=True)[1], weights * (both - both.mean()))
    spread = max(both.std() * np.linalg.norm(weights), np.linalg.norm(by_unit))
    # Half a step of the count keeps the test cautious where errors are few.
    step = np.ptp(both) * (weights @ weights) / 2
    return bool(spread > 0 and ndtr(-(weights @ both - step) / spread) < alpha)


def _voting(points: Points, labels: Ints, queries: Points) -> Ints:
    return votes(squared_distances(queries, points), labels, labels.max() + 1).argmax(1)


def _linear(points: Points, labels: Ints, queries: Points) -> Ints:
    """Ridge regression, which sees through many useless columns as neighbours do not."""
    x = np.column_stack([points, np.ones(len(points))])
    truth = labels[:, None] == np.arange(labels.max() + 1)
    weights = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ truth)
    return (queries @ weights[:-1] + weights[-1]).argmax(1)


def _withheld(clock: str, change: str) -> Finding:
    return Finding("drift", "withheld", f"The rows drift along {quoted(clock)}: {change} on future rows. {REMEDY}")
