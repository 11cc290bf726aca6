"""The figures that stand beside the ranks."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genbits.spaces.orders.ballots import Ballots
from genbits.spaces.orders.comparisons import Comparisons
from genbits.tables.rankings.records import Estimated
from genbits.tasks.rank.evidence import Reading, evidence_of
from genbits.tasks.rank.leaderboard import data_to_separate, places
from genbits.tasks.rank.statements import CLEARLY, LEVEL

_ELO_POINTS, _ELO_MEAN = 400 / math.log(10), 1000


def score_columns(reading: Reading) -> dict[str, Any]:
    """Each item's score in the user's numbers, with its 95% interval."""
    evidence, records, (errors, freedom) = reading.evidence, reading.records, reading.evidence.errors
    digits = 12 - math.floor(math.log10(abs(reading.scale)))  # The rest is the solver's rounding.
    score = np.array([round(reading.scale * one, digits) for one in evidence.scores.tolist()])
    errors = abs(reading.scale) * errors
    reach = errors * stdtrit(np.minimum(freedom, 1e9), CLEARLY)
    low, high = score - reach, score + reach
    if isinstance(records, Estimated) and records.ends is not None:
        low[records.items], high[records.items] = records.ends
    columns: dict[str, Any] = {"name": records.names, "observations": evidence.counts}
    columns |= {"score": score, "standard_error": errors, "score_low": low, "score_high": high}
    if isinstance(evidence, Comparisons | Ballots):
        columns |= {f"elo{end}": _ELO_MEAN + _ELO_POINTS * columns[f"score{end}"] for end in ("", "_low", "_high")}
    if isinstance(evidence, Ballots) and evidence.mean_ranks is not None:
        columns["mean_rank"] = evidence.mean_ranks
    return columns


def separate_ranks(reading: Reading) -> dict[str, Any]:
    """Each table's own ranks, among those items of its largest league that the other table has too."""
    ranks, names = {}, ("rank_first", "rank_second") if reading.parts[1:] else ()
    for column, part, positions in zip(names, reading.parts, reading.positions, strict=False):
        one = evidence_of(part)
        kept = np.isin(positions, reading.shared) & (one.leagues == np.bincount(one.leagues).argmax())
        kept &= one.units_seen >= min(one.fewest_units, np.median(one.units_seen))
        own = pd.Series(places(one.scores[kept]) if kept.any() else [], positions[kept], "Int64")
        ranks[column] = own.reindex(range(reading.evidence.items))
    return ranks


def data_needed(reading: Reading, table: pd.DataFrame) -> float | None:
    """To tell the leader from the best of those that could be first. None if no well-seen item could."""
    league = table[table["league"].eq(1).fillna(False)] if "league" in table else table
    rivals = league[1:][league["low"][1:].eq(1).fillna(False)]
    rivals = rivals if league["provisional"].all() else rivals[~rivals["provisional"]]
    return data_to_separate(reading.evidence, table.index[0], rivals.index[0]) if len(rivals) else None


def critical_difference(reading: Reading) -> float | None:
    """Nemenyi's, at 5%, for independent occasions."""
    from scipy.stats import studentized_range  # Slow to load, and contests do without.

    items, occasions = reading.evidence.items, reading.evidence.units
    quantile = float(studentized_range.ppf(LEVEL, items, np.inf))
    return None if reading.group else quantile * math.sqrt(items * (items + 1) / (12 * occasions))
