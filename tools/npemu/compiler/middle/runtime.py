"""The run-time library: division, access through a pointer of any tier, and string.h."""

from functools import cache

from npemu.compiler.cache import cached
from npemu.compiler.front import clang
from npemu.compiler.front.module import Module


@cache
def runtime() -> Module:
    """It is optimised at every level, since nobody means to debug it."""

    def build() -> str:
        unit = clang.translate([str(clang.library_path() / "runtime.c")], 2, {})
        functions = Module(unit.text).bodies
        return clang.optimise(
            unit.text, 1, kept=[name for name in functions if "define dso_local" in functions[name]]
        )

    return Module(cached(("runtime", str(clang.library_path())), build))
