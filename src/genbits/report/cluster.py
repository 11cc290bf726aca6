"""What the page of a clustering shows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import LogLocator, MaxNLocator
from scipy import sparse

from genbits.arrays import Floats, Ints
from genbits.report.drawing import drawn
from genbits.report.palette import CHOSEN, TRAINING, class_colour
from genbits.report.scatter import caption, scatter
from genbits.spaces.partitions.communities import Communities
from genbits.spaces.partitions.costs import COSTS
from genbits.spaces.partitions.networks import Network
from genbits.tasks.cluster.prose import SURE
from genbits.tasks.cluster.result import ClusterResult

MOST_PIXELS = 400
MOST_PROFILES = 24
MOST_UNCERTAIN = 15


def page(result: ClusterResult) -> dict[str, Any]:
    return {"views": [_view(one, result.colours) for one in (result, result.standardised) if one], "sure": SURE}


def _view(result: ClusterResult, colours: Mapping[str, str]) -> dict[str, Any]:
    shown = result.shown.dropna()
    shares = shown.to_numpy()
    labels, pooled, table = shares.argmax(1), result.problem.pooled, result.problem.profiles
    order = np.lexsort([-shares.max(1), labels])
    if isinstance(pooled, Network):
        rows = _binned(order)
        image, members = rows @ pooled.matrix @ rows.T, _means_by(labels)
        values, columns = (members @ pooled.matrix).T, [f"cluster {label}" for label in range(shares.shape[1])]
        image, values = (part.toarray() if sparse.issparse(part) else part for part in (image, values))
    else:
        assert table is not None
        values, columns = table.to_numpy(), list(table.columns)
        image = _binned(order) @ pooled.values @ _binned(np.arange(len(columns))).T
    return {
        "result": result,
        "costs": result.cost_summary(),
        "clusters": result.cluster_summary(colours),
        "by_k": drawn(_by_k, result),
        "scatter": drawn(plot, result),
        "caption": caption(result.problem),
        "by_beta": {cost: drawn(_by_beta, result, cost=cost) for cost in result.ranking.index if result.curves[cost]},
        "heat_map": drawn(_heat_map, image, labels=labels[order], is_square=isinstance(pooled, Network)),
        "has_edges": isinstance(result.problem.search, Communities),
        "is_graph": table is None,
        "columns": columns,
        "profiles": _profiles(values, labels),
        "uncertain": _uncertain(shown),
        "uncertain_count": int((shares.max(1) < SURE).sum()),
    }


def plot(result: ClusterResult, axes: Axes) -> None:
    shown = result.fine_probabilities if result.chosen else result.probabilities
    scatter(result.problem, axes, shown.dropna().to_numpy().argmax(1))


def _by_k(result: ClusterResult, axes: Axes) -> None:
    axes.set(xlabel="Clusters, k", ylabel="Bits per object")
    for cost in result.ranking.index:
        axes.plot(result.bits[cost], ".-", color=class_colour(COSTS.index(cost)), label=cost)
    axes.plot(np.log2(result.bits.index.to_series()), ":", color=TRAINING, label="the most possible")
    axes.plot(result.finest, result.bits[result.best_cost][result.finest], "o", color=CHOSEN, fillstyle="none", ms=11)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize=8)


def _by_beta(result: ClusterResult, axes: Axes, cost: str) -> None:
    curves, best = result.curves[cost], result.ranking["k"][cost]
    for k, curve in curves.items():
        colour = CHOSEN if k == best else colormaps["Blues"](0.3 + 0.7 * k / max(curves))
        label = f"k = {k}" if k in (min(curves), best, max(curves)) else None
        axes.plot(curve.resolutions, curve.bits, color=colour, lw=1 + (k == best), zorder=2 + (k == best), label=label)
    top = max(result.capacity_bits_per_object, 0.5)
    axes.set(xlabel="Beta, or 1 / temperature", ylabel="Bits per object", xscale="log", ylim=(-0.1 * top, 1.1 * top))
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.legend(fontsize=8)


def _heat_map(image: Floats, axes: Axes, labels: Ints, is_square: bool) -> None:
    image, n = image - image.mean(), len(labels)
    reach = np.percentile(np.abs(image), 98) or 1
    axes.imshow(image, "RdBu_r", vmin=-reach, vmax=reach, extent=(0, 1, n, 0), aspect="auto", interpolation="none")
    strip = [[to_rgb(class_colour(label))] for label in labels[:: n // 1000 + 1]]
    axes.imshow(strip, extent=(-0.05, -0.01, n, 0), aspect="auto", interpolation="none")
    axes.hlines(np.flatnonzero(np.diff(labels)) + 1, 0, 1, "black", linewidth=0.6)
    axes.set(xlabel="Objects" if is_square else "Columns", ylabel="Objects, by cluster", xlim=(-0.05, 1), xticks=[])


def _profiles(values: Floats, labels: Ints) -> list[dict[str, Any]]:
    """Each cluster's median and the band of its middle 80%, as SVG points in a box of 300 by 100."""
    frame = pd.DataFrame(values[:, :: values.shape[1] // MOST_PIXELS + 1])
    bands = frame.groupby(labels).quantile([0.1, 0.5, 0.9]).fillna(frame.mean().fillna(0))
    low, high = float(bands.min(axis=None)), float(bands.max(axis=None))
    x = np.linspace(0, 300, max(frame.shape[1], 2))

    def points(row: pd.Series, step: int = 1) -> str:
        y = np.broadcast_to(97 - 94 * (row.to_numpy() - low) / (high - low or 1), x.shape)
        return " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x[::step], y[::step], strict=True))

    return [
        {
            "label": label,
            "size": int(size),
            "band": f"{points(bands.loc[label, 0.1])} {points(bands.loc[label, 0.9], -1)}",
            "median": points(bands.loc[label, 0.5]),
            "range": f"{low:.3g} to {high:.3g}",
        }
        for label, size in enumerate(np.bincount(labels)[:MOST_PROFILES])
    ]


def _uncertain(shown: pd.DataFrame) -> list[list[str]]:
    shares, rows = shown.to_numpy(), [["Object", "Cluster", "Probability", "Or else", "Probability"]]
    for row in np.argsort(shares.max(1), kind="stable")[:MOST_UNCERTAIN]:
        if shares[row].max() < SURE:
            first, second = np.argsort(-shares[row], kind="stable")[:2]
            rows.append(
                [shown.index[row], f"{first}", f"{shares[row, first]:.2f}", f"{second}", f"{shares[row, second]:.2f}"]
            )
    return rows


def _binned(order: Ints) -> Any:
    """Averages runs of neighbours in this order, so that no more than fit the picture are left."""
    return _means_by(np.argsort(order) * min(len(order), MOST_PIXELS) // len(order))


def _means_by(labels: Ints) -> Any:
    shares = (1 / np.bincount(labels).clip(1)[labels]).astype(np.float32)
    return sparse.csr_array((shares, (labels, np.arange(len(labels)))))
