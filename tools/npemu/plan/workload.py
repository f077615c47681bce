"""What a user asks to have run."""

import re
from dataclasses import dataclass, field, fields
from typing import Literal

from npemu.plan.refusals import Conflict

Keys = Literal["per-flow", "shared"]
Wait = Literal["sleep", "poll"]
Where = Literal["host", "me", "me-parallel"]
Barrier = Literal["software", "hardware"]
SWITCHES = ("place", "reduce", "preload", "unroll", "align", "burst", "async")
SWITCH_GROUPS = {"all": SWITCHES, "none": (), "generic": SWITCHES[:4], "memory": SWITCHES[4:]}
MAX_THREADS = 8
MAX_FLOWS = 65536
MAX_BURST = 64
DRAM_UNIT = 8  # an RDRAM command moves a whole number of these bytes


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The options of one run of an algorithm. None stands for the default."""

    mes: int | None = None
    threads: int | None = None
    spread: bool = False
    parallel: str | None = None
    wait: Wait | None = None
    mode: str | None = None
    chains: int | None = None
    iblock: int | Literal["chunk"] | None = None
    decrypt: bool = False
    key: bytes | None = None
    iv: bytes | None = None
    aad: bytes | None = None
    mac: str | None = None  # a hash, by its name or its module's path
    mac_key: bytes | None = None
    pad: bool = True
    rounds: int | None = None
    inputs: tuple[bytes, ...] | None = field(default=None, repr=False)  # one per flow; None to generate them
    size: int | str | None = None  # bytes of each generated flow, or a mix such as "imix"
    flows: int | None = None
    keys: Keys | None = None
    seed: int = 0
    kernel: str = "classic"
    optimize: int | None = None  # of C
    opt: str = "all"
    tables: str = "auto"
    burst: int | None = None
    prefetch: int | None = None  # bursts read ahead, 0 to 2; in ICBC the burst then defaults to an Iblock
    key_setup: Where = "host"
    barrier: Barrier | None = None
    # No option sets these two. The chunks study uses them, at flow or block level with the host's key set-up.
    private_tables: tuple[str, ...] = ()  # each work item has a copy of these, though all could share one
    make_copies: bool = False  # each thread copies its private tables into place; the host does not

    def as_json(self) -> dict[str, object]:
        """Every option but the input data, under the names of the command line."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "inputs"}
        del values["private_tables"], values["make_copies"]
        if self.optimize is None:
            del values["optimize"]
        values["bytes"], values["no_pad"] = values.pop("size"), not values.pop("pad")
        return {name: value.hex() if isinstance(value, bytes) else value for name, value in values.items()}


def parse_switches(text: str) -> frozenset[str]:
    """The switches that `--opt` leaves on: names and groups, added with + and removed with -."""
    switches: set[str] = set()
    terms = re.split(r"\s*([+-])\s*", text.strip().lower())
    for sign, name in zip(["+", *terms[1::2]], terms[::2], strict=True):
        if name not in SWITCHES and name not in SWITCH_GROUPS:
            problem = f"{name!r} is not a switch" if name else "a name is missing"
            advice = f"Join {', '.join([*SWITCH_GROUPS, *SWITCHES])} with + and -, as in all-unroll."
            raise Conflict("opt", f"--opt {text}: {problem}", advice=advice)
        named = set(SWITCH_GROUPS.get(name, (name,)))
        switches = switches | named if sign == "+" else switches - named
    return frozenset(switches)
