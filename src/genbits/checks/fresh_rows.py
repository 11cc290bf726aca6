"""Further rows that contradict a guarantee: test rows by their errors, and unlabelled rows by their look."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc, kolmogorov

from genbits.arrays import Ints, Mask
from genbits.checks.columns import Columns, spread_out
from genbits.checks.findings import ALPHA, Finding
from genbits.checks.spectra import image_points
from genbits.tables.rows import Rows, take
from genbits.wording import counted, percent, quoted

TEST_ALPHA = 0.01
"""Spent in full only where the true error equals the bound, and it is nearly always well below."""
SAMPLE = 5000


def check_test_errors(bound: float, true: Ints, wrong: Mask, balanced: bool) -> Finding:
    rows, error = len(wrong), float(wrong.mean())
    found = f"The model is wrong on {wrong.sum():,} of {counted(rows, 'test row')} ({percent(error)})"
    if balanced:
        # The mean of the classes' errors varies about as the error on this many rows does.
        counts, error = np.unique(true, return_counts=True)[1], balanced_error(true, wrong)
        rows = round(len(counts) ** 2 / (1 / counts).sum())
        found = f"The balanced error on the test rows is {percent(error)}"
    if bdtrc(round(rows * error) - 1, rows, bound) >= TEST_ALPHA:
        return Finding("test_rows")
    why = f"{found}, far more than the other rows allow, so the two are not from one source."
    return Finding("test_rows", "withheld", f"{why} The test error is the better estimate for rows like those.")


def balanced_error(true: Ints, wrong: Mask) -> float:
    return float(pd.Series(wrong).groupby(true).mean().mean())


def check_unlabelled(rows: Rows, unlabelled: Rows) -> Finding:
    """Kolmogorov and Smirnov's test on each column, which ties only make more cautious."""
    own, other = (take(side, spread_out(len(side), SAMPLE)) for side in (rows, unlabelled))
    if isinstance(own, pd.DataFrame):
        names = list(own.columns)
        table = Columns.of(pd.concat([own, pd.DataFrame(other, columns=names)], ignore_index=True))
        values, places = table.values, [f"column {quoted(name)}" for name in names]
    else:
        pool = np.concatenate([own, np.reshape(other, (-1, *own.shape[1:]))])
        values = pool if pool.ndim == 2 else np.column_stack([image_points(pool), pool.reshape(len(pool), -1).mean(1)])
        places = [f"column {j}" if pool.ndim == 2 else "their pixels" for j in range(values.shape[1])]
    if not places:
        return Finding("unlabelled_rows")
    order = np.argsort(values, 0)
    lead = np.cumsum(np.where(order < len(own), 1 / len(own), -1 / len(other)), 0)
    gaps = abs(lead[:-1] * (np.diff(np.nan_to_num(np.sort(values, 0), nan=1e308), axis=0) != 0)).max(0)
    if kolmogorov(gaps.max() / np.sqrt(1 / len(own) + 1 / len(other))) >= ALPHA / len(places):
        return Finding("unlabelled_rows")
    return Finding(
        "unlabelled_rows",
        "withheld",
        f"The unlabelled rows differ from the labelled ones in {places[gaps.argmax()]}, far more than two parts of a "
        "random split do. Label a random part of them, and certify on that.",
    )
