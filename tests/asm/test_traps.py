"""Sources that look right, and must either work or be told why they do not."""

import difflib
import operator
import re
from itertools import product

import pytest
from asm_help import build, constants, errors, lines, load, logged, places, warnings

import npemu
from npemu.asm import assemble, assemble_file, assemble_together, disassemble_word, load_image, mix_class

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"==": operator.eq, "!=": operator.ne}
MASK = 0xFFFFFFFF


@pytest.mark.parametrize("test", ["#if WAYS > 1", "#if 0\n#elif WAYS", "#ifdef WAYS", "#if !defined(WAYS)"])
def test_a_condition_on_a_name_in_the_wrong_case(test):
    (warning,) = build(f"#define Ways 2\n{test}\n#endif").warnings
    assert warning.message == "WAYS is undefined, and differs from Ways only in case"


def test_two_undefined_names_compared():
    assert warnings("#define MODE FAST\n#if (MODE) == SLOW\n#endif") == [("undefined-name", 2)]


def test_an_error_directive_names_the_undefined_names_that_led_to_it():
    with pytest.raises(npemu.asm.AssemblyFailedError) as caught:
        build("#if QUIET\n#endif\n#if LEVEL > 1\n#else\n#error too low\n#endif")
    found = [(item.message, item.source.line) for item in caught.value.diagnostics]
    assert found == [("LEVEL is undefined, and so counts as 0", 3), ("too low", 5)]


@pytest.mark.parametrize(
    "text",
    [
        "#if DEBUG",
        "#if LEVEL > 2 || TRACE == 1",
        "#if defined(A) && A == C",
        "#define Ways 2\n#undef Ways\n#if WAYS",
        "#define k 1\n#define K 2\n#if K == k",
    ],
)
def test_an_optional_name_is_no_slip(text):
    assert not warnings(f"{text}\n#endif")


def test_a_comma_list_supplies_several_arguments():
    text = "#define PAIR 4, 5\n#define LAST(p, q, r) r\n#define ALL(p) p\n#define VIA(list) LAST(0, list)\n"
    text += "#macro two(p, q)\nimmed[--, p]\n#endm\n"
    assert constants(f"{text}immed[--, LAST(3, PAIR)]\nimmed[--, VIA(PAIR)]\ntwo(ALL(PAIR))") == [5, 5, 4]
    assert [e.message for e in errors(f"{text}immed[--, LAST(PAIR)]")] == ["LAST takes 3 arguments, not 2"]


@pytest.mark.parametrize("quote", "'\"")
def test_define_eval_drops_the_quotes_round_labels(quote):
    text = f".reg volatile x\n#macro m()\n#define_eval BOTH {quote}p#,q#{quote}\n"
    text += f"#define_eval ONE {quote}q#{quote}\n"
    text += "jump[x, p#], targets[BOTH]\np#: br[ONE]\nq#: nop\n#endm\nm()\nm()"
    assert lines(text)[1::3] == ["br[2]", "br[5]"]


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("immed[x, 1]; alu[x, x, +, 1]", True),
        ("immed[x, 1] ; ctx_arb[voluntary], defer[1] ; and more", True),
        ("nop; nop", True),
        ("nop; twice(x)", True),
        (".reg p; .reg q", True),
        ("top#: nop;br[top#]", True),
        ("#define TWO nop; nop", True),
        ("; alu[x, x, +, 1]", False),
        ("top#: ; alu[x, x, +, 1]", False),
        ("nop // alu[x, x, +, 1]", False),
        ("nop ; was alu[x, x, +, 1]", False),
        ("nop ; alu[x, x, +, 1] would set the flags", False),
        ("nop ; sram[x]", False),
        ("nop ; nop", False),
        ("nop ; twice(x)", False),
        ("nop; halt here", False),
        ("nop;", False),
        ("#if 0\nnop; nop\n#endif", False),
    ],
)
def test_a_statement_after_a_semicolon(line, warns):
    assert warnings(f".reg volatile x\n#macro twice(r)\n#endm\n{line}") == [("commented-out", 4)] * warns


@pytest.mark.parametrize(
    ("text", "used"),
    [
        ("immed[--, N1]", True),
        ("#ifdef N1\n#endif", True),
        ("#if 0\nimmed[--, N1]\n#endif", True),
        ("#define I 1\nimmed[--, N/**/I]", True),
        ("#if streq('N1', '2')\n#endif", True),
        ("nop ; N1", False),
        (".reg $N1 N11 n1", False),
    ],
)
def test_a_define_that_no_source_uses(text, used):
    assert warnings(text, defines={"N1": 2}) == [("unused-define", 0)] * (not used)


def test_an_unused_define_is_told_once_by_every_route(tmp_path):
    one, two, image = tmp_path / "one.uc", tmp_path / "two.uc", tmp_path / "one.img"
    one.write_text("immed[--, WAYS]\nctx_arb[kill]")
    two.write_text("immed[--, DEPTH]\nctx_arb[kill]")
    defines = {"WAYS": "INNER", "INNER": 1, "DEPTH": 2}
    assert not any(each.warnings for each in assemble_together([one, two], defines=defines))
    (warning,) = assemble_file(one, output=image, defines=defines).warnings
    assert str(warning).startswith(f"{one}: warning: -D gives DEPTH, but no source uses it")
    assert assemble(one, defines=defines).warnings == load_image(image).warnings == (warning,)
    result = npemu.run(str(one), programs={1: str(two)}, defines=defines | {"DEPHT": 3}, strict=True)
    assert [(each.kind, "DEPTH?" in each.hint) for each in result.warnings] == [("unused-define", True)]


def test_names_match_in_any_case():
    text = """.reg Sum $Words[2] @Shared
        .sig Done
        .local_mem Table SRAM 16
        .init <Table>+4 1
        .init <Sum> 0
        #macro leave()
            br[<Out>#]
        #endm
        immed[<@Shared>, (<Table> + 4)]
        dram[read, <$Words>, <Sum>, <Table>, 1], sig_done[<Done>]
        br_signal[<Done>+1, <Out>#]
        alu[<Sum>, <$Words>[1], +, (&<Done>)]
        leave()
        Out#: ctx_arb[kill]"""
    exact = build(re.sub("<(.*?)>", r"\1", text))
    shouted = build(re.sub("<(.*?)>", lambda name: name[1].upper(), text))
    assert (shouted.words, shouted.data, shouted.registers) == (exact.words, exact.data, exact.registers)


def test_the_exact_spelling_wins_even_from_further_out():
    text = ".reg k\nimmed[k, 1]\n#macro m()\n.begin\n.reg K\nimmed[K, 2]\nbr[on#]\nON#: immed[k, 3]\n"
    assert logged(f"{text}.end\n#endm\nm()\non#: alu[*l$index1++, --, B, k]") == [1]


@pytest.mark.parametrize(
    "text", [".reg Ab aB\nimmed[ab, 1]", ".reg Ab\n.local_mem aB LM 4\nimmed[--, ab]", "Ab#:\naB#: br[ab#]"]
)
def test_two_matches_in_other_cases_are_an_error(text):
    (error,) = errors(text)
    assert (error.code, error.message.replace("#", "")) == ("ambiguous", "ab could be Ab or aB")


@pytest.mark.parametrize(("declared", "passed"), [("Tmp", "tmp"), ("tmp", "TMP")])
def test_a_macro_that_captures_an_argument_in_another_case(declared, passed):
    text = f"#macro m(r)\n.begin\n.reg tmp\nimmed[r, 1]\n.end\n#endm\n.reg {declared}\nm({passed})"
    assert warnings(text) == [("hidden-argument", 3)]


def test_a_remote_name_matches_a_visible_one_in_any_case():
    owner = build(".sig visible Other Go\n.reg visible $Box $BOX")
    sender = ".sig remote go\nimmed[--, &go]"
    assert {("signal", *constants(sender, peers=[owner]))} == places(owner, "Go")
    assert [error.code for error in errors(".reg remote $box", peers=[owner])] == ["ambiguous"]


def test_a_hint_among_many_names_compares_few_and_only_once(monkeypatch):
    compared, compare = [], difflib.get_close_matches
    monkeypatch.setattr(
        difflib,
        "get_close_matches",
        lambda w, names, *more: compared.append(len(names)) or compare(w, names, *more),
    )
    names = " ".join(f"counter_{n}" for n in range(1000))
    (error,) = errors(f".reg {names}\n#repeat (50)\nimmed[conuter_123, 0]\n#endloop")
    assert "did you mean counter_123?" in error.hint and compared == [1]


@pytest.mark.parametrize("constant", [256, 0xFFFF, 0x10000, 0x12345678, 0x80000000, -256, -0x10001, -1])
def test_any_constant_in_a_comparison(constant):
    text, expected = ".reg x taken\n", []
    for value in (constant - 1, constant, constant + 1, constant ^ 1 << 31):
        text += load("x", value)
        for (sign, holds), suffix, flip in product(COMPARISONS.items(), ("", "_unsigned"), (1, -1)):
            condition = f" {sign} ".join(["x", str(constant)][::flip])
            text += f"immed[taken, 0]\n.if{suffix} ({condition})\nimmed[taken, 1]\n.endif\n"
            text += "alu[*l$index1++, --, B, taken]\n"
            bias = 0 if suffix else 1 << 31
            expected.append(holds(*[(each + bias) & MASK for each in (value, constant)][::flip]))
    assert logged(text) == expected


def test_wide_constants_in_loops_masks_and_addresses():
    text = """.reg n @m
        .local_mem pad SRAM 1000
        .local_mem table SRAM 8
        immed[n, 0]
        .while (n < table + 8)
            alu[n, n, +, 4]
        .endw
        alu[*l$index1++, --, B, n]
        .repeat
            alu[n, n, +, 1]
            alu[@m, --, B, n]
        .until (@m & 0x800 && !(n & 0x10101) && n ^ 0x800)
        alu[*l$index1++, --, B, n]"""
    assert logged(text) == [1008, 0x802]
    image = build(f"{text}\nctx_arb[kill]")
    assert {symbol.name for symbol in image.final_registers(len(image.words))} == {"n", "@m"}


def test_a_condition_that_is_not_grouped_as_in_c():
    assert warnings(".reg volatile x\n.if (x - 300 - 5)\n.elif (x - (300 - 5))\n.endif") == [("grouping", 2)]


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        (0xA0000C1F00, "like alu[a0, 0, B, 7]"),
        (0xD801400003, "like bpl[5]"),
        (0xD801400338, "like br[5]"),
        (0xE000020006, "like ctx_arb[bpt]"),
        (0xE800000401, "like rtn[a1 + b1]"),
        (0xD80000001F, "not an instruction"),
    ],
)
def test_a_word_from_another_assembler_is_explained(word, meaning):
    assert disassemble_word(word) == f".word {word:#012x}  /* {meaning} */"
    assert (mix_class(word) == "conditional_branch") == ("bpl" in meaning)
