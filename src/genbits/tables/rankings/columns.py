"""A table being read: what its columns hold, and the roles and notes that reading it leaves."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints, Mask
from genbits.errors import InputError
from genbits.tables.cells import as_text, convert, is_blank, is_empty, key, nested_columns, refuse_first
from genbits.tables.names import Names, distinct_names, name_key
from genbits.tables.rankings.options import RankingOptions
from genbits.tables.rankings.vocabulary import ENDS, HIGH, LOW, MEASURES, is_no_score, says, series, subject, words
from genbits.tables.rankings.written import are_truths, is_unfinished, read_numbers
from genbits.tables.roles import role_of_numbers
from genbits.tables.table import Table
from genbits.tables.texts import NO, YES
from genbits.wording import counted, listed, quoted

MOST_ITEMS, MOST_COLUMNS, MOST_RESULTS = 5000, 50_000, 10_000_000
_SHORT_SPREADS = frozenset(["se", "sd", "ci"])
_INVERTING = frozenset(["neg", "negative", "minus", "inverse", "reciprocal", "per"])


class Columns:
    """Readers set the `layout`, the numbers' `direction`, the independent `unit` and the columns' `symbols`."""

    def __init__(self, table: Table, options: RankingOptions) -> None:
        self.table, self.frame, self.options = table, table.cells, options
        self.roles = dict.fromkeys(nested_columns(self.frame), "not used")
        self.notes: list[str] = []
        self.layout, self.direction, self.unit = "", "", "row"
        self.independent = False  # Whether the user says that the rows are.
        self.symbols: dict[str, str] = {}
        self._parsed: dict[str, Floats] = {}

    @property
    def free(self) -> list[str]:
        """The columns that have no role yet."""
        return [name for name in self.frame.columns if name not in self.roles]

    @property
    def measured(self) -> list[str]:
        """The free columns that hold mostly numbers, other than those that name or count the rows."""
        found = [name for name in self.free if name in self._numeric]
        return [name for name in found if self._numeric[name]] or found

    @cached_property
    def _numeric(self) -> dict[str, bool]:
        """Whether each counts beside other numbers. A column of True and False does only if its name says so."""
        numbered = set(series(self.free))
        found = (name for name in self.free if self.is_numeric(name))
        return {
            name: says(name, HIGH) or not are_truths(self.frame[name])
            for name in found
            if name in numbered or not self._numbers_rows(name)
        }

    @property
    def scores(self) -> list[str]:
        """Those of them that are no traits, spreads or sizes."""
        plain = [name for name in self.measured if not is_no_score(name)]
        return [name for name in self.measured if not is_no_score(name) or self._is_like(name, plain)]

    @property
    def labels(self) -> list[str]:
        measured = set(self.measured)
        return [name for name in self.free if name not in measured]

    def given(self, option: str) -> str | None:
        """The column that this option names."""
        name = getattr(self.options, option)
        return None if name is None else self.find(str(name), option)

    def find(self, name: str, option: str) -> str:
        return name if name in self.frame else Names(self.frame.columns).find(name, f"given as --{option}")

    def usual(self, option: str, names: Collection[str]) -> str | None:
        """The column that this option names, or else the one with such a name."""
        return self.given(option) or one_of([name for name in self.free if name_key(name) in names], option)

    def of_sides(self, sides: Sequence[str], nouns: frozenset[str], whole: bool = False) -> list[str]:
        """Such as home_score and away_score beside home_team and away_team: with one noun, or all if `whole`."""
        named = [
            name
            for name in self.free
            if (nouns <= {*words(name)} if whole else says(name, nouns)) and name not in sides
        ]
        left, right = ({*words(side)} for side in sides)
        ours, theirs = (
            [name for name in named if {*words(name)} - nouns in (own, own - other, own - {"id", "name"})]
            for own, other in ((left, right), (right, left))
        )
        return ours + theirs if len(ours) == len(theirs) == 1 else []

    def take(self, name: str, role: str) -> pd.Series:
        if self.roles.setdefault(name, role) != role:
            raise InputError(f"Column {quoted(name)} cannot be both {self.roles[name]} and {role}. Name two columns.")
        return self.frame[name]

    def recurs(self, name: str) -> bool:
        """Whether it has several values, and most rows share theirs with another."""
        counts = self.frame[name].value_counts(dropna=False)
        return (counts > 0).sum() > 1 and 2 * counts[counts > 1].sum() > len(self.frame)

    def is_numeric(self, name: str) -> bool:
        if (numbers := np.isfinite(self.parsed(name))).all():
            return True
        cells = self.frame[name]
        return bool(2 * numbers.sum() > (~is_blank(cells) & ~is_unfinished(cells)).sum())

    def parsed(self, name: str) -> Floats:
        """NaN where a cell is no number."""
        if name not in self._parsed:
            self._parsed[name], self.symbols[name] = read_numbers(self.table, name)
        return self._parsed[name]

    def numbers(self, name: str, role: str, races: bool = False) -> Floats:
        """NaN where a cell is empty. In `races`, it is infinite for those who did not finish."""
        cells, values = self.take(name, role), self.parsed(name)
        if np.isfinite(values).all():
            return values
        last = is_unfinished(cells) & races
        refuse_first(
            cells, ~np.isfinite(values) & ~is_blank(cells) & ~last, "is no finite number. Correct or empty that cell"
        )
        return np.where(last, np.inf, values)

    def counts(self, name: str | None, role: str = "count") -> Ints:
        """1 for each row if there is no column."""
        if name is None:
            return np.ones(len(self.frame), np.intp)
        times = self.numbers(name, role)
        refuse_first(self.frame[name], ~(times >= 0) | (times % 1 != 0), "is no count. Give whole numbers")
        require_results(times.sum())
        return times.astype(np.intp)

    def flags(self, name: str, role: str) -> Mask:
        """False where a cell is empty."""
        answers = convert(cells := self.take(name, role), key, "", object)
        refuse_first(cells, ~np.isin(answers, [*YES, role, *NO, ""]), "is neither yes nor no. Write one of those")
        return np.isin(answers, [*YES, role])

    def items(self, cells: pd.Series) -> tuple[list[str], Ints]:
        codes, spellings = pd.factorize(cells)
        require_items(len(spellings) // 2)  # Matching is slow, and would hardly halve their number.
        names, codes = distinct_names(cells)
        require_items(len(names))
        if others := sorted({*map(as_text, spellings.tolist())} - {*names, ""}):
            self.notes.append(f"Taken as other spellings of an item, but for letter case or spaces: {listed(others)}.")
        return names, codes

    def require_names(self, name: str, rows: Mask | bool, noun: str) -> None:
        cells = self.frame[name]
        refuse_first(cells, rows & is_empty(cells), f"names no {noun}. Fill it in, or remove the row")

    def leave_out(self, rows: Mask, reason: str) -> None:
        if rows.any():
            first = self.frame.index[rows.argmax()]
            self.notes.append(f"Left out {counted(int(rows.sum()), 'row')} {reason}, the first at row {first}.")

    def sign(self, names: Sequence[str], like_ranks: bool = False, quietly: bool = False) -> int:
        """1 if high numbers are best in these columns, and -1 if low ones are. In doubt, the user must say."""
        if self.options.best:
            return 1 if self.options.best == "high" else -1
        signs = {_sign_of(name, like_ranks) for name in names}
        if signs not in ({1}, {-1}):
            raise InputError(
                f"Say which numbers are best in {listed(names)}, with --best high or --best low, and --drop any column "
                "that points the other way."
            )
        if signs == {1} and not quietly and not any(says(name, HIGH | {"score", "per"}) for name in names):
            self.notes.append(
                f"The names {listed(names, 3)} do not say which numbers are best, so high ones were taken. "
                "If low ones are best, pass --best low."
            )
        return 1 if signs == {1} else -1

    def _is_like(self, name: str, scores: list[str]) -> bool:
        """Whether a name such as 'se' or 'CI-MNIST' is a test's after all: its numbers go with the scores."""
        if (
            len(scores) < 2
            or not says(name, _SHORT_SPREADS)
            or says(name, MEASURES | ENDS)
            or words(name)[-1].isdecimal()
        ):
            return False
        own, usual = pd.Series(self.parsed(name)), pd.DataFrame(map(self.parsed, scores)).median()
        return bool(usual.median() / 2 < own.median() < 2 * usual.median() and own.std() > 0 and own.corr(usual) > 0.5)

    def _numbers_rows(self, name: str) -> bool:
        numbers = self.parsed(name)
        role, whole = role_of_numbers(name, numbers), not (np.floor(numbers) < numbers).any()
        # Ranks are consecutive too, so only the first column counts the rows without a name that says so.
        counter = role == "id" and (name == self.frame.columns[0] or says(name, frozenset(["id", "index"])))
        return (whole and bool(subject(name))) or (
            not says(name, MEASURES) and (counter or role not in ("id", "number"))
        )


def one_of(names: Sequence[str], option: str) -> str | None:
    if len(names) > 1:
        raise InputError(f"Any of {listed(names)} could be meant. Choose with --{option}, or --drop the others.")
    return names[0] if names else None


def require_items(count: int) -> None:
    if count > MOST_ITEMS:
        raise InputError(f"There are more than {MOST_ITEMS:,} items. Leave out the rarest, or check the columns.")


def require_results(count: float) -> None:
    if count > MOST_RESULTS:
        raise InputError(f"The rows make more than {MOST_RESULTS:,} comparisons or scores. Use a random part of them.")


def _sign_of(name: str, like_ranks: bool) -> int | None:
    if says(name, LOW):
        return None if says(name, HIGH | _INVERTING) else -1
    return None if like_ranks and not says(name, HIGH | {"score", "per"}) else 1
