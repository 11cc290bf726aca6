"""Makes .venv with genbits and the given extras in it. Does nothing if that is already so.

GENBITS_VENV names another folder, and GENBITS_CONSTRAINTS other versions.
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / os.environ.get("GENBITS_VENV", ".venv")
CONSTRAINTS = ROOT / os.environ.get("GENBITS_CONSTRAINTS", "scripts/constraints.txt")
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")
HAS_TORCH = (sys.platform, platform.machine()) != ("darwin", "x86_64")


def main(extras: str = "") -> int:
    stamp = FOLDER / f"installed-{extras}"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return 0
    if not any(PROGRAMS.glob("pip*")):
        if sys.version_info < (3, 11):  # noqa: UP036
            sys.exit("genbits needs Python 3.11 or later. Name one in the variable PYTHON, as in PYTHON=python3.12.")
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    sys.stderr.write(f"Installing into {FOLDER.name}; the first time takes a few minutes.\n")
    possible = ",".join(extra for extra in extras.split(",") if extra != "torch" or HAS_TORCH)
    # An older wheel serves better than a newer release that needs a compiler.
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--prefer-binary", "--constraint", CONSTRAINTS]
    status = subprocess.call(
        [*install, "--editable", f".[{possible}]" if possible else "."], cwd=ROOT, stdout=sys.stderr
    )
    if status == 0:
        stamp.write_bytes(wanted)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
