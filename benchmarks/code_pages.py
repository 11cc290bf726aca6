"""How often a table's encoding is guessed rightly, by how many of its cells have letters outside ASCII.

python benchmarks/code_pages.py    # Needs pycountry, whose names of currencies, languages and scripts fill the cells.
"""

import gettext
import random
from collections.abc import Iterator
from contextlib import suppress

import chardet
import pandas as pd
import pycountry

from genbits.errors import InputError
from genbits.files.encodings import as_utf8

WESTERN = "de fr es pt_BR it nl sv da fi nb ca is"
SAVED = {
    "UTF-8": {"utf-8": "de fr pl tr ru el ja zh_CN"},
    "Western": {"cp1252": WESTERN},
    "Cyrillic, Greek, Hebrew, Thai": {"cp1251": "ru uk bg", "cp1253": "el", "cp1255": "he", "cp874": "th"},
    "East Asian": {"cp932": "ja", "gb18030": "zh_CN", "big5": "zh_TW", "cp949": "ko"},
    "Central European, Turkish": {"cp1250": "pl cs hu sk hr sl ro", "cp1254": "tr"},
    "Mac and DOS": {"mac-roman": "de fr es", "cp850": "de fr es"},
}
LISTS = ("iso4217", "iso639-3", "iso15924")
ROWS, FILES = 60, 10


def names(language: str, encoding: str) -> Iterator[str]:
    for domain in LISTS:
        with suppress(OSError):
            for english, name in gettext.translation(domain, pycountry.LOCALES_DIR, [language])._catalog.items():
                if english and not name.isascii() and name.encode(encoding, "replace").decode(encoding) == name:
                    yield name


def read_rightly(cells: list[str], encoding: str, rng: random.Random) -> bool:
    column = rng.sample(cells + ["plain"] * (ROWS - len(cells)), ROWS)
    text = "mass,name\n" + "".join(f"{rng.gauss(50, 20):.2f},{cell}\n" for cell in column)
    try:
        return as_utf8(text.encode(encoding), None, []) == text.encode()
    except InputError:
        return False


def trials() -> Iterator[tuple[str, int, bool]]:
    rng = random.Random(0)
    for kind, encodings in SAVED.items():
        for encoding, languages in encodings.items():
            for language in languages.split():
                known = list(names(language, encoding))
                for count in (1, 3, 20) * FILES:
                    yield kind, count, read_rightly(rng.choices(known, k=count), encoding, rng)


if __name__ == "__main__":
    results = pd.DataFrame(trials(), columns=["kind", "cells", "right"])
    print(f"chardet {chardet.__version__}: percent right of {len(results):,} files")
    print((100 * results.pivot_table("right", "kind", "cells", sort=False, margins=True)).round())
