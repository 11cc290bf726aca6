"""`spanning_tree` beside shuffled data, with items keyed in reverse, repeated subjects and many instances."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.spatial.distance import pdist, squareform

from genbits import InputError, spanning_tree
from genbits.spaces.trees.calibration import lead_kept
from genbits.spaces.trees.chance import instances_agree, outdoes
from genbits.spaces.trees.columns import Columns
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance


def quick(*data, **options):
    return spanning_tree(*data, algorithms=["gibbs"], **options)


def probabilities(result):
    return {frozenset((edge.source, edge.target)): edge.probability for edge in result.edges.itertuples()}


def tree_of(result):
    return {frozenset((edge.source, edge.target)) for edge in result.tree.itertuples()}


NOISES = {
    "3 vertices": lambda rng: quick(*rng.normal(size=(2, 3)), direction="cost"),
    "4 vertices": lambda rng: quick(*rng.random((2, 6)), direction="cost"),
    "random walks": lambda rng: quick(rng.normal(size=(60, 4)).cumsum(0), deals=1),
}


@pytest.mark.parametrize("noise", NOISES)
def test_pure_noise_seldom_shows_a_sure_edge_and_says_so(noise):
    rng = np.random.default_rng(0)
    results = [NOISES[noise](rng) for _ in range(100)]
    assert sum(result.edges["probability"].max() >= 0.9 for result in results) <= 5
    assert sum(result.answer.startswith("Nothing is real") for result in results) >= 95
    unreal = next(result for result in results if not result.is_real)
    assert unreal.edges["probability"].tolist() == pytest.approx([2 / len(unreal.vertices)] * len(unreal.edges))


def test_distances_between_random_points_share_noise_but_nothing_real():
    rng = np.random.default_rng(0)
    pairs = ([pdist(rng.normal(size=(12, 30))) for _ in range(2)] for _ in range(200))
    assert sum(instances_agree(Graph(12), tuple(pair), pair, rng) for pair in pairs) <= 10


@pytest.mark.parametrize("kind", ["smooth", "grouped", "sparse", "missing"])
def test_columns_that_correlate_more_by_luck_are_still_unrelated(kind):
    rng, groups, alarms = np.random.default_rng(0), np.arange(80) // 8 if kind == "grouped" else None, 0
    for _ in range(60):
        white = rng.normal(size=(80, 12))
        values = {
            "smooth": lfilter([1], [1, -0.7], white, axis=0),
            "grouped": white + 2 * white[:10].repeat(8, 0),
            "sparse": 1.0 * (white > 1.5),
            "missing": np.where((np.arange(80)[:, None] > 15) & (np.arange(12) < 6), np.nan, white),
        }[kind]
        alarms += Columns.of(values, "spearman", groups).are_related(rng)
    assert alarms <= 3


def test_the_shuffle_test_has_its_level():
    rng = np.random.default_rng(0)
    passed = [outdoes(rng.random(1), lambda: rng.random(1), 0.1, 39) for _ in range(1000)]
    assert np.mean(passed) == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize(("vertices", "good"), [(3, [0]), (60, [0]), (20, range(19))], ids=["small", "lone", "star"])
def test_little_structure_is_enough_if_it_is_clear(vertices, good):
    rng, truth = np.random.default_rng(0), np.zeros(math.comb(vertices, 2))
    truth[list(good)] = -30 if vertices == 3 else -6
    assert quick(*truth + rng.normal(size=(2, len(truth))), direction="cost").is_real


def test_one_pair_among_many_columns_is_found():
    values = np.random.default_rng(0).normal(size=(150, 60))
    values[:, 1] += values[:, 0]
    found = probabilities(quick(values, deals=2))
    assert found.pop(frozenset("01")) > 0.9 > max(found.values())


def test_influence_gives_the_noise_of_fresh_samples():
    rng, ends = np.random.default_rng(0), Graph(3).ends()
    mixing = np.linalg.cholesky([[1, 0.8, 0.4], [0.8, 1, 0.5], [0.4, 0.5, 1]]).T
    fresh = np.cov(
        [Columns.of(rng.normal(size=(200, 3)) @ mixing, "pearson").costs(False) for _ in range(1500)], rowvar=False
    )
    moves = [Columns.of(rng.normal(size=(200, 3)) @ mixing, "pearson").influence(*ends) for _ in range(50)]
    np.testing.assert_allclose(200 * np.mean([own.T @ own for own in moves], 0), 200 * fresh, atol=0.12)


def test_leads_are_kept_as_far_as_they_are_real():
    rng, graph = np.random.default_rng(0), Graph(60)
    planted = -4.0 * np.isin(np.arange(graph.edges), Instance(graph, rng.random(graph.edges)).tree)

    def kept(truth):
        return lead_kept([[Instance(graph, truth + rng.normal(size=graph.edges)) for _ in range(2)] for _ in range(6)])

    assert kept(0) == pytest.approx(0, abs=0.3)
    assert kept(rng.uniform(0, 400, graph.edges)) == pytest.approx(1, abs=0.35)
    assert kept(planted) > 1.5


def test_claims_from_100_rows_come_true():
    rng, claims = np.random.default_rng(0), []
    for _ in range(40):
        loadings = np.c_[rng.uniform(0.3, 0.6, 30), np.eye(4)[np.arange(30) % 4] * rng.uniform(0.3, 0.7, (30, 1))]
        truth = np.where(np.eye(30), 1, loadings @ loadings.T)
        tree = Instance(Graph(30), -squareform(truth, checks=False)).tree
        real = {frozenset(map(str, ends)) for ends in zip(*Graph(30).ends(tree), strict=True)}
        found = probabilities(quick(rng.multivariate_normal(np.zeros(30), truth, 100), deals=4))
        claims += [(p, edge in real) for edge, p in found.items()]
    means = pd.DataFrame(claims).groupby(lambda row: int(2.999 * claims[row][0])).mean()
    assert (means[0] - means[1]).abs().max() < 0.1


def test_draws_follow_the_probabilities():
    rng = np.random.default_rng(0)
    result = quick(rng.normal(size=(50, 5)) + rng.normal(size=(50, 1)) * np.linspace(0.5, 2, 5))
    drawn = pd.Series([frozenset(edge) for tree in result.sample(1500) for edge in tree]).value_counts() / 1500
    assert max(abs(drawn.get(edge, 0) - p) for edge, p in probabilities(result).items()) < 0.05


def questionnaire():
    """Two traits of four items each, rated from 1 to 5."""
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(400, 2)).repeat(4, 1) + 0.5 * rng.normal(size=(400, 1))
    items = (3 + traits + 0.8 * rng.normal(size=(400, 8))).round().clip(1, 5)
    return pd.DataFrame(items, columns=[f"{trait}{item}" for trait in "AN" for item in range(1, 5)])


def test_an_item_keyed_in_reverse_keeps_its_ties():
    plain = quick(questionnaire())
    keyed = questionnaire().assign(A1=lambda items: 6 - items["A1"])
    result = quick(keyed)
    assert probabilities(result) == pytest.approx(probabilities(plain), abs=0.02)
    assert (result.edges["sign"] < 0).tolist() == ["A1" in edge for edge in probabilities(result)]
    assert "keyed in reverse" in result.notes[0]
    assert plain.notes == quick(keyed, absolute=False).notes == ()
    assert tree_of(quick(keyed, absolute=False)) != tree_of(plain)


def test_measurements_keep_their_signs_and_a_lost_tie_is_named():
    table = questionnaire().assign(A1=lambda items: -items["A1"]) + np.random.default_rng(1).normal(0, 0.1, (400, 8))
    result = quick(table)
    assert tree_of(result) == tree_of(quick(table, absolute=False))
    assert "negative links: 'A1' and 'A" in result.notes[0]


def test_the_big_five(shared):
    assert frozenset(("A1", "A2")) in tree_of(quick(pd.read_csv(shared("data/graphs/bfi.csv")), deals=2))


@pytest.mark.parametrize("spell", ["m{}".format, int])
def test_repeated_subjects_are_found_and_stay_whole(spell):
    rng = np.random.default_rng(0)
    mouse = rng.permutation(np.arange(400) % 20)
    table = pd.DataFrame(rng.normal(size=(20, 8))[mouse] + rng.normal(0, 0.3, (400, 8)), columns=[*"abcdefgh"])
    table["cage"] = list(map(spell, mouse))
    result = quick(table)
    assert result.answer.startswith("Nothing is real")
    assert "the 20 values of 'cage'" in result.answer
    assert (result.vertices, result.roles["cage"]) == ([*"abcdefgh"], "group")
    assert quick(table, groups="none").is_real


def scans(count, vertices=8, noise=1.0):
    rng = np.random.default_rng(0)
    truth = rng.uniform(10, 14, math.comb(vertices, 2))
    return truth, truth + rng.normal(0, noise, (count, len(truth)))


@pytest.mark.parametrize("count", [3, 42])
def test_every_form_of_many_instances_agrees(count):
    costs, (u, v) = scans(count)[1], Graph(8).ends()
    squares, expected = np.array([squareform(own) for own in costs]), quick(*costs, direction="cost", deals=2)
    wide = pd.DataFrame(costs.T).add_prefix("scan").assign(source=u, target=v)
    long = wide.melt(["source", "target"], var_name="scan")
    forms = [(squares, None), (squares.T, None), (list(squares), None), (wide, None), (long, "scan")]
    for form, groups in forms:
        result = quick(form, direction="cost", groups=groups, deals=2)
        assert probabilities(result) == pytest.approx(probabilities(expected))
    assert tree_of(expected) == tree_of(quick(*[costs.mean(0)] * 2, direction="cost"))


def test_more_instances_make_surer_edges_and_copies_of_one_subject_do_not():
    costs = scans(42)[1]
    few, many = (quick(*some, direction="cost") for some in (costs[:3], costs))
    assert many.tree["probability"].sum() > few.tree["probability"].sum() + 0.5
    copied = quick(*costs[:3].repeat(5, 0), direction="cost", groups=np.arange(15) // 5)
    assert probabilities(copied) == pytest.approx(probabilities(few))


def test_many_tables_are_matched_by_name():
    tables = [questionnaire()[start::10] for start in range(10)]
    mixed = [table.iloc[:, np.random.default_rng(seed).permutation(8)] for seed, table in enumerate(tables)]
    assert probabilities(quick(mixed, deals=2)) == pytest.approx(probabilities(quick(*tables, deals=2)), abs=1e-6)


def test_columns_of_different_quantities_are_no_instances():
    edges = pd.DataFrame(
        {"source": [*"aab"], "target": [*"bcc"], "km": [1, 2, 3], "hours": [2, 3, 5], "toll": [3, 1, 2]}
    )
    with pytest.raises(InputError, match="may not all measure one weight"):
        spanning_tree(edges, direction="cost")
