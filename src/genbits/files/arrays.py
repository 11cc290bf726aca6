"""NumPy's .npz and .npy files."""

import math
import tokenize
import zipfile
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from genbits.errors import InputError, SizeLimit, refusing, require_bytes
from genbits.files.packed import DAMAGE
from genbits.tables.classes import one_hot_labels
from genbits.wording import listed, quoted

MOST_BYTES = 8_000_000_000
MOST_SIDE, MOST_FILLED = 10_000_000, 250_000_000
"""Of a sparse matrix. No command takes a larger one."""

_DAMAGE = (ValueError, KeyError, tokenize.TokenError, *DAMAGE)


class Arrays:
    """The arrays of one file, found by name in any letter case. Nothing is ever unpickled."""

    def __init__(self, path: Path, limit: SizeLimit | None = None) -> None:
        self.path, self.limit = path, limit
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
        except _DAMAGE:
            raise InputError("This is no whole .npz file. Save it with numpy.savez(file, x=..., y=...).") from None
        require_bytes(sum(member.file_size for member in members), MOST_BYTES, "Unpacked, the file")
        self._members = {member.filename.removesuffix(".npy"): member for member in members}
        self.names = {name.casefold(): name for name in self._members}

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
        member = self._members[stored]
        with _reading(f"array {quoted(stored)}"), zipfile.ZipFile(self.path) as archive, archive.open(member) as file:
            shape = _declared_shape(file, member.file_size)
            if self.limit:
                self.limit.require(shape[0], shape[1] if len(shape) == 2 else 1)
            file.seek(0)
            return _decoded(np.lib.format.read_array(file, allow_pickle=False))

    def labels(self, name: str) -> NDArray[Any]:
        array = self[name]
        if math.prod(array.shape[1:]) == 1:
            array = array.reshape(-1)
            whole = array.dtype.kind == "f" and (np.abs(array) < 2**53).all() and (array == array.round()).all()
            return array.astype(np.int64) if whole else array
        return one_hot_labels(array, f"The array {quoted(name)}")


def as_inputs(array: NDArray[Any]) -> NDArray[Any]:
    return array[:, None] if array.ndim == 1 else array


def read_array(path: Path) -> Any:
    """The array of an .npy file, or an .npz file's sparse matrix, its only array or else its `x`."""
    if path.suffix.lower() == ".npz":
        arrays = Arrays(path)
        if "format" in arrays and "shape" in arrays:
            return _sparse(arrays)
        return arrays[next(iter(arrays.names)) if len(arrays.names) == 1 else "x"]
    require_bytes(size := path.stat().st_size, MOST_BYTES, "The array")
    with _reading("array"), path.open("rb") as file:
        _declared_shape(file, size)
        return _decoded(np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)))


def _sparse(arrays: Arrays) -> Any:
    """As scipy's save_npz writes it. scipy trusts its indices, so they are checked."""
    from scipy import sparse

    require_sparse_size(arrays["shape"].tolist(), 0)
    with _reading("sparse matrix"):
        matrix = sparse.load_npz(arrays.path)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        return matrix.tocsr()


def require_sparse_size(shape: Sequence[int], filled: int) -> None:
    if max(shape) > MOST_SIDE or filled > MOST_FILLED:
        raise InputError(
            f"The matrix is past the limit of {MOST_SIDE:,} rows or columns, or of {MOST_FILLED:,} stored cells. "
            "Use a random part of its rows."
        )


def _declared_shape(file: IO[bytes], size: int) -> tuple[int, ...]:
    """NumPy allocates whatever the header declares, so that is first held against the file's size."""
    first = np.lib.format.read_magic(file) == (1, 0)
    shape, _, dtype = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
    if dtype.kind not in "biufUS":
        raise ValueError("it holds Python objects, records or complex numbers")
    if not shape or min(shape) < 1 or dtype.itemsize == 0:
        raise ValueError("it is empty")
    if math.prod(shape) * dtype.itemsize > size:
        raise ValueError(f"it is too short for its shape {shape}")
    return shape


def _decoded(array: NDArray[Any]) -> NDArray[Any]:
    return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array


def _reading(what: str) -> AbstractContextManager[None]:
    return refusing(_DAMAGE, f"Cannot read the {what}", "Save it with astype(float) or astype(str).")
