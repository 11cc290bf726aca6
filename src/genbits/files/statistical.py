"""The files of Stata, SPSS and SAS."""

from typing import IO

import pandas as pd

from genbits.errors import MissingExtraError, SizeLimit, refusing
from genbits.tables.cells import as_text

READERS = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}


def read_statistical(file: IO[bytes], kind: str, encoding: str | None, limit: SizeLimit) -> pd.DataFrame:
    """Values appear under their labels, and those that the file declares missing are missing."""
    try:
        import pyreadstat
    except ModuleNotFoundError as error:
        raise MissingExtraError(f"Reading {kind} files needs pyreadstat. Run `pip install pyreadstat`.") from error
    read = getattr(pyreadstat, READERS[kind])
    damage = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError)
    with refusing(damage, f"This is no readable {kind} file", "Save it again, or name its --encoding."):
        _, about = read(file, encoding=encoding, metadataonly=True)
        limit.require(about.number_rows or 0, about.number_columns)
        file.seek(0)
        # Some files do not state how many rows they have.
        most = 0 if about.number_rows else limit.most_rows(about.number_columns) + 1
        frame, about = read(file, encoding=encoding, row_limit=most, dates_as_pandas_datetime=True)
    limit.require(*frame.shape)
    for name, labels in about.variable_value_labels.items():
        values = frame[name].dropna().unique()
        if any(value in labels for value in values):
            frame[name] = frame[name].map({value: labels.get(value, as_text(value)) for value in values})
    return frame
