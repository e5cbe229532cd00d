"""One small interface to a tab, in Chromium through Playwright and in Firefox through Marionette.

Playwright drives only its own build of Firefox: Debian's lacks a command that it always sends.
"""

import os
import re
import shutil
import time
from importlib.util import find_spec

import pytest

from spacy_relext.records import Entity, Mention, Record, Relation

QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# The driver's own preferences turn off updates, telemetry and remote settings.
QUIET_FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0}
FIND = """(selector, text) =>
    [...document.querySelectorAll(selector)].find((node) => !text || node.textContent === text)"""


def installed(driver, *names):
    path = next(filter(None, map(shutil.which, names)), None)
    if not (path and find_spec(driver)):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"this needs {names[0]} on PATH, and the package {driver}")
    return path


def eventually(get):
    deadline = time.monotonic() + 20
    while not (found := get()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


class Tab:
    def texts(self, selector):
        return self.each(selector, "textContent")

    def each(self, selector, name):
        """A property of each element that the selector finds."""
        script = "(s, name) => [...document.querySelectorAll(s)].map((node) => node[name])"
        return self.run(script, selector, name)

    def rows(self, selector):
        script = """(s) => [...document.querySelectorAll(s)].map(
            (row) => [...row.children].map((cell) => cell.textContent.replace("◎", "").trim()))"""
        return self.run(script, selector)

    def visible(self, selector):
        script = """(s) => [...document.querySelectorAll(s)]
            .filter((node) => node.checkVisibility()).map((node) => node.textContent.trim())"""
        return self.run(script, selector)

    def style(self, selector, name, pseudo=None):
        script = """(s, name, pseudo) =>
            [...document.querySelectorAll(s)].map((node) => getComputedStyle(node, pseudo)[name])"""
        return self.run(script, selector, name, pseudo)

    def choose(self, selector, value):
        """Set a slider or a menu."""
        script = """(s, value) => { Object.assign(document.querySelector(s), { value })
            .dispatchEvent(new Event("input", { bubbles: true })) }"""
        self.run(script, selector, value)

    def type(self, text):
        self.press(*text)

    def wait_for(self, selector, expected):
        eventually(lambda: self.visible(selector) == expected)

    def address(self):
        return self.run("() => location.href")


class ChromiumTab(Tab):
    def __init__(self, context, problems):
        self.page, self.problems = context.new_page(), problems
        self.page.on("pageerror", lambda error: problems.append(error))
        self.page.on("console", lambda m: m.type == "error" and problems.append(m.text))
        self.page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
        self.goto, self.reload, self.back = self.page.goto, self.page.reload, self.page.go_back

    def run(self, function, *arguments):
        return self.page.evaluate(f"(given) => ({function})(...given)", arguments)

    def click(self, selector, text=None):
        self.page.evaluate_handle(f"(given) => ({FIND})(...given)", [selector, text]).click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def download(self):
        with self.page.expect_download() as started:
            self.click("#download")
        return shutil.copy(started.value.path(), self.folder / started.value.suggested_filename)

    def another(self):
        return ChromiumTab(self.page.context, self.problems)


class FirefoxTab(Tab):
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.goto, self.reload, self.back = driver.navigate, driver.refresh, driver.go_back

    def run(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", arguments)

    def click(self, selector, text=None):
        self.run(FIND, selector, text).click()

    def press(self, *keys):
        from marionette_driver.keys import Keys

        sequence = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            name = re.sub("^(ARROW|BACK)", r"\1_", key.upper())
            sequence.send_keys(getattr(Keys, name) if len(key) > 1 else key)
        sequence.perform()

    def download(self):
        self.click("#download")
        path = self.downloads / "corrections.jsonl"
        eventually(lambda: list(self.downloads.iterdir()) == [path] and path.stat().st_size)
        return path.move_into(self.folder)


@pytest.fixture(scope="module")
def chromium():
    path = installed("playwright", "chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        context = browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(20_000)
        yield ChromiumTab(context, [])
        browser.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    path = installed("marionette_driver", "firefox-esr", "firefox")
    from marionette_driver.marionette import Marionette

    folder, downloads = tmp_path_factory.mktemp("firefox"), tmp_path_factory.mktemp("downloads")
    prefs = QUIET_FIREFOX | {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
    }
    log = str(folder / "gecko.log")
    driver = Marionette(
        bin=path, port=0, headless=True, prefs=prefs, workspace=str(folder), gecko_log=log
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=800)
        yield FirefoxTab(driver, downloads)
    finally:
        driver.cleanup()


def showing(tab, folder):
    """Opens a page or a file. In Chromium, a test fails if that raises or loads anything."""

    def show(page, address=""):
        if hasattr(page, "save"):
            path = folder / f"page{len(list(folder.iterdir()))}.html"
            page.save(path)
            page = path
        tab.goto(page.as_uri() + address)
        return tab

    tab.folder, problems = folder, getattr(tab, "problems", [])
    problems.clear()
    yield show
    tab.run("() => location.protocol === 'file:' && localStorage.clear()")
    assert problems == []


@pytest.fixture(params=["chromium", "firefox"])
def show(request, tmp_path):
    yield from showing(request.getfixturevalue(request.param), tmp_path)


@pytest.fixture
def show_in_chromium(chromium, tmp_path):
    yield from showing(chromium, tmp_path)


@pytest.fixture(scope="session")
def record():
    """Makes a record of a text, its entities as "name|other name/Type/id", and relations."""

    def make(id, text, entities, *relations, **fields):
        made = []
        for names, label, *kb_id in (entity.split("/") for entity in entities):
            mentions = [Mention(*match.span()) for match in re.finditer(names, text)]
            made.append(Entity(label, mentions, *kb_id))
        return Record(text, id, made, [Relation(*relation) for relation in relations], **fields)

    return make


@pytest.fixture(scope="session")
def corpus(record):
    lithium, tremor, rash = "Lithium|Li2CO3/Chemical/D1", "tremor/Disease/D2", "[Rr]ash/Disease"
    return [
        record("a", "Lithium caused tremor.", [lithium, tremor], (0, 1, "causes", 0.6)),
        record(
            "b",
            "💊 We saw two cases. Li2CO3 gave tremor and a rash. Nothing else.",
            [lithium, tremor, rash],
            (0, 1, "causes", 0.9),
            (0, 2, "causes", 0.4),
        ),
        record(
            "c",
            "Rash, not Lithium: aspirin eased tremor.",
            [lithium, tremor, rash, "aspirin/Chemical/MESH:D3"],
            (3, 1, "treats", 0.8),
            (3, 2, "causes", 0.7),
        ),
        record(
            "d",
            "Lithium toxicity needs aspirin.",
            ["Lithium toxicity/Disease/D4", "aspirin/Chemical/MESH:D3"],
            (1, 0, "treats", 0.5),
        ),
    ]
