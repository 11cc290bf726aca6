"""The learned posterior over trees."""

from dataclasses import replace

import numpy as np

from genbits.agreement.curve import CapacityCurve
from genbits.agreement.learning import LearnedPosterior, learn_posterior
from genbits.progress import Progress
from genbits.spaces.trees.problem import Problem
from genbits.spaces.trees.space import TreeSpace

MOST_UNASKED_VERTICES = 300
"""Up to here, learning takes seconds at most."""
CLEAR_GAIN = 1.25
"""A transform that gains less, as on skewed counts, gave no better edge probabilities than Gibbs."""
_FEWEST_EDGES = 100
_HEAVY_KURTOSIS = 5


def learn_tree(problem: Problem, gibbs: CapacityCurve, progress: Progress) -> LearnedPosterior:
    ends = np.transpose(problem.graph.ends())
    return learn_posterior(TreeSpace(problem.graph), problem.pairs, owners=ends, gibbs=gibbs, progress=progress)


def has_heavy_noise(problem: Problem) -> bool:
    """Whether a few edges differ between two instances by far more than the rest. Gaussian noise has kurtosis 3."""
    if problem.unit != "instance" or problem.graph.edges < _FEWEST_EDGES:
        return False
    noise = np.subtract(*problem.pairs[0])
    noise -= noise.mean()
    squares = (noise / (np.abs(noise).max() or 1)) ** 2
    return bool(np.mean(squares**2) > _HEAVY_KURTOSIS * squares.mean() ** 2)


def transformed(problem: Problem, learned: LearnedPosterior) -> Problem:
    """Instances are pooled after the transform, since one wild weight would carry their mean away."""
    pairs = [(learned.transform(first), learned.transform(second)) for first, second in problem.pairs]
    return replace(problem, pairs=pairs, pooled=lambda: np.mean(pairs, (0, 1)))


def transform_fields(problem: Problem, learned: LearnedPosterior) -> dict[str, float]:
    """The bend's landmarks in the user's own weights; none if the costs were left as they are."""
    if (bend := learned.bend) is None:
        return {}
    weights = problem.as_weights(np.array([bend.floor, bend.cap, bend.doubt])).tolist()
    return dict(zip(("floor", "cap", "doubt"), weights, strict=True)) | {"tempering": learned.tempering}


def transform_sentence(problem: Problem, learned: LearnedPosterior) -> str:
    price = f"It earns {learned.capacity_bits:,.1f} bits, after paying {learned.price_bits:.1f} for the choice."
    if (bend := learned.bend) is None:
        return f"No transform of the weights repaid its price, so the learned posterior is Gibbs's. {price}"
    marks, costs = transform_fields(problem, learned), np.asarray(problem.pairs[0])
    found = [
        words
        for words, applies in (
            (f"counts weights better than {marks['floor']:,.5g} about alike", costs.min() < bend.floor),
            (f"doubts those beyond {marks['doubt']:,.5g}", costs.min() < bend.doubt),
            (f"counts weights worse than {marks['cap']:,.5g} about alike", costs.max() > bend.cap),
            (
                f"trusts a vertex {'less' if learned.tempering > 0 else 'more'} if its weights vary widely",
                learned.tempering,
            ),
        )
        if applies
    ]
    return f"The learned posterior {'; '.join(found) or 'bends the weights slightly'}. {price}"
