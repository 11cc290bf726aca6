"""One fit from end to end: split, train, certify, explain.

The guarantee rests on one rule: no candidate network depends on a hold-out row or its label.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from genbits.bounds.evaluation import Evaluation
from genbits.bounds.scoring import error_rate, score
from genbits.classify import explain, recipes, repeats
from genbits.classify.embedding import Embedding
from genbits.classify.inputs import (
    EmbeddedImages,
    ImageInputs,
    Inputs,
    RawInputs,
    TableInputs,
    looks_like_images,
)
from genbits.classify.labels import checked_labels, indices_in, number_classes
from genbits.classify.model import Model
from genbits.classify.result import Candidate, FitResult
from genbits.classify.rows import Rows, all_numbers, as_rows, take
from genbits.classify.settings import Settings
from genbits.classify.split import group_hints, random_split
from genbits.classify.trainer import Examples, Trainer, error_and_loss
from genbits.errors import InputError
from genbits.groups import group_codes, unit_of
from genbits.hub import is_pretrained
from genbits.nn import hardware, inference
from genbits.nn.inference import Labels, Outputs
from genbits.nn.network import Blueprint, takes_indices, try_encoder
from genbits.progress import Progress, silent
from genbits.wording import counted, listed

MOST_DIAGNOSTIC_ROWS = 5000
UNSEEN = (
    "Nothing was learned from the hold-out rows before this fit: not by an earlier step that selected or "
    "encoded columns, and not by a pretrained encoder."
)


@dataclass(frozen=True)
class _Contender:
    model: Model
    outputs: Outputs
    evaluation: Evaluation
    candidate: Candidate
    loss: float


class Fitting:
    """Building one checks and prepares the data, so that bad input is refused before the long work."""

    def __init__(
        self, settings: Settings, X: Any, y: Any, groups: Any, test: tuple[Any, Any] | None, progress: Progress = silent
    ) -> None:
        self.settings, self.seed, self.progress = settings, int(settings.seed), progress
        self.release = None
        if isinstance(settings.encoder, str) and is_pretrained(settings.encoder):
            from genbits.nn.pretrained import latest

            self.release = latest(settings.encoder)
        rows = as_rows(X)
        self.classes, self.true = number_classes(checked_labels(y, len(rows)))
        self.unit = unit_of(groups)
        self.groups = np.arange(len(rows)) if groups is None else group_codes(groups, len(rows))
        self.split = random_split(self.groups, settings.holdout, np.random.default_rng(self.seed))
        self.learned = np.unique(self.true[self.split.train])

        self.inputs = self._fit_inputs(take(rows, self.split.train))
        if isinstance(self.inputs, TableInputs):
            self.inputs = self.inputs.tolerating(rows)
        self.notes = self.inputs.review(rows) if isinstance(self.inputs, TableInputs) else []
        x = self.inputs.encode(rows, settings.device, progress)
        labels = indices_in(self.learned, self.true)
        self.train: Examples = (x[self.split.train], labels[self.split.train])
        self.holdout: Examples = (x[self.split.holdout], labels[self.split.holdout])

        prints = repeats.fingerprints(x, self.true)
        self.test = None if test is None else self._checked_test(*test, x, prints)
        self.fresh = None
        if not settings.trust_repeats and repeats.beyond_chance(x, prints, [span for _, span in self._spans()]):
            repeats.check_resampling(prints, self.groups, self.true, self.classes)
            self.fresh = repeats.fresh_rows(prints, self.split, self.true)
        if groups is None:
            self.notes += group_hints(rows)
        self.notes += self._evidence_notes()

    def run(self) -> tuple[Model, FitResult]:
        with hardware.seeded(self.seed, hardware.choose_device("cpu")):
            trainer = self._trainer()
        # Steps this small run fastest on one thread, and then never wait for a busy core.
        small = trainer.blueprint.encoder == "mlp" and self.train[0][0].size < 500 and len(self.train[0]) <= 20_000
        jobs = self.settings.n_jobs
        with hardware.threads(None if jobs == -1 else jobs or (1 if small else None)):
            strength, recipe = self._recipe(trainer)
            contenders = [self._contender(trainer, recipe, beta) for beta in self.settings.betas]
            best = min(contenders, key=lambda contender: (contender.evaluation.headline.bound, contender.loss))
            return best.model, self._result(best, contenders, strength, recipe)

    def _fit_inputs(self, train: Rows) -> Inputs:
        settings = self.settings
        if self.release:
            embed = partial(Embedding.fit, self.release, device=settings.device, progress=self.progress)
            if isinstance(train, np.ndarray):
                return EmbeddedImages.fit(train, embed)
            return TableInputs.fit(train, settings.date_order, embed)
        if not isinstance(settings.encoder, str):
            if all_numbers(train):
                return RawInputs.fit(train, takes_indices(settings.encoder))
        elif settings.encoder == "cnn4" or looks_like_images(train):
            return ImageInputs.fit(train)
        return TableInputs.fit(train, settings.date_order)

    def _checked_test(self, X: Any, y: Any, x: NDArray[Any], prints: repeats.Fingerprints) -> Examples:
        try:
            rows = as_rows(X)
            given = checked_labels(y, len(rows))
            self.notes += [f"In the test data: {note}" for note in self.inputs.review(rows)]
            test_x, true = (
                self.inputs.encode(rows, self.settings.device, self.progress),
                indices_in(self.classes, given),
            )
        except InputError as error:
            raise InputError(f"In the test data: {error}") from None
        if (true < 0).all():
            raise InputError(f"No test row has one of the classes {listed(self.classes)}. Spell the labels alike.")
        if (true < 0).any():
            self.notes.append(f"Test rows of classes new to the model count as errors: {listed(set(given[true < 0]))}.")
        self.notes += repeats.check_test_rows(prints, repeats.fingerprints(test_x.astype(x.dtype), true))
        return test_x, true

    def _spans(self) -> list[tuple[str, slice]]:
        if isinstance(self.inputs, TableInputs):
            return list(self.inputs.spans())
        size = int(np.prod(self.inputs.shape))
        names = self.inputs.names or [f"x{j}" for j in range(size)]
        return [(name, slice(j, j + 1)) for j, name in enumerate(names)]

    def _evidence_notes(self) -> list[str]:
        notes = []
        if len(unlearned := np.delete(self.classes, self.learned)):
            notes.append(f"No training row has the class {listed(unlearned)}, so the model never predicts it.")
        if len(unscored := np.delete(self.classes, self.true[self.split.holdout])):
            notes.append(f"No hold-out row has the class {listed(unscored)}, so its own error has no bound.")
        if self.fresh is not None:
            notes.append(
                f"Of {counted(len(self.fresh), 'hold-out row')}, {int((~self.fresh).sum()):,} are exact copies of "
                "other rows, so each bound is the worse of those with and without them. For a tighter one, remove "
                "the copies, or pass --trust-repeats (trust_repeats in Python) if they are separate observations."
            )
        return notes

    def _trainer(self) -> Trainer:
        settings, inputs = self.settings, self.inputs
        kind: Literal["mlp", "cnn4", "own"] = "own"
        if isinstance(settings.encoder, str):
            kind = "cnn4" if isinstance(inputs, ImageInputs) and settings.encoder != "mlp" else "mlp"
        blueprint = Blueprint(
            kind,
            inputs.shape,
            classes=len(self.learned),
            latent=int(settings.latent or (32 if kind == "mlp" and len(self.learned) <= 32 else 64)),
            prior=settings.prior,
            centres=int(settings.centres),
            published=bool(settings.published),
            pixels=(inputs.centre, inputs.spread) if isinstance(inputs, ImageInputs) else None,
        )
        own = None
        if not isinstance(settings.encoder, str):
            own, features = try_encoder(settings.encoder, self.train[0])
            blueprint = replace(blueprint, features=features)
        return Trainer(blueprint, own, settings.device, settings.balanced, self.seed, self.progress)

    def _recipe(self, trainer: Trainer) -> tuple[str | None, recipes.Recipe]:
        settings, rows, strength = self.settings, len(self.split.train), None
        if settings.schedule == "paper":
            recipe = recipes.PAPER
        elif trainer.blueprint.encoder == "mlp":
            strength = settings.regularisation
            if strength == "auto":
                strength = trainer.strength(self.train, self.groups[self.split.train], settings.overrides)
            recipe = recipes.for_mlp(rows, strength)
        else:
            recipe = recipes.for_deep_encoder(rows)
        return strength, recipe.overridden(**settings.overrides)

    def _contender(self, trainer: Trainer, recipe: recipes.Recipe, beta: float) -> _Contender:
        network, curve = trainer.network(self.train, recipe, beta, f"Training at beta {beta:g}", self.holdout)
        model = Model(self.inputs, network, self.classes, self.learned)
        outputs = model.run(self.holdout[0], self.settings.device)
        true, probabilities = self.true[self.split.holdout], model.probabilities(outputs)
        evaluation = self._score(true, probabilities)
        if self.fresh is not None:
            evaluation = evaluation.or_worse(self._score(true[self.fresh], probabilities[self.fresh]))
        bits = inference.latent_bits(network, outputs, self.holdout[1])
        candidate = Candidate(beta, evaluation.error.value, bits, curve)
        return _Contender(model, outputs, evaluation, candidate, error_and_loss(outputs, self.holdout[1])[1])

    def _score(self, true: Labels, probabilities: NDArray[np.float64]) -> Evaluation:
        return score(
            true,
            probabilities.argmax(1),
            [str(name) for name in self.classes],
            delta=self.settings.delta,
            candidates=len(self.settings.betas) * int(self.settings.tries),
            balanced=self.settings.balanced,
            unit=self.unit,
            assumptions=(UNSEEN, *([self.release.assumption] if self.release else [])),
            probabilities=probabilities,
        )

    def _result(
        self, best: _Contender, contenders: list[_Contender], strength: str | None, recipe: recipes.Recipe
    ) -> FitResult:
        model, network, inputs = best.model, best.model.network, self.inputs
        train_x, train_labels = (part[:MOST_DIAGNOSTIC_ROWS] for part in self.train)
        trained = model.run(train_x, self.settings.device)
        train_errors = int((trained.probabilities.argmax(1) != train_labels).sum())
        result = FitResult(
            rows=len(self.true),
            training_rows=len(self.split.train),
            evaluation=best.evaluation,
            encoder=f"mlp on {self.release}" if self.release else network.blueprint.encoder,
            prior=self.settings.prior,
            regularisation=strength,
            epochs=recipe.schedule.epochs,
            chosen=best.candidate,
            candidates=tuple(contender.candidate for contender in contenders),
            train_error=error_rate(train_errors, len(train_x), "the error on the training rows"),
            diagnostic=explain.diagnostic(
                network,
                (trained, train_labels),
                (best.outputs, self.holdout[1]),
                len(self.split.train),
                self.settings.delta,
            ),
            view=explain.latent_view(network, best.outputs, self.true[self.split.holdout], self.learned),
            notes=tuple(self.notes),
        )
        if isinstance(inputs, TableInputs) and inputs.named:
            result = replace(result, roles=tuple((column.name, column.describe()) for column in inputs.columns))
        if isinstance(inputs, ImageInputs):
            result = replace(result, pixel_reliance=explain.pixel_reliance(network, *self.holdout))
        elif inputs.kind != "embedded" and len(inputs.shape) == 1 and self.train[0].dtype.kind == "f":
            rng = np.random.default_rng(self.seed)
            result = replace(result, reliance=explain.column_reliance(network, *self.holdout, self._spans(), rng))
        if self.test:
            x, true = self.test
            errors = int((model.probabilities(model.run(x, self.settings.device)).argmax(1) != true).sum())
            result = replace(result, test_rows=len(x), test_error=error_rate(errors, len(x), "the test error"))
        return result
