"""The weighted matrix-tree theorem, by eliminating vertices without subtraction.

Removing vertex k multiplies the total weight by its pivot d_k, the sum of its edges' weights, and joins
each two of its neighbours by a new edge of weight w_ki w_kj / d_k. Only the upper triangle is used. It ends
with each row as it stood when its vertex went. The last vertex of a connected part has no pivot.
"""

import math

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.spaces.jit import finite_kernel, kernel

PANEL = 48


def eliminate(weights: Floats) -> Floats:
    """Works in place, and returns the pivots, with 1 where there is none."""
    pivots = np.ones(len(weights))
    for start in range(0, len(weights), PANEL):
        stop = min(start + PANEL, len(weights))
        if start:
            weights[start:stop, start:] += (weights[:start, start:stop].T / pivots[:start]) @ weights[:start, start:]
        _eliminate_panel(weights, pivots, start, stop)
    return pivots


@finite_kernel
def _eliminate_panel(weights: Floats, pivots: Floats, start: int, stop: int) -> None:
    for k in range(start, stop):
        row = weights[k, k + 1 :]
        for gone in range(start, k):
            share, other = weights[gone, k] / pivots[gone], weights[gone, k + 1 :]
            if share > 0:
                for j in range(len(row)):
                    row[j] += share * other[j]
        total = 0.0
        for j in range(len(row)):
            total += row[j]
        if total > 0:
            pivots[k] = total


@finite_kernel
def resistances(rows: Floats, pivots: Floats) -> Floats:
    """The derivative of ln Z by each edge's weight, found by running the elimination backwards."""
    n = len(rows)
    resistance = np.zeros((n, n))
    for k in range(n - 2, -1, -1):
        shares, spread = rows[k, k + 1 :] / pivots[k], 0.0
        for j in range(k + 1, n):
            later, mean = resistance[j, k + 1 :], 0.0
            for i in range(len(shares)):
                mean += shares[i] * later[i]
            resistance[k, j] = mean
            spread += shares[j - k - 1] * mean / 2
        for j in range(k + 1, n):
            resistance[k, j] = resistance[j, k] = max(resistance[k, j] - spread + 1 / pivots[k], 0.0)
    return resistance


@kernel
def eliminate_logs(log_weights: Floats) -> Floats:
    """`eliminate` for weights too far apart for floats. It is quick only where few edges remain."""
    log_pivots = np.zeros(len(log_weights))
    for k in range(len(log_weights)):
        row = log_weights[k]
        near = _neighbours(row, k)
        log_pivots[k] = -math.inf if len(near) else 0.0
        for i in near:
            log_pivots[k] = np.logaddexp(log_pivots[k], row[i])
        for place, i in enumerate(near):
            for j in near[place + 1 :]:
                log_weights[i, j] = np.logaddexp(log_weights[i, j], row[i] - log_pivots[k] + row[j])
    return log_pivots


@kernel
def eliminate_rows_of_logs(vertices: int, u: Ints, v: Ints, rows: Floats) -> Floats:
    """ln Z for each row of the edges' log weights."""
    logs, log_weights = np.empty(len(rows)), np.empty((vertices, vertices))
    for row in range(len(rows)):
        log_weights[:] = -math.inf
        for edge in range(len(u)):
            log_weights[min(u[edge], v[edge]), max(u[edge], v[edge])] = rows[row, edge]
        logs[row] = eliminate_logs(log_weights).sum()
    return logs


@kernel
def log_resistances(log_rows: Floats, log_pivots: Floats) -> Floats:
    """`resistances` in logarithms, for the edges that the elimination met."""
    n = len(log_rows)
    log_resistance = np.full((n, n), -math.inf)
    for k in range(n - 2, -1, -1):
        row = log_rows[k]
        near = _neighbours(row, k)
        carried = np.zeros(n)  # Each term is a probability, so none overflows.
        for j in near:
            for i in near:
                carried[j] += math.exp(row[i] - log_pivots[k] + row[j] + log_resistance[j, i])
        spare = 1 - carried.sum() / 2
        for j in near:
            probability = max(carried[j] + math.exp(row[j] - log_pivots[k]) * spare, 0.0)
            log_resistance[k, j] = log_resistance[j, k] = np.log(probability) - row[j]
    return log_resistance


@kernel
def _neighbours(log_row: Floats, k: int) -> Ints:
    near, count = np.empty(len(log_row), np.int64), 0
    for j in range(k + 1, len(log_row)):
        if log_row[j] > -math.inf:
            near[count] = j
            count += 1
    return near[:count]
