"""Writes files so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from genbits.errors import InputError
from genbits.files.endings import IMAGES


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | os.PathLike[str] | None] = ()) -> None:
    """Refuse, before any long work, paths that cannot be written or that would overwrite each other or an input."""
    taken = [Path(path) for path in inputs if path is not None]
    for path in filter(None, outputs):
        with _writing(path):
            with suppress(FileNotFoundError):
                path.lstat()  # From Python 3.14, exists() hides that a name is too long.
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is a folder or a device. Give a file's name.")
            if any(_same_file(path, other) or _is_image_in(path, other) for other in taken):
                raise InputError(f"Writing {path} would overwrite another file of this command. Choose another name.")
            if path.exists() and not os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids):
                raise InputError(f"{path} is read-only. Choose another name, or remove that file.")
            if path.exists():
                path.open("r+b").close()  # Windows refuses this while Excel has the file open.
            with _draft(path, b""):
                taken.append(path)


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace the files only once every one of them is whole on disk, and then all of them or none."""
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(_draft(path, data)) for path, data in contents.items()}
        targets = {path: Path(os.path.realpath(path)) for path in drafts}
        # Nothing can fail after the last file, so that one needs no copy.
        restores = {path: stack.enter_context(_kept(targets[path])) for path in list(drafts)[:-1]}
        with ExitStack() as undo:
            for path, draft in drafts.items():
                with _writing(path):
                    draft.replace(targets[path])
                if path in restores:
                    undo.callback(restores[path])
            undo.pop_all()


@contextmanager
def _kept(path: Path) -> Iterator[Callable[[], object]]:
    """A way to put back what is at `path` now, should a later file turn out to be locked."""
    if not path.exists():
        yield path.unlink
        return
    with _writing(path):
        data = path.read_bytes()
    with _draft(path, data) as copy:
        yield lambda: copy.replace(path)


@contextmanager
def _draft(path: Path, data: bytes) -> Iterator[Path]:
    """The data in a hidden file beside `path`, which is gone once the block ends."""
    draft = Path(os.path.realpath(path)).with_name(f".genbits-{secrets.token_hex(6)}.part")
    try:
        with _writing(path), draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError) and os.path.exists(path)
        remedy = "Close it in any other program" if locked else "Choose a writable folder that exists and has room"
        raise InputError(f"Cannot write {path}: {error.strerror}. {remedy}.") from None


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if os.path.exists(a) and os.path.exists(b) else os.path.realpath(a) == os.path.realpath(b)


def _is_image_in(path: Path, folder: Path) -> bool:
    return path.suffix.lower() in IMAGES and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
