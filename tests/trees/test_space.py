import networkx as nx
import numpy as np
import pytest
from naive_trees import all_trees, edge_list, from_networkx, log_count
from scipy import stats
from space_contract import SpaceContract

from genbits.agreement.contract import posterior
from genbits.spaces.trees import counting, gibbs
from genbits.spaces.trees.counting import log_trees, mean_and_error
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.space import TreeSpace

GRAPHS = {
    "one vertex": Graph(1),
    "one edge": Graph(2),
    "complete 4": Graph(4),
    "complete 6": Graph(6),
    "wheel 7": from_networkx(nx.wheel_graph(7)),
    "ladder": from_networkx(nx.ladder_graph(5)),
    "two triangles and a lone vertex": Graph(7, np.array([[0, 0, 1, 4, 4, 5], [1, 2, 2, 5, 6, 6]])),
}


class TestTreeSpace(SpaceContract):
    @pytest.fixture(params=GRAPHS)
    def case(self, request):
        return TreeSpace(GRAPHS[request.param]), all_trees(GRAPHS[request.param])


@pytest.mark.parametrize("span", [600, -1], ids=["floats", "logarithms"])
def test_draws_follow_the_whole_distribution(span, monkeypatch):
    monkeypatch.setattr(gibbs, "WIDEST_SPAN", span)
    rng, trees = np.random.default_rng(0), all_trees(Graph(5))
    costs = rng.normal(0, 0.5, 10)
    draws = TreeSpace(Graph(5)).posterior(costs)
    codes = np.array([(2 ** draws.sample(rng)).sum() for _ in range(20_000)])
    seen = (codes[:, None] == trees @ 2 ** np.arange(10)).sum(0)
    assert stats.chisquare(seen, 20_000 * posterior(trees, costs)).pvalue > 0.001


def test_counts_at_50_vertices_match_networkx():
    network = nx.gnp_random_graph(50, 0.3, seed=0)
    space, costs = TreeSpace(from_networkx(network)), np.random.default_rng(0).normal(size=len(network.edges))
    nx.set_edge_attributes(network, dict(zip(network.edges, np.exp(-costs), strict=True)), "w")
    assert space.log_size == pytest.approx(np.log(nx.number_of_spanning_trees(network)))
    assert space.log_partition(costs) == pytest.approx(np.log(nx.number_of_spanning_trees(network, weight="w")))


@pytest.mark.parametrize("scale", [1, 50, 3e3, 1e6])
def test_many_vertices_at_any_scale(scale):
    rng, graph = np.random.default_rng(0), Graph(160)
    points = rng.normal(size=(160, 2)) ** 3
    costs = scale * np.linalg.norm(np.subtract(*points[np.array(graph.ends())]), axis=1)
    space, direction = TreeSpace(graph), rng.normal(size=graph.edges)
    marginals = space.marginals(costs)
    slope = (space.log_partition(costs - 1e-3 * direction) - space.log_partition(costs + 1e-3 * direction)) / 2e-3
    assert marginals.sum() == pytest.approx(159, abs=1e-7)
    assert marginals @ direction == pytest.approx(slope, abs=1e-3)
    assert nx.is_tree(nx.Graph(np.array(graph.ends(space.sample(costs, rng))).T.tolist()))


@pytest.mark.parametrize(
    "network",
    [
        nx.random_regular_graph(12, 1200, seed=0),
        nx.grid_2d_graph(35, 35),
        nx.random_geometric_graph(1200, 0.07, seed=0),
        nx.connected_watts_strogatz_graph(1200, 6, 0.05, seed=0),
        nx.barabasi_albert_graph(1200, 3, seed=0),
    ],
    ids=["expander", "grid", "geometric", "ring", "hubs"],
)
def test_estimated_counts_lie_within_their_errors(network, monkeypatch):
    graph = from_networkx(network)
    exact = log_count(graph.vertices, edge_list(graph))
    assert log_trees(graph.vertices, *graph.ends()) == pytest.approx([exact])
    monkeypatch.setattr(counting, "MOST_EXACT_VERTICES", 50)
    twice = np.hstack([graph.listed, graph.listed + graph.vertices])
    for copies, ends in ((1, graph.listed), (2, twice)):
        estimate, error = mean_and_error(log_trees(copies * graph.vertices, *ends))
        assert 0 < error < 0.01 * exact
        assert abs(estimate - copies * exact) < 4 * error
