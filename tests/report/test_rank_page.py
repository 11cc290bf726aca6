import numpy as np
import pandas as pd
from browsing import HOSTILE, opened


def test_a_leaderboards_page(cli, browser):
    rng, names = np.random.default_rng(0), np.array([HOSTILE, *(f"team {number}" for number in range(69))])
    for path in ("a.csv", "b.csv"):
        left, right = rng.integers(70, size=(2, 5000))
        strength = np.linspace(0, -5, 70) + 3 * (names == HOSTILE)
        winner = np.where(strength[left] - strength[right] + rng.logistic(size=5000) > 0, "left", "right")
        rows = [*zip(names[left], names[right], winner, strict=True), ("island", "isle", "left")]
        pd.DataFrame(rows, columns=["left", "right", "winner"]).to_csv(path, index=False)
    found = cli("rank a.csv b.csv --report rank.html --json").json
    page = opened(browser, "rank.html")
    assert (page.inner_text("h1"), page.inner_text("#scope")) == (found["answer"], found["scope"])
    assert page.locator("#leaderboard td.words").first.inner_text() == HOSTILE
    parts = ("#leaderboard .track", "#leaderboard h3", "#leaderboard .provisional", "#matrix tr", "#curve img")
    assert [page.locator(part).count() for part in parts] == [72, 2, 2, 41, 1]
    assert page.locator("#matrix tr").nth(1).locator("td").last.inner_text() == "99"
    assert page.locator("#apart tr").count() == 11
    assert page.locator("#roles td").all_inner_texts() == ["left", "left", "right", "right", "winner", "winner"]
