import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

# Two reads in flight together, then one write. Lines 6, 7 and 10 make references.
PAIR = """.reg address, total, $a, $b, $sum
.sig first, second
    immed[address, 0]
    immed[total, 3]
again#:
    sram[read, $a, address, 0, 1], sig_done[first]
    scratch[read, $b, address, 4, 1], sig_done[second]
    ctx_arb[first, second]
    alu[$sum, $a, +, 1]
    sram[write, $sum, address, 8, 1], ctx_swap[first]
    alu[total, total, -, 1]
    bne[again#]
    ctx_arb[kill]
"""


@pytest.fixture
def pair(tmp_path, monkeypatch):
    """The name of that program, in an otherwise empty working folder."""
    monkeypatch.chdir(tmp_path)
    Path("pair.uc").write_text(PAIR)
    return "pair.uc"


@pytest.fixture(scope="module")
def browser():
    """NPEMU_CHROMIUM names one that is not on the PATH."""
    names = (os.environ.get("NPEMU_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Chromium is not installed; tools/check installs it"
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def visit(tab):
    """Opens a file offline, on a laptop's screen. It may load nothing else, and complain of nothing."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.is_navigation_request() or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_file(path, fragment="", width=1280, media="screen"):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(media=media)
        tab.goto(Path(path).resolve().as_uri() + fragment)
        return tab

    yield open_file
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []
