"""genbits cluster"""

import ast
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from genbits.cli import options
from genbits.cli.groups import OptionGroup
from genbits.cli.outputs import deliver
from genbits.cli.terminal import progress_bar
from genbits.errors import InputError

_COSTS = "kmeans, pairwise, correlation or normalised-cut; by default all that apply."


class Method(OptionGroup):
    costs: Annotated[
        list[str] | None, Option("--cost", metavar="NAME", help=_COSTS, callback=options.lower_case_list)
    ] = None
    scale: Annotated[str | None, Option(metavar="rows|columns|counts|none", help="What to standardise.")] = None
    split: Annotated[str | None, Option(metavar="columns|rows|counts", help="What to halve in one table.")] = None
    max_clusters: Annotated[int, Option(metavar="K", help="The largest k whose capacity is found.")] = 12
    partition: Annotated[int | None, Option(metavar="K", help="Make the fine partition one of K clusters.")] = None
    keep_extremes: Annotated[
        bool, Option("--keep-extremes", help="Take wild cells and codes such as -999 as measurements.")
    ] = False
    algorithm: Annotated[
        list[str] | None, Option(metavar="NAME", help="Judge a clusterer of scikit-learn, such as KMeans or HDBSCAN.")
    ] = None
    embedding: Annotated[str | None, Option(metavar="KEY", help="The obsm to search; X_pca by default.")] = None
    input: options.GraphInput = None
    n_jobs: options.Jobs = None
    seed: options.Seed = 0


def cluster(
    first: Annotated[Path, Argument(help="A table with a row per object, an .h5ad, .mtx or 10x folder, or a graph.")],
    method: Method,
    table: options.Table,
    second: Annotated[Path | None, Argument(help="A second measurement of the same objects.")] = None,
    labels: Annotated[
        str | None, Option(metavar="COL", help="Judge your own clusters: a column of the data or of --annotations.")
    ] = None,
    grid: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,C", help="The values to try for a parameter of the --algorithm.")
    ] = None,
    batch: Annotated[str | None, Option(metavar="COL", help="Each row's batch, whose shift is removed.")] = None,
    replicates: Annotated[
        str | None, Option(metavar="PATTERN", help="Finds the replicate in a column's name; or a column of --samples.")
    ] = None,
    samples: Annotated[Path | None, Option(metavar="FILE", help="A sample sheet: each column's replicate.")] = None,
    group: options.Group = None,
    distance: Annotated[bool, Option("--distance", help="A graph's small weights join objects.")] = False,
    similarity: Annotated[bool, Option("--similarity", help="A graph's large weights join objects.")] = False,
    colour: options.Colour = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write each object's cluster; or an .h5ad, if that was read.")
    ] = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Say how many clusters are real, or judge your own."""
    from genbits.files.output import check_outputs

    paths = [first, second] if second else [first]
    if distance and similarity:
        raise InputError("Weights are either a --distance or a --similarity. Give one of the two.")
    if out and out.suffix.lower() != ".csv" and not out.suffix.lower() == first.suffix.lower() == ".h5ad":
        raise InputError(f"{out} would be written as CSV. End its name in .csv.")
    check_outputs([out, report], [*paths, table.annotations, samples])

    from genbits.files.instances import frame_csv, read_colours, read_groups, read_instances, read_labels
    from genbits.files.matrices import h5ad_bytes
    from genbits.files.tables import naming
    from genbits.tasks.cluster import analysis
    from genbits.tasks.cluster.result import ClusterResult

    with progress_bar() as progress:
        annotated = read_labels(table.annotations, labels) if table.annotations and labels else None
        column = None if annotated else labels
        given = read_instances(paths, table, group, colour, matrices=True, labels=column, batch=batch)
        sheet = samples and read_groups(samples, replicates, list(getattr(given[0].cells, "columns", ())))
        with naming(" and ".join(map(str, paths))):
            result = analysis.cluster(
                *given,
                labels=annotated,
                grid=dict(map(_parameter, grid)) if grid else None,
                direction="distance" if distance else "similarity" if similarity else None,
                replicates=sheet or replicates,
                every_column=bool(table.columns),
                **method,
                progress=progress,
            )
    if isinstance(result, ClusterResult):
        result = replace(result, colours=read_colours(given[0], table.annotations, colour, result.names))
    files: dict[Path, str | bytes] = {}
    if out:
        is_csv = out.suffix.lower() == ".csv"
        files[out] = frame_csv(result.table.round(6).reset_index()) if is_csv else h5ad_bytes(given[0].cells)
    deliver(result, " and ".join(path.name for path in paths), report, as_json, files)


def _parameter(typed: str) -> tuple[str, list[object]]:
    name, _, values = typed.partition("=")
    if not values:
        raise InputError(f"--grid takes a parameter and its values, such as n_clusters=2,3,4, and not {typed!r}.")
    return name.strip(), [_value(text.strip()) for text in values.split(",")]


def _value(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
