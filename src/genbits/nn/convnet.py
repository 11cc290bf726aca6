"""The default encoder of images: small, and quick to train. Its recipe follows Jordan's airbench (2024)."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from genbits.nn.pooling import MaxPool

COMPONENTS = 16
"""The patches' strongest directions. With both signs they fill two of a CPU's vectors."""
LARGEST_LAST_MAP = 25
"""Pooling stops at this many pixels, which two more convolutions can span."""
MOST_STAGES = 6
FEWEST_FINE_FEATURES = 128
"""Narrower networks look at half the resolution, which learns faster but levels off some points lower."""
SAMPLED_VALUES = 2**21
"""The patches' covariance is settled long before this many pixel values."""


class Layer(NamedTuple):
    """A 3 x 3 convolution over this many pixels."""

    inputs: int
    outputs: int
    pixels: int
    pools: bool = False


class Convnet(nn.Sequential):
    """Whitened patches, then stages of two convolutions, for standardised (rows, channels, height, width) batches.

    It takes images of any size, and gives `features` numbers for each. Call `whiten` once, before training.
    """

    def __init__(self, channels: int, height: int, width: int, features: int = 128) -> None:
        blocks = (module for layer in layers(channels, height, width, features) for module in _block(layer))
        patches = _WhitePatches(channels, _stride(min(height, width), features))
        super().__init__(patches, nn.SiLU(), *blocks, nn.AdaptiveMaxPool2d(1), nn.Flatten())

    def whiten(self, images: Tensor) -> None:
        """Fit the first layer, which is never trained, to a standardised sample of the training images."""
        self[0].fit(images)  # type: ignore[operator]


def layers(channels: int, height: int, width: int, features: int) -> Iterator[Layer]:
    """Each stage halves the sides. The first has the fewest channels, since it has the most pixels."""
    stride = _stride(min(height, width), features)
    height, width = (side - 1 if stride == 1 else math.ceil(side / stride) for side in (height, width))
    areas = [height * width]
    while len(areas) <= 2 or (len(areas) <= MOST_STAGES and _can_pool(height, width)):
        if _can_pool(height, width):
            height, width = height // 2, width // 2
        areas.append(height * width)
    quarters = [2, 4] if len(areas) == 3 else [1, *(3 for _ in areas[3:]), 4]
    narrow = 2 * min(COMPONENTS, channels * (stride + 1) ** 2)
    for quarter, (before, after) in zip(quarters, pairwise(areas), strict=True):
        wide = features * quarter // 4
        yield Layer(narrow, wide, before, pools=after < before)
        yield Layer(narrow := wide, wide, after)


def _can_pool(height: int, width: int) -> bool:
    return min(height, width) >= 2 and height * width > LARGEST_LAST_MAP


def _stride(side: int, features: int) -> int:
    """It leaves the first map about 24 to 64 pixels a side, or half that for a narrow network."""
    fine = 1 if side <= 48 else 2 if side <= 96 else 4 if side <= 256 else 8
    return 2 * fine if features < FEWEST_FINE_FEATURES and side >= 20 else fine


def _block(layer: Layer) -> Iterator[nn.Module]:
    convolution = nn.Conv2d(layer.inputs, layer.outputs, 3, padding=1, bias=False)
    # Starting from the identity lets a short training use its depth.
    nn.init.dirac_(convolution.weight[: layer.inputs])
    yield convolution
    if layer.pools:
        yield MaxPool()
    # The statistics must keep up with a training of a few dozen steps. The next convolution does the scaling.
    norm = _Norm(layer.outputs, momentum=0.4)
    norm.weight.requires_grad_(False)
    yield from (norm, nn.SiLU())


class _Norm(nn.BatchNorm2d):
    def forward(self, x: Tensor) -> Tensor:
        # On MPS, torch gets its gradient wrong for channels-last input.
        return super().forward(x.contiguous() if x.is_mps else x)


class _WhitePatches(nn.Module):
    """Each patch's principal components at unit variance, and their negatives, so that the activation loses nothing."""

    filters: Tensor

    def __init__(self, channels: int, stride: int) -> None:
        super().__init__()
        # Patches that overlap learn far faster than those that only touch.
        self.stride, self.window = stride, stride + 1
        count = 2 * min(COMPONENTS, channels * self.window**2)
        self.register_buffer("filters", torch.randn(count, channels, self.window, self.window) / self.window)

    def fit(self, images: Tensor) -> None:
        patches = functional.unfold(images.cpu().double(), self.window, stride=self.stride).mT.flatten(0, 1)
        variances, directions = torch.linalg.eigh(patches.T @ patches / len(patches))
        # The floor keeps directions that hold only rounding from being blown up.
        strongest = (directions / (variances + 5e-4).sqrt()).T[-COMPONENTS:]
        self.filters.copy_(torch.cat([strongest, -strongest]).view(self.filters.shape))

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d(x, self.filters, stride=self.stride, padding=self.stride // 2)
