"""What a user asks to have run, and its defaults."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Literal, get_args

from npemu.ciphers import Algorithm
from npemu.ciphers.reference import Mode
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError

Keys = Literal["per-flow", "shared"]
SWITCHES = ("place", "reduce", "preload", "unroll", "align", "burst", "async")
SWITCH_GROUPS = {"all": SWITCHES, "none": (), "generic": SWITCHES[:4], "memory": SWITCHES[4:]}
MAX_THREADS = 8
MAX_FLOWS = 65536
MAX_BURST = 64
DRAM_UNIT = 8  # an RDRAM command moves a whole number of these bytes
DEFAULT_SIZE = 1024


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The options of one run of an algorithm. None stands for the algorithm's default."""

    mes: int = ME_COUNT
    threads: int = MAX_THREADS
    spread: bool = False
    mode: Mode | None = None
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

    @property
    def switches(self) -> frozenset[str]:
        return parse_switches(self.opt)

    @property
    def inverse(self) -> bool:
        """Whether the inverse cipher runs. CTR and the stream ciphers decrypt by encrypting."""
        return self.decrypt and self.mode in ("ecb", "cbc")

    def as_json(self) -> dict[str, object]:
        """Every option but the input data, under the names of the command line."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "inputs"}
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


def resolve(algorithm: Algorithm, asked: Workload) -> Workload:
    """Check the options against the algorithm, and fill in the defaults."""
    _check_range("--mes", asked.mes, 1, ME_COUNT)
    _check_range("--threads", asked.threads, 1, MAX_THREADS)
    _refuse_what_does_not_apply(algorithm, asked)
    mode = _mode(algorithm, asked)
    _check_key_and_iv(algorithm, asked)
    flows, size = _flows_and_size(asked)
    return replace(
        asked,
        mode=mode,
        flows=flows,
        size=size,
        keys=_keys(algorithm, asked),
        rounds=_rounds(algorithm, asked),
        burst=_burst(algorithm, asked),
    )


def key_bytes(algorithm: Algorithm, workload: Workload) -> int:
    return algorithm.usual_key_bytes if workload.key is None else len(workload.key)


def round_count(algorithm: Algorithm, workload: Workload) -> int:
    if workload.rounds is not None:
        return workload.rounds
    return algorithm.usual_rounds(key_bytes(algorithm, workload))


def usual_burst(algorithm: Algorithm, workload: Workload) -> int:
    return algorithm.block_bytes if "burst" in workload.switches else DRAM_UNIT


def _check_range(option: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise UsageError(f"{option} must be {low} to {high:,}, not {value}")


def _refuse_what_does_not_apply(algorithm: Algorithm, asked: Workload) -> None:
    given: dict[str, bool] = {}
    if algorithm.kind != "block":
        given["--mode"] = asked.mode is not None
    if algorithm.kind == "hash":
        given["--decrypt"] = asked.decrypt
        given["--key"] = asked.key is not None
        given["--keys"] = asked.keys is not None
        given["--no-pad"] = not asked.pad
    given["--iv"] = asked.iv is not None and not algorithm.iv_bytes
    kind = "a hash" if algorithm.kind == "hash" else f"a {algorithm.kind} cipher"
    for option, present in given.items():
        if present:
            raise UsageError(f"{option} does not apply to {algorithm.name}, which is {kind}")


def _mode(algorithm: Algorithm, asked: Workload) -> Mode | None:
    if asked.mode is None:
        return next(iter(algorithm.modes), None)
    if asked.mode not in algorithm.modes:
        raise UsageError(f"--mode must be one of {', '.join(algorithm.modes)}, not {asked.mode!r}")
    return asked.mode


def _check_key_and_iv(algorithm: Algorithm, asked: Workload) -> None:
    if asked.key is not None and len(asked.key) not in algorithm.key_bytes:
        raise UsageError(
            f"--key has {len(asked.key)} bytes, but {algorithm.name} takes {algorithm.key_sizes} "
            "(a byte is two hex digits)"
        )
    if asked.iv is not None and len(asked.iv) != algorithm.iv_bytes:
        raise UsageError(
            f"--iv has {len(asked.iv)} bytes, but {algorithm.name} takes {algorithm.iv_bytes} "
            "(a byte is two hex digits)"
        )


def _flows_and_size(asked: Workload) -> tuple[int, int | None]:
    if asked.inputs is None:
        flows = asked.mes * asked.threads if asked.flows is None else asked.flows
        _check_range("--flows", flows, 1, MAX_FLOWS)
        size = DEFAULT_SIZE if asked.size is None else asked.size
        if size < 0:
            raise UsageError(f"--bytes must be 0 or more, not {size}")
        return flows, size
    if asked.size is not None or asked.flows not in (None, len(asked.inputs)):
        raise UsageError("--bytes and --flows describe generated input; with --in, each file is one flow")
    _check_range("the number of --in files", len(asked.inputs), 1, MAX_FLOWS)
    return len(asked.inputs), None


def _keys(algorithm: Algorithm, asked: Workload) -> Keys | None:
    if asked.keys is not None and asked.keys not in get_args(Keys):
        raise UsageError(f"--keys must be per-flow or shared, not {asked.keys!r}")
    if asked.keys is not None or algorithm.kind == "hash":
        return asked.keys
    # No fast tier holds a set of key-dependent tables for each of many flows.
    large = any(table.scope == "key" for table in algorithm.tables)
    return "shared" if large or asked.key is not None else "per-flow"


def _rounds(algorithm: Algorithm, asked: Workload) -> int | None:
    usual = algorithm.usual_rounds(key_bytes(algorithm, asked))
    if asked.rounds is None or asked.rounds == usual:
        return usual or None
    if not algorithm.round_choices:
        fixed = f": it has {usual}" if usual else ""
        raise UsageError(f"--rounds cannot change the rounds of {algorithm.name}{fixed}")
    if asked.rounds not in algorithm.round_choices:
        raise UsageError(
            f"--rounds must be {algorithm.round_counts} for {algorithm.name}, not {asked.rounds}"
        )
    return asked.rounds


def _burst(algorithm: Algorithm, asked: Workload) -> int:
    if asked.burst is None:
        return usual_burst(algorithm, asked)
    block = algorithm.block_bytes
    sizes = [size for size in range(DRAM_UNIT, MAX_BURST + 1, DRAM_UNIT) if size < block or size % block == 0]
    if asked.burst not in sizes:
        listed = ", ".join(map(str, sizes))
        raise UsageError(f"--burst must be one of {listed} bytes for {algorithm.name}, not {asked.burst}")
    return asked.burst
