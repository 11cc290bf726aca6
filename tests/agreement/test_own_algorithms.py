import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

from genbits.agreement.capacity import capacity
from genbits.agreement.contract import check_hard_costs, check_space
from genbits.agreement.custom import Space
from genbits.agreement.halves import bootstrap, deal_within
from genbits.errors import InputError
from genbits.tasks.function.analysis import function_capacity


class Listed(Space):
    def __init__(self, solutions):
        self.solutions, self.parts = np.array(solutions, bool), len(solutions[0])

    def log_total(self, costs):
        return logsumexp(-(self.solutions @ costs))


ONE_OF_FOUR = Listed(np.eye(4))


def test_hard_costs_follow_from_finite_ones():
    solutions = np.array(list(itertools.product([False, True], repeat=5)))[::3]
    check_hard_costs(Listed(solutions), solutions)
    costs = np.array([-np.inf, np.inf, 0.3, -2, 1])
    allowed = solutions[solutions[:, 0] & ~solutions[:, 1]]
    weights = np.exp(-(allowed[:, 2:] @ costs[2:]))
    assert Listed(solutions).marginals(costs) == pytest.approx(weights @ allowed / weights.sum())


@pytest.mark.parametrize(
    ("method", "wrong", "complaint"),
    [
        ("log_total", lambda self, costs: logsumexp(-2 * costs), "ln Z"),
        ("marginals", lambda self, costs: np.full(4, 0.25), "marginals"),
        ("sample", lambda self, costs, rng: [0], "frequencies"),
        ("sample", lambda self, costs, rng: [0, 1], "no solutions"),
    ],
)
def test_the_contract_catches_a_wrong_space(method, wrong, complaint):
    space = type("Wrong", (Listed,), {"sample": lambda self, costs, rng: [rng.integers(4)], method: wrong})(np.eye(4))
    with pytest.raises(AssertionError, match=complaint):
        check_space(space, [[0], [1], [2], [3]])


def test_a_draws_parts_may_come_in_any_order():
    class Backwards(Listed):
        def sample(self, costs, rng):
            return np.flatnonzero(self.solutions[np.argmax(rng.gumbel(size=3) - self.solutions @ costs)])[::-1]

    check_space(Backwards(1 - np.eye(3)), [[1, 2], [0, 2], [0, 1]])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_capacity_finds_the_peak_in_any_unit(unit):
    first, second = np.array([[0, 1, 3, 4], [0.5, 0, 3, 2]])
    p, q = (np.exp(-np.geomspace(0.01, 50, 2000)[:, None] * costs) for costs in (first, second))
    best = np.log2(4 * (p * q).sum(1) / p.sum(1) / q.sum(1)).max()
    assert capacity(ONE_OF_FOUR, [(unit * first, unit * second)]).capacity_bits == pytest.approx(best, abs=1e-3)


def test_an_algorithm_of_shrinking_sets():
    def keep_the_best(scores, dropped):
        return np.where(np.argsort(np.argsort(scores)) < dropped, np.inf, 0)

    curve = capacity(ONE_OF_FOUR, [([1, 2, 3, 4], [2, 1, 4, 3])], keep_the_best, range(4))
    assert curve.pair_bits[0].tolist() == pytest.approx([0, math.log2(8 / 9), 1, -math.inf])


def test_a_functions_bits_run_from_nothing_to_the_ceiling():
    noise = np.random.default_rng(0).normal(size=(5, 60, 8))

    def best_column(table):
        return table.mean(0).argmax()

    sure = function_capacity(best_column, noise[0] + 3 * np.eye(8)[2], solutions=8, deals=2)
    assert sure.capacity_bits == pytest.approx(3, abs=0.01)
    assert np.mean([function_capacity(best_column, x, solutions=8, deals=4).capacity_bits for x in noise]) < 0.3


def test_factorised_bits_are_near_those_of_the_exact_posterior():
    from scipy.special import log_ndtr

    from genbits.spaces.partitions.space import PartitionSpace

    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.3, 400) + rng.normal(size=(100, 400))
    z = x.reshape(2, 50, 400).mean(1) * math.sqrt(50)
    exact = capacity(PartitionSpace(400, 2), [-log_ndtr(np.stack([z, -z], -1)).reshape(2, -1)]).capacity_bits
    assert 0.8 * exact < function_capacity(lambda rows: rows.mean(0) > 0, x, deals=4).capacity_bits < 1.1 * exact
    assert function_capacity(lambda rows: np.zeros(400, bool), x, deals=1).capacity_bits == 0


def test_a_subjects_noise_is_no_signal_once_groups_are_given():
    subject = np.repeat(np.arange(20), 8)
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 200))[subject])
    bits = [
        function_capacity(lambda rows: rows.mean() > 0, x, groups=groups, deals=3, resamples=10).capacity_bits
        for groups in (None, subject)
    ]
    assert bits[1] < 3 < 50 < bits[0]


def test_halves_and_samples_keep_units_whole_and_classes_even():
    rng, units = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    classes = (units < 6).astype(int)
    first, second = deal_within(units, classes, rng)
    assert not set(units[first]) & set(units[second])
    sample = bootstrap(first, units, classes, rng)
    assert [np.bincount(classes[rows]).tolist() for rows in (first, second, sample)] == [[21, 9]] * 3
    assert set(sample) < set(first)
    assert not (np.bincount(units[sample]) % 3).any()


@pytest.mark.parametrize(
    ("solve", "options", "complaint"),
    [
        (lambda x: x.mean(0), {}, "fractions"),
        (lambda x: 3, {}, "solutions"),
        (lambda x: np.flatnonzero(x.mean(0) > 0), {}, "differ in length"),
        (lambda x: {*np.flatnonzero(x.mean(0) > 0)}, {"solutions": 2}, "different answers"),
    ],
)
def test_answers_that_cannot_be_compared(solve, options, complaint):
    with pytest.raises(InputError, match=complaint):
        function_capacity(solve, np.random.default_rng(0).normal(size=(20, 30)), deals=1, **options)


def test_groups_and_strata_may_be_named_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"subject": np.arange(40) // 4, "arm": np.arange(40) // 20, "gain": rng.normal(0.3, 1, 40)})
    named, given = (
        function_capacity(lambda rows: rows["gain"].mean() > 0, table, solutions=2, deals=2, resamples=5, **columns)
        for columns in ({"groups": "subject", "strata": "arm"}, {"groups": table["subject"], "strata": table["arm"]})
    )
    assert named.pair_bits.tolist() == given.pair_bits.tolist()


def test_too_many_labels_are_refused_at_the_first_answer():
    with pytest.raises(InputError, match="fewer resamples"):
        function_capacity(lambda rows: np.zeros(10**6, bool), np.arange(10))
