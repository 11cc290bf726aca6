"""Columns that are the target under another name, and that new rows will not have."""

import math

import numpy as np
import pandas as pd
from scipy.special import gammaln

from genbits.arrays import Floats, Ints, Mask
from genbits.checks.columns import SAMPLE, Columns
from genbits.checks.findings import ALPHA

SLIPS = 0.03
"""Of each class's rows, on average. In public tables, nearly all columns that agree better are one thing recoded."""
FEWEST_FOR_SLIPS = 20
"""A class with fewer rows could share a rare value by chance."""


def copies_of_target(columns: Columns, labels: Ints, seen: Ints) -> Mask:
    """Which columns have one value for each class, are filled in for one of two classes alone, or are one-hot."""
    labels = np.unique(labels[seen], return_inverse=True)[1]
    classes = int(labels.max()) + 1
    order = np.random.default_rng(0).permutation(len(labels))
    rows = order[pd.Series(labels[order]).groupby(labels[order]).cumcount().to_numpy() <= max(SAMPLE // classes, 5)]
    rows = rows[np.argsort(labels[rows], kind="stable")]
    values = columns.values[seen[rows]]
    return _match(values, labels[rows]) | _match(np.isnan(values).astype(float), labels[rows])


def _match(values: Floats, labels: Ints) -> Mask:
    """The rows are sorted by class. Empty cells count neither way."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    usual = pd.DataFrame(values).groupby(labels).median().to_numpy()
    filled, agreeing = (np.add.reduceat(cells, starts) for cells in (~np.isnan(values), values == usual[labels]))
    slips, ordered = 1 - (agreeing / filled.clip(1)).mean(0), np.sort(usual, 0)
    one_each = (slips <= np.where(filled.min(0) < FEWEST_FOR_SLIPS, 0, SLIPS)) & (ordered[1:] > ordered[:-1]).all(0)
    # Singly, a column that marks one class may be an honest trait, as feathers are.
    marks = (slips == 0) & np.isin(usual, (0, 1)).all(0) & ((usual == 1).sum(0) == 1)
    one_each |= marks & (usual[:, marks].any(1).sum() >= len(starts) - 1)
    log_chance = gammaln(filled + 1).sum(0) + gammaln(len(starts) + 1) - gammaln(filled.sum(0) + 1)
    return one_each & (log_chance < math.log(ALPHA / max(values.shape[1], 1)))
