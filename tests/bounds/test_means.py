"""The bound on a mean, against exact arithmetic and against enumeration of every sample."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from genbits.bounds import mean_bound, occam
from genbits.errors import InputError


def exact_chance(losses, mean):
    """P(a flat Dirichlet average of distinct losses and a 1 exceeds the mean), by divided differences."""
    with mpmath.workdps(2000):
        knots = [mpmath.mpf(float(loss)) for loss in (*losses, 1)]
        return sum(
            mpmath.fprod((knot - mean) / (knot - other) for other in knots if other != knot)
            for knot in knots
            if knot > mean
        )


@pytest.mark.parametrize(("rows", "bits"), [(1, 0), (2, 0), (5, 3), (40, 0), (40, 60), (90, 1100)])
def test_the_bound_is_just_above_the_exact_quantile(rows, bits):
    losses = np.random.default_rng(rows).beta(0.5, 3, rows)
    bound, level = mean_bound(losses, bits), mpmath.mpf(0.05) / 2**bits
    assert exact_chance(losses, bound) <= level < exact_chance(losses, bound - 1e-3 * (1 - bound))


def test_pooling_only_loosens_and_by_little(monkeypatch):
    losses = np.random.default_rng(0).beta(2, 6, 5000)
    pooled = mean_bound(losses)
    monkeypatch.setattr("genbits.bounds.exponentials._CELLS", len(losses))
    exact = mean_bound(losses)
    assert exact < pooled < exact + 0.03 * (exact - losses.mean())


@pytest.mark.parametrize(("rows", "errors", "bits"), [(40, 0, 0), (40, 4, 0), (3000, 30, 2000), (10**5, 900, 5)])
def test_losses_of_nearly_0_and_1_give_the_binomial_limit(rows, errors, bits):
    losses = (np.arange(rows) < errors).astype(float)
    limit = occam(rows, errors, bits)
    assert mean_bound(losses, bits) == limit
    assert mean_bound(np.maximum(losses, 1e-13), bits) == pytest.approx(limit, rel=1e-4)


@pytest.mark.parametrize("support", [(0, 0.1, 1), (0, 0.5, 1), (0.3, 0.9, 1), (0, 0.3, 0.6)])
def test_no_distribution_on_three_points_fails_more_often_than_delta(support):
    rows, delta = 9, 0.2
    samples = np.array([counts for counts in itertools.product(range(rows + 1), repeat=3) if sum(counts) == rows])
    bounds = np.array([mean_bound(np.repeat(support, counts), delta=delta) for counts in samples])
    failures = [
        stats.multinomial.pmf(samples[bounds < chances @ support], rows, chances).sum()
        for chances in np.random.default_rng(0).dirichlet([0.5] * 3, 300)
    ]
    assert 0 < max(failures) <= delta


def chance_positive(weights):
    """P(a sum of independent exponentials with these distinct weights is above 0), in exact arithmetic."""
    return sum(math.prod(w / (w - other) for other in weights if other != w) for w in weights if w > 0)


def two_point_losses(seed):
    """Each loss is `up` above its mean or `down` below it, and 1 is the most that any can be above."""
    draws = np.random.default_rng(seed).random((5, 2))
    return sorted(((Fraction(up), Fraction(10 ** (3 * down - 2))) for up, down in draws), reverse=True)


@pytest.mark.parametrize("seed", range(20))
def test_each_step_of_the_proof_holds_exactly(seed):
    """The names are those of the proof in docs/bounds.md."""
    *older, (c, d) = two_point_losses(seed)
    order = np.random.default_rng(seed).permutation(len(older)).tolist()
    chain = [[Fraction(1), *(-b if i in order[:j] else a for i, (a, b) in enumerate(older))] for j in range(5)]
    chain.append(chain[-1][1:])
    f, up, down = ([chance_positive([*z, *extra]) for z in chain] for extra in ([], [c], [-d]))
    w = [high - low for high, low in zip(up, down, strict=True)]
    theta = [(f[j] - down[j]) / w[j] for j in range(6)]
    assert theta == sorted(theta, reverse=True)
    assert (theta[0], theta[-1]) == (1, 0)
    for j, a in enumerate([*(older[i][0] for i in order), 1]):
        moved = (1 - theta[j + 1]) * (down[j] - down[j + 1]) - c / (c + d) * (f[j] - f[j + 1])
        assert moved == (a - c) / (c + d) * w[j] * (theta[j] - theta[j + 1]) >= 0


@pytest.mark.parametrize("seed", range(20))
def test_the_chance_is_a_p_value_at_every_level_for_unlike_losses(seed):
    sides = [[(up, down / (up + down)), (-down, up / (up + down))] for up, down in two_point_losses(seed)]
    outcomes = [
        (chance_positive([Fraction(1), *(gap for gap, _ in sample)]), math.prod(chance for _, chance in sample))
        for sample in itertools.product(*sides)
    ]
    assert all(sum(chance for other, chance in outcomes if other <= level) <= level for level, _ in outcomes)


def test_the_margin_follows_the_spread_and_ignores_the_order():
    losses = np.random.default_rng(0).beta(20, 60, 500)
    assert mean_bound(losses) == mean_bound(losses[::-1])
    assert mean_bound(losses) - losses.mean() < math.sqrt(math.log(20) / 1000) / 4


@pytest.mark.parametrize("losses", [[], [0.5, 1.01], [-0.1], [0.2, math.nan]])
def test_losses_outside_the_range_are_refused(losses):
    with pytest.raises(InputError, match="from 0 to 1"):
        mean_bound(losses)
