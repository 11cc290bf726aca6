"""Runs the searches, and keeps the codes with the smallest bounds."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from genbits.arrays import Ints, Mask
from genbits.codes.claims import Spent
from genbits.codes.coder import MOST_BITS, CodeError
from genbits.codes.models import Branch, Linear, Model, Test, Tree
from genbits.codes.recipes import Options, Recipe
from genbits.codes.search.goal import Goal
from genbits.codes.search.linear import search_linear
from genbits.codes.search.spelling import encode
from genbits.codes.search.trees import TreeSearch
from genbits.progress import Progress
from genbits.tasks.certify.questions import questions
from genbits.tasks.certify.quotes import is_spelled, label_order
from genbits.tasks.certify.recount import Trial
from genbits.tasks.certify.training import Trained

Score = tuple[float, ...]
"""Smaller is better. Its last part is a bound."""


class Contest:
    def __init__(self, trial: Trial, options: Options) -> None:
        self.trial, self.options = trial, options
        self.terms = replace(trial.terms(options), unlabelled_rows=0)
        shares = np.bincount(self.terms.y) / len(self.terms.y)
        self.guessing = 1 - (1 / len(shares) if options.balanced else shares.max())
        self.tried: list[tuple[int, float, float]] = []
        self.score: Score = (math.inf,)
        self.code = ""
        self.trained: Trained | None = None

    def enter(self, rule: Model | Recipe, wrong: Mask, spent: Spent, may_win: bool = True) -> Score:
        code = encode(self.options, rule, len(wrong), self.trial.columns)
        claim = self.terms.claim(len(code), wrong, spent)
        bound, known = claim.error_bound or 1.0, claim.known_groups_error_bound
        # Where no bound for a new subject beats guessing, the one for those seen decides.
        score = (bound, bound) if known is None else (min(bound, self.guessing), known)
        if may_win and len(code) <= MOST_BITS:
            self.tried.append((len(code), claim.train_errors / max(claim.evidence_rows, 1), bound))
            if (score, len(code)) < (self.score, len(self.code)):
                self.score, self.code = score, code
        return score

    def enter_trained(self, trained: Trained) -> Score:
        before, score = self.code, self.enter(trained.recipe, trained.wrong, trained.spent)
        if self.code != before:
            self.trained = trained
        return score


class ReadableSearch:
    def __init__(self, contest: Contest, rng: np.random.Generator, progress: Progress) -> None:
        self.contest, self.evidence = contest, contest.trial.evidence
        y, classes = self.evidence.y, len(self.evidence.classes)
        sample = np.arange(len(y))
        if contest.options.balanced:
            sample = np.concatenate([np.resize(sample[y == k], -(-len(y) // classes)) for k in range(classes)])
        self.goal = Goal(y, classes, sample, self._judge, rng, progress)
        self._scores: dict[tuple[Tree | Linear, bool], float] = {}
        self._ranks = cache(self._rank)

    def run(self, readings: Sequence[Test], family: str) -> None:
        table, y = self.evidence.table, self.evidence.y
        if asked := questions(table, readings, len(self.contest.trial.columns), y):
            # Where trees may not win, they still find thresholds for the linear model.
            scout = replace(self.goal, judge=lambda rule, predicted: self._judge(rule, predicted, family != "linear"))
            thresholds = TreeSearch(scout, asked, table).run()
            if family != "tree":
                search_linear(self.goal, asked, thresholds, table)
        if not self.contest.tried:
            commonest = int(np.bincount(y).argmax())
            self._judge(Tree(commonest), np.full(len(y), commonest))

    def _judge(self, rule: Tree | Linear, predicted: Ints, may_win: bool = True) -> float:
        if (rule, may_win) not in self._scores:
            model, none = self._named(rule), np.zeros(len(predicted), bool)
            try:
                score = self.contest.enter(
                    model, predicted != self.evidence.y, Spent(none, none, none, model.pointers), may_win
                )
            except CodeError:
                return 1.0
            self._scores[rule, may_win] = score[-1]
        return self._scores[rule, may_win]

    def _named(self, rule: Tree | Linear) -> Model:
        """With its classes named in the shorter way. A tree names only those that it answers."""
        classes = self.evidence.classes
        if isinstance(rule, Tree):
            used = sorted(_leaves(rule.root))
            rule, classes = Tree(_renumbered(rule.root, used)), [classes[index] for index in used]
        pointed = Model(tuple(classes), tuple(map(self._ranks, classes)), Tree(0))
        ways = [replace(pointed, ranks=()), pointed] if all(map(is_spelled, classes)) else [pointed]
        rows, columns = len(self.evidence.y), self.contest.trial.columns
        return replace(min(ways, key=lambda model: len(encode(Options(), model, rows, columns))), rule=rule)

    def _rank(self, name: str) -> int:
        return bisect_left(self.evidence.sorted_labels, label_order(name), key=label_order)


def _leaves(node: Branch | int) -> set[int]:
    return _leaves(node.yes) | _leaves(node.no) if isinstance(node, Branch) else {node}


def _renumbered(node: Branch | int, used: list[int]) -> Branch | int:
    if isinstance(node, Branch):
        return Branch(node.test, _renumbered(node.yes, used), _renumbered(node.no, used))
    return used.index(node)
