"""What `select_features` found. Everything here is an estimate."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.arrays import Floats
from genbits.logspace import LN2
from genbits.results import Result
from genbits.spaces.subsets.space import SubsetSpace
from genbits.tasks.features.selectors import STRAIGHT
from genbits.wording import aligned, counted, listed

MOST_PRINTED = 20
"""A longer list would push the answer off the screen."""


@dataclass(frozen=True, eq=False)
class FeatureResult(Result):
    """The `discoveries`, the top features of all rows, and how many of a half's top ones the other half finds too.

    Attributes:
        features: A row for each, best first. `in_both_halves` is the share of splits in which both halves had it on
            their lists, and adds up to `found_again`. `in_a_half` is the share of halves that had it, which is high
            for the winners even on pure noise. `q_value` is the least `fdr` at which it is a `discovery`.
        overlaps: The count of shared top features in each split.
        by_chance: Their mean once the target is shuffled.
        lengths: `found_again` and `by_chance` for lists of other lengths.
        fdr: The share of the discoveries that may be false, on average over studies.
        assumed: Ends the first sentence, where the `unit` was found and not named.
    """

    _view = "features"

    features: pd.DataFrame
    top: int
    overlaps: Floats
    by_chance: float
    lengths: pd.DataFrame
    curve: CapacityCurve
    selector: str
    rows: int
    unit: str
    fdr: float
    assumed: str

    @property
    def discoveries(self) -> list[str]:
        """The features that go with the target more than shuffles of it allow, surest first."""
        return self.features[self.features["discovery"]].sort_values("q_value", kind="stable")["name"].tolist()

    @property
    def found_again(self) -> float:
        return float(self.overlaps.mean())

    @property
    def spread(self) -> tuple[float, float]:
        """The range of 80% of the splits. They share their rows, so this is no confidence interval."""
        low, high = np.quantile(self.overlaps, [0.1, 0.9]).tolist()
        return low, high

    @property
    def selected(self) -> pd.DataFrame:
        return self.features.head(self.top)

    @property
    def ceiling_bits(self) -> float:
        return SubsetSpace(len(self.features), self.top).log_size / LN2

    @property
    def capacity_bits(self) -> float:
        return self.curve.capacity_bits

    @property
    def answer(self) -> str:
        count, features = len(self.discoveries), f"{len(self.features):,} features"
        found = (
            f"{count:,} of the {features} {'goes' if count == 1 else 'go'} with the target"
            if count
            else f"No discovery: none of the {features} stands out from a shuffled target"
        )
        return (
            f"{found}, at a false discovery rate of {100 * self.fdr:g}%{self.assumed}. "
            f"Of the top {self.top:,}, about {_about(self.found_again)} would be found again by a second study, "
            f"if each had half of these {self.rows:,} rows."
        )

    @property
    def detail(self) -> str:
        spread = " to ".join(dict.fromkeys(map(_about, self.spread)))
        return (
            f"Most splits gave {spread}, and a shuffled target gives {_about(self.by_chance)}. Two studies with "
            "all the rows each would usually share more. "
            f"Of the list's {self.ceiling_bits:,.1f} bits, {self.capacity_bits:,.1f} would repeat. "
            "These are estimates, not guarantees."
        )

    @property
    def method(self) -> str:
        shapes = "a rise or a fall" if self.selector in STRAIGHT else "a rise, a fall or a U shape"
        return (
            f"Each feature is tested alone for {shapes} with the target, so one that only follows another counts too. "
            f"Where the units are independent, {100 * self.fdr:g}% of discoveries or fewer are false, on average. "
            f"The selector {self.selector!r} ran apart on two halves of the rows, over "
            f"{counted(len(self.overlaps), 'split')}. The independent unit is the {self.unit}. "
            "A feature's shares are no probability of its being real: the luckiest noise scores high too."
        )

    def summary(self, most: int) -> list[list[str]]:
        rows = [["Feature", "Rank", "Discovery", "Found by both halves", "Found by a half"]]
        for one in self.selected.head(most).itertuples():
            name = one.name if len(one.name) <= 45 else f"{one.name[:42]}..."
            verdict = "yes" if one.discovery else "no"
            rows.append([name, f"{one.rank:,}", verdict, f"{one.in_both_halves:.0%}", f"{one.in_a_half:.0%}"])
        return rows

    def to_frame(self) -> pd.DataFrame:
        """A row per feature, best first."""
        return self.features.copy()

    def _fields(self) -> dict[str, Any]:
        found = ("discoveries", "fdr", "top", "found_again", "spread", "by_chance", "capacity_bits", "ceiling_bits")
        return {
            "kind": "estimate",
            "features": len(self.features),
            **{key: getattr(self, key) for key in (*found, "selector", "rows", "unit")},
            "selected": self.selected.drop(columns="selected"),
            "lengths": self.lengths.reset_index(),
        }

    def _lines(self) -> Iterator[str]:
        yield self.detail
        if self.discoveries:
            yield f"Discoveries: {listed(self.discoveries)}."
        yield from ("", *aligned(self.summary(MOST_PRINTED)))
        if self.top > MOST_PRINTED:
            yield f"... and {self.top - MOST_PRINTED:,} more: see --out or --report."
        yield from ("", self.method)


def _about(count: float) -> str:
    return f"{count:,.0f}" if count >= 9.95 else f"{count:.1f}".removesuffix(".0")
