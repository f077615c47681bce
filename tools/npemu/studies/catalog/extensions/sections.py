"""The study's charts and tables."""

from collections.abc import Callable, Iterable, Mapping

from npemu.rows import Row
from npemu.studies import Chart, Section, Table
from npemu.studies.catalog.extensions.measures import Measures, each, listed
from npemu.studies.catalog.extensions.points import ALL, ALONE, CIPHERS, NO_CACHE, NO_LIMIT, NO_ROTATES, STOCK
from npemu.studies.catalog.extensions.profile import KINDS
from npemu.words import size

TITLES = list(CIPHERS.values())
RATE = "bytes per 1,000 cycles"

Columns = Mapping[str, Mapping[str, float]]  # by heading, and then by cipher


def summary(m: Measures) -> list[str]:
    gains = m.gains(ALL)
    sixteen = "" if m.bench.quick else f", and {m.mean_gain(ALL, sixteen=True):.0%} on sixteen"
    return [
        f"All the extensions together gain {m.mean_gain(ALL):.0%} on average on one ME{sixteen}.",
        f"By cipher, on one ME: {listed(gains, '+.0%')}.",
    ]


def sections(m: Measures) -> list[Section]:
    return [make(m) for make in (_rates, _mix, _setup, _gains, _no_rotates, _limits, _values)]


def _file(topic: str, place: str) -> str:
    return f"{topic}-{place.lower().replace(' ', '-')}"


def _columns(figure: Callable[[str, str], float], headings: Iterable[str]) -> Columns:
    return {heading: {cipher: figure(cipher, heading) for cipher in CIPHERS} for heading in headings}


def _series(columns: Columns, scale: float = 1) -> dict[str, list[float]]:
    return {name: [scale * column[cipher] for cipher in CIPHERS] for name, column in columns.items()}


def _table(
    name: str, title: str, columns: Columns, spec: str | Mapping[str, str], main: bool = True
) -> Table:
    rows: list[Row] = [
        {"Cipher": shown, **{heading: column[cipher] for heading, column in columns.items()}}
        for cipher, shown in CIPHERS.items()
    ]
    return Table(name, title, rows, dict.fromkeys(columns, spec) if isinstance(spec, str) else spec, main)


def _rates(m: Measures) -> Section:
    places = {"one ME": m.one_me}
    if not m.bench.quick:
        places = {"one thread": m.points.one_thread, **places, "sixteen MEs": m.sixteen}
    panels = {
        place: {machine: {c: m.rate(point(c, machine)) for c in CIPHERS} for machine in (STOCK, ALL)}
        for place, point in places.items()
    }
    columns = {f"{place}, {name}": rates for place, panel in panels.items() for name, rates in panel.items()}
    charts = [
        Chart(
            _file("rates", place),
            "bar",
            f"Rates on {place}",
            TITLES,
            {"": _series(panel)},
            y=RATE,
            findings=["C1"],
        )
        for place, panel in panels.items()
    ]
    return Section(
        "Rates (C1)",
        ["The stock chip, and one with all the extensions."],
        charts,
        [_table("rates", RATE.capitalize(), columns, ".1f")],
    )


def _mix(m: Measures) -> Section:
    columns = _columns(lambda cipher, kind: m.mixes[cipher][kind], KINDS)
    return Section(
        "Operation mix (C2)",
        [
            "Instructions executed on the stock chip, by the macro that they came from. A "
            "substitution includes "
            "its addressing, and the operation that folds the entry in."
        ],
        [
            Chart(
                "mix",
                "share",
                "What the instructions are for",
                TITLES,
                {"": _series(columns)},
                main=True,
                findings=["C2"],
            )
        ],
        [_table("mix", "Share of instructions", columns, ".0%", main=False)],
    )


def _setup(m: Measures) -> Section:
    columns = {size(n): {c: m.setup_share(c, n) for c in CIPHERS} for n in m.points.lengths}
    lines = {title: [100 * column[c] for column in columns.values()] for c, title in CIPHERS.items()}
    cycles = {"set-up cycles": each(lambda c: m.setup_cycles(m.points.keyed(c)))}
    formats = dict.fromkeys(columns, ".1%") | dict.fromkeys(cycles, ",")
    title = "Set-up's share of a session"
    return Section(
        "Key set-up (C3)",
        ["One thread of the stock chip expands its key in microcode, and then encrypts one session."],
        [
            Chart(
                "setup",
                "line",
                title,
                m.points.lengths,
                {"": lines},
                x="session, bytes",
                y="% of cycles",
                findings=["C3"],
            )
        ],
        [_table("setup", title, cycles | columns, formats)],
    )


def _gains(m: Measures) -> Section:
    machines = [name for name in (*ALONE, NO_CACHE, ALL) if name in m.machines]
    places = {"one ME": False} if m.bench.quick else {"one ME": False, "sixteen MEs": True}
    panels = {
        place: {name: m.gains(name, sixteen=sixteen) for name in machines}
        for place, sixteen in places.items()
    }
    series = {place: _series(panel, 100) for place, panel in panels.items()}
    return Section(
        "The gain from each extension (C4)",
        [
            "Each switch alone, and then together, over the stock chip. Sixteen MEs share the memories. An "
            "instruction that only saves cycles gains nothing there once a memory is the limit, while the "
            "cache also takes references off the buses."
        ],
        [
            Chart(
                "gains", "bar", "Gain over the stock chip", TITLES, series, y="%", main=True, findings=["C4"]
            )
        ],
        [_table(_file("gains", place), f"Gain on {place}", panel, "+.0%") for place, panel in panels.items()],
    )


def _no_rotates(m: Measures) -> Section:
    columns = {"one ME": m.gains(STOCK, NO_ROTATES)}
    if not m.bench.quick:
        columns["sixteen MEs"] = m.gains(STOCK, NO_ROTATES, sixteen=True)
    title = "Extra time without rotates"
    return Section(
        "The machine without rotates (C5)",
        ["It has no rotating shifter and no dbl_shf, so byte swaps cost more too."],
        [Chart("no-rotates", "bar", title, TITLES, {"": _series(columns, 100)}, y="%", findings=["C5"])],
        [_table("no-rotates", title, columns, "+.1%")],
    )


def _limits(m: Measures) -> Section:
    columns = _columns(m.limited_speed, m.kept)
    title = "Speed with only one limit, as a multiple of the stock chip's"
    return Section(
        "One limit put back at a time (C6)",
        [
            "Every limit that npemu explain knows is lifted, and one is put back, on one ME with sessions of "
            f"512 B. With {NO_LIMIT} put back, the ME is 16 times as fast. The nearer a figure "
            "is to 1, the more "
            "that limit alone accounts for the stock chip's speed."
        ],
        [Chart("limits", "bar", title, TITLES, {"": _series(columns)}, y="times as fast", findings=["C6"])],
        [_table("limits", title, columns, ".2f")],
    )


def _values(m: Measures) -> Section:
    rates = {"one ME": each(lambda c: m.rate(m.one_me(c))), "dataflow limit": each(m.dataflow_rate)}
    repeats = {
        "all results": each(lambda c: m.values[c].repeating),
        "most predictable instruction": each(lambda c: m.values[c].highest()),
    }
    columns = rates | {"headroom": each(m.headroom), "instructions a step": each(m.parallelism)}
    formats = dict.fromkeys(columns, ".1f") | {"headroom": ",.0%"}
    title = "Results that repeat the last one"
    return Section(
        "Dataflow limit and value prediction (C6, C7)",
        [
            "A probe follows one session on the stock chip. The dataflow limit is its rate if "
            "every instruction "
            "and reference took one cycle, and waited only for its operands. A result repeats if the same "
            "instruction of the rounds gave it the time before."
        ],
        [
            Chart(
                "dataflow", "bar", "The dataflow limit", TITLES, {"": _series(rates)}, y=RATE, findings=["C6"]
            ),
            Chart("repeats", "bar", title, TITLES, {"": _series(repeats, 100)}, y="%", findings=["C7"]),
        ],
        [
            _table("dataflow", f"The dataflow limit, in {RATE}", columns, formats),
            _table("repeats", title, repeats, ".1%"),
        ],
    )
