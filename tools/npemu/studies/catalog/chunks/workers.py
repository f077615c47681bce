"""E1: total and per-ME throughput by workers."""

from itertools import pairwise

from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.chunks.grid import MANY, THREADS, chunked, rate, sizes, worker_counts
from npemu.studies.criteria import TOLERANCE
from npemu.words import counted, figure, percent, size

_SMALL_CHIPS = (1, 2)  # MEs
_SMALL_INPUT = 16 << 10


def evaluate(bench: Bench) -> Findings:
    counts, top = worker_counts(bench), sizes(bench)[-1]
    bench.run("Workers and input size", (chunked(w, n) for w in counts for n in sizes(bench)))
    chips = _SMALL_CHIPS[:1] if bench.quick else _SMALL_CHIPS
    bench.run("Small chips", (_small(mes, w) for mes in chips for w in _small_counts(bench, mes)))
    claims = [
        _grows(bench, f"Up to {MANY} workers", [w for w in counts if w <= MANY]),
        _grows(bench, "On to the chip's 128 threads", [w for w in counts if MANY <= w <= 16 * THREADS]),
        *(_stops(bench, mes) for mes in chips),
    ]
    best = max((chunked(w, top) for w in counts), key=lambda point: rate(bench, point))
    enough = next(w for w in counts if rate(bench, chunked(w, top)) >= 0.99 * rate(bench, best))
    summary = (
        f"On {size(top)}, the best rate is {figure(rate(bench, best))} Mbit/s, or "
        f"{figure(_per_me(bench, best))} for each ME, and {enough} workers come within 1% of it."
    )
    return Findings(claims, [_section(bench), _small_section(bench, chips)], [summary])


def _small(mes: int, workers: int) -> Point:
    return chunked(workers, _SMALL_INPUT).but(mes=mes)


def _small_counts(bench: Bench, mes: int) -> list[int]:
    threads = mes * THREADS
    return [threads // 2, threads, 2 * threads] if bench.quick else [1, 2, 4, 8, 16, 32, 64]


def _per_me(bench: Bench, point: Point) -> float:
    return rate(bench, point) / len(bench[point].result.mes)


def _grows(bench: Bench, subject: str, counts: list[int]) -> Claim:
    rates = [rate(bench, chunked(w, sizes(bench)[-1])) for w in counts]
    steps = [after / before - 1 for before, after in pairwise(rates)]
    failing = [index for index, step in enumerate(steps) if step < TOLERANCE]
    return Claim(
        "E1",
        subject,
        "Throughput grows with workers",
        f"Every step up in workers adds at least {percent(TOLERANCE)}, on the largest input",
        ", ".join(f"{step:+z.0%} at {w}" for step, w in zip(steps, counts[1:], strict=True)),
        not failing,
        lambda: _scratch_is_full(bench, counts[failing[0]]),
    )


def _scratch_is_full(bench: Bench, workers: int) -> Cause:
    load = bench[chunked(workers, sizes(bench)[-1])].result.memories["scratch"].utilization
    return Cause(
        "Three of the five tables are in scratch, which all the MEs share.",
        f"{workers} workers already keep it {percent(load)} busy.",
        load > 1 - TOLERANCE,
    )


def _stops(bench: Bench, mes: int) -> Claim:
    threads = mes * THREADS
    half, full, double = (rate(bench, _small(mes, w)) for w in (threads // 2, threads, 2 * threads))
    before, after = full / half - 1, double / full - 1
    return Claim(
        "E1",
        f"A chip of {counted(mes, 'ME')}",
        "On small processors, growth stops at the hardware's thread count",
        f"The doubling up to the thread count adds at least {percent(TOLERANCE)}, and the next one less",
        f"{before:+z.0%} up to {threads} workers, then {after:+z.0%}",
        before >= TOLERANCE > after,
        lambda: _me_fills_first(bench, mes),
    )


def _me_fills_first(bench: Bench, mes: int) -> Cause:
    busy = bench[_small(mes, mes * THREADS // 2)].busy
    return Cause(
        "An ME's threads share one pipeline.",
        f"Half of them already keep it {percent(busy)} busy.",
        busy > 1 - TOLERANCE,
    )


def _section(bench: Bench) -> Section:
    counts, inputs = worker_counts(bench), sizes(bench)
    total = {size(n): [rate(bench, chunked(w, n)) for w in counts] for n in inputs}
    each = {size(n): [_per_me(bench, chunked(w, n)) for w in counts] for n in inputs}
    rows: list[Row] = [
        {
            "Workers": w,
            "MEs": len(run.result.mes),
            **{name: rates[index] for name, rates in total.items()},
            "Per ME": each[size(inputs[-1])][index],
            "MEs busy": run.busy,
            "Limit": run.result.bottleneck.kind,
        }
        for index, w in enumerate(counts)
        for run in [bench[chunked(w, inputs[-1])]]
    ]
    return Section(
        "Throughput by workers",
        [
            "The rate per ME is the total over the MEs that have a worker. The first eight share one "
            "cluster's buses. The table's last three columns are for the largest input."
        ],
        [
            Chart(
                "total",
                "line",
                "Total throughput",
                counts,
                {"": total},
                "Workers",
                "Mbit/s",
                main=True,
                findings=["E1", "E2"],
            ),
            Chart("per-me", "line", "Throughput of each ME in use", counts, {"": each}, "Workers", "Mbit/s"),
        ],
        [Table("throughput", "Mbit/s by workers and input size", rows, {"MEs busy": ".0%"}, main=True)],
    )


def _small_section(bench: Bench, chips: tuple[int, ...]) -> Section:
    counts = _small_counts(bench, chips[0])
    series = {
        f"{counted(mes, 'ME')}, {mes * THREADS} threads": [rate(bench, _small(mes, w)) for w in counts]
        for mes in chips
    }
    title = f"Throughput of a small chip, on {size(_SMALL_INPUT)}"
    return Section(
        "Small chips",
        [
            "A few MEs stand for the paper's two small processors. A worker beyond the thread count waits "
            "for a thread, so growth must stop there. The question is whether it lasts until then."
        ],
        [Chart("small-chips", "line", title, counts, {"": series}, "Workers", "Mbit/s", findings=["E1"])],
    )
