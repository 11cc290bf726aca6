"""The files that a command compares, the table that annotates them, and the table it writes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genbits.errors import InputError
from genbits.files.arrays import read_array
from genbits.files.csv_text import csv_text
from genbits.files.matrices import is_matrix_file, read_matrix
from genbits.files.tables import naming, open_table
from genbits.tables.cells import as_text
from genbits.tables.labels import require_groups
from genbits.tables.names import Names
from genbits.tables.options import Location, TableOptions
from genbits.tables.selection import groups_by_name
from genbits.tables.table import Table, is_independent


def read_instances(
    paths: list[Path],
    options: TableOptions,
    group: str | None,
    colour: str | None,
    matrices: bool = False,
    **of_first: str | None,
) -> list[Table]:
    """Tables or NumPy arrays. --annotations gives the `group` if only that is named, and otherwise the colours.

    Annotated `matrices` are read if asked. `of_first` names the columns that have other roles in the first file.
    """
    special = {"group": group, "colour": colour if options.annotations is None else None}
    by_row = options if group and not colour else replace(options, annotations=None)
    first, later = ({role: name for role, name in own.items() if name} for own in (special | of_first, special))
    return [
        (read_matrix if is_matrix_file(path, matrices) else _read)(path, by_row, later if index else first)
        for index, path in enumerate(paths)
    ]


def read_labels(path: Location, column: str) -> dict[str, object] | None:
    """An annotations file's column, by the names in its first one. None if it has no such column."""
    cells = open_table(path, TableOptions()).cells
    if column not in (names := Names(cells.columns)):
        return None
    return dict(zip(map(as_text, cells.iloc[:, 0]), cells[names.find(column, "given as --labels")], strict=True))


def read_colours(
    first: Table, annotations: Location | None, colour: str | None, names: Sequence[str]
) -> dict[str, str]:
    """The known kind of each object or vertex: from the first table's own column, or else from the annotations."""
    if (own := first.special.get("colour")) is None:
        return read_groups(annotations, colour, names) if annotations and not first.options.annotations else {}
    if len(own) > len(names):
        raise InputError("--colour needs a row for each object. Give such a table with --annotations.")
    return {
        name: group
        for name, cell in zip(names, own.astype(object).fillna(""), strict=False)
        if (group := as_text(cell))
    }


def read_groups(path: Location, column: str | None, names: Sequence[str]) -> dict[str, str]:
    table = open_table(path, TableOptions(), {"colour": column} if column else None)
    with naming(path):
        return groups_by_name(table, names)


def frame_csv(frame: pd.DataFrame) -> str:
    cells = frame.astype(object)
    return csv_text(list(cells.columns), cells.where(cells.notna(), "").to_numpy().tolist())


def _read(path: Path, options: TableOptions, special: dict[str, str]) -> Table:
    if path.suffix.lower() not in (".npy", ".npz"):
        table = open_table(path, options, special)
        with naming(path):
            require_groups(table)
        return table
    with naming(path):
        independent = is_independent(special.get("group"))
        if len(special) > independent or replace(options, transpose=False) != TableOptions():
            raise InputError("An array has no named columns, so their options do not apply. Leave them out.")
        array = read_array(path)
        return Table(array.T if options.transpose else array, independent=independent)
