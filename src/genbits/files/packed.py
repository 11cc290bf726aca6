"""The file inside a gzip, bzip2, xz or zip file."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from contextlib import AbstractContextManager
from pathlib import PurePath
from typing import IO, Any

from genbits.errors import InputError, refusing, require_bytes
from genbits.files import endings
from genbits.wording import listed, quoted

MOST_BYTES = 2_000_000_000
STREAMS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}

DAMAGE = (EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def from_stream(file: IO[bytes], kind: str) -> IO[bytes]:
    with _unpacking(kind):
        return within_limit(STREAMS[kind](file))


def from_zip(file: IO[bytes], wanted: str | None, notes: list[str]) -> tuple[str, IO[bytes]] | None:
    """The archive's one table or else the `wanted` one, with its name; or None if the archive is a workbook."""
    with _unpacking("zip"):
        archive = zipfile.ZipFile(file)
        paths = [PurePath(member.filename) for member in archive.infolist() if not member.is_dir()]
        if any(path.as_posix() in ("[Content_Types].xml", "META-INF/manifest.xml") for path in paths):
            _require_size(sum(member.file_size for member in archive.infolist()))
            return None
        paths = [path for path in paths if not any(part.startswith((".", "__MACOSX")) for part in path.parts)]
        tables = [path for path in paths if path.suffix.lower() in endings.TABLES] or paths
        if wanted and len(paths) > 1:
            tables = [path for path in paths if wanted in (path.as_posix(), path.name, path.stem)]
        if len(tables) != 1:
            raise InputError(
                f"The zip file holds {listed(path.as_posix() for path in paths) or 'nothing'}. "
                "Choose one table with --sheet, or unpack it."
            )
        name = tables[0].as_posix()
        if len(paths) > 1:
            notes.append(f"Read {quoted(name)} from the zip file. --sheet chooses another.")
        _require_size(archive.getinfo(name).file_size)
        return name, within_limit(archive.open(name))


def within_limit(stream: IO[bytes]) -> IO[bytes]:
    """All of a stream that does not say how long it is, in memory."""
    whole = io.BytesIO()
    while block := stream.read(2**24):
        _require_size(whole.tell() + len(block))
        whole.write(block)
    whole.seek(0)
    return whole


def _require_size(size: int) -> None:
    require_bytes(size, MOST_BYTES, "Unpacked, the file")


def _unpacking(kind: str) -> AbstractContextManager[None]:
    return refusing((OSError, *DAMAGE), f"This {kind} file is damaged, locked or cut short", "Fetch or pack it again.")
