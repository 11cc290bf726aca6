"""The 49 values worked out at high precision."""

import json
import math

import pytest

from genbits import bounds

FUNCTIONS = {
    "h_d_bits": lambda x, y: bounds.h_d(x, y) / math.log(2),
    "theorem2_corrected": bounds.theorem2,
    "theorem7_i_best": bounds.theorem7_i,
    "log_bucket_value": bounds.log_bucket,
    "bmax": lambda a, **inputs: bounds.bmax(errors=a, **inputs),
}
NAMES = {"K": "classes", "k": "errors", "d": "disagreements"}


@pytest.mark.parametrize("index", range(49))
def test_reference_value(shared, index):
    case = json.loads(shared("reference/bound_values.json").read_text())["cases"][index]
    function = FUNCTIONS.get(case["function"]) or getattr(bounds, case["function"])
    value = function(**{NAMES.get(name, name): given for name, given in case["inputs"].items()})
    assert value == (case["value"] if case["function"] == "bmax" else pytest.approx(case["value"], rel=1e-9, abs=0))
