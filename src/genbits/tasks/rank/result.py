"""What `rank` found. Everything here is an estimate."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.hints import for_reader
from genbits.results import Result
from genbits.tasks.rank.display import board_cells, latex, markdown
from genbits.tasks.rank.statements import CLEARLY
from genbits.wording import aligned, counted, listed, quoted, shortened

MOST_MATRIX_ITEMS = 500
_MODELS = {
    "comparisons": "Items are ranked by Bradley-Terry scores, shown as Elo, with a tie as half a win.",
    "ballots": "Items are ranked by their order alone: by Bradley-Terry scores of all pairs, shown as Elo.",
    "scores": "Items are ranked by their mean score. Shared luck cancels from gaps, so ranks can be surer than scores.",
    "estimates": "Items are ranked by their scores, whose errors are taken to be independent.",
}


@dataclass(frozen=True, eq=False)
class RankResult(Result):
    """A leaderboard, and how much of it would repeat.

    Attributes:
        items: A row for each item, best first, with its `rank`, the 95% interval `low` to `high`, its `tier`, and
            its `score`. The intervals `joint_low` to `joint_high` hold all at once. An unplaced item has no rank.
        above: The probability that the row's item is truly above the column's; NaN between leagues that never meet.
        curve: Agreement against beta; None if the capacity was not asked for.
        unit, units, grouped: What is taken to be independent, their number, and whether they were given as groups.
        layout: What the table was read as.
        clause: What the answer says of groups that were found, and not given.
        symbol: The scores' unit, such as "%".
        ceiling_bits: The bits that name one order of the items: with two tables, of those that both have.
        advantage: What being on the left adds to the log odds of winning, where that was allowed for.
        covariates: What a unit of each adds to the left side's log odds.
        data_needed: About how many times the data would tell the leader from its best rival, if it has one.
        critical_difference: Nemenyi's, between mean ranks, if `by="order"` and every item was ranked every time.
        likely_groups: Columns that were not given as `groups`, but look like some.
        shown: How many items the text lists.
    """

    _view = "rank"

    items: pd.DataFrame
    above: pd.DataFrame
    curve: CapacityCurve | None
    kind: str
    layout: str
    unit: str
    units: int
    grouped: bool
    direction: str
    clause: str
    symbol: str
    ceiling_bits: float
    advantage: float | None
    covariates: dict[str, float]
    top_k: int
    data_needed: float | None
    critical_difference: float | None
    likely_groups: tuple[str, ...]
    shown: int = 30

    @property
    def capacity_bits(self) -> float | None:
        return None if self.curve is None else min(self.curve.capacity_bits, self.ceiling_bits)

    @property
    def tiers(self) -> list[list[str]]:
        """Each tier's items, league by league."""
        keys = [column for column in ("league", "tier") if column in self.items]
        return [names.tolist() for _, names in self.items.groupby(keys)["name"]]

    @property
    def top_set(self) -> list[str]:
        """With about 95% probability, the true best `top_k` are all among these."""
        return self.items["name"][self.items["could_be_top"]].tolist()

    @property
    def within_leagues(self) -> pd.DataFrame:
        """`items`, with each interval counted within the item's own league."""
        if "league" not in (items := self.items):
            return items
        joint_high = items["joint_high"] - items["high"] + items["league_high"]
        return items.assign(low=items["league_low"], high=items["league_high"], joint_high=joint_high)

    @property
    def disagreements(self) -> pd.DataFrame:
        """The items that two tables rank differently, the most differently first."""
        if "rank_first" not in self.items:
            return self.items[:0]
        gaps = (self.items["rank_first"] - self.items["rank_second"]).abs().dropna()
        return self.items.loc[gaps[gaps > 0].sort_values(ascending=False, kind="stable").index]

    @property
    def answer(self) -> str:
        board = self.within_leagues.dropna(subset="rank")
        scope = counted(len(board), "item" if len(board) == len(self.items) else "placed item")
        if "league" in board:
            board = board[board["league"] == 1]
            scope = f"the {len(board):,} items in its league"
        leader, rivals = board.iloc[0], board[1:][board["low"][1:] == 1]
        place = "shares first place among" if (rivals["rank"] == 1).any() else "ranks first of"
        doubt = "and no other item's 95% interval reaches first place"
        if len(rivals):
            doubt = f"but {counted(len(rivals), 'other')} could be first"
            if 0 < (barely_seen := rivals["provisional"].sum()) < len(rivals):
                doubt += f", {barely_seen:,} of them barely seen"
        caveat = ", provisionally" if leader["provisional"] else ""
        direction = f" ({self.direction})" if self.direction else ""
        return for_reader(f"{quoted(leader['name'])} {place} {scope}{caveat}{direction}, {doubt}{self.clause}.")

    @property
    def layout_sentence(self) -> str:
        names = defaultdict(list)
        for name, role in self.roles.items():
            names[role].append(name)
        used = (f"{role} {listed(own, 2)}" for role, own in names.items() if role not in ("not used", "dropped"))
        return f"Read as {self.layout}: {'; '.join(used)}."

    @property
    def top_sentence(self) -> str:
        said, top = [], self.top_set
        if len(top) < self.items["rank"].count():
            best = "best is" if self.top_k == 1 else f"top {self.top_k:,} are"
            among = listed(top) if len(top) == self.top_k else f"among these {len(top):,}: {listed(top)}"
            said.append(f"With about 95% probability, the true {best} {among}.")
        if (times := self.data_needed) is not None:
            amount = "over 100" if times > 100 else f"about {max(times, 1.5):.{0 if times > 3 else 1}f}"
            said.append(f"To separate the two leaders would take {amount} times the data, if their gap is as measured.")
        return " ".join(said)

    @property
    def capacity_sentence(self) -> str:
        if self.capacity_bits is None:
            return ""
        whole = f"the order's {self.ceiling_bits:,.1f} bits"
        if "rank_first" in self.items:
            return f"The two tables agree on {self.capacity_bits:,.1f} of {whole}."
        between = "the two columns" if self.units == 2 and self.unit == "column" else ""
        return f"Of {whole}, about {self.capacity_bits:,.1f} repeat between {between or 'two halves of the data'}."

    @property
    def has_tiers(self) -> bool:
        return bool((self.items["tier"] > 1).any())

    @property
    def tier_sentence(self) -> str:
        if self.has_tiers:
            return f"The data tell {self.items['tier'].max():,} tiers apart."
        above = self.above.to_numpy()
        clear, pairs = int((above >= CLEARLY).sum()), int(np.isfinite(above).sum() - self.items["rank"].count()) // 2
        if not clear:
            return "No item is clearly above another, so there are no tiers."
        reason = "neighbouring places overlap all the way down"
        if (~self.items["provisional"]).sum() < self.items["rank"].count() / 2:
            reason = "most items are still provisional"
        return f"The order is clear for {clear:,} of {counted(pairs, 'pair')}, but {reason}, so there are no tiers."

    @property
    def scope(self) -> str:
        """What the intervals generalize to."""
        if self.kind == "estimates":
            return "The intervals generalize to whatever the given errors do."
        if self.grouped:
            target = f"new {self.unit}s like these {self.units:,}"
        elif self.likely_groups:
            target = f"more {self.unit}s within these same {quoted(self.likely_groups[0])} groups, not to new ones"
        elif self.kind == "comparisons":
            target = "more comparisons like these"
        else:
            target = f"more {self.unit}s like these"
        pooled = " The ranks are those of both tables pooled." if "rank_first" in self.items else ""
        return f"The independent unit is the {self.unit}, so the intervals generalize to {target}.{pooled}"

    @property
    def method(self) -> str:
        return (
            f"{_MODELS[self.kind]} Each 95% interval holds its own item's rank with about that probability, and the "
            "wider ones hold all ranks at once. Every item of a tier is above every item of later tiers with a "
            "probability of 97.5% or more; items between tiers, and provisional ones, have none."
        )

    def to_markdown(self) -> str:
        """The leaderboard as a Markdown table."""
        return markdown(board_cells(self.within_leagues, self.symbol))

    def to_latex(self) -> str:
        """The leaderboard as a LaTeX table, which needs the package booktabs."""
        return latex(board_cells(self.within_leagues, self.symbol))

    def to_frame(self) -> pd.DataFrame:
        return self.items

    def _fields(self) -> dict[str, Any]:
        own = ("ceiling_bits", "capacity_bits", "items", "tiers", "advantage", "unit", "scope", "likely_groups")
        added = ("layout", "top_k", "top_set", "data_needed", "covariates", "critical_difference")
        fields = {"kind": "estimate", "input": self.kind} | {name: getattr(self, name) for name in own + added}
        if curve := self.curve:
            fields |= {"capacity_standard_error": curve.standard_error, "beta": curve.resolution, "exact": curve.exact}
        return fields | ({"above": self.above.to_numpy().round(4)} if len(self.above) <= MOST_MATRIX_ITEMS else {})

    def _lines(self) -> Iterator[str]:
        yield f"{self.tier_sentence} {self.capacity_sentence} These are estimates, not guarantees."
        yield from filter(None, [self.top_sentence, self.layout_sentence, self.scope])
        columns = board_cells(self.within_leagues, self.symbol)
        columns["Item"] = [shortened(name, 42) for name in columns["Item"]]
        rows = [list(columns), *map(list, zip(*columns.values(), strict=True))][: 1 + self.shown]
        yield from ("", *map(str.rstrip, aligned(rows)))
        if len(self.items) > self.shown:
            yield f"... and {len(self.items) - self.shown:,} more: see --top, --out or --report."
        if self.critical_difference:
            yield f"Nemenyi's critical difference between mean ranks, at 5%, is {self.critical_difference:.2f}."
        if len(apart := self.disagreements.head(5)):
            rows = apart[["name", "rank_first", "rank_second"]].astype(str).to_numpy().tolist()
            yield from ("", *aligned([["Furthest apart", "First table", "Second table"], *rows]))
        yield from ("", self.method)
