"""B6: how long the buses are held while each ME does one Iblock, beside the formula."""

from dataclasses import dataclass

from npemu.analysis.resources import MEMORY_TITLES
from npemu.machine import Machine
from npemu.result import Result
from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Section, Table
from npemu.studies.catalog.icbc.points import IBLOCK, MANY, NAMES, Scope, listed, session
from npemu.studies.criteria import LITTLE, TOLERANCE, close, little

_BUS = Machine().bus


@dataclass(frozen=True)
class Round:
    """ME cycles, while every ME does one Iblock."""

    cycles: float
    held: float  # all the command and data buses together
    busiest: float


def formula(mes: int) -> int:
    """n x (cycles a transaction + Iblock / bus width) x clock ratio, once to read and once to write."""
    return 2 * mes * (_BUS.command_cycles + IBLOCK // (4 * _BUS.d_words_per_cycle)) * _BUS.clock_divider


def _busy(result: Result) -> list[float]:
    return [*(arbiter.granted for arbiter in result.arbiters), *(bus.busy for bus in result.buses)]


def _round(short: Result, long: Result) -> Round:
    """The difference between two input sizes, in which the key set-up cancels."""
    rounds = (long.bytes - short.bytes) / (IBLOCK * len(long.mes))
    held = [(b - a) * _BUS.clock_divider / rounds for a, b in zip(_busy(short), _busy(long), strict=True)]
    return Round((long.cycles - short.cycles) / rounds, sum(held), max(held))


def examine(bench: Bench, scope: Scope) -> Findings:
    rounds = {
        (cipher, mes): _round(*(bench[session(cipher, mes, size)].result for size in scope.sizes[-2:]))
        for cipher in scope.ciphers
        for mes in scope.mes
    }
    off = [c for c in scope.ciphers if not all(close(rounds[c, n].held, formula(n)) for n in scope.mes)]
    shares = {c: rounds[c, MANY].busiest / rounds[c, MANY].cycles for c in scope.ciphers}
    crowded = [cipher for cipher, share in shares.items() if not little(share)]
    fitting = [cipher for cipher in scope.ciphers if cipher not in off]
    claims = [
        Claim(
            "B6",
            "The formula",
            "20 n cycles on their bus",
            f"every cipher is within {TOLERANCE:.0%} of it, which on our buses is {formula(1)} n",
            "; ".join(
                [
                    f"it fits {listed(fitting)}",
                    *(f"{NAMES[c]} {rounds[c, MANY].held / MANY:,.0f} n" for c in off),
                ]
            ),
            not off,
            lambda: _look_ups_cross_the_buses(bench, scope, off),
        ),
        Claim(
            "B6",
            "Against the compute time",
            "far below it",
            f"on 16 MEs, no bus is held for {LITTLE:.0%} of the time",
            ", ".join(f"{NAMES[c]} {shares[c]:.0%}" for c in sorted(shares, key=shares.__getitem__)),
            not crowded,
        ),
    ]
    return Findings(claims, [_section(scope, rounds)])


def _look_ups_cross_the_buses(bench: Bench, scope: Scope, off: list[str]) -> Cause:
    placements = {c: bench[session(c, MANY, scope.usual)].result.placement for c in scope.ciphers}
    outside = [c for c, tables in placements.items() if any(each.tier in MEMORY_TITLES for each in tables)]
    return Cause(
        "The paper's formula counts input and output alone. Here a look-up in a table outside the ME also "
        "crosses the buses.",
        f"The ciphers with such a table are {listed(outside)}.",
        outside == off,
    )


def _section(scope: Scope, rounds: dict[tuple[str, int], Round]) -> Section:
    rows: list[Row] = [
        {
            "Cipher": NAMES[cipher],
            "MEs": mes,
            "Formula": formula(mes),
            "All buses": round(each.held),
            "Busiest bus": round(each.busiest),
            "Time": round(each.cycles),
        }
        for (cipher, mes), each in rounds.items()
    ]
    names = [NAMES[cipher] for cipher in scope.ciphers]
    many = [rounds[cipher, MANY] for cipher in scope.ciphers]
    series: dict[str, list[float]] = {
        "formula": [formula(MANY)] * len(many),
        "all buses": [each.held for each in many],
        "busiest bus": [each.busiest for each in many],
        "time for the Iblock": [each.cycles for each in many],
    }
    title = "Bus occupancy while 16 MEs do an Iblock each"
    return Section(
        "Bus occupancy",
        [
            "The formula is n x (cycles for a transaction + Iblock / bus width) x clock ratio. Here an "
            f"Iblock is read and also written, which makes {formula(1)} n ME cycles. The chip has several "
            "buses, so the measure is their sum, from the difference between the two largest inputs.",
        ],
        [Chart("buses", "bar", title, names, {"": series}, "", "ME cycles", main=True, findings=["B6"])],
        [Table("buses", "ME cycles while every ME does one Iblock", rows)],
    )
