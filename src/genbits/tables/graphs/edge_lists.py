"""Weights from a list of edges: a table, a sparse matrix or a networkx graph."""

from dataclasses import replace
from string import digits
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.tables.cells import holds_numbers, is_empty, is_number, refuse_first, strict_numbers, to_numbers
from genbits.tables.graphs.weights import Weights, require_listed_size
from genbits.tables.names import are_positions, distinct_names, name_key
from genbits.tables.roles import is_named_like_counter, is_named_like_id, role_of
from genbits.tables.table import Table, as_table
from genbits.wording import counted, listed, quoted

END_NAMES = (("source", "target"), ("from", "to"), ("node1", "node2"), ("var1", "var2"))


def is_edge_list(table: Table) -> bool:
    if not table.is_frame:
        return hasattr(table.cells, "adj") or hasattr(table.cells, "tocoo")
    return bool(_end_columns(table.cells))


def refuse_unnamed_ends(frame: pd.DataFrame) -> None:
    """Two columns of shared names or whole numbers, and one or two more, could be edges as well as observations."""
    frame = _without_row_ids(frame)
    if 3 <= frame.shape[1] <= 4 and not frame.iloc[:, :2].duplicated().any():
        first, second = (set(frame.iloc[:, j].dropna().tolist()) for j in range(2))
        numbers = np.concatenate([to_numbers(frame.iloc[:, j]) for j in range(2)])
        if first & second and len(first | second) <= len(frame) + 1 and not (numbers % 1 > 0).any():
            raise InputError(
                "The first two columns could be the ends of edges. Name them source and target, "
                "or pass --input edges or --input observations."
            )


def from_edges(table: Table, unweighted: bool) -> list[Weights]:
    """One instance for each column of weights. If there is none and the graph may be `unweighted`, each edge has 1."""
    if hasattr(data := table.cells, "tocoo") and not table.is_frame:
        if data.shape[0] != data.shape[1]:
            raise InputError(f"A sparse matrix must be square, not {data.shape}. For observations, use toarray().")
        require_listed_size(data.shape[0], (data.nnz - data.shape[0]) // 2)  # Each edge may stand twice.
        entries = data.tocoo(copy=True)
        entries.sum_duplicates()
        return [_listed([str(j) for j in range(data.shape[0])], entries.row, entries.col, entries.data, "")]
    if hasattr(data, "adj") and not table.is_frame:
        return _from_networkx(data, unweighted)
    return _from_table(table if table.is_frame else as_table(pd.DataFrame(data)), unweighted)


def _from_table(table: Table, unweighted: bool) -> list[Weights]:
    cells = table.cells
    require_listed_size(0, len(cells) // 2)
    ends = _end_columns(cells) or list(_without_row_ids(cells).columns[:2])
    others = _without_row_ids(table.only(cells.columns.drop(ends)).data)
    columns = [name for name in others.columns if holds_numbers(others[name])]
    if any(name_key(name) == "weight" for name in columns):
        columns = [name for name in columns if "weight" in name_key(name)]
    if not columns and not (unweighted and len(ends) == 2 and others.shape[1] == 0):
        raise InputError("An edge list needs a source, a target and a column of weights, but it has none. Add one.")
    if len(columns) > 2 and len({name_key(name).strip(digits) for name in columns}) > 1 and not table.options.columns:
        raise InputError(
            f"Columns {listed(columns)} may not all measure one weight. If they do, number them alike (scan1, scan2) "
            "or list all to use with --columns. If not, choose with --drop."
        )
    for name in ends:
        refuse_first(cells[name], is_empty(cells[name]), "names no vertex. Fill it in, or remove the row")
    names, codes = distinct_names(pd.concat([cells[name] for name in ends]))
    numbered = columns and all(map(is_number, columns)) and {*ends} & {*names}
    recurring = table.separator and table.options.header is None and {*ends} <= {*names} and not _end_columns(cells)
    if (numbered or recurring) and not are_positions(cells.columns):
        raise InputError("The first row looks like an edge. Pass --no-header, or name the ends source and target.")
    values = strict_numbers(others[columns]).T if columns else np.ones((1, len(cells)))
    smallest, largest = min(spreads := list(map(_usual_spread, values))), max(spreads)
    if largest > 30 * smallest > 0:
        raise InputError(
            f"Columns {listed(columns)} differ too much in scale to be measurements of one weight. "
            "Put them in the same unit, or --drop one and give a second file."
        )
    roles = (
        dict.fromkeys(cells.columns, "not used") | dict.fromkeys(ends, "vertices") | dict.fromkeys(columns, "weight")
    )
    u, v = codes.reshape(2, -1)
    return [
        replace(_listed(names, u, v, own, name), roles=roles) for own, name in zip(values, columns or [""], strict=True)
    ]


def _end_columns(frame: pd.DataFrame) -> list[str]:
    names = {name_key(name): name for name in frame.columns}
    return next(([names[a], names[b]] for a, b in END_NAMES if a in names and b in names), [])


def _without_row_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """Without the row numbers that pandas, R and Gephi write beside an edge list."""
    named = (name for name in frame.columns if is_named_like_counter(name) or is_named_like_id(name))
    return frame.drop(
        columns=[name for name in named if frame[name].is_unique and role_of(name, frame[name]) in ("id", "code")]
    )


def _usual_spread(values: Floats) -> float:
    """Neither a few wild weights nor many zeros move it."""
    levels = np.unique(values[np.abs(values) < 1e100])
    return float(np.ptp(np.quantile(levels, [0.25, 0.75]))) if len(levels) else 0.0


def _listed(names: list[str], u: Ints, v: Ints, values: Floats, label: str) -> Weights:
    n, u, v, values = len(names), u.astype(np.int64), v.astype(np.int64), values.astype(float)
    proper = u != v
    notes = () if proper.all() else (f"Left out {counted(int((~proper).sum()), 'edge')} from a vertex to itself.",)
    codes, values = (np.minimum(u, v) * n + np.maximum(u, v))[proper], values[proper]
    distinct, first, place = np.unique(codes, return_index=True, return_inverse=True)
    if (differs := ~np.isclose(values, values[first][place], rtol=1e-6, atol=0, equal_nan=True)).any():
        a, b = divmod(int(codes[differs.argmax()]), n)
        raise InputError(
            f"The edge between {quoted(names[a])} and {quoted(names[b])} has two different weights. "
            "Edges have no direction here: add or average its rows. If this is no graph, pass --input observations. "
            "For a tree of repeated measurements, name their column with --group."
        )
    return Weights(names, np.array(np.divmod(distinct, n)), values[first], label, notes=notes)


def _from_networkx(network: Any, unweighted: bool) -> list[Weights]:
    place = {vertex: index for index, vertex in enumerate(network)}
    edges = list(network.edges(data=True))
    attributes = pd.DataFrame([data for *_, data in edges]).select_dtypes("number")
    if unweighted and not any(data for *_, data in edges):
        attributes = pd.DataFrame({"weight": np.ones(len(edges))})
    labels = ["weight"] if "weight" in attributes else list(attributes.columns)
    if len(labels) not in (1, 2):
        raise InputError("The graph's edges need an attribute `weight`, or else one or two numeric attributes.")
    u, v = np.array([(place[a], place[b]) for a, b, _ in edges]).T
    return [_listed(list(map(str, place)), u, v, to_numbers(attributes[label]), str(label)) for label in labels]
