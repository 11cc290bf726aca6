"""The roles that a table's column can have, and how each turns cells into a network's inputs.

Every number and list here is learned from training rows alone, and every cell has an encoding.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from genbits.arrays import Floats
from genbits.progress import Progress, silent
from genbits.tables.cells import to_numbers
from genbits.tables.dates import DateOrder, date_order, to_days
from genbits.tables.texts import category_keys, keys_among, word_sets
from genbits.tasks.fit.embedding import Embedding
from genbits.wording import counted


@dataclass(frozen=True)
class Scale:
    """Standardises numbers so that outliers neither set the scale nor swamp the network."""

    centre: float
    spread: float
    marks_missing: bool

    @classmethod
    def fit(cls, values: Floats) -> Self:
        known = np.sort(values[np.isfinite(values)]).clip(-1e300, 1e300)
        if len(known) == 0:
            return cls(0.0, 1.0, True)
        trim = len(known) // 100
        body = known.clip(known[trim], known[-1 - trim])
        body = body if body[0] < body[-1] else known
        # Dividing by a power of two is exact, and keeps the squares of very large or small numbers in range.
        unit = np.ldexp(1.0, np.frexp(np.abs(body).max())[1])
        spread = float((body / unit).std() * unit) if body[0] < body[-1] else 0.0
        return cls(float((body / unit).mean() * unit), spread or 1.0, len(known) < len(values))

    @property
    def width(self) -> int:
        return 1 + self.marks_missing

    def encode(self, values: Floats) -> Floats:
        missing = np.isnan(values)
        with np.errstate(over="ignore"):
            z = np.where(missing, 0, (values - self.centre) / self.spread).clip(-1e6, 1e6)
        z = z / np.sqrt(1 + (z / 4) ** 2)
        return np.column_stack([z, missing]) if self.marks_missing else z[:, None]


@dataclass(frozen=True)
class NumberColumn:
    """Numbers. Words that recur among them, such as '<0.5', get an input each."""

    name: str
    scale: Scale
    words: tuple[str, ...] = ()
    unit: str = ""
    role: Literal["number"] = "number"

    @property
    def width(self) -> int:
        return self.scale.width + len(self.words)

    def describe(self) -> str:
        if self.words:
            return f"number, or one of {counted(len(self.words), 'word')}"
        return f"number ({self.unit})" if self.unit else "number"

    def encode(self, cells: pd.Series) -> Floats:
        numbers = self.scale.encode(to_numbers(cells))
        return np.hstack([numbers, _one_hot(cells, self.words, keep_case=False)]) if self.words else numbers


@dataclass(frozen=True)
class CategoryColumn:
    """One input for each common category. Rare and new categories leave all of them at 0."""

    name: str
    categories: tuple[str, ...]
    keep_case: bool = False
    role: Literal["category"] = "category"

    @property
    def width(self) -> int:
        return len(self.categories)

    def describe(self) -> str:
        return "category (letter case counts)" if self.keep_case else "category"

    def encode(self, cells: pd.Series) -> Floats:
        return _one_hot(cells, self.categories, self.keep_case)


@dataclass(frozen=True)
class DateColumn:
    """A point in time, and its place in those of the year, week and day that training saw go round."""

    name: str
    scale: Scale
    periods: tuple[float, ...]
    order: DateOrder | None = None
    role: Literal["date"] = "date"

    @property
    def width(self) -> int:
        return self.scale.width + 2 * len(self.periods)

    def describe(self) -> str:
        return f"date ({self.order})" if self.order else "date"

    def days(self, cells: pd.Series) -> Floats:
        return to_days(cells, date_order(cells, self.order))

    def encode(self, cells: pd.Series) -> Floats:
        days = self.days(cells)
        angles = 2 * np.pi * days[:, None] / np.array(self.periods)
        return np.nan_to_num(np.hstack([self.scale.encode(days), np.sin(angles), np.cos(angles)]))


@dataclass(frozen=True)
class TextColumn:
    """A bag of words, each weighted by its rarity, scaled to a fixed length."""

    name: str
    words: tuple[str, ...]
    weights: tuple[float, ...]
    role: Literal["text"] = "text"

    @property
    def width(self) -> int:
        return len(self.words)

    def describe(self) -> str:
        return "free text"

    def encode(self, cells: pd.Series) -> Floats:
        place = {word: index for index, word in enumerate(self.words)}
        bags = np.zeros((len(cells), self.width), np.float32)
        for row, words in enumerate(word_sets(cells)):
            present = [place[word] for word in words if word in place]
            weights = np.array([self.weights[index] for index in present])
            bags[row, present] = weights * np.sqrt(len(present) / max(weights @ weights, 1e-12))
        return bags


@dataclass(frozen=True)
class EmbeddedColumn:
    """Free text, as a pretrained encoder's vector."""

    name: str
    embedding: Embedding
    role: Literal["embedded"] = "embedded"

    @property
    def width(self) -> int:
        return len(self.embedding.centre)

    def describe(self) -> str:
        return f"free text, read by {self.embedding.release}"

    def encode(self, cells: pd.Series, device: str = "auto", progress: Progress = silent) -> Floats:
        return self.embedding.encode(category_keys(cells, keep_case=True), device, progress)


@dataclass(frozen=True)
class UnusedColumn:
    name: str
    reason: Literal["id", "nearly all values differ", "constant", "no value recurs", "left out by a check"]
    role: Literal["unused"] = "unused"

    def describe(self) -> str:
        return f"not used ({self.reason})"


UsedColumn = NumberColumn | CategoryColumn | DateColumn | TextColumn | EmbeddedColumn
Column = UsedColumn | UnusedColumn


def _one_hot(cells: pd.Series, categories: tuple[str, ...], keep_case: bool) -> Floats:
    codes = pd.Index(categories, dtype=object).get_indexer(keys_among(cells, categories, keep_case))
    return (codes[:, None] == np.arange(len(categories))).astype(np.float32)
