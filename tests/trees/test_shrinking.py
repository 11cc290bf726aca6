import functools
import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_trees import all_trees, edge_list, from_networkx, log_count, textbook_sets

from genbits.agreement.contract import posterior
from genbits.spaces.trees import counting, deleting, growing, shrinking
from genbits.spaces.trees.gibbs import gibbs_curve
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.shrinking import SHRINKING, ApproximateTrees, shrinking_curve

every_algorithm = pytest.mark.parametrize("algorithm", SHRINKING)


@functools.cache
def complete(vertices):
    return Graph(vertices), all_trees(Graph(vertices))


@st.composite
def cases(draw, most_vertices=7):
    vertices, rng = draw(st.integers(1, most_vertices)), np.random.default_rng(draw(st.integers(0, 10**6)))
    if draw(st.booleans()):
        return *complete(vertices), rng
    graph = from_networkx(nx.gnp_random_graph(vertices, 0.6, seed=rng))
    return graph, all_trees(graph), rng


def bits(first, second):
    shared = (first & second).sum()
    return np.log2(len(first) * shared / first.sum() / second.sum()) if shared else -np.inf


def members(algorithm, instance, step, trees):
    totals = trees @ SHRINKING[algorithm](instance).hard_costs(step)
    return totals == totals.min()


@every_algorithm
@given(cases())
def test_curves_and_sets_equal_the_textbook_algorithms(algorithm, case):
    graph, trees, rng = case
    costs, root = rng.normal(size=graph.edges) + rng.normal(0, 0.4, (2, graph.edges)), rng.integers(graph.vertices)
    first, second = (textbook_sets(algorithm, graph, trees, np.argsort(own), root) for own in costs)
    pair = tuple(Instance(graph, own, root) for own in costs)
    np.testing.assert_allclose(
        shrinking_curve(algorithm, [pair]).pair_bits[0], list(map(bits, first, second)), atol=1e-9
    )
    step = int(rng.integers(len(first)))
    approximate = ApproximateTrees(algorithm, pair[0], step)
    assert approximate.log_size == pytest.approx([np.log(first[step].sum())], abs=1e-9)
    np.testing.assert_allclose(approximate.posterior.marginals(), trees[first[step]].mean(0), atol=1e-9)
    assert trees[first[step]][:, approximate.posterior.sample(rng)].all(1).any()


@every_algorithm
@settings(max_examples=150)
@given(cases(), st.integers(1, 8))
def test_tied_curves_equal_enumeration_and_ignore_the_order_of_edges(algorithm, case, values):
    graph, trees, rng = case
    costs = (rng.integers(values, size=graph.edges) + (rng.random((2, graph.edges)) < 0.2)).astype(float)
    pair = tuple(Instance(graph, own) for own in costs)
    curve = shrinking_curve(algorithm, [pair])
    sets = [[members(algorithm, one, int(step), trees) for step in curve.resolutions] for one in pair]
    np.testing.assert_allclose(curve.pair_bits[0], list(map(bits, *sets)), atol=1e-9)
    assert (sets[0][-1] == (trees @ costs[0] == (trees @ costs[0]).min())).all()
    assert all((later <= earlier).all() for earlier, later in itertools.pairwise(sets[0]))

    if graph.tree_edges == graph.vertices - 1:
        order, renamed = rng.permutation(graph.edges), rng.permutation(graph.vertices)
        other = Graph(graph.vertices, renamed[np.array(graph.ends(order))])
        again = shrinking_curve(algorithm, [tuple(Instance(other, own[order], renamed[0]) for own in costs)])
        np.testing.assert_allclose(again.pair_bits, curve.pair_bits, atol=1e-9)


@every_algorithm
@given(cases(5))
def test_a_tied_set_holds_every_way_of_breaking_the_ties(algorithm, case):
    graph, trees, rng = case
    costs = rng.integers(3, size=graph.edges).astype(float)
    broken = textbook_sets(algorithm, graph, trees, np.lexsort([rng.random(graph.edges), costs]))
    for step, remaining in enumerate(broken):
        assert (remaining <= members(algorithm, Instance(graph, costs), step, trees)).all()


@given(cases(6), st.booleans())
def test_the_gibbs_curve_equals_enumeration_and_finds_the_global_peak(case, tied):
    graph, trees, rng = case
    costs = rng.standard_t(2, graph.edges) + rng.normal(0, 0.4, (2, graph.edges))
    costs = costs.round() if tied else costs
    curve = gibbs_curve([tuple(Instance(graph, own) for own in costs)])

    def exact(beta):
        with np.errstate(divide="ignore"):
            return np.log2(len(trees) * posterior(trees, beta * costs[0]) @ posterior(trees, beta * costs[1]))

    assert curve.capacity_bits == pytest.approx(exact(curve.resolution), abs=1e-6)
    assert curve.capacity_bits > max(map(exact, np.geomspace(0.01, 1e4, 100))) - 0.01


def planted(graph, noise, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.normal(100, 10, graph.edges)
    truth[Instance(graph, rng.random(graph.edges)).tree] -= 100
    return tuple(Instance(graph, truth + rng.normal(0, noise, graph.edges)) for _ in range(2))


@pytest.mark.parametrize("graph", [Graph(50), from_networkx(nx.gnp_random_graph(50, 0.3, seed=0))])
def test_50_vertices_match_determinants(graph):
    pair, edges = planted(graph, 25), np.array(edge_list(graph))
    total = log_count(50, edges)
    forests = [one.tree[np.argsort(one.costs[one.tree])][:15] for one in pair]
    sizes = [log_count(50, edges, edges[ids]) for ids in (np.union1d(*forests), *forests)]
    assert shrinking_curve("kruskal", [pair]).bits[15] * np.log(2) == pytest.approx(total + sizes[0] - sum(sizes[1:]))
    kept = [np.union1d(one.tree, [e for e in np.argsort(one.costs) if e not in one.tree][:250]) for one in pair]
    sizes = [log_count(50, edges[ids]) for ids in (np.intersect1d(*kept), *kept)]
    curve = shrinking_curve("reverse-delete", [pair])
    assert curve.bits[-251] * np.log(2) == pytest.approx(total + sizes[0] - sum(sizes[1:]))


@every_algorithm
@pytest.mark.parametrize("graph", [Graph(230), from_networkx(nx.random_geometric_graph(400, 0.13, seed=0))])
def test_the_methods_for_huge_graphs_find_the_exact_peak(algorithm, graph, monkeypatch):
    pair = planted(graph, 20)
    monkeypatch.setattr(deleting, "_MOST_PATH_WORK", np.inf)
    exact = shrinking_curve(algorithm, [pair])
    for module in (counting, growing):
        monkeypatch.setattr(module, "MOST_EXACT_VERTICES", 20)
    monkeypatch.setattr(deleting, "_MOST_PATH_WORK", 0)
    monkeypatch.setattr(deleting, "MOST_SORTED_EDGES", 20_000)
    monkeypatch.setattr(shrinking, "_MOST_WORK", 0)
    fresh = Graph(graph.vertices, graph.listed)
    curve = shrinking_curve(algorithm, [tuple(Instance(fresh, one.costs) for one in pair)], jobs=2)
    truth = exact.bits[curve.resolutions.astype(int)]
    assert (np.abs(curve.bits - truth) <= 6 * curve.standard_errors + 1e-6).all()
    assert curve.capacity_bits == pytest.approx(exact.capacity_bits, rel=0.05)
