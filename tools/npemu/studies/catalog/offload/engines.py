"""The five ways of doing the same work, and the runs that measure them."""

from typing import NamedTuple

from npemu.native import microcode_path
from npemu.options import parse_options, to_words
from npemu.studies import Bench, Point, Run

SOFTWARE, INSTRUCTIONS = "Software", "Instructions"
CHIP, CLUSTER, EACH_ME = "Two units, chip", "A unit a cluster", "A unit an ME"
ENGINES = (SOFTWARE, INSTRUCTIONS, CHIP, CLUSTER, EACH_ME)

_UNITS: dict[str, object] = {"machine": "ixp2850", "kernel": "offload"}
_EXTENDED: dict[str, object] = {"machine": "ixp2800-crypto"}
_OPTIONS: dict[str, list[dict[str, object]]] = {
    SOFTWARE: [{"kernel": "tuned"}],
    INSTRUCTIONS: [_EXTENDED | {"kernel": "tuned"}, _EXTENDED | {"kernel": "classic", "burst": 64}],
    CHIP: [_UNITS],
    CLUSTER: [_UNITS | {"set": {"crypto.scope": "cluster", "crypto.units": 1}}],
    EACH_ME: [_UNITS | {"set": {"crypto.scope": "me", "crypto.units": 1}}],
}

IPSEC = "AES and HMAC"
WORK = {
    IPSEC: Point("aes", {"mac": "sha1", "no_pad": True}),
    "AES": Point("aes", {"no_pad": True}),
    "AES, one key": Point("aes", {"no_pad": True, "keys": "shared"}),
    "3DES": Point("3des", {"no_pad": True}),
    "SHA-1": Point("sha1"),
}
SHORT, LONG = 64, 1024  # bytes of a packet
_PACKETS_AN_ME = {SHORT: 96, 256: 48, LONG: 24}  # they divide evenly among 3, 4, 6 or 8 threads


class Case(NamedTuple):
    mes: int
    size: int
    work: str = IPSEC

    def __str__(self) -> str:
        return f"{self.work}, {self.size:,} B, {self.mes} ME{'s' * (self.mes > 1)}"


def candidates(engine: str, case: Case) -> list[Point]:
    shape = {"mes": case.mes, "spread": True, "bytes": case.size}
    shape["flows"] = _PACKETS_AN_ME[case.size] * case.mes
    return [WORK[case.work].but(**shape, **options) for options in _OPTIONS[engine]]


def measure(bench: Bench, title: str, cases: list[Case], engines: tuple[str, ...] = ENGINES) -> None:
    bench.run(title, [point for case in cases for each in engines for point in candidates(each, case)])


def best(bench: Bench, engine: str, case: Case) -> Point:
    return max(candidates(engine, case), key=lambda point: bench[point].result.throughput_mbps)


def run_of(bench: Bench, engine: str, case: Case) -> Run:
    return bench[best(bench, engine, case)]


def rate(bench: Bench, engine: str, case: Case) -> float:
    return run_of(bench, engine, case).result.throughput_mbps


# Other traffic. The work has MEs 0 to 3, and so shares a cluster's buses with MEs 4 to 7.
BESIDE = Case(4, LONG)
IDLE = "Idle"
TRAFFIC = {"Table look-ups": (8, 0), "RDRAM streams": (16, 1)}  # all the MEs in use, and the program's STREAM
# The traffic runs this many times as long as the work takes alone. It slows the units most.
_OUTLAST = dict.fromkeys(ENGINES, 8.0) | {SOFTWARE: 1.2, INSTRUCTIONS: 1.3}


def beside(bench: Bench, engine: str, traffic: str) -> Point:
    """The work as the first part of a mix."""
    alone = best(bench, engine, BESIDE).but(spread=None)
    if traffic == IDLE:
        return alone
    own = dict(alone.options)
    chip = {name: own.pop(name) for name in ("machine", "set", "mes") if name in own}
    mes, stream = TRAFFIC[traffic]
    defines = {"STREAM": stream, "CYCLES": round(_OUTLAST[engine] * bench[alone].result.cycles)}
    work = " ".join([alone.target, *to_words(parse_options({"threads": _threads(bench, alone)} | own))])
    options = {"mes": mes, "threads": 8, "defines": defines, "programs": {f"0-{BESIDE.mes - 1}": work}}
    return Point(str(microcode_path() / "offload" / "traffic.uc"), chip | options)


def _threads(bench: Bench, point: Point) -> int:
    """Those that its rule chose, which the traffic's --threads would otherwise override."""
    threads: int = bench[point].result.workload["threads"]
    return threads


def rate_beside(bench: Bench, engine: str, traffic: str) -> float:
    return bench[beside(bench, engine, traffic)].result.parts[0].throughput_mbps
