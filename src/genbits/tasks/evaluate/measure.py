"""One measure of one model on some rows, with its bounds, and how it is put into words."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from typing import Any

from genbits.tasks.evaluate.requirements import Side
from genbits.wording import quoted

AUC, DIFFERENCE = "auc", "difference"
PASSES, NOT_SHOWN, FAILS = "passes", "not shown", "shown to fail"
"""The verdicts, from the best to the worst."""
VERDICTS = (PASSES, NOT_SHOWN, FAILS)


@dataclass(frozen=True)
class Measure:
    """The true figure lies from `low` to `high`. That holds for all the measures of one result at once.

    Attributes:
        name, words: As --require spells it, and as a sentence does.
        value: The figure on the rows in hand, which is an estimate. None if there are no such rows.
        low, high: A side that was not bounded has the end of the measure's range. None means no bound.
        sides: The sides that matter. The first says which way is worse.
        units: The independent rows or groups behind it.
        bits: What the bound on the first side pays, for holding with the others and for any choice on these rows.
        too_few: Even flawless rows, this few, would say nothing of use.
        verdict: "passes", "not shown" or "shown to fail", where the measure has a requirement.
    """

    name: str
    words: str
    model: str | None
    by: str | None
    subgroup: str | None
    value: float | None
    low: float | None
    high: float | None
    sides: tuple[Side, ...]
    units: int
    bits: float
    is_share: bool
    too_few: bool
    verdict: str | None

    @property
    def place(self) -> str:
        return "" if self.by is None else f" where {self.by} is {quoted(self.subgroup)}"

    @property
    def shown(self) -> str:
        return "" if self.value is None else figure(self.value, self.is_share)

    @property
    def limits(self) -> str:
        """The bounds that matter, rounded outwards."""
        low, high = (self.limit(side) if side in self.sides else "" for side in ("low", "high"))
        if low and high:
            return f"from {low} to {high}"
        return f"at least {low}" if low else f"at most {high}" if high else "not bounded"

    def limit(self, side: str) -> str:
        number, rounding = (self.low, ROUND_FLOOR) if side == "low" else (self.high, ROUND_CEILING)
        return "" if number is None else figure(number, self.is_share, rounding)

    @property
    def remark(self) -> str:
        return ", ".join(filter(None, [self.verdict, "too few to say" if self.too_few else None]))

    @property
    def badness(self) -> float:
        return (self.value or 0.0) * (1 if self.sides[0] == "high" else -1)

    @property
    def concern(self) -> tuple[bool, int]:
        """Sorts the worst verdict first, and rows too few to judge last."""
        return self.too_few, -VERDICTS.index(self.verdict or PASSES)

    def row(self) -> dict[str, Any]:
        names = ("name", "model", "by", "subgroup", "value", "low", "high", "units", "bits", "too_few", "verdict")
        return {name: getattr(self, name) for name in names}


def pair_name(first: str | None, second: str | None) -> str:
    return f"{first} - {second}"


def figure(number: float, is_share: bool, rounding: str = ROUND_HALF_EVEN) -> str:
    """A share has a decimal place and at least two digits. Any other number has five digits."""
    exact = Decimal(repr(number)) * (100 if is_share else 1)
    if is_share:
        places = max(1, 1 - exact.adjusted()) if number else 1
        return f"{exact.quantize(Decimal(1).scaleb(-places), rounding):f}%"
    return f"{exact.quantize(Decimal(1).scaleb(exact.adjusted() - 4), rounding).normalize():,f}"
