"""What is analysed: two instances of the same objects, and the pooled data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.partitions.annealing import MeanField, annealed
from genbits.spaces.partitions.geometry import nested_partitions
from genbits.spaces.partitions.memberships import largest_first
from genbits.spaces.partitions.networks import Network
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.search import Search

FEWEST_OBJECTS = 6
"""Two clusters, each with members in both halves."""
NO_NOISE = "The two versions of the data are the same, so they show no noise, and the bits say nothing of fresh data."

Instance = Features | Network


@dataclass(frozen=True, eq=False)
class Problem:
    """`pooled` has the objects at the positions `measured` among `names`. `pair` may have fewer.

    Attributes:
        search: For separate groups in the pooled data.
        design: How the two instances were made, as a sentence.
        halves: Which of the measured objects each instance has.
        clause: Ends the answer, where the independent units were not given but found.
        profiles: The pooled table as it was analysed; None for a graph.
        marks: Where the profiles are main directions, the names and sparse values of the columns behind them.
        scaling: The columns that new rows need, and what takes those to the first columns of `profiles`.
        picture: The user's own places of the objects on a page.
    """

    names: list[str]
    measured: Ints
    pair: tuple[Instance, Instance]
    pooled: Instance
    search: Search
    design: str
    halves: tuple[Ints, Ints]
    unit: str = "object"
    clause: str = ""
    profiles: pd.DataFrame | None = None
    marks: tuple[list[str], Any] | None = None
    scaling: tuple[list[str], Callable[[Any], Floats]] | None = None
    picture: Floats | None = None
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def is_graph(self) -> bool:
        return isinstance(self.pooled, Network)

    @property
    def is_sampled(self) -> bool:
        """Whether the instances are two samples of the objects, and not two measurements of each."""
        return not np.array_equal(*self.halves)

    @property
    def method(self) -> str:
        return f"{self.design} The independent unit is the {self.unit}."

    def partition(self, cost: str, k: int, most: int, steps: int | None, seed: int) -> Floats:
        """Memberships of k clusters in the pooled data, after so many `steps` of annealing. None if k had no curve."""
        pooled = self.pooled.cost(cost)
        starts = nested_partitions(pooled.points, most, np.random.default_rng(seed))
        if k not in starts or steps is None:
            raise InputError(f"Too few objects differ to make {k} clusters. Ask for fewer.")
        return largest_first(annealed(MeanField.start(pooled, starts[k]), steps).q.T)


def components_frame(points: Features) -> pd.DataFrame:
    """The `profiles` of objects that are known only by their places in their main directions."""
    return pd.DataFrame(points.restored()).rename(columns=lambda column: f"component {column + 1}")


def require_objects(count: int) -> None:
    if count < FEWEST_OBJECTS:
        raise InputError(
            f"Clusters need at least {FEWEST_OBJECTS} objects with data in both halves or tables, not {count}. "
            "Give more, or pass --transpose if the objects are the columns."
        )


@dataclass(frozen=True, eq=False)
class Design:
    """`units` numbers each row's subject, and `batches` its batch. Starts use so many main `directions`."""

    directions: int
    seed: int
    scale: str | None = None
    split: str | None = None
    units: Ints | None = None
    batches: Ints | None = None

    @property
    def independence(self) -> float:
        """How many independent units one row is worth."""
        return 1.0 if self.units is None else len(np.unique(self.units)) / len(self.units)

    def among(self, rows: Ints) -> Self:
        units, batches = (None if own is None else own[rows] for own in (self.units, self.batches))
        return replace(self, units=units, batches=batches)
