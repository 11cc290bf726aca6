"""Max pooling whose gradient is quicker on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class MaxPool(nn.MaxPool2d):
    """The largest of each 2 x 2 pixels."""

    def __init__(self) -> None:
        super().__init__(2)

    def forward(self, x: Tensor) -> Tensor:
        # torch refuses to unpool in its deterministic mode, since other windows might overlap.
        if self.training and x.is_cpu and not torch.are_deterministic_algorithms_enabled():
            return _Unpooled.apply(x)
        return super().forward(x)


class _Unpooled(torch.autograd.Function):
    """These windows share no pixel, so each gradient can be put in its place. Adding it takes twice as long."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        largest, ctx.places = functional.max_pool2d(x, 2, return_indices=True)
        ctx.size = x.shape[2:]
        return largest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return functional.max_unpool2d(gradient, ctx.places, (2, 2), output_size=ctx.size)
