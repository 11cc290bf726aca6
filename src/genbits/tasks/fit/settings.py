"""The estimator's options, checked."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from genbits.errors import (
    InputError,
    require_choice,
    require_count,
    require_number,
    require_share,
)
from genbits.nn import hardware
from genbits.nn.augmentation import AUGMENTATIONS
from genbits.nn.network import Encoder
from genbits.nn.schedule import SCHEDULES
from genbits.releases import require_encoder
from genbits.tasks.fit import recipes
from genbits.tasks.fit.terms import Terms


@dataclass(frozen=True)
class Settings(Terms):
    """`BottleneckClassifier` describes each of these."""

    prior: str
    beta: float | Literal["auto"] | None
    encoder: str | Encoder
    latent: int | None
    centres: int
    epochs: int | None
    batch_size: int | None
    learning_rate: float | None
    schedule: str
    published: bool
    regularisation: str
    augment: str | None
    smoothing: float | None
    doubt: float
    budget: float | None
    distributed: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("prior", self.prior, ("auto", *recipes.DEFAULT_BETA))
        require_choice("schedule", self.schedule, SCHEDULES)
        require_choice("regularisation", self.regularisation, ("auto", *recipes.REGULARISATIONS))
        if not isinstance(self.encoder, Encoder):
            require_encoder(self.encoder, ("auto", "mlp", "convnet", "cnn4"))
        if self.augment is not None:
            require_choice("augment", self.augment, AUGMENTATIONS)
        if self.smoothing is not None:
            require_number("smoothing", self.smoothing, high=0.9)
        require_number("doubt", self.doubt, high=0.9)
        if self.budget is not None:
            require_number("The budget, in seconds,", self.budget, low=1, high=10**7)
        if self.beta not in (None, "auto"):
            require_number("beta, unless it is auto,", self.beta)
        if self.learning_rate is not None:
            require_share("learning_rate", self.learning_rate, "such as 0.003")
        for name, most in (("latent", 4096), ("epochs", 10**6), ("batch_size", 10**9)):
            if (value := getattr(self, name)) is not None:
                require_count(name, value, low=1, high=most)
        require_count("centres", self.centres, low=1, high=100)
        hardware.choose_device(self.device)
        if self.prior == "none" and self.beta not in (None, "auto", 0):
            raise InputError("With the prior none, beta has nothing to weigh. Leave it out, or choose a prior.")

    def with_a_prior(self, encoder: str) -> "Settings":
        """Resolve "auto". A beta suits one prior only, so whoever sets the prior's options gets the same one always."""
        if self.prior != "auto":
            return self
        untouched = self.beta is None and self.centres == 5 and self.schedule == "one-cycle" and not self.published
        if encoder in recipes.BEST_PRIOR and untouched:
            prior, beta = recipes.BEST_PRIOR[encoder]
            return replace(self, prior=prior, beta=beta)
        return replace(self, prior=recipes.DEFAULT_PRIOR)

    def applied_to(self, recipe: recipes.Recipe, augment: str | None) -> recipes.Recipe:
        """Doubt takes the place of the usual smoothing."""
        usual = 0.0 if self.doubt else recipe.smoothing
        return replace(
            recipe.overridden(**self.overrides),
            smoothing=usual if self.smoothing is None else float(self.smoothing),
            doubt=float(self.doubt),
            augment=None if augment == "none" else augment,
        )

    @property
    def betas(self) -> tuple[float, ...]:
        usual = recipes.DEFAULT_BETA[self.prior]
        if self.beta == "auto":
            return tuple(round(usual * factor, 6) for factor in recipes.AUTO_BETA_FACTORS) if usual else (0.0,)
        return (usual if self.beta is None else float(self.beta),)

    @property
    def overrides(self) -> dict[str, Any]:
        epochs, batch_size = (value and int(value) for value in (self.epochs, self.batch_size))
        kept = 1.0 if epochs else None  # Epochs that are asked for are whole ones.
        return {"epochs": epochs, "kept": kept, "batch_size": batch_size, "learning_rate": self.learning_rate}
