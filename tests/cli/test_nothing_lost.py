"""On every command: a failure leaves earlier outputs whole, and names from the data stay text."""

import base64
import csv
import io
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commands import COMMANDS, tables, write_inputs
from typer.main import get_command

from genbits import evaluate, load_model
from genbits.cli.app import app
from genbits.files.csv_text import csv_text

resource = pytest.importorskip("resource")
every_command = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


def hostile(word):
    """A formula, a tag, a terminal's escape code, rich's markup, broken TeX, a template, and no character at all."""
    return f'={word}"><i onload=1>\x1b[2J[/b]$^${{{{0/0}}}}&]]>\uffff'


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("inputs"), tables(hostile))
    return folder


@pytest.fixture(autouse=True)
def _copied(inputs, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def with_earlier_outputs(command):
    for _, file in command.files:
        Path(file).write_text(f"an earlier {file}")
    return contents()


def test_the_table_has_every_command():
    assert {name.split()[0] for name in COMMANDS} | {"demo"} == set(get_command(app).commands)


class Markup(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag != "script"
        assert "onload" not in dict(attributes)


def assert_inert_xml(text):
    assert not any("onload" in element.attrib for element in ElementTree.fromstring(text).iter())


def strings(fields):
    if isinstance(fields, dict | list):
        for part in fields.items() if isinstance(fields, dict) else zip(fields, strict=True):
            yield from (text for value in part for text in strings(value))
    elif isinstance(fields, str):
        yield fields


@every_command
def test_names_stay_text_and_come_back_unchanged(cli, command):
    said = cli(command.writing)
    assert said.code == 0, said.err
    written = {file: Path(file).read_text() for _, file in command.files if not file.endswith(".model")}
    for file, text in (written | {"terminal": said.out + said.err}).items():
        assert "\x1b" not in text, file
        if file.endswith(".csv"):
            assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.startswith("=")]
        elif file.endswith(".graphml"):
            assert_inert_xml(text)
    Markup().feed(written["page.html"])
    for picture in re.findall(r"data:image/svg\+xml;base64,([\w+/=]+)", written["page.html"]):
        assert_inert_xml(base64.b64decode(picture))

    fields = cli(f"{command.line} --json").json
    names = {text for text in strings(fields) if text.startswith("=")}
    assert bool(names) == command.named
    assert names == {hostile(re.match(r"=(\w+)", name)[1]) for name in names}
    assert fields["answer"].endswith(".")


def test_python_gets_the_names_back_too(inputs):
    rows = tables(hostile)["rows.csv"]
    assert set(load_model(inputs / "coded.model").predict(rows)) == set(rows["kind"])
    assert {result.name for result in evaluate(rows["kind"], rows["guess"]).classes} == set(rows["kind"])


def test_no_spreadsheet_finds_a_formula():
    cells = ["=1", " @x", "+ve", "\t-a", "a;=1", "\uff1d1", "-2.5", "a-b", -3]
    inert = ["'=1", "' @x", "'+ve", "\\t-a", "a;'=1", "'\uff1d1", "-2.5", "a-b", "-3"]
    assert csv_text(["x"], [cells]).splitlines()[1].split(",") == inert


@every_command
def test_a_kill_or_ctrl_c_while_writing_leaves_the_earlier_outputs(cli, command, monkeypatch):
    before, moments = with_earlier_outputs(command), []

    def interrupt_the_last_file(descriptor):
        drafts = [path for path in Path().glob(".genbits-*") if path.stat().st_size]
        # A kill at this moment would leave just this.
        moments.append({name: data for name, data in contents().items() if name in before})
        if len(drafts) == len(command.files):
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt_the_last_file)
    stopped = cli(command.writing)
    assert (stopped.code, stopped.out) == (130, "")
    assert all(moment == before for moment in [*moments, contents()])


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_real_signals_between_two_files(tmp_path, monkeypatch, stop):
    monkeypatch.chdir(tmp_path)
    command = COMMANDS["shift"]
    before = with_earlier_outputs(command)
    program = f"""
import glob, os, signal
def fsync(descriptor):
    if len(glob.glob(".genbits-*")) == 2:
        os.kill(os.getpid(), signal.{stop})
os.fsync = fsync
signal.signal(signal.SIGINT, signal.default_int_handler)
import genbits.__main__
"""
    ended = subprocess.run([sys.executable, "-c", program, *command.writing.split()], capture_output=True, timeout=300)
    assert (ended.returncode, ended.stderr.strip()) == (130 if stop == "SIGINT" else -signal.SIGKILL, b"")
    assert before.items() <= contents().items()


@contextmanager
def full_disk():
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@every_command
def test_a_full_disk_is_named_and_leaves_the_earlier_outputs(cli, command, monkeypatch):
    before = with_earlier_outputs(command)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    with full_disk():
        outcome = cli(command.writing)
    outcome.assert_refused("File too large", "room")
    assert contents() == before


@contextmanager
def ordinary_user():
    """Root may write anywhere."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@every_command
def test_a_bad_output_is_noticed_before_any_input_is_read(cli, command):
    for file in command.inputs:
        Path(file).write_text("")
    Path("locked").mkdir(mode=0o555)
    before = with_earlier_outputs(command)
    for option, file in command.files:
        Path(f"folder-{file}").mkdir()
        for path in (f"absent/{file}", f"folder-{file}", f"{file}/{file}", "long" * 100 + file):
            cli(command.line, option, path).assert_refused(path)
        with ordinary_user():
            outcome = cli(command.line, option, f"locked/{file}")
        outcome.assert_refused("Permission denied")
        for source in command.inputs:
            (link := Path(f"link-{file}")).symlink_to(source)
            cli(command.line, option, link).assert_refused("overwrite")
            link.unlink()
    assert contents() == before


def test_a_forgotten_name_costs_no_table_and_no_image(cli):
    cli("tree --report first.csv second.csv").assert_refused("first.csv", ".html")
    Path("photos/cat").mkdir(parents=True)
    cli("certify photos --out photos/cat/1.png").assert_refused("overwrite")
