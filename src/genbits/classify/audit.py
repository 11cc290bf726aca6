"""Theorem 1's information in a learner: how far its answers give away which row of each pair it trained on."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.special import xlogy
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import _safe_indexing

from genbits.bounds.results import Estimate
from genbits.bounds.scoring import one_row_per_group
from genbits.cells import DateOrder, as_text
from genbits.classify.inputs import TableInputs, looks_like_images
from genbits.classify.labels import checked_labels, number_classes
from genbits.classify.rows import as_rows, take
from genbits.classify.split import Positions, group_hints
from genbits.errors import InputError, require_count
from genbits.groups import group_codes, unit_of
from genbits.logspace import LN2
from genbits.progress import Progress, silent
from genbits.wording import counted, percent

USUAL_ROWS = 2000
MOST_ANSWERS = 200_000_000
PERMUTATIONS = 20

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Memorised:
    """How often the learner is right about one row, in the runs that trained on it and in the others."""

    position: int
    name: str
    label: str
    right_if_trained: float
    right_if_not: float

    @property
    def memorisation(self) -> float:
        return self.right_if_trained - self.right_if_not


@dataclass(frozen=True)
class AuditResult:
    """Estimates all. `null_floor` is what `gap_estimate` comes to when the coin flips are shuffled among the runs.

    `memorised` has every row that took part, the most memorised first. Shuffled flips seldom take any row's
    memorisation past `chance_memorisation`.
    """

    learner: str
    rows: int
    runs: int
    gap_measured: Estimate
    gap_estimate: Estimate
    null_floor: Estimate
    bits: Estimate
    train_error: Estimate
    fresh_error: Estimate
    memorised: tuple[Memorised, ...]
    chance_memorisation: float
    unit: str = "row"
    roles: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def standing_out(self) -> list[Memorised]:
        return [row for row in self.memorised if row.memorisation > self.chance_memorisation]

    @property
    def sentences(self) -> list[str]:
        return [
            f"Its error is {percent(self.train_error.value)} on rows that it trained on, and "
            f"{percent(self.fresh_error.value)} on fresh ones.",
            f"Its answers give away {self.bits.value:.3g} bits a row about what it trained on, out of at most 1. "
            f"That much information allows a gap of up to {percent(self.gap_estimate.value)}. Chance alone would give "
            f"{percent(self.null_floor.value)}, a floor that more runs lower.",
            f"It was trained {counted(self.runs, 'time')} on {counted(self.rows, 'row')}. "
            f"The independent unit is the {self.unit}.",
        ]

    def __str__(self) -> str:
        gap = self.gap_measured.value
        return (
            f"Estimate, not a guarantee: {self.learner} does {100 * abs(gap):.1f} percentage points "
            f"{'better' if gap < -5e-4 else 'worse'} on fresh rows than on its training rows."
        )


def audit(
    learner: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    rows: int | None = None,
    runs: int = 100,
    encode: bool = False,
    date_order: DateOrder | None = None,
    n_jobs: int | None = -1,
    seed: int = 0,
    progress: Progress = silent,
) -> AuditResult:
    """Pair the rows, train on one of each pair by coin flips, and see what the answers tell of the flips.

    Args:
        learner: Any scikit-learn classifier or pipeline. Copies of it are trained.
        X, y: The rows and their classes.
        groups: Each row's subject. One drawn row of each is used.
        rows: Training rows a run. By default half of the data, up to 2,000.
        runs: How often to train. More runs lower the floor.
        encode: First turn X into scaled numbers, as `fit` does. That step sees both rows of a pair and no label.
        date_order: For `encode`: "day-first" or "month-first".
        n_jobs: Trainings at a time, through joblib.
        seed: Fixes the pairs, the flips, and any `random_state` that the learner leaves open.
    """
    require_count("runs", runs, low=8, high=100_000)
    require_count("The seed", seed, high=2**32 - 1)
    if n_jobs not in (None, -1):
        require_count("The number of jobs, unless it is -1,", n_jobs, low=1, high=1024)
    if not (hasattr(learner, "fit") and hasattr(learner, "predict")) or isinstance(learner, type):
        raise InputError("The learner must be an estimator with fit and predict, such as LogisticRegression().")
    X = as_rows(X) if encode else X
    count = X.shape[0] if hasattr(X, "shape") else len(X)
    labels = checked_labels(y, count)
    number_classes(labels)
    rng = np.random.default_rng(seed)
    pool = np.arange(count) if groups is None else one_row_per_group(group_codes(groups, count), rng)
    rows = min(len(pool) // 2, USUAL_ROWS) if rows is None else rows
    require_count("The training rows, at most half of the data,", rows, low=2, high=max(2, len(pool) // 2))
    if len(pool) < 4 or 2 * rows * runs > MOST_ANSWERS:
        raise InputError(f"An audit needs at least 4 rows, and rows x runs of at most {MOST_ANSWERS // 2:,}.")
    pool = rng.permutation(pool)[: 2 * rows]
    x, roles = _encoded(take(X, pool), date_order) if encode else (_safe_indexing(X, pool), ())

    flips = _balanced_flips(runs, rows, rng)
    trained = np.hstack([flips, ~flips])
    tasks = (delayed(_right)(learner, x, labels[pool], chosen, int(rng.integers(2**31))) for chosen in trained)
    right = np.empty(trained.shape, bool)
    for run, answers in enumerate(Parallel(n_jobs, return_as="generator")(tasks)):
        progress("Training the learner", run, runs)
        right[run] = answers

    nats = information(flips, right)
    shuffled = [rng.permutation(runs) for _ in range(PERMUTATIONS)]
    inside, outside = _rates(right, trained)
    gaps = right.mean(1, where=trained) - right.mean(1, where=~trained)
    pair_gaps = (inside - outside).reshape(2, rows).mean(0)
    gap_error = math.sqrt(gaps.var(ddof=1) / runs + pair_gaps.var(ddof=1) / rows)
    floor = np.mean([_gap(information(flips[order], right)) for order in shuffled])
    names = _names(X, pool)
    memorised = (
        Memorised(int(pool[j]), names[j], as_text(labels[pool[j]]), float(inside[j]), float(outside[j]))
        for j in np.argsort(outside - inside, kind="stable")
    )
    return AuditResult(
        learner=type(learner).__name__,
        rows=rows,
        runs=runs,
        gap_measured=Estimate(float(gaps.mean()), "the gap between fresh and training error", gap_error),
        gap_estimate=Estimate(_gap(nats), "Theorem 1's limit on the expected gap"),
        null_floor=Estimate(float(floor), "that limit where the answers tell nothing"),
        bits=Estimate(float(nats.mean() / LN2), "the bits a row that the answers tell of the training set"),
        train_error=Estimate(1 - float(right[trained].mean()), "the training error"),
        fresh_error=Estimate(1 - float(right[~trained].mean()), "the error on fresh rows"),
        memorised=tuple(memorised),
        chance_memorisation=max(float(np.subtract(*_rates(right, trained[order])).max()) for order in shuffled),
        unit=unit_of(groups),
        roles=roles,
        notes=tuple(group_hints(X) if encode and groups is None else ()),
    )


def information(flips: Flags, right: Flags) -> NDArray[np.float64]:
    """Each pair's plug-in I(flip; first row's loss - second row's), in nats. Rows of `flips` are runs.

    The gap depends on the answers through that difference alone, and its three values keep the plug-in's bias low.
    """
    first, second = np.hsplit(right.astype(np.int8), 2)
    joint = np.array([[((first - second == d) & (flips == j)).mean(0) for d in (-1, 0, 1)] for j in (False, True)])
    independent = joint.sum(0) * joint.sum(1, keepdims=True)
    return (xlogy(joint, joint) - xlogy(joint, independent)).sum((0, 1)).clip(0)


def _gap(nats: NDArray[np.float64]) -> float:
    return float(np.sqrt(2 * nats).clip(max=1).mean())


def _rates(right: Flags, trained: Flags) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return right.mean(0, where=trained), right.mean(0, where=~trained)


def _balanced_flips(runs: int, rows: int, rng: np.random.Generator) -> Flags:
    """Within a run the flips are fair and independent. Over the runs, each row is trained on in half."""
    halves = np.arange(runs)[:, None] + rng.integers(2, size=rows)
    return rng.permuted(halves % 2 == 0, axis=0)


def _right(learner: Any, x: Any, y: NDArray[Any], chosen: Flags, seed: int) -> Flags:
    copy = clone(learner, safe=False)
    if hasattr(copy, "get_params"):
        open_seeds = (
            name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None
        )
        copy.set_params(**dict.fromkeys(open_seeds, seed))
    # A row's place in the training set must not tell which of its pair it is.
    order = np.random.default_rng(seed).permutation(np.flatnonzero(chosen))
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            copy.fit(_safe_indexing(x, order), y[order])
        return np.asarray(copy.predict(x)).reshape(len(y)) == y
    except ValueError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"The learner failed on {len(order):,} rows: {cause}. Check its settings and the data."
        ) from error


def _encoded(rows: Any, date_order: DateOrder | None) -> tuple[NDArray[np.float32], tuple[tuple[str, str], ...]]:
    if looks_like_images(rows):
        pixels = rows.reshape(len(rows), -1).astype(np.float32)
        return pixels / (abs(pixels).max() or 1), ()
    inputs = TableInputs.fit(rows, date_order)
    return inputs.encode(rows), tuple((column.name, column.describe()) for column in inputs.columns if inputs.named)


def _names(X: Any, pool: Positions) -> list[str]:
    if isinstance(X, pd.DataFrame | pd.Series):
        return [f"{X.index.name or 'index'} {name}" for name in X.index[pool]]
    return [f"index {position}" for position in pool]
