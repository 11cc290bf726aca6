"""How probable it is that each object belongs to each group."""

from collections.abc import Sequence

import numpy as np

from genbits.spaces.partitions.space import Floats, Ints


def memberships(groups: list[Ints], versions: Sequence[Floats]) -> Floats:
    """Each object's probabilities, with the groups taken as Student distributions of their own shape.

    `versions` are the points under several guesses at their missing cells, which are averaged over.
    """
    points = versions[0].astype(float)
    n, d = points.shape
    shares = np.zeros((len(groups), n))
    for row, group in zip(shares, groups, strict=True):
        row[group] = 1
    for chosen in ([points], [points], versions):
        sizes = shares.sum(1) + 1e-9
        centres = shares @ points / sizes[:, None]
        scatters = np.array([(points - c).T * row @ (points - c) for c, row in zip(centres, shares, strict=True)])
        common = scatters.sum(0) / sizes.sum() + 1e-9 * points.var(0).max() * np.eye(d)
        # A small group borrows the common shape, at about its own scale.
        scales = (np.einsum("ij,kji->k", np.linalg.inv(common), scatters) / d + 2) / (sizes + 2)
        borrowed = d * (d + 1) / 2
        shapes = (scatters + borrowed * scales[:, None, None] * common) / (sizes + borrowed)[:, None, None]
        shares = np.mean([_posterior(version, sizes, centres, shapes) for version in chosen], 0)
    return shares.T


def largest_first(probabilities: Floats) -> Floats:
    """With the clusters in order of size, and without those that are no object's likeliest."""
    labels, firsts, sizes = np.unique(probabilities.argmax(1), return_index=True, return_counts=True)
    kept = probabilities[:, labels[np.lexsort([firsts, -sizes])]].astype(float)
    return kept / kept.sum(1, keepdims=True)


def _posterior(points: Floats, sizes: Floats, centres: Floats, shapes: Floats) -> Floats:
    freedom, d = 30, points.shape[1]
    roots = np.linalg.inv(np.linalg.cholesky(shapes))
    squares = np.array([(((points - c) @ root.T) ** 2).sum(1) for c, root in zip(centres, roots, strict=True)])
    logs = (np.log(sizes) + np.linalg.slogdet(roots)[1])[:, None] - (freedom + d) / 2 * np.log1p(squares / freedom)
    weights = np.exp(logs - logs.max(0))
    return weights / weights.sum(0)
