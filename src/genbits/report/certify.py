"""The page of `certify`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from genbits.report.drawing import drawn, plot_errors
from genbits.report.palette import CHOSEN, HOLDOUT, TRAINING, Bar, bound_bars
from genbits.tasks.certify import prose, readable
from genbits.tasks.certify.result import CertifyResult
from genbits.wording import percent


def page(result: CertifyResult) -> dict[str, Any]:
    model = result.readable.shown if result.readable else None
    return {
        "found": result,
        "verification": None,
        "errors": _errors(result),
        "rules": readable.tree_lines(model) if model else [],
        "points": readable.points_table(model) if model else [],
        "classes": prose.class_table(result),
        "prose": prose,
        "readable": readable,
        "search": drawn(_search, result) if len(set(result.tried)) > 2 else None,
    }


def plot(result: CertifyResult, axes: Axes) -> None:
    plot_errors(_errors(result), axes)


def _errors(result: CertifyResult) -> list[Bar]:
    claim, test, guessing = result.model.claim, result.test_error, result.guessing.value
    whose = "" if claim.disagreements is None else " of the stand-in"
    bounds = {
        "Upper bound (guarantee)": claim.error_bound,
        "Upper bound for the groups seen": claim.known_groups_error_bound,
        "Upper bound of the best readable model": result.beside.model.claim.error_bound if result.beside else None,
    }
    return [
        Bar(f"Error{whose} on the evidence", percent(result.train_error), result.train_error, HOLDOUT),
        *([Bar(f"Test error{whose} (estimate)", percent(test.value), test.value, HOLDOUT)] if test else []),
        *bound_bars(bounds),
        Bar("Always guessing the commonest class", percent(guessing), guessing, TRAINING),
    ]


def _search(result: CertifyResult, axes: Axes) -> None:
    bits, errors, bounds = np.array(sorted(set(result.tried))).T
    kept = result.new_rows_certificate
    axes.set(xlabel="Bits in the description", ylabel="Error")
    axes.plot(bits, bounds, ".", color=HOLDOUT, label="Bound on new rows")
    axes.plot(bits, errors, ".", color=TRAINING, label="Measured")
    axes.plot(kept.bits, kept.bound or 1, "*", color=CHOSEN, markersize=13, label="Kept")
    axes.set(xscale="log", ylim=(0, 1.35 * bounds.max()))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper center", ncols=3, columnspacing=0.6, handletextpad=0)
