"""Compact groups: pieces are joined unless a straight line across their border shows a valley."""

import heapq
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.partitions.geometry import members_of, some_rows
from genbits.spaces.partitions.memberships import FEWEST_MEMBERS
from genbits.spaces.partitions.valleys import CONVINCING, NO_DIP, find_valley

DIRECTIONS = 24
"""Enough to hold some 25 groups that each differ in their own way."""
WIDTHS = (1, 2, 4, 8, DIRECTIONS)
POINTS_A_DIRECTION = 10
"""With fewer, Fisher's direction parts any two sets."""
FEE = 1.5
"""What each further direction costs of the evidence, since a search among more finds deeper valleys by luck."""
MOST_GROUPS, MOST_TURNS = 100, 8
"""Limits on the time. Each turn can double the groups."""


@dataclass(frozen=True)
class Split:
    evidence: float
    side: Mask


@dataclass(frozen=True, eq=False)
class Separation:
    """Looks for valleys among `points`.

    Attributes:
        twins: Two measurements of them, if a split must show in both.
        independence: How many independent units one point is worth.
        bar: The evidence that a valley needs.
    """

    points: Floats
    twins: Sequence[Floats] = ()
    independence: float = 1.0
    bar: float = CONVINCING

    def among(self, members: Ints) -> Self:
        return replace(self, points=self.points[members], twins=[twin[members] for twin in self.twins])

    def independent_sample(self, most: int) -> Ints:
        """As many points as there are independent units. Among all, each unit's own points would be a clump."""
        n = len(self.points)
        return some_rows(n, min(max(math.ceil(n * self.independence), 2), most))

    def groups_from(self, pieces: list[Ints]) -> list[Ints]:
        """Joins the pieces, then splits what holds two groups, and so on until nothing changes."""
        groups: list[Ints] = []
        for turn in range(MOST_TURNS):
            groups, changed = self._joined(groups, pieces)
            halves = [self._parts(group, self.split(group)) for group in changed]
            pieces = [half for own in halves if len(own) == 2 for half in own]
            if not pieces or turn == MOST_TURNS - 1 or len(groups) + len(changed) > MOST_GROUPS:
                break
            groups += [own[0] for own in halves if len(own) == 1]
        return groups + changed

    def _joined(self, old: list[Ints], new: list[Ints]) -> tuple[list[Ints], list[Ints]]:
        """Takes the nearest two groups that are not known to be apart, and joins them or redraws their border.

        The `old` groups are apart already. Gives those of them that are left, and the other groups.
        """
        groups, names = dict(enumerate(old)), itertools.count(len(old))
        centres = {name: self.points[group].mean(0).tolist() for name, group in groups.items()}
        waiting: list[tuple[float, int, int]] = []

        def add(group: Ints) -> None:
            centres[name := next(names)] = self.points[group].mean(0).tolist()
            for other in groups:
                heapq.heappush(waiting, (math.dist(centres[other], centres[name]), other, name))
            groups[name] = group

        for group in new:
            add(group)
        while waiting:
            _, a, b = heapq.heappop(waiting)
            if a not in groups or b not in groups:
                continue
            union = np.concatenate([groups[a], groups[b]])
            side = np.arange(len(union)) >= len(groups[a])
            parts = self._parts(union, self.split(union, side))
            if len(parts) == 2:
                groups[a], groups[b] = parts
            else:
                del groups[a], groups[b]
                add(union)
        kept = [group for name, group in groups.items() if name < len(old)]
        return kept, list(groups.values())[len(kept) :]

    def split(self, members: Ints, side: Mask | None = None, weight: float = 1) -> Split:
        """The best valley along the members' widest direction, or along Fisher's direction within the widest few."""
        best = Split(-np.inf, np.zeros(len(members), bool))
        if len(members) < 2 * FEWEST_MEMBERS:
            return best
        scores = _whitened(self.points[members])
        most = min(scores.shape[1], len(members) // POINTS_A_DIRECTION)
        for width in sorted({min(width, most) for width in WIDTHS} - {0}):
            found = _valley_among(scores[:, :width], side, min(weight, self.independence))
            if found.evidence > max(best.evidence, self.bar) and self._repeats(members, found.side):
                best = found
                if side is not None and np.array_equal(found.side, side):
                    break  # More directions would only confirm this border.
        return best

    def repeated(self, parts: Ints) -> Ints:
        """The parts, with those joined whose difference shows in only one of the two measurements."""
        members = members_of(parts) if self.twins else []
        joined = np.zeros((parts.max() + 1,) * 2, bool)
        for a, b in itertools.combinations(range(len(members)), 2):
            union = np.r_[members[a], members[b]]
            joined[a, b] = not self._repeats(union, parts[union] == b)
        return connected_components(joined, directed=False)[1][parts]

    def _repeats(self, members: Ints, side: Mask) -> bool:
        """Whether the two measurements correlate across the split: by 3 standard errors, or by 0.3 among few."""
        if not self.twins:
            return True
        centred = [twin[members] - twin[members].mean(0) for twin in self.twins]
        first, second = (own @ (side @ own) for own in centred)
        least = min(3 / np.sqrt(len(members)), 0.3)
        return bool(first @ second > least * np.linalg.norm(first) * np.linalg.norm(second))

    def _parts(self, members: Ints, split: Split) -> list[Ints]:
        return [members[~split.side], members[split.side]] if split.evidence > self.bar else [members]


def _whitened(points: Floats) -> Floats:
    """In their main directions, without those that hold only the rounding errors of float32."""
    centred = points - points.mean(0, dtype=float)
    variances, directions = (part[..., ::-1] for part in np.linalg.eigh(centred.T @ centred / len(points)))
    real = variances > 1e-10 * variances[0]
    return centred @ (directions[:, real] / np.sqrt(variances[real]))


def _valley_among(scores: Floats, side: Mask | None, independence: float) -> Split:
    """With no `side` to start from, takes the direction whose points lie least at its middle."""
    n, width = scores.shape
    side = scores[:, np.abs(scores).mean(0).argmax()] > 0 if side is None else side
    for _ in range(min(width, 2)):
        # Among whitened points, Fisher's direction is the one between the two means.
        positions = scores @ (side @ scores)
        valley = find_valley(positions, independence)
        side = positions > valley.cut
        if valley.evidence < NO_DIP:
            break  # Too blob-like for a turn of the direction to matter.
    has_two_sides = FEWEST_MEMBERS <= side.sum() <= n - FEWEST_MEMBERS
    return Split(valley.evidence - FEE * (width - 1) if has_two_sides else -np.inf, side)
