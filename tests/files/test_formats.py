import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import sqlite3
import sys
import threading
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from PIL import Image

from genbits import InputError, read_dataset, read_table
from genbits.errors import MissingExtraError, SizeLimit
from genbits.files import packed
from genbits.files.grid import is_table, read_grid
from genbits.tables.dates import to_days
from genbits.tables.roles import roles_of

TOWNS = pd.DataFrame(
    {
        "town": ["Zurich, Altstadt", "Leeds", "Malmo"] * 4,
        "size": [1234.5, np.nan, -3.25] * 4,
        "code": ["007", "12", "2024-01-02"] * 4,
    }
)
CSV = TOWNS.to_csv(index=False).encode()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def arrow_stream(path):
    with pa.ipc.new_stream(path, (table := pa.table(TOWNS)).schema) as stream:
        stream.write_table(table, max_chunksize=5)


def saved(content):
    return lambda path: path.write_bytes(content.encode() if isinstance(content, str) else content)


WRITERS = {
    "t.csv.gz": saved(gzip.compress(CSV)),
    "t.csv.bz2": saved(bz2.compress(CSV)),
    "t.csv.xz": saved(lzma.compress(CSV)),
    "t.zip": saved(zipped({"data/t.csv": CSV, "README.txt": "About", "__MACOSX/data/._t.csv": "x"})),
    "parquet.zip": saved(zipped({"t.parquet": TOWNS.to_parquet()})),
    "columns.json": TOWNS.to_json,
    **{f"{form}.json": saved(TOWNS.to_json(orient=form, indent=2)) for form in ("records", "split")},
    "lists.json": saved(json.dumps(TOWNS.to_dict("list"))),
    "wrapped.json": saved(json.dumps({"count": 12, "results": TOWNS.to_dict("records")})),
    "service.json": saved(json.dumps({"links": ["next"], "result": {"n": 12, "rows": TOWNS.to_dict("records")}})),
    "index.json": saved(TOWNS.to_json(orient="index")),
    "table.json": saved(TOWNS.to_json(orient="table", index=False)),
    "bytes.parquet": TOWNS.assign(town=TOWNS["town"].map(str.encode)).to_parquet,
    "utf16.json": saved(TOWNS.to_json(orient="records").encode("utf-16")),
    "t.jsonl": lambda path: TOWNS.to_json(path, orient="records", lines=True),
    "t.jsonl.gz": lambda path: TOWNS.to_json(path, orient="records", lines=True),
    "t.parquet": TOWNS.to_parquet,
    "t.feather": TOWNS.to_feather,
    "t.arrow": arrow_stream,
    "t.dta": lambda path: TOWNS.to_stata(path, write_index=False, version=118),
    "t.sav": lambda path: pyreadstat.write_sav(TOWNS, path),
    "t.xpt": lambda path: pyreadstat.write_xport(TOWNS, path),
}


def assert_towns(path):
    table = read_table(path, None, {"target": "code"})
    assert (list(table.data), table.data["town"].tolist()) == (["town", "size"], TOWNS["town"].tolist())
    np.testing.assert_array_equal(table.data["size"], TOWNS["size"])
    assert table.special["target"].tolist() == TOWNS["code"].tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_read_by_its_content_and_held_to_the_limit(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert_towns(path)
    assert_towns(path := path.rename(tmp_path / "unnamed"))
    assert len(read_grid(path, limit=SizeLimit(12, 20, 100)).cells) == 12
    with pytest.raises(InputError, match="past the limit"):
        read_grid(path, limit=SizeLimit(11, 20, 100))


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("t.xpt", "utf16.json")])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(InputError, match=r"cut short|no readable"):
        read_grid(path)


@pytest.mark.parametrize("content", [CSV, gzip.compress(CSV), TOWNS.to_parquet()], ids=["csv", "gzip", "parquet"])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_towns("-")


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"t.csv": data})])
def test_a_packed_file_is_held_to_its_unpacked_size(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(packed, "MOST_BYTES", 10_000)
    (path := tmp_path / "packed").write_bytes(pack(CSV * 100))
    with pytest.raises(InputError, match="Unpacked, the file is past the limit"):
        read_grid(path)
    path.write_bytes(pack(pack(CSV)))
    with pytest.raises(InputError, match="packed twice"):
        read_grid(path)


def test_one_of_several_tables_in_a_zip_file_must_be_named(tmp_path):
    (path := tmp_path / "two.zip").write_bytes(zipped({"train.csv": CSV, "test.csv": "a,b\n1,2\n"}))
    with pytest.raises(InputError, match=r"'train\.csv', 'test\.csv'.*sheet="):
        read_grid(path)
    assert list(read_grid(path, sheet="test.csv").cells) == ["a", "b"]


def test_json_records_stop_at_the_limit_before_the_rest_is_parsed(tmp_path):
    (path := tmp_path / "t.json").write_text("[" + '{"a": 1},' * 20 + "broken]")
    with pytest.raises(InputError, match="past the limit"):
        read_grid(path, limit=SizeLimit(10, 10, 100))


@pytest.mark.parametrize(
    "content",
    ["[[1, 2], [3, 4]]", "[1, 2]", '{"0": {"a": 1}}', '{"a": [1], "b": [1, 2]}', "[" * 10**5, "[]", ""],
    ids=range(7),
)
def test_json_that_is_no_table_is_refused(tmp_path, content):
    (path := tmp_path / "t.json").write_text(content)
    with pytest.raises(InputError, match=r"JSON|no rows"):
        read_grid(path)


@pytest.mark.parametrize("ending", ["parquet", "json"])
def test_an_unnamed_index_is_kept_unless_it_numbers_the_rows(tmp_path, ending):
    path, names = tmp_path / f"t.{ending}", [f"s{i}" for i in range(12)]
    getattr(TOWNS.set_axis(names), f"to_{ending}")(path)
    cells = read_grid(path).cells
    assert (list(cells), cells["column 1"].tolist()) == (["column 1", *TOWNS], names)
    getattr(TOWNS.iloc[[5, 0, 7]], f"to_{ending}")(path)
    assert read_grid(path).cells["town"].to_dict() == {1: "Malmo", 2: "Zurich, Altstadt", 3: "Leeds"}
    assert list(read_grid(path).cells) == list(TOWNS)


def test_a_folder_of_parquet_parts_is_one_table(tmp_path):
    for row in range(12):
        TOWNS[row : row + 1].to_parquet(tmp_path / f"part-{row}.parquet")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "_temporary").mkdir()
    TOWNS.to_parquet(tmp_path / "_temporary" / "part-0.parquet")
    assert_towns(tmp_path)
    assert read_dataset(tmp_path, "code").y.tolist() == TOWNS["code"].tolist()
    with pytest.raises(InputError, match="past the limit"):
        read_grid(tmp_path, limit=SizeLimit(11, 20, 100))
    TOWNS.assign(extra=1).to_parquet(tmp_path / "other.parquet")
    with pytest.raises(InputError, match=r"Only one of the parts.*'extra'"):
        read_grid(tmp_path)
    Image.new("L", (4, 4)).save(tmp_path / "image.png")
    assert not is_table(tmp_path)


def test_partitions_come_back_as_columns(tmp_path):
    TOWNS.to_parquet(tmp_path / "towns", partition_cols=["code", "town"])
    found = read_grid(tmp_path / "towns").cells[list(TOWNS)]
    assert sorted(found.to_csv(index=False).splitlines()) == sorted(CSV.decode().splitlines())


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_values_appear_under_their_labels(tmp_path, write):
    labels = {"vote": {1: "yes", 2: "no"}, "age": {99: "refused"}, "mass": {-1: "unknown"}}
    frame = pd.DataFrame({"vote": [1, 2, np.nan], "age": [30.0, 99, 41], "mass": [1.5, 2.5, 3.5]})
    write(frame, path := tmp_path / "survey", variable_value_labels=labels)
    assert read_grid(path).cells.fillna("").to_dict("list") == {
        "vote": ["yes", "no", ""],
        "age": ["30", "refused", "41"],
        "mass": [1.5, 2.5, 3.5],
    }


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    WRITERS["t.sav"](path := tmp_path / "t.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(MissingExtraError, match="pip install pyreadstat"):
        read_grid(path)


def database():
    connection = sqlite3.connect(":memory:")
    TOWNS.to_sql("towns", connection)
    return connection.serialize()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("t.csv", pickle.dumps(TOWNS), "pickle"),
        ("t.pkl.gz", gzip.compress(CSV), "pickle"),
        ("t.csv", database(), "SQLite"),
        ("t.csv", b"\x89HDF\r\n\x1a\n", "HDF5"),
        ("t.csv", gzip.compress(b"X\n\0\0\0\x03"), "RDS"),
        ("t.csv", b"%PDF-1.7\n", "PDF"),
        ("t.xls", TOWNS.to_html().encode(), "HTML"),
        ("t.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word"),
        ("t.tar.gz", gzip.compress(CSV), "tar archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"This is .*{kind}"):
        read_grid(tmp_path / name)


def test_an_image_of_several_pages_is_refused(tmp_path):
    for label in "ab":
        (tmp_path / label).mkdir()
        Image.new("L", (8, 8)).save(tmp_path / label / "one.tif")
    assert len(read_dataset(tmp_path).x) == 2
    Image.new("L", (8, 8)).save(tmp_path / "b" / "stack.tif", save_all=True, append_images=[Image.new("L", (8, 8))])
    with pytest.raises(InputError, match=r"stack\.tif.*several pages"):
        read_dataset(tmp_path)


def test_json_with_an_entry_for_each_named_row_is_not_read_on_its_side(tmp_path):
    path = tmp_path / "rows.json"
    path.write_text('{"ann": {"age": 31, "town": "Leeds"}, "bob": {"age": 4, "town": "Rye"}}')
    assert read_grid(path).cells.to_dict("list") == {
        "column 1": ["ann", "bob"],
        "age": [31, 4],
        "town": ["Leeds", "Rye"],
    }


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no such pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_bytes, args=[CSV], daemon=True).start()
    assert_towns(path)


@pytest.mark.parametrize(("name", "hour"), [("seen", 0), ("date", 7)])
def test_milliseconds_in_json_are_dates(tmp_path, name, hour):
    days = np.array([9_000, 19_753, 20_000])
    (path := tmp_path / "t.json").write_text(json.dumps({name: (3_600_000 * (24 * days + hour)).tolist()}))
    data = read_table(path).data
    assert roles_of(data) == {name: "date"}
    np.testing.assert_allclose(to_days(data[name], None), days + hour / 24, rtol=1e-12)
