"""A request: a workload checked against its algorithm, with the defaults filled in and the flows made."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, get_args

from npemu.ciphers import Algorithm, KeySetup, builtin_names, find_algorithm
from npemu.ciphers.forms import Form
from npemu.ciphers.modes import MODE_NAMES, MODES, Flow, Mode
from npemu.machine import Machine
from npemu.plan.flows import make_flows
from npemu.plan.memory import AddressSpace, round_up
from npemu.plan.refusals import BadLength, BadValue, Conflict
from npemu.plan.scope import fixed_rounds, inapplicable, mode_for
from npemu.plan.team import ALL_MES, Team, choose_form, form_team
from npemu.plan.workload import MAX_FLOWS, MAX_THREADS, Barrier, Keys, Wait, Where, Workload, parse_switches
from npemu.values import size_mix

DEFAULT_SIZE = 1024
DEFAULT_CHAINS = 128
DEFAULT_IBLOCK = 32
MIX_FLOWS = 2048  # a mix gives each thread a whole cycle of sizes, unless that takes more flows than this
_DIGITS = "(a byte is two hex digits)"
_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Request:
    """The work, and the part of the chip that it may use. How to do it is for `Choices` to say."""

    algorithm: Algorithm
    workload: Workload  # `threads`, `burst` and `prefetch` are still None if they are left to the rule
    machine: Machine = field(repr=False)
    mode: Mode
    form: Form
    team: Team
    switches: frozenset[str]
    flows: tuple[Flow, ...] = field(repr=False)
    space: AddressSpace = field(repr=False)  # a plan takes from a copy
    _made: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def key_bytes(self) -> int:
        return len(self.flows[0].key)

    @property
    def spreads_flows(self) -> bool:
        return _spreads_flows(self.mode, self.form)

    def once(self, key: Hashable, make: Callable[[], _T]) -> _T:
        """Keeps what is slow to make, as many sets of choices are tried on one request."""
        if key not in self._made:
            self._made[key] = make()
        made: _T = self._made[key]
        return made


def resolve(
    algorithm: Algorithm,
    asked: Workload,
    machine: Machine,
    mes: Sequence[int] = ALL_MES,
    space: AddressSpace | None = None,
) -> Request:
    """A request may use these `mes` and this `space`: by default, the whole chip."""
    asked = replace(asked, mes=len(mes) if asked.mes is None else asked.mes)
    _check_values(asked, len(mes))
    _check_mode(algorithm, asked.mode)
    for refusal in inapplicable(algorithm, vars(asked) | {"no_pad": not asked.pad}).values():
        raise refusal
    mode_class = mode_for(algorithm, asked.mode, asked.mac)
    key_bytes = _key_bytes(algorithm, mode_class, asked.key)
    if mode_class.interleaved:
        asked = _with_chains(algorithm, asked)
    mode = mode_class(
        algorithm=algorithm,
        rounds=_rounds(algorithm, asked.rounds, key_bytes),
        decrypt=asked.decrypt,
        pad=asked.pad,
        chains=asked.chains or 1,
        iblock=asked.iblock,
        aad=asked.aad or b"",
        mac=None if asked.mac is None else _hash_named(asked.mac),
        mac_key=asked.mac_key,
    )
    _check_iv(mode, asked.iv)
    form = choose_form(mode, asked)
    team = form_team(form, asked, machine, mes)
    _check_key_setup(algorithm, asked.key_setup, form)
    threads = 1 if _spreads_flows(mode, form) else len(team.workers) * (asked.threads or MAX_THREADS)
    asked = _with_flows(asked, threads)
    workload = replace(
        asked,
        mode=mode.name,
        rounds=mode.rounds or None,
        parallel=form.name,
        wait=(asked.wait or "sleep") if form.stages else None,
        keys=asked.keys or _usual_keys(mode, form, asked),
        barrier=None if asked.key_setup == "host" else asked.barrier or "software",
    )
    space = space or AddressSpace(machine)
    flows = make_flows(mode, workload, key_bytes, space)
    return Request(algorithm, workload, machine, mode, form, team, parse_switches(asked.opt), flows, space)


def _spreads_flows(mode: Mode, form: Form) -> bool:
    return form.spreads and not mode.why_serial


def _check_values(asked: Workload, most_mes: int) -> None:
    highest = {"mes": most_mes, "threads": MAX_THREADS, "flows": MAX_FLOWS, "chains": MAX_FLOWS}
    for option, high in highest.items():
        if (value := getattr(asked, option)) is not None and not 1 <= value <= high:
            raise BadValue(option, value, f"1 to {high:,}")
    words = {"keys": Keys, "wait": Wait, "key_setup": Where, "barrier": Barrier}
    for option, allowed in [("mode", MODE_NAMES), *((name, get_args(each)) for name, each in words.items())]:
        if (value := getattr(asked, option)) not in (None, *allowed):
            raise BadValue(option, value, f"one of {', '.join(allowed)}")
    if isinstance(asked.size, int) and asked.size < 0:
        raise BadValue("bytes", asked.size, "0 or more")


def _check_mode(algorithm: Algorithm, name: str | None) -> None:
    if algorithm.modes and name not in (None, *algorithm.modes):
        size = next(mode.block_bytes for mode in MODES if mode.name == name)
        advice = f"That mode needs a block cipher with {size}-byte blocks." if size else ""
        raise BadValue(
            "mode", name, f"one of {', '.join(algorithm.modes)} for {algorithm.name}", advice=advice
        )


def _with_chains(algorithm: Algorithm, asked: Workload) -> Workload:
    iblock = DEFAULT_IBLOCK if asked.iblock is None else asked.iblock
    check_iblock(algorithm, iblock)
    return replace(asked, chains=asked.chains or DEFAULT_CHAINS, iblock=iblock)


def check_iblock(kernel: Algorithm, iblock: int | str | None) -> None:
    block = kernel.block_bytes
    if iblock not in (None, "chunk") and not (isinstance(iblock, int) and iblock > 0 and iblock % block == 0):
        raise BadValue("iblock", iblock, f"chunk, or one or more whole {block}-byte blocks of {kernel.name}")


def _key_bytes(algorithm: Algorithm, mode: type[Mode], key: bytes | None) -> int:
    if not algorithm.traits.is_cipher:  # an HMAC takes a key of any length
        return algorithm.digest_bytes * ("key" in mode.options) if key is None else len(key)
    if key is not None and len(key) not in algorithm.key_bytes:
        raise BadLength("--key", len(key), f"{algorithm.name} takes {algorithm.key_sizes} {_DIGITS}")
    return algorithm.usual_key_bytes if key is None else len(key)


def _hash_named(name: str) -> Algorithm:
    found = find_algorithm(name)
    if found.traits.is_cipher or found.block_bytes != 64:
        raise BadValue("mac", name, "a hash with 64-byte blocks, such as sha1")
    return found


def _check_iv(mode: Mode, iv: bytes | None) -> None:
    all_ivs = mode.iv_bytes * mode.chains
    if iv is not None and len(iv) not in (mode.iv_bytes, all_ivs):
        taker = mode.algorithm.name if mode.iv_bytes == mode.algorithm.iv_bytes else f"--mode {mode.name}"
        chains = f", or {all_ivs:,} for all {mode.chains:,} chains" if mode.chains > 1 else ""
        raise BadLength("--iv", len(iv), f"{taker} takes {mode.iv_bytes}{chains} {_DIGITS}")


def _rounds(algorithm: Algorithm, asked: int | None, key_bytes: int) -> int:
    usual = algorithm.usual_rounds(key_bytes)
    if asked is None or asked == usual:
        return usual
    if not algorithm.round_choices:
        raise fixed_rounds(algorithm, usual)
    if asked not in algorithm.round_choices:
        raise BadValue("rounds", asked, f"{algorithm.round_counts} for {algorithm.name}")
    return asked


def _with_flows(asked: Workload, threads: int) -> Workload:
    usual = threads
    if isinstance(asked.size, str):
        cycle = sum(weight for _, weight in size_mix(asked.size))
        usual = min(threads * cycle if threads * cycle <= MIX_FLOWS else round_up(threads, cycle), MAX_FLOWS)
    if asked.inputs is None:
        return replace(
            asked, flows=asked.flows or usual, size=DEFAULT_SIZE if asked.size is None else asked.size
        )
    if asked.size is not None or asked.flows not in (None, len(asked.inputs)):
        raise Conflict(
            "inputs", "--bytes and --flows describe generated input; with --in, each file is one flow"
        )
    if not 1 <= len(asked.inputs) <= MAX_FLOWS:
        raise Conflict(
            "inputs", f"the number of --in files must be 1 to {MAX_FLOWS:,}, not {len(asked.inputs)}"
        )
    return replace(asked, flows=len(asked.inputs))


def _usual_keys(mode: Mode, form: Form, asked: Workload) -> Keys | None:
    if "keys" not in mode.options:
        return None
    # No fast tier holds a set of key-dependent tables for each of many flows.
    large = any(table.scope == "key" for table in mode.algorithm.tables)
    one_flow_shared = asked.flows == 1 and (_spreads_flows(mode, form) or mode.interleaved)
    one_key = asked.key is not None or one_flow_shared or asked.key_setup == "me-parallel"
    return "shared" if large or one_key else "per-flow"


def _check_key_setup(algorithm: Algorithm, where: Where, form: Form) -> None:
    if where == "host":
        return
    if algorithm.key_setup is None:
        why = f"--key-setup {where}: this kernel of {algorithm.name} has no key set-up in microcode"
        advice = f"There is one for {_those(lambda _: True)}; docs/key-setup.md shows how to write another."
        raise Conflict("key_setup", why, advice=advice, fix={"key_setup": "host"})
    if where == "me-parallel" and algorithm.key_setup.parts == 1:
        why = f"--key-setup {where}: the key set-up of {algorithm.name} runs on one thread"
        advice = f"Use --key-setup me. Threads can share that of {_those(lambda setup: setup.parts > 1)}."
        raise Conflict("key_setup", why, advice=advice, fix={"key_setup": "me"})
    if not form.one_program:
        why = (
            f"--key-setup {where} needs every ME to run the same program, so --parallel must be flow or block"
        )
        raise Conflict("key_setup", f"{why}, not {form.name}", fix={"parallel": "flow"})


def _those(qualifies: Callable[[KeySetup], bool]) -> str:
    setups = {name: find_algorithm(name).key_setup for name in builtin_names()}
    return ", ".join(name for name, setup in setups.items() if setup and qualifies(setup))
