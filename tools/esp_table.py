"""Measures every suite of the ESP gateway by packet size, and rewrites the table of docs/esp.md."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import npemu
from npemu.options import Options
from npemu.plan.packets.esp.suites import NAMES
from npemu.words import figure
from page_table import markdown, rewrite

# Receive finishes 384 packets early. Where RDRAM binds that speeds the rest up, so it must be in the last 5%.
PACKETS = {"tuned": 2400, "offload": 8000}
ROWS = [
    *((suite, "tuned") for suite in NAMES),
    *((suite, "offload") for suite in NAMES if suite.endswith("sha1")),
]
COLUMNS: dict[str, Options] = {
    "40 B": {"bytes": 40},
    "576 B": {"bytes": 576},
    "1,500 B": {"bytes": 1500},
    "IMIX": {"bytes": "imix"},
    "IMIX, inbound": {"bytes": "imix", "decrypt": True},
    "IMIX, classic": {"bytes": "imix", "kernel": "classic"},
}
# Packets come at the line's rate and wait in the MAC, so that none is lost and the mix stays whole.
SATURATED = Options(set={"msf.rx_fifo_bytes": 1 << 24}, strict=True)


def cell(suite: str, kernel: str, column: Options) -> str:
    if kernel == "offload" and "kernel" in column:
        return ""
    machine = "ixp2850" if kernel == "offload" else "ixp2800"
    row = Options(suite=suite, kernel=kernel, machine=machine, packets=PACKETS[kernel])
    result = npemu.run("esp", **SATURATED | row | column)
    if not result.verified or not result.packets or result.packets.sent != PACKETS[kernel]:
        sys.exit(f"error: {result.title} did not carry every packet: {result.mismatch}")
    kind = result.bottleneck.kind
    return figure(result.steady_mbps) + ("" if kind == "compute" else f" ({kind})")


def measure() -> Iterator[str]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        cells = {row: [pool.submit(cell, *row, column) for column in COLUMNS.values()] for row in ROWS}
    rows = (
        [f"`{suite}`", kernel, *(each.result() for each in cells[suite, kernel])] for suite, kernel in ROWS
    )
    yield markdown(["Suite", "Kernel", *COLUMNS], rows, figures=COLUMNS)


if __name__ == "__main__":
    sys.exit(rewrite("esp.md", "esp-table", measure))
