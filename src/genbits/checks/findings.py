"""What the checks found, and what is left of a guarantee after them."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from genbits.bounds.results import Certificate
from genbits.hints import for_reader, with_flags
from genbits.wording import confidence, percent_up

Outcome = Literal["passed", "repaired", "both_bounds", "withheld", "declared"]

ALPHA = 0.002
"""Each check's chance of a false alarm. With eight checks, under 2% of sound data sets raise one."""
HOW_TO_SETTLE = "give that column as --group if it names subjects, or else pass --group none"


@dataclass(frozen=True)
class Finding:
    """One check's outcome.

    `detail` is a sentence that says why a guarantee is withheld. For `both_bounds` it names the values seen, and
    otherwise it is a clause that says what the bound covers.
    """

    name: str
    outcome: Outcome = "passed"
    detail: str = ""


@dataclass(frozen=True)
class Checks:
    """The tests of a guarantee's assumptions that were run."""

    findings: tuple[Finding, ...] = ()

    def adding(self, *findings: Finding) -> Self:
        return type(self)((*self.findings, *findings))

    def details(self, *outcomes: Outcome) -> list[str]:
        return list(dict.fromkeys(finding.detail for finding in self.findings if finding.outcome in outcomes))

    @property
    def withheld(self) -> str | None:
        """Why there is no guarantee, if the data contradict it."""
        return for_reader(" ".join(self.details("withheld"))) or None

    @property
    def coverage(self) -> str:
        """Clauses that end a first sentence, and say what was repaired or declared."""
        return "".join(f", {clause}" for clause in self.details("repaired", "declared"))

    def to_list(self) -> list[dict[str, str]]:
        return [{"name": found.name, "outcome": found.outcome, "detail": found.detail} for found in self.findings]

    def on(self, certificate: Certificate, known: Certificate | None = None) -> "Guarantee":
        """What may be said of a bound. Where a column may hold subjects, `known` is the bound for the values seen."""
        terms = {field.name: getattr(certificate, field.name) for field in fields(Certificate) if field.name != "bound"}
        if self.withheld:
            return Withheld(**terms, checks=self)
        return CheckedCertificate(
            certificate.bound, **terms, checks=self, known_groups_bound=known.bound if known else None
        )


class _Checked:
    checks: Checks
    bound: float | None
    known_groups_bound: float | None

    @property
    def withheld(self) -> str | None:
        return self.checks.withheld

    def to_dict(self) -> dict[str, Any]:
        bounds = {"error_bound": self.bound, "known_groups_error_bound": self.known_groups_bound}
        return bounds | {"withheld": self.withheld, "checks": self.checks.to_list()}


@dataclass(frozen=True)
class CheckedCertificate(Certificate, _Checked):
    """A `Certificate` that the data in hand do not contradict.

    Attributes:
        checks: The tests of its assumptions, with any repairs.
        known_groups_bound: Where a column may hold subjects or a category, `bound` is for a new value of it, and
            this is for the values seen.
    """

    checks: Checks = Checks()
    known_groups_bound: float | None = None

    def __str__(self) -> str:
        sure, known = f"{confidence(self.delta)} confidence", self.known_groups_bound
        claim, more = f"With {sure}, {self.quantity} is at most {percent_up(self.bound)}", "for more rows"
        if self.bound == 1 and known is not None:
            claim, more = f"Nothing is promised of {self.quantity}", f"with {sure}, for more rows"
        claim += self.checks.coverage
        for values in self.checks.details("both_bounds"):
            if known is not None:
                claim += f"; {more} of {values} it is at most {percent_up(known)}"
            claim += f" ({HOW_TO_SETTLE})"
        return for_reader(f"{claim}.")


@dataclass(frozen=True)
class Withheld(_Checked):
    """Stands in place of a guarantee that the data in hand contradict. Its `bound` is None, and `withheld` says why.

    The other attributes are the evidence, as in a `Certificate`.
    """

    quantity: str
    delta: float
    rows: int
    errors: int
    bits: float
    assumptions: tuple[str, ...]
    checks: Checks
    bound = None
    known_groups_bound = None

    def __str__(self) -> str:
        return for_reader(f"No guarantee is given. {with_flags(self.withheld or '')}")


Guarantee = CheckedCertificate | Withheld
