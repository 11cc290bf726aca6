"""Halves and samples of one table's rows, which keep each block or subject whole."""

import math
from typing import Any

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.errors import InputError


def autocorrelations(values: Floats) -> Floats:
    """Each column's correlation with its previous row. Missing cells count as average."""
    centred = np.nan_to_num(values - np.nanmean(values, 0))
    return (centred[1:] * centred[:-1]).sum(0) / (centred**2).sum(0).clip(1e-300)


def blocks(rows: int, autocorrelation: float) -> Ints:
    """Each row's block. Neighbouring rows share their noise, so a block is long beside the series' memory."""
    memory = (1 + abs(autocorrelation)) / max(1 - abs(autocorrelation), 1e-3)
    length = max(math.sqrt(rows) / 2, 4 * memory if abs(autocorrelation) > 0.2 else 1)
    count = max(4, 2 * int(rows / length / 2))
    return np.arange(rows) * count // rows


def deal(units: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Split the rows into two halves of about equal size, keeping each unit (a block or a group) whole."""
    sizes = np.bincount(units)
    if len(sizes) < 2:
        raise InputError("All rows are in one group, so they cannot be split in two. Give more groups.")
    order = rng.permutation(len(sizes))
    cut = 1 + int(np.abs(np.cumsum(sizes[order])[:-1] - len(units) / 2).argmin())
    first = np.isin(units, order[:cut])
    return np.flatnonzero(first), np.flatnonzero(~first)


def deal_within(units: Ints, classes: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Shuffle the units, sort them by the class of their first rows, and deal them out in turn."""
    first_rows = np.unique(units, return_index=True)[1]
    if len(first_rows) < 2:
        raise InputError("One row or one group cannot make two halves. Give more.")
    order = np.lexsort([rng.random(len(first_rows)), classes[first_rows]])
    first = np.isin(units, units[first_rows[order[rng.integers(2) :: 2]]])
    return np.flatnonzero(first), np.flatnonzero(~first)


def take_rows(table: Any, rows: Ints) -> Any:
    if isinstance(table, list | tuple):
        return [table[row] for row in rows]
    return table.iloc[rows].reset_index(drop=True) if hasattr(table, "iloc") else table[rows]


def bootstrap(half: Ints, units: Ints, classes: Ints, rng: np.random.Generator) -> Ints:
    """Whole units, drawn with replacement within the class of each one's first row."""
    _, first_rows, unit = np.unique(units[half], return_index=True, return_inverse=True)
    kinds, times = classes[half][first_rows], np.zeros(len(first_rows), np.intp)
    for kind in np.unique(kinds):
        count = np.count_nonzero(kinds == kind)
        times[kinds == kind] = rng.multinomial(count, np.full(count, 1 / count))
    return np.repeat(half, times[unit])
