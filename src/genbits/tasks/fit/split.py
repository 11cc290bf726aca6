"""Sets hold-out rows aside."""

from dataclasses import dataclass, replace

import numpy as np

from genbits.arrays import Ints, Mask
from genbits.checks.copies import firsts
from genbits.checks.plan import Plan
from genbits.errors import InputError

FEWEST_HELD = 5
"""Fewer subjects cannot bound an error below a half, so holding them out would only cost the model."""


@dataclass(frozen=True)
class Split:
    """Row positions, each in random order.

    Where the checks found subjects, the hold-out rows are of two kinds, which overlap: those `drawn` as rows, and
    those of the subjects that were set `apart`. Where they found copies, the `fresh` ones stand for all of theirs.
    """

    train: Ints
    holdout: Ints
    drawn: Mask | None = None
    apart: Mask | None = None
    fresh: Mask | None = None


def random_split(groups: Ints, share: float | None, rng: np.random.Generator) -> Split:
    """Never stratified: a split that looked at labels would not leave independent hold-out rows."""
    if groups.max() == 0:
        raise InputError("All rows are in one group, so none can be held out. Give data on more groups.")
    held = _held(groups, share, rng)
    holdout = rng.permutation(np.flatnonzero(held))
    return Split(rng.permutation(np.flatnonzero(~held)), holdout)


def repaired(split: Split, plan: Plan, share: float | None, rng: np.random.Generator) -> Split:
    """Training only ever loses rows, so the first hold-out rows stay fresh whatever the checks chose."""
    if plan.subject is not None and plan.groups is not None:
        held = _held(plan.groups, share, rng)
        held &= len(np.unique(plan.groups[held])) >= FEWEST_HELD
        holdout = np.concatenate([split.holdout, split.train[held[split.train]]])
        drawn = np.arange(len(holdout)) < len(split.holdout)
        split = Split(split.train[~held[split.train]], holdout, drawn, held[holdout])
    if plan.copies is not None:
        # The first of some copies decides their side, so that being copied often does not keep a row in training.
        fresh = firsts(plan.copies)[split.holdout]
        untouched = ~np.isin(plan.copies[split.train], plan.copies[split.holdout[fresh]])
        split = replace(split, train=split.train[untouched], fresh=fresh)
    if len(split.train) == 0:
        raise InputError("With each subject and copy kept on one side, no row is left to train on. Lower --holdout.")
    return split


def _held(groups: Ints, share: float | None, rng: np.random.Generator) -> Mask:
    count = int(groups.max()) + 1
    size = share * count if share else min(0.2 * count, max(5000, 0.05 * count))
    return rng.permutation(count)[groups] < np.clip(round(size), 1, count - 1)
