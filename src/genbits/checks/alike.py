"""Finds a column whose values name subjects: rows that share a value are alike. It needs no labels."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import fdtrc

from genbits.arrays import Floats, Ints
from genbits.checks.columns import ENDS, SAMPLE, Columns, projected, standardised
from genbits.checks.findings import ALPHA
from genbits.tables.names import words
from genbits.tables.roles import CLOCKS
from genbits.wording import quoted

FEWEST_SUBJECTS = 8
"""Ordinary categories have fewer values, if each counts by its share of the rows."""
FEWEST_NAMED = 4
"""In a column of codes, which is never a measurement. Two or three codes are the arms of a study."""
MOST_SHUFFLES = 300
STRONG = 0.25
"""Of the variance or the squared error. The categories of public tables explain up to 0.21."""
LEAST_SHARE = 0.05
"""Of the variance. The categories of public tables explain less of what a model gets wrong."""


@dataclass(frozen=True)
class Subjects:
    """A column that may name subjects. `is_code` says that its role is to name things.

    `second` is a column in which rows are alike even within these subjects. No bound over rows covers its new values.
    """

    name: str
    codes: Ints
    is_code: bool
    numbers: Floats | None = None
    second: str | None = None

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def in_blocks(self) -> bool:
        """Whether the file lists one subject after another, or does so twice."""
        return bool(np.count_nonzero(np.diff(self.codes)) < 2 * self.count)

    @property
    def values(self) -> str:
        own = f"the {self.count:,} values of {quoted(self.name)}"
        return own if self.second is None else f"{own} and those of {quoted(self.second)}"

    @property
    def clause(self) -> str:
        return f", taking {self.values} as the independent units (--group none if the rows are independent)"

    def sample(self, most: int = SAMPLE) -> tuple[Ints, Ints]:
        """Rows of drawn subjects, and their codes from 0, which follow the order of any numbers."""
        rng = np.random.default_rng(0)
        sizes = np.bincount(self.codes)
        # Thirty rows show what a subject is like, and more subjects then tell more than more rows.
        quota = np.minimum(sizes, max(30, most // self.count))
        drawn = rng.permutation(self.count)
        quota[drawn[np.cumsum(quota[drawn]) > most]] = 0
        rows = np.flatnonzero(rng.random(len(self.codes)) < (quota / sizes)[self.codes])
        keys = self.codes if self.numbers is None else self.numbers
        rows = rows[~np.isnan(keys[rows])]
        return rows, np.unique(keys[rows], return_inverse=True)[1]


@dataclass(frozen=True)
class Likeness:
    """An analysis of variance. `share` of the variance lies between subjects, and `ratio` is F.

    `local` is the share that lies between subjects next to each other in their order. Near values of a measurement go
    with like rows, so there it is small. Near ids do not, so there it is as large as `share`.
    """

    share: float
    local: float
    ratio: float
    chance: float

    @classmethod
    def of(cls, values: NDArray[Any], codes: Ints) -> Self:
        rows, sizes = len(codes), np.bincount(codes)
        centred = values - values.mean(0, dtype=float) if rows else values
        total, sums = float((centred**2).sum()), _sums(centred, codes)
        if not 1 < len(sizes) < rows or total == 0:
            return cls(0.0, 0.0, 0.0, 1.0)
        squares = (sums**2).sum(1) / sizes
        between = float(squares.sum())
        ratio = between / (len(sizes) - 1) / (max(total - between, 1e-12 * total) / (rows - len(sizes)))
        size = (rows - sizes @ sizes / rows) / (len(sizes) - 1)
        within = np.bincount(codes, (centred**2).sum(1)) - squares
        repeated = sizes > 1
        local = _local_variance(sums[repeated], within[repeated], sizes[repeated]) / (total / rows)
        # The columns may all tell the same story, so they count as one.
        chance = fdtrc(len(sizes) - 1, rows - len(sizes), ratio)
        return cls((ratio - 1) / (ratio - 1 + size), local, ratio, float(chance))


def find_subjects(columns: pd.DataFrame, values: NDArray[Any], keep: Collection[str] = ()) -> Subjects | None:
    """The column, if any, in which rows that share a value have like `values`. Those in `keep` are not considered."""
    return most_alike(candidates(Columns.of(columns), keep), values)


def most_alike(
    suspects: list[Subjects], values: NDArray[Any], alpha: float = ALPHA, least: float = 0
) -> Subjects | None:
    found = []
    for suspect in suspects:
        rows, codes = suspect.sample(2 * SAMPLE)
        points = projected(standardised(np.asarray(values)[rows].reshape(len(rows), -1)))
        likeness = Likeness.of(points, codes)
        share = max(least, 0 if suspect.is_code or suspect.in_blocks else LEAST_SHARE)
        is_measurement = suspect.numbers is not None and likeness.local < max(share, likeness.share / 2)
        if not is_measurement and are_alike(points, codes, share, alpha / len(suspects)):
            is_name = suspect.numbers is None or not (suspect.numbers[rows] % 1).any()
            found.append(((is_name, likeness.ratio), suspect))
    # A fraction can only stand in for a name.
    # F is the factor by which the subjects raise a mean's variance, so where units nest it picks the cautious one.
    return max(found, key=lambda pair: pair[0])[1] if found else None


def are_alike(values: NDArray[Any], codes: Ints, least_share: float, alpha: float) -> bool:
    """Whether the subjects' rows are alike beyond chance, and by the least share of the variance that matters."""
    likeness = Likeness.of(values, codes)
    if likeness.chance > alpha or likeness.share < least_share:
        return False
    # The F test is too keen on rare errors in small groups. Shuffling is exact, and stops at its first success.
    rng, sizes = np.random.default_rng(0), np.bincount(codes)
    between = (_sums(values, codes) ** 2).sum(1) @ (1 / sizes)
    shuffled = (_sums(values, rng.permutation(codes)) for _ in range(min(round(1 / alpha), MOST_SHUFFLES)))
    return all((sums**2).sum(1) @ (1 / sizes) < between * (1 - 1e-6) for sums in shuffled)


def candidates(columns: Columns, keep: Collection[str] = ()) -> list[Subjects]:
    """The columns with many values, most of which recur."""
    return list(_recurring(columns, np.flatnonzero(~columns.named(keep) & ~columns.having("date"))))


def variety(sizes: Ints) -> float:
    """How many values of equal size would make two rows share one as often."""
    return float(sizes.sum() ** 2 / max(sizes @ sizes, 1))


def _recurring(columns: Columns, positions: Ints) -> Iterator[Subjects]:
    is_number = columns.having("number", "design")
    inner = positions[is_number[positions]][ENDS:-ENDS]
    for column in np.setdiff1d(positions, inner):
        codes = columns.codes(column)
        is_code = columns.roles[column] in ("code", "id") and not CLOCKS & {*words(columns.names[column])}
        sizes = np.bincount(codes)
        # One value may have many rows, such as a keen customer, so the rest are counted without it.
        rest = np.delete(sizes, sizes.argmax())
        recurring = rest[rest > 1].sum() / len(codes)
        if round(1 + variety(rest)) >= (FEWEST_NAMED if is_code else FEWEST_SUBJECTS) and recurring > (
            0.1 if is_code else 0.5
        ):
            yield Subjects(
                columns.names[column], codes, is_code, columns.values[:, column] if is_number[column] else None
            )


def _local_variance(sums: Floats, within: Floats, sizes: Ints) -> float:
    """Half the squared step from one subject's mean to the next, less what the noise of the means adds."""
    noise = within / (sizes - 1) / sizes
    steps = (np.diff(sums / sizes[:, None], axis=0) ** 2).sum(1) - noise[1:] - noise[:-1]
    weights = np.minimum(sizes[1:], sizes[:-1])
    return float(steps @ weights / (2 * max(weights.sum(), 1)))


def _sums(values: NDArray[Any], codes: Ints) -> Floats:
    members = sparse.csc_array(
        (np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (codes.max(initial=0) + 1, len(codes))
    )
    return members @ values
