"""Parquet and Feather files, and folders of Parquet parts."""

import re
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from genbits.errors import InputError, SizeLimit, refusing, require_bytes
from genbits.wording import counted, listed, quoted

MOST_UNPACKED_BYTES = 8_000_000_000
_DAMAGE = (pa.ArrowException, OSError)


def read_parquet(file: IO[bytes], limit: SizeLimit) -> pd.DataFrame:
    with refusing(_DAMAGE, "This is no readable Parquet file"):
        whole = parquet.ParquetFile(file)
        _require_size([whole.metadata], limit)
        return _frame(whole.read())


def read_parts(folder: Path, parts: list[Path], limit: SizeLimit, notes: list[str]) -> pd.DataFrame:
    """One table from all the parts. A subfolder such as year=2024 gives its parts a column."""
    if (folder / "_delta_log").exists():
        raise InputError("This is a Delta table, whose parts include deleted rows. Save it as plain Parquet.")
    names = [part.relative_to(folder).as_posix() for part in parts]
    frames: list[pd.DataFrame] = []
    with refusing(_DAMAGE, "The folder has a part that is no readable Parquet file"):
        _require_size(list(map(parquet.read_metadata, parts)), limit)
        for part, name in zip(parts, names, strict=True):
            frame = _frame(parquet.ParquetFile(part).read())
            for key, value in re.findall(r"([^/=]+)=([^/]*)/", name):
                frame[unquote(key)] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            if frames and (differing := frame.columns.symmetric_difference(frames[0].columns).tolist()):
                raise InputError(
                    f"Only one of the parts {quoted(names[0])} and {quoted(name)} has {listed(differing)}. "
                    "Give one file, or a folder with the parts of one table."
                )
            frames.append(frame)
    notes.append(f"Read {counted(len(parts), 'Parquet file')} as one table: {listed(names, 3)}.")
    return pd.concat([frame for frame in frames if len(frame)] or frames)


def read_feather(file: IO[bytes], limit: SizeLimit) -> pd.DataFrame:
    """The file does not state its size, so it is read a batch at a time."""
    is_stream = file.read(6) != b"ARROW1"
    file.seek(0)
    with refusing(_DAMAGE, "This is no readable Feather file of version 2"):
        reader = pa.ipc.open_stream(file) if is_stream else pa.ipc.open_file(file)
        batches, rows, size = [], 0, 0
        for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
            limit.require(rows := rows + batch.num_rows, batch.num_columns)
            require_bytes(size := size + batch.nbytes, MOST_UNPACKED_BYTES, "Unpacked, the table")
            batches.append(batch)
        return _frame(pa.Table.from_batches(batches, reader.schema))


def _frame(table: pa.Table) -> pd.DataFrame:
    """Hive and Impala save text as bytes."""
    for position, column in enumerate(table.schema):
        if column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
            with suppress(pa.ArrowInvalid):
                table = table.set_column(position, column.name, table[position].cast(pa.large_string()))
    return table.to_pandas()


def _require_size(files: list[parquet.FileMetaData], limit: SizeLimit) -> None:
    limit.require(sum(about.num_rows for about in files), files[0].num_columns)
    groups = [about.row_group(group) for about in files for group in range(about.num_row_groups)]
    # A list counts by its items.
    values = sum(group.column(j).num_values for group in groups for j in range(group.num_columns))
    size = max(8 * values, sum(group.total_byte_size for group in groups))
    require_bytes(size, MOST_UNPACKED_BYTES, "Unpacked, the table")
