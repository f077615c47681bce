"""The standard macros, run on the chip against values computed here."""

import random
from itertools import product

import pytest
from asm_help import build, errors, lines, load, logged

from npemu.asm import assemble

MASK = 0xFFFFFFFF
HEAD = """#include <stdmac.uc>
.init_nn_mode self
.local_mem far SRAM1 4
.reg t at
.sig s
immed[at, 0]
immed[t, 2048]
local_csr_wr[ACTIVE_LM_ADDR_0, t]
nop
nop
nop
"""
SETTLE = "nop\n" * 6  # a next-neighbour register takes a while to be written
CONSTANTS = [0, 7, 255, 256, 0xFFFF, 0x10000, 0x12345678, 0x80000000, 0xFFFF0000, 0xFFFF1234, -1, -300]
SOURCES = ["gpr", "absolute", "transfer", "local", "neighbour", "byte", "constant", "address"]
DESTINATIONS = ["d", "@d", "$d", "*l$index0[9]", "n$d"]
OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "B-A": lambda a, b: b - a,
    "B": lambda a, b: b,
    "~B": lambda a, b: ~b,
    "AND": lambda a, b: a & b,
    "AND~": lambda a, b: a & ~b,
    "~AND": lambda a, b: ~a & b,
    "OR": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "+16": lambda a, b: a + (b & 0xFFFF),
}
SHIFTS = {
    "<<": lambda x, n: x << n,
    ">>": lambda x, n: x >> n,
    "<<rot": lambda x, n: x << n | x >> 32 - n,
    ">>rot": lambda x, n: x >> n | x << 32 - n,
}


class Cases:
    """Macro calls on fresh operands, each followed by code that logs its destination."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.calls, self.texts, self.expected, self.setup = [], [], [], ""

    def source(self, kind, name, value=None):
        """An operand of this kind, and its value."""
        if kind == "address":
            return "far", 1 << 30
        if kind in ("byte", "constant"):
            chosen = self.rng.choice(CONSTANTS) if kind == "constant" else self.rng.randrange(256)
            value = chosen if value is None else value
            return str(value), value & MASK
        value = self.rng.getrandbits(32) if value is None else value
        text = {"gpr": name, "absolute": f"@{name}", "transfer": f"${name}", "neighbour": f"n${name}"}.get(
            kind
        )
        self.setup += (f".reg {text}\n" if text else "") + load("t", value)
        text = text or f"*l$index0[{8 + 'xyn'.index(name) * 2}]"
        self.setup += f"alu[{text}, --, B, t]\n" + self.settle(text)
        return text, value

    def settle(self, register):
        """What makes a value just written readable under the same name."""
        if register[0] == "$":
            return "".join(f"scratch[{op}, {register}, at, 0, 1], ctx_swap[s]\n" for op in ("write", "read"))
        return SETTLE * register.startswith("n$")

    def add(self, macro, *operands, result, dest=None):
        declared = "" if dest else ".reg d @d $d n$d\n"
        dest = dest or self.rng.choice(DESTINATIONS)
        self.calls.append(f"{macro}({', '.join((dest, *operands))})")
        log = f"{self.settle(dest)}alu[*l$index1++, --, B, {dest}]"
        self.texts.append(f".begin\n{declared}{self.setup}{self.calls[-1]}\n{log}\n.end\n")
        self.expected.append(result & MASK)
        self.setup = ""

    def check(self):
        found = []
        for at in range(0, len(self.texts), 5):  # each case holds its next-neighbour registers for good
            found += logged(HEAD + "".join(self.texts[at : at + 5]))
        assert list(zip(self.calls, found, strict=True)) == list(zip(self.calls, self.expected, strict=True))


def test_moves():
    cases = Cases(1)
    for value in CONSTANTS:
        cases.add("immed32", str(value), result=value)
        cases.add("move", f"{value} + 1", result=value + 1)
    for kind, _ in product(SOURCES, range(2)):
        text, value = cases.source(kind, "x")
        cases.add("move", text, result=value)
    cases.check()


def test_every_pair_of_sources():
    cases = Cases(2)
    for first, second in product(SOURCES, repeat=2):
        op = cases.rng.choice(list(OPERATORS))
        (x, a), (y, b) = cases.source(first, "x"), cases.source(second, "y")
        cases.add("alu_op", x, op, y, result=OPERATORS[op](a, b))
    cases.check()


def test_every_pair_of_sources_with_a_shift():
    cases = Cases(3)
    for first, second in product(SOURCES, repeat=2):
        op, shift = cases.rng.choice(list(OPERATORS)), cases.rng.choice(list(SHIFTS))
        (x, a), (y, b) = cases.source(first, "x"), cases.source(second, "y")
        amount = cases.rng.randrange(32)
        result = OPERATORS[op](a, SHIFTS[shift](b, amount) & MASK)
        cases.add("alu_shf_op", x, op, y, shift, str(amount), result=result)
    cases.check()


def test_shifts_and_rotates_by_any_operand():
    cases, names = Cases(4), {"shf_left": "<<", "shf_right": ">>", "rot_left": "<<rot", "rot_right": ">>rot"}
    for (macro, shift), kind, amount in product(names.items(), SOURCES[:6], (0, 13)):
        x, a = cases.source(cases.rng.choice(SOURCES), "x")
        ignored = 0 if kind == "byte" and "rot" not in shift else 32
        cases.add(macro, x, cases.source(kind, "n", amount + ignored)[0], result=SHIFTS[shift](a, amount))
    cases.check()


def test_one_register_in_every_role():
    cases = Cases(5)
    for kind in SOURCES[:5]:
        x, a = cases.source(kind, "x")
        cases.add("add", x, x, result=2 * a, dest=x)
        x, a = cases.source(kind, "x")
        cases.add("or_shf_left", x, x, x, result=a | a << a % 32, dest=x)
    cases.check()


def test_the_named_forms():
    cases = Cases(6)
    for (name, op), (side, shift) in product(
        {"add": "+", "sub": "-", "and": "AND", "or": "OR"}.items(), {"left": "<<", "right": ">>"}.items()
    ):
        (x, a), (y, b) = cases.source("gpr", "x"), cases.source("gpr", "y")
        cases.add(f"{name}_shf_{side}", x, y, "9", result=OPERATORS[op](a, SHIFTS[shift](b, 9) & MASK))
        kind, shift = ("shf", shift) if name in ("add", "and") else ("rot", f"{shift}rot")
        result = OPERATORS[op](0x1234, SHIFTS[shift](0xF0000001, 5) & MASK)
        cases.add(f"alu_{kind}_{side}", "0x1234", op, "0xf0000001", "5", result=result)
    cases.add("sub", "5", "0x10000", result=5 - 0x10000)
    cases.check()


@pytest.mark.parametrize(("operands", "total"), [("x, +carry, x", 7), ("0x12345, +carry, 0x10000", 0x22346)])
def test_the_carry_survives_the_copies(operands, total):
    carry = ".reg x y\nimmed[x, 3]\nimmed[y, -1]\nalu[--, y, +, 1]\n"
    assert logged(f"{HEAD}{carry}alu_op(*l$index1++, {operands})") == [total]


@pytest.mark.parametrize(
    "call",
    [
        "move(x, 0xffff0001)",
        "immed32(x, 0x70000)",
        "add(x, y, 255)",
        "or_shf_left(x, x, y, 3)",
        "rot_left(x, y, 3)",
    ],
)
def test_what_fits_one_instruction_takes_one(call):
    assert len(lines(f"#include <stdmac.uc>\n#include <stdmac.uc>\n.reg volatile x y\n{call}")) == 1


@pytest.mark.parametrize(
    "call", ["shf_left(x, x, 32)", "alu_shf_op(x, x, +carry, 1, <<, 1)", "move(x, typo)"]
)
def test_what_cannot_be_done_is_an_error(call):
    assert errors(f"#include <stdmac.uc>\n.reg volatile x\n{call}")


@pytest.mark.parametrize("include", ["<stdmac.uc>", '"stdmac.uc"', '"sub/header.uc"'])
@pytest.mark.parametrize("folder", [".", "inc"])
def test_a_users_own_stdmac_wins_as_soon_as_it_exists(tmp_path, include, folder):
    for name in ("inc", "sub"):
        (tmp_path / name).mkdir()
    (tmp_path / "sub/header.uc").write_text("#include <stdmac.uc>")
    (tmp_path / "p.uc").write_text(f"#include {include}\nimmed32(--, 1)")
    assert assemble(tmp_path / "p.uc", include_dirs=[tmp_path / "inc"]).words == build("immed[--, 1]").words
    (tmp_path / folder / "stdmac.uc").write_text("#macro immed32(a, b)\nnop\n#endm")
    assert assemble(tmp_path / "p.uc", include_dirs=[tmp_path / "inc"]).words == build("nop").words


def test_it_may_follow_the_kernels_library_without_a_warning():
    text = "#include <lib/arithmetic.uc>\n#include <stdmac.uc>\n.reg x\nmove(x, 0x12345678)"
    assert not build(text).warnings
