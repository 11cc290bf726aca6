"""What the user passes as X, made into a tidy DataFrame or an array of numbers."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from genbits.errors import InputError
from genbits.tables.cells import refuse_nested
from genbits.tables.names import Names, are_positions
from genbits.tables.spellings import Spelling
from genbits.tables.table import Table, as_table
from genbits.wording import counted, listed, quoted

Rows: TypeAlias = pd.DataFrame | NDArray[Any]

MOST_VALUES = 2_000_000_000


def as_rows(X: Any) -> Rows:
    """The rows that a model learns from. A DataFrame's text is read as a file's is."""
    table = as_input(X)
    if table.is_frame:
        refuse_nested(table.cells)
    return table.data


def as_input(X: Any) -> Table:
    """A table, or a dense array of numbers."""
    table = as_table(X)
    if table.is_frame:
        return table
    from sklearn.utils import check_array  # Slow to load, and tables do without.

    if sparse.issparse(array := table.cells):
        require_room(array.shape[0], math.prod(array.shape[1:]))
        array = array.toarray()
    try:
        array = check_array(array, dtype=None, ensure_all_finite=False, allow_nd=True, ensure_min_samples=0)
    except ValueError as error:
        cause = re.sub(r"(?s):\narray=.*\.\n|\n.*", ". ", str(error))
        raise InputError(f"X must have a row for each example. {cause}") from None
    if array.dtype.kind in "biuf":
        return replace(table, cells=array)
    if array.ndim != 2:
        raise InputError("An array with more than two axes must hold numbers. Convert it with astype(float).")
    return as_table(pd.DataFrame(array).infer_objects())


def rows_for(X: Any, fitted: Sequence[str], known: Mapping[str, Spelling]) -> Rows:
    """Further rows for a model that was `fitted` on those columns. Only the `known` ones are read, each as it was."""
    table = as_input(X)
    has_percent = any(spelling.unit == "%" for spelling in known.values())
    if not table.is_frame and not (has_percent and table.cells.ndim == 2):
        return table.cells
    table = table if table.is_frame else as_table(pd.DataFrame(table.cells))
    positions = positions_by_name(table.cells, fitted, list(known))
    if positions is None:
        require_width(table.cells.shape[1], len(fitted))
        positions = pd.Index(fitted).get_indexer(list(known))
    names = table.cells.columns[positions]
    refuse_nested(table.cells[names])
    return table.read_as(dict(zip(names, known.values(), strict=True)))


def take(rows: Rows, positions: NDArray[np.intp]) -> Rows:
    return rows.iloc[positions] if isinstance(rows, pd.DataFrame) else rows[positions]


def all_numbers(rows: Rows) -> bool:
    return not isinstance(rows, pd.DataFrame) or all(dtype.kind in "biuf" for dtype in rows.dtypes)


def names_of(rows: Rows) -> tuple[str, ...]:
    return tuple(rows.columns) if isinstance(rows, pd.DataFrame) else ()


def positions_by_name(rows: Rows, fitted: Sequence[str], needed: Sequence[str]) -> list[int] | None:
    """Where the needed columns are, or None if the columns can only be taken in their fitted order."""
    given = names_of(rows)
    if not (given and fitted):
        return None
    header = Names(given)
    if (are_positions(given) or are_positions(fitted)) and not all(name in header for name in needed):
        return None
    return [header.position(name, "the model needs it") for name in needed]


def as_numbers(rows: Rows, names: tuple[str, ...]) -> NDArray[Any]:
    if isinstance(rows, pd.DataFrame):
        if (positions := positions_by_name(rows, names, names)) is not None:
            rows = rows.iloc[:, positions]
        if text := [name for name, dtype in rows.dtypes.items() if dtype.kind not in "biuf"]:
            raise InputError(f"This encoder takes numbers alone, but {listed(text)} hold other things. Drop them.")
        whole = all(dtype.kind in "iu" for dtype in rows.dtypes) and not rows.isna().any(axis=None)
        rows = rows.to_numpy(np.int64) if whole else rows.to_numpy(np.float32, na_value=np.nan)
    if rows.dtype.kind == "f" and not np.isfinite(rows).all():
        raise InputError("The data hold NaN or infinity, which only the encoder mlp can take. Fill those values in.")
    return rows


def as_images(array: NDArray[Any], shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """As (rows, height, width, channels). `shape` is the one that a model takes."""
    if array.ndim == 2 and (side := math.isqrt(array.shape[1])) ** 2 == array.shape[1]:
        array = array.reshape(len(array), side, side)
    if array.ndim not in (3, 4):
        raise InputError(
            f"Rows of shape {array.shape[1:]} are not images. Give (rows, height, width), with or without "
            "channels, or leave out the encoder."
        )
    if array.ndim == 3:
        array = array[..., None]
    elif array.shape[3] > array.shape[1]:
        array = array.transpose(0, 2, 3, 1)
    if shape is not None and array.shape[1:] != shape:
        raise InputError(
            f"The model takes images of height, width and channels {shape}, not {array.shape[1:]}. "
            "Resize them to match."
        )
    return array


def describe_strays(strays: pd.Series, role: str) -> str:
    place = f"{strays.index.name or 'index'} {strays.index[0]}"
    return (
        f"Column {quoted(strays.name)} holds {role}s, but has {counted(len(strays), 'cell')} "
        f"of another kind, such as {quoted(strays.iloc[0])} at {place}."
    )


def require_room(rows: int, width: int) -> None:
    if rows * width > MOST_VALUES:
        raise InputError(
            f"{rows:,} rows of {width:,} inputs are past the limit of {MOST_VALUES:,} values. "
            "Use fewer rows or columns, or smaller images."
        )


def require_width(given: int, expected: int) -> None:
    if given != expected:
        raise InputError(
            f"X has {given} features, but BottleneckClassifier is expecting {expected} features as input. "
            "Give the columns that it was fitted on."
        )
