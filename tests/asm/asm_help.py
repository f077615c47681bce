"""Short ways to assemble a fragment and look at the result."""

import pytest

from npemu.asm import AssemblyFailedError, assemble_text, disassemble_word
from npemu.emulator import Job, Session
from npemu.machine import load_machine
from npemu.plan.loading import loads_of, program_of

# Registers named after their places, so that a word can be worked out by hand.
PLACED = """
#for N [0, 1, 2, 3, 5, 12]
.reg volatile a/**/N b/**/N
.reg_addr a/**/N N A
.breg b/**/N N
#endloop
.reg volatile @a17 @b100 $s[16] $$d[16] n$n[16]
.areg @a17 17
.reg_addr @b100 100 B
.addr $s 0
.addr $$d 0
.addr n$n 0
.sig s4 s5
.addr s4 4
.addr s5 5
"""


def build(text, **options):
    return assemble_text(text, cache=False, **options)


def lines(text, **options):
    image = build(text, **options)
    return [disassemble_word(word, image.contexts) for word in image.words]


def constants(text, **options):
    """The values of a program that is all `immed[--, value]`."""
    return [int(line.removeprefix("immed[--, ").removesuffix("]"), 0) for line in lines(text, **options)]


def errors(text, **options):
    with pytest.raises(AssemblyFailedError) as caught:
        build(text, **options)
    return [found for found in caught.value.diagnostics if found.severity == "error"]


def warnings(text, **options):
    return [(found.code, found.source.line) for found in build(text, **options).warnings]


def places(image, name):
    return {(s.space, s.number) for s in (*image.registers, *image.signals) if s.name == name}


def logged(text):
    """Run a program, and give the words that it wrote to `*l$index1++`."""
    image = build(f"{text}\nctx_arb[kill]")
    with Session(
        Job(load_machine("ixp2800"), (program_of(image, 0, 1),), tuple(loads_of(image, 0)))
    ) as session:
        assert session.run()["reason"] == "finished"
        data = session.read("local", 0, session.state(0)["contexts"][0]["lm_pointers"][1], 0)
    return [int.from_bytes(data[at : at + 4]) for at in range(0, len(data), 4)]


def load(register, value):
    """Any word into a GPR, without the macros under test."""
    return f"immed[{register}, {value & 0xFFFF}]\nimmed_w1[{register}, {value >> 16 & 0xFFFF}]\n"
