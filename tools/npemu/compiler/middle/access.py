"""Loads and stores of any size, from the whole words that the memories move."""

from dataclasses import dataclass, replace

from npemu.compiler.front.syntax import UnsupportedError
from npemu.compiler.middle.builder import Builder
from npemu.compiler.middle.homes import Home, Tier, tag
from npemu.compiler.middle.integers import Integers, Words
from npemu.compiler.middle.ir import WORD, Op, Word, low_zeros, ones


@dataclass(frozen=True)
class Reference:
    pointer: Word
    align: int
    objects: frozenset[str]
    tier: Tier | None
    """None if only the pointer's tag can tell."""
    home: Home | None = None
    """Of the one object, if its entries are spread out or it is in registers."""
    volatile: bool = False
    contended: bool = False
    """Another thread may write the rest of the word, so no swap may come between its read and its write."""
    partial: bool = False
    """It is to part of a word."""


class NotInRegistersError(Exception):
    """An object in registers has an index that is not a constant."""


class Access:
    def __init__(self, builder: Builder, integers: Integers) -> None:
        self.b, self.integers = builder, integers

    def start(self, home: Home) -> Word:
        """A pointer to an object."""
        if home.tier == "registers":
            return 0
        base = self.b.pure("register", name=home.base, ones=-home.align & WORD) if home.base else 0
        if home.thread_bytes:
            thread = self.b.and_(self.b.pure("status"), 7 if home.tier == "local" else 0xFF)
            base = self.b.multiply(thread, home.thread_bytes)
        return self.b.add(base, home.address + tag(home.tier) & WORD)

    def load(self, reference: Reference, size: int) -> Words:
        result: Words = [0] * -(-size // 4)
        for piece, length, low in self._pieces(reference, size):
            value = self.integers.resize([self._load(piece, length)], 32 * len(result))
            result = list(map(self.b.or_, result, self.integers.shift("shl", value, low)))
        return result

    def store(self, reference: Reference, size: int, value: Words) -> None:
        for piece, length, low in self._pieces(reference, size):
            word = self.integers.window([*value, 0], low, 1)[0]
            self._store(piece, length, self.b.and_(word, (1 << 8 * length) - 1))

    def _pieces(self, reference: Reference, size: int) -> list[tuple[Reference, int, int]]:
        """Parts that each lie within one word: where, how many bytes, and their lowest bit in the value."""
        rest, offset = self.b.split(reference.pointer)
        known = 1 << low_zeros(ones(rest))
        unit, skew = (known, offset % known) if known >= reference.align else (reference.align, 0)
        unit = min(unit, reference.home.entry_bytes if reference.home and reference.home.stride else 4)
        pieces, done = [], 0
        while done < size:
            length = min(size - done, unit - (skew + done) % unit)
            if reference.tier is None and length == 3:
                length = 2 - (skew + done) % 2
            align = unit if (skew + done) % unit == 0 else 1
            piece = replace(reference, pointer=self.b.add(reference.pointer, done), align=align)
            done += length
            pieces.append((piece, length, 8 * (size - done)))
        return pieces

    def _load(self, reference: Reference, length: int) -> Word:
        if reference.tier is None:
            word = self.integers.library("__load", [reference.pointer], 1)[0]
            return self._extract(word, self._locate(reference, length)[1], length)
        address, shift = self._locate(reference, length)
        alone = reference.home and reference.home.stride and length == reference.home.entry_bytes
        word = self._read(
            replace(reference, partial=length < 4), address, (1 << 8 * length) - 1 if alone else WORD
        )
        return self._extract(word, shift, length)

    def _extract(self, word: Word, shift: Word, length: int) -> Word:
        return self.b.and_(self.b.shr(word, shift), (1 << 8 * length) - 1)

    def _store(self, reference: Reference, length: int, value: Word) -> None:
        address, shift = self._locate(reference, length)
        reference = replace(reference, partial=length < 4)
        value, lanes = self.b.shl(value, shift), self.b.shl((1 << 8 * length) - 1, shift)
        spread = reference.home and reference.home.stride
        whole = length == (reference.home.entry_bytes if reference.home and spread else 4)
        if reference.tier is None:
            self.integers.library("__store", [reference.pointer, value, lanes], 0)
        elif whole and (reference.tier != "dram" or spread):
            self._write(reference, address, value)
        elif reference.tier == "registers" or (reference.tier == "local" and not reference.contended):
            others = self.b.andn(self._read(reference, address, WORD), lanes)
            self._write(reference, address, self.b.or_(others, value))
        else:
            self.integers.library(f"__store_{reference.tier}", [address, value, lanes], 0)

    def _locate(self, reference: Reference, length: int) -> tuple[Word, Word]:
        """An address in the word that holds the bytes, and how far they are from its low end."""
        address, home = self.b.add(reference.pointer, -tag(reference.tier or "local") & WORD), reference.home
        if home and home.stride:
            base = self.b.add(self.start(home), -tag(home.tier) & WORD)
            (rest, offset), (base_rest, base_offset) = self.b.split(address), self.b.split(base)
            index, offset = self.b.sub(rest, base_rest), offset - base_offset & WORD
            if length < home.entry_bytes:
                raise UnsupportedError("an access to part of a table's entry")
            scale = home.stride // home.entry_bytes
            return self.b.sum(base, self.b.multiply(index, scale), offset * scale & WORD), 0
        rest, offset = self.b.split(address)
        if length == 4:
            return address, 0
        if not ones(rest) & 3 or reference.align >= 4:
            skew = offset % 4 if reference.align < 4 else 0
            return self.b.add(address, -skew & WORD), 8 * (4 - length - skew)
        low_bits = address if offset % 4 else rest
        return address, self.b.andn(8 * (4 - length), self.b.shl(low_bits, 3))

    def _read(self, reference: Reference, address: Word, may_be_one: int) -> Word:
        if reference.tier == "registers":
            return self.b.effect("get", name=self._register(reference, address))
        rest, offset = self.b.split(address)
        spread = reference.home and reference.home.stride == 8
        if reference.tier != "dram" or spread or not ones(rest) & 7:
            return self._memory("load", reference, address, may_be_one=may_be_one)
        pair = self.b.and_(address, ~7 & WORD)  # RDRAM moves words in pairs
        first, second = (self._memory("load", reference, self.b.add(pair, at)) for at in (0, 4))
        return self.b.select(self.b.field(address, 2, 1), second, first)

    def _write(self, reference: Reference, address: Word, value: Word) -> None:
        if reference.tier == "registers":
            self.b.effect("set", value, name=self._register(reference, address))
        else:
            self._memory("store", reference, address, value)

    def _register(self, reference: Reference, address: Word) -> str:
        if not isinstance(address, int) or not reference.home:
            raise NotInRegistersError
        return f"{reference.home.base}[{address // 4}]"

    def _memory(
        self, kind: str, reference: Reference, address: Word, *value: Word, may_be_one: int = WORD
    ) -> Op:
        rest, offset = self.b.split(address)
        looked_up = isinstance(rest, Op) and rest.kind == "field" and not rest.ones & offset
        if (
            reference.tier == "local" and looked_up and offset >= 64
        ):  # its pointer has no adder, but OR will do
            rest, offset = self.b.or_(rest, offset), 0
        return self.b.effect(
            kind,
            rest,
            *value,
            number=offset,
            # Every memory ignores these bits. A pointer that C has misaligned keeps them, and gets a warning.
            mask=3 if reference.partial or not (ones(rest) | offset) & 3 else 0,
            name=reference.tier,
            ones=may_be_one,
            objects=reference.objects,
            volatile=reference.volatile,
        )
