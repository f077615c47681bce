"""The study's runs, and the figures that its claims and charts share."""

from collections.abc import Callable, Iterable, Mapping
from statistics import mean

from npemu.asm import Image
from npemu.asm.isa import required_switch
from npemu.emulator.replies import Engine
from npemu.runner import prepare
from npemu.studies import Bench, Point
from npemu.studies.catalog.extensions.points import (
    ALL,
    ALONE,
    CIPHERS,
    COMPUTE,
    KEPT,
    MACHINES,
    NO_CACHE,
    NO_ROTATES,
    SESSION,
    SHORT_SESSION,
    STOCK,
    Points,
)
from npemu.studies.catalog.extensions.profile import Values, branch_cycles, operation_mix, values_of

LONG_SESSION = 65536


class Measures:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.points = bench, Points(bench.quick)
        self.machines = [STOCK, NO_ROTATES, NO_CACHE, ALL] if bench.quick else list(MACHINES)
        self.kept = [COMPUTE] if bench.quick else list(KEPT)
        self.values: dict[str, Values] = {}
        self.mixes: dict[str, dict[str, float]] = {}
        self._images: dict[str, Image] = {}
        self._used: dict[str, set[str]] = {}

    def run_all(self) -> None:
        bench, points = self.bench, self.points
        bench.run("One ME", (self.one_me(c, machine) for c in CIPHERS for machine in (STOCK, ALL)))
        bench.run("One ME", (self.one_me(c, machine) for c in CIPHERS for machine in self.machines))
        bench.run("Value probe", map(points.probed, CIPHERS))
        bench.run("Key set-up", (points.keyed(c, length) for c in CIPHERS for length in points.lengths))
        bench.run("Key set-up", [points.keyed("blowfish", LONG_SESSION)])
        bench.run("One limit at a time", (points.limited(c, kept) for c in CIPHERS for kept in self.kept))
        bench.run("One limit at a time", map(self.short, CIPHERS))
        if not bench.quick:
            bench.run("One thread", (points.one_thread(c, ALL) for c in CIPHERS))
            bench.run("Sixteen MEs", (self.sixteen(c, machine) for c in CIPHERS for machine in self.machines))
        self.values = {c: values_of(*self._code_and_counts(points.probed(c))) for c in CIPHERS}
        self.mixes = {c: operation_mix(*self._code_and_counts(self.one_me(c))) for c in CIPHERS}

    def one_me(self, cipher: str, machine: str = STOCK) -> Point:
        """A switch that the kernel does not use when all are on leaves it the stock kernel."""
        if machine == STOCK or (machine in ALONE and not ALONE[machine].keys() & self._switches_used(cipher)):
            return self.points.counted(cipher)
        return self.points.one_me(cipher, machine)

    def short(self, cipher: str) -> Point:
        return self.one_me(cipher).but(bytes=SHORT_SESSION)

    def sixteen(self, cipher: str, machine: str = STOCK) -> Point:
        """A machine that changes nothing in a cipher's run on one ME needs no long run of its own."""

        def outcome(name: str) -> tuple[object, ...]:
            result = self.bench[self.one_me(cipher, name)].result
            return result.cycles, result.instructions, result.mix

        return self.points.sixteen(
            cipher, next(name for name in self.machines if outcome(name) == outcome(machine))
        )

    def rate(self, point: Point) -> float:
        """Bytes per 1,000 cycles."""
        result = self.bench[point].result
        return 1000 * result.bytes / result.cycles

    def gain(self, point: Point, over: Point) -> float:
        return self.rate(point) / self.rate(over) - 1

    def gains(self, machine: str, over: str = STOCK, sixteen: bool = False) -> dict[str, float]:
        where = self.sixteen if sixteen else self.one_me
        return {c: self.gain(where(c, machine), where(c, over)) for c in CIPHERS}

    def mean_gain(self, machine: str, over: str = STOCK, sixteen: bool = False) -> float:
        return mean(self.gains(machine, over, sixteen).values())

    def branch_share(self, cipher: str) -> float:
        point = self.one_me(cipher)
        return branch_cycles(*self._code_and_counts(point)) / self.bench[point].result.cycles

    def setup_cycles(self, point: Point) -> int:
        split = self.bench[point].result.key_setup
        return split.setup_cycles + split.barrier_cycles

    def setup_share(self, cipher: str, length: int = SESSION) -> float:
        point = self.points.keyed(cipher, length)
        return self.setup_cycles(point) / self.bench[point].result.cycles

    def limited_speed(self, cipher: str, kept: str) -> float:
        """How many times as fast as the stock chip one with only that limit is."""
        stock, limited = self.bench[self.short(cipher)], self.bench[self.points.limited(cipher, kept)]
        return stock.result.time_ns / limited.result.time_ns

    def dataflow_rate(self, cipher: str) -> float:
        """Bytes per 1,000 steps of the longest chain."""
        return 1000 * self.bench[self.points.probed(cipher)].result.bytes / self.values[cipher].chain

    def headroom(self, cipher: str) -> float:
        """How much faster than one ME the dataflow limit of a single session is."""
        return self.dataflow_rate(cipher) / self.rate(self.one_me(cipher)) - 1

    def parallelism(self, cipher: str) -> float:
        """Instructions for each step of the longest chain."""
        return self.bench[self.points.probed(cipher)].result.instructions / self.values[cipher].chain

    def _switches_used(self, cipher: str) -> set[str]:
        if cipher not in self._used:
            self._used[cipher] = set(map(required_switch, self._image(self.points.one_me(cipher, ALL)).words))
        return self._used[cipher]

    def _image(self, point: Point) -> Image:
        if (key := point.key()) not in self._images:
            self._images[key] = prepare(point.target, point.options).images[0]
        return self._images[key]

    def _code_and_counts(self, point: Point) -> tuple[Image, Engine]:
        return self._image(point), self.bench[point].result.counters["mes"][0]


def each(figure: Callable[[str], float], ciphers: Iterable[str] = CIPHERS) -> dict[str, float]:
    return {cipher: figure(cipher) for cipher in ciphers}


def ranked(figures: Mapping[str, float]) -> list[str]:
    """Largest first."""
    return sorted(figures, key=lambda name: -figures[name])


def listed(figures: Mapping[str, float], spec: str, names: Iterable[str] | None = None) -> str:
    chosen = ranked(figures) if names is None else dict.fromkeys(names)
    return ", ".join(f"{CIPHERS.get(name, name)} {figures[name]:{spec}}" for name in chosen)
