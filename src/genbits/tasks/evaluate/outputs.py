"""Turns the columns given into models, for each kind of task."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Mask
from genbits.errors import InputError, require_number, require_share
from genbits.tables.labels import are_measurements
from genbits.tasks.evaluate.inputs import class_codes, numbers, place
from genbits.tasks.evaluate.models import Classes, Model, abstainer, bare_losses, classifier, regression
from genbits.tasks.evaluate.request import Request, scored
from genbits.tasks.evaluate.requirements import Requirement
from genbits.wording import counted, listed, quoted

Named = Mapping[str | None, pd.Series]


@dataclass(frozen=True)
class Lineup:
    """The models to judge. `losses` say how each did on each row, for the checks."""

    models: list[Model]
    losses: list[Floats]
    classes: Classes | None = None
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def positive(self) -> Mask | None:
        classes = self.classes
        return None if classes is None or classes.positive is None else classes.true == classes.positive

    def abstaining(self, sureness: Named) -> "Lineup":
        """Each model with its own column of sureness, or all with the same one."""
        if len(sureness) not in (1, len(self.models)):
            raise InputError("To abstain, give one --score, or one for each model in the same order.")
        scores = [numbers(column, "score") for column in sureness.values()]
        models = [
            abstainer(model, scores[position % len(scores)], losses == 0 if self.classes else None)
            for position, (model, losses) in enumerate(zip(self.models, self.losses, strict=True))
        ]
        return replace(self, models=models)


@dataclass(frozen=True)
class Outputs:
    """The columns given, by the models' names."""

    labels: pd.Series | None
    predictions: Named
    scores: Named
    losses: Named

    def lineup(
        self, request: Request, span: Sequence[float | str] | None, tolerance: float | None, quantile: float | None
    ) -> Lineup:
        of_classes = {"--positive": request.positive, "--costs": request.costs, "--balanced": request.balanced or None}
        of_scores = {"--threshold": request.threshold, "--abstain": request.abstain or None}
        of_values = {"--tolerance": tolerance, "--quantile": quantile}
        if not self.scores:
            _refuse(of_scores, "without --score")
        if self.losses:
            _refuse(
                of_classes | of_values | {"--target": self.labels, "--predicted": self.predictions or None},
                "with --loss",
            )
            lineup = _of_losses(self.losses, span)
        elif self.labels is None or not (self.predictions or self.scores):
            raise InputError("Give --target with --predicted or --score, or else give --loss.")
        elif not self.predictions:
            _refuse(of_values | {"--range": span}, "with --score")
            return _of_scores(self.labels, self.scores, request)
        elif asks_for_regression(request.requirements, tolerance, quantile) or all(
            are_measurements(self.labels, predicted) for predicted in self.predictions.values()
        ):
            _refuse(of_classes | {"--range": span, "--score": self.scores or None}, "in a regression")
            return _of_regression(self.labels, self.predictions, tolerance, quantile)
        else:
            _refuse({"--range": span}, "without --loss")
            lineup = _of_predictions(self.labels, self.predictions, request)
        if self.scores and not request.abstain:
            raise InputError(
                "Beside --predicted or --loss, --score can only say how sure the model is. Add --abstain to choose "
                "when it should answer, or leave one of them out."
            )
        return lineup.abstaining(self.scores) if self.scores else lineup


def asks_for_regression(requirements: Iterable[Requirement], tolerance: float | None, quantile: float | None) -> bool:
    named = any(requirement.name in ("error_quantile", "within_tolerance") for requirement in requirements)
    return named or tolerance is not None or quantile is not None


def _refuse(options: Mapping[str, object], where: str) -> None:
    if idle := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{idle[0]} has no meaning {where}. Leave it out.")


def _of_predictions(labels: pd.Series, predictions: Named, request: Request) -> Lineup:
    true, answers, names, strangers = class_codes(labels, list(predictions.values()))
    classes = request.classes(true, names, strangers=strangers)
    notes = []
    if missing := int(np.any([codes < 0 for codes in answers], 0).sum()):
        notes.append(f"Counted as errors: {counted(missing, 'row')} with no prediction.")
    if strangers:
        notes.append(f"Counted as errors: predictions of {listed(strangers)}, which no row has as its label.")
    models = [classifier(name, classes, codes) for name, codes in zip(predictions, answers, strict=True)]
    return Lineup(models, [(codes != true).astype(float) for codes in answers], classes, tuple(notes))


def _of_scores(labels: pd.Series, columns: Named, request: Request) -> Lineup:
    true, _, names, _ = class_codes(labels, [])
    if len(names) < 2:
        raise InputError(f"Every row has the class {listed(names)}, so no score can be judged. Add other rows.")
    classes = request.classes(true, names, flags=True)
    scores, positive = {name: numbers(column, "score") for name, column in columns.items()}, true == classes.positive
    # No threshold is known yet, so the checks see the errors of flagging as many rows as are positive.
    others = int((~positive).sum())
    losses = [((own >= np.partition(own, others)[others]) != positive).astype(float) for own in scores.values()]
    models = [scored(name, classes, own, request.abstain) for name, own in scores.items()]
    if any((own - own.mean()) @ positive < 0 for own in scores.values()):
        note = f"A score is lower for {quoted(names[true[positive][0]])} than for the rest. Is it for the other class?"
        return Lineup(models, losses, classes, (note,))
    return Lineup(models, losses, classes)


def _of_regression(targets: pd.Series, predictions: Named, tolerance: float | None, quantile: float | None) -> Lineup:
    quantile = 0.9 if quantile is None else quantile
    require_share("--quantile", quantile, "0.9 bounds the error that 90% of rows stay under")
    if tolerance is not None:
        require_number("--tolerance", tolerance)
    true = numbers(targets, "target")
    errors = {name: _distance(true, numbers(own, "prediction", may_lack=True)) for name, own in predictions.items()}
    missing = int(np.isinf(list(errors.values())).any(0).sum())
    return Lineup(
        [regression(name, own, tolerance, quantile) for name, own in errors.items()],
        [pd.Series(own).rank(pct=True).to_numpy() for own in errors.values()],
        notes=(f"Counted as infinitely far off: {counted(missing, 'row')} with no prediction.",) if missing else (),
    )


def _of_losses(columns: Named, span: Sequence[float | str] | None) -> Lineup:
    losses = {name: numbers(column, "loss") for name, column in columns.items()}
    if span is None and not all(np.isin(own, (0, 1)).all() for own in losses.values()):
        raise InputError(
            "Give --range: the least and the most that a loss could ever be, such as 0,1. The values seen cannot say, "
            "since one rare large loss would move the mean."
        )
    low, high = _span((0, 1) if span is None else span)
    for column, own in zip(columns.values(), losses.values(), strict=True):
        if (outside := (own < low) | (own > high)).any():
            row = int(outside.argmax())
            raise InputError(f"{place(column, row)} has {own[row]:g}, outside {low:g} to {high:g}. Widen --range.")
    models = [bare_losses(name, own, (low, high)) for name, own in losses.items()]
    return Lineup(models, list(losses.values()), assumptions=(f"No row can have a value outside {low:g} to {high:g}.",))


def _span(span: Sequence[float | str]) -> tuple[float, float]:
    ends = pd.to_numeric(pd.Series(np.ravel(span)), errors="coerce").to_numpy(float)
    if len(ends) != 2 or not ends[0] < ends[1] or np.abs(ends).max() > 1e300:
        raise InputError("--range takes two finite numbers, the lower one first, such as 0,1.")
    return float(ends[0]), float(ends[1])


def _distance(true: Floats, predicted: Floats) -> Floats:
    """Less the floats' own rounding, which would put 1.1 more than 0.1 from 1."""
    rounding = sys.float_info.epsilon * (np.abs(true) + np.abs(predicted))
    return np.where(np.isnan(predicted), np.inf, np.maximum(np.abs(true - predicted) - rounding, 0))
