"""What the page of a fit shows. Its figures hold no names from the data: the page sets those as HTML text."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from genbits.report import evaluate, signoff
from genbits.report.drawing import drawn
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING, class_colour
from genbits.tasks.fit.result import Candidate, FitResult, LatentView


def page(result: FitResult) -> dict[str, Any]:
    figures = {}
    if chosen := result.chosen:
        figures = {measure: drawn(_curve, chosen, measure=measure) for measure in ("error", "loss")}
        figures["bits"] = drawn(_bits, result, chosen=chosen)
    if result.view:
        figures["latents"] = drawn(_latents, result.view)
    if result.pixel_reliance:
        figures["pixels"] = drawn(_pixels, result.pixel_reliance)
    bounds = signoff.page(result.signoff) if result.signoff else evaluate.page(result.evaluation, result.test_error)
    return bounds | {"figures": figures, "evaluation": result.evaluation}


def plot(result: FitResult, axes: Axes) -> None:
    if result.signoff:
        signoff.plot(result.signoff, axes)
    else:
        evaluate.plot(result.evaluation, axes, result.test_error)


def _curve(chosen: Candidate, axes: Axes, measure: str) -> None:
    axes.set(xlabel="Epoch", ylabel="Error" if measure == "error" else "Cross-entropy (bits per row)")
    curve = chosen.curve
    for side, label, colour in (("train", "Training rows", TRAINING), ("holdout", "Hold-out rows", HOLDOUT)):
        values = [getattr(point, f"{side}_{measure}") for point in curve]
        axes.plot([point.epoch for point in curve], values, ".-", color=colour, label=label, clip_on=False)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if measure == "error":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()


def _bits(result: FitResult, axes: Axes, chosen: Candidate) -> None:
    axes.set(xlabel="Latent bits per row", ylabel="Hold-out accuracy")
    floor = 1e-3
    # The first epochs lie so far below that they would flatten the rest.
    curve = [point for point in chosen.curve if point.epoch > chosen.curve[-1].epoch // 8]
    path = [max(point.latent_bits, floor) for point in curve], [1 - point.holdout_error for point in curve]
    axes.plot(*path, ".-", color=TRAINING, linewidth=0.8, label="Epoch by epoch")
    for place, candidate in enumerate(result.candidates):
        kept = candidate == chosen
        axes.plot(
            max(candidate.latent_bits, floor),
            1 - candidate.holdout_error,
            "osD^"[place % 4],
            color=CHOSEN if kept else HOLDOUT,
            label=f"beta {candidate.beta:g}" + (" (kept)" if kept else ""),
        )
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high > 4 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    else:
        axes.set_xscale("linear")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(fontsize=9)


def _latents(view: LatentView, axes: Axes) -> None:
    axes.set(xlabel="First main direction", ylabel="Second main direction")
    for points, style in (
        (view.points, {"s": 12, "alpha": 0.6, "linewidths": 0}),
        (view.centres, {"s": 55, "marker": "X", "edgecolors": "black", "linewidths": 0.7}),
    ):
        x, y, classes = np.array(points).reshape(-1, 3).T
        axes.scatter(x, y, c=[class_colour(int(index)) for index in classes], **style)


def _pixels(reliance: tuple[tuple[float, ...], ...], axes: Axes) -> None:
    axes.set(xlabel="Pixel column", ylabel="Pixel row")
    axes.imshow(np.array(reliance), cmap="Blues", vmin=0, interpolation="none")
