"""A result as a figure, a file and a notebook's cell."""

import math
from os import PathLike
from pathlib import Path

from matplotlib.axes import Axes
from pandas.api.types import is_numeric_dtype

from genbits.files.output import check_outputs, write_atomically
from genbits.report.drawing import FIGURE_SIZE, drawn, styled
from genbits.report.pages import html_report, render, view_of
from genbits.results import Result
from genbits.wording import digits_up, shortened

# A cell should fit on a screen. The whole table is one call away.
MOST_ROWS, MOST_COLUMNS, MOST_NOTES = 10, 12, 8


def plot(result: Result, axes: Axes | None) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        # Starting the backend changes settings, such as a notebook's to show figures, which `styled` would undo.
        pyplot.draw_if_interactive()
    with styled():
        if axes is None:
            axes = pyplot.figure(figsize=FIGURE_SIZE, layout="constrained").add_subplot()
        view_of(result).plot(result, axes)
    return axes


def write_report(result: Result, path: str | PathLike[str]) -> None:
    check_outputs([Path(path)])
    write_atomically({Path(path): html_report(result).encode()})


def notebook_html(result: Result) -> str:
    frame = result.to_frame()
    shown = frame.iloc[:MOST_ROWS, :MOST_COLUMNS]
    return render(
        "notebook",
        "",
        result=result,
        header=[_cell(name) for name in shown.columns],
        aligns=["right" if is_numeric_dtype(kind) else "left" for kind in shown.dtypes],
        rows=[
            list(map(_cell, row, shown.columns)) for row in shown.astype(object).where(shown.notna(), None).to_numpy()
        ],
        size=frame.shape if frame.shape != shown.shape else None,
        figure=drawn(view_of(result).plot, result),
        most_notes=MOST_NOTES,
        assumptions=result._assumptions(),
    )


def _cell(value: object, column: str = "") -> str:
    if isinstance(value, float):
        if value.is_integer():
            return f"{value:,.0f}"
        if "bound" in column and math.isfinite(value):
            return digits_up(value, 3) if "lower" not in column else f"{-float(digits_up(-value, 3)):g}"
        return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"
    return "" if value is None else shortened(str(value), 40)
