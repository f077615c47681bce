"""Preparing bare programs: users' sources or images, each on its MEs."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations, product
from pathlib import Path
from typing import cast

from npemu.asm import Image, assemble_together, is_image, load_image
from npemu.asm.commands import require_instructions
from npemu.asm.compiled import RETURNED
from npemu.asm.image import Block
from npemu.emulator import Job, Session
from npemu.emulator.job import Space
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.options import Settings
from npemu.plan.loading import loads_of, program_of
from npemu.runner.c_programs import CPrograms, returned
from npemu.runner.memory import Extent, is_name, named_dumps, named_loads, parse_dump, parse_load
from npemu.runner.prepared import Prepared, ReadBack
from npemu.runner.registers import final_registers

BASE_CYCLES, C_CYCLES = 10_000_000, 200_000_000
CYCLES_PER_LOADED_BYTE = 1000


def prepare_program(
    target: str | None,
    paths: Mapping[int, str],
    settings: Settings,
    machine: Machine,
    taken: Sequence[Block] = (),
) -> Prepared:
    """`paths` has each ME's file. The memory that is `taken` belongs to others on the chip."""
    paths = dict(sorted(paths.items()))
    threads = settings.get("threads", 1)
    compiled = CPrograms(target, paths, settings, machine)
    images = _images(paths, settings, machine, taken, compiled)
    named = compiled.named or _named_blocks(images)
    loads = [
        load
        for text in settings.get("load", ())
        for load in (named_loads(text, named) if is_name(text) else [parse_load(text, machine)])
    ]
    dumps = [
        extent
        for text in settings.get("dump", ())
        for extent in (named_dumps(text, named) if is_name(text) else [parse_dump(text, machine)])
    ]
    base_cycles = C_CYCLES if compiled.paths else BASE_CYCLES
    job = Job(
        machine,
        programs=tuple(program_of(image, me, threads) for me, image in images.items()),
        # A user's --load comes last, and so replaces what .init put there.
        loads=(*(load for me, image in images.items() for load in loads_of(image, me)), *loads),
        max_cycles=base_cycles + CYCLES_PER_LOADED_BYTE * sum(len(load.data) for load in loads),
    )
    defaults: Settings = {
        "target": target,
        "mes": None if target is None else 1,
        "threads": 1,
        "spread": False,
    }
    defaults |= {"programs": {}, "defines": {}, "include_dirs": [], "load": [], "dump": []}
    defaults |= compiled.defaults
    title = ", ".join(Path(path).name for path in dict.fromkeys(paths.values()))
    return Prepared(
        title=title,
        target=", ".join(dict.fromkeys(paths.values())),
        name=title,
        workload={name: settings.get(name, default) for name, default in defaults.items()},
        job=job,
        images=images,
        read_back=partial(_read_back, images, threads),
        dumps=dumps,
        placement=compiled.placement,
        tiers=compiled.tiers(),
        notes=compiled.notes,
    )


def _named_blocks(images: Mapping[int, Image]) -> list[Extent]:
    extents = (
        Extent(cast(Space, block.space), me * (block.space == "local"), block.address, block.size, block.name)
        for me, image in images.items()
        for block in image.blocks
    )
    return list(dict.fromkeys(extents))


def _images(
    paths: Mapping[int, str],
    settings: Settings,
    machine: Machine,
    taken: Sequence[Block],
    compiled: CPrograms,
) -> dict[int, Image]:
    files = list(dict.fromkeys(paths.values()))
    images = {path: load_image(path) for path in files if is_image(path)}
    others = {"an algorithm": Image((), blocks=tuple(taken))} if taken else {}
    _check_apart(others | images)
    for path in compiled.paths:
        images[path] = compiled.image(path, [*others.values(), *images.values()])
    sources = [path for path in files if path not in images]
    if sources:
        defines, folders = settings.get("defines", {}), settings.get("include_dirs", [])
        assembled = assemble_together(
            sources,
            defines=defines,
            include_dirs=folders,
            machine=machine,
            peers=[*others.values(), *images.values()],
        )
        images |= zip(sources, assembled, strict=True)
    elif not compiled.paths and ("defines" in settings or "include_dirs" in settings):
        raise UsageError(f"-D and -I act on sources, and {files[0]} is an assembled image")
    for path, image in images.items():
        require_instructions(path, image)
        _check_size(path, len(image.words), machine.me.control_store_words)
    return {me: images[path] for me, path in paths.items()}


def _check_size(path: str, words: int, room: int) -> None:
    if words > room:
        raise UsageError(f"{path} has {words:,} words, but the control store holds {room:,}")


def _check_apart(images: Mapping[str, Image]) -> None:
    """Images that were assembled one by one each reserve memory from address 0 up."""
    for (first, one), (second, other) in combinations(images.items(), 2):
        for a, b in product(one.blocks, other.blocks):
            overlap = a.address < b.address + b.size and b.address < a.address + a.size
            if a != b and a.space == b.space != "local" and overlap:
                raise UsageError(
                    f"{a.name} of {first} and {b.name} of {second} overlap in {a.space}; "
                    "run their sources instead, which are then laid out together"
                )


def _read_back(images: Mapping[int, Image], threads: int, session: Session) -> ReadBack:
    registers = [
        item for me, image in images.items() for item in final_registers(session, me, image, threads)
    ]
    return ReadBack(
        registers=[each for each in registers if not images[each.me].compiled],
        returns=[returned(each) for each in registers if images[each.me].compiled and each.name == RETURNED],
    )
