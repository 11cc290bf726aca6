"""Our own answer: the scan of a problem, checked against what the two instances agree on."""

from dataclasses import replace

import numpy as np

from genbits.spaces.partitions.geometry import centres_of
from genbits.spaces.partitions.groups import Groups
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.repeats import entropy_bits
from genbits.spaces.partitions.scaling import scaled
from genbits.spaces.partitions.separation import MOST_GROUPS
from genbits.tasks.cluster.choices import differ_in_level, posed
from genbits.tasks.cluster.graphs import each_alone
from genbits.tasks.cluster.markers import markers_of
from genbits.tasks.cluster.measurements import Measurements
from genbits.tasks.cluster.problem import Design, Problem
from genbits.tasks.cluster.result import ClusterResult
from genbits.tasks.cluster.scan import Scan
from genbits.tasks.cluster.tables import from_tables
from genbits.wording import quoted

HARDLY = 0.1
"""Of the groups' bits. So little repeats by chance, or where only one instance has the telling columns."""
FEW_BITS = 0.25
"""Of the most that the scan could find. Below it, two inputs are checked for rows that do not correspond."""
FEWEST_TO_OVERRULE = 100
"""Among fewer objects, real groups may show no bits."""
RELATED = 0.1
"""An adjusted Rand index below this is what unrelated partitions have."""
FEW_OBJECTS = 50
"""Among fewer, even groups 5 spreads apart often show no valley."""
MOST_COMPARED_ALONE = MOST_SAMPLED_ROWS = 10_000
HARDLY_REPEAT = "Groups show in the pooled data, but hardly repeat between two versions of the data"
ROWS_INSTEAD = f"{HARDLY_REPEAT} that alternate columns make. So the rows were split."


def of_graphs(problem: Problem, scan: Scan) -> ClusterResult:
    result = scan.of(problem)
    if problem.unit == "instance" and _hardly_agree(result, scan) and len(result.names) <= MOST_COMPARED_ALONE:
        return _judged_alone(result, each_alone(problem)) or result
    return result


def of_tables(tables: Measurements, asked: Design, scan: Scan, *notes: str) -> ClusterResult:
    problem, design = posed(tables, asked, *notes)
    result = scan.of(problem)
    if len(tables.tables) == 2 and _hardly_agree(result, scan):
        each = [from_tables(replace(tables, tables=[own]), replace(design, split="rows")) for own in tables.tables]
        result = _judged_alone(result, each) or result
    if design.split == "columns" and result.capacity_bits_per_object < HARDLY * entropy_bits(result.groups.labels):
        if tables.is_alone and asked.split is None:
            return of_tables(tables, replace(asked, split="rows"), scan, ROWS_INSTEAD)
        result = _doubted(result, tables)
    assert isinstance(problem.pooled, Features)
    is_plain = design.scale == "none" and not (tables.unlike or tables.are_components or result.alone)
    if is_plain and differ_in_level(problem.pooled, result.groups):
        # A row needs three columns in each instance to have a shape.
        split = design.split if tables.width >= 6 or len(tables.tables) == 2 else "rows"
        return replace(result, standardised=of_tables(tables, replace(asked, scale="rows", split=split), scan))
    return result


def finished(result: ClusterResult) -> ClusterResult:
    """What is left to the end, since most results on the way are thrown away."""
    problem, groups = result.problem, result.groups
    groups = replace(groups, counts=problem.search.counts if groups.count > 1 else ())
    fine = result.partition(result.chosen) if result.chosen else result.partition(result.finest, result.best_cost)
    return replace(
        result,
        groups=groups,
        fine_probabilities=fine,
        markers=markers_of(problem, groups.labels) if groups.count > 1 else [],
        standardised=result.standardised and finished(result.standardised),
        notes=(*result.notes, *_count_notes(problem, groups)),
    )


def _hardly_agree(result: ClusterResult, scan: Scan) -> bool:
    return result.finest == 1 or result.capacity_bits_per_object < FEW_BITS * np.log2(scan.most)


def _doubted(result: ClusterResult, tables: Measurements) -> ClusterResult:
    objects = len(result.problem.measured)
    if not tables.is_alone and result.finest == 1 and objects >= FEWEST_TO_OVERRULE:
        result = replace(result, groups=Groups.one(objects))
    return replace(result, notes=(*result.notes, f"{HARDLY_REPEAT}. Do both measure the same thing?"))


def _judged_alone(result: ClusterResult, each: list[Problem]) -> ClusterResult | None:
    """Few bits may mean that the objects do not correspond, or that each instance joins many groups in its own way.

    The groups that each shows alone tell which. None if they do not.
    """
    from sklearn.metrics import adjusted_rand_score

    found, counts = [own.search.groups for own in each], tuple(own.search.groups.count for own in each)
    _, first, second = np.intersect1d(each[0].measured, each[1].measured, return_indices=True)
    if min(counts) > 1 and adjusted_rand_score(found[0].labels[first], found[1].labels[second]) > RELATED:
        return None
    if min(counts) > 1 or (max(counts) > 1 and result.finest == 1):
        return replace(result, groups=Groups.one(len(result.problem.measured)), alone=counts)
    if result.finest == result.clusters == 1:
        note = "Nothing repeats, as in pure noise. If that is a surprise, check that the objects are matched rightly."
        return replace(result, notes=(*result.notes, note))
    return None


def _count_notes(problem: Problem, groups: Groups) -> list[str]:
    notes, n = [], len(problem.measured)
    if groups.count == 1 and n < FEW_OBJECTS:
        notes.append(f"Among only {n} objects, groups must lie far apart to show.")
    if groups.count > MOST_GROUPS and not problem.is_graph:
        notes.append(f"The search stops past {MOST_GROUPS} groups, so there may be more.")
    if (column := _deciding_column(problem, groups)) is not None:
        notes.append(f"The groups differ only in column {quoted(column)}. If that is a code and no measure, --drop it.")
    return notes


def _deciding_column(problem: Problem, groups: Groups) -> str | None:
    """The column of which the groups explain half, if they explain no more of any other than chance and 5%."""
    if groups.count == 1 or problem.marks or problem.profiles is None or problem.profiles.shape[1] < 2:
        return None
    some = slice(None, None, len(problem.measured) // MOST_SAMPLED_ROWS + 1)
    scores = np.nan_to_num(scaled(problem.profiles.to_numpy()[some], "columns"))
    labels = groups.probabilities[some].argmax(1)
    explained = np.bincount(labels) @ centres_of(scores, labels) ** 2 / len(labels)
    second, first = np.sort(explained)[-2:]
    by_chance = 0.05 + 3 * groups.count / len(labels)
    return str(problem.profiles.columns[explained.argmax()]) if first > 0.5 and second < by_chance else None
