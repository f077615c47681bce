"""The HTML report, in a real browser. NPEMU_CHROMIUM names one that is not on the PATH."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import npemu
from npemu.asm import assemble_file
from npemu.render.html.memories import histogram

# The middle of the first stretch of the threads' canvas that has exactly this colour of the page's.
FIND_COLOUR = """name => {
  const canvas = document.getElementById("threads");
  const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(name).trim().slice(1) + "ff", 16);
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = new DataView(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const has = (n) => pixels.getUint32(4 * n) === wanted;
  for (let n = 0; n < canvas.width * canvas.height; n++) {
    if (!has(n)) continue;
    let end = n;
    while (has(end)) end++;
    return { x: (n % canvas.width) + (end - n) / 2, y: Math.floor(n / canvas.width) + 2 };
  }
}"""


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("NPEMU_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Chromium is not installed; tools/check installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a file offline. It may load nothing else, and complain of nothing."""
    page = browser.new_page(viewport={"width": 1400, "height": 1600}, offline=True)
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    yield lambda path: page.goto(Path(path).resolve().as_uri()) and page
    page.close()
    assert trouble == []


def shown(page):
    return [int(digits.replace(",", "")) for digits in page.inner_text("#view").split(" to ")]


def click_colour(page, name):
    """Gives the text of the source line that this leads to."""
    page.click("#threads", position=page.evaluate(FIND_COLOUR, name))
    return page.inner_text("#files .current:visible code").strip()


def test_the_timeline_zooms_and_pans_and_leads_to_the_source(pair, visit):
    result = npemu.run(pair, html="p.html")
    page = visit("p.html")
    assert shown(page) == [0, result.cycles]
    assert click_colour(page, "--scratch").startswith("scratch[read")
    assert "4 bytes at 0x4" in page.inner_text("#picked")
    assert click_colour(page, "--sram").startswith("sram[read")

    page.click("#zoom-in")
    start, end = shown(page)
    assert end - start == pytest.approx(result.cycles / 2, abs=1)
    box = page.locator("#threads").bounding_box()
    page.mouse.move(box["x"] + 500, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 10)
    page.mouse.up()
    assert shown(page)[0] > start

    page.click("#zoom-all")
    page.mouse.move(box["x"] + 68, box["y"] + 10)
    page.mouse.wheel(0, -3000)
    page.wait_for_function("() => view.to - view.from < 20")
    page.press("#threads", "ArrowLeft")
    assert shown(page) == [0, 12]
    assert click_colour(page, "--executing") == "immed[address, 0]"


def test_a_cipher_page_has_the_figures_of_its_run_and_no_key(tmp_path, visit):
    key = "5f3a" * 8
    result = npemu.run("aes", mes=2, bytes=16, key=key, html=tmp_path / "p.html")
    page = visit(tmp_path / "p.html")
    assert key not in page.content()
    assert result.bottleneck.evidence in page.inner_text("#verdict")
    assert page.locator("#chip .part.unused").count() == 14
    busy = (result.mes[1].executing + result.mes[1].aborted) / result.cycles
    assert page.locator("#chip .part .load").nth(1).text_content() == f"{busy:.0%}"
    bar = page.locator("#me-bars .stack").first
    share = bar.locator(".executing").bounding_box()["width"] / bar.bounding_box()["width"]
    assert share == pytest.approx(result.mes[0].executing / result.cycles, abs=0.005)
    assert page.locator("#arbiter-bars .stack").count() == 4
    assert page.locator("#memory-dram polyline").count() == 3
    page.select_option("#engine", "ME 1")
    assert re.match(r"lookup\(column, \w+, T[234]", click_colour(page, "--scratch"))
    assert page.inner_text("#picked").startswith("ME 1")
    page.click("#picked a")
    assert page.input_value("#file").startswith("lib/")


def test_users_text_stays_text(pair, visit):
    markup = "</script><img src=x onerror=alert(1)><!-- {{ 7 * 7 }} &amp;"
    name = "<b>&'\".uc"
    Path(name).write_text(
        Path(pair).read_text().replace("sig_done[second]", f"sig_done[second] // {markup}\u202e")
    )
    npemu.run(name, html="p.html", defines={"NOTE": "<i>"})
    page = visit("p.html")
    assert page.inner_text("h1") == name
    assert click_colour(page, "--scratch").endswith(f"{markup}\\u202e")
    assert f"{name}:7" in page.inner_text("#picked")
    assert "NOTE=<i>" in page.inner_text("#setup")
    assert page.locator("img").count() == 0


def test_an_image_shows_the_lines_it_was_made_from_and_not_a_changed_file(pair):
    assemble_file(pair, output="pair.img")
    Path(pair).write_text("// something else\n" * 20)
    npemu.run("pair.img", html="p.html")
    page = Path("p.html").read_text()
    assert "bne[again#]" in page and "something else" not in page


def test_histogram_bars_are_labelled_with_the_latencies_that_they_hold(pair):
    for latency in (0, 13, 200):
        result = npemu.run(pair, set={"sram.latency": latency})
        reads = [bar for bar in histogram(result.counters["memories"]["sram"]).bars if bar.kind == "read"]
        low, high = (int(n.replace(",", "")) for n in re.findall(r"[0-9,]+", reads[0].detail)[:2])
        assert low <= result.memories["sram"].read_latency.min <= high < low + max(8, low / 8)
