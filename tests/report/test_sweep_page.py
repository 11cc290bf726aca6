import pytest
from browsing import HOSTILE, opened


@pytest.mark.parametrize(
    ("options", "chosen", "settings", "figures"),
    [
        ("--priors none,mixture --betas 0.01,0.1 --seeds 2", 2, 3, 10),
        ("--priors vib --betas 1e38 --seeds 1", 0, 0, 0),
    ],
)
def test_the_page_has_the_answer_the_tables_and_the_figures(cli, browser, plants, options, chosen, settings, figures):
    plants.rename(columns={"soil": HOSTILE}).to_csv("plants.csv", index=False)
    line = f"sweep plants.csv --target kind --epochs 3 --regularisation medium --jobs 1 {options}"
    fields = cli(f"{line} --report page.html --json").json
    page = opened(browser, "page.html")
    assert page.inner_text("h1") == fields["answer"]
    assert [page.locator(part).count() for part in ("#chosen .dot", "#settings .dot", "img")] == [
        chosen,
        settings,
        figures,
    ]
    assert HOSTILE in page.inner_text("#roles")
