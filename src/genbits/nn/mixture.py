"""The Gaussian-mixture prior (GM-MDL) of Sefidgaran, Zaidi and Krasnowski, ICLR 2025."""

import math
from typing import Any

import torch
from torch import Tensor

from genbits.errors import InputError
from genbits.nn.centres import CentrePrior, GroupTotals, sound_rows
from genbits.nn.priors import class_indices, inspectable, variance, widened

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
        labels, mean, var = class_indices(labels, self.classes), widened(mean), variance(std)
        with torch.no_grad():
            exponents, offsets, ratios = self._exponents(mean, var, *self._of_class(labels))
            log_weights = self._barring_unseeded(-self.weights.index_select(0, labels).log(), labels).neg()
            logits = log_weights.log_softmax(1) - exponents
            g, p = logits.softmax(2)[..., None]
            # The slopes reuse the arrays at hand, which is much cheaper than autograd.
            mean_slope = offsets.mul_(p.add(g, alpha=2) / (-4 * self.scale)).sum(1)
            var_slope = (ratios.mul_(g).sum(1) - 1) / (4 * (var + EPSILON))
            rates = -logits.logsumexp(2).mean(0)
        return _WithSlopes.apply(mean, var, rates, mean_slope, var_slope)

    @torch.no_grad()
    def _move(self, mean: Tensor, std: Tensor, labels: Tensor) -> Tensor:
        mean, var, sound = sound_rows(mean, std)
        (means, variances), weights = self._of_class(labels), self.weights.index_select(0, labels)
        exponents, offsets, _ = self._exponents(mean, var, means, variances)
        exponents = self._barring_unseeded(exponents, labels)
        nearest, seeding = self._seed(*exponents[0].min(1), labels, sound[:, 0])
        chosen = torch.zeros_like(weights).scatter_(1, nearest[:, None], sound.to(weights.dtype))
        responsibilities = (weights.log() - exponents).softmax(2) * sound
        totals, taken = GroupTotals(labels, self.classes), self.rows_taken.index_select(0, labels)
        if not inspectable(seeding) or seeding.any():
            fresh = totals.of(chosen * seeding[:, None]) > 0
            responsibilities = torch.where(seeding[:, None], chosen, responsibilities)
            taken, weights = taken.masked_fill(fresh, 0), weights.masked_fill(fresh, 1 / self.centres)

        g, p = responsibilities
        row_weights = torch.stack([g.lerp(p, 1 / 3), g, g.lerp(p, 1 / 2), chosen], 1)
        counts = totals.of(row_weights)
        mean_count, _, weight_count, chosen_count = counts.unbind(1)
        class_rows = chosen_count.sum(1, keepdim=True)

        # A new component averages its first rows evenly, and less than a row moves one by less than a step.
        count = counts[:, :2]
        steps = torch.stack([mean.new_full((1,), min(self.stride * step, 1)) for step in (self.step, VARIANCE_STEP)])
        reach = torch.maximum(steps / count.clamp(min=1), (taken[:, None] + count).clamp(min=1e-12).reciprocal())
        mean_pull, variance_pull = (reach * row_weights[:, :2])[..., None].unbind(1)
        kept = (1 - reach[:, 1] * count[:, 1]).clamp(min=0)
        weights = weights + (weight_count - class_rows * weights) * (
            self.stride * WEIGHT_STEP / class_rows.clamp(min=1)
        )
        weights = weights.clamp(min=SMALLEST_WEIGHT)
        idle = (self.rows_idle.index_select(0, labels) + class_rows) * chosen_count.logical_not()

        self.means.index_add_(0, labels, offsets.mul_(-mean_pull))
        # Rows of one class write the same values, so repeated indices do no harm.
        self.variances.index_copy_(0, labels, variances.mul_(kept[..., None]))
        self.variances.index_add_(0, labels, torch.mul(variance_pull, var[:, None], out=variances))
        self.weights.index_copy_(0, labels, weights / weights.sum(1, keepdim=True))
        self.rows_taken.index_copy_(0, labels, taken + mean_count)
        self.rows_idle.index_copy_(0, labels, idle)
        return nearest.add(labels, alpha=self.centres)

    def _exponents(self, mean: Tensor, var: Tensor, means: Tensor, variances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """K and P stacked, then m - mean (in place of `means`) and r, for each row and component."""
        offsets, ratios = means.sub_(mean[:, None]), variances + EPSILON
        torch.div((var + EPSILON)[:, None], ratios, out=ratios)
        half_distance = torch.linalg.vector_norm(offsets, dim=2).square() / (4 * self.scale)
        spread = ratios.log().sub_(ratios).sum(2).add_(var.shape[1]).mul_(-0.5)
        return torch.stack([spread.add_(half_distance, alpha=2), half_distance]), offsets, ratios


class _WithSlopes(torch.autograd.Function):
    """Each row's rate, as a function of its mean and variance whose first derivatives are given."""

    @staticmethod
    def forward(ctx: Any, mean: Tensor, var: Tensor, rates: Tensor, mean_slope: Tensor, var_slope: Tensor) -> Tensor:
        ctx.save_for_backward(mean_slope, var_slope)
        return rates.clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise InputError("The mixture prior has no second derivatives. Leave out create_graph, or use cdvib-lossy.")
        return *(slope * gradient[:, None] for slope in ctx.saved_tensors), None, None, None
