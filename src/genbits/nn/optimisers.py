"""The optimisers. torch's own classes spend seconds loading its compiler on their first use."""

import torch
from torch import Tensor


class AdamW:
    """torch's fused kernel, called directly: its wrapper takes longer than a small network's update."""

    def __init__(self, weights: list[Tensor], momenta: tuple[float, float], weight_decay: float) -> None:
        self.weights, self.momenta, self.weight_decay = weights, momenta, weight_decay
        self.averages = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.steps = [weight.new_zeros(()) for weight in weights]
        self.state = [*self.averages, *self.squares, *self.steps]

    @torch.no_grad()
    def step(self, learning_rate: float | Tensor) -> None:
        used = [index for index, weight in enumerate(self.weights) if weight.grad is not None]
        weights, averages, squares, steps = (
            [tensors[index] for index in used] for tensors in (self.weights, self.averages, self.squares, self.steps)
        )
        if not used:
            return
        torch._foreach_add_(steps, 1)
        torch._fused_adamw_(
            weights,
            [weight.grad for weight in weights if weight.grad is not None],
            averages,
            squares,
            [],
            steps,
            lr=learning_rate,
            beta1=self.momenta[0],
            beta2=self.momenta[1],
            weight_decay=self.weight_decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None


class Muon:
    """For channels-last filters before a batch normalisation: Nesterov's step, with its singular values evened out.

    The normalisation ignores the filters' length, so that is held at 1 on average, in place of weight decay.
    `gain` is the ratio of its learning rate to AdamW's.
    """

    MOMENTUM = 0.6

    def __init__(self, weights: list[Tensor], gain: float, halved: bool) -> None:
        self.weights, self.gain, self.dtype = weights, gain, torch.bfloat16 if halved else torch.float32
        self.state = [torch.zeros_like(weight) for weight in weights]

    @torch.no_grad()
    def step(self, learning_rate: float | Tensor) -> None:
        for weight, velocity in zip(self.weights, self.state, strict=True):
            assert weight.grad is not None
            velocity.mul_(self.MOMENTUM).add_(weight.grad)
            ahead = weight.grad.add_(velocity, alpha=self.MOMENTUM).permute(0, 2, 3, 1)
            direction = evened(ahead.flatten(1), self.dtype).view(ahead.shape).permute(0, 3, 1, 2)
            weight.mul_(len(weight) ** 0.5 / weight.norm()).sub_(self.gain * learning_rate * direction.float())
            weight.grad = None


def evened(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """The wide matrix with the same singular vectors, and values near 1: three steps of Jordan's quintic iteration."""
    x = (matrix / (matrix.norm() + 1e-12)).to(dtype)
    for _ in range(3):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
