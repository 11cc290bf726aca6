import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = [os.environ.get("GENBITS_BROWSER", ""), "chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH or in GENBITS_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
