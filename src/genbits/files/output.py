"""Writes files so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from genbits.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | os.PathLike[str] | None] = ()) -> None:
    """Refuse, before any long work, paths that cannot be written or that would overwrite each other."""
    taken = [Path(path) for path in inputs if path is not None]
    for path in filter(None, outputs):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device. Give a file's name.")
        if any(_same_file(path, other) for other in taken):
            raise InputError(f"Writing {path} would overwrite another file of this command. Choose another name.")
        _write_beside(path, b"").unlink()
        taken.append(path)


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only once every one of them is whole on disk."""
    drafts = {}
    try:
        for path, data in contents.items():
            drafts[path] = _write_beside(path, data)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _write_beside(path: Path, data: bytes) -> Path:
    draft = path.resolve().with_name(f".genbits-{secrets.token_hex(6)}.part")
    try:
        file = draft.open("xb")
    except OSError as error:
        raise _unwritable(path, error) from None
    try:
        with file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        draft.unlink()
        raise
    return draft


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}. Choose a writable folder that exists and has room.")
