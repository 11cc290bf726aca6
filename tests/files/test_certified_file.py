"""Stored certificates keep verifying. That pins the code, the draw, the reading of cells, the maps and the learners."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from genbits import InputError, certify, load_model, read_table, save_model, verify

STORED = Path(__file__).parent / "stored"
FORMAT_2 = [
    *(f"learner{number}-table" for number in range(8)),
    *("balanced-table", "subject-table", "tree-table", "points-table", "linear-groups", "tree-groups", "linear-copies"),
    *("kernel-long", "linear-shapes", "kernel-photos", "kernel-writing"),
]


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


def data_2(name):
    """The rows, labels and groups of a file of format 2, by the last word of its name."""
    kind = name.rpartition("-")[2]
    if kind in ("shapes", "photos", "writing"):
        x, y = data(kind)
        return x[:100], y[:100], None
    if kind == "long":
        a, b, c = scrambled(3, 10_000)
        return np.column_stack([a + np.arange(10_000) % 7 / 8, b, c]), (a - 48) * (b - 48) + a * 20 > 900, None
    x, y = data("tree")
    a, b, c, d = scrambled(4, 500)
    x["size"] = x["size"].where(b % 9 > 0)
    x = x.assign(tail=a**6.0, paid=np.where(b % 2, "Yes", "no"), gene=np.array(["Aa", "AA", "?"])[d % 3], sample_id=c)
    x["shop"] = [f"shop {number % 40}" for number in range(500)]
    if kind == "copies":
        x, y = pd.concat([x, x[:100]], ignore_index=True), np.append(y, y[:100])
    return x, y, x.pop("shop") if kind == "groups" else None


@pytest.mark.parametrize("name", FORMAT_2)
def test_stored_certificates_of_format_2_keep_verifying_and_predicting(name):
    model, (x, y, groups) = load_model(STORED / f"v2-certified-{name}.json"), data_2(name)
    assert verify(model, x, y, groups).objections == ()
    expected = json.loads((STORED / "v2-certified-answers.json").read_text())[name]
    assert model.predict_proba(x[:3]).tolist() == expected


def test_a_stored_certificate_on_a_pretrained_encoder_keeps_verifying(monkeypatch, tmp_path):
    pytest.importorskip("transformers")
    monkeypatch.chdir(STORED)  # It names the folder ./v2-transformer, which holds random weights.
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    assert verify(load_model("v2-certified-pretrained.json"), *data_2("photos")).objections == ()


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    text = (STORED / "v1-certified-tree.json").read_text()
    (tmp_path / "model").write_text(text.replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(InputError, match="Upgrade genbits"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("family", ["auto", "tree"])
def test_a_float32_frame_and_its_csv_are_the_same_data(tmp_path, family):
    wines = load_wine(as_frame=True)
    singles, y = wines.data.astype("f4"), wines.target
    singles.to_csv(tmp_path / "wines.csv", index=False)
    saved = read_table(tmp_path / "wines.csv")
    model = certify(singles, y, family=family).model
    assert [verify(model, rows, y).holds for rows in (singles, saved)] == [True, True]
    assert model.predict(singles).tolist() == model.predict(saved).tolist()


def test_an_earlier_certificate_keeps_its_exact_float32_numbers(tmp_path):
    wines = load_wine(as_frame=True)
    singles = wines.data.astype("f4")
    save_model(certify(singles.astype(float), wines.target, family="tree"), path := tmp_path / "model")
    fields = json.loads(path.read_text())
    del fields["reading"]["as_decimals"]
    path.write_text(json.dumps(fields))
    assert verify(load_model(path), singles, wines.target).holds
