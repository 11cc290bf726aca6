"""Learns the posterior of the highest capacity, and pays for the choice.

The family's members form a lattice with a prior that does not depend on where the instances agree. Each member's
agreement, less -ln of its prior, is at most the agreement of the prior's mixture of all members. That mixture is
one fixed decoder that chose nothing, so no search, however hard it fits the noise, can lift the figure above it.
Beta is the resolution, and is taken at the curve's peak, as for every algorithm.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from genbits.agreement.capacity import capacity, cost_pairs
from genbits.agreement.curve import CapacityCurve
from genbits.agreement.family import Bend, Family
from genbits.agreement.space import Costs, SolutionSpace, agreement
from genbits.arrays import Floats
from genbits.errors import InputError
from genbits.logspace import LN2
from genbits.progress import Progress, silent
from genbits.results import Result

_MOST_GRADIENTS = 12
_SEARCHED_CELLS = 50_000
_AROUND_PEAK = np.array([0.25, 0.6, 0.87, 1, 1.15, 1.7])
_ROUNDING_GAIN = 0.5
_START_NATS = (4, 16)
"""From the floor to the cap."""
_NUDGE = 1e-5


@dataclass(frozen=True, eq=False)
class LearnedPosterior(Result):
    """An algorithm: `costs(instance)` are those of its posterior.

    Attributes:
        curve: Bits against beta, with `price_bits` already taken off.
        shape: The chosen member of the `family`. None if none repaid its price, which leaves plain Gibbs.
    """

    _view = "curve"

    curve: CapacityCurve
    price_bits: float
    family: Family
    shape: Floats | None

    @property
    def answer(self) -> str:
        return (
            f"Under the learned posterior about {self.capacity_bits:.3g} bits would repeat on fresh data, "
            f"after paying {self.price_bits:.2g} for the choice."
        )

    @property
    def capacity_bits(self) -> float:
        return self.curve.capacity_bits

    @property
    def bend(self) -> Bend | None:
        return None if self.shape is None else self.family.bend(self.shape)

    @property
    def tempering(self) -> float:
        """A vertex's or item's temperature is the spread of its costs, to this power."""
        return 0.0 if self.shape is None else self.family.tempering(self.shape)

    @property
    def weights(self) -> Floats:
        """Of each algorithm in the blend."""
        return self.family.weights(self.family.centres if self.shape is None else self.shape)

    def temperatures(self, instance: ArrayLike) -> Floats:
        """Of each owner in this instance."""
        if self.family.owners is None:
            raise InputError("No temperatures were learned. Pass `owners` to learn_posterior.")
        return np.exp(self.tempering * self.family.log_spreads(np.atleast_2d(instance)[0]))

    def transform(self, instance: ArrayLike) -> Costs:
        given = np.atleast_2d(np.asarray(instance, float))
        return given[0] if self.shape is None else self.family.costs(self.shape, self.family.features(given))

    def costs(self, instance: ArrayLike) -> Costs:
        return self.curve.resolution * self.transform(instance)

    def pooled(self, first: ArrayLike, second: ArrayLike) -> Costs:
        """Two instances as one, after the transform, since one wild cost would carry their plain mean away."""
        pair = np.array([np.atleast_2d(first), np.atleast_2d(second)], float)
        if self.shape is None:
            return pair[:, 0].mean(0)
        return self.family.bend(self.shape).pooled(self.family.unbent(self.shape, self.family.features(pair)))

    def to_frame(self) -> Any:
        """A row per beta."""
        return self.curve.to_frame()

    def _fields(self) -> dict[str, Any]:
        return self.curve._fields() | {key: getattr(self, key) for key in ("price_bits", "tempering", "weights")}

    def _lines(self) -> list[str]:
        return self.curve._lines()


def learn_posterior(
    space: SolutionSpace,
    pairs: Iterable[Sequence[Any]],
    *,
    owners: ArrayLike | None = None,
    gibbs: CapacityCurve | None = None,
    progress: Progress = silent,
) -> LearnedPosterior:
    """Choose a transform of the costs, temperatures and a blend of algorithms, by maximising the capacity.

    Args:
        pairs: Each is two instances. An instance has a finite cost for each part, or such a row for each algorithm.
        owners: For each part, the numbers of its vertices, items or object. Each of these gets its own temperature.
        gibbs: The first algorithm's plain Gibbs curve, if it is at hand.
    """
    if not hasattr(space, "marginals"):
        raise InputError("Learning needs the space's marginals. Subclass Space, which derives them from ln Z.")
    costs = cost_pairs(pairs)
    costs = costs[:, :, None] if costs.ndim == 3 else costs
    parts = costs.shape[-1]
    if costs.ndim > 4 or not np.isfinite(costs).all():
        raise InputError("Only a list of finite costs can be transformed. Leave out the parts that are forbidden.")
    if owners is not None:
        owners = np.column_stack([owners])
        if len(owners) != parts or owners.dtype.kind not in "iu" or owners.min() < 0:
            raise InputError(f"owners must have whole numbers from 0, in a row for each of the {parts:,} parts.")
    family = Family(costs, float(space.marginals(np.zeros(parts)).mean()), space.log_size, owners)
    gibbs = gibbs or capacity(space, costs[:, :, 0])
    straight = LearnedPosterior(_paid(gibbs, family.straight_price), family.straight_price / LN2, family, None)
    if space.log_size - gibbs.capacity_bits * LN2 < family.price(family.centres) - family.straight_price:
        return straight

    # Where pairs are large, a few suffice to find the shape. All of them score it.
    features, searched = family.features(costs), max(_SEARCHED_CELLS // parts, math.ceil(len(costs) / 4))
    search = _Search(space, family, features[:searched], progress)
    beta, shape, net = search.climbed(*search.start())
    if net < LN2 * straight.curve.pair_bits[:searched, straight.curve.peak].mean() - _ROUNDING_GAIN:
        return straight
    shape = search.rounded(beta, shape)
    betas, price = beta * _AROUND_PEAK, family.price(shape)
    nats = [[agreement(space, *own * pair) for own in betas] for pair in family.costs(shape, features)]
    curve = CapacityCurve.from_pairs(np.r_[0, betas], np.pad(nats, ((0, 0), (1, 0))))
    bent = LearnedPosterior(_paid(curve, price), price / LN2, family, shape)
    return bent if bent.capacity_bits > straight.capacity_bits else straight


def _paid(curve: CapacityCurve, price: float) -> CapacityCurve:
    """Every pair pays in full, since halves of one table share their noise. Beta = 0 needs no choice."""
    return CapacityCurve.from_pairs(curve.resolutions, curve.pair_bits * LN2 - price * (curve.resolutions > 0))


@dataclass
class _Search:
    space: SolutionSpace
    family: Family
    features: Floats
    progress: Progress
    gradients: int = 0

    def net(self, beta: float, shape: Floats) -> float:
        """The mean agreement, less the price."""
        nats = [agreement(self.space, *pair) for pair in beta * self.family.costs(shape, self.features)]
        return float(np.mean(nats)) - self.family.price(shape)

    def start(self) -> tuple[float, Floats]:
        starts = []
        for shape in self.family.starts():
            bend = self.family.bend(shape)
            starts += [(nats / (bend.cap - bend.floor), shape) for nats in _START_NATS]
        return max(starts, key=lambda start: self.net(*start))

    def climbed(self, beta: float, shape: Floats) -> tuple[float, Floats, float]:
        scale = np.r_[0.3, self.family.strides]
        start = np.r_[math.log(beta), shape]

        def descent(moves: Floats) -> tuple[float, Floats]:
            net, gradient = self.net_and_gradient(start + scale * moves)
            return -net, -gradient * scale

        options = {"maxfun": _MOST_GRADIENTS, "ftol": 5e-4}
        bounds = [(-20, 20)] * len(start)
        found = minimize(descent, 0 * start, jac=True, bounds=bounds, options=options)
        point = start + scale * found.x
        return math.exp(point[0]), point[1:], -found.fun

    def net_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        """By ln beta and the shape. A part's cost moves the agreement by its own marginal less the joint one."""
        self.progress("Learning", self.gradients, max(self.gradients + 1, _MOST_GRADIENTS))
        self.gradients += 1

        def costs_at(point: Floats, features: Floats) -> Floats:
            return math.exp(point[0]) * self.family.costs(point[1:], features)

        nudged = point + _NUDGE * np.eye(len(point))
        nats, slopes = 0.0, np.zeros(len(point))
        for features in self.features:
            costs = costs_at(point, features)
            (first, second, joint), marginals = zip(*map(self._weighed, [*costs, costs.sum(0)]), strict=True)
            nats += self.space.log_size + joint - first - second
            pulls = np.array(marginals[:2]) - marginals[2]
            live = np.flatnonzero(np.abs(pulls).max(0) > 1e-6)
            features, costs, pulls = features[..., live], costs[:, live], pulls[:, live]
            slopes += [(pulls * (costs_at(near, features) - costs)).sum() / _NUDGE for near in nudged]
        price = self.family.price(point[1:])
        price_slopes = np.array([self.family.price(near[1:]) - price for near in nudged]) / _NUDGE
        return nats / len(self.features) - price, slopes / len(self.features) - price_slopes

    def rounded(self, beta: float, shape: Floats) -> Floats:
        """Only the lattice's shapes have a price. Each coordinate goes to the better of its two neighbours."""
        best = self.family.on_lattice(shape)
        highest = self.net(beta, best)
        moves = np.diag(np.sign(shape - best) * self.family.steps)
        for move in moves[np.abs(shape - best) > 0.2 * self.family.steps]:
            if (net := self.net(beta, best + move)) > highest:
                best, highest = best + move, net
        return best

    def _weighed(self, costs: Costs) -> tuple[float, Floats]:
        if hasattr(self.space, "log_partition_and_marginals"):
            return self.space.log_partition_and_marginals(costs)
        return self.space.log_partition(costs), self.space.marginals(costs)
