"""A classifier's outputs, as logits with a column for each class."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.arrays import Floats
from genbits.errors import InputError, require_size
from genbits.logspace import LN2
from genbits.tables.names import places, words
from genbits.tables.objects import Objects
from genbits.tables.table import Table
from genbits.wording import listed, quoted

MOST_ROWS, MOST_CELLS = 20_000_000, 500_000_000
ONLY_LABELS = (
    "The output has at most predicted labels, which do not say how sure the classifier was. "
    "Give its logits or probabilities, with a column for each class."
)
_TOTALS = (1, 100)
_SUMMARIES = {"confidence", "entropy", "margin", "uncertainty", "loss"}
_PREDICTIONS = {"label", "class", "pred", "predicted", "prediction"}
_FEWEST_TO_TELL = 20


def read_output(given: Table, every_column: bool) -> Objects:
    require_size(given.cells, MOST_ROWS, MOST_CELLS)
    table = Objects.of(given, "class", every_column, logits=True)
    if table.values.size == 0:
        raise InputError(ONLY_LABELS if table.names else "The output has no rows. Give a row per object.")
    if np.isnan(table.values.max()):
        raise InputError(f"{table.first_of(np.isnan(table.values))} is empty. Fill it in, or remove that row.")
    while not every_column and (found := _no_class(table)):
        column, reason = found
        name = table.features[column]
        note = f"Left out column {quoted(name)}, which {reason} and is no class. --columns lists the classes."
        table = replace(
            table,
            features=table.features[:column] + table.features[column + 1 :],
            values=np.delete(table.values, column, 1),
            roles=table.roles and table.roles | {name: f"not used ({reason})"},
            notes=(*table.notes, note),
        )
    if len(table.features) > 1:
        return table
    score = table.values[:, 0]
    if (score == score.round()).all() and len(np.unique(score)) > 2:
        raise InputError(ONLY_LABELS)
    if not every_column and given.is_frame:
        _refuse_confidence(given.data, table.features[0], score)
    rest = 1 - score if score.min() >= 0 and score.max() <= 1 else np.zeros_like(score)
    return replace(table, features=["negative", "positive"], values=np.column_stack([rest, score]))


def _refuse_confidence(frame: pd.DataFrame, name: str, score: Floats) -> None:
    """The likeliest of K classes never has less than 1 / K."""
    for other, cells in frame.items():
        labels = cells.nunique() if str(other) != name and _PREDICTIONS & {*words(str(other))} else 0
        if 1 < labels < len(frame) and score.min() >= 1 / labels and score.max() <= 1:
            raise InputError(
                f"Column {quoted(name)} looks like the confidence in each row's own {quoted(other)}, and not like "
                "one class's probability. Give a column for each class. If it is the positive class's probability, "
                "name it with --columns."
            )


def _no_class(table: Objects) -> tuple[int, str] | None:
    values = table.values
    sample = values[:: len(values) // 500 + 1]
    if (column := _summary_column(sample, table.features)) is not None:
        return column, "sums up the classes"
    if not table.roles or len(values) < _FEWEST_TO_TELL or _are_shares(sample):
        return None
    # Such as `correct` or `severity`. A reference class has a logit of 0, and a masked one a negative logit.
    whole = (sample == sample.round()).all(0)
    counts = whole & (values.min(0) >= 0) & (values.max(0) > 0)
    return (int(counts.argmax()), "holds only whole numbers") if counts.any() and not whole.all() else None


def _summary_column(values: Floats, names: list[str]) -> int | None:
    """One such as `confidence` or `entropy`. A class that always wins is the row's largest too, but no copy."""
    if values.shape[1] < 3 or len(values) < 5 or not np.isfinite(values).all() or _are_shares(values):
        return None
    tops = np.isclose(values, values.max(1, keepdims=True), rtol=2e-3, atol=0)
    if (tops.sum(1) > 1).all() and tops.all(0).sum() == 1:
        return int(tops.all(0).argmax())
    if values.min() >= 0:
        rests = values.sum(1, keepdims=True) - values
        fits = np.flatnonzero(np.any([_summing(rests, total, values.shape[1]).all(0) for total in _TOTALS], 0))
        if len(fits):
            return int(fits[-1])
    # A class may be called "loss" too, but then its logits are negative now and then.
    never_negative = np.flatnonzero(values.min(0) >= 0).tolist()
    return next((column for column in never_negative if _SUMMARIES & set(words(names[column]))), None)


def _are_shares(values: Floats) -> bool:
    return any(_summing(values.sum(1), total, values.shape[1]).mean() > 0.9 for total in _TOTALS)


def _summing(sums: Floats, total: int, classes: int) -> NDArray[np.bool_]:
    """Probabilities are often saved with few decimals."""
    return np.abs(sums / total - 1) <= min(0.015 * math.sqrt(classes), 0.1)


def matched_classes(one: Objects, other: Objects, notes: list[str]) -> NDArray[np.intp]:
    columns = places(one.features, other.features)
    if len(one.features) == len(other.features):
        if (columns >= 0).all():
            return columns
        if any(table.features == list(map(str, range(len(columns)))) for table in (one, other)):
            notes.append("Only one output names its classes, so they were matched in order.")
            return np.arange(len(columns))
    raise InputError(
        f"The two outputs differ in their classes: {listed(one.features)}, against {listed(other.features)}. "
        "Give both the same columns, or --drop those that are no classes."
    )


def logit_gaps(values: Floats, which: str, dtype: type, notes: list[str]) -> Floats:
    """Logits less their row's largest."""
    least = values.min()
    if least >= 0:
        total = 100 if np.median(sums := values.sum(1)) > 10 else 1
        summing = _summing(sums, total, values.shape[1])
        if summing.mean() > 0.9 and not summing.all():
            raise InputError(
                f"The {which} output looks like probabilities, but row {int(summing.argmin()) + 1:,} of it sums to "
                f"{values[summing.argmin()].sum():.3g}. Correct or remove that row."
            )
        if summing.all():
            if total == 100:
                notes.append(f"The rows of the {which} output sum to 100, so they were read as percentages.")
            with np.errstate(divide="ignore"):
                values, least = np.log(values), math.log(least) if least else -math.inf
        elif values.max() <= 1:
            notes.append(f"The rows of the {which} output do not sum to 1, so they were read as logits.")
    tops = values.max(1, keepdims=True)
    if tops.min() == -np.inf:
        raise InputError(f"Row {int(tops.argmin()) + 1:,} of the {which} output is -inf for every class. Remove it.")
    gaps = np.subtract(values, tops, np.empty(values.shape, dtype))
    if least < -1e8:
        possible = gaps > -1e8
        np.maximum(gaps, gaps.min(where=possible, initial=0) - LN2, out=gaps)
        notes.append("Some probabilities are exactly 0, and were taken as half the smallest that is not.")
    return gaps
