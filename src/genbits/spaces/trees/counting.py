"""Counts the trees of a multigraph: exactly where it is small or thin, and otherwise by random probes."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from genbits.arrays import Floats, Ints
from genbits.spaces.jit import finite_kernel, kernel
from genbits.spaces.trees.elimination import eliminate
from genbits.spaces.trees.unions import joined

LogCount = NDArray[np.float64]
"""ln of a count: one exact value, or `PROBES` estimates. Counts share their probes, so sums and differences
are taken probe by probe, and much of the error cancels."""

PROBES = 8
MOST_EXACT_VERTICES = 2000
_THIN_DEGREE = 4
_LANCZOS_CHECKS = (4, 8, 16, 32, 64, 128, 256)


def mean_and_error(count: LogCount) -> tuple[float, float]:
    if len(count) == 1:
        return float(count[0]), 0.0
    return float(count.mean()), float(count.std(ddof=1) / np.sqrt(len(count)))


def log_trees(vertices: int, u: Ints, v: Ints, names: Ints | None = None) -> LogCount:
    """Loops and lone vertices are ignored. Vertices with equal `names` in two counts get the same probes."""
    used = np.zeros(vertices, bool)
    proper = u != v
    if not proper.all():
        u, v = u[proper], v[proper]
    used[u] = used[v] = True
    size, place = int(used.sum()), np.cumsum(used) - 1
    if size <= MOST_EXACT_VERTICES and (size <= 600 or len(u) > 5 * size):
        cells = place[np.minimum(u, v)] * size + place[np.maximum(u, v)]
        return _exact(np.bincount(cells, minlength=size**2).reshape(size, size).astype(float))

    weights = csr_array(_adjacency(size, place, u, v), (size, size))
    if len(u) < 20 * size:
        weights.sum_duplicates()
    weights, kept, log_pivots = _without_thin_vertices(weights, np.flatnonzero(used) if names is None else names[used])
    if len(kept) <= MOST_EXACT_VERTICES:
        return log_pivots + _exact(weights.toarray())
    return log_pivots + _estimated(weights, kept)


def _exact(weights: Floats) -> LogCount:
    return np.log(eliminate(weights)).sum(keepdims=True)


@kernel
def _adjacency(size: int, place: Ints, u: Ints, v: Ints) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
    starts = np.zeros(size + 2, np.int32)
    for edge in range(len(u)):
        starts[place[u[edge]] + 2] += 1
        starts[place[v[edge]] + 2] += 1
    for vertex in range(size):
        starts[vertex + 2] += starts[vertex + 1]
    neighbours = np.empty(2 * len(u), np.int32)
    for edge in range(len(u)):
        a, b = place[u[edge]], place[v[edge]]
        neighbours[starts[a + 1]], neighbours[starts[b + 1]] = b, a
        starts[a + 1] += 1
        starts[b + 1] += 1
    return np.ones(len(neighbours)), neighbours, starts[:-1]


def _without_thin_vertices(weights: csr_array, names: Ints) -> tuple[csr_array, Ints, float]:
    """Eliminate vertices of low degree exactly, many at a time. Their chains are what probes resolve worst."""
    log_pivots = 0.0
    while len(names):
        gone = _thin_and_apart(weights.indptr, weights.indices, np.argsort(_scrambled(names)))
        if gone.sum() <= 0.01 * len(names):
            break
        pivots = weights.sum(1)[gone]
        pivots[pivots == 0] = 1
        log_pivots += float(np.log(pivots).sum())
        spokes = weights[gone][:, ~gone]
        fill = (spokes.T @ spokes.multiply(1 / pivots[:, None])).tocoo()
        fill.data[fill.row == fill.col] = 0
        weights, names = weights[~gone][:, ~gone] + fill.tocsr(), names[~gone]
    return weights, names, log_pivots


@kernel
def _thin_and_apart(starts: NDArray[np.int32], neighbours: NDArray[np.int32], order: Ints) -> NDArray[np.bool_]:
    chosen, barred = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_)
    for vertex in order:
        if starts[vertex + 1] - starts[vertex] <= _THIN_DEGREE and not barred[vertex]:
            chosen[vertex] = True
            for slot in range(starts[vertex], starts[vertex + 1]):
                barred[neighbours[slot]] = True
    return chosen


def _scrambled(names: Ints) -> NDArray[np.uint64]:
    """Well-mixed bits that depend on each name alone."""
    bits = names.astype(np.uint64) + np.uint64(1)
    for _ in range(3):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(29)
    return bits


def _estimated(weights: csr_array, names: Ints) -> LogCount:
    """ln(trees) = sum ln(degree) - sum ln(a part's total degree) + tr ln(I - N), off N's eigenvalues of 1.

    N is the normalised adjacency. In ln(I - N) = -N - N^2/2 - ..., the first two terms have exact traces,
    and Lanczos quadrature on random sign vectors estimates the rest.
    """
    if (lone := np.diff(weights.indptr) == 0).any():
        weights, names = weights[~lone][:, ~lone], names[~lone]
    # scipy's own search for parts does not end on a matrix that lists an entry twice.
    sources = np.repeat(np.arange(len(names), dtype=np.int32), np.diff(weights.indptr))
    part = np.unique(joined(len(names), sources, weights.indices)[0], return_inverse=True)[1]
    parts = int(part.max()) + 1
    degrees = weights.sum(1)
    volumes, roots = np.bincount(part, degrees), np.sqrt(degrees)
    entries, square_trace = _normalised(weights.indptr, weights.indices, weights.data, roots)
    known = np.log(degrees).sum() - np.log(volumes).sum() + parts - (square_trace - parts) / 2

    signs = 2.0 * (_scrambled(names)[:, None] >> np.arange(40, 40 + PROBES, dtype=np.uint64) & np.uint64(1)) - 1
    overlaps = np.column_stack([np.bincount(part, roots * probe) / volumes for probe in signs.T])
    current = signs - roots[:, None] * overlaps[part]
    lengths = np.linalg.norm(current, axis=0)
    current, previous = current / lengths, np.zeros_like(current)
    tridiagonal = np.zeros((PROBES, _LANCZOS_CHECKS[-1] + 1, _LANCZOS_CHECKS[-1] + 1))
    rest = np.full(PROBES, np.inf)
    beta: Floats = np.zeros(PROBES)
    for step in range(_LANCZOS_CHECKS[-1]):
        alpha, beta = _lanczos_step(weights.indptr, weights.indices, entries, current, previous, beta)
        current, previous = previous, current
        tridiagonal[:, step, step], tridiagonal[:, step + 1, step] = alpha, beta
        if step + 1 in _LANCZOS_CHECKS:
            nodes, vectors = np.linalg.eigh(tridiagonal[:, : step + 1, : step + 1])
            terms = np.log((1 - nodes).clip(1e-14)) + nodes + nodes**2 / 2
            before, rest = rest, lengths**2 * (vectors[:, 0] ** 2 * terms).sum(1)
            # Doubling the steps cuts the bias to under the change that it made.
            if abs(np.mean(rest - before)) <= max(mean_and_error(rest)[1], 1e-6):
                break
    return known + rest


@finite_kernel
def _normalised(
    starts: NDArray[np.int32], neighbours: NDArray[np.int32], weights: Floats, roots: Floats
) -> tuple[Floats, float]:
    """N's entries and the trace of its square. Parallel edges may still be listed apart."""
    entries, row, square_trace = np.empty(len(weights)), np.zeros(len(roots)), 0.0
    for vertex in range(len(roots)):
        for slot in range(starts[vertex], starts[vertex + 1]):
            entries[slot] = weights[slot] / (roots[vertex] * roots[neighbours[slot]])
            row[neighbours[slot]] += entries[slot]
        for slot in range(starts[vertex], starts[vertex + 1]):
            square_trace += row[neighbours[slot]] ** 2
            row[neighbours[slot]] = 0
    return entries, square_trace


@finite_kernel
def _lanczos_step(
    starts: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    entries: Floats,
    current: Floats,
    previous: Floats,
    last_beta: Floats,
) -> tuple[Floats, Floats]:
    """One step for all the probes at once. The next vectors overwrite `previous`."""
    alpha, beta, total = np.zeros(PROBES), np.zeros(PROBES), np.empty(PROBES)
    for vertex in range(len(current)):
        for probe in range(PROBES):
            total[probe] = -last_beta[probe] * previous[vertex, probe]
        for slot in range(starts[vertex], starts[vertex + 1]):
            entry, other = entries[slot], np.uint32(neighbours[slot])
            for probe in range(PROBES):
                total[probe] += entry * current[other, probe]
        for probe in range(PROBES):
            previous[vertex, probe] = total[probe]
            alpha[probe] += total[probe] * current[vertex, probe]
    for vertex in range(len(current)):
        for probe in range(PROBES):
            previous[vertex, probe] -= alpha[probe] * current[vertex, probe]
            beta[probe] += previous[vertex, probe] ** 2
    for probe in range(PROBES):
        beta[probe] = np.sqrt(beta[probe])
        total[probe] = 1 / beta[probe] if beta[probe] > 1e-12 else 0.0
    for vertex in range(len(current)):
        for probe in range(PROBES):
            previous[vertex, probe] *= total[probe]
    return alpha, beta
