"""The subsets of a given size, as a solution space."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from genbits.agreement.channel import permutations
from genbits.agreement.space import Costs
from genbits.arrays import Floats, Ints
from genbits.errors import InputError, require_count
from genbits.logspace import log_choose
from genbits.spaces.jit import finite_kernel


@dataclass(frozen=True)
class SubsetSpace:
    """A `SolutionSpace` whose solutions have `size` of the `parts`.

    Its Gibbs distribution is that of independent coins, given that `size` of them show heads. With coins that make
    this count likely, nothing underflows at any scale of costs.
    """

    parts: int
    size: int

    def __post_init__(self) -> None:
        require_count("The number of parts", self.parts, 1)
        require_count("The size of a subset", self.size, 0, self.parts)

    @property
    def log_size(self) -> float:
        return float(log_choose(self.parts, self.size))

    def log_partition(self, costs: Costs) -> float:
        if (level := self._level(costs)) is None:
            return -math.inf
        heads, finite = _chances(level - costs), np.isfinite(costs)
        chance = _counts(heads, np.zeros((2, self.size + 1)))[self.parts % 2, -1]
        # Each coin's ln(1 + e^gain), by its likelier side.
        totals = np.maximum(level - costs, 0) - np.log(np.maximum(heads, 1 - heads))
        return float(math.log(chance) + totals[finite].sum() - (self.size - np.isneginf(costs).sum()) * level)

    def marginals(self, costs: Costs) -> Floats:
        heads = self._heads(costs)
        before, after = self._table(heads), self._table(heads[::-1])[::-1]
        others = (before[:-1, :-1] * after[1:, :-1][:, ::-1]).sum(1)
        return heads * others / before[-1, -1]

    def sample(self, costs: Costs, rng: np.random.Generator) -> Ints:
        heads, chosen = self._heads(costs), np.zeros(self.parts, bool)
        before, left = self._table(heads), self.size
        for part, uniform in zip(range(self.parts)[::-1], rng.random(self.parts), strict=True):
            if left and uniform * before[part + 1, left] < heads[part] * before[part, left - 1]:
                chosen[part], left = True, left - 1
        return np.flatnonzero(chosen)

    def transformations(self) -> Ints:
        """Relabelling the parts takes any subset to any other."""
        return permutations(self.parts, "features")

    def _table(self, heads: Floats) -> Floats:
        return _counts(heads, np.zeros((self.parts + 1, self.size + 1)))

    def _heads(self, costs: Costs) -> Floats:
        if (level := self._level(costs)) is None:
            raise InputError("No subset has all the required parts and none of the forbidden ones. Relax the costs.")
        return _chances(level - costs)

    def _level(self, costs: Costs) -> float | None:
        """The cost whose coin is fair, when about `size` heads are expected. None if no subset is feasible."""
        if np.shape(costs) != (self.parts,):
            raise InputError(f"Give one cost for each of the {self.parts:,} parts, not an array of {np.shape(costs)}.")
        finite, wanted = costs[np.isfinite(costs)], self.size - np.isneginf(costs).sum()
        if np.isnan(costs).any() or not 0 <= wanted <= len(finite):
            return None
        if len(finite) == 0:
            return 0.0
        expected, place = np.clip(wanted, 0.25, len(finite) - 0.25), [max(wanted - 1, 0), min(wanted, len(finite) - 1)]
        last_in, first_out = np.partition(finite, place)[place]
        return brentq(lambda level: _chances(level - finite).sum() - expected, last_in - 40, first_out + 40, xtol=0.1)


def _chances(gains: Floats) -> Floats:
    """As `expit`, which takes three times as long."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-gains))


@finite_kernel
def _counts(heads: Floats, table: Floats) -> Floats:
    """Row i gets the probability of each count of heads among the first i coins. A short table is reused in turn."""
    table[0, 0] = 1.0
    for coin in range(len(heads)):
        old, new, head = table[coin % len(table)], table[(coin + 1) % len(table)], heads[coin]
        new[0] = old[0] * (1 - head)
        for count in range(1, len(new)):
            chance = old[count] * (1 - head) + old[count - 1] * head
            new[count] = chance if chance > 1e-200 else 0.0  # Subnormal numbers are slow.
    return table
