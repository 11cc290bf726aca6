"""Exact copies of rows. A model is right on a copy for free."""

from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from genbits.arrays import Ints, Mask
from genbits.bounds.tails import occam
from genbits.checks.columns import spread_out
from genbits.checks.findings import ALPHA, Finding
from genbits.errors import InputError
from genbits.wording import counted

Fingerprints = NDArray[np.uint64]

FEW = 0.01
"""So small a share of copies moves an error by less than a bound's margin."""
CORRELATION = 4
"""Related columns make rows coincide more often than unrelated ones. This many times as often is still chance."""


def fingerprints(x: NDArray[Any], labels: Ints | None = None) -> Fingerprints:
    """A number for each row, which is equal for equal rows."""
    x = x.reshape(len(x), -1)
    if x.shape[1] > 100:  # Then a call a row is quicker than a call a column.
        rows = np.ascontiguousarray(x)
        prints = np.frombuffer(b"".join(blake2b(row.data, digest_size=8).digest() for row in rows), np.uint64)
    else:
        prints = np.zeros(len(x), np.uint64)
        for column in x.T:
            prints = pd.util.hash_array(prints ^ pd.util.hash_array(column))
    return prints if labels is None else prints + labels.astype(np.uint64)


def firsts(codes: NDArray[Any]) -> Mask:
    """The first row of each value."""
    return ~pd.Series(codes).duplicated().to_numpy()


def has_copies(x: NDArray[Any], prints: Fingerprints, labels: Ints, groups: Ints | None) -> bool:
    """Whether some class has more copies than independent rows would give. Copies within one group do no harm."""
    counts = np.ones(len(x), bool) if groups is None else ~pd.DataFrame({0: prints, 1: groups}).duplicated().to_numpy()
    repeats = ~firsts(prints)
    rows, copies = np.bincount(labels, counts), np.bincount(labels, counts & repeats)
    # A copy keeps its class, so equal rows of different classes show how often rows coincide.
    across = pd.Series((prints - labels.astype(np.uint64))[~repeats]).duplicated(keep=False).mean()
    for label in np.flatnonzero(copies > FEW * rows):
        by_chance = rows[label] * max(across, _coincidence(x, np.flatnonzero(~repeats & (labels == label))))
        if pdtrc(copies[label] - 1, CORRELATION * by_chance) < ALPHA / len(rows):
            return True
    return False


def too_varied_to_coincide(x: NDArray[Any]) -> bool:
    return _coincidence(x, np.arange(len(x))) < FEW


def joined(prints: Fingerprints) -> Finding:
    copies = counted(int((~firsts(prints)).sum()), "exact copy", "exact copies")
    return Finding("copies", "repaired", f"both with and without {copies} of other rows")


def _coincidence(x: NDArray[Any], distinct: Ints) -> float:
    """The chance that a new row equals one of these, if its columns were unrelated."""
    sample = np.sort(x[distinct[spread_out(len(distinct), 500)]].reshape(-1, x[0].size), 0)
    sample = np.nan_to_num(sample, nan=np.inf)
    position = np.arange(len(sample))[:, None]
    new = np.vstack([np.ones((1, sample.shape[1]), bool), sample[1:] != sample[:-1]])
    equal_before = position - np.maximum.accumulate(np.where(new, position, 0))
    return len(distinct) * float(np.prod((2 * equal_before + 1).sum(0) / len(sample) ** 2))


def require_apart(data: Fingerprints, test: Fingerprints, kind: str = "test") -> list[str]:
    """Refuse test rows that repeat the data far more often than the data repeat themselves."""
    overlap = int(np.isin(test, data).sum())
    if overlap == 0:
        return []
    twins = int(pd.Series(data).duplicated(keep=False).sum())
    most_by_chance = occam(len(data), twins, delta=1e-3)
    least_seen = 1 - occam(len(test), len(test) - overlap, delta=1e-3)
    found = f"Of {counted(len(test), kind + ' row')}, {overlap:,} also stand in the training data"
    if least_seen > most_by_chance:
        raise InputError(f"{found}, far more than by chance. Give {kind} rows that the model has not seen.")
    return [f"{found}. That few can coincide by chance, so they were kept."]
