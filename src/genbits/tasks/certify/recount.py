"""Decodes a bit string against the data, counts its errors and works out its bound.

This is all that the arithmetic of `verify` relies on, with what it imports. `certify` ends by doing the same.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints, Mask
from genbits.codes.claims import Spent, Terms
from genbits.codes.coder import CodeError
from genbits.codes.learners.exact import balancing, sharpness
from genbits.codes.learners.stored import to_arrays
from genbits.codes.models import Head, Model
from genbits.codes.recipes import Options, Recipe
from genbits.progress import Progress
from genbits.tasks.certify import format_1, review
from genbits.tasks.certify.derived import Derived, for_readable
from genbits.tasks.certify.evidence import Evidence
from genbits.tasks.certify.featuriser import Featuriser
from genbits.tasks.certify.further import Further
from genbits.tasks.certify.model import CodedModel, described
from genbits.tasks.certify.quotes import DataQuotes
from genbits.tasks.certify.reading import Reading
from genbits.tasks.certify.training import Trained, Trainer
from genbits.tasks.certify.views import items_of


@dataclass(frozen=True)
class Recount:
    """A model with the claim that the data give it, and the evidence for that."""

    model: CodedModel
    terms: Terms
    wrong: Mask
    spent: Spent


@dataclass(frozen=True)
class Trial:
    """`columns` are those that the code chooses among."""

    evidence: Evidence
    columns: tuple[str, ...]
    delta: float
    revision: str | None
    unlabelled_rows: int
    unlabelled: Further | None
    device: str
    progress: Progress

    def terms(self, options: Options) -> Terms:
        groups, declared = self.evidence.groups_for(options), self.evidence.groups is not None
        if self.unlabelled_rows and (options.balanced or groups is not None):
            raise CodeError("it has groups or balances the classes, which a claim on unlabelled rows cannot")
        copies = self.evidence.copies_for(options)
        return Terms(self.delta, self.evidence.y, self.unlabelled_rows, options.balanced, groups, declared, copies)

    def trainer(self, options: Options) -> Trainer:
        if self.evidence.columns and options.date_order != self.evidence.reading.date_order:
            raise CodeError("it does not pay for the order of dates that the file gives")
        return Trainer(self.evidence, options, self.terms(options), self.revision, self.device, self.progress)

    def run(self, code: str, trained: Trained | None = None) -> Recount:
        """`trained` is the code's recipe, if the search has it at hand."""
        evidence = self.evidence
        quotes = DataQuotes(evidence.sorted_labels, evidence.table)
        options, rule = described(code, len(evidence.y), self.columns, quotes, evidence.reading)
        terms = self.terms(options)
        worth = balancing(evidence.y, len(evidence.classes)) if options.balanced else np.ones(len(evidence.classes))
        parts: dict[str, Any]
        if isinstance(rule, Recipe):
            trained = trained or self.trainer(options).train(rule)
            wrong, spent, parts = trained.wrong, trained.spent, {"derived": self._derived(trained, worth)}
        elif evidence.groups is not None and not options.grouped:
            raise CodeError("it does not pay for a bound over groups")
        else:
            wrong, spent, parts = self._spelled(rule, worth)
        claim, reading = terms.claim(len(code), wrong, spent), evidence.reading
        model = CodedModel(claim, code, self.columns, revision=self.revision, reading=reading, **parts)
        model = replace(model, reading=self._reading_for(model))
        if self.unlabelled and self.unlabelled.answers is not None:
            chosen = model.answers(self.unlabelled.rows, None, self.device, self.progress).chosen
            differ = int((self.places(model.class_names)[chosen] != self.unlabelled.answers).sum())
            model = replace(model, claim=terms.claim(len(code), wrong, spent, differ))
        return Recount(model, terms, wrong, spent)

    def places(self, names: tuple[str, ...]) -> Ints:
        """Among the evidence's classes. One that no row has matches no label and no black box."""
        known = pd.Index(self.evidence.classes, dtype=object).get_indexer(names)
        return np.where(known < 0, -2, known)

    def _reading_for(self, model: CodedModel) -> Reading:
        """With what `predict` must know of the columns that the model uses."""
        evidence, used = self.evidence, model.used_columns
        if isinstance(model.decoded, Model):
            strays = review.readable_strays(model.decoded, evidence.table)
        else:
            columns = model.derived.columns if model.derived else ()
            strays = review.learner_strays(columns, evidence.table, {name: evidence.cells(name) for name in used})
        reading = replace(model.reading, untidy=tuple(column for column, _, cells in strays if len(cells)))
        spellings = {name: evidence.spellings[name] for name in used if name in evidence.spellings}
        return reading if reading.is_format_1 else replace(reading, spellings=spellings)

    def _derived(self, trained: Trained, worth: Floats) -> Derived:
        """The rows of evidence set the sharpness, for free, since it changes no row's class."""
        y, names = self.evidence.y[trained.left], tuple(self.evidence.classes[index] for index in trained.classes)
        factor = sharpness(trained.scores, pd.Index(trained.classes).get_indexer(y), worth[y])
        arrays = {
            f"{j}.{name}": array for j, own in enumerate(trained.fitted) for name, array in to_arrays(own).items()
        }
        return Derived(names, factor, (), trained.columns, trained.pictures, arrays)

    def _spelled(self, model: Model, worth: Floats) -> tuple[Mask, Spent, dict[str, Any]]:
        evidence, rule, used = self.evidence, model.rule, np.zeros(len(self.evidence.y), bool)
        parts: dict[str, Any] = {"quotes": model.quotes}
        if isinstance(rule, Head):
            featuriser = Featuriser.of(rule.encoder, self.revision, self.device, self.progress)
            items = items_of(evidence.rows, evidence.columns, rule.source)
            anchors, scores = format_1.anchored(rule, featuriser, items, evidence.y)
            predicted, used[anchors] = featuriser.predict(scores, items), True
            parts["scores"] = tuple(map(tuple, np.vstack([scores.bias, scores.weights]).astype(np.int64).tolist()))
        else:
            predicted = rule.predict(evidence.table)
        if not evidence.reading.is_format_1:
            parts["derived"] = for_readable(model, evidence.table, evidence.classes, evidence.y, worth)
        return self.places(model.classes)[predicted] != evidence.y, Spent(used, used, used, model.pointers), parts
