"""Stepping through a run on its page, in a real browser."""

import re

import pytest
from browsing import current_line, press

import npemu
from npemu.native import microcode_path
from npemu.runner import stepping

SUM = microcode_path() / "examples" / "sum.uc"


def values(page, selector="p:not(.dead)"):
    return dict(row.split("\n") for row in page.locator(f"#values {selector}").all_inner_texts())


@pytest.fixture(scope="module")
def summed(tmp_path_factory):
    """sum.uc on the words 10, 20 ... 80."""
    folder = tmp_path_factory.mktemp("sum")
    (folder / "words.bin").write_bytes(b"".join(n.to_bytes(4) for n in range(10, 90, 10)))
    options = {"load": [f"sram:0={folder / 'words.bin'}"]}
    result = npemu.run(SUM, html=folder / "p.html", **options)
    assert result == npemu.run(SUM, **options)
    return folder / "p.html"


def test_a_read_is_followed_from_issue_to_use_and_back(summed, visit):
    page = visit(summed)
    press(page, "r r")
    assert page.inner_text("#now") == "Cycle 146: thread 0 is asleep, waiting for done."
    assert re.search(r"SRAM read, 4 bytes at 0x4\s+sum.uc:15, 3 of 133 cycles", page.inner_text("#flights"))
    asleep = page.inner_text("#state")
    press(page, "i")
    assert current_line(page) == "alu[total, total, +, $word]" and page.inner_text("#flights") == "none"
    assert values(page, ".changed")["$word"] == "0x00000014 (20)"
    assert "completed SRAM read" in page.inner_text("#changes")
    page.click("[data-move=line][data-direction='1']")
    assert "total: 0x0000000a (10) → 0x0000001e (30)" in page.inner_text("#changes")
    press(page, "r Shift+R")
    assert page.inner_text("#state") == asleep


def test_few_presses_reach_the_end_of_sum(summed, visit):
    page = visit(summed)
    press(page, "s " * 10)
    assert "has ended" in page.inner_text("#now") and values(page)["total"] == "0x00000168 (360)"
    press(page, "s")
    assert "no later swap" in page.inner_text("#calls")
    page.click("#f0-17")
    for total in (360, 280):
        press(page, "Shift+T")
        assert values(page)["total"].endswith(f"({total})")
    assert page.inner_text("#changes").endswith("issued and completed SRAM read, 4 bytes at 0x18")
    page.wait_for_function("() => location.hash === document.querySelector('#now a').hash")
    fragment, now = "#" + page.url.partition("#")[2], page.inner_text("#now")
    assert visit(summed, fragment).inner_text("#now") == now


def test_stepping_can_follow_the_me_from_thread_to_thread(pair, visit):
    npemu.run(pair, threads=2, html="p.html")
    page = visit("p.html")
    page.check("#any-thread")
    press(page, "s")
    assert "thread 0 is asleep, waiting for" in page.inner_text("#now")
    assert page.locator("#flights li").count() == 2
    press(page, "i")
    assert "thread 1 is about to run immed[address, 0]" in page.inner_text("#now")


def test_c_is_stepped_by_its_own_lines_and_variables(tmp_path, visit):
    source = tmp_path / "p.c"
    source.write_text(
        "int main(void) {\n  int small = -3;\n  long long big = 1;\n  for (int n = 0; n < 2; n++) {\n"
        "    big <<= 20;\n    small *= 2;\n  }\n  return small + (big >> 40);\n}\n"
    )
    npemu.run(source, optimize=0, html=tmp_path / "p.html")
    page = visit(tmp_path / "p.html", "#p.c:6")
    press(page, "t t")
    assert values(page).items() >= {"big": "1099511627776 (0x10000000000)", "small": "-6", "n": "1"}.items()
    press(page, "l")
    assert "small: -6 → -12" in page.inner_text("#changes") and current_line(page).startswith("for (")


def test_past_the_limit_steps_go_on_and_the_page_says_how_to_get_their_values(pair, visit, monkeypatch):
    monkeypatch.setattr(stepping, "MOST_STEPS", 12)
    npemu.run(pair, mes=2, html="p.html")
    page = visit("p.html")
    assert page.evaluate("Object.values(sampled.threads).map((steps) => steps.length)") == [6, 6]
    press(page, "s")
    assert values(page)["total"] == "0x00000003 (3)" and page.is_hidden("#unread")
    press(page, "s")
    assert values(page) == {} and "SRAM write" in page.inner_text("#flights")
    _, mes, _, window = page.inner_text("#unread-options").split()
    npemu.run(pair, mes=2, html="p.html", trace_mes=mes, trace_window=window)
    assert "total" in values(visit("p.html"))


def test_registers_are_left_out_only_if_they_would_show_the_users_key(tmp_path):
    options = {"mes": 1, "threads": 1, "bytes": 16, "trace_window": "0:1500", "html": tmp_path / "p.html"}
    npemu.run("aes", **options)
    assert '"Registers"' in options["html"].read_text()
    npemu.run("aes", key="5f3a" * 8, **options)
    text = options["html"].read_text()
    assert '"Registers"' not in text and "5f3a5f3a" not in text and "would show your key" in text


def test_the_pages_steps_are_those_at_which_the_replay_paused(tmp_path, visit):
    npemu.run(
        "rc6", mes=2, threads=4, bytes=32, tables="sram", trace_window="700:1100", html=tmp_path / "p.html"
    )
    times = (
        "(each) => [stepsOf(each).map((step) => step.time), (samplesOf(each) ?? []).map(([time]) => time)]"
    )
    shown, read = zip(*visit(tmp_path / "p.html").evaluate(f"allThreads.map({times})"), strict=True)
    assert shown == read and sum(map(len, shown)) > 100
