"""B5: a barrier on scratch atomics, against a modelled hardware one."""

from itertools import pairwise
from statistics import mean

from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.icbc.points import MANY, NAMES, Scope, listed, session
from npemu.words import size as amount

PUBLISHED = "2.1% on 4, 3.8% on 8, 6.2% on 16"
WORTH_HAVING = 0.01
KINDS = ("software", "hardware")


def examine(bench: Bench, scope: Scope) -> Findings:
    experiment = _Barriers(bench, scope)
    points = (experiment.point(c, mes, kind) for c in scope.probed for mes in scope.mes[1:] for kind in KINDS)
    bench.run("Barriers", points)
    return Findings(experiment.claims(), [experiment.section()])


class _Barriers:
    def __init__(self, bench: Bench, scope: Scope) -> None:
        self.bench, self.ciphers, self.counts, self.size = bench, scope.probed, scope.mes[1:], scope.usual

    def point(self, cipher: str, mes: int, kind: str) -> Point:
        return session(cipher, mes, self.size).but(barrier=kind)

    def cycles(self, cipher: str, mes: int, kind: str) -> int:
        return self.bench[self.point(cipher, mes, kind)].result.key_setup.barrier_cycles

    def mean_cycles(self, kind: str) -> list[float]:
        return [mean(self.cycles(cipher, mes, kind) for cipher in self.ciphers) for mes in self.counts]

    def gain(self, cipher: str, mes: int) -> float:
        software, hardware = (self.bench[self.point(cipher, mes, kind)].result.cycles for kind in KINDS)
        return software / hardware - 1

    def claims(self) -> list[Claim]:
        times = list(zip(self.counts, *map(self.mean_cycles, KINDS), strict=True))
        gains = {mes: mean(self.gain(cipher, mes) for cipher in self.ciphers) for mes in self.counts}
        rising = all(fewer < more for fewer, more in pairwise(gains.values()))
        return [
            Claim(
                "B5",
                "Time in barriers",
                "the hardware one is quicker",
                "it takes fewer cycles on each number of MEs",
                ", ".join(f"{hard:.0f} against {soft:.0f} on {mes}" for mes, soft, hard in times),
                all(hard < soft for _, soft, hard in times),
            ),
            Claim(
                "B5",
                "Gain of the run",
                PUBLISHED,
                f"the mean rises with the MEs, to {WORTH_HAVING:.0%} or more",
                ", ".join(f"{gain:+z.2%} on {mes}" for mes, gain in gains.items()),
                rising and gains[MANY] >= WORTH_HAVING,
                self._why_small,
            ),
        ]

    def _why_small(self) -> Cause:
        software = self.mean_cycles("software")
        instant = {
            c: self.point(c, MANY, "hardware").but(set={"links.barrier_latency": 0}) for c in self.ciphers
        }
        self.bench.run("A barrier without latency", instant.values())
        best = max(
            self.bench[self.point(cipher, MANY, "software")].result.cycles / self.bench[point].result.cycles
            - 1
            for cipher, point in instant.items()
        )
        return Cause(
            "The software barriers, on scratch atomics, cost little and hardly grow: "
            f"{software[0]:.0f} cycles on {self.counts[0]} MEs, and "
            f"{software[-1]:.0f} on {MANY}.",
            f"Even a hardware barrier with no latency gains at most {best:.2%} on {MANY} MEs.",
            best < WORTH_HAVING,
        )

    def section(self) -> Section:
        rows: list[Row] = [
            {
                "Cipher": NAMES[cipher],
                "MEs": mes,
                **{kind.capitalize(): self.cycles(cipher, mes, kind) for kind in KINDS},
                "Gain of the run": self.gain(cipher, mes),
            }
            for cipher in self.ciphers
            for mes in self.counts
        ]
        panels, counts = {"": {kind: self.mean_cycles(kind) for kind in KINDS}}, [*map(str, self.counts)]
        title = f"Cycles in barriers at {amount(self.size)}"
        return Section(
            "Barriers",
            [
                f"The ciphers are {listed(self.ciphers)}. A barrier's time runs from the last arrival to the "
                "last release. A shared schedule passes two, before and after it is copied into place. RC4's "
                "schedules pass one.",
                "A run's gain can differ from the cycles saved, and even be negative: the MEs leave the two "
                "kinds at different times, so their later references meet differently.",
            ],
            [
                Chart(
                    "barriers",
                    "bar",
                    "Mean time in barriers",
                    counts,
                    panels,
                    "MEs",
                    "Cycles",
                    main=True,
                    findings=["B5"],
                )
            ],
            [Table("barriers", title, rows, {"Gain of the run": "+.2%"})],
        )
