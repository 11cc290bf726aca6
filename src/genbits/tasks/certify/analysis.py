"""Finds the coded model with the smallest bound."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from genbits.checks.plan import Plan
from genbits.codes.grammar import MOST_ROWS
from genbits.codes.recipes import Options
from genbits.errors import InputError, SizeLimit, require_choice, require_delta, require_jobs, require_seed
from genbits.progress import Progress, silent
from genbits.releases import Release, is_pretrained, require_encoder
from genbits.tables.dates import DateOrder
from genbits.tables.names import Names
from genbits.tables.rows import as_input
from genbits.tables.table import Table, is_independent
from genbits.tasks.calls import task
from genbits.tasks.certify import vetting
from genbits.tasks.certify.conclusion import best_of
from genbits.tasks.certify.contests import FAMILIES, contests
from genbits.tasks.certify.evidence import Evidence
from genbits.tasks.certify.further import tested_rows, unlabelled_rows
from genbits.tasks.certify.model import CodedModel
from genbits.tasks.certify.reading import Reading
from genbits.tasks.certify.recount import Trial
from genbits.tasks.certify.result import CertifyResult
from genbits.tasks.certify.roles import readings_of, roles_in
from genbits.tasks.certify.views import frame_of
from genbits.tasks.fit.encodings import Column
from genbits.tasks.fit.inputs import looks_like_images
from genbits.tasks.threads import thread_count

LIMIT = SizeLimit(rows=MOST_ROWS, columns=100_000, cells=300_000_000)


@task("X", "y", "groups", "test", "unlabelled", "black_box")
def certify(
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    test: tuple[Any, Any] | None = None,
    unlabelled: Any = None,
    black_box: Any = None,
    encoder: str = "auto",
    family: str = "auto",
    balanced: bool = False,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    delta: float = 0.05,
    trust_repeats: bool = False,
    date_order: DateOrder | None = None,
    device: str = "auto",
    n_jobs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> CertifyResult:
    """Train a model that a short code describes, and bound its error.

    The bound survives any number of tries with other families, encoders, columns or seeds, and `verify` can check it.

    Args:
        X, y: A DataFrame, an array or images, and each row's class. If y is a column of X, it is left out.
        groups: Each row's subject, or its column's name. "none" declares the rows independent.
        test: Further (X, y) to score. They play no part in the model, but may show that its bound is false for them.
        unlabelled: More rows, split from X at random. The bound is then on the errors among exactly these.
        black_box: A fitted model, a function, or its predictions for the unlabelled rows, which it never saw.
            The bound is then on its error on new rows.
        encoder: "auto", "gradients" for built-in image features, or a pretrained encoder of images or text:
            its name on the Hugging Face hub, or its folder.
        family: For a table: "auto" for the tightest bound, "readable" for the better of "tree" and "linear".
        balanced: Weigh all classes alike, and bound the mean of their errors.
        drop: Columns that the model must not use. The code pays for the choice, so any may be named.
        keep: Columns that new rows will have, with the same meaning, whatever the checks make of them.
        delta: The chance that the guarantee may fail.
        trust_repeats: Count rows that are exact copies as separate observations.
        date_order: "day-first" or "month-first", for dates that could be either.
        device: Where a pretrained encoder runs.
        n_jobs: Threads.
        seed: Fixes the search for a readable model. No seed changes which rows are drawn.
    """
    check_options(encoder, family, delta, date_order, n_jobs, seed)
    if unlabelled is None and black_box is not None:
        raise InputError("A black box is certified on unlabelled rows that it never saw. Give --unlabelled.")
    if unlabelled is not None and balanced:
        raise InputError("The balanced error needs each row's class, so --balanced cannot go with --unlabelled.")
    table, y = as_input(X).split_off(y, "target")
    table, groups = table.split_off(groups, "group")
    images = _are_images(table, encoder, family)
    reading = _reading(table, y, groups, images, drop, keep)
    reading = replace(reading, date_order=date_order, trust_repeats=bool(trust_repeats))
    evidence = Evidence.read(table, y, None if reading.independent else groups, reading, images)

    with threadpool_limits(n_jobs and thread_count(n_jobs)):
        evidence, plan = vetting.by_found_groups(evidence, vetting.examined(evidence))
        roles = roles_in(evidence, plan.left_out)
        tested = None if test is None else tested_rows(evidence, readings_of(roles), *test)
        others = None if unlabelled is None else unlabelled_rows(evidence, readings_of(roles), unlabelled, black_box)
        subject, release = None if others else plan.subject, _release(encoder)
        options = Options((), bool(balanced), subject=subject, copies=vetting.differing_columns(evidence, plan.copies))
        columns = tuple(dict.fromkeys([*evidence.columns, *reading.dropped, *filter(None, [subject])]))
        revision, count = release.revision if release else None, len(others.rows) if others else 0
        trial = Trial(evidence, columns, float(delta), revision, count, others, device, progress)
        result = best_of(trial, *contests(trial, options, roles, release, family, seed, n_jobs == 1), plan, tested)
    return replace(result, roles=dict(_roles(roles, result.model, plan, evidence)) if table.is_frame else {})


def check_options(encoder: str, family: str, delta: float, date_order: Any, n_jobs: int | None, seed: int) -> None:
    require_delta(delta)
    require_choice("family", family, FAMILIES)
    require_seed(seed)
    require_encoder(encoder, ("auto", "gradients"))
    if date_order is not None:
        require_choice("date_order", date_order, ("day-first", "month-first"))
    require_jobs(n_jobs)


def _are_images(table: Table, encoder: str, family: str) -> bool:
    images = not table.is_frame and (looks_like_images(table.cells) or encoder != "auto")
    if encoder == "gradients" and not images:
        raise InputError("The encoder gradients takes an array or a folder of images, not a table. Leave it out.")
    if family != "auto" and (images or encoder != "auto"):
        raise InputError(
            "--family chooses among models of a table's own columns. Leave it out for images or an encoder."
        )
    LIMIT.require(len(table.cells), 1 if images else math.prod(table.cells.shape[1:]))
    return images


def _reading(table: Table, y: Any, groups: Any, images: bool, drop: Sequence[str], keep: Sequence[str]) -> Reading:
    def named(given: Sequence[str], option: str) -> tuple[str, ...]:
        names = Names(() if images else frame_of(table.cells).columns)
        wanted = [given] if isinstance(given, str) else map(str, given)
        # A column that is gone already may still be dropped, which pays for it.
        return tuple(
            name if option == "drop" and name not in names else names.find(name, f"given to --{option}")
            for name in wanted
        )

    independent = is_independent(groups)
    target, kind = getattr(y, "name", None), pd.Series(np.ravel(y)).infer_objects().dtype.kind
    set_aside = [name for name, role in table.roles.items() if role in ("dropped", "id")]
    dropped = () if images else (*set_aside, *named(drop, "drop"))
    return Reading(
        target=None if target is None else str(target),
        group=None if groups is None or independent else str(getattr(groups, "name", None) or "groups"),
        labels="boolean" if kind == "b" else "integer" if kind in "iuf" else "text",
        dropped=dropped,
        as_decimals=table.is_frame and not images,
        spellings={},
        independent=independent,
        keep=named(keep, "keep"),
    )


def _release(encoder: str) -> Release | None:
    if not is_pretrained(encoder):
        return None
    from genbits.nn.pretrained import latest

    return latest(encoder)


def _roles(roles: Sequence[Column], model: CodedModel, plan: Plan, evidence: Evidence) -> Iterator[tuple[str, str]]:
    used = set(model.used_columns)
    for column in roles:
        idle = column.describe() if column.role == "unused" else "not needed"
        yield column.name, "used" if column.name in used else idle
    yield from ((name, "left out by a check") for name in plan.left_out if name in evidence.kept)
