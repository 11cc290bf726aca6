"""Printing and progress. Names from the data reach the terminal as plain text only."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from genbits.progress import Progress, silent
from genbits.wording import printable


def say(lines: Iterable[str]) -> None:
    typer.echo("\n".join(map(printable, lines)))


def say_json(fields: dict[str, Any]) -> None:
    typer.echo(json.dumps(fields, allow_nan=False))


def warn(line: str) -> None:
    typer.echo(printable(line), err=True)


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
