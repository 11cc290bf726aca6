import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genbits.agreement import learning
from genbits.agreement.capacity import capacity
from genbits.agreement.family import Bend, Family
from genbits.agreement.learning import learn_posterior
from genbits.agreement.space import agreement
from genbits.errors import InputError
from genbits.progress import silent
from genbits.spaces.orders.space import OrderSpace
from genbits.spaces.partitions.space import PartitionSpace
from genbits.spaces.trees.graph import Graph
from genbits.spaces.trees.space import TreeSpace

GRAPH = Graph(40)
TREES, ENDS = TreeSpace(GRAPH), np.transpose(GRAPH.ends())


def heavy_tree(rng):
    return rng.normal(100, 10, GRAPH.edges) + 2 * rng.standard_t(1.5, (2, GRAPH.edges))


def heavy_partition(rng):
    return (rng.integers(3, size=(150, 1)) != np.arange(3)).ravel() + 0.1 * rng.standard_t(1.5, (2, 450))


def heavy_order(rng):
    scores = rng.permutation(10)
    margins = np.triu(np.sign(scores - scores[:, None]) + 0.5 * rng.standard_cauchy((2, 10, 10)), 1)
    return (margins - margins.mT)[:, ~np.eye(10, dtype=bool)]


def fresh_bits(space, costs, pairs):
    return np.mean([agreement(space, *map(costs, pair)) for pair in pairs]) / math.log(2)


@pytest.mark.parametrize(
    ("space", "draw", "count"),
    [(TREES, heavy_tree, 2), (PartitionSpace(150, 3), heavy_partition, 2), (OrderSpace(10), heavy_order, 8)],
    ids=["trees", "partitions", "orders"],
)
def test_what_is_learned_holds_on_fresh_pairs(space, draw, count):
    rng = np.random.default_rng(0)
    pairs, fresh = ([draw(rng) for _ in range(size)] for size in (count, 20))
    learned = learn_posterior(space, pairs)
    bits, beta = fresh_bits(space, learned.costs, fresh), capacity(space, fresh).resolution
    assert bits > 1.15 * fresh_bits(space, lambda costs: beta * costs, fresh)
    assert learned.capacity_bits < 1.1 * bits


def test_the_reported_bits_are_the_agreement_less_the_price_of_a_lattice_point():
    pair = heavy_tree(np.random.default_rng(1))
    learned = learn_posterior(TREES, [pair], owners=ENDS)
    assert learned.shape == pytest.approx(learned.family.on_lattice(learned.shape))
    assert learned.price_bits == pytest.approx(learned.family.price(learned.shape) / math.log(2))
    assert learned.capacity_bits == pytest.approx(fresh_bits(TREES, learned.costs, [pair]) - learned.price_bits)


@pytest.mark.parametrize("freedom", [1.5, 1000])
def test_the_prices_are_a_code(freedom):
    family = Family(np.random.default_rng(0).standard_t(freedom, (1, 2, 1, 100)), 0.1, 50, None)
    points = itertools.product(range(-7, 8), repeat=3)
    bent = sum(math.exp(-family.price(family.centres + family.steps * point)) for point in points)
    assert 0.9 < bent / -math.expm1(-family.straight_price) <= 1


def test_the_family_is_blind_to_where_instances_agree():
    rng = np.random.default_rng(0)
    first, second = heavy_tree(rng)
    one, other = (
        Family(np.array([[first, own]])[:, :, None], 0.05, 140, ENDS) for own in (second, rng.permutation(second))
    )
    assert one.bend(one.centres) == other.bend(other.centres)
    assert one.price(one.centres) == other.price(other.centres)


def test_the_gradient_matches_finite_differences():
    rng, graph = np.random.default_rng(0), Graph(8)
    costs = rng.normal(size=graph.edges) + rng.normal(0, 0.5, (2, 2, 2, graph.edges))
    family = Family(costs, 0.25, 12, np.transpose(graph.ends()))
    search = learning._Search(TreeSpace(graph), family, family.features(costs), silent)
    point = np.r_[0.5, family.centres + rng.normal(0, 0.2, 5)]
    nets = [[search.net(math.exp(near[0]), near[1:]) for near in point + way * np.eye(6)] for way in (1e-6, -1e-6)]
    assert search.net_and_gradient(point)[1] == pytest.approx(np.subtract(*nets) / 2e-6, abs=1e-2)


def test_gaussian_noise_leaves_gibbs_and_pure_noise_earns_nothing():
    rng = np.random.default_rng(0)
    pair = rng.normal(0, 10, GRAPH.edges) + rng.normal(0, 4, (2, GRAPH.edges))
    assert learn_posterior(TREES, [pair]).capacity_bits == pytest.approx(
        capacity(TREES, [pair]).capacity_bits - math.log2(64 / 63)
    )
    bits = [learn_posterior(TREES, [rng.standard_t(1.5, pair.shape)], owners=ENDS).capacity_bits for _ in range(6)]
    assert np.mean(bits) < 1


def test_noisy_vertices_get_high_temperatures():
    rng = np.random.default_rng(0)
    pair = rng.normal(0, 10, GRAPH.edges) + rng.normal(0, np.where((ENDS < 8).any(1), 30, 2), (2, GRAPH.edges))
    temperatures = learn_posterior(TREES, [pair], owners=ENDS).temperatures(pair[0])
    assert temperatures[:8].min() > temperatures[8:].max()


def test_a_blend_favours_the_less_noisy_algorithm():
    rng = np.random.default_rng(0)
    pair = rng.normal(0, 10, GRAPH.edges) + rng.normal(0, [[12], [3]], (2, 2, GRAPH.edges))
    learned = learn_posterior(TREES, [pair])
    assert learned.weights[1] > 0.7
    assert learned.capacity_bits > 2 * capacity(TREES, [pair[:, 0]]).capacity_bits


@given(st.floats(0.01, 100), st.floats(0.01, 100))
def test_a_bend_is_bounded_and_rises_from_floor_to_cap(height, reach):
    bend = Bend(0, height, -reach)
    wildly_good, good, middle, bad, wildly_bad = bend(np.array([-1e100, 0, height / 2, height, 1e100]))
    assert 0 < good < middle < bad < wildly_bad
    assert good < wildly_good < bad
    assert wildly_bad == pytest.approx(height)


@pytest.mark.parametrize(
    ("pairs", "options", "complaint"),
    [
        (np.zeros((2, 4)), {}, "One pair is"),
        ([([0, 1, 2, 3], [0, 1])], {}, "as many"),
        ([([0, 1, 2, np.nan], [0, 1, 2, 3])], {}, "missing"),
        ([([0, 1, 2, np.inf], [0, 1, 2, 3])], {}, "finite"),
        (np.zeros((1, 2, 4)), {"owners": [0, 1]}, "owners"),
    ],
)
def test_bad_input(pairs, options, complaint):
    with pytest.raises(InputError, match=complaint):
        learn_posterior(PartitionSpace(2, 2), pairs, **options)
