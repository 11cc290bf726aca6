"""Turns a model into the symbols that the grammar asks for, and so into its code."""

import math
from collections.abc import Iterator, Sequence

from genbits.codes import grammar
from genbits.codes.coder import Writer
from genbits.codes.grammar import Grammar, in_code_order
from genbits.codes.models import Branch, Head, Linear, Model, Pictures, Pretrained, Quote, Test, Tree, Weights

Spelling = Iterator[int]


class _NoQuotes:
    def label(self, rank: int) -> str:
        return ""

    def cell(self, test: Test) -> Quote:
        return ""


def encode(model: Model, rows: int, columns: Sequence[str]) -> str:
    writer = Writer(_model(model, {name: place for place, name in enumerate(in_code_order(columns))}))
    Grammar(writer, rows, columns, _NoQuotes()).model()
    return writer.finish()


def _model(model: Model, places: dict[str, int]) -> Spelling:
    rule, classes = model.rule, len(model.classes)
    yield (Tree, Linear, Head).index(type(rule)) + (not places)
    yield from _natural(classes - 1)
    yield bool(model.ranks)
    if model.ranks:
        yield _subset(model.ranks)
    else:
        numbers = [-1, *map(int, model.classes)]
        for j in range(classes):
            yield from _natural(numbers[j + 1] - numbers[j] - 1)
    if isinstance(rule, Tree):
        yield from _node(rule.root, 0, places) if classes > 1 else [0]
    else:
        yield from _linear(rule, places) if isinstance(rule, Linear) else _head(rule, places)
        yield from _weights(rule.weights)


def _node(node: Branch | int, depth: int, places: dict[str, int]) -> Spelling:
    if depth < grammar.MOST_DEPTH:
        yield isinstance(node, Branch)
    if isinstance(node, Branch):
        yield places[node.test.column]
        yield from _test(node.test)
        yield from _node(node.yes, depth + 1, places)
        yield from _node(node.no, depth + 1, places)
    else:
        yield node


def _linear(linear: Linear, places: dict[str, int]) -> Spelling:
    yield from _natural(len(linear.features) - 1)
    yield _subset([places[feature.column] + j for j, feature in enumerate(linear.features)])
    scale = (0, 0)
    for feature in linear.features:
        yield isinstance(feature, Test)
        if isinstance(feature, Test):
            yield from _test(feature)
        elif scale == (scale := (feature.exponent, feature.centre)):
            yield False
        else:
            yield from (True, *_integer(feature.exponent), *_integer(feature.centre))


def _head(head: Head, places: dict[str, int]) -> Spelling:
    if isinstance(head.source, Pictures):
        height, width, channels = head.source.shape
        yield from (*_natural(height - 1), width != height, *(_natural(width - 1) if width != height else ()))
        yield from (channels - 1, *_integer(head.source.gain), head.source.signed)
        yield isinstance(head.encoder, Pretrained)
    else:
        yield places[head.source]
    if isinstance(head.encoder, Pretrained):
        name = head.encoder.name
        known = name in grammar.ENCODERS
        yield from (False, grammar.ENCODERS.index(name)) if known else (True, len(name.encode()) - 1, *name.encode())
        yield int(head.encoder.revision, 16)
    else:
        yield head.encoder
    yield from (grammar.ANCHORS.index(head.anchors), head.constant)
    yield from [len(head.weights) - 1] if head.anchors else _natural(len(head.weights) - 1)


def _test(test: Test) -> Spelling:
    yield from (list(grammar.TESTS).index((test.kind, test.order)), test.rank)
    if test.kind == "has":
        yield from _natural(test.word)


def _weights(weights: Weights) -> Spelling:
    for row in weights:
        for weight in row[len(row) == 2 :]:
            yield from [1] * abs(weight) + [0] * (abs(weight) < grammar.LARGEST_WEIGHT)
            if weight:
                yield weight < 0


def _natural(number: int) -> Spelling:
    digits = (number + 1).bit_length() - 1
    yield from (*[1] * digits, 0, number + 1 - 2**digits)


def _integer(number: int) -> Spelling:
    yield from _natural(abs(number))
    if number:
        yield number < 0


def _subset(members: Sequence[int]) -> int:
    return sum(math.comb(member, j + 1) for j, member in enumerate(members))
