"""Which vertices are connected."""

import numpy as np
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.spaces.jit import kernel


@kernel
def find(parent: Ints, vertex: int) -> int:
    while parent[vertex] != vertex:
        parent[vertex] = parent[parent[vertex]]
        vertex = parent[vertex]
    return vertex


@kernel
def joined(vertices: int, u: Ints, v: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Add the edges in order. Returns each vertex's least connected vertex, and which edges closed no cycle."""
    parent, joins = np.arange(vertices), np.zeros(len(u), np.bool_)
    for edge in range(len(u)):
        a, b = find(parent, np.intp(u[edge])), find(parent, np.intp(v[edge]))
        parent[max(a, b)], joins[edge] = min(a, b), a != b
    for vertex in range(vertices):
        parent[vertex] = parent[parent[vertex]]
    return parent, joins


@kernel
def incidence(vertices: int, u: Ints, v: Ints) -> tuple[Ints, Ints]:
    """Each vertex's edges as a chain of slots, two an edge: its first slot, and each slot's next or -1."""
    first, following = np.full(vertices, -1), np.empty(2 * len(u), np.int64)
    for slot in range(2 * len(u)):
        end = v[slot // 2] if slot % 2 else u[slot // 2]
        following[slot], first[end] = first[end], slot
    return first, following
