"""Bounds on one classifier's error, overall and in each class, each with all of delta."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genbits.arrays import Ints, Mask
from genbits.bounds.balanced import balanced_holdout
from genbits.bounds.means import Tally
from genbits.bounds.results import Certificate, Estimate
from genbits.bounds.tails import occam, selection_bits
from genbits.errors import require_delta
from genbits.tasks.evaluate.quantities import area_under_curve
from genbits.tasks.evaluate.result import ClassResult, Evaluation
from genbits.tasks.evaluate.scopes import Reading
from genbits.wording import counted, quoted


def score(
    true: Ints,
    predicted: Ints,
    names: Sequence[str],
    *,
    delta: float,
    candidates: int,
    balanced: bool,
    unit: str,
    assumptions: tuple[str, ...],
    probabilities: NDArray[np.floating] | None = None,
    groups: Ints | None = None,
    bits: float = 0.0,
) -> Evaluation:
    """Evaluate rows whose classes are indices into `names`. They are independent, or else their `groups` are.

    `bits` are paid on top of those for the `candidates`.
    """
    require_delta(delta)
    delta, bits, wrong = float(delta), bits + selection_bits(candidates), true != predicted
    class_rows, class_errors = (np.bincount(rows, minlength=len(names)) for rows in (true, true[wrong]))
    class_bits = bits + math.log2(len(names))
    if groups is None:
        counted_bound = cache(lambda rows, errors, bits: occam(int(rows), int(errors), bits, delta) if rows else 1.0)
        bound = counted_bound(len(true), wrong.sum(), bits)
        class_bounds = [counted_bound(n, k, class_bits) for n, k in zip(class_rows, class_errors, strict=True)]
        weights, units = np.ones(len(true)), len(true)
    else:
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        bound = Tally.of_groups(wrong, ~wrong, groups, sizes).bound(bits, delta)
        class_bounds = [
            _class_tally(wrong, true == j, groups, sizes).bound(class_bits, delta) for j in range(len(names))
        ]
        weights, units = 1 / sizes[groups], len(sizes)
    assumptions = (*sampling_assumptions(unit), *assumptions, selection_assumption(candidates))
    where = "on new rows" if unit == "row" else f"on a random row of a new {unit}"
    overall = Certificate(bound, f"the error {where}", delta, len(true), int(wrong.sum()), bits, assumptions)
    classes = tuple(
        ClassResult(
            name,
            Certificate(high, f"the error for {quoted(name)} {where}", delta, int(n), int(k), class_bits, assumptions),
            None if probabilities is None or n in (0, len(true)) else area_under_curve(probabilities[:, j], true == j),
        )
        for j, (name, n, k, high) in enumerate(zip(names, class_rows, class_errors, class_bounds, strict=True))
    )
    balanced_certificate = None
    if balanced:
        # A group may hold several classes, whose errors are then not independent.
        joint = balanced_holdout(class_rows.tolist(), class_errors.tolist(), bits, delta) if groups is None else None
        quantity = f"the balanced error (the mean over {counted(len(names), 'class', 'classes')}) {where}"
        balanced_certificate = replace(overall, bound=joint or float(np.mean(class_bounds)), quantity=quantity)
    pairs, counts = np.unique(true * (len(names) + 1) + predicted + 1, return_counts=True)
    class_weights, wrong_weights = (np.bincount(true, each, len(names)) for each in (weights, weights * wrong))
    rates = wrong_weights[class_rows > 0] / class_weights[class_rows > 0]
    return Evaluation(
        certificate=overall,
        balanced=balanced_certificate,
        classes=classes,
        outcomes=tuple(
            (pair // (len(names) + 1), pair % (len(names) + 1) - 1, count)
            for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)
        ),
        error=error_rate(float(wrong_weights.sum()), units, "the error on the hold-out rows"),
        balanced_error=Estimate(float(rates.mean()) if units else 1.0, "the balanced error on the hold-out rows"),
        guessing=error_rate(
            max(units - float(class_weights.max()), 0), units, "the error of always guessing the commonest class"
        ),
        commonest=names[int(class_weights.argmax())],
        unit=unit,
        groups=None if groups is None else units,
    )


def weakest(
    readings: Sequence[Reading],
    true: Ints,
    predicted: Ints,
    names: Sequence[str],
    unit: str,
    probabilities: NDArray[np.floating] | None = None,
    **terms: Any,
) -> Evaluation:
    """The largest of each bound that `score` gives under the readings. `unit` names their groups."""

    def under(reading: Reading) -> Evaluation:
        kept = slice(None) if reading.kept is None else reading.kept
        own = terms | ({"unit": "row"} if reading.groups is None else {"unit": unit, "groups": reading.groups[kept]})
        shares = None if probabilities is None else probabilities[kept]
        return score(true[kept], predicted[kept], names, probabilities=shares, bits=reading.bits, **own)

    return reduce(Evaluation.or_worse, map(under, readings))


def error_rate(errors: float, rows: int, quantity: str) -> Estimate:
    rate = min(errors / rows, 1.0) if rows else 1.0
    return Estimate(rate, quantity, math.sqrt(rate * (1 - rate) / max(rows, 1)))


def sampling_assumptions(unit: str) -> tuple[str, ...]:
    if unit == "row":
        return (
            "The rows are independent draws from the source that the model will meet: not repeats of one "
            "subject, not copied or resampled by class, and with no drift over time.",
        )
    return (
        f"Each {unit} is an independent draw from the source that the model will meet, with no drift over time.",
        "The bound weighs all groups equally, so it is not a bound on the error over all rows, where large groups "
        "weigh more.",
    )


def selection_assumption(candidates: int) -> str:
    if candidates == 1:
        return "No other model, setting or seed was compared on these rows before this one was kept."
    return f"At most {candidates:,} models, all fixed without these rows, were compared on them."


def _class_tally(wrong: Mask, in_class: Mask, groups: Ints, sizes: Ints) -> Tally:
    return Tally.of_groups(wrong[in_class], ~wrong[in_class], groups[in_class], sizes)
