"""The objects of a clustering on a page, coloured by their cluster."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import sparse

from genbits.arrays import Floats, Ints
from genbits.report.palette import TRAINING, class_colour
from genbits.spaces.partitions.geometry import members_of, principal, some_rows
from genbits.spaces.partitions.networks import Network
from genbits.tasks.cluster.problem import Problem
from genbits.wording import printable, shortened

MOST_DOTS, MOST_LINES, MOST_NAMED = 10_000, 3000, 40


def scatter(problem: Problem, axes: Axes, labels: Ints, names: list[str] | None = None) -> None:
    """`labels` are of the measured objects, with -1 for none. Dots are drawn as one image, to keep pages small."""
    places, titles = _places(problem, labels)
    if is_drawn_as_ring(problem):
        ends = np.transpose(sparse.triu(problem.pooled.matrix).nonzero())  # type: ignore[union-attr]
        lines = places[ends[some_rows(len(ends), MOST_LINES)]]
        axes.add_collection(LineCollection(list(lines), colors=TRAINING, lw=0.4, alpha=0.25, zorder=0, rasterized=True))
    shown = np.random.default_rng(0).permutation(len(labels))[:MOST_DOTS]
    colours = [class_colour(label) if label >= 0 else "#d5d9de" for label in labels[shown]]
    x, y = places[shown].T
    axes.scatter(x, y, s=np.clip(6000 / len(shown), 2, 18), c=colours, lw=0, alpha=0.85, rasterized=True)
    clusters = members_of(labels + 1)[1:]
    for label, members in enumerate(clusters if 1 < len(clusters) <= MOST_NAMED else ()):
        own = places[members]
        middle = own[np.linalg.norm(own - np.median(own, 0), axis=1).argmin()]
        text = printable(shortened(names[label], 14)) if names else str(label)
        box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": class_colour(label)}
        axes.text(middle[0], middle[1], text, ha="center", va="center", fontsize=8, bbox=box, parse_math=False)
    axes.set_xlabel(printable(shortened(titles[0], 40)), parse_math=False)
    axes.set_ylabel(printable(shortened(titles[1], 40)), parse_math=False)
    if problem.profiles is None or problem.profiles.shape[1] != 2:
        axes.set(xticks=[], yticks=[])


def is_drawn_as_ring(problem: Problem) -> bool:
    return isinstance(problem.pooled, Network) and sparse.issparse(problem.pooled.matrix)


def caption(problem: Problem) -> str:
    if is_drawn_as_ring(problem):
        return "Each community has a place on a ring. A node is drawn towards those that it has edges to."
    if problem.picture is not None:
        return "The objects at their places in obsm. The groups were not sought in this picture."
    if problem.profiles is not None and problem.profiles.shape[1] <= 2:
        return "Each dot is an object."
    return "The objects in their two main directions. Groups that overlap here may be apart in the others."


def _places(problem: Problem, labels: Ints) -> tuple[Floats, list[str]]:
    rng, pooled = np.random.default_rng(0), problem.pooled
    if problem.picture is not None:
        return problem.picture, ["", ""]
    if not isinstance(pooled, Network):
        assert problem.profiles is not None
        if (width := problem.profiles.shape[1]) <= 2:
            return np.c_[pooled.restored(), rng.random(len(labels))][:, :2], [*problem.profiles.columns, ""]
        points = principal(pooled.values, min(width, 2))
    elif is_drawn_as_ring(problem):
        return _ring(abs(pooled.matrix), labels, rng), ["", ""]
    else:
        points = pooled.kernel
    return points[:, :2], ["First main direction", "Second main direction"]


def _ring(matrix: sparse.csr_array, labels: Ints, rng: np.random.Generator) -> Floats:
    count = labels.max() + 1
    angles = 2 * np.pi * labels / max(count, 1)
    homes = np.c_[np.cos(angles), np.sin(angles)] * (labels >= 0)[:, None]
    pulled = matrix @ homes / matrix.sum(1).clip(1e-30)[:, None]
    return 0.7 * homes + 0.3 * pulled + rng.normal(0, 0.6 / max(count, 4), homes.shape)
