"""The options of a run, defined once for the Python API and for every command that runs something.

To add one, add a field to `Options`: its flag, help, checking and place in `workload` all follow.
"""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, get_type_hints

from npemu import values
from npemu.ciphers.forms import FORMS
from npemu.ciphers.modes import MODE_NAMES
from npemu.errors import UsageError
from npemu.files import StrPath, files_in
from npemu.machine import Machine, load_machine, parse_settings

Scope = Literal["any", "algorithm", "program", "traffic", "application"]
MOST_CYCLES = 10**13  # keeps the emulator's integer time base far from overflow
MOST_PACKETS = 100_000_000


@dataclass(frozen=True)
class Option:
    """One option. With no `metavar` it is a switch. `scope` is the kind of target that takes it."""

    flag: str
    metavar: str | None
    help: str
    parse: values.Parser[object]
    group: str
    scope: Scope
    repeatable: bool


@dataclass(frozen=True)
class _Group:
    title: str
    scope: Scope

    def value(self, usage: str, parse: values.Parser[object], help: str) -> Option:
        flag, metavar = usage.removesuffix("...").split()
        return Option(flag, metavar, help, parse, self.title, self.scope, usage.endswith("..."))

    def switch(self, flag: str, help: str) -> Option:
        return Option(flag, None, help, values.switch, self.title, self.scope, False)


def _machine(value: object) -> object:
    return value if isinstance(value, Machine | Mapping) else values.path(value)


def _fields(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else parse_settings(values.several(values.text)(value))


def _inputs(value: object) -> list[str]:
    return [file for path in values.several(values.path)(value) for file in files_in(path)]


def _iblock(value: object) -> object:
    if str(value).strip().lower() == "chunk":
        return "chunk"
    try:
        return values.size(value)
    except ValueError:
        raise ValueError(f"expected a size such as 32 or 4K, or chunk, not {value!r}") from None


def _rate(value: object) -> object:
    word = str(value).strip().lower()
    return word if word in ("max", "captured") else values.mbps(value)


_CHIP = _Group("Chip", "any")
_PARALLEL = _Group("Parallelism", "algorithm")
_CIPHER = _Group("Cipher", "algorithm")
_DATA = _Group("Input and output", "algorithm")
_KERNEL = _Group("Kernel", "algorithm")
_TRAFFIC = _Group("Packets", "traffic")
_APPLICATION = _Group("Packets", "application")
_PROGRAM = _Group("Bare programs", "program")
_PICTURES = _Group("Pictures", "any")
_CONTROL = _Group("Simulation", "any")


# fmt: off
class Options(TypedDict, total=False):
    """Keyword arguments of `npemu.run`. Text is read as on the command line; None means the default."""

    mes: Annotated[int | None, _CHIP.value(
        "--mes N", values.between(1, 16), "Microengines, 1 to 16. Default: 16, or 1 for a program.")]
    threads: Annotated[int | None, _CHIP.value(
        "--threads N", values.between(1, 8), "Threads on an ME, 1 to 8. Default: 8, or 1 for a program.")]
    spread: Annotated[bool, _CHIP.switch(
        "--spread", "Share the MEs in use evenly between the clusters.")]
    machine: Annotated[StrPath | Machine | Mapping[str, Any] | None, _CHIP.value(
        "--machine NAME|FILE", _machine, "A preset or a TOML file. Default: ixp2800.")]
    set: Annotated[Mapping[str, object] | Sequence[str] | None, _CHIP.value(
        "--set KEY=VALUE...", _fields,
        "Change one field of the machine, such as sram.clock_mhz=233.")]

    parallel: Annotated[str | None, _PARALLEL.value(
        "--parallel FORM", values.one_of(*FORMS),
        "How threads share the work: flow (default), block (default for icbc), fork-join, helper or"
        " pipeline.")]
    wait: Annotated[str | None, _PARALLEL.value(
        "--wait HOW", values.one_of("sleep", "poll"), "A pipeline's workers sleep (default) or poll.")]
    chains: Annotated[int | None, _PARALLEL.value(
        "--chains N", values.integer, "CBC chains that icbc interleaves. Default: 128.")]
    iblock: Annotated[int | str | None, _PARALLEL.value(
        "--iblock SIZE|chunk", _iblock,
        "Bytes that icbc deals to a chain at a time, or chunk for one piece each. Default: 32.")]

    mode: Annotated[str | None, _CIPHER.value(
        "--mode MODE", values.one_of(*MODE_NAMES),
        "How blocks are joined: cbc (default), ecb, ctr, icbc (interleaved CBC) or gcm for a block cipher;"
        " hmac for a hash.")]
    decrypt: Annotated[bool, _CIPHER.switch(
        "--decrypt", "Decrypt the input.")]
    key: Annotated[str | bytes | None, _CIPHER.value(
        "--key HEX", values.hexadecimal, "The key of every flow. Default: generated from --seed.")]
    iv: Annotated[str | bytes | None, _CIPHER.value(
        "--iv HEX", values.hexadecimal, "The IV of every flow. Default: generated from --seed.")]
    aad: Annotated[str | bytes | None, _CIPHER.value(
        "--aad HEX", values.hexadecimal,
        "Associated data, which gcm and chacha20-poly1305 authenticate but do not encrypt.")]
    mac: Annotated[StrPath | None, _CIPHER.value(
        "--mac HASH", values.path, "Follow the ciphertext with its HMAC; or check that, when decrypting.")]
    mac_key: Annotated[str | bytes | None, _CIPHER.value(
        "--mac-key HEX", values.hexadecimal, "The key of --mac. Default: made from each flow's key.")]
    no_pad: Annotated[bool, _CIPHER.switch(
        "--no-pad", "Neither add nor remove PKCS#7 padding.")]
    rounds: Annotated[int | None, _CIPHER.value(
        "--rounds N", values.integer, "Rounds, where the algorithm has a choice.")]

    inputs: Annotated[Sequence[StrPath] | StrPath | None, _DATA.value(
        "--in PATH...", _inputs, "One flow's input; or a folder, with a flow for each of its files.")]
    out: Annotated[StrPath | None, _DATA.value(
        "--out PATH", values.path, "A file for one flow's output, or a folder for several flows'.")]
    bytes: Annotated[int | str | None, _DATA.value(
        "--bytes SIZE", values.size_or_mix,
        "Generated input for each flow (default 1K), or each packet's IP length (default imix)."
        " imix is a typical mix of sizes, and stands for 40x7+576x4+1500x1.")]
    flows: Annotated[int | None, _DATA.value(
        "--flows N", values.integer, "Generated flows. Default: one for each thread.")]
    keys: Annotated[str | None, _DATA.value(
        "--keys WHOSE", values.one_of("per-flow", "shared"), "Generated keys: per-flow or shared.")]
    seed: Annotated[int | None, _DATA.value(
        "--seed N", values.between(0, 2**64 - 1), "Seed of all that is generated. Default: 0.")]

    kernel: Annotated[str | None, _KERNEL.value(
        "--kernel NAME", values.one_of("classic", "tuned", "compiled", "offload"),
        "Which code runs: classic (default); tuned, which is faster and picks its own threads, burst and"
        " tables; compiled, from C; or offload, to a crypto unit.")]
    opt: Annotated[str | None, _KERNEL.value(
        "--opt SWITCHES", values.text,
        "The optimisations to use: all (default), none, generic, or place, reduce, preload, unroll, align,"
        " burst and async joined by + and -, as in all-unroll.")]
    tables: Annotated[str | None, _KERNEL.value(
        "--tables TIERS", values.text,
        "The memory that holds each look-up table: auto (default), best, local, scratch, sram, dram, or by"
        " name: T0=local+K=sram. sram:2 is one channel, and sram:all a copy on each.")]
    burst: Annotated[int | None, _KERNEL.value(
        "--burst BYTES", values.size, "Bytes that one command moves, up to 64. Default: one block.")]
    prefetch: Annotated[int | None, _KERNEL.value(
        "--prefetch N", values.between(0, 2),
        "Bursts to read ahead, 0 to 2; in icbc, Iblocks. Default: 1 or 2 with async, else 0.")]
    key_setup: Annotated[str | None, _KERNEL.value(
        "--key-setup WHERE", values.one_of("host", "me", "me-parallel"),
        "Who builds the key schedule: host (default), me, or me-parallel to share the work.")]
    barrier: Annotated[str | None, _KERNEL.value(
        "--barrier KIND", values.one_of("software", "hardware"),
        "What ends a key set-up on the chip: software (default) or hardware.")]

    rx: Annotated[StrPath | None, _TRAFFIC.value(
        "--rx FILE", values.path, "Offer the frames of this capture, in pcap or pcapng.")]
    tx: Annotated[StrPath | None, _TRAFFIC.value(
        "--tx FILE", values.path, "Write the frames sent as pcap, or as pcapng if the name ends so.")]
    packets: Annotated[int | None, _TRAFFIC.value(
        "--packets N", values.between(1, MOST_PACKETS),
        "Generate this many packets; or with --rx, stop after this many.")]
    rate: Annotated[float | str | None, _TRAFFIC.value(
        "--rate MBPS|max|captured", _rate,
        "Mbit/s on the wire (default: the line's), the highest with no loss, or the capture's own times.")]
    lead_in: Annotated[int | None, _TRAFFIC.value(
        "--lead-in CYCLES", values.between(0, 10**12),
        "Cycles before the first frame, in which a program sets itself up. Default for a program: 20,000.")]
    routes: Annotated[StrPath | None, _APPLICATION.value(
        "--routes FILE", values.path, "forward's routing table. Default: a generated one.")]
    suite: Annotated[str | None, _APPLICATION.value(
        "--suite NAME", lambda value: values.text(value).lower(),
        "esp's algorithms: aes-cbc+hmac-sha1 (default), 3des-cbc+hmac-md5, aes-gcm, chacha20-poly1305...")]
    spi: Annotated[int | None, _APPLICATION.value(
        "--spi N", values.between(1, 2**32 - 1), "The number that names esp's one association.")]
    sa: Annotated[StrPath | None, _APPLICATION.value(
        "--sa FILE", values.path, "esp's security associations, in place of --spi and the keys.")]

    programs: Annotated[Mapping[int, StrPath] | Mapping[str, StrPath] | Sequence[str] | None, _CHIP.value(
        "--program ME=FILE...", values.assignments("ME=FILE"),
        "Run a file or an algorithm on an ME, or on a range: 2-5=FILE, or '8-15=aes --mode ctr'.")]
    defines: Annotated[Mapping[str, object] | Sequence[str] | None, _PROGRAM.value(
        "-D NAME[=VALUE]...", values.assignments("NAME[=VALUE]", default="1"),
        "Define a preprocessor name, as 1 if there is no value.")]
    include_dirs: Annotated[Sequence[StrPath] | None, _PROGRAM.value(
        "-I FOLDER...", values.several(values.path), "Search this folder for #include files.")]
    sources: Annotated[Sequence[StrPath] | None, _PROGRAM.value(
        "--source FILE...", values.several(values.path), "Link this C file with the program too.")]
    optimize: Annotated[int | None, _CHIP.value(
        "-O LEVEL", values.between(0, 2),
        "For C: 0 to debug, 1 for small code, or 2 (default) for fast code.")]
    load: Annotated[Sequence[str] | None, _PROGRAM.value(
        "--load TIER:ADDR=FILE...", values.several(values.text),
        "Put a file in scratch, sram, dram, or local0 to local15, before the run; or NAME=FILE.")]
    dump: Annotated[Sequence[str] | None, _PROGRAM.value(
        "--dump TIER:ADDR:BYTES...", values.several(values.text),
        "Show this memory after the run; or NAME, a C variable or a block of memory.")]

    html: Annotated[StrPath | None, _PICTURES.value(
        "--html FILE", values.path, "Write the report as one page, with charts, source and a timeline.")]
    trace: Annotated[StrPath | None, _PICTURES.value(
        "--trace FILE", values.path, "Write the timeline as Chrome trace JSON, for Perfetto.")]
    vcd: Annotated[StrPath | None, _PICTURES.value(
        "--vcd FILE", values.path, "Write the timeline as a waveform.")]
    trace_window: Annotated[str | tuple[int, int] | None, _PICTURES.value(
        "--trace-window A:B", values.window, "The timeline's cycles. Default: 10,000 from mid-run.")]
    trace_mes: Annotated[str | int | Sequence[int] | None, _PICTURES.value(
        "--trace-mes LIST", values.numbers(15), "The timeline's MEs, as in 0,4-7. Default: all in use.")]

    max_cycles: Annotated[int | None, _CONTROL.value(
        "--max-cycles N", values.between(1, MOST_CYCLES), "Give up here. The default grows with the input.")]
    uncertainty: Annotated[bool, _CONTROL.switch(
        "--uncertainty", "Rerun on many plausible chips, for the range of the result.")]
    strict: Annotated[bool, _CONTROL.switch(
        "--strict", "Make every hazard an error.")]
    lockstep: Annotated[bool, _CONTROL.switch(
        "--lockstep", "Turn run-ahead off: slower, with the same results.")]
# fmt: on


OPTIONS: dict[str, Option] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Options, include_extras=True).items()
}

Settings = dict[str, Any]
"""Checked options by name, in their plain form: numbers, hex and paths as text, lists and dicts."""


_TITLES = {
    "algorithm": "an algorithm",
    "program": "a bare program",
    "traffic": "forward, esp or a bare program",
    "application": "a packet application",
}


def parse_options(given: Mapping[str, object]) -> Settings:
    """Check each value on its own. Options left at their default are left out."""
    settings: Settings = {}
    for name, value in given.items():
        if name not in OPTIONS:
            nearest = difflib.get_close_matches(name, OPTIONS, n=1, cutoff=0)[0]
            raise UsageError(f"there is no option {name!r}; the nearest is {nearest!r}")
        if value is None:
            continue
        try:
            parsed = OPTIONS[name].parse(value)
        except ValueError as error:
            raise UsageError(f"{OPTIONS[name].flag}: {error}").about(OPTIONS[name].flag) from None
        if parsed is not False and parsed not in ([], {}):
            settings[name] = parsed
    return settings


def machine_of(settings: Settings) -> Machine:
    """The machine that `machine` and `set` describe."""
    source = settings.get("machine", "ixp2800")
    if isinstance(source, Mapping):  # a result's `machine`
        source = load_machine(settings=source)
    return load_machine(source, settings.get("set"))


def require_scope(settings: Settings, scope: Scope, target: str) -> None:
    """Refuse options that this kind of target would ignore."""
    for name in settings:
        option = OPTIONS[name]
        if option.scope not in ("any", scope):
            raise UsageError(
                f"{option.flag} is for {_TITLES[option.scope]}, and {target} is {_TITLES[scope]}"
            )


def to_words(settings: Settings) -> list[str]:
    """Checked options as the words of a command line."""
    words = []
    for name, value in settings.items():
        option = OPTIONS[name]
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if option.repeatable else [value]:
            words += [option.flag] if option.metavar is None else [option.flag, str(item)]
    return words


def from_words(words: Sequence[str]) -> Settings:
    """The options that these words of a command line give, checked."""
    names = {option.flag: name for name, option in OPTIONS.items()}
    given: Settings = {}
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        if flag not in names:
            nearest = difflib.get_close_matches(flag, names, n=1, cutoff=0)[0]
            raise UsageError(f"there is no option {flag!r}; the nearest is {nearest}")
        name, option = names[flag], OPTIONS[names[flag]]
        if name in given and not option.repeatable:
            raise UsageError(f"{flag} is given twice")
        taken = value if equals else True if option.metavar is None else next(rest, None)
        if taken is None:
            raise UsageError(f"{flag} needs a value")
        given[name] = [*given.get(name, ()), taken] if option.repeatable else taken
    return parse_options(given)
