"""E2: which input size does best, with many workers and with few."""

from npemu.rows import Row
from npemu.studies import Bench, Claim, Findings, Section, Table
from npemu.studies.catalog.chunks.grid import MANY, chunked, rate, sizes, worker_counts
from npemu.words import counted, percent, size

_CLEAR = 0.01  # runs repeat exactly, so a small difference is a real one
_FEW = (1, 2)


def evaluate(bench: Bench) -> Findings:
    claims = [*(_larger_wins(bench, w) for w in (MANY, 128)), *(_smaller_wins(bench, w) for w in _FEW)]
    return Findings(claims, [_section(bench)])


def _growth(bench: Bench, workers: int) -> tuple[float, str]:
    """The largest input's rate over the smallest's, and the same in words."""
    least, *_, most = sizes(bench)
    ratio = rate(bench, chunked(workers, most)) / rate(bench, chunked(workers, least))
    return ratio, f"{ratio - 1:+.1%} from {size(least)} to {size(most)}"


def _larger_wins(bench: Bench, workers: int) -> Claim:
    ratio, measured = _growth(bench, workers)
    return Claim(
        "E2",
        counted(workers, "worker"),
        "With many workers, larger inputs do better",
        f"The largest input is at least {percent(_CLEAR)} faster than the smallest",
        measured,
        ratio >= 1 + _CLEAR,
    )


def _smaller_wins(bench: Bench, workers: int) -> Claim:
    ratio, measured = _growth(bench, workers)
    return Claim(
        "E2",
        counted(workers, "worker"),
        "With few workers, smaller inputs do better",
        f"The smallest input is at least {percent(_CLEAR)} faster than the largest",
        measured,
        1 / ratio >= 1 + _CLEAR,
    )


def _section(bench: Bench) -> Section:
    *smaller, most = sizes(bench)
    rows: list[Row] = [
        {
            "Workers": w,
            **{size(n): rate(bench, chunked(w, n)) / rate(bench, chunked(w, most)) - 1 for n in smaller},
        }
        for w in worker_counts(bench)
    ]
    text = ["These are the same runs. Start-up and drain weigh most where each worker has least to do."]
    if against := [w for w in worker_counts(bench) if 1 / _growth(bench, w)[0] >= 1 + _CLEAR]:
        counts = " or ".join(map(str, against))
        text.append(f"With {counts} workers the smallest input is the fastest, which is unexplained.")
    formats = {size(n): "+.1%" for n in smaller}
    table = Table("by-size", f"Throughput, against that on {size(most)}", rows, formats, main=True)
    return Section("Throughput by input size", text, tables=[table])
