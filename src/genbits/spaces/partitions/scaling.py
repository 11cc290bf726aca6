"""Arithmetic on tables that have missing cells."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from genbits.arrays import Floats
from genbits.errors import InputError


def scaling(values: Floats, scale: str) -> Callable[[Any], Floats]:
    """What scales new rows as this table was scaled."""
    return partial(_rescaled, scale, *(_moments(values, 0) if scale == "columns" else (0.0, 1.0)))


def _rescaled(scale: str, means: Any, spreads: Any, rows: Any) -> Floats:
    rows = rows.toarray() if sparse.issparse(rows) else rows
    return scaled(rows, "rows") if scale == "rows" else (rows - means) / spreads


def mean_table(pair: list[Floats], scale: str) -> Floats:
    """The mean of two tables, or the one that has the cell. A table's own offset must not mark the cells it lacks."""
    pair = [scaled(part, "none" if scale == "rows" else scale) for part in pair]
    half_gap = means_of(pair[1] - pair[0], 0) / 2
    first, second = pair[0] + half_gap, pair[1] - half_gap
    mean = np.where(np.isnan(first), second, np.where(np.isnan(second), first, (first + second) / 2))
    return scaled(mean, scale)


def scaled(values: Floats, scale: str) -> Floats:
    if scale == "none":
        return values
    axis = int(scale == "rows")
    if axis and values.shape[1] < 3:
        raise InputError("--scale rows needs at least 3 columns in each half. Leave it out, or pass --split rows.")
    means, spreads = _moments(values, axis)
    return (values - means) / spreads


def _moments(values: Floats, axis: int) -> tuple[Floats, Floats]:
    """A spread that is only rounding error is taken as infinite, so that it scales to 0."""
    means, spreads = means_of(values, axis), spreads_of(values, axis)
    return means, np.where(spreads > 1e-12 * np.abs(means), spreads, np.inf)


def means_of(values: Floats, axis: int) -> Floats:
    """Of the known cells, and 0 where there are none."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis, keepdims=True) / known.sum(axis, keepdims=True).clip(1)


def spreads_of(values: Floats, axis: int) -> Floats:
    offsets = values - means_of(values, axis)
    size = np.fmax.reduce(np.abs(offsets), axis, keepdims=True, initial=1e-300)
    return size * np.sqrt(means_of((offsets / size) ** 2, axis))
