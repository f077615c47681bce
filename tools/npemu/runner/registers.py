"""Registers' last values, by their names in the source."""

from functools import cache
from typing import cast

from npemu.asm import Image
from npemu.emulator import Session
from npemu.emulator.job import Space
from npemu.result import Register

FILE_BYTES = 4 * 128


def final_registers(session: Session, me: int, image: Image, threads: int) -> list[Register]:
    """Each thread's registers, then those that the ME's threads share."""

    @cache
    def register_file(space: str) -> bytes:
        return session.read(cast(Space, space), 0, FILE_BYTES, me=me)

    own: list[Register] = []
    shared: list[Register] = []
    for index, context in enumerate(session.state(me)["contexts"]):
        if index >= threads and context["state"] == "inactive":  # a halt leaves the started ones so too
            continue
        for symbol in image.final_registers(context["pc"]):
            address = 4 * symbol.cell(context["id"])
            value = int.from_bytes(register_file(symbol.space)[address : address + 4])
            thread = None if symbol.absolute else context["id"]
            (shared if symbol.absolute else own).append(
                Register(me, thread, symbol.name, symbol.space, value)
            )
    return [*own, *dict.fromkeys(shared)]
