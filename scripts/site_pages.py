"""Gathers the site's pages in build/manual: docs/, the README, the changelog, and every command's help."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from genbits.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "build" / "manual"
MOVED = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "LICENSE": "LICENSE"}


def helps(command: Any, words: list[str]) -> Iterator[str]:
    yield f"{'#' * len(words)} {' '.join(words[1:]) or 'Commands'}"
    yield f"```text\n{command.get_help(typer.Context(command, info_name=' '.join(words), terminal_width=90))}\n```"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from helps(subcommand, [*words, word])


if __name__ == "__main__":
    shutil.rmtree(PAGES, ignore_errors=True)
    shutil.copytree(ROOT / "docs", PAGES)
    for name, page in MOVED.items():
        text = (ROOT / name).read_text("utf-8").replace("](docs/", "](").replace("](CHANGELOG.md", "](changelog.md")
        (PAGES / page).write_text(text, "utf-8")
    (PAGES / "commands.md").write_text("\n\n".join(helps(typer.main.get_command(app), ["genbits"])), "utf-8")
