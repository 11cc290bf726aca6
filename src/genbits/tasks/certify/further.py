"""Test rows and unlabelled rows, read as the labelled ones were."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Ints
from genbits.checks.copies import fingerprints, require_apart
from genbits.codes.models import Test
from genbits.errors import InputError
from genbits.tables.groups import as_column
from genbits.tables.names import places
from genbits.tables.rows import Rows, as_images, as_numbers
from genbits.tables.spellings import Spelling
from genbits.tables.table import Table
from genbits.tasks.certify.evidence import Evidence, label_texts
from genbits.tasks.certify.views import by_name, table_of
from genbits.wording import counted, listed


@dataclass(frozen=True)
class Further:
    """`answers` are the rows' labels, or a black box's classes, as indices into the evidence's classes or -1."""

    rows: Rows
    answers: Ints | None
    notes: tuple[str, ...]


def tested_rows(evidence: Evidence, readings: Sequence[Test], X: Any, y: Any) -> Further:
    """`readings` are those of the columns that are worth reading."""
    try:
        rows = _read(evidence, readings, X)
        labels = label_texts(y, len(rows))
        true = places(labels, evidence.classes)
        notes = _apart(evidence, readings, rows, "test", true)
    except InputError as error:
        raise InputError(f"In the test data: {error}") from None
    if (true < 0).all():
        raise InputError(f"No test row has one of the classes {listed(evidence.classes)}. Spell the labels alike.")
    if (true < 0).any():
        notes.append(f"Test rows of classes new to the model count as errors: {listed(set(labels[true < 0]))}.")
    return Further(rows, true, tuple(notes))


def unlabelled_rows(evidence: Evidence, readings: Sequence[Test], X: Any, black_box: Any) -> Further:
    if evidence.unit != "row":
        raise InputError("Unlabelled rows must be independent of each other, so they cannot go with --group.")
    try:
        notes = _apart(evidence, readings, rows := _read(evidence, readings, X), "unlabelled")
    except InputError as error:
        raise InputError(f"In the unlabelled data: {error}") from None
    if black_box is None:
        return Further(rows, None, tuple(notes))
    if callable(predict := getattr(black_box, "predict", black_box)):
        black_box = predict(X.data if isinstance(X, Table) else X)
    given = as_column(black_box, "The predictions")
    if len(given) != len(rows):
        raise InputError(f"There are {len(rows):,} unlabelled rows but {len(given):,} predictions. Give one a row.")
    answers = places(given, evidence.classes)
    if (answers < 0).mean() > 0.5:
        raise InputError(
            f"The unlabelled rows' predictions ({listed(given[answers < 0].unique(), 3)}) are not the "
            f"labels' classes ({listed(evidence.classes, 3)}). Give classes, spelled alike, and not scores."
        )
    if strangers := int((answers < 0).sum()):
        notes.append(f"Counted as disagreements: {counted(strangers, 'prediction')} of no known class.")
    return Further(rows, answers, tuple(notes))


def _read(evidence: Evidence, readings: Sequence[Test], X: Any) -> Rows:
    known = {test.column: evidence.spellings.get(test.column, Spelling()) for test in readings}
    return by_name(X, known, evidence.reading.as_decimals)


def _apart(evidence: Evidence, readings: Sequence[Test], rows: Rows, kind: str, true: Ints | None = None) -> list[str]:
    """Refuse the training rows, given again as rows of another `kind`."""
    if len(rows) == 0:
        raise InputError(f"There are no {kind} rows. Give some, or leave them out.")
    own = fingerprints(_contents(evidence, readings, evidence.rows), None if true is None else evidence.y)
    return require_apart(own, fingerprints(_contents(evidence, readings, rows), true), kind)


def _contents(evidence: Evidence, readings: Sequence[Test], rows: Rows) -> NDArray[Any]:
    """Numbers that are equal for equal rows, whatever their ids."""
    if not evidence.columns:
        own = as_images(as_numbers(evidence.rows, ()))
        return as_images(as_numbers(rows, ()), own.shape[1:]).astype(own.dtype, copy=False)
    readings = readings or [Test(name, "is", 0, "") for name in evidence.kept]
    needed = [test.column for test in readings]
    table = evidence.table if rows is evidence.rows else table_of(rows, evidence.columns, needed)
    values = (table.read(test.column, test.kind, test.order) for test in readings)
    return np.column_stack(
        [pd.util.hash_array(v if v.dtype == object else np.nan_to_num(v, nan=1e300)) for v in values]
    )
