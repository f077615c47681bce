"""The paper's six experiments, as runs, charts and tables."""

from collections.abc import Callable
from statistics import fmean

from npemu.rows import Row
from npemu.studies import Chart, Run, Section, Table
from npemu.studies.catalog.ixp2800.findings import CONTROL_STORE, MIX, class_title
from npemu.studies.catalog.ixp2800.points import (
    BUS_BOUND,
    COMPUTE_BOUND,
    DRAM_BOUND,
    FASTER_MEMORY,
    PAIR_MODES,
    TEN,
    TITLES,
    Chip,
    arbiter,
    gain,
    gain_per_flow,
    limits,
    mix_share,
    titles,
)
from npemu.words import counted

LEVELS = ("none", "generic", "all")
STATES = ("executing", "aborted", "stalled", "idle")
MES, THREADS, BURSTS = (1, 2, 4, 8, 16), (1, 4, 8), (8, 16, 32, 64)
GROUPS = {"compute": COMPUTE_BOUND, "command bus": BUS_BOUND, "RDRAM": DRAM_BOUND}
RATE = "Mbit/s"
_FLOW_LEVEL_MES = {2: 1, 8: 8}  # by the MEs in pairs


def _cycles_chart(name: str, title: str, runs: dict[str, Run], finding: str) -> Chart:
    shares = {state: [run.share(state) for run in runs.values()] for state in STATES}
    return Chart(name, "share", title, list(runs), {"": shares}, x="ME cycles", findings=[finding])


def static_share(run: Run, name: str) -> float:
    return run.static_mix[name] / sum(run.static_mix.values())


def code(chip: Chip, title: str) -> Section:
    chip.bench.run(title, [chip.point(name, 1, 1, opt) for name in TEN for opt in ("none", "all")])
    raw = {name: chip(name, 1, 1, opt="none") for name in TEN}
    sizes: list[Row] = [
        {
            "Algorithm": TITLES[name],
            "Words": run.result.code_words,
            "Of the control store": run.result.code_words / CONTROL_STORE,
            "Words with all optimisations": chip(name, 1, 1).result.code_words,
            "Instructions a byte": run.result.instructions / run.result.bytes,
        }
        for name, run in raw.items()
    ]
    means: list[Row] = [
        {
            "Class": class_title(name),
            "Published": published,
            "Executed": fmean(mix_share(run, name) for run in raw.values()),
            "In the code": fmean(static_share(run, name) for run in raw.values()),
        }
        for name, published in MIX.items()
    ]
    words = {"words": [run.result.code_words for run in raw.values()]}
    mix = {class_title(name): [mix_share(run, name) for run in raw.values()] for name in MIX}
    return Section(
        title,
        ["One thread, with no optimisations. The ledger judges the instructions that were executed."],
        [
            Chart("code-size", "bar", "Code size", titles(TEN), {"": words}, y="words", findings=["A1"]),
            Chart(
                "mix",
                "share",
                "Instructions executed, by class",
                titles(TEN),
                {"": mix},
                findings=["A2", "A3"],
            ),
        ],
        [
            Table("code-size", "Code size", sizes, {"Of the control store": ".1%"}),
            Table("mean-mix", "Mean mix of the ten", means, dict.fromkeys(means[0], ".1%")),
        ],
    )


def optimisations(chip: Chip, title: str) -> Section:
    chip.bench.run(title, [chip.point(name, 1, 1, opt) for name in TEN for opt in LEVELS])
    rates = {opt: [chip(name, 1, 1, opt=opt).mbps for name in TEN] for opt in LEVELS}
    rows: list[Row] = [
        {"Algorithm": TITLES[name], **{opt: rates[opt][n] for opt in LEVELS}} for n, name in enumerate(TEN)
    ]
    runs = {f"{TITLES[name]}, {opt}": chip(name, 1, 1, opt=opt) for name in TEN for opt in LEVELS}
    return Section(
        title,
        ["One thread on one ME, with no optimisations, the generic ones, and all of them."],
        [
            Chart(
                "one-thread",
                "bar",
                "One thread, by optimisations",
                titles(TEN),
                {"": rates},
                y=RATE,
                main=True,
                findings=["A4", "A5", "A6"],
            ),
            _cycles_chart("one-thread-cycles", "Where one thread's ME spends its cycles", runs, "A7"),
        ],
        [Table("one-thread", "Throughput in Mbit/s", rows)],
    )


def scaling(chip: Chip, title: str) -> Section:
    chip.bench.run(title, [chip.point(name, mes, n) for name in TEN for mes in MES for n in THREADS])

    def rates(name: str, threads: int) -> list[float]:
        return [chip(name, mes, threads).mbps for mes in MES]

    speed_ups = {
        f"In the paper: {limit}": {TITLES[n]: [rate / rates(n, 8)[0] for rate in rates(n, 8)] for n in names}
        for limit, names in GROUPS.items()
    }
    by_threads = {counted(n, "thread"): {TITLES[name]: rates(name, n) for name in TEN} for n in THREADS}
    rows: list[Row] = [
        {
            "Algorithm": TITLES[name],
            "Threads": n,
            **{counted(mes, "ME"): chip(name, mes, n).mbps for mes in MES},
            "Limit at 16": " + ".join(limits(chip(name, 16, n))),
        }
        for name in TEN
        for n in THREADS
    ]
    doubling = [TITLES[name] for name in TEN if gain(chip(name, 16, 8), chip(name, 8, 8)) >= 0.25]
    return Section(
        title,
        [
            "The authors stopped at eight MEs, which are one cluster. The second brings command buses "
            "of its own, but shares the memories. With eight threads it gains 25% or more for "
            f"{', '.join(doubling) or 'none of the ten'}."
        ],
        [
            Chart(
                "speed-up",
                "line",
                "Speed-up over one ME, with eight threads each",
                MES,
                speed_ups,
                "MEs",
                "times",
                main=True,
                findings=["A8", "A9"],
            ),
            Chart(
                "scaling",
                "line",
                "Throughput by MEs and threads",
                MES,
                by_threads,
                "MEs",
                RATE,
                findings=["A8"],
            ),
        ],
        [Table("scaling", "Throughput in Mbit/s", rows)],
    )


def statistics(chip: Chip, title: str) -> Section:
    chip.bench.run(title, [chip.point(name, 8, n) for name in TEN for n in THREADS])
    runs = {TITLES[name]: chip(name, 8, 8) for names in GROUPS.values() for name in names}
    counts = [arbiter(run) for run in runs.values()]
    shares = {
        "granted": [each.granted / each.cycles for each in counts],
        "idle, queue full": [each.idle_queue_full / each.cycles for each in counts],
        "idle, no request": [each.idle_empty / each.cycles for each in counts],
    }
    rows = [_statistics_row(name, n, chip(name, 8, n)) for name in TEN for n in THREADS]
    heading = "The scratch and RDRAM arbiter at 8 MEs x 8 threads"
    return Section(
        title,
        ["The algorithms are in the order of the paper's groups: compute, command bus, RDRAM."],
        [
            _cycles_chart("eight-mes-cycles", "The MEs at 8 MEs x 8 threads", runs, "A9"),
            Chart(
                "arbiter",
                "share",
                heading,
                list(runs),
                {"": shares},
                x="bus cycles",
                main=True,
                findings=["A10", "A11"],
            ),
        ],
        [
            Table(
                "eight-mes",
                "Shares of all cycles at eight MEs",
                rows,
                dict.fromkeys(list(rows[0])[2:], ".0%"),
            )
        ],
    )


def _statistics_row(name: str, threads: int, run: Run) -> Row:
    counts = arbiter(run)
    return {
        "Algorithm": TITLES[name],
        "Threads": threads,
        **{f"ME {state}": run.share(state) for state in STATES},
        "Arbiter granted": counts.granted / counts.cycles,
        "Idle, queue full": counts.idle_queue_full / counts.cycles,
        "RDRAM occupied": run.result.memories["dram"].busiest.occupancy,
        "Limit": " + ".join(limits(run)),
    }


def memory(chip: Chip, title: str) -> Section:
    changes: dict[str, dict[str, object]] = {
        "faster clocks": {"set": FASTER_MEMORY},
        "64-byte bursts": {"burst": 64},
        "both": {"set": FASTER_MEMORY, "burst": 64},
    }
    variants: list[dict[str, object]] = [{"burst": size} for size in BURSTS]
    variants += changes.values()
    chip.bench.run(title, [chip.point(name, 8, 8, "all", **each) for name in TEN for each in variants])
    rates = {"as printed": [chip(name, 8, 8).mbps for name in TEN]}
    rates |= {label: [chip(name, 8, 8, **each).mbps for name in TEN] for label, each in changes.items()}
    by_burst = {TITLES[name]: [chip(name, 8, 8, burst=size).mbps for size in BURSTS] for name in TEN}
    rows: list[Row] = [
        {
            "Algorithm": TITLES[name],
            **{label: values[n] for label, values in rates.items()},
            **{f"burst {size}": rate for size, rate in zip(BURSTS, by_burst[TITLES[name]], strict=True)},
        }
        for n, name in enumerate(TEN)
    ]
    return Section(
        title,
        ["8 MEs x 8 threads. The faster clocks are 233 MHz for SRAM and 533 MHz for RDRAM."],
        [
            Chart(
                "memory",
                "bar",
                "Faster memory and longer bursts",
                titles(TEN),
                {"": rates},
                y=RATE,
                main=True,
                findings=["A12", "A15"],
            ),
            Chart(
                "bursts",
                "line",
                "Throughput by burst size",
                BURSTS,
                {"": by_burst},
                "bytes a command",
                RATE,
                findings=["A12"],
            ),
        ],
        [Table("memory", "Throughput in Mbit/s", rows)],
    )


def _against_flow_level(chip: Chip, name: str, mes: int, threads: int) -> Row:
    """One pair is set against the one ME that its flows would have had, and four against all eight."""
    alone, paired = chip(name, _FLOW_LEVEL_MES[mes], threads), chip.in_pairs(name, mes, threads)
    return {
        "Algorithm": TITLES[name],
        "Mode": PAIR_MODES[name],
        "Pairs": mes // 2,
        "Threads": threads,
        "Flow-level MEs": _FLOW_LEVEL_MES[mes],
        "Flow level": alone.mbps,
        "In pairs": paired.mbps if paired else None,
        "Gain per flow": gain_per_flow(paired, alone) if paired else None,
    }


def pairs(chip: Chip, title: str) -> Section:
    cases = [(name, mes, n) for name in PAIR_MODES for mes in _FLOW_LEVEL_MES for n in THREADS]
    alone = [chip.point(name, _FLOW_LEVEL_MES[mes], n) for name, mes, n in cases]
    chip.bench.run(title, [*alone, *(chip.pair_point(*case) for case in cases)])

    def speed_up(measure: Callable[[Run, Run], float], name: str, mes: int, n: int) -> float | None:
        run = chip.in_pairs(name, mes, n)
        return 1 + measure(run, chip(name, _FLOW_LEVEL_MES[mes], n)) if run else None

    panels = {
        label: {
            counted(n, "thread"): [speed_up(measure, name, mes, n) for name in PAIR_MODES] for n in THREADS
        }
        for label, measure, mes in (
            ("Per flow: one pair against one ME", gain_per_flow, 2),
            ("Per flow: four pairs against eight MEs", gain_per_flow, 8),
            ("In total: four pairs against eight MEs", gain, 8),
        )
    }
    rows = [_against_flow_level(chip, *case) for case in cases]
    heading = "Pairs of MEs against flow level"
    return Section(
        title,
        [
            "With the classic kernels, AES and DES split each block over two adjacent MEs, and the hashes "
            "give one ME a helper. "
            "A pair carries half as many flows as two MEs at flow level, so a flow must double to break even."
        ],
        [
            Chart(
                "pairs",
                "bar",
                heading,
                titles(PAIR_MODES),
                panels,
                y="times as fast",
                main=True,
                findings=["A13", "A14"],
            )
        ],
        [Table("pairs", "Throughput of all flows in Mbit/s", rows, {"Gain per flow": "+.0%"})],
    )


EXPERIMENTS: dict[str, Callable[[Chip, str], Section]] = {
    "Code and mix": code,
    "One thread": optimisations,
    "Scaling": scaling,
    "Eight MEs": statistics,
    "Memory": memory,
    "Pairs": lambda chip, title: pairs(chip.classic, title),
}
