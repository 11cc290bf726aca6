"""Gives every measure its bounds and its verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from genbits.errors import InputError
from genbits.tasks.evaluate.budget import Budget
from genbits.tasks.evaluate.choice import Choice
from genbits.tasks.evaluate.measure import AUC, DIFFERENCE, FAILS, NOT_SHOWN, PASSES, Measure, pair_name
from genbits.tasks.evaluate.models import Quantities
from genbits.tasks.evaluate.quantities import Mean, Quantile, Quantity
from genbits.tasks.evaluate.requirements import Requirement, Side
from genbits.tasks.evaluate.scopes import Scope
from genbits.tasks.evaluate.shortfall import times_the_rows
from genbits.wording import listed, quoted

_WIDEST_USEFUL = 0.25
"""Without a requirement, rows are too few if flawless ones would still leave this part of the range open."""
_OPPOSITE: dict[Side, Side] = {"low": "high", "high": "low"}


@dataclass(frozen=True)
class Item:
    """One quantity of one model, or of one pair. `bits` pay for the thresholds that were chosen for it."""

    name: str
    model: str | None
    quantity: Quantity
    requirements: tuple[Requirement, ...]
    bits: float = 0.0
    choice: Choice | None = None

    @property
    def sides(self) -> tuple[Side, ...]:
        """Those that matter. The required side comes first, and otherwise high counts as worse."""
        own = sorted(self.quantity.sides)
        return tuple(dict.fromkeys([*(requirement.side for requirement in self.requirements), *own]))

    @property
    def other_sides(self) -> set[Side]:
        """Those that draw on the rest of delta. A requirement adds the far side, which may show that it fails."""
        if self.choice:
            return set(self.sides)
        required = {requirement.side for requirement in self.requirements}
        return {*self.sides, *(_OPPOSITE[side] for side in required)} - required

    def measure(self, scope: Scope, position: int, budget: Budget, others: int) -> Measure:
        quantity, limits = self.quantity, dict(zip(("low", "high"), self.quantity.span, strict=True))
        paid = {side: self.bits - math.log2(budget.other_share(scope, others)) for side in self.other_sides}
        required_bits = -math.log2(budget.required_share(scope)) if self.requirements else 0.0
        if not self.choice:
            paid |= {requirement.side: self.bits + required_bits for requirement in self.requirements}
        for side, bits in paid.items():
            each = [quantity.limit(rows, side, budget.bits + bits + rows.bits, budget.delta) for rows in scope.samples]
            limits[side] = min(each) if side == "low" else max(each)
        for requirement in self.requirements:
            certified = self.choice and self.choice.certifies(requirement, position)
            if certified and not requirement.is_met_by(limits[requirement.side]):
                limits[requirement.side], paid[requirement.side] = requirement.level, required_bits
        units, verdict = quantity.units(scope.samples[0]), self._verdict(limits)
        value, low, high = (
            x if math.isfinite(x) else None for x in (quantity.value(scope.samples[0]), *limits.values())
        )
        level = budget.bits + (required_bits if self.requirements else paid[self.sides[0]])
        flawless = -math.expm1((math.log(budget.delta) - level * math.log(2)) / units) if units else 1.0
        return Measure(
            *(self.name, quantity.words, self.model, scope.by, scope.subgroup, value, low, high, self.sides, units),
            bits=budget.bits + paid[self.sides[0]] + scope.samples[0].bits,
            is_share=quantity.is_share,
            too_few=verdict in (None, NOT_SHOWN) and flawless > self._loosest_of_use,
            verdict=verdict,
        )

    def times_the_rows(self, scope: Scope, budget: Budget) -> float:
        """By what factor the rows must grow for the requirements to be shown here."""
        if self.choice:
            return self.choice.times_the_rows
        quantity = self.quantity
        return max(
            times_the_rows(quantity.losses(rows, each), quantity.allowed_loss(each), budget.required_delta(scope, rows))
            for each in self.requirements
            for rows in scope.samples
        )

    def _verdict(self, limits: Mapping[str, float]) -> str | None:
        if not self.requirements:
            return None
        if all(requirement.is_met_by(limits[requirement.side]) for requirement in self.requirements):
            return PASSES
        # To fail at the one threshold that was measured is not to fail at all of them.
        refuted = not all(each.is_met_by(limits[_OPPOSITE[each.side]]) for each in self.requirements)
        return FAILS if refuted and not self.choice else NOT_SHOWN

    @property
    def _loosest_of_use(self) -> float:
        usual = 1 - self.quantity.share if isinstance(self.quantity, Quantile) else _WIDEST_USEFUL
        return min((self.quantity.allowed_loss(requirement) for requirement in self.requirements), default=usual)


def items_of(
    measured: Mapping[str | None, Quantities], choices: Mapping[str | None, Choice], requirements: Sequence[Requirement]
) -> Iterator[Item]:
    """Each model's quantities, then each pair's difference in the leading one.

    A requirement on the difference is about the first model less each of the others.
    """
    bits = {model: choice.bits for model, choice in choices.items()}
    for model, quantities in measured.items():
        for name, quantity in quantities.items():
            own = tuple(requirement for requirement in requirements if requirement.name == name)
            choice = None if name == AUC else choices.get(model)
            yield Item(name, model, quantity, own, choice.bits if choice else 0.0, choice)
    own = tuple(requirement for requirement in requirements if requirement.name == DIFFERENCE)
    for first, second in combinations(measured, 2):
        difference = _leading(measured[first]).minus(_leading(measured[second]))
        required = own if first == next(iter(measured)) else ()
        yield Item(DIFFERENCE, pair_name(first, second), difference, required, bits.get(first, 0) + bits.get(second, 0))


def _leading(quantities: Quantities) -> Mean | Quantile:
    return next(quantity for quantity in quantities.values() if isinstance(quantity, Mean | Quantile))


def measures_of(
    items: Sequence[Item], scopes: Sequence[Scope], budget: Budget
) -> Iterator[tuple[Item, Scope, Measure]]:
    for position, scope in enumerate(scopes):
        here = [item for item in items if position == 0 or item.name != DIFFERENCE or item.requirements]
        others = sum(len(item.other_sides) for item in here) or 1
        yield from ((item, scope, item.measure(scope, position, budget, others)) for item in here)


def require_measurable(requirements: Sequence[Requirement], quantities: Quantities, models: int) -> None:
    if models > 1:
        quantities = quantities | {DIFFERENCE: _leading(quantities).minus(_leading(quantities))}
    for requirement in requirements:
        if (quantity := quantities.get(requirement.name)) is None:
            hint = _NEEDS.get(requirement.name, "")
            raise InputError(
                f"--require names {quoted(requirement.name)}, but the measures here are {listed(quantities, 12)}. "
                + (f"For that one, give {hint}." if hint else "Name one of those.")
            )
        if requirement.side not in quantity.sides:
            sign = "<=" if requirement.side == "low" else ">="
            raise InputError(f"The requirement {requirement} asks for a bad model. Write {requirement.name}{sign}...")
        low, high = quantity.span
        if not low < requirement.level < high:
            raise InputError(
                f"No number of rows can settle {requirement}. Give a level strictly between {low:g} and {high:g}"
                + (", such as 0.9 or 90%." if quantity.is_share else ".")
            )


_NEEDS = dict.fromkeys(("precision", "recall", "false_positive_rate", "f1"), "--positive CLASS") | {
    AUC: "--score in place of --predicted, and no --abstain",
    "cost": "--costs",
    "abstention": "--score and --abstain",
    "within_tolerance": "--tolerance",
    "mean": "--loss",
    DIFFERENCE: "two models or more",
}
