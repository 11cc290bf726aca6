"""How many clusters are real, and which cost function finds them?"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.objects import Objects
from genbits.errors import InputError, require_choice, require_count
from genbits.groups import group_codes, unit_of
from genbits.progress import Progress, silent
from genbits.spaces.partitions.annealing import MeanField, annealed_curve
from genbits.spaces.partitions.costs import COSTS, Cost, cost_name
from genbits.spaces.partitions.features import Features
from genbits.spaces.partitions.geometry import centres_of, nested_partitions
from genbits.spaces.partitions.graphs import from_graphs
from genbits.spaces.partitions.measurements import Measurements, Replicates
from genbits.spaces.partitions.problem import Problem
from genbits.spaces.partitions.result import ClusterResult
from genbits.spaces.partitions.separation import MOST_GROUPS, Groups
from genbits.spaces.partitions.tables import from_tables
from genbits.spaces.partitions.valleys import CONVINCING
from genbits.spaces.trees.inputs import tidied
from genbits.spaces.trees.weights import kind_of
from genbits.wording import counted, listed

FEWEST_DEALT_COLUMNS = 8
MOST_OBJECTS_FOR_ALL_COSTS = 10_000
MOST_OBJECTS_FOR_NEIGHBOURS = 30_000


def cluster(
    first: Any,
    second: Any = None,
    *,
    input: str | None = None,
    direction: str | None = None,
    costs: Sequence[str] | None = None,
    max_clusters: int = 12,
    partition: int | None = None,
    scale: str | None = None,
    split: str | None = None,
    replicates: Replicates = None,
    groups: ArrayLike | None = None,
    every_column: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> ClusterResult:
    """Count the separate groups, and find how fine a partition repeats under each cost function.

    Args:
        first, second: One table with a row an object, or two measurements of the same objects: tables, similarity
            matrices, edge lists, scipy sparse matrices or networkx graphs. Cells may be missing.
        input: "observations", "matrix" or "edges", where the data do not show it.
        direction: "distance" if small weights join objects. By default, a graph's weights are a "similarity".
        costs: Some of "kmeans", "pairwise", "correlation" and "normalised-cut". By default all that apply, and past
            10,000 objects only k-means for a table and the normalised cut for a graph.
        max_clusters: The largest k whose capacity is found. It does not limit the count of separate groups.
        partition: A k whose partition to give, in place of the finest that repeats.
        scale: Standardise "rows", "columns" or "none". By default columns, if they seem to be in different units.
        split: Deal one table's "columns" or "rows" into two instances. By default columns, unless few or unlike.
        replicates: Each column's replicate, which stays in one instance: a regular expression that finds it in the
            column's name, a mapping from the names, or a list.
        groups: Each row's subject, where a subject has several rows.
        every_column: Take columns such as `time` and `label` as features too.
        seed: Fixes the starts and the deal of the rows.
        jobs: Threads for large inputs; by default up to 4.
    """
    costs = list(dict.fromkeys(map(cost_name, [costs] if isinstance(costs, str) else costs or ())))
    for name, value, choices in (
        ("input", input, ("observations", "matrix", "edges")),
        ("direction", direction, ("similarity", "distance")),
        ("scale", scale, ("rows", "columns", "none")),
        ("split", split, ("columns", "rows")),
        *(("cost", cost, COSTS) for cost in costs),
    ):
        if value is not None:
            require_choice(name, value, choices)
    require_count("The seed", seed, high=2**32 - 1)
    require_count("max_clusters", max_clusters, 2, MOST_GROUPS)
    require_count("partition", 1 if partition is None else partition, 1, MOST_GROUPS)
    require_count("jobs", 1 if jobs is None else jobs, 1, 1000)
    jobs = jobs or min(os.cpu_count() or 1, 4)
    scan = _Scan(costs, max(max_clusters, partition or 1), partition, seed, jobs, progress)

    given = [tidied(data) for data in (first, second) if data is not None]
    kinds = [input or ("observations" if getattr(data, "ndim", 2) == 1 else kind_of(data)) for data in given]
    if "observations" not in kinds:
        _refuse("a graph", scale=scale, split=split, replicates=replicates, group=groups)
        return scan.of(from_graphs(given, kinds, direction, scan.most + 2))
    if len(set(kinds)) > 1:
        raise InputError("One instance looks like a table and the other like a graph. Give two of a kind, or --input.")
    if direction:
        raise InputError(f"--{direction} is for a graph, and this looks like a table. Leave it out, or pass --input.")
    if second is not None:
        _refuse("two tables", split=split, replicates=replicates)
    if split == "rows":
        _refuse("--split rows", replicates=replicates)
    subjects = str(getattr(groups, "name", ""))
    given = [data.drop(columns=subjects, errors="ignore") if isinstance(data, pd.DataFrame) else data for data in given]
    tables = Measurements.of([Objects.of(data, "feature", every_column) for data in given], replicates)
    return _of_tables(tables, scan, split, scale, groups)


@dataclass(frozen=True)
class _Scan:
    costs: list[str]
    most: int
    chosen: int | None
    seed: int
    jobs: int
    progress: Progress

    def of(self, problem: Problem) -> ClusterResult:
        n, notes = len(problem.measured), list(problem.notes)
        costs, most = self._costs(problem, notes), min(self.most, max(n // 3, 2))
        curves, steps = self._curves({name: [one.cost(name) for one in problem.pair] for name in costs}, most)
        groups = problem.find_groups(np.random.default_rng(self.seed))
        if unmeasured := np.delete(np.array(problem.names, object), problem.measured).tolist():
            notes.append(f"{counted(len(unmeasured), 'object')} with no data got the label -1: {listed(unmeasured)}.")
        if groups.count > 1 and groups.evidence < CONVINCING + 2:
            notes.append("Two of the groups are only just apart, so other data may well give one group fewer.")
        elif groups.count == 1 and n < 50:
            notes.append(f"Among only {n} objects, groups must lie far apart to show.")
        if groups.count > MOST_GROUPS:
            notes.append(f"The search stops past {MOST_GROUPS} groups, so there may be more.")
        return ClusterResult(problem, groups, curves, steps, self.seed, self.chosen, problem.roles, tuple(notes))

    def _curves(
        self, pairs: dict[str, list[Cost]], most: int
    ) -> tuple[dict[str, dict[int, CapacityCurve]], dict[tuple[str, int], int]]:
        # Costs that share their points share their starts. Each side has its own draws, or noise would agree.
        placed = {id(cost.points): (cost.points, side) for pair in pairs.values() for side, cost in enumerate(pair)}
        starts = {
            which: nested_partitions(points, most, np.random.default_rng([self.seed, side]))
            for which, (points, side) in placed.items()
        }

        def scanned(task: tuple[str, int]) -> tuple[CapacityCurve, int]:
            name, k = task
            return annealed_curve(*(MeanField.start(cost, starts[id(cost.points)][k]) for cost in pairs[name]))

        tasks = [
            (name, k)
            for name, pair in pairs.items()
            for k in range(2, most + 1)
            if all(k in starts[id(cost.points)] for cost in pair)
        ]
        curves: dict[str, dict[int, CapacityCurve]] = {name: {} for name in pairs}
        steps: dict[tuple[str, int], int] = {}
        is_large = any(len(points) > 5000 for points, _ in placed.values())
        with ThreadPoolExecutor(self.jobs) as pool:
            for (name, k), found in zip(tasks, (pool.map if is_large else map)(scanned, tasks), strict=True):
                self.progress("Annealing", len(steps), len(tasks))
                curves[name][k], steps[name, k] = found
        return curves, steps

    def _costs(self, problem: Problem, notes: list[str]) -> list[str]:
        n, is_table = len(problem.measured), isinstance(problem.pooled, Features)
        if "kmeans" in self.costs and not is_table:
            raise InputError("k-means needs a table of features. For similarities, its form is --cost pairwise.")
        if "normalised-cut" in self.costs and is_table and n > MOST_OBJECTS_FOR_NEIGHBOURS:
            raise InputError(
                f"The normalised cut of a table takes at most {MOST_OBJECTS_FOR_NEIGHBOURS:,} objects, not {n:,}. "
                "Choose another cost, or give two edge lists of nearest neighbours."
            )
        if self.costs or n <= MOST_OBJECTS_FOR_ALL_COSTS:
            return self.costs or list(COSTS[not is_table :])
        only = "kmeans" if is_table else "normalised-cut"
        notes.append(
            f"Past {MOST_OBJECTS_FOR_ALL_COSTS:,} objects only {only} runs by default. --cost asks for others."
        )
        return [only]


def _of_tables(
    tables: Measurements, scan: _Scan, split: str | None, scale: str | None, groups: ArrayLike | None
) -> ClusterResult:
    """Chooses the scale and the split where the user has not, and tries another where the choice hides groups."""
    units = None if groups is None else group_codes(groups, len(tables.names))
    unlike, alone = tables.unlike, len(tables.tables) == 1 and tables.replicates is None
    few = alone and (unlike or tables.width < FEWEST_DEALT_COLUMNS)

    def analysed(scale: str, deal: str, *notes: str) -> ClusterResult:
        problem = from_tables(tables, deal, scale, units, scan.most + 2, np.random.default_rng(scan.seed))
        unit = problem.unit if groups is None else unit_of(groups)
        result = scan.of(replace(problem, unit=unit, notes=(*problem.notes, *notes)))
        if result.clusters > 1 and result.capacity_bits_per_object < 0.1 * _entropy(result) and deal == "columns":
            cause = "Groups show in the pooled data, but hardly repeat between the two instances"
            if alone and split is None:
                return analysed(scale, "rows", *notes, f"{cause} that alternate columns make. So the rows were dealt.")
            if not alone and result.finest == 1 and len(problem.measured) >= 100:
                result = replace(result, groups=Groups.one(len(problem.measured)))
            return replace(result, notes=(*result.notes, f"{cause}. Do both measure the same thing?"))
        return result

    deal, notes = split or ("rows" if few else "columns"), []
    if few and split != "rows":
        reason = "Few or unlike columns do not make two measurements of one thing"
        notes = [f"{reason}, so the rows were dealt." if split is None else f"{reason}, so the bits may be too low."]
    if scale is None and unlike:
        said = "The columns' spreads differ widely, so each was standardised. --scale none keeps their units."
        result = analysed("columns", deal, *notes, said)
        # Standardising hides groups that are the very reason for one column's spread.
        return result if result.clusters > 1 or (raw := analysed("none", deal, *notes)).clusters == 1 else raw
    result = analysed(scale or "none", deal, *notes)
    narrowest = tables.width if deal == "rows" or len(tables.tables) == 2 else tables.width // 2
    if scale in (None, "none") and not unlike and tables.width >= 5 and _differ_in_level(result):
        return replace(result, standardised=analysed("rows", deal if narrowest >= 3 else "rows"))
    return result


def _refuse(case: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name} does not apply to {case}. Leave it out.")


def _entropy(result: ClusterResult) -> float:
    shares = result.groups.probabilities.mean(0)
    return float(-shares @ np.log2(shares))


def _differ_in_level(result: ClusterResult) -> bool:
    """Whether the rows' means explain most of how the objects differ, or of how their groups do."""
    assert isinstance(result.problem.pooled, Features)
    values, labels = result.problem.pooled.values, result.groups.probabilities.argmax(1)

    def level_share(rows: np.ndarray, sizes: np.ndarray) -> float:
        return float(sizes @ rows.mean(1) ** 2 / ((sizes @ rows**2).mean() or 1))

    by_group = result.clusters > 1 and level_share(centres_of(values, labels), np.bincount(labels)) > 0.8
    return by_group or level_share(values, np.ones(len(values), np.float32)) > 0.5
