"""npemu: a cycle-exact model of an IXP2800-style network processor.

    result = npemu.run("aes", mes=8, set={"sram.clock_mhz": 233})
    print(result.throughput_mbps, result.bottleneck.kind)

Each name is imported when it is first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from npemu.catalog import algorithms, new_algorithm
    from npemu.errors import NpemuError
    from npemu.machine import load_machine
    from npemu.options import Options
    from npemu.result import Result
    from npemu.runner import run

__version__ = "0.1.0"
__all__ = ["NpemuError", "Options", "Result", "algorithms", "load_machine", "new_algorithm", "run"]

_HOMES = {
    "NpemuError": "errors",
    "Options": "options",
    "Result": "result",
    "algorithms": "catalog",
    "load_machine": "machine",
    "new_algorithm": "catalog",
    "run": "runner",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'npemu' has no attribute {name!r}")
        return getattr(import_module(f"npemu.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
