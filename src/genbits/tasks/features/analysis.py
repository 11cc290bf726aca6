"""Which features go with the target, and how many of the top ones would I find again?"""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.halves import deal_within
from genbits.agreement.search import search_beta
from genbits.arrays import Floats, Ints
from genbits.errors import InputError, require_count, require_jobs, require_number, require_seed
from genbits.progress import Progress, silent
from genbits.spaces.subsets.discoveries import folded, q_values
from genbits.spaces.subsets.space import SubsetSpace
from genbits.tables.table import as_table
from genbits.tasks.calls import task
from genbits.tasks.features.result import FeatureResult
from genbits.tasks.features.selectors import STRAIGHT, ranked, resolved
from genbits.tasks.features.study import Study
from genbits.wording import counted

USUAL_TOP = 50
_LEAST_FDR, _MOST_FDR = 0.001, 0.5
"""A lower rate takes too many shuffles, and at a higher one most discoveries may be false."""
MOST_FEATURES = 1_000_000
MOST_CELLS = 250_000_000
_MOST_RANKS = 20_000_000
_MOST_WORK = 10**8
_MOST_CURVE_PAIRS = 8


@task("X", "y", "groups")
def select_features(
    X: Any,
    y: ArrayLike,
    selector: Any = "f",
    *,
    top: int | None = None,
    fdr: float = 0.05,
    numeric: bool | None = None,
    groups: str | ArrayLike | None = None,
    every_column: bool = False,
    deals: int = 20,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> FeatureResult:
    """Find the features that go with the target, and count how many of the top ones two halves both find.

    Args:
        X, y: A row for each sample and a column for each feature; and each row's class or number.
        selector: "f", "mutual-info", "chi2", "linear", "lasso", "svm", "rfe" or "forest"; a function of x and y that
            scores the features; or a scikit-learn selector, model or pipeline.
        top: The length of the list. By default what the selector keeps, or else 50, or a quarter of few features.
        fdr: The false discovery rate: the share of the `discoveries` that may be false, on average over studies.
        numeric: Whether y is a quantity. By default, if it has fractions or too many values to be classes.
        groups: Each row's subject. A subject's rows stay together. By default a column of repeated subjects is
            looked for, and "none" says that the rows are independent.
        every_column: Take columns such as `time` and `id` as features too.
        deals: How many times the rows are split in half.
        n_jobs: Processes; by default 1.
    """
    require_seed(seed)
    require_jobs(n_jobs)
    require_number("fdr", fdr, _LEAST_FDR, _MOST_FDR)
    given = as_table(X)
    _require_size(getattr(given.cells, "shape", ()), deals)
    study = Study.of(given, y, groups, numeric, every_column)
    values, target, (rows, count), notes = study.values, study.target, study.values.shape, list(study.notes)
    length = max(1, min(USUAL_TOP, count // 4)) if top is None else top
    _require_top(length, count)
    selector, name = resolved(selector, study.numeric, length)

    rng = np.random.default_rng(seed)
    whole, kept = ranked(selector, values, target, int(rng.integers(2**31)))
    top = top or (kept if kept and kept < count else length)
    _require_top(top, count)
    halves = [half for _ in range(deals) for half in deal_within(study.units, study.classes, rng)]
    runs = [(half, target[half]) for half in halves]
    runs += [(half, rng.permutation(target[half])) for half in halves[: 2 * max(deals // 2, 1)]]
    tasks = (delayed(ranked)(selector, values[half], own, int(rng.integers(2**31))) for half, own in runs)
    found = []
    for own_ranks, _ in Parallel(n_jobs or 1, return_as="generator")(tasks):
        found.append(own_ranks)
        progress("Selecting", len(found), len(runs))
    ranks, shuffled = np.split(np.reshape(found, (-1, 2, count)), [deals])

    lengths = np.union1d(np.geomspace(1, max(min(count // 2, 20 * top), 1), 20).round().astype(int), [top])
    overlaps = _overlaps(ranks, lengths)
    by_length = pd.DataFrame(
        {"found_again": overlaps.mean(0), "by_chance": _overlaps(shuffled, lengths).mean(0)},
        pd.Index(lengths, name="top"),
    )
    if (tied := _in_top(whole, top) % 1 > 0).any():
        notes.append(f"{counted(int(tied.sum()), 'feature')} tie for the list's last places. They share those alike.")
    if by_length["by_chance"][top] > 2 * top**2 / count + 0.1 * top:
        notes.append(
            "Much of the list repeats with a shuffled target too, so this selector favours some features anyway."
        )
    q = q_values([values] if name in STRAIGHT else [values, folded(values)], target, study.units, fdr, rng)
    return FeatureResult(
        features=_feature_table(study.names, whole, ranks, top, q, fdr),
        top=top,
        overlaps=overlaps[:, np.searchsorted(lengths, top)],
        by_chance=float(by_length["by_chance"][top]),
        lengths=by_length,
        curve=_curve(ranks[:_MOST_CURVE_PAIRS], top),
        selector=name,
        rows=rows,
        unit=study.unit,
        fdr=float(fdr),
        assumed=study.assumed,
        roles=study.roles,
        notes=tuple(notes),
    )


def _require_size(shape: tuple[int, ...], deals: int) -> None:
    """Before a sparse table is made dense."""
    rows, features = (*shape, 1, 1)[:2]
    if features > MOST_FEATURES or rows * features > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {features:,} features are past the limit of {MOST_FEATURES:,} features or "
            f"{MOST_CELLS:,} cells. Sample the rows, or keep the features that vary most."
        )
    require_count("deals", deals, 1, min(_MOST_RANKS // max(features, 1), 1000))


def _require_top(top: int, features: int) -> None:
    require_count(f"With {features:,} features, top", top, 1, min(features - 1, _MOST_WORK // features))


def _curve(ranks: Floats, top: int) -> CapacityCurve:
    """A rank's logarithm is a cost that suits any selector, whatever the scale of its scores."""
    space, costs = SubsetSpace(ranks.shape[-1], top), np.log(ranks)
    # A half's own ln Z depends only on how its ranks tie, so most halves share it.
    kinds, distinct = pd.factorize(np.array([own.tobytes() for own in np.sort(costs).reshape(-1, space.parts)], object))

    def nats_at(beta: float) -> list[float]:
        alone = np.array([space.log_partition(beta * np.frombuffer(own)) for own in distinct])[kinds].reshape(-1, 2)
        together = [space.log_partition(beta * pair.sum(0)) for pair in costs]
        return (space.log_size + np.array(together) - alone.sum(1)).tolist()

    # The costs on either side of the list's end differ by 1 / top, so past this beta a half is sure of its list.
    return search_beta(nats_at, 0.03, 40 * top)


def _in_top(ranks: Floats, top: int) -> Floats:
    """1 for the top features. Those that tie for the last places share them, so the columns' order earns nothing."""
    last = np.partition(ranks, top - 1)[..., top - 1 : top]
    inside, tied = ranks < last, ranks == last
    return inside + tied * (top - inside.sum(-1, keepdims=True)) / tied.sum(-1, keepdims=True)


def _overlaps(ranks: Floats, lengths: Ints) -> Floats:
    """How many features the two halves' lists share: a row for each pair of halves, and a column for each length."""
    ends, shared = np.partition(ranks, lengths[-1] - 1)[..., [lengths[-1] - 1]], []
    for pair, end in zip(ranks, ends, strict=True):
        own = pair[:, (pair <= end).any(0)]
        shared.append([_in_top(own, length).prod(0).sum() for length in lengths])
    return np.array(shared)


def _feature_table(names: list[str], whole: Floats, ranks: Floats, top: int, q: Floats, fdr: float) -> pd.DataFrame:
    members, order = _in_top(ranks, top), whole.argsort(kind="stable")
    return pd.DataFrame(
        {
            "name": np.array(names, object)[order],
            "rank": pd.Series(whole[order]).rank(method="min").astype(int),
            "selected": np.arange(len(names)) < top,
            "in_both_halves": members.prod(1).mean(0)[order],
            "in_a_half": members.mean((0, 1))[order],
            "q_value": q[order],
            "discovery": q[order] <= fdr,
        }
    )
