"""Runs the checks, and says how a guarantee must be repaired, or that it must be withheld."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Ints, Mask
from genbits.checks import alike, clumps, copies, drift
from genbits.checks.columns import Columns, distinct_values, projected, standardised
from genbits.checks.counters import counters, tells_class
from genbits.checks.findings import Checks, Finding
from genbits.checks.interpolation import check_interpolation
from genbits.checks.leaks import copies_of_target
from genbits.checks.neighbours import Points
from genbits.checks.spectra import image_points
from genbits.checks.subjects import repeated_subjects
from genbits.tables.dates import DateOrder
from genbits.tables.rows import Rows, as_images
from genbits.wording import listed

DECLARED = Finding("independence", "declared", "if the rows are independent, as declared")
TRUSTED = Finding("copies", "declared", "if equal rows are separate observations, as declared")
FAULTS = {"target_copy": "is a copy of the target", "order": "only follows the order of the rows"}
KEEP = "pass it as --keep if new rows will have it, with the same meaning"
SMALLEST_IMAGE = 8
"""A smaller array a row is a few readings, and no picture."""
FEWEST_ROWS = 20
"""No check can tell anything from fewer."""

Finder = Callable[[Ints, list[alike.Subjects]], alike.Subjects | None]
"""Picks among the suspects, whose codes are for the given rows."""


@dataclass(frozen=True)
class Plan:
    """How to bound an error on these rows.

    Attributes:
        checks: What was found.
        left_out: Columns that the model must not read.
        groups: Each row's independent unit, if that is not the row.
        subject: The column that gave the `groups`, if they were found and not declared. The bound is then the larger
            of that over rows and that over groups, and the second pays `bits` for the choice of column.
        copies: Equal for rows that are exact copies. The bound is then the larger of those with and without them.
    """

    checks: Checks = field(default_factory=Checks)
    left_out: tuple[str, ...] = ()
    groups: Ints | None = None
    subject: str | None = None
    bits: float = 0.0
    copies: Ints | None = None

    def adding(self, *findings: Finding, **repairs: Any) -> "Plan":
        return replace(self, checks=self.checks.adding(*findings), **repairs)

    def with_subjects(
        self, columns: Columns, seen: Ints, keep: Collection[str], find: Finder, vouch: str = "--keep"
    ) -> "Plan":
        """Searches the rows `seen`. `vouch` is the option by which the user says that a column is a category."""
        if self.groups is not None:  # Declared groups may share a larger unit. That shows among their first rows.
            seen = seen[copies.firsts(self.groups[seen])]
        suspects = alike.candidates(columns.rows(seen), keep) if len(seen) >= FEWEST_ROWS else []
        if not suspects or (found := find(seen, suspects)) is None:
            return self.adding(Finding("subjects"))
        found = replace(found, codes=columns.codes(list(columns.names).index(found.name)))
        if self.groups is not None:
            why = (
                f"The groups are not independent: those that share one of {found.values} are much alike. Give that "
                f"column as --group, or as {vouch} if new rows will have the same values."
            )
            return self.adding(Finding("subjects", "withheld", why))
        both = Finding("subjects", "both_bounds", found.values)
        return self.adding(both, groups=found.codes, subject=found.name, bits=math.log2(len(suspects) + 1))

    def with_copies(self, x: NDArray[Any], labels: Ints, seen: Ints, trusted: bool = False) -> tuple["Plan", Ints]:
        """Also gives the first row of each kind."""
        prints = copies.fingerprints(x, labels)
        distinct = np.flatnonzero(copies.firsts(prints))
        if trusted:
            return self.adding(TRUSTED), distinct
        repeats = x.size and len(distinct) < len(x)
        if repeats and copies.has_copies(x[seen], prints[seen], labels[seen], _at(self.groups, seen)):
            return self.adding(copies.joined(prints), copies=pd.factorize(prints)[0]), distinct
        return self.adding(Finding("copies")), distinct


def examine(
    rows: Rows,
    labels: Ints,
    groups: Ints | None = None,
    *,
    classes: Sequence[object] | None = None,
    unused: Collection[str] = (),
    beside: Mapping[str, pd.Series] | None = None,
    keep: Collection[str] = (),
    uses: Collection[str] | None = None,
    independent: bool = False,
    trust_repeats: bool = False,
    date_order: DateOrder | None = None,
    seen: Ints | None = None,
) -> Plan:
    """Test labelled rows, in the order of their file, for all that would make a bound on them false.

    Args:
        rows: A typed table with all its columns but the target, an array, or images.
        labels, groups: Each row's class and any declared group, as codes from 0.
        classes: The names of the classes.
        unused: Columns that no model will read. They may still show subjects, copies and drift.
        beside: For images, what else is known of each, such as its folder.
        keep: Columns that the user vouches for.
        uses: The columns that a finished model reads. A leak among them withholds the guarantee.
        independent, trust_repeats: The user declares the rows, or the equal ones, to be separate observations.
        date_order: For dates that could be read either way.
        seen: The rows on which repairs are chosen. The others then stay fresh for a bound over rows.
    """
    plan, labels = Plan(groups=groups), np.asarray(labels)
    if len(rows) < FEWEST_ROWS:
        return plan.adding(DECLARED) if independent else plan
    seen = np.arange(len(rows)) if seen is None else np.sort(seen)
    if rows.ndim in (3, 4) and min(as_images(rows).shape[1:3]) >= SMALLEST_IMAGE:
        if independent:
            return plan.adding(DECLARED)
        plan, distinct = plan.with_copies(as_images(rows), labels, seen, trust_repeats)
        return _of_images(plan, image_points(as_images(rows)), labels, beside or {}, seen, distinct)

    columns = Columns.of(rows, unused, date_order)
    answers = copies_of_target(columns, labels, seen) & ~columns.named(keep)
    gone = answers | (counters(columns, labels, seen) & ~columns.named(keep))
    plan = _without(plan, columns, labels, answers, "target_copy", uses)
    plan = _without(plan, columns, labels, gone & ~answers, "order", uses)
    if independent:
        return plan.adding(DECLARED)

    contents = ~gone & ~columns.having("id")
    x = columns.values if contents.all() else columns.values[:, contents]
    no_subjects, no_clocks = (*keep, *columns.names[answers]), (*keep, *columns.names[gone])
    # A counter is no measurement, so if its values recur they may well name subjects.
    roles = np.where(gone & columns.having("number"), "code", columns.roles)
    columns = replace(columns, roles=roles).without(gone).thinned()
    plan, distinct = plan.with_copies(x, labels, seen, trust_repeats)
    # Among copies, any measurement would pass for a subject's name.
    seen = seen if plan.copies is None and not trust_repeats else np.intersect1d(seen, distinct)
    plan = _with_subjects(plan, columns, labels, seen, no_subjects)
    columns, labels, groups = columns.rows(distinct), labels[distinct], _at(plan.groups, distinct)
    if len(clocks := drift.clocks(columns, no_clocks)):
        plan = plan.adding(drift.check_drift(columns, labels, groups, clocks))
    return plan.adding(*_near_copies(columns, labels, groups, range(labels.max() + 1) if classes is None else classes))


def _of_images(
    plan: Plan, points: Points, labels: Ints, beside: Mapping[str, pd.Series], seen: Ints, distinct: Ints
) -> Plan:
    if beside:
        columns = Columns.of(pd.DataFrame(points).assign(**beside).rename(columns=str), unused=beside)
        spectrum = columns.names[: points.shape[1]]
        plan = _with_subjects(plan, columns, labels, seen, spectrum)
    if len(distinct) < FEWEST_ROWS:
        return plan
    return plan.adding(clumps.check_clumps(points[distinct], labels[distinct], _at(plan.groups, distinct)))


def _with_subjects(plan: Plan, columns: Columns, labels: Ints, seen: Ints, keep: Collection[str]) -> Plan:
    find = partial(repeated_subjects, columns, labels, strict=plan.groups is not None)
    return plan.with_subjects(columns, seen, keep, find)


def _without(plan: Plan, columns: Columns, labels: Ints, found: Mask, check: str, uses: Collection[str] | None) -> Plan:
    read = found & (columns.used if uses is None else columns.named(uses))
    if check == "order" and uses is None:
        # A counter that says nothing of the class is no news.
        read[read] = [tells_class(column, labels) for column in columns.values[:, read].T]
    plan = replace(plan, left_out=(*plan.left_out, *columns.names[found]))
    if not read.any():
        return plan.adding(Finding(check))
    which = f"{listed(columns.names[read])}, {'which' if read.sum() == 1 else 'each of which'} {FAULTS[check]}"
    if uses is None and (columns.used & ~columns.having("id") & ~columns.named(plan.left_out)).any():
        return plan.adding(Finding(check, "repaired", f"for a model without {which} ({KEEP})"))
    withheld = Finding(check, "withheld", f"The model reads {which}, so it may fail on new rows ({KEEP}).")
    return plan.adding(withheld, left_out=plan.left_out if uses is not None else ())


def _near_copies(columns: Columns, labels: Ints, groups: Ints | None, classes: Sequence[object]) -> Iterator[Finding]:
    """These checks see one fault from three sides, so the first that fails is the last."""
    if len(labels) < FEWEST_ROWS:
        return
    numbers = columns.without(distinct_values(columns.values) < clumps.FEWEST_VALUES).measurements
    checks = [lambda: clumps.check_runs(columns, labels)] if groups is None else []
    if numbers.size and copies.too_varied_to_coincide(numbers):
        points = projected(standardised(numbers))
        checks[:0] = (
            lambda: check_interpolation(points, labels, classes),
            lambda: clumps.check_clumps(points, labels, groups),
        )
    for check in checks:
        yield (finding := check())
        if finding.outcome == "withheld":
            return


def _at(groups: Ints | None, rows: Ints) -> Ints | None:
    return None if groups is None else groups[rows]
