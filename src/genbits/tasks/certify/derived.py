"""What `predict` needs in place of the training rows. `verify` derives all of it again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.codes.grammar import LARGEST_GAIN
from genbits.codes.learners.exact import Doubles, probabilities, sharpness
from genbits.codes.learners.inputs import Inputs, require
from genbits.codes.learners.stored import Fitted, from_arrays
from genbits.codes.models import Linear, Model, Pictures, Table, Tree
from genbits.tasks.certify.columns import Column

POINT = 1 / 40
"""About the logit that a unit of a readable linear score stands for."""


@dataclass(frozen=True)
class Derived:
    """The `classes` that have probabilities, which come from a tree's `leaves` or from the scores times `sharpness`.

    A learner reads `columns` or `pictures`, and `arrays` are what it fitted: "0.nodes", and for a second "1.weights".
    """

    classes: tuple[str, ...]
    sharpness: float = 1.0
    leaves: tuple[tuple[float, ...], ...] = ()
    columns: tuple[Column, ...] = ()
    pictures: Pictures | None = None
    arrays: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        require(len(self.classes) > 0, self.pictures is None or abs(self.pictures.gain) <= LARGEST_GAIN)

    @cached_property
    def fitted(self) -> list[Fitted]:
        parts: dict[str, dict[str, Any]] = defaultdict(dict)
        for name, array in self.arrays.items():
            learner, _, own = name.partition(".")
            parts[learner][own] = array
        return [from_arrays(parts[learner]) for learner in sorted(parts)]

    def of_learner(self, views: Sequence[Inputs]) -> tuple[Ints, Doubles]:
        """Each row's class and probabilities, from the sum of the scores of its `views`."""
        parts = [fitted.scores(x) for fitted in self.fitted for x in views]
        require(len({part.shape for part in parts}) == 1)
        return self._of_scores(np.sum(parts, 0))

    def of_readable(self, model: Model, table: Table) -> tuple[Ints, Doubles]:
        require(set(model.classes) <= set(self.classes))
        if isinstance(model.rule, Linear):
            require(model.classes == self.classes)
            return self._of_scores(POINT * model.rule.scores(table))
        assert isinstance(model.rule, Tree)
        answers, reached = model.rule.leaves(table)
        require(len(self.leaves) == len(answers), {len(leaf) for leaf in self.leaves} == {len(self.classes)})
        places = np.array([self.classes.index(name) for name in model.classes])
        return places[answers[reached]], np.array(self.leaves)[reached]

    def _of_scores(self, scores: Floats) -> tuple[Ints, Doubles]:
        require(scores.shape[1] == len(self.classes), self.sharpness > 0, np.isfinite(self.sharpness * scores))
        return scores.argmax(1), probabilities(self.sharpness * scores)


def for_readable(model: Model, table: Table, classes: Sequence[str], y: Ints, worth: Floats) -> Derived:
    """`y` indexes `classes`, and `worth` is each class's weight."""
    if isinstance(model.rule, Linear):
        places = np.array([model.classes.index(name) if name in model.classes else -1 for name in classes])
        return Derived(model.classes, sharpness(POINT * model.rule.scores(table), places[y], worth[y]))
    assert isinstance(model.rule, Tree)
    names = tuple(dict.fromkeys([*classes, *model.classes]))
    answers, reached = model.rule.leaves(table)
    own = (np.arange(len(answers)), np.array([names.index(name) for name in model.classes])[answers])
    counts = np.bincount(reached * len(names) + y, minlength=len(answers) * len(names)).reshape(-1, len(names))
    counts = np.rint(counts * np.pad(worth, (0, len(names) - len(worth))))
    # One more row for the leaf's own class keeps it the likeliest, and one shared by all keeps none impossible.
    counts = len(names) * np.minimum(counts, counts[own][:, None]) + 1
    counts[own] += len(names)
    return Derived(names, leaves=tuple(map(tuple, (counts / counts.sum(1, keepdims=True)).tolist())))
