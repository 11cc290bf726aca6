"""The built-in encoders. Each maps a batch of inputs to a batch of feature vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from genbits.nn.pooling import MaxPool

WIDTH = 256


def mlp(features: int, *, noise: float = 0.2, dropout: float = 0.2) -> nn.Module:
    """Two hidden layers for standardised columns, with `noise` added to them while training."""
    return nn.Sequential(
        nn.Flatten(),
        _InputNoise(noise),
        nn.Linear(features, WIDTH),
        nn.SiLU(),
        _Dropout(dropout),
        nn.Linear(WIDTH, WIDTH),
        nn.SiLU(),
    )


def cnn4(channels: int, height: int, width: int, *, dropout: float = 0.0) -> nn.Module:
    """The paper's encoder (its Table 1), for batches shaped (rows, channels, height, width).

    Pooling comes before each activation here: the function is the same, at a quarter of the work.
    While training, `dropout` blanks that share of the dense layer's inputs.
    """
    return nn.Sequential(
        _PairedConv(channels),
        _PairedConv(8),
        MaxPool(),
        nn.LeakyReLU(),
        nn.Conv2d(8, 16, 3, padding=1),
        nn.Conv2d(16, 16, 3, padding=1),
        MaxPool(),
        nn.LeakyReLU(),
        _Dropout(dropout),
        nn.Linear(16 * (height // 4) * (width // 4), WIDTH),
        nn.LeakyReLU(),
    )


def initialise_as_published(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight, nn.init.calculate_gain("relu"))
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)


class Pixels(nn.Module):
    """Standardises a batch of (height, width, channels) images, so that the data set can stay in bytes."""

    def __init__(self, centre: float, spread: float) -> None:
        super().__init__()
        self.centre, self.spread = centre, spread

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.centre).div_(self.spread).permute(0, 3, 1, 2)


class _InputNoise(nn.Module):
    def __init__(self, std: float) -> None:
        super().__init__()
        self.std = std

    def forward(self, x: Tensor) -> Tensor:
        return x.add(torch.randn_like(x), alpha=self.std) if self.training else x


class _Dropout(nn.Dropout):
    """Flattens each row, and masks it by random bytes, which a CPU draws eight at a time. MPS would fill only four."""

    def forward(self, x: Tensor) -> Tensor:
        x = x.flatten(1)
        if not (self.training and self.p and x.is_cpu):
            return super().forward(x)
        words = torch.randint(-(2**63), 2**63 - 1, (x.numel() // 8,), device=x.device)
        dropped = round(256 * self.p)
        return x * words.view(torch.uint8).view(x.shape).to(x.dtype).ge_(dropped) * (256 / (256 - dropped))


class _PairedConv(nn.Conv2d):
    """A 5 x 5 convolution to 8 channels, computed for two neighbouring pixels at once.

    Eight channels fill half of a CPU's vector. In channels-last memory two pixels of 8 channels are
    one pixel of 16, so the same sums run as a 5 x 3 convolution on an image half as wide.
    """

    def __init__(self, channels: int) -> None:
        super().__init__(channels, 8, 5, padding=2)

    def forward(self, x: Tensor) -> Tensor:
        rows, channels, height, width = x.shape
        if width % 2 or not x.is_cpu or self.bias is None:
            return super().forward(x)
        # Both pixels see a window of six columns: the left one its first five, the right one its last five.
        windows = torch.cat([functional.pad(self.weight, (0, 1)), functional.pad(self.weight, (1, 0))])
        weight = windows.reshape(16, channels, 5, 3, 2).permute(0, 4, 1, 2, 3).flatten(1, 2)
        pairs = x.permute(0, 2, 3, 1).reshape(rows, height, width // 2, 2 * channels).permute(0, 3, 1, 2)
        out = functional.conv2d(pairs, weight, self.bias.repeat(2), padding=(2, 1))
        return out.permute(0, 2, 3, 1).reshape(rows, height, width, 8).permute(0, 3, 1, 2)
