"""The one training loop."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

from genbits.errors import InputError
from genbits.nn import ranks
from genbits.nn.augmentation import augmented
from genbits.nn.centres import CentrePrior
from genbits.nn.hardware import has_bfloat16, random_state, recycle_large_blocks, set_random_state
from genbits.nn.network import Network

SCHEDULES = ("one-cycle", "paper")
WARM_UP = 0.25
"""The share of one-cycle training over which the learning rate and beta rise."""
LONGEST_STRIDE, FEWEST_MOVES = 8, 300
"""A move of the centres adds 5% to a step, so long trainings move them less often, and as much further."""

State = dict[str, NDArray[np.generic]]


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


class Training:
    """Minimises cross-entropy + beta x rate. Iterating trains, and yields the count of epochs done after each.

    If `distributed`, every rank of the process group holds all rows and takes its share of each batch.
    """

    def __init__(
        self,
        network: Network,
        x: NDArray[np.generic],
        labels: NDArray[np.intp],
        *,
        beta: float,
        schedule: Schedule,
        device: torch.device,
        balanced: bool = False,
        augment: str | None = None,
        distributed: bool = False,
    ) -> None:
        recycle_large_blocks()
        self.network, self.beta, self.schedule = network.to(device), beta, schedule
        self.device, self.augment, self.epochs_done = device, augment, 0
        self.inputs, self.targets = torch.from_numpy(x).to(device), torch.from_numpy(labels).long().to(device)
        counts = torch.bincount(self.targets, minlength=network.blueprint.classes)
        self.class_weights = len(labels) / (len(counts) * counts.clamp(min=1)) if balanced else None
        # A small dense network spends longer casting than it saves.
        self.halved = has_bfloat16(device) and network.blueprint.encoder != "mlp"
        # Even batches, so that none is left with a single row.
        self.batches = max(1, round(len(labels) / schedule.batch_size))

        self.weights: list[Tensor] = [weight for weight in network.parameters() if weight.requires_grad]
        # Decay would pull a prior's class means together, whatever the rate asks for.
        exempt = set(network.bottleneck.prior.parameters())
        self.optimisers = [
            _FusedAdamW([w for w in self.weights if w not in exempt], schedule.momenta, schedule.weight_decay),
            _FusedAdamW([w for w in self.weights if w in exempt], schedule.momenta, 0.0),
        ]
        self.stride = 1
        if isinstance(prior := network.bottleneck.prior, CentrePrior) and not network.blueprint.published:
            self.stride = prior.stride = max(1, min(schedule.epochs * self.batches // FEWEST_MOVES, LONGEST_STRIDE))
        self.rank, self.ranks = ranks.place() if distributed else (0, 1)
        if self.ranks > 1:
            self._join_ranks()

    def __iter__(self) -> Iterator[int]:
        for epoch in range(self.epochs_done, self.schedule.epochs):
            self.network.train()
            order = torch.randperm(len(self.targets), device=self.device)
            self._follow_first([order])
            for index, rows in enumerate(order.tensor_split(self.batches)):
                self.network.bottleneck.prior.train((epoch * self.batches + index) % self.stride == 0)
                loss = self._step(rows, *self.schedule.at(epoch + (index + 0.5) / self.batches))
            if not loss.isfinite():
                raise DivergenceError(
                    f"Training diverged in epoch {epoch + 1}. Lower the learning rate or beta, "
                    "or scale the inputs if the encoder is your own."
                )
            # Batch normalisation in a user's encoder has seen this rank's rows alone.
            self._follow_first(self.network.encoder.buffers())
            self.epochs_done = epoch + 1
            yield self.epochs_done
        self.network.cpu().eval()

    def state(self) -> State:
        """All that the next epoch depends on. Call it between epochs."""
        tensors = self._tensors() | {"random": random_state(self.device), "epochs": torch.tensor(self.epochs_done)}
        return {name: tensor.cpu().numpy().copy(order="C") for name, tensor in tensors.items()}

    def resume(self, state: State) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(state[name]))
        set_random_state(torch.tensor(state["random"]), self.device)
        self.epochs_done = int(state["epochs"])

    def _step(self, batch: Tensor, learning_rate: float, beta_share: float) -> Tensor:
        network, rows = self.network, batch.tensor_split(self.ranks)[self.rank]
        x, labels = self.inputs.index_select(0, rows), self.targets.index_select(0, rows)
        with torch.enable_grad():
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.halved):
                features = network.features(augmented(x, self.augment) if self.augment else x)
            latent, rate = network.bottleneck(features, labels)
            misfit = functional.cross_entropy(network.head(latent), labels, self.class_weights, reduction="sum")
            loss = misfit / len(batch) + self.beta * beta_share * (len(rows) / len(batch)) * rate
        # backward(), unlike autograd.grad, lays each gradient out like its weight, as the fused kernel assumes.
        loss.backward()
        if self.ranks > 1:
            ranks.add_up([loss.detach(), *map(_gradient, self.weights)])
        for optimiser in self.optimisers:
            optimiser.step(learning_rate)
        return loss

    def _join_ranks(self) -> None:
        if (smallest := len(self.targets) // self.batches) < self.ranks:
            raise InputError(
                f"A batch of {smallest} is too small for {self.ranks} ranks. Raise the batch size, or start fewer."
            )
        self._follow_first(self.network.state_dict().values())
        if isinstance(prior := self.network.bottleneck.prior, CentrePrior):
            prior.synchronised = True
        # Equal seeds would give every rank's rows the same noise.
        torch.manual_seed(int(torch.randint(2**31, (self.ranks,))[self.rank]))

    def _follow_first(self, tensors: Iterable[Tensor]) -> None:
        if self.ranks > 1:
            ranks.follow_first(tensors)

    def _tensors(self) -> dict[str, Tensor]:
        moments = (tensor for one in self.optimisers for tensor in (*one.averages, *one.squares, *one.steps))
        return self.network.state_dict() | {f"optimiser.{index}": tensor for index, tensor in enumerate(moments)}


class DivergenceError(InputError):
    """The loss is no longer finite."""


def _gradient(weight: Tensor) -> Tensor:
    """Zero for a weight that this rank's rows did not reach, since another rank's may have."""
    if weight.grad is None:
        weight.grad = torch.zeros_like(weight)
    return weight.grad


class _FusedAdamW:
    """torch's fused kernel without `torch.optim.AdamW`, whose first use spends seconds loading the compiler."""

    def __init__(self, weights: list[Tensor], momenta: tuple[float, float], weight_decay: float) -> None:
        self.weights, self.momenta, self.weight_decay = weights, momenta, weight_decay
        self.averages = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.steps = [weight.new_zeros(()) for weight in weights]

    def step(self, learning_rate: float) -> None:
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
                beta1=self.momenta[0],
                beta2=self.momenta[1],
                lr=learning_rate,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )
        for weight in weights:
            weight.grad = None
