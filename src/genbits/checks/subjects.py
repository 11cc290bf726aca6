"""Repeated subjects: a column in which the rows that share a row's value give its label away."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from genbits.arrays import Floats, Ints
from genbits.checks.alike import STRONG, Likeness, Subjects, are_alike
from genbits.checks.columns import Columns
from genbits.checks.findings import ALPHA
from genbits.checks.neighbours import Points, squared_distances, votes

SAMPLE = 1500
"""Every pair of these rows is compared."""
MOST_TRIED = 3
LEAST_LOCAL = 0.4
"""Of the variance, for numbers to be taken as ids. Measurements in public tables reach 0.3."""
LEAST_LOCAL_BY_CLASS = 0.7
"""Where the class follows the numbers' order, as it does for a measurement, and for ids given out class by class."""
FEWEST_REPEATS = 30
"""With fewer, that share is mostly noise."""
LEAST_LOOK = 0.25
"""Of the other columns' variance. Categories in public tables explain up to 0.14."""
MANY_VALUES = 20
LEAST_GAIN, LEAST_FOR_CODES = 0.1, 0.02
"""Of the squared error, for a column with many values, as categories seldom have. One with few must be `STRONG`."""


def repeated_subjects(
    columns: Columns, labels: Ints, rows: Ints, suspects: list[Subjects], strict: bool
) -> Subjects | None:
    """Of the suspects that help the stand-in learner on these rows, the one whose rows are most alike."""
    ranked = sorted(_screened(columns.rows(rows), labels[rows], suspects), key=lambda entry: -entry[0])[:MOST_TRIED]
    for _, suspect, points, own_labels, codes in ranked:
        least = STRONG if strict or suspect.count < MANY_VALUES else LEAST_FOR_CODES if suspect.is_code else LEAST_GAIN
        if helps(points, own_labels, codes, least, ALPHA / len(suspects)):
            return suspect
    return None


def helps(points: Points, labels: Ints, codes: Ints, least: float, alpha: float) -> bool:
    """Whether a subject's own rows make better neighbours, or its rows all go wrong in one way."""
    beside, apart = residuals(points, labels, codes)
    return gains(beside, apart, least, alpha / 2) or are_alike(apart, codes, least, alpha / 2)


def residuals(points: Points, labels: Ints, codes: Ints) -> tuple[Floats, Floats]:
    """Each row's class less its neighbours' vote: with the rows of its own subject among them, and without."""
    labels = np.unique(labels, return_inverse=True)[1]
    truth = _one_hot(labels)
    distances = squared_distances(points, points)
    np.fill_diagonal(distances, np.inf)
    beside = truth - votes(distances, labels, truth.shape[1])
    distances[codes[:, None] == codes] = np.inf
    return beside, truth - votes(distances, labels, truth.shape[1])


def gains(beside: Floats, apart: Floats, least: float, alpha: float) -> bool:
    loss = (apart**2).sum(1)
    gain = loss - (beside**2).sum(1)
    return bool(gain.sum() > least * loss.sum() and ndtr(-gain.sum() / np.linalg.norm(gain)) < alpha)


def _screened(
    columns: Columns, labels: Ints, suspects: list[Subjects]
) -> Iterator[tuple[float, Subjects, Points, Ints, Ints]]:
    """The suspects that go with like labels or like rows, and not as a measurement or a category does."""
    for suspect in suspects:
        rows, codes = suspect.sample(SAMPLE)
        points = columns.rows(rows).without(columns.named([suspect.name])).points()
        looks, classes = (Likeness.of(values, codes) for values in (points, _one_hot(labels[rows])))
        clear = [likeness for likeness in (looks, classes) if likeness.chance < ALPHA]
        least = LEAST_LOCAL_BY_CLASS if classes in clear and classes.local < classes.share / 4 else LEAST_LOCAL
        unordered = len(rows) - codes.max() > FEWEST_REPEATS and any(one.local > least for one in clear)
        if not clear or (suspect.numbers is not None and not unordered):
            continue
        # A few values that only go with the class are what every good category has.
        if suspect.count >= MANY_VALUES or suspect.is_code or suspect.in_blocks or looks.share > LEAST_LOOK:
            yield suspect.is_code + max(likeness.share for likeness in clear), suspect, points, labels[rows], codes


def _one_hot(labels: Ints) -> Floats:
    return (labels[:, None] == np.unique(labels)).astype(float)
