"""What the page of a leaderboard shows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from genbits.report.drawing import drawn, write_name
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING
from genbits.tasks.rank.display import board_cells
from genbits.tasks.rank.result import RankResult
from genbits.wording import shortened

OPEN_ROWS = 60
MOST_MATRIX_ITEMS = 40
MOST_DRAWN = 10
MOST_IN_DIAGRAM = 20


def page(result: RankResult) -> dict[str, Any]:
    board = result.within_leagues
    cells = board_cells(board, result.symbol)
    title = next(title for title in cells if title.startswith(("Elo", "Score")))
    board = board.assign(shown=cells[title], span=cells["Its interval"]).astype(object)
    board = board.where(board.notna(), None).assign(**({} if result.has_tiers else {"tier": None}))
    placed = board[board["rank"].notna()]
    leagues = [league for _, league in placed.groupby("league")] if "league" in board else [placed]
    drawable = result.critical_difference and len(board) <= MOST_IN_DIAGRAM
    return {
        "leagues": [list(league.itertuples()) for league in leagues],
        "unplaced": list(board[len(placed) :].itertuples()),
        "title": title,
        "diagram": drawn(_critical_differences, result) if drawable else None,
        "open_rows": OPEN_ROWS,
        "matrix": _matrix(result.above.iloc[: (shown := min(len(placed), MOST_MATRIX_ITEMS)), :shown]),
        "apart": list(result.disagreements.head(10).itertuples()),
        "curve": result.curve and drawn(_curve, result),
    }


def _matrix(above: pd.DataFrame) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each row's name, and each cell's text and colour."""

    def cell(chance: float) -> tuple[str, str]:
        if np.isnan(chance):
            return "", "#fff"
        opacity = round(130 * abs(2 * chance - 1))
        # An estimate is never shown as a certainty.
        return f"{np.clip(100 * chance, 1, 99):.0f}", f"{HOLDOUT if chance > 0.5 else CHOSEN}{opacity:02x}"

    chances = np.where(np.eye(len(above)), np.nan, above)
    return [(name, [cell(chance) for chance in row]) for name, row in zip(above.index, chances, strict=True)]


def plot(result: RankResult, axes: Axes) -> None:
    if result.critical_difference and len(result.items) <= MOST_IN_DIAGRAM:
        _critical_differences(result, axes)
        return
    board = result.items.dropna(subset="rank").head(MOST_DRAWN)
    places, (rank, low, high) = -np.arange(len(board)), board[["rank", "low", "high"]].to_numpy(int).T
    axes.hlines(places, low, high, color=HOLDOUT)
    axes.plot(rank, places, "o", color=HOLDOUT, markersize=4)
    for name, left, right, y in zip(board["name"], low.tolist(), high.tolist(), places.tolist(), strict=True):
        x, side = (left, "left") if 2 * left <= high.max() + 1 else (right, "right")  # Names run inwards.
        write_name(axes, shortened(name, 24), x, y, ha=side, fontsize=8)
    axes.set(xlabel="Rank, with its 95% interval", yticks=[], ylim=(0.5 - len(board), 0.9))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines["left"].set_visible(False)


def _critical_differences(result: RankResult, axes: Axes) -> None:
    """Mean ranks hang from the axis, and a bar joins each longest run that lies within the critical difference."""
    board, count = result.items.sort_values("mean_rank"), len(result.items)
    ranks, half = board["mean_rank"].to_numpy(), (count + 1) // 2
    lasts = np.searchsorted(ranks, ranks + result.critical_difference) - 1
    firsts = [first for first in np.unique(lasts, return_index=True)[1] if lasts[first] > first]
    for row, first in enumerate(firsts, 1):
        axes.plot([ranks[first] - 0.04, ranks[lasts[first]] + 0.04], [-0.4 * row] * 2, color=CHOSEN, linewidth=3)
    top, margin = 0.4 * len(firsts) + 1, 0.35 * count
    for place, (name, rank) in enumerate(zip(board["name"], ranks, strict=True)):
        edge, depth, side = (
            (1 - margin, place, "left") if place < half else (count + margin, count - 1 - place, "right")
        )
        axes.plot([rank, rank, edge], [0, -top - depth, -top - depth], color=HOLDOUT, linewidth=0.8)
        write_name(axes, f"{shortened(name, 16)} ({rank:.2f})", edge, -top - depth, ha=side, fontsize=8)
    axes.set(
        xlim=(1 - margin, count + margin),
        ylim=(-top - half, 0.08 * (top + half)),
        yticks=[],
        xticks=range(1, count + 1, 1 + count // 12),
    )
    axes.set_xlabel(f"Mean rank. The critical difference is {result.critical_difference:.2f}")
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count), position=("data", 0))


def _curve(result: RankResult, axes: Axes) -> None:
    curve, ceiling = result.curve, result.ceiling_bits
    assert curve is not None
    betas, bits, errors = curve.resolutions[1:], curve.bits[1:], curve.standard_errors[1:]
    axes.plot(betas, bits, color=HOLDOUT)
    axes.fill_between(betas, bits - errors, bits + errors, alpha=0.2, lw=0)
    if curve.peak:
        axes.plot(curve.resolution, curve.capacity_bits, "o", color=CHOSEN)
    axes.axhline(ceiling, color=TRAINING, linestyle="--")
    axes.annotate("the whole order", (betas[0], ceiling), (0, 4), textcoords="offset points", color=TRAINING)
    axes.set(xlabel="Beta", ylabel="Bits that repeat", xscale="log", ylim=(-0.1 * ceiling, 1.12 * ceiling))
