"""PrefLib's orders (.soc, .soi, .toc and .toi), as a table with a `count` and a `ballot` such as 'A > B = C'."""

import re
from typing import IO

import pandas as pd

from genbits.errors import InputError
from genbits.wording import quoted

_NAME = re.compile(r"#\s*ALTERNATIVE\s+NAME\s+(\d+):(.*)")
_ORDER = re.compile(r"(\d+)\s*:([\d\s,{}]*)")
# In a ballot the plain signs stand between the names.
_WIDE_SIGNS = str.maketrans("<>=", "\uff1c\uff1e\uff1d")


def read_orders(file: IO[bytes], encoding: str | None) -> pd.DataFrame:
    names: dict[str, str] = {}
    rows = []
    for number, line in enumerate(file.read().decode(encoding or "utf-8-sig", "replace").splitlines(), 1):
        if name := _NAME.match(line):
            text = name[2].strip().translate(_WIDE_SIGNS)
            names[name[1]] = text if text and text not in names.values() else f"{text} ({name[1]})".strip()
        elif line.strip() and not line.startswith("#"):
            if not (order := _ORDER.fullmatch(line.strip())):
                raise InputError(
                    f"Line {number}, {quoted(line)}, is no PrefLib order such as '12: 3,{{1,2}}'. Correct it."
                )
            places = (re.findall(r"\d+", place) for place in re.findall(r"\{[\d\s,]+\}|\d+", order[2]))
            rows.append((order[1], " > ".join(" = ".join(names.get(item, item) for item in place) for place in places)))
    return pd.DataFrame(rows, columns=["count", "ballot"])
