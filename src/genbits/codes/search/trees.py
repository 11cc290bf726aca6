"""Small trees: grown greedily, pruned to the tests that pay for their bits, and then improved one test at a time."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from genbits.arrays import Ints
from genbits.codes.grammar import MOST_DEPTH, MOST_TESTS
from genbits.codes.models import Branch, Table, Test, Tree
from genbits.codes.search.goal import Goal, Question

MOST_ROWS = 200_000
MOST_RIVALS = 16
WORK = 16_000_000
"""Rows x questions x classes x trees that may be spent on further trees."""


@dataclass
class _Node:
    label: int
    question: int = 0
    level: float = 0
    sides: "tuple[_Node, _Node] | None" = None


class TreeSearch:
    def __init__(self, goal: Goal, questions: list[Question], table: Table) -> None:
        self.goal, self.questions, self.table = goal, questions, table
        self.levels = np.array([question.levels for question in questions])
        self.bits = np.array([question.bits for question in questions]) + 2 + math.log2(goal.classes)
        # "At most the largest value" would be a test for missing cells in disguise.
        self.highest = np.array([_highest(question, table) for question in questions])

    def run(self) -> list[Test]:
        """Offer trees to the goal, and return the tests of the best."""
        from sklearn.tree import DecisionTreeClassifier  # Slow to load, and `verify` does without.

        goal, everyone = self.goal, np.arange(len(self.goal.y))
        rows = goal.rng.permutation(goal.sample)[:MOST_ROWS]
        best: tuple[float, list[Test]] = (math.inf, [])
        count = int(np.clip(WORK // (self.levels.size * goal.classes), 2, 12))
        price = 2.0
        for attempt in range(count):
            goal.progress("Growing trees", attempt, count)
            grown = DecisionTreeClassifier(
                criterion=("gini", "entropy")[attempt % 2],
                max_features=None if attempt < 2 else 0.4,
                max_depth=MOST_DEPTH,
                max_leaf_nodes=int(np.clip(len(rows) // 20, 8, MOST_TESTS // 2)),
                random_state=int(goal.rng.integers(2**31)),
            ).fit(self.levels[:, rows].T, goal.y[rows])
            root = self._copied(grown.tree_, 0)
            # Pruning gently at first gives a weak test the chance to be improved.
            for leniency in (4, 2, 1, 0.5):
                self._prune(root, goal.sample, leniency * price)
                self._improve(root, rows)
                tests: list[Test] = []
                predicted = self._predict(root, everyone)
                bound = goal.judge(Tree(self._frozen(root, tests)), predicted)
                if bound < best[0]:
                    best, price = (bound, tests), goal.price(bound, predicted)
        return best[1]

    def _copied(self, tree: Any, at: int) -> _Node:
        if tree.children_left[at] < 0:
            return _Node(0)
        sides = (self._copied(tree, tree.children_left[at]), self._copied(tree, tree.children_right[at]))
        question = int(tree.feature[at])
        return _Node(0, question, self._quotable(question, tree.threshold[at]), sides)

    def _quotable(self, question: int, level: float) -> float:
        """A level is the first place of a value in its sorted column."""
        levels = self.levels[question]
        return float(levels[levels <= min(level, self.highest[question])].max(initial=levels.min()))

    def _passes(self, node: _Node, rows: Ints) -> Any:
        return self.levels[node.question, rows] <= node.level

    def _prune(self, node: _Node, rows: Ints, price: float) -> float:
        counts = np.bincount(self.goal.y[rows], minlength=1)
        node.label, as_leaf = int(counts.argmax()), price * (len(rows) - counts.max())
        if node.sides:
            yes = self._passes(node, rows)
            below = self._prune(node.sides[0], rows[yes], price) + self._prune(node.sides[1], rows[~yes], price)
            if below + self.bits[node.question] < as_leaf:
                return below + self.bits[node.question]
            node.sides = None
        return as_leaf

    def _improve(self, node: _Node, rows: Ints) -> None:
        """Give each node the test that sends most rows to a side that is right about them."""
        if not node.sides:
            node.label = int(np.bincount(self.goal.y[rows]).argmax()) if len(rows) else node.label
            return
        first, second = (self._predict(side, rows) == self.goal.y[rows] for side in node.sides)
        torn, worth = rows[first != second], np.where(first, 1, -1)[first != second]
        if len(torn):
            asked = self._likeliest(node, torn, worth)
            order = (levels := self.levels[asked[:, None], torn]).argsort(1)
            levels, gains = np.take_along_axis(levels, order, 1), worth[order].cumsum(1)
            ends = (np.diff(levels, append=np.inf) > 0) & (levels <= self.highest[asked, None])
            # A test may also be used the other way round.
            both = np.where(ends, [gains, worth.sum() - gains], -len(torn))
            if both.max() > worth[self._passes(node, torn)].sum():
                turned, best, place = map(int, np.unravel_index(both.argmax(), both.shape))
                node.question, node.level = int(asked[best]), float(levels[best, place])
                node.sides = (node.sides[turned], node.sides[1 - turned])
        yes = self._passes(node, rows)
        self._improve(node.sides[0], rows[yes])
        self._improve(node.sides[1], rows[~yes])

    def _likeliest(self, node: _Node, torn: Ints, worth: Ints) -> Ints:
        """The node's own question, and those whose levels go most with the better side."""
        levels = self.levels[:, torn[:1000]]
        levels -= levels.mean(1, keepdims=True)
        fit = abs(levels @ worth[:1000].astype(np.float32)) / (np.linalg.norm(levels, axis=1) + 1e-9)
        return np.union1d(np.argsort(-fit, kind="stable")[:MOST_RIVALS], node.question)

    def _predict(self, node: _Node, rows: Ints) -> Ints:
        predicted = np.full(len(rows), node.label)
        if node.sides and len(rows):
            yes = self._passes(node, rows)
            predicted[yes] = self._predict(node.sides[0], rows[yes])
            predicted[~yes] = self._predict(node.sides[1], rows[~yes])
        return predicted

    def _frozen(self, node: _Node, tests: list[Test]) -> Branch | int:
        if not node.sides:
            return node.label
        tests.append(test := self.questions[node.question].test(node.level, self.table))
        return Branch(test, self._frozen(node.sides[0], tests), self._frozen(node.sides[1], tests))


def _highest(question: Question, table: Table) -> int:
    blank = question.blank
    if not blank.ordered:
        return 0
    values = table.sorted(blank.column, blank.kind, blank.order)
    return int((values < values[values < np.inf].max()).sum()) - 1
