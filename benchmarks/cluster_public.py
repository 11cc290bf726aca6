"""How well `cluster` finds known groups, and how often it splits what is one.

Usage: python benchmarks/cluster_public.py sets FOLDER | blobs | graphs FOLDER | merges FOLDER

FOLDER holds clusters/labelled_sets.npz, graphs/ and cells/. Seeds below 1,000 served for development.
"""

import hashlib
import sys
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from cluster_simulations import blobs, cells, lfr, random_graph
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import kneighbors_graph

import genbits

KNOWN = {"fcps-chainlink", "omics-khan", "sipu-spiral", "sipu-s4", "wut-windows", "uci-wdbc", "uci-wine"}
"""Their results were known before the design began, so they could not be set aside."""


def found(data: Any, cost: str = "kmeans") -> genbits.ClusterResult:
    """The groups do not depend on the scan of capacities, which is cut short."""
    return genbits.cluster(data, costs=[cost], max_clusters=2)


def by_silhouette(x: np.ndarray) -> np.ndarray:
    tries = (KMeans(k, random_state=0).fit_predict(x) for k in range(2, 21))
    return max(tries, key=lambda own: silhouette_score(x, own, sample_size=600, random_state=0))


def sets(folder: str) -> None:
    """The index is against the nearest of a set's reference labellings, without its noise points."""
    stored = np.load(Path(folder) / "clusters/labelled_sets.npz")
    names = sorted({key.split("/")[0] for key in stored})
    aside = sorted(set(names) - KNOWN, key=lambda name: hashlib.sha256(name.encode()).hexdigest())[: len(names) // 3]
    rows = {}
    for name in names:
        x, references = stored[f"{name}/x"], stored[f"{name}/labels"]
        methods = {
            "genbits": found(x).labels,
            "k-means": by_silhouette(x),
            "k-means, standardised": by_silhouette((x - x.mean(0)) / x.std(0).clip(1e-9)),
            "HDBSCAN": HDBSCAN(min_cluster_size=15, copy=True).fit_predict(x),
        }
        rows[name] = {
            method: max(adjusted_rand_score(own[own > 0], labels[own > 0]) for own in references)
            for method, labels in methods.items()
        } | {"count": (count := methods["genbits"].max() + 1), "right count": count in references.max(1)}
    table = pd.DataFrame(rows).T.astype(float).assign(aside=np.isin(names, aside))
    print(table.round(2).to_string(), table.groupby("aside").mean().round(3), table.mean().round(3), sep="\n")


def single_blobs(cases: str = "60") -> None:
    seeds = range(1000, 1000 + int(cases))
    split = pd.DataFrame([{kind: found(x).clusters > 1 for kind, x in blobs(seed).items()} for seed in seeds])
    print(f"Blobs that were split, of {len(split)} of each kind", split.sum(), sep="\n")


def louvain(graph: nx.Graph, seed: int = 0, resolution: float = 1) -> list[int]:
    communities = nx.community.louvain_communities(graph, seed=seed, resolution=resolution)
    labels = {node: label for label, own in enumerate(communities) for node in own}
    return [labels[node] for node in graph]


def graphs(folder: str) -> None:
    cases = {f"LFR, mixing {mixing}": lfr(1000, mixing) for mixing in (0.1, 0.2, 0.3, 0.4, 0.5)}
    for name in ("college_football", "email"):
        graph = nx.from_pandas_edgelist(pd.read_csv(Path(folder) / f"graphs/{name}_edges.csv"))
        known = pd.read_csv(Path(folder) / f"graphs/{name}_communities.csv", index_col=0)["community"]
        cases[name] = graph, known[list(graph)].tolist()
    for name, (graph, truth) in cases.items():
        result = found(graph, "normalised-cut")
        theirs = np.mean([adjusted_rand_score(truth, louvain(graph, seed)) for seed in range(3)])
        print(f"{name}: {adjusted_rand_score(truth, result.labels):.2f} with {result.clusters}; Louvain {theirs:.2f}")
    split = sum(found(random_graph(seed, seed % 2 == 1), "normalised-cut").clusters > 1 for seed in range(1000, 1060))
    print(f"Random graphs that were split: {split} of 60")


def too_many(counts: Any, clusters: int) -> dict[str, np.ndarray]:
    """k-means, and Louvain at the lowest resolution that gives as many, on the usual components."""
    points = genbits.cluster(counts, labels=np.zeros(counts.shape[0]), split="rows").problem.profiles.to_numpy()
    graph = nx.from_scipy_sparse_array(kneighbors_graph(points, 15))
    tries = (np.array(louvain(graph, 0, resolution)) for resolution in 1.5 ** np.arange(9))
    return {
        "k-means": KMeans(clusters, random_state=0).fit_predict(points),
        "Louvain": next(labels for labels in tries if labels.max() + 1 >= clusters),
    }


def merges(folder: str) -> None:
    stored = {name: np.load(Path(folder) / f"cells/{name}.npz") for name in ("zeisel", "five_lines")}
    cases = {name: (own["counts"], own["kind"]) for name, own in stored.items()}
    cases |= {f"{types} simulated types": cells(1000 + types, types) for types in (2, 3, 5, 8)}
    for name, (counts, truth) in cases.items():
        for method, labels in too_many(counts, 2 * len(set(truth))).items():
            result = genbits.cluster(counts, labels=labels)
            types = pd.crosstab(result.given_labels, truth).idxmax(axis=1)
            joined = (types.groupby(result.verdicts["group"]).nunique() > 1).sum()
            index = adjusted_rand_score(truth, result.labels)
            print(f"{name}, {method}: {labels.max() + 1} to {result.clusters}, index {index:.2f}, {joined} join types")
    runs = [
        genbits.cluster(counts, labels=labels).clusters
        for seed in range(1000, 1030)
        for counts in [cells(seed, 1, 300 + 40 * (seed - 1000), 600)[0]]
        for labels in too_many(counts, 2 + seed % 7).values()
    ]
    print(f"One population merged to one cluster in {runs.count(1)} of {len(runs)} runs")


if __name__ == "__main__":
    {"sets": sets, "blobs": single_blobs, "graphs": graphs, "merges": merges}[sys.argv[1]](*sys.argv[2:])
