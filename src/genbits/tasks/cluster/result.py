"""What `cluster` found. Everything here is an estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.arrays import Floats, Ints
from genbits.errors import require_choice, require_count
from genbits.results import Result
from genbits.spaces.partitions.groups import Groups
from genbits.tasks.cluster import prose
from genbits.tasks.cluster.markers import Marker
from genbits.tasks.cluster.problem import Problem

PLATEAU_BITS = 0.03
"""About what local optima move a capacity by."""


@dataclass(frozen=True, eq=False)
class ClusterResult(Result):
    """Two answers: how many separate groups there are, and how fine a partition repeats.

    Attributes:
        curves: For each cost and each k from 2, bits per object against beta.
        steps: For each of those, how many steps of annealing lead to its peak.
        chosen: The k of `fine_probabilities`, if the user chose one.
        standardised: The result for standardised rows, where the objects differ mainly in their mean level.
        alone: Each instance's own count of groups, where those do not repeat between the two. `clusters` is then 1.
        fine_probabilities: The finest partition that repeats, or the one of the `chosen` k.
        markers: What tells each group apart.
        colours: The known class of some objects, by their names.
    """

    _view = "cluster"

    problem: Problem
    groups: Groups
    curves: dict[str, dict[int, CapacityCurve]]
    steps: dict[tuple[str, int], int]
    seed: int
    chosen: int | None = None
    standardised: "ClusterResult | None" = None
    alone: tuple[int, ...] = ()
    fine_probabilities: pd.DataFrame = field(default_factory=pd.DataFrame)
    markers: list[list[Marker]] = field(default_factory=list)
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.problem.names

    @property
    def clusters(self) -> int:
        """The number of separate groups; 1 if none were found."""
        return self.groups.count

    @property
    def clusters_range(self) -> tuple[int, int]:
        """The fewest and the most groups that show in these data and in random samples of them."""
        return self.groups.count_range

    @property
    def overlapping(self) -> bool:
        """Whether the groups show although the objects do not thin out between them."""
        return self.groups.overlapping

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """Of each object's membership of each separate group. Groups are numbered from 0, largest first."""
        return self._named(self.groups.probabilities)

    @property
    def labels(self) -> Ints:
        """Each object's likeliest group, or -1 if it has no measurement at all."""
        return likeliest(self.probabilities)

    @cached_property
    def bits(self) -> pd.DataFrame:
        """The capacity in bits per object, with a row for each k and a column for each cost."""
        columns = {cost: {1: 0.0} | {k: c.capacity_bits for k, c in own.items()} for cost, own in self.curves.items()}
        return pd.DataFrame(columns).rename_axis("k")

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The costs, best first: their `capacity_bits`, and the smallest `k` that comes within an error of it."""
        rows = {}
        for cost, curves in self.curves.items():
            bits = self.bits[cost]
            error = curves[top].standard_error if (top := bits.idxmax()) > 1 else 0.0
            # The best of many tries on pure noise is a little above 0.
            repeats = bits.max() > max(3 * error, 0.01)
            k = int((bits >= bits.max() - min(max(error, PLATEAU_BITS), bits.max() / 4)).idxmax()) if repeats else 1
            rows[cost] = (bits.max(), error, k, curves[k].resolution if repeats else 0.0)
        table = pd.DataFrame(rows.values(), list(rows), ["capacity_bits", "standard_error", "k", "beta"])
        return table.iloc[np.argsort(-table["capacity_bits"].round(3), kind="stable")].rename_axis("cost")

    @property
    def capacity_bits_per_object(self) -> float:
        return float(self.ranking["capacity_bits"].iloc[0])

    @property
    def best_cost(self) -> str:
        return self.ranking.index[0]

    @property
    def finest(self) -> int:
        """The clusters of the finest partition that repeats. One blob, measured precisely, has many."""
        return int(self.ranking["k"].iloc[0])

    def partition(self, k: int, cost: str | None = None) -> pd.DataFrame:
        """Membership probabilities of k clusters in the pooled data, at the temperature where they repeat best.

        The cost is by default the best at that k. A cluster that ends up empty is left out.
        """
        require_count("k", k, 1, len(self.bits))
        cost = cost or self.bits.loc[k, self.ranking.index].idxmax()
        require_choice("cost", cost, self.curves)
        if k == 1:
            return self._named(Groups.one(len(self.problem.measured)).probabilities)
        return self._named(self.problem.partition(cost, k, len(self.bits), self.steps.get((cost, k)), self.seed))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per object: its group and its cluster in the fine partition, with their probabilities."""
        columns: dict[str, object] = {}
        for prefix, result in (("", self), ("standardised_", self.standardised)):
            for kind, shares in (("", result.probabilities), ("fine_", result.fine_probabilities)) if result else ():
                columns[f"{prefix}{kind}cluster"] = likeliest(shares)
                columns[f"{prefix}{kind}probability"] = shares.max(axis=1).to_numpy()
        each = {f"probability_{group}": shares.to_numpy() for group, shares in self.probabilities.items()}
        return pd.DataFrame(columns | (each if self.clusters > 1 else {}), self.probabilities.index)

    @property
    def shows_groups(self) -> bool:
        return self.clusters > 1 and self.chosen is None

    @property
    def shown(self) -> pd.DataFrame:
        """What summaries describe: the separate groups, or the fine partition if there are none or a k was chosen."""
        return self.probabilities if self.shows_groups else self.fine_probabilities

    answer = property(prose.answer)
    capacity_sentence = property(prose.capacity_sentence)
    cost_summary = prose.cost_summary
    cluster_summary = prose.cluster_summary
    _lines = prose.lines

    @property
    def method(self) -> str:
        return self.problem.method

    def to_frame(self) -> pd.DataFrame:
        """A row per object, as in `table`."""
        return self.table.reset_index()

    def _fields(self) -> dict[str, Any]:
        def memberships(probabilities: pd.DataFrame) -> dict[str, Any]:
            return {"labels": likeliest(probabilities), "probabilities": probabilities.round(6).fillna(0).to_numpy()}

        keys = ("clusters", "clusters_range", "capacity_bits_per_object", "best_cost", "finest", "names")
        costs = self.ranking.to_dict("index")
        fields = {
            "kind": "estimate",
            "objects": len(self.names),
            **{key: getattr(self, key) for key in keys},
            "overlapping": self.overlapping,
            "markers": self.markers,
            "clusters_alone": self.alone,
            "costs": {cost: row | {"bits_by_k": self.bits[cost].dropna()} for cost, row in costs.items()},
            **memberships(self.probabilities),
            "fine": {"clusters": self.fine_probabilities.shape[1], **memberships(self.fine_probabilities)},
            "design": self.problem.design,
            "unit": self.problem.unit,
        }
        if other := self.standardised:
            fields["standardised"] = {"answer": other.answer, **other._fields(), "notes": other.notes}
        return fields

    def _named(self, probabilities: Floats) -> pd.DataFrame:
        everyone = np.full((len(self.names), probabilities.shape[1]), np.nan)
        everyone[self.problem.measured] = probabilities
        return pd.DataFrame(everyone, pd.Index(self.names, name="object"))


def likeliest(probabilities: pd.DataFrame) -> Ints:
    shares = probabilities.to_numpy()
    return np.where(np.isnan(shares[:, 0]), -1, shares.argmax(1))
