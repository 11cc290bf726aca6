"""What the page of a spanning tree shows."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from genbits.agreement.curve import CapacityCurve
from genbits.report.curve import plot_bits
from genbits.report.drawing import drawn, write_name
from genbits.report.learned import learned_section
from genbits.report.palette import DISTINCT_COLOURS, HOLDOUT, TRAINING, class_colour
from genbits.report.tree_layout import label_centres, tree_layout
from genbits.tasks.tree.prose import SURE
from genbits.tasks.tree.result import TreeResult
from genbits.wording import shortened

MOST_DRAWN_VERTICES = 3000
MOST_NAMED_VERTICES = 600
# A figure is a quarter of the size of the page's drawing.
MOST_PLOTTED_VERTICES, MOST_PLOTTED_NAMES = 500, 40
BANDS = ((SURE, "#1b232c", "90% or more"), (0.5, "#8a93a0", "50% to 90%"), (0.0, "#e8890c", "under 50%"))
_STEPS = {"prim": "Edges added", "kruskal": "Edges added", "reverse-delete": "Edges left"}


def page(result: TreeResult) -> dict[str, Any]:
    tree, colours, edges = result.best_tree, result.colours, result.problem.graph.edges
    groups = [group for group, _ in Counter(colours[name] for name in result.vertices if name in colours).most_common()]
    legend = {group: class_colour(index) for index, group in enumerate(groups[:DISTINCT_COLOURS])}
    fills = {name: legend.get(colours.get(name, ""), TRAINING if colours else HOLDOUT) for name in result.vertices}
    return {
        "drawing": _drawing(result.vertices, tree, fills) if len(result.vertices) <= MOST_DRAWN_VERTICES else None,
        "legend": legend,
        "bands": BANDS,
        "within": result.share_within(colours) if colours else None,
        "shakiest": list(tree[tree["probability"] < 0.9995][::-1][:15].itertuples()),
        "curves": {name: drawn(_curve, curve, name=name, edges=edges) for name, curve in result.curves.items()},
        "learned": result.learned and learned_section(result.problem, result.learned),
    }


def plot(result: TreeResult, axes: Axes) -> None:
    """The tree, or where that is too large, the best algorithm's curve."""
    if len(result.vertices) > MOST_PLOTTED_VERTICES:
        _curve(result.curves[result.best], axes, result.best, result.problem.graph.edges)
        return
    drawing = _drawing(result.vertices, result.best_tree, dict.fromkeys(result.vertices, HOLDOUT))
    ends = [((x1, y1), (x2, y2)) for x1, y1, x2, y2, *_ in drawing["edges"]]
    axes.add_collection(LineCollection(ends, colors=[colour for *_, colour in drawing["edges"]]))
    names, x, y, fills = zip(*drawing["vertices"], strict=True)
    axes.scatter(x, y, 2.5 * drawing["size"], fills, zorder=3)
    if len(names) <= MOST_PLOTTED_NAMES:
        # Half a letter's height, in the drawing's units: about 4 to a point.
        texts, size = [shortened(name, 14) for name in names], 17 if len(names) <= 15 else 13
        widths = 0.88 * size * np.array(list(map(len, texts)))
        for text, centre in zip(
            texts, label_centres(np.add(x, np.multiply(1j, y)), widths, size, np.empty(0, complex)), strict=True
        ):
            write_name(axes, text, centre.real, centre.imag, 0, ha="center", va="center", fontsize=0.42 * size)
    key = [Line2D([], [], color=colour, label=label) for _, colour, label in BANDS]
    axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.45, 0), ncols=3, fontsize=8, columnspacing=1)
    axes.set(xlim=(0, 1000), ymargin=0.1)
    axes.set_axis_off()


def _drawing(names: list[str], tree: pd.DataFrame, fills: dict[str, str]) -> dict[str, Any]:
    u, v = (pd.Index(names).get_indexer(tree[end]) for end in ("source", "target"))
    places = tree_layout(len(names), u, v)
    # Turn the longest axis to the horizontal.
    places = (places - places.mean()) * np.exp(-0.5j * np.angle(((places - places.mean()) ** 2).sum()))
    scale = min(800 / max(np.ptp(places.real), 1e-9), 900 / max(np.ptp(places.imag), 1e-9), 140)
    x = (500 + scale * (places.real - (places.real.max() + places.real.min()) / 2)).round(1)
    y = (30 + scale * (places.imag - places.imag.min())).round(1)
    size = float(np.clip(scale / 6, 1.5, 10 if len(names) <= 15 else 8))
    numbered, labels = len(names) <= 60, []
    if len(names) <= MOST_NAMED_VERTICES:
        texts, points = [shortened(name, 23) for name in names], x + 1j * y
        marks = ((points[u] + points[v]) / 2)[numbered & (tree["probability"].to_numpy() < 0.995)]
        widths = 0.88 * size * np.array(list(map(len, texts)))
        centres = label_centres(points, widths, size, marks)
        across = centres.real.clip(widths / 2, 1000 - widths / 2)
        labels = list(zip(texts, across.round(1), (centres.imag + size / 2).round(1), strict=True))
    return {
        "height": y.max() + 30,
        "size": round(size, 1),
        "labels": labels,
        "numbered": numbered,
        "vertices": [(name, x[j], y[j], fills[name]) for j, name in enumerate(names)],
        "edges": [
            (x[a], y[a], x[b], y[b], edge, next(colour for least, colour, _ in BANDS if edge.probability >= least))
            for a, b, edge in zip(u, v, tree.itertuples(), strict=True)
        ],
    }


def _curve(curve: CapacityCurve, axes: Axes, name: str, edges: int) -> None:
    x = edges - curve.resolutions if name == "reverse-delete" else curve.resolutions
    plot_bits(curve, axes, x)
    axes.set_xlabel(_STEPS.get(name, "Beta"))
    if (name not in _STEPS and len(x) > 3 and x[-1] > 10 * x[1]) or (
        name == "reverse-delete" and x[curve.peak] < edges / 5
    ):
        axes.set_xscale("log", nonpositive="mask")
    # Leave out the long tail in which no pair has a tree in common.
    shown = x[: max(int(1.2 * (curve.empty_share < 1).sum()), curve.peak + 3)]
    if name in _STEPS and 2 < len(shown) < len(x):
        axes.set_xlim(shown.min(), shown.max())
    if name in _STEPS and axes.get_xscale() == "linear":
        axes.locator_params("x", integer=True)
