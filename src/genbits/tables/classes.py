"""Checks the labels, and numbers their classes."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.errors import InputError
from genbits.tables.table import as_series
from genbits.wording import listed

MOST_CLASSES = 2000


def checked_labels(y: Any, rows: int) -> NDArray[Any]:
    if y is None:
        raise InputError("BottleneckClassifier requires y to be passed, but the target y is None.")
    y = one_label_a_row(y)
    if isinstance(y, pd.Series):
        labels = y.to_numpy()  # scikit-learn would turn nullable integers and booleans into floats.
    else:
        from sklearn.utils import column_or_1d  # Slow to load, and a table's column does without.

        labels = column_or_1d(np.array(y, object) if isinstance(y, list) and pd.isna(y).any() else y, warn=True)
    if len(labels) != rows:
        raise InputError(f"There are {rows:,} rows but {len(labels):,} labels. Give one label a row.")
    if (missing := pd.isna(labels)).any():
        raise InputError(f"Label {int(missing.argmax()) + 1} is missing (NaN). Leave out the rows that have no label.")
    if labels.dtype == object:
        labels = pd.Series(labels).infer_objects().to_numpy()
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise InputError("The labels are continuous numbers, not classes. Choose another target, or bin them.")
    return labels


def one_label_a_row(y: Any) -> Any:
    if isinstance(y := as_series(y), str):
        raise InputError(f"y must hold the labels, and not name their column. Pass table[{y!r}].")
    return one_hot_labels(y, "y") if math.prod(getattr(y, "shape", ())[1:]) > 1 else y


def one_hot_labels(flags: Any, name: str) -> NDArray[Any]:
    """The name or number of the one column that each row flags."""
    array = np.asarray(flags)
    if array.ndim != 2 or not np.isin(array, (0, 1)).all() or (array.sum(1) != 1).any():
        raise InputError(f"{name} has shape {array.shape}. Give it one label a row.")
    return np.asarray(getattr(flags, "columns", range(array.shape[1])))[array.argmax(1)]


def number_classes(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The sorted classes, and each label's index among them."""
    if len(labels) < 2:
        raise InputError(f"With {len(labels)} sample(s) there is nothing to hold out. Give more rows.")
    if labels.dtype.kind not in "biufU" and pd.api.types.infer_dtype(labels) != "string":
        raise InputError("Unknown label type: labels must be all text or all whole numbers. Try y.astype(str).")
    codes, classes = pd.factorize(labels, sort=True)
    if len(classes) < 2:
        raise InputError(f"The labels have only one class, {listed(classes)}. Give rows of at least two.")
    if len(classes) > MOST_CLASSES or (len(labels) > 30 and len(classes) > 0.6 * len(labels)):
        raise InputError(
            f"The labels have {len(classes):,} different values in {len(labels):,} rows, so they look like ids or "
            f"measurements. Choose a target whose classes recur, with at most {MOST_CLASSES:,} of them."
        )
    return np.asarray(classes, labels.dtype), codes


def indices_in(classes: NDArray[Any], labels: NDArray[Any]) -> NDArray[np.intp]:
    """Each label's index among `classes`, or -1."""
    return pd.Index(classes.astype(object), dtype=object).get_indexer(labels.astype(object))
