"""One measurement of a graph, and how several are matched."""

import re
from dataclasses import dataclass, field

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.names import are_positions, united

MOST_MATRIX_VERTICES = 15_000
MOST_LISTED_VERTICES = 2_000_000
MOST_LISTED_EDGES = 20_000_000
MOST_WEIGHTS = 250_000_000
"""Of all instances together: 2 GB, and room for two of the largest matrices."""


@dataclass(frozen=True, eq=False)
class Weights:
    """`listed` has the edges' two ends, or is None for all pairs in the order of a condensed matrix.

    `values` has NaN where an edge is absent, and `label` names what they measure.
    """

    names: list[str]
    listed: Ints | None
    values: Floats
    label: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def direction(self) -> str | None:
        """ "cost" or "similarity", if the label says which. A wrong guess would give the opposite answer."""
        label = self.label.lower()
        if re.search(r"inv|neg|recip|minus|1 ?[-/]", label):
            return None
        if re.search(r"cost|dissim|dist(?!r|in|ur)", label):
            return "cost"
        return "similarity" if "similarity" in label else None


def aligned(*instances: Weights) -> tuple[list[str], Ints | None, list[Floats]]:
    """All the vertices, the edges of any instance as `listed`, and each one's values on those. Names match them."""
    first = instances[0]
    alike = all(one.names == first.names for one in instances)
    if alike and all(one.listed is None for one in instances):
        return first.names, None, [one.values for one in instances]
    names, places = united(*(one.names for one in instances))
    if not alike and first.listed is None and all(are_positions(one.names) for one in instances):
        raise InputError("The matrices differ in size and have no names to match. Name their rows and columns.")
    n, codes = len(names), []
    for one, place in zip(instances, places, strict=True):
        if len(set(place.tolist())) < len(place):
            raise InputError("Two vertices have names that differ only in letter case or spaces. Rename one.")
        u, v = (place[end] for end in (np.triu_indices(len(place), 1) if one.listed is None else one.listed))
        codes.append(np.minimum(u, v) * n + np.maximum(u, v))
    distinct, slots = np.unique(np.concatenate(codes), return_inverse=True)
    require_cells(len(instances), len(distinct))
    values = np.full((len(instances), len(distinct)), np.nan)
    owners = np.repeat(np.arange(len(instances)), list(map(len, codes)))
    values[owners, slots] = np.concatenate([one.values for one in instances])
    return names, np.array(np.divmod(distinct, n)), list(values)


def require_cells(instances: int, edges: int) -> None:
    if instances * edges > MOST_WEIGHTS:
        raise InputError(
            f"{instances:,} measurements of {edges:,} edges are past the limit of {MOST_WEIGHTS:,} weights. "
            "Average them in a few batches, and give those."
        )


def require_dense_size(vertices: int) -> None:
    if not 1 <= vertices <= MOST_MATRIX_VERTICES:
        raise InputError(
            f"A complete graph must have from 1 to {MOST_MATRIX_VERTICES:,} vertices, not {vertices:,}. "
            "Give a list of each vertex's nearest neighbours, or check --transpose."
        )


def require_listed_size(vertices: int, edges: int) -> None:
    if vertices > MOST_LISTED_VERTICES or edges > MOST_LISTED_EDGES:
        raise InputError(
            f"The graph is past the limit of {MOST_LISTED_VERTICES:,} vertices or {MOST_LISTED_EDGES:,} edges. "
            "Keep the strongest edges."
        )
