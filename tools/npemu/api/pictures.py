"""Writing the pictures that were asked for. All are drawn before any is written."""

from typing import TYPE_CHECKING

from npemu.errors import UsageError
from npemu.files import write_whole
from npemu.guard import check_again
from npemu.render.chrome import chrome_trace
from npemu.render.waveform import waveform
from npemu.result import Result
from npemu.runner.following import follow_packets, handlers
from npemu.runner.pictures import Request
from npemu.runner.prepared import Prepared
from npemu.runner.recording import Recording, record_last_cycles, record_run
from npemu.runner.stepping import record_steps

if TYPE_CHECKING:
    from npemu.experiments.explanation import Explanation


def write_pictures(
    prepared: Prepared, request: Request, result: Result, explanation: "Explanation | None"
) -> list[str]:
    """Gives a sentence on what was written."""
    recording = record_run(prepared, request, result)
    texts = _timelines(request, recording)
    if "html" in request.paths:
        from npemu.render.html.run import run_page

        followed = follow_packets(prepared, recording, result)
        steps = record_steps(prepared, recording, handlers(followed, recording.start))
        page = run_page(result, prepared.images, recording, steps, followed, explanation)
        texts = {request.paths["html"]: page} | texts
    return [_write(texts, recording)]


def write_last_cycles(prepared: Prepared, request: Request, stop: int) -> list[str]:
    """For a run that did not finish. Its own error matters most, so any other is only a note."""
    notes = []
    if "html" in request.paths:
        notes.append(f"{request.paths['html']} was not written, as only a finished run has a report")
    if request.paths.keys() - {"html"}:
        try:
            recording = record_last_cycles(prepared, request, stop)
            notes.append(f"wrote {_write(_timelines(request, recording), recording)}")
        except UsageError as error:
            notes.append(str(error))
    return notes


def _timelines(request: Request, recording: Recording) -> dict[str, str]:
    formats = {"trace": chrome_trace, "vcd": waveform}
    return {request.paths[name]: draw(recording) for name, draw in formats.items() if name in request.paths}


def _write(texts: dict[str, str], recording: Recording) -> str:
    check_again()
    for path, text in texts.items():
        write_whole(path, text.encode(errors="backslashreplace"))  # a file's name need not be UTF-8
    return f"{', '.join(texts)}: {recording}"
