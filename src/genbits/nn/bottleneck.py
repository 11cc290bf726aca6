"""The layer that turns features into a noisy latent and says what that latent costs."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from genbits.errors import InputError, require_choice, require_count
from genbits.nn.centres import CentrePrior
from genbits.nn.mixture import MixturePrior
from genbits.nn.priors import SMALLEST_STD, ClassPrior, NoPrior, Prior, StandardPrior, widened

PRIORS: dict[str, Callable[..., Prior]] = {
    "none": lambda *sizes, **options: NoPrior(),
    "vib": lambda *sizes, **options: StandardPrior(),
    "ceb": lambda *sizes, **options: ClassPrior(*sizes),
    "cdvib": partial(CentrePrior, lossy=False),
    "cdvib-lossy": partial(CentrePrior, lossy=True),
    "mixture": lambda *sizes, published, **options: MixturePrior(*sizes, **options),
}


class Bottleneck(nn.Module):
    """A Gaussian latent between an encoder and a classifier's head.

        self.bottleneck = Bottleneck(256, 64, classes=10)
        latent, rate = self.bottleneck(features, labels)
        loss = cross_entropy(self.head(latent), labels) + 0.01 * rate

    In training mode the latent is a draw and the prior follows the batch. In `eval()` mode the latent
    is the mean, nothing changes, and labels are optional.

    Args:
        features: The width of the input.
        latent: The width of the latent.
        classes: How many classes there are. Every prior but none and vib needs it.
        prior: A name from `PRIORS`, or a `Prior` of your own.
        centres: Centres for each class.
        step: How far one row moves its centre; for mixture, how far one batch does.
        published: Use the paper's CDVIB update rules, without the remedies that `CentrePrior` lists.
        synchronised: In a process group, move the centres by the rows of all ranks. Every rank must then
            make each training call. Pass False if the ranks train separate models.
    """

    def __init__(
        self,
        features: int,
        latent: int = 64,
        classes: int | None = None,
        prior: str | Prior = "cdvib-lossy",
        *,
        centres: int = 5,
        step: float | None = None,
        published: bool = False,
        synchronised: bool = True,
    ) -> None:
        super().__init__()
        require_count("features", features, low=1)
        require_count("latent", latent, low=1)
        if not isinstance(prior, Prior):
            require_choice("prior", prior, PRIORS)
            prior = PRIORS[prior](classes, latent, centres=centres, step=step, published=published)
        if isinstance(prior, CentrePrior) and not synchronised:
            prior.synchronised = False
        self.linear = nn.Linear(features, 2 * latent)
        self.prior = prior

    def forward(self, features: Tensor, labels: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the latent, and the batch's mean rate in nats (0 in `eval()` mode without labels)."""
        if labels is not None and len(labels) != len(features):
            raise InputError(f"There are {len(features)} rows but {len(labels)} labels. Give one label a row.")
        mean, std = self.posterior(features)
        latent = torch.addcmul(mean, std, torch.randn_like(std)) if self.training else mean
        if self.training and self.prior.training and not _recomputing():
            rate = self.prior(mean, std, labels)
        elif self.training or labels is not None:
            rate = self.prior.rate(mean, std, labels)
        else:
            rate = mean.new_zeros(1)
        return latent.to(self.linear.weight.dtype), rate.mean()

    @torch.no_grad()
    def start_noisy(self) -> None:
        """Start the deviations near 1. From the usual 0.007, vib, ceb and cdvib can crush a deep encoder's signal."""
        self.linear.bias.chunk(2)[1].add_(5.5)

    def posterior(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's mean and standard deviation, in float32 or better even under autocast."""
        if features.ndim != 2 or features.shape[1] != self.linear.in_features:
            raise InputError(
                f"The bottleneck takes rows of {self.linear.in_features} features, not a tensor of shape "
                f"{tuple(features.shape)}. Flatten or pool it first."
            )
        weight, bias = widened(self.linear.weight), widened(self.linear.bias)
        with torch.autocast(features.device.type, enabled=False):
            mean, raw_std = functional.linear(features.to(weight.dtype), weight, bias).chunk(2, 1)
        return mean, functional.softplus(raw_std - 5) + SMALLEST_STD


def _recomputing() -> bool:
    """Whether activation checkpointing is replaying a forward pass, which must not update the prior again."""
    return not torch.compiler.is_compiling() and torch._C._current_graph_task_id() != -1
