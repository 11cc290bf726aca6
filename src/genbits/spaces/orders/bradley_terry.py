"""The Bradley-Terry model: left beats right with probability expit(its score - right's + covariates @ effects).

A tie is half a win. The parameters are the items' scores, and then the covariates' effects.
"""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

from genbits.arrays import Floats, Ints
from genbits.spaces.orders.dependence import sums_by
from genbits.spaces.orders.posterior import leagues_of, levels_of

_MOST_STEPS = 100


def incidence(items: int, left: Ints, right: Ints) -> sparse.csr_array:
    """The matrix that turns the scores into each pair's gap."""
    sides = np.column_stack([left, right]).ravel()
    return sparse.csr_array((np.tile([1.0, -1.0], len(left)), sides, 2 * np.arange(len(left) + 1)), (len(left), items))


class BradleyTerry:
    """The likelihood of rows of `games`, of which the left side has so many `wins`. `covariates` has a row each."""

    def __init__(self, items: int, left: Ints, right: Ints, games: Floats, wins: Floats, covariates: Floats) -> None:
        pairings, self._pairing = np.unique(left * items + right, return_inverse=True)
        self.items, (self.left, self.right) = items, np.divmod(pairings, items)
        self._cells, self.meetings = pairings, self._by_pairing(games)
        if not len(covariates):  # Nothing tells one pairing's rows apart.
            games, wins, self._pairing = self.meetings, self._by_pairing(wins), np.arange(len(pairings))
        self.games, self.wins, self.covariates = games, wins, covariates.reshape(len(covariates), len(games))
        self.played = sums_by(self.left, self.meetings, items) + sums_by(self.right, self.meetings, items)

    @cached_property
    def leagues(self) -> Ints:
        return leagues_of(sparse.coo_array((self.meetings, (self.left, self.right)), (self.items, self.items)))

    @cached_property
    def levels(self) -> Floats:
        return levels_of(self.leagues)

    def laplacian(self, weights: Floats) -> Floats:
        """The sum over the pairings of their weight times their squared gap, as a quadratic form."""
        form = sums_by(self._cells, -weights, self.items**2).reshape(self.items, self.items)
        form += form.T
        np.fill_diagonal(form, -form.sum(1))
        return form

    def prior(self, pulls: Floats | float) -> Floats:
        """The precision of a prior that draws each item towards its own opponents, and holds each league's mean at 0.

        On a well-mixed schedule, a pull of 1 makes the scores independent N(0, 1). Unlike that prior, this one does not
        take two divisions that seldom meet to be equally strong. Each effect is N(0, 1).
        """
        shares = pulls / self.played.clip(1)
        among_scores = self.laplacian(self.meetings * (shares[self.left] + shares[self.right]) / 2) + self.levels
        return linalg.block_diag(among_scores, np.eye(len(self.covariates)))

    def odds(self, parameters: Floats) -> Floats:
        gaps = parameters[self.left] - parameters[self.right]
        return gaps[self._pairing] + parameters[self.items :] @ self.covariates

    def derivatives(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The log likelihood's gradient, and the information."""
        chances = expit(self.odds(parameters))
        residuals, weights = self.wins - self.games * chances, self.games * chances * (1 - chances)
        gradient = np.concatenate([self._by_item(residuals), self.covariates @ residuals])
        weighted = self.covariates * weights
        across = np.reshape([self._by_item(row) for row in weighted], (-1, self.items))
        among_scores = self.laplacian(self._by_pairing(weights))
        return gradient, np.block([[among_scores, across.T], [across, weighted @ self.covariates.T]])

    def mode(self, prior: Floats, start: Floats | None = None, tolerance: float = 1e-9) -> Floats:
        """By Newton's method, with long steps halved until they gain."""

        def log_density(parameters: Floats) -> float:
            odds = self.odds(parameters)
            return float(self.wins @ odds - self.games @ np.logaddexp(0, odds) - parameters @ prior @ parameters / 2)

        parameters = np.zeros(len(prior)) if start is None else start
        for _ in range(_MOST_STEPS):
            gradient, information = self.derivatives(parameters)
            gradient -= prior @ parameters
            step = linalg.cho_solve(linalg.cho_factor(information + prior, check_finite=False), gradient)
            if step @ gradient < tolerance:
                return parameters + step
            while np.abs(step).max() > 0.5 and log_density(parameters + step) < log_density(parameters):
                step /= 2
            parameters = parameters + step
        return parameters

    def _by_item(self, values: Floats) -> Floats:
        """The sum over each item's rows on the left, less that on the right."""
        sums = self._by_pairing(values)
        return sums_by(self.left, sums, self.items) - sums_by(self.right, sums, self.items)

    def _by_pairing(self, values: Floats) -> Floats:
        return sums_by(self._pairing, values)
