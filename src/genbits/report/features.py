"""What the page of a feature selection shows."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from genbits.report.drawing import drawn
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING
from genbits.tasks.features.result import FeatureResult

MOST_LISTED = 200


def page(result: FeatureResult) -> dict[str, Any]:
    few = len(result.roles) <= MOST_LISTED
    roles = [(name, role) for name, role in result.roles.items() if few or role != "feature"]
    return {"figure": drawn(plot, result), "summary": result.summary(MOST_LISTED), "roles": roles, "most": MOST_LISTED}


def plot(result: FeatureResult, axes: Axes) -> None:
    shares = result.lengths.div(result.lengths.index, axis=0)
    axes.set(xlabel="Length of the list", ylabel="Found again")
    axes.plot(shares["found_again"], ".-", color=HOLDOUT, label="your target")
    axes.plot(shares["by_chance"], ".-", color=TRAINING, label="shuffled target")
    axes.plot(result.top, shares["found_again"][result.top], "o", color=CHOSEN)
    axes.set(xscale="log", ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if shares.index.max() < 1000 else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
