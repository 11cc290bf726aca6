"""The colours and bars that figures and pages share."""

from typing import NamedTuple

from genbits.wording import percent_up

TRAINING = "#8a93a0"
HOLDOUT = "#0b62a8"
CHOSEN = "#c4500a"

_CLASSES = (
    *("#0b62a8", "#e8890c", "#1c9460", "#c73e3e", "#8459b5", "#8a5a44", "#d962b0", "#5f6b76", "#a3a51a", "#19aec2"),
    *("#8db9e2", "#f4c17e", "#8fd4a8", "#ee9c9a", "#c2aedb", "#c6a396", "#f2b5d8", "#b6bcc2", "#d6d784", "#9adbe4"),
)
DISTINCT_COLOURS = len(_CLASSES)


class Bar(NamedTuple):
    label: str
    text: str
    value: float
    colour: str


def bound_bars(bounds: dict[str, float | None]) -> list[Bar]:
    return [Bar(label, percent_up(bound), bound, CHOSEN) for label, bound in bounds.items() if bound is not None]


def class_colour(index: int) -> str:
    return _CLASSES[index % DISTINCT_COLOURS]
