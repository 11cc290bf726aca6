"""What `shift` found."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.results import Result
from genbits.wording import aligned, counted, percent


@dataclass(frozen=True, eq=False)
class ShiftResult(Result):
    """An estimate, not a guarantee.

    Attributes:
        beta: The factor on the logits at which the two outputs agree most.
        curve: Bits per object against beta. On large inputs it comes from a sample of the rows.
        objects: Each object's likeliest class on the `first` and `second` side, and its `bits` at `beta`.
        colours: The known kind of some objects, by their names.
    """

    _view = "shift"

    capacity_bits_per_object: float
    standard_error: float
    beta: float
    classes: list[str]
    curve: CapacityCurve
    objects: pd.DataFrame
    unit: str
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def ceiling_bits(self) -> float:
        return math.log2(len(self.classes))

    @property
    def same_class(self) -> float:
        """The share of the objects whose likeliest class is the same on both sides."""
        return float((self.objects["first"] == self.objects["second"]).mean())

    def summary(self, kinds: Mapping[str, str]) -> list[list[str]]:
        """The kinds of object that agree least, as text under a header. By default, kinds are the first classes."""
        table = self.objects.assign(same=self.objects["first"] == self.objects["second"])
        by_kind = table.groupby(table.index.map(kinds.get) if kinds else "first")
        means = by_kind[["bits", "same"]].mean().assign(size=by_kind.size()).nsmallest(10, "bits")
        rows = [[kind, f"{size:,}", f"{bits:.3f}", percent(same)] for kind, bits, same, size in means.itertuples()]
        return [["Kind" if kinds else "Class in the first", "Objects", "Bits", "Same class"], *rows]

    @property
    def answer(self) -> str:
        bits = f"{self.capacity_bits_per_object:.3f} of a possible {self.ceiling_bits:.3f} bits"
        return f"The two outputs agree on {bits} of each object's class."

    @property
    def detail(self) -> str:
        return (
            f"The likeliest class is the same for {percent(self.same_class)} of the "
            f"{counted(len(self.objects), 'object')}. Unrelated outputs get 0 bits, and outputs that always pick the "
            f"same of these {len(self.classes):,} classes get {self.ceiling_bits:.3f}. This is an estimate, with a "
            f"standard error of {self.standard_error:.3f} if each {self.unit} is independent of the others. The "
            f"outputs agree best with their logits multiplied by {self.beta:.3g} (beta)."
        )

    def to_frame(self) -> pd.DataFrame:
        return self.objects.reset_index()

    def _fields(self) -> dict[str, Any]:
        keys = ("capacity_bits_per_object", "beta", "standard_error", "ceiling_bits", "same_class", "classes", "unit")
        return {"kind": "estimate", "objects": len(self.objects)} | {key: getattr(self, key) for key in keys}

    def _lines(self) -> Iterable[str]:
        return [self.detail, "", *aligned(self.summary(self.colours))]
