"""The user's own labels and algorithms."""

import numpy as np
import pandas as pd
import pytest
from clustering import blobs
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score, cohen_kappa_score, mutual_info_score

import genbits
from genbits import InputError
from genbits.spaces.partitions.repeats import repeated_shares, shared_bits


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def means(points, k):
    return KMeans(k, random_state=0).fit_predict(points)


@pytest.mark.parametrize(("rows", "columns", "k"), [(300, 2, 2), (300, 40, 3), (80, 500, 2), (20_000, 6, 8)])
def test_labels_fitted_to_one_blob_merge_into_one(rng, rows, columns, k):
    points = rng.normal(size=(rows, columns))
    result = genbits.cluster(points, labels=means(points, k))
    assert (result.clusters, result.verdicts["separate"].any()) == (1, False)
    if columns > 8:
        assert set(result.verdicts["verdict"]) == {"neither repeats nor is separate"}


def test_slices_of_a_gradient_repeat_but_are_not_separate(rng):
    points = rng.uniform(0, 6, (400, 1)) + rng.normal(size=(400, 20))
    result = genbits.cluster(points, labels=means(points, 2))
    assert set(result.verdicts["verdict"]) == {"repeats, but is not separate"}
    assert result.answer.endswith("none is separate. 2 of them repeat, but are not separate.")


def test_too_many_clusters_merge_into_the_groups(rng):
    points, truth = blobs(rng, 4, 600, 12, 10)
    result = genbits.cluster(points, labels=means(points, 7))
    assert adjusted_rand_score(truth, result.labels) == 1
    verdicts = result.verdicts
    assert (verdicts["repeats"] > 0.5).tolist() == verdicts["separate"].tolist()
    assert genbits.cluster(points, labels=rng.integers(4, size=600)).clusters == 1


def test_rings_are_separate_and_their_arcs_are_not():
    points, truth = make_circles(800, noise=0.04, factor=0.4, random_state=0)
    for labels in (truth, 2 * truth + (points[:, 0] > 0)):
        assert adjusted_rand_score(truth, genbits.cluster(points, labels=labels).labels) == 1


def test_names_markers_and_objects_in_no_cluster(rng):
    table = pd.DataFrame(rng.normal(size=(200, 4)), [f"r{row}" for row in range(200)], list("abcd"))
    table.iloc[:50, 2] += 9
    kinds = pd.Series(["high"] * 50 + ["low"] * 148 + [None, "-1"], table.index)
    result = genbits.cluster(table.assign(kind=kinds), labels="kind")
    assert result.verdicts[["cluster", "objects", "group"]].to_numpy().tolist() == [["high", 50, 1], ["low", 148, 0]]
    assert result.labels[-2:].tolist() == [-1, -1]
    difference = (table["c"][:50].mean() - table["c"][50:].mean()) / table["c"].std(ddof=0)
    assert result.markers[0][0] == {"name": "c", "difference": pytest.approx(difference, abs=0.002)}
    assert genbits.cluster(table, labels=kinds[::-1]).table.equals(result.table)


def test_the_measures_of_agreement_are_the_usual_ones(rng):
    labels = rng.integers(3, size=20_000)
    first, second = (np.where(rng.random(20_000) < 0.2, rng.integers(3, size=20_000), labels) for _ in range(2))
    bits = mutual_info_score(first, second) / np.log(2)
    assert shared_bits(first, (second + 1) % 3) == pytest.approx(bits, abs=0.002)
    kappas = [cohen_kappa_score(first == own, second == own) for own in range(3)]
    assert repeated_shares(labels, first, (second + 1) % 3, 3) == pytest.approx(kappas)


def test_a_grid_recommends_the_true_count_from_three_runs_a_setting(rng):
    (points, truth), runs = blobs(rng, 4, 400, 12, 10), []

    def algorithm(data, k):
        runs.append(data.shape)
        return KMeans(k, n_init=3, random_state=0).fit_predict(data)

    result = genbits.cluster(points, algorithm=algorithm, grid=range(2, 8))
    assert (result.recommended.parameters, adjusted_rand_score(truth, result.labels)) == ({"k": 4}, 1)
    assert runs == [(400, 12), (400, 6), (400, 6)] * 6
    settings = result.settings.set_index("clusters")
    assert (settings["bits"][4], min(settings["stability"][4])) == pytest.approx((2, 1), abs=0.15)
    assert min(settings["stability"][7]) < 0.5


def test_algorithms_are_compared_in_one_call():
    points, truth = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    grid = {"n_clusters": [2, 4], "eps": [0.001, 0.25, 2]}
    result = genbits.cluster(points, algorithm=[KMeans, DBSCAN()], grid=grid)
    assert "DBSCAN(eps=0.25), the best of 5 settings" in result.answer
    assert adjusted_rand_score(truth, result.labels) == 1
    assert result.plot().get_ylabel() == "eps"
    named = genbits.cluster(points, algorithm={"mine": "dbscan"}, grid={"mine": {"eps": 0.001}})
    assert (named.clusters, set(named.labels), named.to_dict()["verdicts"]) == (1, {-1}, [])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"labels": [0, 1]}, "400 objects but 2 labels"),
        ({"labels": range(400)}, "from 1 to 300 clusters"),
        ({"labels": {"x": 1}}, "name none"),
        ({"labels": [0] * 400, "algorithm": KMeans()}, "does not apply"),
        ({"grid": {"k": [2]}}, "needs an"),
        ({"algorithm": KMeans(), "grid": {"k": [2]}}, "no known parameter"),
        ({"algorithm": KMeans(), "grid": [2, 3]}, "which parameter"),
        ({"algorithm": "KMeans", "grid": {"n_clusters": ["two"]}}, "n_clusters"),
        ({"algorithm": "leiden"}, "HDBSCAN"),
        ({"algorithm": lambda data: [0]}, "one label for each"),
    ],
)
def test_refusals(rng, options, words):
    with pytest.raises(InputError, match=words):
        genbits.cluster(rng.normal(size=(400, 2)), **options)


def test_the_command(cli, rng):
    points, truth = blobs(rng, objects=120)
    table = pd.DataFrame(points, [f"r{row}" for row in range(120)]).add_prefix("x").rename_axis("name")
    table.assign(mine=np.arange(120) % 6).to_csv("a.csv")
    table.to_csv("bare.csv")
    pd.Series(np.arange(120) % 6, table.index, name="mine")[::-1].to_csv("notes.csv")
    found = cli("cluster a.csv --labels mine --out out.csv --json").json
    assert (found["clusters"], len(found["verdicts"]), found["labels"]) == (3, 6, truth.tolist())
    assert pd.read_csv("out.csv")["given"].tolist() == [row % 6 for row in range(120)]
    assert cli("cluster bare.csv --annotations notes.csv --labels mine --json").json["verdicts"] == found["verdicts"]
    assert "KMeans(n_clusters=3), the best" in cli("cluster bare.csv --algorithm kmeans --grid n_clusters=2,3,5").out
    cli("cluster a.csv --labels theirs").assert_refused("'theirs'")


def test_a_few_wrong_labels_do_not_join_two_separate_groups():
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    points = np.r_[rng.normal(truth[:, None] * [12, 0]), np.linspace([0, 1.5], [12, 1.5], 12)]
    labels = np.r_[truth, np.arange(12) >= 6]
    labels[:6] = 1 - labels[:6]
    assert genbits.cluster(points, labels=labels, scale="none").clusters == 2
