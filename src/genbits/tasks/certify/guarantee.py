"""A file's claim in words."""

from collections.abc import Iterator
from dataclasses import replace

from genbits.bounds.results import Certificate
from genbits.checks.findings import Guarantee
from genbits.codes.claims import Claim, bound_from_counts
from genbits.codes.models import Pretrained
from genbits.releases import Release
from genbits.tasks.certify.model import CodedModel
from genbits.tasks.evaluate.scoring import sampling_assumptions
from genbits.wording import counted, quoted


def certificate_of(model: CodedModel, unit: str | None = None, plain: bool = False) -> Guarantee:
    """`plain` gives the one on the coded model's own error on new rows."""
    claim, unit = model.claim, unit or unit_in(model)
    if plain and claim.unlabelled_rows:
        bound = bound_from_counts(claim.evidence_rows, claim.train_errors, claim.bits, claim.delta)
        claim = replace(claim, error_bound=bound, unlabelled_rows=0, disagreements=None)
    quantity, assumptions = _quantity(claim, unit, model.options.balanced), tuple(_assumptions(model, claim, unit))
    evidence = (claim.delta, claim.evidence_rows, claim.train_errors, claim.bits)
    certificate, known = Certificate(claim.error_bound or 1.0, quantity, *evidence, assumptions), None
    if claim.known_groups_error_bound is not None:
        known = replace(certificate, bound=claim.known_groups_error_bound)
    return model.checks.on(certificate, known)


def unit_in(model: CodedModel) -> str:
    group = model.options.subject or model.reading.group
    return "row" if group is None else f"{quoted(group)} group"


def _quantity(claim: Claim, unit: str, balanced: bool) -> str:
    where = "on new rows" if unit == "row" else f"on a random row of a new {unit}"
    if claim.disagreements is not None:
        return f"the black box's error {where}"
    if claim.unlabelled_rows:
        return f"the error among the {counted(claim.unlabelled_rows, 'unlabelled row')}"
    return f"the balanced error (the mean of the classes' errors) {where}" if balanced else f"the error {where}"


def _assumptions(model: CodedModel, claim: Claim, unit: str) -> Iterator[str]:
    yield from sampling_assumptions(unit)
    if model.columns:
        yield (
            "The table was not shaped by its labels or by a bound: no row was picked, no cell altered and no column "
            "made or removed by looking at them, other than with --drop or --columns."
        )
    else:
        yield "No image was picked or altered by looking at the labels, at a model's mistakes or at a bound."
    if model.reading.group is not None:
        yield "The groups were fixed beforehand, and not chosen for the bound that they give."
    if model.options.copies is not None:
        yield "Rows that are exact copies count as one draw."
    if model.reading.trust_repeats:
        yield "Rows that are exact copies are separate observations, on the author's word."
    if isinstance(model.encoder, Pretrained):
        yield Release(model.encoder.name, model.encoder.revision).assumption
    if claim.disagreements is not None:
        yield "The unlabelled rows come from that same source, and the black box was not fitted or chosen on them."
    elif claim.unlabelled_rows:
        yield "Which rows are labelled was decided wholly at random: not by class, by time or by ease."
