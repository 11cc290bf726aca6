"""Finds the separate groups: pieces are joined unless their union is clearly not a single blob."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from genbits.spaces.partitions.geometry import main_directions, pieces
from genbits.spaces.partitions.memberships import largest_first, memberships
from genbits.spaces.partitions.space import Floats, Ints
from genbits.spaces.partitions.valleys import find_valley

DIRECTIONS = 24
FEWEST_MEMBERS = 4
MOST_GROUPS = 100
CONVINCING = 1.5
"""ln of the odds that two groups need against one blob."""
FEE = 1.5
"""What each further direction costs of those odds, since a search among more finds deeper valleys by luck."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    evidence: float
    side: Mask


@dataclass(frozen=True, eq=False)
class Groups:
    """`probabilities` has a row an object. `evidence` is ln of the odds, against a single blob, of the two groups
    that are least clearly apart; for one group, of its best split."""

    probabilities: Floats
    evidence: float

    @classmethod
    def one(cls, objects: int, evidence: float = -np.inf) -> Self:
        return cls(np.ones((objects, 1)), evidence)

    @property
    def count(self) -> int:
        return self.probabilities.shape[1]


@dataclass(frozen=True)
class Separation:
    """Looks for groups among points.

    Attributes:
        versions: The points, under one or more guesses at their missing cells.
        twins: Two measurements of them, if a split must show in both.
        independence: How many independent units one point is worth.
    """

    versions: Sequence[Floats]
    twins: Sequence[Floats] = ()
    independence: float = 1.0

    @property
    def points(self) -> Floats:
        return self.versions[0]

    def groups(self, rng: np.random.Generator) -> Groups:
        labels = pieces(self.points, int(np.clip(len(self.points) // 8, 2, 24)), rng)
        groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
        strays = sum(len(group) for group in groups if len(group) < FEWEST_MEMBERS)
        groups = [group for group in groups if len(group) >= FEWEST_MEMBERS or strays > 0.1 * len(labels)]
        for _ in range(6):
            groups, evidence = self._joined(groups)
            # A piece may have held two groups from the start.
            splits = [self._split(group, None) for group in groups]
            if all(split.evidence < CONVINCING for split in splits) or len(groups) > MOST_GROUPS:
                break
            groups = [part for group, split in zip(groups, splits, strict=True) for part in _parts(group, split)]
        else:
            groups, evidence = self._joined(groups)
        if len(groups) == 1:
            return Groups.one(len(labels), evidence)
        return Groups(largest_first(memberships(groups, self.versions)), evidence)

    def _joined(self, start: list[Ints]) -> tuple[list[Ints], float]:
        """Take the nearest two that are not yet known to be apart: join them, or redraw their border."""
        groups, names = dict(enumerate(start)), itertools.count(len(start))
        centres = {name: self.points[group].mean(0) for name, group in groups.items()}
        waiting = {(a, b): np.linalg.norm(centres[a] - centres[b]) for a, b in itertools.combinations(groups, 2)}
        apart, last = {}, -np.inf
        while waiting:
            a, b = min(waiting, key=waiting.__getitem__)
            del waiting[a, b]
            union = np.concatenate([groups[a], groups[b]])
            side = np.arange(len(union)) >= len(groups[a])
            split = self._split(union, side)
            if split.evidence >= CONVINCING:
                apart[a, b] = split.evidence
                flipped = (split.side == side).mean() < 0.5
                groups[a], groups[b] = _parts(union, split)[:: -1 if flipped else 1]
                continue
            del groups[a], groups[b]
            waiting = {pair: gap for pair, gap in waiting.items() if a not in pair and b not in pair}
            name, last = next(names), split.evidence
            centres[name] = self.points[union].mean(0)
            waiting |= {(other, name): np.linalg.norm(centres[other] - centres[name]) for other in groups}
            groups[name] = union
        return list(groups.values()), min((apart[pair] for pair in itertools.combinations(groups, 2)), default=last)

    def _split(self, members: Ints, side: Mask | None) -> Split:
        """The best valley along the members' widest direction, or along Fisher's direction within the widest few."""
        best = Split(-np.inf, np.zeros(len(members), bool))
        if len(members) < 2 * FEWEST_MEMBERS:
            return best
        centred = self.points[members].astype(float)
        centred -= centred.mean(0)
        scores = centred @ main_directions(centred, DIRECTIONS)
        spreads = scores.std(0)
        scores = scores[:, spreads > 1e-5 * spreads[0]] / spreads[spreads > 1e-5 * spreads[0]]
        most = min(scores.shape[1], max(len(members) // 10, 1))
        for width in sorted({min(width, most) for width in (1, 2, 4, 8, DIRECTIONS)} - {0}):
            guess = scores[:, 0] > 0 if side is None else side
            for _ in range(1 if width == 1 else 2):
                # Among whitened points, Fisher's direction is the one between the two means.
                positions = scores[:, :width] @ (guess @ scores[:, :width])
                valley = find_valley(positions, self.independence)
                guess = positions > valley.cut
                if valley.evidence < -1:
                    break
            evidence = valley.evidence - FEE * (width - 1)
            enough = FEWEST_MEMBERS <= guess.sum() <= len(members) - FEWEST_MEMBERS
            if enough and evidence > best.evidence and (evidence < CONVINCING or self._repeats(members, guess)):
                best = Split(evidence, guess)
        return best

    def _repeats(self, members: Ints, side: Mask) -> bool:
        """Whether both measurements put the members in a like order between the two sides."""
        if not self.twins:
            return True
        centred = [twin[members] - twin[members].mean(0) for twin in self.twins]
        first, second = (own @ (side @ own) for own in centred)
        return bool(
            first @ second > min(0.3, 3 / np.sqrt(len(members))) * np.linalg.norm(first) * np.linalg.norm(second)
        )


def _parts(members: Ints, split: Split) -> list[Ints]:
    return [members[~split.side], members[split.side]] if split.evidence >= CONVINCING else [members]
