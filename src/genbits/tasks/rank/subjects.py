"""Finds the columns whose groups of rows are not independent, such as the verdicts on one prompt."""

import numpy as np
import pandas as pd

from genbits.arrays import Ints
from genbits.checks.alike import FEWEST_SUBJECTS, Subjects, are_alike
from genbits.checks.findings import ALPHA
from genbits.spaces.orders.ballots import Ballots
from genbits.spaces.orders.comparisons import Comparisons
from genbits.spaces.orders.dependence import cells_of
from genbits.tables.cells import is_empty
from genbits.tables.rankings.vocabulary import says, subject, words
from genbits.tasks.rank.evidence import Reading

_NOTABLE_WIDENING = 1.15
"""Intervals that are too narrow by this much hold 91% of the time."""
_MOST_CANDIDATES = 8
_GROUP_WORDS = {"group", "session", "subject", "id"}


def likely_groups(reading: Reading) -> dict[str, tuple[int, float]]:
    """Unused columns whose values recur, each with its number of groups and how much it would widen the errors."""
    evidence, found = reading.evidence, {}
    if not isinstance(evidence, Comparisons | Ballots) or reading.group is not None or reading.tables[0].independent:
        return {}
    known = (
        (evidence.left, evidence.right, evidence.outcomes) if isinstance(evidence, Comparisons) else [evidence.members]
    )
    for name in _candidates(reading)[:_MOST_CANDIDATES]:
        count = len(np.unique(groups := _codes(reading, name)))
        if 2 < count <= 0.8 * min(evidence.units, sum(len(table.frame) for table in reading.tables)) and not any(
            _follows(groups, one) for one in known
        ):
            own = evidence.dependence(evidence.groups).widening if isinstance(evidence, Ballots) else 1
            widening = evidence.dependence(groups).widening / own
            if _names_groups(name) or (widening >= _NOTABLE_WIDENING and "score" not in words(name)):
                found[name] = count, widening
    return dict(sorted(found.items(), key=lambda entry: -entry[1][1]))


def found_subjects(reading: Reading, candidates: dict[str, tuple[int, float]]) -> Subjects | None:
    """Of the candidates that are named as groups, the one that matters most, if an item's results are alike in each."""
    for name, (count, widening) in candidates.items():
        named = _names_groups(name) and not is_empty(reading.cells(name)).any()
        if named and count >= FEWEST_SUBJECTS and widening >= _NOTABLE_WIDENING:
            assert isinstance(reading.evidence, Comparisons | Ballots)
            (members, surprises), groups = reading.evidence.surprises(), _codes(reading, name)
            entries, cells = Subjects(name, cells_of(members, groups)[1], is_code=True).sample()
            if are_alike(surprises[entries, None], cells, 0, ALPHA / len(candidates)):
                return Subjects(name, np.unique(groups, return_inverse=True)[1], is_code=True)
    return None


def _codes(reading: Reading, name: str) -> Ints:
    """The group of each entry of the evidence."""
    cells = reading.cells(name)
    return pd.factorize(cells.astype(str) if cells.dtype == object else cells, use_na_sentinel=False)[0][reading.rows]


def _candidates(reading: Reading) -> list[str]:
    """Where two columns make up a ballot, such as the judge and the prompt, either may be a group."""
    tables = reading.tables
    sides = [{*words(name)} for name, role in tables[0].roles.items() if role in ("left", "right")]
    # A column such as winner_age describes one side.
    telling = frozenset(sides[0] ^ sides[1] if sides else ())
    names = [
        name
        for name in tables[0].frame
        if all(name in table.frame and table.roles.get(name, "voter") == "voter" for table in tables)
    ]
    return sorted((name for name in names if not says(name, telling)), key=lambda name: not _names_groups(name))


def _names_groups(name: str) -> bool:
    return subject(name) in ("voter", "question") or not _GROUP_WORDS.isdisjoint(words(name)[-1:])


def _follows(groups: Ints, values: np.ndarray) -> bool:
    """Whether `values` all but fix the groups, as an item's name fixes its number."""
    codes = pd.factorize(values)[0]
    by_value = np.zeros(codes.max() + 1, groups.dtype)
    by_value[codes] = groups
    return bool((by_value[codes] == groups).mean() > 0.99)
