"""The checks of a finished model, of which only the losses are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genbits.arrays import Floats, Ints, Mask
from genbits.checks import alike, drift
from genbits.checks.columns import Columns
from genbits.checks.findings import ALPHA, Finding
from genbits.checks.plan import DECLARED, FEWEST_ROWS, Plan

LOSSES_ALPHA = 5 * ALPHA
"""Losses get only three checks, so the one for subjects can be keener."""


def examine_losses(
    losses: Floats,
    columns: pd.DataFrame | None,
    groups: Ints | None = None,
    *,
    independent: bool = False,
    labels: Ints | None = None,
    positive: Mask | None = None,
) -> Plan:
    """Test a finished model's losses, or those of several side by side, against the table's other columns.

    Precision also depends on how many rows are `positive`, so subjects that share a class matter for it.
    """
    plan = Plan(groups=groups)
    if independent:
        return plan.adding(DECLARED)
    if columns is None or columns.empty or len(columns) < FEWEST_ROWS:
        return plan
    table, losses = Columns.of(columns), np.asarray(losses, float).reshape(len(columns), -1)
    # Columns of probabilities are a model's own outputs. Those of trees recur and go with the loss, yet name nothing.
    outside, between = (table.values < 0) | (table.values > 1), (table.values > 0) & (table.values < 1)
    table = table.only(outside.any(0) | ~between.any(0) | ~table.having("number"))
    high, every = (losses[:, 0] > losses[:, 0].mean()).astype(np.intp), np.arange(len(table))
    copied, distinct = plan.with_copies(table.values[:, ~table.having("id")], high if labels is None else labels, every)
    # A copy has the loss of its original. Otherwise the table merely lacks the columns in which the rows differ.
    are_copies = copied.copies is None or (high == high[distinct][copied.copies]).all()
    plan = copied if are_copies else plan.adding(Finding("copies"))

    def find(rows: Ints, suspects: list[alike.Subjects]) -> alike.Subjects | None:
        if groups is not None:
            return alike.most_alike(suspects, _means(losses, groups)[rows], least=alike.STRONG)
        if found := alike.most_alike(suspects, losses[rows], LOSSES_ALPHA):
            second = alike.most_alike(suspects, losses[rows] - _means(losses[rows], found.codes))
            return replace(found, second=second.name if second else None)
        if positive is None:
            return None
        # Ordinary categories go with the class too, but do not fix it.
        telling = [one for one in suspects if one.is_code or _fixes(one.codes, positive[rows])]
        return alike.most_alike(telling, positive[rows].astype(float))

    plan = plan.with_subjects(table, every if plan.copies is None else distinct, (), find, "--by")
    if len(clocks := drift.clocks(table, ())):
        plan = plan.adding(drift.check_losses_in_time(table, losses, plan.groups, clocks))
    return plan


def _means(losses: Floats, groups: Ints) -> Floats:
    return pd.DataFrame(losses).groupby(groups).transform("mean").to_numpy()


def _fixes(codes: Ints, positive: Mask) -> bool:
    return bool(np.isin(np.bincount(codes, positive) / np.bincount(codes).clip(1), (0, 1)).all())
