"""A word's likeliest source text, shape by shape. The disassembler checks it by assembling it again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from npemu.asm import isa
from npemu.asm.isa import Form

T = TypeVar("T")
Parts = tuple[list[str], list[str]]  # the operands, and the tokens after them


def _inverse(table: Mapping[str, T]) -> dict[T, str]:
    """Of several names for one value, the first."""
    return {value: name for name, value in reversed(list(table.items()))}


_ALU_OPS, _SHIFT_OPS = _inverse(isa.ALU_OPS), _inverse(isa.SHIFT_OPS)
_SBOX_TIERS = _inverse(isa.SBOX_TIERS)
_CRC_TYPES, _STATES = _inverse(isa.CRC_TYPES), _inverse(isa.INPUT_STATES)
_STEPS, _LOCAL_CSRS, _CAP_CSRS = (
    _inverse(isa.MULTIPLY_STEPS),
    _inverse(isa.LOCAL_CSRS),
    _inverse(isa.CAP_CSRS),
)
_WIDE_INDEXED = {wide: text for text, (wide, _) in isa.INDEXED.items()}
_NARROW_INDEXED = {narrow: text for text, (_, narrow) in isa.INDEXED.items()}


def _constant(value: int) -> str:
    return str(value) if value < 32 else hex(value)


def _wide(code: int, bank: int) -> str:
    if code >= 0x300:
        return _constant(code - 0x300)
    if code < 0x100:
        return f"{'@' * (code >> 7)}{'ab'[bank]}{code & 0x7F}"
    prefix = {0x180: "$s", 0x1C0: "$$d", 0x280: "n$n"}.get(code & ~31)
    return f"{prefix}[{code & 31}]" if prefix else _WIDE_INDEXED[code]


def _narrow(code: int, bank: int, bit7: int = 0) -> str:
    if code & 0x20:
        return _constant(code & 31 | code >> 6 << 5 | bit7 << 7)
    if code >> 6 == 1:
        return _NARROW_INDEXED[code]
    return _wide(code + 0x100 if code >> 7 else code, bank)


class Word(NamedTuple):
    value: int
    form: Form
    contexts: int
    label: Callable[[int], str]

    def bits(self, high: int, low: int | None = None) -> int:
        low = high if low is None else low
        return self.value >> low & (1 << high - low + 1) - 1

    def wide_sources(self, swap: int) -> list[str]:
        return [self.wide_field(swap), self.wide_field(1 - swap)]

    def wide_field(self, bank: int) -> str:
        return _wide(self.bits(10 * bank + 9, 10 * bank), bank)

    def narrow_sources(self, swap: int, bit7: int) -> list[str]:
        return [_narrow(self.bits(7, 0), 0, bit7), _narrow(self.bits(17, 10), 1, bit7)][:: -1 if swap else 1]

    def wide_dest(self) -> str:
        return "--" if self.bits(29, 28) == 3 else _wide(self.bits(29, 20), self.bits(36))

    def narrow_dest(self) -> str:
        return "--" if self.bits(25) else _narrow(self.bits(27, 20), self.bits(36))

    def register_and_constant(self) -> tuple[str, int]:
        """Of two wide fields, one of which is a constant. If both are, the A field counts as the register."""
        a, b = self.bits(9, 0), self.bits(19, 10)
        return (_wide(a, 0), b & 0xFF) if b >= 0x300 else (_wide(b, 1), a & 0xFF)

    def shift(self) -> list[str]:
        kind, amount = self.bits(9, 8), self.bits(32, 28)
        if kind == 0:
            return [f">>rot{amount}"] if amount else []
        return [
            ("<<" if kind == 2 else ">>")
            + str((32 - amount if kind == 2 else amount) if amount else "indirect")
        ]

    def defer(self) -> list[str]:
        return [f"defer[{self.bits(21, 20)}]"] if self.bits(21, 20) else []

    def target(self) -> str:
        return self.label(self.bits(34, 22))


def _alu(w: Word) -> Parts:
    op, (a, b) = _ALU_OPS[w.bits(35, 31)], w.wide_sources(w.bits(30))
    unused = op in ("B", "~B") and a == ("0" if w.bits(30) else "a0")
    return [w.wide_dest(), "--" if unused else a, op.replace("CARRY", "carry"), b], []


def _unit(w: Word) -> Parts:
    a, b = w.wide_sources(w.bits(30))
    roles = {"dest": w.wide_dest(), "a": a, "b": b, "state": str(w.bits(23, 20))}
    return [roles[role] for role in w.form.operands.replace(",", " ").split()], []


def _cam_lookup(w: Word) -> Parts:
    control = w.value >> (0 if w.bits(30) else 10)
    return [w.wide_dest(), w.wide_field(w.bits(30))], [
        f"lm_addr{n}[{control >> 2 & 3}]" for n in range(2) if control >> n & 1
    ]


def _crc(w: Word) -> Parts:
    control = w.value >> (10 if w.bits(30) else 0) & 0xFF
    if bool(control & 8) != (w.form.mnemonic == "crc_le"):
        raise LookupError
    chosen = dict(enumerate(isa.CRC_BYTES)).get(control & 7, "bytes_7")
    tokens = [chosen] * bool(control & 7) + ["bit_swap"] * (control >> 4 & 1)
    return [
        _CRC_TYPES.get(control >> 5, f"type_{control >> 5}"),
        w.wide_dest(),
        w.wide_field(1 - w.bits(30)),
    ], tokens


def _shifted(w: Word) -> Parts:
    dest, (a, b) = w.narrow_dest(), w.narrow_sources(w.bits(19), w.bits(18))
    if w.form.shape == "byte_align":
        return [dest, a if w.form.operands.endswith("a") else b], []
    if w.form.shape != "alu_shf":
        return [dest, *([a] if w.form.shape == "dbl_shf" else []), b, *w.shift()], []
    if w.bits(9, 8) == 3:  # a double shift, which has no operator
        raise LookupError
    op = _SHIFT_OPS[w.bits(35, 33)]
    unused = op in ("B", "~B") and a == ("0" if w.bits(19) else "a0")
    return [dest, "--" if unused else a, op, b, *w.shift()], []


def _ld_field(w: Word) -> Parts:
    dest, source = w.narrow_sources(w.bits(19), w.bits(18))
    return ["--" if dest[0].isdigit() else dest, f"{w.bits(27, 24):04b}", source, *w.shift()], [
        "load_cc"
    ] * w.bits(34)


def _rotate_xor(w: Word) -> Parts:
    return [*w.narrow_sources(w.bits(19), w.bits(18)), str(w.bits(32, 28))], []


def _sbox(w: Word) -> Parts:
    dest = "--" if w.bits(25) else _narrow(w.bits(27, 20), w.bits(32))
    sources = w.narrow_sources(w.bits(19), w.bits(18))
    return [dest, _SBOX_TIERS[w.bits(31, 30)], *sources, str(w.bits(29, 28))], ["aliased"] * w.bits(9)


def _immed(w: Word) -> Parts:
    dest, low = w.register_and_constant()
    size = (32, 8, 16)[w.bits(30, 29)]
    value = ((w.bits(27, 20) << 8 | low) ^ -w.bits(31)) % (1 << size)
    shift = [f"<<{8 * w.bits(34, 33)}"] if w.form.shape == "immed" and w.bits(34, 33) else []
    tokens = [f"only these {size} bits"] * (w.form.shape == "immed" and size < 32)
    return ["--" if dest[0].isdigit() else dest, _constant(value), *shift], tokens


def _mul_step(w: Word) -> Parts:
    size = w.bits(32, 31)
    step = w.bits(22, 20) if size else 0
    token = _STEPS.get((size, step)) or _STEPS[3, step]  # the steps that only 32x32 needs work for any size
    if step >= 4:
        return ["--" if w.bits(9, 8) == 3 else _wide(w.bits(9, 0), w.bits(23)), "--"], [token]
    return w.wide_sources(w.bits(30)), [token]


def _csr(w: Word) -> Parts:
    address = w.bits(32, 22) * 4
    return [
        _LOCAL_CSRS.get(address, hex(address)),
        *(w.register_and_constant()[:1] if w.bits(21) else ()),
    ], []


def _branch(w: Word) -> Parts:
    number = w.bits(17, 14)
    first = (
        []
        if w.form.shape == "branch"
        else [_STATES[number] if w.form.shape == "branch_state" else str(number)]
    )
    return [*first, w.target()], w.defer()


def _branch_on_register(w: Word) -> Parts:
    byte = w.form.shape == "branch_byte"
    register, value = w.narrow_sources(w.bits(5), byte and w.bits(18))
    tested = [str(w.bits(9, 8)), value] if byte else [str((int(value, 0) - 1) % 32)]
    return [register, *tested, w.target()], w.defer()


def _jump(w: Word) -> Parts:
    register, low = w.register_and_constant()
    if max(w.bits(9, 0), w.bits(19, 10)) < 0x300:  # no constant: both registers are added to the base
        register, low = " + ".join(w.wide_sources(0)), 0
    base = w.bits(26, 22) << 8 | low
    if w.form.mnemonic == "rtn" and base:
        raise LookupError
    return [register, *([w.label(base)] if w.form.mnemonic == "jump" else [])], w.defer()


def _ctx_arb(w: Word) -> Parts:
    special = "bpt" if w.bits(17) else {1: "voluntary", 1 << 16: "kill", 1 << 19: "--"}.get(w.value & 0xBFFFF)
    resume = [f"br[{w.target()}]"] if w.bits(18) else []
    tokens = ["any"] * (not special and w.bits(16)) + resume + w.defer()
    events = ["voluntary"] * w.bits(0) + [str(n) for n in range(1, 16) if w.bits(n)] + ["--"] * w.bits(19)
    return [special] if special else events, tokens


def _transfer(w: Word) -> str:
    other_file = w.contexts == 8 and w.bits(24)
    return (
        f"{'$$d' if (w.form.mnemonic == 'dram') != other_file else '$s'}[{w.bits(24, 20) - 16 * other_file}]"
    )


def _completion(w: Word, reflects: bool = False) -> list[str]:
    signal, swap, ends = w.bits(31, 28), w.bits(9, 8), w.bits(19, 18) * reflects
    own = [f"sig_done[{signal}]"] * bool(signal and ends != 1) if swap == 3 else [f"ctx_swap[{signal}]"]
    deferred = [f"defer[{swap}]"] * (swap in (1, 2))
    return own + [f"sig_remote[{signal}]"] * bool(ends) + deferred + ["indirect_ref"] * w.bits(38)


def _count(w: Word) -> str:
    return "max_" * w.bits(38) + str(w.bits(27, 25) + 1)


def _command(w: Word) -> Parts:
    unit, token = w.form.mnemonic, w.bits(19, 18)
    table = isa.OPERATIONS[unit]
    names = {op.token: name for name, op in table.items() if op.opcode == w.bits(37, 32)}
    name = names.get(token) or names[min(names)]
    operation = table[name]
    xfer = _transfer(w) if operation.pulls or operation.pushes else "--"
    tokens = _completion(w, unit == "cap") + ["ignore_data_error"] * (token not in names and unit != "cap")
    return [name, xfer, *w.narrow_sources(0, 0), *[_count(w)] * operation.counted], tokens


def _cap(w: Word) -> Parts:
    opcode, address = w.bits(37, 32), w.bits(17, 10) << 8 | w.bits(7, 0)
    if opcode > isa.CAP_FAST_CONSTANT:
        return _command(w)
    csr = _CAP_CSRS.get(address, hex(address))
    if opcode >= isa.CAP_FAST_ALU:
        return ["fast_wr", "ALU" if opcode == isa.CAP_FAST_ALU else _constant(w.bits(31, 18)), csr], []
    start = [("read", "write")[opcode & 1], _transfer(w)]
    if not address >> 15:
        return [*start, csr, *[_count(w)] * bool(w.bits(27, 25))], _completion(w)
    me, register = address >> 10 & 31, address >> 2 & 127
    relative = register % (128 // w.contexts)
    remote = [
        {31: "prev", 1: "next"}.get(me, f"+{me}") if address & 2 else hex(me),
        f"{'$$d' if address & 0x200 else '$s'}[{relative}]",
        "same" if address & 1 else str((register - relative) // 16),
    ]
    return [*start, *remote, _count(w)], _completion(w, True)


SHOW: dict[str, Callable[[Word], Parts]] = {
    "alu": _alu,
    "unit": _unit,
    "cam_lookup": _cam_lookup,
    "crc": _crc,
    **dict.fromkeys(("alu_shf", "asr", "byte_align", "dbl_shf"), _shifted),
    "ld_field": _ld_field,
    "rotate_xor": _rotate_xor,
    "sbox": _sbox,
    **dict.fromkeys(("immed", "immed_part"), _immed),
    "mul_step": _mul_step,
    **dict.fromkeys(("csr_read", "csr_write"), _csr),
    **dict.fromkeys(("fixed", "halt"), lambda _: ([], [])),
    **dict.fromkeys(("branch", "branch_context", "branch_signal", "branch_state"), _branch),
    **dict.fromkeys(("branch_bit", "branch_byte"), _branch_on_register),
    "jump": _jump,
    "ctx_arb": _ctx_arb,
    "command": _command,
    "cap": _cap,
    "hash": lambda w: ([_transfer(w), str(w.bits(26, 25))], _completion(w)),
}


def reading(word: Word) -> str:
    operands, tokens = SHOW[word.form.shape](word)
    return ", ".join([word.form.mnemonic + (f"[{', '.join(operands)}]" if operands else ""), *tokens])


def readings(value: int, contexts: int) -> Iterator[tuple[Form, str]]:
    """The word as each form that it fits, with code addresses as numbers."""
    for form in isa.forms_of(value):
        with suppress(LookupError, ValueError):  # a field has a code that means nothing
            yield form, reading(Word(value, form, contexts, str))
