"""E2: which input size does best, with many workers and with few."""

from itertools import pairwise

from npemu.report.words import counted, percent, size
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Section
from npemu.studies.catalog.chunks.grid import MANY, chunked, rate, sizes, worker_counts

_CLEAR = 0.01  # runs repeat exactly, so a small difference is a real one
_FEW = (1, 2)


def conduct(bench: Bench) -> Findings:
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
        lambda: _no_cache(bench, workers),
    )


def _no_cache(bench: Bench, workers: int) -> Cause:
    results = [bench[chunked(workers, n)].result for n in sizes(bench)]
    costs = [(more.cycles - less.cycles) / (more.bytes - less.bytes) for less, more in pairwise(results)]
    return Cause(
        "The chip has no data cache for a small input to fit in, so every byte costs the same.",
        f"Between sizes, each further byte costs {', '.join(f'{cost:.2f}' for cost in costs)} cycles.",
        max(costs) / min(costs) < 1 + _CLEAR,
    )


def _section(bench: Bench) -> Section:
    inputs = sizes(bench)
    series = {
        counted(w, "worker"): [
            100 * rate(bench, chunked(w, n)) / rate(bench, chunked(w, inputs[-1])) for n in inputs
        ]
        for w in worker_counts(bench)
        if w in (_FEW[0], 8, MANY, 128)
    }
    title, kilobytes = "Throughput, with the largest input's as 100", [n >> 10 for n in inputs]
    return Section(
        "Throughput by input size",
        ["These are the same runs. Start-up and drain weigh most where each worker has least to do."],
        [Chart("by-size", "line", title, kilobytes, {"": series}, "Input, KB", "Percent")],
    )
