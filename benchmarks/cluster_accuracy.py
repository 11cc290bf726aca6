"""The two published tests, mean field beside enumeration, and how well the memberships come true.

Usage: python benchmarks/cluster_accuracy.py published | enumeration | memberships
"""

import itertools
import sys

import numpy as np
import pandas as pd
from cluster_mixtures import four_gaussians, mixture, signed_graphs
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

import genbits
from genbits.spaces.partitions.annealing import MeanField
from genbits.spaces.partitions.costs import COSTS, KMeans
from genbits.spaces.partitions.networks import Network


def published() -> None:
    results = [genbits.cluster(*four_gaussians(seed)) for seed in range(1000, 1010)]
    bits = [result.bits["kmeans"][4] for result in results]
    print(f"Four Gaussians, published about 1.5: {np.mean(bits):.2f} (sd {np.std(bits):.2f}) by k-means at k = 4")
    print("  groups", [result.clusters for result in results], "finest", [result.finest for result in results])
    for noise, theirs in ((0.75, 2.32), (0.85, 1.37), (0.875, "nothing"), (0.95, 0)):
        pairs = [signed_graphs(noise, seed) for seed in range(1000, 1003)]
        results = [genbits.cluster(*pair, costs=["correlation"]) for pair in pairs]
        ours, told = np.mean([r.capacity_bits_per_object for r in results]), np.mean([oracle(*p) for p in pairs])
        print(f"Noise {noise}, published {theirs}: {ours:.2f}; told all other nodes' groups, {told:.2f}")
        print("  groups", [result.clusters for result in results], "finest", [result.finest for result in results])
    runs = [textbook(*signed_graphs(0.85, seed), np.random.default_rng(seed)) for seed in range(1000, 1012)]
    print("Noise 0.85, single runs of plain annealing:", np.sort(runs).round(2))


def textbook(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> float:
    """One run of the published method, cooled from uniform assignments. It uses nothing of genbits."""
    pair, bits = np.array([first, second], np.float32), []
    q = np.full((2, len(first), 5), 0.2, np.float32)
    for beta in np.geomspace(0.05, 0.5, 25).tolist():
        q += 0.01 * rng.random(q.shape, np.float32)
        for _ in range(20):
            q = (q + softmax(beta * (pair @ q), 2)) / 2
        matched = q[1][:, linear_sum_assignment(q[0].T @ q[1], maximize=True)[1]]
        bits.append(np.log2(5 * (q[0] * matched).sum(1)).mean())
    return float(max(bits))


def oracle(first: np.ndarray, second: np.ndarray) -> float:
    """The published formula, where each node sees the true groups of the others. It uses nothing of genbits."""
    members = np.eye(5)[np.arange(len(first)) % 5]
    fields = first @ members, second @ members
    overlaps = [np.prod([softmax(beta * field, 1) for field in fields], 0).sum(1) for beta in np.geomspace(1e-3, 1, 60)]
    return float(np.log2(5 * np.array(overlaps)).mean(1).max())


def enumeration(objects: int = 12, clusters: int = 2) -> None:
    """The error in the chance that two objects share a cluster, which does not depend on the labels' names."""
    labellings = np.eye(clusters)[list(itertools.product(range(clusters), repeat=objects))]
    together, labels = labellings @ labellings.transpose(0, 2, 1), np.arange(objects) % clusters
    pairs, errors = np.triu_indices(objects, 1), []
    for seed in range(1000, 1030):
        points = np.random.default_rng(seed).normal(size=(objects, 2)) + np.outer(labels - labels.mean(), [4, 0])
        near = np.exp(-((points[:, None] - points) ** 2).sum(2) / 8) - np.eye(objects)
        centred = near - near[pairs].mean() * (1 - np.eye(objects))
        sizes, volumes = labellings.sum(1).clip(1), (near.sum(1) @ labellings).clip(1e-9)

        def inner(similarities: np.ndarray) -> np.ndarray:
            return (labellings * (similarities @ labellings)).sum(1)

        totals = inner(points @ points.T) / sizes, inner(centred) / sizes, inner(centred) / 2, inner(near) / volumes
        for name, total in zip(COSTS, totals, strict=True):
            cost = KMeans(points, points) if name == "kmeans" else Network(near.astype(np.float32), 4).cost(name)
            for factor in (1 / 8, 1 / 4, 1 / 2, 1, 2, 4):
                field = MeanField.start(cost, labels).scaled(factor)
                exact = np.tensordot(softmax(field.beta * total.sum(1)), together, 1)
                errors.append((name, factor, np.abs(field.q.T @ field.q - exact)[pairs].mean()))
    table = pd.DataFrame(errors, columns=["cost", "beta over the start's", "error"])
    print(table.groupby(["cost", "beta over the start's"])["error"].mean().unstack().round(3))


def memberships() -> None:
    claimed, right = [], []
    for case in map(mixture, range(1000, 1200)):
        result = genbits.cluster(case.first, case.second, costs=["kmeans"], max_clusters=max(case.groups, 2))
        if result.clusters == case.groups > 1:
            names = linear_sum_assignment(pd.crosstab(result.labels, case.labels), maximize=True)[1]
            claimed += result.probabilities.max(axis=1).tolist()
            right += (names[result.labels] == case.labels).tolist()
    table = pd.DataFrame({"claimed": claimed, "right": right})
    print(table.groupby(pd.cut(table["claimed"], [0, 0.7, 0.9, 0.99, 1])).agg(["mean", "size"]).round(4))


if __name__ == "__main__":
    {"published": published, "enumeration": enumeration, "memberships": memberships}[sys.argv[1]]()
