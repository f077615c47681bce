"""The ways of encrypting one flow that the study compares."""

from npemu.studies import Bench, Point

WORKER_THREADS = 14 * 8  # the reader and the writer take an ME each

SERIAL = Point("aes", {"mes": 1, "threads": 1, "prefetch": 0})
READ_AHEAD = SERIAL.but(prefetch=1)
ONE_WORKER = Point("aes", {"parallel": "pipeline", "mes": 3, "threads": 1})
PIPELINE = Point("aes", {"parallel": "pipeline", "mode": "icbc", "chains": WORKER_THREADS, "wait": "sleep"})
BLOCK = Point("aes", {"parallel": "block", "mode": "icbc"})


def sizes(bench: Bench) -> list[int]:
    """In bytes, smallest first."""
    return [kb << 10 for kb in ((4, 16) if bench.quick else (1, 4, 16, 64, 256))]


def largest(bench: Bench, form: Point) -> Point:
    return form.but(bytes=sizes(bench)[-1])


def gain(bench: Bench, form: Point, size: int) -> float:
    """How many times as fast as serial CBC."""
    return bench[SERIAL.but(bytes=size)].result.cycles / bench[form.but(bytes=size)].result.cycles


def lighter(form: Point) -> Point:
    """The same with RC5, which has no tables and does little for each block."""
    return Point("rc5", form.options).but(bytes=64 << 10)
