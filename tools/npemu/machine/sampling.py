"""Machines that the real chip may have been: the same printed figures, with other guesses for the rest."""

import math
from collections.abc import Collection, Mapping
from functools import cache
from hashlib import sha256
from itertools import groupby

from npemu.machine.fields import plausible_ranges, values_of
from npemu.machine.load import load_machine, presets
from npemu.machine.schema import Machine

SAMPLES = 32
Change = dict[str, int]

# A reference's unloaded latency is printed. If the buses take more of it, each memory must take less.
BUS_STAGES = ("me.command_delay", "bus.command_latency", "bus.push_latency", "bus.pull_latency")
_READ_STAGES = ("scratch.latency", "sram.latency", "dram.latency")
_WRITE_STAGES = ("scratch.pull_delay", "sram.pull_delay", "dram.pull_delay")
_CORE_TABLES = ("me", "links", "bus", "scratch", "sram", "dram", "extensions")

_preset = cache(load_machine)


def held_fields(machine: Machine, named: Collection[str] = ()) -> list[str]:
    """The uncertain fields that the user has settled: by `named` settings, or by a file's other values.

    A machine does not remember its base, so that is taken to be the preset that it is most like.
    """
    bases = [machine.name] if machine.name in presets() else presets()
    changed = min((differing_fields(machine, _preset(name)).difference(named) for name in bases), key=len)
    held = changed.union(named)
    stages = {*BUS_STAGES, *_READ_STAGES, *_WRITE_STAGES}
    if held & stages:  # the others could no longer make up for one another
        held |= stages
    return [key for key in plausible_ranges() if key in held]


def held_in_pair(first: Machine, second: Machine, named: Collection[str]) -> list[str]:
    """Two runs are on the same chip only if neither draws what the other holds, or what tells them apart."""
    return held_fields(first, {*held_fields(first, named), *differing_fields(first, second)})


def differing_fields(first: Machine, second: Machine) -> set[str]:
    """Of the uncertain ones."""
    ours, theirs = values_of(first), values_of(second)
    return {key for key in plausible_ranges() if ours[key] != theirs[key]}


def free_fields() -> list[str]:
    """Those that are drawn. A memory's own delays follow from them."""
    return [key for key in plausible_ranges() if key not in (*_READ_STAGES, *_WRITE_STAGES)]


def energy_fields() -> list[str]:
    """Those that price a run's counters, and change none of them."""
    return [key for key in free_fields() if key.startswith("energy.")]


def ends(machine: Machine, key: str) -> tuple[int, int]:
    """A field's range, widened if need be to take in this machine's own value."""
    guess, value = plausible_ranges()[key], values_of(machine)[key]
    return min(guess.low, value), max(guess.high, value)


def sample(machine: Machine, number: int, keys: Collection[str]) -> Change:
    """One of the `SAMPLES`. A field's draw is the same whichever others vary, so that runs can be paired."""
    return balanced(machine, {key: _value(*ends(machine, key), _design()[key][number]) for key in keys})


def design_name() -> str:
    """Two runs' samples are the same chips only if this is the same."""
    return sha256(repr((plausible_ranges(), _design())).encode()).hexdigest()[:12]


def balanced(machine: Machine, change: Mapping[str, int]) -> Change:
    """The change, with what it takes to keep every unloaded latency within a cycle of the machine's."""
    if not change.keys() & set(BUS_STAGES):
        return dict(change)
    old, divider = values_of(machine), machine.bus.clock_divider
    new = {key: old[key] for key in BUS_STAGES} | dict(change)
    outward = new["me.command_delay"] - old["me.command_delay"]
    outward += divider * (new["bus.command_latency"] - old["bus.command_latency"])
    return (
        new
        | _reads(machine, outward, new["bus.push_latency"])
        | _writes(machine, outward, new["bus.pull_latency"])
    )


def _reads(machine: Machine, outward: int, wanted_push: int) -> Change:
    """SRAM's delay comes in steps of several ME cycles, so the push takes the nearest value that suits it."""
    old, divider, clock = values_of(machine), machine.bus.clock_divider, machine.me.clock_mhz
    steps = dict(
        zip(
            _READ_STAGES,
            (divider, clock / machine.sram.clock_mhz, clock / machine.dram.clock_mhz),
            strict=True,
        )
    )

    def longer(push: int) -> int:
        return outward + divider * (push - machine.bus.push_latency)

    def misfit(push: int) -> tuple[float, int]:
        errors = (abs(math.remainder(longer(push), step)) for step in steps.values())
        return max(1, *errors), abs(push - wanted_push)

    low, high = ends(machine, "bus.push_latency")
    push = min(range(low, high + 1), key=misfit)
    return {"bus.push_latency": push} | {
        key: old[key] - round(longer(push) / step) for key, step in steps.items()
    }


def _writes(machine: Machine, outward: int, wanted_pull: int) -> Change:
    """No delay can fall below zero, so the pull may have to be quicker than was drawn."""
    old = values_of(machine)
    spent = round(outward / machine.bus.clock_divider) - machine.bus.pull_latency
    pull = min(wanted_pull, min(old[key] for key in _WRITE_STAGES) - spent)
    return {"bus.pull_latency": pull} | {key: old[key] - spent - pull for key in _WRITE_STAGES}


def _value(low: int, high: int, draw: float) -> int:
    """Half a value is as likely as twice it."""
    return min(high, int(low * ((high + 1) / low) ** draw))


@cache
def _design() -> dict[str, list[float]]:
    """Each field's draws, which cover its range evenly and in an order of their own: a Latin hypercube."""
    from scipy.stats import qmc

    draws: dict[str, list[float]] = {}
    for seed, group in groupby(free_fields(), _seed):
        keys = list(group)
        draws |= zip(keys, qmc.LatinHypercube(len(keys), seed=seed).random(SAMPLES).T.tolist(), strict=True)
    return draws


def _seed(key: str) -> int:
    """A table outside the core has a hypercube to itself, so that adding one moves no other's draws."""
    table = key.partition(".")[0]
    return 0 if table in _CORE_TABLES else int.from_bytes(table.encode())
