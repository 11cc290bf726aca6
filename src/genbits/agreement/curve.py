"""An algorithm's agreement at each resolution, averaged over pairs of instances."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from genbits.arrays import Floats
from genbits.logspace import LN2
from genbits.results import Result, frame_of


@dataclass(frozen=True, eq=False)
class CapacityCurve(Result):
    """Bits against resolution: a step of an algorithm, or an inverse temperature. An estimate, not a guarantee.

    Attributes:
        pair_bits: A row for each pair of instances; -inf where the two share no solution.
        bits: Their mean, in which -inf counts as 0.
        standard_errors: Of `bits`, from the spread between pairs and from any estimated counts.
        exact: Whether each pair's bits were computed exactly.
        peak: The index of the highest point that stands out from the error of estimated counts.
    """

    _view = "curve"

    resolutions: Floats
    pair_bits: Floats
    bits: Floats
    standard_errors: Floats
    exact: bool
    peak: int

    @classmethod
    def from_pairs(cls, resolutions: ArrayLike, nats: ArrayLike, errors: ArrayLike | None = None) -> Self:
        """`nats`, and the standard `errors` of any that are estimated, have a row for each pair."""
        pair_bits = np.atleast_2d(np.asarray(nats, float)) / LN2
        pairs = len(pair_bits)
        counted = np.where(pair_bits == -np.inf, 0, pair_bits)
        bits, counting_error = counted.sum(0) / pairs, np.zeros(pair_bits.shape[1])
        if errors is not None:
            counting_error = np.linalg.norm(np.atleast_2d(np.asarray(errors, float)), axis=0) / (pairs * LN2)
        spread = counted.std(0, ddof=1) / np.sqrt(pairs) if pairs > 1 else 0.0
        # The first of the points that are level to within rounding, so that a flat curve peaks at its start.
        sure = bits - 2 * counting_error
        peak = int(np.argmax(sure >= sure.max() - 1e-9))
        standard_errors = np.maximum(counting_error, spread)
        return cls(np.asarray(resolutions, float), pair_bits, bits, standard_errors, not counting_error.any(), peak)

    @property
    def capacity_bits(self) -> float:
        return max(float(self.bits[self.peak]), 0.0)

    @property
    def standard_error(self) -> float:
        return float(self.standard_errors[self.peak])

    @property
    def resolution(self) -> float:
        return float(self.resolutions[self.peak])

    @property
    def empty_share(self) -> Floats:
        """The share of pairs that have no solution in common, at each resolution."""
        return (self.pair_bits == -np.inf).mean(0)

    @property
    def mean_of_pair_peaks(self) -> float:
        """Above the capacity, since each pair picks the resolution that suits its own noise."""
        return float(self.pair_bits.max(1).mean())

    @property
    def answer(self) -> str:
        return f"About {self.capacity_bits:.3g} bits would repeat on fresh data, at resolution {self.resolution:.3g}."

    def to_frame(self) -> Any:
        """A row per resolution."""
        return frame_of({"resolution": self.resolutions, "bits": self.bits, "standard_error": self.standard_errors})

    def _fields(self) -> dict[str, Any]:
        keys = ("capacity_bits", "standard_error", "resolution", "exact")
        return {"kind": "estimate", **{key: getattr(self, key) for key in keys}, "curve": self.to_frame()}

    def _lines(self) -> list[str]:
        return [f"This is an estimate, not a guarantee, with a standard error of {self.standard_error:.2g}."]
