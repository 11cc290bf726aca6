"""What the page of a classifier's agreement shows."""

from typing import Any

from matplotlib.axes import Axes

from genbits.report.drawing import drawn
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING
from genbits.tasks.shift.result import ShiftResult


def page(result: ShiftResult) -> dict[str, Any]:
    changed = result.objects[result.objects["first"] != result.objects["second"]]
    return {"curve": drawn(plot, result), "worst": list(changed.nsmallest(20, "bits").itertuples())}


def plot(result: ShiftResult, axes: Axes) -> None:
    curve, ceiling = result.curve, result.ceiling_bits
    axes.plot(curve.resolutions[1:], curve.bits[1:], ".-", color=HOLDOUT)
    axes.axhline(ceiling, color=TRAINING, linestyle=":")
    if result.beta:
        axes.plot(result.beta, result.capacity_bits_per_object, "o", color=CHOSEN)
    axes.set(xlabel="Beta, the factor on the logits", ylabel="Bits per object")
    axes.set(xscale="log", ylim=(-0.1 * ceiling, 1.1 * ceiling))
