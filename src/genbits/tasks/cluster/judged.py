"""The verdicts on the user's own labels or algorithms. Everything here is an estimate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints, Mask
from genbits.hints import for_reader
from genbits.results import Result
from genbits.tasks.cluster.algorithms import Setting
from genbits.tasks.cluster.markers import Marker, marker_heading, marker_text
from genbits.tasks.cluster.problem import Problem
from genbits.wording import aligned, counted, shortened

REPEATS = 0.5
"""A cluster repeats if two instances agree on more of it than they differ on, beyond chance."""
SEPARATE, ONLY_REPEATS, NEITHER = "separate", "repeats, but is not separate", "neither repeats nor is separate"


@dataclass(frozen=True, eq=False)
class Labelling:
    """`labels` has each measured object's cluster, or -1. `owners` has each cluster's group after merging.

    Attributes:
        repeats: For each cluster, the share that two instances find again.
        bits: What an object's label in one instance says of its label in the other.
        real_bits: How many of those tell separate groups apart.
        spent_bits: What the labels take to write down.
    """

    labels: Ints
    names: list[str]
    owners: Ints
    repeats: Floats
    bits: float
    real_bits: float
    spent_bits: float
    setting: Setting | None = None

    @property
    def groups(self) -> int:
        return int(self.owners.max(initial=0)) + 1

    @property
    def separate(self) -> Mask:
        return (np.bincount(self.owners)[self.owners] == 1) & (self.groups > 1)

    @property
    def score(self) -> float:
        """The bits that are real, less those that are not."""
        return self.real_bits - (self.spent_bits - self.real_bits)


@dataclass(frozen=True, eq=False)
class JudgedClusters(Result):
    """Which of the user's clusters repeat, which are separate, and what they come to once the others are merged.

    Attributes:
        labellings: One for each setting of an algorithm, or only that of the given labels.
        best: The place among those of the one that is recommended and described.
        markers: What tells each of that one's clusters apart.
    """

    _view = "judged"

    problem: Problem
    labellings: list[Labelling]
    best: int
    markers: list[list[Marker]]

    @property
    def names(self) -> list[str]:
        return self.problem.names

    @property
    def chosen(self) -> Labelling:
        return self.labellings[self.best]

    @property
    def clusters(self) -> int:
        """The number of separate groups after merging."""
        return self.chosen.groups

    @property
    def given_labels(self) -> Ints:
        """Each object's row in `verdicts`, or -1."""
        labels = np.full(len(self.names), -1)
        labels[self.problem.measured] = self.chosen.labels
        return labels

    @property
    def labels(self) -> Ints:
        """Each object's group after merging, numbered from the largest; or -1 if it is in no cluster."""
        return np.r_[self.chosen.owners, -1][self.given_labels]

    @property
    def capacity_bits_per_object(self) -> float:
        return self.chosen.bits

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each given cluster: its `group` after merging, the share that `repeats`, and its `markers`."""
        own = self.chosen
        columns = {
            "cluster": own.names,
            "objects": np.bincount(own.labels[own.labels >= 0]),
            "verdict": np.where(own.separate, SEPARATE, np.where(own.repeats > REPEATS, ONLY_REPEATS, NEITHER)),
            "group": own.owners,
            "separate": own.separate,
            "repeats": own.repeats,
            "markers": pd.Series(self.markers, dtype=object),
        }
        return pd.DataFrame(columns)

    @cached_property
    def settings(self) -> pd.DataFrame:
        """A row for each setting of an algorithm. `stability` has the share of each of its clusters that repeats."""
        rows = [
            {
                "algorithm": one.setting.name,
                "setting": one.setting.text,
                "clusters": len(one.names),
                "groups": one.groups,
                "bits": one.bits,
                "score": one.score,
                "stability": one.repeats.tolist(),
                "recommended": one is self.chosen,
            }
            for one in self.labellings
            if one.setting
        ]
        return pd.DataFrame(rows)

    @property
    def recommended(self) -> Setting | None:
        """It has the algorithm's `name` and its `parameters`."""
        return self.chosen.setting

    @property
    def table(self) -> pd.DataFrame:
        """A row per object: its cluster after merging, its given one, and the verdict on that."""
        given = self.verdicts.reindex(self.given_labels)
        columns = {"cluster": self.labels, "given": given["cluster"].array, "verdict": given["verdict"].array}
        return pd.DataFrame(columns, pd.Index(self.names, name="object"))

    @property
    def answer(self) -> str:
        sentences, setting = [f"{self._outcome}{self.problem.clause}."], self.recommended
        if only := int((self.verdicts["verdict"] == ONLY_REPEATS).sum()):
            sentences.append(f"{only} of them {'repeats, but is' if only == 1 else 'repeat, but are'} not separate.")
        if setting is not None:
            among = f", the best of {len(self.labellings)} settings" if len(self.labellings) > 1 else ""
            sentences.append(f"That is with {setting.name}({shortened(setting.text, 200)}){among}.")
        return for_reader(" ".join(sentences))

    @property
    def _outcome(self) -> str:
        count, objects = len(self.verdicts), counted(len(self.problem.measured), "object")
        if count <= 1:
            return f"The {objects} are not divided"
        if self.clusters == 1:
            return f"The {count} clusters of the {objects} merge into one: none is separate"
        if self.clusters == count:
            return f"The {count} clusters of the {objects} are separate"
        return f"The {count} clusters of the {objects} merge into {self.clusters} separate groups"

    @property
    def capacity_sentence(self) -> str:
        return f"Two versions of the data agree on {self.chosen.bits:.2f} bits of each object's cluster."

    def to_frame(self) -> pd.DataFrame:
        """The `verdicts`, with their markers as text."""
        return self.verdicts.assign(markers=[marker_text(own, self.problem) for own in self.markers])

    def verdict_summary(self) -> list[list[str]]:
        """As text, under a header."""
        rows = [["Cluster", "Objects", "Group", "Repeats", "Verdict", marker_heading(self.problem)]]
        for one in self.to_frame().sort_values("group", kind="stable").itertuples():
            numbers = f"{one.objects:,}", f"{one.group}", f"{one.repeats:.0%}"
            rows.append([one.cluster, *numbers, one.verdict, one.markers])
        return rows

    def setting_summary(self) -> list[list[str]]:
        """As text, under a header."""
        rows = [["Setting", "Clusters", "Separate groups", "Bits", "Least stable", "Score", ""]]
        for one in self.settings.itertuples():
            numbers = f"{one.bits:.2f}", f"{min(one.stability, default=0):.0%}", f"{one.score:.2f}"
            mark = "recommended" if one.recommended else ""
            rows.append([f"{one.algorithm}({one.setting})", f"{one.clusters}", f"{one.groups}", *numbers, mark])
        return rows

    def _lines(self) -> Iterator[str]:
        yield self.capacity_sentence
        if len(self.labellings) > 1:
            yield from ("", *aligned(self.setting_summary()))
        yield from ("", *aligned(self.verdict_summary()))
        yield from ("", f"{self.problem.method} These are estimates, not guarantees.")

    def _fields(self) -> dict[str, Any]:
        keys = ("clusters", "capacity_bits_per_object", "names", "labels", "given_labels", "verdicts", "settings")
        context = {"design": self.problem.design, "unit": self.problem.unit}
        return {"kind": "estimate", "objects": len(self.names), **{key: getattr(self, key) for key in keys}, **context}
