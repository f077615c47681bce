"""What users' programs can see of npemu. `record.py` stores it at a release, and the tests compare."""

import contextlib
import dataclasses
import hashlib
import inspect
import io
import json
import shlex
from importlib import import_module

from npemu.cli.app import COMMANDS, command_line, execute
from npemu.result import plain
from npemu.runner import prepare, simulate

PUBLIC_MODULES = ("npemu", "npemu.asm", "npemu.ciphers", "npemu.machine")
# These have no `__all__`, but the manual or a starter file names them.
ALSO_PUBLIC = {
    "npemu.ciphers.words": ("MASK", "rotl", "rotr"),
    "npemu.errors": ("AssemblyError", "CheckError", "CycleLimitError", "FaultError", "UsageError"),
}
FIGURES = (
    "cycles",
    "instructions",
    "code_words",
    "bytes",
    "flows",
    "throughput_mbps",
    "flow_mbps",
    "verified",
)
STATISTICS = ("mes", "arbiters", "buses", "memories", "mix", "roles", "links", "stages", "key_setup")


def flags():
    """Each command's options, and whether each takes a value."""

    def walk(name, command):
        options = (each for each in command.params if each.param_type_name == "option")
        yield name, sorted(flag + ("" if each.is_flag else "=") for each in options for flag in each.opts)
        for word, inner in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {word}", inner)

    return dict(walk("npemu", command_line(COMMANDS)))


def imports():
    """Each public name, with a function's parameters or a dataclass's fields, in order."""
    names = {module: import_module(module).__all__ for module in PUBLIC_MODULES} | ALSO_PUBLIC
    return {
        f"{module}.{name}": _members(getattr(import_module(module), name))
        for module, offered in names.items()
        for name in offered
    }


def _members(thing):
    if dataclasses.is_dataclass(thing):
        return [field.name for field in dataclasses.fields(thing)]
    if inspect.isfunction(thing):
        return list(inspect.signature(thing).parameters)
    return list(getattr(thing, "__annotations__", ())) if inspect.isclass(thing) else []


def answer(line):
    """The exit status and JSON of a command line."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        status = execute([*shlex.split(line), "--json"])
    return status, json.loads(out.getvalue())


def leaves(value, path=""):
    """Each value in a JSON document with its path, in which a list's items all count as `[]`."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list) and value:
        for item in value:
            yield from leaves(item, f"{path}[]")
    else:
        yield path, value


def keys(document):
    return sorted({path for path, _ in leaves(document)})


def run(target, options, known_keys=None):
    """A run's figures and code. Only statistics with `known_keys` count, as later releases may add more."""
    prepared = prepare(target, options)
    result = simulate(prepared)
    statistics = list(leaves({name: plain(getattr(result, name)) for name in STATISTICS}))
    kept = sorted((pair for pair in statistics if known_keys is None or pair[0] in known_keys), key=_path)
    return {name: getattr(result, name) for name in FIGURES} | {
        "bottleneck": "+".join([result.bottleneck.kind, *result.bottleneck.tied]),
        "placement": "+".join(f"{row.table}={row.tier}" for row in result.placement),
        "images": _digest([(program.me, program.words) for program in prepared.job.programs]),
        "output": _digest([each.sha256 for each in result.outputs] + [each.hex for each in result.dumps]),
        "statistics": _digest(kept),
    }, {path for path, _ in statistics}


def _path(pair):
    return pair[0]


def _digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
