"""The corrected theorems against enumeration, and the counterexamples to the printed ones."""

import inspect
import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genbits import InputError, bounds
from genbits.bounds.statements import STATEMENTS

LN2 = math.log(2)
rates = st.floats(0, 1).filter(lambda x: x == 0 or x > 1e-30)


def exact_h_d(x, y):
    def entropy(p):
        return -sum(q * mpmath.log(q) for q in (p, 1 - p) if q > 0)

    with mpmath.workdps(150):
        x, y = mpmath.mpf(x), mpmath.mpf(y)
        return 2 * entropy((x + y) / 2) - entropy(x) - entropy(y)


@given(rates, rates)
def test_h_d_matches_mpmath_and_obeys_lemma_1(x, y):
    assert bounds.h_d(x, y) == pytest.approx(float(exact_h_d(x, y)), rel=1e-13, abs=0)
    assert bounds.h_d(x, y) >= (x - y) ** 2 * (1 - 1e-13)
    assert bounds.h_d(x, 0) >= x * LN2


@given(rates, st.floats(1e-12, 2))
def test_h_d_inverse_rounds_up(y, c):
    x = bounds.h_d_inverse(y, c)
    assert x == 1 or exact_h_d(x, y) >= c
    assert exact_h_d(max(y, x - 1e-12), y) <= c


def test_theorem2_is_false_without_the_2():
    # A memoriser of 20 equally likely labels guesses off its training rows. Its predictions on a pair
    # show which row it trained on, ln 2 nats, unless the guess was right.
    n, gap = 1000, 1 - 1 / 20
    kl = n * gap * LN2
    assert math.sqrt(kl / n) == pytest.approx(0.81, abs=0.005)
    assert math.sqrt(kl / n) < gap <= bounds.theorem2(kl, n)


def test_theorem6_is_false_with_h_d_in_bits():
    # Y = 0. The model says 0 on training rows, and 1 with probability 0.1 elsewhere. Q = Bernoulli(0.05).
    n, ghost_error, prior = 1000, 0.1, [0.05, 0.95]
    kl = n * (stats.entropy([0, 1], prior) + stats.entropy([0.1, 0.9], prior))
    assert n * bounds.h_d(ghost_error, 0) / LN2 == pytest.approx(103.8, abs=0.05)
    assert kl + math.log(n / 0.05) == pytest.approx(81.9, abs=0.05)
    assert (kl + math.log(n / 0.05)) / n < ghost_error <= bounds.theorem6(0, kl, n) <= bounds.theorem6_realizable(kl, n)


def test_theorem3_is_false_with_h_d_in_bits():
    n, true_error, prior = 1000, 0.1, [0.05, 0.95]
    kl = n * (stats.entropy([0, 1], prior) + stats.entropy([0.1, 0.9], prior))
    assert n * bounds.h_d(true_error, 0) / LN2 > kl + math.log(n)
    assert true_error <= bounds.theorem3(0, kl, n)


def test_lemma_1_ii_holds_only_in_bits():
    assert bounds.h_d(0.1, 0) < 0.1 <= bounds.h_d(0.1, 0) / LN2


def split_moments(n, one_sided):
    """E exp(n hD) for each count of errors among 2n rows that are split at random."""
    for errors in range(2 * n + 1):
        train = np.arange(max(0, errors - n), min(n, errors) + 1)
        distances = [bounds.h_d((errors - a) / n, a / n) * (not one_sided or errors - a > a) for a in train]
        yield stats.hypergeom.pmf(train, 2 * n, errors, n) @ np.exp(n * np.array(distances))


@pytest.mark.parametrize("n", [10, 11, 20, 32, 33, 50])
def test_the_proofs_moment_step_fails_up_to_32_but_holds_on_one_side(n):
    assert max(split_moments(n, one_sided=False)) == pytest.approx(bounds.moment_xi(n))
    assert (bounds.moment_xi(n) > n) == (n <= 32)
    assert max(split_moments(n, one_sided=True)) <= n


def test_the_nearest_centre_is_no_legal_prior():
    # In each class, training latents sit on one centre and ghost latents on another, which the decoder
    # gets wrong. The nearest centre charges nothing for a gap of 1; the mixture charges ln 2 a row.
    n, gap = 10_000, 1
    assert bounds.theorem4(0, n, 2) < gap <= bounds.theorem4_sharp(2 * n * LN2, n, 2)


def test_doubling_the_training_half_of_the_kl_is_invalid():
    # Training latents name their class, and ghost latents are wrong 30% of the time. A prior fitted to
    # the training latents finds them almost free.
    n, gap, prior = 10_000, 0.3, [0.999, 0.001]
    train_kl, ghost_kl = n * stats.entropy([1, 0], prior), n * stats.entropy([0.7, 0.3], prior)
    assert bounds.theorem4_sharp(2 * train_kl, n, 2) < gap <= bounds.theorem4_sharp(train_kl + ghost_kl, n, 2)


def test_product_priors_do_not_improve_with_rows():
    assert [bounds.theorem4(2 * n / 16, n, 2) for n in (10**6, 10**9)] == pytest.approx([1, 1], abs=1e-4)


def test_latent_bounds_do_not_beat_counting_errors_on_the_ghost_sample():
    n, kl = 10_000, 200 * LN2
    printed, sharp = bounds.theorem7_i(kl, n, 10), bounds.theorem7_i_sharp(kl, n, 10)
    assert bounds.holdout(n, 200) < sharp / 9 < printed / 14


@pytest.mark.parametrize("seed", range(20))
def test_sharp_forms_cover_the_worst_decoder_under_the_tightest_prior(seed):
    # Latents are classes, right on every training row. The pair-swap prior pays ln 2 for each matched
    # pair that disagrees, and every unmatched ghost row is counted wrong for free.
    rng = np.random.default_rng(seed)
    n, classes, wrong = 2000, 5, rng.uniform(0, 0.9)
    matched = np.minimum(*rng.multinomial(n, np.full(classes, 1 / classes), 2)).sum()
    disagreeing = rng.binomial(matched, wrong)
    gap = (disagreeing + n - matched) / n
    assert (
        gap
        <= bounds.theorem7_i_sharp(disagreeing * LN2, n, classes)
        <= bounds.theorem7_i(disagreeing * LN2, n, classes)
    )


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_the_unmatched_share_and_lemma_3_by_enumeration(classes):
    n = 8
    counts = np.array([c for c in itertools.product(range(n + 1), repeat=classes) if sum(c) == n])
    chance = stats.multinomial.pmf(counts, n, np.full(classes, 1 / classes))
    distance = np.abs(counts[:, None] - counts[None]).sum(2) / n
    assert chance @ (distance / 2) @ chance <= bounds.theorem4_sharp(0, n, classes)
    assert math.log(chance @ np.exp(2 * distance) @ chance) <= bounds.lemma3(2, n, classes)


def test_threshold_learners_obey_theorems_1_3_5_and_6():
    rng, n = np.random.default_rng(0), 200
    kl = math.log(2 * n + 1)  # Uniform over the ways that a threshold labels 2n points.
    train, ghost = rng.random((2, 2000, n))
    learned = np.where(train >= 0.5, train, 1).min(1)
    true_error, ghost_error = learned - 0.5, ((ghost >= 0.5) & (ghost < learned[:, None])).mean(1)
    assert true_error.mean() <= bounds.theorem3(0, kl, n) < bounds.theorem1_i(kl, n)
    assert kl <= bounds.vc_kl(1, n)
    assert np.mean(ghost_error > bounds.theorem6(0, kl, n)) <= 0.05
    assert bounds.theorem6(0, kl, n) < bounds.theorem1_ii(kl, n) < bounds.theorem5(kl, n)


@given(st.floats(0, 1e4), st.integers(1, 10**6), st.floats(0.1, 1e5))
def test_the_default_lam_is_the_best(kl, n, lam):
    assert bounds.theorem7_i(kl, n, 3) <= bounds.theorem7_i(kl, n, 3, lam=lam) * (1 + 1e-14)


def test_theorems_3_and_6_need_ten_rows():
    for theorem in (bounds.theorem3, bounds.theorem6):
        with pytest.raises(InputError, match="from 10"):
            theorem(0, 1, 9)


@pytest.mark.parametrize("statement", STATEMENTS.values(), ids=STATEMENTS)
def test_a_statement_offers_every_parameter_of_its_function(statement):
    assert statement.parameters.split() == list(inspect.signature(getattr(bounds, statement.function)).parameters)
