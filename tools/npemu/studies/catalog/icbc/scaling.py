"""B1 to B3: speed-up by MEs and input size, beside the bound that the serial share and the barrier set."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import mean

from npemu.analysis.resources import MEMORY_TITLES
from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Section, Table
from npemu.studies.catalog.icbc.points import FEW, MANY, NAMES, Scope, listed, session
from npemu.studies.criteria import ALMOST_LINEAR
from npemu.words import size as amount

PUBLISHED = {"idea": 14.40, "rc6": 12.90, "rc4": 11.82, "3des": 11.41}
PUBLISHED |= {"mars": 11.26, "aes": 9.22, "blowfish": 8.46, "twofish": 7.38}
NEAR_THE_BOUND = 0.05
SAME_ORDER = 0.75  # of the pairs of ciphers; chance gives a half


@dataclass(frozen=True)
class Scaled:
    """One cipher on some MEs, against one ME."""

    speed_up: float
    serial_share: float
    barrier_cycles: int
    bound: float

    @property
    def shortfall(self) -> float:
        return 1 - self.speed_up / self.bound


def scaled(bench: Bench, cipher: str, mes: int, size: int) -> Scaled:
    """The serial time s is the part of one ME's set-up that more MEs do not shorten.

    It solves set-up(n) = s + (set-up(1) - s) / n, and cannot be more than the whole of set-up(1).
    """
    one, run = (bench[session(cipher, count, size)].result for count in (1, mes))
    alone, together = one.key_setup.setup_cycles, run.key_setup.setup_cycles
    serial = alone if mes == 1 else min(alone, max(0, (mes * together - alone) / (mes - 1)))
    share, barrier = serial / one.cycles, run.key_setup.barrier_cycles * (mes > 1)
    bound = 1 / ((1 - share) / mes + share + barrier / one.cycles)
    return Scaled(one.cycles / run.cycles, share, barrier, bound)


def examine(bench: Bench, scope: Scope) -> Findings:
    points = (session(c, mes, size) for size in scope.sizes for c in scope.ciphers for mes in scope.mes)
    bench.run("Speed-up", points)
    experiment = _Scaling(bench, scope)
    many = experiment.on(MANY)
    best, worst = (choose(many, key=lambda cipher: many[cipher].speed_up) for choose in (max, min))
    average = experiment.mean(MANY, scope.usual)
    summary = (
        f"At {amount(scope.usual)} on {MANY} MEs the mean speed-up is {average:.2f}, "
        f"from {many[worst].speed_up:.2f} for {NAMES[worst]} to {many[best].speed_up:.2f} for {NAMES[best]}."
    )
    claims = [*experiment.b1(), *experiment.b2(), *experiment.b3()]
    return Findings(claims, [experiment.section()], [summary])


class _Scaling:
    def __init__(self, bench: Bench, scope: Scope) -> None:
        self.bench, self.scope = bench, scope

    def on(self, mes: int, size: int | None = None) -> dict[str, Scaled]:
        return {c: scaled(self.bench, c, mes, size or self.scope.usual) for c in self.scope.ciphers}

    def mean(self, mes: int, size: int) -> float:
        return mean(each.speed_up for each in self.on(mes, size).values())

    def b1(self) -> Iterator[Claim]:
        usual, large = self.scope.usual, self.scope.large
        few, many, longer = self.mean(FEW, usual), self.mean(MANY, usual), self.mean(MANY, large)
        linear = ALMOST_LINEAR**2
        criterion = f"almost linear: {linear:.2f} or more"
        yield Claim("B1", "4 MEs, 16 KB", "mean speed-up 3.57", criterion, f"{few:.2f}", few >= linear)
        yield Claim(
            "B1",
            "16 MEs, 16 KB",
            "10.64",
            "more than on 4 MEs, but less for each ME",
            f"{many:.2f}: {many / MANY:.0%} of linear, against {few / FEW:.0%}",
            few < many < few * MANY / FEW,
        )
        yield Claim("B1", "16 MEs, 64 KB", "12.97", "more than at 16 KB", f"{longer:.2f}", longer > many)

    def b2(self) -> Iterator[Claim]:
        grid = [self.on(mes, size) for mes in self.scope.mes[1:] for size in self.scope.sizes]
        highest = max(each.speed_up / each.bound for row in grid for each in row.values())
        yield Claim(
            "B2",
            "The bound",
            "1 / ((1 - f)/n + f + o/T)",
            "no run is more than 1% above it",
            f"the highest is at {highest:.1%} of it",
            highest <= 1.01,
        )
        few, many = self.on(FEW), self.on(MANY)
        further = [c for c in many if many[c].shortfall > max(few[c].shortfall, NEAR_THE_BOUND)]
        yield Claim(
            "B2",
            "Queueing",
            "many ciphers fall further below it on 16 than on 4",
            f"half or more do, and to over {NEAR_THE_BOUND:.0%} below",
            ", ".join(f"{NAMES[c]} {few[c].shortfall:.0%} to {many[c].shortfall:.0%}" for c in further)
            or "none",
            2 * len(further) >= len(many),
        )
        if "idea" in many:
            gap = many["idea"].shortfall
            criterion = f"within {NEAR_THE_BOUND:.0%} on 16"
            yield Claim("B2", "IDEA", "stays near it", criterion, f"{gap:.1%} below", gap <= NEAR_THE_BOUND)

    def b3(self) -> Iterator[Claim]:
        many = self.on(MANY)
        ours = {cipher: each.speed_up for cipher, each in many.items()}
        yield Claim(
            "B3",
            "Order at 16 KB on 16",
            listed(PUBLISHED),
            f"{SAME_ORDER:.0%} of the pairs are in the same order",
            f"{listed(sorted(ours, key=ours.__getitem__, reverse=True))}: {_agreement(ours):.0%}",
            _agreement(ours) >= SAME_ORDER,
            self._why_the_order_differs,
        )
        if "blowfish" in many:
            first, second = sorted(many, key=lambda cipher: -many[cipher].serial_share)[:2]
            shares = ", then ".join(f"{NAMES[c]} {many[c].serial_share:.1%}" for c in (first, second))
            published = "has the largest serial share, 3.25%"
            yield Claim("B3", "Blowfish", published, "the largest", shares, first == "blowfish")

    def _why_the_order_differs(self) -> Cause:
        many = self.on(MANY)
        bounds = {cipher: each.bound for cipher, each in many.items()}
        agreement = _agreement({cipher: each.speed_up for cipher, each in many.items()}, bounds)
        return Cause(
            "By the paper's bound the order follows each kernel's serial share, and ours are not theirs.",
            f"Our own bounds put {agreement:.0%} of the pairs in the measured order.",
            agreement >= SAME_ORDER,
        )

    def section(self) -> Section:
        scope = self.scope
        headline = [self._row(cipher, MANY, scope.usual) for cipher in scope.ciphers]
        rows = [self._wide_row(cipher, size) for cipher in scope.ciphers for size in scope.sizes]
        formats = dict.fromkeys(("Speed-up", "Bound", "Published"), ".2f")
        formats |= {"Serial share": ".2%", "Below the bound": ".1%"}
        return Section(
            "Speed-up",
            [
                "The bound is 1 / ((1 - f)/n + f + o/T). T is the time on one ME and o the measured time in "
                "barriers. The serial share f is the part of T that is set-up and that n MEs do not shorten.",
                "Each ME has a copy of the tables in its local memory, and RC4 has a table for each chain. "
                "So set-up can take longer on 16 MEs than on one, and the bound does not allow for that.",
            ],
            [self._means_chart(), self._ciphers_chart()],
            [
                Table("speed-up-16", f"{amount(scope.usual)} on 16 MEs", headline, formats, main=True),
                Table("speed-up", "Every size and ME count", rows, dict.fromkeys(rows[0], ".2f")),
            ],
        )

    def _row(self, cipher: str, mes: int, size: int) -> Row:
        each, result = scaled(self.bench, cipher, mes, size), self.bench[session(cipher, mes, size)].result
        busiest = max(result.memories, key=lambda name: result.memories[name].utilization)
        return {
            "Cipher": NAMES[cipher],
            "Published": PUBLISHED[cipher],
            "Speed-up": each.speed_up,
            "Bound": each.bound,
            "Below the bound": each.shortfall,
            "Serial share": each.serial_share,
            "Set-up cycles": result.key_setup.setup_cycles,
            "Barrier cycles": each.barrier_cycles,
            "Bulk cycles": result.key_setup.bulk_cycles,
            "Busiest memory": f"{MEMORY_TITLES[busiest]} {result.memories[busiest].utilization:.0%}",
        }

    def _wide_row(self, cipher: str, size: int) -> Row:
        row: Row = {"Cipher": NAMES[cipher], "Input": amount(size)}
        for mes in self.scope.mes[1:]:
            each = scaled(self.bench, cipher, mes, size)
            row |= {f"On {mes}": each.speed_up, f"Bound on {mes}": each.bound}
        return row

    def _means_chart(self) -> Chart:
        mes = self.scope.mes
        panels = {
            amount(size): {
                "measured": [self.mean(count, size) for count in mes],
                "bound": [mean(each.bound for each in self.on(count, size).values()) for count in mes],
            }
            for size in self.scope.sizes
        }
        return Chart(
            "mean-speed-up",
            "line",
            "Mean speed-up",
            mes,
            panels,
            "MEs",
            "Speed-up",
            main=True,
            findings=["B1", "B2"],
        )

    def _ciphers_chart(self) -> Chart:
        mes, usual = self.scope.mes, self.scope.usual
        panels = {
            NAMES[cipher]: {
                **{
                    amount(size): [scaled(self.bench, cipher, count, size).speed_up for count in mes]
                    for size in self.scope.sizes
                },
                f"bound at {amount(usual)}": [scaled(self.bench, cipher, n, usual).bound for n in mes],
            }
            for cipher in self.scope.ciphers
        }
        return Chart(
            "speed-up",
            "line",
            "Speed-up of each cipher",
            mes,
            panels,
            "MEs",
            "Speed-up",
            main=True,
            findings=["B2", "B3"],
        )


def _agreement(ours: Mapping[str, float], theirs: Mapping[str, float] = PUBLISHED) -> float:
    return mean((ours[a] > ours[b]) == (theirs[a] > theirs[b]) for a, b in combinations(ours, 2))
