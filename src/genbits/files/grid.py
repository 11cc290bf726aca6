"""From a file in any format to a table with named columns, whose cells are as they were typed."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import pandas as pd

from genbits.errors import InputError, SizeLimit, require_bytes
from genbits.files import endings, packed
from genbits.files.formats import format_of
from genbits.files.header import column_names
from genbits.tables.options import Location

LIMIT = SizeLimit(rows=50_000_000, columns=1_000_000, cells=1_000_000_000)


@dataclass(frozen=True)
class Grid:
    """A file's table, indexed by the file's own row numbers.

    From text and workbooks every cell is text, with "" for an empty one. Typed formats keep their dtypes.
    """

    cells: pd.DataFrame
    separator: str = ""
    notes: tuple[str, ...] = ()


def is_table(path: Location) -> bool:
    """Whether this is to be read as a table, and not as a folder of images or NumPy's arrays."""
    path = Path(path)
    return bool(_parquet_parts(path)) if path.is_dir() else path.suffix.lower() not in endings.ARRAYS


def read_grid(
    path: Location,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    limit: SizeLimit = LIMIT,
) -> Grid:
    """The path "-" is standard input. `header` says whether the table has one, where the file leaves that unclear."""
    path, notes = Path(os.path.expanduser(path)), list[str]()
    if path.is_dir():
        from genbits.files.columnar import read_parts

        if not (parts := _parquet_parts(path)):
            raise InputError("This is a folder, but not of Parquet files. Give a table.")
        return Grid(_numbered(read_parts(path, parts, limit, notes)), "", tuple(notes))
    with _opened(path) as outer:
        kind, file = _unpacked(path.name, outer, sheet, notes)
        if kind == "text":
            from genbits.files.delimited import read_delimited

            cells, separator = read_delimited(file, encoding, _one_character(separator), header, limit, notes)
            return Grid(cells, separator, tuple(notes))
        if kind == "workbook":
            from genbits.files.workbooks import read_sheet

            return Grid(read_sheet(file, sheet, header, limit, notes), "", tuple(notes))
        return Grid(_numbered(_typed(file, kind, encoding, limit, notes)), "", tuple(notes))


def _opened(path: Path) -> IO[bytes]:
    if str(path) == "-":
        return packed.within_limit(sys.stdin.buffer)
    if path.is_fifo():  # As a shell's <(command) gives.
        with path.open("rb") as pipe:
            return packed.within_limit(pipe)
    if not path.is_file():
        raise InputError("No such file. Check the path.")
    require_bytes(path.stat().st_size, packed.MOST_BYTES, "The file")
    return path.open("rb", buffering=0)  # A buffer would copy the whole text once more.


def _unpacked(name: str, file: IO[bytes], member: str | None, notes: list[str]) -> tuple[str, IO[bytes]]:
    """The format, and the file itself or the one that is packed in it."""
    kind = _kind(name, file)
    if kind in packed.STREAMS:
        file = packed.from_stream(file, kind)
        kind = _kind(name := PurePath(name).stem, file)
    elif kind == "zip" and (inner := packed.from_zip(file, member, notes)):
        name, file = inner
        kind = _kind(name, file)
    if kind in packed.STREAMS or (kind == "zip" and packed.from_zip(file, member, [])):
        raise InputError("This file is packed twice. Unpack it first.")
    file.seek(0)
    return "workbook" if kind == "zip" else kind, file


def _kind(name: str, file: IO[bytes]) -> str:
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    return format_of(name, start).name


def _one_character(separator: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and not re.fullmatch(r"[\t !#-&(-/:-@\[-`{-~]", separator):
        raise InputError(f"--separator must be one sign such as ';', or tab or space, not {separator!r}.")
    return separator


def _typed(file: IO[bytes], kind: str, encoding: str | None, limit: SizeLimit, notes: list[str]) -> pd.DataFrame:
    from genbits.files import columnar, json_tables, preflib, statistical

    if kind == "JSON":
        frame = json_tables.read_json(file, encoding, limit, notes)
    elif kind == "PrefLib":
        frame = preflib.read_orders(file, encoding)
    elif kind in statistical.READERS:
        frame = statistical.read_statistical(file, kind, encoding, limit)
    else:
        frame = (columnar.read_parquet if kind == "Parquet" else columnar.read_feather)(file, limit)
    limit.require(*frame.shape)
    return frame


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """An index becomes the first columns, unless it has no name and only numbers the rows."""
    if frame.empty:
        raise InputError("The table has no rows. Add rows.")
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    kept = [
        level for level in levels if (level.name not in frame.columns if level.name else level.dtype.kind not in "iu")
    ]
    labels = [*(level.name or "" for level in kept), *frame.columns]
    names = [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels]
    if kept:
        frame = pd.concat([*map(pd.Series, kept), frame.reset_index(drop=True)], axis=1)
    return frame.set_axis(column_names(names), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _parquet_parts(folder: Path) -> list[Path]:
    """In order, with part-2 before part-10. A folder that has images has none."""
    parts = []
    for path in folder.rglob("*"):
        if any(name.startswith((".", "_")) and "=" not in name for name in path.relative_to(folder).parts):
            continue  # Spark's markers and unfinished parts.
        if path.suffix.lower() in endings.IMAGES:
            return []
        if path.suffix.lower() in endings.PARQUET and path.is_file():
            parts.append(path)
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
