"""The capacity of any function from rows of data to a solution, estimated by running it on resampled rows."""

import math
from collections.abc import Callable, Hashable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.special import log_softmax, logsumexp

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.halves import bootstrap, deal_within, take_rows
from genbits.agreement.search import search_beta
from genbits.arrays import Floats, Ints
from genbits.errors import InputError, require_count, require_jobs, require_seed
from genbits.progress import Progress, silent
from genbits.tables.groups import group_codes
from genbits.tables.table import as_table, is_independent
from genbits.tasks.calls import task

_MOST_CELLS = 10**8


@task("data", "groups", "strata")
def function_capacity(
    solve: Callable[..., Any],
    *data: Any,
    solutions: int | None = None,
    groups: str | ArrayLike | None = None,
    strata: str | ArrayLike | None = None,
    deals: int = 8,
    resamples: int = 30,
    seed: int = 0,
    n_jobs: int = 1,
    progress: Progress = silent,
) -> CapacityCurve:
    """Split the rows in half, and take the answers on a half's bootstrap samples as that half's posterior.

    Beta is the power on the answers' frequencies. The bits are an estimate for half of the data.

    Args:
        solve: Called as `solve(*data)` on some of the rows. It returns a label for each of a fixed list of things,
            such as True for each selected feature, and those labels are taken to vary independently.
        data: Arrays, DataFrames or lists with the same rows, such as x and y.
        solutions: The number of possible answers, in a small space. `solve` may then return any value.
        groups: Each row's subject, or its column in the first table. A subject's rows stay together.
        strata: Each row's class, likewise. Halves and samples keep the classes' proportions.
        n_jobs: Processes.
    """
    for name, count, high in (("deals", deals, 1000), ("resamples", resamples, 100_000)):
        require_count(name, count, 1, high)
    require_seed(seed)
    require_jobs(n_jobs)
    if solutions is not None and (not isinstance(solutions, Integral) or solutions < 1):
        raise InputError(f"solutions must be the whole number of possible answers, not {solutions!r}.")
    sizes = {table.shape[0] if hasattr(table, "shape") else len(table) for table in data}
    if len(sizes) != 1:
        raise InputError("Give the data after the function: one table, or several with the same number of rows.")
    rows, rng = sizes.pop(), np.random.default_rng(seed)
    groups, strata = (
        as_table(data[0]).split_off(own, role)[1] if isinstance(own, str) else own
        for own, role in ((groups, "group"), (strata, "strata"))
    )
    units = np.arange(rows) if groups is None or is_independent(groups) else group_codes(groups, rows)
    classes = np.zeros(rows, np.intp) if strata is None else group_codes(strata, rows)
    halves = [half for _ in range(deals) for half in deal_within(units, classes, rng)]
    samples = (bootstrap(half, units, classes, rng) for half in halves for _ in range(resamples))
    tasks = (delayed(solve)(*(take_rows(table, sample) for table in data)) for sample in samples)
    answers: list[Any] = []
    for answer in Parallel(n_jobs, return_as="generator")(tasks):
        answers.append(_labels(answer) if solutions is None else _hashable(answer))
        if solutions is None and len(halves) * resamples * len(answers[0]) > _MOST_CELLS:
            raise InputError(f"All runs together would give over {_MOST_CELLS:,} labels. Use fewer resamples.")
        progress("Resampling", len(answers), len(halves) * resamples)

    codes, log_shares = _factorised(answers) if solutions is None else _whole(answers, solutions)
    codes = codes.reshape(deals, 2, resamples, -1)
    if deals * 2 * codes.shape[-1] * len(log_shares) > _MOST_CELLS:
        raise InputError("The answers take too many different values. Round them, or lower deals=.")
    counts = np.zeros((deals, 2, codes.shape[-1], len(log_shares)))
    deal, side, _, thing = np.indices(codes.shape, sparse=True)
    np.add.at(counts, (deal, side, thing, codes), 1)
    # One more run, spread over all answers by their shares, keeps an unseen answer possible.
    with np.errstate(divide="ignore"):
        log_lifts = np.logaddexp(np.log(counts) - log_shares, 0)

    def nats_at(beta: float) -> list[float]:
        log_posteriors = log_softmax(log_shares + beta * log_lifts, -1)
        return logsumexp(log_posteriors.sum(1) - log_shares, -1).sum(-1).tolist()

    return search_beta(nats_at, 0.03, 30)


def _labels(answer: Any) -> np.ndarray:
    labels = np.asarray(answer)
    if labels.ndim == 0 or labels.size == 0:
        raise InputError(
            "The function returned no list of labels. For any other answer, say how many `solutions` exist."
        )
    if labels.dtype.kind == "f" and not (labels % 1 == 0).all():
        raise InputError("The function returned fractions or NaN, which are no labels. Round or bin them.")
    return labels.ravel()


def _hashable(answer: Any) -> Hashable:
    if isinstance(answer, np.ndarray | pd.Series | pd.Index):
        answer = answer.tolist()
    if isinstance(answer, Mapping):
        return frozenset(map(_hashable, answer.items()))
    if isinstance(answer, list | tuple):
        return tuple(map(_hashable, answer))
    return frozenset(answer) if isinstance(answer, set) else answer


def _factorised(answers: list[np.ndarray]) -> tuple[Ints, Floats]:
    """Labels count by how rare they are, so calling everything "not selected" earns nothing."""
    if len({len(labels) for labels in answers}) > 1:
        raise InputError("The function's answers differ in length. Return a label for every thing, such as a mask.")
    codes = pd.factorize(np.concatenate(answers), use_na_sentinel=False)[0]
    return codes, np.log(np.bincount(codes) / len(codes))


def _whole(answers: list[Any], solutions: int) -> tuple[Ints, Floats]:
    """All the solutions that no run gave are alike, and share one last label."""
    known: dict[Hashable, int] = {}
    codes = np.array([known.setdefault(answer, len(known)) for answer in answers])
    if (unseen := solutions - len(known)) < 0:
        raise InputError(f"The function gave {len(known):,} different answers. Set `solutions` to at least that.")
    return codes, np.array([0.0] * len(known) + ([math.log(unseen)] if unseen else [])) - math.log(solutions)
