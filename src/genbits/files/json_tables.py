"""JSON and JSON Lines files."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd

from genbits.errors import InputError, SizeLimit, refusing, require_bytes
from genbits.files.encodings import as_utf8

MOST_BYTES = 500_000_000  # As Python's objects, they take about ten times as much.

_BETWEEN = re.compile(r"[\s,]*")
_FIRST_COLUMN = re.compile(r'\{\s*"[^"]*"\s*:\s*(?=[\[{])')
_POSITION = re.compile(r"0|[1-9]\d*")
_FORMS = 'Save it as records, such as [{"x": 1, "y": "a"}, ...], or with a record on each line.'


def read_json(file: IO[bytes], encoding: str | None, limit: SizeLimit, notes: list[str]) -> pd.DataFrame:
    """Cells keep their JSON types: no text is taken for a number or a date here."""
    require_bytes(len(data := file.read(MOST_BYTES + 1)), MOST_BYTES, "As JSON, the file", "Save it as Parquet.")
    text = as_utf8(data, encoding, notes).decode(errors="replace").strip()
    records, names = [], set[str]()
    with refusing((ValueError, TypeError, RecursionError), "This is no readable JSON table", _FORMS):
        if column := _FIRST_COLUMN.match(text):
            limit.require(len(json.JSONDecoder().raw_decode(text, column.end())[0]), 1)
        for record in _values(text):
            records.append(record)
            names |= _record(record).keys()
            limit.require(len(records), len(names))
        is_one_object = text[:1] == "{" and len(records) == 1
        return _from_object(records[0], limit, notes) if is_one_object else pd.DataFrame(records)


def _values(text: str) -> Iterator[Any]:
    """The items of an array, or else the values that follow one another. One at a time, to stop at a limit."""
    position, end = (1, len(text) - 1) if text[:1] + text[-1:] == "[]" else (0, len(text))
    decoder = json.JSONDecoder()
    while (position := _BETWEEN.match(text, position).end()) < end:  # type: ignore[union-attr]
        value, position = decoder.raw_decode(text, position)
        yield value


def _record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"This JSON has rows with no names for their cells. {_FORMS}")
    return value


def _from_object(whole: dict[str, Any], limit: SizeLimit, notes: list[str]) -> pd.DataFrame:
    """The forms that pandas writes, or records under one name beside a few details, or a single record."""
    if {"columns", "data"} <= whole.keys() <= {"columns", "data", "index"}:
        return pd.DataFrame(whole["data"], whole.get("index"), whole["columns"])
    lengths = {len(value) if isinstance(value, list) else 0 for value in whole.values()}
    are_columns = len(whole) > 1 and len(lengths) == 1 and lengths != {0}
    if not are_columns and len(lists := _lists_of_records(whole)) == 1:
        limit.require(len(lists[0]), len(set().union(*map(_record, lists[0]))))
        return pd.DataFrame(lists[0])
    if all(isinstance(value, dict) for value in whole.values()):
        return _from_nested(whole, limit, notes)
    return pd.DataFrame(whole if all(isinstance(value, list) for value in whole.values()) else [whole])


def _lists_of_records(whole: dict[str, Any]) -> list[list[Any]]:
    """At any depth, as web services wrap them. pandas writes a schema's fields that way too, but they are no rows."""
    found = []
    for name, value in whole.items():
        if isinstance(value, dict) and name != "schema":
            found += _lists_of_records(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            found.append(value)
    return found


def _from_nested(whole: dict[str, dict[str, Any]], limit: SizeLimit, notes: list[str]) -> pd.DataFrame:
    """By default pandas writes each column's cells under their rows' names."""
    inner = set().union(*whole.values())
    outer_numbered, inner_numbered = (all(map(_POSITION.fullmatch, names)) for names in (whole, inner))
    # A column holds text or numbers, and a row often both.
    kinds = ({isinstance(cell, str) for cell in entry.values() if cell is not None} for entry in whole.values())
    if not inner_numbered and 2 * sum(len(own) > 1 for own in kinds) > len(whole):
        limit.require(len(whole), len(inner))
        return pd.DataFrame(list(whole.values()), None if outer_numbered else list(whole))
    if outer_numbered and not inner_numbered:
        raise InputError(f"The entries of this JSON could be its rows or its columns. {_FORMS}")
    limit.require(len(inner), len(whole))
    if not inner_numbered:
        notes.append("Took the JSON's entries for columns, as pandas writes them. If they are rows, add --transpose.")
    frame = pd.DataFrame(whole)
    return frame.reset_index(drop=True) if inner_numbered else frame
