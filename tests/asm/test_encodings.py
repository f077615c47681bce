"""Words against published ones, and against ones worked out by hand from the field layouts."""

import random

import pytest
from asm_help import PLACED, build

from npemu.asm import MIX_CLASSES, Image, disassemble, disassemble_word, isa, mix_class, target
from npemu.asm.disasm.decode import SHOW
from npemu.asm.encode.shapes import SHAPES
from npemu.machine import Machine

PUBLISHED = [
    (0xF0000C0300, "nop"),
    (0xE000010000, "ctx_arb[kill]"),
    (0xE000000030, "ctx_arb[s4, s5]"),
    (0xF4440C0005, "immed_w1[a5, 0x4000]"),
    (0xAAF0001401, "alu[--, b5, -, a1]"),
    (0x9500C601FF, "alu_shf[b12, 0xff, AND, $s[0], >>16]"),
    (0xD81A000101, "bne[104]"),
    (0xFC10AE2388, "local_csr_wr[SAME_ME_SIGNAL, 0x88]"),
    (0x0042108002, "sram[read, $s[1], a2, 0, 2], ctx_swap[s4]"),
    (0x3300012F20, "cap[fast_wr, 0, XSCALE_INT_A]"),
    (0x9010500701, "dbl_shf[b5, a1, b1, >>1]"),
    (0xE8004D4803, "jump[a3, 338], targets[338]"),
]

# Each word is written in binary, field by field from bit 39 down.
BY_HAND = [
    ("101 0 00001 0 0000000001 0000000011 0000000010", "alu[a1, a2, +, b3]"),
    ("101 1 10101 1 0000000001 0000000011 0000000010", "alu[b1, b3, -, a2]"),
    ("101 0 00000 1 0110000010 1100000000 0000000101", "alu[$s[2], --, B, a5]"),
    ("101 0 00100 0 0111000011 1100000111 0000000000", "alu[$$d[3], --, ~B, 7]"),
    ("101 1 11000 0 0011100100 1000110000 0010010001", "alu[@b100, @a17, XOR, *l$index1++]"),
    ("101 0 11001 0 1001000011 1010000101 1000001111", "alu[*n$index++, *l$index0[15], B-A, n$n[5]]"),
    ("101 0 10001 0 0100000100 0101000010 1111111111", "alu[*$$index--, 255, +carry, *$index++]"),
    ("101 0 01101 0 1100000000 0000000001 0000000001", "alu[--, a1, -carry, b1]"),
    ("101 0 00101 0 1100000000 0000000001 0000000001", "alu[--, a1, +16, b1]"),
    ("101 0 01001 0 1100000000 0000000001 0000000001", "alu[--, a1, +8, b1]"),
    ("101 0 01100 0 1100000000 0000000001 0000000001", "alu[--, a1, ~AND, b1]"),
    ("101 0 10000 0 1100000000 0000000001 0000000001", "alu[--, a1, AND~, b1]"),
    ("101 0 10100 0 1100000000 0000000001 0000000001", "alu[--, a1, or, b1]"),
    ("100 0 101 11100 00000001 0 0 00000011 10 00000010", "alu[a1, a2, OR, b3, <<4]"),
    ("100 0 000 11101 00000001 1 0 00100000 00 00000010", "alu_shf[a1, --, B, a2, <<rot3]"),
    ("100 0 000 00000 00000001 0 0 00000011 00 00000000", "alu_shf[a1, --, B, b3, <<(4 - 4)]"),
    (
        "100 0 100 00000 01011111 0 0 11000001 01 01110100",
        "alu_shf[*l$index1[7], 0x34, AND~, $$d[1], >>indirect]",
    ),
    ("100 1 110 00101 00000010 0 0 00000011 01 00000000", "asr[b2, b3, >>5]"),
    ("100 0 111 00000 00100000 0 0 10000010 01 00000000", "byte_align_be[--, $s[2]]"),
    ("100 0 111 00000 00000001 0 0 00100000 10 10000010", "byte_align_le[a1, $s[2]]"),
    ("11110 01 0 0 00 0 00010010 0000000011 1100110100", "immed[b3, 0x1234, <<8]"),
    ("11110 00 0 1 00 0 00000000 1100000001 0110000001", "immed[$s[1], -2]"),
    ("11110 11 0 0 01 0 00000000 1110101011 0000000001", "immed_b3[a1, 0xab]"),
    ("11000 1 0 01000 0110 000 0 1 0 00000011 01 00000010", "ld_field[b3, 0110, a2, >>8], load_cc"),
    ("11000 0 0 00000 0001 000 1 0 0 10000001 00 00000010", "ld_field_w_clr[a2, 0001, $s[1]]"),
    ("1111100 00 0 000000 0 000 0000000011 0000000010", "mul_step[a2, b3], 24x8_start"),
    ("1111100 11 1 000000 0 011 0000000011 0000000010", "mul_step[b3, a2], 32x32_step4"),
    ("1111100 11 0 000000 1 101 1100000000 0000000101", "mul_step[b5, --], 32x32_last2"),
    ("101 0 01110 0 0000000001 0000000011 0000000000", "ffs[a1, b3]"),
    ("101 0 00110 1 1100000000 1100000000 0000000010", "pop_count1[a2]"),
    ("101 0 10010 0 0000000001 0000000011 1110011101", "crc_le[crc_32, a1, b3], bytes_0_1, bit_swap"),
    ("101 0 10111 0 0000000001 1100001110 0000000010", "cam_lookup[a1, a2], lm_addr1[3]"),
    ("101 0 10011 0 1100001001 0000000011 0000000010", "cam_write[b3, a2, 9]"),
    ("1111110 00000110000 0 0 1100000000 0000000000", "local_csr_rd[timestamp_low]"),
    ("1111110 00000011001 1 0 0000000011 1100000000", "local_csr_wr[ACTIVE_LM_ADDR_0, b3]"),
    ("11011 1111111111111 00 00 0000 0000 00 000 11000", "br[8191]"),
    ("11011 0000000000111 00 00 0000 0000 01 000 00101", "blo[7]"),
    ("11011 0000000000111 00 00 0000 0000 01 000 01010", "ble[7]"),
    ("11011 0000000000111 00 00 0110 0000 00 000 10001", "br!=ctx[6, 7]"),
    ("11011 0000000000111 00 00 0101 0000 10 000 10011", "br_!signal[s5, 7]"),
    ("11011 0000000000111 00 00 0101 0000 10 000 10100", "br_inp_state[SCR_Ring3_Status, 7]"),
    ("11001 0000000000111 00 1 1 00000011 10 00100001", "br=byte[b3, 2, 0x81, 7]"),
    ("11010 0000000000111 00 0 1 00100000 00 00000010", "br_bset[a2, 31, 7]"),
    ("11101 00000000 00000 00 0000000011 1100000000", "rtn[b3]"),
    ("11100 0000000000111 00 0 1 0 1 000000000011000 0", "ctx_arb[s4, s5], any, br[7]"),
    ("11100 0000000000000 00 0 0 0 0 000000000000000 1", "ctx_arb[voluntary]"),
    ("11100 0000000000000 00 1 0 0 0 000000000000000 0", "ctx_arb[--]"),
    ("11100 0000000000000 00 0 0 1 0 000000000000000 0", "halt"),
    ("0 0 101001 0100 011 00010 00 00000011 11 11111111", "dram[write, $$d[2], b3, 127, 4], sig_done[s4]"),
    (
        "0 0 101000 0100 000 10010 10 00100000 11 00000001",
        "dram[read, $s[2], a1, 0, 1], sig_done[s4], ignore_data_error",
    ),
    (
        "0 1 000000 0101 111 10000 00 00100000 11 00000001",
        "sram[read, $$d[0], a1, 0, max_16], sig_done[s5], indirect_ref",
    ),
    (
        "0 0 010101 0100 000 00011 01 00100000 11 00000001",
        "scratch[test_and_add, $s[3], a1, 0], sig_done[s4]",
    ),
    ("0 0 000111 0000 000 00000 00 00100000 11 00000001", "sram[incr, --, a1, 0]"),
    ("0 0 001001 0101 001 00011 01 00100000 00 00000001", "sram[get, $s[3], a1, 0, 2], ctx_swap[s5]"),
    ("0 0 011010 0101 001 00011 00 00100100 00 00000001", "scratch[put, $s[3], a1, 4, 2], ctx_swap[s5]"),
    ("0 0 111101 0000 000 00000 01 00000011 11 00000001", "msf[fast_wr, --, a1, b3]"),
    ("0 0 110110 0100 010 00001 10 00000000 11 00000000", "hash_128[$s[1], 2], sig_done[s4]"),
    ("0 0 110110 0100 011 00001 00 00000000 11 00000000", "hash3_48[$s[1]], sig_done[s4]"),
    (
        "0 0 110001 0101 000 00001 00 01001000 00 00100100",
        "cap[write, $s[1], SCRATCH_RING_HEAD_2], ctx_swap[s5]",
    ),
    ("0 0 110010 0000 000 00000 00 01001011 11 00000000", "cap[fast_wr, ALU, INTERTHREAD_SIG]"),
    (
        "0 0 110001 0101 001 00001 01 11000110 11 11001000",
        "cap[write, $s[1], 0x11, $$d[2], 3, 2], sig_remote[s5]",
    ),
    (
        "0 0 110000 0101 000 00001 10 11111100 00 00001011",
        "cap[read, $s[1], prev, $s[2], same, 1], ctx_swap[s5], sig_remote[s5]",
    ),
    ("0 0 111110 0101 000 00001 00 00000011 00 00000001", "cap[read, $s[1], a1, b3, 1], ctx_swap[s5]"),
]
CASES = PUBLISHED + [(int(bits.replace(" ", ""), 2), text) for bits, text in BY_HAND]


@pytest.mark.parametrize(("word", "text"), CASES, ids=[text for _, text in CASES])
def test_word(word, text):
    assert f"{build(PLACED + text).words[0]:040b}" == f"{word:040b}"
    assert not disassemble_word(word).startswith(".word")


def test_defer_counts():
    text = "bne[7], defer[3]\nnop\nnop\nnop\nsram[read, $s[1], a2, 0, 2], ctx_swap[s4], defer[2]\nnop\nnop"
    words = build(PLACED + text).words
    assert (words[0], words[4]) == (0xD801F00101, 0x0042108202)


def test_disassembly_reads_like_source():
    assert disassemble_word(0x9500C601FF) == "alu_shf[b12, 0xff, AND, $s[0], >>16]"
    assert disassemble_word(0x0042108002) == "sram[read, $s[1], a2, 0, 2], ctx_swap[4]"
    assert disassemble_word(0xFFFFFFFFFF).startswith(".word 0xffffffffff")


@pytest.mark.parametrize("contexts", [8, 4])
def test_any_words_round_trip(contexts):
    """Random words, and real ones with a few bits flipped, of which many are real too."""
    rng = random.Random(contexts)
    words = [rng.getrandbits(40) for _ in range(300)]
    for _ in range(1500):
        words.append(rng.choice(CASES)[0] ^ 1 << rng.randrange(40) ^ rng.getrandbits(1) << rng.randrange(40))
    rng.shuffle(words)
    source = disassemble(Image(tuple(words), contexts=contexts))
    assert 300 < source.count(".word") < 1300
    assert build(source).words == tuple(words)


def test_bare_words_reveal_four_contexts():
    words = build(".num_contexts 4\n.reg x\n.areg x 31\nimmed[x, 1]").words
    assert "immed[a31, 1]" in disassemble(Image(words))


def test_mix_classes():
    expected = {
        "simple_alu": ["alu[a1, a2, +, b3]", "ld_field[b3, 0110, a2]", "dbl_shf[b5, a1, b1, >>1]"],
        "complex_alu": ["mul_step[a2, b3], 24x8_start", "ffs[a1, b3]", "cam_clear"],
        "load_immediate": ["immed[a1, 1]", "immed_w1[a1, 1]"],
        "memory": ["sram[incr, --, a1, 0]", "scratch[incr, --, a1, 0]", "dram[read, $$d[0], a1, 0, 1]"],
        "conditional_branch": ["beq[0]", "br_bset[a1, 1, 0]", "br_signal[s4, 0]"],
        "unconditional_branch": ["br[0]", "rtn[a1]"],
        "other": ["nop", "ctx_arb[kill]", "local_csr_rd[T_INDEX]", "cap[fast_wr, 0, 0]"],
    }
    assert tuple(expected) == MIX_CLASSES
    for name, texts in expected.items():
        assert {mix_class(word) for word in build(PLACED + "\n".join(texts)).words} == {name}


def test_every_shape_can_be_assembled_and_shown():
    assert {form.shape for form in isa.FORMS} == set(SHAPES) == set(SHOW)


def test_default_target_is_the_default_machine():
    assert target.target_of(Machine()) == target.Target()
