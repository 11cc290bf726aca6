"""From one table of objects, or two, to a problem."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from genbits.agreement import halves
from genbits.errors import InputError
from genbits.spaces.partitions.bends import bent_groups
from genbits.spaces.partitions.features import Features
from genbits.spaces.partitions.geometry import main_directions, neighbours
from genbits.spaces.partitions.measurements import Measurements
from genbits.spaces.partitions.problem import Problem, require_objects
from genbits.spaces.partitions.scaling import mean_table, rounding, scaled, spreads_of
from genbits.spaces.partitions.separation import DIRECTIONS, Groups, Separation
from genbits.spaces.partitions.space import Floats, Ints
from genbits.wording import counted, listed, percent

MOST_PAIRED_ROWS = 10_000
GUESSES = 5
"""At each missing cell, for the memberships."""


def from_tables(
    given: Measurements, split: str, scale: str, units: Ints | None, directions: int, rng: np.random.Generator
) -> Problem:
    """`split` applies to one table. `units` numbers the subject of each row, where a subject has several."""
    parts, notes = [table.to_numpy() for table in given.tables], list(given.notes)
    measured = np.flatnonzero(_has_cells(parts).any(0))
    require_objects(len(measured))
    parts, units = [part[measured] for part in parts], None if units is None else units[measured]
    columns = [name for table in given.tables for name in table.columns]
    if len(parts) == 2 and given.tables[0].columns.equals(given.tables[1].columns):
        columns, raw, whole = columns[: given.width], parts[0], mean_table(parts, scale)
    else:
        raw, whole = np.hstack(parts), np.hstack([scaled(part, scale) for part in parts])
        notes += ["The tables differ in their columns, so the pooled data has those of both."] * (len(parts) == 2)
    if missing := float(np.isnan(whole).mean()):
        notes.append(f"{percent(missing)} of the cells are empty. Each instance fills its own from like objects.")

    features_of = partial(Features.of, alike=scale != "columns", directions=directions, rng=rng)
    pooled, twins = features_of(whole, GUESSES), []
    if len(parts) == 1 and split == "rows":
        first, second = (replace(pooled[0], values=own) for own in _paired_rows(pooled[0].values, units, rng))
        design = "The rows were dealt into two samples, and each row was paired with its nearest in the other."
    else:
        sides, design = (parts, "The two instances are the two tables.") if len(parts) == 2 else _dealt(given, raw)
        both = np.logical_and(*_has_cells(sides))
        require_objects(int(both.sum()))
        if not both.all():
            notes.append(f"The bits leave out {counted(int((~both).sum()), 'object')} that one instance lacks.")
        first, second = (features_of(scaled(side[both], scale), 1)[0] for side in sides)
        if len(parts) == 2 or given.replicates is not None:
            twins = [own.values[both.cumsum() - 1] * both[:, None] for own in (first, second)]

    independence = (1 - missing) * (1 if units is None else len(np.unique(units)) / len(units))
    steps = rounding(raw) * (scale != "rows")
    if steps.any():
        steps *= pooled[0].values.std(0) / spreads_of(raw, 0)[0].clip(1e-300)
    find_groups = partial(_groups, [own.values for own in pooled], steps, twins, independence)
    profiles = pd.DataFrame(whole, columns=columns, copy=False)
    problem = Problem(given.names, measured, (first, second), pooled[0], find_groups, design)
    return replace(problem, profiles=profiles, roles=given.roles, notes=tuple(notes))


def _groups(
    versions: list[Floats], steps: Floats, twins: list[Floats], independence: float, rng: np.random.Generator
) -> Groups:
    # Whole numbers have a valley between every two values, so spread each over what it was rounded from.
    blur = (steps * (rng.random(versions[0].shape) - 0.5)).astype(np.float32) if steps.any() else 0
    basis = main_directions(versions[0], DIRECTIONS)
    versions = [(version + blur) @ basis for version in versions]
    if basis.shape[1] >= DIRECTIONS // 2:
        # Among many directions the last is noise. Each counts by how far it stands out from that.
        variances = versions[0].var(0).clip(1e-30)
        versions = [version * np.sqrt((1 - variances.min() / variances).clip(0.02)) for version in versions]
    return Separation(versions, twins, independence).groups(rng, bent_groups(versions[0], rng))


def _dealt(given: Measurements, values: Floats) -> tuple[list[Floats], str]:
    if given.width < 2:
        raise InputError("One column cannot be dealt into two. Pass --split rows.")
    second = (np.arange(given.width) if given.replicates is None else given.replicates) % 2 == 1
    what = "columns" if given.replicates is None else "replicates"
    one, other = (listed(given.tables[0].columns[side], 3) for side in (~second, second))
    return [values[:, ~second], values[:, second]], f"The two instances are alternate {what}: {one}, against {other}."


def _paired_rows(values: Floats, units: Ints | None, rng: np.random.Generator) -> list[Floats]:
    """Two samples have no object in common, so each row's nearest in the other sample stands in for it."""
    units = np.arange(len(values)) if units is None else np.unique(units, return_inverse=True)[1]
    first, second = (values[rng.permutation(rows)[:MOST_PAIRED_ROWS]] for rows in halves.deal(units, rng))
    return [first, second[neighbours(first, second, 1)[:, 0]]]


def _has_cells(tables: list[Floats]) -> Floats:
    """For each table, which rows are not empty."""
    return np.array([~np.isnan(table).all(1) for table in tables])
