import json
import os
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from genbits.cli.app import main

# Test workers share the cores, and torch's threads would spin against each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
HAS_TORCH = find_spec("torch") is not None


def lacks_torch(said):
    """Intel Macs have no torch, and what fails for want of it is no fault."""
    return not HAS_TORCH and re.search("No module named 'torch'|needs PyTorch", said)


def skipped_without_torch(report):
    if report.failed and lacks_torch(report.longreprtext + report.capstderr):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, "needs torch")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skipped_without_torch((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skipped_without_torch((yield))


@pytest.fixture
def shared():
    """Finds a file of outside data, or skips the test."""
    folder = Path(os.environ.get("GENBITS_SHARED", Path(__file__).parents[2] / "shared"))
    return lambda name: folder / name if (folder / name).exists() else pytest.skip(f"needs {name} in GENBITS_SHARED")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, *words):
        assert (self.code, self.out) == (2, "")
        assert self.err.count("\n") == 1
        for word in words:
            assert word in self.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        outcome = Outcome(stop.value.code, *capsys.readouterr())
        return pytest.skip("needs torch") if lacks_torch(outcome.err) else outcome

    return run


@pytest.fixture(scope="session")
def make_plants():
    """A table with every kind of column. `height` gives away `kind`, and `soil` hints at it."""

    def make(rows=240, seed=0):
        rng = np.random.default_rng(seed)
        kind = rng.integers(3, size=rows)
        words = ["leaf", "stem", "looks", "dry", "green", "after", "rain", "bent", "tall", "pale"]
        return pd.DataFrame(
            {
                "plant_id": [f"P{seed}-{row}" for row in range(rows)],
                "height": (10 * kind + rng.normal(20, 1.5, rows)).round(2),
                "weight": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(1500, 400, rows).round(1)),
                "soil": np.array(["clay", "loam", "sand"])[(kind + (rng.random(rows) < 0.4)) % 3],
                "sown": (np.datetime64("2023-01-01") + rng.integers(700, size=rows)).astype(str),
                "remark": [" ".join(rng.choice(words, 5)) for _ in range(rows)],
                "farm": "north",
                "kind": np.array(["fern", "moss", "reed"])[kind],
            }
        )

    return make


@pytest.fixture
def plants(make_plants):
    return make_plants()
