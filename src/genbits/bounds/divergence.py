"""The paper's distance hD between two error rates, in nats."""

import math

import numpy as np
from scipy.special import entr

from genbits.errors import require_count, require_number
from genbits.logspace import SLACK, in_full_precision, last_true, log_choose, log_sum


@in_full_precision
def h_d(x: float, y: float) -> float:
    """2 h((x+y)/2) - h(x) - h(y), with h the binary entropy in nats."""
    require_number("x", x, high=1)
    require_number("y", y, high=1)
    gap = abs(x - y)
    return _to_midpoint(x + y, gap) + _to_midpoint((1 - x) + (1 - y), gap)


@in_full_precision
def h_d_inverse(y: float, c: float) -> float:
    """max{x >= y : hD(x, y) <= c}, rounded up."""
    require_number("y", y, high=1)
    require_number("c", c)
    return last_true(lambda x: h_d(x, y) <= c * (1 + SLACK), y, 1.0) if c else float(y)


@in_full_precision
def moment_xi(n: int) -> float:
    """The largest E exp(n hD) over random splits of 2n rows. It exceeds n up to n = 32."""
    require_count("n", n, low=1, high=10**7)
    j = np.arange(n + 1)
    log_terms = log_choose(n, j) - n * (entr(j / n) + entr(1 - j / n))
    return math.exp(n * math.log(4) - float(log_choose(2 * n, n)) + log_sum(2 * log_terms))


def _to_midpoint(total: float, gap: float) -> float:
    """a ln(a/m) + b ln(b/m) for m = (a+b)/2, from a + b and |a - b|, in a form that does not cancel."""
    if gap >= total:
        return total * math.log(2)
    r = gap / total
    if r < 0.5:
        return total * (r * math.atanh(r) + math.log1p(-r * r) / 2)
    return total * ((1 + r) * math.log1p(r) + (1 - r) * math.log1p(-r)) / 2
