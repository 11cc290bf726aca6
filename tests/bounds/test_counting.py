import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genbits import InputError, bounds
from genbits.wording import confidence, digits_up, percent_up

counts = st.integers(1, 400).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n)))


def binomial_cdf(k, n, p):
    p = mpmath.mpf(p)
    return mpmath.fsum(mpmath.binomial(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1))


@given(counts, st.floats(0, 3000), st.floats(1e-12, 0.99))
def test_occam_is_the_exact_root_rounded_up(count, bits, delta):
    n, k = count
    bound = bounds.occam(n, k, bits, delta)
    with mpmath.workdps(60):
        level = mpmath.mpf(delta) * mpmath.mpf(2) ** -bits
        assert bound == 1 or binomial_cdf(k, n, bound) <= level
        assert binomial_cdf(k, n, bound * (1 - 1e-8)) > level


@pytest.mark.parametrize(("n", "k"), [(10**5, 30_000), (10**7, 10**5), (10**9, 3)])
def test_holdout_agrees_with_clopper_pearson_on_many_rows(n, k):
    exact = stats.beta.isf(0.05, k + 1, n - k)
    assert exact <= bounds.holdout(n, k) <= exact * (1 + 1e-4)


@pytest.mark.parametrize("n", [1, 7, 60])
def test_holdout_fails_with_probability_at_most_delta_at_every_true_error(n):
    limits = np.array([bounds.holdout(n, k, 0.1) for k in range(n + 1)])
    worst_cases = np.minimum(limits + 1e-12, 1)
    failures = [stats.binom.pmf(np.flatnonzero(limits < p), n, p).sum() for p in worst_cases]
    assert 0.099 < max(failures) <= 0.1


def test_paying_for_selection_keeps_delta_and_not_paying_does_not():
    rng = np.random.default_rng(0)
    fewest_errors = rng.binomial(200, 0.2, (20_000, 16)).min(1)
    paid, unpaid = (np.array([bounds.holdout(200, k, 0.05, g) for k in range(60)]) for g in (16, 1))
    assert np.mean(paid[fewest_errors] < 0.2) <= 0.05
    assert np.mean(unpaid[fewest_errors] < 0.2) > 0.3


@given(counts, st.integers(1, 120), st.integers(0, 40), st.sampled_from([0.05, 0.5, 0.001]))
def test_bmax_matches_exact_integers(count, m, bits, delta):
    n, a = count

    def bucket(b):
        ways = sum(math.comb(n, t) * math.comb(m, a + b - t) for t in range(a + 1))
        return Fraction(ways, math.comb(n + m, a + b))

    b, level = bounds.bmax(n, m, a, bits, delta), Fraction(str(delta)) / 2**bits
    assert bucket(b) >= level
    assert b == m or bucket(b + 1) < level


def test_narrow_numpy_numbers_give_the_same_bounds():
    assert bounds.bmax(60_000, 60_000, np.int32(20_000), 100) == bounds.bmax(60_000, 60_000, 20_000, 100)
    assert bounds.theorem1_i(np.float32(50), n=np.int8(100)) == bounds.theorem1_i(50, 100)


def test_bmax_counts_a_tie_with_delta():
    assert bounds.bmax(19, 1, 0, 0, 0.05) == 1


@pytest.mark.parametrize("wrong", range(13))
def test_theorem8_over_every_split(wrong):
    limits = [bounds.bmax(7, 5, a, 0, 0.2) for a in range(8)]
    training_errors = [sum(row < wrong for row in split) for split in itertools.combinations(range(12), 7)]
    assert np.mean([wrong - a > limits[a] for a in training_errors]) <= 0.2


@pytest.mark.parametrize("rows", [(12, 12), (30, 3), (6, 5, 2)])
def test_balanced_bound_covers_by_enumeration(rows):
    outcomes = np.array(list(itertools.product(*(range(n + 1) for n in rows))))
    limits = np.array([bounds.balanced_holdout(rows, errors.tolist(), delta=0.2) for errors in outcomes])
    truths = np.random.default_rng(0).beta(0.7, 0.7, (3000, len(rows)))
    failures = [stats.binom.pmf(outcomes[limits < p.mean()], rows, p).prod(1).sum() for p in truths]
    assert 0.05 < max(failures) <= 0.2


def test_balanced_bound_of_equal_classes_is_the_pooled_chernoff_bound():
    bound = bounds.balanced_holdout([100] * 10, [5] * 10)
    assert 1000 * stats.entropy([0.05, 0.95], [bound, 1 - bound]) == pytest.approx(math.log(20), rel=1e-4)


def test_a_class_with_no_rows_counts_as_always_wrong():
    assert bounds.balanced_holdout([500, 0], [0, 0]) == pytest.approx((1 + bounds.holdout(500, 0)) / 2, abs=1e-4)


@given(st.floats(0, 1))
def test_printed_bounds_round_up(bound):
    assert Fraction(percent_up(bound)[:-1]) >= 100 * Fraction(str(bound))
    assert Fraction(digits_up(bound)) >= Fraction(str(bound))


def test_printed_confidence_is_never_overstated():
    assert [confidence(delta) for delta in (0.05, 0.001, 1e-40)] == ["95%", "99.9%", "99.9999999999%"]


@pytest.mark.parametrize(
    "inputs", [(0, 0), (10, 11), (10, -1), (10, 0.5), (10, 1, -1), (10, 1, math.nan), (10, 1, 0, 0), (10, 10, 0, 95)]
)
def test_occam_refuses_nonsense(inputs):
    with pytest.raises(InputError, match="must"):
        bounds.occam(*inputs)
