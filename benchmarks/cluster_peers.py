"""The usual ways to choose k, on scikit-learn's k-means. Where a method has two common rules, both are given."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture

COUNTS = np.arange(1, 13)


def silhouette_and_gap(points: np.ndarray, seed: int, references: int = 10) -> dict[str, int]:
    rng, distances = np.random.default_rng(seed), pairwise_distances(points)
    fits = [KMeans(k, n_init=10, random_state=seed).fit(points) for k in COUNTS]
    widths = [silhouette_score(distances, fit.labels_, metric="precomputed") for fit in fits[1:]]
    # Tibshirani's reference: uniform in a box along the principal axes.
    turned = points @ np.linalg.svd(points - points.mean(0), full_matrices=False)[2].T
    boxes = rng.uniform(turned.min(0), turned.max(0), (references, *turned.shape))
    expected = np.log([[KMeans(k, random_state=seed).fit(box).inertia_ for k in COUNTS] for box in boxes])
    gaps, errors = (
        expected.mean(0) - np.log([fit.inertia_ for fit in fits]),
        expected.std(0) * np.sqrt(1 + 1 / references),
    )
    widest = int(np.argmax(widths)) + 2
    return {
        "silhouette": widest,
        "silhouette, 1 if below 0.25": widest if max(widths) >= 0.25 else 1,
        "gap, Tibshirani's rule": int(np.append(gaps[:-1] >= gaps[1:] - errors[1:], True).argmax()) + 1,
        "gap, within an error of the maximum": int((gaps >= gaps.max() - errors[gaps.argmax()]).argmax()) + 1,
    }


def consensus(points: np.ndarray, seed: int, resamples: int = 100) -> dict[str, int]:
    """Monti's method on 80% of the objects, with one start of k-means for each resample."""
    rng, n = np.random.default_rng(seed), len(points)
    samples = [rng.choice(n, int(0.8 * n), replace=False) for _ in range(resamples)]
    drawn = np.zeros((resamples, n), np.float32)
    np.put_along_axis(drawn, np.array(samples), 1, 1)
    pairs = np.triu_indices(n, 1)
    chances, ambiguous, areas = (drawn.T @ drawn)[pairs].clip(1), [], []
    for k in COUNTS[1:]:
        members = np.zeros((resamples, k, n), np.float32)
        for index, rows in enumerate(samples):
            members[index, KMeans(k, n_init=1, random_state=index).fit(points[rows]).labels_, rows] = 1
        members = members.reshape(-1, n)
        shares = (members.T @ members)[pairs] / chances
        ambiguous.append(np.mean((shares > 0.1) & (shares < 0.9)))
        areas.append(1 - shares.mean())
    rises = np.append(areas[0], np.diff(areas) / areas[:-1])
    return {
        "consensus, fewest ambiguous pairs": int(COUNTS[-1] - np.argmin(ambiguous[::-1])),
        "consensus, rise in area": int(np.flatnonzero(rises >= min(0.05, rises.max()))[-1]) + 2,
    }


def mixture_bic(points: np.ndarray, seed: int) -> dict[str, int]:
    """The best BIC over the covariance types. Past 30 features, a full covariance has too many parameters to win."""
    kinds = ("spherical", "diag", "tied", "full")[: 4 if points.shape[1] <= 30 else 2]
    scores = [
        min(GaussianMixture(k, covariance_type=kind, random_state=seed).fit(points).bic(points) for kind in kinds)
        for k in COUNTS
    ]
    return {"Gaussian mixture BIC": int(np.argmin(scores)) + 1}
