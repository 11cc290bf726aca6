"""The one training loop."""

from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from genbits.errors import InputError
from genbits.nn import inference, ranks, skipping
from genbits.nn.augmentation import CONVNET_SHIFT, augmented
from genbits.nn.centres import CentrePrior
from genbits.nn.hardware import has_bfloat16, has_graphs, random_state, recycle_large_blocks, reseed, set_random_state
from genbits.nn.network import Network
from genbits.nn.optimisers import AdamW, Muon
from genbits.nn.replay import Replay
from genbits.nn.schedule import Schedule

LONGEST_STRIDE, FEWEST_MOVES, FEWEST_MLP_MOVES = 8, 300, 75
"""A move of the centres adds 5% to a step, or 60% to the mlp's. So they move less often, and as much further."""
SPARE_SHARE, MOST_SPARE_ROWS = 0.05, 500
"""Smoothing makes probabilities timid, and so few unseen rows are enough to fit the one number that mends that."""

State = dict[str, NDArray[np.generic]]
Number = float | Tensor


class Training:
    """Minimises cross-entropy + beta x rate. Iterating trains, and yields the count of epochs done after each.

    With label `smoothing`, the last few rows are not trained on, and set the head's temperature at the end.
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
        smoothing: float = 0.0,
        doubt: float = 0.0,
        distributed: bool = False,
    ) -> None:
        recycle_large_blocks()
        taught = len(labels) - (min(int(SPARE_SHARE * len(labels)), MOST_SPARE_ROWS) if smoothing else 0)
        self.spare, x, labels = (x[taught:], labels[taught:]), x[:taught], labels[:taught]
        self.network, self.beta, self.schedule = network.to(device), beta, schedule
        self.device, self.augment, self.epochs_done = device, augment, 0
        self.smoothing, self.doubt = smoothing, doubt
        self.inputs, self.targets = torch.from_numpy(x).to(device), torch.from_numpy(labels).long().to(device)
        self.unsure = torch.zeros(len(labels), device=device)
        network.adapt(self.inputs)
        counts = torch.bincount(self.targets, minlength=network.blueprint.classes)
        self.class_weights = len(labels) / (len(counts) * counts.clamp(min=1)) if balanced else None
        self.halved = has_bfloat16(device)
        # Even batches, so that none is left with a single row.
        self.batches = max(1, round(len(labels) / schedule.batch_size))

        self.weights: list[Tensor] = [weight for weight in network.parameters() if weight.requires_grad]
        self.optimisers = self._optimisers()
        self.stride = 1
        if isinstance(prior := network.bottleneck.prior, CentrePrior) and not network.blueprint.published:
            # A lossless centre also follows the spread of its rows, which few moves estimate badly.
            moves = FEWEST_MLP_MOVES if network.blueprint.encoder == "mlp" and prior.lossy else FEWEST_MOVES
            self.stride = prior.stride = max(1, min(schedule.epochs * self.batches // moves, LONGEST_STRIDE))
        self.rank, self.ranks = ranks.place() if distributed else (0, 1)
        if self.ranks > 1:
            self._join_ranks()

    def __iter__(self) -> Iterator[int]:
        # A user's encoder may do what no graph can record, and ranks exchange their rows between kernels.
        recordable = has_graphs(self.device) and self.network.blueprint.encoder != "own" and self.ranks == 1
        with closing(Replay(self._step, self.device)) if recordable else nullcontext() as replay:
            while self.epochs_done < self.schedule.epochs:
                self._epoch(self.epochs_done, replay)
                self.epochs_done += 1
                yield self.epochs_done
        if len(self.spare[1]):
            inference.temper(self.network, *self.spare)
            self._follow_first(self.network.head.parameters())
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

    def _optimisers(self) -> list[AdamW | Muon]:
        schedule, priors = self.schedule, set(self.network.bottleneck.prior.parameters())
        filters = {weight for weight in self.weights if weight.ndim == 4 and schedule.muon_gain}
        optimisers: list[AdamW | Muon] = [
            AdamW([w for w in self.weights if w not in priors | filters], schedule.momenta, schedule.weight_decay),
            # Decay would pull a prior's class means together, whatever the rate asks for.
            AdamW([w for w in self.weights if w in priors], schedule.momenta, 0.0),
            Muon([w for w in self.weights if w in filters], schedule.muon_gain * schedule.kept, self.halved),
        ]
        return [optimiser for optimiser in optimisers if optimiser.weights]

    def _epoch(self, epoch: int, replay: Replay | None) -> None:
        prior, order = self.network.train().bottleneck.prior, self._order(epoch)
        batches = order.tensor_split(max(1, round(self.batches * len(order) / len(self.targets))))
        for index, rows in enumerate(batches):
            prior.train((epoch * len(batches) + index) % self.stride == 0)
            numbers = *self.schedule.at(epoch + (index + 0.5) / len(batches)), epoch % 2
            loss = replay(prior.training, rows, *numbers) if replay else self._step(rows, *numbers)
        if not loss.isfinite():
            raise DivergenceError(
                f"Training diverged in epoch {epoch + 1}. Lower the learning rate or beta, "
                "or scale the inputs if the encoder is your own."
            )
        # Batch normalisation in a user's encoder has seen this rank's rows alone.
        self._follow_first(self.network.encoder.buffers())

    def _order(self, epoch: int) -> Tensor:
        if self.schedule.kept < 1 and epoch >= skipping.WHOLE_EPOCHS:
            order = skipping.rows_kept(self.unsure, self.targets, self.schedule.kept)
        else:
            order = torch.randperm(len(self.targets), device=self.device)
        self._follow_first([order])
        return order

    def _step(self, batch: Tensor, learning_rate: Number, beta_share: Number, turn: Number) -> Tensor:
        network, rows = self.network, batch.tensor_split(self.ranks)[self.rank]
        x, labels = self._varied(rows, turn), self.targets.index_select(0, rows)
        with torch.enable_grad():
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.halved, cache_enabled=False):
                features = network.features(x)
            latent, rate = network.bottleneck(features, labels)
            logits = network.head(latent)
            loss = self._misfit(logits, labels) / len(batch) + self.beta * beta_share * (len(rows) / len(batch)) * rate
        # backward(), unlike autograd.grad, lays each gradient out like its weight, as the fused kernel assumes.
        loss.backward()
        if self.ranks > 1:
            ranks.add_up([loss.detach(), *map(_gradient, self.weights)])
        for optimiser in self.optimisers:
            optimiser.step(learning_rate)
        if self.schedule.kept < 1:
            unsure = 1 - logits.detach().softmax(1).amax(1)
            self.unsure.index_copy_(0, batch, ranks.gathered(unsure)[0][0] if self.ranks > 1 else unsure)
        return loss.detach()

    def _varied(self, rows: Tensor, turn: Number) -> Tensor:
        x = self.inputs.index_select(0, rows)
        if not self.augment:
            return x
        if self.network.blueprint.encoder == "convnet":
            # Its few epochs do best with short shifts, and with each image mirrored in every other epoch.
            return augmented(x, self.augment, CONVNET_SHIFT, turns=rows % 2 + turn)
        return augmented(x, self.augment)

    def _misfit(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The nats that code the labels. With `doubt` the code has an escape: none costs over ln(classes / doubt)."""
        if self.doubt:
            logits = ((1 - self.doubt) * logits.softmax(1) + self.doubt / logits.shape[1]).log()
        nats = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=self.smoothing)
        # Weighted by row: torch's class weights would also weigh the smoothing, in favour of rare classes.
        return nats.sum() if self.class_weights is None else nats @ self.class_weights[labels]

    def _join_ranks(self) -> None:
        if (smallest := len(self.targets) // self.batches) < self.ranks:
            raise InputError(
                f"A batch of {smallest} is too small for {self.ranks} ranks. Raise the batch size, or start fewer."
            )
        self._follow_first(self.network.state_dict().values())
        if isinstance(prior := self.network.bottleneck.prior, CentrePrior):
            prior.synchronised = True
        # Equal seeds would give every rank's rows the same noise.
        reseed(int(torch.randint(2**31, (self.ranks,))[self.rank]), self.device)

    def _follow_first(self, tensors: Iterable[Tensor]) -> None:
        if self.ranks > 1:
            ranks.follow_first(tensors)

    def _tensors(self) -> dict[str, Tensor]:
        moments = (tensor for one in self.optimisers for tensor in one.state)
        optimisers = {f"optimiser.{index}": tensor for index, tensor in enumerate(moments)}
        return self.network.state_dict() | optimisers | {"unsure": self.unsure}


class DivergenceError(InputError):
    """The loss is no longer finite."""


def _gradient(weight: Tensor) -> Tensor:
    """Zero for a weight that this rank's rows did not reach, since another rank's may have."""
    if weight.grad is None:
        weight.grad = torch.zeros_like(weight)
    return weight.grad
