"""From models and what is required of them to a sign-off."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from genbits.checks.findings import Checks
from genbits.errors import InputError, require_delta
from genbits.tasks.evaluate.bounding import items_of, measures_of, require_measurable
from genbits.tasks.evaluate.budget import Budget
from genbits.tasks.evaluate.choice import choose
from genbits.tasks.evaluate.measure import AUC, DIFFERENCE, NOT_SHOWN, PASSES, Measure
from genbits.tasks.evaluate.models import Model
from genbits.tasks.evaluate.requirements import Requirement
from genbits.tasks.evaluate.rule import rule_of
from genbits.tasks.evaluate.scopes import Reading, scopes_of
from genbits.tasks.evaluate.shortfall import more_rows
from genbits.tasks.evaluate.signoff import SignOff


@dataclass(frozen=True)
class Evidence:
    """What is known of the hold-out rows, apart from what the models did on them.

    Attributes:
        unit: The name of what is independent under the first reading.
        bits: Paid for models that were compared on these rows, beyond those to be judged.
        by: The columns whose values are subgroups.
    """

    rows: int
    delta: float
    checks: Checks
    assumptions: tuple[str, ...]
    readings: tuple[Reading, ...] = (Reading(),)
    unit: str = "row"
    bits: float = 0.0
    by: Mapping[str, pd.Series] = field(default_factory=dict)


def judge(
    models: Sequence[Model], requirements: Sequence[Requirement], evidence: Evidence, threshold: float | None = None
) -> SignOff:
    """Bound every measure of every model. Models with scores get the `threshold`, or else one is chosen for each."""
    require_delta(evidence.delta)
    every = np.ones(evidence.rows, bool)
    require_measurable(requirements, models[0].measured(every), len(models))
    own = [requirement for requirement in requirements if requirement.name != DIFFERENCE]
    budget = Budget(evidence.delta, evidence.bits, len(own) + len(requirements) * (len(models) - 1))
    scopes = scopes_of(evidence.by, evidence.readings)
    scored = [model for model in models if model.scores is not None]
    movable = [requirement for requirement in own if requirement.name != AUC]
    choices = {model.name: choose(model, movable, scopes, budget) for model in scored if movable and threshold is None}
    thresholds = {
        model.name: choices[model.name].threshold if choices else _given(threshold, model) for model in scored
    }
    measured = {
        model.name: model.measured(every if model.scores is None else model.scores >= thresholds[model.name])
        for model in models
    }
    found = list(measures_of(list(items_of(measured, choices, requirements)), scopes, budget))
    measures = [measure for _, _, measure in found]
    favoured = ("abstention" if models[0].abstains else "recall") if choices else measures[0].name
    winner = _winner([model.name for model in models], measures, favoured, requirements)
    lacking = [
        item.times_the_rows(scope, budget)
        for item, scope, measure in found
        if measure.verdict not in (None, PASSES) and (measure.model == winner or measure.name == DIFFERENCE)
    ]
    if evidence.checks.withheld:
        measures, lacking = [_withheld(measure) for measure in measures], []
    return SignOff(
        measures=_worst_first(measures, own[0].name if own else measures[0].name, winner),
        requirements=tuple(requirements),
        models=tuple(model.name for model in models),
        winner=winner,
        rules=tuple(rule_of(model, thresholds[model.name], choices.get(model.name)) for model in scored),
        more_rows=more_rows(evidence.rows, max(*lacking, 1.01)) if lacking else None,
        rows=evidence.rows,
        unit=evidence.unit,
        delta=float(evidence.delta),
        checks=evidence.checks,
        assumptions=evidence.assumptions,
    )


def _given(threshold: float | None, model: Model) -> float:
    if threshold is not None:
        return float(threshold)
    if model.abstains or model.scores is None or not 0 <= model.scores.min() <= model.scores.max() <= 1:
        raise InputError("These scores need a threshold. Give --threshold, or a --require to choose it by.")
    return 0.5


def _winner(
    models: Sequence[str | None], measures: Sequence[Measure], favoured: str, requirements: Sequence[Requirement]
) -> str | None:
    """The best in the `favoured` measure, among those that meet the requirements if any does."""
    if any(requirement.name == DIFFERENCE for requirement in requirements):
        return models[0]

    def rank(model: str | None) -> tuple[bool, float]:
        own = [measure for measure in measures if measure.model == model]
        overall = next(measure for measure in own if measure.name == favoured)
        lacking = any(measure.verdict not in (None, PASSES) for measure in own)
        return lacking, math.inf if overall.value is None else overall.badness

    return min(models, key=rank)


def _worst_first(measures: Sequence[Measure], leading: str, winner: str | None) -> tuple[Measure, ...]:
    """All rows first, and then the subgroups in the order of the winner's worst verdict and leading measure."""
    own = sorted(
        (measure for measure in measures if measure.model == winner and (measure.name == leading or measure.verdict)),
        key=lambda measure: (*measure.concern, measure.name != leading, -measure.badness),
    )
    places = dict.fromkeys([(None, None), *((measure.by, measure.subgroup) for measure in own)])
    ranks = {place: rank for rank, place in enumerate(places)}
    return tuple(sorted(measures, key=lambda measure: ranks[measure.by, measure.subgroup]))


def _withheld(measure: Measure) -> Measure:
    return replace(measure, low=None, high=None, too_few=False, verdict=measure.verdict and NOT_SHOWN)
