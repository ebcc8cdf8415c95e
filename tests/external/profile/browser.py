"""A report in Chromium, used through real keys and clicks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page, expect, sync_playwright

# Chromium is to reach no network.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PATIENCE_MS = 60_000


class Report:
    def __init__(self, page: Page) -> None:
        self.page = page

    def all(self, selector: str, text: str | None = None) -> Locator:
        return self.page.locator(selector, has_text=text)

    def shows(self, selector: str, text: str) -> None:
        expect(self.all(selector, text).first).to_be_visible()

    def search(self, text: str) -> Locator:
        """Types into the search box, and returns the rows that are left."""
        self.all("#search").fill("")
        self.all("#search").press_sequentially(text)
        return self.all("#functions tr.choice")

    def press(self, key: str) -> None:
        self.page.keyboard.press(key)

    def focused(self) -> str:
        """The nearest id, the tag and the text of what has the focus."""
        return self.page.evaluate("""() => {
            const it = document.activeElement;
            return `#${it.closest("[id]")?.id} ${it.localName} ${it.textContent.slice(0, 60)}`;
        }""")

    def tab_to(self, start: str) -> None:
        """Presses Tab until the description of the focus starts like that."""
        walk = []
        for _ in range(100):
            self.press("Tab")
            walk.append(self.focused())
            if walk[-1].startswith(start):
                return
        raise AssertionError(f"Tab never reaches {start}: {walk}")

    def settle(self) -> None:
        """Waits until the timeline is drawn."""
        self.page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go)))")

    def bars(self) -> list[dict[str, Any]]:
        """The bars in view: what each is about, and its middle in the canvas."""
        self.settle()
        return self.page.evaluate("""timeline.drawn.map(({ bar, x, y, width }) => ({
            label: bar.label, stage: bar.stage, name: bar.name, width,
            middle: { x: x + width / 2, y: y + 7 },
        }))""")

    def click_bar(self, bar: dict[str, Any]) -> None:
        self.all("#timeline").click(position=bar["middle"])

    def check_width(self) -> None:
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@contextmanager
def opened(file: Path) -> Iterator[Report]:
    """Fails in the end if the page has had an error, or has loaded anything."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not installed"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(PATIENCE_MS)
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        url = file.absolute().as_uri()
        page.goto(url)
        assert not errors, errors
        report = Report(page)
        yield report
        report.check_width()
        assert not errors, errors
        assert all(request.startswith(url) for request in requests), requests
