"""Folders of images."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from genbits.errors import InputError
from genbits.files.endings import IMAGES
from genbits.progress import Progress
from genbits.wording import counted, listed, quoted

MOST_BYTES = 2_000_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "PPM")
_MODES = {1: "L", 3: "RGB", 4: "RGBA"}


def visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def training_and_test(folder: Path) -> tuple[Path, Path | None, str] | None:
    """The subfolders that hold the training and any test images, with a note; or None if subfolders are classes."""
    parts = [path for path in visible(folder) if path.is_dir() and any(map(Path.is_dir, visible(path)))]

    def part(*words: str) -> Path | None:
        patterns = (rf"(^|[\W_]){word}(ing|id|idation)?($|[\W_\d]|set)" for word in words)
        return next((path for pattern in patterns for path in parts if re.search(pattern, path.name.lower())), None)

    if not (train := part("train")):
        names = {path.name.lower() for path in visible(folder) if path.is_dir()}
        if "train" in names and len(names) > 1 and names <= {"train", "test", "val", "valid", "validation", "dev"}:
            raise InputError("The subfolder 'train' has no classes. Put each class's images in a subfolder of it.")
        return None
    test, note = part("test", "val", "dev"), f"Fitted on the subfolder {quoted(train.name)}."
    if unused := [path.name for path in visible(folder) if path.is_dir() and path not in (train, test)]:
        note += f" Left out {listed(unused)}."
    return train, test, f"{note} Tested on {quoted(test.name)}." if test else note


def find_images(folder: Path) -> tuple[list[Path], list[str]]:
    """Every image at any depth, in order of name, and a note on the other files."""
    images: list[Path] = []
    others: list[Path] = []
    visited = set()

    def walk(parent: Path) -> None:
        visited.add(parent.resolve())
        for path in visible(parent):
            if not path.is_dir():
                (images if path.suffix.lower() in IMAGES else others).append(path)
            elif path.resolve() not in visited:
                walk(path)

    walk(folder)
    if not images:
        raise InputError(f"The folder has no images. Their names must end in {', '.join(sorted(IMAGES))}.")
    names = listed((path.name for path in others), 3)
    return images, [f"Left out {counted(len(others), 'file')} with no image's ending: {names}."] if others else []


def read_images(paths: list[Path], shape: tuple[int, ...], progress: Progress) -> NDArray[Any]:
    """The images upright, each resized to `shape`: (height, width, channels). Pixels run from 0 to 255."""
    height, width, channels = shape
    if channels not in _MODES:
        raise InputError(f"The model takes {channels} channels, which image files do not have. Give an .npz file.")
    if len(paths) * height * width * channels > MOST_BYTES:
        raise InputError(
            f"{len(paths):,} images of {height} x {width} are past the limit of {MOST_BYTES // 10**9} GB. "
            "Use a smaller --image-size, or fewer images."
        )
    images: NDArray[Any] = np.empty((len(paths), *shape), np.uint8)
    for index, path in enumerate(paths):
        try:
            # Pillow warns of large images, and refuses those twice as large.
            with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
                if image.format == "TIFF" and getattr(image, "is_animated", False):
                    raise ValueError("it has several pages; save each as a file, or give stacks as an .npz file")
                image.draft(None, (4 * max(height, width),) * 2)
                plain = _in_mode(ImageOps.exif_transpose(image), _MODES[channels])
                pixels = np.asarray(plain.resize((width, height), Image.Resampling.BILINEAR))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"Cannot read the image {path} ({error}). Replace or remove it.") from None
        images = images.astype(np.promote_types(images.dtype, pixels.dtype), copy=False)
        images[index] = pixels.reshape(height, width, -1)
        progress("Reading images", index + 1, len(paths))
    return images


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    if image.mode == "F":
        raise ValueError("its pixels are floats of unknown range; give such images as an .npz file")
    if image.mode.startswith("I"):
        # In bytes, bright 16-bit images would turn white or faint ones black.
        return Image.fromarray(np.asarray(image, np.float32) / 257)
    if image.has_transparency_data and mode != "RGBA":
        # Grey keeps both black and white drawings visible.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
    return image.convert(mode)
