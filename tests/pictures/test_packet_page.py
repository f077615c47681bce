"""The page of a run with packets, and of chips with more parts, in a real browser."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from browsing import current_line
from scapy.all import IP, UDP, Ether, wrpcap

import npemu


def number(text):
    return int(re.search(r"[0-9,]+", text)[0].replace(",", ""))


def legs(page):
    """The place, detail, first cycle and length of each."""
    cells = page.locator("#legs > :not(.track)").all_inner_texts()
    rows = (cells[at : at + 4] for at in range(0, len(cells), 4))
    return [(place, detail, number(start), number(length)) for place, detail, start, length in rows]


@pytest.fixture
def capture(tmp_path, monkeypatch):
    """Three packets. The second has no time left to live."""
    monkeypatch.chdir(tmp_path)
    link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    ips = [IP(src="10.0.0.1", dst=f"10.1.0.{n}", ttl=ttl) for n, ttl in enumerate((9, 1, 9), 1)]
    wrpcap("in.pcap", [link / ip / UDP(sport=9, dport=9) / bytes(200) for ip in ips])
    Path("routes.txt").write_text("10.1.0.0/16 3\n")
    return "in.pcap"


def test_a_packet_is_followed_from_wire_to_wire_and_into_its_threads(capture, visit):
    result = npemu.run("forward", rx=capture, routes="routes.txt", mes=4, threads=2, html="p.html")
    page = visit("p.html")
    (reason,) = result.packets.dropped
    assert reason in page.inner_text("#drops") and "3 offered, 2 sent" in page.inner_text("#packets")
    receive = f"{result.packets.stages[0].utilization:.0%}"
    assert (
        page.inner_text("#stages b.number >> nth=0") == receive == page.text_content("#chip .load >> nth=0")
    )

    latencies = []
    for index in (2, 0):
        page.select_option("#packet", index=index)
        way = legs(page)
        assert " ".join(leg[0] for leg in way if leg[0]) == "MAC RBUF receive forward transmit TBUF wire"
        assert [leg[2] for leg in way] == sorted(leg[2] for leg in way) and way[-1][1].endswith("port 3")
        latencies.append((way[-1][2] - way[0][2]) / 1.4)
    assert max(latencies) == pytest.approx(result.packets.latency_ns.max, abs=0.1)
    assert "writes 248 B" in way[2][1]  # 14 + 20 + 8 + 200 and the FCS, in units of 8

    page.click("#legs a >> nth=0")
    page.locator("#now", has_text="rbuf_rd").wait_for()
    assert current_line(page).startswith("dram[rbuf_rd") and "address" in page.inner_text("#values")

    page = visit("p.html", "#packet2")
    assert f"was dropped: {reason}" in page.inner_text("#packet-fate") and legs(page)[-1][0] == "forward"


def test_the_most_parts_fit_in_the_diagram_and_energy_adds_up(tmp_path, visit):
    chip = {"crypto.scope": "me", "crypto.units": 1, "sram.channels": 8}
    options = {"kernel": "offload", "machine": "ixp2850", "threads": 1, "bytes": 16, "trace_window": "0:20"}
    result = npemu.run("aes", set=chip, html=tmp_path / "p.html", **options)
    page = visit(tmp_path / "p.html")
    labels = page.locator("#chip .part text:not(.load)").all_text_contents()
    assert "unit 15" in labels and "channel 7" in labels
    boxes = page.eval_on_selector_all(
        "#chip .part rect", "all => all.map((each) => each.getBoundingClientRect().toJSON())"
    )
    assert min(box["width"] for box in boxes) > 55
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
    text = page.inner_text("#energy .shares")
    each = [float(value) for value in re.findall(r"([0-9.]+) nJ a byte", text)]
    assert "crypto" in text and sum(each) == pytest.approx(result.energy.nj_per_byte, rel=0.01)


def test_starved_mes_are_named(pair, visit):
    Path(pair).write_text(
        ".reg at\nimmed[at, 0]\n#repeat (60)\nscratch[incr, --, at, 0]\n#endloop\nctx_arb[kill]\n"
    )
    result = npemu.run(
        pair, mes=6, threads=2, set={"bus.policy": "fixed-priority"}, html="p.html", trace_window="0:20"
    )
    page = visit("p.html")
    assert result.mes[5].starved and not result.mes[0].starved
    assert re.match(r"Starvation of MEs? [1-5]", page.inner_text("#bus-shares p"))
    assert page.locator("#bus-shares tr >> nth=0").locator("td").all_inner_texts() == ["17%"] * 6
