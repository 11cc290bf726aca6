"""What a reader must know before publishing a leaderboard."""

import math
from collections.abc import Iterator

import pandas as pd

from genbits.spaces.orders.comparisons import Comparisons
from genbits.tables.rankings.covariates import ADVANTAGE
from genbits.tasks.rank.evidence import Reading
from genbits.wording import counted, listed, quoted

_CLEAR_LEAN = 3.0
"""Standard errors, which chance reaches once in 370 times."""
_FEW_GROUPS = 10


def remarks(
    reading: Reading, table: pd.DataFrame, effects: dict[str, float], candidates: dict[str, tuple[int, float]]
) -> Iterator[str]:
    yield from (note for one in reading.tables for note in one.notes)
    if len(lacking := table["name"].drop(reading.shared)):
        yield f"Only one table has {listed(lacking)}. The bits are those of the items that both have."
    if unused := {name: found for name, found in candidates.items() if name != reading.group}:
        described = "; ".join(
            f"{quoted(name)} ({counted(groups, 'group')}, {widening:.1f} times the standard errors)"
            for name, (groups, widening) in unused.items()
        )
        yield (
            f"These columns look like groups whose rows may not be independent: {described}. "
            "For intervals that hold for new groups, pass one as --group."
        )
    if reading.group is not None and (groups := reading.evidence.units) < _FEW_GROUPS:
        yield f"With only {groups} groups, the noise between them is only roughly known, and so are the intervals."
    yield from _on_items(table)
    for name, effect in effects.items():
        what = "The advantage" if name == ADVANTAGE else f"Each unit of {quoted(name)}"
        size = (
            f"multiplies the left side's odds by {math.exp(effect):.3g}"
            if 0.01 < abs(effect) < 10
            else f"adds {effect:.2g} to the left side's log odds"
        )
        yield f"{what} {size}. The ranks are those {'on neutral ground' if name == ADVANTAGE else 'where it is 0'}."
    evidence = reading.evidence
    if isinstance(evidence, Comparisons) and ADVANTAGE not in effects and abs(lean := evidence.lean()) > _CLEAR_LEAN:
        side = "left or home" if lean > 0 else "right or away"
        yield f"The {side} side wins more often than the ranks explain. --advantage takes that out of them."


def _on_items(table: pd.DataFrame) -> Iterator[str]:
    placed = table[table["rank"].notna()]
    if "league" in table:
        leaders = placed.drop_duplicates("league")["name"]
        yield (
            f"The items form {len(leaders):,} leagues that never meet, those of {listed(leaders)}. Ranks hold within "
            "a league, and no order is claimed between leagues: the columns low and high allow for any."
        )
    if placed["provisional"].any():
        yield f"Provisional, since barely seen: {listed(placed['name'][placed['provisional']])}."
    if len(unplaced := table["name"][len(placed) :]):
        yield f"Seen too little to be placed, and not counted in the others' ranks: {listed(unplaced)}."
