import math

import numpy as np
import pytest

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.halves import autocorrelations, blocks, deal
from genbits.agreement.search import search_beta


def test_the_search_finds_the_higher_of_two_peaks():
    first, second = np.array([(10, 10)] * 3 + [(1, -0.2)] + [(0.05, 0.05)] * 20).T

    def nats_at(beta):
        both, one, other = (np.logaddexp(0, -beta * margins) for margins in (first + second, first, second))
        return [float((math.log(2) + both - one - other).sum())]

    curve = search_beta(nats_at, 0.01, 1000)
    assert nats_at(0.72)[0] == pytest.approx(2.06, abs=0.01)
    assert curve.resolution == pytest.approx(41, rel=0.05)
    assert curve.capacity_bits * math.log(2) == pytest.approx(3.92, abs=0.01)


def test_an_empty_intersection_counts_as_zero_in_the_mean_alone():
    curve = CapacityCurve.from_pairs([0, 1, 2], math.log(2) * np.array([[0, 4, -np.inf], [0, 2, 5]]))
    assert curve.bits.tolist() == pytest.approx([0, 3, 2.5])
    assert curve.pair_bits[0, 2] == -np.inf
    assert curve.empty_share.tolist() == [0, 0, 0.5]
    assert (curve.resolution, curve.standard_error, curve.mean_of_pair_peaks) == pytest.approx((1, 1, 4.5))


def test_an_estimate_within_its_error_of_zero_is_no_peak():
    curve = CapacityCurve.from_pairs([0, 1], [[0, 3]], [[0, 2]])
    assert (curve.capacity_bits, curve.exact) == (0, False)


def test_a_deal_keeps_units_whole_and_halves_even():
    units = np.repeat(np.arange(30), np.arange(1, 31))
    first, second = deal(units, np.random.default_rng(0))
    assert not set(units[first]) & set(units[second])
    assert len(first) + len(second) == 465
    assert abs(len(first) - len(second)) <= 30


def test_blocks_grow_with_the_memory_of_the_series():
    noise = np.random.default_rng(0).normal(size=(2000, 3))
    smooth = np.stack([np.convolve(column, 0.9 ** np.arange(60), "same") for column in noise.T], 1)
    lengths = [np.bincount(blocks(2000, np.median(autocorrelations(x)))).min() for x in (noise, smooth)]
    assert lengths[0] < 25 < 60 < lengths[1]
