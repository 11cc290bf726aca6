"""Capacity curves of the algorithms that shrink a set of trees, and the sets themselves."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from genbits.agreement.curve import CapacityCurve
from genbits.errors import require_count
from genbits.progress import Progress, silent
from genbits.spaces.trees.counting import LogCount, mean_and_error
from genbits.spaces.trees.deleting import Deletion
from genbits.spaces.trees.gibbs import NEGLIGIBLE, Gibbs, Posterior
from genbits.spaces.trees.growing import Growth, kruskal, prim
from genbits.spaces.trees.instance import Instance

SHRINKING: dict[str, Callable[[Instance], Growth | Deletion]] = {
    "prim": prim,
    "kruskal": kruskal,
    "reverse-delete": Deletion,
}
_MOST_WORK = 3e8
_REFINEMENTS = 3


class ApproximateTrees:
    """The trees that an algorithm still allows after `step` steps on one instance, all equally likely."""

    def __init__(self, algorithm: str, instance: Instance, step: int) -> None:
        self.run, self.step = SHRINKING[algorithm](instance), step
        require_count("step", step, high=self.run.steps)

    @property
    def log_size(self) -> LogCount:
        if isinstance(self.run, Deletion) and self.run.state(self.step) == math.inf:
            return self.run.graph.log_size
        return self.run.log_count(self.run.forests(self.step))

    @cached_property
    def posterior(self) -> Posterior:
        return Gibbs(Instance(self.run.graph, self.run.hard_costs(self.step))).at(2 * NEGLIGIBLE)


class _Pair:
    """Two runs of one algorithm. Their sets only shrink, so once apart they stay apart."""

    def __init__(self, first: Any, second: Any) -> None:
        self.first, self.second, self.graph = first, second, first.graph
        self.start, self.path = max(first.first_step, second.first_step), first.whole_path(second)
        self.known: dict[tuple[float, float], tuple[float, float]] = {}

    def _forests(self, step: int) -> tuple[Any, Any, Any] | None:
        shared = self.first.shared_forests(self.second, step)
        if not self.first.spans(shared):
            return None
        own, others = self.first.forests(step), self.second.forests(step)
        return (shared, own, others) if shared.cost == own.cost + others.cost else None

    @cached_property
    def last(self) -> int:
        """The last step at which the sets meet; for a huge graph, to within 1% of the steps that remain."""
        if self.path is not None:
            return int(np.isfinite(self.path).sum()) - 1
        steps = range(self.start, self.first.steps + 1)
        if self.start:
            remaining = np.unique(np.geomspace(1, len(steps), int(100 * math.log(len(steps))) + 2).round()).astype(int)
            ladder = (self.first.steps + 1 - remaining[::-1]).tolist()
            apart = bisect_left(ladder, True, key=lambda step: self._forests(step) is None)
            return ladder[apart - 1] if apart else 0
        # Late steps leave few edges and are cheap to try, so gallop back from the end.
        low, high = len(steps) - 1, len(steps)
        while low > 0 and self._forests(low) is None:
            low, high = max(len(steps) - 4 * (len(steps) - low), 0), low
        return bisect_left(steps, True, low, high, key=lambda step: self._forests(step) is None) - 1

    def at(self, step: int) -> tuple[float, float]:
        """The agreement in nats, and its standard error."""
        if self.path is not None:
            return self.path[step], 0.0
        if step == 0 or step < self.start:
            return 0.0, 0.0
        if (states := (self.first.state(step), self.second.state(step))) not in self.known:
            if (step > self.last and not self.start) or (forests := self._forests(step)) is None:
                return -math.inf, 0.0
            shared, own, others = map(self.first.log_count, forests)
            self.known[states] = mean_and_error(self.graph.log_size + shared - own - others)
        return self.known[states]


def shrinking_curve(
    algorithm: str, pairs: Sequence[tuple[Instance, Instance]], jobs: int = 1, progress: Progress = silent
) -> CapacityCurve:
    """Every step where that is cheap, and otherwise a grid of steps that is refined around its peak."""
    with ThreadPoolExecutor(jobs) as pool:
        spread = pool.map if jobs > 1 else map
        flat: list[Any] = list(spread(SHRINKING[algorithm], [instance for pair in pairs for instance in pair]))
        walkers = list(map(_Pair, flat[::2], flat[1::2]))
        if all(pair.path is not None for pair in walkers):
            return CapacityCurve.from_pairs(np.arange(flat[0].steps + 1), [pair.path for pair in walkers])
        found: dict[int, list[tuple[float, float]]] = {}

        def visit(steps: Sequence[int]) -> CapacityCurve:
            fresh = sorted(set(steps) - found.keys())
            for done, values in enumerate(spread(lambda step: [pair.at(step) for pair in walkers], fresh), 1):
                found[fresh[done - 1]] = values
                progress(algorithm, done, len(fresh))
            nats, errors = np.transpose([found[step] for step in sorted(found)])
            return CapacityCurve.from_pairs(sorted(found), nats, errors)

        graph, final, lasts = flat[0].graph, flat[0].steps, [pair.last for pair in walkers]
        graph.log_size  # noqa: B018  Counted once, before the threads need it.
        work = sum(pair.path is None for pair in walkers)
        affordable = int(_MOST_WORK / (work * (min(graph.vertices, 2000) ** 3 / 30 + 30 * graph.edges + 1e5)))
        if max(lasts) <= affordable:
            return visit(range(min(final, max(lasts) + affordable) + 1))
        ends = [0, *lasts, min(max(lasts) + 1, final), final]
        curve = visit([*ends, *flat[0].trial_steps(max(lasts), int(np.clip(affordable, 8, 64))).tolist()])
        for _ in range(_REFINEMENTS):
            around = curve.resolutions[max(curve.peak - 1, 0) : curve.peak + 2]
            curve = visit([int(step) for step in (around[1:] + around[:-1]) // 2 if step >= walkers[0].start])
        return curve
