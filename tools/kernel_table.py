"""Measures every algorithm's classic and tuned kernel, and rewrites the tables of docs/kernels.md."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from typing import Unpack

import npemu
from npemu.options import Options
from npemu.result import Result
from npemu.words import figure
from page_table import markdown, rewrite

PUBLISHED_MBPS = {"MD5": 1219, "DES": 32.2}  # one thread
TARGET_CYCLES = {
    "MD5": 530,
    "SHA-1": 1020,
    "DES": 695,
    "AES": 720,
    "SHA-256": 2100,
    "ChaCha20": 1100,
    "AES-128-GCM": 1250,
}
# The page derives these.
FEWEST_INSTRUCTIONS = {"SHA-256": 2070, "ChaCha20": 989, "AES-128-GCM": 811, "ChaCha20-Poly1305": 1757}
ONE_ME = (
    "Published",
    "Classic",
    "Classic at best",
    "Tuned",
    "Gain",
    "Cycles a block",
    "Fewest",
    "Target",
    "Bottleneck",
)
SIXTEEN_MES = ("Classic", "Bottleneck", "Tuned", "Bottleneck", "Gain", "Threads")


@dataclass(frozen=True)
class Subject:
    title: str
    name: str
    block_bytes: int
    options: Options


def subjects() -> Iterator[Subject]:
    """Each algorithm in its default mode, and AES in GCM too."""
    for algorithm in npemu.algorithms():
        yield Subject(algorithm.title, algorithm.name, algorithm.block_bytes, {})
        if algorithm.name == "aes":
            yield Subject("AES-128-GCM", algorithm.name, algorithm.block_bytes, {"mode": "gcm"})


def measure(algorithm: Subject, **options: Unpack[Options]) -> Result:
    result = npemu.run(algorithm.name, **Options(bytes="16K", strict=True) | algorithm.options | options)
    if not result.verified:
        sys.exit(f"error: {result.title} failed its check: {result.mismatch}")
    return result


def one_me(algorithm: Subject) -> list[str]:
    classic, tuned = measure(algorithm, mes=1), measure(algorithm, mes=1, kernel="tuned")
    others = [measure(algorithm, mes=1, threads=threads, burst=64) for threads in (1, 2, 4, 8)]
    best = max(run.throughput_mbps for run in (classic, *others))
    published = PUBLISHED_MBPS.get(algorithm.title)
    counts = FEWEST_INSTRUCTIONS.get(algorithm.title), TARGET_CYCLES.get(algorithm.title)
    return [
        figure(published) if published else "",
        *map(figure, (classic.throughput_mbps, best, tuned.throughput_mbps)),
        f"{tuned.throughput_mbps / best:.2f}x",
        f"{tuned.cycles * algorithm.block_bytes / tuned.bytes:,.0f}",
        *(f"{count:,}" if count else "" for count in counts),
        " / ".join(dict.fromkeys(run.bottleneck.kind for run in (classic, tuned))),
    ]


def sixteen_mes(algorithm: Subject) -> list[str]:
    classic, tuned = measure(algorithm), measure(algorithm, kernel="tuned")
    return [
        *(cell for run in (classic, tuned) for cell in (figure(run.throughput_mbps), run.bottleneck.kind)),
        f"{tuned.throughput_mbps / classic.throughput_mbps:.2f}x",
        str(tuned.workload["threads"]),
    ]


def table(headings: Sequence[str], algorithms: Sequence[Subject], rows: Iterable[list[str]]) -> str:
    lines = ([algorithm.title, *row] for algorithm, row in zip(algorithms, rows, strict=True))
    return markdown(["Algorithm", *headings], lines, figures=set(headings) - {"Bottleneck"})


def tables() -> Iterator[str]:
    algorithms = list(subjects())
    with ThreadPoolExecutor(cpu_count()) as pool:
        yield "### One ME"
        yield table(ONE_ME, algorithms, pool.map(one_me, algorithms))
        yield "### Sixteen MEs"
        yield table(SIXTEEN_MES, algorithms, pool.map(sixteen_mes, algorithms))


if __name__ == "__main__":
    sys.exit(rewrite("kernels.md", "kernel-table", tables))
