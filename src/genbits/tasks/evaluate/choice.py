"""The threshold that certifies every requirement, with the best F1, the most recall or the fewest abstentions."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from genbits.arrays import Floats
from genbits.bounds.decimals import decimal_bits, shortest_within
from genbits.bounds.thresholds import (
    Span,
    Sweep,
    among_those_on,
    anywhere,
    common,
    first_start,
    once_loss_falls,
    while_loss_rises,
)
from genbits.errors import InputError
from genbits.tasks.evaluate.budget import Budget
from genbits.tasks.evaluate.models import Model
from genbits.tasks.evaluate.quantities import Mean, Quantity
from genbits.tasks.evaluate.requirements import Requirement
from genbits.tasks.evaluate.scopes import Sample, Scope
from genbits.tasks.evaluate.shortfall import times_the_rows

Course = Callable[[Sweep, float], list[Span]]

_SPARE_ROWS = 0.001
"""This share of the flagged rows may be given up for a threshold with fewer digits, which costs fewer bits."""
_FEWEST_TO_JUDGE = 20
"""A few right answers among the highest scores say too little to promise that more rows would help."""
_CANDIDATES = 25
"""Evenly spaced ranks, and as many in even ratios, among which the nearest threshold is sought."""


@dataclass(frozen=True)
class Choice:
    """`threshold` is certified for all requirements if `shared` has any span, and else is the nearest to that.

    `certified` has the spans of each requirement in each scope, by the scope's position.
    """

    threshold: float
    certified: dict[tuple[Requirement, int], list[Span]]
    shared: list[Span]
    times_the_rows: float = 1.0

    @property
    def bits(self) -> float:
        return decimal_bits(self.threshold)

    def certifies(self, requirement: Requirement, position: int) -> bool:
        return any(low < self.threshold <= high for low, high in self.certified.get((requirement, position), ()))


@dataclass(frozen=True)
class _Test:
    """One requirement in one scope, under one reading of the rows."""

    requirement: Requirement
    position: int
    sweep: Sweep
    delta: float
    course: Course

    def spans(self) -> list[Span]:
        return self.course(self.sweep, self.delta) if len(self.sweep.scores) else []

    def distance(self, threshold: float) -> tuple[float, float]:
        """How many times the rows it would take to pass here, and by how much the loss exceeds what is allowed."""
        state, allowed = self.sweep.state(threshold), self.sweep.level
        losses = self.sweep.tally(state, state)
        if not losses.units:
            return math.inf, 1.0
        if self.course in (while_loss_rises, once_loss_falls):
            return times_the_rows(losses, allowed, self.delta), losses.mean - allowed
        # A sequence from a start has only a part of delta, and certifies nothing until it has doubled the start's rows.
        to_settle = 2 * first_start(allowed, self.delta) / losses.units
        return max(times_the_rows(losses, allowed, self.delta / 8), to_settle), losses.mean - allowed


def choose(model: Model, requirements: Sequence[Requirement], scopes: Sequence[Scope], budget: Budget) -> Choice:
    assert model.scores is not None
    tests = list(_tests(model, model.scores, requirements, scopes, budget))
    certified: dict[tuple[Requirement, int], list[Span]] = {}
    for test in tests:
        key, spans = (test.requirement, test.position), test.spans()
        certified[key] = common([spans, certified.get(key, spans)])
    scores = np.sort(model.scores)
    if shared := common(list(certified.values())):
        return Choice(_best(shared, tests, scores), certified, shared)
    distances = {threshold: max(test.distance(threshold) for test in tests) for threshold in _candidates(scores)}
    nearest = min(distances, key=distances.__getitem__)
    return Choice(nearest, certified, shared, max(distances[nearest][0], 1.1))


def _best(shared: Sequence[Span], tests: Sequence[_Test], scores: Floats) -> float:
    if all(test.course is once_loss_falls for test in tests):
        return _highest(shared[-1], scores)
    lowest = _lowest(shared[0], scores)
    if f1 := next((test for test in tests if test.requirement.name == "f1" and test.course is anywhere), None):
        others = [one for one in _candidates(scores) if any(low < one <= high for low, high in shared)]
        return min([lowest, *others], key=lambda threshold: f1.distance(threshold)[1])
    return lowest


def _tests(
    model: Model, scores: Floats, requirements: Sequence[Requirement], scopes: Sequence[Scope], budget: Budget
) -> Iterator[_Test]:
    states = [model.measured(np.full(len(scores), on)) for on in (False, True)]
    for requirement in requirements:
        off, on = (_as_mean(quantities[requirement.name]) for quantities in states)
        parts = [_parts(quantity, requirement) for quantity in (off, on)]
        course = _course(requirement.name, model.abstains)
        for position, scope in enumerate(scopes):
            for sample in scope.samples:
                sweep = _sweep(scores, parts, sample, on.allowed_loss(requirement))
                yield _Test(requirement, position, sweep, budget.required_delta(scope, sample), course)


def _sweep(scores: Floats, parts: Sequence[tuple[Floats, Floats]], sample: Sample, allowed: float) -> Sweep:
    order = np.argsort(-scores[sample.rows])
    rows = order if isinstance(sample.rows, slice) else sample.rows[order]
    off, on = ((bad[rows], good[rows]) for bad, good in parts)
    groups = sample.groups and (sample.groups[0][order], sample.groups[1])
    if groups is None and on[0].dtype != bool:
        groups = np.arange(len(rows)), np.ones(len(rows), np.intp)
    return Sweep(scores[rows], off, on, groups, allowed)


def _as_mean(quantity: Quantity) -> Mean:
    if not isinstance(quantity, Mean):
        raise InputError("A threshold cannot be chosen for the balanced error. Require recall and false_positive_rate.")
    return quantity


def _parts(quantity: Mean, requirement: Requirement) -> tuple[Floats, Floats]:
    """Each row's bad and good part."""
    values = quantity.values
    rest = ~values if values.dtype == bool else 1 - values
    bad, good = (values, rest) if requirement.side == "high" else (rest, values)
    return bad * quantity.among, good * quantity.among


def _course(name: str, abstains: bool) -> Course:
    """The way to test a measure, by how its loss moves as the threshold falls."""
    if name == "abstention" or (name == "recall" and not abstains):
        return once_loss_falls
    if name == "precision" or abstains:
        return among_those_on
    return while_loss_rises if name == "false_positive_rate" else anywhere


def _lowest(span: Span, scores: Floats) -> float:
    first = int(np.searchsorted(scores, span[0], "right"))
    if first == len(scores):
        return shortest_within(*span)
    spare = int(_SPARE_ROWS * (len(scores) - first)) if span[0] > -math.inf else 0
    return shortest_within(span[0], min(span[1], float(scores[first + spare])))


def _highest(span: Span, scores: Floats) -> float:
    first = int(np.searchsorted(scores, span[1], "left"))
    below = first - 1 - int(_SPARE_ROWS * (len(scores) - first))
    return shortest_within(max(span[0], float(scores[below]) if below >= 0 else -math.inf), span[1])


def _candidates(scores: Floats) -> list[float]:
    rows = len(scores)
    flagged = np.concatenate(
        [space(min(_FEWEST_TO_JUDGE, rows), rows, _CANDIDATES) for space in (np.geomspace, np.linspace)]
    )
    return [_highest((-math.inf, float(score)), scores) for score in np.unique(scores[rows - flagged.astype(int)])]
