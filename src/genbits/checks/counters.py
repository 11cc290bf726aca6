"""Columns that count the rows or follow the file's order. New rows lie past their end."""

import math

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from genbits.arrays import Floats, Ints, Mask
from genbits.checks.columns import Columns, distinct_values, spread_out
from genbits.checks.findings import ALPHA

IN_ORDER = 0.95
"""Of the steps from row to row, which allows for a few rows that were added late."""


def counters(columns: Columns, labels: Ints, seen: Ints) -> Mask:
    rows = spread_out(len(seen))
    sample, labels = columns.values[seen[rows]], labels[seen]
    found = np.zeros(len(columns.names), bool)
    whole, blocks = (sample == np.floor(sample)).all(0) & ~columns.having("date"), 2 * len(np.unique(labels))
    measured, values = columns.having("number", "design"), distinct_values(sample)
    for column in np.flatnonzero((values == len(sample)) & (whole | measured)):
        numbers = columns.values[seen, column]
        if whole[column]:
            found[column] = _is_serial(numbers)
        elif np.count_nonzero(np.diff(labels[rows][sample[:, column].argsort()])) < blocks:
            found[column] = _is_even(numbers)
    # A table has one or two counters. More columns that hold each number once are ranks.
    found &= found.sum() <= 2
    # Unless the file is sorted by class, it may just as well be sorted by a measurement.
    if np.count_nonzero(np.diff(labels)) < blocks:
        found |= follow_order(sample) & (values > 2 * blocks) & (whole | measured | columns.having("date"))
    return found


def tells_class(numbers: Floats, labels: Ints) -> bool:
    """Whether the classes differ between the tenths of a column."""
    tenths = np.argsort(np.argsort(numbers)) * 10 // len(numbers)
    counts = np.bincount(10 * labels + tenths, minlength=10 * (labels.max() + 1)).reshape(-1, 10)
    expected = counts.sum(1, keepdims=True) * counts.sum(0) / len(numbers)
    distance = ((counts - expected) ** 2 / expected.clip(1e-9)).sum()
    return bool(chdtrc(9 * (len(counts) - 1), distance) < ALPHA)


def follow_order(values: Floats) -> Mask:
    """Which columns rise, or fall, through the whole file."""
    steps = np.diff(values, axis=0)
    rises, falls = np.where(steps > 0, steps, 0).sum(0), -np.where(steps < 0, steps, 0).sum(0)
    return np.maximum(rises, falls) > IN_ORDER * (rises + falls)


def _is_serial(numbers: Floats) -> bool:
    """The birthday test: so many independent whole numbers in so small a range would not all differ."""
    pairs = len(numbers) * (len(numbers) - 1) / 2
    return bool(pairs / (np.ptp(numbers) + 1) > -2 * math.log(ALPHA)) and pd.Index(numbers).is_unique


def _is_even(numbers: Floats) -> bool:
    """Among independent numbers, the smaller of two adjacent gaps is a uniform share of their mean. A clock ticks."""
    gaps = np.diff(np.unique(numbers))
    pairs = gaps[: len(gaps) // 2 * 2].reshape(-1, 2)
    return bool(ndtr(-(pairs.min(1) / pairs.mean(1) - 0.5).sum() / math.sqrt(len(pairs) / 12)) < ALPHA)
