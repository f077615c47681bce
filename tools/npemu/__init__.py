"""npemu: a cycle-exact model of an IXP2800-style network processor.

    result = npemu.run("aes", mes=8, set={"sram.clock_mhz": 233})
    print(result.throughput_mbps, result.bottleneck.kind)

Each name is imported when it is first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from npemu.version import __version__ as __version__

if TYPE_CHECKING:
    from npemu.api.catalog import new_algorithm
    from npemu.api.cc import cc
    from npemu.api.diagnosis import explain, profile
    from npemu.api.manual import docs
    from npemu.api.manual import help as help  # not in __all__, where it would hide Python's own
    from npemu.api.run import run
    from npemu.api.sweep import sweep
    from npemu.api.tune import tune
    from npemu.ciphers.catalog import algorithms
    from npemu.errors import NpemuError
    from npemu.experiments.comparison import Comparison, compare
    from npemu.experiments.explanation import Explanation
    from npemu.experiments.profiling import Profile
    from npemu.experiments.search.tuning import Tuning
    from npemu.experiments.sweeps.outcome import Sweep
    from npemu.labs.authoring import new_lab
    from npemu.labs.catalog import list_labs
    from npemu.labs.checking import check_lab
    from npemu.labs.grading import grade_lab
    from npemu.labs.handing_out import start_lab
    from npemu.machine import load_machine
    from npemu.options import Options
    from npemu.result import Result
    from npemu.studies.running import StudyResult, list_studies, study

__all__ = [
    "Comparison",
    "Explanation",
    "NpemuError",
    "Options",
    "Profile",
    "Result",
    "StudyResult",
    "Sweep",
    "Tuning",
    "algorithms",
    "cc",
    "check_lab",
    "compare",
    "docs",
    "explain",
    "grade_lab",
    "list_labs",
    "list_studies",
    "load_machine",
    "new_algorithm",
    "new_lab",
    "profile",
    "run",
    "start_lab",
    "study",
    "sweep",
    "tune",
]

_HOMES = {
    "Comparison": "experiments.comparison",
    "Explanation": "experiments.explanation",
    "NpemuError": "errors",
    "Options": "options",
    "Profile": "experiments.profiling",
    "Result": "result",
    "StudyResult": "studies.running",
    "Sweep": "experiments.sweeps.outcome",
    "Tuning": "experiments.search.tuning",
    "algorithms": "ciphers.catalog",
    "cc": "api.cc",
    "check_lab": "labs.checking",
    "compare": "experiments.comparison",
    "docs": "api.manual",
    "explain": "api.diagnosis",
    "grade_lab": "labs.grading",
    "help": "api.manual",
    "list_labs": "labs.catalog",
    "list_studies": "studies.running",
    "load_machine": "machine",
    "new_algorithm": "api.catalog",
    "new_lab": "labs.authoring",
    "profile": "api.diagnosis",
    "run": "api.run",
    "start_lab": "labs.handing_out",
    "study": "studies.running",
    "sweep": "api.sweep",
    "tune": "api.tune",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'npemu' has no attribute {name!r}")
        return getattr(import_module(f"npemu.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
