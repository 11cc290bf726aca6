"""Where and how torch runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from genbits.errors import InputError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, TypeError, ImportError):
        raise InputError(f"The device {name!r} is not available here. Use auto, cpu, cuda, cuda:N or mps.") from None
    if device.type == "mps" and torch.__version__ < "2.8":
        raise InputError("The device mps needs torch 2.8 or later. Upgrade torch, or use cpu.")
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def has_graphs(device: torch.device) -> bool:
    return device.type == "cuda"


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch and make float32 its default type. The caller gets their own state and type back afterwards."""
    own_type = torch.get_default_dtype()
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        reseed(seed, device)
        torch.set_default_dtype(torch.float32)
        try:
            yield
        finally:
            torch.set_default_dtype(own_type)


def reseed(seed: int, device: torch.device) -> None:
    """The CPU and this device alone. torch.manual_seed would reseed every GPU of the caller's too."""
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        set_random_state(torch.Generator(device).manual_seed(seed).get_state(), device)


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def random_state(device: torch.device) -> torch.Tensor:
    return torch.get_rng_state() if device.type == "cpu" else torch.get_device_module(device).get_rng_state(device)


def set_random_state(state: torch.Tensor, device: torch.device) -> None:
    if device.type == "cpu":
        torch.set_rng_state(state)
    else:
        torch.get_device_module(device).set_rng_state(state, device)


def recycle_large_blocks() -> None:
    """Stop glibc from unmapping every batch's activations, whose page faults can cost a third of a step.

    It keeps freed blocks up to the size of the largest that it has seen freed, to a limit of 32 MB.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
