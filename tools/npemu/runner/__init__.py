"""The one path from options to a result, in steps that other commands can take apart.

prepared = prepare(target, options)         a job and its images; nothing has run
result = simulate(prepared)                 or drive a Session, then conclude(prepared, session, stop)
deliver(prepared, result)                   writes pictures; raises if the check failed; else writes `out`
"""

from typing import Unpack

from npemu.files import StrPath
from npemu.options import Options
from npemu.result import Result
from npemu.runner.outputs import CheckFailed, deliver, tracing_a_stop
from npemu.runner.prepared import Prepared
from npemu.runner.simulation import OnProgress, conclude, simulate
from npemu.runner.targets import prepare

__all__ = [
    "CheckFailed",
    "OnProgress",
    "Prepared",
    "conclude",
    "deliver",
    "prepare",
    "run",
    "simulate",
    "tracing_a_stop",
]


def run(target: StrPath | None = None, **options: Unpack[Options]) -> Result:
    """Run a built-in algorithm, an algorithm's `.py` file, or a bare program, as `npemu run` does.

    Every failure is an `NpemuError`. One for output that fails its check has the run as `.result`.
    """
    prepared = prepare(target, options)
    with tracing_a_stop(prepared):
        result = simulate(prepared)
    deliver(prepared, result)
    return result
