"""A tree's result in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from genbits.agreement.learning import LearnedPosterior
from genbits.spaces.trees.shrinking import SHRINKING
from genbits.tasks.tree.learned import transform_fields
from genbits.tasks.tree.pooled import PooledTrees
from genbits.tasks.tree.problem import Problem
from genbits.wording import aligned, counted, percent

if TYPE_CHECKING:
    from genbits.tasks.tree.result import TreeResult

SURE = 0.9


def answer(result: TreeResult) -> str:
    if not result.is_real:
        return f"Nothing is real: no edge stands out from what shuffled data give{result.problem.assumed}."
    probabilities = result.best_tree["probability"]
    real, sure = round(probabilities.sum()), (probabilities >= SURE).sum()
    return (
        f"Of the {'learned tree' if result.pooled.bent else 'tree'}'s {counted(len(probabilities), 'edge')}, "
        f"about {real:,} {'is' if real == 1 else 'are'} real, "
        f"and {sure:,} {'has' if sure == 1 else 'have'} a probability of {SURE:.0%} or more{result.problem.assumed}."
    )


def capacity_sentence(result: TreeResult) -> str:
    tried = result.curves | ({"learned": result.learned.curve} if result.learned else {})
    best, bits = max(((name, curve.capacity_bits) for name, curve in tried.items()), key=lambda pair: pair[1])
    # Anything less would be printed as 0.0.
    if result.ceiling_bits < 0.05:
        return "The graph has only this one tree, so there are no bits to find."
    if bits >= 0.05 and not result.is_real:
        return f"Of the tree's {result.ceiling_bits:,.1f} bits, {bits:,.1f} seem to repeat, which may well be luck."
    if bits < 0.05:
        return f"None of the tree's {result.ceiling_bits:,.1f} bits would repeat on fresh data."
    repeat = f"{bits:,.1f} would repeat on fresh data by {best}, the best algorithm tried"
    return f"Of its {result.ceiling_bits:,.1f} bits, {repeat}."


def outlier_sentence(result: TreeResult) -> str:
    if not result.pooled.bent:
        return ""
    real = counted(round(result.tree["probability"].sum()), "real edge")
    return (
        f"Outliers mislead the tree of the mean weights, which has about {real}. "
        "The table of edges marks it in_tree, and the learned tree in_learned_tree."
    )


def method(result: TreeResult) -> str:
    unit, splits = result.problem.unit, counted(len(result.problem.pairs), "split")
    halves = "" if len(result.problem.instances) == 2 else f" Bits are those of two halves, over {splits}."
    learned = f" {transform_sentence(result.problem, result.learned)}" if result.learned else ""
    return f"{_source(result.pooled)} The independent unit is the {unit}.{halves}{learned}"


def _source(pooled: PooledTrees) -> str:
    if not pooled.is_real:
        return "The tree is that of the pooled data, but any other is as likely. More data may yet show a weak one."
    if pooled.bent:
        return "Probabilities come from the learned posterior of the pooled measurements."
    if pooled.posterior is None:
        return "Probabilities come from the trees of noisy copies of the pooled data, a rough guide."
    if pooled.copies:
        return "Probabilities come from the Gibbs posterior of the pooled data, and from the trees of noisy copies."
    return "Probabilities come from the Gibbs posterior of the pooled data."


def lines(result: TreeResult) -> Iterator[str]:
    yield f"{result.capacity_sentence} These are estimates, not guarantees."
    if result.outlier_sentence:
        yield result.outlier_sentence
    if shared := result.shared:
        yield f"On the {len(shared.vertices):,} vertices in every measurement: {shared} {shared.capacity_sentence}"
    if result.colours:
        yield f"{percent(result.share_within(result.colours))} of the tree's edges join two vertices of one group."
    yield from ("", *aligned([["Algorithm", "Bits", "Standard error", "Best at"], *_capacities(result)]))
    if result.is_real and (shaky := list(_shakiest(result))):
        yield from ("", *aligned([["Shakiest edges", "Probability", "Rival", "Probability"], *shaky]))
    yield from ("", result.method)


def _capacities(result: TreeResult) -> Iterator[list[str]]:
    for name, curve in result.curves.items():
        where = f"step {curve.resolution:,.0f}" if name in SHRINKING else f"beta {curve.resolution:.3g}"
        error = f"{curve.standard_error:,.1f}" if curve.standard_error else ""
        yield [name, f"{curve.capacity_bits:,.1f}", error, where]


def _shakiest(result: TreeResult) -> Iterator[list[str]]:
    """The last five of the tree's edges whose probability is not printed as 1.00."""
    for edge in result.best_tree.query("probability < 0.995")[::-1][:5].itertuples():
        rival = [f"{edge.rival_source} - {edge.rival_target}", f"{edge.rival_probability:.2f}"]
        own = [f"{edge.source} - {edge.target}", f"{edge.probability:.2f}"]
        yield own + (rival if edge.rival_probability > 0 else ["", ""])


def transform_sentence(problem: Problem, learned: LearnedPosterior) -> str:
    price = f"It earns {learned.capacity_bits:,.1f} bits, after paying {learned.price_bits:.2g} for the choice."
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
