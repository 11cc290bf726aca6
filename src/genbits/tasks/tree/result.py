"""What `spanning_tree` found. Everything here is an estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.learning import LearnedPosterior
from genbits.errors import require_choice
from genbits.logspace import LN2
from genbits.results import Result
from genbits.spaces.trees.counting import mean_and_error
from genbits.spaces.trees.shrinking import SHRINKING
from genbits.tasks.tree import prose
from genbits.tasks.tree.learned import transform_fields
from genbits.tasks.tree.pooled import PooledTrees, TreeSet
from genbits.tasks.tree.problem import Problem


@dataclass(frozen=True, eq=False)
class TreeResult(Result):
    """The tree of the pooled data, its edges' probabilities, and each algorithm's capacity.

    `shared` is the result on the vertices that all instances have, where they differ. `learned` is there if it was
    asked for, or if heavy-tailed noise called for it. Where it clearly beats Gibbs it gives the probabilities, and
    `best_tree`.

    Attributes:
        edges: The tree's edges and all others with a probability of 0.001 or more, likeliest first.
        colours: The known group of some vertices, by their names.
    """

    _view = "tree"

    problem: Problem
    curves: dict[str, CapacityCurve]
    edges: pd.DataFrame
    pooled: PooledTrees
    seed: int
    shared: "TreeResult | None" = None
    learned: LearnedPosterior | None = None
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def vertices(self) -> list[str]:
        return self.problem.names

    @property
    def ceiling_bits(self) -> float:
        """The bits that name one tree among all the graph's trees."""
        return max(mean_and_error(self.problem.graph.log_size)[0] / LN2, 0.0)

    @property
    def ceiling_error(self) -> float:
        return mean_and_error(self.problem.graph.log_size)[1] / LN2

    @property
    def best(self) -> str:
        return max(self.curves, key=lambda name: self.curves[name].capacity_bits)

    @property
    def tree(self) -> pd.DataFrame:
        """The rows of `edges` that make the best tree of the pooled weights."""
        return self.edges[self.edges["in_tree"]]

    @property
    def best_tree(self) -> pd.DataFrame:
        """The likeliest tree under the probabilities: `tree`, unless outliers made the learned posterior give them."""
        return self.edges[self.edges["in_learned_tree"]] if self.pooled.bent else self.tree

    @property
    def is_real(self) -> bool:
        """Whether the data beat shuffled copies of themselves. If not, all trees count as equally likely."""
        return self.pooled.is_real

    @property
    def beta(self) -> float | None:
        """The Gibbs posterior's inverse temperature; None where the graph is too large for it."""
        return self.pooled.beta

    answer = property(prose.answer)
    method = property(prose.method)
    outlier_sentence = property(prose.outlier_sentence, doc="Empty unless there are two trees.")
    capacity_sentence = property(prose.capacity_sentence)
    _lines = prose.lines

    def share_within(self, groups: Mapping[str, str]) -> float:
        """The share of the tree's edges that join two vertices of one group."""
        first, second = (self.best_tree[end].map(groups) for end in ("source", "target"))
        return float(((first == second) & first.notna()).sum() / max(len(first), 1))

    def sample(self, count: int = 1, seed: int = 0) -> list[list[tuple[str, str]]]:
        """Exact draws from the posterior behind the edges' probabilities."""
        return self.pooled.sample(count, seed)

    def approximate_trees(self, algorithm: str, step: int | None = None) -> TreeSet:
        """The trees that the algorithm still allows on the pooled data, by default at its best step."""
        require_choice("algorithm", algorithm, SHRINKING if step is not None else SHRINKING.keys() & self.curves.keys())
        return self.pooled.approximate(algorithm, int(self.curves[algorithm].resolution) if step is None else step)

    def to_frame(self) -> pd.DataFrame:
        """A row per edge, as in `edges`."""
        return self.edges.copy()

    def _fields(self) -> dict[str, Any]:
        fields = {
            "kind": "estimate",
            "is_real": self.is_real,
            "vertices": len(self.vertices),
            "names": self.vertices,
            "ceiling_bits": self.ceiling_bits,
            "ceiling_standard_error": self.ceiling_error,
            "algorithms": {
                name: {
                    "capacity_bits": curve.capacity_bits,
                    "resolution": int(curve.resolution) if name in SHRINKING else curve.resolution,
                    "standard_error": curve.standard_error,
                    "exact": curve.exact,
                }
                for name, curve in self.curves.items()
            },
            "edges": self.edges,
            "beta": self.beta,
            "unit": self.problem.unit,
        }
        if self.learned:
            paid = {"capacity_bits": self.learned.capacity_bits, "price_bits": self.learned.price_bits}
            fields["learned"] = paid | transform_fields(self.problem, self.learned)
        if self.shared:
            fields["shared"] = {"answer": self.shared.answer, **self.shared._fields(), "notes": self.shared.notes}
        if self.colours:
            fields["share_within_groups"] = self.share_within(self.colours)
        return fields
