"""Runs the manual's examples, pastes their output into its pages, and takes its pictures from their reports.

Run `scripts/run python scripts/examples.py` for every page, or name some, as in `docs/rankings.md`.
"""

import contextlib
import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from manual import PAGES, ROOT, run_page

# Each picture's panels: a report that its page writes, and the first and last of that report's elements to show.
PICTURES = {
    "answers": [("certify.html", "h1", "#classes"), ("clusters.html", "h1", "#scatter")],
    "audit": [("audit.html", "#gaps", "#gaps")],
    "bottleneck": [("layer.html", "#latents", "#latents")],
    "certificates": [("certify.html", "#errors", "#errors")],
    "channel": [("channel.html", "#errors img", "#errors img")],
    "classifiers": [("fit.html", "#errors", "#errors")],
    "clusters": [("clusters.html", "#scatter", "#scatter")],
    "features": [("features.html", "#lengths img", "#lengths img")],
    "images": [("images.html", "#confusion", "#confusion")],
    "learned": [("learned.html", "#learned img", "#learned img")],
    "networks": [("network.html", "#curves", "#curves")],
    "own-algorithms": [("capacity.html", "img", "img")],
    "own-clusters": [("verdicts.html", ".pair", ".pair")],
    "rankings": [("rank.html", "#leaderboard", "#leaderboard")],
    "shift": [("shift.html", "img", "img")],
    "signoff": [("signoff.html", "#measures tr", "#measures tr:nth-child(6)")],
    "single-cells": [("cells.html", ".pair", ".pair")],
    "sweeps": [("sweep.html", ".pair figure", ".pair figure + figure")],
    "trees": [("tree.html", "figure", "figure")],
    "unlabelled": [("box.html", "#errors", "#errors")],
}
WIDTH, SCALE, MARGIN, COLOURS = 720, 1.5, 12, 128


def paste_outputs(page: Path) -> None:
    text = page.read_text("utf-8")
    for example, printed in reversed(list(run_page(text))):
        text = text[: example.start("shown")] + printed + text[example.end("shown") :]
    page.write_text(text, "utf-8")


def panel(browser: Page, report: str, first: str, last: str) -> Image.Image:
    browser.goto(Path(report).resolve().as_uri())
    start, end = (browser.locator(selector).first.bounding_box() for selector in (first, last))
    right, bottom = max(box["x"] + box["width"] for box in (start, end)), end["y"] + end["height"]
    clip = {"x": start["x"], "y": start["y"], "width": right - start["x"], "height": bottom - start["y"]}
    return Image.open(io.BytesIO(browser.screenshot(clip=clip, full_page=True)))


def side_by_side(panels: list[Image.Image]) -> Image.Image:
    width, height = max(one.width for one in panels) + 4 * MARGIN, max(one.height for one in panels) + 2 * MARGIN
    picture = Image.new("RGB", (len(panels) * width, height), "white")
    for place, one in enumerate(panels):
        picture.paste(one, (place * width + 2 * MARGIN, MARGIN))
    return picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which(os.getenv("GENBITS_BROWSER", "chromium")))
        browser = chromium.new_page(viewport={"width": WIDTH, "height": 1000}, device_scale_factor=SCALE)
        for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                paste_outputs(page)
                for name in re.findall(r"pictures/([\w-]+)\.png", page.read_text("utf-8")):
                    picture = side_by_side([panel(browser, *where) for where in PICTURES[name]])
                    picture.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)
