"""Idioms of books and old drivers, and the slips that come with them."""

import pytest
from asm_help import PLACED, build, errors, lines, warnings

from npemu.asm import load_image, save_image


def test_a_signal_number_may_be_a_shift_amount():
    text = """alu_shf[a0, a0, OR, 1, <<&s5]
        ld_field[a1, 0011, b1, >>rot(&s4 + 1)]
        alu_shf[a2, --, B, 1, >>(&$s)]"""
    fixed = text.replace("&s5", "5").replace("&s4", "4").replace("&$s", "0")
    assert lines(PLACED + text) == lines(PLACED + fixed)
    assert lines(PLACED + text)[0] == "alu_shf[a0, a0, OR, 1, <<5]"


def test_a_late_shift_amount_is_still_checked():
    assert [e.code for e in errors(PLACED + "alu_shf[a0, --, B, 1, <<(&s5 * 8)]")] == ["out-of-range"]
    assert [e.code for e in errors(PLACED + "asr[a0, b0, >>&s5]")] == ["expression"]


def test_advice_to_other_tools_changes_nothing():
    command = PLACED + "sram[write, $s[0], a0, 0, max_2], indirect_ref, sig_done[s4]"
    assert lines(command + ", ind_targets[0, 1], optimize_mem") == lines(command)


def test_orders_of_one_side():
    text = """.reg read $a $b
        .reg write $c $d
        .xfer_order_rd $b $a
        .xfer_order_wr $d $c
        .addr $b 4
        .addr $d 8
        alu[$c, --, B, $a]"""
    assert lines(text) == ["alu[$s[9], --, B, $s[5]]"]


@pytest.mark.parametrize(
    ("line", "column", "hint"),
    [
        ('alu[a0, "a1", +, b1]', 9, "without quotes"),
        ("alu[a0, a1, +, 'A']", 16, "without quotes"),
        ("immed[a0, 'x']", 11, "misspelt"),
        ("alu_shf[a0, --, B, b0, <<rotN]", 26, "<<rot(N)"),
        ("alu_shf[a0, --, B, b0, <<rot32]", 26, "0 to 31"),
        ("br!=0[end#]", 1, "bne[label#]"),
        ("br>=0[end#]", 1, "bge[label#]"),
    ],
)
def test_a_slip_is_pointed_at(line, column, hint):
    (error,) = errors(f"{PLACED}{line}\nend#: nop")
    assert error.source.column == column and hint in error.hint


@pytest.mark.parametrize(
    ("steps", "warned"),
    [
        ("pop_count1[a0]; pop_count2[a0]; pop_count3[a1, a0]", []),
        ("pop_count3[a1, a0]", [1]),
        ("pop_count1[a0]; nop; pop_count2[a0]; pop_count3[a1, a0]", [3]),
        ("mul_step[a0, b0], 32x32_start; mul_step[a0, b0], 24x8_step1; mul_step[a1, --], 24x8_last", []),
        ("mul_step[a0, b0], 16x16_start; mul_step[a0, b0], 16x16_step1; mul_step[a1, --], 16x16_last", [3]),
        ("local_csr_rd[TIMESTAMP_LOW]; immed[a1, 0]", []),
        ("local_csr_rd[TIMESTAMP_LOW]; nop; immed[a1, 0]", [1]),
        ("nop; local_csr_rd[TIMESTAMP_LOW]", [2]),
    ],
)
def test_steps_must_be_consecutive(steps, warned):
    found = warnings(PLACED + steps.replace(";", "\n"))
    assert [line - PLACED.count("\n") for code, line in found if code == "sequence"] == warned


def test_an_image_survives_windows_line_endings(tmp_path):
    image, path = build(PLACED + "immed[a0, 1]"), tmp_path / "a.img"
    save_image(image, path)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_image(path) == image
