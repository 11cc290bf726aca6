"""Default training settings. They depend on the training rows alone, so choosing them costs no bits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from genbits.arrays import Floats
from genbits.nn.convnet import layers
from genbits.nn.encoders import WIDTH
from genbits.nn.schedule import Schedule
from genbits.nn.skipping import WHOLE_EPOCHS

DEFAULT_BETA = {"none": 0.0, "vib": 0.005, "ceb": 0.01, "cdvib": 0.005, "cdvib-lossy": 0.01, "mixture": 0.05}
DEFAULT_PRIOR = "cdvib-lossy"
BEST_PRIOR = {"cnn4": ("vib", 0.025), "convnet": ("none", 0.0)}
AUTO_BETA_FACTORS = (0.1, 1.0, 5.0, 25.0)

_BASE_STEPS = 600

DEFAULT_BUDGET = 120.0
CONVNET_FEATURES = (64, 96, 128, 192, 256, 384, 512)
FEATURES_AN_EPOCH = 32
"""A wider network pays only if it can have an epoch for each this many features."""
MOST_CONVNET_EPOCHS = 40
LEAST_KEPT, ROWS_WORTH_EVERY_EPOCH = 0.5, 10_000
"""Twice the epochs on the harder half gain over a point on 45,000 rows. On 5,000 they only memorise sooner."""
SECONDS_A_PRODUCT, SECONDS_A_VALUE, SECONDS_A_STEP = 7e-12, 0.95e-9, 2e-3
"""Training's cost on two cores with bfloat16. No clock is read, so that every machine trains the same network."""
SECONDS_TO_START, TRAINING_SHARE = 5.0, 0.8
"""The rest of a budget goes on loading, checking, scouting and scoring."""


@dataclass(frozen=True)
class Regularisation:
    learning_rate: float
    weight_decay: float
    noise: float
    dropout: float


REGULARISATIONS = {
    "medium": Regularisation(learning_rate=7e-3, weight_decay=0.7, noise=0.2, dropout=0.2),
    "strong": Regularisation(learning_rate=3e-3, weight_decay=5.0, noise=0.25, dropout=0.2),
    "light": Regularisation(learning_rate=2e-2, weight_decay=0.02, noise=0.0, dropout=0.0),
}


@dataclass(frozen=True)
class Recipe:
    schedule: Schedule
    noise: float = 0.0
    dropout: float = 0.0
    smoothing: float = 0.0
    doubt: float = 0.0
    augment: str | None = None
    features: int = WIDTH

    def overridden(self, **settings: float | None) -> "Recipe":
        given = {name: value for name, value in settings.items() if value is not None}
        return replace(self, schedule=replace(self.schedule, **given))  # type: ignore[arg-type]


PAPER = Recipe(Schedule("paper", epochs=200, batch_size=128, learning_rate=1e-4, weight_decay=0.0))


def for_mlp(rows: int, strength: str) -> Recipe:
    """More rows get more steps, and less decay and noise in each."""
    base = REGULARISATIONS[strength]
    growth = max(1.0, rows / 2500)
    batch_size = 128 if rows <= 20_000 else 256 if rows <= 100_000 else 512
    steps = min(_BASE_STEPS * growth**0.6, 100 + 5 * rows)
    epochs = max(3, round(steps / max(1, round(rows / batch_size))))
    schedule = Schedule("one-cycle", epochs, batch_size, base.learning_rate, base.weight_decay / growth**0.6)
    return Recipe(schedule, base.noise / growth**0.25, base.dropout)


def for_own_encoder(rows: int) -> Recipe:
    batch_size = 128 if rows >= 4000 else 32
    epochs = int(np.clip(round(2500 * batch_size / rows), 5, 40))
    return Recipe(Schedule("one-cycle", epochs, batch_size, learning_rate=3e-3, weight_decay=0.05))


def for_cnn4(rows: int) -> Recipe:
    """Its dense layer has nine tenths of the weights, and memorises unless its inputs are masked."""
    dropout = float(np.clip(25 / np.sqrt(rows), 0.125, 0.5))
    return replace(for_own_encoder(rows).overridden(learning_rate=5e-3, weight_decay=0.15), dropout=dropout)


def for_convnet(shape: tuple[int, ...], rows: int, budget: float) -> Recipe:
    """The widest network that the rows can fill and the budget can train, for as many epochs as the budget allows."""
    batch_size = int(np.clip(rows // 20, 32, 256))
    seconds = TRAINING_SHARE * max(budget - SECONDS_TO_START, budget / 4)

    def passes(features: int) -> float:
        return seconds / (rows * (_seconds_an_image(shape, features) + SECONDS_A_STEP / batch_size))

    fitting = (one for one in CONVNET_FEATURES if one <= 6 * rows**0.5 and passes(one) * FEATURES_AN_EPOCH >= one)
    features = max(fitting, default=CONVNET_FEATURES[0])
    bought = min(max(passes(features), 1), MOST_CONVNET_EPOCHS)
    epochs, kept = _spent(bought, max((ROWS_WORTH_EVERY_EPOCH / rows) ** 0.5, LEAST_KEPT))
    # Muon's steps have a fixed length, so noisier or more numerous ones must be shorter.
    rate = 0.01 * (batch_size / 256) ** 0.5 * min(1, 400 * batch_size / (bought * rows)) ** (1 / 3)
    schedule = Schedule("one-cycle", epochs, batch_size, rate, weight_decay=0.05, muon_gain=24, rise=0.05, kept=kept)
    return Recipe(schedule, smoothing=0.2, features=features)


def for_scout(shape: tuple[int, ...], rows: int) -> Recipe:
    """The narrowest convnet for about a hundred steps, which is enough to see what a mirror or a shift costs it."""
    schedule = for_convnet(shape, rows, DEFAULT_BUDGET).schedule
    batch_size = 64 if rows >= 2000 else 32
    epochs = min(math.ceil(90 * batch_size / rows), 10)
    return Recipe(replace(schedule, epochs=epochs, kept=1.0, batch_size=batch_size), features=CONVNET_FEATURES[0])


def _spent(passes: float, least_kept: float) -> tuple[int, float]:
    """The epochs that take as long as so many passes over the rows, and the share of the rows that later ones keep."""
    later = min(int((passes - WHOLE_EPOCHS) / least_kept), MOST_CONVNET_EPOCHS - WHOLE_EPOCHS)
    if later < 1 or later < passes - WHOLE_EPOCHS:
        return int(passes), 1.0
    return WHOLE_EPOCHS + later, (passes - WHOLE_EPOCHS) / later


def _seconds_an_image(shape: tuple[int, ...], features: int) -> float:
    height, width, channels = shape
    first, *_ = stack = list(layers(channels, height, width, features))
    products = sum(9 * layer.inputs * layer.outputs * layer.pixels for layer in stack)
    values = (
        height * width * channels + first.inputs * first.pixels + sum(layer.outputs * layer.pixels for layer in stack)
    )
    return SECONDS_A_PRODUCT * products + SECONDS_A_VALUE * values


def choose_strength(losses: Callable[[str], Floats]) -> str:
    """Relax `strong` step by step, only where the loss on the same validation rows falls by clearly more than noise."""
    best, best_losses = "strong", losses("strong")
    for rival in ("medium", "light"):
        rival_losses = losses(rival)
        gain = best_losses - rival_losses
        if gain.mean() < 0:
            break  # Past the best strength, less only does worse.
        if gain.mean() > 1.5 * gain.std() / np.sqrt(len(gain)):
            best, best_losses = rival, rival_losses
    return best
