"""Compiling a bare program. The later stages are imported only when the cache has no answer."""

from collections.abc import Sequence
from dataclasses import replace

from npemu.asm import Image, assemble_text
from npemu.asm.target import target_of
from npemu.compiler.cache import cached
from npemu.compiler.front import clang
from npemu.compiler.microcode import Microcode, Watcher, unwatched
from npemu.compiler.setting import Request, chip_defines, setting_for
from npemu.machine import Machine


def compile_program(
    request: Request, machine: Machine, peers: Sequence[Image] = (), watch: Watcher | None = None
) -> tuple[Microcode, Image]:
    """The microcode and its image. The memory of the `peers`, which run beside it, is left alone."""
    defines = chip_defines(machine) | dict(request.defines)
    unit = clang.translate(request.paths, request.level, defines, request.include_dirs)
    (watch or unwatched)("clang", unit.text)
    inputs = (
        request,
        setting_for(machine),
        target_of(machine),
        [block for peer in peers for block in peer.blocks],
    )

    def build() -> Microcode:
        from npemu.compiler.link import build

        return build(unit, *inputs, watch or unwatched)

    microcode = build() if watch else cached(inputs, build, unit)
    microcode = replace(microcode, warnings=unit.warnings, files=unit.files)
    name = f"<{request.paths[0]} compiled>"
    image = microcode.assembled(
        lambda: assemble_text(microcode.text, name, machine=machine, peers=peers), name
    )
    return microcode, replace(image, name=request.paths[0])
