"""How probable it is that each object belongs to each group."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from genbits.arrays import Floats, Ints
from genbits.spaces.partitions.geometry import nearest

FEWEST_MEMBERS = 5
"""Fewer close points arise by chance in any tail."""
VOTERS = 6
"""More would reach across the gap between thin arms."""
FREEDOM = 30
"""Of the Student distributions, so that an outlier is not surely of the widest group."""


def memberships(groups: list[Ints], versions: Sequence[Floats]) -> Floats:
    """A row an object, with the groups taken as Student distributions of their own size and shape.

    `versions` are the points under several guesses at their missing cells, which are averaged over.
    """
    shares = _hard_shares(groups, len(versions[0]))
    for _ in range(2):
        shares = _refitted(shares, versions[0])
    return np.mean([_refitted(shares, version) for version in versions], 0).T


def sizeable_memberships(groups: list[Ints], versions: Sequence[Floats]) -> Floats:
    """Largest first. Groups that are left with too few members are dissolved."""
    if len(groups) == 1:
        return np.ones((len(versions[0]), 1))
    shares = memberships(groups, versions)
    sizes = np.bincount(shares.argmax(1), minlength=len(groups))
    kept = [own for own, size in zip(groups, sizes, strict=True) if size >= min(FEWEST_MEMBERS, sizes.max())]
    return largest_first(shares) if len(kept) == len(groups) else sizeable_memberships(kept, versions)


def voted(labels: Ints, labelled: Floats, points: Floats) -> Floats:
    """Memberships of groups that no ellipsoid describes, largest first. The nearest neighbour outvotes the rest."""
    distances, near = nearest(points, labelled, min(VOTERS, len(labelled)))
    weights = softmax(-2 * distances / distances.mean(1, keepdims=True).clip(1e-30), 1)
    rows = np.repeat(np.arange(len(points)), near.shape[1])
    return largest_first(sparse.coo_array((weights.ravel(), (rows, labels[near].ravel()))).toarray())


def largest_first(probabilities: Floats) -> Floats:
    """With the clusters in order of size, and without those that are no object's likeliest."""
    labels, firsts, sizes = np.unique(probabilities.argmax(1), return_index=True, return_counts=True)
    kept = probabilities[:, labels[np.lexsort([firsts, -sizes])]].astype(float)
    return kept / kept.sum(1, keepdims=True)


def code_length(groups: list[Ints], points: Floats) -> float:
    """The nats, up to a constant, in which these groups describe each point that they were fitted without."""
    return -float(logsumexp(_log_densities(_refitted(_hard_shares(groups, len(points)), points), points), 0).sum())


def _hard_shares(groups: list[Ints], objects: int) -> Floats:
    return np.array([np.bincount(group, minlength=objects) for group in groups], float)


def _refitted(shares: Floats, points: Floats) -> Floats:
    return softmax(_log_densities(shares, points), 0)


def _log_densities(shares: Floats, points: Floats) -> Floats:
    """Fits the groups to these memberships, and judges each object by a fit that leaves it out."""
    points, d, sizes = points.astype(float), points.shape[1], shares.sum(1) + 1e-9
    centres = shares @ points / sizes[:, None]
    scatters = np.array([(points - c).T * row @ (points - c) for c, row in zip(centres, shares, strict=True)])
    common = scatters.sum(0) / sizes.sum() + 1e-9 * points.var(0).max() * np.eye(d)
    # A small group borrows the common shape, at about its own scale, as if from one more member for each
    # entry of a covariance. Its scale is drawn towards the common one by two members.
    scales = (np.einsum("ij,kji->k", np.linalg.inv(common), scatters) / d + 2) / (sizes + 2)
    borrowed, logs = d * (d + 1) / 2, []
    for own, size, centre, scatter, scale in zip(shares, sizes, centres, scatters, scales, strict=True):
        root = np.linalg.inv(np.linalg.cholesky((scatter + borrowed * scale * common) / (size + borrowed)))
        squares = (((points - centre) @ root.T) ** 2).sum(1)
        # Leaving a point out moves the centre and shrinks the scatter. The clips keep a tiny group finite.
        stretch = size / (size - own).clip(0.5 * size)
        pull = own * stretch * (1 + borrowed / sizes.sum()) / (size + borrowed)
        left = (1 - pull * squares).clip(0.1)
        log_density = -np.log(left) / 2 - (FREEDOM + d) / 2 * np.log1p(stretch**2 * squares / left / FREEDOM)
        logs.append(np.log(size) + np.linalg.slogdet(root)[1] + log_density)
    return np.array(logs)
