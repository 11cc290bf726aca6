from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def genes(cli):
    rng, kind = np.random.default_rng(0), np.arange(40) % 2
    table = pd.DataFrame(rng.normal(size=(40, 20)), [f"s{row}" for row in range(40)]).add_prefix("g")
    table["=strong"] = rng.normal(5 * kind)
    table.T.to_csv("genes.csv", index_label="gene")
    samples = pd.DataFrame({"class": np.array(["a", "b"])[kind], "dose": 3 * table["g4"]}, table.index)
    samples.to_csv("samples.csv", index_label="sample")
    return "features genes.csv --transpose --annotations samples.csv --deals 3"


def test_features_of_classes_and_of_a_quantity(cli, genes):
    found = cli(f"{genes} --top 1 --out top.csv --json").json
    assert (found["features"], found["found_again"], found["selected"][0]["name"]) == (21, 1, "=strong")
    assert Path("top.csv").read_text().splitlines()[1] == "'=strong,1,True,1.0,1.0,0.005,True"
    assert cli(f"{genes} --target dose --numeric --json").json["selected"][0]["name"] == "g4"
    assert (found["discoveries"], found["fdr"]) == (["=strong"], 0.05)
    assert cli(f"{genes} --fdr 0.01").out.startswith("1 of the 21 features goes with the target, at a false")
    cli(f"{genes} --selector magic").assert_refused("mutual-info")
    cli(f"{genes} --numeric").assert_refused("no number")
    cli(f"{genes} --out genes.csv").assert_refused("overwrite")


@pytest.mark.parametrize("digits", [0, 2])
def test_a_target_of_prices_needs_no_option(cli, digits):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 8))).add_prefix("x")
    table.assign(price=(900 + 300 * table["x3"]).round(digits)[1:]).to_csv("homes.csv", index=False)
    found = cli("features homes.csv --target price --deals 2 --json").json
    assert (found["discoveries"], found["rows"]) == (["x3"], 39)


def test_golubs_genes(cli, shared):
    files = shared("data/genes/golub_expression.csv"), "--annotations", shared("data/genes/golub_samples.csv")
    found = cli("features --transpose --deals 4 --json", *files).json
    assert found["selected"][0]["name"] == "M27891_at"
    assert found["by_chance"] < 3 < found["found_again"] < 20


def test_channel(cli):
    found = cli("channel order --size 4 --noise 0 --pairs 2 --json").json
    assert [found["threshold_bits"], found["capacity_bits"]] == pytest.approx([np.log2(24)] * 2)
    # Without noise, the only errors are codebooks that hold the sent transformation twice.
    assert found["errors"][2]["error"] == pytest.approx(1 - 3 * (1 - (23 / 24) ** 8), abs=0.03)
    assert "Talk's approximation" in cli("channel --size 4 --pairs 5").out
    cli("channel trees --size 12").assert_refused("from 3 to 9")
    cli("channel orders --clusters 2").assert_refused("--clusters")
    cli("channel graphs").assert_refused("partitions")
