"""From one or two tables to the evidence about their items."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.orders.ballots import Ballots
from genbits.spaces.orders.comparisons import Comparisons
from genbits.spaces.orders.estimates import Estimates
from genbits.spaces.orders.scores import Scores
from genbits.tables.groups import group_codes
from genbits.tables.rankings.columns import MOST_RESULTS, Columns, require_results
from genbits.tables.rankings.options import RankingOptions
from genbits.tables.rankings.records import Estimated, Marks, Pairs, Records
from genbits.tables.rankings.summaries import on_other_scales
from genbits.tasks.rank.pooling import kind_of, pooled, read_each

Evidence = Comparisons | Ballots | Scores | Estimates
"""Each has the items' `scores`, high being best, with their `errors` and `posterior`; the `leagues` between which no
order is known; and the independent `units`, of which an item needs `fewest_units` among its `units_seen` not to be
provisional. `halves` and `margins_from` give the gaps between scores over their errors, in a part of the entries."""

_FEW_ITEMS, _MOST_TALLIED = 1000, 2 * 10**9
"""Among few items a ballot's pairs are only added up, which takes seconds for this many."""
_NO_NOISE = {
    "comparisons": "One comparison says nothing about its noise. Give more.",
    "ballots": "One ballot says nothing about how voters differ. Give more.",
    "scores": (
        "One column of scores says nothing about its noise. Name its standard errors with --error or its intervals "
        "with --interval; for shares or percentages, give the number of questions as --size; or add a second column "
        "or file."
    ),
    "groups": "All rows are in one group, which says nothing about other groups. Leave out --group, or give more.",
}


@dataclass(frozen=True)
class Reading:
    """`records` pool the `parts`, of which each table gives one. `positions` are their items among all.

    Attributes:
        rows: The row behind each entry of the evidence, counted through both tables.
        scale: What turns the evidence's scores into the user's numbers, and `sizes` its covariates into theirs.
        group: The name of the groups' column.
    """

    records: Records
    parts: list[Records]
    positions: list[Ints]
    tables: list[Columns]
    evidence: Evidence
    rows: Ints
    scale: float = 1.0
    sizes: dict[str, float] = field(default_factory=dict)
    group: str | None = None

    @property
    def kind(self) -> str:
        return kind_of(self.parts[0])

    @property
    def shared(self) -> Ints:
        """The items that every table has."""
        return np.intersect1d(self.positions[0], self.positions[-1])

    def cells(self, name: str) -> pd.Series:
        return pd.concat([table.frame[name] for table in self.tables])

    def grouped_by(self, name: str) -> "Reading":
        groups = group_codes(cells := self.cells(name), len(cells))  # A group that both tables have is one group.
        for table in self.tables:
            table.roles[name] = "group"
        return replace(self, group=name, **_weighed(self.records, groups))


def read(given: Sequence[Any], options: RankingOptions, groups: Any) -> Reading:
    parts, tables = read_each(given, options, groups)
    if parts[1:] and tables[0].frame.equals(tables[1].frame):
        tables[0].notes.append(
            "The two tables are the same, so the second says nothing about fresh data, and is left out."
        )
        parts, tables = parts[:1], tables[:1]
    records, positions = pooled(parts[0], parts[1]) if parts[1:] else (parts[0], [np.arange(len(parts[0].names))])
    if len(records.names) < 2:
        raise InputError("There are fewer than two items, so nothing to rank. Add more.")
    if isinstance(records, Marks) and tables[0].unit == "column" and not records.by_order:
        records = _on_one_scale(records, tables[0])
    reading = Reading(records, parts, positions, tables, **_weighed(records, None))
    if group := next((name for name, role in tables[0].roles.items() if role == "group"), None):
        if tables[0].unit in ("column", "game", "score"):
            raise InputError("Each row is an item, so the rows form no groups of results. Leave out --group.")
        reading = reading.grouped_by(group)
    evidence = reading.evidence
    if evidence.units < 2 or (isinstance(evidence, Scores) and evidence.units_seen.max() < 2):
        raise InputError(_NO_NOISE["groups" if group else reading.kind])
    return reading


def evidence_of(records: Records) -> Evidence:
    return _weighed(records, None)["evidence"]


def _weighed(records: Records, groups: Ints | None) -> dict[str, Any]:
    """The fields of a Reading that depend on each row's group."""
    items = len(records.names)
    if isinstance(records, Pairs):
        require_results(records.times.sum())
        sizes = {name: _size(values) for name, values in records.covariates.items()}
        covariates = np.reshape([records.covariates[name] / sizes[name] for name in sizes], (-1, len(records.rows)))
        own = None if groups is None else groups[records.rows]
        comparisons = Comparisons(items, records.left, records.right, records.outcomes, records.times, covariates, own)
        return {"evidence": comparisons, "rows": records.rows, "sizes": sizes}
    if isinstance(records, Estimated):
        size = _size(records.errors)
        estimates = Estimates(items, records.items, records.values / (records.sign * size), records.errors / size)
        return {"evidence": estimates, "rows": records.rows, "scale": records.sign * size}
    marks, occasions = _each_time(records)
    units = occasions if groups is None else groups[marks.rows]
    if marks.by_order:
        pairs = float(np.bincount(occasions) @ (np.bincount(occasions) - 1.0)) / 2
        require_results(pairs if items > _FEW_ITEMS else pairs * MOST_RESULTS / _MOST_TALLIED)
        return {
            "evidence": Ballots(items, marks.items, occasions, marks.sign * marks.values, units),
            "rows": marks.rows,
        }
    scale, weights = marks.sign * _size(marks.values), np.ones(len(units)) if marks.weights is None else marks.weights
    # One side's luck is the other's bad luck, which adds to the noise in the gap between them.
    inflation = 1 + 1 / (items - 1) if marks.zero_sum else 1
    scores = Scores(
        items, marks.items, occasions if marks.paired else None, marks.values / scale, units, weights, inflation
    )
    return {"evidence": scores, "rows": marks.rows, "scale": scale}


def _each_time(marks: Marks) -> tuple[Marks, Ints]:
    """An entry for each time, in the order of the occasions, of which each copy is one."""
    require_results(marks.times.sum())
    own = np.arange(len(marks.times)).repeat(marks.times)
    if not marks.paired:  # Sorted, so that the order of the rows changes no half.
        return marks.at(own[np.lexsort((marks.values[own], marks.items[own]))]), np.arange(len(own))
    copy = np.arange(len(own)) - (marks.times.cumsum() - marks.times)[own]
    occasions = np.unique(marks.occasions[own] * marks.times.max() + copy, return_inverse=True)[1]
    order = np.argsort(occasions, kind="stable")
    return marks.at(own[order]), occasions[order]


def _size(values: Floats) -> float:
    """A power of two near their typical size, so that dividing by it loses nothing, and squares do not overflow."""
    largest = np.abs(values).max()
    return float(2 ** np.round(np.log2(largest * np.sqrt(np.mean((values / largest) ** 2))))) if largest else 1.0


def _on_one_scale(marks: Marks, columns: Columns) -> Marks:
    by_column = pd.Series(marks.values).groupby(marks.occasions)
    if (
        not len(on_other_scales(np.maximum(by_column.max(), -by_column.min()).to_numpy()))
        or not by_column.std().min() > 0
    ):
        return marks
    columns.notes.append("The columns' scales differ widely, so each score is in standard deviations of its column.")
    columns.symbols.clear()
    return replace(marks, values=((marks.values - by_column.transform("mean")) / by_column.transform("std")).to_numpy())
