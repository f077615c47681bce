"""The HTML report, in a real browser."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from browsing import current_line, press

import npemu
from npemu.asm import assemble_file
from npemu.cli.app import execute
from npemu.render.html import render
from npemu.render.html.memories import histogram
from npemu.studies import Section, Table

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


def shown(page):
    return [int(digits.replace(",", "")) for digits in page.inner_text("#view").split(" to ")]


def click_colour(page, name):
    """Gives the text of the source line that this leads to."""
    page.click("#threads", position=page.evaluate(FIND_COLOUR, name))
    return current_line(page)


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
    result = npemu.run("aes", mes=2, bytes=16, key=key, html=tmp_path / "p.html", trace_window="2000:3000")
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
    page.wait_for_selector("#files [data-name$='tiers.uc'].open")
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


def test_the_keyboard_picks_instructions_waits_and_references(pair, visit):
    npemu.run(pair, html="p.html")
    page = visit("p.html")
    page.focus("#threads")
    press(page, "ArrowDown ArrowRight")
    assert "word 1, at cycle 1" in page.inner_text("#picked") and current_line(page) == "immed[total, 3]"
    press(page, "ArrowDown")
    assert "SRAM read, 4 bytes at 0x0" in page.inner_text("#picked")
    press(page, "ArrowRight")
    assert "SRAM write, 4 bytes at 0x8" in page.inner_text("#picked")
    press(page, "ArrowLeft ArrowDown")
    assert current_line(page).startswith("scratch[read")
    press(page, "ArrowUp ArrowUp ArrowRight ArrowRight ArrowRight ArrowRight")
    assert "not running for" in page.inner_text("#picked")
    press(page, "Enter")
    assert page.evaluate("document.activeElement.id") == "files"
    assert "asleep, waiting for" in page.inner_text("#now")


def test_a_line_has_an_address_and_back_stays_in_the_report(pair, visit):
    name = "a #1 & 100%+.uc"
    Path(pair).rename(name)
    npemu.run(name, html="p.html")
    page = visit("p.html")
    costliest = current_line(page)
    page.click(".hottest a >> nth=1")
    page.wait_for_function(
        "() => !document.querySelector('.current code').textContent.includes('ctx_arb[first')"
    )
    second = current_line(page)
    page.click("#f0-4")
    fragment = "#" + page.url.partition("#")[2]
    for expected in (second, costliest):
        page.go_back()
        page.locator("#files .current", has_text=expected).wait_for()
    assert page.url.endswith("p.html") and second != costliest
    assert current_line(visit("p.html", fragment)) == "immed[total, 3]"
    assert current_line(visit("p.html", "#nowhere.uc:%ff")) == costliest


@pytest.fixture(scope="module")
def des(tmp_path_factory):
    """Its costliest line is far down its file, and its threads have many references in flight."""
    path = tmp_path_factory.mktemp("des") / "des.html"
    arguments = [
        "profile",
        "des",
        "--mes",
        "2",
        "--bytes",
        "16",
        "--tables",
        "scratch",
        "--trace-window",
        "3000:3600",
    ]
    assert execute([*arguments, "--html", str(path)]) == 0
    return path


@pytest.mark.parametrize("width, characters", [(1280, 95), (390, 30)])
def test_the_source_is_wide_and_opens_at_the_costliest_line(des, visit, width, characters):
    page = visit(des, width=width)
    assert current_line(page) == page.inner_text(".hottest code >> nth=0")
    pane, line = (page.locator(each).bounding_box() for each in ("#files", "#files .current code"))
    assert pane["y"] < line["y"] < pane["y"] + pane["height"] - line["height"]
    one = page.evaluate(
        "() => parseFloat(getComputedStyle(document.querySelector('.current code')).paddingLeft) / 8"
    )
    assert line["width"] / one >= characters
    assert page.evaluate(
        "[files, document.documentElement].every((each) => each.scrollWidth <= each.clientWidth)"
    )


def test_references_are_tall_enough_and_their_details_go_with_their_me(des, visit):
    page = visit(des)
    lanes = page.evaluate("rowsOf(view.me).rows.filter((row) => row.isLane).map((row) => row.height)")
    assert len(lanes) > 8 and min(lanes) >= 8
    page.focus("#threads")
    while "bytes at" not in page.inner_text("#picked"):
        press(page, "ArrowDown")
    page.select_option("#engine", "ME 1")
    assert page.inner_text("#picked") == ""


# What lies outside the paper, or outside a box that would have to be scrolled.
CUT_OFF = """selector => [...document.querySelectorAll(selector)].filter((each) => {
  const own = each.getBoundingClientRect();
  for (let box = each.parentElement; box; box = box.parentElement) {
    const outer = box.getBoundingClientRect();
    const clips = getComputedStyle(box).overflow !== "visible" || box === document.body;
    const beyond = Math.max(own.right - outer.right, own.bottom - outer.bottom, outer.top - own.top);
    if (clips && beyond > 1) return true;
  }
  return !own.width;
}).length"""
A4 = 718  # pixels within the margins, upright


def test_printing_keeps_every_line_of_every_file(des, visit):
    assert visit(des).evaluate(CUT_OFF, "#files code") > 100
    assert visit(des, width=A4, media="print").evaluate(CUT_OFF, "#files code") == 0


def test_printing_keeps_a_studys_marks_and_last_columns(visit, tmp_path):
    entry = SimpleNamespace(
        finding="F1", subject="Blowfish on 16 MEs", published="about 1,200 Mbit/s", criterion="within 25%",
        measured="1,234 Mbit/s", verdict="holds", remarks=["fitted"], cause=None, band=None,
    )  # fmt: skip
    table = Table("wide", "Wide", [{f"Throughput {n}": 1234.5 for n in range(14)}], {})
    finding = SimpleNamespace(finding="F1", topic="rates", holds=True, holding=1, rows=1, fitted=True)
    result = SimpleNamespace(
        ledger=[entry], beside={("F1", entry.subject): entry}, kernel="tuned", quick=False,
        summary=["It holds."], findings=[finding], sections=[Section("Rates", [], [], [table])],
    )  # fmt: skip
    study = SimpleNamespace(about=[], limits=[])
    text = render("study.html", title="A", study=study, result=result, ledger={"F1": [entry]}, charts=[])
    (tmp_path / "s.html").write_text(text)
    assert visit(tmp_path / "s.html", width=A4).evaluate(CUT_OFF, "td, td span") > 0
    page = visit(tmp_path / "s.html", width=A4, media="print")
    assert page.evaluate(CUT_OFF, "td, td span") == 0 and page.inner_text(".ledger").count("fitted") == 2


def test_a_pipeline_says_who_waits_for_whom_and_has_one_figure_for_busy(tmp_path, visit):
    result = npemu.run(
        "rc5", parallel="pipeline", mes=3, threads=2, bytes=64, html=tmp_path / "p.html", trace_window="0:200"
    )
    page = visit(tmp_path / "p.html")
    assert "pipeline" in page.inner_text("h1") and "pipeline" in page.title()
    reader, worker, writer = page.locator("#roles .stacks .hint").all_inner_texts()
    assert "for the workers to ask" in reader and "for the workers to hand over" in writer
    shares = re.search(r"(\d+)% for the reader .* (\d+)% for the writer", worker).groups()
    assert sum(map(int, shares)) == pytest.approx(100 * result.roles[1].waiting_on_partner, abs=1.5)
    polls = result.mes[1]
    assert (polls.executing + polls.aborted) / result.cycles > 3 * result.roles[2].utilization
    busy = page.locator("#chip .part .load").nth(1).text_content()
    assert busy == f"{result.roles[2].utilization:.0%}" and writer.startswith(f"Busy for {busy}.")
    assert page.locator("#me-bars .stack").nth(1).locator(".polling").bounding_box()["width"] > 100


def test_a_command_wraps_only_between_options(pair, visit):
    assert (
        execute(
            ["explain", pair, "--set", "sram.latency=30", "--set", "scratch.latency=30", "--html", "p.html"]
        )
        == 0
    )
    page = visit("p.html", width=390)
    pieces = page.locator("#advice pre").first.locator("span")
    assert "--set sram.latency=30" in pieces.all_inner_texts()
    assert page.inner_text("#advice pre >> nth=0") == " ".join(pieces.all_inner_texts())
    boxes = [piece.bounding_box() for piece in pieces.all()]
    assert len({box["y"] for box in boxes}) > 1 and max(box["height"] for box in boxes) < 25
