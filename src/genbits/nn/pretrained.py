"""A frozen encoder's vector for each image or text, pooled as that encoder was meant to be."""

import hashlib
import inspect
import math
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from genbits.errors import InputError
from genbits.nn import arithmetic, hub
from genbits.nn.hardware import choose_device
from genbits.progress import Progress, silent
from genbits.releases import POOLINGS, Release
from genbits.wording import quoted

BATCH_PIXELS, BATCH_TEXTS = 2**16, 32
"""About 3,000 patches or tokens: enough to multiply at full rate, in blocks of memory that can be used again."""
MOST_TOKENS = 256
LARGEST_SIDE = 224
ZOOM = 3
"""Small images are enlarged this much. More gains little, and the work grows with its square."""


def latest(source: str) -> Release:
    """The encoder as it stands today, with its own pooling and prompt."""
    plain = Release(source, hub.revision_of(source))
    style = "i" if _takes_images(plain) else _text_style(plain)
    return plain if style == "m" else Release(f"{source}|{style}", plain.revision)


def _takes_images(release: Release) -> bool:
    config = hub.settings(release, "config.json") or {}
    return "vision_config" in config or "num_channels" in config or "pretrained_cfg" in config


def _text_style(release: Release) -> str:
    """From the files that sentence-transformers reads."""
    pooling = hub.settings(release, "1_Pooling/config.json") or {}
    chosen = " ".join([str(pooling.get("pooling_mode")), *(name for name, value in pooling.items() if value is True)])
    letter = next((letter for letter, name in POOLINGS.items() if name in chosen), "m")
    own = hub.settings(release, "config_sentence_transformers.json") or {}
    prompts = own.get("prompts") or {}
    # E5's card asks for this prefix where vectors serve as features, but its files do not say so.
    usual = "query: " if re.search(r"(^|[/-])e5-(small|base|large)", release.source) else ""
    return letter + (prompts.get("classification") or prompts.get(own.get("default_prompt_name")) or usual)


def embed(
    release: Release, items: NDArray[Any], *, exact: bool = False, device: str = "auto", progress: Progress = silent
) -> NDArray[np.floating]:
    """A vector for each image (bytes; height, width, channels) or text. Each is computed once, and kept on disk.

    `exact` computes in float64, where machines agree to some twelve digits and not five.
    """
    hub.require_same(release)
    dtype = np.float64 if exact else np.float32
    keys = [_key(release, exact, item) for item in items]
    with closing(_cache()) as cache:
        known = {key: row[0] for key in keys for row in cache.execute("SELECT vector FROM vectors WHERE key=?", [key])}
        # Texts of like length share a batch, which spares padding.
        new = sorted({key: i for i, key in enumerate(keys) if key not in known}.values(), key=lambda i: len(items[i]))
        for batch, vectors in _in_batches(release, items, new, exact, device, progress):
            found = {keys[i]: vector.tobytes() for i, vector in zip(batch, vectors, strict=True)}
            with cache:
                cache.executemany("REPLACE INTO vectors VALUES (?, ?)", found.items())
            known |= found
    return np.array([np.frombuffer(known[key], dtype) for key in keys])


def _in_batches(
    release: Release, items: NDArray[Any], rows: list[int], exact: bool, device: str, progress: Progress
) -> Iterator[tuple[list[int], NDArray[np.floating]]]:
    """Some of the rows at a time, with their vectors. With no rows, the encoder is not even loaded."""
    if not rows:
        return
    encode, size = _encoder(release, items[0], exact, device), _batch_size(items[0], exact)
    for start in range(0, len(rows), size):
        progress("Running the pretrained encoder", start, len(rows))
        batch = rows[start : start + size]
        vectors = encode([items[i] for i in batch])
        if start == 0:
            _require_repeatable(release, vectors[0], encode([items[batch[0]]])[0])
        yield batch, vectors


def _batch_size(item: Any, exact: bool) -> int:
    if isinstance(item, str):
        return BATCH_TEXTS
    side = min(max(item.shape[:2]), LARGEST_SIDE // ZOOM)
    return min(BATCH_PIXELS // side**2, 64) // (2 if exact else 1)


def _require_repeatable(release: Release, vector: NDArray[np.floating], again: NDArray[np.floating]) -> None:
    """The cache would hide an encoder that draws at random. Rounding alone moves a vector by a millionth."""
    if np.linalg.norm(again - vector) > 1e-3 * np.linalg.norm(vector):
        raise InputError(f"The encoder {quoted(release.source)} gives other features on each run. Name another.")


def _encoder(release: Release, item: Any, exact: bool, device: str) -> Callable[[list[Any]], NDArray[np.floating]]:
    """For batches of items like this one."""
    model, texts = hub.model_of(release), isinstance(item, str)
    if texts == (model.main_input_name == "pixel_values"):
        given, taken = ("text", "images") if texts else ("images", "text")
        raise InputError(
            f"The encoder {quoted(release.source)} takes {taken}, but these data are {given}. Name another."
        )
    place = choose_device(device)
    with torch.inference_mode():
        model.to("cpu" if exact and place.type == "mps" else place, torch.float64 if exact else torch.float32)
    rules = _arithmetic(release, exact, model.device)

    @torch.inference_mode()
    def encode(items: list[Any]) -> NDArray[np.floating]:
        with arithmetic.full_precision(model.device), rules:
            vectors = _of_texts(release, model, items) if texts else _of_images(release, model, np.stack(items))
        if not vectors.isfinite().all():
            raise InputError(f"The encoder {quoted(release.source)} overflowed on these rows. Name another.")
        return vectors.cpu().numpy()

    return encode


def _arithmetic(release: Release, exact: bool, device: torch.device) -> AbstractContextManager[Any]:
    if exact:
        return arithmetic.Float64() if release.pooling else nullcontext()
    return arithmetic.Float32() if device.type == "cpu" and torch.backends.mkldnn.is_available() else nullcontext()


def _of_images(release: Release, model: Any, images: NDArray[np.uint8]) -> Tensor:
    """The class token, or else the encoder's own pooling, or else the mean over the patches."""
    resizes = "interpolate_pos_encoding" in inspect.signature(model.forward).parameters
    patch = getattr(model.config, "patch_size", 32)
    side = min(LARGEST_SIDE, patch * math.ceil(ZOOM * max(images.shape[1:3]) / patch))
    if release.pooling and hasattr(model.config, "window_size"):
        side = model.config.image_size  # Its windows fit no other.
    x = torch.from_numpy(images).to(model.device, model.dtype).permute(0, 3, 1, 2) / 255
    x = x[:, :3] if x.shape[1] >= 3 else x[:, :1].expand(-1, 3, -1, -1)
    x = torch.nn.functional.interpolate(x, (side, side), mode="bicubic", antialias=True).clamp(0, 1)
    mean, std = (x.new_tensor(part).view(-1, 1, 1) for part in hub.pixel_statistics(release))
    try:
        output = model((x - mean) / std, **({"interpolate_pos_encoding": True} if resizes else {}))
    except (ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"The encoder {quoted(release.source)} failed on these images: {cause}. Name another."
        ) from None
    hidden, pooled = output.last_hidden_state, getattr(output, "pooler_output", None)
    if hidden.ndim == 4:
        return hidden.mean((2, 3))
    if not release.pooling or any(re.search("cls_token|class_embedding", name) for name, _ in model.named_parameters()):
        return hidden[:, 0]
    return pooled if pooled is not None and model.has_pooler else hidden.mean(1)


def _of_texts(release: Release, model: Any, texts: list[str]) -> Tensor:
    prompted = [release.prompt + text for text in texts]
    tokens = hub.tokenizer_of(release)(
        prompted, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
    )
    hidden = model(**tokens.to(model.device)).last_hidden_state
    present = tokens["attention_mask"][..., None]
    match release.pooling:
        case "cls":
            return hidden[:, 0]
        case "max":
            return hidden.masked_fill(present == 0, -torch.inf).amax(1)
        case "lasttoken":
            return hidden[torch.arange(len(hidden)), present.sum((1, 2)) - 1]
    return (hidden * present).sum(1) / present.sum(1).clamp(min=1)


def _key(release: Release, exact: bool, item: Any) -> bytes:
    content = item.encode(errors="replace") if isinstance(item, str) else repr(item.shape).encode() + item.tobytes()
    return hashlib.blake2b(
        f"2 {release.revision} {exact} {release.name!r} ".encode() + content, digest_size=20
    ).digest()


def _cache() -> sqlite3.Connection:
    try:
        folder = hub.cached_assets_path("genbits")
        folder.chmod(0o700)  # A vector can give away the text that it came from.
        cache = sqlite3.connect(folder / "features.sqlite", timeout=60)
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    except (OSError, ValueError, sqlite3.Error) as error:
        raise InputError(f"Cannot open the cache of features ({error}). Set HF_ASSETS_CACHE to a new folder.") from None
    return cache
