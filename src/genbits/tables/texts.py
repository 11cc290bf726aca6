"""Cells as categories and as bags of words."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.tables import cells as read

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]+")
YES, NO = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")


def category_keys(cells: pd.Series, keep_case: bool) -> NDArray[np.object_]:
    """Each cell's category, with '' for every way to write "missing"."""

    def category(cell: object) -> str:
        text = read.key(cell, keep_case)
        return "" if text.casefold() in read.MISSING_WORDS else text

    return read.convert(cells, category, "", object)


def keys_among(cells: pd.Series, categories: tuple[str, ...], keep_case: bool) -> NDArray[np.object_]:
    """Each cell's category. If the known ones are a yes and its no, as True and False are, so are 1 and 0."""
    keys, known = category_keys(cells, keep_case), set(categories) - {""}
    if not (pair := next((pair for pair in zip(YES, NO, strict=True) if known == set(pair)), None)):
        return keys
    own = dict.fromkeys(YES, pair[0]) | dict.fromkeys(NO, pair[1])
    return read.convert(pd.Series(keys, dtype=object), lambda key: own.get(str(key), key), "", object)


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def word_sets(cells: pd.Series) -> list[set[str]]:
    return [words_in(text) for text in category_keys(cells, keep_case=False)]
