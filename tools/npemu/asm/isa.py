"""The instruction set as tables. A row of `FORMS` serves the assembler, the disassembler and the mix."""

from collections.abc import Iterator
from typing import NamedTuple

MIX_CLASSES = (
    "simple_alu",
    "complex_alu",
    "load_immediate",
    "memory",
    "conditional_branch",
    "unconditional_branch",
    "other",
)
SIMPLE, COMPLEX, IMMEDIATE, MEMORY, CONDITIONAL, UNCONDITIONAL, OTHER = MIX_CLASSES

# The kinds of branch, as indices into `Target.penalties`.
PLAIN, FLAG, SIGNAL, REGISTER, JUMP = range(5)


class Form(NamedTuple):
    """One mnemonic. A word is of the first form whose `bits` it has wherever `mask` is set."""

    mnemonic: str
    shape: str
    """Names the function that reads its operands (`encode.shapes.SHAPES`) and the one that shows them."""
    operands: str
    bits: int
    mask: int
    mix: str
    requires: str = ""
    """The machine field, such as "extensions.rotate", without which it does not exist."""

    @property
    def most_operands(self) -> int:
        return self.operands.count(",") + bool(self.operands)

    def takes(self, count: int) -> bool:
        """Whether it may be written with this many operands."""
        most = self.most_operands
        return self.operands.endswith("...") or most - self.operands.endswith("?") <= count <= most


def _top(pattern: str) -> tuple[int, int]:
    """Bits and mask from a picture of a word's top end, with `.` for a bit that may vary."""
    pattern = pattern.replace(" ", "").ljust(40, ".")
    return int(pattern.replace(".", "0"), 2), int(pattern.replace("0", "1").replace(".", "0"), 2)


def _row(
    mnemonic: str,
    shape: str,
    operands: str,
    top: str,
    mix: str,
    low: tuple[int, int] = (0, 0),
    requires: str = "",
) -> Form:
    bits, mask = _top(top)
    return Form(mnemonic, shape, operands, bits | low[0], mask | low[1], mix, requires)


def _unit(
    mnemonic: str, operands: str, op: int, shape: str = "unit", requires: str = "", mix: str = COMPLEX
) -> Form:
    """A function unit in the ALU group. Its operands are named dest, a, b and state, after their fields."""
    return _row(mnemonic, shape, operands, f"101 . {op:05b}", mix, requires=requires)


def _branch(mnemonic: str, condition: int, stage: int = 1, shape: str = "branch", first: str = "") -> Form:
    mix = UNCONDITIONAL if mnemonic == "br" else CONDITIONAL
    # Other assemblers give other pipeline stages, and the condition alone says which branch it is.
    return _row(mnemonic, shape, first + "label#", "11011", mix, (stage << 8 | condition, 0x1F))


_FLAG_BRANCHES = ("beq", "bne", "bmi", "bpl", "bcs", "bcc", "bvs", "bvc", "bge", "blt", "ble", "bgt")
_SHIFT_KIND = 0x300

# Two switches that some operands need, rather than whole mnemonics.
STOCK_ROTATES, SBOX_CACHE = "extensions.stock_rotates", "extensions.sbox_cache"

FORMS = (
    _unit("pop_count1", "b", 6),
    _unit("pop_count2", "b", 7),
    _unit("pop_count3", "dest, b", 3),
    _unit("ffs", "dest, b", 14),
    _unit("cam_clear", "", 11),
    _unit("cam_read_tag", "dest, b", 15),
    _unit("cam_read_state", "dest, b", 31),
    _unit("cam_write", "b, a, state", 19),
    _unit("cam_write_state", "b, state", 27),
    _unit("cam_lookup", "dest, a", 23, "cam_lookup"),
    _unit("crc_be", "type, dest, src", 18, "crc"),
    _unit("crc_le", "type, dest, src", 18, "crc"),
    _unit("rol", "dest, a, b", 2, requires="extensions.rotate", mix=SIMPLE),
    _unit("ror", "dest, a, b", 10, requires="extensions.rotate", mix=SIMPLE),
    _unit("mulmod", "dest, a, b", 22, requires="extensions.mulmod"),
    _unit("xbox", "dest, a, b", 26, requires="extensions.xbox"),
    _unit("xbox_append", "dest, a, b", 28, requires="extensions.xbox"),
    *(
        _row(
            name, "rotate_xor", "dest, src, n", "11000", SIMPLE, (0x300, _SHIFT_KIND), "extensions.rotate_xor"
        )
        for name in ("rorx", "rolx")
    ),
    _row("sbox", "sbox", "dest, tier, table, index, byte", "1111101", COMPLEX, (0, 0x100), "extensions.sbox"),
    _row("sbox_sync", "fixed", "", "1111101", OTHER, (0x100, 0x100), "extensions.sbox"),
    _row("alu", "alu", "dest, a, op, b", "101", SIMPLE),
    _row("asr", "asr", "dest, src, >>n", "100 . 110", SIMPLE, (0x100, _SHIFT_KIND)),
    _row("byte_align_be", "byte_align", "dest, b", "100 . 111", SIMPLE, (0x100, _SHIFT_KIND)),
    _row("byte_align_le", "byte_align", "dest, a", "100 . 111", SIMPLE, (0x200, _SHIFT_KIND)),
    _row(
        "dbl_shf", "dbl_shf", "dest, high, low, >>n", "100 . 000", SIMPLE, (0x300, _SHIFT_KIND), STOCK_ROTATES
    ),
    _row("alu_shf", "alu_shf", "dest, a, op, b, shift?", "100", SIMPLE),
    _row("ld_field", "ld_field", "dest, mask, src, shift?", "11000", SIMPLE, (0, 1 << 20)),
    _row("ld_field_w_clr", "ld_field", "dest, mask, src, shift?", "11000", SIMPLE, (1 << 20, 1 << 20)),
    Form("nop", "fixed", "", 0xF0000C0300, (1 << 40) - 1, OTHER),
    *(_row(f"immed_b{n}", "immed_part", "dest, byte", f"11110 {n:02b} .. 01", IMMEDIATE) for n in range(4)),
    *(_row(f"immed_w{n}", "immed_part", "dest, half", f"11110 {n}0 .. 10", IMMEDIATE) for n in range(2)),
    _row("immed", "immed", "dest, value, shift?", "11110", IMMEDIATE),
    _row("load_addr", "immed", "dest, label#", "11110", IMMEDIATE),
    _row("mul_step", "mul_step", "a, b", "1111100", COMPLEX),
    _row("local_csr_rd", "csr_read", "csr", "1111110", OTHER, (0, 1 << 21)),
    _row("local_csr_wr", "csr_write", "csr, src", "1111110", OTHER, (1 << 21, 1 << 21)),
    _branch("br", 24, 0),
    *(_branch(mnemonic, condition) for condition, mnemonic in enumerate(_FLAG_BRANCHES)),
    _branch("bhs", 4),
    _branch("blo", 5),
    _branch("br=ctx", 16, 0, "branch_context", "context, "),
    _branch("br!=ctx", 17, 0, "branch_context", "context, "),
    _branch("br_signal", 18, 2, "branch_signal", "signal, "),
    _branch("br_!signal", 19, 2, "branch_signal", "signal, "),
    _branch("br_inp_state", 20, 2, "branch_state", "state, "),
    _branch("br_!inp_state", 21, 2, "branch_state", "state, "),
    _row("br=byte", "branch_byte", "reg, byte, value, label#", "11001", CONDITIONAL, (1 << 19, 1 << 19)),
    _row("br!=byte", "branch_byte", "reg, byte, value, label#", "11001", CONDITIONAL, (0, 1 << 19)),
    _row("br_bset", "branch_bit", "reg, bit, label#", "11010", CONDITIONAL, (1 << 18, 1 << 18)),
    _row("br_bclr", "branch_bit", "reg, bit, label#", "11010", CONDITIONAL, (0, 1 << 18)),
    _row("rtn", "jump", "reg", "11101", UNCONDITIONAL),
    _row("jump", "jump", "reg, label#", "11101", UNCONDITIONAL),
    _row("ctx_arb", "ctx_arb", "signals...", "11100", OTHER),
    Form("halt", "halt", "", 0xE000020000, (1 << 40) - 1, OTHER),
    _row("sram", "command", "op, xfer, a, b, count?", "0. 00", MEMORY),
    _row("scratch", "command", "op, xfer, a, b, count?", "0. 01", MEMORY),
    _row("dram", "command", "op, xfer, a, b, count?", "0. 1010", MEMORY),
    _row("crypto", "command", "op, xfer, a, b, count", "0. 100", OTHER, requires="crypto.units"),
    _row("pci", "command", "op, xfer, a, b, count?", "0. 11010", OTHER),
    _row("msf", "command", "op, xfer, a, b, count?", "0. 11110", OTHER),
    _row("cap", "cap", "operands...", "0. 1100", OTHER),
    _row("cap", "cap", "operands...", "0. 11111", OTHER),
    *(
        _row(
            f"hash{count}_{size}",
            "hash",
            "xfer" if count else "xfer, count",
            "0. 11011",
            OTHER,
            (n << 18, 3 << 18),
        )
        for count in ("", 1, 2, 3)
        for n, size in enumerate((48, 64, 128))
    ),
)


BY_MNEMONIC = {form.mnemonic: form for form in FORMS}


def forms_of(word: int) -> Iterator[Form]:
    """The rows that a word fits, in order."""
    return (form for form in FORMS if not (word ^ form.bits) & form.mask)


def required_switch(word: int) -> str:
    """The machine field that the word's mnemonic needs, if any."""
    return next((form.requires for form in forms_of(word)), "")


def mix_class(word: int) -> str:
    """The word's class in an instruction mix: one of `MIX_CLASSES`."""
    return next((form.mix for form in forms_of(word)), OTHER)


ALU_OPS = {
    "B": 0, "+": 1, "~B": 4, "+16": 5, "AND": 8, "+8": 9, "~AND": 12, "-CARRY": 13,
    "AND~": 16, "+CARRY": 17, "OR": 20, "-": 21, "XOR": 24, "B-A": 25,
}  # fmt: skip
SHIFT_OPS = {"B": 0, "~B": 1, "AND": 2, "~AND": 3, "AND~": 4, "OR": 5}
SBOX_TIERS = {"local": 0, "scratch": 1, "sram": 2, "dram": 3}
CRC_TYPES = {"none": 0, "crc_ccitt": 2, "crc_32": 4, "crc_iscsi": 5, "crc_10": 6, "crc_5": 7}
CRC_BYTES = ("bytes_0_3", "bytes_1_3", "bytes_2_3", "byte_3", "bytes_0_2", "bytes_0_1", "byte_0")
MULTIPLY_STEPS = {
    **{f"{size}_start": (0, 0) for size in ("32x32", "16x16", "24x8")},
    **{
        f"{size}_step{step + 1}": (kind, step)
        for kind, (size, steps) in enumerate((("24x8", 1), ("16x16", 2), ("32x32", 4)), 1)
        for step in range(steps)
    },
    "24x8_last": (1, 4),
    "16x16_last": (2, 4),
    "32x32_last": (3, 4),
    "32x32_last2": (3, 5),
}
INPUT_STATES = {
    "NN_EMPTY": 0,
    "NN_FULL": 1,
    **{f"SCR_RING{n}_{word}": 2 + n for word in ("STATUS", "FULL") for n in range(12)},
    "FCI_NOT_EMPTY": 14,
    "FCI_FULL": 15,
}


class Operation(NamedTuple):
    """One operation of a memory or I/O unit."""

    opcode: int
    token: int = 0
    pulls: bool = False
    pushes: bool = False
    counted: bool = False
    width: int = 1
    """Transfer registers for each unit of the count."""


def _transfers(read: str, write: str, opcode: int, token: int = 0, width: int = 1) -> dict[str, Operation]:
    return {
        read: Operation(opcode, token, pushes=True, counted=True, width=width),
        write: Operation(opcode + 1, token, pulls=True, counted=True, width=width),
    }


def _atomics(swap: int, **opcodes: int) -> dict[str, Operation]:
    table = {"swap": Operation(swap, 1, pulls=True, pushes=True)}
    for name, opcode in opcodes.items():
        pulls = name not in ("incr", "decr")
        table[name] = Operation(opcode, 0, pulls)
        table[f"test_and_{name}"] = Operation(opcode, 1, pulls, pushes=True)
    return table


# In the order of their opcodes.
_CRYPTO_PUSHES = {
    "write_key": False, "write_iv": False, "read_iv": True, "cipher": True,
    "hash": False, "write_hash": False, "read_hash": True, "hmac": True,
}  # fmt: skip

OPERATIONS = {
    "sram": {
        **_transfers("read", "write", 0x00),
        **_atomics(0x02, set=0x03, clr=0x04, add=0x05, incr=0x07, decr=0x08),
        "put": Operation(0x09, 0, pulls=True, counted=True),
        "get": Operation(0x09, 1, pushes=True, counted=True),
        "journal": Operation(0x0A, 0, pulls=True, counted=True),
        "fast_journal": Operation(0x0A, 1),
        "dequeue": Operation(0x0B, pushes=True),
        "enqueue": Operation(0x0C, 0),
        "enqueue_tail": Operation(0x0C, 1),
        "csr_wr": Operation(0x0D, 0, pulls=True),
        "csr_rd": Operation(0x0D, 1, pushes=True),
        "wr_qdesc": Operation(0x0E, 0),
        "wr_qdesc_count": Operation(0x0E, 2),
        "rd_qdesc_other": Operation(0x0F, 0),
        "rd_qdesc_tail": Operation(0x0F, 1, pushes=True, counted=True),
        "rd_qdesc_head": Operation(0x0F, 2, pushes=True, counted=True),
    },
    "scratch": {
        **_transfers("read", "write", 0x10),
        **_atomics(0x12, set=0x13, clr=0x14, add=0x15, sub=0x16, incr=0x17, decr=0x18),
        **_transfers("get", "put", 0x19),
    },
    "dram": {
        **_transfers("read", "write", 0x28, width=2),
        "rbuf_rd": Operation(0x2A, counted=True),
        "tbuf_wr": Operation(0x2B, counted=True),
    },
    "crypto": {
        name: Operation(0x20 + n, pulls="read" not in name, pushes=pushes, counted=True, width=2)
        for n, (name, pushes) in enumerate(_CRYPTO_PUSHES.items())
    },
    "pci": _transfers("read", "write", 0x34),
    "msf": {
        **_transfers("read", "write", 0x3C),
        **_transfers("read64", "write64", 0x3C, token=2, width=2),
        "fast_wr": Operation(0x3D, 1),
    },
    "cap": _transfers("read", "write", 0x3E),
}
CAP_NAMED, CAP_FAST_ALU, CAP_FAST_CONSTANT, HASH = 0x30, 0x32, 0x33, 0x36


def _both(name: str, indirect: int) -> dict[str, int]:
    return {f"INDIRECT_{name}": indirect, f"ACTIVE_{name}": indirect + 4}


LOCAL_CSRS = {
    "USTORE_ADDRESS": 0x000,
    "USTORE_DATA_LOWER": 0x004,
    "USTORE_DATA_UPPER": 0x008,
    "USTORE_ERROR_STATUS": 0x00C,
    "ALU_OUT": 0x010,
    "CTX_ARB_CNTL": 0x014,
    "CTX_ENABLES": 0x018,
    "CC_ENABLE": 0x01C,
    "CSR_CTX_POINTER": 0x020,
    **_both("CTX_STS", 0x040),
    **_both("CTX_SIG_EVENTS", 0x048),
    **_both("CTX_WAKEUP_EVENTS", 0x050),
    **_both("CTX_FUTURE_COUNT", 0x058),
    **_both("LM_ADDR_0", 0x060),
    **_both("LM_ADDR_1", 0x068),
    "BYTE_INDEX": 0x070,
    "T_INDEX": 0x074,
    **_both("FUTURE_COUNT_SIGNAL", 0x078),
    "NN_PUT": 0x080,
    "NN_GET": 0x084,
    "TIMESTAMP_LOW": 0x0C0,
    "TIMESTAMP_HIGH": 0x0C4,
    **_both("LM_ADDR_0_BYTE_INDEX", 0x0E0),
    **_both("LM_ADDR_1_BYTE_INDEX", 0x0E8),
    "T_INDEX_BYTE_INDEX": 0x0F4,
    "NEXT_NEIGHBOR_SIGNAL": 0x100,
    "PREV_NEIGHBOR_SIGNAL": 0x104,
    "SAME_ME_SIGNAL": 0x108,
    "CRC_REMAINDER": 0x140,
    "PROFILE_COUNT": 0x144,
    "PSEUDO_RANDOM_NUMBER": 0x148,
    "LOCAL_CSR_STATUS": 0x180,
}
CAP_CSRS = {
    **{
        f"SCRATCH_RING_{part}_{ring}": 0x4800 + 16 * ring + 4 * n
        for ring in range(16)
        for n, part in enumerate(("BASE", "HEAD", "TAIL"))
    },
    **{
        f"HASH_MULTIPLIER_{part}": 0x4900 + 4 * n
        for n, part in enumerate(("48_0", "48_1", "64_0", "64_1", "128_0", "128_1", "128_2", "128_3"))
    },
    "PRODUCT_ID": 0x4A00,
    "MISC_CONTROL": 0x4A04,
    "INTERTHREAD_SIG": 0x4B00,
    "BARRIER": 0x4B10,
    "XSCALE_INT_A": 0x4B20,
    "XSCALE_INT_B": 0x4B24,
}

# The pointers that have a load delay, as bits of a mask, and the CSRs that load them.
LM0, LM1, T_INDEX = 1, 2, 4
POINTER_CSRS = {0x064: LM0, 0x0E4: LM0, 0x06C: LM1, 0x0EC: LM1, 0x074: T_INDEX, 0x0F4: T_INDEX}

# Indexed operands: the 10-bit code, and the 8-bit one where it exists.
INDEXED: dict[str, tuple[int, int | None]] = {
    **{f"*$index{step}": (0x140 + 2 * n, 0x40 + 2 * n) for n, step in enumerate(("", "++", "--"))},
    **{f"*$$index{step}": (0x100 + 2 * n, 0x48 + 2 * n) for n, step in enumerate(("", "++", "--"))},
    "*n$index": (0x241, 0x41),
    "*n$index++": (0x243, 0x43),
    **{
        f"*l$index{p}{f'[{k}]' if k else ''}": (0x200 + 32 * p + k, 0x50 + 8 * p + k if k < 8 else None)
        for p in range(2)
        for k in range(16)
    },
    **{
        f"*l$index{p}{step}": (0x210 + 32 * p + n, None)
        for p in range(2)
        for n, step in enumerate(("++", "--"))
    },
}
