import numpy as np
import pandas as pd
from browsing import HOSTILE, opened


def test_the_learned_transform(cli, browser):
    rng, (u, v) = np.random.default_rng(0), np.triu_indices(40, 1)
    names = np.array([HOSTILE, *map("v{}".format, range(39))])
    weights = rng.normal(0, 10, len(u)) + rng.normal(0, np.select([u == 0, u < 8], [60, 30], 2), (2, len(u)))
    edges = {"source": names[u], "target": names[v], "cost_a": weights[0], "cost_b": weights[1]}
    pd.DataFrame(edges).to_csv("edges.csv", index=False)
    found = cli("tree edges.csv --algorithm learned --report tree.html --json").json
    assert found["algorithms"]["learned"]["capacity_bits"] > 2 * found["algorithms"]["gibbs"]["capacity_bits"]
    assert found["learned"]["doubt"] < found["learned"]["floor"] < found["learned"]["cap"]
    page = opened(browser, "tree.html")
    assert [page.locator(part).count() for part in ("#curves img", "#learned img")] == [2, 1]
    assert page.locator("#temperatures td").first.inner_text() == HOSTILE


def test_features_and_channel(cli, browser):
    rng, kind = np.random.default_rng(0), np.arange(30) % 2
    table = pd.DataFrame(rng.normal(size=(30, 12))).add_prefix("g")
    table.assign(**{HOSTILE: rng.normal(5 * kind), "class": kind}).to_csv("genes.csv", index=False)
    for command, cell in (("features genes.csv --deals 2", HOSTILE), ("channel partitions --size 5 --pairs 9", "2")):
        found = cli(f"{command} --report page.html --json").json
        page = opened(browser, "page.html")
        assert (page.inner_text("h1"), page.locator("td").first.inner_text()) == (found["answer"], cell)
