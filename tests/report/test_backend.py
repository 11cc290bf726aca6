"""A notebook's backend turns on the display of figures as it loads, which the first plot must not undo."""

import os
import subprocess
import sys

BACKEND = "import matplotlib; from matplotlib.backends.backend_agg import FigureCanvas; matplotlib.interactive(True)"
PROGRAM = """
import matplotlib
from genbits.agreement.curve import CapacityCurve

CapacityCurve.from_pairs([0, 1], [[0, 1]]).plot()
print(matplotlib.is_interactive())
"""


def test_the_first_plot_keeps_the_backends_settings(tmp_path):
    (tmp_path / "showing.py").write_text(BACKEND)
    variables = os.environ | {"MPLBACKEND": "module://showing"}
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=variables).strip() == b"True"
