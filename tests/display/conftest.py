import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    tab = browser.new_page(viewport={"width": 1280, "height": 720})
    tab.set_default_timeout(20_000)
    return tab


@pytest.fixture
def show(tab, tmp_path):
    """Open a page or a file. The test fails if it raises, logs an error or loads anything."""
    problems = []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: message.type == "error" and problems.append(message.text),
        "request": lambda request: request.url.startswith("file:") or problems.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(page):
        if hasattr(page, "save"):
            page.save(tmp_path / "page.html")
            page = tmp_path / "page.html"
        tab.goto(page.as_uri())
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []
