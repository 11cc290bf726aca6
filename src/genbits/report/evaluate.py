"""What the page of a classifier's evaluation shows."""

from typing import TYPE_CHECKING, Any

from genbits.bounds.results import Estimate
from genbits.report.palette import HOLDOUT, TRAINING, Bar, bound_bars
from genbits.tasks.evaluate.result import Evaluation
from genbits.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_MATRIX_CLASSES = 20


def page(result: Evaluation, test: Estimate | None = None) -> dict[str, Any]:
    matrix = result.confusion.tolist() if len(result.classes) <= MOST_MATRIX_CLASSES else None
    mistakes = sorted((o for o in result.outcomes if o[0] != o[1] >= 0), key=lambda outcome: -outcome[2])
    return {"evaluation": result, "errors": _errors(result, test), "matrix": matrix, "mistakes": mistakes}


def plot(result: Evaluation, axes: "Axes", test: Estimate | None = None) -> None:
    from genbits.report.drawing import plot_errors  # The page itself needs no matplotlib, which is slow to load.

    plot_errors(_errors(result, test), axes)


def _errors(result: Evaluation, test: Estimate | None) -> list[Bar]:
    kind = "balanced error" if result.balanced else "error"
    bounds = {
        "Upper bound (guarantee)": result.headline.bound,
        "Upper bound for the groups seen": getattr(result.headline, "known_groups_bound", None),
    }
    return [
        Bar(f"Hold-out {kind} (estimate)", percent(result.measured), result.measured, HOLDOUT),
        *([Bar("Test error (estimate)", percent(test.value), test.value, HOLDOUT)] if test else []),
        *bound_bars(bounds),
        Bar("Always guessing the commonest class", percent(result.baseline), result.baseline, TRAINING),
    ]
