import itertools
import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp
from space_contract import SpaceContract

from genbits import InputError
from genbits.progress import silent
from genbits.spaces.orders import capacity
from genbits.spaces.orders.space import OrderSpace


def all_places(items):
    """A row for each order, with each item's place."""
    return np.array(list(itertools.permutations(range(items))))


def random_poset(items, density, rng):
    return np.argwhere(np.triu(rng.random((items, items)) < density, 1)).tolist()


class TestOrderSpace(SpaceContract):
    @pytest.fixture(params=[1, 2, 3, 5])
    def case(self, request):
        places = all_places(request.param)
        return OrderSpace(request.param), (places[:, :, None] < places[:, None])[:, ~np.eye(request.param, dtype=bool)]


@pytest.mark.parametrize("items", range(2, 9))
@pytest.mark.parametrize(("density", "scale"), [(0.3, 0), (0, 1), (0.2, 20)])
def test_counts_and_marginals_equal_enumeration(items, density, scale):
    rng, space, places = np.random.default_rng(items), OrderSpace(items), all_places(items)
    costs = space.requiring(random_poset(items, density, rng)) + rng.normal(0, scale, (items, items))
    above = places[:, :, None] < places[:, None]
    logs = -np.where(above, costs, 0).sum((1, 2))
    chances = np.exp(logs - logsumexp(logs))
    assert space.log_partition_and_error(costs) == (pytest.approx(logsumexp(logs), abs=1e-10), 0)
    np.testing.assert_allclose(space.marginals(costs), np.tensordot(chances, above, 1), atol=1e-10)
    in_place = places[:, :, None] == np.arange(items)
    np.testing.assert_allclose(space.rank_marginals(costs), np.tensordot(chances, in_place, 1), atol=1e-10)


def test_three_items_below_a_chain_have_six_orders():
    space = OrderSpace(6)
    costs = space.requiring([(0, 1), (1, 2), (2, 3), (2, 4), (2, 5)])
    assert math.exp(space.log_partition(costs)) == pytest.approx(6)


@pytest.mark.parametrize("items", [15, 60])
def test_a_chain_has_one_order_with_the_best_first(items):
    space, rng = OrderSpace(items), np.random.default_rng(0)
    chain = rng.permutation(items).tolist()
    costs = space.requiring(itertools.pairwise(chain))
    assert space.log_partition_and_error(costs) == (0, 0)
    assert space.orders(costs, 3, rng).tolist() == [chain] * 3


@pytest.mark.parametrize(("density", "scale"), [(0.15, 0), (0, 1), (0.1, 2)])
def test_at_20_items_the_estimate_is_within_three_standard_errors(density, scale):
    rng, exact = np.random.default_rng(20), OrderSpace(20)
    costs = exact.requiring(random_poset(20, density, rng)) + rng.normal(0, scale, (20, 20))
    estimate, error = OrderSpace(20, most_exact=1).log_partition_and_error(costs)
    assert 0 < error < 0.1
    assert abs(estimate - exact.log_partition(costs)) < 3 * error


def test_estimates_past_20_items_match_closed_forms():
    space = OrderSpace(40, sweeps=500)
    mallows = sum(math.log(math.expm1(-0.3 * k) / math.expm1(-0.3)) for k in range(1, 41))
    two_chains = space.requiring([(i, i + 1) for i in range(39) if i != 24])
    for costs, truth in ((np.tril(np.full((40, 40), 0.3)), mallows), (two_chains, math.log(math.comb(40, 15)))):
        estimate, error = space.log_partition_and_error(costs)
        assert abs(estimate - truth) < 3 * error < 1


def test_annealed_marginals_match_the_exact_ones():
    costs = OrderSpace(9).requiring([(0, 5), (5, 2)]) + np.random.default_rng(0).normal(0, 0.7, (9, 9))
    for marginals in (OrderSpace.marginals, OrderSpace.rank_marginals):
        annealed = marginals(OrderSpace(9, most_exact=1, sweeps=6000), costs)
        np.testing.assert_allclose(annealed, marginals(OrderSpace(9), costs), atol=0.04)


def test_draws_follow_the_whole_distribution():
    rng, places = np.random.default_rng(0), all_places(4)
    costs = rng.normal(0, 0.4, (4, 4))
    weights = np.exp(-np.where(places[:, :, None] < places[:, None], costs, 0).sum((1, 2)))
    seen = (OrderSpace(4).orders(costs, 3000, rng).argsort(1)[:, None] == places).all(2).sum(0)
    assert stats.chisquare(seen, 3000 * weights / weights.sum()).pvalue > 0.001


def test_the_annealed_capacity_matches_the_exact_one(monkeypatch):
    rng = np.random.default_rng(0)
    measured = rng.normal(size=12) + rng.normal(0, 0.25, (2, 12))
    pair = [capacity.pair_costs((scores[:, None] - scores) / 0.35) for scores in measured]
    exact = capacity.order_curve([pair], rng, 1, silent)
    monkeypatch.setattr(capacity, "_MOST_EXACT_WORK", 0)
    annealed = capacity.order_curve([pair], rng, 2, silent)
    assert (exact.exact, annealed.exact) == (True, False)
    assert abs(annealed.capacity_bits - exact.capacity_bits) < 3 * annealed.standard_error < 1


def test_contradictions_and_bad_arguments():
    space = OrderSpace(3)
    cycle = space.requiring([(0, 1), (1, 2), (2, 0)])
    assert space.log_partition(cycle) == -math.inf
    for call, words in (
        (lambda: space.marginals(cycle), "contradict"),
        (lambda: space.log_partition(np.zeros(5)), "3 x 3"),
        (lambda: space.requiring([(0, 3)]), "from 0 to 2"),
        (lambda: space.requiring([(1, 1)]), "itself"),
        (lambda: OrderSpace(10**6), "5,000"),
    ):
        with pytest.raises(InputError, match=words):
            call()
