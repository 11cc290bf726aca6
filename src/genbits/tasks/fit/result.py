"""What fitting and predicting found. Text, JSON and HTML all render these."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from genbits.bounds.results import Estimate
from genbits.results import Result
from genbits.tasks.evaluate.result import AnyBound, Evaluation
from genbits.tasks.evaluate.signoff import SignOff
from genbits.wording import counted, listed, percent

MOST_DIAGNOSTIC_ROWS = 5000


@dataclass(frozen=True)
class Checkpoint:
    """One point of the learning curves, measured on at most 2,000 rows of each side."""

    epoch: int
    train_error: float
    holdout_error: float
    train_loss: float
    holdout_loss: float
    latent_bits: float


@dataclass(frozen=True)
class Candidate:
    beta: float
    holdout_error: float
    latent_bits: float
    curve: tuple[Checkpoint, ...]


@dataclass(frozen=True)
class Diagnostic:
    """Theorems 4 and 7 in their sharp forms, with the ghost sample's KL extrapolated from the hold-out rows."""

    kl_bits: Estimate
    theorem4: Estimate
    theorem7: Estimate

    @property
    def fields(self) -> dict[str, Any]:
        gaps = {"theorem4_gap": self.theorem4.value, "theorem7_gap": self.theorem7.value}
        return {"kind": "estimate", "kl_bits": self.kl_bits.value, **gaps}


@dataclass(frozen=True)
class LatentView:
    """Hold-out latents and the prior's centres in the latents' two main directions, as (x, y, class index)."""

    points: tuple[tuple[float, float, int], ...]
    centres: tuple[tuple[float, float, int], ...]


@dataclass(frozen=True)
class FitResult(Result):
    """`learner` is "linear", "boosting", "network" or "own", and `tried` has the estimated error of each one tried.

    `signoff` is there if anything was required. `reliance` lists columns by how much shuffling each lowers the right
    class's probability, and for images `pixel_reliance` maps the pixels. `decimal_mark` is that of the table's file,
    for later files that do not show theirs. The fields from `encoder` on are a network's. `view` has single rows, so
    model files omit it.
    """

    _view = "fit"

    rows: int
    training_rows: int
    evaluation: Evaluation
    learner: str = "network"
    description: str = ""
    tried: dict[str, float] = field(default_factory=dict, hash=False)
    signoff: SignOff | None = None
    train_error: Estimate | None = None
    test_rows: int = 0
    test_error: Estimate | None = None
    decimal_mark: Literal["point", "comma"] | None = None
    reliance: tuple[tuple[str, float], ...] = ()
    encoder: str | None = None
    prior: str | None = None
    regularisation: str | None = None
    epochs: int | None = None
    augment: str | None = None
    smoothing: float = 0.0
    doubt: float = 0.0
    chosen: Candidate | None = None
    candidates: tuple[Candidate, ...] = ()
    diagnostic: Diagnostic | None = None
    pixel_reliance: tuple[tuple[float, ...], ...] = ()
    view: LatentView | None = None

    @property
    def answer(self) -> str:
        return (self.signoff or self.evaluation).answer

    @property
    def certificate(self) -> AnyBound:
        return self.evaluation.headline

    @property
    def passes(self) -> bool | None:
        """Whether every requirement is shown to hold. None if there are none."""
        return self.signoff.passes if self.signoff else None

    @property
    def method(self) -> str:
        rows = f"{self.training_rows:,} of {self.rows:,} rows"
        sentences = [
            self._network_method(rows, self.chosen) if self.chosen else f"{self.description} trained on {rows}."
        ]
        if len(self.tried) > 1:
            errors = ", ".join(f"{learner} {percent(error)}" for learner, error in self.tried.items())
            sentences.append(f"It was chosen by its probabilities within the training rows (errors there: {errors}).")
        return " ".join([*sentences, f"The independent unit is the {self.evaluation.unit}."])

    def to_frame(self) -> pd.DataFrame:
        """A row per class, or with requirements a row per measure. Their bounds hold together."""
        return (self.signoff or self.evaluation).to_frame()

    def _network_method(self, rows: str, chosen: Candidate) -> str:
        encoder = "Your own encoder" if self.encoder == "own" else f"The encoder {self.encoder}"
        strength = f" with {self.regularisation} regularisation" if self.regularisation else ""
        choice = f", the best of {len(self.candidates)}" if len(self.candidates) > 1 else ""
        prior = "no prior" if self.prior == "none" else f"the prior {self.prior} at beta {chosen.beta:g}{choice}"
        prior += f" and label smoothing of {self.smoothing:g}" if self.smoothing else ""
        prior += f" and a doubt of {self.doubt:g} in each label" if self.doubt else ""
        varied = f", varied by {self.augment} augmentation" if self.augment else ""
        return f"{encoder}{strength} trained for {counted(self.epochs or 0, 'epoch')} on {rows}{varied}, under {prior}."

    def _fields(self) -> dict[str, Any]:
        fields = self.evaluation._fields() | (self.signoff._fields() if self.signoff else {})
        fields |= {
            "rows": self.rows,
            "training_rows": self.training_rows,
            "train_error": self.train_error and self.train_error.value,
            "learner": self.learner,
            "tried": self.tried,
            "encoder": self.encoder,
            "regularisation": self.regularisation,
            "epochs": self.epochs,
            "augment": self.augment,
            "smoothing": self.smoothing,
            "doubt": self.doubt,
            "prior": self.prior,
            "beta": self.chosen and self.chosen.beta,
            "latent_bits": self.chosen and self.chosen.latent_bits,
            "candidates": [
                {"beta": candidate.beta, "holdout_error": candidate.holdout_error, "latent_bits": candidate.latent_bits}
                for candidate in self.candidates
            ],
            "diagnostic": self.diagnostic and self.diagnostic.fields,
            "reliance": dict(self.reliance),
        }
        return fields | ({"test_rows": self.test_rows, "test_error": self.test_error.value} if self.test_error else {})

    def _lines(self) -> Iterator[str]:
        yield from self.signoff._lines() if self.signoff else self.evaluation.evidence_lines()
        if self.test_error:
            yield f"The test error is {percent(self.test_error.value)} on {counted(self.test_rows, 'row')} (estimate)."
        if not self.signoff:
            yield from self.evaluation.class_lines()
        yield ""
        yield self.method
        if leading := [name for name, drop in self.reliance[:3] if drop > 0]:
            yield f"It leans most on {listed(leading)}. Drop any column that will be unknown when you predict."
        if self.chosen and self.diagnostic and self.diagnostic.theorem4.value < 1:
            yield (
                f"Diagnostic, not a guarantee: each latent has {self.chosen.latent_bits:.3g} bits, and Theorems 4 "
                f"and 7 put the gap at {self.diagnostic.theorem4.value:.2f} and {self.diagnostic.theorem7.value:.2f}."
            )

    def _assumptions(self) -> tuple[str, ...]:
        return self.certificate.assumptions
