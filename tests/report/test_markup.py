"""Sentences as HTML, and tables whose names are long."""

import pytest
from browsing import opened

from genbits.report.markup import headline, prose
from genbits.wording import shortened


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("--family readable saves it.", "<code>--family readable</code> saves it."),
        ("Pass --tries 4, or --drop it.", "Pass <code>--tries 4</code>, or <code>--drop</code> it."),
        ("The column '<b> --drop' is text.", "The column &#39;&lt;b&gt; --drop&#39; is text."),
    ],
)
def test_flags_are_code_and_names_stay_text(text, html):
    assert prose(text) == html


def test_a_headline_ends_with_its_first_sentence_and_not_within_a_name():
    assert headline("'St. Kitts' has 4.7%. Or not.") == "<h1><b>&#39;St. Kitts&#39; has 4.7%.</b> Or not.</h1>"


def test_long_names_that_differ_at_the_end_still_differ_when_shortened():
    assert len({shortened(f"{'a long name ' * 9}{number}", 24) for number in range(100)}) == 100


def test_long_names_leave_the_bounds_in_view_on_a_phone(browser, cli, plants):
    plants.assign(kind="Acute_lymphoblastic_leukaemia_with_" * 2 + plants["kind"]).assign(
        guess=lambda rows: rows["kind"]
    ).to_csv("rows.csv", index=False)
    assert cli("bound holdout rows.csv --target kind --predicted guess --report page.html").code == 0
    page = opened(browser, "page.html")
    for table in ("#classes", "#confusion"):
        assert page.locator(table).bounding_box()["width"] < page.viewport_size["width"]
