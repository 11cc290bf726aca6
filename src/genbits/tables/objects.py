"""Tables with a row for each object, and how two measurements of those objects are matched."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.errors import InputError
from genbits.tables.cells import as_text, holds_numbers, is_empty, refuse_nested, strict_numbers
from genbits.tables.dates import looks_like_date
from genbits.tables.names import places
from genbits.tables.roles import Role, roles_of
from genbits.tables.table import Table
from genbits.wording import counted, listed, quoted

ABOUT_ROWS = "not used (describes the rows)"


@dataclass(frozen=True, eq=False)
class Objects:
    """`values` has NaN where a cell is missing. Unless `named`, the names only number the rows."""

    names: list[str]
    named: bool
    features: list[str]
    values: NDArray[np.floating]
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, role: str, every_column: bool = False, logits: bool = False) -> Self:
        """The columns of measurements get `role`, and with `every_column` so do all numbers. `logits` may be -inf."""
        if table.is_frame:
            objects = cls._of_frame(table, role, every_column)
        else:
            values = number_array(table.cells)
            values = values[:, None] if values.ndim == 1 else values
            rows, columns = (list(map(str, range(size))) for size in values.shape)
            objects = cls(rows, False, columns, values.astype(np.result_type(values, np.float32), copy=False))
        if (infinite := objects.values == np.inf if logits else np.isinf(objects.values)).any():
            raise InputError(f"{objects.first_of(infinite)} is infinite. Correct it, or remove that row.")
        return objects

    @classmethod
    def _of_frame(cls, table: Table, role: str, every_column: bool) -> Self:
        refuse_nested(table.cells)
        frame, kinds = table.data, roles_of(table.data)
        roles = {
            name: role if kind == "number" else _use(frame[name], kind, role, every_column)
            for name, kind in kinds.items()
        }
        names = table.special.get("id")
        # Shuffling or filtering a DataFrame leaves such an index, which a column of names outranks.
        if names is None or (names.dtype.kind in "iu" and names.name is None):
            rivals = [name for name in roles if roles[name] != role and _could_name(frame[name])]
            if rivals:
                best = min(rivals, key=lambda name: _unfitness(frame[name]))
                names, roles[best] = table.cells[best], "id"
        notes = []
        if left := [
            name for name in roles if roles[name] in (ABOUT_ROWS, "not used (id)") and holds_numbers(frame[name])
        ]:
            notes.append(
                f"Left out {listed(left)}, as describing the rows. To keep one, list the columns to use with --columns."
            )
        features = [name for name in roles if roles[name] == role]
        spelled = list(map(str, range(len(frame))) if names is None else map(as_text, names.tolist()))
        return cls(spelled, names is not None, features, strict_numbers(frame[features]), roles, tuple(notes))

    def first_of(self, cells: NDArray[np.bool_]) -> str:
        row, column = np.argwhere(cells)[0]
        name = quoted(self.names[row]) if self.named else f"{row + 1:,}"
        return f"Column {quoted(self.features[column]) if self.roles else column + 1} of row {name}"


def matched(first: Objects, second: Objects) -> tuple[Ints, list[str]]:
    """The second table's row for each row of the first, or -1; and notes on the matching."""
    sizes = len(first.names), len(second.names)
    # A DataFrame with the default index and a shuffled copy of it have the same names too.
    by_name = (first.named and second.named) or (first.named != second.named and set(first.names) == set(second.names))
    if not by_name or first.names == second.names:
        if sizes[0] != sizes[1]:
            raise InputError(
                f"The tables have {sizes[0]:,} and {sizes[1]:,} rows, and no names to match them by. "
                "Name the rows with --id, or pass --transpose if the objects are the columns."
            )
        note = "Only one table names its rows, so they were matched in order."
        return np.arange(sizes[0]), [note] * (not by_name and first.named != second.named)
    for table in (first, second):
        if (names := pd.Index(table.names)).has_duplicates:
            raise InputError(
                f"Several rows are named {listed(names[names.duplicated()].unique(), 3)}, so the tables cannot be "
                "matched. Give each row its own name, or choose another --id."
            )
    rows = places(first.names, second.names)
    rows[pd.Index(rows).duplicated()] = -1
    if (rows < 0).all():
        raise InputError(
            f"The tables have no row name in common: one has {listed(first.names, 2)}, the other "
            f"{listed(second.names, 2)}. Name them alike, or --drop the names to match the rows in order."
        )
    alone = (np.flatnonzero(rows < 0), np.setdiff1d(np.arange(sizes[1]), rows))
    return rows, [
        f"Only the {which} table has {counted(len(own), 'row')}: {listed(table.names[row] for row in own)}."
        for which, table, own in zip(("first", "second"), (first, second), alone, strict=True)
        if len(own)
    ]


def number_array(data: Any) -> NDArray[Any]:
    if hasattr(data, "detach"):  # A torch tensor, which may be on a GPU or in a type that NumPy lacks.
        data = data.detach().cpu()
        data = data.float() if data.element_size() < 4 else data
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("The rows differ in length. Give every row the same columns.") from None
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise InputError("An array must be a table or matrix of numbers. For names, pass a DataFrame.")
    return array


def _use(cells: pd.Series, kind: Role, role: str, every_column: bool) -> str:
    """For a column that is not plainly a number. One of numbers and some words is taken, and so refused for them."""
    if holds_numbers(cells) and (every_column or kind in ("category", "text")):
        return role
    if kind == "id":
        return "not used (id)"
    return ABOUT_ROWS if holds_numbers(cells) else "not used (not numbers)"


def _could_name(cells: pd.Series) -> bool:
    fractions = cells.dtype.kind == "f" and (cells % 1 > 0).any()
    return not fractions and cells[~is_empty(cells)].nunique() > 0.8 * len(cells)


def _unfitness(names: pd.Series) -> tuple[bool, bool]:
    """Dates that recur make poor names. So does a row counter, which two files have whatever their order."""
    return not names.is_unique and looks_like_date(names.iloc[0]), names.dtype.kind not in "OU"
