"""Searches for each algorithm's best placement, and rewrites the table of docs/optimisations.md."""

import sys
from collections.abc import Iterator
from pathlib import Path

import npemu
from npemu.errors import NpemuError
from npemu.files import read_text, write_whole
from npemu.result import Result
from npemu.words import figure

PAGE = Path(__file__).parent.parent / "docs" / "optimisations.md"
START, END = "<!-- tools/placement-table writes from here -->", "<!-- to here -->"
HEAD = "| Algorithm | MEs | Rule | Best | Gain | Best placement | Its limit |\n|---|--:|--:|--:|--:|---|---|"
BYTES = 256
NOISE = 1.005  # a smaller gain teaches nothing, so the row shows the rule's placement


def placement(run: Result) -> str:
    by_site: dict[str, list[str]] = {}
    for row in run.placement:
        by_site.setdefault(row.site, []).append(row.table)
    return "; ".join(f"{' '.join(tables)} `{site}`" for site, tables in by_site.items())


def rows(name: str, title: str) -> Iterator[list[str]]:
    """An algorithm without tables has none."""
    for mes in (1, 8, 16):
        found = npemu.tune(name, tables="best", mes=mes, bytes=BYTES)
        gains = found.best.speedup >= NOISE
        best = npemu.run(name, **(found.best if gains else found.default).options)
        if not best.placement:
            return
        yield [
            title * (mes == 1),
            str(mes),
            figure(found.default.throughput_mbps),
            *((figure(best.throughput_mbps), f"{found.best.speedup:.2f}x") if gains else ("", "")),
            placement(best),
            best.bottleneck.kind,
        ]
        print(f"{title} on {mes}: {found.tried} runs, {found.ended}", file=sys.stderr)


def main() -> int:
    try:
        before, _, rest = read_text(PAGE).partition(START)
        _, marker, after = rest.partition(END)
        if not marker:
            sys.exit(f"error: {PAGE} must hold the line {START}, and then {END}")
        lines = [
            f"| {' | '.join(row)} |" for each in npemu.algorithms() for row in rows(each.name, each.title)
        ]
        write_whole(PAGE, "\n\n".join([before + START, "\n".join([HEAD, *lines]), END + after]).encode())
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main())
