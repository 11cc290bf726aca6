"""Reads a leaderboard that has each item's score with its standard error or its interval."""

import re

import numpy as np
from scipy.special import ndtri, stdtrit

from genbits.arrays import Floats
from genbits.errors import InputError
from genbits.tables.cells import is_number, refuse_first
from genbits.tables.rankings.columns import Columns, one_of
from genbits.tables.rankings.item_rows import row_items
from genbits.tables.rankings.records import Estimated
from genbits.tables.rankings.vocabulary import (
    COUNTS,
    ENDS,
    MEASURES,
    PLACES,
    is_no_score,
    says,
    subject,
    word_set,
    words,
)
from genbits.tables.rankings.written import spreads_in
from genbits.wording import listed, quoted

_ERRORS, _DEVIATIONS = word_set("se sem stderr stderror"), word_set("std sd stdev stddev")
_INTERVALS = word_set("ci interval moe")
_ENDS = ENDS | _INTERVALS
_ABOUT_ERRORS = _ERRORS | _DEVIATIONS | _ENDS | word_set("standard error err confidence bound q")
_TAIL = re.compile(r"(^|_)[qp]_?\d{2,3}$|\d ?%$", re.IGNORECASE)
_SIZES = ("n", "count", "runs", "seeds", "nruns", "nseeds", "samples", "nsamples")
_MOST_ENDS = 40
"""More columns such as q10 and q11 are questions, and no quantiles."""
_Z = float(ndtri(0.975))


def has_estimates(columns: Columns) -> bool:
    options = columns.options
    if options.input == "estimates" or options.error or options.interval or options.size:
        return True
    named = {name: subject(name) for name in columns.labels if subject(name) not in (None, "occasion")}
    if any(columns.recurs(name) == (kind == "item") for name, kind in named.items()):
        return False  # Its rows are not items.
    summarised = len(_scores(columns)) == 1 and _deviations(columns) and columns.usual("size", _SIZES)
    return bool(_uncertainties(columns) or summarised)


def read_estimates(columns: Columns) -> Estimated:
    value, doubts = _chosen(columns)
    names, items = row_items(columns)
    values, ends = columns.numbers(value, "score"), None
    if doubts and (columns.options.interval or len(doubts) == 2 or _is_interval(columns, doubts[0])):
        ends = _ends(columns, values, doubts)
        errors = (ends[1] - ends[0]) / 2 / ndtri((1 + (level := _level(doubts))) / 2)
        ends = ends if level == 0.95 else None
        columns.notes.append(f"The interval in {listed(doubts)} was taken to be one of {level:.0%}.")
    else:
        errors = _standard_errors(columns, values, doubts[0] if doubts else None)
    columns.leave_out(np.isnan(values), "with no score")
    rows = np.flatnonzero(~np.isnan(values))
    refuse_first(
        columns.frame[value], ~np.isnan(values) & ~(errors >= 0), "has no error. Fill it in, or remove the row"
    )
    if not errors[rows].any():
        raise InputError(f"No score in {quoted(value)} has any error. Name their column with --error or --interval.")
    sign = columns.sign([value])
    columns.direction, columns.unit = f"{'high' if sign > 0 else 'low'} {quoted(value)} is best", "score"
    return Estimated(
        names, items[rows], values[rows], errors[rows], None if ends is None else ends[:, rows], rows, sign
    )


def _chosen(columns: Columns) -> tuple[str, list[str]]:
    """The column of scores, and those of their uncertainty."""
    options, value = columns.options, columns.given("value")
    given = [columns.find(name, "interval") for name in options.interval or ()]
    given += [columns.find(options.error, "error")] if options.error else []
    choices = [given] if given else _uncertainties(columns) or [[name] for name in _deviations(columns)] or [[]]
    scores = [value] if value else [name for name in _scores(columns) if name not in given] or given
    if value and len(choices) > 1:
        choices = [doubts for doubts in choices if _stem(doubts) and _stem(doubts) <= {*words(value)}] or choices
    if len(choices) > 1:
        option = "error" if len(choices[0]) == 1 and not _is_interval(columns, choices[0][0]) else "interval"
        raise InputError(
            f"Several scores come with their errors: {listed(','.join(doubts) for doubts in choices)}. Choose one of "
            f"{listed(scores)} with --value, and its own with --{option}. To rank by their mean, pass --input scores."
        )
    doubts = choices[0]
    tests = (
        lambda name: len(doubts) == 2 and _lies_between(columns, name, doubts),
        lambda name: _stem(doubts) and _stem(doubts) <= {*words(name)},
        lambda name: says(name, MEASURES),
    )
    for test in tests:
        scores = [name for name in scores if test(name)] or scores
    if (value := one_of(scores, "value")) is None or not (doubts or options.size):
        raise InputError("Name the scores with --value, and their uncertainty with --error, --interval or --size.")
    return value, doubts


def _scores(columns: Columns) -> list[str]:
    others = PLACES | COUNTS | _ERRORS | _ENDS
    named = (name for name in columns.measured if name != columns.options.size and not _TAIL.search(name))
    return [name for name in named if not is_no_score(name) and not says(name, others) and not _is_error(name)]


def _uncertainties(columns: Columns) -> list[list[str]]:
    """Each pair of an interval's ends; or else each column of standard errors; or else each with a whole interval."""
    ends = [name for name in columns.measured if (says(name, _ENDS) or _TAIL.search(name)) and not says(name, PLACES)]
    ends = ends if len(ends) <= _MOST_ENDS else []
    pairs = [[one, other] for one in ends for other in ends if one != other and _stem([one]) == _stem([other])]
    scores = _scores(columns) if pairs else []
    pairs = [pair for pair in pairs if any(_lies_between(columns, name, pair) for name in scores)]
    plain = set(columns.scores)
    errors = [[name] for name in columns.measured if _is_error(name) and not (says(name, _ERRORS) and name in plain)]
    return (
        pairs
        or errors
        or [
            [name] for name in columns.free if _is_interval(columns, name) and not (is_no_score(name) and name in plain)
        ]
    )


def _deviations(columns: Columns) -> list[str]:
    return [name for name in columns.measured if says(name, _DEVIATIONS)]


def _is_error(name: str) -> bool:
    return says(name, _ERRORS) or (says(name, _DEVIATIONS | {"standard"}) and says(name, word_set("error err")))


def _is_interval(columns: Columns, name: str) -> bool:
    return says(name, _INTERVALS) and not columns.options.error


def _stem(doubts: list[str]) -> set[str]:
    """What it is the uncertainty of: 'math' for 'math_se'."""
    return {word for name in doubts for word in words(name) if not word.isdecimal()} - _ABOUT_ERRORS


def _lies_between(columns: Columns, name: str, ends: list[str]) -> bool:
    """A bootstrap's interval may just miss its own score now and then."""
    score, (low, high) = columns.parsed(name), map(columns.parsed, ends)
    return bool(((score < low) | (score > high)).mean() < 0.1 and (low < high).any())


def _ends(columns: Columns, values: Floats, doubts: list[str]) -> Floats:
    if len(doubts) == 2:
        ends = np.array([columns.numbers(name, "interval") for name in doubts])
    else:
        columns.roles.setdefault(doubts[0], "interval")
        ends = np.sort(spreads_in(columns.frame[doubts[0]]), axis=1).T
    missed = (values < ends[0]) | (values > ends[1])
    if missed.mean() < 0.1:
        return ends
    if len(doubts) == 2:
        refuse_first(columns.frame[doubts[0]], missed, "is no lower end for its score. Give --interval LOW,HIGH")
    return values + np.abs(ends) * [[-1], [1]]  # They are distances from the score.


def _level(doubts: list[str]) -> float:
    """As in 'q05' and 'q95', '2.5%' and '97.5%', or 'ci_90'. It is 95% unless the names say otherwise."""

    def share(name: str) -> float:
        digits = (re.findall(r"\d+(?:\.\d+)?", name) or ["nan"])[-1]
        return float(digits) / (1000 if len(digits) == 3 and digits.isdecimal() else 100)

    low, high = share(doubts[0]), share(doubts[-1])
    level = round(high - low if abs(low + high - 1) < 1e-9 else high if low == high else np.nan, 3)
    return level if 0.5 <= level < 1 else 0.95


def _standard_errors(columns: Columns, values: Floats, name: str | None) -> Floats:
    sizes = _sizes(columns, expected=name is not None and not _is_error(name) and not columns.options.error)
    if name is None:
        assert sizes is not None
        whole = 100 if np.nanmax(values) > 1 else 1
        if np.nanmin(values) < 0 or np.nanmax(values) > 100:
            raise InputError("--size alone is for shares or percentages. Name the scores' deviation with --error too.")
        # Agresti and Coull's two more successes and failures leave a perfect score some doubt.
        shares = (sizes * values / whole + 2) / (sizes + 4)
        return whole * np.sqrt(shares * (1 - shares) / (sizes + 4))
    errors = spreads_in(columns.frame[name])[:, 0] if name in columns.roles else columns.numbers(name, "error")
    if sizes is None:
        return errors
    columns.notes.append(f"{quoted(name)} was taken as the standard deviation of the results behind each score.")
    return errors / np.sqrt(sizes) * stdtrit(sizes - 1, 0.975) / _Z  # A few results only roughly show their spread.


def _sizes(columns: Columns, expected: bool) -> Floats | None:
    size = columns.options.size
    if size is None and not expected:
        return None
    if is_number(size) and str(size) not in columns.frame:
        return np.full(len(columns.frame), float(str(size)))
    if (name := columns.usual("size", _SIZES)) is None:
        raise InputError("A standard deviation needs --size, the number of results behind it.")
    return columns.counts(name, "size").astype(float)
