"""genbits audit"""

from pathlib import Path
from typing import Annotated

from typer import Option

from genbits.cli import options
from genbits.cli.groups import OptionGroup
from genbits.cli.outputs import deliver
from genbits.cli.terminal import progress_bar
from genbits.files.output import check_outputs


class Method(OptionGroup):
    rows: Annotated[int | None, Option(metavar="N", help="Training rows per run: by default half, up to 2,000.")] = None
    runs: Annotated[int, Option(metavar="N", help="How often to train it.")] = 100
    date_order: options.DateOrder = None
    seed: options.Seed = 0


def audit(
    data: options.Labelled,
    method: Method,
    table: options.Table,
    learner: Annotated[
        str,
        Option(
            metavar="NAME",
            help="constant, logistic, svm, 1nn, knn, tree, forest, boosting, mlp, bayes, or a scikit-learn class.",
        ),
    ],
    target: options.Target = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A setting of the learner (repeat).")] = None,
    group: options.Group = None,
    out: Annotated[Path | None, options.csv_file("Write the rows, the most suspect label first.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    image_size: options.ImageSize = None,
    label_case: options.LabelCase = None,
    label_na: options.LabelNa = None,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
) -> None:
    """Estimate how much a learner memorises its training rows."""
    check_outputs([out, report], [data, table.annotations])
    from genbits.files.datasets import DataReader
    from genbits.files.instances import frame_csv
    from genbits.files.tables import naming
    from genbits.tasks.audit.analysis import audit
    from genbits.tasks.audit.learners import named_learner
    from genbits.tasks.parallel import dask_cluster

    estimator = named_learner(learner, param or [])
    with dask_cluster(scheduler), progress_bar() as progress:
        reader = DataReader(table, label_case, label_na, options.image_side(image_size, ""), progress=progress)
        given = reader.labelled(data, target, group)
        with naming(data):
            result = audit(
                estimator,
                given.x,
                given.y,
                given.groups,
                encode=True,
                n_jobs=-1 if scheduler else jobs,
                progress=progress,
                **method,
            )
    deliver(result, data.name, report, as_json, {out: frame_csv(result.to_frame())} if out else {})
