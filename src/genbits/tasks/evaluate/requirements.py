"""Requirements as people write them: 'precision>=0.9'."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Literal

from genbits.errors import InputError
from genbits.wording import quoted

Side = Literal["low", "high"]
"""The side of a measure that a bound is on."""

_FORM = re.compile(r"\s*([A-Za-z][\w -]*?)\s*(>=?|<=?|≥|≤)\s*(\S+?)\s*(%?)\s*")
_OTHER_NAMES = {"fpr": "false_positive_rate", "sensitivity": "recall", "loss": "mean", "abstentions": "abstention"}
_OTHER_NAMES |= {"f1_score": "f1", "auroc": "auc", "roc_auc": "auc", "ppv": "precision"}


@dataclass(frozen=True)
class Requirement:
    """The measure's bound on `side` must reach `level`."""

    name: str
    side: Side
    level: float

    def __str__(self) -> str:
        return f"{self.name}{'>=' if self.side == 'low' else '<='}{self.level:.15g}"

    def words(self, is_share: bool) -> str:
        level = f"{100 * self.level:.13g}%" if is_share else f"{self.level:,.15g}"
        return f"at {'least' if self.side == 'low' else 'most'} {level}"

    def is_met_by(self, number: float) -> bool:
        return number >= self.level if self.side == "low" else number <= self.level


def parsed(texts: str | Iterable[str] | None) -> tuple[Requirement, ...]:
    requirements = tuple(dict.fromkeys(map(_parsed, [texts] if isinstance(texts, str) else texts or ())))
    if len({(requirement.name, requirement.side) for requirement in requirements}) < len(requirements):
        raise InputError("--require gives one measure two levels. Keep the one that you mean.")
    return requirements


def _parsed(text: str) -> Requirement:
    if match := _FORM.fullmatch(str(text)):
        name = re.sub(r"[ -]+", "_", match[1].lower())
        with suppress(InvalidOperation):
            level, at_least = Decimal(match[3]) / (100 if match[4] else 1), match[2][0] in ">≥"
            if name == "specificity":
                name, level, at_least = "false_positive_rate", 1 - level, not at_least
            if math.isfinite(level):
                return Requirement(_OTHER_NAMES.get(name, name), "low" if at_least else "high", float(level))
    raise InputError(
        f"{quoted(text)} is not a requirement. Give --require once for each, as in 'precision>=0.9' or 'error<=5%'. "
        "A shell needs the quotes."
    )
