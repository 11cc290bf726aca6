"""How many clusters are real, and which cost function finds them? Or, are the user's own clusters real?"""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from genbits.errors import InputError, require_choice, require_count, require_jobs, require_seed
from genbits.progress import Progress, silent
from genbits.spaces.partitions.costs import COSTS, cost_name
from genbits.spaces.partitions.separation import MOST_GROUPS
from genbits.tables.graphs.reading import KINDS
from genbits.tables.table import Table, as_table, is_independent
from genbits.tables.wide import split_off
from genbits.tasks.calls import task
from genbits.tasks.cluster.algorithms import settings_of
from genbits.tasks.cluster.annotating import annotate
from genbits.tasks.cluster.inputs import Reading, refuse, subjects_in
from genbits.tasks.cluster.measurements import Replicates
from genbits.tasks.cluster.problem import Design
from genbits.tasks.cluster.question import Question
from genbits.tasks.cluster.scan import Scan
from genbits.tasks.threads import thread_count


@task("first", "second", "labels", "groups", "batch")
def cluster(
    first: Any,
    second: Any = None,
    *,
    labels: Any = None,
    algorithm: Any = None,
    grid: Any = None,
    input: str | None = None,
    direction: str | None = None,
    costs: Sequence[str] | None = None,
    max_clusters: int = 12,
    partition: int | None = None,
    scale: str | None = None,
    split: str | None = None,
    replicates: Replicates = None,
    groups: str | ArrayLike | None = None,
    batch: str | ArrayLike | None = None,
    embedding: str | None = None,
    key_added: str | None = "genbits",
    every_column: bool = False,
    keep_extremes: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> Any:
    """Count the separate groups, and find how fine a partition repeats under each cost function.

    Returns a `ClusterResult`. With `labels` or an `algorithm` it judges those instead, and returns `JudgedClusters`.

    Args:
        first, second: One table with a row per object or one graph, or two measurements of the same objects: tables,
            AnnData, similarity matrices, edge lists, scipy sparse matrices or networkx graphs. Cells may be missing.
        labels: Your own cluster of each object: a column's name, the values in order, or a mapping from the names.
        algorithm: A scikit-learn clusterer or its name, or a function from data to labels; or a list or dict of them.
        grid: The values to try for each of its parameters, as for scikit-learn's `ParameterGrid`.
        input: "observations", "matrix" or "edges", where the data do not show it.
        direction: "distance" if small weights join objects. By default, a graph's weights are a "similarity".
        costs: Some of "kmeans", "pairwise", "correlation" and "normalised-cut". By default all that apply, and past
            10,000 objects only k-means for a table and the normalised cut for a graph.
        max_clusters: The largest k whose capacity is found. It does not limit the count of separate groups.
        partition: A k whose partition to give, in place of the finest that repeats.
        scale: Standardise "rows", "columns" or "none". By default columns, if they seem to be in different units.
            "counts" divides each row by its depth and takes logarithms, and is the default for raw counts.
        split: Divide one table's "columns" or "rows" into two instances. By default columns, unless few or unlike;
            and raw "counts" are each shared out between the two.
        replicates: Each column's replicate, which stays in one instance: a regular expression that finds it in the
            column's name, a mapping from the names, or a list.
        groups: Each row's subject, where a subject has several rows. By default a column of ids whose rows are
            alike, if there is one; "none" declares the rows independent.
        batch: Each row's batch. The shifts between batches are removed.
        embedding: The entry of an AnnData's `obsm` in which groups are sought; by default "X_pca", if it is there.
        key_added: Where the result is written in an AnnData's `obs` and `uns`. None leaves it unchanged.
        every_column: Take columns such as `time` and `label` as features too.
        keep_extremes: Take wild cells, and far values that recur such as -999, as measurements and not as missing.
        seed: Fixes how the instances are made, and where annealing starts. The groups do not depend on it.
        n_jobs: Threads for large inputs; by default up to 4, and -1 for all cores.
    """
    costs = list(dict.fromkeys(map(cost_name, [costs] if isinstance(costs, str) else costs or ())))
    for name, value, choices in (
        ("input", input, KINDS),
        ("direction", direction, ("similarity", "distance")),
        ("scale", scale, ("rows", "columns", "counts", "none")),
        ("split", split, ("columns", "rows", "counts")),
        *(("cost", cost, COSTS) for cost in costs),
    ):
        if value is not None:
            require_choice(name, value, choices)
    require_seed(seed)
    require_count("max_clusters", max_clusters, 2, MOST_GROUPS)
    require_count("partition", 1 if partition is None else partition, 1, MOST_GROUPS)
    require_jobs(n_jobs)
    scan = Scan(costs, max(max_clusters, partition or 1), partition, seed, thread_count(n_jobs), progress)

    table, labels = split_off(as_table(first), labels, "labels")
    table, batch = split_off(table, batch, "batch")
    table, groups = split_off(table, groups, "group")
    units: Any = None if is_independent(groups) else groups
    given = [table, *(_without(as_table(other), labels, batch, groups) for other in [second] if other is not None)]
    if labels is not None or algorithm:
        refuse("your own clusters", cost=costs or None, partition=partition)
    if labels is not None:
        refuse("--labels", algorithm=algorithm or None)
    if not algorithm and grid is not None:
        raise InputError("A grid needs an --algorithm to try it on. Name one.")
    question = Question(scan, labels, settings_of(algorithm, grid) if algorithm else [])

    reading = Reading(input, replicates, embedding, every_column, keep_extremes)
    if "observations" not in (kinds := reading.kinds(given)):
        refuse("a graph", scale=scale, split=split, replicates=replicates, group=units, batch=batch)
        return question.of_graphs(given, kinds, direction)
    if direction:
        raise InputError(f"--{direction} is for a graph, and this looks like a table. Leave it out, or pass --input.")
    if second is not None:
        refuse("two tables", split=split, replicates=replicates)
    if split == "rows":
        refuse("--split rows", replicates=replicates)
    design = Design(scan.directions, seed, scale, split)
    data = reading.observations(given, design)
    result = question.of_observations(data, design, subjects_in(table, data) if groups is None else units, batch)
    if key_added is not None and hasattr(table.cells, "uns"):
        annotate(table.cells, result, key_added)
    return result


def _without(table: Table, *columns: Any) -> Table:
    """The second measurement may have the columns that were taken from the first."""
    names = [str(getattr(column, "name", None)) for column in columns]
    return table.only(table.cells.columns.drop(names, "ignore")) if table.is_frame else table
