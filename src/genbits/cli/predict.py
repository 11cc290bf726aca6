"""genbits predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from genbits.cli import options
from genbits.cli.terminal import progress_bar, say, say_json, warn
from genbits.errors import InputError
from genbits.wording import counted

if TYPE_CHECKING:
    from genbits.classify.result import Predictions
    from genbits.files.tables import TableOptions


@options.reads_tables
def predict(
    model: Annotated[Path, Argument(help="A file from `genbits fit --out`.")],
    data: Annotated[Path, Argument(help="A table, an .npz file with x, or a folder of images.")],
    table: "TableOptions",
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the CSV here instead of printing it.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    date_order: options.DateOrder = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
) -> None:
    """Print each row's class and probabilities, as CSV."""
    from genbits.classify.result import Predictions
    from genbits.files.datasets import read_unlabelled
    from genbits.files.grid import WORKBOOKS
    from genbits.files.model import load_model
    from genbits.files.output import check_outputs, write_atomically
    from genbits.files.tables import naming
    from genbits.report.pages import html_report

    check_outputs([out, report], [model, data, table.annotations])
    if out and out.suffix.lower() in (*WORKBOOKS, ".parquet", ".json", ".tsv"):
        raise InputError(f"Predictions are written as CSV, not as {out.suffix}. End the name of {out} in .csv.")
    classifier = load_model(model).set_params(device=device, date_order=date_order)
    inputs = classifier.model_.inputs
    with progress_bar() as progress:
        shape = inputs.shape if inputs.kind == "images" else None
        rows = read_unlabelled(data, table, shape, classifier.result_.decimal_mark, progress)
    with naming(data):
        result = Predictions(
            classes=tuple(map(str, classifier.classes_)),
            probabilities=classifier.predict_proba(rows.x),
            certificate=classifier.certificate_,
            names=() if rows.names is None else tuple(map(str, rows.names)),
            notes=(*rows.notes, *classifier.review(rows.x)),
        )
    name_column = None if rows.names is None else str(rows.names.name)
    page = {report: html_report(result, data.name).encode()} if report else {}
    write_atomically(page | ({out: _csv(result, name_column)} if out else {}))
    if as_json:
        fields = {"predictions": result.labels, "probabilities": result.probabilities.tolist()}
        names = {"names": result.names} if result.names else {}
        say_json(fields | {"classes": result.classes, "notes": result.notes} | names)
        return
    for note in result.notes:
        warn(f"Note: {note}")
    if out:
        say([f"The predictions for {counted(len(result.probabilities), 'row')} are in {out}"])
    else:
        typer.echo(_csv(result, name_column), nl=False)


def _csv(result: "Predictions", name_column: str | None) -> bytes:
    from genbits.files.csv_text import csv_text

    header = ["prediction", *(f"p({name})" for name in result.classes)]
    rows = [[label, *p] for label, p in zip(result.labels, result.probabilities.round(9).tolist(), strict=True)]
    if name_column:
        header, rows = [name_column, *header], [[name, *row] for name, row in zip(result.names, rows, strict=True)]
    return csv_text(header, rows).encode()
