"""Puts a recount and the checks together into a result."""

from dataclasses import replace

import numpy as np

from genbits.bounds.results import Estimate
from genbits.checks.findings import Checks
from genbits.checks.fresh_rows import balanced_error, check_test_errors
from genbits.checks.plan import Plan
from genbits.codes.models import Model
from genbits.errors import InputError
from genbits.tasks.certify import readable, vetting
from genbits.tasks.certify.evidence import Evidence
from genbits.tasks.certify.further import Further
from genbits.tasks.certify.guarantee import certificate_of, unit_in
from genbits.tasks.certify.recount import Recount, Trial
from genbits.tasks.certify.result import CertifyResult, ClassBound
from genbits.tasks.certify.search import Contest
from genbits.tasks.evaluate.scoring import error_rate


def best_of(
    trial: Trial, learners: Contest | None, spelled: Contest | None, plan: Plan, tested: Further | None
) -> CertifyResult:
    """The tighter of the two contests' winners. A readable model that loses stands beside it."""
    if not (entered := [contest for contest in (spelled, learners) if contest]):
        raise InputError("None of so few rows was drawn to train on. Give more rows.")
    best = min(entered, key=lambda contest: contest.score)
    if trial.unlabelled and trial.unlabelled.answers is not None:
        best = min(entered, key=lambda contest: trial.run(contest.code, contest.trained).model.claim.error_bound or 1)
    result = _result(trial, best, plan, tested)
    withheld = result.certificate.withheld
    if spelled and best is not spelled:
        beside = replace(trial, unlabelled=None, unlabelled_rows=0).run(spelled.code)
        checks = result.model.checks if withheld else vetting.vetted(beside, plan)
        result = replace(result, beside=concluded(trial.evidence, beside, checks))
    return result if withheld else replace(result, tried=tuple(own for contest in entered for own in contest.tried))


def _result(trial: Trial, contest: Contest, plan: Plan, tested: Further | None) -> CertifyResult:
    evidence = trial.evidence
    recount = trial.run(contest.code, contest.trained)
    model, checks, notes = recount.model, vetting.vetted(recount, plan), []
    if others := trial.unlabelled:
        checks = checks.adding(vetting.on_unlabelled(evidence, model, others))
        said = model.answers(others.rows, None, trial.device, trial.progress).notes if model.encoder is None else []
        notes += [*others.notes, *(f"In the unlabelled data: {note}" for note in said)]
    if tested is None or tested.answers is None:
        return replace(concluded(evidence, recount, checks), notes=tuple(notes))
    answers, balanced = model.answers(tested.rows, None, trial.device, trial.progress), model.options.balanced
    wrong = trial.places(model.class_names)[answers.chosen] != tested.answers
    checks = checks.adding(
        check_test_errors(certificate_of(model, plain=True).bound or 1, tested.answers, wrong, balanced)
    )
    error = error_rate(int(wrong.sum()), len(wrong), "the test error")
    if balanced:
        error = Estimate(balanced_error(tested.answers, wrong), "the balanced test error")
    notes += [*tested.notes, *(f"In the test data: {note}" for note in answers.notes)]
    return replace(concluded(evidence, recount, checks), test_rows=len(wrong), test_error=error, notes=tuple(notes))


def concluded(evidence: Evidence, recount: Recount, checks: Checks) -> CertifyResult:
    """Where a check failed, no bound is left anywhere in the result."""
    model, withheld = recount.model, checks.withheld is not None
    claim = replace(model.claim, error_bound=None, known_groups_error_bound=None) if withheld else model.claim
    by_class = recount.terms.by_class(claim.bits, recount.wrong, recount.spent)
    counts = np.bincount(evidence.y)
    quantity = "the error of always guessing the commonest class"
    guessing = error_rate(len(evidence.y) - int(counts.max()), len(evidence.y), quantity)
    return CertifyResult(
        replace(model, claim=claim, checks=checks),
        Estimate(1 - 1 / len(counts), quantity) if model.options.balanced else guessing,
        evidence.classes[counts.argmax()],
        readable.as_typed(model.decoded, evidence.table) if isinstance(model.decoded, Model) else None,
        unit_in(model) if model.options.subject else evidence.unit,
        trained_rows=int(recount.spent.trained.sum()),
        class_bounds=tuple(
            ClassBound(name, own.rows, own.errors, None if withheld else own.bound)
            for name, own in zip(evidence.classes, by_class, strict=True)
        ),
    )
