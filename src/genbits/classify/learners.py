"""scikit-learn's classifiers by name."""

import ast
from collections.abc import Sequence
from typing import Any

from sklearn.utils.discovery import all_estimators

from genbits.errors import InputError
from genbits.wording import listed, quoted

SHORT_NAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "constant": ("DummyClassifier", {}),
    "dummy": ("DummyClassifier", {}),
    "logistic": ("LogisticRegression", {"max_iter": 1000}),
    "svm": ("SVC", {}),
    "1nn": ("KNeighborsClassifier", {"n_neighbors": 1}),
    "knn": ("KNeighborsClassifier", {}),
    "tree": ("DecisionTreeClassifier", {}),
    "forest": ("RandomForestClassifier", {}),
    "boosting": ("HistGradientBoostingClassifier", {}),
    "mlp": ("MLPClassifier", {}),
    "bayes": ("GaussianNB", {}),
}


def named_learner(name: str, settings: Sequence[str] = ()) -> Any:
    """A short name, or a class's with or without its module. Each setting is NAME=VALUE."""
    plain = name.rpartition(".")[2].lower().replace("-", "").replace("_", "")
    wanted, usual = SHORT_NAMES.get(plain, (plain, {}))
    classes = {known.lower(): kind for known, kind in all_estimators("classifier")}
    if not (kind := classes.get(wanted.lower()) or classes.get(f"{plain}classifier")):
        raise InputError(
            f"There is no learner {quoted(name)}. Name one of {listed(SHORT_NAMES, 20)}, or a classifier of "
            "scikit-learn such as ExtraTreesClassifier. For any other, call genbits.audit in Python."
        )
    try:
        return kind(**usual | dict(map(_setting, settings)))
    except TypeError as error:
        raise InputError(f"Cannot build {kind.__name__}: {error}. Check each --param.") from None


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"--param must be NAME=VALUE, such as max_depth=3, not {quoted(text)}.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value
