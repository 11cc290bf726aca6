"""What is asked of a classifier, and the models that follow from its answers or scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.checks.findings import Checks, Finding
from genbits.errors import InputError, require_number
from genbits.tables.cells import key
from genbits.tasks.evaluate.judgement import Evidence, judge
from genbits.tasks.evaluate.measure import FAILS
from genbits.tasks.evaluate.models import Classes, Model, abstainer, classifier, flagger
from genbits.tasks.evaluate.requirements import Requirement
from genbits.tasks.evaluate.signoff import SignOff
from genbits.wording import listed, quoted

ABOUT_A_CLASS = {"precision", "recall", "false_positive_rate", "f1", "auc"}
_TEST_DELTA = 0.1
"""At most a tenth of it goes to showing that requirements fail, so false alarms stay under 1%."""
_NO_AND_YES = ({"0", "1"}, {"-1", "1"}, {"false", "true"}, {"no", "yes"})


@dataclass(frozen=True)
class Request:
    """The options of `evaluate` that concern classes."""

    requirements: tuple[Requirement, ...] = ()
    positive: Any = None
    threshold: float | None = None
    abstain: bool = False
    costs: Any = None
    balanced: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None:
            require_number("--threshold", self.threshold, low=-np.finfo(float).max)

    @property
    def names(self) -> set[str]:
        return {requirement.name for requirement in self.requirements}

    def check(self, names: Sequence[str]) -> None:
        """Refuse now what `sign_off` would refuse for these classes."""
        evidence = Evidence(len(names), 0.05, Checks(), ())
        sign_off(np.arange(len(names)), np.eye(len(names)), names, self, evidence)

    def classes(self, true: Ints, names: Sequence[str], flags: bool = False, strangers: Sequence[str] = ()) -> Classes:
        """`flags` says that scores will single out a class. `strangers` are predicted, but no row's label."""
        positive = None
        if self.positive is not None or flags or self.names & ABOUT_A_CLASS:
            positive = _positive(self.positive, names)
        costs = None if self.costs is None else _cost_matrix(self.costs, names, [*names, *strangers])
        extras = self.names | ({"balanced_error"} if self.balanced else set())
        return Classes(true, tuple(names), positive, costs, frozenset(extras))


def sign_off(true: Ints, probabilities: Floats, names: Sequence[str], request: Request, evidence: Evidence) -> SignOff:
    """Judge a classifier by its probabilities on hold-out rows. `decide` gives the predictions that this covers."""
    flags = not request.abstain and (request.threshold is not None or bool(request.names & ABOUT_A_CLASS))
    classes = request.classes(true, names, flags)
    model = _model(classes, probabilities, flags, request.abstain)
    result = judge([model], request.requirements, evidence, request.threshold)
    return replace(result, positive=classes.positive)


def decide(result: SignOff, probabilities: Floats) -> Ints:
    """Each row's class by the rule that was measured, or -1 where it abstains."""
    if (rule := result.rule) is None:
        return probabilities.argmax(1)
    if rule.abstains:
        return np.where(probabilities.max(1).astype(float) >= rule.threshold, probabilities.argmax(1), -1)
    assert result.positive is not None
    flagged = probabilities[:, result.positive].astype(float) >= rule.threshold
    return np.where(flagged, result.positive, _likeliest_other(probabilities, result.positive))


def check_requirements(
    result: SignOff, true: Ints, probabilities: Floats, names: Sequence[str], request: Request
) -> Finding:
    """Whether test rows show that a requirement fails, which the error alone can miss: precision falls with rarity."""
    known = true >= 0
    if not result.passes or not known.any():
        return Finding("test_requirements")
    fixed = replace(request, threshold=result.threshold)
    evidence = Evidence(int(known.sum()), _TEST_DELTA, Checks(), ())
    verdicts = sign_off(true[known], probabilities[known], names, fixed, evidence).verdicts
    if failed := next((measure for measure in verdicts.values() if measure.verdict == FAILS), None):
        why = f"On the test rows {failed.words} is {failed.shown}, far from what the other rows promise"
        return Finding("test_requirements", "withheld", f"{why}, so the two are not from one source.")
    return Finding("test_requirements")


def scored(name: str | None, classes: Classes, scores: Floats, abstain: bool) -> Model:
    """The model of one score for the positive class."""
    assert classes.positive is not None
    if len(classes.names) != 2 and (abstain or classes.costs is not None or "balanced_error" in classes.extras):
        raise InputError("One score can tell only two classes apart. Give --predicted, or merge the other classes.")
    if abstain:
        if not 0 <= scores.min() <= scores.max() <= 1:
            raise InputError("To abstain, give probabilities as --score, or give --predicted and a confidence.")
        both = np.column_stack([1 - scores, scores] if classes.positive else [scores, 1 - scores])
        return replace(_model(classes, both, flags=False, abstain=True), name=name)
    # A row that is not flagged is right if it has any other class.
    otherwise = np.where(classes.true == classes.positive, int(classes.positive == 0), classes.true)
    return flagger(name, classes, scores, otherwise)


def _model(classes: Classes, probabilities: Floats, flags: bool, abstain: bool) -> Model:
    if flags and (positive := classes.positive) is not None:
        scores = probabilities[:, positive].astype(float)
        return flagger(None, classes, scores, _likeliest_other(probabilities, positive))
    predicted = probabilities.argmax(1)
    model = classifier(None, classes, predicted)
    if not abstain:
        return model
    sureness = probabilities.max(1).astype(float)
    return replace(
        abstainer(model, sureness, predicted == classes.true), scores_are="probability for the likeliest class"
    )


def _likeliest_other(probabilities: Floats, positive: int) -> Ints:
    return np.where(np.arange(probabilities.shape[1]) == positive, -1, probabilities).argmax(1)


def _positive(given: Any, names: Sequence[str]) -> int:
    if given is not None:
        return _index(given, names, "given as --positive")
    keys = [key(name) for name in names]
    if set(keys) not in _NO_AND_YES:
        raise InputError(f"Which of the classes {listed(names)} is the one to find? Name it with --positive.")
    return keys.index(max(keys))


def _index(name: Any, names: Sequence[str], source: str) -> int:
    found = [index for index, own in enumerate(names) if own == str(name)]
    found = found or [index for index, own in enumerate(names) if key(own) == key(name)]
    if len(found) != 1:
        raise InputError(f"The class {quoted(name)}, {source}, is not one of {listed(names)}. Spell it as they are.")
    return found[0]


def _cost_matrix(costs: Any, names: Sequence[str], answers: Sequence[str]) -> Floats:
    """A last column has the dearest cost and a last row the cheapest, so that unseen classes count in the range."""
    frame = pd.DataFrame.from_dict(dict(costs), orient="index") if isinstance(costs, Mapping) else pd.DataFrame(costs)
    values = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if not values.size or not np.isfinite(values).all() or np.ptp(values) == 0:
        raise InputError(
            "--costs needs a number in every cell, and not the same in all: a row for each true class, and a column "
            "for each predicted one."
        )
    rows, columns = (
        [_index(name, list(map(str, axis)), "which needs a row and a column in --costs") for name in wanted]
        for axis, wanted in zip(frame.axes, (names, answers), strict=True)
    )
    return np.pad(values[np.ix_(rows, columns)], (0, 1), constant_values=((0, values.min()), (0, values.max())))
