"""Labels that tell nothing, classes of one row and training rows given twice, on each command that learns or scores."""

from pathlib import Path

import numpy as np
import pytest
from commands import COMMANDS, tables

ROWS = tables(str)["rows.csv"]


@pytest.mark.parametrize("name", ["fit", "certify", "bound"])
def test_text_and_page_say_when_guessing_is_as_good(cli, name):
    kinds = np.random.default_rng(0).choice(["fern", "moss"], 60, p=[0.8, 0.2])
    ROWS.assign(kind=kinds, guess="fern").to_csv("rows.csv", index=False)
    said = cli(f"{COMMANDS[name].line} --report page.html").out
    for text in (said, Path("page.html").read_text()):
        assert "The model is no better than always guessing" in text


@pytest.mark.parametrize("name", ["fit", "sweep", "certify", "audit", "bound"])
def test_a_class_with_one_row_works(cli, name):
    ROWS.assign(kind=["orchid", *ROWS["kind"][1:]]).to_csv("rows.csv", index=False)
    assert cli(f"{COMMANDS[name].line} --json").json["answer"]


@pytest.mark.parametrize("name", ["fit", "sweep", "certify"])
def test_training_rows_are_refused_as_test_rows_with_their_count(cli, name):
    ROWS.to_csv("rows.csv", index=False)
    ROWS[:40].to_csv("test.csv", index=False)
    cli(f"{COMMANDS[name].line} --test test.csv").assert_refused("Of 40 test rows, 40 also")
