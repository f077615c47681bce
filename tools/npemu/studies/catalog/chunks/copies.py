"""E3, by analogy: shared tables stand for threads, and private copies for forked processes."""

from collections.abc import Callable
from dataclasses import replace

from npemu.options import parse_options
from npemu.rows import Row
from npemu.runner import Prepared
from npemu.runner.algorithm import prepare_algorithm
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.chunks.grid import MANY, chunked, sizes
from npemu.studies.criteria import LITTLE, TOLERANCE, close, little
from npemu.words import percent, size

_FEW, _ONE_EACH = 2, 16
_NOTHING = 0.01
_TABLES = ("T0", "T1", "T2", "T3", "T4")
_IN_SRAM = "sram+K=local"
_TWO_LOCAL = f"{_IN_SRAM}+T0=local+T1=local"


def _with_private(prepared: Prepared, tables: tuple[str, ...], make: bool) -> Prepared:
    options = dict(prepared.workload)
    target = options.pop("target")
    settings = parse_options(options) | {"private_tables": tables, "make_copies": make}
    return prepare_algorithm(target, settings, prepared.job.machine)


def copies_made_by_workers(prepared: Prepared) -> Prepared:
    return _with_private(prepared, _TABLES, make=True)


def copies_loaded_by_host(prepared: Prepared) -> Prepared:
    return _with_private(prepared, _TABLES, make=False)


def local_copies_made_by_workers(prepared: Prepared) -> Prepared:
    return _with_private(prepared, _TABLES[:2], make=True)


def _shared(workers: int, size: int) -> Point:
    return chunked(workers, size).but(tables=_IN_SRAM)


def _made(workers: int, size: int) -> Point:
    return replace(_shared(workers, size), alter=copies_made_by_workers)


def _loaded(workers: int, size: int) -> Point:
    return replace(_shared(workers, size), alter=copies_loaded_by_host)


def _local(workers: int, size: int) -> Point:
    return replace(chunked(workers, size).but(tables=_TWO_LOCAL), alter=local_copies_made_by_workers)


_Form = Callable[[int, int], Point]
_NAMES: dict[_Form, str] = {_made: "in SRAM", _loaded: "in SRAM, free", _local: "in local memory"}


def evaluate(bench: Bench) -> Findings:
    lines = _lines(bench)
    points = (each(w, n) for w, form in lines for each in (_shared, form) for n in sizes(bench))
    bench.run("Shared tables against private copies", points)
    least, *_, most = sizes(bench)
    claims = [_sharing_wins(bench, least), _sharing_wins(bench, most), _few(bench, most), _why(bench, least)]
    summary = (
        f"With {MANY} workers, shared tables are {_lead(bench, _made, MANY, least):.2f} times as fast as "
        f"private copies on {size(least)}, and {_lead(bench, _made, MANY, most):.2f} times on {size(most)}."
    )
    return Findings(claims, [_section(bench)], [summary])


def _lines(bench: Bench) -> list[tuple[int, _Form]]:
    """Workers and form. Local memory has room for the copies of only one worker."""
    judged: list[tuple[int, _Form]] = [(_FEW, _made), (MANY, _made), (MANY, _loaded)]
    return judged if bench.quick else [*judged, (_ONE_EACH, _local)]


def _lead(bench: Bench, form: _Form, workers: int, size: int) -> float:
    """How many times as fast the shared tables are."""
    return bench[form(workers, size)].result.cycles / bench[_shared(workers, size)].result.cycles


def _extra(bench: Bench, form: _Form, workers: int, size: int) -> int:
    """Cycles beyond those of the shared tables."""
    return bench[form(workers, size)].result.cycles - bench[_shared(workers, size)].result.cycles


def _sharing_wins(bench: Bench, input_size: int) -> Claim:
    lead = _lead(bench, _made, MANY, input_size)
    return Claim(
        "E3",
        f"{MANY} workers, {size(input_size)}",
        "Threads beat processes by 1.9 on 32 cores",
        f"Shared tables are at least {percent(LITTLE)} faster than private copies",
        f"{lead:.2f} times as fast",
        not little(lead - 1),
        lambda: _copies_balance_the_channels(bench),
    )


def _copies_balance_the_channels(bench: Bench) -> Cause:
    least, middle, *_, most = sizes(bench)
    short, long = (_making(bench, n) for n in (least, most))
    shared, private = (_channel_loads(bench, form(MANY, most)) for form in (_shared, _loaded))
    one_channel = [form(MANY, middle).but(set={"sram.channels": 1}) for form in (_shared, _loaded)]
    change = bench[one_channel[0]].result.cycles / bench[one_channel[1]].result.cycles - 1
    return Cause(
        "The copying is paid for once, and the copies then load the SRAM channels more evenly than five "
        "shared tables on four channels can.",
        f"Copying takes {short:,} cycles on {size(least)} and {long:,} on {size(most)}. The channels are "
        f"{percent(min(shared))} to {percent(max(shared))} busy with shared tables, and the least "
        f"used is {percent(min(private))} busy with free copies. On a chip with one channel, free copies "
        f"change the rate by {change:+z.1%}.",
        close(long, short) and min(private) > min(shared) and abs(change) < _NOTHING,
    )


def _making(bench: Bench, input_size: int) -> int:
    return _extra(bench, _made, MANY, input_size) - _extra(bench, _loaded, MANY, input_size)


def _channel_loads(bench: Bench, point: Point) -> list[float]:
    return [channel.utilization for channel in bench[point].result.memories["sram"].channels]


def _few(bench: Bench, input_size: int) -> Claim:
    lead = _lead(bench, _made, _FEW, input_size)
    return Claim(
        "E3",
        f"{_FEW} workers, {size(input_size)}",
        "Threads lose slightly on two cores",
        f"Private copies are faster, by less than {percent(LITTLE)}",
        f"They change the rate by {1 / lead - 1:+.1%}",
        lead < 1 and little(1 / lead - 1),
        lambda: _nothing_to_win(bench, input_size),
    )


def _nothing_to_win(bench: Bench, input_size: int) -> Cause:
    load = max(_channel_loads(bench, _shared(_FEW, input_size)))
    change = 1 / _lead(bench, _loaded, _FEW, input_size) - 1
    return Cause(
        "Two workers leave SRAM mostly idle, so there is no queue for a copy to relieve.",
        f"Its channels are at most {percent(load)} busy. Even free copies change the rate by {change:+.1%}.",
        load < 0.5 and change < _NOTHING,
    )


def _why(bench: Bench, input_size: int) -> Claim:
    made, loaded = (_extra(bench, form, MANY, input_size) for form in (_made, _loaded))
    return Claim(
        "E3",
        "Source of the gap",
        "The cost of creating and managing a process",
        f"Copies that the host loads for free leave under {percent(TOLERANCE)} of the gap, "
        f"with {MANY} workers on the smallest input",
        f"{made:+,} cycles when made, and {loaded:+,} when free",
        made > 0 and loaded < TOLERANCE * made,
    )


def _section(bench: Bench) -> Section:
    inputs, lines = sizes(bench), _lines(bench)
    series = {
        f"{w} workers, {_NAMES[form]}": [1 / _lead(bench, form, w, n) for n in inputs] for w, form in lines
    }
    rows: list[Row] = [
        {"Workers": w, "Copies": _NAMES[form], **{size(n): _extra(bench, form, w, n) for n in inputs}}
        for w, form in lines
    ]
    series["Shared tables"] = [1.0] * len(inputs)
    title, kilobytes = "Throughput with private copies, against shared tables", [n >> 10 for n in inputs]
    formats = {size(n): "+," for n in inputs}
    return Section(
        "Shared tables against private copies",
        [
            "With shared tables, every worker reads the same five tables in SRAM. With private copies, each "
            "worker first copies all 5 KB to its own place in SRAM, eight words at a time, in microcode that "
            "is part of the run. The workers take their originals from the four channels in turn. As a "
            "control, the host loads the same copies for free.",
            f"A copy can also be put nearer. The full study has a case in which each of {_ONE_EACH} workers "
            "copies the two tables that fit its ME's local memory, and shares the other three.",
        ],
        [
            Chart(
                "copies",
                "line",
                title,
                kilobytes,
                {"": series},
                "Input, KB",
                "Times as fast",
                main=True,
                findings=["E3"],
            )
        ],
        [Table("copies", "Cycles beyond those of shared tables", rows, formats, main=True)],
    )
