"""Two instances from one table."""

from dataclasses import replace

import numpy as np

from genbits.agreement.halves import deal
from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.partitions.geometry import neighbours
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.scaling import means_of, spreads_of
from genbits.tasks.cluster.measurements import Measurements
from genbits.wording import listed

MOST_PAIRED_ROWS = 10_000
"""For the sake of time, since every row of one half is compared with all of the other."""
ROTATIONS = 16
SAMPLED_ROWS = "The bits compare random halves of the rows, each row paired with its nearest in the other half."
_TURNED = "The columns are principal components, so the bits compare halves of a random rotation of them."


def sampled_rows(
    pooled: Features, units: Ints | None, rng: np.random.Generator
) -> tuple[tuple[Features, Features], tuple[Ints, Ints]]:
    """The paired instances, and each half's rows. A row's nearest in the other half stands in for it there."""
    halves = deal(np.arange(len(pooled.values)) if units is None else np.unique(units, return_inverse=True)[1], rng)
    first, second = (pooled.values[rng.permutation(rows)[:MOST_PAIRED_ROWS]] for rows in halves)
    return (replace(pooled, values=first), replace(pooled, values=second[neighbours(first, second, 1)[:, 0]])), halves


def dealt_columns(given: Measurements, values: Floats, rng: np.random.Generator) -> tuple[list[Floats], str]:
    """The two halves of the `values`, and a sentence on them."""
    if given.width < 2:
        raise InputError("One column cannot be split in two. Pass --split rows.")
    if given.are_components:
        # Each component holds a different part of the structure. Turned, all columns hold some of each.
        turned = np.nan_to_num(values - means_of(values, 0)) @ _fair_rotation(spreads_of(values, 0)[0], rng)
        return [turned[:, 0::2], turned[:, 1::2]], _TURNED
    second = (np.arange(given.width) if given.replicates is None else given.replicates) % 2 == 1
    what = "columns" if given.replicates is None else "replicates"
    one, other = (listed(given.tables[0].columns[side], 3) for side in (~second, second))
    return [values[:, ~second], values[:, second]], f"The bits compare alternate {what}: {one}, against {other}."


def _fair_rotation(spreads: Floats, rng: np.random.Generator) -> Floats:
    """Of several random ones, the one that shares the widest components most evenly between odd and even columns."""
    rotations = [np.linalg.qr(rng.standard_normal((len(spreads),) * 2))[0] for _ in range(ROTATIONS)]
    weights = (spreads / spreads.max()) ** 4
    return min(rotations, key=lambda own: weights @ ((own[:, ::2] ** 2).sum(1) - 0.5) ** 2)
