"""Stored certificates keep verifying. That pins the code, the feature maps and the draw of anchors."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genbits import InputError, load_model, verify

STORED = Path(__file__).parent / "stored"


def scrambled(*shape):
    """Numbers below 97 that no release of NumPy can change."""
    return np.arange(np.prod(shape)).reshape(shape) ** 2 * 104_729 % 1_000_003 % 97


def table():
    a, b, c, d = scrambled(4, 500)
    x = pd.DataFrame({"size": a / 4, "mass": 1000 + 9.0 * b, "soil": np.array(["clay", "loam", "sand"])[c % 3]})
    x["sown"] = (np.datetime64("2024-01-01") + d).astype(str)
    x["remark"] = [f"leaf {'dry' if p % 2 else 'wet'} near post {q}" for p, q in zip(d, a, strict=True)]
    return x, a, b, c, d


def data(name):
    x, a, b, c, d = table()
    if name == "tree":
        return x, np.select([c % 3 == 0, d < 30, d % 2 == 1, a < 50], ["fern", "moss", "reed", "fern"], "moss")
    if name == "linear":
        return x, a + b + 40 * (c % 3 == 0) > 110
    y = scrambled(300) % 3
    rows, columns = np.indices((14, 30))
    bands = np.array([rows, columns, rows + columns])[y] // 3 % 2
    return (90 * bands[..., None] + scrambled(300, 14, 30, 3 if name == "photos" else 1)).astype(np.uint8), y


@pytest.mark.parametrize("name", ["tree", "linear", "shapes", "photos", "writing"])
def test_stored_certificates_keep_verifying(name):
    model, (x, y) = load_model(STORED / f"v1-certified-{name}.json"), data(name)
    assert verify(model, x, y).objections == ()
    assert np.mean(model.predict(x) != y) < 0.1


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    text = (STORED / "v1-certified-tree.json").read_text()
    (tmp_path / "model").write_text(text.replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(InputError, match="Upgrade genbits"):
        load_model(tmp_path / "model")
