"""Points: their main directions, their neighbours, and rough partitions to start from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.spatial import KDTree

from genbits.arrays import Floats, Ints

MOST_SEEDING_POINTS = 10_000
MOST_TREE_DIRECTIONS = 8
"""In more, a k-d tree is slower than comparing all pairs."""


def main_directions(points: Floats, most: int) -> Floats:
    """Orthonormal columns along which the centred points spread most, widest first."""
    n, d = points.shape
    if d <= min(n, 8 * most):
        return np.linalg.eigh((points.T @ points).astype(float))[1][:, ::-1][:, :most].astype(points.dtype)
    # Subspace iteration with spare directions, which is exact where the points are few.
    basis = points[np.linspace(0, n - 1, min(n, 3 * most), dtype=int)].T
    for _ in range(4):
        basis = np.linalg.qr(points.T @ (points @ np.linalg.qr(basis)[0]))[0]
    return basis @ main_directions(points @ basis, most)


def principal(points: Floats, most: int) -> Floats:
    centred = points - points.mean(0)
    return centred @ main_directions(centred, most)


def one_hot(labels: Ints, count: int) -> Floats:
    """A row for each cluster."""
    return (labels == np.arange(count)[:, None]).astype(np.float32)


def member_matrix(labels: Ints, dtype: DTypeLike = float) -> sparse.csc_array:
    """The same, sparse."""
    return sparse.csc_array((np.ones(len(labels), dtype), labels, np.arange(len(labels) + 1)))


def between(matrix: Any, labels: Ints) -> sparse.csr_array:
    """The total weight between each two clusters of a sparse graph."""
    members = member_matrix(labels).tocsr()
    return members @ matrix @ members.T


def centres_of(points: Floats, labels: Ints) -> Floats:
    return member_matrix(labels, points.dtype) @ points / np.bincount(labels).clip(1)[:, None].astype(points.dtype)


def renumbered(labels: Ints) -> Ints:
    """From 0, with no number left out."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def members_of(labels: Ints) -> list[Ints]:
    """For each label from 0, its rows."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def some_rows(rows: int, most: int) -> Ints:
    """A random sample that is the same on every call, in order."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def pieces(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` compact pieces, by a few rounds of k-means from spread-out seeds."""
    sample = points if len(points) <= MOST_SEEDING_POINTS else rng.choice(points, MOST_SEEDING_POINTS, replace=False)
    seeds, gaps = [rng.integers(len(sample))], np.full(len(sample), np.inf)
    for draw in rng.random(count - 1):
        offsets = sample - sample[seeds[-1]]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", offsets, offsets))
        seeds.append(np.searchsorted(below := gaps.cumsum(), draw * below[-1]))
    centres = sample[seeds]
    for _ in range(5):
        centres = centres_of(sample, renumbered(_nearest(sample, centres)))
    return renumbered(_nearest(points, centres))


def nested_partitions(points: Floats, most: int, rng: np.random.Generator) -> dict[int, Ints]:
    """A partition for each count from 2 to `most` that the points allow: small pieces, joined by Ward's rule.

    With 3 pieces for each cluster and a few more, unlike random starts, these seldom lose a small cluster.
    """
    labels = pieces(points, 3 * most + 4, rng)
    centres, sizes = centres_of(points, labels).astype(float), np.bincount(labels).astype(float)
    owners, partitions = np.arange(len(sizes)), {}
    rises = ((centres[:, None] - centres) ** 2).sum(2) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(rises, np.inf)
    for count in range(len(sizes), 1, -1):
        if count <= most:
            partitions[count] = renumbered(owners)[labels]
        a, b = divmod(int(rises.argmin()), len(sizes))
        joined = (sizes[a] + sizes) * rises[a] + (sizes[b] + sizes) * rises[b] - sizes * rises[a, b]
        rises[a] = rises[:, a] = joined / (sizes[a] + sizes[b] + sizes)
        rises[b] = rises[:, b] = np.inf
        sizes[a] += sizes[b]
        owners[owners == b] = a
    return dict(reversed(partitions.items()))


def neighbours(points: Floats, among: Floats, count: int) -> Ints:
    """The `count` rows of `among` that are nearest to each point, in no order."""
    halves = (among**2).sum(1) / 2
    found = [
        np.argpartition(halves - points[rows] @ among.T, count - 1)[:, :count].copy()
        for rows in row_blocks(len(points), len(among))
    ]
    return np.concatenate(found)


def nearest(points: Floats, among: Floats, count: int) -> tuple[Floats, Ints]:
    """The distances to the `count` nearest rows of `among`, and those rows, nearest first."""
    if points.shape[1] <= MOST_TREE_DIRECTIONS:
        return KDTree(among).query(points, range(1, count + 1))
    near = neighbours(points, among, count)
    distances = np.transpose([np.linalg.norm(among[column] - points, axis=1) for column in near.T])
    order = distances.argsort(1)
    return np.take_along_axis(distances, order, 1), np.take_along_axis(near, order, 1)


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices that keep a table of distances within the processor's cache."""
    step = max(1, 2**18 // width)
    return (slice(start, start + step) for start in range(0, rows, step))


def _nearest(points: Floats, centres: Floats) -> Ints:
    return (points @ centres.T - (centres**2).sum(1) / 2).argmax(1)
