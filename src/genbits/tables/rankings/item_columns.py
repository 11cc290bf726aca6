"""Reads a table with a column for each item, and a row for each voter, question or run."""

import re

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from genbits.arrays import Floats, Ints, Mask
from genbits.errors import InputError
from genbits.tables.cells import convert
from genbits.tables.names import name_key
from genbits.tables.rankings.columns import Columns, require_items
from genbits.tables.rankings.lists import BALLOT_COUNTS
from genbits.tables.rankings.records import Marks
from genbits.tables.rankings.vocabulary import (
    AVERAGES,
    COUNTS,
    HIGH,
    LOW,
    WON,
    is_no_score,
    is_summary,
    is_trait,
    says,
    subject,
    words,
)
from genbits.wording import listed, quoted

_FEWEST_TO_TELL = 5
"""With fewer rows, some of the columns run 1, 2, 3 by chance."""
_MOST_TRIED = 30
_MOSTLY_UNTIED = 0.7
"""Ratings on a short scale can look like ranks, but tie far more often."""
_LONGEST_SCALE = 100


def rank_columns(columns: Columns) -> list[str]:
    """The columns across which each row runs 1, 2, 3 and so on, whatever other numbers stand beside them."""
    values = {name: columns.parsed(name)[:200] for name in columns.measured}
    choices = [list(values), plain := [name for name in values if not is_trait(name)]]
    if len(columns.frame) >= _FEWEST_TO_TELL:
        fitting = [name for name in plain if np.mean((values[name] < 1) | (values[name] > len(plain))) < 0.1]
        fewer = [[name for name in fitting if name != odd] for odd in fitting if len(fitting) <= _MOST_TRIED]
        choices += [names for names in (fitting, *fewer) if len(names) > 2]
    # A code of 1 or 2 beside the ranks passes for a tie on every ballot, so the fewest ties are likeliest.
    untied = [_untied(np.transpose([values[name] for name in names])) if len(names) > 1 else 0 for names in choices]
    return choices[np.argmax(np.round(untied, 1))] if max(untied) > _MOSTLY_UNTIED else []


def are_ranks(values: Floats) -> bool:
    """Whether nearly every row runs 1, 2, 3 and so on, but for a few ties."""
    return _untied(values) > _MOSTLY_UNTIED


def read_item_columns(columns: Columns) -> Marks:
    require_items(len(columns.measured) // 2)  # Before the slow look at each. Hardly half of them are no items.
    options, times = columns.options, columns.counts(columns.usual("count", BALLOT_COUNTS))
    named = columns.given("voter") or columns.given("question")
    kinds = {name: subject(name) for name in ([named] if named else columns.labels)}
    about = {*kinds.values(), subject(getattr(columns.table.special.get("id"), "name", ""))}
    if named:
        columns.take(named, "voter" if options.voter else "question")
    ranks = rank_columns(columns)
    chosen = _items_among(columns, ranks)
    names, items = columns.items(pd.Series(chosen, dtype=object))
    if len(names) < len(chosen):
        raise InputError("Two columns name the same item. Give each item one column.")
    values = np.column_stack([columns.numbers(name, "item", races=True) for name in chosen])
    if len({columns.symbols[name] for name in chosen}) > 1:
        raise InputError(f"{listed(chosen)} are not all in one unit. Write them alike, or --drop what is no item.")
    values[summary_rows(columns)] = np.nan
    sign = _sign(columns, chosen, values, bool(ranks))
    voters = options.input == "ballots" or "voter" in about or (options.voter and not about & {"question", "repeat"})
    by_order = bool(ranks or voters) and options.input != "questions" and not options.question
    columns.direction, columns.unit = (
        f"{'high' if sign > 0 else 'low'} numbers are best",
        "voter" if by_order else "row",
    )
    questions = [name for name, kind in kinds.items() if kind == "question" and columns.recurs(name)]
    rows = np.arange(len(values))
    if questions and "repeat" in about and not by_order:
        values, rows = _averaged(columns, questions, values)
    row, column = np.nonzero(~np.isnan(values))
    return Marks(
        names,
        items[column],
        row,
        values[row, column],
        times[rows[row]],
        rows[row],
        sign,
        by_order,
        shortlists=bool(ranks),
    )


def summary_rows(columns: Columns) -> Mask:
    """Those with a name such as 'Average' or 'Wins', which are left out."""

    def sums_up(cell: object) -> bool:
        text = str(cell)[:40]
        return name_key(text) in WON - {"w"} or (is_summary(text) and says(text, AVERAGES | {"rank"}))

    names = columns.table.special.get("id", columns.frame.iloc[:, 0])
    rows = convert(names, sums_up, False, bool) if names.dtype.kind not in "biuf" else np.zeros(len(names), bool)
    columns.leave_out(rows, "with a summary of the others")
    return rows


def _sign(columns: Columns, chosen: list[str], values: Floats, ranks: bool) -> int:
    """The columns are named for the items, so mostly only the numbers can show which are best."""
    if columns.options.best:
        return 1 if columns.options.best == "high" else -1
    if all(re.fullmatch(r"(column )?\d+", name) for name in chosen):
        raise InputError(
            "The columns have no names, so their numbers could be ranks or items. If a column is an item, pass "
            "--best low or --best high. If it is a place, name the columns 'choice 1', 'choice 2' and so on."
        )
    if ranks:
        return -1
    if all(says(name, HIGH | LOW) and len(words(name)) > 1 for name in chosen):  # Such as lasso_rmse and ridge_rmse.
        return columns.sign(chosen)
    known = values[np.isfinite(values)]
    # Losses are negated so that high ones are best.
    if not (known.max() < 0 or np.isin(known, (0, 1)).all() or _reach_perfection(known)):
        raise InputError(
            "Say which numbers are best: --best high or --best low. High suits accuracies, and low suits errors."
        )
    columns.notes.append("The numbers look like scores, so high ones were taken as best. If not, pass --best low.")
    return 1


def _reach_perfection(values: Floats) -> bool:
    """Accuracies and errors of 0.8 look alike. But accuracies stop at exactly 1 or 100, more often than by rounding."""
    if (top := values.max()) not in (1, 100) or values.min() < 0 or np.median(values) <= top / 2:
        return False
    step = np.diff(np.unique(values)).min(initial=top) / top
    by_rounding = step * (values > 0.8 * top).sum() / 0.2
    return bool(pdtrc((values == top).sum() - 1, by_rounding) < 0.01)


def _averaged(columns: Columns, questions: list[str], values: Floats) -> tuple[Floats, Ints]:
    """The mean of each question's repeats, and its first row."""
    codes = pd.MultiIndex.from_arrays([columns.take(name, "question") for name in questions]).factorize()[0]
    columns.unit = f"{' and '.join(map(quoted, questions))} group"
    columns.notes.append(f"For each {listed(questions)}, scores were averaged over its rows.")
    return pd.DataFrame(values).groupby(codes).mean().to_numpy(), np.unique(codes, return_index=True)[1]


def _items_among(columns: Columns, ranks: list[str]) -> list[str]:
    """The columns of numbers that are not about the voter, as an age is, nor about another column, as its spread is."""
    sizes = {words(name): np.nanmedian(np.abs(columns.parsed(name))) for name in columns.measured}

    def is_item(name: str) -> bool:
        own = words(name)
        spread = is_no_score(name) and 2 * sizes[own] < max(sizes.get(own[:-1], 0), sizes.get(own[1:], 0))
        return not (is_trait(name) or spread or (is_summary(name) and says(name, AVERAGES)))

    items = ranks or list(filter(is_item, columns.measured))
    if len(items) < 2:
        raise InputError(f"Fewer than two of {listed(columns.free)} are items. Give a column for each item.")
    others, odd = [name for name in columns.measured if name not in items], [] if ranks else _off_scale(columns, items)
    if counts := [name for name in others + odd if says(name, COUNTS)]:
        raise InputError(
            f"If {quoted(counts[0])} says how many cast each ballot, pass it as --count. If not, --drop it."
        )
    if odd and not columns.options.input:
        raise InputError(
            f"The numbers in {listed(odd)} are far off the scale of the other columns. --drop any column that is no "
            "item. If all are items, pass --input questions for their mean or --input ballots for their order."
        )
    if odd:
        columns.notes.append(f"Ranked as items, though far off the others' scale: {listed(odd)}.")
    if others:
        reason = "the other columns hold whole rankings" if ranks else "their names describe the rows"
        columns.notes.append(f"Not items, since {reason}: {listed(others)}.")
    return items


def _off_scale(columns: Columns, names: list[str]) -> list[str]:
    """Those that mostly lie far from the other columns' numbers, or hold whole numbers among fractions."""
    values = np.transpose([columns.parsed(name) for name in names])
    lows, middles, highs = np.nanquantile(values, [0, 0.5, 1], axis=0)
    low, high = np.quantile([lows, highs], 0.5, axis=1, method="lower")
    whole = ~(values % 1 > 0).any(0) & (highs > lows)
    # Ratings may leave the ends of a five-point scale unused.
    reach = max(high - low, abs(high), 5 if whole.mean() >= 0.5 else 0)
    odd = (np.abs(middles - middles.clip(low, high)) > reach) & (high <= _LONGEST_SCALE)
    odd |= whole & (highs > 1) & (whole.mean() < 0.5) & (len(values) >= _FEWEST_TO_TELL)
    return [name for name, off in zip(names, odd, strict=True) if off]


def _untied(values: Floats) -> float:
    """The share of the numbers that their row does not repeat; or 0, unless nine rows in ten are rankings."""
    from scipy.stats import rankdata  # Slow to load, and contests do without.

    given = ~np.isnan(values)
    ways = [rankdata(values, way, axis=1, nan_policy="omit") for way in ("dense", "min", "average")]
    rankings = np.any([((ranks == values) | ~given).all(1) for ranks in ways], 0)
    return float(np.nan_to_num(ways[0]).max(1).sum() / given.sum()) if given.any() and rankings.mean() >= 0.9 else 0.0
