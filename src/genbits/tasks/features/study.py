"""The features, the target and the independent units of one table."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.cells import is_empty, to_numbers
from genbits.tables.groups import as_column, group_codes, unit_of
from genbits.tables.objects import Objects
from genbits.tables.table import Table, as_table, is_independent
from genbits.tasks.features.flags import with_flags
from genbits.tasks.subjects import repeated_subjects, without
from genbits.wording import counted, listed, percent

FEWEST_UNITS = 4


@dataclass(frozen=True, eq=False)
class Study:
    """`target` has numbers or the codes of classes. `assumed` ends the answer, if nobody named the `unit`."""

    names: list[str]
    values: Floats
    target: np.ndarray
    numeric: bool
    units: Ints
    unit: str
    assumed: str
    roles: dict[str, str]
    notes: list[str]

    @property
    def classes(self) -> Ints:
        return np.zeros(len(self.target), np.intp) if self.numeric else self.target

    @classmethod
    def of(cls, given: Table, y: ArrayLike, groups: Any, numeric: bool | None, every_column: bool) -> Self:
        given, y = given.split_off(y, "target")
        given, groups = given.split_off(groups, "group")
        table, assumed = _features(given, every_column), ""
        if groups is None and (found := repeated_subjects(given, table.features)):
            table = _features(without(given, found), every_column)
            table = replace(table, roles=table.roles | {found.name: "group"})
            groups, assumed = pd.Series(found.codes, name=found.name), found.clause
        values, notes = np.asarray(table.values, float), list(table.notes)
        if values.shape[1] < 2:
            raise InputError(
                "One feature leaves nothing to select. Give more, or pass --transpose if they are the rows."
            )
        target, numeric = _target(y, len(values), numeric, notes)
        units = _units(values, groups, notes)
        if missing := float(np.isnan(values).mean()):
            notes.append(
                f"{percent(missing)} of the cells are empty. For the selector, each half fills in its medians."
            )
        study = cls(table.features, values, target, numeric, units, unit_of(groups), assumed, table.roles, notes)
        study._require_halves()
        return study

    def _require_halves(self) -> None:
        sizes = np.sort([len(np.unique(self.units[self.classes == kind])) for kind in np.unique(self.classes)])
        if sizes[-2:].min() < FEWEST_UNITS or sizes.sum() < 2 * FEWEST_UNITS:
            raise InputError(
                f"Two halves need {2 * FEWEST_UNITS} independent rows or groups, with {FEWEST_UNITS} in each of two "
                f"classes{self.assumed}. Give more, or pass --transpose if the samples are the columns."
            )


def _features(given: Table, every_column: bool) -> Objects:
    given, notes = with_flags(given) if given.is_frame else (given, [])
    dense = as_table(given.cells.toarray()) if sparse.issparse(given.cells) else given
    table = Objects.of(dense, "feature", every_column)
    return replace(table, notes=(*notes, *table.notes))


def _target(y: ArrayLike, rows: int, numeric: bool | None, notes: list[str]) -> tuple[np.ndarray, bool]:
    """Numbers, or the classes' codes."""
    column = as_column(y, "y")
    if len(column) != rows:
        raise InputError(f"There are {rows:,} rows but {len(column):,} targets. Give one target a row.")
    if (blank := is_empty(column)).any():
        raise InputError(f"Row {int(blank.argmax()) + 1} has no target. Fill it in, or leave that row out.")
    if column.nunique() < 2:
        raise InputError("The target is the same in every row, so no feature can tell of it. Choose another --target.")
    numbers, codes = to_numbers(column), pd.factorize(column, sort=True)[0]
    classes, are_small = f"{codes.max() + 1:,} classes", np.median(np.bincount(codes)) < FEWEST_UNITS
    if numeric is None and np.isfinite(numbers).all():
        numeric = bool(are_small or (numbers % 1 > 0).any())
        if codes.max() > 1:
            reading = "a quantity" if numeric else f"{classes} in no order. If they are a quantity, pass --numeric"
            notes.append(f"The target's numbers were taken as {reading}.")
    if numeric and not np.isfinite(numbers).all():
        raise InputError(f"The target has {listed(column[~np.isfinite(numbers)], 1)}, which is no number. Correct it.")
    if not numeric and are_small:
        raise InputError(
            f"Most of the target's {classes} have under {FEWEST_UNITS} rows, too few to halve. "
            "Give more rows, or choose another --target."
        )
    return numbers if numeric else codes, bool(numeric)


def _units(values: Floats, groups: Any, notes: list[str]) -> Ints:
    units = np.arange(len(values)) if groups is None or is_independent(groups) else group_codes(groups, len(values))
    if groups is None and (values % 1 > 0).any():
        # Measurements with fractions do not coincide by chance, and a copy in the other half would repeat its noise.
        units = pd.factorize(np.array([row.tobytes() for row in values], object))[0]
        if copies := len(values) - int(units.max()) - 1:
            notes.append(f"Copies of another row stay in its half: {counted(copies, 'row')}.")
    return units
