"""Applies what the checks found to the bounds on finished models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genbits.arrays import Ints
from genbits.checks.copies import firsts
from genbits.checks.findings import Checks
from genbits.checks.plan import Plan
from genbits.tasks.evaluate.judgement import Evidence, judge
from genbits.tasks.evaluate.models import Model
from genbits.tasks.evaluate.outputs import Lineup
from genbits.tasks.evaluate.request import Request
from genbits.tasks.evaluate.result import Evaluation
from genbits.tasks.evaluate.scopes import Reading, of_rows, readings_of
from genbits.tasks.evaluate.scoring import sampling_assumptions, selection_assumption, weakest
from genbits.tasks.evaluate.signoff import SignOff
from genbits.wording import quoted

_UNSEEN = "These rows played no part in training the model or in preparing its inputs."
_SETTLED = "The requirements, the subgroups and any given threshold were settled before looking at these rows."


@dataclass(frozen=True)
class Holdout:
    """Where a column may hold subjects, each bound is the weaker of those for new subjects and for independent rows."""

    lineup: Lineup
    request: Request
    plan: Plan
    declared_unit: str
    delta: float
    tries: int

    @property
    def unit(self) -> str:
        return self.declared_unit if self.plan.subject is None else f"{quoted(self.plan.subject)} group"

    @cached_property
    def readings(self) -> tuple[Reading, ...]:
        return readings_of(self.plan, None, None, None if self.plan.copies is None else firsts(self.plan.copies))

    def evaluation(self, model: Model, threshold: float | None = None) -> Evaluation:
        predicted = self._predicted(model, threshold)
        known = None if self.plan.subject is None else self._scored(predicted, of_rows(self.readings))
        return self._scored(predicted, self.readings).checked(self.plan.checks, known)

    def sign_off(self, by: Mapping[str, pd.Series]) -> SignOff:
        result = self._judged(by, self.readings, self.unit, self.plan.checks)
        if self.plan.subject is not None and not result.withheld:
            result = replace(result, known_groups=self._judged(by, of_rows(self.readings), "row", Checks()))
        winner, rule = self.lineup.models[result.models.index(result.winner)], result.rule
        if self.lineup.classes is None or winner.abstains:
            return result
        threshold = rule.threshold if rule else None
        errors = int((self._predicted(winner, threshold) != self.lineup.classes.true).sum())
        evaluation = None if rule and rule.chosen else self.evaluation(winner, threshold)
        return replace(result, errors=errors, evaluation=evaluation, positive=self.lineup.classes.positive)

    def _judged(self, by: Mapping[str, pd.Series], readings: tuple[Reading, ...], unit: str, checks: Checks) -> SignOff:
        compared = selection_assumption(self.tries * len(self.lineup.models))
        assumptions = (*sampling_assumptions(unit), _UNSEEN, *self.lineup.assumptions, _SETTLED, compared)
        rows, bits = len(self.lineup.losses[0]), math.log2(self.tries)
        evidence = Evidence(rows, self.delta, checks, assumptions, readings, unit, bits, by)
        return judge(self.lineup.models, self.request.requirements, evidence, self.request.threshold)

    def _predicted(self, model: Model, threshold: float | None) -> Ints:
        assert model.predicted is not None
        return model.predicted(np.ones(0, bool) if model.scores is None else model.scores >= np.float64(threshold))

    def _scored(self, predicted: Ints, readings: tuple[Reading, ...]) -> Evaluation:
        classes = self.lineup.classes
        assert classes is not None
        return weakest(
            readings,
            classes.true,
            # Classes that are only ever predicted have no error rate, so they share the index -1.
            np.where(predicted < len(classes.names), predicted, -1),
            classes.names,
            self.unit,
            delta=self.delta,
            candidates=self.tries * len(self.lineup.models),
            balanced=self.request.balanced,
            assumptions=(_UNSEEN,),
        )
