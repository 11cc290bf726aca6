"""How much of a ranking is real?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genbits.agreement.curve import CapacityCurve
from genbits.arrays import Floats
from genbits.errors import InputError, require_count, require_jobs, require_seed
from genbits.logspace import LN2
from genbits.progress import Progress, silent
from genbits.spaces.orders.capacity import order_curve, pair_costs
from genbits.spaces.orders.comparisons import Comparisons
from genbits.tables.dates import DateOrder
from genbits.tables.rankings.covariates import ADVANTAGE
from genbits.tables.rankings.options import RankingOptions
from genbits.tasks.calls import task
from genbits.tasks.rank.evidence import Reading, read
from genbits.tasks.rank.leaderboard import leaderboard
from genbits.tasks.rank.measures import critical_difference, data_needed, score_columns, separate_ranks
from genbits.tasks.rank.remarks import remarks
from genbits.tasks.rank.result import RankResult
from genbits.tasks.rank.subjects import found_subjects, likely_groups
from genbits.tasks.threads import thread_count
from genbits.wording import quoted

_PLACE_COLUMNS = ["name", "rank", "low", "high", "tier", "provisional"]
_FIRST_COLUMNS = [*_PLACE_COLUMNS, "score", "standard_error", "probability_first", "observations"]
_MOST_CELLS = 10**8


@task("first", "second", "groups")
def rank(
    first: Any,
    second: Any = None,
    *,
    input: str | None = None,
    left: str | None = None,
    right: str | None = None,
    winner: str | None = None,
    scores: Sequence[str] | None = None,
    wins: Sequence[str] | None = None,
    verdicts: Mapping[Any, Any] | None = None,
    covariates: Sequence[str] | None = None,
    item: str | None = None,
    voter: str | None = None,
    question: str | None = None,
    value: str | None = None,
    error: str | None = None,
    interval: Sequence[str] | None = None,
    size: int | str | None = None,
    by: str | None = None,
    count: str | None = None,
    best: str | None = None,
    unranked: str | None = None,
    groups: str | ArrayLike | None = None,
    advantage: bool = False,
    neutral: str | None = None,
    date: str | None = None,
    since: object = None,
    until: object = None,
    date_order: DateOrder | None = None,
    top_k: int = 3,
    capacity: bool = True,
    deals: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> RankResult:
    """Rank items, with a 95% interval for each rank, tiers, and the bits of the order that would repeat.

    Args:
        first, second: Tables with a row for each comparison, voter or item. Two are pooled for the ranks, and
            their capacity is the bits on which they agree.
        input: "comparisons", "ballots", "scores", "questions" or "estimates", where the columns do not show it.
        left, right, winner, scores: The columns of a comparison's two sides, and of its verdict or its two scores.
        wins: The columns that count the left side's wins, the right side's, and any ties.
        verdicts: What cells mean: "left", "right", "tie", "skip", or the left side's share of the win.
        covariates: What else sways a comparison: columns with the left side's lead, or names such as "length" that
            stand for two columns, `length_a` and `length_b`.
        item, value: The columns of what is ranked, and of its score.
        voter, question: The column of who gave a score, where only each voter's order counts; or of the question,
            data set or seed, where the mean counts.
        error, interval: The column of a score's standard error; or the one or two columns of its 95% interval.
        size: The number of results behind each score, or its column. `error` is then their standard deviation, and
            without one the scores are shares or percentages.
        by: "mean" or "order": whether results count by their size, or only by their order on each occasion.
        count: A column that says how often each row occurred.
        best: "high" or "low": which numbers are best.
        unranked: Whether items that a ballot leaves out come "last", or were "unseen".
        groups: The independent unit, such as the prompt: a column's name, or a value for each row. "none"
            declares the rows independent.
        advantage: Allow for an advantage of the left side, which is at home or is shown first.
        neutral: A column that is true where neither side has it. It implies `advantage`.
        date, since, until: The column of dates, and the first and last year, month or day to keep, as in "2024-06".
        date_order: "day-first" or "month-first", for dates such as 01/02/2024.
        top_k: `top_set` holds the true best so many.
        capacity: False gives only the leaderboard, which is far quicker.
        deals: How many times one table is split in half. By default 8; fewer past 200 items or 250,000 rows.
        seed: Fixes the splits and the posterior's draws.
        n_jobs: Threads; by default up to 4, and with -1 one a core.
    """
    given = locals()
    options = RankingOptions(**{option.name: given[option.name] for option in fields(RankingOptions)})
    require_seed(seed)
    require_jobs(n_jobs)
    require_count("deals", 1 if deals is None else deals, low=1, high=100)
    require_count("top_k", top_k, low=1)
    if deals and second is not None:
        raise InputError("Two tables need no splitting. Leave out --deals.")
    progress("Ranking", 0, 1)
    reading = read([first] if second is None else [first, second], options, groups)
    candidates = likely_groups(reading)
    if subjects := found_subjects(reading, candidates):
        reading = reading.grouped_by(subjects.name)
    evidence, tables, (drawing, dealing) = reading.evidence, reading.tables, np.random.default_rng(seed).spawn(2)
    require_count("With so many items, deals", deals or 1, 1, _MOST_CELLS // evidence.items**2)
    table, above = leaderboard(evidence, top_k, drawing)
    table = table.join(pd.DataFrame(score_columns(reading) | separate_ranks(reading)))
    effects = {}
    if isinstance(evidence, Comparisons):
        effects = {
            name: float(effect / size)
            for (name, size), effect in zip(reading.sizes.items(), evidence.effects, strict=True)
        }
    symbols = {
        symbol
        for one in tables
        for name, symbol in one.symbols.items()
        if one.roles.get(name) in ("score", "item") and one.is_numeric(name)
    }
    return RankResult(
        items=table[_FIRST_COLUMNS].join(table.drop(columns=_FIRST_COLUMNS)).reset_index(drop=True),
        above=pd.DataFrame(above, table["name"].tolist(), table["name"].tolist()),
        curve=_curve(reading, deals, dealing, thread_count(n_jobs), progress) if capacity else None,
        kind=reading.kind,
        layout=", and ".join(dict.fromkeys(one.layout for one in tables)),
        unit=tables[0].unit if reading.group is None else f"{quoted(reading.group)} group",
        units=evidence.units,
        grouped=reading.group is not None,
        direction=" and ".join(dict.fromkeys(one.direction for one in tables if one.direction)),
        clause=subjects.clause if subjects else "",
        symbol=symbols.pop() if len(symbols) == 1 else "",
        ceiling_bits=math.lgamma(len(reading.shared) + 1) / LN2,
        advantage=effects.get(ADVANTAGE),
        covariates={name: effect for name, effect in effects.items() if name != ADVANTAGE},
        top_k=top_k,
        data_needed=data_needed(reading, table),
        critical_difference=critical_difference(reading) if by == "order" and "mean_rank" in table else None,
        likely_groups=tuple(candidates),
        roles={name: one.roles.get(name, "not used") for one in tables[::-1] for name in one.frame},
        notes=tuple(dict.fromkeys(remarks(reading, table, effects, candidates))),
    )


def _curve(
    reading: Reading, deals: int | None, rng: np.random.Generator, jobs: int, progress: Progress
) -> CapacityCurve:
    evidence, shared = reading.evidence, np.ix_(reading.shared, reading.shared)
    in_first = reading.rows < len(reading.tables[0].frame)
    # The more items or results, the less one deal differs from the next, and the more it costs.
    usual = int(np.clip(min(1600 // evidence.items, 2_000_000 // len(reading.rows)), 1, 8))
    deals = deals or (1 if reading.parts[1:] or evidence.units == 2 else usual)
    pairs: list[list[Floats]] = []
    for done in range(deals):
        progress("Fitting the halves", done, deals)
        halves = map(evidence.margins_from, (in_first, ~in_first)) if reading.parts[1:] else evidence.halves(rng)
        pairs.append([pair_costs(margins[shared]) for margins in halves])
    return order_curve(pairs, rng, jobs, progress)
