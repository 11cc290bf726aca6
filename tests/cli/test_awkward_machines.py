"""Machines that are locked down, damaged or shared, and readers that leave."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from commands import COMMANDS, tables, write_inputs

from genbits.tasks.threads import thread_count

KERNEL = "from genbits.compiling import compiler\n@compiler()\ndef double(x):\n    return 2 * x\nprint(double(21))"


@pytest.fixture
def inputs(cli):
    write_inputs(Path(), tables(str))


def run_kernel(folder, **environment):
    usual = {name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    return subprocess.check_output([sys.executable, folder / "kernel.py"], env=usual | environment, text=True).strip()


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "__pycache__").write_text("A file, where even root can make no folder.")
    assert run_kernel(tmp_path, HOME=str(tmp_path / "__pycache__")) == "42"


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_mended(tmp_path, ending):
    (tmp_path / "kernel.py").write_text(KERNEL)
    run_kernel(tmp_path)
    (damaged,) = tmp_path.rglob(f"*.{ending}")
    damaged.write_bytes(b"")
    assert run_kernel(tmp_path) == "42"
    assert damaged.stat().st_size


def test_a_closed_pipe_leaves_the_verdict_in_the_exit_code(inputs):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "genbits", *COMMANDS["verify"].line.split()], stdout=writing)
    os.close(writing)
    assert done.returncode == 0


@pytest.mark.parametrize("error", [EOFError, BrokenPipeError, KeyError])
def test_a_crash_does_not_pass_for_a_false_claim(cli, inputs, monkeypatch, error):
    monkeypatch.setattr("genbits.files.datasets.open_table", Mock(side_effect=error("the cause")))
    crashed = cli(COMMANDS["verify"].line)
    assert crashed.code == 70
    assert "the cause" in crashed.err


def test_a_locked_output_is_refused_before_the_work(cli, monkeypatch):
    Path("out.csv").write_text("open in Excel")
    monkeypatch.setattr(Path, "open", Mock(side_effect=PermissionError(13, "Permission denied")))
    cli("cluster absent.csv --out out.csv").assert_refused("out.csv", "Close it")


def test_an_output_that_is_locked_later_leaves_the_others_as_they_were(cli, inputs, monkeypatch):
    for name in ("out.csv", "page.html"):
        Path(name).write_text("before")
    before, rename = set(Path().iterdir()), Path.replace

    def locked(draft, target):
        if target.name == "page.html":
            raise PermissionError(13, "Permission denied")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", locked)
    cli(COMMANDS["tree"].writing).assert_refused("page.html", "Close it")
    assert set(Path().iterdir()) == before
    assert Path("out.csv").read_text() == Path("page.html").read_text() == "before"


@pytest.mark.parametrize("name", ["fit", "certify", "audit", "features", "tree", "cluster", "rank"])
def test_jobs_may_leave_a_core_free(cli, inputs, name):
    assert thread_count(-2) == max(1, thread_count(-1) - 1)
    assert cli(COMMANDS[name].line.replace("--jobs 1", ""), "--jobs=-2", "--json").json["answer"]


def test_small_commands_start_without_the_slowest_libraries(inputs):
    lines = [COMMANDS[name].line for name in ("verify", "predict", "bound", "tree", "cluster", "shift", "rank")]
    code = "import sys, genbits.cli.app as a; [a.app(line.split(), standalone_mode=False) for line in sys.argv[1:]]"
    printed = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)", *lines], text=True)
    assert not {"chardet", "matplotlib", "scipy.stats", "sklearn", "torch"} & set(printed.split())
