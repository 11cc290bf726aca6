"""The separate groups among points. Several methods propose borders, and a border stands if the points thin out on it.

Straight lines see compact groups best, even in many directions. Bridges see those that bend or surround each other.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.partitions.bridges import Bridges
from genbits.spaces.partitions.geometry import main_directions, members_of, pieces, renumbered
from genbits.spaces.partitions.groups import Groups
from genbits.spaces.partitions.memberships import FEWEST_MEMBERS, code_length, sizeable_memberships, voted
from genbits.spaces.partitions.merging import Merger
from genbits.spaces.partitions.separation import DIRECTIONS, Separation
from genbits.spaces.partitions.valleys import CONVINCING, second_bell

STARTS = (24, 48, 24, 96, 12)
"""The pieces of each search. Large pieces straddle small groups, and small ones hide shallow valleys."""
USUAL_PIECES, SMALLEST_PIECE, FINE_PIECE = 24, 8, 30
"""Pieces have at least 8 points, and there are more than 24 only if they have 30: else real valleys are joined."""
MOST_POINTS = 10_000
"""For the sake of time, bridges use a sample of so many, and more get two searches and no range."""
SAMPLES, SAMPLE_SHARE = 7, 0.7
"""For the range of the count. Halves would lose every small group, and nearly whole samples would all agree."""
UNANIMOUS = 4
"""If the first so many all give the count, the rest would widen its range at most 1 time in 20, and are spared."""


def placed(versions: Sequence[Floats]) -> list[Floats]:
    """Tables that differ only in their guesses at missing cells, in the main directions of the first."""
    mean = versions[0].mean(0)
    basis = main_directions(versions[0] - mean, DIRECTIONS)
    points = [version @ basis - mean @ basis for version in versions]
    if basis.shape[1] < DIRECTIONS // 2:
        return points
    # Among many directions the last is noise. Each counts by how far it stands out from that, or a little.
    variances = points[0].var(0).clip(1e-30)
    return [own * np.sqrt((1 - variances.min() / variances).clip(0.02)) for own in points]


class Search(Protocol):
    """None of this depends on the user's seed: the same data give the same answer."""

    @property
    def groups(self) -> Groups: ...

    @property
    def counts(self) -> tuple[int, ...]:
        """Of the groups in other samples of the data."""
        ...

    def merged(self, labels: Ints) -> Ints:
        """For each given cluster from 0, the separate group that it is part of. Objects labelled -1 are in none."""
        ...


@dataclass(frozen=True, eq=False)
class PointSearch:
    """`versions` are the points under one or more guesses at their missing cells, the first being those searched."""

    separation: Separation
    versions: Sequence[Floats]

    @cached_property
    def groups(self) -> Groups:
        widest, rng = self.separation.points[:, 0], np.random.default_rng(0)
        found = _groups(self.separation, self.versions, STARTS if len(widest) <= MOST_POINTS else STARTS[:2], rng)
        if found.count > 1 or (cut := second_bell(widest, self.separation.independence)) is None:
            return found
        # Only the widest direction has shown them. In the others, a fit would drift to a core and its outliers.
        shares = sizeable_memberships(members_of((widest > cut).astype(int)), [own[:, :1] for own in self.versions])
        return Groups(shares, overlapping=shares.shape[1] > 1)

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """Each sample is searched afresh, and from the groups found. One blob, and overlapping groups, get none."""
        if self.groups.count == 1 or self.groups.overlapping:
            return ()
        labels, rng, counts = self.groups.labels, np.random.default_rng(1), []
        for _ in range(SAMPLES if len(labels) <= MOST_POINTS else 0):
            some = rng.permutation(len(labels))[: math.ceil(SAMPLE_SHARE * len(labels))]
            own = self.separation.among(some)
            counts.append(_groups(own, [own.points], STARTS[:1], rng, renumbered(labels[some])).count)
            if counts == [self.groups.count for _ in range(UNANIMOUS)]:
                break
        return tuple(counts)

    def merged(self, labels: Ints) -> Ints:
        return self._merger.merged(labels)

    @cached_property
    def _merger(self) -> Merger:
        return Merger(self.separation)


def _groups(
    separation: Separation,
    versions: Sequence[Floats],
    starts: Sequence[int],
    rng: np.random.Generator,
    known: Ints | None = None,
) -> Groups:
    points = separation.points
    compact = Groups(sizeable_memberships(_compact_groups(separation, starts, rng, known), versions))
    some = separation.independent_sample(MOST_POINTS)
    bridges = Bridges.of(points[some])
    sample, (parts, cores) = replace(separation.among(some), independence=1), bridges.parts()
    parts = sample.repeated(parts)
    labels = renumbered(compact.labels[some])
    if _straddles(labels[cores], parts[cores]):
        whole = bridges.rejoined(_compact_in_each(sample, parts, starts, rng), parts)
    elif (whole := bridges.rejoined(labels, parts)).max() == labels.max():
        return compact
    return Groups(voted(whole, points[some], points))


def _compact_groups(
    separation: Separation, starts: Sequence[int], rng: np.random.Generator, known: Ints | None = None
) -> list[Ints]:
    """The commonest count of several searches, and of those the groups that describe the points most briefly."""
    points, n = separation.points, len(separation.points)
    most = max(min(USUAL_PIECES, n // SMALLEST_PIECE), n // FINE_PIECE, 2)
    found = [separation.groups_from(members_of(pieces(points, min(count, most), rng))) for count in starts]
    if known is not None and known.any():
        found.append(separation.groups_from(members_of(known)))
    # Among groups that overlap, one wrong join can swallow the rest. A count that two searches reach is no luck.
    counts = sorted(map(len, found))
    reached = counts[-2] if len(counts) > 2 else counts[-1]
    counts = [count for count in counts if 2 * count >= reached]
    usual = [groups for groups in found if len(groups) == counts[len(counts) // 2]]
    if len(usual[0]) == 1 or n > MOST_POINTS:
        return usual[0]
    return min(usual, key=lambda groups: code_length(groups, points))


def _compact_in_each(separation: Separation, parts: Ints, starts: Sequence[int], rng: np.random.Generator) -> Ints:
    """Each part is another chance of a false valley, and being cut out by density, no longer a plain blob."""
    stricter = replace(separation, bar=2 * CONVINCING + math.log(parts.max() + 1))
    labels = np.zeros_like(parts)
    for members in members_of(parts):
        own = stricter.among(members)
        shares = sizeable_memberships(_compact_groups(own, starts, rng), [own.points])
        labels[members] = labels.max() + 1 + shares.argmax(1)
    return renumbered(labels)


def _straddles(labels: Ints, parts: Ints) -> bool:
    """Whether some group holds more than strays, a tenth, of each of two parts."""
    table = np.zeros((labels.max(initial=0) + 1, parts.max(initial=0) + 1))
    np.add.at(table, (labels, parts), 1)
    holds: Mask = table >= np.maximum(table.sum(0) / 10, FEWEST_MEMBERS)
    return bool((holds.sum(1) > 1).any())
