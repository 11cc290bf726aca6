"""Printing and progress. Names from the data reach the terminal as plain text only."""

import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from genbits.progress import Progress, silent
from genbits.wording import printable


def emit(text: str | bytes, err: bool = False) -> None:
    """A reader that has left, as `head` does, changes neither the work nor its exit code."""
    try:
        typer.echo(text, nl=False, err=err)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as the latter.
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def say(lines: Iterable[str]) -> None:
    emit("\n".join(map(printable, lines)) + "\n")


def say_json(fields: dict[str, Any]) -> None:
    emit(json.dumps(fields, allow_nan=False) + "\n")


def warn(line: str) -> None:
    emit(printable(line) + "\n", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Reading", total=None)

        def show(name: str, done: int, total: int) -> None:
            if done == 0:
                bar.reset(task)
            bar.update(task, description=name, completed=done, total=total)

        yield show
