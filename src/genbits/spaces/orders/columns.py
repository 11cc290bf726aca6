"""What a table's columns hold, and so what its rows are."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genbits.agreement.curve import Floats
from genbits.cells import is_blank, name_key
from genbits.errors import InputError
from genbits.spaces.orders.names import words
from genbits.spaces.orders.sheet import Sheet, numbers_in
from genbits.wording import listed

ITEM_WORDS = {"item", "model", "team", "player", "candidate", "product", "system", "method", "algorithm"}
VOTER_WORDS = {"voter", "ballot", "judge", "respondent", "rater", "annotator", "worker", "user", "participant"}
VOTER_WORDS |= {"task", "prompt", "question", "query", "dataset", "benchmark", "race"}

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PLACE_WORDS = {"choice", "rank", "place", "preference", "pref", "position", "pick", "st", "nd", "rd", "th"}
_LOW_WORDS = {"rank", "ranking", "place", "position", "loss", "losses", "error", "errors", "cost", "price", "latency"}
_LOW_WORDS |= {"perplexity", "ppl", "rmse", "mse", "mae", "wer", "cer", "fid", "nll", "brier", "distance", "strokes"}
_LOW_WORDS |= {"time", "runtime", "duration", "seconds", "minutes", "ms", "penalty"}
_HIGH_WORDS = {"accuracy", "acc", "points", "rating", "elo", "wins", "auc", "bleu", "reward", "stars", "per"}
_INVERTING_WORDS = {"neg", "negative", "minus", "inverse", "reciprocal"}
_UNNAMED = r"column 1|unnamed: 0|\.\.\.1|x|row|no\.?|#"


def row_kind(sheet: Sheet) -> str:
    """Whether the rows of a table without two sides are "ballots", or items with "scores"."""
    numeric = numeric_columns(sheet)
    labels = [name for name in sheet.free if name not in numeric]
    about = {word for name in (sheet.frame.index.name, *labels) for word in words(name)}
    if written_orders(sheet) or voter_item_value(sheet):
        return "ballots"
    if numeric and about & ITEM_WORDS:
        return "scores"
    ranked = len(numeric) > 1 and are_ranks(np.column_stack([numbers_in(sheet.frame[name]) for name in numeric]))
    if ranked or place_columns(sheet) or (about & VOTER_WORDS and len(numeric) > 1):
        return "ballots"
    if 1 <= len(numeric) <= 2 and len(labels) <= 1:
        return "scores"
    raise InputError(
        f"The columns {listed(sheet.free, 12)} do not show what a row is. For a comparison, name --left, --right, and "
        "--winner or --scores. For a voter's ballot pass --input ballots, and for an item's scores --input scores."
    )


def numeric_columns(sheet: Sheet) -> list[str]:
    """The free columns that hold mostly numbers, other than those that name or count the rows."""

    def is_numeric(name: str) -> bool:
        numbers = numbers_in(sheet.frame[name])
        counter = re.fullmatch(_UNNAMED, name.casefold()) and len(numbers) > 3 and (np.diff(numbers) == 1).all()
        return not counter and 2 * np.isfinite(numbers).sum() > (~is_blank(sheet.frame[name])).sum()

    return [name for name in sheet.free if not names_rows(name) and is_numeric(name)]


def names_rows(name: str, kinds: set[str] = ITEM_WORDS | VOTER_WORDS | {"index", "timestamp"}) -> bool:
    """Whether a column is called 'voter', 'model name', 'user_id' or the like."""
    own = set(words(name))
    rest = own - {"id", "name", "no", "number"}
    return rest <= kinds if rest else bool(own & {"id", "name"}) and "index" in kinds


def place_columns(sheet: Sheet) -> list[str]:
    """Columns such as '1st' and 'choice 2', whose cells name items, in the order of their places."""
    numeric = numeric_columns(sheet)
    places: dict[str, int] = {}
    for name in sheet.free:
        rest = [word for word in words(name) if word not in _PLACE_WORDS]
        # Numbers under a bare '1' may as well be the ranks of an item of that name.
        if len(rest) == 1 and rest[0].isdecimal() and not (name.isdecimal() and name in numeric):
            places[name] = int(rest[0])
        elif len(rest) == 1 and rest[0] in _ORDINALS:
            places[name] = _ORDINALS.index(rest[0]) + 1
    # Two columns of numbers called 'first' and 'second' are two measurements.
    if len(places) < 2 or (len(places) == 2 and places.keys() <= set(numeric)):
        return []
    return sorted(places, key=places.__getitem__)


def written_orders(sheet: Sheet) -> str | None:
    """A column of cells such as 'A > B = C'."""
    for name in sheet.free:
        cells = sheet.frame[name].head(200).dropna()
        if pd.api.types.infer_dtype(cells) == "string" and cells.str.fullmatch(r"[^<>]+(>[^<>]+)+").mean() > 0.3:
            return name
    return None


def voter_item_value(sheet: Sheet) -> tuple[str, str, str] | None:
    """The columns of a long table, which has a row for each voter's view of each item."""
    voters, items = ([name for name in sheet.free if names_rows(name, kinds)] for kinds in (VOTER_WORDS, ITEM_WORDS))
    if len(voters) != 1 or len(items) != 1 or not sheet.frame[items[0]].duplicated().any():
        return None
    values = numeric_columns(sheet)
    return (voters[0], items[0], values[0]) if len(values) == 1 else None


def are_ranks(values: Floats) -> bool:
    """Whether nearly every row runs 1, 2, 3 and so on, but for a few ties."""
    table = pd.DataFrame(values[:2000]).dropna(how="all")
    ranked = [(table.rank(axis=1, method=ties) == table) | table.isna() for ties in ("min", "average", "dense")]
    distinct = table.nunique(axis=1).sum() / max(table.count(axis=1).sum(), 1)
    return bool(distinct > 0.7 and np.all(ranked, 2).any(0).mean() >= 0.9)


def best_end(columns: Sequence[str], like_ranks: bool = False) -> str:
    """Scores are best "high", unless their names say "low". Where that is in doubt the user must say."""

    def end(name: str) -> str | None:
        own = set(words(name))
        if own & _LOW_WORDS:
            return None if own & (_HIGH_WORDS | _INVERTING_WORDS) else "low"
        return None if like_ranks and not own & (_HIGH_WORDS | {"score"}) else "high"

    first, *others = {end(name) for name in columns}
    if others or first is None:
        raise InputError(
            f"Say which numbers are best in {listed(columns)}, with --best high or --best low, and --drop any column "
            "that points the other way."
        )
    return first


def refuse_crosstab(columns: Sequence[str], row_names: Sequence[str]) -> None:
    if len(columns) > 2 and {*map(name_key, columns)} == {*map(name_key, row_names)} and not columns[0].isdecimal():
        raise InputError(
            "The rows and the columns name the same items. List the results instead, a row for each pair, "
            "under the columns winner, loser and count."
        )
