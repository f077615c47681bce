"""What to try next: changes that suit the limit found, each run before it is recommended."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from npemu.analysis.resources import MEMORY_TITLES, Kind
from npemu.analysis.statistics import ratio
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.emulator.job import ME_COUNT
from npemu.experiments.limits import faster_me, field_bound, field_value
from npemu.experiments.reruns import Reruns
from npemu.files import StrPath
from npemu.machine import Machine
from npemu.machine.fields import fields
from npemu.options import OPTIONS, Settings, machine_of
from npemu.plan.workload import MAX_BURST, MAX_THREADS
from npemu.result import Result

WORTHWHILE = 1.02
MOST_OPTIONS = 3
_SHARED: tuple[Kind, ...] = ("command-bus", "data-bus", "scratch", "sram", "dram")

# For each limit, a part that could be built: these fields doubled, or for a latency halved.
_UPGRADES = {
    "command-bus": ("bus.commands_per_cycle",),
    "data-buses": ("bus.s_words_per_cycle", "bus.d_words_per_cycle"),
    "bus-latency": ("bus.command_latency", "bus.push_latency", "bus.pull_latency"),
    "scratch-latency": ("scratch.latency",),
    "scratch-bandwidth": ("scratch.words_per_cycle",),
    "sram-latency": ("sram.latency",),
    "sram-bandwidth": ("sram.clock_mhz",),
    "dram-latency": ("dram.latency",),
    "dram-bandwidth": ("dram.clock_mhz",),
    "queues": ("me.command_fifo_depth", "scratch.queue_depth", "sram.queue_depth", "dram.queue_depth"),
    "links": ("links.nn_latency", "links.same_me_signal_latency", "links.neighbor_signal_latency"),
}


@dataclass(frozen=True)
class Suggestion:
    """A command to try. Its speed-up is measured; one that changes the source has none."""

    change: Literal["options", "machine", "source"]
    advice: str
    command: str
    speedup: float | None


def advise(
    target: StrPath | None,
    settings: Settings,
    run: Result,
    kinds: Sequence[Kind],
    limits: Sequence[str],
    reruns: Reruns,
) -> list[Suggestion]:
    """The best other options, a better machine, and where no option helps, the profile. Never empty."""
    machine = Machine.model_validate(run.machine)
    options = {advice: settings | change for advice, change in _other_options(run, set(kinds))}
    machines = {advice: _with_fields(settings, change) for advice, change in _upgrades(machine, limits)}
    trials = options | machines
    found = []
    results = reruns.variants("Trying changes", target, list(trials.values()))
    for (advice, changed), result in zip(trials.items(), results, strict=True):
        if isinstance(result, str) or _warned(result) - _warned(run):
            continue
        speedup = round(_gain(run, result), 4)
        if speedup >= WORTHWHILE:
            change: Literal["options", "machine"] = "options" if advice in options else "machine"
            found.append(Suggestion(change, advice, command_line("run", target, changed), speedup))
    found.sort(key=lambda suggestion: -(suggestion.speedup or 0))
    chosen = [item for item in found if item.change == "options"][:MOST_OPTIONS]
    if not chosen:
        advice = "No option was found to help. See which lines and tables cost most"
        chosen = [Suggestion("source", advice, command_line("profile", target, settings), None)]
    return chosen + [item for item in found if item.change == "machine"][:1]


def command_line(command: str, target: StrPath | None, settings: Settings) -> str:
    """The shell command that gives these checked options."""
    words = ["npemu", command]
    if target is not None:
        name = os.fspath(target)
        words.append(os.path.join(os.curdir, name) if name.startswith("-") else name)
    for name, value in _spelled_out(settings).items():
        option = OPTIONS[name]
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if option.repeatable else [value]:
            words += [option.flag] if option.metavar is None else [option.flag, str(item)]
    return shlex.join(words)


def _spelled_out(settings: Settings) -> Settings:
    """A machine that has no file is told by its differences from the default."""
    if not isinstance(settings.get("machine"), Machine | Mapping):
        return settings
    machine, default = machine_of(settings), Machine()
    values = {key: _any_field(machine, key) for key in fields()}
    changed = {key: value for key, value in values.items() if value != _any_field(default, key)}
    return {name: value for name, value in settings.items() if name != "machine"} | {"set": changed}


def _any_field(machine: Machine, key: str) -> object:
    table, _, name = key.rpartition(".")
    return getattr(getattr(machine, table) if table else machine, name)


def _warned(run: Result) -> set[str]:
    return {item.kind for item in run.warnings}


def _gain(before: Result, after: Result) -> float:
    """More threads do more work, so rates are compared. A bare program's work is one pass for each thread."""
    if before.bytes:
        return ratio(after.bytes * before.time_ns, before.bytes * after.time_ns)
    threads = after.workload["threads"] / before.workload["threads"]
    work = 1 if threads == 1 else min(threads, ratio(after.instructions, before.instructions))
    return ratio(work * before.time_ns, after.time_ns)


def _other_options(run: Result, kinds: set[Kind]) -> Iterator[tuple[str, Settings]]:
    workload = run.workload
    independent = not any(me.polling or any(me.links.values()) for me in run.mes)
    if not (run.flows or independent):
        return  # only its author knows which threads and MEs such a program needs
    if "latency" in kinds and workload["threads"] < MAX_THREADS:
        whose = "" if run.flows else ", and give each work of its own"
        yield f"Hide the latency with more threads{whose}", {"threads": MAX_THREADS}
    if (
        kinds & {"command-bus", "data-bus"}
        and 1 < (workload["mes"] or 0) < ME_COUNT
        and not workload["spread"]
    ):
        yield "Use both clusters' buses", {"spread": True}
    if run.flows:
        yield from _kernel_options(run, kinds)


def _kernel_options(run: Result, kinds: set[Kind]) -> Iterator[tuple[str, Settings]]:
    workload = run.workload
    if kinds - set(_SHARED) and workload["mes"] < ME_COUNT:
        yield "Use every ME", {"mes": ME_COUNT}
    if workload["parallel"] == "flow" and run.flows < workload["mes"]:
        if workload["mode"] == "cbc" and not workload["decrypt"]:
            yield "Interleave CBC chains, if the ciphertext may change", {"mode": "icbc", "parallel": "block"}
        elif workload["mode"]:
            yield "Spread each flow over all the threads", {"parallel": "block"}
    if workload["kernel"] != "tuned":
        yield "Use the tuned kernel", {"kernel": "tuned"}
    if workload["opt"] != "all":
        yield "Turn every optimisation on", {"opt": "all"}
    if workload["burst"] < MAX_BURST:
        yield "Move the data in fewer, longer bursts", {"burst": MAX_BURST}
    if workload["tables"] != "auto":
        yield "Let the planner place the tables", {"tables": "auto"}
    yield from _table_moves(run, kinds)


def _table_moves(run: Result, kinds: set[Kind]) -> Iterator[tuple[str, Settings]]:
    """Scratch and SRAM have an arbiter each, so sharing the tables between them can beat either."""
    tiers = {row.table: row.tier for row in run.placement if row.tier != "registers"}
    moves = {"scratch": "sram"} if kinds & {"command-bus", "scratch"} else {}
    moves |= {"sram": "scratch"} if kinds & {"command-bus", "sram", "latency"} else {}
    moves |= {"dram": "sram"} if kinds & {"command-bus", "dram", "latency"} else {}
    for source, destination in moves.items():
        tables = [name for name, tier in tiers.items() if tier == source]
        lookups = [name for name in tables if name != ROUND_KEYS]
        for moved in dict.fromkeys(map(tuple, (lookups[-1:], lookups, tables))):
            if moved:
                placed = tiers | dict.fromkeys(moved, destination)
                advice = (
                    f"Move {', '.join(moved)} from {MEMORY_TITLES[source]} to {MEMORY_TITLES[destination]}"
                )
                yield advice, {"tables": "+".join(f"{name}={tier}" for name, tier in placed.items())}


def _upgrades(machine: Machine, limits: Sequence[str]) -> Iterator[tuple[str, dict[str, int]]]:
    def better(names: Sequence[str]) -> dict[str, int]:
        values = {key: _twice_as_good(machine, key) for name in names for key in _UPGRADES.get(name, ())}
        return {key: value for key, value in values.items() if value != field_value(machine, key)}

    change = better(limits)
    if "me-speed" in limits:
        change |= {key: faster_me(machine, 2)[key] for key in ("me.clock_mhz", "bus.clock_divider")}
    if change:
        yield f"Try a chip with {'this limit' if len(limits) == 1 else 'these limits'} eased twofold", change
    if any(name.endswith("-bandwidth") for name in limits) and (deeper := better(["queues"])):
        yield "Try a chip with queues twice as deep", deeper


def _twice_as_good(machine: Machine, key: str) -> int:
    value = field_value(machine, key)
    if key.endswith("latency"):
        return max(value // 2, field_bound(key, "ge"))
    return min(2 * value, field_bound(key, "le"))


def _with_fields(settings: Settings, change: Mapping[str, int]) -> Settings:
    return settings | {"set": {**settings.get("set", {}), **change}}
