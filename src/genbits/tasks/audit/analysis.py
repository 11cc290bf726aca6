"""Theorem 1's information in a learner: how far its answers give away which row of each pair it trained on."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import xlogy
from sklearn.utils import _safe_indexing

from genbits.arrays import Ints, Mask
from genbits.bounds.results import Estimate
from genbits.checks.plan import examine
from genbits.errors import InputError, require_count, require_jobs, require_seed
from genbits.logspace import LN2
from genbits.progress import Progress, silent
from genbits.tables.cells import as_text
from genbits.tables.classes import checked_labels, number_classes
from genbits.tables.dates import DateOrder
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.rows import as_rows, take
from genbits.tables.table import Table, as_table, is_independent
from genbits.tasks.audit.result import AuditResult, Memorised
from genbits.tasks.audit.runs import Answers, answers
from genbits.tasks.calls import task
from genbits.tasks.fit.inputs import TableInputs, looks_like_images
from genbits.wording import quoted

USUAL_ROWS = 2000
MOST_ANSWERS = 200_000_000
PERMUTATIONS = 20
MOST_JUDGED_ROWS = 100_000
WIDER = 5
"""Where not all rows are paired, further runs judge the labels, each on up to this many times as many rows."""


@task("X", "y", "groups")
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
    n_jobs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> AuditResult:
    """Pair the rows, train on one of each pair by coin flips, and see what the answers tell of the flips.

    Args:
        learner: Any scikit-learn classifier or pipeline. Copies of it are trained.
        X, y: The rows, and their classes or the name of that column.
        groups: Each row's subject. One drawn row of each is paired.
        rows: Training rows a run. By default half of the data, up to 2,000.
        runs: How often to train. More runs lower the floor.
        encode: First turn X into scaled numbers, as `fit` does. That step sees all the rows, and no label.
        date_order: For `encode`: "day-first" or "month-first".
        n_jobs: Trainings at a time, through joblib. By default one a core, unless they are too quick to gain.
        seed: Fixes the pairs, the flips, and any `random_state` that the learner leaves open.
    """
    require_count("runs", runs, low=8, high=100_000)
    require_seed(seed)
    require_jobs(n_jobs)
    if not (hasattr(learner, "fit") and hasattr(learner, "predict")) or isinstance(learner, type):
        raise InputError("The learner must be an estimator with fit and predict, such as LogisticRegression().")
    table = as_table(X)
    if isinstance(y, str):
        table, y = table.split_off(y, "target")
        X = table.cells
    if isinstance(groups, str):
        table, groups = table.split_off(groups, "group")
        X = table.cells
    groups = None if (independent := is_independent(groups)) else groups
    X = as_rows(table) if encode or isinstance(X, Table) else X
    count = X.shape[0] if hasattr(X, "shape") else len(X)
    classes, y = number_classes(checked_labels(y, count))
    rng = np.random.default_rng(seed)
    units = np.arange(count) if groups is None else group_codes(groups, count)
    pool = np.unique(units[order := rng.permutation(count)], return_index=True)[1]
    rows = min(len(pool) // 2, USUAL_ROWS) if rows is None else rows
    require_count("The training rows, at most half of the data,", rows, low=2, high=max(2, len(pool) // 2))
    if len(pool) < 4 or 2 * rows * runs > MOST_ANSWERS:
        raise InputError(f"An audit needs at least 4 rows, and rows x runs of at most {MOST_ANSWERS // 2:,}.")
    # The paired rows come first: one of each group, in random order.
    paired = rng.permutation(pool)[: 2 * rows]
    judged = np.append(order[paired], np.delete(order, paired))[: max(2 * rows, MOST_JUDGED_ROWS)]
    x, roles = _encoded(take(X, judged), date_order) if encode else (_safe_indexing(X, judged), ())

    def trained_on(masks: Mask) -> Answers:
        first, seeds = np.arange(masks.shape[1]), rng.integers(2**31, size=len(masks))
        return answers(learner, _safe_indexing(x, first), y[judged[first]], classes, masks, seeds, n_jobs, progress)

    flips = _balanced_flips(runs, rows, rng)
    trained = np.hstack([flips, ~flips])
    found = trained_on(trained)
    right = found.right
    if len(judged) > 2 * rows:
        found = trained_on(_halves(units[judged], rows, runs, rng))

    nats = information(flips, right)
    shuffled = [rng.permutation(runs) for _ in range(PERMUTATIONS)]
    inside, outside = _rates(right, trained)
    gaps = right.mean(1, where=trained) - right.mean(1, where=~trained)
    pair_gaps = (inside - outside).reshape(2, rows).mean(0)
    gap_error = math.sqrt(gaps.var(ddof=1) / runs + pair_gaps.var(ddof=1) / rows)
    floor = np.mean([_gap(information(flips[order], right)) for order in shuffled])
    # Of the rows that were not paired, only the suspects are of interest.
    listed = np.flatnonzero((np.arange(len(judged)) < 2 * rows) | (found.likeliest != y[judged]))
    listed, texts = listed[np.argsort(found.support[listed], kind="stable")], [*map(as_text, classes), ""]

    def row(j: int, name: str) -> Memorised:
        rates = (float(inside[j]), float(outside[j])) if j < 2 * rows else (math.nan, math.nan)
        support, likeliest = float(found.support[j]), texts[found.likeliest[j]]
        return Memorised(int(judged[j]), name, texts[y[judged[j]]], *rates, support, likeliest)

    return AuditResult(
        learner=type(learner).__name__,
        rows=rows,
        runs=runs,
        gap_measured=Estimate(float(gaps.mean()), "the gap between fresh and training error", gap_error),
        gap_estimate=Estimate(_gap(nats), "Theorem 1's limit on the expected gap"),
        null_floor=Estimate(float(floor), "that limit where the answers tell nothing"),
        bits=Estimate(float(nats.mean() / LN2), "the bits per row that the answers tell of the training set"),
        train_error=Estimate(1 - float(right[trained].mean()), "the training error"),
        fresh_error=Estimate(1 - float(right[~trained].mean()), "the error on fresh rows"),
        memorised=tuple(map(row, listed.tolist(), _names(table, judged[listed]))),
        chance_memorisation=max(float(np.subtract(*_rates(right, trained[order])).max()) for order in shuffled),
        unit=unit_of(groups),
        roles=dict(roles),
        notes=tuple(_notes(X if encode and groups is None and not independent else None, y, len(judged))),
    )


def information(flips: Mask, right: Mask) -> NDArray[np.float64]:
    """Each pair's plug-in I(flip; first row's loss - second row's), in nats. Rows of `flips` are runs.

    The gap depends on the answers through that difference alone, and its three values keep the plug-in's bias low.
    """
    first, second = np.hsplit(right.astype(np.int8), 2)
    joint = np.array([[((first - second == d) & (flips == j)).mean(0) for d in (-1, 0, 1)] for j in (False, True)])
    independent = joint.sum(0) * joint.sum(1, keepdims=True)
    return (xlogy(joint, joint) - xlogy(joint, independent)).sum((0, 1)).clip(0)


def _gap(nats: NDArray[np.float64]) -> float:
    return float(np.sqrt(2 * nats).clip(max=1).mean())


def _rates(right: Mask, trained: Mask) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return right.mean(0, where=trained), right.mean(0, where=~trained)


def _balanced_flips(runs: int, rows: int, rng: np.random.Generator) -> Mask:
    """Within a run the flips are fair and independent. Over the runs, each row is trained on in half."""
    halves = np.arange(runs)[:, None] + rng.integers(2, size=rows)
    return rng.permuted(halves % 2 == 0, axis=0)


def _halves(units: Ints, rows: int, runs: int, rng: np.random.Generator) -> Mask:
    """Pairs of runs on opposite halves of the groups. They take about half as long again as the paired runs did."""
    size, units = min(len(units) // 2, WIDER * rows), np.unique(units, return_inverse=True)[1]
    masks = []
    for _ in range(np.clip(runs * rows // (4 * size), 3, 25)):
        half, order = (rng.permutation(units.max() + 1) % 2 == 0)[units], rng.permutation(len(units))
        masks += [np.isin(np.arange(len(units)), order[side[order]][:size]) for side in (half, ~half)]
    return np.array(masks)


def _notes(X: Any, y: Ints, judged: int) -> Iterator[str]:
    """`X` is given if its rows may be searched for subjects."""
    if judged < len(y):
        yield f"The labels of {judged:,} random rows were judged, of {len(y):,}."
    if isinstance(X, pd.DataFrame) and (subject := examine(X, y).subject):
        yield (
            f"Rows that share a value of {quoted(subject)} are far more alike than others. If it names subjects, pass "
            "it as --group: until then, the error on fresh rows is that on more rows of the same subjects."
        )


def _encoded(rows: Any, date_order: DateOrder | None) -> tuple[NDArray[np.float32], tuple[tuple[str, str], ...]]:
    if looks_like_images(rows):
        pixels = rows.reshape(len(rows), -1).astype(np.float32)
        return pixels / (abs(pixels).max() or 1), ()
    inputs = TableInputs.fit(rows, date_order)
    return inputs.encode(rows), tuple((column.name, column.describe()) for column in inputs.columns if inputs.named)


def _names(table: Table, pool: Ints) -> list[str]:
    if "id" in table.roles.values():
        return [str(name) for name in table.special["id"].iloc[pool]]
    index = table.cells.index if table.is_frame else pd.RangeIndex(pool.max() + 1)
    return [f"{index.name or 'index'} {name}" for name in index[pool]]
