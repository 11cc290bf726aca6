"""What hold-out rows say about one classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genbits.bounds.results import Certificate, Estimate
from genbits.checks.findings import CheckedCertificate, Checks, Withheld
from genbits.results import Result
from genbits.wording import aligned, confidence, counted, percent, percent_up, quoted

# What fits a terminal's height and width, and a confusion matrix of 4 million cells in JSON.
MOST_PRINTED_CLASSES, MOST_PRINTED_MATRIX_CLASSES, MOST_JSON_MATRIX_CLASSES = 20, 12, 2000

AnyBound = Certificate | CheckedCertificate | Withheld


@dataclass(frozen=True)
class ClassResult:
    """One class. The certificates of all the classes hold together."""

    name: str
    certificate: AnyBound
    auc: float | None

    @property
    def limit(self) -> str:
        return "withheld" if self.certificate.bound is None else percent_up(self.certificate.bound)


@dataclass(frozen=True)
class Evaluation(Result):
    """What hold-out rows say about one classifier.

    `outcomes` lists (true class, predicted class, rows) by class index, where -1 is no known class.
    `guessing` is the error of always guessing the `commonest` class, on the same rows.
    `groups` is how many groups the rows fall in, if they are not independent. Groups then weigh equally.
    A certificate's `bound` is None if a check withheld it.
    """

    _view = "evaluate"

    certificate: AnyBound
    balanced: AnyBound | None
    classes: tuple[ClassResult, ...]
    outcomes: tuple[tuple[int, int, int], ...]
    error: Estimate
    balanced_error: Estimate
    guessing: Estimate
    commonest: str
    unit: str
    groups: int | None = None

    @property
    def answer(self) -> str:
        return str(self.headline)

    @property
    def headline(self) -> AnyBound:
        return self.balanced or self.certificate

    @property
    def checks(self) -> Checks:
        return getattr(self.certificate, "checks", Checks())

    @property
    def auc(self) -> float | None:
        """The mean of the classes' areas under the ROC curve, each against the rest. An estimate."""
        areas = [result.auc for result in self.classes if result.auc is not None]
        return float(np.mean(areas)) if areas else None

    @property
    def confusion(self) -> NDArray[np.int64]:
        """Counts, with a row for each true class and a column for each predicted one."""
        matrix = np.zeros((len(self.classes),) * 2, np.int64)
        for true, predicted, rows in self.outcomes:
            if predicted >= 0:
                matrix[true, predicted] = rows
        return matrix

    @property
    def measured(self) -> float:
        """The hold-out figure that the headline bounds."""
        return (self.balanced_error if self.balanced else self.error).value

    @property
    def baseline(self) -> float:
        """What always guessing the commonest class scores on the headline's quantity."""
        return 1 - 1 / len(self.classes) if self.balanced else self.guessing.value

    @property
    def evidence(self) -> str:
        rows = counted(self.certificate.rows, "hold-out row")
        error = percent(self.error.value)
        if self.groups is not None:
            rows, error = f"{rows} in {counted(self.groups, 'group')}", f"{error}, with the groups weighed equally"
        balanced = f", and the balanced error is {percent(self.balanced_error.value)}" if self.balanced else ""
        return f"The model was wrong on {self.certificate.errors:,} of {rows} ({error}){balanced}."

    @property
    def verdict(self) -> str:
        kind = "balanced error" if self.balanced else "error"
        guess = f"always guessing the commonest class, {quoted(self.commonest)} ({kind} {percent(self.baseline)} here)"
        if self.measured >= self.baseline - 1e-12:
            return f"The model is no better than {guess}."
        if (bound := self.headline.bound) is not None and bound >= self.baseline:
            return f"The bound leaves open that the model is no better than {guess}."
        return f"On these rows it beats {guess}."

    def or_worse(self, other: Self) -> Self:
        """The larger bound on every quantity, which holds if either's assumptions do. The unit stays this one's."""

        def larger(own: AnyBound, rival: AnyBound) -> AnyBound:
            if own.bound is None or rival.bound is None or own.bound >= rival.bound:
                return own
            return rival if self.unit == other.unit else replace(own, bound=rival.bound)

        worse = other if self.unit == other.unit and _size(other.certificate) > _size(self.certificate) else self
        return replace(
            worse,
            certificate=larger(self.certificate, other.certificate),
            balanced=self.balanced and other.balanced and larger(self.balanced, other.balanced),
            classes=tuple(
                replace(own, certificate=larger(own.certificate, rival.certificate))
                for own, rival in zip(self.classes, other.classes, strict=True)
            ),
        )

    def checked(self, checks: Checks, known: Self | None = None) -> Self:
        """With what the checks leave of each bound. `known` is for the values seen of a column of subjects."""

        def left(own: AnyBound, for_known: AnyBound | None = None) -> AnyBound:
            assert isinstance(own, Certificate), "An evaluation is checked once."
            return checks.on(own, for_known if isinstance(for_known, Certificate) else None)

        withheld = tuple(replace(one, certificate=left(one.certificate)) for one in self.classes if checks.withheld)
        return replace(
            self,
            certificate=left(self.certificate, known.certificate if known else None),
            balanced=self.balanced and left(self.balanced, known.balanced if known else None),
            classes=withheld or self.classes,
        )

    def to_frame(self) -> pd.DataFrame:
        """A row per class. Their bounds hold together."""
        rows = [
            (one.name, one.certificate.rows, one.certificate.errors, one.certificate.bound, one.auc)
            for one in self.classes
        ]
        return pd.DataFrame(rows, columns=["class", "rows", "errors", "error_bound", "auc"]).astype({"auc": float})

    def _fields(self) -> dict[str, Any]:
        certificate = self.certificate
        error = {"name": "error", "model": None, "by": None, "subgroup": None, "value": self.error.value}
        fields = {
            "rows": certificate.rows,
            "error_bound": certificate.bound,
            "known_groups_error_bound": getattr(certificate, "known_groups_bound", None),
            "withheld": self.checks.withheld,
            "checks": self.checks.to_list(),
            "measures": [error | {"low": None if self.checks.withheld else 0.0, "high": certificate.bound}],
            "threshold": None,
            "passes": None,
            "delta": certificate.delta,
            "bits": certificate.bits,
            "holdout_rows": certificate.rows,
            "holdout_groups": self.groups,
            "holdout_errors": certificate.errors,
            "holdout_error": self.error.value,
            "guessing_error": self.guessing.value,
            "verdict": self.verdict,
            "unit": self.unit,
            "classes": [result.name for result in self.classes],
            "per_class": self.to_frame(),
            "confusion": self.confusion if len(self.classes) <= MOST_JSON_MATRIX_CLASSES else None,
            "auc": self.auc,
            "balanced_error": self.balanced_error.value,
            "assumptions": certificate.assumptions,
        }
        return fields | ({"balanced_error_bound": self.balanced.bound} if self.balanced else {})

    def _lines(self) -> Iterator[str]:
        yield from self.evidence_lines()
        yield from self.class_lines()

    def _assumptions(self) -> tuple[str, ...]:
        return self.headline.assumptions

    def evidence_lines(self) -> Iterator[str]:
        yield f"{self.evidence} {self.verdict}"
        if self.checks.withheld:
            return
        if self.balanced:
            yield str(self.certificate)
        if bits := self.headline.bits:
            yield f"The bound pays {bits:.3g} bits for what was chosen on those rows."

    def class_lines(self) -> Iterator[str]:
        """The loosest classes' bounds, beside the confusion matrix where it is narrow enough."""
        classes = self.classes
        matrix = self.confusion if len(classes) <= MOST_PRINTED_MATRIX_CLASSES else None
        shown = sorted(sorted(range(len(classes)), key=lambda j: -_size(classes[j].certificate))[:MOST_PRINTED_CLASSES])
        rows = [["Class", "Rows", "Errors", "Error at most"] + ([] if self.auc is None else ["AUC"])]
        if matrix is not None:
            rows[0] += ["Predicted:", *(result.name[:10] for result in classes)]
        for index in shown:
            result, certificate = classes[index], classes[index].certificate
            row = [result.name[:45], f"{certificate.rows:,}", f"{certificate.errors:,}", result.limit]
            if self.auc is not None:
                row.append("" if result.auc is None else f"{result.auc:.3f}")
            rows.append(row if matrix is None else [*row, "", *map(str, matrix[index])])
        yield ""
        yield from aligned(rows)
        part = f", and these are the loosest {len(shown)} of {len(classes):,}" if len(shown) < len(classes) else ""
        if not self.checks.withheld:
            yield f"The classes' bounds hold together with {confidence(self.headline.delta)} confidence{part}."


def _size(certificate: AnyBound) -> float:
    return 1.0 if certificate.bound is None else certificate.bound
