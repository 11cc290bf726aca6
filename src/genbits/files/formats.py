"""The formats that are known, by their first bytes and by how their names end."""

import re
from dataclasses import dataclass

from genbits.errors import InputError
from genbits.files import endings


@dataclass(frozen=True)
class Format:
    """`start` is a pattern for the first bytes. A format with a `remedy` is refused."""

    name: str
    endings: str
    start: bytes = rb"(?!)"
    remedy: str = ""


_SAVE = "Save the table as CSV or Parquet."
_GAP = rb"[\0\s\xef\xbb\xbf\xfe\xff]*"  # Spaces, and the padding and marks of Unicode's encodings.
TEXT = Format("text", ".csv .tsv .txt")
FORMATS = (
    Format("gzip", "", rb"\x1f\x8b"),
    Format("bzip2", "", rb"BZh\d(1AY&SY|\x17)"),
    Format("xz", "", rb"\xfd7zXZ"),
    Format("zip", "", rb"PK(\x03\x04|\x05\x06)"),
    Format("workbook", "", rb"\xd0\xcf\x11\xe0"),
    Format("Parquet", ".parquet .pq", rb"PAR1\x15"),
    Format("Feather", ".feather .arrow .arrows .ipc", rb"ARROW1\0|\xff{4}"),
    Format("Stata", ".dta", rb"<stata_dta>"),
    Format("SPSS", ".sav .zsav", rb"\$FL[23]@"),
    Format("SAS", ".sas7bdat", rb"\0{12}\xc2\xea\x81\x60"),
    Format("SAS transport", ".xpt", rb"HEADER RECORD\*{7}LIB"),
    Format(
        "JSON",
        ".json .jsonl .ndjson",
        _GAP + rb"(\[" + _GAP + rb")?(\{" + _GAP + rb'"[^"\n]*"' + _GAP + rb":|\[" + _GAP + rb"\[)",
    ),
    Format("PrefLib", ".soc .soi .toc .toi", rb"(#[^\n]*\n)*# DATA TYPE: [st]o[ci]"),
    Format("an image", " ".join(endings.IMAGES), rb"\x89PNG|\xff\xd8\xff", "Give the folder that holds the images."),
    Format("a NumPy array", ".npy", rb"\x93NUMPY", "Save arrays as numpy.savez(file, x=..., y=...)."),
    Format("a set of NumPy arrays", ".npz", remedy="Give a table here."),
    Format("a pickle", ".pkl .pickle .pt .pth .joblib", rb"\x80[\x02-\x05][\x95c}\]\(]", f"It could run code. {_SAVE}"),
    Format("a tar archive", ".tar .tgz", rb".{257}ustar[\0 ]", "Unpack it first."),
    Format("a 7z or RAR archive", ".7z .rar", rb"7z\xbc\xaf|Rar!\x1a", "Unpack it first."),
    Format("packed with Zstandard or LZ4", ".zst .lz4", rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18", "Unpack it first."),
    Format("an HDF5 or NetCDF file", ".h5 .hdf5 .hdf .h5ad .loom .nc", rb"\x89HDF|CDF[\x01\x02]", _SAVE),
    Format("a MATLAB file", "", rb"MATLAB \d\.\d MAT-file", _SAVE),
    Format("a database such as SQLite", ".sqlite .sqlite3 .db .duckdb .mdb .accdb", rb"SQLite format 3\0", _SAVE),
    Format("an RDS or RData file of R", ".rds .rda .rdata", rb"RDX\d\n|X\n\0\0\0", _SAVE),
    Format("an Avro or ORC file", ".avro .orc", rb"Obj\x01", _SAVE),
    Format("a PDF document", ".pdf", rb"%PDF-", _SAVE),
    Format("a Word, PowerPoint or Numbers document", ".doc .docx .odt .rtf .ppt .pptx .numbers", rb"\{\\rtf", _SAVE),
    Format("a graph file", ".graphml .gml .gexf .net", remedy="Save its edges as CSV: source, target, weight."),
    Format("HTML or XML", ".html .htm .xml", _GAP + rb"(?i:<(!doctype|html|table|\?xml))", _SAVE),
)


def format_of(name: str, start: bytes) -> Format:
    """Programs export text as .xls and workbooks as .csv, so the bytes count for more, unless the name is refused."""
    named = next((one for one in FORMATS if name.lower().endswith(tuple(one.endings.split()))), TEXT)
    found = named if named.remedy else next((one for one in FORMATS if re.match(one.start, start, re.DOTALL)), named)
    if found.remedy:
        raise InputError(f"This is {found.name}, which is not read as a table. {found.remedy}")
    return found
