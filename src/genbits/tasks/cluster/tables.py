"""From one table of objects, or two, to a problem."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.partitions.batches import without_batches
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.scaling import mean_table, scaled, scaling
from genbits.tasks.cluster.measurements import Measurements
from genbits.tasks.cluster.problem import Design, Problem, require_objects
from genbits.tasks.cluster.splits import SAMPLED_ROWS, dealt_columns, sampled_rows
from genbits.tasks.cluster.table_search import TableSearch
from genbits.tasks.cluster.ties import Ties, unrounded
from genbits.wording import counted, percent

GUESSES = 5
"""At each missing cell, for the memberships."""


def from_tables(given: Measurements, design: Design) -> Problem:
    """The `design` has a scale, and for one table a split."""
    parts = [table.to_numpy() for table in given.tables]
    measured = np.flatnonzero(_has_cells(parts).any(0))
    require_objects(len(measured))
    table = _Pooled(given, [part[measured] for part in parts], design.among(measured))
    rng, twins, notes = np.random.default_rng(design.seed), [], [*given.notes, *table.notes()]
    if len(parts) == 1 and design.split == "rows":
        (pair, halves), method = sampled_rows(table.versions[0], table.units, rng), SAMPLED_ROWS
    else:
        sides, method = table.sides(rng)
        both = np.logical_and(*_has_cells(sides))
        require_objects(len(shared := np.flatnonzero(both)))
        if not both.all():
            notes.append(f"The bits leave out {counted(int((~both).sum()), 'object')} that one half or table lacks.")
        first, second = (table.features(scaled(side[shared], table.scale), 1, shared)[0] for side in sides)
        pair, halves = (first, second), (shared, shared)
        if len(parts) == 2 or given.replicates is not None:
            twins = [own.values[both.cumsum() - 1] * both[:, None] for own in pair]
    return Problem(
        given.names,
        measured,
        pair,
        table.versions[0],
        table.search(twins),
        method,
        halves,
        profiles=table.profiles(),
        scaling=(list(given.tables[0].columns), scaling(table.parts[0], table.scale)),
        roles=given.roles,
        notes=tuple(notes),
    )


@dataclass(frozen=True, eq=False)
class _Pooled:
    """The `parts` are the one or two tables, without their empty rows."""

    given: Measurements
    parts: list[Floats]
    design: Design

    @property
    def scale(self) -> str:
        return self.design.scale or "none"

    @cached_property
    def whole(self) -> Floats:
        return self._joined(self.parts)

    @cached_property
    def versions(self) -> list[Features]:
        return self.features(self.whole, GUESSES)

    @cached_property
    def ties(self) -> Ties:
        return Ties.of(self.parts)

    @property
    def units(self) -> Ints | None:
        """What stays in one instance: a subject's rows, or else a row's copies."""
        return self.ties.sets if self.ties.are_copies and self.design.units is None else self.design.units

    @cached_property
    def missing(self) -> float:
        return float(np.isnan(self.whole).mean())

    def features(self, values: Floats, guesses: int, rows: Ints | slice = slice(None)) -> list[Features]:
        """Of the values of these `rows`, filled in and without the shifts between batches."""
        alike, batches = self.scale != "columns", self.design.batches
        versions = Features.of(values, guesses, alike, self.design.directions, np.random.default_rng(len(values)))
        if batches is None:
            return versions
        shifts = without_batches(versions[0].values, batches[rows]) - versions[0].values
        return [replace(own, values=own.values + shifts) for own in versions]

    def sides(self, rng: np.random.Generator) -> tuple[list[Floats], str]:
        if len(self.parts) == 2:
            return self.parts, "The bits compare the two tables."
        return dealt_columns(self.given, self.parts[0], rng)

    def profiles(self) -> pd.DataFrame:
        tables = self.given.tables[:1] if self.given.share_columns else self.given.tables
        values = self.whole if self.design.batches is None else self.versions[0].restored()
        return pd.DataFrame(values, columns=[name for table in tables for name in table.columns], copy=False)

    def search(self, twins: list[Floats]) -> TableSearch:
        rows = self.ties.rows
        versions = self._unrounded() if any(map(np.any, self.ties.coarse)) else self.versions
        worth = 1 / self.ties.pastings if self.design.units is None else self.design.among(rows).independence
        taken = rows if self.ties.are_copies else slice(None)
        searched = [own.values[taken] for own in versions], [twin[taken] for twin in twins]
        # A filled cell tells nothing new, and makes its donor count twice.
        return TableSearch(*searched, (1 - self.missing) ** 2 * worth, rows, self.ties.sets)

    def notes(self) -> list[str]:
        notes = self.ties.notes([list(table.columns) for table in self.given.tables])
        if len(self.parts) == 2 and not self.given.share_columns:
            notes.append("The tables differ in their columns, so the pooled data has those of both.")
        if self.missing:
            notes.append(f"{percent(self.missing)} of the cells are empty. They are filled in from similar objects.")
        return notes

    def _unrounded(self) -> list[Features]:
        """Discrete data has a valley between every two values."""
        rng = np.random.default_rng(0)
        draws = [rng.random(part.shape, np.float32) for part in self.parts]
        # The mean of two draws would leave the valleys half open.
        draws = [draws[0], draws[0]] if self.given.share_columns else draws
        return self.features(self._joined(list(map(unrounded, self.parts, self.ties.coarse, draws))), GUESSES)

    def _joined(self, parts: list[Floats]) -> Floats:
        if self.given.share_columns:
            return mean_table(parts, self.scale)
        return np.hstack([scaled(part, self.scale) for part in parts])


def _has_cells(tables: list[Floats]) -> Mask:
    """For each table, which rows are not empty."""
    return np.array([~np.isnan(table).all(1) for table in tables])
