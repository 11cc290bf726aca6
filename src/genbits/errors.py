"""The errors that users can mend. Each message gives the cause and the remedy."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real

from genbits.hints import for_reader


class InputError(ValueError):
    """The data or the options cannot be used as they are."""

    def __str__(self) -> str:
        return for_reader(super().__str__())


class MissingExtraError(ImportError):
    """The feature needs a package that is not installed."""


@contextmanager
def refusing(errors: tuple[type[Exception], ...], cause: str, remedy: str = "Save it again.") -> Iterator[None]:
    """Turns a library's `errors` about a file into a refusal."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"{cause} ({error}). {remedy}") from None


@dataclass(frozen=True)
class SizeLimit:
    """The largest table that something takes."""

    rows: int
    columns: int
    cells: int

    def most_rows(self, columns: int) -> int:
        return min(self.rows, self.cells // max(columns, 1))

    def require(self, rows: int, columns: int) -> None:
        if columns > self.columns or rows > self.most_rows(columns):
            raise InputError(
                f"The data are past the limit of {self.rows:,} rows, {self.columns:,} columns or {self.cells:,} cells. "
                "Use a random part of the rows, or fewer columns."
            )


def require_size(data: object, most_rows: int, most_cells: int) -> None:
    """Refuses by the shape alone, before anything is copied. A sparse matrix counts only the cells that it holds."""
    rows, *others = getattr(data, "shape", ()) or (0,)
    cells = getattr(data, "nnz", rows * math.prod(others))
    for size, most, what in ((rows, most_rows, "rows"), (cells, most_cells, "cells")):
        if size > most:
            raise InputError(f"The input has {size:,} {what}, and the limit is {most:,}. Give a sample of it.")


def require_bytes(size: int, most: int, what: str, remedy: str = "Use a random part of its rows.") -> None:
    if size > most:
        limit = f"{most // 10**9} GB" if most >= 10**9 else f"{most // 10**6} MB"
        raise InputError(f"{what} is past the limit of {limit}. {remedy}")


def require_count(name: str, value: object, low: int = 0, high: int = 10**10) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def require_number(name: str, value: object, low: float = 0.0, high: float = math.inf) -> None:
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a finite number {span}, not {value!r}.")


def require_share(name: str, value: object, example: str) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1 ({example}), not {value!r}.")


def require_delta(delta: object) -> None:
    require_share("delta", delta, "0.05 gives 95% confidence")


def require_seed(seed: object) -> None:
    require_count("The seed", seed, high=2**32 - 1)


def require_jobs(jobs: object) -> None:
    if jobs is not None and (not isinstance(jobs, Integral) or not 0 < abs(int(jobs)) <= 1024):
        raise InputError(f"--jobs must be a count of cores, or -1 for all of them, -2 for all but one; not {jobs!r}.")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
