"""What is analysed: pairs of noisy instances on one graph, and the pooled costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genbits.agreement import halves
from genbits.arrays import Floats, Ints
from genbits.errors import require_count
from genbits.spaces.trees.columns import Columns
from genbits.spaces.trees.graph import Graph
from genbits.tasks.tree.observations import Observations
from genbits.wording import counted

FEWEST_RESAMPLED = 8
"""Fewer instances than this show too little of how edges share their noise."""
_MOST_DEALT_EDGES = 200_000_000


@dataclass(frozen=True, eq=False)
class Problem:
    """`as_weights` turns costs back into the user's units. `unit` says what is taken to be independent.

    Attributes:
        instances: The costs of each, unless the data are one table.
        columns: The observations behind the costs, if there are any. With `absolute`, their signs were dropped.
        assumed: Ends the answer, where the unit was found and not named.
    """

    names: list[str]
    graph: Graph
    pairs: list[tuple[Floats, Floats]]
    pooled: Callable[[], Floats]
    as_weights: Callable[[Floats], Floats]
    unit: str
    notes: tuple[str, ...] = ()
    instances: Sequence[Floats] = ()
    columns: Columns | None = None
    absolute: bool = False
    assumed: str = ""

    @property
    def can_resample(self) -> bool:
        return self.columns is not None or len(self.instances) >= FEWEST_RESAMPLED

    def influence(self, ids: Ints) -> Floats:
        """How far each independent unit moves the pooled costs of these edges."""
        if self.columns is None:
            costs = np.array([own[ids] for own in self.instances])
            return (costs - costs.mean(0)) / len(costs)
        u, v = self.graph.ends(ids)
        return self.columns.influence(u, v) * (self.columns.signs(u, v) if self.absolute else 1)


@dataclass(frozen=True, eq=False)
class Pooling:
    """How rows or instances make halves. Instances with the same code in `subjects` are averaged first."""

    deals: int | None
    rng: np.random.Generator
    subjects: Ints | None = None

    def dealt(self, units: Ints, graph: Graph) -> list[tuple[Ints, Ints]]:
        n, most = graph.vertices, max(_MOST_DEALT_EDGES // max(graph.edges, 1), 1)
        deals = self.deals or (8 if n <= 600 else 4 if n <= 1200 else 2 if n <= 4000 else 1)
        require_count(f"With {n:,} vertices, deals", deals, 1, most)
        return [halves.deal(units, self.rng) for _ in range(deals)]


def from_one_table(table: Observations, columns: Columns, method: str, absolute: bool, pooling: Pooling) -> Problem:
    graph, rows, units, unit = Graph(len(table.names)), len(table.values), table.groups, table.unit
    if units is None:
        units = halves.blocks(rows, float(np.median(halves.autocorrelations(table.values))))
        unit = f"block of about {counted(round(rows / (units[-1] + 1)), 'neighbouring row')}"

    def costs(positions: Ints) -> Floats:
        return Columns.of(table.values[positions], method).costs(absolute)

    pairs = [(costs(first), costs(second)) for first, second in pooling.dealt(units, graph)]
    return Problem(table.names, graph, pairs, lambda: columns.costs(absolute), correlations, unit)


def correlations(costs: Floats) -> Floats:
    return np.tanh(-costs)
