"""NumPy's .npz files."""

import math
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genbits.errors import InputError
from genbits.wording import listed, quoted

MOST_BYTES = 8_000_000_000


class Arrays:
    """The arrays of one file, found by name in any letter case. Nothing is ever unpickled."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
        except zipfile.BadZipFile:
            raise InputError("This is no whole .npz file. Save it again with numpy.savez.") from None
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise InputError(f"The arrays are past the limit of {MOST_BYTES // 10**9} GB. Use fewer rows.")
        self.names = {name.casefold(): name for name in (member.filename.removesuffix(".npy") for member in members)}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self.names

    def first_of(self, choices: Collection[str]) -> str:
        for name in choices:
            if name in self:
                return name
        raise InputError(
            f"The file needs an array named {' or '.join(map(quoted, choices))}, but has "
            f"{listed(self.names.values()) or 'none'}. Save it as numpy.savez(file, x=..., y=...)."
        )

    def __getitem__(self, name: str) -> NDArray[Any]:
        stored = self.names[self.first_of([name]).casefold()]
        try:
            with np.load(self.path, allow_pickle=False) as arrays:
                array = np.asarray(arrays[stored])
        except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"Cannot read the array {quoted(stored)} ({error}). Save it again as plain numbers or text."
            ) from None
        if array.ndim == 0 or array.size == 0 or array.dtype.kind not in "biufUS":
            raise InputError(f"The array {quoted(stored)} is empty, or not of real numbers or text. Give it rows.")
        return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array

    def inputs(self, name: str) -> NDArray[Any]:
        array = self[name]
        return array[:, None] if array.ndim == 1 else array

    def labels(self, name: str) -> NDArray[Any]:
        array = self[name]
        if math.prod(array.shape[1:]) == 1:
            array = array.reshape(-1)
            whole = array.dtype.kind == "f" and (np.abs(array) < 2**53).all() and (array == array.round()).all()
            return array.astype(np.int64) if whole else array
        if array.ndim == 2 and np.isin(array, (0, 1)).all() and (array.sum(1) == 1).all():
            return array.argmax(1)
        raise InputError(f"The array {quoted(name)} has shape {array.shape}. Give it one label a row.")


def read_array(path: Path) -> NDArray[Any]:
    """The array of an .npy file, or an .npz file's only array or else its `x`."""
    if path.suffix.lower() == ".npz":
        arrays = Arrays(path)
        return arrays[next(iter(arrays.names)) if len(arrays.names) == 1 else "x"]
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError) as error:
        raise InputError(f"Cannot read the array ({error}). Save it again as plain numbers.") from None
