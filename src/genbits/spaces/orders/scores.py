"""Several results of each item, whose mean is its score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.orders.dependence import InGroups, first_half, outer_sum, sums_by, trust_in_scatter
from genbits.spaces.orders.means import PairedMeans, PlainMeans
from genbits.spaces.orders.posterior import ScorePosterior, margins
from genbits.spaces.orders.variances import moderated


@dataclass(frozen=True, eq=False)
class Scores(InGroups):
    """An entry for each result: its item's score, plus its occasion's offset, plus noise. High `values` are best.

    Attributes:
        occasions: They count from 0. None if the results are not paired, and so have no offsets.
        groups: The independent units, which hold whole occasions.
        weights: How much each entry's occasion counts in the mean, about 1.
        inflation: How much the noise's variance exceeds what independent results would give.
    """

    items: int
    members: Ints
    occasions: Ints | None
    values: Floats
    groups: Ints
    weights: Floats
    inflation: float = 1.0

    fewest_units = 2

    @property
    def leagues(self) -> Ints:
        return self._fit.leagues

    @property
    def scores(self) -> Floats:
        """The mean, with the offsets allowed for, so that missing a hard question is no gain."""
        return self._fit.effects + self._fit.level

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.members)

    @cached_property
    def errors(self) -> tuple[Floats, Floats]:
        """Of each score by itself, and so with the luck of the occasions, which cancels from the gaps."""
        fit, spare = self._fit, self._spare
        shared = sums_by(self.groups, fit.level_shares)
        variances = self._scatter.diagonal() + 2 * (fit.inverse @ (self._gradients.T @ shared)) + shared @ shared
        modelled = self._modelled.diagonal()
        shown = (spare > 0) & (variances > 1e-9 * modelled)
        variances = np.where(shown, variances * (1 + 1 / spare.clip(1)), modelled + shared @ shared)
        return np.sqrt(variances), np.where(shown, spare, self.freedom)

    @property
    def freedom(self) -> float:
        """Of the variance pooled over all items."""
        return max(float(self._spare @ (1 - self._absorbed)), 1)

    @cached_property
    def posterior(self) -> ScorePosterior:
        """The gaps' covariance takes its correlations from the groups' scatter, the more so the more there are."""
        trust = trust_in_scatter(float(np.median(self._spare)))
        own, scatter = self._modelled.diagonal(), self._scatter
        stretch = np.sqrt(own / np.maximum(scatter.diagonal(), 1e-9 * own).clip(1e-300))
        blended = (1 - trust) * self._modelled + trust * scatter * np.outer(stretch, stretch)
        return ScorePosterior.about(self.scores, self.leagues, self._modelled, blended, self.freedom)

    def halves(self, rng: np.random.Generator) -> list[Floats]:
        if self.units == len(self.groups):  # Each item's own results are split evenly.
            order = np.lexsort((rng.random(len(self.members)), self.members))
            first = order.argsort() % 2 == 0
        else:
            first = first_half(self.groups, rng)
        return [self.margins_from(first), self.margins_from(~first)]

    def margins_from(self, chosen: Mask) -> Floats:
        fit = self._means(chosen)
        return margins(fit.effects, fit.covariance(self._variances), fit.leagues)

    @cached_property
    def _fit(self) -> PlainMeans | PairedMeans:
        return self._means(np.ones(len(self.members), bool))

    def _means(self, chosen: Mask) -> PlainMeans | PairedMeans:
        members, values, weights = self.members[chosen], self.values[chosen], self.weights[chosen]
        if self.occasions is None:
            return PlainMeans(self.items, members, values, weights)
        return PairedMeans(self.items, members, self.occasions[chosen], values, weights)

    @cached_property
    def _absorbed(self) -> Floats:
        """The share of each item's noise that goes into the offsets."""
        return sums_by(self.members, 1 / self._fit.rivals) / self.counts

    @property
    def _spare(self) -> Ints:
        return self.units_seen - 1

    @cached_property
    def _gradients(self) -> sparse.csr_array:
        return sparse.csr_array((self.weights * self._fit.residuals, (self.groups, self.members)))

    @cached_property
    def _scatter(self) -> Floats:
        return self._fit.carried(outer_sum(self._gradients))

    @cached_property
    def _variances(self) -> Floats:
        """Of one result of each item: at least that of rounding, since coarse results can agree by chance."""
        steps = np.diff(np.unique(self.values.round(12)))
        expected = sums_by(self.members, self.weights**2) * (1 - self._absorbed) * self._spare / self.units_seen
        own = self.inflation * self._gradients.power(2).sum(0) / expected.clip(1e-12)
        rounding = (steps.min() if len(steps) else 1) ** 2 / 12 / max(self.counts.mean() - 1, 1)
        variances = moderated(np.maximum(own, rounding), self._spare * (expected > 1e-9), self.freedom)
        # Through the offsets, each item's residuals hold a share of all the others' noise.
        others = (1 / self._absorbed.clip(1e-12) - 2).clip(1)
        return np.maximum(variances + (variances - variances.mean()) / others, variances / 4)

    @cached_property
    def _modelled(self) -> Floats:
        return self._fit.covariance(self._variances)
