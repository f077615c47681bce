"""Allocation. The main check runs a program by its names and again by its places, and compares the output."""

import os
import random
import re

import pytest
from asm_help import build, errors, lines, places

SEEDS = range(int(os.environ.get("NPEMU_SAMPLES", "13")))


def run(code):
    """A small model of the instructions that the generators below use. It knows nothing of allocation."""
    labels, program = {}, []
    for line in code:
        if line.endswith(":"):
            labels[line[:-1]] = len(program)
        elif line[0] != ".":
            program.append(
                re.sub(r"\[(\d+)\](?=[],])", r".\1", line).replace("]", "").replace("[", ", ").split(", ")
            )
    cells, flying, output, pc, zero = {}, {}, [], 0, False

    def value(text):
        return labels[text] if "#" in text else int(text, 0) if text[0].isdigit() else cells[text]

    while True:
        op, *args = program[pc]
        pc += 1
        if op in ("immed", "load_addr"):
            cells[args[0]] = value(args[1])
        elif op == "alu":
            result = (value(args[3]) + (0 if args[1] == "--" else value(args[1]))) % 0xFFFFFFFB
            cells[args[0] + ">" * (args[0][0] == "$")], zero = result, result % 2 == 0
        elif op == "ld_field":
            cells[args[0]] = value(args[0]) & ~0xFF | value(args[2]) & 0xFF
        elif op == "local_csr_wr":
            output.append(value(args[1]))
        elif op in ("br", "rtn") or (op == "beq" and zero):
            pc = value(args[0])
        elif op == "br_bclr":  # closes a loop, which goes round twice
            cells[pc] = not cells.get(pc)
            pc = value(args[2]) if cells[pc] else pc
        elif op == "sram":
            stem, first = args[1].split(".")
            registers = [f"{stem}.{int(first) + n}" for n in range(int(args[4]))]
            assert args[6] not in flying
            flying[args[6]] = (args[0], registers, value(args[2]) + value(args[3]))
            cells.update(dict.fromkeys(registers if args[0] == "read" else (), -1))
        elif op == "ctx_arb" and args == ["kill"]:
            return output
        elif op == "ctx_arb":
            direction, registers, address = flying.pop(args[0])
            for n, register in enumerate(registers):
                if direction == "read":
                    cells[register] = address * 7 + n
                else:
                    output.append(cells[register + ">"])


class Generator:
    """Programs with `each` values live in each of two sets; an instruction never reads two of one set."""

    def __init__(self, seed, each):
        self.rng, self.count = random.Random(seed), 0
        self.sets = [[f"{letter}{n}" for n in range(each)] for letter in "xy"]

    def fresh(self):
        self.count += 1
        return self.count

    def arithmetic(self):
        a, b = (self.rng.choice(names) for names in self.rng.sample(self.sets, 2))
        dest = self.rng.choice([a, b, self.rng.choice(self.sets[0] + self.sets[1])])
        if self.rng.random() < 0.1:
            return [f"ld_field[{a}, 0001, {b}]"]
        return [f"local_csr_wr[CRC_REMAINDER, {dest}]"] * (dest not in (a, b)) + [f"alu[{dest}, {a}, +, {b}]"]

    def piece(self, depth, calls):
        n, kind, x = self.fresh(), self.rng.randrange(14 if depth else 1), self.rng.choice(self.sets[0])
        size = self.rng.randint(1, 4)
        if kind == 1:
            skip = [*self.arithmetic()[-1:], f"alu[{x}, {x}, +, 1]", f"beq[else{n}#]"]
            return [
                *skip,
                *self.body(depth - 1, calls),
                f"br[end{n}#]",
                f"else{n}#:",
                *self.body(0),
                f"end{n}#:",
            ]
        if kind == 2:
            return [f"top{n}#:", *self.body(depth - 1, calls), f"br_bclr[{x}, 0, top{n}#]"]
        if kind == 3 and calls:
            return [f"load_addr[link, back{n}#]", "br[sub#]", f"back{n}#:"]
        if kind not in (4, 5):
            return self.arithmetic()
        direction = "read" if kind == 4 else "write"
        code = [".begin", f".reg $t{n}[{size}]", f".sig s{n}"]
        code += [f"alu[$t{n}[{k}], {x}, +, {k}]" for k in range(size) if kind == 5]
        code += [f"sram[{direction}, $t{n}[0], {x}, 4, {size}], sig_done[s{n}]", *self.body(depth - 1, calls)]
        code += [f"ctx_arb[s{n}]", *(f"alu[{x}, {x}, +, $t{n}[{k}]]" for k in range(size) if kind == 4)]
        return [*code, ".end"]

    def body(self, depth, calls=False, length=6):
        return [line for _ in range(length) for line in self.piece(depth, calls)]

    def program(self, depth, length):
        names = self.sets[0] + self.sets[1]
        code = [f".reg link {' '.join(names)}", *(f"immed[{name}, {n}]" for n, name in enumerate(names))]
        code += ["again#:", *self.body(depth, True, length), "br_bclr[x0, 0, again#]"]
        code += [f"local_csr_wr[CRC_REMAINDER, {name}]" for name in names]
        return [*code, "ctx_arb[kill]", "sub#:", *self.body(min(depth, 1)), "rtn[link]"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("each", "depth", "length"), [(3, 2, 20), (15, 2, 40), (15, 0, 400), (16, 0, 200)])
def test_allocated_program_computes_what_its_source_does(seed, each, depth, length):
    code = Generator(seed, each).program(depth, length)
    if each == 16:
        code = code[: code.index("sub#:")]
    text = "\n".join(code)
    assert run(lines(text)) == run(code)


def all_live(count, prefix="r", head=""):
    names = [f"{prefix}{n}" for n in range(count)]
    code = [f"immed[{name}, 1]" for name in names] + [f"alu[--, --, B, {name}]" for name in names]
    return "\n".join([head, f".reg {' '.join(names)}", *code])


@pytest.mark.parametrize(("head", "room"), [("", 32), (".num_contexts 4", 64), (".reg @g\nimmed[@g, 0]", 31)])
def test_every_gpr_can_be_used_and_no_more(head, room):
    assert (
        len({(s.space, s.number) for s in build(all_live(room, head=head)).registers if not s.absolute})
        == room
    )
    (error,) = errors(all_live(room + 1, head=head))
    assert (error.code, error.source.text) == ("out-of-registers", f"immed[r{room}, 1]")
    assert "r0, r1," in error.message


@pytest.mark.parametrize(("contexts", "relative", "absolute"), [(8, 29, 24), (8, 0, 256), (4, 60, 16)])
def test_absolute_and_relative_gprs_are_kept_apart(contexts, relative, absolute):
    text = all_live(absolute, "@g", f".num_contexts {contexts}") + (all_live(relative) if relative else "")
    cells = {
        (s.space, s.cell(context)) for s in build(text).registers for context in range(0, 8, 8 // contexts)
    }
    assert len(cells) == absolute + relative * contexts


def test_one_bank_can_overflow_alone():
    names = [f"r{n}" for n in range(17)]
    code = [f"immed[{name}, 1]" for name in ["k", *names]] + [f"alu[--, k, +, {name}]" for name in names]
    (error,) = errors("\n".join([f".reg k {' '.join(names)}", *code]))
    assert error.code == "out-of-registers" and "two banks" in error.message and "r16" in error.message


def test_a_name_may_change_banks_between_its_live_ranges():
    text = ".reg a b c\nimmed[a, 1]\nimmed[b, 2]\nalu[c, a, +, b]\nalu[b, a, +, c]\nalu[a, b, +, c]"
    assert {space for space, _ in places(build(text), "b")} == {"gpr_a", "gpr_b"}


def test_values_live_across_different_calls_share_a_register():
    call = ".begin\n.reg v\nimmed[v, 1]\nload_addr[r, b{0}#]\nbr[s#]\nb{0}#: alu[--, --, B, v]\n.end\n"
    sub = "s#: alu[saved, --, B, r]\nload_addr[r, in#]\nbr[t#]\nin#: rtn[saved]\nt#: rtn[r]"
    image = build(".reg r saved\n" + "".join(map(call.format, range(40))) + "halt\n" + sub)
    assert len(places(image, "v")) == 1 and not image.warnings


def test_jump_targets_and_defer_slots_are_in_the_flow():
    text = ".reg i v t\nimmed[i, 0]\njump[i, a#], targets[a#, b#], defer[1]\nimmed[v, 1]\n"
    image = build(text + "a#: br[a#]\nb#: immed[t, 2]\nalu[--, --, B, v]")
    assert places(image, "v") != places(image, "t") and not image.warnings


READ = "{}[read, {}, *l$index0, 0, 1]"


@pytest.mark.parametrize(
    ("between", "shared"),
    [
        (", sig_done[s]", False),
        (", sig_done[s]\nctx_arb[s]", True),
        (", sig_done[s]\nctx_arb[s], any", False),
        (", sig_done[s]\npoll#: br_!signal[s, poll#]", True),
        (", sig_done[s]\nbr_signal[s, out#]", False),
        (", sig_done[s]\n.io_completed s", True),
        ("", False),
        ("\n" + READ.format("sram", "$z") + ", sig_done[s]", False),
        ("\n" + READ.format("sram", "$z") + ", ctx_swap[s]", True),
    ],
)
def test_a_register_is_busy_until_its_command_is_known_to_be_complete(between, shared):
    text = f".reg $x $y $z\n.sig s t\n{READ.format('sram', '$x')}{between}\n"
    text += f"{READ.format('sram', '$y')}, ctx_swap[t]"
    image = build(text + "\nout#: br[out#]")
    assert (places(image, "$x") == places(image, "$y")) == shared


def test_a_prefetch_holds_its_registers_and_signal_round_the_loop():
    prefetch = READ.format("dram", "$$next") + ", sig_done[ahead]\n"
    text = f".reg $$next[2] $$t[2]\n.sig ahead s\n{prefetch}top#: {READ.format('sram', '$$t')}, ctx_swap[s]\n"
    image = build(f"{text}ctx_arb[ahead]\n{prefetch}br[top#]")
    assert not places(image, "$$t[0]") & (places(image, "$$next[0]") | places(image, "$$next[1]"))
    assert [places(image, name) for name in ("ahead", "ahead+1", "s")] == [{("signal", n)} for n in (2, 3, 1)]
    assert image.words[2] == 0xE00000000C
    assert image.signal_name(3, 2) == "ahead+1" and image.signal_name(1, 2) == "s"


def test_the_sides_of_a_transfer_register_are_separate_except_in_an_atomic():
    text = ".reg $i[16] $o[16] $x\n.sig s\n" + "".join(f"immed[$o[{n}], 0]\n" for n in range(16))
    both = "sram[write, $o, *l$index0, 0, max_16], indirect_ref\n"
    both += "sram[read, $i, *l$index0, 0, max_16], indirect_ref"
    assert build(text + both).words
    image = build(
        ".reg $k $x\n.sig s\nimmed[$k, 0]\nimmed[$x, 0]\n"
        "sram[swap, $x, *l$index0, 0], sig_done[s]\n.use_wr $k"
    )
    assert len({number for _, number in places(image, "$x")}) == 1 and places(image, "$k") - places(
        image, "$x"
    )


def test_a_race_in_the_source_is_still_a_race_in_the_words():
    write = "immed[$x, 1]\nsram[write, $x, *l$index0, 0, 1], sig_done[s]\nimmed[$x, 2]\nctx_arb[s]\n"
    read = READ.format("sram", "$x") + ", sig_done[s]\n"
    image = build(f".reg $x\n.sig s\n{write}{read}{read}alu[--, --, B, $x]\nctx_arb[s]")
    assert len(places(image, "$x")) == 2 and len(places(image, "s")) == 1


def test_signals_run_out_at_fifteen():
    def waiting(count):
        names = [f"s{n}" for n in range(count)]
        commands = "".join(f"scratch[incr, --, *l$index0, 0], sig_done[{name}]\n" for name in names)
        return f".sig {' '.join(names)}\n{commands}ctx_arb[{', '.join(names)}]"

    assert build(waiting(15)).words[-1] == 0xE00000FFFE
    assert [(found.code, found.source.line) for found in errors(waiting(16))] == [("out-of-signals", 17)]


def test_neighbour_registers_are_numbered_in_order_of_declaration():
    assert lines(".reg n$a n$b n$c\nalu[n$c, --, B, n$b]") == ["alu[n$n[2], --, B, n$n[1]]"]


def test_final_values_are_kept_when_there_is_room():
    image = build(".reg x y\nimmed[x, 1]\nimmed[y, 2]\nctx_arb[kill]")
    assert {(s.name, s.number) for s in image.final_registers(3)} == {("x", 0), ("y", 1)}
    assert image.register_name("gpr_a", 1, 2) == "y"
    dead = "".join(f".reg r{n}\nimmed[r{n}, 0]\n" for n in range(50))
    assert len(build(dead + "ctx_arb[kill]").words) == 51
