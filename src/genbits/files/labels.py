"""Class labels as people type them."""

from collections import Counter

import numpy as np
import pandas as pd

from genbits.cells import MISSING_WORDS, case_clash, key, tidy
from genbits.errors import InputError, require_choice
from genbits.wording import listed, quoted


def unified(columns: list[pd.Series], case: str | None) -> tuple[list[pd.Series], list[str]]:
    """Give each class one spelling across the columns, the first column's commonest, and None where missing."""
    if case is not None:
        require_choice("label_case", case, ("keep", "ignore"))
    counts: list[Counter[str]] = [Counter() for _ in columns]
    for column, count in zip(columns, counts, strict=True):
        for cell, rows in column.value_counts(sort=False).items():
            count[_text(cell)] += rows
    spellings = {text for count in counts for text in count}
    missing = _missing(spellings)
    if case is None and (clash := case_clash(spellings - missing)):
        raise InputError(
            f"Column {quoted(columns[0].name)} has the labels {listed(clash)}, which differ only in letter case. "
            "Pass --label-case ignore if they are one class, or --label-case keep if not."
        )
    keys = {text: key(text, keep_case=case == "keep") for text in spellings - missing}
    classes: dict[str, str] = {}
    for count in counts:
        for text in sorted(count.keys() - missing, key=lambda text: (-count[text], text)):
            classes.setdefault(keys[text], text)
    merged = sorted(text for text in counts[0].keys() - missing if classes[keys[text]] != text)
    notes = [f"Read {listed(merged)} as other spellings of {listed(classes[keys[text]] for text in merged)}."]

    def relabelled(column: pd.Series) -> pd.Series:
        codes, distinct = pd.factorize(column)
        names = [None if (text := _text(cell)) in missing else classes[keys[text]] for cell in distinct.tolist()]
        return pd.Series(np.array([*names, None], object)[codes], column.index, object, column.name)

    return [relabelled(column) for column in columns], notes if merged else []


def require_classes(labels: pd.Series) -> None:
    distinct = labels.dropna().unique()
    if len(distinct) == 0:
        raise InputError(f"Column {quoted(labels.name)} has no labels. Choose another --target.")
    numbers = pd.to_numeric(pd.Series(distinct).str.replace(",", "."), errors="coerce")
    if len(distinct) > 20 and (np.floor(numbers) < numbers).mean() > 0.5:
        raise InputError(
            f"Column {quoted(labels.name)} holds measurements, with {len(distinct):,} different values, and not "
            "classes. Choose another --target, or bin the values."
        )


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell).strip()


def _missing(spellings: set[str]) -> set[str]:
    missing = {text for text in spellings if tidy(text).casefold() in MISSING_WORDS}
    others = spellings - missing
    # Among codes such as EU and AS, NA is North America; among Ca and K, Na is sodium.
    if others and all(len(text) == 2 and text.isalpha() and text.isupper() for text in others - {"NO", "OK"}):
        missing -= {"NA"} if others - {"NO", "OK"} else set()
    return missing - {"Na"}
