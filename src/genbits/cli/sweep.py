"""genbits sweep"""

from pathlib import Path
from typing import Annotated

from typer import Option

from genbits.cli import options, training
from genbits.cli.outputs import deliver
from genbits.cli.terminal import progress_bar
from genbits.errors import InputError

PASSING_CHECKPOINTS = Path("genbits-checkpoints")


class Method(training.Training):
    priors: Annotated[
        list[str] | None,
        Option("--priors", "--prior", metavar="NAME,...", help=f"Any of {training.PRIORS}; by default all."),
    ] = None
    betas: Annotated[
        list[str] | None,
        Option("--betas", "--beta", metavar="X,...", help="By default four around each prior's usual one."),
    ] = None
    seeds: Annotated[int | None, Option(metavar="N", help="Seeds per setting, counting up from --seed; usually 3.")] = (
        None
    )
    preset: Annotated[str | None, Option(metavar="paper|paper-best", help="The paper's protocol.")] = None
    holdout: Annotated[float | None, Option(metavar="SHARE", help="The share for validation; usually 0.2.")] = None
    rows: Annotated[int | None, Option(metavar="N", help="Train on only this many rows.")] = None
    label_noise: Annotated[float, Option(metavar="SHARE", help="Make this share of training labels wrong.")] = 0.0
    schedule: training.Schedule = None
    seed: options.Seed = 0


def sweep(
    data: options.Labelled,
    method: Method,
    table: options.Table,
    target: options.Target = None,
    test: options.Test = None,
    out: Annotated[Path | None, options.csv_file("Write a row for each run.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    checkpoints: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help=f"Keep checkpoints here. By default they are in {PASSING_CHECKPOINTS} until the end."
        ),
    ] = None,
    scheduler: options.Scheduler = None,
    group: options.Group = None,
    image_size: options.ImageSize = None,
    label_case: options.LabelCase = None,
    label_na: options.LabelNa = None,
    jobs: options.Jobs = None,
) -> None:
    """Compare priors and betas over several seeds. Run it again to resume."""
    from genbits.files.output import check_outputs

    folder = checkpoints or PASSING_CHECKPOINTS
    check_outputs([out, report], [data, test, table.annotations, folder])

    from genbits.files.checkpoints import Checkpoints
    from genbits.files.datasets import DataReader
    from genbits.files.instances import frame_csv
    from genbits.files.tables import naming
    from genbits.tasks.parallel import dask_cluster
    from genbits.tasks.sweep.analysis import sweep as run_sweep
    from genbits.tasks.sweep.plan import plan_sweep

    store = Checkpoints(folder)
    method["priors"] = options.lower_case_list(method["priors"])
    method["betas"] = _numbers(options.lower_case_list(method["betas"]))
    # What was not asked for is left to the preset.
    settings = {name: value for name, value in method.items() if value not in ("auto", None) and value is not False}
    plan_sweep(**settings, n_jobs=jobs)  # A bad option is not the file's fault.
    with dask_cluster(scheduler), progress_bar() as progress:
        reader = DataReader(
            table, label_case, label_na, options.image_side(image_size, method["encoder"]), progress=progress
        )
        read = reader.labelled(data, target, group, test)
        with naming(data if test is None else f"{data}, tested on {test}"):
            result = run_sweep(
                read.x,
                read.y,
                read.groups,
                test=read.test,
                checkpoints=store,
                n_jobs=jobs,
                progress=progress,
                **settings,
            )
    files = {out: frame_csv(result.to_frame())} if out else {}
    deliver(result, data.name, report, as_json, files, paths={"table": out, "report": report})
    if checkpoints is None:
        store.clear()


def _numbers(items: list[str] | None) -> list[float] | None:
    if items is None:
        return None
    try:
        return [float(item) for item in items]
    except ValueError:
        raise InputError(f"--betas takes numbers such as 0.001,0.01, not {','.join(items)!r}.") from None
