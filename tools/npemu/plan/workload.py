"""What a user asks to have run."""

import re
from dataclasses import dataclass, field, fields
from typing import Literal

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import Chaining, Parallel
from npemu.ciphers.reference import Mode
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError
from npemu.plan.key_setup.options import Barrier, Where

Keys = Literal["per-flow", "shared"]
Wait = Literal["sleep", "poll"]
Role = Literal["reader", "helper", "worker", "main", "partner", "writer"]
SWITCHES = ("place", "reduce", "preload", "unroll", "align", "burst", "async")
SWITCH_GROUPS = {"all": SWITCHES, "none": (), "generic": SWITCHES[:4], "memory": SWITCHES[4:]}
MAX_THREADS = 8
MAX_FLOWS = 65536
MAX_BURST = 64
DRAM_UNIT = 8  # an RDRAM command moves a whole number of these bytes


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The options of one run of an algorithm. None stands for the algorithm's default."""

    mes: int = ME_COUNT
    threads: int = MAX_THREADS
    spread: bool = False
    parallel: Parallel | None = None
    wait: Wait | None = None
    mode: Chaining | None = None
    chains: int | None = None
    iblock: int | Literal["chunk"] | None = None
    decrypt: bool = False
    key: bytes | None = None
    iv: bytes | None = None
    pad: bool = True
    rounds: int | None = None
    inputs: tuple[bytes, ...] | None = field(default=None, repr=False)  # one per flow; None to generate them
    size: int | None = None  # bytes of each generated flow
    flows: int | None = None
    keys: Keys | None = None
    seed: int = 0
    opt: str = "all"
    tables: str = "auto"
    burst: int | None = None
    prefetch: int | None = None  # bursts read ahead, 0 to 2; in ICBC the burst then defaults to an Iblock
    key_setup: Where = "host"
    barrier: Barrier | None = None
    stream: bool = False  # filled in from the algorithm: a chain is then a generator, with a key of its own
    # No option sets these two. The chunks study uses them, at flow or block level with the host's key set-up.
    private_tables: tuple[str, ...] = ()  # each strand has a copy of these, though all could share one
    make_copies: bool = False  # each thread copies its private tables into place; the host does not

    @property
    def switches(self) -> frozenset[str]:
        return parse_switches(self.opt)

    @property
    def inverse(self) -> bool:
        """Whether the inverse cipher runs. CTR and the stream ciphers decrypt by encrypting."""
        return self.decrypt and self.plain_mode in ("ecb", "cbc")

    @property
    def plain_mode(self) -> Mode | None:
        """The mode of what one thread does: a chain of ICBC is ordinary CBC, or a plain stream."""
        if self.mode == "icbc":
            return None if self.stream else "cbc"
        return self.mode

    @property
    def divisible(self) -> bool:
        """Whether parts of one flow can be worked on at the same time."""
        return self.mode is not None and (self.mode != "cbc" or self.decrypt)

    @property
    def spreads_flows(self) -> bool:
        return self.divisible and self.parallel in ("block", "pipeline")

    def as_json(self) -> dict[str, object]:
        """Every option but the input data, under the names of the command line."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "inputs"}
        del values["stream"], values["private_tables"], values["make_copies"]
        values["bytes"] = values.pop("size")
        return {name: value.hex() if isinstance(value, bytes) else value for name, value in values.items()}


def parse_switches(text: str) -> frozenset[str]:
    """The switches that `--opt` leaves on: names and groups, added with + and removed with -."""
    switches: set[str] = set()
    terms = re.split(r"\s*([+-])\s*", text.strip().lower())
    for sign, name in zip(["+", *terms[1::2]], terms[::2], strict=True):
        if name not in SWITCHES and name not in SWITCH_GROUPS:
            problem = f"{name!r} is not a switch" if name else "a name is missing"
            raise UsageError(
                f"--opt {text}: {problem}. Join {', '.join([*SWITCH_GROUPS, *SWITCHES])} with + and -, "
                "as in all-unroll."
            )
        named = set(SWITCH_GROUPS.get(name, (name,)))
        switches = switches | named if sign == "+" else switches - named
    return frozenset(switches)


def key_bytes(algorithm: Algorithm, workload: Workload) -> int:
    return algorithm.usual_key_bytes if workload.key is None else len(workload.key)


def round_count(algorithm: Algorithm, workload: Workload) -> int:
    if workload.rounds is not None:
        return workload.rounds
    return algorithm.usual_rounds(key_bytes(algorithm, workload))


def chunk_bytes(algorithm: Algorithm, workload: Workload) -> int:
    """What a thread's transfer registers hold at once: a block, or a burst if that is longer."""
    return max(algorithm.block_bytes, workload.burst or 0)
