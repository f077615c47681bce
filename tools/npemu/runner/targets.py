"""Telling what kind of thing the user named, and preparing it."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath
from npemu.guard import guarded
from npemu.machine import Machine
from npemu.options import Settings, machine_of, parse_options, require_scope
from npemu.runner.algorithm import prepare_algorithm
from npemu.runner.mix import prepare_mix
from npemu.runner.packets import APPLICATIONS, GENERATOR_OPTIONS, TRAFFIC_OPTIONS
from npemu.runner.parts import Assignment, assignments, share_out
from npemu.runner.pictures import with_pictures
from npemu.runner.prepared import Prepared
from npemu.runner.program import prepare_program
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
    given = assignments(None if target is None else os.fspath(target), settings)
    if not given:
        raise UsageError("name an algorithm or a program to run, such as aes; `npemu list` shows the choices")
    prepared = _prepare(given, settings, machine, microcode)
    return with_pictures(_with_controls(prepared, settings), settings)


def _prepare(
    given: list[Assignment], settings: Settings, machine: Machine, microcode: Path | None
) -> Prepared:
    main = given[0].target if given[0].key is None else None
    if application := next((each.target.lower() for each in given if each.is_application), None):
        if "programs" in settings:
            raise UsageError(
                f"{application} places its own stages on the MEs, and cannot be used with --program"
            )
        from npemu.runner.packets.preparing import prepare_application

        return prepare_application(application, settings, machine)
    if not any(each.is_algorithm for each in given):
        return _prepare_programs(main, given, settings, machine)
    if main is None or len(given) > 1:
        if settings.keys() & TRAFFIC_OPTIONS:
            raise UsageError(
                "packets go to forward, esp or bare programs, and not to a mix with an algorithm"
            )
        return prepare_mix(given, share_out(given, settings, machine), settings, machine)
    if main.isalpha() and (meant := difflib.get_close_matches(main.lower(), APPLICATIONS, cutoff=0.8)):
        raise UsageError(f"there is no target {main!r}; did you mean {meant[0]}?")
    require_scope(settings, "algorithm", main)
    return prepare_algorithm(main, settings, machine, microcode)


def _prepare_programs(
    main: str | None, given: list[Assignment], settings: Settings, machine: Machine
) -> Prepared:
    traffic = settings.keys() & TRAFFIC_OPTIONS
    others = settings.keys() - {*traffic, *(GENERATOR_OPTIONS if traffic else ())}
    require_scope(
        {name: value for name, value in settings.items() if name in others},
        "program",
        main or "what --program runs",
    )
    shares = zip(given, share_out(given, settings, machine), strict=True)
    files = {me: each.target for each, mes in shares for me in mes}
    program = prepare_program(main, files, settings, machine)
    if not traffic:
        return program
    from npemu.runner.packets.preparing import with_packets

    return with_packets(program, files, settings)


def _with_controls(prepared: Prepared, settings: Settings) -> Prepared:
    controls = {name: settings.get(name, getattr(prepared.job, name)) for name in ("strict", "lockstep")}
    limit = settings.get("max_cycles")
    job = replace(prepared.job, **controls, max_cycles=limit or prepared.job.max_cycles)
    return replace(prepared, job=job, workload=prepared.workload | controls | {"max_cycles": limit})
