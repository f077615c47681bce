"""B4: reading no, one or two Iblocks ahead, as the MEs get faster and memory does not."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import mean

from npemu.experiments.limits import faster_me
from npemu.machine import Machine
from npemu.rows import Row
from npemu.studies import Bench, Cause, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.icbc.points import FEW, KB, NAMES, Scope, bulk, listed
from npemu.studies.criteria import LITTLE, little

SIZE = 8 * KB
NOTICEABLE = 0.02  # a gain
MOST_OF_IT = 0.9


def _point(cipher: str, depth: int, factor: int = 1) -> Point:
    return bulk(cipher, FEW, SIZE).but(prefetch=depth, set=faster_me(Machine(), factor) if factor > 1 else {})


def examine(bench: Bench, scope: Scope) -> Findings:
    points = [_point(cipher, depth) for cipher in scope.ciphers for depth in (0, 1)]
    points += [_point(c, depth, f) for f in scope.clock_factors for c in scope.probed for depth in range(3)]
    bench.run("Prefetch", points)
    experiment = _Prefetch(bench, scope)
    return Findings([*experiment.at_the_stock_clock(), *experiment.by_clock()], [experiment.section()])


class _Prefetch:
    def __init__(self, bench: Bench, scope: Scope) -> None:
        self.bench, self.scope = bench, scope
        self.clocks = [factor * Machine().me.clock_mhz for factor in scope.clock_factors]

    def gain(self, cipher: str, depth: int, factor: int = 1, over: int = 0) -> float:
        before, after = (self.bench[_point(cipher, each, factor)].result.cycles for each in (over, depth))
        return before / after - 1

    def waiting(self, cipher: str, depth: int, factor: int = 1) -> float:
        """An ME's idle cycles that RDRAM ended, for reads and writes alike."""
        engines = self.bench[_point(cipher, depth, factor)].result.mes
        return mean(engine.idle_by["dram"] for engine in engines)

    def at_the_stock_clock(self) -> Iterator[Claim]:
        gains = {cipher: self.gain(cipher, 1) for cipher in self.scope.ciphers}
        hidden = {cipher: 1 - self.waiting(cipher, 1) / self.waiting(cipher, 0) for cipher in gains}
        exposed = [cipher for cipher in hidden if hidden[cipher] < MOST_OF_IT]
        yield Claim(
            "B4",
            "Latency",
            "prefetch hides it",
            f"{MOST_OF_IT:.0%} of the wait for RDRAM goes, for every cipher",
            f"{min(hidden.values()):.0%} to {max(hidden.values()):.0%}; too little for {listed(exposed)}",
            not exposed,
        )
        average, least = mean(gains.values()), min(gains, key=gains.__getitem__)
        measured = f"{average:.1%}, from {gains[least]:.1%} to {max(gains.values()):.1%}"
        yield Claim("B4", "Gain", "modest", f"the mean is under {LITTLE:.0%}", measured, little(average))
        if "3des" in gains:
            measured = f"{NAMES[least]}, {gains[least]:.1%}"
            yield Claim("B4", "3DES", "gains least", "the smallest gain", measured, least == "3des")

    def by_clock(self) -> Iterator[Claim]:
        ciphers, factors = self.scope.probed, self.scope.clock_factors
        best = [mean(max(self.gain(c, depth, f) for depth in (1, 2)) for c in ciphers) for f in factors]
        first = [mean(self.gain(cipher, 1, factor) for cipher in ciphers) for factor in factors]
        yield Claim(
            "B4",
            "Clock",
            "the gain grows with it",
            "the mean gain, at the better depth, rises at every step",
            f"{self._at_each_clock(best)}. One ahead alone: {', '.join(f'{gain:.0%}' for gain in first)}",
            all(slower < faster for slower, faster in pairwise(best)),
        )
        second = [max(self.gain(cipher, 2, factor, over=1) for cipher in ciphers) for factor in factors]
        yield Claim(
            "B4",
            "Two ahead",
            "called for by a longer latency",
            f"the best gain over one ahead is under {NOTICEABLE:.0%} at the stock clock, and over it at "
            "the fastest",
            self._at_each_clock(second),
            second[0] < NOTICEABLE < second[-1],
            self._why_needed_already,
        )

    def _at_each_clock(self, gains: list[float]) -> str:
        return ", ".join(
            f"{gain:.0%} at {mhz / 1000:g} GHz" for gain, mhz in zip(gains, self.clocks, strict=True)
        )

    def _why_needed_already(self) -> Cause:
        ciphers = self.scope.probed
        left = {cipher: self.waiting(cipher, 1) / self.waiting(cipher, 0) for cipher in ciphers}
        gains = {cipher: self.gain(cipher, 2, over=1) for cipher in ciphers}
        found = (f"{NAMES[c]} keeps {left[c]:.0%} of its wait, and gains {gains[c]:.0%}" for c in ciphers)
        return Cause(
            "For the quickest kernel, RDRAM's latency at the stock clock is already the longer one.",
            f"Going from one ahead to two: {'; '.join(found)}.",
            all((gains[c] >= NOTICEABLE) == (left[c] > 1 - MOST_OF_IT) for c in ciphers),
        )

    def section(self) -> Section:
        scope = self.scope
        depths = {"one ahead": 1, "two ahead": 2}
        panels = {
            NAMES[cipher]: {
                name: [1 + self.gain(cipher, depth, factor) for factor in scope.clock_factors]
                for name, depth in depths.items()
            }
            for cipher in scope.probed
        }
        stock: list[Row] = [
            {
                "Cipher": NAMES[cipher],
                "Gain": self.gain(cipher, 1),
                "Wait for RDRAM without prefetch": round(self.waiting(cipher, 0)),
                "With it": round(self.waiting(cipher, 1)),
            }
            for cipher in scope.ciphers
        ]
        title, clocks = "Speed-up over no prefetch", [f"{mhz / 1000:g}" for mhz in self.clocks]
        return Section(
            "Prefetch",
            [
                f"These runs have {FEW} MEs, {SIZE // KB} KB and the host's key set-up. Only the MEs' clock "
                "changes: the buses and memories keep their speed. Waits are in cycles for each ME.",
                "Reading two ahead takes a second pair of a thread's 15 signals. A kernel that wants them "
                "for look-ups in memory, as AES does, then has fewer in flight, and loses on balance.",
            ],
            [
                Chart(
                    "prefetch",
                    "bar",
                    title,
                    clocks,
                    panels,
                    "ME clock (GHz)",
                    "Speed-up",
                    main=True,
                    findings=["B4"],
                )
            ],
            [Table("prefetch", "At the stock clock", stock, {"Gain": "+.1%"}, main=True)],
        )
