"""The separate groups of a graph: its objects are placed as points, and those are searched for valleys."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from genbits.spaces.partitions.memberships import largest_first, memberships
from genbits.spaces.partitions.networks import Network, norm
from genbits.spaces.partitions.separation import Groups, Separation
from genbits.spaces.partitions.space import Floats

SAMPLED = 300
SPARSE = 0.12
"""A graph whose weight lies on a smaller share of the pairs is followed by a random walk."""


def communities(pooled: Network, first: Any, second: Any, rng: np.random.Generator) -> Groups:
    """`first` and `second` are the two instances' matrices."""
    matrix, n = pooled.matrix, first.shape[0]
    filled = float(matrix.sum()) ** 2 / float((matrix**2).sum() or 1) / n**2
    walked = matrix.min() >= 0 and (sparse.issparse(matrix) or filled < SPARSE)
    if walked:
        points = pooled.walk.points
    elif sparse.issparse(matrix) or (undo := _unbending(first)) is _KERNELS[0]:
        points = pooled.kernel.points
    else:
        points = Network((_undone(first, undo) + _undone(second, undo)) / 2, pooled.directions).kernel.points
    found = Separation([points], [first @ points, second @ points]).groups(rng)
    return _unless_continuum(found, pooled, (first - second) / 2, rng) if walked and found.count > 1 else found


def sampled_spectrum(matrix: Floats) -> Floats:
    """Of the centred similarities among some objects, ascending."""
    part = _sample(matrix).astype(float)
    means = part.sum(1) / (len(part) - 1)
    np.fill_diagonal(part, 2 * means - means.mean())
    return np.linalg.eigvalsh(part - part.mean(0) - part.mean(1, keepdims=True) + part.mean())


def _unless_continuum(found: Groups, pooled: Network, noise: Any, rng: np.random.Generator) -> Groups:
    """A graph of near neighbours seems to fall apart anywhere. There, only a step in the spectrum marks groups."""
    spectrum, noise_level = pooled.walk, norm(pooled.normalised(noise), noise.shape[0])
    rates = spectrum.rates

    def is_step(count: int) -> bool:
        if count >= len(rates) - 1:
            return bool(rates[-1] < 3 * rates[1])
        rise, later = rates[count] - rates[count - 1], rates[min(2 * count + 1, len(rates) - 1)] - rates[count]
        # Weak groups give a few values of like size, and then only noise.
        ends = spectrum.values[count] < 1.15 * noise_level and rates[count - 1] < 1.7 * rates[count // 2]
        return bool(ends or count in spectrum.steps or rise > 2 * later)

    steps = [count for count in range(2, min(found.count, len(rates) // 2)) if is_step(count)]
    if is_step(found.count):
        return found
    if not steps:
        return Groups.one(noise.shape[0])
    parts = spectrum.parts(rng, steps[-1])
    groups = [np.flatnonzero(parts == part) for part in range(parts.max() + 1)]
    return Groups(largest_first(memberships(groups, [spectrum.points[:, : steps[-1]]])), found.evidence)


Kernel = tuple[Callable[[Floats], Floats], int]
_KERNELS: list[Kernel] = [
    (form, power) for form in (np.positive, lambda s: np.log(s + 1e-37), lambda s: -1 / (s + 1e-9)) for power in (1, 2)
]
"""The usual ways from a distance d to a similarity, undone: -d^2, -d, exp(-d^2), exp(-d), 1/(1 + d^2), 1/(1 + d)."""


def _unbending(matrix: Floats) -> Kernel:
    """A kernel bends one blob into a horseshoe, whose ends look like groups. Undone, it needs the fewest directions."""
    sample = _sample(matrix)
    directions: list[float] = []
    for kernel in _KERNELS[: 2 if sample.min() < 0 else None]:
        values = sampled_spectrum(_undone(sample, kernel))
        is_flat = not directions or -values[0] < 0.1 * values[-1]
        directions.append(np.abs(values).sum() / (np.linalg.norm(values) or 1) if is_flat else np.inf)
    return _KERNELS[int(np.argmin(directions)) if min(directions) < 0.97 * directions[0] else 0]


def _undone(matrix: Floats, kernel: Kernel) -> Floats:
    """Minus the squared distances, if this kernel made the matrix."""
    form, power = kernel
    closeness, pairs = form(matrix), ~np.eye(len(matrix), dtype=bool)
    gaps = (closeness.max(where=pairs, initial=-np.inf) - closeness) * pairs
    return -((gaps / (gaps.max() or 1)) ** power)


def _sample(matrix: Floats) -> Floats:
    some = np.linspace(0, len(matrix) - 1, min(len(matrix), SAMPLED)).astype(int)
    return matrix[np.ix_(some, some)]
