"""Messages and notes are written once, with the command's --flags. In Python they name arguments instead."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

TABLE_OPTIONS = (
    "drop",
    "columns",
    "id",
    "transpose",
    "annotations",
    "sheet",
    "encoding",
    "decimal",
    "header",
    "separator",
)
SWITCHES = ("transpose", "header", "balanced", "trust-repeats", "keep-extremes", "absolute", "numeric", "advantage")
CHOICES = {
    "input": "observations matrix edges comparisons ballots scores questions estimates",
    "by": "mean order",
    "separator": "tab space",
    "best": "high low",
    "unranked": "last unseen",
    "scale": "rows columns counts none",
    "split": "rows columns counts",
    "decimal": "point comma",
    "date-order": "day-first month-first",
    "label-case": "keep ignore",
    "label-na": "keep drop",
    "group": "none",
    "learner": "auto linear boosting network",
    "family": "auto readable tree linear",
}
IRREGULAR = {
    "--target": "y",
    "--predicted": "black_box=",
    "--cost": 'direction="cost"',
    "--distance": 'direction="distance"',
    "--similarity": 'direction="similarity"',
    "--cost NAME": "costs=",
    "--cost pairwise": 'costs=["pairwise"]',
    "--algorithm learned": 'algorithms=["learned"]',
    "--signed": "absolute=False",
    "--levels": "changes=False",
    "--no-header": "TableOptions(header=False)",
    "--scores LEFT,RIGHT": "scores=[left, right]",
    "--wins LEFT,RIGHT,TIES": "wins=[left, right, ties]",
    "--interval LOW,HIGH": "interval=[low, high]",
}
"""Any other --some-flag is `some_flag=`, with the value that follows it if that is a number or among its `CHOICES`."""
_RENAMED = {"group": "groups", "jobs": "n_jobs", "covariate": "covariates"}

# Users' text is always quoted, and so are whole commands. An apostrophe follows a letter, and a quote does not.
_QUOTED = r"""(?<![\w'"])(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)"""
_FLAG = r"(?<![^\s(])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w/-]|\.\w)(?: (?P<next>\w+(?:[-,.]\w+)*))?"
_QUOTED_OR_FLAG = re.compile(f"{_QUOTED}|{_FLAG}")
_OBJECTS_OF_DROP = ("it", "the", "them", "those", "one", "any", "a", "what")

_on_command_line = ContextVar("on_command_line", default=False)


class _Reworded(str):
    """It remembers its flags, so that a result's JSON is the same in Python as from the command."""

    with_flags: str


@contextmanager
def command_line() -> Iterator[None]:
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def for_reader(text: str, irregular: Mapping[str, str] = IRREGULAR) -> str:
    """The text as it suits whoever runs this code."""
    if _on_command_line.get() or (in_python := _QUOTED_OR_FLAG.sub(partial(_argument, irregular), text)) == text:
        return text
    reworded = _Reworded(in_python)
    reworded.with_flags = text
    return reworded


def with_flags(text: str) -> str:
    return text.with_flags if isinstance(text, _Reworded) else str(text)


def flag_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each --flag lies, with any value."""
    for match in _QUOTED_OR_FLAG.finditer(text):
        if name := match["name"]:
            word = match["next"] or ""
            is_value = word in CHOICES.get(name, "").split() or word[:1].isdigit() or word[:2].isupper()
            yield match.start(), match.end() if is_value or match[0] in IRREGULAR else match.end("name")


def sentence_ends(text: str) -> Iterator[int]:
    return (match.end() for match in re.finditer(rf"{_QUOTED}|(?P<stop>\.)(?= )", text) if match["stop"])


def _argument(irregular: Mapping[str, str], match: re.Match[str]) -> str:
    name, following = match["name"], match["next"] or ""
    if name is None or match[0] in irregular:
        return irregular.get(match[0], match[0])
    rest = following and f" {following}"
    if f"--{name}" in irregular:
        return irregular[f"--{name}"] + rest
    if name == "drop" and following in _OBJECTS_OF_DROP:
        return f"drop{rest}"
    if following in CHOICES.get(name, "").split():
        value, rest = f'"{following}"', ""
    elif following[:1].isdigit():
        value, rest = following, ""
    else:
        value = "True" if name in SWITCHES else ""
    if name in TABLE_OPTIONS:
        return f"TableOptions({name}={value or '...'}){rest}"
    return f"{_RENAMED.get(name, name.replace('-', '_'))}={value}{rest}"
