"""A model's threshold, and the estimates that its page shows beside it."""

from dataclasses import dataclass

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.tasks.evaluate.choice import Choice
from genbits.tasks.evaluate.models import Model
from genbits.tasks.evaluate.quantities import Mean

_CURVE_POINTS, _CALIBRATION_BINS = 101, 10
"""Enough for a figure."""


@dataclass(frozen=True)
class Rule:
    """Rows whose score is at least `threshold` are flagged, or if the model `abstains`, answered.

    Attributes:
        scores: What the score is, in words.
        chosen: The threshold was chosen on these rows.
        certified: The stretches of thresholds that meet every requirement, cut to the scores seen.
        points, curves: Some thresholds, and each measure's value there over all rows. Estimates.
        calibration: For bands of scores from 0 to 1: the mean score, how often it came true, and the rows. Estimates.
    """

    model: str | None
    scores: str
    threshold: float
    abstains: bool
    chosen: bool
    certified: tuple[tuple[float, float], ...]
    points: tuple[float, ...]
    curves: dict[str, tuple[float | None, ...]]
    calibration: tuple[tuple[float, float, int], ...]


def rule_of(model: Model, threshold: float, choice: Choice | None) -> Rule:
    scores = model.scores
    assert scores is not None
    least, most = float(scores.min()), float(scores.max())
    points = np.linspace(least, most, _CURVE_POINTS)
    reached = ((scores - least) / (most - least or 1) * (_CURVE_POINTS - 1)).astype(np.intp)
    off, on = (model.measured(np.full(len(scores), state)) for state in (False, True))
    curves = {
        name: _curve(before, after, reached)
        for (name, before), after in zip(off.items(), on.values(), strict=True)
        if isinstance(before, Mean) and isinstance(after, Mean)
    }
    certified = tuple(tuple(np.clip(span, least, most).tolist()) for span in (choice.shared if choice else ()))
    are_chances = least >= 0 and most <= 1
    calibration = _calibration(scores, model.hits) if model.hits is not None and are_chances else ()
    estimates = (tuple(points.tolist()), curves, calibration)
    return Rule(model.name, model.scores_are, threshold, model.abstains, bool(choice), certified, *estimates)


def _curve(off: Mean, on: Mean, reached: Ints) -> tuple[float | None, ...]:
    def total(while_off: np.ndarray, once_on: np.ndarray) -> Floats:
        changes = np.bincount(reached, once_on.astype(float) - while_off, _CURVE_POINTS)
        return while_off.sum() + np.cumsum(changes[::-1])[::-1]

    sums, rows = total(off.values * off.among, on.values * on.among), total(off.among, on.among)
    pairs = zip(sums.tolist(), rows.tolist(), strict=True)
    return tuple(on.unscaled(part / whole) if whole else None for part, whole in pairs)


def _calibration(scores: Floats, hits: Mask) -> tuple[tuple[float, float, int], ...]:
    bands = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.intp)
    totals = zip(np.bincount(bands, scores), np.bincount(bands, hits), np.bincount(bands).tolist(), strict=True)
    return tuple((float(said / rows), float(true / rows), rows) for said, true, rows in totals if rows)
