"""Class labels as people type them."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from genbits.errors import InputError, require_choice
from genbits.tables.cells import (
    MISSING_WORDS,
    as_text,
    case_clash,
    code_key,
    convert,
    is_blank,
    is_empty,
    is_number,
    key,
    refuse_first,
    tidy,
)
from genbits.tables.table import Table
from genbits.wording import counted, inert, listed, quoted

MOST_NUMBERED_CLASSES = 20
"""More different numbers than this, if they have fractions, are measurements."""


def with_one_spelling(tables: list[Table], case: str | None, na: str | None) -> list[Table]:
    """The tables with one spelling for each class of their targets. The first gets a note on any that were merged."""
    targets = [table.special["target"] for table in tables]
    notes: list[str] = []
    if isinstance(targets[0], pd.Series):
        targets, notes = _unified(list(map(pd.Series, targets)), case, na)
    elif len(targets) > 1 and {target.dtype.kind for target in targets} & {"U", "O"}:
        targets = [np.asarray(target, str) for target in targets]
    first, *others = (replace(one, special=one.special | {"target": y}) for one, y in zip(tables, targets, strict=True))
    return [first.noting(*notes), *others]


def labelled_rows(table: Table, numeric: bool = False) -> Table:
    """The rows that have a target. A `numeric` one is read as the table's numbers are."""
    if not isinstance(y := table.special["target"], pd.Series):
        return table
    known = ~is_blank(y) if numeric else y.notna().to_numpy()
    if numeric:
        numbers = replace(table, cells=y.to_frame(), expected_mark=table.decimal_mark).data.iloc[:, 0]
        table = replace(table, special=table.special | {"target": numbers})
    else:
        _require_classes(y)
    if not known.all():
        table = table.rows(known).noting(
            f"Left out {counted(int((~known).sum()), 'row')} with no label in {quoted(y.name)}, the first at "
            f"row {y.index[known.argmin()]}. The result is about rows like the labelled ones."
        )
    require_groups(table)
    return table


def require_groups(table: Table) -> None:
    if (groups := table.special.get("group")) is not None:
        refuse_first(groups, is_empty(groups), "names no group. Fill it in, or remove the row")


def are_measurements(labels: pd.Series, predictions: pd.Series) -> bool:
    """Whether a model predicts a quantity: the labels are many numbers, and most predictions have fractions."""
    if labels.dtype.kind not in "iuf" or predictions.dtype.kind != "f":
        return False
    return labels.nunique() > MOST_NUMBERED_CLASSES and bool((predictions.dropna() % 1 != 0).mean() > 0.5)


def _unified(columns: list[pd.Series], case: str | None, na: str | None) -> tuple[list[pd.Series], list[str]]:
    """Give each class one spelling across the columns, and None where a label is missing.

    The first column alone settles its classes, so that no prediction or test label can merge or remove one.
    """
    for name, value, choices in (("label_case", case, ("keep", "ignore")), ("label_na", na, ("keep", "drop"))):
        if value is not None:
            require_choice(name, value, choices)
    own, *others = map(_counts, columns)
    kept = _kept_words(own, columns[0].name, na)

    def labels(counts: Counter[str]) -> list[str]:
        present = (text for text in counts if tidy(text).casefold() not in MISSING_WORDS - kept)
        return sorted(present, key=lambda text: (-counts[text], text))

    every = [text for counts in (own, *others) for text in labels(counts)]
    if case is None and (clash := case_clash(every)):
        raise InputError(
            f"The labels {listed(clash)} differ only in letter case. "
            "Pass --label-case ignore if they are one class, or --label-case keep if not."
        )

    def loose(text: str) -> str:
        return key(text, keep_case=case == "keep")

    def strict(text: str) -> str:
        return code_key(text, keep_case=case == "keep")

    classes: dict[str, str] = {}
    spelled = {text: classes.setdefault(strict(text), text) for text in labels(own)}
    alike = defaultdict(list)
    for name in classes.values():
        alike[loose(name)].append(name)
    # A class such as +ve comes back from the CSV of `predict` with an apostrophe.
    spelled = {inert(name): name for name in classes.values()} | spelled
    for text in every:
        matches = alike[loose(text)]
        spelled.setdefault(text, classes.get(strict(text)) or (matches[0] if len(matches) == 1 else text))
    merged = sorted(text for text in set(every) if spelled[text] != text)
    notes = [f"Read {listed(merged)} as other spellings of {listed(spelled[text] for text in merged)}."]

    def relabelled(column: pd.Series) -> pd.Series:
        names = convert(column, lambda cell: spelled.get(as_text(cell)), None, object)
        return pd.Series(names, column.index, object, column.name)

    return [relabelled(column) for column in columns], notes if merged else []


def _require_classes(labels: pd.Series) -> None:
    distinct = labels.dropna().unique()
    if len(distinct) == 0:
        raise InputError(f"Column {quoted(labels.name)} has no labels. Choose another --target.")
    numbers = pd.to_numeric(pd.Series(distinct).str.replace(",", "."), errors="coerce")
    if len(distinct) > MOST_NUMBERED_CLASSES and (np.floor(numbers) < numbers).mean() > 0.5:
        raise InputError(
            f"Column {quoted(labels.name)} holds measurements, with {len(distinct):,} different values, and not "
            "classes. Choose another --target, or bin the values."
        )


def _counts(column: pd.Series) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, rows in column.value_counts(sort=False).items():
        counts[as_text(cell)] += rows
    return +counts


def _kept_words(counts: Counter[str], column: object, na: str | None) -> set[str]:
    """The words for "missing" that name a class here, such as NA for North America."""
    words = {text for text in counts if tidy(text).casefold() in MISSING_WORDS - {""}}
    others = counts.keys() - words - {""}
    if na is None and words and not all(map(is_number, others)):
        frequent = sum(counts[word] for word in words) > 0.1 * counts.total()
        among_codes = any(len(word) == 2 for word in words) and all(len(text) == 2 for text in others)
        if frequent or among_codes:
            raise InputError(
                f"In column {quoted(column)}, {listed(sorted(words))} could be a class or a missing label. "
                "Pass --label-na keep if it is a class, or --label-na drop to leave those rows out."
            )
    return {tidy(word).casefold() for word in words} if na == "keep" else set()
