"""Searches for each algorithm's best placement, and rewrites the table of docs/optimisations.md."""

import sys
from collections.abc import Iterator

import npemu
from npemu.result import Result
from npemu.words import figure
from page_table import markdown, rewrite

HEADINGS = ("Algorithm", "MEs", "Rule", "Best", "Gain", "Best placement", "Its limit")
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


def measure() -> Iterator[str]:
    found = (row for each in npemu.algorithms() for row in rows(each.name, each.title))
    yield markdown(HEADINGS, found, figures=("MEs", "Rule", "Best", "Gain"))


if __name__ == "__main__":
    sys.exit(rewrite("optimisations.md", "placement-table", measure))
