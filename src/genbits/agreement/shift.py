"""How much of a classifier's output survives a shift in its inputs. No labels are needed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import entr

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.objects import Objects, matched, places
from genbits.agreement.search import search_beta
from genbits.errors import InputError, require_count
from genbits.groups import group_codes, unit_of
from genbits.logspace import LN2
from genbits.wording import counted, listed, percent

Floats = NDArray[np.floating]

SCANNED_CELLS = 3_000_000
"""Larger inputs are scanned on a sample of their rows, and only the peaks are found on all rows."""


@dataclass(frozen=True, eq=False)
class ShiftResult:
    """An estimate, not a guarantee.

    Attributes:
        beta: The factor on the logits at which the two outputs agree most.
        curve: Bits an object against beta. On large inputs it comes from a sample of the rows.
        objects: Each object's likeliest class on the `first` and `second` side, and its `bits` at `beta`.
    """

    capacity_bits_per_object: float
    standard_error: float
    beta: float
    classes: list[str] = field(repr=False)
    curve: CapacityCurve = field(repr=False)
    objects: pd.DataFrame = field(repr=False)
    unit: str
    roles: dict[str, str] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()

    @property
    def ceiling_bits(self) -> float:
        return math.log2(len(self.classes))

    @property
    def same_class(self) -> float:
        """The share of the objects whose likeliest class is the same on both sides."""
        return float((self.objects["first"] == self.objects["second"]).mean())

    def summary(self, kinds: Mapping[str, str]) -> list[list[str]]:
        """The kinds of object that agree least, as text under a header. By default, kinds are the first classes."""
        table = self.objects.assign(same=self.objects["first"] == self.objects["second"])
        by_kind = table.groupby(table.index.map(kinds.get) if kinds else "first")
        means = by_kind[["bits", "same"]].mean().assign(size=by_kind.size()).nsmallest(10, "bits")
        rows = [[kind, f"{size:,}", f"{bits:.3f}", percent(same)] for kind, bits, same, size in means.itertuples()]
        return [["Kind" if kinds else "First class", "Objects", "Bits", "Same class"], *rows]

    def __str__(self) -> str:
        bits = f"{self.capacity_bits_per_object:.3f} of a possible {self.ceiling_bits:.3f} bits"
        return f"The two outputs agree on {bits} an object."

    @property
    def detail(self) -> str:
        return (
            f"That is an estimate from {counted(len(self.objects), 'object')} and {len(self.classes):,} classes, with "
            f"a standard error of {self.standard_error:.3f}, at beta {self.beta:.3g}. The likeliest class is the same "
            f"for {percent(self.same_class)} of the objects. The independent unit is the {self.unit}."
        )


@dataclass(frozen=True)
class _Pair:
    """Logits less their row's largest: of each side, and of their sum. `losses` is what the sum's largest lacked."""

    gaps: tuple[Floats, Floats, Floats]
    losses: Floats

    def spreads(self, beta: float) -> Floats:
        """Each object's agreement in nats, but for -beta x its loss. So it lies within +-2 ln(classes)."""
        first, second, joint = (_log_sums(gaps, beta) for gaps in self.gaps)
        return math.log(self.gaps[0].shape[1]) + joint - first - second


def shift(
    first: Any, second: Any, *, groups: ArrayLike | None = None, every_column: bool = False, seed: int = 0
) -> ShiftResult:
    """The peak over beta of the mean of log2(K sum_k q'_k q''_k), where q = softmax(beta x logits) over K classes.

    Args:
        first, second: A classifier's outputs on paired inputs, with a row an object and a column a class: arrays,
            tensors or DataFrames, whose rows and columns are matched by name. Non-negative rows that sum to 1 are
            probabilities, and others logits. One column is a binary classifier's positive class.
        groups: The subject of each row of `first`, where a subject has several. It widens the standard error.
        every_column: Take columns such as `label` as classes too.
        seed: Fixes the sample of rows that large inputs are scanned on.
    """
    require_count("The seed", seed, high=2**32 - 1)
    one, other = (_two_sided(Objects.of(data, "class", every_column, logits=True)) for data in (first, second))
    rows, notes = matched(one, other)
    columns = _matched_classes(one, other)
    values = [one.values, other.values]
    if not np.array_equal(rows, np.arange(len(other.names))) or (np.diff(columns) != 1).any():
        values = [one.values[rows >= 0], other.values[rows[rows >= 0]][:, columns]]
    gaps = [_gaps(own, which, notes) for own, which in zip(values, ("first", "second"), strict=True)]
    joint = gaps[0] + gaps[1]
    losses = -joint.max(1)
    joint += losses[:, None]
    pair = _Pair((gaps[0], gaps[1], joint), losses.astype(float))
    curve, beta, nats = _peak(pair, np.random.default_rng(seed))

    likeliest = [own.argmax(1) for own in gaps]
    classes, names = np.array(one.features, object), pd.Index(one.names, name="object")[rows >= 0]
    objects = pd.DataFrame({"first": classes[likeliest[0]], "second": classes[likeliest[1]], "bits": nats / LN2}, names)
    bits = max(float(nats.mean()) / LN2, 0.0)
    if beta and not losses.any():
        notes.append("No object changes its likeliest class, so the bits never fall as beta grows. This beta suffices.")
    variety = float(entr(np.bincount(np.concatenate(likeliest)) / (2 * len(nats))).sum()) / LN2
    if variety < 0.7 * bits:
        notes.append(
            f"The predictions fall on few classes (their entropy is {variety:.2f} bits). "
            "A classifier that always gives one answer agrees with itself fully, so check its accuracy too."
        )
    units = np.arange(len(nats)) if groups is None else group_codes(groups, len(rows))[rows >= 0]
    totals = np.bincount(units, nats - nats.mean())
    error = math.sqrt(totals @ totals * len(totals) / max(len(totals) - 1, 1)) / len(nats) / LN2
    notes = list(dict.fromkeys([*one.notes, *other.notes, *notes]))
    return ShiftResult(bits, error, beta, one.features, curve, objects, unit_of(groups), one.roles, tuple(notes))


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


def _two_sided(table: Objects) -> Objects:
    if np.isnan(table.values.max()):
        raise InputError(f"{table.first_of(np.isnan(table.values))} is empty. Fill it in, or remove that row.")
    if len(table.features) > 1:
        return table
    score = table.values[:, 0]
    if (score == score.round()).all() and len(np.unique(score)) > 2:
        raise InputError("One column of whole numbers looks like predicted classes. Give a column for each class.")
    rest = 1 - score if score.min() >= 0 and score.max() <= 1 else np.zeros_like(score)
    return replace(table, features=["negative", "positive"], values=np.column_stack([rest, score]))


def _matched_classes(one: Objects, other: Objects) -> NDArray[np.intp]:
    columns = places(one.features, other.features)
    if len(one.features) == len(other.features):
        if (columns >= 0).all():
            return columns
        if any(table.features == list(map(str, range(len(columns)))) for table in (one, other)):
            return np.arange(len(columns))
    raise InputError(
        f"The two outputs differ in their classes: {listed(one.features)}, against {listed(other.features)}. "
        "Give both the same columns, or --drop those that are no classes."
    )


def _gaps(values: Floats, which: str, notes: list[str]) -> Floats:
    """Logits less their row's largest, in float32 where they are many."""
    least = values.min()
    if least >= 0:
        # Probabilities are often saved with few decimals.
        summing = np.abs(values.sum(1) - 1) <= min(0.015 * math.sqrt(values.shape[1]), 0.1)
        if summing.mean() > 0.9 and not summing.all():
            raise InputError(
                f"The {which} output looks like probabilities, but row {int(summing.argmin()) + 1:,} of it sums to "
                f"{values[summing.argmin()].sum():.3g}. Correct or remove that row."
            )
        if summing.all():
            with np.errstate(divide="ignore"):
                values, least = np.log(values), math.log(least) if least else -math.inf
        elif values.max() <= 1 or np.allclose(values.sum(1), 100, rtol=0.02):
            notes.append(f"The rows of the {which} output do not sum to 1, so they were read as logits.")
    tops = values.max(1, keepdims=True)
    if tops.min() == -np.inf:
        raise InputError(f"Row {int(tops.argmin()) + 1:,} of the {which} output is -inf for every class. Remove it.")
    gaps = np.subtract(values, tops, np.empty(values.shape, np.float32 if values.size > SCANNED_CELLS else float))
    if least < -1e8:
        possible = gaps > -1e8
        np.maximum(gaps, gaps.min(where=possible, initial=0) - LN2, out=gaps)
        notes.append(f"In the {which} output, a probability of 0 counts as half the smallest of the others.")
    return gaps
