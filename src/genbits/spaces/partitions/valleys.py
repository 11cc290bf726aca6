"""Do points on a line form one blob, or two groups with a valley between them?

Two families of shapes are weighed against each other. Single blobs may be Gaussian, skewed, flat or heavy-tailed,
so none of those passes for groups.
"""

import math
from dataclasses import dataclass

import numpy as np

from genbits.arrays import Floats
from genbits.logspace import log_sum
from genbits.spaces.partitions.memberships import FEWEST_MEMBERS
from genbits.spaces.partitions.shapes import DEEP, EDGES, Rivals, overlap_rivals, valley_rivals

CONVINCING = 1.5
"""ln of the odds that two groups need against one blob. It splits about 1 blob in 100."""
CLEAR_BELL = 6
"""The same for groups with no valley, which blobs mimic more easily: of 270 simulated ones, the best reached 3.2."""
BELL_POINTS = 500
"""Among more, two bells would beat the nearest single blob merely by being the less wrong."""
NO_DIP = -1
"""The most evidence that points have if they do not thin out: well below any bar."""
_BORDERS = np.r_[-np.inf, EDGES[1:-1], np.inf]


@dataclass(frozen=True)
class Valley:
    """`evidence` is ln of the odds of two groups against one blob. `cut` is where the groups would meet."""

    evidence: float
    cut: float


def find_valley(positions: Floats, independence: float = 1.0) -> Valley:
    """`independence` is how many independent units one point is worth."""
    scores, mean, spread = _standardised(positions)
    if not spread > 0:
        return Valley(-np.inf, mean)
    evidence, landmarks = _weighed(scores, valley_rivals(), independence)
    if evidence > NO_DIP and not _thins_out(scores, *landmarks):
        evidence = NO_DIP
    best = max(Valley(evidence, landmarks[1]), _island(scores, independence), key=lambda valley: valley.evidence)
    return Valley(best.evidence, mean + spread * best.cut)


def second_bell(positions: Floats, independence: float) -> float | None:
    """Where two bells meet, if they describe the points far better than any single blob does."""
    scores, mean, spread = _standardised(positions)
    evidence, landmarks = _weighed(scores, overlap_rivals(), min(independence, BELL_POINTS / len(positions)))
    return mean + spread * landmarks[1] if spread > 0 and evidence > CLEAR_BELL else None


def _standardised(positions: Floats) -> tuple[Floats, float, float]:
    """The scores in order, and the mean and spread that they were taken from."""
    offsets = np.sort(positions) - (mean := positions.sum() / len(positions))
    spread = math.sqrt(offsets @ offsets / len(offsets))
    return offsets / (spread or 1), mean, spread


def _weighed(scores: Floats, rivals: Rivals, independence: float) -> tuple[float, Floats]:
    """ln of the odds of the pairs against the blobs, and the best pair's landmarks."""
    below = np.asarray(scores.searchsorted(_BORDERS))
    counts = independence * (below[1:] - below[:-1])
    odds = rivals.pairs.log_odds(counts)
    return log_sum(odds) - log_sum(rivals.blobs.log_odds(counts)), rivals.landmarks[odds.argmax()]


def _thins_out(scores: Floats, left: float, cut: float, right: float) -> bool:
    """Among many points, a shape can win merely by being the less wrong. So they must dip as it says, to an error."""
    places, reach = np.array([left, cut, right]), min(cut - left, right - cut) / 2
    on_left, between, on_right = scores.searchsorted(places + reach) - scores.searchsorted(places - reach)
    peak = min(on_left, on_right)
    return bool(between < DEEP * peak + math.sqrt(peak + between))


def _island(scores: Floats, independence: float) -> Valley:
    """A few points beyond an empty stretch, up to a twentieth, which the families' grid is too coarse for.

    A blob's density never rises outwards, so the chance that m points all avoid a gap beside their own span is at
    most (span / (span + gap))^m. That must hold on both sides of the gap, and pay for the choice of the gap:
    2 ln m + 0.5 is ln of the sum of 1 / m^2 over the sizes. Two of the points only mark the span.
    """
    n, gaps = len(scores), scores[1:] - scores[:-1]
    if n // 20 < FEWEST_MEMBERS:
        return Valley(-np.inf, 0.0)
    m = np.arange(FEWEST_MEMBERS, n // 20 + 1)
    after = np.array([m, n - m])
    left, right = scores[after - 1], scores[after]
    spans = np.maximum(left - scores[after - m], scores[after + m - 1] - right)
    step = gaps[gaps > 0].min()  # Tied points span one step of their scale, not nothing.
    evidence = (independence * m - 2) * np.log1p(np.maximum(right - left - step, 0) / (spans + step)) - 2 * np.log(m)
    best = evidence.argmax()
    return Valley(evidence.flat[best] - 0.5, (left.flat[best] + right.flat[best]) / 2)
