"""What people and programs put above, beside and below a table is no part of it."""

import io
import zipfile
from functools import partial
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

import genbits
from genbits import read_table
from genbits.files.instances import read_instances
from genbits.tables.graphs.edge_lists import from_edges
from genbits.tasks.cluster.algorithms import label_codes

RNG = np.random.default_rng(0)
BIRDS = pd.DataFrame(
    {
        "name": [f"bird {i}" for i in range(20)],
        "length": RNG.normal(40, 4, 20).round(1),
        "mass": RNG.integers(3000, 5000, 20).astype(float),
        "wing": RNG.normal(19, 2, 20).round(2),
        "tail": RNG.normal(9, 1, 20).round(2),
        "kind": ["tern", "gull"] * 10,
    }
)
HEADER, *ROWS = BIRDS.to_csv(index=False).splitlines()
NUMBERS = BIRDS.iloc[:, 1:5]


def read(tmp_path, *lines):
    (tmp_path / "birds.csv").write_text("\n".join(lines))
    return read_table(tmp_path / "birds.csv")


def below(label, values):
    return ",".join([label, *(f"{value:.2f}" for value in values), ""])


FORMS = {
    "statistics": [
        *(HEADER, *ROWS, ",,,,,", below("Mean", NUMBERS.mean()), below("S.D.", NUMBERS.std())),
        *(below("Min", NUMBERS.min()), below("Max", NUMBERS.max())),
    ],
    "sums with no label": [HEADER, *ROWS, below("", NUMBERS.sum())],
    "a source with no gap": [HEADER, *ROWS, "Source: our own count,,,,,"],
    "remarks to the right": [HEADER + ",,,", ROWS[0] + ",,heaviest,4980", *(row + ",,," for row in ROWS[1:])],
    "merged over rows and columns": ["name,Body,,Limbs,,kind", ",length,mass,wing,tail,", *ROWS],
    "an index under groups": [",Body,,Limbs,,", ",length,mass,wing,tail,kind", "name,,,,,", *ROWS],
}


@pytest.mark.parametrize("form", FORMS)
def test_only_the_table_is_read_and_a_note_says_so(tmp_path, form):
    table = read(tmp_path, *FORMS[form])
    assert table.data.to_dict("list") == BIRDS.to_dict("list")
    assert table.notes


@pytest.mark.parametrize(
    "last", [below("SD", NUMBERS.mean()), below("Max", NUMBERS.max()), below("", 2 * NUMBERS.sum()), "New bird,,,,,"]
)
def test_a_last_row_that_sums_nothing_up_is_data(tmp_path, last):
    assert len(read(tmp_path, HEADER, *ROWS, last).data) == 21


def test_names_that_recur_take_their_groups(tmp_path):
    table = read(tmp_path, "name,Body,,Limbs,,kind", ",left,right,left,right,", *ROWS)
    assert list(table.data) == ["name", "Body left", "Body right", "Limbs left", "Limbs right", "kind"]


def test_one_column_beside_an_unnamed_index(tmp_path):
    assert read(tmp_path, BIRDS["mass"].to_csv()).data["mass"].tolist() == BIRDS["mass"].tolist()
    assert list(read(tmp_path, ",Birds", BIRDS[["name", "mass"]].to_csv(index=False)).data) == ["name", "mass"]


def test_a_space_in_every_line_does_not_outrank_semicolons(tmp_path):
    lines = ["Weather log", "Local time;rain", *(f"2024-01-0{day} 10:00;{day}" for day in range(1, 9))]
    assert list(read(tmp_path, *lines).data) == ["Local time", "rain"]


def test_two_columns_from_savetxt(tmp_path):
    np.savetxt(text := io.StringIO(), points := RNG.normal(size=(9, 2)))
    np.testing.assert_array_equal(read(tmp_path, text.getvalue()).data, points)


def test_quotation_marks_as_r_escapes_them(tmp_path):
    table = read(tmp_path, '"town","n"', r'"The \"Big\", one",1', '"Rye",2')
    assert table.data["town"].tolist() == ['The "Big", one', "Rye"]
    assert read(tmp_path, '"path","n"', r'"C:\",1', '"D:",2').data["path"].tolist() == ["C:\\", "D:"]


def test_a_leaderboard_in_markdown(tmp_path):
    lines = ["| Model | Accuracy | se |", "|:--|--:|--:|", "| Ann | 71.5 | 0.5 |", "| Bob | **80.1** | 0.5 |"]
    result = genbits.rank(read(tmp_path, *lines, "| Cy | 75.0* | 0.5 |"), capacity=False)
    assert [item["name"] for item in result.to_dict()["items"]] == ["Bob", "Cy", "Ann"]


def test_a_sheet_that_describes_the_data_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"column": BIRDS.columns, "meaning": "as it says"}).to_excel(book, sheet_name="Read me")
        BIRDS.to_excel(book, sheet_name="2024", index=False)
    assert read_table(tmp_path / "book.xlsx").data.to_dict("list") == BIRDS.to_dict("list")


@pytest.mark.parametrize(("cell", "noted"), [("=1+2", True), (3, False)])
def test_formulas_that_were_never_calculated_get_a_note(tmp_path, cell, noted):
    book = openpyxl.Workbook()
    for row in [("a", "b"), (1, cell), (2, 5)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert ("never calculated" in "".join(read_table(tmp_path / "book.xlsx").notes)) == noted


def test_merged_cells_in_opendocument(tmp_path):
    def cell(text, rows=1):
        kind = f'office:value-type="string" table:number-rows-spanned="{rows}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    rows = [cell("n") + cell("kind"), cell(1) + cell("tern", 2), cell(2) + "<table:covered-table-cell/>", cell(3)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    prefixes = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in prefixes)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        book.writestr("content.xml", f'<table:table {spaces} table:name="Data">{body}</table:table>')
    assert read_table(tmp_path / "book.ods").data["kind"].tolist() == ["tern", "tern", ""]


def test_subgroups_are_one_however_they_are_typed():
    rows = pd.DataFrame({"y": [0, 1] * 10, "guess": [0, 1, 1, 1] * 5, "site": ["Rome"] * 9 + ["ROME"] + ["Rye"] * 10})
    measures = genbits.evaluate("y", "guess", data=rows, by="site").to_dict()["measures"]
    assert {measure["subgroup"] for measure in measures} == {None, "Rome", "Rye"}


def test_a_certificate_holds_once_a_spreadsheet_has_respelled_the_dates():
    rng, kind = np.random.default_rng(0), np.arange(90) % 3
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=90), "D")
    rows = pd.DataFrame(2 * np.eye(3).repeat(3, 1)[kind] + rng.normal(size=(90, 9))).add_prefix("x")
    certified = genbits.certify(rows.assign(seen=days.strftime("%Y-%m-%d")), kind)
    assert any(column.date for column in certified.model.derived.columns)
    assert genbits.verify(certified, rows.assign(seen=days.strftime("%d/%m/%Y")), kind).holds


def test_a_square_of_wins_beside_its_totals():
    wins = pd.DataFrame([[0, 2, 1], [9, 0, 3], [12, 8, 0]], columns=["Ann", "Bob", "Cy"])
    table = wins.assign(Total=wins.sum(axis=1), player=wins.columns)
    items = genbits.rank(table, input="comparisons", capacity=False).to_dict()["items"]
    assert [item["name"] for item in items] == ["Cy", "Bob", "Ann"]


def test_clusters_are_one_however_they_are_typed():
    names, codes = label_codes(["Gull", "GULL ", "Gull", "Tern.", "Tern", "Tern", "", -1])
    assert (names, codes.tolist()) == (["Gull", "Tern"], [0, 0, 0, 1, 1, 1, -1, -1])


def test_lists_in_cells_are_named_or_passed_over():
    rows = BIRDS.assign(guess=["tern", "gull", "gull", "gull"] * 5, tokens=[["a", "b"]] * 20)
    assert genbits.evaluate("kind", "guess", data=rows).to_dict()["holdout_errors"] == 5
    model = genbits.certify(NUMBERS, BIRDS["kind"], family="tree")
    for task in (genbits.GuaranteedClassifier(learner="linear").fit, partial(genbits.verify, model)):
        with pytest.raises(genbits.InputError, match="'tokens' has lists or records"):
            task(NUMBERS.assign(tokens=rows["tokens"]), BIRDS["kind"])


@pytest.mark.parametrize("form", ["{} {}", "n{} n{}", "n{} n{} 1.5"])
def test_the_first_edge_of_a_bare_list_is_never_lost(tmp_path, form):
    (path := tmp_path / "edges.txt").write_text("\n".join(form.format(*ends) for ends in combinations(range(4), 2)))

    def edges(header):
        return from_edges(read_table(path, genbits.TableOptions(header=header)), unweighted=True)[0].values

    with pytest.raises(genbits.InputError, match="header=False"):
        edges(None)
    assert len(edges(False)) == 6


def test_json_columns_of_which_one_holds_records(tmp_path):
    (tmp_path / "t.json").write_text('{"y": [1, 2], "about": [{"a": 3}, {"a": 4}]}')
    assert list(read_table(tmp_path / "t.json").data) == ["y", "about"]


def test_a_missing_group_is_named_by_the_files_own_row(tmp_path):
    read(tmp_path, "Our birds", HEADER, *ROWS[:3], ROWS[3].removesuffix("gull"), *ROWS[4:])
    with pytest.raises(genbits.InputError, match="'kind', row 6, '' names no group"):
        read_instances([tmp_path / "birds.csv"], genbits.TableOptions(), "kind", None)
