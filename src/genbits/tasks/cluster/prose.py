"""A clustering's result in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from genbits.hints import for_reader
from genbits.tasks.cluster.markers import marker_heading, marker_text
from genbits.wording import aligned, counted

if TYPE_CHECKING:
    from genbits.tasks.cluster.result import ClusterResult

SURE = 0.9
"""Below this probability, an object is listed as uncertain."""
_METHODS = {
    "kmeans": "k-means",
    "pairwise": "pairwise clustering",
    "correlation": "correlation clustering",
    "normalised-cut": "the normalised cut",
}


def answer(result: ClusterResult) -> str:
    return for_reader(f"{_finding(result)}{result.problem.clause}.")


def _finding(result: ClusterResult) -> str:
    objects = counted(len(result.problem.measured), "object")
    if result.alone:
        return (
            f"The two inputs' objects may not correspond: alone they show {result.alone[0]} and {result.alone[1]} "
            f"groups, but the {objects} are grouped differently in each. Name the objects alike in both"
        )
    if result.standardised:
        return (
            f"The {objects} differ mainly in their mean level. They form {_groups(result)} as given, "
            f"and {_groups(result.standardised)} with each row standardised"
        )
    if result.clusters == 1:
        return f"The {objects} form one cluster: no separate groups show"
    if result.overlapping and result.finest > 1:
        return f"The {objects} form {_groups(result)}: no gap parts them, but the partition repeats"
    return f"The {objects} form {_groups(result)}"


def capacity_sentence(result: ClusterResult) -> str:
    finest = result.finest
    if finest == 1:
        return "No partition repeats between two versions of the data."
    limit = ", the most tried" if 2 < finest == len(result.bits) else ""
    sentence = (
        f"The finest partition that repeats has {finest} clusters{limit}. Two versions of the data agree on "
        f"{result.capacity_bits_per_object:.2f} bits of each object's cluster, with {_METHODS[result.best_cost]}."
    )
    if finest > result.clusters:
        return f"{sentence} The {finest} is a resolution, not a count: one blob can be cut up repeatably too."
    return sentence


def cost_summary(result: ClusterResult) -> list[list[str]]:
    """As text, under a header."""
    rows = [["Cost", "Bits", "Error", "Finest k"]]
    rows += [[cost, f"{bits:.2f}", f"{error:.2f}", f"{k}"] for cost, bits, error, k, _ in result.ranking.itertuples()]
    if not 1 < result.clusters <= len(result.bits):
        return rows
    at_count = result.bits.loc[result.clusters, result.ranking.index].map("{:.2f}".format)
    return [[*row, cell] for row, cell in zip(rows, [f"Bits at k = {result.clusters}", *at_count], strict=True)]


def cluster_summary(result: ClusterResult, known: Mapping[str, str]) -> list[list[str]]:
    """As text, under a header. `known` gives some objects a class, whose commonest are counted in each cluster."""
    shares = result.shown.dropna()
    labels, classes = shares.to_numpy().argmax(1), shares.index.map(known.get)
    rows = [["Group" if result.shows_groups else "Fine cluster", "Objects", "Uncertain", "Known"]]
    for label in shares.columns:
        own = shares[label][labels == label]
        commonest = ", ".join(
            f"{count:,} {name}" for name, count in classes[labels == label].value_counts()[:3].items()
        )
        rows.append([f"{label}", f"{len(own):,}", f"{(own < SURE).sum():,}", commonest])
    rows = rows if known else [row[:-1] for row in rows]
    if not (result.shows_groups and (result.problem.marks or result.roles)):
        return rows
    marked = [marker_heading(result.problem), *(marker_text(own, result.problem) for own in result.markers)]
    return [[*row, cell] for row, cell in zip(rows, marked, strict=True)]


def lines(result: ClusterResult) -> Iterator[str]:
    yield from _details(result, result.colours)
    if result.standardised:
        yield from ("", f"With each row standardised (--scale rows): {result.standardised}")
        yield from _details(result.standardised, result.colours)
    yield from ("", f"{result.method} These are estimates, not guarantees.")


def _details(result: ClusterResult, known: Mapping[str, str]) -> Iterator[str]:
    yield from (result.capacity_sentence, "", *aligned(cost_summary(result)))
    if result.shown.shape[1] > 1:
        yield from ("", *aligned(cluster_summary(result, known)))


def _groups(result: ClusterResult) -> str:
    low, high = result.clusters_range
    if result.clusters == 1:
        return "one cluster"
    groups = f"{result.clusters} groups that overlap" if result.overlapping else f"{result.clusters} separate groups"
    return f"{groups} ({low} to {high} in other samples)" if low < high else groups
