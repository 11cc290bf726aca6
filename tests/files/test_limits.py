"""Small files that declare, or unpack to, more than a limit are refused before that is loaded."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from genbits import InputError, TableOptions, read_dataset, read_table
from genbits.files import arrays, columnar, images, packed
from genbits.files.matrices import read_matrix


@pytest.mark.parametrize("sizes", ["2000000000 3 1", "9000 90000 800000000"])
def test_a_matrix_market_file(tmp_path, sizes):
    text = f"%%MatrixMarket matrix coordinate real general\n{sizes}\n1 1 1\n"
    (path := tmp_path / "m.mtx.gz").write_bytes(gzip.compress(text.encode()))
    with pytest.raises(InputError, match="past the limit"):
        read_matrix(path, TableOptions(), {})


@pytest.mark.parametrize(("name", "shape"), [("X", (10**5, 10**4)), ("layers/raw", (10**6, 10**5))])
def test_an_h5ad_file(tmp_path, name, shape):
    pytest.importorskip("anndata")
    with pytest.importorskip("h5py").File(path := tmp_path / "cells.h5ad", "w") as file:
        file.create_dataset(name, shape, "f4", chunks=True)
    with pytest.raises(InputError, match="past the limit"):
        read_matrix(path, TableOptions(), {})


def test_a_sparse_matrix_is_read_unless_it_is_too_large_or_damaged(tmp_path):
    sparse.save_npz(path := tmp_path / "m.npz", matrix := sparse.csr_array(np.triu(np.ones((3, 4)))))
    np.testing.assert_array_equal(arrays.read_array(path).toarray(), matrix.toarray())
    np.savez(path, **dict(np.load(path)) | {"indices": matrix.indices + 99})
    with pytest.raises(InputError, match="Cannot read the sparse matrix"):
        arrays.read_array(path)
    sparse.save_npz(path, sparse.coo_array(([1.0], ([0], [0])), shape=(10**10, 5)))
    with pytest.raises(InputError, match="past the limit"):
        arrays.read_array(path)


def test_a_workbook_that_unpacks_to_too_much(tmp_path, monkeypatch):
    pd.DataFrame(np.zeros((300, 3))).to_excel(path := tmp_path / "book.xlsx")
    monkeypatch.setattr(packed, "MOST_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="Unpacked, the file is past the limit"):
        read_table(path)


def test_a_workbook_with_a_stray_cell_far_away(tmp_path):
    pd.DataFrame({"a": [1, 2]}).to_excel(tmp_path / "near.xlsx", index=False)
    with zipfile.ZipFile(tmp_path / "near.xlsx") as near, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as far:
        for name in near.namelist():
            far.writestr(name, near.read(name).replace(b'r="A3"', b'r="XFD1000000"'))
    with pytest.raises(InputError, match="past the limit of 100 million cells"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_columns_that_unpack_to_too_much(tmp_path, monkeypatch, ending):
    getattr(pd.DataFrame({"a": np.zeros(10**5)}), f"to_{ending}")(path := tmp_path / f"t.{ending}")
    monkeypatch.setattr(columnar, "MOST_UNPACKED_BYTES", 10**5)
    with pytest.raises(InputError, match="past the limit"):
        read_table(path)


def test_a_folder_of_images_is_refused_before_any_is_opened(tmp_path, monkeypatch):
    for label in "ab":
        (tmp_path / label).mkdir()
        (tmp_path / label / "one.png").touch()
    monkeypatch.setattr(images, "MOST_BYTES", 5000)
    with pytest.raises(InputError, match="past the limit"):
        read_dataset(tmp_path)


def test_train_and_test_are_no_classes(tmp_path):
    for part in ("train", "test"):
        (tmp_path / part).mkdir()
        Image.new("L", (8, 8)).save(tmp_path / part / "one.png")
    with pytest.raises(InputError, match="'train' has no classes"):
        read_dataset(tmp_path)
    (tmp_path / "test").rename(tmp_path / "tram")
    assert read_dataset(tmp_path).y.tolist() == ["train", "tram"]
