"""One table of objects, or two with their rows matched; and which columns are replicates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.partitions.scaling import scaled, spreads_of
from genbits.tables.cells import key
from genbits.tables.names import places, words
from genbits.tables.objects import Objects, matched
from genbits.tables.roles import DESIGN, REPEATS, SUBJECTS, role_of_numbers
from genbits.tasks.cluster.extremes import MANY_COLUMNS, without_extremes
from genbits.tasks.cluster.problem import NO_NOISE
from genbits.tasks.cluster.ties import MOST_SAMPLED_ROWS
from genbits.wording import listed

UNLIKE, DWARFING = 4, 30
"""Ratios of spreads. Many like columns, such as genes, differ fourfold too; but none is 30 times the median."""
FEWEST_COMPONENTS = 5
"""Fewer columns fall in order by chance."""
_USUAL_REPLICATES = r"(?i)(?:(?<![a-z])rep(?:licate)?[ _.-]?|[ _.-]r)(\d+)"

Replicates = str | Mapping[str, object] | Sequence[object] | None


@dataclass(frozen=True, eq=False)
class Measurements:
    """`replicates` numbers the replicate of each column of one table."""

    names: list[str]
    tables: list[pd.DataFrame]
    first_rows: int
    replicates: Ints | None
    roles: dict[str, str]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, given: list[Objects], replicates: Replicates) -> Self:
        if any(one.values.size == 0 for one in given):
            raise InputError("The table has no numbers to use. Give a row per object, and columns of numbers.")
        given, repeats = map(list, zip(*map(_without_design_rows, given), strict=True))
        first, notes = given[0], [note for one in given for note in one.notes]
        names, tables = first.names, [pd.DataFrame(one.values, columns=one.features, dtype=float) for one in given]
        codes = None
        if len(given) == 1:
            codes = _replicate_codes(first.features, repeats[0] if replicates is None else replicates)
        else:
            rows, more = matched(*given)
            extra = np.setdiff1d(np.arange(len(tables[1])), rows)
            names, notes = names + [given[1].names[row] for row in extra], notes + more
            tables = [tables[0].reindex(range(len(names))), tables[1].reindex([*rows, *extra])]
            columns = places(first.features, given[1].features)
            if len(columns) == tables[1].shape[1] and (columns >= 0).all():
                tables[1] = tables[1].iloc[:, columns].set_axis(first.features, axis=1)
            if tables[0].equals(tables[1].reset_index(drop=True)):
                notes.append(NO_NOISE)
        roles = {name: role for one in given for name, role in one.roles.items()}
        return cls(names, tables, len(first.names), codes, roles, tuple(dict.fromkeys(notes)))

    def cleaned(self, wild_too: bool) -> Self:
        """Without missing-value codes, and if asked without wild cells."""
        tables, notes = zip(*(without_extremes(table, self.names, wild_too) for table in self.tables), strict=True)
        return replace(self, tables=list(tables), notes=tuple(dict.fromkeys(sum(notes, list(self.notes)))))

    @property
    def width(self) -> int:
        return min(table.shape[1] for table in self.tables)

    @property
    def is_alone(self) -> bool:
        return len(self.tables) == 1 and self.replicates is None

    @property
    def share_columns(self) -> bool:
        return len(self.tables) == 2 and self.tables[0].columns.equals(self.tables[1].columns)

    @cached_property
    def are_components(self) -> bool:
        """Whether the columns are principal components: their spreads fall, and they do not correlate."""
        return self.replicates is None and all(_are_components(table.to_numpy()) for table in self.tables)

    @cached_property
    def unlike(self) -> bool:
        """Whether the columns' spreads differ so much that they must be in different units."""
        for table in () if self.are_components else self.tables:
            spreads = spreads_of(table.to_numpy(), 0).ravel()
            low, middle, high = np.percentile(spreads[spreads > 0], [10, 50, 90]) if spreads.any() else (1, 1, 1)
            if (len(spreads) <= MANY_COLUMNS and high > UNLIKE * low) or spreads.max() > DWARFING * middle:
                return True
        return False


def _are_components(values: Floats) -> bool:
    """Among some of the rows, components of like spread change places, and correlate as independent columns do.

    So the order need only beat chance by 3 standard errors, and the mean squared correlation be within 3 times
    that of chance. Standardised columns have no order, so the first must be a fifth wider than the last.
    """
    values = values[:: len(values) // MOST_SAMPLED_ROWS + 1]
    n, d = values.shape
    if not FEWEST_COMPONENTS <= d <= n or not ((spreads := spreads_of(values, 0)[0]) > 0).all():
        return False
    order = np.corrcoef(np.arange(d), np.argsort(np.argsort(-spreads, kind="stable")))[0, 1]
    if spreads.argmax() > 0 or order < min(3 / np.sqrt(d), 0.99):
        return False
    scores = np.nan_to_num(scaled(values, "columns"))
    return bool(((scores.T @ scores / n)[np.triu_indices(d, 1)] ** 2).mean() < 3 / n and spreads[0] > 1.2 * spreads[-1])


def _without_design_rows(table: Objects) -> tuple[Objects, list[object] | None]:
    """A table on its side may have rows such as `time` and `replicate`. Also gives the latter's cells."""
    if not table.named or len(table.features) < 8:
        return table, None
    design = [
        row
        for row, name in enumerate(table.names)
        if not re.search(r"\d", name)
        and words(name)[0] in DESIGN | SUBJECTS | {"id", "index", "row"}
        and role_of_numbers(name, table.values[row]) != "number"
    ]
    if not design:
        return table, None
    repeats = next((table.values[row].tolist() for row in design if words(table.names[row])[0] in REPEATS), None)
    note = f"Not objects, as they describe the columns: {listed(table.names[row] for row in design)}."
    names = np.delete(np.array(table.names, object), design).tolist()
    return replace(table, names=names, values=np.delete(table.values, design, 0), notes=(*table.notes, note)), repeats


def _replicate_codes(features: list[str], replicates: Replicates) -> Ints | None:
    labels: list[object]
    if replicates is None or isinstance(replicates, str):
        try:
            pattern = re.compile(replicates or _USUAL_REPLICATES)
        except re.error as error:
            raise InputError(f"--replicates is no regular expression ({error}). Try one like 'rep(\\d+)'.") from None
        labels = [match and match[min(pattern.groups, 1)] for match in map(pattern.search, features)]
    elif isinstance(replicates, Mapping | pd.Series):
        known = {key(name): label for name, label in replicates.items()}
        labels = [known.get(key(name)) for name in features]
    elif len(labels := list(replicates)) != len(features):
        raise InputError(f"Give one replicate for each of the {len(features):,} columns, not {len(labels):,}.")
    unnamed = [name for name, label in zip(features, labels, strict=True) if label is None]
    codes = pd.factorize(np.array([key(label) for label in labels], object))[0]
    if not unnamed and codes.any():
        return codes
    if replicates is None:
        return None
    cause = f"No replicate is named for {listed(unnamed)}" if unnamed else "All columns are of one replicate"
    raise InputError(f"{cause}. Change --replicates or the sample sheet, or --drop those columns.")
