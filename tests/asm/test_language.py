"""The preprocessor, the directives and structured control."""

import pytest
from asm_help import PLACED, build, constants, errors, lines, places

from npemu.asm import assemble, assemble_together
from npemu.asm.image import Block, Data
from npemu.plan.loading import loads_of, program_of


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(1 + 2 * 3)", 7),
        ("(1 << 4 | 3 & 1 ^ 2)", 19),
        ("(0x80000000 >> 20)", 0x800),
        ("(-8 >> 1)", 0xFFFFFFFC),
        ("(~0xffff0000)", 0xFFFF),
        ("((0xffffffff + 3) * 2)", 4),
        ("(-7 / 2)", 0xFFFFFFFD),
        ("(-7 % 2)", 0xFFFFFFFF),
        ("(5--3)", 8),
        ("(-1 == 0xffffffff)", 1),
        ("(0 && 1 / 0) + 4", 4),
        ("(2 || 1 / 0)", 1),
        ("(0 ? 1 / 0 : 1 ? 5 : 6)", 5),
        ("010", 10),
        ("0b101", 5),
        ("(log2(64) + log2(5, 1) * 16)", 54),
        ("(strlen(abc) + strstr('hello', ll) * 16)", 51),
        ("streq(strleft(abcd, 2), ab) + streq(strright(abcd, -1), 'bcd') + streq(strright(abcd, 1), d)", 3),
        ("isnum(3 + 4) + 2 * isnum(x) + 4 * is_ct_const(0x10)", 5),
        ("IS_IXPTYPE(__IXP2800) + 2 * IS_IXPTYPE(__IXP2400)", 1),
    ],
)
def test_expression(expression, value):
    assert constants(f"immed[--, {expression}]") == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("#define A B + 1\n#define B 2\nimmed[--, (A * 2)]", [4]),
        ("#define F(x, y) ((x) * y)\nimmed[--, F(F(1 + 1, 2), 3)]", [12]),
        ("#define P (1 + 2)\n#undef Q\nimmed[--, P]", [3]),
        ("#define_eval N 1\n#while (N < 9)\nimmed[--, N]\n#define_eval N (N * 2)\n#endloop", [1, 2, 4, 8]),
        ("#define I 9\n#for I [1, (2 + 3)]\nimmed[--, I]\n#endloop\nimmed[--, I]", [1, 5, 9]),
        ("#repeat (2)\nimmed[--, 7]\n#endloop", [7, 7]),
        ("#if 0\nit's junk\n#elif defined(X) || UNSET\n#error no\n#else\nimmed[--, 1]\n#endif", [1]),
        ("#define X\n#ifdef X\n#ifndef Y\nimmed[--, 1]\n#endif\n#endif", [1]),
        ("#define K2 7\n#define N 2\nimmed[--, K/**/N]\nimmed[--, N/**/N]", [7, 22]),
        ("#for I [0, 1]\n#define_eval V/**/I (I + 5)\n#endloop\nimmed[--, V1]", [6]),
        ("#macro m(a)\nimmed[--, a]\n#endm\n#macro m(a, b)\nm(a + b)\n#endm\nm(1)\nm[2, 3]", [1, 5]),
        ("#macro down(n)\n#if (n > 0)\nimmed[--, n]\ndown((n - 1))\n#endif\n#endm\ndown(2)", [2, 1]),
        ("#macro one()\nimmed[--, 1]\n#endm\n#macro call(m)\nm()\n#endm\ncall(one)\none", [1, 1]),
        ("#macro m(op)\n#if (streq('op', '+'))\nimmed[--, 1]\n#endif\n#endm\nm(+)\nm(-)", [1]),
        ("#define_eval T '1, <<0'\nimmed[--, T]", [1]),
        ("#macro set(name)\n#define_eval name 3\n#endm\nset(Z)\nimmed[--, Z]", [3]),
        ("immed[--, /* a */ 1] ; b\n/* c\n d */ IMMED[--, // e\n 2]\nimmed[--, (1 + \\\n 2)]", [1, 2, 3]),
        ("immed[--, (1 |\n 2)]\nimmed[--, (4\n | 1)]", [3, 5]),
        ("a#: b#: immed[--, c#]\nc#:\nimmed[--, (c# - a# + 4)]", [1, 5]),
        (".import_var BASE\n#pragma addressing 32\nimmed[--, GIVEN]", [12]),
    ],
)
def test_preprocessor(text, values):
    assert constants(text, defines={"GIVEN": 12}) == values


def test_labels_are_private_to_an_expansion_and_arguments_belong_to_the_caller():
    text = (
        "#macro m(out)\ntop#: beq[top#]\nbne[out]\nbr[end#]\n#endm\nnop\nm(top#)\nm(top#)\ntop#: nop\nend#:"
    )
    assert lines(text)[1:7] == ["beq[1]", "bne[7]", "br[8]", "beq[4]", "bne[7]", "br[8]"]
    assert build(text).labels == {"top": 7, "end": 8}


def test_a_parameter_called_b_leaves_the_operator_alone():
    assert lines(PLACED + "#macro m(a, b)\nalu[a, --, b, b]\n#endm\nm(a1, b2)") == ["alu[a1, --, B, b2]"]


def test_source_of_a_word_has_its_expansion_chain():
    source = build(
        "#macro inner()\n  nop\n#endm\n#macro outer()\n inner()\n#endm\nouter()", name="p.uc"
    ).source(0)
    assert (str(source), source.text) == ("p.uc:2:3", "  nop")
    assert [(c.macro, c.line, c.column) for c in source.chain] == [("inner", 5, 2), ("outer", 7, 1)]


@pytest.mark.parametrize(("opener", "closer"), [(".begin\n.reg x", ".end"), (".local x", ".endlocal")])
def test_inner_names_hide_outer_ones(opener, closer):
    text = f".reg x\nimmed[x, 1]\n{opener}\nimmed[x, 2]\n{closer}\nalu[--, --, B, x]"
    assert lines(text) == ["immed[a0, 1]", "immed[a1, 2]", "alu[--, --, B, a0]"]


def test_global_escapes_its_block_and_may_be_repeated():
    text = "#macro m()\n.begin\n.reg global g\nimmed[g, 1]\n.end\n#endm\nm()\nm()\nalu[--, --, B, g]"
    assert lines(text)[1:] == ["immed[a0, 1]", "alu[--, --, B, a0]"]


def test_numbers_of_signals_and_registers_are_known_in_expressions():
    text = ".sig s p\n.reg $x[3]\n.addr s 9\n.addr $x[1] 6\nimmed[--, (&s << 4 | &$x[2])]\n"
    text += "immed[--, (mask(p) << 4 | mask(s))]\ndram[read, $x[0], *l$index0, 0, 1], sig_done[p]"
    assert lines(text)[:2] == ["immed[--, 0x97]", "immed[--, 0x31]"]


def test_memory_and_initial_data():
    image = build(
        ".local_mem a SRAM 6\n.global_mem b sram 16 32\n.local_mem c SRAM2 4\n.local_mem d LM 8\n"
        ".init b+8 1, -1\n.init d end# (b + 1)\n.reg @g x\n.areg @g 40\n.breg x 3\n"
        ".init @g 7\n.init x -2\nnop\nend#:"
    )
    assert image.blocks[1:3] == (Block("b", "sram", 32, 16), Block("c", "sram", 0x80000000, 4))
    assert image.data[:3] == (
        Data("sram", 40, (1, 0xFFFFFFFF)),
        Data("local", 0, (1, 33)),
        Data("gpr_a", 160, (7,)),
    )
    assert image.data[3:] == tuple(Data("gpr_b", 64 * context + 12, (0xFFFFFFFE,)) for context in range(8))
    load = loads_of(image, 5)[1]
    assert (load.space, load.me, load.data.hex()) == ("local", 5, "0000000100000021")


def test_modes():
    program = program_of(build(".num_contexts 4\n.init_nn_mode self\nnop"), 3, 4)
    assert (program.me, program.threads, program.contexts, program.nn_self) == (3, 4, 4, True)


@pytest.mark.parametrize(
    ("condition", "code"),
    [
        ("(a1)", "alu[--, --, B, a1]; beq[E]"),
        ("(!a1)", "alu[--, --, B, a1]; bne[E]"),
        ("(a1 < b1)", "alu[--, a1, -, b1]; bge[E]"),
        ("(5 < a1)", "alu[--, a1, -, 5]; ble[E]"),
        ("(a1 == -1)", "alu[--, a1, +, 1]; bne[E]"),
        ("_unsigned (a1 < 5)", "alu[--, a1, -, 5]; bcs[E]"),
        ("_unsigned (a1 > 5)", "alu[--, 5, -, a1]; bcs[E]"),
        ("_unsigned (a1 <= b1)", "alu[--, b1, -, a1]; bcc[E]"),
        ("(a1 & 6)", "alu[--, a1, AND, 6]; beq[E]"),
        ("((a1 & 0x400) == 0)", "br_bset[a1, 10, E]"),
        ("(a1 & 0xf000)", "alu_shf[--, a1, AND, 15, <<12]; beq[E]"),
        ("(ctx() == 2)", "br!=ctx[2, E]"),
        ("(byte(a1, 1) != 7)", "br=byte[a1, 1, 7, E]"),
        ("(!signal(s4))", "br_signal[4, E]"),
        ("(inp_state(NN_FULL) && cout())", "br_!inp_state[NN_FULL, E]; bcc[E]"),
        ("(bit(a1, 0) || bit(a1, 1))", "br_bset[a1, 0, 2]; br_bclr[a1, 1, E]"),
        ("(0)", "br[E]"),
    ],
)
def test_condition(condition, code):
    found = lines(f"{PLACED}.if{condition}\nnop\n.endif")
    assert "; ".join(found[:-1]) == code.replace("E]", f"{len(found)}]")


def test_arms_and_loops():
    text = ".while (cout())\n.if (ctx() == 0)\n.break\n.elif (ctx() == 1)\n.continue\n"
    text += ".else\nnop\n.endif\n.endw\n"
    text += ".repeat\n.continue\n.until (cout())"
    expected = "bcc[9] br!=ctx[0,4] br[9] br[8] br!=ctx[1,7] br[0] br[8] nop br[0] br[10] bcc[9]"
    assert [line.replace(" ", "") for line in lines(text)] == expected.split()


def test_includes(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "v.uc").write_text("#pragma once\nimmed[--, 1]")
    (tmp_path / "v.uc").write_text('#ifndef V\n#define V\n#include "v.uc"\nimmed[--, 2]\n#endif')
    text = '#include <v.uc>\n#include "inc\\v.uc"\n#include "v.uc" // a comment'
    assert constants(text, name=str(tmp_path / "p.uc"), include_dirs=[tmp_path / "inc"]) == [1, 2]


def test_sandbox_confines_includes(tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    (tmp_path / "outside.uc").write_text("nop")
    (inside / "own.uc").write_text("nop")
    (inside / "link.uc").symlink_to(tmp_path / "outside.uc")
    options = {"name": str(inside / "p.uc"), "sandbox": [inside]}
    assert lines('#include "own.uc"', **options) == ["nop"]
    assert build("#if 0\n#endif\n#include <examples/sum.uc>", **options).words
    for name in ('"../outside.uc"', '"link.uc"', f"<{tmp_path}/outside.uc>", '"../absent.uc"'):
        assert "outside the permitted" in errors(f"#include {name}", **options)[0].message


def test_programs_assembled_together_share_names_and_keep_memory_apart(tmp_path):
    common = ".global_mem ring SCRATCH 64\n.local_mem own SCRATCH 8\n.local_mem table LM 8\n"
    for me, other in ("ab", "ba"):
        (tmp_path / f"{me}.uc").write_text(
            f"{common}.reg visible $to_{me}[2]\n.reg remote $to_{other}[2]\n.sig visible got_{me}\n"
            f".sig remote got_{other}\nimmed[--, &$to_{other}[1]]\nimmed[--, &got_{other}]\nctx_arb[got_{me}]"
        )
    a, b = assemble_together([tmp_path / "a.uc", tmp_path / "b.uc"])
    assert [[block.address for block in image.blocks] for image in (a, b)] == [[0, 64, 0], [0, 72, 0]]
    for user, owner, name in ((a, b, "b"), (b, a, "a")):
        register, signal = (word >> 10 & 0xFF for word in user.words[:2])
        assert places(owner, f"$to_{name}[1]") == {("s_in", register), ("s_out", register)}
        assert places(owner, f"got_{name}") == {("signal", signal)}
    assert assemble(tmp_path / "a.uc", peers=[b]).words[:2] == a.words[:2]
    assert {found.code for found in errors((tmp_path / "a.uc").read_text())} == {"unresolved"}


def test_pragma_pop_restores_all_but_private_names():
    text = """#pragma pop
        #define N 1
        #macro put()
            immed[--, N]
        #endm
        #pragma push
        #include <stdmac.uc>
        #define_eval N 2
        #define NEW 3
        #define _COUNT 4
        #macro put(value)
        #endm
        put()
        #pragma pop
        put()
        #ifndef NEW
            immed[--, _COUNT]
        #endif
        #include <stdmac.uc>
        immed32(--, 5)"""
    assert constants(text) == [2, 1, 4, 5]
    assert [error.code for error in errors(f"{text}\nput(1)")] == ["macro-arguments"]
