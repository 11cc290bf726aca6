"""Makes two instances from the rows of one table."""

import math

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
