"""A coded model as its file holds it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.checks.findings import Checks
from genbits.codes import grammar, recipes
from genbits.codes.claims import Claim
from genbits.codes.coder import CodeError
from genbits.codes.learners.inputs import Inputs, require
from genbits.codes.models import Head, Linear, Model, Pictures, Pretrained, Quote, Scores
from genbits.codes.recipes import Options, Recipe
from genbits.errors import InputError, require_count, require_delta, require_number
from genbits.progress import Progress, silent
from genbits.tables.dates import DateOrder
from genbits.tables.rows import Rows
from genbits.tables.spellings import Spelling
from genbits.tasks.certify import format_1, review
from genbits.tasks.certify.columns import Cells, inputs_of
from genbits.tasks.certify.derived import Derived
from genbits.tasks.certify.featuriser import Featuriser
from genbits.tasks.certify.quotes import StoredQuotes
from genbits.tasks.certify.reading import Reading
from genbits.tasks.certify.table import Table
from genbits.tasks.certify.views import by_name, items_of, table_of


class Answers(NamedTuple):
    """Each row's index among the classes, any probabilities, and notes on cells that the model cannot use."""

    chosen: Ints
    probabilities: NDArray[np.float64] | None
    notes: list[str]


@dataclass(frozen=True)
class CodedModel:
    """A classifier that its `code` describes, with its author's `claim` and `checks`.

    `quotes` are the values that the code points at, and `derived` is what it makes of the rows (in format 1, `scores`).
    They spare `predict` the training rows, and `verify` derives them again.
    """

    claim: Claim
    code: str
    columns: tuple[str, ...]
    quotes: tuple[Quote, ...] = ()
    revision: str | None = None
    reading: Reading = field(default_factory=Reading)
    scores: tuple[tuple[int, ...], ...] = ()
    checks: Checks = field(default_factory=Checks)
    derived: Derived | None = None

    def __post_init__(self) -> None:
        claim = self.claim
        require_delta(claim.delta)
        require_number("The bound", claim.error_bound or 0, high=1)
        require_number("The bound for known groups", claim.known_groups_error_bound or 0, high=1)
        require_count("The rows", claim.rows, low=1, high=grammar.MOST_ROWS)
        require_count("The rows of evidence", claim.evidence_rows)
        require_count("The bits", claim.bits)
        require_count("The errors", claim.train_errors)
        require_count("The unlabelled rows", claim.unlabelled_rows)
        if len(set(self.columns)) < len(self.columns) or any(abs(w) >= 2**53 for row in self.scores for w in row):
            raise InputError("The model's columns or scores are damaged.")
        if (self.derived is None) != self.reading.is_format_1 or (claim.error_bound is None) != bool(
            self.checks.withheld
        ):
            raise InputError("The model's parts do not go together. Get the file again from its author.")

    @property
    def options(self) -> Options:
        return self._described[0]

    @property
    def decoded(self) -> Model | Recipe:
        return self._described[1]

    @cached_property
    def _described(self) -> tuple[Options, Model | Recipe]:
        with _undamaged():
            return described(self.code, self.claim.rows, self.columns, StoredQuotes(self.quotes), self.reading)

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.derived.classes if self.derived else getattr(self.decoded, "classes", ())

    @property
    def classes(self) -> NDArray[Any]:
        """The classes that the model knows, in the order of its probabilities."""
        names = self.class_names
        if self.reading.labels == "integer" and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
            return np.array([int(name) for name in names])
        truths = self.reading.labels == "boolean" and set(names) <= {"True", "False"}
        return np.array([name == "True" for name in names] if truths else names)

    def predict(
        self, X: Any, *, date_order: DateOrder | None = None, device: str = "auto", progress: Progress = silent
    ) -> NDArray[Any]:
        """Each row's class. A table's columns are found by name."""
        return self.classes[self.answers(self.read(X), date_order, device, progress).chosen]

    def predict_proba(
        self, X: Any, *, date_order: DateOrder | None = None, device: str = "auto", progress: Progress = silent
    ) -> NDArray[np.float64]:
        """Each row's probability of each of the `classes`. They are estimates, which the guarantee does not cover."""
        if (probabilities := self.answers(self.read(X), date_order, device, progress).probabilities) is None:
            raise InputError("A certified file of format 1 has no probabilities. Run certify again.")
        return probabilities

    def read(self, X: Any) -> Rows:
        """Further rows, whose used columns are read as the author's were."""
        return by_name(X, {name: self._spelling(name) for name in self.used_columns}, self.reading.as_decimals)

    def answers(self, rows: Rows, date_order: DateOrder | None, device: str, progress: Progress) -> Answers:
        """For rows that are `read`."""
        if len(rows) == 0:
            return Answers(np.zeros(0, np.intp), np.zeros((0, len(self.class_names))) if self.derived else None, [])
        with _undamaged():
            if self.encoder is not None:
                return self._on_features(rows, Featuriser.of(self.encoder, self.revision, device, progress))
            return self._on_table(table_of(rows, self.columns, self.used_columns, date_order, self.reading.is_format_1))

    def _on_table(self, table: Table) -> Answers:
        model, derived, untidy = self.decoded, self.derived, self.reading.untidy
        if isinstance(model, Model):
            assert not isinstance(model.rule, Head)
            notes = [*review.on_strays(review.readable_strays(model, table), untidy), *review.on_readable(model, table)]
            if derived is None:
                return Answers(model.rule.predict(table), None, notes)
            return Answers(*derived.of_readable(model, table), notes)
        assert derived
        cells = {name: Cells(column) for name, column in table.columns.items()}
        notes = [*review.on_strays(review.learner_strays(derived.columns, table, cells), untidy)]
        notes += review.on_learner(derived.columns, table, cells)
        return Answers(*derived.of_learner([inputs_of(derived.columns, cells, len(table), table.date_order)]), notes)

    def _on_features(self, rows: Rows, featuriser: Featuriser) -> Answers:
        require(self.source is not None)
        items = items_of(rows, self.columns, self.source or "")
        if self.derived is None:
            require(len(self.scores) > 0, {len(row) for row in self.scores} == {len(self.class_names)})
            scores = Scores(np.array(self.scores, float)[1:], np.array(self.scores[0], float))
            return Answers(featuriser.predict(scores, items), None, [])
        mirrored = isinstance(self.decoded, Recipe) and self.decoded.features and self.decoded.features.mirrored
        views = [items, items[:, :, ::-1]] if mirrored else [items]
        return Answers(*self.derived.of_learner([Inputs.of(featuriser.features(view)) for view in views]), [])

    def _spelling(self, column: str) -> Spelling:
        if self.reading.spellings is not None:
            return self.reading.spellings.get(column, Spelling())
        assert isinstance(self.decoded, Model)
        return format_1.spelling(self.decoded, column, self.reading.decimal_mark)

    @property
    def encoder(self) -> int | Pretrained | None:
        """What makes its features, if it does not read a table's own columns."""
        model = self.decoded
        return getattr(model.features if isinstance(model, Recipe) else model.rule, "encoder", None)

    @property
    def source(self) -> Pictures | str | None:
        """What the `encoder` takes: images, or a column of text."""
        model = self.decoded
        source = getattr(model.features if isinstance(model, Recipe) else model.rule, "source", None)
        return self.derived.pictures if self.derived and isinstance(source, int) else source

    @property
    def used_columns(self) -> list[str]:
        model = self.decoded
        if self.encoder is not None:
            return [self.source] if isinstance(self.source, str) else []
        if isinstance(model, Recipe):
            return [column.name for column in self.derived.columns] if self.derived else []
        parts = model.rule.features if isinstance(model.rule, Linear) else model.tests
        return list(dict.fromkeys(part.column for part in parts))

    @property
    def image_shape(self) -> tuple[int, int, int] | None:
        return self.source.shape if isinstance(self.source, Pictures) else None


def described(
    code: str, rows: int, columns: tuple[str, ...], quotes: grammar.Quotes, reading: Reading
) -> tuple[Options, Model | Recipe]:
    if reading.is_format_1:
        return Options(), grammar.decode(code, rows, columns, quotes)
    return recipes.decode(code, rows, columns, quotes)


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except CodeError as error:
        raise InputError(f"The model is damaged: {error}. Get the file again from its author.") from None
