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
        public = tuple(name for name in functions if functions[name].startswith("define dso_local"))
        return clang.optimise(unit.text, clang.SMALL, public)

    return Module(cached(("runtime", str(clang.library_path())), build))
