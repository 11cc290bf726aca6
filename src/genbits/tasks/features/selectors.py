"""Ranks features with any of scikit-learn's scores, selectors or models."""

import inspect
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from genbits.agreement.ranks import quantiles, unit_columns
from genbits.arrays import Floats
from genbits.errors import InputError, require_choice
from genbits.spaces.subsets.associations import class_scores

NAMED = ("f", "mutual-info", "chi2", "linear", "lasso", "svm", "rfe", "forest")
STRAIGHT = ("f", "chi2", "linear", "lasso", "svm", "rfe")
"""These see only a rise or a fall with the target. Any other selector may see a curve."""


def resolved(selector: Any, numeric: bool, top: int) -> tuple[Any, str]:
    """The score function or estimator for a target of numbers or of classes, and its name."""
    if isinstance(selector, str):
        require_choice("The selector", selector, NAMED)
        if selector == "f":
            return partial(_explained, numeric=numeric), selector
        return _from_scikit_learn(selector, numeric, top), selector
    if isinstance(selector, type) or not (callable(selector) or hasattr(selector, "fit")):
        raise InputError("The selector must be a name, a score function such as f_classif, or an estimator object.")
    return selector, getattr(selector, "__name__", type(selector).__name__)


def ranked(selector: Any, x: Floats, y: np.ndarray, seed: int) -> tuple[Floats, int | None]:
    """Each feature's rank from 1, with ties sharing their mean; and how many the selector keeps, if it says.

    The `seed` replaces the selector's own, since two halves with the same random choices would agree by those.
    """
    if np.isnan(x).any():
        x = np.where(np.isnan(x), pd.DataFrame(x).median().fillna(0).to_numpy(), x)
    kept = None
    try:
        # Constant features in a half, and solvers that stop early, would warn once for every half.
        with warnings.catch_warnings(action="ignore"):
            if hasattr(selector, "fit"):
                from sklearn.base import clone

                seeds = {name: seed for name in selector.get_params() if name.endswith("random_state")}
                fitted = clone(selector).set_params(**seeds).fit(x, y)
                merits, kept = _merits(fitted), getattr(_last(fitted), "get_support", lambda: None)()
            else:
                seeded = "random_state" in inspect.signature(selector).parameters
                merits = selector(x, y, **{"random_state": seed} if seeded else {})
                merits = merits[0] if isinstance(merits, tuple) else merits
    except ValueError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(
            f"The selector failed on {len(x):,} rows: {cause}. Choose another, or mend the data."
        ) from error
    if np.shape(merits) != x.shape[1:]:
        raise InputError(
            f"The selector must score each of the {x.shape[1]:,} features. Drop none before its last step."
        )
    ranks = _ranks(np.nan_to_num(-np.asarray(merits, float), nan=np.inf))
    return (ranks, None) if kept is None else (_ranks(ranks - len(ranks) * kept), int(kept.sum()))


def _ranks(values: Floats) -> Floats:
    return np.rint(2 * len(values) * quantiles(values[:, None])[:, 0] + 1) / 2


def _merits(fitted: Any) -> Floats:
    """Higher is better."""
    last = _last(fitted)
    if hasattr(last, "ranking_"):
        merits = 1.0 - last.ranking_
        merits[last.support_] = _merits(last.estimator_)
        return merits
    for name in ("scores_", "variances_") if hasattr(last, "get_support") else ():
        if hasattr(last, name):
            return getattr(last, name)
    if hasattr(last, "feature_importances_"):
        return last.feature_importances_
    if hasattr(last, "coef_"):
        return np.abs(np.atleast_2d(last.coef_)).sum(0)
    for name in ("best_estimator_", "estimator_"):
        if hasattr(last, name):
            return _merits(getattr(last, name))
    if hasattr(last, "get_support"):
        return last.get_support()
    raise InputError(f"{type(last).__name__} does not rank features. Wrap it in a selector, or choose another.")


def _last(fitted: Any) -> Any:
    return _last(fitted[-1]) if hasattr(fitted, "steps") else fitted


def _explained(x: Floats, y: np.ndarray, numeric: bool) -> Floats:
    """The share of each feature's variance. It ranks as F does, without scikit-learn, which is slow to load."""
    x = x - x[0]
    x /= np.abs(x).max(0)  # Else the squares of very large or small numbers would leave the range of floats.
    design = unit_columns(y[:, None] * 1.0) if numeric else class_scores(np.unique(y, return_inverse=True)[1])
    squares = np.einsum("ij,ij->j", x, x) - x.sum(0) ** 2 / len(x)
    return (((design.T @ x) ** 2).sum(0) / squares).round(12)


def _from_scikit_learn(name: str, numeric: bool, top: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.feature_selection import RFE, chi2, mutual_info_classif, mutual_info_regression
    from sklearn.linear_model import LassoCV, LogisticRegression, Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC, LinearSVR

    if numeric and name == "chi2":
        raise InputError("chi2 needs a target of classes. Choose another selector, or leave out --numeric.")
    svm = LinearSVR() if numeric else LinearSVC()
    linear = {
        "linear": Ridge() if numeric else LogisticRegression(max_iter=1000),
        "lasso": LassoCV(cv=3) if numeric else LinearSVC(penalty="l1"),
        "svm": svm,
        "rfe": RFE(svm, n_features_to_select=top, step=0.05),
    }
    if name in linear:
        return make_pipeline(StandardScaler(), linear[name])
    return {
        "mutual-info": mutual_info_regression if numeric else mutual_info_classif,
        "chi2": chi2,
        "forest": RandomForestRegressor(max_features=0.3) if numeric else RandomForestClassifier(),
    }[name]
