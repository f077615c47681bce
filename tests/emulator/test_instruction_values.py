"""Each data instruction and branch, against values worked out by hand."""

import binascii
import zlib

import pytest
from rig import run

X, Y = 0x12345678, 0xF0F0F00F


def with_operands(body, x=X, y=Y, **options):
    return run(f".reg x y r\nconstant(x, {x})\nconstant(y, {y})\n{body}", **options)


# fmt: off
RESULTS = [
    ("alu[r, --, B, y]", 0xF0F0F00F),
    ("alu[r, --, ~B, y]", 0x0F0F0FF0),
    ("alu[r, x, +, y]", 0x03254687),
    ("alu[r, x, +16, y]", 0x12354687),
    ("alu[r, x, +8, y]", 0x12345687),
    ("alu[--, x, +, y]\nalu[r, x, +carry, 1]", 0x1234567A),
    ("alu[--, x, +, 1]\nalu[r, x, +carry, 1]", 0x12345679),
    ("alu[r, x, -, y]", 0x21436669),
    ("alu[r, y, -, x]", 0xDEBC9997),
    ("alu[--, x, -, y]\nalu[r, x, -carry, 1]", 0x12345676),
    ("alu[--, y, -, x]\nalu[r, x, -carry, 1]", 0x12345677),
    ("alu[r, x, B-A, y]", 0xDEBC9997),
    ("alu[r, x, AND, y]", 0x10305008),
    ("alu[r, x, ~AND, y]", 0xE0C0A007),
    ("alu[r, x, AND~, y]", 0x02040670),
    ("alu[r, x, OR, y]", 0xF2F4F67F),
    ("alu[r, x, XOR, y]", 0xE2C4A677),
    ("alu[r, 200, -, x]", 0xEDCBAA50),
    ("alu_shf[r, --, B, x, <<4]", 0x23456780),
    ("alu_shf[r, --, B, y, >>4]", 0x0F0F0F00),
    ("alu_shf[r, --, B, x, <<rot8]", 0x34567812),
    ("alu_shf[r, --, B, x, >>rot8]", 0x78123456),
    ("alu_shf[r, --, ~B, x, <<31]", 0xFFFFFFFF),
    ("alu_shf[r, 0xff, AND, x, >>16]", 0x34),
    ("alu_shf[r, y, ~AND, x, <<4]", 0x03050780),
    ("alu_shf[r, y, AND~, x, <<4]", 0xD0B0900F),
    ("alu_shf[r, x, OR, 0x81, <<24]", 0x93345678),
    ("alu[--, y, OR, 0]\nalu_shf[r, --, B, x, <<indirect]", 0x2B3C0000),
    ("alu[--, y, OR, 0]\nalu_shf[r, --, B, x, >>indirect]", 0x2468),
    ("alu[--, --, B, y]\nasr[r, y, >>8]", 0xFFF0F0F0),
    ("alu[--, --, B, x]\nasr[r, y, >>8]", 0x00F0F0F0),
    ("alu[--, x, OR, y]\nasr[r, y, >>indirect]", 0xFFFFFFF0),
    ("dbl_shf[r, x, y, >>8]", 0x78F0F0F0),
    ("alu[--, x, OR, 0]\ndbl_shf[r, x, y, >>indirect]", 0x345678F0),
    ("immed[r, 0xbeef]", 0xBEEF),
    ("immed[r, 0xbeef, <<8]", 0xBEEF00),
    ("immed[r, 0xbeef, <<16]", 0xBEEF0000),
    ("immed[r, -2]", 0xFFFFFFFE),
    ("alu[r, --, B, x]\nimmed_b0[r, 0xaa]", 0x123456AA),
    ("alu[r, --, B, x]\nimmed_b1[r, 0xaa]", 0x1234AA78),
    ("alu[r, --, B, x]\nimmed_b3[r, 0xaa]", 0xAA345678),
    ("alu[r, --, B, x]\nimmed_w0[r, 0xbeef]", 0x1234BEEF),
    ("alu[r, --, B, x]\nimmed_w1[r, 0xbeef]", 0xBEEF5678),
    ("alu[r, --, B, y]\nld_field[r, 0110, x]", 0xF034560F),
    ("alu[r, --, B, y]\nld_field[r, 1001, x, <<rot8]", 0x34F0F012),
    ("ld_field_w_clr[r, 0011, x, >>16]", 0x1234),
    ("ffs[r, x]", 3),
    ("pop_count1[y]\npop_count2[y]\npop_count3[r, y]", 16),
    ("mul_step[x, y], 24x8_start\nmul_step[x, y], 24x8_step1\nmul_step[r, --], 24x8_last", 0x345678 * 0x0F),
    ("mul_step[x, y], 16x16_start\nmul_step[x, y], 16x16_step1\nmul_step[x, y], 16x16_step2\n"
     "mul_step[r, --], 16x16_last", 0x5678 * 0xF00F),
    (".reg @shared\nalu[@shared, x, +, 1]\nalu[r, @shared, +, 1]", 0x1234567A),
]
# fmt: on


@pytest.mark.parametrize("lockstep", [False, True])
def test_results(lockstep):
    ran = with_operands("".join(f"{code}\nout(r)\n" for code, _ in RESULTS), lockstep=lockstep)
    assert dict(zip((code for code, _ in RESULTS), ran.log, strict=True)) == dict(RESULTS)


def test_a_full_multiply_gives_both_words():
    steps = "".join(
        f"mul_step[x, y], 32x32_{step}\n" for step in ("start", "step1", "step2", "step3", "step4")
    )
    ran = with_operands(
        f".reg high\n{steps}mul_step[r, --], 32x32_last\nmul_step[high, --], 32x32_last2\nout(high)\nout(r)"
    )
    assert ran.log == list(divmod(X * Y, 2**32))


@pytest.mark.parametrize(
    ("index", "big", "little"),
    [
        (0, 0x00010203, 0x00010203),
        (1, 0x01020304, 0x07000102),
        (2, 0x02030405, 0x06070001),
        (3, 0x03040506, 0x05060700),
    ],
)
def test_byte_align(index, big, little):
    body = f"local_csr_wr[BYTE_INDEX, {index}]\nnops(3)\n"
    for order in ("be", "le"):
        body += f"byte_align_{order}[--, x]\nbyte_align_{order}[r, y]\nout(r)\n"
    assert with_operands(body, 0x00010203, 0x04050607).log == [big, little]


def taken(setup, branches):
    """Which of the branches are taken, each tried straight after the set-up."""
    body = ""
    for number, branch in enumerate(branches):
        body += f"immed[r, 1]\n{setup}\n{branch.format(f'to{number}#')}\nimmed[r, 0]\nto{number}#:\nout(r)\n"
    return body


CONDITIONS = ["beq", "bne", "bmi", "bpl", "bcs", "bcc", "bvs", "bvc", "bge", "blt", "bgt", "ble"]


@pytest.mark.parametrize(
    ("setup", "x", "y", "expected"),
    [
        ("alu[--, x, -, y]", 5, 5, "beq bpl bcs bvc bge ble"),
        ("alu[--, x, -, y]", 4, 5, "bne bmi bcc bvc blt ble"),
        ("alu[--, x, -, y]", 6, 5, "bne bpl bcs bvc bge bgt"),
        ("alu[--, x, -, y]", 0x80000000, 1, "bne bpl bcs bvs blt ble"),
        ("alu[--, x, +, y]", 0x7FFFFFFF, 1, "bne bmi bcc bvs bge bgt"),
        ("alu[--, x, +, y]", 0xFFFFFFFF, 1, "beq bpl bcs bvc bge ble"),
        ("alu[--, x, +, y]\nalu[--, x, OR, y]", 0xFFFFFFFF, 1, "bne bmi bcc bvc blt ble"),
        ("alu[--, x, -, y]\nimmed[--, 7]\nld_field_w_clr[spare, 1111, x]", 5, 5, "beq bpl bcs bvc bge ble"),
        ("alu[--, x, +, y]\nld_field_w_clr[spare, 1000, x], load_cc", 5, 5, "beq bpl bcc bvc bge ble"),
        ("ffs[--, x]", 0, 0, "beq bpl bcc bvc bge ble"),
        ("ffs[--, x]", 1, 0, "bne bpl bcc bvc bge bgt"),
    ],
)
def test_flags(setup, x, y, expected):
    ran = with_operands(".reg spare\n" + taken(setup, [f"{name}[{{}}]" for name in CONDITIONS]), x, y)
    assert [name for name, jumped in zip(CONDITIONS, ran.log, strict=True) if jumped] == expected.split()


def test_branches_on_bits_bytes_and_contexts():
    branches = {
        "br_bset[x, 3, {}]": 1,
        "br_bset[x, 0, {}]": 0,
        "br_bset[y, 31, {}]": 1,
        "br_bclr[x, 31, {}]": 1,
        "br_bclr[y, 0, {}]": 0,
        "br=byte[x, 2, 0x34, {}]": 1,
        "br=byte[y, 3, 0xf0, {}]": 1,
        "br=byte[y, 3, 0x70, {}]": 0,
        "br!=byte[x, 0, 0x78, {}]": 0,
        "br!=byte[x, 1, 0x78, {}]": 1,
        "br=ctx[0, {}]": 1,
        "br=ctx[1, {}]": 0,
        "br!=ctx[1, {}]": 1,
    }
    assert with_operands(taken("", branches)).log == list(branches.values())


def test_jump_and_return():
    ran = run("""
        .reg offset back
        immed[offset, 1]
        jump[offset, first#], targets[first#, second#]
        first#: out(1)
        second#: out(2)
        load_addr[back, after#]
        br[routine#]
        after#: out(4)
        ctx_arb[kill]
        routine#: out(3)
        rtn[back]
    """)
    assert ran.log == [2, 3, 4]


def test_flags_freeze_while_cc_enable_is_clear():
    ran = with_operands(
        "local_csr_wr[CC_ENABLE, 0]\nnops(2)\nalu[--, --, B, 0]\nalu[--, --, B, 1]\nnop\n"
        + taken("", ["beq[{}]"])
    )
    assert ran.log == [1]


def test_local_memory_offsets_are_ored_and_pointers_step():
    ran = run("""
        local_csr_wr[ACTIVE_LM_ADDR_0, 0x84]
        nops(3)
        immed[*l$index0++, 10]                          // word 0x21
        immed[*l$index0++, 20]                          // word 0x22
        immed[*l$index0, 30]                            // word 0x23
        alu[*l$index0--, *l$index0--, +, 1]             // word 0x23, and one step back
        alu[--, --, B, *l$index0--]
        .reg r
        alu[r, --, B, *l$index0[1]]                     // 0x21 | 1
        out(r)
        alu[r, --, B, *l$index0[2]]                     // 0x21 | 2
        out(r)
        out_csr(ACTIVE_LM_ADDR_0)
    """)
    assert ran.log == [10, 31, 0x84]


def test_cam_replaces_the_least_recently_used_entry():
    ran = run("""
        .reg tag entry r
        cam_clear
        immed[tag, 77]
        cam_lookup[r, tag]
        out(r)
        immed[entry, 0]
        cam_write[entry, tag, 5]
        cam_lookup[r, tag], lm_addr0[1]
        out(r)
        immed[tag, 78]
        cam_lookup[r, tag]
        out(r)
        out_csr(ACTIVE_LM_ADDR_0)
        immed[entry, 1]
        cam_write_state[entry, 9]
        cam_lookup[r, tag], lm_addr0[0]
        out(r)
        cam_read_state[r, entry]
        out(r)
        immed[entry, 0]
        cam_read_tag[r, entry]
        out(r)
        out_csr(ACTIVE_LM_ADDR_0)
    """)
    assert ran.log == [0x000, 0x580, 0x008, 0x400, 0x008, 0x900, 77, 0x40]


def crc_of_digits(order, kind, start, tokens=""):
    """The remainder after "123456789", the usual check message."""
    words = [
        int.from_bytes(piece, "big" if order == "be" else "little") for piece in (b"1234", b"5678", b"9...")
    ]
    body = f".reg r\nconstant(r, {start})\nlocal_csr_wr[CRC_REMAINDER, r]\nnop\n"
    for word, part in zip(words, ("bytes_0_3", "bytes_0_3", "byte_0"), strict=True):
        body += f"constant(r, {word})\ncrc_{order}[{kind}, r, r], {part}{tokens}\n"
    ran = run(body + "out(r)\nnops(4)\nout_csr(CRC_REMAINDER)", strict=True)
    assert ran.log[0] == words[-1]
    return ran.log[1]


def reflected(word):
    return int(f"{word:032b}"[::-1], 2) ^ 0xFFFFFFFF


def test_crc_check_values():
    assert crc_of_digits("be", "crc_32", 0xFFFFFFFF) == 0x0376E6E7  # CRC-32/MPEG-2
    assert crc_of_digits("be", "crc_ccitt", 0xFFFF) == binascii.crc_hqx(b"123456789", 0xFFFF)
    assert crc_of_digits("be", "crc_10", 0) == 0x199  # CRC-10/ATM
    assert reflected(crc_of_digits("le", "crc_32", 0xFFFFFFFF, ", bit_swap")) == zlib.crc32(b"123456789")
    assert reflected(crc_of_digits("be", "crc_iscsi", 0xFFFFFFFF, ", bit_swap")) == 0xE3069283  # CRC-32C
    assert reflected(crc_of_digits("be", "crc_5", 0x1F, ", bit_swap")) >> 27 == 0x19  # CRC-5/USB


def test_indexed_transfer_registers():
    ran = run(
        """
        .reg $t[3] r
        .sig s
        .addr $t[0] 4
        .set $t[0] $t[1] $t[2]
        local_csr_wr[T_INDEX, 16]
        immed[r, 0]
        nops(2)
        immed[*$index++, 7]
        immed[*$index++, 8]
        immed[*$index--, 9]
        scratch[write, $t[0], r, 0, 3], ctx_swap[s]
        scratch[read, $t[0], r, 0, 3], ctx_swap[s]
        out(*$index--)
        out(*$index)
        out_csr(T_INDEX)
        """,
        dumps=[("scratch", 0, 3)],
    )
    assert ran.dumps == [[7, 8, 9]]
    assert ran.log == [8, 7, 16]


def test_four_context_mode_has_32_registers_in_each_bank():
    names = [f"r{number}" for number in range(50)]
    ran = run(
        f".num_contexts 4\n.reg id {' '.join(names)}\n"
        "local_csr_rd[ACTIVE_CTX_STS]\nimmed[id, 0]\nalu[id, id, AND, 7]\n"
        + "".join(f"alu[{name}, id, +, {number}]\n" for number, name in enumerate(names))
        + "alu_shf[id, --, B, id, <<8]\nlocal_csr_wr[ACTIVE_LM_ADDR_1, id]\nctx_arb[voluntary]\n"
        + "".join(f"out({name})\n" for name in names),
        threads=4,
    )
    for context in (0, 2, 4, 6):
        assert ran.log[64 * context :][:50] == [context + number for number in range(50)]
