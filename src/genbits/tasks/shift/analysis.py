"""How much of a classifier's output survives a shift in its inputs. No labels are needed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import entr

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.search import search_beta
from genbits.arrays import Floats
from genbits.errors import require_seed
from genbits.logspace import LN2
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.logits import logit_gaps, matched_classes, read_output
from genbits.tables.objects import matched
from genbits.tables.table import instances
from genbits.tasks.calls import task
from genbits.tasks.shift.result import ShiftResult
from genbits.wording import percent, quoted

SCANNED_CELLS = 3_000_000
"""Larger inputs are scanned on a sample of their rows, and only the peaks are found on all rows."""
_MOST_PRECISE_CELLS = 50_000
"""More are held in float32, which is twice as quick and errs far less than the standard error."""


@dataclass(frozen=True)
class _Pair:
    """Logits less their row's largest: of each side, and of their sum. `losses` is what the sum's largest lacked."""

    gaps: tuple[Floats, Floats, Floats]
    losses: Floats

    def spreads(self, beta: float) -> Floats:
        """Each object's agreement in nats, but for -beta x its loss. So it lies within +-2 ln(classes)."""
        first, second, joint = (_log_sums(gaps, beta) for gaps in self.gaps)
        return math.log(self.gaps[0].shape[1]) + joint - first - second


@task("first", "second", "groups")
def shift(
    first: Any, second: Any, *, groups: str | ArrayLike | None = None, every_column: bool = False, seed: int = 0
) -> ShiftResult:
    """The peak over beta of the mean of log2(K sum_k q'_k q''_k), where q = softmax(beta x logits) over K classes.

    Args:
        first, second: A classifier's outputs on paired inputs, with a row per object and a column per class: arrays,
            tensors or DataFrames, whose rows and columns are matched by name. Non-negative rows that sum to 1 or
            100 are probabilities, and others logits. One column is a binary classifier's positive class.
        groups: The subject of each row of `first`, where a subject has several. It widens the standard error.
        every_column: Take columns such as `label` as classes too.
        seed: Fixes the sample of rows that large inputs are scanned on.
    """
    require_seed(seed)
    given, groups = instances([first, second], groups)
    one, other = (read_output(table, every_column) for table in given)
    rows, notes = matched(one, other)
    columns = matched_classes(one, other, notes)
    values = [one.values, other.values]
    if not np.array_equal(rows, np.arange(len(other.names))) or (np.diff(columns) != 1).any():
        values = [one.values[rows >= 0], other.values[rows[rows >= 0]][:, columns]]
    dtype = np.float32 if values[0].size > _MOST_PRECISE_CELLS else float
    gaps = [logit_gaps(own, which, dtype, notes) for own, which in zip(values, ("first", "second"), strict=True)]
    joint = gaps[0] + gaps[1]
    losses = -joint.max(1)
    joint += losses[:, None]
    pair = _Pair((gaps[0], gaps[1], joint), losses.astype(float))
    curve, beta, nats = _peak(pair, np.random.default_rng(seed))

    # Where a side's best classes tie, take the one that the other side likes too.
    likeliest = [np.where(losses == 0, joint.argmax(1), own.argmax(1)) for own in gaps]
    classes, names = np.array(one.features, object), pd.Index(one.names, name="object")[rows >= 0]
    objects = pd.DataFrame({"first": classes[likeliest[0]], "second": classes[likeliest[1]], "bits": nats / LN2}, names)
    bits = max(float(nats.mean()) / LN2, 0.0)
    if beta and not losses.any():
        notes.append("No object changes its likeliest class, so any larger beta would do as well.")
    notes += _remarks(likeliest, classes, bits, in_order=not (one.named or other.named))
    units = np.arange(len(nats)) if groups is None else group_codes(groups, len(rows))[rows >= 0]
    totals = np.bincount(units, nats - nats.mean())
    error = math.sqrt(totals @ totals * len(totals) / max(len(totals) - 1, 1)) / len(nats) / LN2
    notes = list(dict.fromkeys([*one.notes, *other.notes, *notes]))
    return ShiftResult(
        bits, error, beta, one.features, curve, objects, unit_of(groups), roles=one.roles, notes=tuple(notes)
    )


def _remarks(likeliest: list[NDArray[np.intp]], classes: NDArray[Any], bits: float, in_order: bool) -> Iterator[str]:
    n, same = len(likeliest[0]), float(np.mean(likeliest[0] == likeliest[1]))
    shares = np.array([np.bincount(own, minlength=len(classes)) for own in likeliest]) / n
    chance, pooled = float(shares[0] @ shares[1]), shares.mean(0)
    if in_order:
        yield "The rows have no names, so they were matched in order."
    if same < min(chance + 3 * math.sqrt(chance * (1 - chance) / n), (1 + chance) / 2):
        yield (
            f"The classes agree about as seldom as those of unrelated rows would ({percent(chance)}). "
            "Check that both outputs have their rows and their classes in the same order."
        )
    if entr(pooled).sum() / LN2 < 0.7 * bits:
        yield (
            f"The predictions fall on few classes: {percent(pooled.max())} are {quoted(classes[pooled.argmax()])}. "
            "A classifier that always gives one answer agrees with itself fully, so check its accuracy too."
        )


def _peak(pair: _Pair, rng: np.random.Generator) -> tuple[CapacityCurve, float, Floats]:
    """The curve, the best beta, and each object's nats there."""
    n, classes = pair.gaps[0].shape
    scanned = max(SCANNED_CELLS // classes, 2000)
    rows = np.sort(rng.choice(n, scanned, replace=False)) if n > scanned else slice(None)
    sample, loss = (
        _Pair((pair.gaps[0][rows], pair.gaps[1][rows], pair.gaps[2][rows]), pair.losses[rows]),
        pair.losses.mean(),
    )
    widest = -min(float(gaps.min()) for gaps in sample.gaps) or 1.0
    narrowest = -max(float(gaps.max(where=gaps < 0, initial=-widest)) for gaps in sample.gaps)
    # Past the first of these the losses outweigh all agreement, and past the second nothing changes.
    high = min(4 * math.log(classes) / loss if loss else math.inf, 40 / narrowest, 1e15 / widest)
    # The losses are heavy-tailed, so they come from all rows. The rest is bounded, and a sample shows it well.
    curve = search_beta(lambda beta: [sample.spreads(beta).mean() - beta * loss], min(0.02 / widest, high / 8), high)
    seen = {0.0: np.zeros(n)}

    def shortfall(log_beta: float) -> float:
        beta = math.exp(log_beta)
        seen[beta] = pair.spreads(beta) - beta * pair.losses
        return -seen[beta].mean()

    bits, exact = curve.bits, n <= scanned
    margin = 1e-3 if exact else 3 * float(sample.spreads(curve.resolution).std()) / math.sqrt(scanned) / LN2
    if curve.peak and not loss:
        shortfall(math.log(curve.resolution if exact else high))
    elif curve.peak or not exact:
        peaks = 1 + np.flatnonzero((bits[1:] > bits[:-1]) & (bits[1:] >= np.append(bits[2:], -np.inf)))
        rivals = [peak for peak in peaks[np.argsort(-bits[peaks])][:3] if bits[peak] >= bits.max() - margin]
        for middle in np.log(curve.resolutions[rivals]):
            settings = {"xatol": 1e-3 if exact else 0.04}
            minimize_scalar(shortfall, bounds=(middle - 0.7, middle + 0.7), method="bounded", options=settings)
    beta = max(seen, key=lambda beta: seen[beta].mean())
    return replace(curve, exact=exact), beta, seen[beta]


def _log_sums(gaps: Floats, beta: float) -> Floats:
    """ln sum exp(beta x gaps) of each row, in blocks that stay in the cache."""
    sums, step = np.empty(len(gaps)), max(1, 2**16 // gaps.shape[1])
    ones = np.ones(gaps.shape[1], gaps.dtype)
    for start in range(0, len(gaps), step):
        block = gaps[start : start + step] * gaps.dtype.type(beta)
        # Results below the smallest normal float would be slow, and add nothing.
        sums[start : start + step] = np.exp(np.maximum(block, -60, out=block), out=block) @ ones
    return np.log(sums)
