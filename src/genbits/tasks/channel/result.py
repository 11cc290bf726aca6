"""What `channel` found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genbits.results import Result
from genbits.wording import aligned, counted, percent

RELIABLE = 0.05


@dataclass(frozen=True, eq=False)
class ChannelResult(Result):
    """How often a message is decoded wrongly. The bits are means over pairs, in which -inf counts as 0.

    Attributes:
        table: For each size of codebook: the simulated `error` and its `standard_error`; the `bound` on it, averaged
            over these pairs; and the talk's `approximation`, 2^-(capacity - bits), which the error can exceed.
        threshold_bits: E log2 k(X', X'') / mean_u k(uX', X''), near which decoding starts to fail. It is the
            capacity less the agreement on which orbit of the transformations the solution lies in.
        transformation_bits: log2 of the number of transformations.
        space: The name of the simulated space, if it is a built-in one.
    """

    _view = "channel"

    table: pd.DataFrame
    capacity_bits: float
    threshold_bits: float
    ceiling_bits: float
    transformation_bits: float
    beta: float
    pairs: int
    codebooks: int
    space: str | None = None

    @property
    def half_error_bits(self) -> float | None:
        """Where the simulated error crosses 50%."""
        errors, bits = np.r_[0, self.table["error"]], np.r_[0, self.table["bits"]]
        return float(np.interp(0.5, errors, bits)) if errors[-1] >= 0.5 else None

    @property
    def reliable_messages(self) -> int:
        """The largest codebook tried whose simulated error is under 5%; 1 if there is none."""
        return int(self.table["messages"].to_numpy().max(where=self.table["error"].to_numpy() < RELIABLE, initial=1))

    @property
    def answer(self) -> str:
        reliable = (
            f"Codebooks of up to {self.reliable_messages:,} messages were decoded with under {RELIABLE:.0%} error"
            if self.reliable_messages > 1
            else f"Even two messages were confused {RELIABLE:.0%} of the time or more"
        )
        half = self.half_error_bits
        return f"{reliable}." if half is None else f"{reliable}, and half of the messages were lost at {half:.1f} bits."

    @property
    def detail(self) -> str:
        orbits = self.capacity_bits - self.threshold_bits
        relation = (
            "which is the capacity"
            if abs(orbits) < 0.05
            else f"and the capacity {self.capacity_bits:.1f}. They differ by the agreement that no transformation moves"
        )
        return (
            f"The predicted threshold is {self.threshold_bits:.1f} bits, {relation}. "
            f"These are estimates from {counted(self.pairs, 'pair')} of noisy versions, at beta {self.beta:.3g}."
        )

    def summary(self) -> list[list[str]]:
        rows = [["Messages", "Bits", "Error", "Standard error", "Valid bound", "Talk's approximation"]]
        for messages, bits, *shares in self.table.itertuples(index=False):
            rows.append([f"{messages:,}", f"{bits:.0f}", *map(percent, shares)])
        return rows

    def to_frame(self) -> pd.DataFrame:
        """A row for each size of codebook."""
        return self.table.copy()

    def _fields(self) -> dict[str, Any]:
        found = ("capacity_bits", "threshold_bits", "half_error_bits", "reliable_messages", "ceiling_bits")
        method = ("space", "transformation_bits", "beta", "pairs", "codebooks")
        return {"kind": "estimate", **{key: getattr(self, key) for key in (*found, *method)}, "errors": self.table}

    def _lines(self) -> list[str]:
        return [self.detail, "", *aligned(self.summary())]
