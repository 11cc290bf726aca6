"""Sparse matrices in files: AnnData's .h5ad, Matrix Market's .mtx, and the folders that 10x Genomics writes."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from genbits.errors import InputError, refusing, require_bytes
from genbits.files.arrays import MOST_BYTES, require_sparse_size
from genbits.files.tables import naming
from genbits.tables.options import TableOptions
from genbits.tables.table import Table
from genbits.tables.wide import Annotated, split_off


def is_matrix_file(path: Path, annotated: bool) -> bool:
    if annotated and (path.suffix.lower() == ".h5ad" or any(path.glob("*matrix.mtx*"))):
        return True
    return path.name.lower().endswith((".mtx", ".mtx.gz"))


def read_matrix(path: Path, options: TableOptions, special: dict[str, str]) -> Table:
    """`special` maps a role to its column of `obs`."""
    with naming(path):
        if options not in (TableOptions(), TableOptions(transpose=True)):
            raise InputError("Of the options for a table's columns, a matrix takes only --transpose. Leave them out.")
        path.stat()  # A missing file gets the usual message.
        with refusing((ValueError, KeyError, TypeError, EOFError, OSError), "Cannot read the matrix"):
            cells = _ten_x(path) if path.is_dir() else _h5ad(path) if path.suffix.lower() == ".h5ad" else _mtx(path)
        table = Table(_turned(cells) if options.transpose else cells)
        return replace(table, special={role: split_off(table, name, role)[1] for role, name in special.items()})


def h5ad_bytes(annotated: Any) -> bytes:
    for frame in (annotated.obs, annotated.var, *([annotated.raw.var] if annotated.raw else [])):
        annotated.strings_to_categoricals(frame)
        _hold_text_as_objects(frame)
    with tempfile.TemporaryDirectory() as folder:
        annotated.write_h5ad(path := Path(folder, "out.h5ad"))
        return path.read_bytes()


def _hold_text_as_objects(frame: pd.DataFrame) -> None:
    """Some releases of anndata accept pandas 3, but cannot write its type for text."""
    frame.index = frame.index.astype(object)
    for name, column in frame.items():
        if isinstance(column.dtype, pd.StringDtype):
            frame[name] = pd.Series(column, dtype=object)
        elif isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.inferred_type == "string":
            frame[name] = column.cat.rename_categories(column.cat.categories.astype(object))


def _h5ad(path: Path) -> Any:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError("An .h5ad file needs anndata. Install it with: pip install 'genbits[anndata]'") from None
    with h5py.File(path) as file:
        parts: list[Any] = []
        file.visititems(lambda _, part: parts.append(part))
        size = sum(part.nbytes for part in parts if isinstance(part, h5py.Dataset))
        require_bytes(size, MOST_BYTES, "Unpacked, the file")
        if isinstance(matrix := file.get("X"), h5py.Dataset):
            require_sparse_size(matrix.shape, math.prod(matrix.shape))
        elif matrix is not None:
            require_sparse_size(matrix.attrs.get("shape", [0]), len(matrix["data"]))
    return anndata.read_h5ad(path)


def _mtx(path: Path) -> Any:
    from scipy import io  # It loads the readers of five other formats too.

    rows, columns, filled, *_ = io.mminfo(path)
    require_sparse_size((rows, columns), filled)
    return sparse.coo_array(io.mmread(path))


def _ten_x(folder: Path) -> Annotated:
    """Its matrix has a row a feature. Beside genes, those may be antibodies and the like, which are left out."""
    counts = _mtx(_only(folder, "*matrix.mtx*")).T.tocsr()
    cells, features = (
        pd.read_csv(_only(folder, *patterns), sep="\t", header=None, dtype=str, keep_default_na=False)
        for patterns in (["*barcodes.tsv*"], ["*features.tsv*", "*genes.tsv*"])
    )
    if counts.shape != (len(cells), len(features)):
        raise InputError("The matrix does not have one column a barcode and one row a feature. Copy the folder again.")
    if 2 in features and 0 < (genes := features[2] == "Gene Expression").sum() < len(features):
        counts, features = counts[:, genes.to_numpy()], features[genes]
    return Annotated(counts, pd.DataFrame(index=pd.Index(cells[0])), pd.Index(features.iloc[:, :2].iloc[:, -1]))


def _only(folder: Path, *patterns: str) -> Path:
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    if len(found) != 1:
        raise InputError(f"A 10x folder has one file {patterns[0]}, and this has {len(found)}. Keep one sample in it.")
    return found[0]


def _turned(cells: Any) -> Any:
    if isinstance(cells, Annotated):
        return Annotated(cells.X.T, pd.DataFrame(index=cells.var_names), cells.obs.index)
    return cells.T
