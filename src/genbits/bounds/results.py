"""A guarantee and an estimate are different types, so that one cannot pass for the other."""

from dataclasses import dataclass

from genbits.wording import confidence, percent_up


@dataclass(frozen=True)
class Certificate:
    """With probability at least 1 - `delta` over the data, `quantity` is at most `bound`.

    The evidence is `errors` among `rows`, and `bits` were paid for choices made on those rows.
    """

    bound: float
    quantity: str
    delta: float
    rows: int
    errors: int
    bits: float
    assumptions: tuple[str, ...]

    def __str__(self) -> str:
        return f"With {confidence(self.delta)} confidence, {self.quantity} is at most {percent_up(self.bound)}."


@dataclass(frozen=True)
class Estimate:
    """A measured or extrapolated `value` of `quantity`. It promises nothing."""

    value: float
    quantity: str
    standard_error: float | None = None

    def __str__(self) -> str:
        return f"Estimate, not a guarantee, of {self.quantity}: {self.value:.3g}."
