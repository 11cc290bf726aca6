"""Counts and capacities on data whose truth is known."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from clustering import blobs, block_graphs, quick, twice
from estimator_checks import check_estimator
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.datasets import load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import genbits
from genbits import CapacityClustering, InputError
from genbits.tables.objects import Objects
from genbits.tables.table import as_table


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_the_published_four_gaussians(rng):
    centres = np.repeat([[4, 4], [4, -4], [-4, 4], [-4, -4]], 200, 0)
    result = genbits.cluster(*twice(rng, centres, 5**0.5))
    assert (result.clusters, result.finest, result.best_cost) == (4, 4, "kmeans")
    assert result.capacity_bits_per_object == pytest.approx(1.5, abs=0.15)
    assert set(result.ranking.index) == {"kmeans", "pairwise", "correlation", "normalised-cut"}


def test_one_gaussian_has_a_resolution_but_no_groups(rng):
    result = genbits.cluster(*twice(rng, rng.normal(size=(500, 2)) * [3, 1], 0.1), costs="k-means")
    assert (result.clusters, set(result.labels)) == (1, {0})
    assert result.finest > 2
    assert result.capacity_bits_per_object > 1
    assert "not a count" in result.capacity_sentence


def test_pure_noise_has_neither(rng):
    result = genbits.cluster(rng.normal(size=(400, 30)) + rng.normal(0, 3, 30))
    assert (result.clusters, result.finest) == (1, 1)
    assert result.capacity_bits_per_object < 0.08


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random((600, 2)),
        lambda rng: rng.lognormal(size=(600, 3)),
        lambda rng: rng.standard_t(2, (600, 4)),
        lambda rng: rng.poisson(2, (1000, 2)),
        lambda rng: rng.random((400, 12)) < 0.3,
        lambda rng: np.where(rng.random((400, 3)) < 0.3, np.nan, rng.normal(5, 1, (400, 3))),
        lambda rng: np.ones((30, 10)),
    ],
    ids=["flat", "skewed", "heavy", "counts", "binary", "gaps", "constant"],
)
def test_a_blob_need_not_be_gaussian(rng, draw):
    assert quick(draw(rng)).clusters == 1


@pytest.mark.parametrize(("seed", "features"), [(0, 2), (1, 3), (2, 10)])
def test_100000_points_in_three_blobs(seed, features):
    points, labels = blobs(np.random.default_rng(seed), objects=100_000, features=features, gap=6)
    result = genbits.cluster(points, max_clusters=2, seed=seed)  # An n x n matrix would take 40 GB.
    assert (result.clusters, list(result.curves)) == (3, ["kmeans"])
    assert adjusted_rand_score(labels, result.labels) > 0.98


def test_hard_groups(rng):
    many, labels = blobs(rng, 20, 800, 6)
    assert adjusted_rand_score(labels, quick(many).labels) > 0.99
    assert quick(np.r_[blobs(rng)[0], [[1e4] * 10]]).clusters == 3
    assert np.bincount(quick(np.r_[rng.normal(size=(3000, 2)), rng.normal(10, 1, (15, 2))]).labels)[1] == 15
    side_by_side = rng.normal(size=(600, 2)) * [5, 0.5] + np.outer(np.arange(600) % 2, [0, 3.5])
    assert quick(side_by_side).clusters == 2
    for points, labels in (
        make_moons(800, noise=0.05, random_state=0),
        make_circles(800, noise=0.04, factor=0.5, random_state=0),
    ):
        assert adjusted_rand_score(labels, quick(points).labels) > 0.99


def test_memberships_are_near_the_true_posterior(rng):
    centres = np.array([[0, 0], [3.8, 0]])
    points = centres[np.arange(3000) % 3 // 2] + rng.normal(size=(3000, 2))
    truth = softmax(np.log([2, 1]) - cdist(points, centres) ** 2 / 2, 1)
    assert np.abs(quick(points).probabilities.to_numpy() - truth).mean() < 0.015


def test_genes_that_differ_in_level_get_the_standardised_answer_too(rng):
    level, shape = np.arange(300) % 3, np.arange(300) % 2
    genes = 8 * level[:, None] + np.outer(shape - 0.5, np.sin(np.arange(24))) + rng.normal(0, 0.25, (300, 24))
    result = quick(genes + rng.normal(0, 0.8, (300, 1)))
    assert "mean level" in str(result)
    assert adjusted_rand_score(shape, result.table["standardised_cluster"]) == 1
    assert quick(genes, scale="rows").standardised is None
    assert quick(blobs(rng)[0]).standardised is None


def test_columns_that_cannot_be_dealt(rng):
    wine = load_wine()
    result = quick(wine.data)
    assert (result.clusters, "halves of the rows" in result.method) == (3, True)
    assert adjusted_rand_score(wine.target, result.labels) > 0.8
    one_telling = np.c_[blobs(rng, 2, 300, 1)[0], rng.normal(size=(300, 11))]
    result = quick(one_telling)
    assert (result.clusters, "halves of the rows" in result.method) == (2, True)
    assert result.bits["kmeans"][2] > 0.9
    assert "hardly repeat" in " ".join(quick(one_telling, split="columns").notes)


def test_missing_cells_and_objects(rng):
    points, labels = blobs(rng, features=20)
    points[rng.random(points.shape) < 0.3] = points[5] = np.nan
    result = quick(points)
    assert (result.clusters, result.labels[5]) == (3, -1)
    assert adjusted_rand_score(np.delete(labels, 5), np.delete(result.labels, 5)) > 0.97
    assert result.bits["kmeans"][3] > 1.1


def test_two_tables_are_matched_by_name(rng):
    names = [f"g{row}" for row in range(240)]
    first, second = (pd.DataFrame(own, names, list("abcdefghij")) for own in twice(rng, blobs(rng)[0], 1))
    plain, mixed = quick(first, second), quick(first, second.iloc[::-1, ::-1].rename(str.upper).reset_index())
    assert mixed.table.equals(plain.table)
    assert mixed.bits.equals(plain.bits)
    partial = quick(first[:200], second[20:])
    assert (partial.names, partial.clusters) == (names, 3)
    assert "60 objects" in " ".join(partial.notes)
    with pytest.raises(InputError, match="Several rows are named 'g0'"):
        quick(first, second.rename({"g1": "g0"}))


def test_units_change_nothing(rng):
    pair = twice(rng, blobs(rng)[0], 2)
    plain, other = quick(*pair), quick(*(1e-20 * own + 1e-15 for own in pair))
    np.testing.assert_allclose(other.bits, plain.bits, atol=0.02)
    assert other.labels.tolist() == plain.labels.tolist()


def test_replicates_stay_whole(rng):
    """Noise that a replicate's columns share passes for structure if they are dealt apart."""
    noise = np.repeat(rng.normal(size=(200, 2)), 4, 1) + rng.normal(0, 0.1, (200, 8))
    table = pd.DataFrame(noise, columns=[f"{day}{time}" for day in "AB" for time in range(4)])
    assert quick(table).capacity_bits_per_object > 1
    named = table.set_axis([f"t{time}_rep{day}" for day in "12" for time in range(4)], axis=1)
    for data, replicates in ((table, "^[AB]"), (table, {name: name[0] for name in table}), (named, None)):
        assert quick(data, replicates=replicates).capacity_bits_per_object < 0.1


def test_a_subjects_rows_are_no_groups(rng):
    subjects = np.repeat(np.arange(12), 25)
    points = rng.normal(size=(12, 3))[subjects] + rng.normal(0, 0.05, (300, 3))
    assert (quick(points).clusters > 5, quick(points, groups=subjects).clusters) == (True, 1)


def test_graphs(rng):
    pair, labels = block_graphs(rng, 4, 400, 12, 3)
    result = genbits.cluster(*pair, max_clusters=5)
    assert (result.clusters, result.finest, "kmeans" in result.curves) == (4, 4, False)
    assert adjusted_rand_score(labels, result.labels) > 0.98
    unweighted = quick(*(nx.Graph(zip(*own.nonzero(), strict=True)) for own in pair))
    assert adjusted_rand_score(labels[list(map(int, unweighted.names))], unweighted.labels) > 0.98
    result = genbits.cluster(*block_graphs(rng, 1, 400, 8, 0)[0], max_clusters=3)
    assert (result.clusters, result.finest) == (1, 1)


@pytest.mark.parametrize(("groups", "outside"), [(30, 2), (27, 0)])
def test_many_communities(rng, groups, outside):
    pair, labels = block_graphs(rng, groups, 20 * groups, 10, outside)
    result = quick(*pair, max_clusters=2)
    assert (result.clusters, adjusted_rand_score(labels, result.labels) > 0.99) == (groups, True)


@pytest.mark.parametrize("groups", [1, 3])
@pytest.mark.parametrize(
    "similarity",
    [
        lambda points: np.exp(-cdist(points, points, "sqeuclidean") / 8),
        lambda points: 1 / (1 + cdist(points, points)),
        lambda points: -cdist(points, points),
        lambda points: kneighbors_graph(points, 10),
    ],
    ids=["gaussian", "inverse", "negated", "neighbours"],
)
def test_a_kernel_makes_no_groups_of_its_own(rng, similarity, groups):
    points = rng.normal(size=(300, 2)) + 8 * np.eye(3)[np.arange(300) % groups, :2]
    assert quick(*map(similarity, twice(rng, points, 0.1))).clusters == groups


def test_distances_are_not_taken_for_similarities(rng):
    pair = [cdist(own, own) for own in twice(rng, blobs(rng, objects=90)[0])]
    with pytest.raises(InputError, match='direction="distance"'):
        quick(*pair)
    assert quick(*pair, direction="distance").clusters == 3


@pytest.mark.parametrize("measurements", [1, 2])
def test_a_matrix_of_distances_gives_the_groups_of_its_points(rng, measurements):
    truth = np.arange(90) % 3
    points = rng.normal(np.array([[0, 0], [8, 0], [0, 8]])[truth])
    matrices = [cdist(own, own) for own in twice(rng, points, 0.01)][:measurements]
    assert adjusted_rand_score(truth, genbits.cluster(*matrices, direction="distance", max_clusters=3).labels) == 1


def test_one_matrix_of_one_blob_is_one_cluster(rng):
    points = rng.normal(size=(90, 3))
    assert genbits.cluster(cdist(points, points), direction="distance", max_clusters=3).clusters == 1
    assert genbits.cluster(np.ones((9, 9))).clusters == 1


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (np.ones((3, 9)), {}, "at least 6"),
        (np.r_[np.eye(9, 3), [[np.inf] * 3]], {}, "infinite"),
        (np.eye(9, 2), {"scale": "rows"}, "at least 3 columns"),
        (np.eye(9, 3), {"costs": ["ward"]}, "normalised-cut"),
        (np.eye(9, 3), {"replicates": "("}, "regular expression"),
        (np.eye(9, 3), {"replicates": "1"}, "No replicate is named"),
        (np.eye(40, 3), {"batch": np.arange(40) // 4}, "batches have under 10"),
        (sparse.csr_array((50, 10**9)), {}, "2,000,000 columns"),
        (np.broadcast_to(0.0, 16_000 * 15_999 // 2), {"input": "matrix"}, "15,000 vertices"),
        (np.zeros((40_000, 2)), {"costs": ["ncut"]}, "at most 30,000"),
        (np.broadcast_to(0.0, (10**6, 10**5)), {}, "limit is 250,000,000"),  # A copy would take 800 GB.
        (sparse.coo_array((10**10, 10**10)), {}, "limit is 10,000,000"),
    ],
)
def test_refusals(data, options, words):
    with pytest.raises(InputError, match=words):
        quick(data, **options)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator(rng):
    check_estimator(CapacityClustering(costs=["kmeans"], max_clusters=3))
    points, labels = blobs(rng)
    model = CapacityClustering(max_clusters=3).fit(points)
    assert (model.n_clusters_, adjusted_rand_score(labels, model.labels_)) == (3, 1)
    assert model.capacity_ == pytest.approx(np.log2(3), abs=0.1)


def test_units_are_measures_and_account_numbers_are_names(rng):
    size = rng.normal(40, 3, 60).round(1)
    frame = pd.DataFrame(
        {
            "joined": [f"2024-01-{day % 28 + 1:02} 0{day // 28}:00" for day in [0, *range(59)]],
            "Account No": rng.choice([100_000, 700_000], 60) + rng.permutation(900)[:60],
            "size": [f"{value} mm" for value in size],
        }
    )
    table = Objects.of(as_table(frame), "feature")
    assert (table.features, table.roles["Account No"]) == (["size"], "id")
    np.testing.assert_array_equal(table.values[:, 0], size)
    frame = pd.DataFrame({"probe": [f"{1000 + 7 * n}_at" for n in range(60)], "size": size})
    probes = Objects.of(as_table(frame), "feature")
    assert probes.roles == {"probe": "id", "size": "feature"}
