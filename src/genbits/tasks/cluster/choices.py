"""Chooses a table's scale and split where the user has not, and says what was chosen."""

from dataclasses import replace

import numpy as np

from genbits.spaces.partitions.geometry import centres_of
from genbits.spaces.partitions.groups import Groups
from genbits.spaces.partitions.points import Features
from genbits.tasks.cluster.measurements import Measurements
from genbits.tasks.cluster.problem import Design, Problem
from genbits.tasks.cluster.tables import from_tables

FEWEST_DEALT_COLUMNS = 8
"""Halves of fewer measure different things, more often than one thing twice."""
FEWEST_LEVELLED_COLUMNS = 5
"""Among fewer, the rows' mean explains half of the variance by chance."""


def posed(tables: Measurements, design: Design, *notes: str) -> tuple[Problem, Design]:
    """The problem, and the design with its choices made."""
    if tables.is_alone and (tables.unlike or tables.width < FEWEST_DEALT_COLUMNS) and design.split != "rows":
        outcome = "the rows were split" if design.split is None else "the bits may be too low"
        notes = (*notes, f"The columns are too few, or too different in kind, to split in half, so {outcome}.")
        design = replace(design, split=design.split or "rows")
    plain = replace(design, scale=design.scale or "none", split=design.split or "columns")
    problem = from_tables(tables, plain)
    if design.scale is None and tables.unlike:
        problem, plain, said = _standardised_or_not(tables, problem, plain)
        notes = (*notes, *said)
    return replace(problem, notes=(*problem.notes, *notes)), plain


def _standardised_or_not(tables: Measurements, raw: Problem, design: Design) -> tuple[Problem, Design, list[str]]:
    standard = replace(design, scale="columns")
    problem = from_tables(tables, standard)
    count, raw_count = problem.search.groups.count, raw.search.groups.count
    if count == 1 < raw_count:
        # Standardising hides groups that are the very reason for one column's spread.
        said = "The scale matters: groups show in the columns' own units, as here, but not with --scale columns."
        return raw, design, [said]
    notes = ["The columns' spreads differ widely, so each was standardised. --scale none keeps their units."]
    if raw_count != count:
        notes.append(f"The scale matters: in the columns' own units (--scale none), the count is {raw_count}.")
    return problem, standard, notes


def differ_in_level(pooled: Features, groups: Groups) -> bool:
    """Whether the rows' means explain most of how the objects differ, or nearly all of how their groups do."""

    def level_share(rows: np.ndarray, sizes: np.ndarray) -> float:
        return float(sizes @ rows.mean(1) ** 2 / ((sizes @ rows**2).mean() or 1))

    values, labels = pooled.values, groups.labels
    if values.shape[1] < FEWEST_LEVELLED_COLUMNS:
        return False
    by_group = groups.count > 1 and level_share(centres_of(values, labels), np.bincount(labels)) > 0.8
    return by_group or level_share(values, np.ones(len(values), np.float32)) > 0.5
