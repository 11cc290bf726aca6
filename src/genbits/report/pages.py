"""One self-contained HTML page for each kind of result."""

import json
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any

import jinja2
from markupsafe import Markup

from genbits import wording
from genbits.report import markup, palette
from genbits.results import Result

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("genbits.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: (
        wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
    ),
)
_TEMPLATES.filters |= {
    "percent": wording.percent,
    "percent_up": wording.percent_up,
    "confidence": wording.confidence,
    "counted": wording.counted,
    "shortened": wording.shortened,
    "word_columns": wording.word_columns,
    "count": "{:,}".format,
    "json": lambda value: json.dumps(value, ensure_ascii=False),
    "prose": markup.prose,
    "headline": markup.headline,
    "colour": palette.class_colour,
}


def html_report(result: object, source: str = "", colours: Mapping[str, str] | None = None) -> str:
    """A page that explains the result. It has no scripts and loads nothing.

    `source` names the data. For a tree, `colours` gives the vertices' groups.
    """
    if not isinstance(result, Result):
        raise TypeError(f"There is no report for {type(result).__name__}. For an estimator, pass its result_.")
    if colours and hasattr(result, "colours"):
        result = replace(result, colours=colours)  # type: ignore[call-arg]
    return render(result._view, source, result=result, **view_of(result).page(result))


def view_of(result: Result) -> ModuleType:
    """The module with the result's `page`, which fills its template, and its `plot`."""
    return import_module(f"genbits.report.{result._view}")


def render(template: str, source: str, /, **context: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(source=source, palette=palette, **context)
