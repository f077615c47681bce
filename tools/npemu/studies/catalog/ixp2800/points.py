"""The paper's algorithms and set-ups, as points."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from npemu.analysis.statistics import Arbiter
from npemu.studies import Bench, Point, Run
from npemu.studies.bench import CLASSIC

PRESET = "ixp2800-2004"
PRESETS = {CLASSIC: PRESET, "compiled": "ixp2800-2004-compiled"}  # each is fitted with its own kernels
TITLES = {
    "des": "DES", "aes": "AES", "idea": "IDEA", "rc5": "RC5", "rc6": "RC6", "blowfish": "Blowfish",
    "rc4": "RC4", "seal": "SEAL", "md5": "MD5", "sha1": "SHA-1",
}  # fmt: skip
TEN = tuple(TITLES)
BLOCK, STREAM, HASHES = TEN[:6], TEN[6:8], TEN[8:]
CIPHERS = BLOCK + STREAM

# The paper's three groups at eight MEs.
COMPUTE_BOUND = ("des", "idea", "sha1")
BUS_BOUND = ("aes", "blowfish", "seal")
DRAM_BOUND = ("rc4", "rc5", "rc6", "md5")

PAIR_MODES = {"aes": "fork-join", "des": "fork-join", "md5": "helper", "sha1": "helper"}
FASTER_MEMORY = {"sram.clock_mhz": 233, "dram.clock_mhz": 533}


def flow_bytes(name: str, threads: int) -> int:
    """Enough for a steady rate. `threads` counts those of all the MEs."""
    return (4096 if name in HASHES else 1024) * (4 if threads <= 8 else 1)


Change = Callable[[Point], Point]


def unchanged(point: Point) -> Point:
    return point


def with_options(**options: Any) -> Change:
    return lambda point: point.but(**options)


@dataclass(frozen=True)
class Chip:
    """The paper's set-ups on the bench. `change` acts on each, to ask what if."""

    bench: Bench
    change: Change = unchanged
    kernel: str = CLASSIC

    @property
    def classic(self) -> "Chip":
        """Only the classic kernels can run on a pair of MEs."""
        return replace(self, kernel=CLASSIC)

    def point(self, name: str, mes: int, threads: int, opt: str = "all", **options: Any) -> Point:
        # The paper names only AES and Blowfish as having their tables split over the tiers.
        switches = f"{opt}-place" if name == "seal" and opt != "none" else opt
        size = {"mes": mes, "threads": threads, "bytes": flow_bytes(name, mes * threads)}
        kernel = {"kernel": self.kernel, "opt": switches, "no_pad": name in BLOCK}
        return self.change(Point(name, {"machine": PRESETS[self.kernel], **size, **kernel}).but(**options))

    def pair_point(self, name: str, mes: int, threads: int) -> Point:
        return self.point(name, mes, threads, parallel=PAIR_MODES[name])

    def __call__(self, name: str, mes: int, threads: int, **options: Any) -> Run:
        return self.bench[self.point(name, mes, threads, **options)]

    def in_pairs(self, name: str, mes: int, threads: int) -> Run | None:
        return self.bench.get(self.pair_point(name, mes, threads))


def gain(after: Run, before: Run) -> float:
    return after.mbps / before.mbps - 1


def gain_per_flow(after: Run, before: Run) -> float:
    return after.mbps / after.result.flows / (before.mbps / before.result.flows) - 1


def limits(run: Run) -> list[str]:
    return [run.result.bottleneck.kind, *run.result.bottleneck.tied]


def arbiter(run: Run) -> Arbiter:
    """The first cluster's arbiter for scratch and RDRAM, which carries the data and the look-ups."""
    return next(each for each in run.result.arbiters if each.cluster == 0 and "sram" not in each.name)


def mix_share(run: Run, *classes: str) -> float:
    return sum(run.result.mix[name] for name in classes) / run.result.instructions


def titles(names: Iterable[str]) -> list[str]:
    return [TITLES[name] for name in names]
