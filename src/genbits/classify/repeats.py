"""Finds rows that are copies of others. A model is right on a copy for free."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.bounds.counting import occam
from genbits.errors import InputError
from genbits.wording import counted

Fingerprints = NDArray[np.uint64]


def fingerprints(x: NDArray[Any], labels: NDArray[np.intp] | None = None) -> Fingerprints:
    prints = np.frombuffer(b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in x), np.uint64)
    return prints if labels is None else prints + labels.astype(np.uint64)


def fresh_rows(
    x: NDArray[Any], prints: Fingerprints, holdout: NDArray[np.intp], spans: Iterable[slice]
) -> NDArray[np.bool_] | None:
    """Which hold-out rows copy neither a training row nor each other, or None if copies are no concern.

    They are none where under 1% of the hold-out rows are copies, or where the columns take so few values
    that independent rows often coincide.
    """
    fresh = ~np.isin(prints[holdout], np.delete(prints, holdout)) & ~pd.Series(prints[holdout]).duplicated().to_numpy()
    if (~fresh).sum() < max(2, 0.01 * len(holdout)):
        return None
    distinct = np.unique(prints, return_index=True)[1]
    sample = x[distinct[:1000]].reshape(len(distinct[:1000]), -1)
    coincidence = float(len(distinct))
    for span in spans:
        shares = np.unique(fingerprints(sample[:, span]), return_counts=True)[1] / len(sample)
        coincidence *= float(shares @ shares)
        if coincidence < 0.01:
            return fresh
    return None


def check_test_rows(data: Fingerprints, test: Fingerprints) -> list[str]:
    """Refuse test rows that repeat the data far more often than the data repeat themselves."""
    overlap = int(np.isin(test, data).sum())
    if overlap == 0:
        return []
    twins = int(pd.Series(data).duplicated(keep=False).sum())
    most_by_chance = occam(len(data), twins, delta=1e-3)
    least_seen = 1 - occam(len(test), len(test) - overlap, delta=1e-3)
    found = f"Of {counted(len(test), 'test row')}, {overlap:,} also stand in the training data"
    if least_seen > most_by_chance:
        raise InputError(f"{found}, far more than by chance. Give test rows that the model has not seen.")
    return [f"{found}. That few can coincide by chance, so they were kept."]
