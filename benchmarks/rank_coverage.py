"""How often 95% rank intervals hold the true rank, and how wide they are, beside a percentile bootstrap.

Usage: python benchmarks/rank_coverage.py [DATA_SETS [FIRST_SEED [WORD_IN_FAMILY ...]]]

The bootstrap resamples rows, or groups or voters where there are some, and fits Bradley-Terry 1,000 times. The last
column is its width at the level, chosen with hindsight, at which it covers as often as we do.
"""

import sys

import numpy as np
import pandas as pd
from rank_simulations import FAMILIES, Rng
from scipy import sparse
from scipy.special import expit

import genbits

RESAMPLES = 1000
LEVELS = np.array([0.7, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 1])


def bootstrap(table: pd.DataFrame, items: int, rng: Rng) -> np.ndarray:
    """Each item's lowest and highest rank, at each of the levels."""
    if "winner" not in table:
        left, right = np.triu_indices(items, 1)
        won = table.to_numpy()[:, left] < table.to_numpy()[:, right]
        voter, pair = np.indices(won.shape).reshape(2, -1)
        winner = np.where(won.ravel(), "left", "right")
        table = pd.DataFrame({"left": left[pair], "right": right[pair], "winner": winner, "group": voter})
    share = table["winner"].map({"left": 1, "tie": 0.5, "right": 0}).to_numpy(float)
    units = pd.factorize(table.get("group", table.index))[0]
    cells = np.concatenate([table["left"] * items + table["right"], table["right"] * items + table["left"]])
    by_unit = sparse.csr_array(
        (np.concatenate([share, 1 - share]), (np.tile(units, 2), cells)), (units.max() + 1, items**2)
    )
    picks = rng.integers(units.max() + 1, size=(RESAMPLES, units.max() + 1))
    wins = (np.array([np.bincount(row, minlength=len(row)) for row in picks]) @ by_unit).reshape(-1, items, items)
    games, scores = wins + wins.transpose(0, 2, 1), np.zeros((RESAMPLES, items))
    # A faint ridge keeps an unbeaten item finite.
    for _ in range(30):
        chances = expit(scores[:, :, None] - scores[:, None])
        weights = games * chances * (1 - chances)
        information = (weights.sum(2) + 0.01)[:, :, None] * np.eye(items) - weights
        step = np.linalg.solve(information, ((wins - games * chances).sum(2) - 0.01 * scores)[..., None])[..., 0]
        scores += step.clip(-1.5, 1.5)
        if np.abs(step).max() < 0.01:
            break
    tails = np.column_stack([1 - LEVELS, 1 + LEVELS]).round(6) / 2
    return np.quantile(1 + (-scores).argsort(1).argsort(1), tails, axis=0, method="inverted_cdf")


def measure(family: str, seed: int) -> list[tuple[float, float]]:
    """Our coverage and width, then the bootstrap's at each level. An item that never played is left out."""
    rng = np.random.default_rng(seed)
    table, truth = FAMILIES[family](rng)
    if "winner" in table:
        present, sides = np.unique(table[["left", "right"]].to_numpy().ravel(), return_inverse=True)
        table[["left", "right"]], truth = sides.reshape(-1, 2), truth[present]
    board = genbits.rank(table, groups="group" if "group" in table else None, capacity=False).items
    intervals = [
        board.set_index(board["name"].str.removeprefix("item ").astype(int)).sort_index()[["low", "high"]].to_numpy().T
    ]
    if "score 1" not in table:
        intervals.extend(bootstrap(table, len(truth), rng))
    ranks = 1 + (-truth).argsort().argsort()
    return [(np.mean((low <= ranks) & (ranks <= high)), np.mean(high - low)) for low, high in intervals]


def main(data_sets: int = 100, first_seed: int = 10_000, *words: str) -> None:
    print("| Family | Coverage | Width | The bootstrap's coverage | Its width | At our coverage |")
    print("|---|---|---|---|---|---|")
    for family in FAMILIES:
        if any(word in family for word in words or [""]):
            ours, *theirs = np.mean([measure(family, first_seed + seed) for seed in range(data_sets)], axis=0)
            cells = ["", "", ""]
            if theirs:
                coverage, width = theirs[LEVELS.tolist().index(0.95)]
                matched = np.interp(ours[0], *np.transpose(theirs), np.nan, np.nan)
                cells = [f"{coverage:.1%}", f"{width:.2f}", "never" if np.isnan(matched) else f"{matched:.2f}"]
            print(f"| {family} | {ours[0]:.1%} | {ours[1]:.2f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])  # type: ignore[arg-type]
