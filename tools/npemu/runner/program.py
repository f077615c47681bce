"""Preparing bare programs: users' sources or images, each on its MEs."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations, product
from pathlib import Path

from npemu.asm import Image, assemble_together, is_image, load_image
from npemu.asm.commands import require_instructions
from npemu.asm.image import Block
from npemu.emulator import Job, Session
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.options import Settings
from npemu.plan.loading import loads_of, program_of
from npemu.runner.memory import parse_dump, parse_load
from npemu.runner.prepared import Prepared, ReadBack
from npemu.runner.registers import final_registers

BASE_CYCLES = 10_000_000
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
    loads = [parse_load(text, machine) for text in settings.get("load", ())]
    dumps = [parse_dump(text, machine) for text in settings.get("dump", ())]
    images = _images(paths, settings, machine, taken)
    job = Job(
        machine,
        programs=tuple(program_of(image, me, threads) for me, image in images.items()),
        # A user's --load comes last, and so replaces what .init put there.
        loads=(*(load for me, image in images.items() for load in loads_of(image, me)), *loads),
        max_cycles=BASE_CYCLES + CYCLES_PER_LOADED_BYTE * sum(len(load.data) for load in loads),
    )
    defaults: Settings = {
        "target": target,
        "mes": None if target is None else 1,
        "threads": 1,
        "spread": False,
    }
    defaults |= {"programs": {}, "defines": {}, "include_dirs": [], "load": [], "dump": []}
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
    )


def _images(
    paths: Mapping[int, str], settings: Settings, machine: Machine, taken: Sequence[Block]
) -> dict[int, Image]:
    files = list(dict.fromkeys(paths.values()))
    images = {path: load_image(path) for path in files if is_image(path)}
    others = {"an algorithm": Image((), blocks=tuple(taken))} if taken else {}
    _check_apart(others | images)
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
    elif "defines" in settings or "include_dirs" in settings:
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
    return ReadBack(
        registers=[
            item for me, image in images.items() for item in final_registers(session, me, image, threads)
        ],
    )
