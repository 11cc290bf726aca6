"""Columns as ranks, so that no outlier and no scale sways a correlation."""

import numpy as np

from genbits.arrays import Floats


def quantiles(values: Floats) -> Floats:
    """Each cell's place in its column, between 0 and 1. Equal cells share their mean, and missing ones stay so."""
    columns = np.ascontiguousarray(values.T)
    order, ascending, rows = columns.argsort(1), np.sort(columns), len(values)
    is_new = np.ones(columns.shape, bool)
    is_new[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
    middles = np.arange(rows) + 0.5
    if not is_new.all():
        runs = np.diff(starts := np.flatnonzero(is_new), append=is_new.size)
        middles = np.repeat(starts % rows + runs / 2, runs).reshape(columns.shape)
    places, missing = np.empty(columns.shape), np.isnan(columns)
    np.put_along_axis(places, order, middles, 1)
    places[missing] = np.nan
    return (places / (rows - missing.sum(1, keepdims=True)).clip(1)).T


def unit_columns(values: Floats) -> Floats:
    """Centred and of length 1, so that products are correlations. Missing cells and constant columns become 0."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    values /= np.abs(values).max(0).clip(np.finfo(values.dtype).tiny)
    centred = np.where(known, values - values.sum(0) / known.sum(0).clip(1), 0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 1e-12, lengths, np.inf)
