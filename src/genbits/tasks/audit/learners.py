"""scikit-learn's classifiers by name."""

import ast
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from sklearn.base import ClassifierMixin

from genbits.errors import InputError
from genbits.wording import listed, quoted

SHORT_NAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "constant": ("dummy.DummyClassifier", {}),
    "dummy": ("dummy.DummyClassifier", {}),
    "logistic": ("linear_model.LogisticRegression", {"max_iter": 1000}),
    "svm": ("svm.SVC", {}),
    "1nn": ("neighbors.KNeighborsClassifier", {"n_neighbors": 1}),
    "knn": ("neighbors.KNeighborsClassifier", {}),
    "tree": ("tree.DecisionTreeClassifier", {}),
    "forest": ("ensemble.RandomForestClassifier", {}),
    "boosting": ("ensemble.HistGradientBoostingClassifier", {}),
    "mlp": ("neural_network.MLPClassifier", {}),
    "bayes": ("naive_bayes.GaussianNB", {}),
}
# scikit-learn's own list of estimators cannot be had in release 1.6 where anndata is installed.
_MODULES = (
    *("calibration", "discriminant_analysis", "dummy", "ensemble", "gaussian_process", "linear_model", "naive_bayes"),
    *("neighbors", "neural_network", "semi_supervised", "svm", "tree"),
)


def named_learner(name: str, settings: Sequence[str] = ()) -> Any:
    """A short name, or a class's with or without its module. Each setting is NAME=VALUE."""
    plain = name.rpartition(".")[2].lower().replace("-", "").replace("_", "")
    place, usual = SHORT_NAMES.get(plain, ("", {}))
    if not (kind := _class_at(place) if place else _class_named(plain)):
        raise InputError(
            f"There is no learner {quoted(name)}. Name one of {listed(SHORT_NAMES, 20)}, or a classifier of "
            "scikit-learn such as ExtraTreesClassifier. For any other, call genbits.audit in Python."
        )
    try:
        return kind(**usual | dict(map(_setting, settings)))
    except TypeError as error:
        raise InputError(f"Cannot build {kind.__name__}: {error}. Check each --param.") from None


def _class_at(place: str) -> Any:
    module, _, name = place.partition(".")
    return getattr(import_module(f"sklearn.{module}"), name)


def _class_named(plain: str) -> Any:
    """This loads most of scikit-learn, which the short names spare."""
    members = (kind for module in _MODULES for kind in vars(import_module(f"sklearn.{module}")).values())
    classifiers = (kind for kind in members if isinstance(kind, type) and ClassifierMixin in kind.__mro__[1:])
    classes = {kind.__name__.lower(): kind for kind in classifiers}
    return classes.get(plain) or classes.get(f"{plain}classifier")


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"--param must be NAME=VALUE, such as max_depth=3, not {quoted(text)}.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return name, value
