"""Inference on the pooled data: the posterior behind the edges' probabilities, and sets of approximate trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.learning import LearnedPosterior
from genbits.arrays import Floats, Ints
from genbits.errors import require_count
from genbits.logspace import LN2
from genbits.spaces.trees import gibbs
from genbits.spaces.trees.calibration import lead_kept, noise_factor, pooled_beta, sharpening
from genbits.spaces.trees.chance import instances_agree
from genbits.spaces.trees.counting import mean_and_error
from genbits.spaces.trees.instance import Instance
from genbits.spaces.trees.noisy_copies import NoisyCopies, contenders, pooled_noise
from genbits.spaces.trees.rivals import rivals
from genbits.spaces.trees.shrinking import ApproximateTrees
from genbits.tasks.tree.learned import CLEAR_GAIN, transformed
from genbits.tasks.tree.problem import Problem

LEAST_PROBABILITY = 0.001


class PooledTrees:
    """Unless the data beat shuffles of themselves, nothing `is_real` and all trees are equally likely.

    Attributes:
        bent: The learned costs, where they clearly beat Gibbs.
        posterior, beta: The Gibbs posterior, up to its largest size.
        copies: They stand in for Gibbs past that size. Where the data show how edges share their noise, which Gibbs
            ignores, they count for half.
    """

    def __init__(
        self,
        problem: Problem,
        runs: list[tuple[Instance, Instance]],
        gibbs_curve: CapacityCurve | None,
        learned: LearnedPosterior | None,
        seed: int,
    ) -> None:
        self.problem, self.seed, graph = problem, seed, problem.graph
        self.plain = self.trusted = Instance(graph, problem.pooled())
        gains = learned and gibbs_curve and learned.capacity_bits > CLEAR_GAIN * gibbs_curve.capacity_bits
        bent = transformed(problem, learned) if learned and gains else None
        self.is_real = _beats_shuffles(bent or problem, np.random.default_rng([seed, 1]))
        self.bent = bent if self.is_real else None
        self.beta: float | None = None
        self.copies: NoisyCopies | None = None
        if graph.vertices > gibbs.MOST_VERTICES:
            self.copies = NoisyCopies.alike(self.plain, problem.pairs, not self.is_real)
        elif not self.is_real:
            self.beta = 0.0
        elif learned and self.bent:
            self.trusted = Instance(graph, self.bent.pooled())
            pairs = [(Instance(graph, first), Instance(graph, second)) for first, second in self.bent.pairs]
            self.beta = pooled_beta(pairs, learned.curve.resolution)
        elif problem.can_resample and graph.edges > graph.tree_edges:
            kept = lead_kept(runs)
            self.beta = (gibbs_curve or gibbs.gibbs_curve(runs)).resolution * sharpening(kept)
            self.copies = self._resampled(noise_factor(kept))
        else:
            self.beta = pooled_beta(runs, (gibbs_curve or gibbs.gibbs_curve(runs)).resolution)
        self.posterior = None if self.beta is None else gibbs.Gibbs(self.trusted).at(self.beta)

    def _resampled(self, factor: float) -> NoisyCopies:
        ids = contenders(self.plain)
        influence = self.problem.influence(ids)
        # The rows give the noise its shape. The halves may show more of it, as when neighbouring rows are alike.
        own = np.sqrt((influence**2).sum(0).mean())
        dependence = max(pooled_noise(self.problem.pairs, ids) / own, 1) if own else 1
        return NoisyCopies.resampled(self.plain, ids, factor * dependence * influence)

    def edges(self) -> pd.DataFrame:
        estimates = [self.posterior.marginals()] if self.posterior else []
        if self.copies:
            estimates.append(self.copies.frequencies(np.random.default_rng([self.seed, 2])))
        mean = estimates[0] if len(estimates) == 1 else np.mean(estimates, 0)
        return self.table(mean, self.trusted.tree if self.bent else None)

    def sample(self, count: int, seed: int) -> list[list[tuple[str, str]]]:
        return self.draws([source for source in (self.posterior, self.copies) if source], count, seed)

    def approximate(self, algorithm: str, step: int) -> "TreeSet":
        start = Instance(self.problem.graph, self.plain.costs, roots(self.problem, self.seed)[0])
        return TreeSet(self, ApproximateTrees(algorithm, start, step))

    def table(self, probabilities: Floats, learned_tree: Ints | None = None) -> pd.DataFrame:
        """The tree's edges and the likely others, likeliest first, with the rival that would replace each."""
        problem, tree = self.problem, self.plain.tree
        ids = np.union1d(np.flatnonzero(probabilities >= LEAST_PROBABILITY), tree)
        ids = ids if learned_tree is None else np.union1d(ids, learned_tree)
        rounded = probabilities[ids].astype(float).round(9 if probabilities.dtype == float else 6)
        order = np.lexsort([self.plain.costs[ids], -rounded])
        ids, chances, names = ids[order], rounded[order], np.array([*problem.names, None], object)
        (u, v), in_tree = problem.graph.ends(ids), np.isin(ids, tree)
        extra: dict[str, np.ndarray] = {}
        rival = rivals(len(problem.names), u, v, in_tree)
        if learned_tree is not None:
            extra["in_learned_tree"] = chosen = np.isin(ids, learned_tree)
            rival = np.where(chosen, rivals(len(problem.names), u, v, chosen), rival)
        if problem.absolute and problem.columns:
            extra["sign"] = problem.columns.signs(u, v)
        columns = {
            "source": names[u],
            "target": names[v],
            "probability": chances,
            "in_tree": in_tree,
            "weight": problem.as_weights(self.plain.costs[ids]),
            "rival_source": names[np.r_[u, -1][rival]],
            "rival_target": names[np.r_[v, -1][rival]],
            "rival_probability": np.r_[chances, np.nan][rival],
        }
        return pd.DataFrame(columns | extra)

    def draws(self, sources: list[gibbs.Posterior | NoisyCopies], count: int, seed: int) -> list[list[tuple[str, str]]]:
        require_count("count", count)
        rng, names = np.random.default_rng(seed), self.problem.names
        ends = (self.problem.graph.ends(sources[own].sample(rng)) for own in rng.integers(len(sources), size=count))
        return [[(names[a], names[b]) for a, b in zip(u, v, strict=True)] for u, v in ends]


def _beats_shuffles(problem: Problem, rng: np.random.Generator) -> bool:
    if problem.graph.edges == problem.graph.tree_edges:
        return True
    if problem.columns:
        return problem.columns.are_related(rng)
    return instances_agree(problem.graph, problem.pairs[0], problem.instances, rng)


@dataclass(frozen=True)
class TreeSet:
    """A set of approximate trees, all equally likely."""

    _pooled: PooledTrees
    _trees: ApproximateTrees

    @cached_property
    def size_bits(self) -> tuple[float, float]:
        """log2 of the number of trees, and its standard error."""
        mean, error = mean_and_error(self._trees.log_size)
        return mean / LN2, error / LN2

    @property
    def edges(self) -> pd.DataFrame:
        """Each edge with the share of the set's trees that have it."""
        table = self._pooled.table(self._trees.posterior.marginals())
        return table[["source", "target", "probability"]].rename(columns={"probability": "frequency"})

    def sample(self, count: int = 1, seed: int = 0) -> list[list[tuple[str, str]]]:
        return self._pooled.draws([self._trees.posterior], count, seed)


def roots(problem: Problem, seed: int) -> Ints:
    """Where Prim starts in each pair. They are drawn by name, so the order of the input changes nothing."""
    by_name = np.argsort(np.array([name.casefold() for name in problem.names], object))
    return by_name[np.random.default_rng(seed).integers(len(by_name), size=len(problem.pairs))]
