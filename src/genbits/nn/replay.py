"""Replays a training step as a CUDA graph. A GPU runs a small network's kernels faster than Python can start them."""

from collections import Counter
from collections.abc import Callable, Hashable

import torch
from torch import Tensor

PLAIN_STEPS = 3
"""CUDA's libraries set themselves up in a step's first runs, which cannot be recorded."""


class Replay:
    """Runs `step(rows, *numbers)`, which must wait for no value from the device and change tensors only in place.

    A graph keeps whatever Python decided while it was recorded. So the numbers reach the step as tensors,
    and each `variant` of the step, at each number of rows, has a graph of its own.
    """

    def __init__(self, step: Callable[..., Tensor], device: torch.device) -> None:
        self.step, self.device = step, device
        self.stream, self.memory = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self.runs: Counter[Hashable] = Counter()
        self.slots: dict[Hashable, list[Tensor]] = {}
        self.recorded: dict[Hashable, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, variant: Hashable, rows: Tensor, *numbers: float) -> Tensor:
        """The step's result, which the next call may overwrite."""
        key = variant, len(rows)
        if key not in self.slots:
            self.slots[key] = [torch.empty_like(rows), *(rows.new_zeros((), dtype=torch.float32) for _ in numbers)]
        self.slots[key][0].copy_(rows)
        for slot, number in zip(self.slots[key][1:], numbers, strict=True):
            slot.fill_(number)
        self.runs[key] += 1
        with torch.cuda.device(self.device):
            return self._plainly(key) if self.runs[key] <= PLAIN_STEPS else self._replayed(key)

    def close(self) -> None:
        """A graph that a traceback kept alive could be collected during a later recording, and break it."""
        self.recorded.clear()

    def _plainly(self, key: Hashable) -> Tensor:
        """On the stream that will record, since the libraries set themselves up for each stream."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            result = self.step(*self.slots[key])
        torch.cuda.current_stream().wait_stream(self.stream)
        return result

    def _replayed(self, key: Hashable) -> Tensor:
        if key not in self.recorded:
            graph = torch.cuda.CUDAGraph()
            # By default, any use of the GPU by another of the program's threads would abort the recording.
            with torch.cuda.graph(graph, self.memory, self.stream, capture_error_mode="thread_local"):
                self.recorded[key] = graph, self.step(*self.slots[key])
        graph, result = self.recorded[key]
        graph.replay()
        return result
