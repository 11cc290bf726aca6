"""Fills missing cells from like objects. A mean would put objects between groups, or pile them into a false one."""

import numpy as np

from genbits.spaces.partitions.geometry import row_blocks
from genbits.spaces.partitions.space import Floats

MOST_DONORS = 1000
NEAREST = 16


def completions(values: Floats, count: int, rng: np.random.Generator) -> list[Floats]:
    """Up to `count` copies with no NaN, each filled from further neighbours than the last. Columns are centred."""
    missing = np.isnan(values)
    if not missing.any():
        return [values]
    needy, plain = np.flatnonzero(missing.any(1)), np.nan_to_num(values)
    donors = np.lexsort([rng.random(len(values)), missing.sum(1) > missing.shape[1] / 2])[:MOST_DONORS]
    known = (~missing).astype(np.float32)
    theirs = np.hstack([known[donors], -2 * plain[donors], plain[donors] ** 2]).T
    copies, nearest = [plain.copy() for _ in range(count)], min(NEAREST, len(donors))
    for block in row_blocks(len(needy), max(len(donors), values.shape[1])):
        rows = needy[block]
        # The mean square over the cells that both have. A donor that shares few of them seems further.
        squares = np.hstack([plain[rows] ** 2, plain[rows], known[rows]]) @ theirs
        distances = (squares + 1e-6) / (known[rows] @ known[donors].T - 0.9).clip(1e-12)
        near = np.argpartition(distances, nearest - 1)[:, :nearest]
        near = np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(1), 1)
        row, column = np.nonzero(missing[rows])
        offers = values[donors[near[row]], column[:, None]]
        # Where no neighbour has the cell, any object that does may give it.
        offers = np.hstack([offers, values[rng.integers(len(values), size=offers.shape), column[:, None]]])
        for skipped, copy in enumerate(copies):
            left = np.roll(offers, -2 * skipped, 1)
            copy[rows[row], column] = np.nan_to_num(left[np.arange(len(row)), np.isnan(left).argmin(1)])
    return copies
