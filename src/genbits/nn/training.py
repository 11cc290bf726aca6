"""The one training loop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

from genbits.errors import InputError
from genbits.nn.hardware import has_bfloat16, recycle_large_blocks
from genbits.nn.network import Network

SCHEDULES = ("one-cycle", "paper")
WARM_UP = 0.25
"""The share of one-cycle training over which the learning rate and beta rise."""


@dataclass(frozen=True)
class Schedule:
    """`one-cycle` is AdamW rising to `learning_rate` and falling to 0. `paper` is appendix D.6's Adam."""

    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float

    @property
    def momenta(self) -> tuple[float, float]:
        return (0.5, 0.999) if self.name == "paper" else (0.9, 0.999)

    def at(self, epoch: float) -> tuple[float, float]:
        """The learning rate, and the share of beta that applies, this many epochs in."""
        if self.name == "paper":
            return self.learning_rate * 0.97 ** math.floor(epoch), 1.0
        rise, fall = epoch / self.epochs / WARM_UP, (1 - epoch / self.epochs) / (1 - WARM_UP)
        return self.learning_rate * min(rise, fall), min(rise, 1.0)


def train(
    network: Network,
    x: NDArray[np.generic],
    labels: NDArray[np.intp],
    *,
    beta: float,
    schedule: Schedule,
    device: torch.device,
    balanced: bool = False,
) -> Iterator[int]:
    """Minimise cross-entropy + beta x rate, yielding the count of epochs done after each one."""
    recycle_large_blocks()
    network.to(device)
    inputs, targets = torch.from_numpy(x).to(device), torch.from_numpy(labels).long().to(device)
    counts = torch.bincount(targets)
    class_weights = len(targets) / (len(counts) * counts) if balanced else None
    # A small dense network spends longer casting than it saves.
    halved = has_bfloat16(device) and network.blueprint.encoder != "mlp"
    optimiser = _FusedAdamW([weight for weight in network.parameters() if weight.requires_grad], schedule)
    # Even batches, so that none is left with a single row.
    batches = max(1, round(len(targets) / schedule.batch_size))

    for epoch in range(schedule.epochs):
        network.train()
        for index, rows in enumerate(torch.randperm(len(targets), device=device).tensor_split(batches)):
            learning_rate, beta_share = schedule.at(epoch + (index + 0.5) / batches)
            batch_labels = targets.index_select(0, rows)
            with torch.enable_grad():
                with torch.autocast(device.type, torch.bfloat16, enabled=halved):
                    features = network.features(inputs.index_select(0, rows))
                latent, rate = network.bottleneck(features, batch_labels)
                misfit = functional.cross_entropy(network.head(latent), batch_labels, class_weights, reduction="sum")
                loss = misfit / len(rows) + beta * beta_share * rate
            optimiser.step(loss, learning_rate)
        if not loss.isfinite():
            raise InputError(
                f"Training diverged in epoch {epoch + 1}. Lower the learning rate or beta, "
                "or scale the inputs if the encoder is your own."
            )
        yield epoch + 1
    network.cpu().eval()


class _FusedAdamW:
    """torch's fused kernel without `torch.optim.AdamW`, whose first use spends seconds loading the compiler."""

    def __init__(self, weights: list[torch.nn.Parameter], schedule: Schedule) -> None:
        self.weights: list[Tensor] = list(weights)
        self.schedule = schedule
        self.averages = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.steps = [weight.new_zeros(()) for weight in weights]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        # backward(), unlike autograd.grad, lays each gradient out like its weight, as the kernel assumes.
        loss.backward()
        used = [index for index, weight in enumerate(self.weights) if weight.grad is not None]
        weights, averages, squares, steps = (
            [tensors[index] for index in used] for tensors in (self.weights, self.averages, self.squares, self.steps)
        )
        with torch.no_grad():
            adam(
                weights,
                [weight.grad for weight in weights if weight.grad is not None],
                averages,
                squares,
                [],
                steps,
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=self.schedule.momenta[0],
                beta2=self.schedule.momenta[1],
                lr=learning_rate,
                weight_decay=self.schedule.weight_decay,
                eps=1e-8,
                maximize=False,
            )
        for weight in weights:
            weight.grad = None
