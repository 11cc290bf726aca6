"""What a prior is, and those without running statistics."""

from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn

from genbits.errors import InputError, require_count

SMALLEST_STD = 1e-6
LARGEST_STD = 1e9
"""Between these, a ratio of two variances stays finite in float32."""


class Prior(nn.Module):
    """A code for latents. Subclasses supply `rate`, and `update` if they follow the data.

    `mean` and `std` have a row for each example, and `labels` has its class index.
    """

    def rate(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        """The nats that describe each row's latent."""
        raise NotImplementedError

    def update(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> None:
        """Move the running statistics towards one batch."""

    def forward(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        """Update, then rate. The other order gives wrong gradients under `torch.compile`."""
        self.update(mean, std, labels)
        return self.rate(mean, std, labels)

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Keep float32 through `model.half()`: a 16-bit average with a small step never moves."""

        def without_halving(tensor: Tensor) -> Tensor:
            moved = fn(tensor)
            return tensor.to(moved.device) if moved.dtype in (torch.float16, torch.bfloat16) else moved

        return super()._apply(without_halving, recurse)


class NoPrior(Prior):
    """No regulariser: every latent is free."""

    def rate(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        return widened(mean.new_zeros(len(mean)))


class StandardPrior(Prior):
    """The variational information bottleneck's fixed N(0, I), equation 13 of the paper."""

    def rate(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        return gaussian_kl(widened(mean).square(), variance(std))


class ClassPrior(Prior):
    """The conditional entropy bottleneck (Fischer 2020): N(m, I) for each class, with m learned by gradient."""

    def __init__(self, classes: int, latent: int) -> None:
        super().__init__()
        require_count("classes", classes, low=1)
        self.means = nn.Parameter(torch.zeros(classes, latent))

    def rate(self, mean: Tensor, std: Tensor, labels: Tensor | None) -> Tensor:
        class_mean = self.means.index_select(0, class_indices(labels, len(self.means)))
        return gaussian_kl((widened(mean) - class_mean).square(), variance(std))


def class_indices(labels: Tensor | None, classes: int) -> Tensor:
    if labels is None:
        raise InputError("This prior needs each row's class while training: call the layer as layer(x, labels).")
    if labels.ndim != 1 or labels.is_floating_point():
        raise InputError("labels must be a vector of class indices. For one-hot rows, pass labels.argmax(1).")
    if inspectable(labels) and not all(0 <= label < classes for label in set(labels.tolist())):
        raise InputError(f"labels must run from 0 to {classes - 1}. Renumber them, or raise `classes`.")
    return labels.long()


def inspectable(tensor: Tensor) -> bool:
    """Whether code may branch on the values. That would stall a GPU, and break a compiled graph."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def gaussian_kl(squared_distance: Tensor, variance_ratio: Tensor) -> Tensor:
    """KL(N(m, v) || N(m', v')) over the last axis, from (m - m')^2 / v' and v / v'."""
    return 0.5 * (squared_distance + variance_ratio - 1 - variance_ratio.log()).sum(-1)


def variance(std: Tensor) -> Tensor:
    return widened(std).clamp(SMALLEST_STD, LARGEST_STD).square()


def widened(tensor: Tensor) -> Tensor:
    """The tensor in float32 or better."""
    return tensor if tensor.dtype == torch.float64 else tensor.float()
