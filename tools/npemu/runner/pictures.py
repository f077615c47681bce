"""Which pictures are wanted, checked before the run."""

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from npemu.emulator.job import TraceWindow
from npemu.errors import UsageError
from npemu.files import check_writable
from npemu.options import OPTIONS, Settings
from npemu.words import numbered

if TYPE_CHECKING:
    from npemu.runner.prepared import Prepared

FORMATS = ("html", "trace", "vcd")
NAMES = (*FORMATS, "trace_window", "trace_mes")
DEFAULT_CYCLES = 10_000


@dataclass(frozen=True)
class Request:
    """With no `window`, one is chosen when the run's length is known."""

    paths: dict[str, str]  # by format
    window: range | None
    mes: tuple[int, ...]


def with_pictures(prepared: "Prepared", settings: Settings) -> "Prepared":
    """The run with its request. For a page, the job also records queue depths, which span the whole run."""
    paths = {name: settings[name] for name in FORMATS if name in settings}
    if not paths:
        if idle := next((name for name in NAMES if name in settings), None):
            raise UsageError(f"{OPTIONS[idle].flag} needs --html, --trace or --vcd to act on")
        return prepared
    _check_paths(paths, _other_files(prepared, settings))
    request = Request(paths, _window(settings.get("trace_window")), _mes(prepared, settings))
    job = replace(prepared.job, trace=TraceWindow(0, 0, request.mes)) if "html" in paths else prepared.job
    return replace(prepared, pictures=request, job=job)


def _window(text: str | None) -> range | None:
    if text is None:
        return None
    start, end = text.split(":")
    return range(int(start), int(end or int(start) + DEFAULT_CYCLES))


def _mes(prepared: "Prepared", settings: Settings) -> tuple[int, ...]:
    mes = settings.get("trace_mes", prepared.images)
    if unused := set(mes) - set(prepared.images):
        raise UsageError(
            f"--trace-mes: nothing runs on {numbered('ME', unused)}; "
            f"this run uses {numbered('ME', prepared.images)}"
        )
    return tuple(sorted(mes))


def _other_files(prepared: "Prepared", settings: Settings) -> dict[str, str]:
    """The files that the run reads or writes already, each with the reason."""
    inputs = [
        prepared.workload["target"],
        settings.get("machine"),
        *settings.get("inputs", ()),
        *settings.get("programs", {}).values(),
        *(load.partition("=")[2] for load in settings.get("load", ())),
        *(file for image in prepared.images.values() for file in image.files),
    ]
    files = {path: "the run reads it" for path in inputs if isinstance(path, str) and os.path.isfile(path)}
    return files | ({prepared.out: "--out writes it"} if prepared.out else {})


def _check_paths(paths: dict[str, str], others: dict[str, str]) -> None:
    taken = {os.path.realpath(path): reason for path, reason in others.items()}
    for name, path in paths.items():
        check_writable(path)
        real = os.path.realpath(path)
        if real in taken and real != os.devnull:
            raise UsageError(f"--{name} cannot write {path}, as {taken[real]}")
        taken[real] = f"--{name} writes it"
