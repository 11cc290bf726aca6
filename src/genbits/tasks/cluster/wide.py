"""From a wide sparse table, such as counts of genes in cells, to a problem in its main directions."""

from dataclasses import replace
from typing import Any

import numpy as np

from genbits.arrays import Floats, Ints
from genbits.errors import InputError
from genbits.spaces.partitions.batches import without_batches
from genbits.spaces.partitions.counts import Reduction, components, normalised, overdispersions, thinned
from genbits.spaces.partitions.points import Features
from genbits.spaces.partitions.search import PointSearch, placed
from genbits.spaces.partitions.separation import Separation
from genbits.tables.objects import Objects
from genbits.tables.wide import Wide, are_raw_counts, are_whole
from genbits.tasks.cluster.problem import Design, Problem, components_frame, require_objects
from genbits.tasks.cluster.splits import SAMPLED_ROWS, sampled_rows

_THINNED = "The bits compare two random shares of each count, allowing for each column's overdispersion."
_DEALT = "The bits compare alternate columns, each half in its own main directions."
_NORMALISED = "The cells are raw counts, so each was divided by its row's depth and taken as ln(1 + x)."


def from_wide(given: Wide, design: Design) -> Problem:
    are_counts, notes = _are_counts(given, design.scale), list(given.notes)
    measured = np.flatnonzero(given.values.sum(1) > 0) if are_counts else np.arange(len(given.names))
    require_objects(len(measured))
    table = given.values if len(measured) == len(given.names) else given.values[measured]
    design, rng = design.among(measured), np.random.default_rng(design.seed)
    reduction = Reduction.of(table, are_counts)
    values = reduction.values(table)
    if are_counts:
        notes.append(f"{_NORMALISED} --scale none keeps them as they are.")
    if values.shape[1] < table.shape[1]:
        notes.append(f"Of the {table.shape[1]:,} columns, the {values.shape[1]:,} that vary most are used.")

    def features(points: Floats) -> Features:
        points = points if design.batches is None else without_batches(points, design.batches)
        return Features.of(points, 1, False, design.directions, rng)[0]

    own = reduction.points(values)
    pooled = features(own if given.components is None else given.components[measured])
    halves: tuple[Ints, Ints] = (np.arange(len(measured)),) * 2
    split = design.split or ("counts" if are_counts else "columns")
    if split == "rows":
        (pair, halves), method = sampled_rows(pooled, design.units, rng), SAMPLED_ROWS
    else:
        parts = (values[:, 0::2], values[:, 1::2]) if split == "columns" else _thinned(table, reduction, own, rng)
        first, second = (features(components(part)) for part in parts)
        pair, method = (first, second), _DEALT if split == "columns" else _THINNED
    points = placed([pooled.values])
    problem = Problem(
        given.names,
        measured,
        pair,
        pooled,
        PointSearch(Separation(points[0], independence=design.independence), points),
        method,
        halves,
        profiles=components_frame(pooled),
        marks=([given.features[column] for column in reduction.columns], values),
        scaling=(given.features, reduction) if given.components is None else None,
        roles=given.roles,
        notes=tuple(notes),
    )
    return problem if given.picture is None else replace(problem, picture=given.picture[measured, :2])


def reduced(given: Wide, scale: str | None, which: str) -> Objects:
    """One of two measurements, as a table of its main directions."""
    are_counts = _are_counts(given, scale)
    points = Reduction.of(given.values, are_counts)(given.values)
    columns = [f"component {column + 1} of the {which}" for column in range(points.shape[1])]
    notes = (*given.notes, _NORMALISED) if are_counts else given.notes
    return Objects(given.names, given.named, columns, points, given.roles, notes)


def _are_counts(given: Wide, scale: str | None) -> bool:
    if scale in ("rows", "columns"):
        raise InputError(f"--scale {scale} would make a sparse table dense. Leave it out, or give a dense table.")
    if scale == "counts" and not are_whole(given.values):
        raise InputError("--scale counts needs whole numbers from 0. Give the raw counts, or leave it out.")
    return scale == "counts" or (scale is None and are_raw_counts(given.values))


def _thinned(table: Any, reduction: Reduction, points: Floats, rng: np.random.Generator) -> list[Any]:
    if reduction.usual_total is None:
        raise InputError("--split counts needs raw counts. Leave it out, or pass --scale counts if they are.")
    counts, depths = table[:, reduction.columns], reduction.depths(table)
    return [normalised(half, depths / 2) for half in thinned(counts, overdispersions(counts, depths, points), rng)]
