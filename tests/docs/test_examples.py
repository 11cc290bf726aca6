"""The examples of the README and the manual. docs/contributing.md says how to write one."""

import difflib
import os
import re
import shlex
from pathlib import Path

import pytest
import typer
from commands import with_options
from doc_samples import write_demo_tables, write_sample
from manual import EXAMPLE, PAGES, command_lines, run_page

from genbits.cli.app import app
from genbits.releases import is_pretrained

PLACEHOLDERS = {"DATA": "DATA.csv", "COL": "label"}
SHORTENED = {
    "fit": "--epochs 2",
    "sweep": "--epochs 1 --seeds 1 --betas 0.01 --jobs 1",
    "audit": "--runs 10 --jobs 1",
    "channel": "--pairs 10",
}
# Another processor trains another network, so on these pages only the wording can be compared.
NETWORK_PAGES = {"images.md", "networks.md", "bottleneck.md", "sweeps.md"}
NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")


def words(output):
    return NUMBER.sub("#", output).split()


def agrees(shown, printed):
    """Whether the words are the same, and each number is within 2% or, if it has decimals, one in its last place."""
    if words(shown) != words(printed):
        return False
    for old, new in zip(NUMBER.findall(shown), NUMBER.findall(printed), strict=True):
        last_place = 10.0 ** -len(old.partition(".")[2]) if "." in old else 0
        if float(new.replace(",", "")) != pytest.approx(float(old.replace(",", "")), rel=0.02, abs=1.01 * last_place):
            return False
    return True


def reads_alike(shown, printed):
    return difflib.SequenceMatcher(None, words(shown), words(printed), autojunk=False).ratio() > 0.9


@pytest.mark.parametrize(
    ("printed", "same"),
    [("at most\n4.8% of 1,200", True), ("at most 5.0% of 1,200", False), ("at least 4.7% of 1,200", False)],
)
def test_outputs_may_differ_only_in_a_last_digit(printed, same):
    assert agrees("at most 4.7% of 1,200", printed) == same


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(python|text)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_page_runs_and_shows_what_is_printed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matches = reads_alike if page.name in NETWORK_PAGES else agrees
    for example, printed in run_page(page.read_text("utf-8")):
        assert matches(example["shown"], printed), f"Run scripts/examples.py, since this is now printed:\n{printed}"


def commands(code):
    """Each line that runs genbits: its arguments, and whether one process can run it quickly and offline."""
    for line in command_lines(code):
        line = [PLACEHOLDERS.get(word, word) for word in line]
        if "genbits" in line and (line[0] == "genbits" or "-m" in line):
            arguments = line[line.index("genbits") + 1 :]
            if line[0] == "genbits" and "--scheduler" not in line:
                yield arguments, "slow" if is_slow(arguments) else "quick"
            else:
                yield arguments, "distributed"


def is_slow(arguments):
    encoder = arguments[arguments.index("--encoder") + 1] if "--encoder" in arguments else "auto"
    return is_pretrained(encoder) or arguments[0] == "demo"


def check_options(arguments):
    """Parse the arguments, which raises on any that the command does not take."""
    command = typer.main.get_command(app)
    while arguments[0] in getattr(command, "commands", ()):
        command, arguments = command.commands[arguments[0]], [*arguments[1:]] or ["--json"]
    command.make_context("genbits", arguments)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(example["code"], id=f"{page.name}-{index}")
        for page in PAGES
        for index, example in enumerate(EXAMPLE.finditer(page.read_text("utf-8")))
        if example["language"] == "sh" and example["shown"] is None and any(commands(example["code"]))
    ],
)
def test_command_without_output_runs_on_samples(code, cli, shared):
    write_demo_tables()
    for arguments, kind in commands(code):
        check_options(arguments)
        if kind == "quick" or (kind == "slow" and os.environ.get("GENBITS_SLOW")):
            for name in arguments:
                write_sample(name, shared)
            outcome = cli("", *with_options(arguments, SHORTENED.get(arguments[0], "").split()))
            assert outcome.code == 0, f"{shlex.join(arguments)}: {outcome.err}"
            assert outcome.out
            for option in {"--out", "--report"} & set(arguments):
                assert Path(arguments[arguments.index(option) + 1]).stat().st_size
