"""From one table of objects, or two, to a problem."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genbits.agreement import halves
from genbits.agreement.objects import Objects, matched, places
from genbits.agreement.roles import DESIGN, REPEATS, describes_rows, words
from genbits.cells import key
from genbits.errors import InputError
from genbits.spaces.partitions.bends import bent_groups
from genbits.spaces.partitions.features import Features
from genbits.spaces.partitions.geometry import main_directions, neighbours
from genbits.spaces.partitions.missing import completions
from genbits.spaces.partitions.problem import Problem, require_objects
from genbits.spaces.partitions.separation import DIRECTIONS, Groups, Separation
from genbits.spaces.partitions.space import Floats, Ints
from genbits.wording import counted, listed

FEWEST_DEALT_COLUMNS = 8
MOST_PAIRED_ROWS = 10_000
_USUAL_REPLICATES = r"(?i)(?:(?<![a-z])rep(?:licate)?[ _.-]?|[ _.-]r)(\d+)"

Replicates = str | Mapping[str, object] | Sequence[object] | None


@dataclass(frozen=True, eq=False)
class Measurements:
    """One table, or two with their rows matched. `replicates` numbers the replicate of each column of one table."""

    names: list[str]
    tables: list[pd.DataFrame]
    replicates: Ints | None
    roles: dict[str, str]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, given: list[Objects], replicates: Replicates) -> Self:
        given, repeats = map(list, zip(*map(_without_design_rows, given), strict=True))
        first, notes = given[0], [note for one in given for note in one.notes]
        names, tables = first.names, [pd.DataFrame(one.values, columns=one.features, dtype=float) for one in given]
        codes = None
        if len(given) == 1:
            codes = _replicate_codes(first.features, repeats[0] if replicates is None else replicates)
        else:
            rows, more = matched(*given)
            extra = np.setdiff1d(np.arange(len(tables[1])), rows)
            names, notes = names + [given[1].names[row] for row in extra], notes + more
            tables = [tables[0].reindex(range(len(names))), tables[1].reindex([*rows, *extra])]
            columns = places(first.features, given[1].features)
            if len(columns) == tables[1].shape[1] and (columns >= 0).all():
                tables[1] = tables[1].iloc[:, columns].set_axis(first.features, axis=1)
            if tables[0].equals(tables[1].reset_index(drop=True)):
                raise InputError("The two tables are the same, so they show no noise. Give one, or two measurements.")
        roles = {name: role for one in given for name, role in one.roles.items()}
        return cls(names, tables, codes, roles, tuple(dict.fromkeys(notes)))

    @property
    def width(self) -> int:
        return min(table.shape[1] for table in self.tables)

    @property
    def unlike(self) -> bool:
        """Whether the columns' spreads differ so much that they must be in different units."""
        for table in self.tables:
            spreads = _spreads(table.to_numpy(), 0).ravel()
            low, middle, high = np.percentile(spreads[spreads > 0], [10, 50, 90]) if spreads.any() else (1, 1, 1)
            if (len(spreads) <= 40 and high > 4 * low) or spreads.max() > 30 * middle:
                return True
        return False

    def problem(self, split: str, scale: str, units: Ints | None, directions: int, rng: np.random.Generator) -> Problem:
        """`split` applies to one table. `units` numbers the subject of each row, where a subject has several."""
        parts, notes = [table.to_numpy() for table in self.tables], list(self.notes)
        measured = np.flatnonzero(np.any([~np.isnan(part).all(1) for part in parts], 0))
        require_objects(len(measured))
        parts, units = [part[measured] for part in parts], None if units is None else units[measured]
        paired = len(parts) == 2 and self.tables[0].columns.equals(self.tables[1].columns)
        features = list(self.tables[0].columns) if paired else [name for table in self.tables for name in table.columns]
        whole = _pooled(parts, scale) if paired else np.hstack([_scaled(part, scale) for part in parts])
        if len(parts) == 2 and not paired:
            notes.append("The tables differ in their columns, so the pooled data has those of both.")
        if share := np.isnan(whole).mean():
            notes.append(f"{share:.1%} of the cells are empty. Each instance fills its own from its likest objects.")

        def features_of(values: Floats, count: int = 1) -> list[Features]:
            means = _means(values, 0)
            centred = values - means
            size = np.abs(np.nan_to_num(centred)).max() or 1
            versions = completions((centred / size).astype(np.float32), count, rng)
            return [Features(own, means[0] / size, scale != "columns", directions) for own in versions]

        pooled, twins = features_of(whole, 5), []
        if len(parts) == 1 and split == "rows":
            one, other = (replace(pooled[0], values=own) for own in _paired_rows(pooled[0].values, units, rng))
            design = "The rows were dealt into two samples, and each row was paired with its nearest in the other."
        else:
            sides, design = (
                (parts, "The two instances are the two tables.") if len(parts) == 2 else self._dealt(parts[0])
            )
            both = np.array([~np.isnan(side).all(1) for side in sides]).all(0)
            require_objects(int(both.sum()))
            if not both.all():
                notes.append(f"The bits leave out {counted(int((~both).sum()), 'object')} that one instance lacks.")
            (one,), (other,) = (features_of(_scaled(side[both], scale)) for side in sides)
            if len(parts) == 2 or self.replicates is not None:
                twins = [np.zeros((len(both), own.values.shape[1]), np.float32) for own in (one, other)]
                twins[0][both], twins[1][both] = one.values, other.values

        def find_groups(rng: np.random.Generator) -> Groups:
            blur = np.zeros(1, np.float32)
            if scale != "rows" and (steps := np.hstack([_rounding(part) for part in parts[: 2 - paired]])).any():
                # Whole numbers have a valley between every two values, so spread each over what it was rounded from.
                ratios = pooled[0].values.std(0) / _spreads(np.mean(parts, 0) if paired else np.hstack(parts), 0).clip(
                    1e-300
                )
                blur = (steps * ratios * (rng.random(whole.shape) - 0.5)).astype(np.float32)
            basis = main_directions(pooled[0].values, DIRECTIONS)
            independence = (1 - share) * (1 if units is None else len(np.unique(units)) / len(units))
            versions = [(own.values + blur) @ basis for own in pooled]
            return Separation(versions, twins, independence).groups(rng, bent_groups(versions[0], rng))

        profiles = pd.DataFrame(whole, columns=features, copy=False)
        return Problem(
            self.names,
            measured,
            (one, other),
            pooled[0],
            find_groups,
            design,
            "object",
            profiles,
            self.roles,
            (*notes,),
        )

    def _dealt(self, values: Floats) -> tuple[list[Floats], str]:
        if self.width < 2:
            raise InputError("One column cannot be dealt into two. Pass --split rows.")
        second = (np.arange(self.width) if self.replicates is None else self.replicates) % 2 == 1
        what = "columns" if self.replicates is None else "replicates"
        one, other = (listed(self.tables[0].columns[side], 3) for side in (~second, second))
        return [
            values[:, ~second],
            values[:, second],
        ], f"The two instances are alternate {what}: {one}, against {other}."


def _without_design_rows(table: Objects) -> tuple[Objects, list[object] | None]:
    """A table on its side may have rows such as `time` and `replicate`. Also gives the latter's cells."""
    if not table.named or len(table.features) < 8:
        return table, None
    design = [
        row
        for row, name in enumerate(table.names)
        if not re.search(r"\d", name) and words(name)[0] in DESIGN and describes_rows(name, table.values[row])
    ]
    if not design:
        return table, None
    repeats = next((table.values[row].tolist() for row in design if words(table.names[row])[0] in REPEATS), None)
    note = f"Not objects, as they describe the columns: {listed(table.names[row] for row in design)}."
    names = np.delete(np.array(table.names, object), design).tolist()
    return replace(table, names=names, values=np.delete(table.values, design, 0), notes=(*table.notes, note)), repeats


def _replicate_codes(features: list[str], replicates: Replicates) -> Ints | None:
    labels: list[object]
    if replicates is None or isinstance(replicates, str):
        try:
            pattern = re.compile(replicates or _USUAL_REPLICATES)
        except re.error as error:
            raise InputError(f"--replicates is no regular expression ({error}). Try one like 'rep(\\d+)'.") from None
        labels = [match and match[min(pattern.groups, 1)] for match in map(pattern.search, features)]
    elif isinstance(replicates, Mapping | pd.Series):
        known = {key(name): label for name, label in replicates.items()}
        labels = [known.get(key(name)) for name in features]
    elif len(labels := list(replicates)) != len(features):
        raise InputError(f"Give one replicate for each of the {len(features):,} columns, not {len(labels):,}.")
    unnamed = [name for name, label in zip(features, labels, strict=True) if label is None]
    codes = pd.factorize(np.array([key(label) for label in labels], object))[0]
    if not unnamed and codes.any():
        return codes
    if replicates is None:
        return None
    cause = f"No replicate is named for {listed(unnamed)}" if unnamed else "All columns are of one replicate"
    raise InputError(f"{cause}. Change --replicates or the sample sheet, or --drop those columns.")


def _paired_rows(values: Floats, units: Ints | None, rng: np.random.Generator) -> list[Floats]:
    """Two samples have no object in common, so each row's nearest in the other sample stands in for it."""
    units = np.arange(len(values)) if units is None else np.unique(units, return_inverse=True)[1]
    first, second = (values[rng.permutation(rows)[:MOST_PAIRED_ROWS]] for rows in halves.deal(units, rng))
    return [first, second[neighbours(first, second, 1)[:, 0]]]


def _pooled(pair: list[Floats], scale: str) -> Floats:
    """The mean of two tables, or the one that has the cell. A table's own offset must not mark the cells it lacks."""
    pair = [_scaled(part, "none" if scale == "rows" else scale) for part in pair]
    half_gap = _means(pair[1] - pair[0], 0) / 2
    first, second = pair[0] + half_gap, pair[1] - half_gap
    mean = np.where(np.isnan(first), second, np.where(np.isnan(second), first, (first + second) / 2))
    return _scaled(mean, scale)


def _scaled(values: Floats, scale: str) -> Floats:
    if scale == "none":
        return values
    axis = int(scale == "rows")
    if axis and values.shape[1] < 3:
        raise InputError("--scale rows needs at least 3 columns in each instance. Leave it out, or pass --split rows.")
    means, spreads = _means(values, axis), _spreads(values, axis)
    return (values - means) / np.where(spreads > 1e-12 * np.abs(means), spreads, np.inf)


def _means(values: Floats, axis: int) -> Floats:
    """Of the known cells, and 0 where there are none."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis, keepdims=True) / known.sum(axis, keepdims=True).clip(1)


def _spreads(values: Floats, axis: int) -> Floats:
    offsets = values - _means(values, axis)
    size = np.fmax.reduce(np.abs(offsets), axis, keepdims=True, initial=1e-300)
    return size * np.sqrt(_means((offsets / size) ** 2, axis))


def _rounding(values: Floats) -> Floats:
    """The unit that each column was rounded to, if that is 1, 0.1 or 0.01; 0 for a constant column."""
    top, steps = np.nan_to_num(values[:2000]), np.zeros(values.shape[1])
    for step in (0.01, 0.1, 1):
        steps[(np.abs(top / step - np.round(top / step)) < 1e-4).all(0)] = step
    return steps * (np.fmax.reduce(values, 0) - np.fmin.reduce(values, 0) > steps / 2)
