"""What every solution space must do. A space's tests inherit this, and supply the fixture `case`."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from genbits.agreement.space import agreement


def log_weights(solutions, costs):
    """`solutions` has a row of booleans for each solution, with a column for each part."""
    feasible = ~solutions[:, costs == np.inf].any(1) & solutions[:, costs == -np.inf].all(1)
    return np.where(feasible, -solutions.astype(float) @ np.where(np.isfinite(costs), costs, 0), -np.inf)


def posterior(solutions, costs):
    logs = log_weights(solutions, costs)
    return np.exp(logs - logsumexp(logs))


class SpaceContract:
    """`case` gives a space and all its solutions, listed by brute force."""

    @pytest.fixture(params=[0, 1, 30, 300, 1e4, 1e6])
    def draw(self, request, case):
        rng = np.random.default_rng(0)
        parts = case[1].shape[1]
        # Near-ties far apart are what breaks a factorisation.
        return lambda: request.param * rng.integers(-6, 7, parts) + rng.normal(size=parts) * bool(request.param)

    def test_size(self, case):
        assert case[0].log_size == pytest.approx(math.log(len(case[1])), abs=1e-12)

    def test_partition_function_and_marginals(self, case, draw):
        space, solutions = case
        for costs in (draw() for _ in range(10)):
            assert space.log_partition(costs) == pytest.approx(logsumexp(log_weights(solutions, costs)), abs=1e-7)
            np.testing.assert_allclose(space.marginals(costs), posterior(solutions, costs) @ solutions, atol=1e-7)

    def test_agreement(self, case):
        space, solutions = case
        first, second = np.random.default_rng(0).normal(size=(2, solutions.shape[1]))
        overlap = posterior(solutions, first) @ posterior(solutions, second)
        assert agreement(space, first, second) == pytest.approx(math.log(len(solutions) * overlap), abs=1e-10)

    def test_hard_costs_give_sets(self, case):
        space, solutions = case
        rng = np.random.default_rng(0)
        for _ in range(40):
            pair = rng.choice([0, np.inf, -np.inf], (2, solutions.shape[1]), p=[0.75, 0.15, 0.1])
            first, second = (log_weights(solutions, costs) == 0 for costs in pair)
            shared = (first & second).sum()
            expected = math.log(len(solutions) * shared / first.sum() / second.sum()) if shared else -math.inf
            assert agreement(space, *pair) == pytest.approx(expected, abs=1e-10)

    def test_samples(self, case, draw):
        space, solutions = case
        costs, rng = draw(), np.random.default_rng(1)
        counts = Counter(tuple(space.sample(costs, rng)) for _ in range(400))
        seen = np.array([counts.pop(tuple(np.flatnonzero(solution)), 0) for solution in solutions])
        assert not counts
        p = posterior(solutions, costs)
        for observed, chance in ((seen, p), (seen @ solutions, (p @ solutions).clip(0, 1))):
            assert (
                np.minimum(stats.binom.cdf(observed, 400, chance), stats.binom.sf(observed - 1, 400, chance)).min(
                    initial=1
                )
                > 1e-6
            )
