"""The arithmetic in which a pretrained encoder runs. Its dense layers are nine tenths of the work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode


@contextmanager
def full_precision(device: torch.device) -> Iterator[None]:
    """Whatever the caller's autocast. A GPU's default for convolutions keeps only three digits."""
    # cudnn.flags() would read settings that torch refuses to report once a program has set `fp32_precision`.
    before, torch.backends.cudnn.enabled = torch.backends.cudnn.enabled, False
    try:
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        torch.backends.cudnn.enabled = before


class Float32(TorchFunctionMode):
    """Dense layers by oneDNN. torch's usual library multiplies at half its rate on AMD's processors."""

    def __init__(self) -> None:
        super().__init__()
        self.packed: dict[Tensor, Tensor] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not (func is linear and len(args) == 3 and isinstance(args[1], torch.nn.Parameter)):
            return func(*args, **(kwargs or {}))
        x, weight, bias = args
        if weight not in self.packed:
            self.packed[weight] = torch.ops.mkldnn._reorder_linear_weight(weight)
        return torch.ops.mkldnn._linear_pointwise(x, self.packed[weight], bias, "none", [], "")


class Float64(TorchFunctionMode):
    """Throughout. Some encoders drop to float32 for a step, whose last digits then differ between processors."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def widened(value: Any) -> Any:
            return torch.float64 if value is torch.float32 else value

        func = Tensor.double if func is Tensor.float else func
        return func(*map(widened, args), **{name: widened(value) for name, value in (kwargs or {}).items()})
