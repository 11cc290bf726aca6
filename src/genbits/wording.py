"""Numbers and names as people read them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

# The last of these are no characters at all, and would break UTF-8 or XML.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*(?:[=@\uff1d\uff20]|[-+\uff0b\uff0d](?!\d*\.?\d*$)))")


def percent(share: float) -> str:
    return f"{100 * share:.{_places(share)}f}%"


def percent_up(bound: float) -> str:
    """A bound as a percentage that is never below it."""
    return f"{(100 * Decimal(str(bound))).quantize(Decimal(10) ** -_places(bound), ROUND_CEILING):f}%"


def digits_up(bound: float, digits: int = 6) -> str:
    exact = Decimal(str(bound))
    return f"{exact.quantize(Decimal(10) ** (exact.adjusted() - digits + 1), ROUND_CEILING).normalize():f}"


def confidence(delta: float) -> str:
    level = (100 * (1 - Decimal(str(delta)))).quantize(Decimal("1e-10"), ROUND_FLOOR)
    return f"{min(level, Decimal('99.9999999999')).normalize():f}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(name: object, longest: int = 60) -> str:
    return repr(shortened(str(name), longest))


def shortened(text: str, longest: int) -> str:
    """Without its middle, since long names often differ only at the end."""
    end = longest // 3
    return text if len(text) <= longest + 3 else f"{text[: longest - end]}...{text[len(text) - end :]}"


def listed(names: Iterable[object], most: int = 6) -> str:
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot steer a terminal or reverse a line."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def context_lines(roles: Mapping[str, str], notes: Sequence[str], assumptions: Sequence[str] = ()) -> Iterator[str]:
    names_by_role = defaultdict(list)
    for name, role in roles.items():
        names_by_role[role].append(name)
    columns = [f"{role}: {listed(names, 30)}" for role, names in names_by_role.items()]
    for title, items in (("Columns", columns), ("Notes", notes), ("Assumptions", assumptions)):
        if items:
            yield from ("", f"{title}:", *(f"  - {item}" for item in items))


def aligned(rows: list[list[str]]) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if is_words else str.rjust for is_words in word_columns(rows)]
    for row in rows:
        yield "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()


def word_columns(rows: list[list[str]]) -> list[bool]:
    """Which columns to set from the left: the first, and those whose cells all start with a letter."""
    columns = enumerate(zip(*rows, strict=True))
    return [place == 0 or all(cell[0].isalpha() for cell in cells if cell) for place, (_, *cells) in columns]


def inert(text: str) -> str:
    """The text with an apostrophe wherever a spreadsheet would start a formula."""
    return _FORMULA.sub("'", printable(text))


def _places(share: float) -> int:
    """Decimal places that leave a small percentage two significant digits."""
    return min(max(1, -1 - Decimal(share).adjusted()), 10) if share else 1
