"""Measures every algorithm's classic and tuned kernel, and rewrites the tables of docs/kernels.md."""

import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Unpack

import npemu
from npemu.ciphers.catalog import AlgorithmInfo
from npemu.errors import NpemuError
from npemu.files import read_text, write_whole
from npemu.options import Options
from npemu.result import Result
from npemu.words import figure

PAGE = Path(__file__).parent.parent / "docs" / "kernels.md"
START, END = "<!-- tools/kernel-table writes from here -->", "<!-- to here -->"
PUBLISHED_MBPS = {"md5": 1219, "des": 32.2}  # one thread
TARGET_CYCLES = {"md5": 530, "sha1": 1020, "des": 695, "aes": 720}
ONE_ME = (
    "Published",
    "Classic",
    "Classic at best",
    "Tuned",
    "Gain",
    "Cycles a block",
    "Target",
    "Bottleneck",
)
SIXTEEN_MES = ("Classic", "Bottleneck", "Tuned", "Bottleneck", "Gain", "Threads")


def measure(algorithm: AlgorithmInfo, **options: Unpack[Options]) -> Result:
    result = npemu.run(algorithm.name, **Options(bytes="16K", strict=True) | options)
    if not result.verified:
        sys.exit(f"error: {result.title} failed its check: {result.mismatch}")
    return result


def one_me(algorithm: AlgorithmInfo) -> list[str]:
    classic, tuned = measure(algorithm, mes=1), measure(algorithm, mes=1, kernel="tuned")
    others = [measure(algorithm, mes=1, threads=threads, burst=64) for threads in (1, 2, 4, 8)]
    best = max(run.throughput_mbps for run in (classic, *others))
    published, target = PUBLISHED_MBPS.get(algorithm.name), TARGET_CYCLES.get(algorithm.name)
    return [
        figure(published) if published else "",
        *map(figure, (classic.throughput_mbps, best, tuned.throughput_mbps)),
        f"{tuned.throughput_mbps / best:.2f}x",
        f"{tuned.cycles * algorithm.block_bytes / tuned.bytes:,.0f}",
        f"{target:,}" if target else "",
        " / ".join(dict.fromkeys(run.bottleneck.kind for run in (classic, tuned))),
    ]


def sixteen_mes(algorithm: AlgorithmInfo) -> list[str]:
    classic, tuned = measure(algorithm), measure(algorithm, kernel="tuned")
    return [
        *(cell for run in (classic, tuned) for cell in (figure(run.throughput_mbps), run.bottleneck.kind)),
        f"{tuned.throughput_mbps / classic.throughput_mbps:.2f}x",
        str(tuned.workload["threads"]),
    ]


def table(headings: Sequence[str], algorithms: Sequence[AlgorithmInfo], rows: Iterable[list[str]]) -> str:
    rule = ["---" if heading == "Bottleneck" else "--:" for heading in headings]
    lines = [["Algorithm", *headings], ["---", *rule]]
    lines += [[algorithm.title, *row] for algorithm, row in zip(algorithms, rows, strict=True)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    try:
        before, _, rest = read_text(PAGE).partition(START)
        _, marker, after = rest.partition(END)
        if not marker:
            sys.exit(f"error: {PAGE} must hold the line {START}, and then {END}")
        algorithms = npemu.algorithms()
        with ThreadPoolExecutor(cpu_count()) as pool:
            blocks = [
                "### One ME",
                table(ONE_ME, algorithms, pool.map(one_me, algorithms)),
                "### Sixteen MEs",
                table(SIXTEEN_MES, algorithms, pool.map(sixteen_mes, algorithms)),
            ]
        write_whole(PAGE, "\n\n".join([before + START, *blocks, END + after]).encode())
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    print(f"docs/{PAGE.name}: measured {len(algorithms)} algorithms")
    return 0


if __name__ == "__main__":
    sys.exit(main())
