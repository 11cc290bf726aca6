"""What the manual cites exists, and its task pages stay short."""

import pydoc
import re
import tomllib

import manual
import pytest
from manual import ROOT

import genbits

PAGES = [ROOT / "CHANGELOG.md", *manual.PAGES]
MENU = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"]
SECTIONS = {title: pages for section in MENU for title, pages in section.items()}
TASK_PAGES = [name for title in SECTIONS if title not in ("Start", "Reference", "Project") for name in SECTIONS[title]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_cites_exists(page):
    text = page.read_text("utf-8")
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    files = [ROOT / name for name in re.findall(r"(?<![\w/])(?:scripts|benchmarks|tests)/[\w./-]*\w", text)]
    assert [path for path in links + files if not path.exists()] == []
    for name in re.findall(r"`(genbits(?:\.\w+)+)", text):
        assert pydoc.locate(name) is not None, name


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"^::: genbits\.(\w+)$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(genbits.__all__)


def test_the_sites_menu_lists_every_page():
    listed = {name for names in SECTIONS.values() for name in names if isinstance(name, str)}
    assert {page.name for page in (ROOT / "docs").glob("*.md")} <= listed


@pytest.mark.parametrize("name", TASK_PAGES)
def test_a_task_page_is_short_and_shows_its_output_and_a_picture(name):
    text = (ROOT / "docs" / name).read_text("utf-8")
    assert len(text.split()) <= 800
    assert any(example["shown"] for example in manual.EXAMPLE.finditer(text))
    assert "](pictures/" in text
