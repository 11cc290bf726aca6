"""What tells each cluster apart. The clusters were chosen to differ, so these describe them and test nothing."""

import numpy as np
from scipy import sparse

from genbits.arrays import Ints
from genbits.spaces.partitions.geometry import member_matrix, members_of
from genbits.spaces.partitions.networks import Network
from genbits.spaces.partitions.scaling import scaled
from genbits.tasks.cluster.problem import Problem
from genbits.wording import shortened

SHOWN = 5

Marker = dict[str, str | float]
"""A column's `name`, and the `difference` of its mean in the cluster from the rest, in its standard deviations.

In a graph: a member's `name`, and as `difference` its weight within the cluster less its weight outside."""


def markers_of(problem: Problem, labels: Ints) -> list[list[Marker]]:
    """For each cluster from 0, strongest first. Of a sparse table's columns, those that are high in the cluster."""
    members = member_matrix(labels + 1, np.float32).tocsr()[1:]
    if isinstance(problem.pooled, Network):
        matrix, names = problem.pooled.matrix, [problem.names[place] for place in problem.measured]
        margins = 2 * (members * (members @ matrix)).sum(0) - matrix.sum(0)
        best = [own[np.argsort(-margins[own], kind="stable")[:SHOWN]] for own in members_of(labels + 1)[1:]]
        return [[{"name": names[row], "difference": float(margins[row])} for row in own] for own in best]
    assert problem.profiles is not None
    names, values = problem.marks or (
        list(problem.profiles.columns),
        np.nan_to_num(scaled(problem.profiles.to_numpy(), "columns")),
    )
    n, sizes, means = len(labels), members.sum(1)[:, None], values.mean(0)
    sums = sparse.csr_array(members @ values).toarray()
    spreads = np.sqrt(((values**2).mean(0) - means**2).clip(1e-12))
    differences = (sums - sizes * means) * n / (sizes * (n - sizes)).clip(1) / spreads
    order = np.argsort(-(differences if problem.marks else np.abs(differences)), 1, kind="stable")[:, :SHOWN]
    return [
        [{"name": names[column], "difference": round(float(own[column]), 3)} for column in columns if size < n]
        for own, columns, size in zip(differences, order, sizes.ravel(), strict=True)
    ]


def marker_heading(problem: Problem) -> str:
    return "Central members" if problem.is_graph else "Told apart by"


def marker_text(markers: list[Marker], problem: Problem) -> str:
    shown = [(shortened(str(one["name"]), 24), one["difference"]) for one in markers[:3]]
    return ", ".join(name if problem.is_graph else f"{name} {difference:+.1f}" for name, difference in shown)
