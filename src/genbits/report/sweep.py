"""The page of `sweep`."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from genbits.report.drawing import drawn
from genbits.report.palette import class_colour
from genbits.tasks.fit.recipes import DEFAULT_BETA
from genbits.tasks.sweep.result import MEASURES, SweepResult

COLOURS = {prior: class_colour(index - 1) if index else "#5f6b76" for index, prior in enumerate(DEFAULT_BETA)}
FEWEST_BITS = 1e-3
RANGES = {"accuracy": (0, 1), "error": (0, 1), "likelihood": (-math.inf, 0)}


def page(result: SweepResult) -> dict[str, Any]:
    priors = {prior: COLOURS[prior] for prior, _ in result.means.index}
    figures, side = {}, result.fresh_side
    for measure in MEASURES[:4] if priors else ():
        label = result.accuracy_name.capitalize() if "accuracy" in measure else "Log-likelihood (bits per row)"
        figures[measure] = drawn(_by_beta, result, label=label, solid=f"{side}_{measure}", dashed=f"train_{measure}")
        figures[f"gap_{measure}"] = drawn(_by_beta, result, label=f"Gap in {label.lower()}", solid=f"gap_{measure}")
    if priors:
        figures["bits"] = drawn(_by_bits, result)
        figures["calibration"] = drawn(_by_beta, result, label="Calibration error", solid=f"{side}_calibration_error")
    return {"figures": figures, "priors": priors}


def plot(result: SweepResult, axes: Axes) -> None:
    side = result.fresh_side
    _by_beta(result, axes, f"{side.title()} {result.accuracy_name}", f"{side}_accuracy")
    axes.legend(handles=[Line2D([], [], color=COLOURS[prior], label=prior) for prior in result.runs["prior"].unique()])


def _by_beta(result: SweepResult, axes: Axes, label: str, solid: str, dashed: str | None = None) -> None:
    _log_axes(axes, "Beta", label, percentages="log_likelihood" not in solid)
    tried = [beta for _, beta in result.means.index if beta] or [1.0]
    axes.set_xlim(min(tried) / 2, max(tried) * 2)
    for prior, means in result.means.groupby("prior"):
        betas, margins = means.index.get_level_values("beta"), result.margins.loc[prior]
        for column, line in [(solid, "-"), *([(dashed, "--")] if dashed else [])]:
            mean, margin, colour = means[column].to_numpy(), margins[column].to_numpy(), COLOURS[prior]
            if prior == "none":
                axes.axhline(mean[0], color=colour, linestyle=line, linewidth=1)
                if margin[0] > 0:
                    axes.axhspan(mean[0] - margin[0], mean[0] + margin[0], color=colour, alpha=0.08, linewidth=0)
            else:
                axes.plot(betas, mean, "." + line, color=colour, linewidth=1.3)
                axes.vlines(betas, mean - margin, mean + margin, color=colour, alpha=0.35, linewidth=2.5)
    if (result.runs["prior"] == "none").all():
        axes.set(xticks=[])
    if not solid.startswith("gap"):
        _within(axes, *RANGES[solid.rpartition("_")[2]])


def _by_bits(result: SweepResult, axes: Axes) -> None:
    side = result.fresh_side
    _log_axes(axes, "Latent bits per row", f"{side.title()} {result.accuracy_name}", percentages=True)
    for prior, means in result.means.groupby("prior"):
        bits, accuracy = means[f"{side}_latent_bits"].clip(FEWEST_BITS), means[f"{side}_accuracy"].to_numpy()
        margin = result.margins.loc[prior][f"{side}_accuracy"].to_numpy()
        axes.plot(bits, accuracy, ".-", color=COLOURS[prior], linewidth=1.3)
        axes.vlines(bits, accuracy - margin, accuracy + margin, color=COLOURS[prior], alpha=0.35, linewidth=2.5)
    _within(axes, *RANGES["accuracy"])


def _within(axes: Axes, lowest: float, highest: float) -> None:
    """Intervals over few seeds can run past what the measure can be."""
    bottom, top = axes.get_ylim()
    slack = (min(top, highest) - max(bottom, lowest)) / 50
    axes.set_ylim(max(bottom, lowest - slack), min(top, highest + slack))


def _log_axes(axes: Axes, xlabel: str, ylabel: str, percentages: bool) -> None:
    axes.set(xlabel=xlabel, ylabel=ylabel, xscale="log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if percentages:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
