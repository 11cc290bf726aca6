"""Checks a stranger's certificate against the data."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from genbits.bounds.tails import surrogate_inductive
from genbits.checks.findings import Checks
from genbits.codes.claims import Claim, bound_from_counts
from genbits.codes.coder import CodeError
from genbits.errors import InputError
from genbits.progress import Progress, silent
from genbits.tables.cells import code_key, refuse_nested, to_numbers
from genbits.tables.names import Names
from genbits.tables.roles import is_named_like_counter
from genbits.tables.rows import as_input
from genbits.tables.table import Table, is_independent
from genbits.tasks.calls import task
from genbits.tasks.certify import format_1, vetting
from genbits.tasks.certify.columns import Cells
from genbits.tasks.certify.conclusion import concluded
from genbits.tasks.certify.evidence import Evidence
from genbits.tasks.certify.further import unlabelled_rows
from genbits.tasks.certify.model import CodedModel
from genbits.tasks.certify.recount import Recount, Trial
from genbits.tasks.certify.roles import readings_of, roles_in
from genbits.tasks.certify.verification import Verification
from genbits.tasks.certify.views import frame_of
from genbits.wording import counted, listed, quoted


@task("model", "X", "y", "groups", "unlabelled", "black_box")
def verify(
    model: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    unlabelled: Any = None,
    black_box: Any = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Verification:
    """Decode the model from its bit string and these rows, work out its bound again, and test its assumptions.

    Args:
        model: From `certify`, or from `load_model`.
        X, y, groups: The labelled rows that it was certified on, in any order.
        unlabelled, black_box: As in `certify`. A claim about a black box needs both.
    """
    if not isinstance(model := getattr(model, "model", model), CodedModel):
        raise InputError("verify takes what certify returned, or a certified file opened with load_model.")
    table, y = as_input(X).split_off(y, "target")
    table, groups = table.split_off(groups, "group")
    reading = model.reading
    if groups is None and reading.group in table.dropped:
        groups = table.dropped[reading.group].rename(reading.group)
    if is_independent(groups):
        groups, reading = None, replace(reading, independent=True)
    _require_what_the_claim_needs(model, groups, unlabelled, black_box)
    verdict = partial(Verification, stated=model, rows=len(y))
    try:
        whole = Evidence.read(_as_listed(table, model), y, groups, reading, images=not model.columns)
        drawn = np.arange(len(y))
        if reading.is_format_1 and whole.groups is not None:
            drawn = format_1.one_row_of_each(groups, whole.groups)
        if len(drawn) != model.claim.rows:
            return verdict(
                (f"The claim is about {counted(model.claim.rows, 'row')}, and the data give {len(drawn):,}.",)
            )
        evidence = whole.part(drawn) if reading.is_format_1 else whole
        others = None
        if unlabelled is not None:
            others = unlabelled_rows(evidence, readings_of(roles_in(evidence)), unlabelled, black_box)
        count = len(others.rows) if others else model.claim.unlabelled_rows
        terms = (model.columns, model.claim.delta, model.revision, count)
        trial = Trial(evidence, *terms, others, device, progress)
        recount = trial.run(model.code)
    except CodeError as error:
        return verdict((f"The code describes no model for these data: {error}.",))
    if reading.is_format_1:
        claim = format_1.allowing_for_copies(model.claim, recount.model.claim)
        recount = replace(recount, model=replace(recount.model, claim=claim))
    differences = _differences(replace(model, claim=_paid_in_full(model.claim)), recount.model, evidence.classes)
    objections = tuple(differences) or tuple(_misreadings(model, table, whole))
    result = concluded(evidence, recount, _checks(model, trial, recount, whole, drawn))
    return verdict(objections, result, notes=(*(others.notes if others else ()), *_notes(model, others is not None)))


def _require_what_the_claim_needs(model: CodedModel, groups: Any, unlabelled: Any, black_box: Any) -> None:
    if model.claim.disagreements is not None and (black_box is None or unlabelled is None):
        raise InputError(
            "This claim is about a black box. Give its rows and answers, with --unlabelled and --predicted."
        )
    if model.claim.disagreements is None and black_box is not None:
        raise InputError("This claim is about no black box. Leave out its predictions.")
    if model.reading.group is not None and groups is None:
        raise InputError("This claim is about groups of rows. Give each row's group.")


def _as_listed(table: Table, model: CodedModel) -> Table:
    """The table under the model's names. More columns in the file only lengthen the code. Fewer would hide a choice."""
    reading, coded = model.reading, Names(model.columns)
    table = replace(table, expected_mark=reading.decimal_mark, with_units=not reading.is_format_1)
    if not model.columns:
        if table.is_frame:
            raise CodeError("it is for images, and the data are a table")
        return table
    refuse_nested(given := frame_of(table.cells))
    unlisted = [name for name in given if name not in coded]
    harmless = is_named_like_counter if reading.is_format_1 else lambda name: Cells(given[name]).counts_rows
    if unpaid := [name for name in unlisted if not harmless(name)]:
        raise CodeError(
            f"it does not pay for choosing among the columns {listed(unpaid)}. If they were set aside before anyone "
            "looked at the labels, leave them out (--drop)"
        )
    listed_name = partial(coded.find, purpose="the model lists it")
    rows = given.drop(columns=unlisted).rename(columns=listed_name)
    if rows.columns.has_duplicates:
        raise InputError(f"The model lists the columns {listed(rows.columns[rows.columns.duplicated()])} as one.")
    dropped = {listed_name(name) if name in coded else name: cells for name, cells in table.dropped.items()}
    return replace(table, cells=rows, dropped=dropped)


def _paid_in_full(claim: Claim) -> Claim:
    """Up to release 0.3, disagreements with a black box paid no bits. Such a claim verifies with the larger bound."""
    if claim.disagreements is None:
        return claim
    n, k, bits, m = claim.evidence_rows, claim.train_errors, claim.bits, claim.unlabelled_rows
    with suppress(InputError):  # Impossible counts get an objection of their own.
        if _same(claim.error_bound, surrogate_inductive(n, k, bits, m, claim.disagreements, claim.delta)):
            return replace(claim, error_bound=bound_from_counts(n, k, bits, claim.delta, m, claim.disagreements))
    return claim


def _same(bound: float | None, other: float | None) -> bool:
    return bound is not None and other is not None and 1 / vetting.SAME <= bound / other <= vetting.SAME


def _differences(stated: CodedModel, found: CodedModel, classes: list[str]) -> Iterator[str]:
    for (name, value), actual in zip(asdict(stated.claim).items(), asdict(found.claim).values(), strict=True):
        withheld = value is None and stated.claim.error_bound is None
        if value != actual and not (name.endswith("error_bound") and (withheld or _same(value, actual))):
            yield f"The file gives {name} as {value}, and the data give {actual}."
    if unchecked := [name for name in found.used_columns if name in stated.reading.dropped]:
        yield f"The model uses {listed(unchecked)}, which the file says were dropped."

    def alike(ours: tuple[Any, ...], theirs: tuple[Any, ...], labels: int) -> bool:
        """A class may be spelled otherwise, as TRUE for True, but not as another class is."""
        pairs = enumerate(zip(ours, theirs, strict=False))
        return len(ours) == len(theirs) and all(
            a == b or (j < labels and a not in classes and code_key(a) == code_key(b)) for j, (a, b) in pairs
        )

    if not alike(stated.quotes, found.quotes, len(getattr(found.decoded, "ranks", ()))):
        yield "The file's class names or cell values are not those that its code points at in the data."
    if stated.scores != found.scores:
        yield "The file's scores are not those that its code and the data give."
    if (ours := stated.derived) and (theirs := found.derived):
        if not alike(ours.classes, theirs.classes, len(theirs.classes)):
            yield "The file's classes are not those that its code and the data give."
        if not any(column.order for column in ours.columns):  # A spreadsheet saves 2024-01-31 as 31/01/2024.
            theirs = replace(theirs, columns=tuple(replace(column, order=None) for column in theirs.columns))
        if replace(ours, classes=theirs.classes) != theirs or not _same_arrays(ours.arrays, theirs.arrays):
            yield "The file's fitted model is not the one that its code and the data give."


def _same_arrays(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    """Doubles may differ as much as two programs that read one decimal do."""
    return ours.keys() == theirs.keys() and all(
        ours[name].shape == array.shape and np.allclose(ours[name], array, rtol=1e-12, atol=0)
        for name, array in theirs.items()
    )


def _misreadings(model: CodedModel, table: Table, evidence: Evidence) -> Iterator[str]:
    """The file's spellings play no part in the bound, but `predict` must read these cells as the recount did."""
    if model.reading.is_format_1 or not table.is_frame:
        return
    with suppress(InputError):  # Cells that the file's spellings refuse get no wrong class.
        stored = model.read(_as_listed(table, model))
        for name in model.used_columns:
            if not np.array_equal(to_numbers(stored[name]), to_numbers(evidence.rows[name]), equal_nan=True):
                yield f"The file reads the numbers in {quoted(name)} in another way than the data spell them."


def _checks(stated: CodedModel, trial: Trial, recount: Recount, whole: Evidence, drawn: Any) -> Checks:
    model = recount.model
    plan = vetting.examined(whole, model.used_columns)
    checks = vetting.vetted(recount, replace(plan, copies=None if plan.copies is None else plan.copies[drawn]))
    if trial.unlabelled:
        checks = checks.adding(vetting.on_unlabelled(trial.evidence, model, trial.unlabelled))
    if model.reading.is_format_1 and whole.groups is not None:
        chosen = model.answers(whole.rows, None, trial.device, trial.progress).chosen
        wrong = np.array(model.class_names, object)[chosen] != whole.labels
        checks = checks.adding(vetting.on_all_rows_of_groups(model.claim, whole.groups, wrong))
    if stated.checks.withheld and not checks.withheld:
        return checks.adding(*(finding for finding in stated.checks.findings if finding.outcome == "withheld"))
    return checks


def _notes(model: CodedModel, has_unlabelled: bool) -> Iterator[str]:
    if _paid_in_full(model.claim) != model.claim:
        yield "The file gives a smaller bound, which holds only if its code was chosen without the unlabelled rows."
    if model.reading.dropped:
        yield f"The author left out {listed(model.reading.dropped)}."
    if model.claim.unlabelled_rows and not has_unlabelled:
        yield (
            f"The unlabelled rows were not given. The claim holds for any {model.claim.unlabelled_rows:,} that were "
            "split from these at random; to check their number and likeness, pass --unlabelled."
        )
