"""Small noisy problems in each of our spaces, on which the channel can be run in full."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genbits.arrays import Floats
from genbits.errors import InputError, require_choice, require_count, require_number, require_seed
from genbits.progress import Progress, silent
from genbits.spaces.orders.space import OrderSpace
from genbits.spaces.partitions.space import PartitionSpace
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.space import TreeSpace
from genbits.tasks.calls import task
from genbits.tasks.channel.analysis import channel
from genbits.tasks.channel.result import ChannelResult

_MOST_DECODINGS = 2 * 10**7


@dataclass(frozen=True)
class _Model:
    """`truth` draws noise-free costs, given the space."""

    noun: str
    usual_size: int
    usual_noise: float
    space: Callable[[int, int], Any]
    truth: Callable[[Any, np.random.Generator], Floats]
    story: str


def _wrong_labels(space: PartitionSpace, rng: np.random.Generator) -> Floats:
    labels = rng.permutation(space.objects) % space.clusters
    return (labels[:, None] != np.arange(space.clusters)).astype(float).ravel()


def _wrong_pairs(space: OrderSpace, rng: np.random.Generator) -> Floats:
    scores = rng.normal(size=space.items)
    return (scores > scores[:, None])[~np.eye(space.items, dtype=bool)].astype(float)


MODELS = {
    "trees": _Model(
        "vertices", 7, 0.25,
        lambda size, clusters: TreeSpace(Graph(size)),
        lambda space, rng: rng.normal(size=space.graph.edges),
        "Each edge's true cost is a standard normal number. Relabelling the vertices reaches only the trees of one "
        "shape, so the threshold is the capacity less the bits on which the versions agree about the shape.",
    ),
    "partitions": _Model(
        "objects", 7, 0.3,
        PartitionSpace,
        _wrong_labels,
        "An object's true cluster costs 0, and the others 1. Permuting the objects reaches only the labellings with "
        "the same cluster sizes, so the threshold is the capacity less the bits of agreement about the sizes.",
    ),
    "orders": _Model(
        "items", 6, 0.5,
        lambda size, clusters: OrderSpace(size),
        _wrong_pairs,
        "Putting two items the wrong way round costs 1, and the right way 0. Relabelling the items takes any order "
        "to any other, so the threshold is the capacity.",
    ),
}  # fmt: skip


@task()
def simulate_channel(
    space: str,
    *,
    size: int | None = None,
    noise: float | None = None,
    clusters: int | None = None,
    pairs: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> ChannelResult:
    """Run the channel on simulated pairs of instances.

    Args:
        space: "trees", "partitions" or "orders".
        size: The number of vertices, objects or items, from 3 to 9. By default 7, or 6 items.
        noise: The standard deviation of the Gaussian noise that each instance adds to every true cost.
        clusters: For partitions; by default 4.
        pairs: By default 200, and fewer at size 9.
    """
    require_choice("The space", space, MODELS)
    model = MODELS[space]
    size, noise = model.usual_size if size is None else size, model.usual_noise if noise is None else noise
    require_count(f"The number of {model.noun}", size, 3, 9)
    require_number("The noise", noise, 0, 1e6)
    require_seed(seed)
    most_pairs = min(_MOST_DECODINGS // math.factorial(size), 10_000)
    pairs = min(200, most_pairs // 2) if pairs is None else pairs
    require_count(f"With {size} {model.noun}, pairs", pairs, 1, most_pairs)
    if clusters is not None and space != "partitions":
        raise InputError("Only partitions have clusters. Leave out --clusters.")
    require_count("clusters", clusters := min(4, size) if clusters is None else clusters, 2, size)

    solutions, rng = model.space(size, clusters), np.random.default_rng(seed)
    truths = np.array([model.truth(solutions, rng) for _ in range(pairs)])
    instances = truths[:, None] + rng.normal(0, noise, (pairs, 2, truths.shape[1]))
    result = channel(solutions, instances, seed=seed, progress=progress)
    notes = (f"Simulated {space} of {size} {model.noun}, with noise {noise:g}.", model.story)
    return replace(result, space=space, notes=notes)
