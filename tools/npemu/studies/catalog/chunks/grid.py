"""The runs by workers and input size that the experiments share."""

from npemu.studies import Bench, Point

THREADS = 8  # of an ME
MANY = 32  # the most workers that the paper had


def chunked(workers: int, size: int) -> Point:
    """With no padding, equal chunks hold all of the input."""
    options = {"mode": "icbc", "iblock": "chunk", "keys": "shared", "no_pad": True}
    return Point("aes", options).but(chains=workers, bytes=size)


def worker_counts(bench: Bench) -> list[int]:
    return [1, 2, 16, MANY, 128] if bench.quick else [1 << n for n in range(9)]


def sizes(bench: Bench) -> list[int]:
    """In bytes, smallest first. The smallest has a block for each of the most workers."""
    return [kb << 10 for kb in ((4, 16) if bench.quick else (4, 16, 64, 256))]


def rate(bench: Bench, point: Point) -> float:
    return bench[point].result.throughput_mbps
