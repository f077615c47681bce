"""The shapes of instructions that compute: each reads its operands and returns the word's encoder."""

from collections.abc import Callable

from npemu.asm.encode.operands import CONSTANTS, NONE, Operand, Operands, destination, fields, immediate
from npemu.asm.isa import (
    ALU_OPS,
    CRC_BYTES,
    CRC_TYPES,
    LM0,
    LM1,
    LOCAL_CSRS,
    MULTIPLY_STEPS,
    POINTER_CSRS,
    SBOX_CACHE,
    SBOX_TIERS,
    SHIFT_OPS,
    STOCK_ROTATES,
)
from npemu.asm.parse.model import BANK_B
from npemu.asm.parse.symbols import LabelUse
from npemu.asm.preprocess.expression import MASK, Number, number, resolve
from npemu.asm.preprocess.lexer import Tokens, is_name, spell
from npemu.asm.report import SourceError

Encoder = Callable[[], int]
ROTATE, RIGHT, LEFT = range(3)
_SHIFT_GROUP = 0b100 << 37
_UNSHIFTED = 0  # a rotate by 0
_WIDE_HINT = "immed holds 16 bits, shifted by <<8 or <<16; for 32, use immed_w0 and then immed_w1"


def _wide(o: Operands, bits: int, dest: Operand, a: Operand, b: Operand) -> Encoder:
    o.together(a, b)

    def encode() -> int:
        sources, swap = fields(a, b)
        return bits | destination(dest) | swap << 30 | sources

    return encode


def _narrow(
    o: Operands, bits: int, dest: Operand | None, a: Operand, b: Operand, shift: Number = 0
) -> Encoder:
    o.together(a, b)

    def encode() -> int:
        sources, swap = fields(a, b, True)
        return bits | resolve(shift) | (destination(dest, True) if dest else 0) | swap << 19 | sources

    return encode


def alu(o: Operands) -> Encoder:
    dest = o.dest(0)
    op = o.choice(2, ALU_OPS, "an ALU operator")
    a, b = o.source(1, optional=op in (ALU_OPS["B"], ALU_OPS["~B"])), o.source(3)
    o.statement.copies = op == ALU_OPS["B"] and a is NONE and b.ref is not None
    return _wide(o, o.form.bits | op << 31, dest, a, b)


def unit(o: Operands) -> Encoder:
    """An ALU-group instruction whose operands are named after their fields."""
    found = {"dest": NONE, "a": NONE, "b": NONE}
    for at, role in enumerate(o.form.operands.replace(",", " ").split()):
        if role == "state":
            found["dest"] = immediate(o.number(o.items[at], 0, 15, "a CAM state"))
        else:
            found[role] = o.dest(at) if role == "dest" else o.source(at)
    return _wide(o, o.form.bits, found["dest"], found["a"], found["b"])


def cam_lookup(o: Operands) -> Encoder:
    dest, key, control = o.dest(0), o.source(1), 0
    for pointer, token in ((LM0, "lm_addr0"), (LM1, "lm_addr1")):
        if region := o.argument(token):
            k = o.constant(region, 0, 3, f"the argument of {token}")
            if control and control >> 2 != k:
                raise SourceError(
                    "token", "lm_addr0 and lm_addr1 share one field", "give both the same number"
                )
            control |= pointer | k << 2
            o.statement.loads |= pointer
    return _wide(o, o.form.bits, dest, key, immediate(control))


def crc(o: Operands) -> Encoder:
    dest, data = o.dest(1), o.source(2)
    kind = 0 if o.items[0] == ["--"] else o.choice(0, CRC_TYPES, "a CRC type", lower=True)
    chosen = next((n for n, token in enumerate(CRC_BYTES) if o.flag(token)), 0)
    control = kind << 5 | o.flag("bit_swap") << 4 | (o.form.mnemonic == "crc_le") << 3 | chosen
    return _wide(o, o.form.bits, dest, immediate(control), data)


def _shift_fields(kind: int, amount: int) -> int:
    """An amount of 0 means indirect, except in a rotate."""
    return amount << 28 | kind << 8


def _shift(o: Operands, at: int) -> Number:
    """The kind and amount fields, in place. With `<<&signal` they are known only after allocation."""
    if at >= len(o.items):
        return _UNSHIFTED
    direction, *rest = tokens = o.items[at]
    if direction not in ("<<", ">>") or not rest:
        hint = "write <<n, >>n, <<rotn, >>rotn, <<indirect or >>indirect"
        raise SourceError("operand", f"{spell(tokens)} is not a shift", hint, direction)
    left, word = direction == "<<", rest[0].lower()
    rotate = word == "rot" or (word.startswith("rot") and word[3].isdigit())
    if rotate:
        rest = [word[3:], *rest[1:]] if word[3:] else rest[1:]
    if spell(rest).lower() == "indirect" and not rotate:
        return _shift_fields(LEFT if left else RIGHT, 0)
    if "indirect" in spell(rest).lower() and len(rest) == 1:
        hint = "use dbl_shf[dest, x, copy_of_x, >>indirect]"
        raise SourceError("operand", "there is no indirect rotate", hint, direction)
    hint = "to shift by a register, make it the a operand of the previous instruction, and write <<indirect"
    if rest and o.symbols.spelling(rest[0]) in o.symbols.visible:
        raise SourceError("operand", f"a shift cannot take its amount from {rest[0]}", hint, rest[0])
    if word.startswith("rot") and not rotate and word.isidentifier() and not o.symbols.alike(rest[0]):
        hint = f"for a rotate by a name, write {direction}rot({rest[0][3:]})"
        raise SourceError("operand", f"{spell(tokens)} is not a shift", hint, rest[0])
    amount = o.number(rest, 0, 31, "a shift")
    if rotate and amount:
        o.needs.append((STOCK_ROTATES, "a rotate", direction))

    def encode() -> int:
        distance = resolve(amount)
        kind = ROTATE if rotate or not distance else LEFT if left else RIGHT
        return _shift_fields(kind, -distance % 32 if left else distance)

    return encode() if isinstance(amount, int) else encode


def alu_shf(o: Operands) -> Encoder:
    dest = o.dest(0, True)
    if o.word(2) in ALU_OPS and o.word(2) not in SHIFT_OPS:
        hint = "shift into a temporary with alu_shf[t, --, B, x, shift], then use alu"
        raise SourceError("operand", f"{o.word(2)} cannot be combined with a shift", hint, o.items[2][0])
    op = o.choice(2, SHIFT_OPS, "an alu_shf operator")
    a, b = o.source(1, True, optional=op < 2), o.source(3, True)
    return _narrow(o, _SHIFT_GROUP | op << 33, dest, a, b, _shift(o, 4))


def _right_shift(o: Operands, dest: Operand, a: Operand, b: Operand) -> Encoder:
    shift = _shift(o, len(o.items) - 1)
    if shift == _UNSHIFTED:
        return _narrow(o, _SHIFT_GROUP, dest, a, b)
    if not isinstance(shift, int):
        hint = "labels and & may give the amount only in alu_shf and ld_field"
        raise SourceError("expression", "this shift must be a plain constant", hint, o.items[-1][0])
    if shift >> 8 & 3 != RIGHT:
        message = f"{o.form.mnemonic} only shifts right"
        raise SourceError("operand", message, "write >>n or >>indirect", o.items[-1][0])
    return _narrow(o, o.form.bits | shift & 31 << 28, dest, a, b)


def asr(o: Operands) -> Encoder:
    return _right_shift(o, o.dest(0, True), NONE, o.source(1, True))


def dbl_shf(o: Operands) -> Encoder:
    return _right_shift(o, o.dest(0, True), o.source(1, True), o.source(2, True))


def byte_align(o: Operands) -> Encoder:
    dest, source = o.dest(0, True), o.source(1, True)
    a, b = (source, NONE) if o.form.operands.endswith("a") else (NONE, source)
    return _narrow(o, o.form.bits, dest, a, b)


def ld_field(o: Operands) -> Encoder:
    digits = o.word(1)
    if len(digits) > 4 or digits.strip("01"):
        hint = "write four binary digits, the first for bits 31:24, such as 0011"
        raise SourceError("operand", f"{digits} is not a byte mask", hint, o.items[1][0])
    mask = int(digits, 2)
    dest = o.dest(0, True) if o.form.bits >> 20 & 1 else o.merged_dest(0, mask, True)
    source = o.source(2, True)
    shift = _shift(o, 3)
    bits = o.form.bits | o.flag("load_cc") << 34 | mask << 24
    if dest is NONE and not o.problems:
        dest = immediate(0)  # the destination is in the A field, where a constant means none and 0 means a0
    return _narrow(o, bits, None, dest, source, shift)


def rotate_xor(o: Operands) -> Encoder:
    """The destination is the first source too. The word holds a rotate to the right."""
    dest, source = o.merged_dest(0, 0, True), o.source(1, True)
    amount = o.constant(o.items[2], 0, 31, "a rotate")
    right = -amount % 32 if o.form.mnemonic == "rolx" else amount
    return _narrow(o, o.form.bits | right << 28, None, dest, source)


def sbox(o: Operands) -> Encoder:
    dest, tier = o.dest(0, True), o.choice(1, SBOX_TIERS, "a memory tier", lower=True)
    table, index = o.source(2, True), o.source(3, True)
    byte = o.constant(o.items[4], 0, 3, "a byte number")
    if tier:
        o.needs.append((SBOX_CACHE, "sbox outside local memory", o.items[1][0]))
    encode = _narrow(o, o.form.bits | tier << 30 | byte << 28 | o.flag("aliased") << 9, None, table, index)

    def with_destination() -> int:
        place = destination(dest, True)  # sbox has the bank in bit 32, not 36
        return encode() | place & 0xFF << 20 | place >> 36 << 32

    return with_destination


def _immed_word(bits: int, dest: Operand, value: int) -> int:
    place, low = dest.code(), 0x300 + (value & 0xFF)
    return bits | value >> 8 << 20 | (place << 10 | low if dest.bank() == BANK_B else low << 10 | place)


def immed(o: Operands) -> Encoder:
    dest, tokens, position = o.dest(0), o.items[1], 0
    if len(o.items) > 2:
        position = (
            o.choice(2, {"<<0": 0, "<<8": 1, "<<16": 2, "0": 0}, "a shift that immed has")
            if (len(o.items[2]) <= 2)
            else _computed_position(o)
        )
    value = number(tokens, o.symbols)
    if isinstance(value, LabelUse) and not position:
        o.statement.label = value

    def split() -> tuple[int, int]:
        word = resolve(value) & MASK
        if 0xFFFF < word < 0xFFFF0000:
            raise SourceError("out-of-range", f"{word:#x} is out of range for immed", _WIDE_HINT, tokens[0])
        return (1, ~word & 0xFFFF) if word > 0xFFFF else (0, word)

    def encode() -> int:
        invert, stored = split()
        return _immed_word(o.form.bits | position << 33 | invert << 31, dest, stored)

    if isinstance(value, int):
        split()
    return encode


def _computed_position(o: Operands) -> int:
    shift = _shift(o, 2)
    positions = [_UNSHIFTED, _shift_fields(LEFT, 24), _shift_fields(LEFT, 16)]
    if shift not in positions:
        raise SourceError("operand", "immed shifts only by <<8 or <<16", "use alu_shf", o.items[2][0])
    return positions.index(resolve(shift))


def immed_part(o: Operands) -> Encoder:
    size, position = o.form.bits >> 29 & 3, o.form.bits >> 33 & 3
    dest = o.merged_dest(0, (1 if size == 1 else 3) << position)
    mask = (1 << 8 * size) - 1
    hint = "select the part yourself, as in (value & 0xffff) and (value >> 16)"
    value = o.number(o.items[1], -(mask + 1) // 2, mask, f"the constant of {o.form.mnemonic}", hint)
    return lambda: _immed_word(o.form.bits, dest, resolve(value) & mask)


def mul_step(o: Operands) -> Encoder:
    token = next((token for token in MULTIPLY_STEPS if o.flag(token)), None)
    if token is None:
        hint = (
            "a 16x16 multiply is 16x16_start, 16x16_step1, 16x16_step2, 16x16_last; 24x8 and 32x32 are alike"
        )
        raise SourceError(
            "token", "mul_step needs a token that names its step", hint, next(iter(o.options), "")
        )
    o.statement.step = token
    kind, step = MULTIPLY_STEPS[token]
    bits = o.form.bits | kind << 31 | step << 20
    if step >= 4:
        dest = o.dest(0)
        if o.items[1] != ["--"]:
            raise SourceError(
                "operand", f"{token} takes no source", "write mul_step[dest, --]", o.items[1][0]
            )
        return lambda: bits | (dest.bank() == BANK_B) << 23 | 0x300 << 10 | dest.code()
    a, b = o.source(0), o.source(1)
    o.together(a, b)

    def encode() -> int:
        sources, swap = fields(a, b)
        return bits | swap << 30 | sources

    return encode


def csr_address(o: Operands, at: int, table: dict[str, int], largest: int, what: str) -> int:
    """A CSR by name, or by its byte address."""
    tokens: Tokens = o.items[at]
    if is_name(tokens[0]) and len(tokens) == 1:
        return o.choice(at, table, what)
    address = o.constant(tokens, 0, largest, f"the address of {what}")
    if address % 4:
        raise SourceError("operand", f"{address:#x} is not {what}", "addresses are multiples of 4", tokens[0])
    return address


def csr_read(o: Operands) -> Encoder:
    word = o.form.bits | csr_address(o, 0, LOCAL_CSRS, 0x1FFC, "a local CSR") << 20 | 0x300 << 10
    return lambda: word


def csr_write(o: Operands) -> Encoder:
    source = o.source(1)
    address = csr_address(o, 0, LOCAL_CSRS, 0x1FFC, "a local CSR")
    o.statement.loads = POINTER_CSRS.get(address, 0)
    other: Number = source.value if source.group == CONSTANTS else 0
    return lambda: o.form.bits | address << 20 | fields(source, immediate(other))[0]


def fixed(o: Operands) -> Encoder:
    return lambda: o.form.bits
