"""What is asked of the data: their own groups, or a verdict on the user's labels or algorithms."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genbits.checks.alike import Subjects
from genbits.errors import InputError
from genbits.spaces.partitions.repeats import entropy_bits
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.table import Table
from genbits.tables.wide import Wide
from genbits.tasks.cluster import finding
from genbits.tasks.cluster.algorithms import Setting
from genbits.tasks.cluster.choices import posed
from genbits.tasks.cluster.graphs import from_graphs
from genbits.tasks.cluster.inputs import labels_of
from genbits.tasks.cluster.judged import JudgedClusters
from genbits.tasks.cluster.judging import judged_algorithms, judged_labels
from genbits.tasks.cluster.measurements import Measurements
from genbits.tasks.cluster.problem import Design, Problem
from genbits.tasks.cluster.result import ClusterResult
from genbits.tasks.cluster.scan import Scan
from genbits.tasks.cluster.wide import from_wide

FEWEST_IN_A_BATCH = 10
"""Smaller batches are shifted onto a few neighbours each, which makes clumps in one blob."""

Answer = ClusterResult | JudgedClusters


@dataclass(frozen=True, eq=False)
class Question:
    scan: Scan
    labels: Any
    settings: list[Setting]

    @property
    def judges(self) -> bool:
        return self.labels is not None or bool(self.settings)

    def of_graphs(self, given: list[Table], kinds: list[str], direction: str | None) -> Answer:
        problem = from_graphs(given, kinds, direction, self.scan.directions, self.scan.seed)
        return self._judged(problem, None) if self.judges else finding.finished(finding.of_graphs(problem, self.scan))

    def of_observations(self, data: Wide | Measurements, design: Design, groups: Any, batch: Any) -> Answer:
        clause = groups.clause if isinstance(groups, Subjects) else ""
        groups = pd.Series(groups.codes, name=groups.name) if isinstance(groups, Subjects) else groups
        units, batches = (None if own is None else group_codes(own, len(data.names)) for own in (groups, batch))
        if batches is not None and np.median(np.bincount(batches)) < FEWEST_IN_A_BATCH:
            raise InputError(f"Most batches have under {FEWEST_IN_A_BATCH} objects. Join some, or leave out --batch.")
        design = replace(design, units=units, batches=batches)
        result: Answer
        if isinstance(data, Wide):
            problem = from_wide(data, design)
            result = self._judged(problem, len(data.names)) if self.judges else finding.finished(self.scan.of(problem))
        else:
            # Two sparse tables are on their scale already.
            design = replace(design, scale="none") if design.scale == "counts" else design
            if self.judges:
                result = self._judged_tables(data, design)
            else:
                result = finding.finished(finding.of_tables(data, design, self.scan))
        if batch is not None:
            note = "Each batch was shifted to lie on the others, by the objects that are most alike in them."
            result = replace(result, notes=(*result.notes, note))
        if groups is None:
            return result
        return replace(result, problem=replace(result.problem, unit=unit_of(groups), clause=clause))

    def _judged_tables(self, tables: Measurements, asked: Design, *notes: str) -> JudgedClusters:
        # An algorithm's settings, such as a radius, are meant for the columns' own units.
        problem, design = posed(tables, replace(asked, scale=asked.scale or "none") if self.settings else asked, *notes)
        result = self._judged(problem, tables.first_rows)
        hardly = result.clusters > 1 and result.chosen.real_bits < finding.HARDLY * entropy_bits(result.labels)
        if hardly and tables.is_alone and asked.split is None and design.split == "columns":
            return self._judged_tables(tables, replace(asked, split="rows"), finding.ROWS_INSTEAD)
        return result

    def _judged(self, problem: Problem, rows: int | None) -> JudgedClusters:
        if self.settings:
            return judged_algorithms(problem, self.settings, self.scan.seed, self.scan.progress)
        return judged_labels(problem, *labels_of(self.labels, problem.names, rows))
