import csv
import io
from datetime import timedelta

import chardet
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genbits import InputError, TableOptions, read_table
from genbits.errors import SizeLimit
from genbits.files import delimited
from genbits.files.grid import read_grid
from genbits.tables.cells import to_numbers

RNG = np.random.default_rng(0)
SHOPS = pd.DataFrame(RNG.normal([30, 3000, 6, 0], [5, 500, 1, 2], (30, 4)).round(2) + 0.001).round(3)
SHOPS = SHOPS.set_axis(["length", "mass", "width", "depth"], axis=1).set_axis(
    pd.Index([f"Shop {i}" for i in range(30)], name="name")
)


@pytest.fixture
def read(tmp_path):
    def written(content, **options):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_grid(tmp_path / "table.csv", **options)

    return written


def rows(grid):
    return grid.cells.to_numpy(object).tolist()


def test_a_first_row_that_cannot_be_names_is_data(read):
    grid = read(SHOPS.to_csv(header=False))
    assert rows(grid) == rows(read(SHOPS.to_csv()))
    assert list(grid.cells) == [f"column {j}" for j in range(1, 6)]
    assert "no header" in grid.notes[0]
    assert len(read("Shops\n" + SHOPS.to_csv(header=False)).cells) == 30


@pytest.mark.parametrize(
    "content",
    [
        SHOPS.astype(int).to_csv(header=False, index=False),
        "5.1,3.5,0.2,setosa\n4.9,3.0,0.4,setosa\n6.3,3.3,2.5,virginica\n",
        "red,round\ngreen,long\nred,long\ngreen,round\n",
        "2024-01-05,Ann\n2024-01-06,Bob\n2024-01-09,Cy\n",
    ],
    ids=["whole numbers", "numbers in order", "words that recur", "dates"],
)
def test_a_first_row_that_could_be_names_needs_a_choice(tmp_path, content):
    (path := tmp_path / "table.csv").write_text(content)
    with pytest.raises(InputError, match=r"header=True.* or .*header=False"):
        read_table(path)
    lengths = [len(read_table(path, TableOptions(header=header)).data) for header in (False, True)]
    assert lengths == [content.count("\n"), content.count("\n") - 1]


@pytest.mark.parametrize(
    "names", ["0,1,2", "1990,2000,2015", "400,450,500", "0.1,0.2,x", ",2,1", "2024-01,2024-02,2024-03"]
)
def test_numbers_that_are_plainly_names(read, names):
    assert len(read(f"{names}\n1,2,3\n2,1,4\n3,3,1\n").cells) == 3


def test_without_a_header_a_first_row_with_gaps_is_kept(read):
    assert rows(read("a,,,1\nb,2,3,4\nc,5,6,7\n", header=False))[0] == ["a", "", "", "1"]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("lower", "level_names", "names"),
    [
        (["length", "mass", "width", "depth"], None, ["length", "mass", "width", "depth"]),
        (["A", "B", "C", "D"], ["Price", "Ticker"], ["A", "B", "C", "D"]),
        (["mean", "sd", "mean", "sd"], None, ["size mean", "size sd", "shape mean", "shape sd"]),
    ],
)
def test_a_header_of_two_levels(tmp_path, read, ending, lower, level_names, names):
    levels = pd.MultiIndex.from_arrays([["size", "size", "shape", "shape"], lower], names=level_names)
    frame, path = SHOPS.set_axis(levels, axis=1), tmp_path / f"levels.{ending}"
    (frame.to_csv if ending == "csv" else frame.to_excel)(path)
    grid = read_grid(path)
    assert (list(grid.cells), rows(grid)) == (["name", *names], rows(read(SHOPS.to_csv())))


@pytest.mark.parametrize("columns", [list(SHOPS), ["mass"]])
def test_a_surveys_questions_are_no_answers(read, columns):
    header, *answers = SHOPS[columns].to_csv().splitlines()
    questions = ",".join(f"What is its {name}?" for name in header.split(","))
    marks = ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(len(columns) + 1))
    pd.testing.assert_frame_equal(
        read("\n".join([header, questions, marks, *answers])).cells.reset_index(drop=True),
        read("\n".join([header, *answers])).cells.reset_index(drop=True),
    )


def test_a_row_with_only_a_name_is_data_under_units(read):
    grid = read("name,a,b\n,mm,kg\nfirst,,\nsecond,1,2\nthird,3,4\nfourth,5,6\n")
    assert grid.cells["name"].tolist() == ["first", "second", "third", "fourth"]


def test_a_workbooks_durations_become_numbers(tmp_path):
    seconds, book = [59.5, 3_600, 86_400, 200_000], openpyxl.Workbook()
    for row in [("runner", "time"), *((f"r{time}", timedelta(seconds=time)) for time in seconds)]:
        book.active.append(row)
    book.save(tmp_path / "times.xlsx")
    assert to_numbers(read_grid(tmp_path / "times.xlsx").cells["time"]).tolist() == seconds


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.text('ab,;" \né', max_size=6)] * 2), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_cells_come_back_as_they_were_written(tmp_path_factory, cells, separator):
    body = [[f"row {i}", f"x{left}", right] for i, (left, right) in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([["name", "left", "right"], *body])
    (path := tmp_path_factory.getbasetemp() / "written.csv").write_bytes(text.getvalue().encode())
    grid = read_grid(path)
    assert (rows(grid), grid.separator) == (body, separator)
    assert grid.cells.index.tolist() == list(range(2, len(body) + 2))


@pytest.mark.parametrize("width", [3, 300])
def test_rows_keep_their_numbers_across_blocks(read, monkeypatch, width):
    monkeypatch.setattr(delimited, "_LONGEST_ROW", 1000)
    lines = ["Title", "", ",".join(f"c{j}" for j in range(width))]
    lines += [",".join([f'"row\n{number}"', *["1"] * (width - 1)]) for number in range(4, 1500)]
    assert read("\n".join(lines[2:])).cells["c0"].to_dict() == {n - 2: f"row\n{n}" for n in range(4, 1500)}
    lines[700], lines[900] = "", lines[900] + ",,"
    cells = read("\n".join([*lines, "", "Source: made up"])).cells
    assert cells["c0"].tolist() == [f"row\n{number}" for number in cells.index]
    assert len(cells) == 1495
    lines[1200] += ",7"
    with pytest.raises(InputError, match=f"Row 1201 has {width + 1} cells"):
        read("\n".join(lines))


@pytest.mark.parametrize("length", [2, 100_000])
@pytest.mark.parametrize("opened", ['2,"y', '"2,y', '2, "y'])
def test_an_open_quote_is_named_however_much_it_swallows(read, opened, length):
    with pytest.raises(InputError, match="Row 3 opens a quotation mark"):
        read(f"a,b\n1,x\n{opened}\n" + f"3,{'z' * 100}\n" * length)


def test_padding_is_no_part_of_a_cell(read):
    assert rows(read('a, b\n1, "x, y"\n2, z\n')) == [["1", "x, y"], ["2", "z"]]
    assert rows(read("a    b\n1.5  20\n10.5 3\n")) == [["1.5", "20"], ["10.5", "3"]]


def test_blank_lines_are_no_rows_even_of_a_sparse_table(read):
    assert rows(read("a,b,c\n\nx,,\n\n,,\n\n,x,\n\n")) == [["x", "", ""], ["", "", ""], ["", "x", ""]]


def test_one_column_of_prose_is_not_split(read):
    prose = ["good film; very good", "so so", "a | b", "John Smith", "in 2 3 parts"]
    assert read("\n".join(["text", *prose])).cells["text"].tolist() == prose


def test_the_separator_can_be_named(read):
    assert rows(read("a:b\n1,5:x\n2,5:y\n", separator=":")) == [["1,5", "x"], ["2,5", "y"]]
    assert rows(read("a b\nu v\n", separator="space")) == [["u", "v"]]
    with pytest.raises(InputError, match="separator="):
        read("a,b\n1,2\n", separator="ab")


def test_the_row_limit_comes_before_any_fault_further_down(read):
    limit = SizeLimit(rows=300, columns=10, cells=10_000)
    assert len(read("Title\n\na,b\n" + '1,"x\ny"\n' * 300, limit=limit).cells) == 300
    with pytest.raises(InputError, match="past the limit"):
        read("a,b\n" + "1,x\n" * 301 + '2,"open', limit=limit)


def newer(*case):
    return pytest.param(*case, marks=pytest.mark.skipif(chardet.__version__ < "7", reason="needs chardet 7"))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "España São Größe"),
        ("cp1252", "Zürich Malmö Genève Århus"),
        ("cp1252", "Sudán Salomón Benín República"),
        newer("cp1250", "Łódź Gdańsk"),
        ("cp1251", "Москва Казань"),
        ("cp932", "東京 大阪 さいたま"),
        newer("cp850", "Größe Müller"),
        newer("mac-roman", "Café Größe"),
    ],
)
def test_a_column_of_words_shows_the_code_page(read, encoding, words):
    frame = SHOPS.assign(town=(words.split() * 30)[:30]).reset_index(drop=True)
    grid = read(frame.to_csv(index=False).encode(encoding))
    assert grid.cells["town"].tolist() == frame["town"].tolist()
    assert f"{words.split()[0]!r} is misspelled" in grid.notes[0]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1252", "España São Größe"), ("cp1252", "µg °C m² £5"), newer("cp1250", "Łódź Gdańsk"), ("cp1251", "да нет")],
)
def test_a_few_words_among_many_numbers_show_the_code_page(read, encoding, words):
    towns = [*words.split(), *["plain"] * 30][:30]
    assert read(SHOPS.assign(town=towns).to_csv().encode(encoding)).cells["town"].tolist() == towns


@pytest.mark.parametrize("word", ["España", "naïve"])
def test_one_accent_may_be_misread_but_the_note_shows_it(read, word):
    content = SHOPS.assign(town=[word, *["plain"] * 29]).to_csv().encode("cp1252")
    guessed, named = read(content), read(content, encoding="cp1252")
    assert f"{guessed.cells['town'].iloc[0]!r} is misspelled, name another with --encoding" in guessed.notes[0]
    assert (named.cells["town"].iloc[0], named.notes) == (word, ())


@pytest.mark.parametrize("word", ["é", "£5", "20°C", "да", "東"])
def test_one_word_in_utf8_is_never_taken_for_a_code_page(read, word):
    grid = read(SHOPS.assign(town=[word, *["plain"] * 29]).to_csv().encode())
    assert (grid.cells["town"].iloc[0], grid.notes) == (word, ())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings_need_no_note(read, encoding):
    grid = read(SHOPS.to_csv().encode(encoding))
    assert (rows(grid), grid.notes) == (rows(read(SHOPS.to_csv())), ())


def test_the_encoding_can_be_named(read):
    assert rows(read("a,b\n1,да\n".encode("cp866"), encoding="cp866")) == [["1", "да"]]
    with pytest.raises(InputError, match="not text in the encoding utf-8"):
        read("a,b\n1,да\n".encode("cp866"), encoding="utf-8")
