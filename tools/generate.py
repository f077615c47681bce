"""Rewrites the parts of the C++ and of the manual that follow from a declaration elsewhere.

Usage: .venv/bin/python tools/generate.py

Run it after changing machine/schema.py, machine/topology.py or a unit's counters. It builds the emulator,
to ask it for the counters. The output is checked in, so that CMake alone can build, and a test fails if it
is out of date.
"""

import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import get_args

from npemu.asm.isa import OPERATIONS
from npemu.emulator import Job, Media, Program, Session
from npemu.machine import load_machine
from npemu.machine.fields import bounds, sections
from npemu.machine.schema import is_power_of_two_field
from npemu.machine.topology import MEMORIES, PLATFORM_TARGET, QUEUES, TARGETS, CommandBus, Queue

ROOT = Path(__file__).resolve().parent.parent
SIMULATED = {table: section for table, section in sections().items() if table != "energy"}
GENERATED = re.compile(r"(?<=BEGIN GENERATED)(.*\n)(?s:.*?)(?=.*END GENERATED)")


def camel(name: str) -> str:
    return name.title().replace("-", "")


def machine_struct() -> Iterator[str]:
    for table, section in SIMULATED.items():
        yield f"    struct {section.__name__} {{"
        for name, field in section.model_fields.items():
            kind, default = "bool" if field.annotation is bool else "unsigned", str(field.default).lower()
            if choices := get_args(field.annotation):
                kind, default = camel(name), f"{camel(name)}::{camel(default)}"
                yield f"        enum class {kind} : std::uint8_t {{ {', '.join(map(camel, choices))} }};"
            yield f"        {kind} {name} = {default};"
        yield f"    }} {table}{{}};"


def machine_parser() -> Iterator[str]:
    yield "Machine parse_machine(const json& tables) {"
    yield "    Machine machine;"
    for table, section in SIMULATED.items():
        for name, field in section.model_fields.items():
            if choices := get_args(field.annotation):
                rules = ", {" + ", ".join(f'"{choice}"' for choice in choices) + "}"
            else:
                rules = "" if field.annotation is bool else ", {}, {}".format(*bounds(field))
                rules += ", true" if is_power_of_two_field(field) else ""
            yield f'    parse_field(tables.at("{table}"), "{name}", machine.{table}.{name}{rules});'
    yield "    return machine;"
    yield "}"


def target_table() -> Iterator[str]:
    def listed(form: str, names: Iterable[str]) -> str:
        return ", ".join(form.format(name=name, Name=name.capitalize()) for name in names)

    targets = TARGETS | {PLATFORM_TARGET.name: PLATFORM_TARGET}
    queues = {name: target.queue for name, target in targets.items() if isinstance(target.queue, Queue)}
    causes, command_buses = [*queues, "sync", "timer"], get_args(CommandBus)
    quoted = '"{name}"'
    yield "namespace isa {"
    yield f"enum class Target : std::uint8_t {{ {listed('{Name}', targets)} }};"
    yield f"constexpr unsigned kTargets = {len(targets)};"
    yield f"constexpr unsigned kMemories = {len(MEMORIES)};  // they come first"
    yield "}  // namespace isa"
    yield f"inline constexpr std::array kAllTargets{{{listed('isa::Target::{Name}', targets)}}};"
    yield ""
    yield f"enum class Cause : std::uint8_t {{ {listed('{Name}', causes)} }};"
    yield f"constexpr unsigned kCauses = {len(causes)};"
    yield f"constexpr unsigned kQueues = {len(queues)};"
    yield f"inline constexpr std::array kCauseNames{{{listed(quoted, causes)}}};"
    yield f"inline constexpr std::array kCommandBuses{{{listed(quoted, command_buses)}}};"
    yield ""
    yield "inline constexpr std::array<TargetRow, isa::kTargets> kTargetRows{{"
    for target in targets.values():
        queue, owner = queues[target.served_by], target.served_by.capitalize()
        yield (
            f'    {{"{target.name}", "{target.title}", isa::Target::{owner}, '
            f"{command_buses.index(queue.command_bus)}, DataSide::{queue.data_bus}, {target.alignment}, "
            f"Cause::{owner}, Cause::{'Sync' if target.links_threads else owner}, "
            f"{str(target.optional).lower()}}},"
        )
    yield "}};"


def counter_tables() -> Iterator[str]:
    machine = load_machine("ixp2850")
    uses_crypto = Program(0, (OPERATIONS["crypto"]["hash"].opcode << 32,))
    with Session(Job(machine, (uses_crypto,), media=Media(()))) as session:
        glossary = session.counters()["glossary"]
    headings = {
        "me": "A microengine",
        "links": "A microengine's `links`",
        "arbiter": "A command arbiter",
        "bus": "A push or pull bus",
        "channel": "Every channel",
    } | {name: f"A channel of {TARGETS[name].title}, besides" for name in QUEUES}
    for kind, heading in headings.items():
        if glossary[kind]:
            yield from ("", f"## {heading}", "", "| Counter | Counts |", "|---|---|")
            for each in glossary[kind]:
                yield f"| `{each['name']}` | {each['unit']} {each['description']} |"
    yield ""


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "emulator/machine.hpp": machine_struct,
    "emulator/host/parse_machine.inc": machine_parser,
    "emulator/isa/targets.hpp": target_table,
    "docs/counters.md": counter_tables,  # last, as it asks an emulator that is built from the others
}


def current(name: str) -> str:
    """What a file should hold: its own text, with fresh lines between the two marks."""
    lines = "".join(f"{line}\n" for line in PARTS[name]())
    text, found = GENERATED.subn(lambda mark: mark[1] + lines, (ROOT / name).read_text())
    if found != 1:
        raise SystemExit(f"{name} needs one BEGIN GENERATED line and one END GENERATED line")
    return text


if __name__ == "__main__":
    for part in PARTS:
        if PARTS[part] is counter_tables:
            subprocess.run([ROOT / "tools" / "setup"], check=True)
        if (fresh := current(part)) != (ROOT / part).read_text():
            (ROOT / part).write_text(fresh)
            print(f"wrote {part}")
