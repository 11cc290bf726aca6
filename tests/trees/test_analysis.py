"""`spanning_tree` on hard inputs, and on every kind of input."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from memory import at_most_megabytes
from scipy import sparse, stats
from scipy.spatial.distance import squareform

from genbits import InputError, spanning_tree
from genbits.spaces.trees import gibbs
from genbits.spaces.trees.columns import Columns
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance


def edge_list(*rows, weights=("cost", "cost again")):
    return pd.DataFrame([(*ends, *(costs * 2)[:2]) for ends, *costs in rows], columns=["source", "target", *weights])


def probabilities(result):
    return {frozenset((edge.source, edge.target)): edge.probability for edge in result.edges.itertuples()}


def capacities(result):
    return {name: curve.capacity_bits for name, curve in result.curves.items()}


def tree_of(result):
    return {frozenset((edge.source, edge.target)) for edge in result.tree.itertuples()}


def noisy_costs(vertices=12, seed=0):
    rng, edges = np.random.default_rng(seed), Graph(vertices).edges
    return rng.random(edges) + rng.normal(0, 0.03, (2, edges))


def chain(rows=400, vertices=8, seed=0):
    """Each column follows the one before, so the true tree is a path."""
    values = np.random.default_rng(seed).normal(size=(rows, vertices))
    for column in range(1, vertices):
        values[:, column] = 0.7 * values[:, column - 1] + 0.7 * values[:, column]
    return pd.DataFrame(values, columns=list("abcdefghij"[:vertices]))


PATH = {frozenset(pair) for pair in itertools.pairwise("abcdefgh")}


def test_a_cost_of_zero_is_an_edge():
    result = spanning_tree(edge_list(("ab", 0), ("ac", 1), ("bc", 1)))
    assert probabilities(result) == pytest.approx({frozenset("ab"): 1, frozenset("ac"): 0.5, frozenset("bc"): 0.5})
    assert capacities(result)["kruskal"] == capacities(result)["reverse-delete"] == pytest.approx(np.log2(3 / 2))
    assert capacities(result)["gibbs"] == pytest.approx(np.log2(3 / 2))


@pytest.mark.parametrize("change", [lambda c: c * 1e-8, lambda c: c - 1000, lambda c: c * 1e30])
@pytest.mark.parametrize("vertices", [12, 60])
def test_units_change_nothing(change, vertices):
    plain, changed = (
        spanning_tree(*costs, direction="cost") for costs in (noisy_costs(vertices), change(noisy_costs(vertices)))
    )
    assert capacities(changed) == pytest.approx(capacities(plain), abs=1e-6)
    assert probabilities(changed) == pytest.approx(probabilities(plain), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_equal_weights_earn_nothing(seed):
    result = spanning_tree(
        edge_list(*((pair, 5) for pair in itertools.combinations("abcd", 2))).sample(6, random_state=seed)
    )
    assert list(capacities(result).values()) == pytest.approx([0] * 4, abs=1e-9)
    assert list(probabilities(result).values()) == pytest.approx([0.5] * 6)
    assert result.ceiling_bits == pytest.approx(4)


@pytest.mark.parametrize("vertices", [1, 2])
def test_one_or_two_vertices_have_no_bits(vertices):
    matrix = np.ones((vertices, vertices)) - np.eye(vertices)
    for result in (spanning_tree(matrix, 2 * matrix, direction="cost"), spanning_tree(chain(vertices=vertices))):
        assert (result.ceiling_bits, *capacities(result).values()) == (0,) * 5
        assert list(probabilities(result).values()) == [1] * (vertices - 1)


def test_two_triangles_give_a_forest_and_are_named():
    result = spanning_tree(edge_list(("ab", 1), ("bc", 2), ("ac", 3), ("xy", 1), ("yz", 2), ("xz", 3)))
    assert tree_of(result) == set(map(frozenset, ["ab", "bc", "xy", "yz"]))
    assert (result.ceiling_bits, *capacities(result).values()) == pytest.approx([np.log2(9)] * 5)
    assert "2 separate parts, those of 'a', 'x'" in result.notes[-1]


def test_a_vertex_of_one_instance_is_named_and_the_shared_ones_get_their_own_result():
    result = spanning_tree(chain(), chain(seed=1).drop(columns="h").iloc[:, ::-1].rename(columns=str.upper))
    assert "Only the first measurement has 'h'" in result.notes[0]
    assert tree_of(result) == PATH
    assert capacities(result.shared) == pytest.approx(
        capacities(spanning_tree(chain().iloc[:, :7], chain(seed=1).iloc[:, :7]))
    )


def test_many_vertices_and_almost_no_noise():
    costs = 1e3 * np.random.default_rng(0).random(Graph(150).edges)
    result = spanning_tree(costs, costs + 1e-9, direction="cost")
    assert list(capacities(result).values()) == pytest.approx([result.ceiling_bits] * 4)
    assert result.tree["probability"].tolist() == pytest.approx([1] * 149)
    assert set(map(frozenset, result.sample()[0])) == tree_of(result)


def test_every_form_of_the_same_weights_agrees():
    costs, (u, v) = noisy_costs(), Graph(12).ends()
    expected, names = spanning_tree(*costs, direction="cost"), list(map(str, range(12)))
    shuffled = np.random.default_rng(0).permutation(names)
    frames = [pd.DataFrame(squareform(own), names, names) for own in costs]
    forms = [
        [squareform(own) for own in costs],
        [np.tril(squareform(costs[0])), np.triu(squareform(costs[1]))],
        [frames[0], frames[1].loc[shuffled, shuffled[::-1]]],
        [frame.reset_index() for frame in frames],
        [sparse.csr_array(squareform(own)) for own in costs],
        [nx.from_numpy_array(squareform(own)) for own in costs],
        [pd.DataFrame({"From": v, "To": u, "a": costs[0], "b": costs[1]}).sample(frac=1, random_state=0)],
        [pd.DataFrame({"source": u, "target": v, "w": costs[0]}), squareform(costs[1])],
    ]
    for form in forms:
        result = spanning_tree(*form, direction="cost")
        assert capacities(result) == pytest.approx(capacities(expected))
        assert probabilities(result) == pytest.approx(probabilities(expected))
    assert probabilities(spanning_tree(*-costs, direction="similarity")) == pytest.approx(probabilities(expected))
    mean = nx.minimum_spanning_tree(nx.from_numpy_array(squareform(costs.mean(0))))
    assert tree_of(expected) == {frozenset(map(str, edge)) for edge in mean.edges}


def test_the_strongest_contacts_form_the_tree_and_zero_is_no_contact():
    contacts = edge_list(("ab", 900, 800), ("bc", 500, 0), ("ac", 20, 40), ("cd", 60, 60), ("ad", 0, 0), weights="xy")
    result = spanning_tree(contacts, direction="similarity")
    assert tree_of(result) == set(map(frozenset, ["ab", "bc", "cd"]))
    assert result.ceiling_bits == pytest.approx(np.log2(3))
    assert result.tree.set_index(["source", "target"])["weight"]["b", "c"] == 250


def test_a_rival_is_the_likeliest_edge_across_the_cut():
    result = spanning_tree(*noisy_costs(30), direction="cost")
    others = result.edges[~result.edges["in_tree"]]
    for edge in result.tree.itertuples():
        rest = nx.from_pandas_edgelist(result.tree)
        rest.remove_edge(edge.source, edge.target)
        side = nx.node_connected_component(rest, edge.source)
        across = others[others["source"].isin(side) != others["target"].isin(side)]
        np.testing.assert_equal(edge.rival_probability, across["probability"].max())


@pytest.mark.parametrize("algorithm", ["prim", "kruskal", "reverse-delete"])
def test_the_set_at_the_best_step(algorithm):
    trees = spanning_tree(*noisy_costs(), direction="cost").approximate_trees(algorithm)
    assert 0 < trees.size_bits[0] < 10 * np.log2(12)
    assert trees.edges["frequency"].sum() == pytest.approx(11, abs=0.01)
    assert nx.is_tree(nx.Graph(trees.sample()[0]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([squareform(noisy_costs()[0])], "says nothing about its noise"),
        ([edge_list(("ab", 1), ("bc", 2)).iloc[:, :3]], "says nothing about its noise"),
        (list(noisy_costs()), 'direction="cost" if small'),
        ([edge_list(("ab", 1), ("ba", 2))], "two different weights"),
        ([edge_list(("ab", 1), ("bc", -np.inf))], "infinitely good"),
        ([np.arange(16.0).reshape(4, 4) * (1 - np.eye(4))] * 2, "not symmetric"),
        ([chain(), chain().rename(columns=lambda name: name * 3)], "no vertex in common"),
        ([chain(rows=5)], "at least 8"),
        ([pd.DataFrame([(1, 2, 5, 6), (2, 3, 1, 2), (1, 3, 4, 4)], columns=list("ijab"))], "ends of edges"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(InputError, match=cause):
        spanning_tree(*data)


@pytest.mark.parametrize(
    ("data", "options", "limit"),
    [
        ([np.arange(200_000.0).reshape(10, -1)], {}, "15,000 vertices"),
        ([np.broadcast_to(1.0, (10**6, 10**6))] * 2, {"direction": "cost"}, "15,000 vertices"),
        ([sparse.coo_array(([1.0], ([0], [1])), (10**9, 10**9))] * 2, {"direction": "cost"}, "2,000,000 vertices"),
        ([np.random.default_rng(0).normal(size=(10, 700))], {"deals": 1000}, "from 1 to 817"),
    ],
)
def test_input_past_a_limit_is_refused_before_memory_is_taken(data, options, limit):
    with at_most_megabytes(50), pytest.raises(InputError, match=limit):
        spanning_tree(*data, **options)


@pytest.mark.parametrize("method", ["spearman", "pearson"])
def test_correlations_match_scipy(method):
    values = chain().to_numpy().round(1)
    expected = stats.spearmanr(values).statistic if method == "spearman" else np.corrcoef(values.T)
    np.testing.assert_allclose(np.tanh(-Columns.of(values, method).costs(False)), squareform(expected, checks=False))


def test_a_negative_correlation_is_an_edge_only_with_absolute():
    flipped = chain().assign(d=lambda frame: -frame["d"])
    assert tree_of(spanning_tree(flipped, absolute=True)) == PATH != tree_of(spanning_tree(flipped))


def test_odd_columns_work_or_are_named():
    table = chain().assign(flat=3.0, once=np.arange(400) == 7, town="Ely", time=np.arange(400) // 10, replicate=1)
    table.loc[::9, "c"] = np.nan
    result = spanning_tree(table)
    assert result.vertices == [*"abcdefgh", "once"]
    assert tree_of(result) > PATH
    assert "'time', 'replicate'" in result.notes[0]
    assert "'flat'" in result.notes[1]
    assert probabilities(result)[frozenset("ab")] > 0.99


def test_43_rows_of_37_columns_of_noise_claim_little():
    result = spanning_tree(np.random.default_rng(0).normal(size=(43, 37)))
    assert capacities(result)["gibbs"] < 0.02 * result.ceiling_bits
    assert result.edges["probability"].max() < 0.5


def test_prices_become_changes_and_a_split_makes_no_edge():
    prices = 50 * np.exp(0.01 * chain().cumsum())
    prices.loc[200:, ["a", "h"]] /= 2
    result = spanning_tree(prices)
    assert "turned into changes" in result.notes[0]
    assert tree_of(result) == PATH
    assert frozenset("ah") in tree_of(spanning_tree(prices, correlation="pearson"))
    assert spanning_tree(chain()).notes == ()


def test_neither_memory_nor_repeated_subjects_pass_for_signal():
    rng = np.random.default_rng(0)
    smooth = pd.DataFrame(rng.normal(size=(600, 20))).rolling(10).mean().dropna()
    assert capacities(spanning_tree(smooth))["gibbs"] < 4
    subjects = rng.permutation(np.arange(600) % 30)
    repeated = rng.normal(size=(30, 20))[subjects] + rng.normal(0, 0.1, (600, 20))
    assert (
        capacities(spanning_tree(repeated, groups=subjects))["gibbs"]
        < 4
        < 30
        < capacities(spanning_tree(repeated))["gibbs"]
    )


@pytest.mark.parametrize(("planted", "noise"), [(True, 40), (False, 3)])
def test_claimed_probabilities_come_true(planted, noise):
    rng, graph, claims = np.random.default_rng(1), Graph(40), []
    for _ in range(40):
        truth = rng.normal(100, 10, graph.edges)
        truth[Instance(graph, rng.random(graph.edges)).tree] -= 100 * planted
        true_tree = {frozenset(map(str, ends)) for ends in zip(*graph.ends(Instance(graph, truth).tree), strict=True)}
        result = spanning_tree(*truth + rng.normal(0, noise, (2, graph.edges)), direction="cost", algorithms=["gibbs"])
        claims += [(p, edge in true_tree) for edge, p in probabilities(result).items()]
    means = pd.DataFrame(claims).groupby(lambda row: int(3.999 * claims[row][0])).mean()
    assert (means[0] - means[1]).abs().max() < 0.1


def test_luck_in_pure_noise_is_not_taken_for_a_gap():
    pairs = np.random.default_rng(0).normal(size=(30, 2, Graph(40).edges))
    results = [spanning_tree(*pair, direction="cost", algorithms=["gibbs"]) for pair in pairs]
    assert all(result.beta <= 1.6 * result.curves["gibbs"].resolution for result in results)


def test_past_the_gibbs_limit_probabilities_come_from_noisy_copies(monkeypatch):
    exact = probabilities(spanning_tree(*noisy_costs(30), direction="cost"))
    monkeypatch.setattr(gibbs, "MOST_VERTICES", 20)
    result = spanning_tree(*noisy_costs(30), direction="cost")
    assert list(result.curves) == ["prim", "kruskal", "reverse-delete"]
    assert np.mean([abs(p - exact.get(edge, 0)) for edge, p in probabilities(result).items()]) < 0.08
    with pytest.raises(InputError, match="at most 20 vertices"):
        spanning_tree(*noisy_costs(30), direction="cost", algorithms=["gibbs"])


def test_a_coarse_clock_hides_no_trend_but_replicates_are_no_series():
    prices = 50 * np.exp(0.01 * chain().cumsum())
    assert tree_of(spanning_tree(prices.assign(year=2020, month=np.arange(400) // 21))) == PATH
    courses = prices.loc[np.arange(400) // 40 * 40].reset_index(drop=True) + 0.1 * chain(seed=1)
    assert len(spanning_tree(courses.assign(time=np.arange(400) // 40)).notes) == 1


def test_the_column_that_rows_are_sorted_by_keeps_its_edges():
    assert tree_of(spanning_tree(chain().sort_values("a"))) == PATH


def test_a_table_that_is_sorted_by_a_total_is_no_series():
    rng = np.random.default_rng(0)
    events = pd.DataFrame(rng.normal(rng.normal(size=(30, 1)), 0.3, (30, 5)), columns=list("abcde"))
    table = events.assign(total=events.sum(axis=1))
    assert tree_of(spanning_tree(table.sort_values("total"))) == {frozenset(["total", name]) for name in events}
    drifting = (0.3 + events).cumsum().assign(stock=rng.exponential(size=30).cumsum())
    assert "turned into changes" in spanning_tree(drifting).notes[0]


def test_two_tables_are_both_turned_into_changes_or_neither():
    mixed = spanning_tree(chain().cumsum(), chain(seed=1))
    assert capacities(mixed) == capacities(spanning_tree(chain().cumsum(), chain(seed=1), changes=True))


def test_ids_are_no_vertices_and_whole_measurements_are():
    awake = np.random.default_rng(0).integers(12, 19, 400)
    table = chain().assign(SubjectID=awake * 7, patient=awake * 3, time_awake=awake, pig=np.arange(400) % 20)
    assert spanning_tree(table, groups=table["pig"]).vertices == [*"abcdefgh", "time_awake"]


@pytest.mark.parametrize("extra", ["id", "Unnamed: 0", "pvalue"])
def test_another_column_is_no_second_instance(extra):
    edges = pd.DataFrame({extra: range(3), "source": [*"aab"], "target": [*"bcc"], "weight": [3, 1, 2]})
    with pytest.raises(InputError, match="says nothing about its noise"):
        spanning_tree(edges, direction="similarity")


@pytest.mark.parametrize("wild", [1e6, np.inf])
def test_one_wild_weight_is_no_change_of_unit(wild):
    (first, second), (u, v) = noisy_costs(), Graph(12).ends()
    edges = pd.DataFrame({"source": u, "target": v, "a": first, "b": np.r_[wild, second[1:]]})
    assert len(spanning_tree(edges, direction="cost").tree) == 11
    with pytest.raises(InputError, match="differ too much in scale"):
        spanning_tree(edges.assign(a=100 * first), direction="cost")


def test_unclear_weights_are_refused():
    with pytest.raises(InputError, match='direction="cost" if small'):
        spanning_tree(edge_list(("ab", 1), ("bc", 2), weights=("inverse_distance1", "inverse_distance2")))
    with pytest.raises(InputError, match="looks like an edge"):
        spanning_tree(pd.DataFrame([["b", "c", 2, 2], ["a", "c", 3, 4]], columns=["a", "b", "1", "1.1"]), input="edges")
    with pytest.raises(InputError, match="0 means no edge"):
        spanning_tree(*[nx.to_numpy_array(nx.path_graph(9))] * 2, direction="cost")


def test_absolute_applies_to_matrices():
    matrix = np.array([[1, -0.9, 0.1], [-0.9, 1, 0.2], [0.1, 0.2, 1]])
    assert frozenset("01") in tree_of(spanning_tree(matrix, matrix, direction="similarity", absolute=True))


def test_noisy_copies_of_pure_noise_make_no_sure_edge(monkeypatch):
    monkeypatch.setattr(gibbs, "MOST_VERTICES", 20)
    edges = nx.to_pandas_edgelist(nx.random_regular_graph(8, 300, seed=0))
    edges[["a", "b"]] = np.random.default_rng(0).normal(size=(1200, 2))
    assert spanning_tree(edges, direction="cost", algorithms=["kruskal"]).edges["probability"].max() < 0.7


def test_too_many_observations_are_refused_before_they_are_copied():
    with pytest.raises(InputError, match="limit is 10,000,000"):
        spanning_tree(np.broadcast_to(0.0, (10**9, 10)))
