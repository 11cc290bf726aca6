"""From any learner's answers on the hold-out rows to what may be said of it."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.checks.findings import Checks, Finding
from genbits.checks.fresh_rows import check_test_errors
from genbits.tasks.evaluate.judgement import Evidence
from genbits.tasks.evaluate.request import ABOUT_A_CLASS, Request, check_requirements, decide, sign_off
from genbits.tasks.evaluate.result import Evaluation
from genbits.tasks.evaluate.scopes import Reading, of_rows, readings_of
from genbits.tasks.evaluate.scoring import error_rate, weakest
from genbits.tasks.evaluate.signoff import SignOff
from genbits.tasks.fit.sample import Sample
from genbits.wording import counted, listed

UNSEEN = (
    "Nothing was learned from the hold-out rows before this fit: not by an earlier step that selected or "
    "encoded columns, and not by a pretrained encoder."
)


class Answers(NamedTuple):
    """`chosen` indexes the classes. Not every estimator has `probabilities`."""

    chosen: Ints
    probabilities: Floats | None

    @classmethod
    def likeliest(cls, probabilities: Floats) -> "Answers":
        return cls(probabilities.argmax(1), probabilities)

    def decided(self, signoff: SignOff | None, classes: int) -> "Answers":
        """A requirement may have chosen a threshold, which then decides."""
        if signoff is None or signoff.rule is None:
            return self
        return self._replace(chosen=decide(signoff, self.shares(classes)))

    def judged(self, request: Request, classes: int) -> Floats:
        """Without a threshold to choose, the estimator's own answers count, which need not be its likeliest."""
        return (self if request.names & ABOUT_A_CLASS else self._replace(probabilities=None)).shares(classes)

    def shares(self, classes: int) -> Floats:
        return np.eye(classes)[self.chosen] if self.probabilities is None else self.probabilities


@dataclass(frozen=True)
class Judge:
    """`candidates` models, all fixed without the hold-out rows, are compared on them."""

    sample: Sample
    candidates: int = 1
    assumptions: tuple[str, ...] = ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        """What may be independent. Each bound is the weakest under these, so it holds if any one is right."""
        plan, split = self.sample.repairs, self.sample.split
        plan = replace(plan, groups=None if plan.groups is None else plan.groups[split.holdout])
        return readings_of(plan, split.apart, split.drawn, split.fresh)

    def bounds(self, answers: Answers) -> tuple[Evaluation, Evaluation | None]:
        """Those for a new unit, and where a column may hold subjects or a category, those for the values seen."""
        evaluation, apart = self._weakest(answers, self.readings), self.sample.split.apart
        if apart is None:
            return evaluation, None
        known = self._weakest(answers, of_rows(self.readings))
        return evaluation if apart.any() else _with_bounds_of(known, evaluation), known

    def conclusion(self, answers: Answers, test: tuple[Answers, Ints] | None) -> dict[str, Any]:
        """The fields of a `FitResult` that do not depend on the kind of learner."""
        sample, checks, request = self.sample, self.sample.repairs.checks, self.sample.terms.request
        signoff = self._sign_off(answers, request, checks) if request else None
        evaluation, known = self.bounds(answers.decided(signoff, len(sample.names)))
        if signoff and signoff.rule and signoff.rule.chosen:
            evaluation, known = _after_threshold(evaluation, signoff), None
        fields: dict[str, Any] = {}
        if test:
            (tested, true), classes = test, len(sample.names)
            wrong = tested.decided(signoff, classes).chosen != true
            checks = checks.adding(_on_test(evaluation, true, wrong))
            known = known if known and _on_test(known, true, wrong).outcome == "passed" else None
            if request and signoff:
                checks = checks.adding(
                    check_requirements(signoff, true, tested.judged(request, classes), sample.names, request)
                )
            fields = {"test_rows": len(true), "test_error": error_rate(int(wrong.sum()), len(true), "the test error")}
        evaluation = evaluation.checked(checks, known)
        if request:
            signoff = self._sign_off(answers, request, checks)
            if known and not checks.withheld:
                for_known = self._sign_off(answers, request, Checks(), of_rows(self.readings))
                signoff = replace(signoff, known_groups=for_known)
            signoff = replace(signoff, evaluation=None if signoff.rule and signoff.rule.chosen else evaluation)
        sizes = {"rows": len(sample.true), "training_rows": len(sample.split.train)}
        return fields | sizes | {"evaluation": evaluation, "signoff": signoff, "notes": self._notes()}

    def _weakest(self, answers: Answers, readings: tuple[Reading, ...]) -> Evaluation:
        sample, terms = self.sample, self.sample.terms
        return weakest(
            readings,
            sample.true[sample.split.holdout],
            answers.chosen,
            sample.names,
            sample.unit,
            answers.probabilities,
            delta=terms.delta,
            candidates=self.candidates * int(terms.tries),
            balanced=terms.balanced,
            assumptions=(UNSEEN, *self.assumptions),
        )

    def _sign_off(
        self, answers: Answers, request: Request, checks: Checks, readings: tuple[Reading, ...] = ()
    ) -> SignOff:
        sample, holdout, readings = self.sample, self.sample.split.holdout, readings or self.readings
        plain = self._weakest(answers, readings[:1])
        evidence = Evidence(
            len(holdout),
            sample.terms.delta,
            checks,
            plain.certificate.assumptions,
            readings,
            plain.unit,
            math.log2(self.candidates * int(sample.terms.tries)),
            {name: cells.iloc[holdout].reset_index(drop=True) for name, cells in sample.subgroups.items()},
        )
        return sign_off(
            sample.true[holdout], answers.judged(request, len(sample.names)), sample.names, request, evidence
        )

    def _notes(self) -> tuple[str, ...]:
        sample = self.sample
        notes = list(sample.notes)
        if len(unlearned := np.delete(sample.classes, sample.learned)):
            notes.append(f"No training row has the class {listed(unlearned)}, so the model never predicts it.")
        if len(unscored := np.delete(sample.classes, sample.true[sample.split.holdout])):
            notes.append(f"No hold-out row has the class {listed(unscored)}, so its own error has no bound.")
        if (apart := sample.split.apart) is not None:
            held = len(np.unique(sample.groups[sample.split.holdout][apart]))
            notes.append(
                f"The model trained on no row of {counted(held, sample.unit)}, which stand for new ones."
                if held
                else f"There are too few {sample.unit}s to set any aside, so nothing is promised for a new one."
            )
        return tuple(notes)


def _on_test(evaluation: Evaluation, true: Ints, wrong: Mask) -> Finding:
    plain = check_test_errors(evaluation.certificate.bound or 1, true, wrong, balanced=False)
    if plain.outcome == "passed" and evaluation.balanced:
        return check_test_errors(evaluation.balanced.bound or 1, true, wrong, balanced=True)
    return plain


def _with_bounds_of(evidence: Evaluation, other: Evaluation) -> Evaluation:
    """The counts of one evaluation, with the claims of another."""

    def claim(own: Any, theirs: Any) -> Any:
        return own and replace(theirs, rows=own.rows, errors=own.errors)

    pairs = zip(evidence.classes, other.classes, strict=True)
    return replace(
        evidence,
        certificate=claim(evidence.certificate, other.certificate),
        balanced=claim(evidence.balanced, other.balanced),
        classes=tuple(replace(own, certificate=claim(own.certificate, theirs.certificate)) for own, theirs in pairs),
        unit=other.unit,
    )


def _after_threshold(evaluation: Evaluation, signoff: SignOff) -> Evaluation:
    """A threshold was chosen on these rows, and only the sign-off's bounds have paid for that."""

    def paid(certificate: Any, measure: str = "") -> Any:
        found = next(iter(signoff.of(measure)), None)
        if found is None or found.high is None or signoff.threshold is None:
            return certificate and replace(certificate, bound=1.0)
        return certificate and replace(certificate, bound=found.high, bits=found.bits)

    return replace(
        evaluation,
        certificate=paid(evaluation.certificate, "error"),
        balanced=paid(evaluation.balanced, "balanced_error"),
        classes=tuple(replace(one, certificate=paid(one.certificate)) for one in evaluation.classes),
    )
