"""Inputs drawn from a seed, and the output that the lab's model makes of them."""

import hashlib
from dataclasses import dataclass

from npemu.ciphers.foreign import foreign_code
from npemu.emulator import Load
from npemu.errors import UsageError
from npemu.labs.catalog import MODEL, Lab
from npemu.machine.fields import suggestion
from npemu.options import machine_of, parse_options
from npemu.runner.memory import Extent, parse_extent

SAMPLE = None  # in place of a seed: the inputs that are handed out, which no seed gives


@dataclass(frozen=True)
class Case:
    """One trial of a run. An algorithm draws its own inputs, from `seed`."""

    seed: int | None
    loads: dict[str, Load]
    expected: bytes | None


def draw_cases(lab: Lab, name: str, seed: int | None) -> list[Case]:
    """The trials of a run. They are the same on every computer and in every release of Python."""
    trials = 1 if seed is SAMPLE else lab.definition.runs[name].trials
    return [_case(lab, name, seed, trial) for trial in range(trials)]


def _case(lab: Lab, name: str, seed: int | None, trial: int) -> Case:
    def draw(label: str, size: int) -> bytes:
        return hashlib.shake_128(f"{seed} {trial} {label}".encode()).digest(size)

    run, loads = lab.definition.runs[name], {}
    for given in run.inputs:
        extent = _extent(lab, name, f"inputs.{given}", lab.definition.inputs[given])
        loads[given] = Load(extent.space, extent.address, draw(given, extent.size), extent.me)
    expected = None
    if run.output and run.model:
        expected = _modelled(lab, run.model, {given: load.data for given, load in loads.items()})
        if len(expected) != (size := _extent(lab, name, f"runs.{name}.output", run.output).size):
            raise lab.mistake(f"runs.{name}", f"{run.model} gives {len(expected)} bytes, not {size}")
    return Case(None if seed is SAMPLE else int.from_bytes(draw("--seed", 8)), loads, expected)


def _extent(lab: Lab, name: str, place: str, text: str) -> Extent:
    try:
        return parse_extent(text, machine_of(parse_options(lab.definition.runs[name].options)))
    except (ValueError, UsageError) as error:
        raise lab.mistake(place, f"{text}: {error}") from None


def _modelled(lab: Lab, function: str, inputs: dict[str, bytes]) -> bytes:
    path, text = lab.folder / MODEL, lab.text(MODEL)
    names: dict[str, object] = {"__name__": __name__, "__file__": str(path)}
    with foreign_code(f"{function} in {path}"):
        exec(compile(text, str(path), "exec"), names)
        if not callable(model := names.get(function)):
            raise UsageError(f"{path} has no function {function}{suggestion(function, names)}")
        output = model(**inputs)
    if not isinstance(output, bytes | bytearray):
        raise UsageError(f"{function} in {path} must return bytes, and not {type(output).__name__}")
    return bytes(output)
