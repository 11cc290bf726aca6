"""What is measured of each kind of model: a classifier, a score with a threshold, a regression, or bare losses."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.tasks.evaluate.measure import AUC
from genbits.tasks.evaluate.quantities import F1, Auc, Balanced, Mean, Quantile, Quantity
from genbits.wording import quoted

Quantities = dict[str, Quantity]


@dataclass(frozen=True)
class Model:
    """`measured` gives the quantities, the leading one first, once it is told which rows reach the threshold.

    The threshold is on `scores`, if there are any. It flags rows, or else the model `abstains` below it.
    `predicted` gives a classifier's answers likewise. `hits` marks the rows whose chance the scores may stand for.
    """

    name: str | None
    measured: Callable[[Mask], Quantities]
    scores: Floats | None = None
    abstains: bool = False
    predicted: Callable[[Mask], Ints] | None = None
    hits: Mask | None = None
    scores_are: str = "score"


@dataclass(frozen=True)
class Classes:
    """The rows' true classes, as indices into `names`, and what is asked about them.

    `costs` has a row for each true class and a column for each prediction. Its last column is for no prediction.
    """

    true: Ints
    names: tuple[str, ...]
    positive: int | None = None
    costs: Floats | None = None
    extras: frozenset[str] = field(default_factory=frozenset)

    def measured(self, predicted: Ints) -> Quantities:
        every, wrong = np.ones(len(self.true), bool), predicted != self.true
        quantities: Quantities = {"error": Mean("the error", wrong, every, ("high",))}
        if self.costs is not None:
            least, most = float(self.costs.min()), float(self.costs.max())
            scaled = (self.costs[self.true, predicted] - least) / (most - least)
            quantities = {
                "cost": Mean("the mean cost", scaled, every, ("high",), (least, most), is_share=False)
            } | quantities
        if "accuracy" in self.extras:
            quantities["accuracy"] = Mean("the accuracy", ~wrong, every, ("low",))
        if "balanced_error" in self.extras:
            quantities["balanced_error"] = Balanced("the balanced error", wrong, self.true, len(self.names), every)
        if self.positive is not None:
            name = quoted(self.names[self.positive])
            positive, flagged = self.true == self.positive, predicted == self.positive
            quantities["precision"] = Mean(f"the precision for {name}", positive, flagged, ("low",))
            quantities["recall"] = Mean("the recall", flagged, positive, ("low",))
            quantities["false_positive_rate"] = Mean("the false-positive rate", flagged, ~positive, ("high",))
            if "f1" in self.extras:
                quantities["f1"] = F1(f"the F1 for {name}", positive & flagged, positive | flagged, ("low",))
        return quantities


def classifier(name: str | None, classes: Classes, predicted: Ints) -> Model:
    return Model(name, lambda _: classes.measured(predicted), predicted=lambda _: predicted)


def flagger(name: str | None, classes: Classes, scores: Floats, otherwise: Ints) -> Model:
    """Predicts the positive class where the score reaches the threshold, and `otherwise` elsewhere."""

    positive = classes.positive
    assert positive is not None

    def predicted(flagged: Mask) -> Ints:
        return np.where(flagged, positive, otherwise)

    hits = classes.true == classes.positive
    area: Quantities = {AUC: Auc("the AUC", scores, hits)} if AUC in classes.extras else {}
    return Model(name, lambda on: classes.measured(predicted(on)) | area, scores, predicted=predicted, hits=hits)


def abstainer(model: Model, sureness: Floats, hits: Mask | None) -> Model:
    """The model, measured only on the rows where its sureness reaches the threshold."""
    every = np.ones(len(sureness), bool)
    quantities = model.measured(every)

    def measured(answered: Mask) -> Quantities:
        among_answered: Quantities = {
            name: replace(quantity, words=f"{quantity.words} where it answers", among=quantity.among & answered)
            for name, quantity in quantities.items()
            if isinstance(quantity, Mean | Balanced)
        }
        return among_answered | {"abstention": Mean("the share of abstentions", ~answered, every, ("high",))}

    return Model(model.name, measured, sureness, abstains=True, hits=hits)


def regression(name: str | None, errors: Floats, tolerance: float | None, share: float) -> Model:
    quantities: Quantities = {
        "error_quantile": Quantile(f"the error that {100 * share:g}% of rows stay under", errors, share)
    }
    if tolerance is not None:
        within = Mean(f"the share within {tolerance:g}", errors <= tolerance, np.ones(len(errors), bool), ("low",))
        quantities = {"within_tolerance": within} | quantities
    return Model(name, lambda _: quantities)


def bare_losses(name: str | None, losses: Floats, span: tuple[float, float]) -> Model:
    """Both sides are bounded, since the column may as well hold passes or a judge's marks."""
    scaled = (losses - span[0]) / (span[1] - span[0])
    values = scaled.astype(bool) if np.isin(scaled, (0, 1)).all() else scaled
    mean = Mean(
        "the mean", values, np.ones(len(losses), bool), ("low", "high"), span, span == (0, 1) and values.dtype == bool
    )
    return Model(name, lambda _: {"mean": mean})
