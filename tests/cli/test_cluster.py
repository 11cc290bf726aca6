from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

QUICK = "--cost kmeans --max-clusters 4"
TRUTH = np.arange(90) % 3


@pytest.fixture
def pair():
    rng = np.random.default_rng(0)
    values = 6 * np.tile(np.eye(3), 3)[TRUTH, :8] + rng.normal(size=(2, 90, 8))
    names = pd.Index(["=A1", *(f"{row:03}" for row in range(1, 90))], name="gene")
    return [pd.DataFrame(own, names, list("abcdefgh")) for own in values]


def test_json_csv_and_text_agree(cli, pair):
    pair[0].assign(label=TRUTH).to_csv("a.csv")
    pair[1][::-1].to_csv("b.csv", sep=";", decimal=",")
    found = cli(f"cluster a.csv b.csv {QUICK} --out out.csv --json").json
    assert (found["objects"], found["clusters"], found["labels"]) == (90, 3, TRUTH.tolist())
    assert found["capacity_bits_per_object"] == pytest.approx(np.log2(3), abs=0.02)
    assert (found["names"], found["columns"]["gene"]) == (list(pair[0].index), "id")
    assert found["columns"]["label"].startswith("not used")
    written = pd.read_csv("out.csv", dtype={"object": str})
    assert (written["object"][:2].tolist(), written["cluster"].tolist()) == (["'=A1", "001"], found["labels"])
    text = cli(f"cluster a.csv {QUICK} --colour label --partition 2").out
    assert text.startswith("The 90 objects form 3 separate groups.")
    assert "Fine cluster" in text


def test_numbered_rows_are_matched_by_their_numbers(cli, pair):
    first, second = (own.reset_index(drop=True) for own in pair)
    first.to_csv("a.csv")
    second.sample(frac=1, random_state=0).to_csv("b.csv")
    assert cli(f"cluster a.csv b.csv {QUICK} --json").json["capacity_bits_per_object"] > 1.5


def test_a_sample_sheet(cli, pair):
    pair[0].to_csv("a.csv")
    pd.DataFrame({"sample": list("hgfedcba"), "time": [*range(4)] * 2, "day": list("yyyyxxxx")}).to_csv(
        "sheet.csv", index=False
    )
    design = cli(f"cluster a.csv {QUICK} --samples sheet.csv --replicates day --json").json["design"]
    assert "'a', 'b', 'c' and 1 more, against 'e', 'f', 'g'" in design


def test_matrices_and_edge_lists(cli, pair):
    for own, name in zip(pair, "ab", strict=True):
        similar = own.T.corr()
        (similar if name == "a" else similar.iloc[::-1, ::-1]).to_csv(f"{name}.csv")
        edges = similar.rename_axis(index="source", columns="target").stack()
        edges[edges > 0.7].reset_index()[["source", "target"]].to_csv(f"{name}-edges.csv", index=False)
    found = cli("cluster a.csv b.csv --max-clusters 3 --json").json
    assert (found["names"], found["labels"]) == (list(pair[0].index), TRUTH.tolist())
    found = cli("cluster a-edges.csv b-edges.csv --cost ncut --max-clusters 3 --json").json
    assert adjusted_rand_score(pd.Series(TRUTH, pair[0].index)[found["names"]], found["labels"]) == 1
    cli("cluster a.csv b.csv --cost kmeans").assert_refused("pairwise")
    cli("cluster a.csv b.csv --scale rows").assert_refused("--scale")


def test_refusals_leave_no_file(cli, pair):
    pair[0].to_csv("a.csv")
    pair[0].astype(object).replace(pair[0].iloc[4, 2], "oops").to_csv("bad.csv")
    cli("cluster bad.csv --out out.csv").assert_refused("bad.csv", "'oops'", "'c'", "row 6")
    assert "show no noise" in cli(f"cluster a.csv a.csv {QUICK}").out
    cli("cluster a.csv --out a.csv").assert_refused("overwrite")
    assert not Path("out.csv").exists()


def test_the_yeast_genes_fall_into_phases(cli, shared):
    path = shared("data/genes/spellman_yeast.csv")
    found = cli("cluster --scale rows --cost kmeans --json", path).json
    assert (found["objects"], 3 <= found["clusters"] <= 6) == (800, True)
    assert adjusted_rand_score(pd.read_csv(path)["phase"], found["labels"]) > 0.35


def test_the_t_cell_experiments_on_their_side(cli, shared):
    paths = [shared(f"data/genes/tcell_{repeats}.csv") for repeats in (34, 10)]
    found = cli(f"cluster --transpose {QUICK} --json", *paths).json
    assert (found["objects"], "replicate" in found["names"], "standardised" in found) == (58, False, True)
