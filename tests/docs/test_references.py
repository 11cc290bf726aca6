"""The pages, scripts and Python names that the manual cites exist."""

import pkgutil
import re
from pathlib import Path

import pytest

import genbits

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_cites_exists(page):
    text = page.read_text("utf-8")
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    files = [ROOT / name for name in re.findall(r"(?<![\w/])(?:scripts|benchmarks|tests)/[\w./-]*\w", text)]
    assert [path for path in links + files if not path.exists()] == []
    for name in re.findall(r"`(genbits(?:\.\w+)+)", text):
        pkgutil.resolve_name(name)


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"^::: genbits\.(\w+)$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(genbits.__all__)


def test_the_sites_menu_lists_every_page():
    menu = re.findall(r'"([\w-]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert {page.name for page in (ROOT / "docs").glob("*.md")} <= set(menu)
