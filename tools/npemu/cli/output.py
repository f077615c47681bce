"""JSON on stdout; errors and warnings on stderr."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, redirect_stdout
from contextvars import ContextVar
from typing import Annotated, Any

import typer

from npemu.errors import AssemblyError, NpemuError, UsageError
from npemu.manual.topics import has_topic
from npemu.options import parse_options
from npemu.render.terminal.page import Page
from npemu.render.terminal.state import show_dumps
from npemu.result import SCHEMA, Incident, Result, plain
from npemu.runner.pictures import FORMATS
from npemu.runner.wording import describe_all
from npemu.words import printable

MOST_WARNINGS = 20
MOST_TOPICS = 3
_held: ContextVar[list[Incident] | None] = ContextVar("held", default=None)

JsonFlag = Annotated[
    bool, typer.Option("--json", metavar="", help="Print JSON, and nothing else, on stdout.")
]


def stdout_kept_clean() -> AbstractContextManager[object]:
    """Sends whatever a user's algorithm prints to stderr, clear of the JSON."""
    return redirect_stdout(sys.stderr)


def is_stdout(path: str | None, as_json: bool) -> bool:
    """Whether a file to be written is stdout, as in `--out /dev/stdout | xxd`. Reports then use stderr."""
    try:
        same = path is not None and path != os.devnull and os.path.samestat(os.stat(path), os.fstat(1))
    except OSError:
        return False
    if same and as_json:
        raise UsageError(f"--json needs stdout to itself, so {path} cannot be written as well")
    return same


def writes_stdout(options: Mapping[str, object], as_json: bool) -> bool:
    """Whether a run with these options writes its output, or a picture, to stdout."""
    settings = parse_options(options)
    return any(is_stdout(settings.get(name), as_json) for name in ("out", "tx", *FORMATS))


def begin_output(as_json: bool) -> None:
    _held.set([] if as_json else None)


def warn(incident: Incident) -> None:
    """A warning about the command line: on stderr now, or with --json in the object that comes later."""
    if (held := _held.get()) is None:
        print_warnings([incident])
    else:
        held.append(incident)


def held_warnings() -> list[Incident]:
    """Those that wait for the JSON. The caller takes them over."""
    held = _held.get() or []
    _held.set([])
    return held


def print_json(document: dict[str, Any]) -> None:
    if held := held_warnings():
        home = document.get("run", document)
        home["warnings"] = [*plain(held), *home.get("warnings", ())]
    print(json.dumps({"schema": SCHEMA} | document, indent=2, allow_nan=False))


def print_warnings(incidents: Iterable[Incident]) -> None:
    incidents = list(incidents)
    texts = describe_all(incidents)
    for text in texts[:MOST_WARNINGS]:
        _complain("warning", "yellow", text)
    if len(texts) > MOST_WARNINGS:
        _complain("warning", "yellow", f"{len(texts) - MOST_WARNINGS:,} more; --json lists them all")
    point_to_help(incident.kind for incident in incidents)


def point_to_help(topics: Iterable[str]) -> None:
    """Follow a message with the commands that explain it."""
    known = [topic for topic in dict.fromkeys(topics) if has_topic(topic)]
    if commands := [f"npemu help {topic}" for topic in known[:MOST_TOPICS]]:
        print(f"  see: {'; '.join(commands)}", file=sys.stderr)


def report_failure(error: NpemuError, as_json: bool) -> None:
    """An error may carry more than its message: see `_details`."""
    dumps = getattr(error, "dumps", ())
    message = "\n  note: ".join([str(error), *getattr(error, "__notes__", ())])
    if as_json:
        result = getattr(error, "result", None)
        document = result.to_dict() if isinstance(result, Result) else {}
        document |= {"dumps": plain(dumps)} if dumps else {}
        print_json(document | {"error": {"kind": error.kind, "message": message, **_details(error)}})
    elif isinstance(error, AssemblyError) and hasattr(error, "diagnostics"):
        print(printable(message), file=sys.stderr)  # each diagnostic says "error" after its place
        point_to_help(diagnostic.code for diagnostic in error.diagnostics)
    else:
        show_dumps(Page(sys.stdout), dumps)
        print_warnings(getattr(error, "warnings", ()))
        _complain("error", "red", message)
        point_to_help(error.topics)


def _details(error: NpemuError) -> dict[str, Any]:
    names = ("cycle", "incidents", "warnings", "diagnostics")
    return {name: plain(getattr(error, name)) for name in names if hasattr(error, name)}


def _complain(label: str, colour: str, text: str) -> None:
    sys.stdout.flush()  # keeps the order when both streams go to one place
    head = f"{label}:" if os.environ.get("NO_COLOR") else typer.style(f"{label}:", fg=colour, bold=True)
    typer.echo(f"{head} {printable(text)}", err=True)
