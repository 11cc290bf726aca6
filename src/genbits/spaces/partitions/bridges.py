"""Groups of any shape. Two parts are apart if the objects thin out even on the densest bridge between them.

A straight line cannot tell: it crosses empty space inside one ring, and finds none between two spirals.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from genbits.arrays import Floats, Ints, Mask
from genbits.spaces.partitions.geometry import centres_of, members_of, nearest, renumbered
from genbits.spaces.partitions.memberships import FEWEST_MEMBERS
from genbits.spaces.partitions.valleys import find_valley

LINKS = 16
"""Each point's. Along one even curve, a gap that so many links fail to cross is too rare to matter."""
SMOOTHING = 6
"""A point's radius is its mean distance to so many neighbours. More would reach across the gap between thin arms."""
WINDOWS = (32, 64, 128)
"""Counts of the points around a bridge. The first two that reach both sides are used, as wider ones bend."""
CHOSEN_GAP = 5
"""The evidence that a bridge needs if it halves the points. It was the thinnest of many, so it needs more than a
straight valley does. One that parts a tenth from the rest had ten times the chances, and pays for those too."""
WIDEST_GAP = 7
"""The same where links are taken by their length, which finds every chance gap in a thin curve."""
GAP = 2.5
"""A link so many times as wide as any within its two parts is a gap. By chance, the widest two are about alike."""
DENSE = 2
"""In a group of even density, a link's reach seldom exceeds so many of its usual radius."""
AT_HOME = 0.25
"""Of a point's links, about half stay in its group even on a border. With fewer it is a stray, and makes no bridge."""
EMPTY = 1.5
"""A ball of so many radii would hold about 7 points in a plane, so it is not empty by chance."""


@dataclass(frozen=True, eq=False)
class Bridges:
    """Links neighbours among points in their main directions. A link's `reach` is large where points are sparse."""

    points: Floats
    radii: Floats
    starts: Ints
    ends: Ints
    lengths: Floats
    reach: Floats

    @classmethod
    def of(cls, points: Floats) -> Self:
        distances, near = nearest(points, points, min(LINKS + 1, len(points)))
        distances, near = distances[:, 1:], near[:, 1:]
        radii = distances[:, :SMOOTHING].mean(1)
        starts, ends, lengths = np.repeat(np.arange(len(points)), near.shape[1]), near.ravel(), distances.ravel()
        reach = np.max([radii[starts], radii[ends], lengths / 2], 0)
        # Of equal links the shortest is taken first, and none is 0, which a sparse matrix would drop.
        return cls(points.astype(float), radii, starts, ends, lengths + 1e-30, reach + 1e-4 * lengths + 1e-30)

    def parts(self) -> tuple[Ints, Mask]:
        """Each point's part, and whether it is in the part's core: whether it joined before the part met another.

        Joining the densest links first is not misled by strays between groups. Joining the shortest first lets a
        sparse group form beside a dense one. Both are tried, and the one that finds more valleys is taken.
        """
        if self.points[:, 1:].var(0).sum() <= np.median(self.radii) ** 2:  # Nothing bends on a line.
            return np.zeros(len(self.points), np.intp), np.ones(len(self.points), bool)
        tries = self._joined(self.reach, CHOSEN_GAP), self._joined(self.lengths, WIDEST_GAP)
        return max(tries, key=lambda found: found[0].max())

    def _joined(self, order: Floats, base: float) -> tuple[Ints, Mask]:
        """Joins the links' ends from the lowest in this `order` up, except across a valley."""
        n = len(self.points)
        places = self.starts.astype(np.int32), self.ends.astype(np.int32)  # Older scipy takes no wider ones.
        tree = minimum_spanning_tree(sparse.csr_array((order, places), (n, n))).tocoo()
        owners, members, met = np.arange(n), {point: [point] for point in range(n)}, np.full(n, np.inf)
        links, widest = np.argsort(tree.data, kind="stable"), np.zeros(n)
        for start, end, width in zip(*(own[links].tolist() for own in (tree.row, tree.col, tree.data)), strict=True):
            small, large = owners.item(start), owners.item(end)
            if len(members[small]) > len(members[large]):
                small, large = large, small
            if len(members[small]) >= 2 * FEWEST_MEMBERS:
                sides, middle = (owners == small, owners == large), self.points[[start, end]].mean(0)
                bar = base + math.log(n / len(members[small]))
                if width > GAP * widest[[small, large]].max() or self._shows_valley(sides, middle, bar):
                    met[[small, large]] = met[[small, large]].clip(max=self.radii[[start, end]].max())
                    continue
            owners[members[small]] = large
            members[large] += members.pop(small)
            met[large], widest[large] = min(met[large], met[small]), width
        return renumbered(owners), self.radii <= met[owners]

    def rejoined(self, labels: Ints, parts: Ints) -> Ints:
        """The labels, with each group joined to those of its part that are only its continuation round a bend.

        There the straight way between the two centres is empty, and yet a bridge is about as dense as the groups.
        """
        members, centres = members_of(labels), centres_of(self.points, labels)
        usual = [np.median(self.radii[own]) for own in members]
        homes = np.array([np.bincount(parts[own]).argmax() for own in members])
        bridges = np.full((len(members),) * 2, np.inf)
        first, second = labels[self.starts], labels[self.ends]
        at_home = np.bincount(self.starts, first == second) >= AT_HOME * np.bincount(self.starts)
        np.minimum.at(bridges, (first, second), np.where(at_home[self.starts] & at_home[self.ends], self.reach, np.inf))
        bridges, radii = np.minimum(bridges, bridges.T), np.maximum.outer(usual, usual)
        joined = np.triu((bridges < DENSE * radii) & (homes[:, None] == homes), 1)
        for a, b in np.argwhere(joined):
            # Nine steps cannot miss a hollow, which takes up most of the way.
            way = np.linspace(centres[a], centres[b], 9)
            emptiest = cdist(way, self.points[np.r_[members[a], members[b]]]).min(1).max()
            joined[a, b] = emptiest > EMPTY * max(bridges[a, b], radii[a, b])
        # A group that has grown round a bend has a new centre, so look again.
        return self.rejoined(connected_components(joined, directed=False)[1][labels], parts) if joined.any() else labels

    def _shows_valley(self, sides: tuple[Mask, Mask], middle: Floats, bar: float) -> bool:
        """Whether there is one among the points around the bridge, where any border is about straight.

        Each side must have a sixth of them, and the valley must leave no more than a sixth of a side beyond it.
        """
        squares = ((self.points - middle) ** 2).sum(1)
        order = np.argpartition(squares, min(WINDOWS[-1], len(squares)) - 1)[: WINDOWS[-1]]
        order = order[np.argsort(squares[order], kind="stable")]
        windows = [order[:size] for size in WINDOWS if 2 * size <= len(squares)]
        for rows in [own for own in windows if 6 * min(side[own].sum() for side in sides) >= len(own)][:2]:
            window, (first, second) = self.points[rows], (side[rows] for side in sides)
            positions = window @ _across(window[first], window[second])
            valley = find_valley(positions)
            parted = min((positions[first] < valley.cut).mean(), (positions[second] > valley.cut).mean()) > 5 / 6
            if parted and valley.evidence > bar:
                return True
        return False


def _across(first: Floats, second: Floats) -> Floats:
    """Fisher's direction, drawn towards the line between the means where the points are few for their directions."""
    offsets = np.vstack([first - first.mean(0), second - second.mean(0)])
    (n, d), scatter = offsets.shape, offsets.T @ offsets
    ridge = np.trace(scatter) * d / (2 * n) + 1e-30
    return np.linalg.solve(scatter + ridge * np.eye(d), second.mean(0) - first.mean(0))
