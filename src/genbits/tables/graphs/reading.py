"""Tells a graph from a table of observations, and reads its instances."""

from collections.abc import Sequence

from genbits.errors import InputError
from genbits.tables.graphs.edge_lists import from_edges, is_edge_list, refuse_unnamed_ends
from genbits.tables.graphs.matrices import from_matrix, is_matrix
from genbits.tables.graphs.weights import Weights
from genbits.tables.table import Table

KINDS = ("observations", "matrix", "edges")


def kinds_of(tables: Sequence[Table], declared: str | None) -> list[str]:
    kinds = [declared or _kind_of(table) for table in tables]
    if "observations" in kinds and len(set(kinds)) > 1:
        raise InputError(
            "One input looks like observations and the other like a graph. Give two of a kind, or --input."
        )
    return kinds


def graphs_of(tables: Sequence[Table], kinds: Sequence[str], unweighted: bool = False) -> list[Weights]:
    found = []
    for table, kind in zip(tables, kinds, strict=True):
        is_network = not table.is_frame and is_edge_list(table)
        found += from_edges(table, unweighted) if kind == "edges" or is_network else [from_matrix(table)]
    return found


def require_two(found: list[Weights]) -> list[Weights]:
    if len(found) != 2:
        raise InputError(
            "One set of weights says nothing about its noise. Give a second measurement of the same graph "
            "(another file, or another column of weights), or the observations that the weights came from."
            if len(found) == 1
            else "There are more than two sets of weights. Keep one column in each file, with --drop."
        )
    return found


def _kind_of(table: Table) -> str:
    if is_edge_list(table):
        return "edges"
    if is_matrix(table):
        return "matrix"
    if table.is_frame:
        refuse_unnamed_ends(table.data)
    return "observations"
