"""From each kind of input to the problem that is analysed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genbits.errors import InputError, require_size
from genbits.spaces.trees.columns import Columns
from genbits.tables.graphs import weights
from genbits.tables.graphs.edge_lists import is_edge_list
from genbits.tables.graphs.reading import graphs_of, require_two
from genbits.tables.graphs.stacks import split_by
from genbits.tables.graphs.weights import Weights
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.names import united
from genbits.tables.table import Table, is_independent
from genbits.tasks.subjects import repeated_subjects, without
from genbits.tasks.tree.instances import from_instances
from genbits.tasks.tree.observations import Observations
from genbits.tasks.tree.problem import FEWEST_RESAMPLED, Pooling, Problem, correlations, from_one_table
from genbits.tasks.tree.signs import decide_signs
from genbits.wording import quoted

_MOST_ROWS, _MOST_CELLS = 10_000_000, 250_000_000
_MOST_DESCRIBING_COLUMNS = 100


@dataclass(frozen=True)
class Prepared:
    """`shared` is the problem on the vertices that all instances have, where they differ.

    `if_real` has notes that would mislead where nothing is real.
    """

    whole: Problem
    shared: Problem | None
    roles: dict[str, str]
    notes: tuple[str, ...]
    if_real: tuple[str, ...] = ()


def tables_of(given: list[Table], groups: Any, every_column: bool, changes: bool | None) -> list[Observations]:
    named = groups is not None and not is_independent(groups)
    if named and len(given) > 1:
        raise InputError("Groups serve to split one table of observations in two. Leave out --group.")
    for table in given:
        _require_observations(table)
    codes = group_codes(groups, len(given[0].cells)) if named else None
    each = [replace(Observations.of(one, codes, every_column, bool(changes)), unit=unit_of(groups)) for one in given]
    # Any stretch of a trending series is alike, and its changes are rid of what a subject's rows share.
    is_open = groups is None and len(each) == 1 and not each[0].trending
    if is_open and (found := repeated_subjects(given[0], each[0].names)):
        own = Observations.of(without(given[0], found), found.codes, every_column, bool(changes))
        roles = own.roles | {found.name: "group"}
        each = [replace(own, roles=roles, unit=f"{quoted(found.name)} group", assumed=found.clause)]
    # All tables must be treated alike.
    chosen = {name for table in each for name in (table.names if changes else table.trending)}
    return each if changes is False else [table.as_changes(chosen) for table in each]


def of_tables(each: list[Observations], method: str, absolute: bool | None, pooling: Pooling) -> Prepared:
    first = each[0]
    for table in each:
        weights.require_dense_size(len(table.names))
    weights.require_cells(len(each), len(first.names) * (len(first.names) - 1) // 2)
    columns = [Columns.of(table.values, method, table.groups) for table in each]
    together = _stacked(each, columns)
    notes: tuple[str, ...] = ()
    if absolute is None:
        absolute, notes = decide_signs(together or columns[0], first.names, all(one.are_ratings for one in each))
    if len(each) == 1:
        whole, shared = from_one_table(first, columns[0], method, absolute, pooling), None
    else:
        instances = [Weights(one.names, None, own.costs(absolute)) for one, own in zip(each, columns, strict=True)]
        whole, shared = from_instances(instances, False, pooling)
    whole = replace(whole, as_weights=correlations, columns=together, absolute=absolute, assumed=first.assumed)
    prepared = _described(whole, shared and replace(shared, as_weights=correlations), each)
    return replace(prepared, notes=prepared.notes + notes) if absolute else replace(prepared, if_real=notes)


def of_graphs(
    given: list[Table], kinds: list[str], groups: Any, direction: str | None, absolute: bool, pooling: Pooling
) -> Prepared:
    """`groups` name the instance of each row of one list of edges, or else the subject of each instance."""
    grouped = groups is not None and not is_independent(groups)
    if grouped and kinds == ["edges"] and given[0].is_frame:
        given, grouped = split_by(given[0], groups), False
        kinds = ["edges" for _ in given]
    instances = graphs_of(given, kinds)
    require_two(instances[:2])
    if grouped:
        if len(groups) != len(instances):
            raise InputError(f"Give one group for each of the {len(instances):,} measurements, or leave out --group.")
        pooling = replace(pooling, subjects=group_codes(groups, len(instances)))
    similarity, notes = (direction or _named_direction(instances)) == "similarity", []
    if direction is None:
        said = "a similarity: large" if similarity else "a cost: small"
        notes.append(f"By its name, the weight is {said} ones make the tree.")
    if absolute and not similarity:
        raise InputError("--absolute is for correlations, which are a --similarity. Leave one of them out.")
    sizes = [replace(one, values=np.abs(one.values)) if absolute else one for one in instances]
    return _described(*from_instances(sizes, similarity, pooling), instances, *notes)


def _stacked(tables: list[Observations], columns: list[Columns]) -> Columns | None:
    """All the rows in the first table's order of columns, if every table has them all. Many tables are its groups."""
    if len(tables) == 1:
        return columns[0]
    names, places = united(*(table.names for table in tables))
    if any(sorted(place) != list(range(len(names))) for place in places):
        return None
    ordered = [(own, np.argsort(place)) for own, place in zip(columns, places, strict=True)]
    scores = np.vstack([own.scores[:, order] for own, order in ordered]) / np.sqrt(len(tables))
    owners = np.repeat(np.arange(len(tables)), [len(own.scores) for own in columns])
    missing = np.vstack([own.missing[:, order] for own, order in ordered])
    return Columns(scores, missing, owners if len(tables) >= FEWEST_RESAMPLED else None)


def _described(
    whole: Problem, shared: Problem | None, sources: list[Observations] | list[Weights], *more_notes: str
) -> Prepared:
    roles = {name: role for source in sources for name, role in source.roles.items()}
    notes = dict.fromkeys(note for source in sources for note in source.notes)
    return Prepared(whole, shared, roles, (*notes, *more_notes))


def _require_observations(table: Table) -> None:
    if not table.is_frame and is_edge_list(table):
        raise InputError("Observations must be a DataFrame or a dense array. For a sparse one, use toarray().")
    require_size(table.cells, _MOST_ROWS, _MOST_CELLS)
    # Finding each column's role takes long in a table that is far too wide.
    if table.is_frame and table.cells.shape[1] > (most := weights.MOST_MATRIX_VERTICES + _MOST_DESCRIBING_COLUMNS):
        numbers = table.data.select_dtypes("number")
        if (varying := int((numbers.max() > numbers.min()).sum())) > most:
            weights.require_dense_size(varying)


def _named_direction(instances: list[Weights]) -> str:
    said = {one.direction for one in instances}
    if len(said) > 1 or None in said:
        raise InputError(
            "Say which way the weights point: --cost if small ones make the tree, or --similarity if large ones do."
        )
    return str(said.pop())
