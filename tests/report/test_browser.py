"""The pages, as a real browser shows them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import HOSTILE, opened

from genbits.wording import percent_up

COMMANDS = ["fit", "certify", "verify", "tree", "cluster", "rank"]


def test_the_demos_pages(cli, browser):
    pytest.importorskip("torch")
    demo = cli("demo --json").json
    assert demo["error_bound"] < 0.07
    assert Path(demo["model"]).is_file()
    page = opened(browser, demo["report"])
    assert page.inner_text("h1") == demo["answer"]
    assert percent_up(demo["error_bound"]) in page.inner_text("#errors")
    assert "Always guessing" in page.inner_text("#errors")
    assert page.locator("img").count() == 4
    assert page.locator("#confusion tr").count() == 11
    assert "pixel_" in page.inner_text("#reliance")
    for sentence in (*demo["assumptions"], "Diagnostic, not a guarantee"):
        assert sentence in page.inner_text("body")

    overview = opened(browser, demo["overview"])
    links = overview.eval_on_selector_all("a", "links => links.map(link => link.href)")
    assert links == [Path(part["report"]).resolve().as_uri() for part in demo["parts"]]
    assert [part["command"].split()[1] for part in demo["parts"]] == COMMANDS
    for part in demo["parts"]:
        assert part["answer"] in overview.inner_text("body")
        assert opened(browser, part["report"]).inner_text("h1") == part["answer"]


def test_names_stay_text_and_a_leak_shows(cli, browser, plants):
    plants["kind"] = plants["kind"].replace("fern", HOSTILE)
    plants[HOSTILE] = plants["kind"]
    plants.drop(columns="height").to_csv("plants.csv", index=False)
    assert cli("fit plants.csv --target kind --epochs 10 --out model --report fit.html --keep", HOSTILE).code == 0
    assert cli("predict model plants.csv --report predict.html").code == 0
    assert cli("bound holdout plants.csv --target kind --report holdout.html --predicted", HOSTILE).code == 0
    for name in ("predict", "holdout", "fit"):
        page = opened(browser, f"{name}.html")
        assert HOSTILE in page.inner_text("body")
    assert page.locator("#reliance td").first.inner_text() == HOSTILE


def test_a_trees_page(cli, browser):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6)).cumsum(1), columns=[HOSTILE, *"bcdef"])
    table.to_csv("table.csv", index=False)
    pd.DataFrame({"name": table.columns, "kind": [HOSTILE, "plain"] * 3}).to_csv("kinds.csv", index=False)
    found = cli("tree table.csv --annotations kinds.csv --report tree.html --json").json
    page = opened(browser, "tree.html")
    assert page.inner_text("h1") == found["answer"]
    assert [page.locator(part).count() for part in ("#tree circle", "#tree line", "#curves img")] == [6, 5, 4]
    assert page.locator("#tree circle title").first.text_content() == HOSTILE
    assert page.locator("#shakiest tr").count() > 1


def test_the_pages_of_certify_verify_and_audit(cli, browser, plants):
    plants["kind"] = plants["kind"].replace("fern", HOSTILE)
    plants.rename(columns={"height": HOSTILE}).to_csv("plants.csv", index=False)
    for family, part in (("tree", "#rules"), ("linear", "#points")):
        found = cli(f"certify plants.csv --target kind --family {family} --out model --report a.html --json").json
        page = opened(browser, "a.html")
        assert (page.inner_text("h1"), page.inner_text("#code")) == (found["answer"], found["code"])
        assert page.inner_text(part).count("<img src=x") >= 2
    assert cli("predict model plants.csv --report p.html").code == 0
    assert found["answer"] in opened(browser, "p.html").inner_text("body")
    plants[1:].to_csv("fewer.csv", index=False)
    for data, start in (("plants.csv", "Verified"), ("fewer.csv", "Not verified")):
        cli(f"verify model {data} --report v.html")
        assert opened(browser, "v.html").inner_text("h1").startswith(start)
    assert cli("audit plants.csv --target kind --learner 1nn --runs 30 --jobs 1 --report b.html").code == 0
    assert "not a guarantee" in opened(browser, "b.html").inner_text("h1")
