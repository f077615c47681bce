"""Measures every suite of the ESP gateway by packet size, and rewrites the table of docs/esp.md."""

import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import npemu
from npemu.errors import NpemuError
from npemu.files import read_text, write_whole
from npemu.options import Options
from npemu.plan.packets.esp.suites import NAMES
from npemu.words import figure

PAGE = Path(__file__).parent.parent / "docs" / "esp.md"
START, END = "<!-- tools/esp-table writes from here -->", "<!-- to here -->"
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


def table() -> str:
    with ThreadPoolExecutor(cpu_count()) as pool:
        cells = {row: [pool.submit(cell, *row, column) for column in COLUMNS.values()] for row in ROWS}
    lines = [["Suite", "Kernel", *COLUMNS], ["---", "---", *["--:"] * len(COLUMNS)]]
    lines += [
        [f"`{suite}`", kernel, *(each.result() for each in cells[suite, kernel])] for suite, kernel in ROWS
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    try:
        before, _, rest = read_text(PAGE).partition(START)
        _, marker, after = rest.partition(END)
        if not marker:
            sys.exit(f"error: {PAGE} must hold the line {START}, and then {END}")
        write_whole(PAGE, "\n\n".join([before + START, table(), END + after]).encode())
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    print(f"docs/{PAGE.name}: measured {len(ROWS)} rows")
    return 0


if __name__ == "__main__":
    sys.exit(main())
