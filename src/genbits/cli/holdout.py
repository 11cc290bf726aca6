"""genbits bound holdout"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from genbits.cli import options
from genbits.cli.groups import with_groups
from genbits.cli.outputs import deliver
from genbits.errors import InputError, require_delta
from genbits.files.output import check_outputs

Columns = list[str] | None


@with_groups
def holdout(
    data: Annotated[Path, Argument(help="A table of rows that the model never saw.")],
    table: options.Table,
    target: Annotated[str | None, Option(metavar="COL", help="The true classes or values.")] = None,
    predicted: Annotated[Columns, Option(metavar="COL", help="A model's predictions (repeat to compare).")] = None,
    score: Annotated[Columns, Option(metavar="COL", help="A model's probabilities or scores (repeat).")] = None,
    loss: Annotated[Columns, Option(metavar="COL", help="Any bounded number: a pass, a mark, a cost (repeat).")] = None,
    span: Annotated[str | None, Option("--range", metavar="LOW,HIGH", help="The limits of any --loss.")] = None,
    require: options.Require = None,
    by: options.By = None,
    positive: options.Positive = None,
    threshold: Annotated[float | None, Option(metavar="T", help="Fix it, rather than choose it by --require.")] = None,
    abstain: Annotated[bool, Option("--abstain", help="The model answers only where it is sure enough.")] = False,
    costs: Annotated[Path | None, Option(metavar="FILE", help="True classes as rows, predictions as columns.")] = None,
    tolerance: Annotated[float | None, Option(help="Regression: bound the share of rows this near.")] = None,
    quantile: Annotated[float | None, Option(help="Regression: bound the error that this share stay under.")] = None,
    group: options.Group = None,
    balanced: options.Balanced = False,
    delta: options.Delta = 0.05,
    tries: options.Tries = 1,
    label_case: options.LabelCase = None,
    label_na: options.LabelNa = None,
    report: options.Report = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Sign off any model from a file of its predictions, scores or losses.

    Give --target with --predicted or --score, or else --loss.
    """
    from genbits.files.predictions import read_costs, read_outputs
    from genbits.files.tables import naming
    from genbits.tasks.evaluate.analysis import evaluate
    from genbits.tasks.evaluate.outputs import asks_for_regression
    from genbits.tasks.evaluate.requirements import parsed

    require_delta(delta)
    check_outputs([report], [data, table.annotations, costs])
    if not loss and not (target and (predicted or score)):
        raise InputError("Give --target with --predicted or --score, or else give --loss.")
    wanted = {"target": [target], "predicted": predicted, "score": score, "loss": loss, "by": by, "group": [group]}
    numeric = asks_for_regression(parsed(require), tolerance, quantile)
    rest, found = read_outputs(data, table, wanted, numeric, label_case, label_na)
    matrix = None if costs is None else read_costs(costs)
    with naming(data):
        result = evaluate(
            next(iter(found.get("target", {}).values()), None),
            found.get("predicted"),
            scores=found.get("score"),
            losses=found.get("loss"),
            data=rest,
            require=require,
            by=found.get("by"),
            positive=positive,
            threshold=threshold,
            abstain=abstain,
            costs=matrix,
            loss_range=None if span is None else span.split(","),
            tolerance=tolerance,
            quantile=quantile,
            groups=next(iter(found.get("group", {}).values()), None),
            delta=delta,
            tries=tries,
            balanced=balanced,
            seed=seed,
        )
    deliver(result, data.name, report, as_json)
    if getattr(result, "passes", None) is False:
        raise typer.Exit(1)
