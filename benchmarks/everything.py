"""Every feature's time and memory, through the command line and through Python, beside a peer or a baseline.

Usage: python benchmarks/everything.py FOLDER [FEATURE ...] [small] [usual] [tenfold] [first] [command] [python] [peer]

Words of one sort narrow the run. FOLDER keeps the inputs, caches and results, so the same line resumes a run that was
stopped. Delete FOLDER/FEATURE to measure that feature again. Each measurement has a fresh process:

- first: the command on the small input, with empty caches for numba, matplotlib and all bytecode.
- command: start-up, reading the CSV, the work and the report. It compiles any kernel that smaller inputs did not need.
- python, peer: one call on data in memory, after a call on the small input.

CPU time includes worker processes. Memory is the peak of the largest process, libraries included.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from everything_cases import CASES

SIZES = ("small", "usual", "tenfold")
WAYS = ("first", "command", "python", "peer")
GENBITS = (sys.executable, "-m", "genbits")


def spawned(line: list[str], folder: Path, **variables: str) -> dict[str, float]:
    """What the process took. Its output goes to the folder's `output`."""
    began = time.perf_counter()
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(line, cwd=folder, env=os.environ | variables, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), line)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"wall": time.perf_counter() - began, "cpu": usage.ru_utime + usage.ru_stime, "megabytes": peak}


def measure(feature: str, size: str, way: str, folder: Path) -> dict[str, float]:
    case, caches = CASES[feature], folder.parent / "caches"
    count = case.sizes[SIZES.index(size)]
    own = [sys.executable, str(Path(__file__).resolve().with_name("everything_calls.py")), feature, str(count)]
    numba = {"NUMBA_CACHE_DIR": str(caches / "numba")}
    if not (folder / "ready").exists():
        # Another process makes the inputs, since a child's peak memory starts at its parent's.
        folder.mkdir(parents=True, exist_ok=True)
        spawned([*own, "write"], folder)
        if case.before:
            spawned([*GENBITS, *case.before.split()], folder)
        (folder / "ready").touch()
    if way in ("python", "peer"):
        return spawned([*own, way], folder, **numba) | json.loads((folder / "output").read_text())
    if way == "first":
        shutil.rmtree(caches, ignore_errors=True)
    elif not (caches / "bytecode").exists():
        measure(feature, "small", "first", folder.with_name("small"))
    line = [*GENBITS, feature, *case.arguments.format(count).split(), "--report", "report.html"]
    others = {"MPLCONFIGDIR": str(caches / "matplotlib"), "PYTHONPYCACHEPREFIX": str(caches / "bytecode")}
    return spawned(line, folder, PYTHONDONTWRITEBYTECODE="", **numba, **others)


def cell(feature: str, size: str, way: str, folder: Path, wanted: bool) -> str:
    saved = folder / f"{way}.json"
    if wanted and not saved.exists() and (way != "first" or size == "small"):
        try:
            saved.write_text(json.dumps(measure(feature, size, way, folder)))
        except subprocess.CalledProcessError:
            return "failed"
    if not saved.exists():
        return ""
    return "{wall:.3g} s, {cpu:.3g} s, {megabytes:,.0f} MB".format(**json.loads(saved.read_text()))


def main(folder: str, *words: str) -> None:
    if unknown := set(words) - {*CASES, *SIZES, *WAYS}:
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. The features are {', '.join(CASES)}.")
    features, sizes, ways = ([word for word in sort if word in words] or list(sort) for sort in (CASES, SIZES, WAYS))
    print("Each cell has the wall time, the CPU time and the peak memory.\n")
    print("| Feature | Size | First run | Command | Python | Peer |\n|---|---|---|---|---|---|")
    for feature, size in itertools.product(features, sizes):
        case = CASES[feature]
        cells = [cell(feature, size, way, Path(folder, feature, size).resolve(), way in ways) for way in WAYS]
        print(f"| {feature} | {case.sizes[SIZES.index(size)]:,} {case.unit} | {' | '.join(cells)} |", flush=True)
    print("\n| Feature | Its peer or baseline |\n|---|---|")
    for feature in features:
        print(f"| {feature} | {CASES[feature].peer} |")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
