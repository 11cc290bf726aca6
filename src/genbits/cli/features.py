"""genbits features"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from genbits.cli import options
from genbits.cli.groups import OptionGroup
from genbits.cli.outputs import deliver
from genbits.cli.terminal import progress_bar

_SELECTORS = "f, mutual-info, chi2, linear, lasso, svm, rfe or forest."


class Method(OptionGroup):
    top: Annotated[int | None, Option(metavar="K", help="The length of the list; by default up to 50.")] = None
    fdr: Annotated[float, Option(metavar="RATE", help="The share of discoveries that may be false.")] = 0.05
    deals: Annotated[int, Option(metavar="N", help="How often the rows are split in half.")] = 20
    n_jobs: options.Jobs = None
    seed: options.Seed = 0


def features(
    data: Annotated[Path, Argument(help="A table with a row per sample and a column per feature, or an .npz file.")],
    method: Method,
    table: options.Table,
    target: Annotated[str | None, Option(metavar="COL", help="The column of classes or of numbers.")] = None,
    selector: Annotated[str, Option("--selector", "--score", metavar="NAME", help=_SELECTORS)] = "f",
    numeric: Annotated[bool, Option("--numeric", help="The target is a quantity, though it has few values.")] = False,
    group: options.Group = None,
    label_case: options.LabelCase = None,
    label_na: options.LabelNa = None,
    out: Annotated[Path | None, options.csv_file("Write every feature's rank, stability and q-value.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Say which features go with the target, and how many would be found again."""
    from genbits.files.output import check_outputs

    check_outputs([out, report], [data, table.annotations])
    from genbits.files.datasets import DataReader
    from genbits.files.instances import frame_csv
    from genbits.files.tables import naming
    from genbits.tasks.features.analysis import select_features

    with progress_bar() as progress:
        given = DataReader(table, label_case, label_na).labelled(data, target, group, numeric=numeric or None)
        with naming(data):
            method |= {"numeric": numeric or None, "groups": given.groups, "every_column": bool(table.columns)}
            result = select_features(given.x, given.y, selector.lower().replace("_", "-"), progress=progress, **method)
    deliver(result, data.name, report, as_json, {out: frame_csv(result.to_frame().round(6))} if out else {})
