"""npemu: a cycle-exact model of an IXP2800-style network processor.

    result = npemu.run("aes", mes=8, set={"sram.clock_mhz": 233})
    print(result.throughput_mbps, result.bottleneck.kind)

Each name is imported when it is first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from npemu.catalog import algorithms, new_algorithm
    from npemu.diagnosis.comparison import Comparison, compare
    from npemu.diagnosis.explanation import Explanation, explain
    from npemu.diagnosis.profiling import Profile, profile
    from npemu.errors import NpemuError
    from npemu.labs.catalog import list_labs
    from npemu.labs.grading import grade_lab
    from npemu.labs.handing_out import start_lab
    from npemu.machine import load_machine
    from npemu.options import Options
    from npemu.result import Result
    from npemu.runner import run
    from npemu.studies.conduct import StudyResult, list_studies, study
    from npemu.sweeps.outcome import Sweep
    from npemu.sweeps.sweep import sweep

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Explanation",
    "NpemuError",
    "Options",
    "Profile",
    "Result",
    "StudyResult",
    "Sweep",
    "algorithms",
    "compare",
    "explain",
    "grade_lab",
    "list_labs",
    "list_studies",
    "load_machine",
    "new_algorithm",
    "profile",
    "run",
    "start_lab",
    "study",
    "sweep",
]

_HOMES = {
    "Comparison": "diagnosis.comparison",
    "Explanation": "diagnosis.explanation",
    "NpemuError": "errors",
    "Options": "options",
    "Profile": "diagnosis.profiling",
    "Result": "result",
    "StudyResult": "studies.conduct",
    "Sweep": "sweeps.outcome",
    "algorithms": "catalog",
    "compare": "diagnosis.comparison",
    "explain": "diagnosis.explanation",
    "grade_lab": "labs.grading",
    "list_labs": "labs.catalog",
    "list_studies": "studies.conduct",
    "load_machine": "machine",
    "new_algorithm": "catalog",
    "profile": "diagnosis.profiling",
    "run": "runner",
    "start_lab": "labs.handing_out",
    "study": "studies.conduct",
    "sweep": "sweeps.sweep",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'npemu' has no attribute {name!r}")
        return getattr(import_module(f"npemu.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
