"""Telling what kind of thing the user named, and preparing it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from npemu.ciphers import builtin_names
from npemu.errors import UsageError
from npemu.files import StrPath
from npemu.guard import guarded
from npemu.options import Settings, machine_of, parse_options, require_scope
from npemu.runner.pictures import with_pictures
from npemu.runner.prepared import Prepared
from npemu.values import path, several


@guarded()
def prepare(target: StrPath | None, options: Mapping[str, object], microcode: Path | None = None) -> Prepared:
    """Check the options, read the files, plan and assemble. Bad input is refused here, before any run.

    `microcode` takes the place of an algorithm's own `.uc` file.
    """
    settings = parse_options(options)
    if (
        "out" in settings
        and "inputs" in settings
        and any(map(os.path.isdir, several(path)(options["inputs"])))
    ):
        settings["out"] = os.path.join(settings["out"], "")  # a folder gives a folder, even of one file
    machine = machine_of(settings)
    name = None if target is None else os.fspath(target)
    if name is not None and is_algorithm(name):
        from npemu.runner.algorithm import prepare_algorithm

        require_scope(settings, "algorithm", name)
        prepared = prepare_algorithm(name, settings, machine, microcode)
    elif name is not None or "programs" in settings:
        from npemu.runner.program import prepare_program

        require_scope(settings, "program", name or "what --program runs")
        prepared = prepare_program(name, settings, machine)
    else:
        raise UsageError("name an algorithm or a program to run, such as aes; `npemu list` shows the choices")
    return with_pictures(_with_controls(prepared, settings), settings)


def is_algorithm(name: str) -> bool:
    """A bare word is an algorithm's name, unless only a file is so named."""
    if name.lower().endswith(".py") or name.lower() in builtin_names():
        return True
    if os.sep in name or "." in name or os.path.isfile(name):
        return False
    for file in (f"{name}.py", f"{name}.uc"):
        if os.path.isfile(file):
            raise UsageError(f"no built-in algorithm is named {name!r}; did you mean the file {file}?")
    return True


def _with_controls(prepared: Prepared, settings: Settings) -> Prepared:
    controls = {name: settings.get(name, getattr(prepared.job, name)) for name in ("strict", "lockstep")}
    limit = settings.get("max_cycles")
    job = replace(prepared.job, **controls, max_cycles=limit or prepared.job.max_cycles)
    return replace(prepared, job=job, workload=prepared.workload | controls | {"max_cycles": limit})
