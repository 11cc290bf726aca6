from pathlib import Path

HOSTILE = "<img src=x onerror=alert(1)></td>$\\frac$"


def opened(browser, file):
    """Open the page, and check that it is self-contained, whole, and fits a laptop and a phone."""
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(Path(file).resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert not complaints
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page
