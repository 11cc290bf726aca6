from contextlib import contextmanager, nullcontext
from unittest import mock

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from genbits.nn import centres, hardware, mixture, priors, training
from genbits.nn.bottleneck import PRIORS
from genbits.nn.network import Blueprint, Network
from genbits.nn.schedule import Schedule
from genbits.nn.training import Training

CASES = [
    *(("mlp", prior, {}) for prior in PRIORS),
    ("cnn4", "cdvib", {"published": True, "augment": "flip-shift", "balanced": True}),
    ("convnet", "none", {"augment": "flip-shift", "smoothing": 0.2, "doubt": 0.3}),
]
WAITS = {"_local_scalar_dense", "nonzero", "masked_select", "bincount", "lift_fresh", "equal", "_unique2"}


class Recording(TorchDispatchMode):
    """A CUDA graph's rules on the CPU: the same kernels on the same memory, with no Python between them."""

    replays = 0

    def __init__(self):
        super().__init__()
        self.kernels, self.fresh = [], True

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        assert kernel.overloadpacket.__name__ not in WAITS, f"A graph cannot record {kernel}."
        made = kernel(*args, **(kwargs or {}))
        self.kernels.append((kernel, args, kwargs or {}, made))
        return made

    @torch.no_grad()
    def replay(self):
        Recording.replays += 1
        if self.fresh:  # Unlike a GPU, the CPU ran the kernels while it recorded them.
            self.fresh = False
            return
        for kernel, args, kwargs, made in self.kernels:
            for old, new in zip(tree_leaves(made), tree_leaves(kernel(*args, **kwargs)), strict=True):
                if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                    old.data.copy_(new)


@contextmanager
def graphs_on_the_cpu():
    cuda = dict.fromkeys(("Stream", "current_stream", "graph_pool_handle"), mock.Mock())
    cuda |= {"device": nullcontext, "stream": nullcontext, "CUDAGraph": Recording, "graph": lambda g, *_, **__: g}
    with mock.patch.multiple(torch.cuda, **cuda), mock.patch.object(training, "has_graphs", return_value=True):
        yield


def trained(encoder, prior, options, device="cpu"):
    rng, options, device = np.random.default_rng(0), dict(options), torch.device(device)
    images, labels = rng.integers(256, size=(50, 8, 8, 3), dtype=np.uint8), rng.integers(3, size=50)
    blueprint = Blueprint(
        encoder, (8, 8, 3), 3, 4, prior, 2, options.pop("published", False), 16 if encoder == "convnet" else 256,
        noise=0.1, dropout=0.125, pixels=(127.0, 70.0),
    )  # fmt: skip
    schedule = Schedule("one-cycle", 8, 16, 1e-3, 0.1, *((24, 0.05, 0.7) if encoder == "convnet" else ()))
    with hardware.seeded(0, device):
        run = Training(Network(blueprint), images, labels, beta=0.1, schedule=schedule, device=device, **options)
        list(run)
    return run.network.state_dict()


@pytest.fixture(autouse=True)
def _in_float32_with_centres_that_rest(monkeypatch):
    monkeypatch.setattr(training, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(training, "FEWEST_MLP_MOVES", 12)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1]}")
def test_recorded_steps_train_the_same_network(case, monkeypatch):
    plain = trained(*case)
    for module in (priors, centres, mixture):
        monkeypatch.setattr(module, "inspectable", lambda tensor: False)
    Recording.replays = 0
    with graphs_on_the_cpu():
        torch.testing.assert_close(trained(*case), plain, atol=1e-3, rtol=1e-3)
    assert Recording.replays >= 12


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1]}")
def test_graphs_on_a_gpu_train_the_same_network(case, monkeypatch):
    replayed = trained(*case, device="cuda")
    monkeypatch.setattr(training, "has_graphs", lambda device: False)
    torch.testing.assert_close(replayed, trained(*case, device="cuda"), atol=2e-2, rtol=2e-2)
