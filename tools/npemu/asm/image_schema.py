"""What a stored image must look like. The cache's entries are not checked, so a run never imports this."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr, ValidationError

T = TypeVar("T")
_Rows = Annotated[list[T], Field(fail_fast=True)]

_Count = Annotated[StrictInt, Field(ge=0, lt=1 << 31)]
_Call = Annotated[StrictInt, Field(ge=-1, lt=1 << 31)]
_Word = Annotated[StrictInt, Field(ge=0, lt=1 << 32)]
_Instruction = Annotated[StrictInt, Field(ge=0, lt=1 << 40)]
_Size = Annotated[StrictInt, Field(ge=0, lt=1 << 33)]
_RegisterNumber = Annotated[StrictInt, Field(ge=0, lt=128)]
_SignalNumber = Annotated[StrictInt, Field(ge=0, le=16)]
_RegisterSpace = Literal["gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn"]
_MemorySpace = Literal["local", "scratch", "sram", "dram"]
_Ranges = _Rows[tuple[_Count, _Count]]
_Line = tuple[StrictStr, _Count, _Count, StrictStr]
_Expansion = tuple[StrictStr, StrictStr, _Count, _Count, StrictStr]
_Source = tuple[StrictStr, _Count, _Count, StrictStr, _Rows[_Expansion]]


class _Record(BaseModel):
    """The fields of `Image`, with each row in the order of its tuple or dataclass."""

    words: _Rows[_Instruction]
    name: StrictStr
    contexts: Annotated[StrictInt, Field(ge=4, le=8, multiple_of=4)]
    nn_self: StrictBool
    labels: _Rows[tuple[StrictStr, _Count]]
    registers: _Rows[tuple[StrictStr, _RegisterSpace, _RegisterNumber, _Ranges, StrictBool, StrictBool]]
    signals: _Rows[tuple[StrictStr, Literal["signal"], _SignalNumber, _Ranges, StrictBool, StrictBool]]
    blocks: _Rows[tuple[StrictStr, _MemorySpace, _Word, _Size]]
    data: _Rows[tuple[_RegisterSpace | _MemorySpace, _Word, _Rows[_Word]]]
    warnings: _Rows[tuple[Literal["warning"], StrictStr, StrictStr, _Source, StrictStr]]
    files: _Rows[StrictStr]
    source_map: tuple[_Rows[_Line], _Rows[tuple[StrictStr, _Count, _Call]], _Rows[tuple[_Count, _Call]]]


def damage(record: object) -> str | None:
    """What is wrong with a container's contents, if anything."""
    try:
        image = _Record.model_validate(record)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        return f"its field {place[0]} is malformed" if place else "it holds no fields"
    lines, calls, words = image.source_map
    if (
        len(words) not in (0, len(image.words))
        or any(line >= len(lines) or outer >= at for at, (_, line, outer) in enumerate(calls))
        or any(line >= len(lines) or call >= len(calls) for line, call in words)
    ):
        return "its source map points outside itself"
    if any(
        not absolute and number >= 128 // image.contexts for _, _, number, _, absolute, _ in image.registers
    ):
        return "a register is outside its context"
    return None
