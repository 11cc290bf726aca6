import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

import genbits


def quick(*data, **options):
    is_table = isinstance(data[0], np.ndarray | pd.DataFrame) and data[0].shape[0] != data[0].shape[-1]
    return genbits.cluster(*data, **{"max_clusters": 4, "costs": ["kmeans" if is_table else "pairwise"]} | options)


def blobs(rng, groups=3, objects=240, features=10, gap=9):
    centres, labels = rng.normal(size=(groups, features)), np.arange(objects) % groups
    centres *= gap / (cdist(centres, centres) + 1e9 * np.eye(groups)).min()
    return centres[labels] + rng.normal(size=(objects, features)), labels


def twice(rng, points, noise=0.2):
    return [points + noise * rng.normal(size=points.shape) for _ in range(2)]


def block_graphs(rng, groups, nodes, inside, outside):
    labels = np.arange(nodes) % groups
    chances = np.where(labels[:, None] == labels, inside * groups, outside) / nodes
    return [sparse.csr_array(np.triu(rng.random(chances.shape) < chances, 1) * 1.0) for _ in range(2)], labels


def counts(rng, types, cells=400, genes=300, change=1.5):
    """Negative binomial, in cells of unequal depth. Each type changes a fifth of the genes."""
    rates = np.exp(rng.normal(0, 1, genes) + rng.normal(0, change, (types, genes)) * (rng.random((types, genes)) < 0.2))
    labels = np.arange(cells) % types
    means = rates[labels] * rng.lognormal(0, 0.4, (cells, 1))
    return sparse.csr_matrix(rng.poisson(rng.gamma(2, means / 2))), labels
