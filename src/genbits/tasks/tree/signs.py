"""What to do about strong negative correlations, which a tree of signed ones leaves out."""

import numpy as np
from scipy.special import ndtri

from genbits.agreement.halves import autocorrelations
from genbits.spaces.trees.columns import Columns
from genbits.spaces.trees.gibbs import MOST_VERTICES
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.wording import quoted

_FALSE_ALARMS = 0.01


def decide_signs(columns: Columns, names: list[str], are_ratings: bool) -> tuple[bool, tuple[str, ...]]:
    """Whether to count correlations by their size, and a note if that makes a difference.

    Which end of a rating is high depends only on the question's wording. The sign of a measurement means something.
    """
    if (tie := _lost_tie(columns, names)) is None:
        return False, ()
    if are_ratings:
        return True, (
            f"These look like ratings, some keyed in reverse, since {tie}. So correlations count by their size, and "
            "each edge has its sign. --signed counts positive ones alone.",
        )
    return False, (f"The tree leaves out strong negative links: {tie}. --absolute counts them by their size.",)


def _lost_tie(columns: Columns, names: list[str]) -> str | None:
    """The negative correlation, beyond chance, that would gain most on the tree edge that it replaced."""
    graph = Graph(len(names))
    if not 2 < graph.vertices <= MOST_VERTICES:
        return None
    signed = Instance(graph, columns.costs(absolute=False))
    # Bartlett's count of independent rows, for series with this much memory.
    rows, memory = len(columns.scores), np.median(autocorrelations(columns.scores)) ** 2
    independent = rows * (1 - memory) / (1 + memory) if columns.groups is None else columns.groups[-1] + 1
    negative = np.flatnonzero(signed.costs * np.sqrt(independent) > -ndtri(_FALSE_ALARMS / graph.edges))
    gains = 2 * signed.costs[negative] - signed.excess(negative)
    if not (gains > 0).any():
        return None
    edge = negative[[gains.argmax()]]
    first, second = (quoted(names[end[0]]) for end in graph.ends(edge))
    return f"{first} and {second} correlate by {np.tanh(-signed.costs[edge[0]]):.2f}"
