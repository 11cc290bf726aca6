"""Theorems 1 to 7 of Sefidgaran, Zaidi and Krasnowski (2023), corrected as docs/bounds.md explains.

`kl` is in nats, and covers the n training rows and the n ghost rows together. The gap is the true
error minus the training error; the ghost gap has the ghost sample's error in place of the true one.
"""

from math import e, log, sqrt
from typing import Any

from genbits.bounds.divergence import h_d_inverse
from genbits.errors import InputError, require_count, require_delta, require_number
from genbits.logspace import LN2, in_full_precision, round_up


@in_full_precision
def theorem1_i(kl: float, n: int) -> float:
    """Bound the expected gap by the information in the predicted labels."""
    _check(kl, n)
    return round_up(sqrt(2 * kl / n))


@in_full_precision
def theorem1_ii(kl: float, n: int, delta: float = 0.05) -> float:
    """Bound the ghost gap, with probability 1 - delta."""
    _check(kl, n, delta=delta)
    return round_up(sqrt(4 * (kl + log(2 * n) / 2 - log(delta)) / (2 * n - 1)))


@in_full_precision
def vc_kl(dimension: int, n: int) -> float:
    """A `kl` for Theorem 1 that holds for every learner in a class of this VC dimension."""
    require_count("n", n, low=1)
    require_count("dimension", dimension, low=1)
    return round_up(dimension * log(2 * e * n / dimension) if dimension <= 2 * n else 2 * n * LN2)


@in_full_precision
def theorem2(kl: float, n: int, eps: float = 0.0) -> float:
    """Bound the expected gap through a compressed model whose gap is within eps. The paper lacks the 2."""
    _check(kl, n, eps=eps)
    return round_up(sqrt(2 * kl / n) + eps)


@in_full_precision
def theorem3(train: float, kl: float, n: int) -> float:
    """Bound the expected true error, given the expected training error. The paper has hD in bits."""
    _check(kl, n, fewest_rows=10, train=train)
    return h_d_inverse(train, round_up((kl + log(n)) / n))


@in_full_precision
def theorem4(kl: float, n: int, classes: int, eps: float = 0.0) -> float:
    """Bound the expected gap by the information in the latents, for any decoder."""
    _check(kl, n, classes=classes, eps=eps)
    return round_up(2 * sqrt((2 * kl + classes + 2) / n) + eps)


@in_full_precision
def theorem4_sharp(kl: float, n: int, classes: int, eps: float = 0.0) -> float:
    """Theorem 4 at about half its printed size, under the same assumptions."""
    _check(kl, n, classes=classes, eps=eps)
    return round_up(sqrt(2 * kl / n) + sqrt((classes - 1) / (2 * n)) + eps)


@in_full_precision
def theorem5(kl: float, n: int, delta: float = 0.05, eps: float = 0.0) -> float:
    """Bound the gap, with probability 1 - delta, through a compressed model of distortion eps / 2."""
    _check(kl, n, delta=delta, eps=eps)
    ghost_gap = sqrt(4 * (kl + log(8 * n) / 2 - log(delta)) / (2 * n - 1) + eps)
    return round_up(_hoeffding(n, delta) + ghost_gap)


@in_full_precision
def theorem6(train: float, kl: float, n: int, delta: float = 0.05) -> float:
    """Bound the ghost error, with probability 1 - delta. The paper has hD in bits."""
    _check(kl, n, fewest_rows=10, train=train, delta=delta)
    return h_d_inverse(train, round_up((kl + log(n) - log(delta)) / n))


@in_full_precision
def theorem6_realizable(kl: float, n: int, delta: float = 0.05) -> float:
    """Theorem 6 in closed form, for a training error of 0. The paper lacks the ln 2."""
    _check(kl, n, fewest_rows=10, delta=delta)
    return round_up((kl + log(n) - log(delta)) / (n * LN2))


@in_full_precision
def theorem7_i(kl: float, n: int, classes: int, delta: float = 0.05, lam: float | None = None) -> float:
    """Bound the ghost gap by the latents, with probability 1 - delta, at the best `lam` if none is given."""
    _check(kl, n, classes=classes, delta=delta)
    cost = kl + (classes + 2) / 2 - log(delta)
    if lam is None:
        return round_up(sqrt(8 * cost / n))
    require_number("lam", lam)
    if lam == 0:
        raise InputError("lam must be above 0. Leave it out to get the best one.")
    return round_up(cost / lam + 2 * lam / n)


@in_full_precision
def theorem7_ii(kl: float, n: int, classes: int, delta: float = 0.05, lam: float | None = None) -> float:
    """Bound the gap by the latents, with probability 1 - delta."""
    _check(kl, n, delta=delta)
    return round_up(theorem7_i(kl, n, classes, delta / 2, lam) + _hoeffding(n, delta))


@in_full_precision
def theorem7_i_sharp(kl: float, n: int, classes: int, delta: float = 0.05) -> float:
    """Theorem 7(i) at about half its printed size, under the same assumptions."""
    _check(kl, n, delta=delta)
    return round_up(theorem4_sharp(kl, n, classes) + sqrt(-log(delta) / n))


@in_full_precision
def lemma3(lam: float, n: int, classes: int) -> float:
    """Bound ln E exp(lam x the L1 distance between the label frequencies of two samples)."""
    _check(0, n, classes=classes, lam=lam)
    return round_up((classes + 2) / 2 + 6 * lam**2 / n)


def _hoeffding(n: int, delta: float) -> float:
    """How far the true error can lie above the ghost error, with probability 1 - delta / 2."""
    return sqrt((LN2 - log(delta)) / (2 * n))


def _check(
    kl: float, n: int, fewest_rows: int = 1, classes: int = 1, delta: float = 0.5, train: float = 0, **sizes: Any
) -> None:
    require_count("n", n, low=fewest_rows)
    require_count("classes", classes, low=1)
    require_delta(delta)
    require_number("the training error", train, high=1)
    for name, size in {"kl": kl, **sizes}.items():
        require_number(name, size, high=1e100)
