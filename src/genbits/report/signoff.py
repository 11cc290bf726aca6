"""What the page of a sign-off shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from genbits.report.drawing import drawn
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING, class_colour
from genbits.tasks.evaluate import sentences
from genbits.tasks.evaluate.measure import FAILS, NOT_SHOWN, PASSES, Measure
from genbits.tasks.evaluate.rule import Rule
from genbits.tasks.evaluate.signoff import SignOff
from genbits.wording import printable, shortened

COLOURS = {None: HOLDOUT, PASSES: "#17784e", NOT_SHOWN: "#a35a00", FAILS: "#b52e2e"}
_MOST_DRAWN = 15
"""Lines of a forest plot that stay legible in one figure. The page's own plot has them all."""


def page(result: SignOff) -> dict[str, Any]:
    rule = result.rule
    return {
        "signoff": result,
        "details": list(sentences.details(result)),
        "cost": sentences.cost(result),
        "forests": [_forest(result, measures) for measures in _by_name(result)],
        "verdict_colours": COLOURS,
        "threshold_figure": rule and drawn(_plot_thresholds, result),
        "calibration_figure": rule and rule.calibration and drawn(_plot_calibration, rule),
    }


def plot(result: SignOff, axes: Axes) -> None:
    """A forest plot of the first required measure, or else of the leading one."""
    measures = _by_name(result)[0][:_MOST_DRAWN]
    left, right = _range(result, measures)
    for line, measure in enumerate(measures):
        colour = TRAINING if measure.too_few else COLOURS[measure.verdict]
        axes.plot(_interval(measure, left, right), [line, line], color=colour, linewidth=3, solid_capstyle="butt")
        axes.plot(np.nan if measure.value is None else measure.value, line, "o", color=colour)
    for level in _levels(result, measures[0].name):
        axes.axvline(level, color="black", linestyle="--", linewidth=1)
    labels = [shortened(printable(_label(result, measure)), 14) for measure in measures]
    axes.set_yticks(range(len(measures)), labels, parse_math=False)
    axes.set(xlabel=measures[0].name, xlim=(left, right), ylim=(len(measures) - 0.5, -0.5))
    if measures[0].is_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _by_name(result: SignOff) -> list[list[Measure]]:
    names = dict.fromkeys(named.name for named in (*result.requirements, *result.measures))  # type: ignore[attr-defined]
    return [[measure for measure in result.measures if measure.name == name] for name in names]


def _forest(result: SignOff, measures: Sequence[Measure]) -> dict[str, Any]:
    left, right = _range(result, measures)

    def place(number: float) -> float:
        return round(100 * (min(max(number, left), right) - left) / (right - left), 2)

    lines = [
        {
            "measure": measure,
            "label": _label(result, measure),
            "ends": [place(end) for end in _interval(measure, left, right)],
            "dot": place(measure.value) if measure.value is not None and left <= measure.value <= right else None,
            "colour": TRAINING if measure.too_few else COLOURS[measure.verdict],
        }
        for measure in measures
    ]
    return {"words": measures[0].words, "lines": lines, "levels": list(map(place, _levels(result, measures[0].name)))}


def _label(result: SignOff, measure: Measure) -> str:
    rows = "all rows" if measure.by is None else f"{measure.by}: {measure.subgroup}"
    if len(result.models) == 1:
        return rows
    return str(measure.model) if measure.by is None else f"{measure.model}, {rows}"


def _levels(result: SignOff, name: str) -> list[float]:
    required = [requirement.level for requirement in result.requirements if requirement.name == name]
    return required or ([0.0] if name == "difference" else [])


def _interval(measure: Measure, left: float, right: float) -> tuple[float, float]:
    """From the value to each bound that matters. Nothing is drawn where there is no bound."""
    centre = (left + right) / 2 if measure.value is None else measure.value
    low, high = (getattr(measure, side) if side in measure.sides else None for side in ("low", "high"))
    return centre if low is None else low, centre if high is None else high


def _range(result: SignOff, measures: Sequence[Measure]) -> tuple[float, float]:
    """Subgroups that are too small would squeeze the others, so their lines may run off the end."""
    telling = [measure for measure in measures if not measure.too_few] or measures
    ends = [end for measure in telling if measure.value is not None for end in _interval(measure, 0, 0)]
    ends += _levels(result, measures[0].name)
    least, most = min(ends, default=0.0), max(ends, default=1.0)
    margin = 0.08 * (most - least) or 0.01
    return least - margin, most + margin


def _plot_thresholds(result: SignOff, axes: Axes) -> None:
    rule = result.rule
    assert rule is not None
    shares = {measure.name for measure in result.measures if measure.is_share}
    for index, (name, values) in enumerate(rule.curves.items()):
        own = axes if name in shares else axes.twinx()
        own.plot(rule.points, np.array(values, float), color=class_colour(index))
        axes.plot([], [], color=class_colour(index), label=name if name in shares else f"{name} (right)")
        for level in _levels(result, name):
            own.axhline(level, color=class_colour(index), linestyle=":", linewidth=1)
    for low, high in () if result.withheld else rule.certified:
        axes.axvspan(low, high, ymax=0.8, color=COLOURS[PASSES], alpha=0.12, linewidth=0)
    if result.threshold is not None:
        axes.axvline(result.threshold, ymax=0.8, color="black", linestyle="--", linewidth=1)
    axes.set(xlabel="Threshold", ylim=(-0.02, 1.25), yticks=np.linspace(0, 1, 6))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", ncols=2, fontsize=8)
    if len(axes.figure.axes) > 1:
        axes.set_position((0.13, 0.15, 0.74, 0.81))


def _plot_calibration(rule: Rule, axes: Axes) -> None:
    said, true, rows = np.array(rule.calibration).T
    axes.plot([0, 1], [0, 1], color=TRAINING, linestyle=":")
    axes.plot(said, true, color=HOLDOUT, linewidth=1)
    axes.scatter(said, true, s=10 + 120 * rows / rows.max(), color=CHOSEN, zorder=3)
    axes.set(
        xlabel=rule.scores.capitalize(), ylabel="Share that were right" if rule.abstains else "Share that were positive"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
