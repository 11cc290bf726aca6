"""genbits fit"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from genbits.cli import options
from genbits.cli.terminal import progress_bar, say, say_json
from genbits.errors import InputError

if TYPE_CHECKING:
    from genbits.classify.estimator import BottleneckClassifier
    from genbits.files.tables import TableOptions


@options.reads_tables
def fit(
    data: options.Labelled,
    table: "TableOptions",
    target: options.Target = None,
    test: options.Test = None,
    out: options.ModelOut = None,
    report: options.Report = None,
    as_json: options.Json = False,
    group: options.Group = None,
    balanced: options.Balanced = False,
    delta: options.Delta = 0.05,
    holdout: Annotated[float | None, Option(metavar="SHARE", help="The share set aside; usually 0.2.")] = None,
    tries: options.Tries = 1,
    trust_repeats: options.TrustRepeats = False,
    prior: Annotated[str, Option(metavar="NAME", help="none, vib, cdvib or cdvib-lossy.")] = "cdvib-lossy",
    beta: Annotated[str | None, Option(metavar="X|auto", help="The price of the latent's rate.")] = None,
    encoder: Annotated[str, Option(metavar="NAME", help="auto, mlp, cnn4, or a Hugging Face name or folder.")] = "auto",
    latent: Annotated[int | None, Option(metavar="N", help="The latent's width.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the training rows.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Rows a step.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="X", help="The peak learning rate.")] = None,
    regularisation: Annotated[str, Option(metavar="NAME", help="For mlp: light, medium, strong or auto.")] = "auto",
    schedule: Annotated[str, Option(metavar="NAME", help="one-cycle or paper.")] = "one-cycle",
    published: Annotated[bool, Option("--published", help="The paper's initial weights and centre updates.")] = False,
    image_size: options.ImageSize = None,
    label_case: options.LabelCase = None,
    label_na: options.LabelNa = None,
    date_order: options.DateOrder = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
) -> None:
    """Train a classifier, and bound its error on new rows."""
    from genbits.files.datasets import read_dataset
    from genbits.files.output import check_outputs
    from genbits.files.tables import naming

    check_outputs([out, report], [data, test, table.annotations])
    settings: dict[str, Any] = {
        "prior": prior.lower(),
        "beta": _beta(beta),
        "encoder": options.encoder_name(encoder),
        "latent": latent,
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "schedule": schedule,
        "published": published,
        "regularisation": regularisation,
        "balanced": balanced,
        "holdout": holdout,
        "delta": delta,
        "tries": tries,
        "trust_repeats": trust_repeats,
        "date_order": date_order,
        "device": device,
        "n_jobs": jobs,
        "random_state": seed,
    }
    with progress_bar() as progress:
        rows = read_dataset(
            data,
            target,
            group=group,
            test=test,
            options=table,
            label_case=label_case,
            label_na=label_na,
            image_size=options.image_side(image_size, encoder),
            progress=progress,
        )
        from genbits.classify.estimator import BottleneckClassifier

        classifier = BottleneckClassifier(**settings)
        classifier.settings()  # A bad option is not the file's fault.
        with naming(data if test is None else f"{data}, tested on {test}"):
            classifier.fit(rows.x, rows.y, rows.groups, test=rows.test, progress=progress)
    result = classifier.result_
    classifier.result_ = replace(
        result,
        roles=(*rows.roles.items(), *result.roles),
        notes=rows.notes + result.notes,
        decimal_mark=rows.decimal_mark,
    )
    deliver(classifier, data.name, out, report, as_json)


def deliver(
    classifier: "BottleneckClassifier", source: str, out: Path | None, report: Path | None, as_json: bool
) -> None:
    """Write the model and the page, then print the result."""
    from genbits.cli.fields import fit_fields
    from genbits.cli.text import fit_lines
    from genbits.files.model import model_bytes
    from genbits.files.output import write_atomically
    from genbits.report.pages import html_report

    result = classifier.result_
    page = {report: html_report(result, source).encode()} if report else {}
    write_atomically(page | ({out: model_bytes(classifier)} if out else {}))
    if as_json:
        say_json(fit_fields(result) | {"model": out and str(out), "report": report and str(report)})
        return
    model_line = f"The model is in {out}" if out else "To keep the model, add --out MODEL."
    page_line = f"The page is at {report.resolve()}" if report else "For a page with figures, add --report FILE.html."
    say([*fit_lines(result), "", model_line, page_line])


def _beta(given: str | None) -> float | str | None:
    try:
        return given if given is None else "auto" if given.lower() == "auto" else float(given)
    except ValueError:
        raise InputError(f"--beta must be auto or a number such as 0.01, not {given!r}.") from None
