"""Vertices' groups in, and edges out as GraphML or CSV."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from genbits.cells import code_key
from genbits.errors import InputError
from genbits.files.csv_text import csv_text
from genbits.files.tables import Location, TableOptions, naming, read_table
from genbits.wording import listed, printable

if TYPE_CHECKING:
    from genbits.spaces.trees.result import TreeResult

_KEYS = (
    ("node", "label", "string"),
    ("node", "group", "string"),
    ("edge", "probability", "double"),
    ("edge", "in_tree", "boolean"),
    # Gephi drops an edge whose `weight` is not positive, so the user's weights go under another name.
    ("edge", "value", "double"),
)


def read_vertex_groups(path: Location, column: str | None, vertices: Sequence[str]) -> dict[str, str]:
    """From a table that names the vertices in its first column, and by default has their groups in its second."""
    table = read_table(path, TableOptions(), {"colour": column} if column else None, typed=False)
    with naming(path):
        if table.data.shape[1] < (1 if column else 2):
            raise InputError("Give a column of the vertices' names, and then one of their groups.")
        groups = table.special["colour"] if column else table.data.iloc[:, 1]
        spellings: dict[str, str] = {}
        known = {
            code_key(name): spellings.setdefault(code_key(group), str(group).strip())
            for name, group in zip(table.data.iloc[:, 0], groups, strict=True)
        }
        found = {name: known[code_key(name)] for name in vertices if known.get(code_key(name))}
        if not found:
            raise InputError(
                f"Its first column names none of the vertices, such as {listed(vertices, 3)}. Name them alike."
            )
    return found


def graphml(result: "TreeResult", groups: Mapping[str, str] | None = None) -> str:
    """The edges of `result.edges`, for Gephi, Cytoscape or networkx."""
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for scope, name, kind in _KEYS:
        ElementTree.SubElement(root, "key", {"id": name, "for": scope, "attr.name": name, "attr.type": kind})
    graph = ElementTree.SubElement(root, "graph", edgedefault="undirected")

    def add(tag: str, ends: dict[str, str], **values: object) -> None:
        element = ElementTree.SubElement(graph, tag, {end: printable(name) for end, name in ends.items()})
        for name, value in values.items():
            if value is not None:
                ElementTree.SubElement(element, "data", key=name).text = printable(str(value))

    for name in result.vertices:
        add("node", {"id": name}, label=name, group=(groups or {}).get(name))
    for edge in result.edges.itertuples():
        ends = {"source": edge.source, "target": edge.target}
        add("edge", ends, probability=edge.probability, in_tree=str(edge.in_tree).lower(), value=edge.weight)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False)


def edges_csv(result: "TreeResult") -> str:
    edges = result.edges.astype(object)
    return csv_text(list(edges.columns), edges.where(edges.notna(), "").to_numpy().tolist())
