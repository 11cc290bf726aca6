"""Finds a table's header among a file's first lines, below any titles and above any further labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, zip_longest
from statistics import multimode

import numpy as np

from genbits.errors import InputError, SizeLimit
from genbits.tables.cells import NO_NUMBER_WORDS, tidy
from genbits.wording import counted, listed

Line = tuple[int, list[str]]
HEAD = 200
"""The header is among this many lines, and this many columns are enough to know it by."""
NUMERIC = re.compile(r"[-+(\s]*[.,]*\d[\d.,eE+\-%)\s]*")
_RULE = re.compile(r"\s*([-:]{3,}\s*)?")  # As Markdown draws under a header.
_YEARS = range(1800, 2101)
_HEAD_CELLS = 200_000  # In a wide table, more would take longer than parsing the rest.


@dataclass(frozen=True)
class Header:
    """`names` has "" for a column with none. The header's own `cells` are in row `number`, and data follow `end`."""

    names: list[str]
    cells: list[str]
    number: int
    end: int


def is_filled(cells: list[str]) -> bool:
    """A fence or a line of dashes across the table is no row."""
    return any(map(str.strip, cells)) and not (len(cells) == 1 and re.fullmatch(r"```\w*|-{3,}|={3,}", cells[0]))


def filled_width(cells: list[str]) -> int:
    return next((j + 1 for j in reversed(range(len(cells))) if cells[j].strip()), 0)


def first_lines(lines: Iterable[Line], limit: SizeLimit) -> list[Line]:
    head, size = [], 0
    for number, cells in islice((line for line in lines if is_filled(line[1])), HEAD):
        limit.require(1, len(cells) - 1)
        head.append((number, cells))
        if (size := size + min(len(cells), _HEAD_CELLS // 5)) >= _HEAD_CELLS:
            break
    if not head:
        raise InputError("The file is empty. Give a table with a header and rows.")
    return head


def find_header(head: list[Line], headed: bool | None, notes: list[str]) -> Header:
    """`headed` is the user's word on whether there is one."""
    rules = {number for number, cells in head[1:] if all(map(_RULE.fullmatch, cells))}
    head = [line for line in head if line[0] not in rules]
    rows = [cells for _, cells in head]
    start = _first_of_data(rows) if headed is False else _header_position(rows)
    (number, first), below = head[start], rows[start + 1 :]
    if headed is False or (headed is None and _is_data(number, first, below)):
        above = f", and left out the {counted(start, 'row')} above it" if start else ""
        if headed is None or start:
            notes.append(f"Took row {number} as data, in a table with no header{above}.")
        names = [f"column {j + 1}" if cell.strip() else "" for j, cell in enumerate(first)]
        return Header(names, [], number, number - 1)
    grouped = start > 0 and head[start - 1][0] == number - 1 and _names_groups(rows[start - 1], first)
    names, depth = _names(_under_groups(rows[start - 1], first) if grouped else first, below, grouped)
    top, end = start - 1 if grouped else start, head[start + depth - 1][0]
    if top:
        notes.append(f"Took row {head[top][0]} as the header, and left out the {counted(top, 'row')} above it.")
    if end > head[top][0]:
        notes.append(f"Took rows {head[top][0]} to {end} as the header, with its units or further labels.")
    if below and all(filled_width(cells) == len(names) + 1 for cells in below):
        names = ["", *names]  # R writes no name above its row names.
    return Header(names, first, number, end + 1 if end + 1 in rules else end)


def column_names(header: list[str]) -> list[str]:
    names = [name.strip() or f"column {j + 1}" for j, name in enumerate(header)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"The header has {listed(twice)} more than once. Give each column its own name, "
            "or pass --no-header if that row is data."
        )
    return names


def _filled_count(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _first_of_data(rows: list[list[str]]) -> int:
    """Data may have any number of gaps, so only comments and titles of one cell are passed over."""
    return next((i for i, cells in enumerate(rows) if _filled_count(cells) > 1 and cells[0][:1] != "#"), 0)


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is as full as most rows are. Titles and export details above it are emptier."""
    counts = list(map(_filled_count, rows))
    usual = max(multimode(counts))
    first = next(i for i, count in enumerate(counts) if count >= usual or _lacks_only_corner(rows[i:]))
    after_comments = next((i for i, cells in enumerate(rows) if not cells[0].startswith("#")), 0)
    if first < after_comments and _is_labels(rows[after_comments], rows[after_comments + 1 :]):
        return after_comments
    # A header that leaves a column or two unnamed is emptier than the first row of data.
    nearly_full = first > 0 and counts[first - 1] >= max(2, usual - 2, usual / 2)
    if first > 1 and _names_groups(*rows[first - 2 : first]):
        nearly_full |= _filled_count(_under_groups(*rows[first - 2 : first])) >= usual
    return first - 1 if nearly_full and not _is_wordy(rows[first], rows[first + 1 :]) else first


def _lacks_only_corner(rows: list[list[str]]) -> bool:
    """As the header above an index, or above a matrix whose rows are half empty. A lone cell may be a title."""
    top, *below = rows
    if top[0].strip() or _filled_count(top) != len(top) - 1:
        return False
    return len(top) > 2 or not (below and any(_is_word(cell) for cell, _ in _over_numbers(below[0], below[1:])))


def _names_groups(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row labels several columns of the lower. A title or a detail takes only the first two cells."""
    spread = len(upper) == len(lower) and _filled_count(upper) > 1 and filled_width(upper) > 2
    return spread and not upper[0].startswith("#") and not any(map(NUMERIC.fullmatch, upper))


def _under_groups(upper: list[str], lower: list[str]) -> list[str]:
    """Merged cells are saved with their text in the first, and gaps to its right and below."""
    names = [own if own.strip() else above for own, above in zip(lower, upper, strict=True)]
    if len(set(filter(str.strip, names))) == _filled_count(names):
        return names
    groups: Iterable[str] = accumulate(upper, lambda last, cell: cell.strip() or last)
    return [f"{group} {own}" if own.strip() else name for group, own, name in zip(groups, lower, names, strict=True)]


def _columns(top: list[str], below: list[list[str]]) -> list[tuple[str, Sequence[str]]]:
    """Each cell of a row, with the filled cells below it."""
    columns = zip_longest(*(cells[:HEAD] for cells in (top, *below) if len(cells) == len(top)), fillvalue="")
    return [(cell, list(filter(str.strip, rest))) for cell, *rest in columns]


def _over_numbers(top: list[str], below: list[list[str]]) -> list[tuple[str, Sequence[str]]]:
    """As `_columns`, for the filled cells above columns whose first cells are mostly numbers."""
    return [
        (cell, rest)
        for cell, rest in _columns(top, below)
        if cell.strip() and 2 * sum(map(bool, map(NUMERIC.fullmatch, rest[:20]))) > len(rest[:20])
    ]


def _is_word(cell: str) -> bool:
    """Not a number, nor what stands in for one, such as NA or <0.5."""
    return not (NUMERIC.fullmatch(cell) or tidy(cell).casefold() in NO_NUMBER_WORDS or cell.strip()[0] in "<>")


def _is_wordy(top: list[str], below: list[list[str]]) -> bool:
    """Whether a row has words where the rows below have numbers or values that recur, as a header does."""
    if numeric := _over_numbers(top, below):
        return not any(NUMERIC.fullmatch(cell) for cell, _ in numeric)
    return all(cell not in rest for cell, rest in _columns(top, below))


def _is_labels(top: list[str], below: list[list[str]]) -> bool:
    """Whether a row has no number, and words of its own above two columns of numbers. One could be a slip."""
    if any(map(NUMERIC.fullmatch, top)):
        return False
    only_dashes = set(map(str.strip, top)) == {"", "-"}  # Quantities with no unit.
    return sum(cell not in rest and (only_dashes or _is_word(cell)) for cell, rest in _over_numbers(top, below)) >= 2


def _names(first: list[str], below: list[list[str]], grouped: bool) -> tuple[list[str], int]:
    """The names, and how many rows hold them: units, a survey's questions or pandas' levels may follow the first."""
    if len(below) > 1 and below[1][0].startswith('{"ImportId"'):
        return first, 3  # Qualtrics marks its third row.
    levels = [first]
    for i, cells in enumerate(below):
        if len(cells) != len(first) or not _is_labels(cells, below[i + 1 :]):
            break
        levels.append(cells)
    distinct = (cells for cells in levels if len(set(filter(None, cells))) == sum(map(bool, first)))
    names = next(distinct, None) or [" ".join(parts).strip() for parts in zip(*levels, strict=True)]
    # pandas names its index in a row of its own, in the corner that the levels leave empty or name themselves in.
    layered = len(levels) > 1 or (grouped and not first[0])
    index = below[len(levels) - 1] if layered and len(levels) <= len(below) else first
    corner = [cells[: filled_width(index)] for cells in levels]
    if index is not first and (not any(map(any, corner)) or all(len(cells) == 1 and cells[0] for cells in corner)):
        return [*index[: filled_width(index)], *names[filled_width(index) :]], len(levels) + 1
    return names, len(levels)


def _is_data(number: int, first: list[str], below: list[list[str]]) -> bool:
    """Whether the first row is data. It is refused if it could as well be names."""
    numeric = _over_numbers(first, below)
    if any(_is_word(cell) for cell, _ in numeric):
        return False
    all_numbers, first_column = all(map(NUMERIC.fullmatch, first)), [cells[0] for cells in (first, *below)]
    if all_numbers and len(below) > 1 and first[: len(first_column)] == first_column:
        return True  # A symmetric square.
    values = _values([cell for cell, _ in numeric])
    if not any(NUMERIC.fullmatch(cell) for cell, _ in numeric):
        others = [cells for cells in below if cells != first]
        fits, names = len(first) > 1 and all(cell in rest for cell, rest in _columns(first, others)), True
    else:
        fits = 2 * sum(_fits(cell, rest) for cell, rest in numeric) >= len(numeric)
        names = _could_be_names(values)
        # A list of edges between numbered vertices starts with 0 and 1, as pandas names two columns.
        edges = len(first) == 2 and values.tolist() == [0, 1] and "".join(numeric[1][1]).isdecimal()
        if names and (not first[0].strip() or (_are_usual_names(values) and not (edges and fits))):
            return False
    if fits == names and (names or not all_numbers):
        raise InputError(
            f"Row {number} ({listed(first, 4)}) could be the columns' names, or data. "
            "Say which, with --header or --no-header."
        )
    return not names


def _values(cells: Sequence[str]) -> np.ndarray:
    plain = (re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", cell.strip().replace(",", ".")) for cell in cells)
    return np.array([float(number[0]) for number in plain if number])


def _fits(cell: str, column: Sequence[str]) -> bool:
    """Whether the cell is a number like those below it: no further from them than their range, and as whole."""
    top, values = _values([cell]), _values(column)
    if not len(top) or not len(values):
        return len(top) == len(values)  # Both are dates or shares, say.
    span = np.ptp(values)
    return bool(values.min() - span <= top[0] <= values.max() + span and (top[0] % 1 or (values % 1 == 0).any()))


def _could_be_names(values: np.ndarray) -> bool:
    """Numbers that are names differ, and are whole or in order. A few are in order by chance, so must be round too."""
    steps, is_round = np.diff(values), all(float(f"{value:.5g}") == value for value in values)
    in_order = ((steps > 0).all() or (steps < 0).all()) and (is_round or len(values) > 4)
    return bool(len(set(values)) == len(values) and ((values % 1 == 0).all() or in_order))


def _are_usual_names(values: np.ndarray) -> bool:
    """Positions, as pandas numbers columns, or years."""
    positions = len(values) > 0 and (values == np.arange(len(values))).all()
    return bool(positions or (len(values) > 1 and np.isin(values, _YEARS).all()))
