"""From any model's outputs on rows that it never saw, to guarantees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from genbits.checks.losses import examine_losses
from genbits.errors import require_count, require_delta, require_seed
from genbits.tables.groups import group_codes, unit_of
from genbits.tables.table import is_independent
from genbits.tasks.calls import own_arguments, task
from genbits.tasks.evaluate.holdout import Holdout
from genbits.tasks.evaluate.inputs import Inputs
from genbits.tasks.evaluate.outputs import Outputs
from genbits.tasks.evaluate.request import Request
from genbits.tasks.evaluate.requirements import parsed
from genbits.tasks.evaluate.result import Evaluation
from genbits.tasks.evaluate.signoff import SignOff

_ARGUMENTS = {
    "--target": "labels=",
    "--predicted": "predictions=",
    "--score": "scores=",
    "--loss": "losses=",
    "--range": "loss_range=",
    "--abstain": "abstain=True",
}


@own_arguments(_ARGUMENTS)
@task("labels", "predictions", "scores", "losses", "data", "by", "groups")
def evaluate(
    labels: Any = None,
    predictions: Any = None,
    *,
    scores: Any = None,
    losses: Any = None,
    data: Any = None,
    require: str | Sequence[str] | None = None,
    by: Any = None,
    positive: Any = None,
    threshold: float | None = None,
    abstain: bool = False,
    costs: Any = None,
    loss_range: Sequence[float | str] | None = None,
    tolerance: float | None = None,
    quantile: float | None = None,
    groups: Any = None,
    delta: float = 0.05,
    tries: int = 1,
    balanced: bool = False,
    seed: int = 0,
) -> Evaluation | SignOff:
    """Guarantee how any model does, from its outputs on rows that it never saw.

    One classifier's predictions alone give an `Evaluation` of its error. Anything more gives a `SignOff`.
    For several models, give a dict or a DataFrame of predictions, scores or losses.

    Args:
        labels: Each row's true class, or for a regression its true value.
        predictions: Each row's predicted class or value. A missing one counts as an error.
        scores: Each row's score for the `positive` class, such as `predict_proba(X)[:, 1]`. Beside predictions or
            losses, how sure the model is.
        losses: Any bounded number for each row: a pass, a judge's mark, a cost. `loss_range` has its two limits.
        data: A table whose columns the other arguments may name. The rest are checked for subjects and drift.
        require: Requirements, such as "precision>=0.9". Without a `threshold`, one is chosen to meet them.
        by: One or more columns, whose values are subgroups. The requirements apply in each.
        positive: The class that precision, recall and the false-positive rate are about.
        abstain: The model gives no answer where its score is under the threshold.
        costs: A DataFrame or nested dict, with the cost of each true class (rows) and prediction (columns).
        tolerance: For a regression, bound the share of rows that are at most this far off.
        quantile: For a regression, bound the error that this share of the rows stay under. By default 0.9.
        groups: Each row's subject, where rows of one subject are alike. "none" declares the rows independent.
        delta: The chance that the guarantee may fail.
        tries: How many models, all fixed without these rows, were compared on them for each one given.
        balanced: Also bound the mean of the classes' error rates.
        seed: Changes nothing, since nothing is drawn.
    """
    require_seed(seed)
    require_delta(delta)
    require_count("tries", tries, low=1, high=10**15)
    request, inputs = Request(parsed(require), positive, threshold, abstain, costs, balanced), Inputs(data)
    given = {"predicted": predictions, "score": scores, "loss": losses}
    true = None if labels is None else inputs.one(labels, "target")
    outputs = Outputs(true, *(inputs.several(columns, role) for role, columns in given.items()))
    lineup = outputs.lineup(request, loss_range, tolerance, quantile)
    subgroups = {name or "subgroup": column for name, column in inputs.several(by, "by").items()}
    independent = inputs.table.declares_independence(groups) if inputs.table else is_independent(groups)
    declared = None if groups is None or independent else inputs.one(groups, "group")
    codes = None if declared is None else group_codes(declared, inputs.rows)
    watched, true_classes = np.column_stack(lineup.losses), lineup.classes.true if lineup.classes else None
    plan = examine_losses(
        watched, inputs.others, codes, independent=independent, labels=true_classes, positive=lineup.positive
    )
    holdout = Holdout(lineup, request, plan, unit_of(declared), delta, tries)
    asks_more = request.requirements or subgroups or any(option is not None for option in (scores, positive, costs))
    is_plain = lineup.classes and len(lineup.models) == 1 and not asks_more
    result = holdout.evaluation(lineup.models[0]) if is_plain else holdout.sign_off(subgroups)
    return replace(result, roles=inputs.all_roles, notes=lineup.notes)
