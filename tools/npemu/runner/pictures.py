"""Which pictures are wanted, checked before the run."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from npemu.emulator.job import TraceWindow
from npemu.errors import UsageError
from npemu.guard import will_write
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
    for name, path in paths.items():
        will_write(path, OPTIONS[name].flag)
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
