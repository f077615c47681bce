"""The study's experiments, as charts and tables."""

from npemu.rows import Row
from npemu.studies import Bench, Chart, Section, Table
from npemu.studies.catalog.offload.claims import WHOLE_CHIP, busiest_bus
from npemu.studies.catalog.offload.engines import (
    BESIDE,
    CHIP,
    ENGINES,
    IDLE,
    IPSEC,
    LONG,
    SHORT,
    SOFTWARE,
    TRAFFIC,
    WORK,
    Case,
    beside,
    best,
    measure,
    rate,
    rate_beside,
    run_of,
)

_CLOCKS = (700, 350, 175, 88, 44)


def all_sections(bench: Bench) -> list[Section]:
    sections = [_scaling(bench), _algorithms(bench), _traffic(bench)]
    return sections if bench.quick else [*sections, _slower_units(bench)]


def _compared(bench: Bench, case: Case) -> Row:
    rates = {engine: rate(bench, engine, case) for engine in ENGINES}
    top = max(rates.values())
    return {**rates, "Fastest": "; ".join(engine for engine in ENGINES if rates[engine] > 0.98 * top)}


def _limits(bench: Bench, case: Case) -> Row:
    return {engine: run_of(bench, engine, case).result.bottleneck.kind for engine in ENGINES}


def _scaling(bench: Bench) -> Section:
    counts, sizes = ((1, 16), (SHORT, LONG)) if bench.quick else ((1, 2, 4, 8, 16), (SHORT, 256, LONG))
    measure(bench, "Packet size and MEs", [Case(mes, size) for size in sizes for mes in counts])
    panels = {
        f"{size:,}-byte packets": {
            engine: [rate(bench, engine, Case(mes, size)) for mes in counts] for engine in ENGINES
        }
        for size in sizes
    }
    places: dict[Case, Row] = {
        Case(mes, size): {"Bytes": size, "MEs": mes} for size in sizes for mes in counts if mes in (1, 4, 16)
    }
    return Section(
        "Packet size and MEs",
        [
            "Software gains from every ME. A shared unit needs only enough threads to keep it fed. Each "
            "packet costs a key, an IV and two more blocks of SHA-1 wherever it is worked on, so short "
            "packets slow all five. In the chart, software lies under instructions, and the chip's two "
            "units under those of the clusters. A limit is the one that a run's report names."
        ],
        [
            Chart(
                "scaling",
                "line",
                "AES-CBC with HMAC-SHA-1",
                counts,
                panels,
                "MEs",
                "Mbit/s",
                True,
                ["O1", "O3"],
            )
        ],
        [
            Table(
                "rates", "Mbit/s", [row | _compared(bench, case) for case, row in places.items()], main=True
            ),
            Table(
                "limits", "Limits", [row | _limits(bench, case) for case, row in places.items()], main=True
            ),
        ],
    )


def _algorithms(bench: Bench) -> Section:
    cases = [Case(16, LONG, work) for work in ((IPSEC, "SHA-1") if bench.quick else WORK)]
    measure(bench, "Each algorithm", cases)
    series = {engine: [rate(bench, engine, case) for case in cases] for engine in ENGINES}
    names = [case.work for case in cases]
    parts = [_parts(bench, engine) for engine in ENGINES]
    return Section(
        "Each algorithm, on the whole chip",
        [
            f"All 16 MEs work on packets of {LONG:,} bytes. The last table is for AES with HMAC, and shows "
            "how busy each sort of part is: the MEs on average, and the busiest bus, channel and unit."
        ],
        [
            Chart(
                "algorithms",
                "bar",
                "Each algorithm on 16 MEs",
                names,
                {"": series},
                y="Mbit/s",
                main=True,
                findings=["O1", "O2"],
            )
        ],
        [
            Table("algorithms", "Mbit/s", [{"Work": c.work} | _compared(bench, c) for c in cases], main=True),
            Table("their-limits", "Limits", [{"Work": c.work} | _limits(bench, c) for c in cases], main=True),
            Table("busy", "What is busy", parts, dict.fromkeys(parts[0], ".0%"), main=True),
        ],
    )


def _parts(bench: Bench, engine: str) -> Row:
    run = run_of(bench, engine, WHOLE_CHIP)
    busiest = {
        name: max(channel.utilization for channel in memory.channels)
        for name, memory in run.result.memories.items()
    }
    others = {"Bus": busiest_bus(run.result), "RDRAM": busiest["dram"], "Unit": busiest.get("crypto")}
    return {"Engine": engine, "MEs": run.busy, **others}


def _traffic(bench: Bench) -> Section:
    kinds = [IDLE, *TRAFFIC]
    bench.run("Beside other traffic", [beside(bench, engine, kind) for engine in ENGINES for kind in kinds])
    series = {engine: [rate_beside(bench, engine, kind) for kind in kinds] for engine in ENGINES}
    rows: list[Row] = [
        {
            "Engine": engine,
            "Idle, Mbit/s": idle,
            **{kind: busy / idle - 1 for kind, busy in zip(TRAFFIC, rates, strict=True)},
            "Overlap": min(_overlap(bench, engine, kind) for kind in TRAFFIC),
        }
        for engine, (idle, *rates) in series.items()
    ]
    return Section(
        "Beside other traffic",
        [
            f"The work has MEs 0 to {BESIDE.mes - 1}, all in one cluster. The traffic is a small program on "
            "eight threads of each other ME. Table look-ups are one-word reads of scratch by the cluster's "
            "other four MEs, over the buses that the units use. RDRAM streams are 64-byte reads and writes "
            "by the other twelve. The overlap is the share of the work's time that had traffic."
        ],
        [
            Chart(
                "traffic",
                "bar",
                "Four MEs beside other traffic",
                kinds,
                {"": series},
                y="Mbit/s",
                findings=["O1"],
            )
        ],
        [Table("traffic", "Change of rate", rows, dict.fromkeys(TRAFFIC, "+.0%") | {"Overlap": ".0%"}, True)],
    )


def _overlap(bench: Bench, engine: str, traffic: str) -> float:
    work, other = bench[beside(bench, engine, traffic)].result.parts
    return min(1, other.cycles / work.cycles)


def _slower_units(bench: Bench) -> Section:
    cases = [Case(mes, LONG) for mes in (1, 4, 16)]
    points = {
        (case, clock): best(bench, CHIP, case).but(set={"crypto.clock_mhz": clock})
        for case in cases
        for clock in _CLOCKS
    }
    bench.run("Slower units", points.values())
    rows: list[Row] = [
        {"MEs": case.mes}
        | {
            f"{clock} MHz": bench[points[case, clock]].result.throughput_mbps / rate(bench, SOFTWARE, case)
            for clock in _CLOCKS
        }
        for case in cases
    ]
    return Section(
        "Slower units",
        ["The units' speed is a guess, so here their clock is halved in turn. Below 1, software wins."],
        tables=[Table("slower", "Two shared units, times as fast as software", rows, main=True)],
    )
