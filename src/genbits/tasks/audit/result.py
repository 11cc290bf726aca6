"""What `audit` found."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from genbits.bounds.results import Estimate
from genbits.results import Result
from genbits.wording import aligned, counted, percent

# Only the first rows are of interest. The table has them all.
MOST_PRINTED_ROWS, MOST_JSON_ROWS = 10, 100


@dataclass(frozen=True)
class Memorised:
    """How often the learner is right about one row, in the runs that trained on it and in the others.

    Both are NaN for a row that was not paired. Runs that never saw the row gave its label a mean probability of
    `label_support`, and most often answered `likeliest`.
    """

    position: int
    name: str
    label: str
    right_if_trained: float
    right_if_not: float
    label_support: float
    likeliest: str

    @property
    def memorisation(self) -> float:
        return self.right_if_trained - self.right_if_not


@dataclass(frozen=True)
class AuditResult(Result):
    """Estimates all. `null_floor` is what `gap_estimate` comes to when the coin flips are shuffled among the runs.

    `memorised` has every row that was paired or is a suspect, the least supported label first. Shuffled flips seldom
    take any row's memorisation past `chance_memorisation`.
    """

    _view = "audit"

    learner: str
    rows: int
    runs: int
    gap_measured: Estimate
    gap_estimate: Estimate
    null_floor: Estimate
    bits: Estimate
    train_error: Estimate
    fresh_error: Estimate
    memorised: tuple[Memorised, ...]
    chance_memorisation: float
    unit: str = "row"

    @property
    def standing_out(self) -> list[Memorised]:
        """The rows that are memorised beyond chance, the most first."""
        beyond = (row for row in self.memorised if row.memorisation > self.chance_memorisation)
        return sorted(beyond, key=lambda row: -row.memorisation)

    @property
    def suspects(self) -> list[Memorised]:
        """The rows that runs which never saw them mostly give another class, the least supported label first."""
        return [row for row in self.memorised if row.likeliest != row.label]

    @property
    def sentences(self) -> list[str]:
        return [
            f"Its error is {percent(self.train_error.value)} on rows that it trained on, and "
            f"{percent(self.fresh_error.value)} on fresh ones.",
            f"Its answers give away {self.bits.value:.3g} bits per row about what it trained on, out of at most 1. "
            f"That much information allows a gap of up to {percent(self.gap_estimate.value)}. Chance alone would give "
            f"{percent(self.null_floor.value)}, a floor that more runs lower.",
            f"It was trained {counted(self.runs, 'time')} on {counted(self.rows, 'row')}. "
            f"The independent unit is the {self.unit}.",
        ]

    @property
    def answer(self) -> str:
        gap = self.gap_measured.value
        return (
            f"Estimate, not a guarantee: {self.learner} does {100 * abs(gap):.1f} percentage points "
            f"{'better' if gap < -5e-4 else 'worse'} on fresh rows than on its training rows."
        )

    def to_frame(self) -> pd.DataFrame:
        """Every row that was paired or is a suspect, the least supported label first."""
        columns = ("name", "label", "right_if_trained", "right_if_not", "memorisation", "label_support", "likeliest")
        return pd.DataFrame({column: [getattr(row, column) for row in self.memorised] for column in columns})

    def _fields(self) -> dict[str, Any]:
        estimates = ("gap_measured", "gap_estimate", "null_floor", "train_error", "fresh_error")
        return {
            "kind": "estimate",
            **{name: getattr(self, name) for name in ("learner", "rows", "runs", "unit")},
            **{name: getattr(self, name).value for name in estimates},
            "gap_standard_error": self.gap_measured.standard_error,
            "information_bits": self.bits.value,
            "memorised": self.to_frame().head(MOST_JSON_ROWS),
            "suspects": len(self.suspects),
        }

    def _lines(self) -> list[str]:
        shown = self.standing_out[:MOST_PRINTED_ROWS]
        rows = [[row.name, row.label, percent(row.right_if_trained), percent(row.right_if_not)] for row in shown]
        table = ["", *aligned([["Most memorised", "Class", "Right if trained on", "Right if not"], *rows])]
        return self.sentences + (table if shown else ["No row stands out as memorised."]) + self._suspect_lines()

    def _suspect_lines(self) -> list[str]:
        shown = self.suspects[:MOST_PRINTED_ROWS]
        rows = [[row.name, row.label, percent(row.label_support), row.likeliest] for row in shown]
        return ["", *aligned([["Most suspect label", "Class", "Its support", "Likelier class"], *rows])] if rows else []
