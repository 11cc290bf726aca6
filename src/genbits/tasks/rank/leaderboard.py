"""From scores and their posterior to the table of ranks."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.orders.posterior import against_mean, margins
from genbits.tasks.rank.evidence import Evidence
from genbits.tasks.rank.statements import CLEARLY, intervals, sure_together, tiers, top_set

DRAWS = 4000
_ENOUGH_UNITS = 10
_CAUTION = 2.0
"""Standard errors, as at the lower end of an interval."""
_POWER = 0.8
_RANKS = ("rank", "low", "high", "tier", "joint_low", "joint_high", "league", "league_low", "league_high")


def leaderboard(evidence: Evidence, top_k: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
    """A row for each item, best first and indexed by its position in `evidence`; and who is above whom among them."""
    posterior, (ranks, leagues) = evidence.posterior, point_ranks(evidence)
    provisional = _barely_seen(evidence) | (evidence.units_seen < evidence.fewest_units) | (leagues < 0)
    linked = (leagues[:, None] == leagues) & (leagues >= 0)
    gaps = margins(posterior.mean, posterior.root @ posterior.root.T, leagues) * linked
    above, sure = np.where(linked, ndtr(gaps), np.nan), sure_together(gaps, posterior.freedom)
    draws, boards = posterior.draws(DRAWS, rng), []
    for league in np.unique(leagues[leagues >= 0]):
        own = np.flatnonzero(leagues == league)
        own = own[np.argsort(ranks[own], kind="stable")]
        among = np.ix_(own, own)
        columns = _statements(ranks[own], ranks_of(draws[:, own]), above[among], sure[among], provisional[own], top_k)
        boards.append(pd.DataFrame(columns, own))
    table = _side_by_side(boards) if len(boards) > 1 else boards[0]
    unplaced = np.flatnonzero(leagues < 0)
    table = table.reindex([*table.index, *unplaced[np.argsort(-evidence.counts[unplaced], kind="stable")]])
    table = table.astype({name: "Int64" for name in _RANKS if name in table}).fillna({"probability_first": 0.0})
    table = table.assign(provisional=provisional[table.index], could_be_top=table["could_be_top"].eq(True))
    return table, above[np.ix_(table.index, table.index)]


def point_ranks(evidence: Evidence) -> tuple[Ints, Ints]:
    """Each item's rank within its league, and that league, which is -1 for an item that is too little seen to place.

    A barely seen item that is placed goes by a score that it has probably earned, and is never first.
    """
    seen, barely_seen, ranks = evidence.units_seen, _barely_seen(evidence), np.zeros(evidence.items, np.intp)
    anchored = np.bincount(evidence.leagues, ~barely_seen)[evidence.leagues] > 0
    # With a quarter of the usual results, an item's error is twice the others'.
    placed = anchored & ~(barely_seen & (seen < max(evidence.fewest_units, _usually_seen(seen) / 4)))
    placed &= np.bincount(evidence.leagues, placed)[evidence.leagues] > 1
    leagues = np.where(placed, evidence.leagues, -1) if placed.any() else evidence.leagues
    for league in np.unique(leagues[leagues >= 0]):
        members = leagues == league
        scores, doubtful = evidence.scores[members], barely_seen[members]
        if doubtful.any() and not doubtful.all():
            errors = against_mean(evidence.posterior.root[members])
            earned = scores - _CAUTION * (errors - np.median(errors[~doubtful])).clip(0)
            scores = np.where(doubtful, np.minimum(earned, scores[~doubtful].max() - 1e-6 * np.ptp(scores)), scores)
        ranks[members] = places(scores)
    return ranks, leagues


def places(scores: Floats) -> Ints:
    """1 for the highest. Scores that are equal but for rounding share the better place."""
    descending = np.sort(-scores)
    return 1 + np.searchsorted(descending, -scores - 1e-9 * np.ptp(scores) - 1e-12 * max(np.abs(scores).max(), 1))


def ranks_of(draws: Floats) -> Ints:
    ranks = np.empty(draws.shape, np.intp)
    np.put_along_axis(ranks, np.argsort(-draws, axis=1), np.arange(1, draws.shape[1] + 1), 1)
    return ranks


def data_to_separate(evidence: Evidence, first: int, second: int) -> float:
    """How many times the data would show the first above the second four times in five, if their gap is as measured."""
    root = evidence.posterior.noise_root
    gap, error = evidence.scores[first] - evidence.scores[second], np.linalg.norm(root[first] - root[second])
    return float(((ndtri(CLEARLY) + ndtri(_POWER)) * error / gap) ** 2) if gap > 1e-6 * error else np.inf


def _statements(ranks: Ints, drawn: Ints, above: Floats, sure: Mask, provisional: Mask, top_k: int) -> dict[str, Any]:
    """Each is widened where another is weaker, so that no two disagree."""
    (low, high), clearly_above = intervals(drawn, ranks), above >= CLEARLY
    rivals = top_set(drawn, ranks, 1)
    if rivals.sum() == 1 and len(ranks) > 1 and not clearly_above[0, 1:].all():
        rivals[1 + above[0, 1:].argmin()] = True
    low[rivals] = 1
    if (low == 1).sum() > 1:
        high = high.clip(2)
    top = top_set(drawn, ranks, top_k) | (low <= top_k)
    joint_low = np.minimum(1 + sure.sum(0), np.where(top, low.clip(max=top_k), low))
    return {
        "rank": ranks,
        "low": low,
        "high": high,
        "tier": tiers(clearly_above, ~provisional, low, high),
        "provisional": provisional,
        "probability_first": (drawn == 1).mean(0),
        "joint_low": joint_low,
        "joint_high": np.maximum(len(ranks) - sure.sum(1), high),
        "could_be_top": top,
    }


def _barely_seen(evidence: Evidence) -> Mask:
    return evidence.units_seen < min(_ENOUGH_UNITS, _usually_seen(evidence.units_seen) / 2)


def _usually_seen(seen: Ints) -> float:
    """The median over results, not over items, most of which a knockout shows only once or twice."""
    return float(np.quantile(seen, 0.5, weights=seen, method="inverted_cdf"))


def _side_by_side(boards: list[pd.DataFrame]) -> pd.DataFrame:
    """Leagues that never meet. Each keeps its own ranks, and its intervals allow for any order between them."""
    boards, everyone = sorted(boards, key=len, reverse=True), sum(map(len, boards))
    for number, board in enumerate(boards, 1):
        board["league"], board["league_low"], board["league_high"] = number, board["low"], board["high"]
        board[["high", "joint_high"]] += everyone - len(board)
    return pd.concat(boards)
