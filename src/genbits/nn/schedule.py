"""How long a network trains, and at what rates."""

import math
from dataclasses import dataclass

SCHEDULES = ("one-cycle", "paper")
WARM_UP = 0.25
"""The share of one-cycle training over which beta rises, and usually the learning rate."""


@dataclass(frozen=True)
class Schedule:
    """`one-cycle` is AdamW rising to `learning_rate` and falling to 0. `paper` is appendix D.6's Adam.

    With a `muon_gain`, convolutions train by Muon at that many times the rate, which rises over the share `rise`.
    After the first few, an epoch takes the share `kept` of the rows, and skips easy ones. Muon's steps
    shrink by that share: long ones guard against memorising, for which such a training has no time.
    """

    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    muon_gain: float = 0.0
    rise: float = WARM_UP
    kept: float = 1.0

    @property
    def momenta(self) -> tuple[float, float]:
        return (0.5, 0.999) if self.name == "paper" else (0.9, 0.999)

    def at(self, epoch: float) -> tuple[float, float]:
        """The learning rate, and the share of beta that applies, this many epochs in."""
        if self.name == "paper":
            return self.learning_rate * 0.97 ** math.floor(epoch), 1.0
        done = epoch / self.epochs
        return self.learning_rate * min(done / self.rise, (1 - done) / (1 - self.rise)), min(done / WARM_UP, 1.0)
