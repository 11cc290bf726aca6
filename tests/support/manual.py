"""Reads the manual's examples, and runs a page's as its reader would. docs/contributing.md says how to write one."""

import contextlib
import io
import re
import shlex
import textwrap
from pathlib import Path

import pytest
from doc_samples import write_demo_tables

from genbits.cli.app import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block of code, and the block of output straight after it, if there is one.
EXAMPLE = re.compile(r"```(?P<language>sh|python)\n(?P<code>.*?)```(?:\n\n```text\n(?P<shown>.*?)```)?", re.DOTALL)
# What the site shows on a laptop without scrolling.
WIDTH = 84


def command_lines(code):
    return [words for line in code.splitlines() if (words := shlex.split(line, comments=True))]


def run_page(text):
    """Run the Python, and the commands that show output, in the working folder. Yields each with what it printed."""
    write_demo_tables()
    for example in EXAMPLE.finditer(text):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            if example["language"] == "python":
                exec(example["code"], {})
            elif example["shown"] is not None:
                for _genbits, *arguments in command_lines(example["code"]):
                    _run(arguments)
        if example["shown"] is not None:
            yield example, _excerpt(printed.getvalue(), paragraphs=example["shown"].count("\n\n") + 1)


def _run(arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 0, shlex.join(arguments)


def _excerpt(printed, paragraphs):
    """The first paragraphs, with sentences wrapped. A line with two spaces running belongs to a table."""
    lines = "\n\n".join(printed.rstrip().split("\n\n")[:paragraphs]).splitlines()
    wrapped = (line if "  " in line.strip() else textwrap.fill(line, WIDTH, break_on_hyphens=False) for line in lines)
    return "".join(f"{line.rstrip()}\n" for line in wrapped)
