"""From options to a result, in steps that other commands can take apart. Nothing here writes a file.

prepared = prepare(target, options)         a job and its images; nothing has run
result = simulate(prepared)                 or drive a Session, then conclude(prepared, session, stop)
"""

from npemu.runner.prepared import Prepared
from npemu.runner.simulation import OnProgress, conclude, simulate
from npemu.runner.targets import prepare

__all__ = ["OnProgress", "Prepared", "conclude", "prepare", "simulate"]
