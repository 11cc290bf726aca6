"""genbits shift"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument

from genbits.cli import options
from genbits.cli.outputs import deliver
from genbits.errors import InputError


def shift(
    first: Annotated[Path, Argument(help="Logits or probabilities, with a row per object and a column per class.")],
    second: Annotated[Path, Argument(help="The same for those objects perturbed, or measured at another site.")],
    table: options.Table,
    colour: options.Colour = None,
    group: options.Group = None,
    out: Annotated[Path | None, options.csv_file("Write each object's bits.")] = None,
    report: options.Report = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
) -> None:
    """Say how much of a classifier's output survives a shift in its inputs."""
    from genbits.files.instances import frame_csv, read_colours, read_instances
    from genbits.files.output import check_outputs
    from genbits.files.tables import naming
    from genbits.tasks.shift import analysis as library

    if colour and table.annotations is None:
        raise InputError("--colour names a column of --annotations, a table with a row for each object. Give that too.")
    check_outputs([out, report], [first, second, table.annotations])
    given = read_instances([first, second], table, group, colour)
    with naming(f"{first} and {second}"):
        result = library.shift(*given, every_column=bool(table.columns), seed=seed)
    result = replace(result, colours=read_colours(given[0], table.annotations, colour, list(result.objects.index)))
    files = {out: frame_csv(result.to_frame().round(6))} if out else {}
    deliver(result, f"{first.name} and {second.name}", report, as_json, files)
