"""The objects that have fixed addresses: what each needs, and what it holds at the start."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from npemu.asm.compiled import CType, Variable
from npemu.compiler.front.clang import c_name
from npemu.compiler.front.llvm import Global, Instruction, Value, round_up
from npemu.compiler.front.module import unsupported
from npemu.compiler.middle.homes import Home, Tier
from npemu.compiler.middle.pointers import object_name
from npemu.compiler.middle.whole import Whole
from npemu.compiler.places import Place, refusal

_QUOTED = 12  # characters of a string
_QUALIFIERS: dict[str, Tier] = {
    **dict.fromkeys(("local", "local_mem"), "local"),
    "scratch": "scratch",
    "sram": "sram",
    **dict.fromkeys(("dram", "sdram"), "dram"),
}


@dataclass(frozen=True)
class Object:
    key: str
    """As the IR and `Pointers` know it."""
    name: str
    size: int
    align: int
    place: Place
    tier: Tier | None = None
    """If a qualifier gives one."""
    value: Value | None = None
    constant: bool = False
    per_thread: bool = False
    exported: bool = False
    declared: tuple[str, CType] | None = None


def objects_of(whole: Whole) -> Iterator[Object]:
    """The globals, and the automatic variables that have a qualifier."""
    for datum in whole.data.values():
        yield Object(
            datum.name,
            _title(datum),
            max(1, datum.type.size),
            datum.align,
            datum.place or Place("", 0),
            _tier(datum.qualifier, datum.place),
            datum.value,
            datum.constant,
            datum.per_thread,
            datum.exported,
            datum.declared,
        )
    for function in whole.functions.values():
        for alloca in function.instructions():
            if alloca.op == "alloca" and (tier := _tier(alloca.detail, alloca.place)):
                place = alloca.place or function.place
                if function.name in whole.recursive():
                    message = "a recursive function's variables are on the stack, so they take no qualifier"
                    raise refusal("unsupported", message, place, "make it static, or leave the qualifier out")
                name, key = function.objects.get(alloca.name, ""), object_name(function.name, alloca.name)
                declared = (name, function.types[name]) if name else None
                title, align = f"{place.function}.{name or alloca.name[1:]}", max(4, alloca.align)
                yield Object(
                    key, title, alloca.held.size, align, place, tier, per_thread=True, declared=declared
                )


def variables_of(objects: Iterable[Object], homes: Mapping[str, Home]) -> tuple[Variable, ...]:
    """For the debugger."""
    named = (datum for datum in objects if datum.declared and datum.declared[0])
    return tuple(variable_at(*datum.declared, homes[datum.key]) for datum in named if datum.declared)


def variable_at(name: str, kind: CType, home: Home) -> Variable:
    if home.tier == "registers":
        return Variable(name, kind, home.base)
    return Variable(name, kind, home.tier, home.address, home.thread_bytes, home.base)


def _title(datum: Global) -> str:
    """What the compiler made has no name in the C."""
    name, value = c_name(datum.name), datum.value and datum.value.what
    if name.startswith(".str"):
        text = value[:-1].decode("latin-1") if isinstance(value, bytes) else ""
        return json.dumps(text if len(text) <= _QUOTED else text[: _QUOTED - 3] + "...")
    if name.startswith("__const."):
        return f"{name.removeprefix('__const.')}'s first value"
    # A number tells apart statics of one name, and a leading dot marks a table that the optimiser made.
    return re.sub(r"\.[0-9]+$", "", name) if datum.declared else re.sub(r"^\.", "the optimiser's ", name)


def _tier(qualifier: str, place: Place | None) -> Tier | None:
    """Intel's compiler has other words too, which mean nothing here; but a slip should not pass for one."""
    words = qualifier.replace(",", " ").split()
    for word in words:
        if (
            word not in _QUALIFIERS
            and place
            and (near := difflib.get_close_matches(word, _QUALIFIERS, 1, 0.7))
        ):
            raise refusal("qualifier", f"there is no memory called {word}", place, f"did you mean {near[0]}?")
    return next((_QUALIFIERS[word] for word in words if word in _QUALIFIERS), None)


def initial_words(datum: Object, pointer_to: Callable[[str], int | str]) -> dict[int, int | str]:
    """The words that are not 0, by byte offset. A function's address is its label."""
    words: dict[int, int | str] = {}

    def put(offset: int, data: bytes) -> None:
        for at, byte in enumerate(data, offset):
            if byte:
                words[at & ~3] = int(words.get(at & ~3, 0)) | byte << 8 * (3 - at % 4)

    def evaluate(value: Value) -> int | str:
        if isinstance(value.what, int):
            return value.what
        if isinstance(value.what, str):
            return pointer_to(value.what)
        assert isinstance(value.what, Instruction)
        op, (first, *rest) = value.what.op, map(evaluate, value.what.args)
        if op in ("ptrtoint", "inttoptr", "bitcast", "trunc"):
            return first
        if op not in ("address", "add", "sub") or isinstance(first, str):
            raise unsupported("this initial value", datum.place)
        term = value.what.numbers[0] if op == "address" else int(rest[0])
        return first - term if op == "sub" else first + term

    def fill(offset: int, value: Value) -> None:
        if isinstance(value.what, bytes):
            put(offset, value.what)
        elif isinstance(value.what, tuple):
            for index, member in enumerate(value.what):
                fill(offset + value.type.member(index)[1], member)
        elif isinstance(number := evaluate(value), int):
            length = round_up(value.type.bits, 8) // 8
            put(offset, (number % (1 << value.type.bits)).to_bytes(length))
        elif offset % 4:
            raise unsupported("a function's address that is not aligned", datum.place)
        else:
            words[offset] = number

    if datum.value:
        fill(0, datum.value)
    return words
