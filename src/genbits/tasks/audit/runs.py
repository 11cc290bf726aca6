"""Trains copies of a learner on parts of the rows, and gathers what they say of each row."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import _safe_indexing
from threadpoolctl import threadpool_limits

from genbits.arrays import Floats, Ints, Mask
from genbits.errors import InputError
from genbits.progress import Progress
from genbits.tables.classes import indices_in
from genbits.tasks.parallel import side_by_side

SECONDS_WORTH_SHARING = 5
"""Shorter work is done before other processes would have loaded scikit-learn."""


class Run(NamedTuple):
    """Each row's predicted class as an index, and the probability of its own label."""

    number: int
    predicted: Ints
    support: Floats


@dataclass(frozen=True)
class Answers:
    """`right` has a row for each run. The rest is from the runs that did not train on a row: the mean probability of
    its label, and the class that most of them gave it."""

    right: Mask
    support: Floats
    likeliest: Ints


def answers(
    learner: Any,
    x: Any,
    y: Ints,
    classes: NDArray[Any],
    trained: Mask,
    seeds: Ints,
    n_jobs: int | None,
    progress: Progress,
) -> Answers:
    """`trained` has a row for each run, with the rows that it trains on."""
    train = partial(_run, learner, x, y, classes)
    tasks = [partial(train, number, chosen, int(seeds[number])) for number, chosen in enumerate(trained)]
    predicted, support = np.empty(trained.shape, np.int16), np.empty(trained.shape, np.float32)
    for done, run in enumerate(_outcomes(tasks, n_jobs)):
        progress("Training the learner", done, len(tasks))
        predicted[run.number], support[run.number] = run.predicted, run.support
    votes = pd.DataFrame({"row": np.nonzero(~trained)[1], "class": predicted[~trained]}).value_counts(sort=False)
    commonest = votes.sort_values(kind="stable").reset_index().groupby("row")["class"].last()
    return Answers(predicted == y, support.mean(0, float, where=~trained), commonest.to_numpy())


def _outcomes(tasks: Sequence[Callable[[], Run]], n_jobs: int | None) -> Iterator[Run]:
    done = 0
    # On runs this quick, the idle threads of numpy's BLAS only hold up those of scipy's.
    with threadpool_limits(1, "blas"):
        while n_jobs is None and done < len(tasks):
            start = time.monotonic()
            outcome = tasks[done]()
            seconds, done = time.monotonic() - start, done + 1
            yield outcome
            # The first run also pays for loading, and so tells little of the others.
            if seconds * (len(tasks) - done if done > 1 else 1) > SECONDS_WORTH_SHARING:
                break
    if done < len(tasks):
        yield from side_by_side(tasks[done:], n_jobs or -1)


def _run(learner: Any, x: Any, y: Ints, classes: NDArray[Any], number: int, chosen: Mask, seed: int) -> Run:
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
            copy.fit(_safe_indexing(x, order), classes[y[order]])
        predicted = indices_in(classes, np.asarray(copy.predict(x)).reshape(len(y)))
        support, fresh = (predicted == y).astype(float), np.flatnonzero(~chosen)
        if (shares := _probabilities(copy, _safe_indexing(x, fresh))) is not None:
            places = indices_in(np.asarray(copy.classes_), classes)[y[fresh]]
            support[fresh] = np.where(places < 0, 0, shares[np.arange(len(fresh)), places])
        return Run(number, predicted, support)
    except ValueError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        remedy = "Check its settings" + (", or pass encode=True" if isinstance(x, pd.DataFrame) else " and the data")
        raise InputError(f"The learner failed on {len(order):,} rows: {cause}. {remedy}.") from error


def _probabilities(fitted: Any, x: Any) -> Floats | None:
    """Margins stand in where there are none: they only need to put the rows in order."""
    if not hasattr(fitted, "classes_"):
        return None
    if hasattr(fitted, "predict_proba"):
        return np.asarray(fitted.predict_proba(x))
    if not hasattr(fitted, "decision_function"):
        return None
    margins = np.asarray(fitted.decision_function(x))
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return softmax(margins, 1) if margins.shape[1] == len(fitted.classes_) else None
