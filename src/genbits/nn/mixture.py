"""The Gaussian-mixture prior (GM-MDL) of Sefidgaran, Zaidi and Krasnowski, ICLR 2025."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from genbits.nn.centres import CentrePrior, GroupTotals, sound_rows
from genbits.nn.priors import class_indices, variance, widened

EPSILON = 0.5
"""The variance that the perturbation adds to both the latent and the component."""
MEAN_STEP, VARIANCE_STEP, WEIGHT_STEP = 0.01, 5e-4, 0.01
SMALLEST_WEIGHT = 1e-4


class MixturePrior(CentrePrior):
    """Code each perturbed latent by a mixture of its class's components, of weight a, mean m and variance v.

        K_j  = |mean - m_j|^2 / 2s + sum(r - 1 - ln r) / 2      s = sqrt(latent) / 2
        P_j  = |mean - m_j|^2 / 4s                              r = (std^2 + 0.5) / (v_j + 0.5)
        rate = -(ln sum_j a_j exp(-K_j) + ln sum_j a_j exp(-P_j)) / 2

    Each batch moves the means by `step` towards those that minimise its rate, and the variances and
    weights likewise. Components are seeded and revived as centres are, where the authors add noise.
    """

    weights: Tensor

    def __init__(self, classes: int, latent: int, *, centres: int = 5, step: float | None = None) -> None:
        super().__init__(classes, latent, lossy=True, centres=centres, step=MEAN_STEP if step is None else step)
        self.scale = math.sqrt(latent) / 2
        self.register_buffer("weights", torch.full((classes, centres), 1 / centres))

    def rate(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        labels = class_indices(labels, self.classes)
        mean, (means, variances) = widened(mean), self._of_class(labels)
        # |mean - m|^2, expanded about the mean's own value: the backward pass is then one small product.
        offsets, nudge = mean.detach()[:, None] - means, mean - mean.detach()
        squares = torch.linalg.vector_norm(offsets, dim=2).square() + _dot(offsets, 2 * nudge)
        exponents = self._exponents(squares, variance(std), variances)
        return -torch.logsumexp(self._log_weights(labels) - exponents, 2).mean(0)

    @torch.no_grad()
    def _move(self, mean: Tensor, std: Tensor, labels: Tensor) -> Tensor:
        mean, var, sound = sound_rows(mean, std)
        means, variances = self._of_class(labels)
        offsets, log_weights = mean[:, None] - means, self._log_weights(labels)
        exponents = self._exponents(torch.linalg.vector_norm(offsets, dim=2).square(), var, variances)
        cost, nearest = exponents[0].masked_fill(log_weights.isinf(), math.inf).min(1)
        nearest, seeding = self._seed(cost, nearest, labels, sound[:, 0])
        chosen = functional.one_hot(nearest, self.centres).to(mean.dtype) * sound
        g, p = torch.where(seeding[:, None], chosen, (log_weights - exponents).softmax(2) * sound)

        row_weights = torch.stack([(2 * g + p) / 3, g, (g + p) / 2, chosen, chosen * seeding[:, None]])
        counts = GroupTotals(labels, self.classes).of(row_weights.transpose(0, 1)).transpose(0, 1)
        mean_count, _, weight_count, chosen_count, founders = counts
        fresh, class_rows = founders > 0, chosen_count.sum(1, keepdim=True)
        taken = self.rows_taken.index_select(0, labels).masked_fill(fresh, 0)

        # A new component averages its first rows evenly, and less than a row moves one by less than a step.
        steps, count = mean.new_tensor([self.step, VARIANCE_STEP]).view(2, 1, 1), counts[:2].clamp(min=1e-12)
        shares = torch.maximum(steps * count.clamp(max=1), counts[:2] / (taken + count))
        mean_pull, variance_pull = (shares * row_weights[:2] / count)[..., None]

        weights = self.weights.index_select(0, labels).masked_fill(fresh, 1 / self.centres)
        weights = weights.lerp(weight_count / class_rows.clamp(min=1), WEIGHT_STEP * class_rows.clamp(max=1))
        weights = weights.clamp(min=SMALLEST_WEIGHT)
        idle = (self.rows_idle.index_select(0, labels) + class_rows) * (chosen_count == 0)

        self.means.index_add_(0, labels, offsets.mul_(mean_pull))
        # Rows of one class write the same values, so repeated indices do no harm.
        self.variances.index_copy_(0, labels, variances.mul_(1 - shares[1, ..., None]))
        self.variances.index_add_(0, labels, torch.mul(variance_pull, var[:, None], out=variances))
        self.weights.index_copy_(0, labels, weights / weights.sum(1, keepdim=True))
        self.rows_taken.index_copy_(0, labels, taken + mean_count)
        self.rows_idle.index_copy_(0, labels, idle)
        return labels * self.centres + nearest

    def _exponents(self, squared_distances: Tensor, var: Tensor, variances: Tensor) -> Tensor:
        """K and P, shaped (2, rows, components)."""
        own, precision = var + EPSILON, (variances + EPSILON).reciprocal_().to(var.dtype)
        spread = _dot(precision, own) - precision.log().sum(2) - (1 + own.log()).sum(1, keepdim=True)
        distance = squared_distances / (2 * self.scale)
        return torch.stack([distance + spread / 2, distance / 2])

    def _log_weights(self, labels: Tensor) -> Tensor:
        return self.weights.index_select(0, labels).log().masked_fill(self._unseeded(labels), -math.inf).log_softmax(1)


def _dot(by_component: Tensor, by_row: Tensor) -> Tensor:
    with torch.autocast(by_row.device.type, enabled=False):
        return torch.bmm(by_row[:, None], by_component.transpose(1, 2))[:, 0]
