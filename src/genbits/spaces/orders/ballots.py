"""Ballots, each of which compares all pairs of its items. The pairs are added up, and never listed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.jit import kernel
from genbits.spaces.orders.bradley_terry import incidence
from genbits.spaces.orders.comparisons import Comparisons, margins_of
from genbits.spaces.orders.dependence import Dependence, InGroups, cells_of, first_half, sums_by
from genbits.spaces.orders.posterior import ScorePosterior


@dataclass(frozen=True, eq=False)
class Ballots(InGroups):
    """An entry for each item on each ballot, where high `values` are best.

    `ballots` count up from 0 in the order of the entries. `groups`, the independent units, hold whole ballots.
    """

    items: int
    members: Ints
    ballots: Ints
    values: Floats
    groups: Ints

    fewest_units = Comparisons.fewest_units

    @property
    def leagues(self) -> Ints:
        return self._totals.leagues

    @property
    def counts(self) -> Ints:
        return self._totals.counts

    @property
    def scores(self) -> Floats:
        return self._totals.scores

    @property
    def errors(self) -> tuple[Floats, float]:
        return self.posterior.errors, self.posterior.freedom

    @property
    def mean_ranks(self) -> Floats | None:
        """If every ballot has every item."""
        ballots, (wins, ties) = self.ballots[-1] + 1, self._tallies
        if len(self.members) < ballots * self.items:
            return None
        return 1 + (wins.sum(0) + (ties.sum(0) + ties.sum(1)) / 2) / ballots

    @cached_property
    def posterior(self) -> ScorePosterior:
        return self._totals.fit.posterior_under(self.dependence(self.groups))

    def dependence(self, groups: Ints) -> Dependence:
        residuals, own_weights, squares = self._sums
        item, cell = cells_of(self.members, groups)
        in_cell = sums_by(cell, own_weights)
        luck_in_cell = in_cell**2 + sums_by(cell, squares)
        luck = self._luck(np.bincount(item), sums_by(item, luck_in_cell))
        gradients = sparse.csr_array((residuals, (groups, self.members)))
        return Dependence(item, in_cell, luck_in_cell, luck, gradients, self._totals.fit.dispersion)

    def surprises(self) -> tuple[Ints, Floats]:
        """For each entry, its item and how much better it did than expected in its average pair."""
        return self.members, self._sums[0] / np.bincount(self.ballots)[self.ballots]

    def halves(self, rng: np.random.Generator) -> list[Floats]:
        first = first_half(self.groups, rng)
        return [self.margins_from(first), self.margins_from(~first)]

    def margins_from(self, chosen: Mask) -> Floats:
        return margins_of(self._comparisons(*self._tally(chosen)).model, self._totals.fit.pull)

    def _luck(self, cells: Ints, all_luck: Floats) -> sparse.csr_array:
        """An item's luck in a group moves all its pairs there at once, here as in its average group.

        That is exact for complete ballots. What it leaves of each item's variance is spread over its pairs.
        """
        model = self._totals.model
        by_pair = model.meetings * self._weights[model.left, model.right]
        gaps = incidence(self.items, model.left, model.right)
        information = gaps.T @ sparse.diags_array(by_pair) @ gaps
        on_average = sparse.diags_array(cells**-0.5) @ information
        rest = (all_luck - on_average.power(2).sum(0)).clip(0) / information.diagonal().clip(1e-12)
        spread = sparse.diags_array(np.sqrt(by_pair * (rest[model.left] + rest[model.right]) / 2)) @ gaps
        return sparse.vstack([on_average, spread], "csr")

    @cached_property
    def _chances(self) -> Floats:
        return expit(self._totals.fit.mode[:, None] - self._totals.fit.mode)

    @property
    def _weights(self) -> Floats:
        return self._chances * (1 - self._chances)

    @cached_property
    def _sums(self) -> Floats:
        shift = self._totals.fit.unshrinking
        expected = self._chances + self._weights * (shift[:, None] - shift)
        return _sum_over_pairs(self._starts, self.members, self.values, expected, self._weights)

    @cached_property
    def _starts(self) -> Ints:
        return np.append(0, np.bincount(self.ballots).cumsum())

    @cached_property
    def _tallies(self) -> tuple[Ints, Ints]:
        return self._tally(np.ones(len(self.members), bool))

    @cached_property
    def _totals(self) -> Comparisons:
        return self._comparisons(*self._tallies)

    def _tally(self, chosen: Mask) -> tuple[Ints, Ints]:
        return _tally(self._starts, self.members, self.values, chosen, self.items)

    def _comparisons(self, wins: Ints, ties: Ints) -> Comparisons:
        tied, left, right = np.nonzero(tallies := np.stack([wins, ties]))
        return Comparisons(self.items, left, right, 1 - tied / 2, tallies[tied, left, right], np.zeros((0, len(left))))


@kernel
def _tally(starts: Ints, members: Ints, values: Floats, chosen: Mask, items: int) -> tuple[Ints, Ints]:
    """How often the row's item beat the column's, and how often they tied with the row's listed first."""
    wins, losses, ties = np.zeros((3, items, items), np.intp)
    for ballot in range(len(starts) - 1):
        if chosen[starts[ballot]]:
            for one in range(starts[ballot], starts[ballot + 1]):
                for other in range(one + 1, starts[ballot + 1]):
                    wins[members[one], members[other]] += values[one] > values[other]
                    losses[members[one], members[other]] += values[one] < values[other]
                    ties[members[one], members[other]] += values[one] == values[other]
    return wins + losses.T, ties


@kernel
def _sum_over_pairs(starts: Ints, members: Ints, values: Floats, expected: Floats, weights: Floats) -> Floats:
    """Over each entry's pairs: the residuals, the information, and its squares."""
    sums = np.zeros((3, len(members)))
    for ballot in range(len(starts) - 1):
        for one in range(starts[ballot], starts[ballot + 1]):
            residual = weight = square = 0.0
            for other in range(starts[ballot], starts[ballot + 1]):
                outcome = (values[one] > values[other]) + (values[one] == values[other]) / 2
                own = weights[members[one], members[other]] * (one != other)
                residual += outcome - expected[members[one], members[other]]
                weight, square = weight + own, square + own * own
            sums[0, one], sums[1, one], sums[2, one] = residual, weight, square
    return sums
