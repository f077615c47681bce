"""What is said about bad source, and where."""

import os
import random
import re

import pytest
from asm_help import build, errors, warnings

from npemu.asm import AssemblyFailedError, assemble_text, disassemble, listing
from npemu.asm.sources import LIBRARY
from npemu.errors import UsageError
from npemu.machine import Machine

HEAD = ".reg volatile x y z @g $r $w[2] $$d[2] n$n\n.sig s\n"

# The ^ marks where the caret must point, on the last line.
MISTAKES = [
    ("^aul[x, x, +, 1]", "unknown-instruction", "alu"),
    ("^mov[x, y]", "unknown-instruction", "alu[dest, --, B, src]"),
    ("^alu[x, y, 1]", "operand-count", "dest, a, op, b"),
    ("alu^[x, y, +, 1", "syntax", "not closed"),
    ("alu[x, y, +, ^count]", "undeclared", ".reg count"),
    ("alu[x, y, +, ^256]", "out-of-range", "immed"),
    ("alu[x, y, ^*, z]", "operand", "XOR"),
    ("alu[^5, y, +, z]", "operand", "destination"),
    ("alu[x, ^--, +, z]", "operand", "cannot be --"),
    ("alu[x, $r, +, ^$$d[0]]", "operand-pair", "two transfer registers"),
    ("alu[x, ^y, +, y]", "bank-conflict", "both sources"),
    ("alu[--, x, +, y]\nalu[--, y, +, z]\nalu[--, x, +, ^z]", "bank-conflict", "x meets y at <text>:3"),
    (".areg x 0\n.areg y 1\nalu[--, x, +, ^y]", "bank-conflict", "pinned to bank A"),
    ("alu_shf[x, y, ^+, z, <<2]", "operand", "temporary"),
    ("alu_shf[x, --, B, z, <<^32]", "out-of-range", "0 to 31"),
    ("alu_shf[x, --, B, z, <<^y]", "operand", "indirect"),
    ("alu_shf[x, --, B, ^@g, <<2]", "restricted-operand", "@g"),
    ("immed[x, ^0x12345]", "out-of-range", "immed_w1"),
    ("immed_w0[^$r, 1]", "operand", "GPR"),
    ("alu[x, --, B, ^$w[2]]", "out-of-range", "$w[0] to $w[1]"),
    ("alu[x, --, B, (^end# + 255)]\nend#:", "out-of-range", "256"),
    ("br[^nowhere#]", "undefined-label", "nowhere#"),
    ("top#: nop\nbr[^top]", "operand", "top#"),
    ("top#: nop\n^top#: nop", "redeclared", "<text>:3"),
    ("^top: nop", "syntax", "top#:"),
    ("t#: br[t#], defer[^3]", "out-of-range", "0 to 2"),
    ("t#: br[t#], defer[1]\n^br[t#]", "defer-slot", "nop"),
    ("t#: br[t#], ^defer[1]", "defer-slot", "ends"),
    ("sram[read, ^x, y, 0, 1]", "operand", "transfer register"),
    ("sram[read, ^$r, y, 0, 2]", "xfer-order", ".xfer_order"),
    ("sram[read, $r, y, ^128, 1]", "out-of-range", "0 to 127"),
    ("sram[read, $r, y, 0, 1], ^sigdone[s]", "token", "sig_done"),
    ("dram[read, $$d, y, 0, 1], ^ctx_swap[s]", "signal-pair", "ctx_arb[s]"),
    ("local_csr_wr[^ACTIVE_LM_ADDR0, x]", "operand", "ACTIVE_LM_ADDR_0"),
    ("ctx_arb[^x]", "operand", "not a signal"),
    (".reg ^x", "redeclared", "<text>:1"),
    (".reg read $i\nimmed[^$i, 1]", "operand", "write side"),
    (".begin\n.reg t\n.end\nimmed[^t, 1]", "undeclared", "has ended"),
    (".import_var V\nimmed[x, ^V]", "undeclared", "-D V="),
    ("^.begin", "unbalanced", ".end"),
    ("^.endif", "unbalanced", ".if"),
    ("^.while (x)", "unbalanced", ".endw"),
    ("^#if 1", "unbalanced", "#endif"),
    ("^#endm", "unbalanced", "#endm"),
    ("^#defin X", "unknown-directive", "#define"),
    ("#define N 3\n^#error N isn't even", "user-error", "3 isn't even"),
    ("#macro m(a)\n#endm\n^m(1, 2)", "macro-arguments", "m(a)"),
    ('^#include "absent.uc"', "include", "-I"),
    (".local_mem ^big LM 2564", "memory-full", "2560"),
    (".init $w 1 ^-2", "syntax", "commas"),
    ("nop ^/* open", "syntax", "never closed"),
    ("alu[x, y, ^\u2212, 1]", "stray-character", "U+2212"),
    ("nop ^\x1b[2J", "stray-character", "U+001B"),
]


@pytest.mark.parametrize(("marked", "code", "advice"), MISTAKES, ids=[ascii(case[0]) for case in MISTAKES])
def test_mistake(marked, code, advice):
    before = (HEAD + marked).partition("^")[0].split("\n")
    (error,) = errors(HEAD + marked.replace("^", ""))
    assert (error.code, error.source.line, error.source.column) == (code, len(before), len(before[-1]) + 1)
    assert error.hint and advice in f"{error.message} {error.hint}"
    assert "\x1b" not in str(error)


def test_how_an_error_reads():
    (error,) = errors("#macro set(v)\n\timmed[--, v]\n#endm\n  set(70000)", name="p.uc")
    assert str(error).split("\n")[:4] == [
        "p.uc:2:12: error: 0x11170 is out of range for immed [out-of-range]",
        "    2 |     immed[--, v]",
        "      |               ^",
        "  in macro set, called at p.uc:4:3",
    ]


def test_early_and_late_errors_come_in_one_pass_and_in_order():
    text = HEAD + "alu[--, x, +, x]\nbr[gone#]\nalu[p, q, +, 300]\n#bad\nimmed[x, (&s << 20)]"
    found = [(error.source.line, error.code) for error in errors(text)]
    codes = [
        "bank-conflict",
        "undefined-label",
        "undeclared",
        "undeclared",
        "out-of-range",
        "unknown-directive",
    ]
    assert found == [*zip([3, 4, 5, 5, 5, 6], codes, strict=True), (7, "out-of-range")]


def test_control_store_follows_the_machine():
    text = "#repeat (4096)\nnop\n#endloop\nhalt"
    (error,) = errors(text)
    assert (error.code, error.source.line) == ("control-store-full", 4) and "4097" in error.message
    assert (
        len(build(text, machine=Machine.model_validate({"me": {"control_store_words": 8192}})).words) == 4097
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("alu[y, x, +, 1]", 3),
        ("beq[skip#]\nimmed[x, 1]\nskip#: alu[y, x, +, 1]", 5),
        ("immed_w0[x, 1]\nalu[y, x, +, 1]", 3),
        ("immed[$x, 1]\nalu[y, --, B, $x]", 4),
        ("sram[write, $x, *l$index0, 0, 1], ctx_swap[s]", 3),
        ("alu[y, --, B, @g]", 3),
        ("immed_w0[x, 1]\nimmed_w1[x, 1]\nalu[y, x, +, 1]", None),
        (".set x\nalu[y, x, +, 1]", None),
        (".init x 1\nalu[y, x, +, 1]", None),
        ("alu[@g, @g, +, 1]", None),
        ("sram[write, $x, *l$index0, 0, 1], ctx_swap[s], defer[1]\nimmed[$x, 1]", None),
        ("beq[skip#]\nimmed[x, 1]\nskip#: nop", None),
    ],
)
def test_read_before_write(text, line):
    assert warnings(f".reg x y @g $x\n.sig s\n{text}\nhalt") == [("read-before-write", line)] * bool(line)


STEPS = {
    "w": "local_csr_wr[ACTIVE_LM_ADDR_0, 0]",
    "u": "alu[--, --, B, *l$index0]",
    "o": "alu[--, --, B, *l$index1]",
    "c": "cam_lookup[--, *n$index], lm_addr0[0]",
    "t": "local_csr_wr[T_INDEX, 0]",
    "x": "alu[--, --, B, *$index++]",
    "b": "br[on#]\non#:",
    "f": "beq[on#]\non#:",
    "s": "ctx_arb[voluntary]",
    ".": "nop",
}


@pytest.mark.parametrize("steps", ["w...u", "wo", "wwwwuuuu", "wbu", "wsu", "t...x", "w...wu"])
def test_pointer_used_in_time(steps):
    assert warnings("\n".join(STEPS[step] for step in steps)) == []


@pytest.mark.parametrize("steps", ["wu", "w..u", "c..u", "t..x", "w...uwu", "wfu", "w...wuu"])
def test_pointer_used_too_early(steps):
    text = "\n".join(STEPS[step] for step in steps)
    assert warnings(text) == [("pointer-delay", text.count("\n") + 1)]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (".sig s\nctx_arb[s]", "never-signalled"),
        ("#define A 1\n#define A 2", "redefined"),
        ("#warning look", "user-warning"),
        ("#macro m(d)\n.begin\n.reg t\nimmed[d, 1]\n.end\n#endm\n.reg t\nm(t)", "hidden-argument"),
        ("jump[*l$index0, t#]\nt#: nop", "jump-targets"),
    ],
)
def test_other_warnings(text, code):
    assert [found for found, _ in warnings(text)] == [code]


@pytest.mark.parametrize(
    "text",
    [
        "#while (1)\n#endloop",
        "#repeat (4000000000)\n#endloop",
        "#repeat (9999)\n#repeat (9999)\n#endloop\n#endloop",
        "#macro m()\nm()\n#endm\nm()",
        "#macro m(a)\nm(a a)\n#endm\nm(1)",
        "#if 1\n" * 5000 + "#endif\n" * 5000,
        ".begin\n" * 5000,
        "immed[--, " + "(" * 200 + "1" + ")" * 200 + "]",
        "immed[--, " + "strlen(" * 100 + "1" + ")" * 100 + "]",
        "".join(f"#define D{n + 1} D{n} D{n}\n" for n in range(40)) + "D40",
        "#define_eval S a\n#while (1)\n#define_eval S S/**/S\n#endloop",
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_runaway_source_meets_a_limit(text):
    assert [error.code for error in errors(text)] == ["limit"]


def test_other_limits(tmp_path):
    (tmp_path / "a.uc").write_text('#include "b.uc"')
    (tmp_path / "b.uc").write_text('#include "a.uc"')
    (error,) = errors("#include <a.uc>", include_dirs=[tmp_path])
    assert error.code == "include-cycle" and "a.uc -> " in error.message
    assert errors("junk\n" * 1000)[-1].code == "too-many-errors"
    with pytest.raises(UsageError, match="2,000,000 bytes"):
        assemble_text(" " * 2_000_001)


def test_mangled_source_never_gives_a_traceback():
    """NPEMU_SAMPLES=5000 makes this a long fuzz."""
    from test_encodings import CASES, PLACED

    with open(os.path.join(LIBRARY, "examples", "sum.uc")) as file:
        pool = [*file.read().split("\n"), *(text for _, text in CASES), *STEPS.values(), *SNIPPETS]
    pool += [case[0].replace("^", "") for case in MISTAKES]
    tokens = re.findall(r"[\w$@.#]+|\S", " ".join(pool))
    rng, assembled = random.Random(1), 0
    for _ in range(25 * int(os.environ.get("NPEMU_SAMPLES", "12"))):
        parts = re.findall(
            r"[\w$@.#]+|\s+|.", "\n".join(rng.choices(pool + SNIPPETS * 3, k=rng.randint(1, 4)))
        )
        for _ in range(rng.randint(0, 3)):
            at = rng.randrange(len(parts) + 1)
            parts[at : at + rng.randint(0, 2)] = rng.choices(tokens, k=rng.randint(0, 2))
        try:
            image = build(PLACED + HEAD.replace(" $$d[2] n$n", "") + "".join(parts))
        except AssemblyFailedError as failure:
            assert all(found.hint and found.source.line for found in failure.diagnostics), str(failure)
        else:
            assert listing(image) and build(disassemble(image)).words == image.words
            assembled += 1
    assert assembled > 10


SNIPPETS = [
    "#macro m(a, b)\n.begin\n.reg t\nl#: alu[t, a, +, b]\nbne[l#], defer[1]\nnop\n.end\n#endm\nm(x, 3)",
    "#define F(a, b) (a/**/b + 'a')\n#for I [1, 2]\n#define_eval V/**/I strlen('I') ? log2(4) : -1\n#endloop",
    "#if defined(Q) || !isnum(x)\nnop\n#elif 1\n#else\n#endif\n#repeat (2)\nnop\n#endloop",
    ".if (x < 3 && !(y & 4) || ctx() == 1)\nnop\n.elif (bit(x, 1))\n.else\n.endif",
    ".while (byte(x, 0) != 1)\n.repeat\n.break\n.until_unsigned (x > y)\n.continue\n.endw",
    ".reg r\nload_addr[r, back#]\nbr[sub#]\nback#: halt\n.subroutine\nsub#: rtn[r], defer[1]\nnop\n.endsub",
    "jump[x, t#], targets[u#, v#]\nt#: br[u#]\nbr[v#]\nu#: v#: ctx_arb[kill]",
    ".local_mem m SRAM 16 8\n.init m+4 1, 2\n.init x 3\n.init $w 1 2\nimmed[x, (m + &s + mask(s))]",
    ".reg $p $q\n.xfer_order $p $q\n.set $p $q\nsram[write, $p, x, 0, 2]\n.io_completed $p\n.use $q",
    ".reg visible $v[2] n$v\n.sig remote far\n.addr far 7\n"
    "cap[write, $r, next, $v, same, 1], sig_remote[far]",
    "dram[read, $$d, x, 0, 1], sig_done[s]\np#: br_!signal[s, p#]\nq#: br_!signal[s+1, q#]\n.word 0x12, 3",
    ".num_contexts 4\n.init_nn_mode self\n.reg @h k[2]\nalu[@h, k[0], +, @g]\nalu[n$n, k[1], +, @h]",
]
