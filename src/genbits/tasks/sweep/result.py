"""What a sweep found. Every figure is an estimate."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genbits.hints import for_reader
from genbits.results import Result
from genbits.wording import aligned, listed, percent

MEASURES = ("accuracy", "log_likelihood", "draw_accuracy", "draw_log_likelihood", "calibration_error", "latent_bits")

Setting = tuple[str, float]
"""A prior and a beta."""


@dataclass(frozen=True, eq=False)
class SweepResult(Result):
    """`runs` has a row per run: `prior`, `beta`, `seed`, `diverged`, and a column for each side and measure.

    The sides are train, validation and test, so one column is `test_accuracy`. A run that diverged has NaN there.
    """

    _view = "sweep"

    runs: pd.DataFrame
    sides: tuple[str, ...]
    method: str
    balanced: bool = False
    unit: str = "row"

    @property
    def fresh_side(self) -> str:
        """The rows whose figures are shown: the test rows, where there are any."""
        return self.sides[-1]

    @property
    def tries(self) -> int:
        """How many settings were compared, which a later `fit` on the same rows must pay for."""
        return self.runs.groupby(["prior", "beta"]).ngroups

    @property
    def accuracy_name(self) -> str:
        return "balanced accuracy" if self.balanced else "accuracy"

    @cached_property
    def means(self) -> pd.DataFrame:
        """Means over seeds, by prior and beta. Each `gap_` column is the training figure less the fresh one.

        A setting that diverged at any seed is left out, since its other seeds would flatter it.
        """
        return self._by_setting.mean()

    @cached_property
    def margins(self) -> pd.DataFrame:
        """Half the width of Student's 95% interval for each of `means`; NaN with one seed."""
        return self._by_setting.agg(margin)[self.means.columns]  # With no rows, pandas 2 adds the keys.

    @cached_property
    def chosen(self) -> list[Setting]:
        """Each prior at its best beta on the validation rows, best first. The test rows have no say."""
        if "validation" not in self.sides:
            return []
        ranked = self.means.sort_values(["validation_accuracy", "validation_log_likelihood"], ascending=False)
        return list(ranked.groupby("prior", sort=False).head(1).index)

    @property
    def rivals(self) -> list[Setting]:
        """The other priors whose shortfall from the best, seed by seed, could be noise."""
        accuracy = self.runs.pivot(index="seed", columns=["prior", "beta"], values="validation_accuracy")
        leads = {other: accuracy[self.chosen[0]] - accuracy[other] for other in self.chosen[1:]}
        return [other for other, lead in leads.items() if not lead.mean() > margin(lead)]

    @property
    def sentences(self) -> list[str]:
        """What qualifies the answer."""
        lines = []
        if self.runs["seed"].nunique() == 1:
            lines.append("With one seed, no difference can be told from noise.")
        elif self.chosen and (rivals := [prior for prior, _ in self.rivals]):
            lines.append(f"Within the noise between seeds, these did as well: {listed(rivals)}.")
        if len(self.runs) > 1:
            lines.append(
                "Whatever is picked by a score looks better on those rows than it is. For a guarantee from a fit on "
                f"the same data, pass --tries {self.tries}"
                + (f", or {len(self.runs)} if you pick the seed too." if len(self.runs) > self.tries else ".")
            )
        return list(map(for_reader, lines))

    def rows(self, settings: Iterable[Setting]) -> list[list[str]]:
        """A table for people, under its header."""
        side = self.fresh_side
        columns = {f"{one.title()} {self.accuracy_name}": f"{one}_accuracy" for one in self.sides} | {
            "From single draws": f"{side}_draw_accuracy",
            "Calibration error": f"{side}_calibration_error",
        }

        def cell(setting: Setting, column: str) -> str:
            mean, half_width = self.means.loc[setting, column], self.margins.loc[setting, column]
            return f"{mean:.1%}" + ("" if np.isnan(half_width) else f" ± {100 * half_width:.1f}")

        return [["Prior", "Beta", *columns, "Latent bits"]] + [
            [
                prior,
                f"{beta:g}" if beta else "",
                *(cell((prior, beta), column) for column in columns.values()),
                f"{self.means.loc[(prior, beta), f'{side}_latent_bits']:,.2f}",
            ]
            for prior, beta in settings
        ]

    @property
    def legend(self) -> str:
        return (
            f"Means over seeds, ± their 95% intervals. The last three columns are on the {self.fresh_side} rows. "
            "The intervals cover other seeds, not other data."
        )

    @property
    def answer(self) -> str:
        if self.means.empty:
            return "Every setting diverged, so there is nothing to compare. Lower the learning rate or the betas."
        if not self.chosen:
            low, high = (percent(value) for value in self.means["test_accuracy"].agg(["min", "max"]))
            if len(self.means) == 1:
                return f"Estimate, not a guarantee: test {self.accuracy_name} is {low}."
            return (
                f"Estimate, not a guarantee: test {self.accuracy_name} runs from {low} to {high} over "
                f"{len(self.means)} settings. None is chosen, since no rows were kept for validation."
            )
        (prior, beta), best = self.chosen[0], self.means.loc[self.chosen[0]]
        name = "training without a prior" if prior == "none" else f"{prior} at beta {beta:g}"
        test = f", and {percent(best['test_accuracy'])} on the test rows" if "test" in self.sides else ""
        return (
            f"Estimate, not a guarantee: {name} did best, with {percent(best['validation_accuracy'])} "
            f"{self.accuracy_name} on the validation rows{test}."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row per run."""
        return self.runs.copy()

    def _fields(self) -> dict[str, Any]:
        return {
            "kind": "estimate",
            "means": self.means.reset_index(),
            "margins": self.margins.reset_index(),
            "chosen": [{"prior": prior, "beta": beta} for prior, beta in self.chosen],
            **{key: getattr(self, key) for key in ("runs", "tries", "method", "unit")},
        }

    def _lines(self) -> list[str]:
        return [*self.sentences, "", *aligned(self.rows(self.chosen or self.means.index)), self.legend, "", self.method]

    @property
    def _by_setting(self) -> "pd.api.typing.DataFrameGroupBy":
        runs = self.runs[~self.runs.groupby(["prior", "beta"])["diverged"].transform("any")]
        gaps = {f"gap_{name}": runs[f"train_{name}"] - runs[f"{self.fresh_side}_{name}"] for name in MEASURES[:4]}
        return runs.drop(columns=["seed", "diverged"]).assign(**gaps).groupby(["prior", "beta"])


def margin(values: pd.Series) -> float:
    return float(stdtrit(len(values) - 1, 0.975) * values.sem())
