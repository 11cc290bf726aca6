"""How a pretrained encoder is named."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Release:
    """A name on the Hugging Face hub with its commit, or a folder with a digest of its files."""

    name: str
    revision: str

    def __str__(self) -> str:
        return f"{self.name} (revision {self.revision[:7]})"

    @property
    def assumption(self) -> str:
        return (
            f"The encoder {self} never saw these rows, in training or in being chosen for release. Nobody can check "
            "that from the model's file, and public benchmarks often fail it."
        )


def is_pretrained(encoder: object) -> bool:
    """Whether the option names a pretrained encoder, and not a built-in one."""
    return isinstance(encoder, str) and ("/" in encoder or Path(encoder).is_absolute())
