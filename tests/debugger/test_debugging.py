"""`npemu debug`, driven by scripts. Cycle numbers are those of the trace worked by hand for COPY."""

import io
import json
import re
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from npemu.cli.app import execute
from npemu.debugger.control import Control
from npemu.debugger.shell import Interpreter
from npemu.debugger.timeline import Interrupted
from npemu.emulator.job import Region
from npemu.render.terminal.page import Page
from npemu.runner import prepare

XTEA = Path(__file__).parents[2] / "microcode/examples/xtea.py"

# The read issues in cycle 1 and wakes its thread in 102. The write issues in 103, and shows in 145.
COPY = """\
.reg a $x
.sig s
immed[a, 0]
again#:
scratch[read, $x, a, 0, 1], ctx_swap[s]
alu[$x, $x, +, 1]
scratch[write, $x, a, 0, 1], ctx_swap[s]
br!=byte[$x, 0, 2, again#]
ctx_arb[kill]
"""

# One instruction a cycle: line 13 is cycle 0, line 14 cycles 1 to 4, line 15 cycles 5 to 8.
MACROS = """\
#macro bump(r, by)
    alu[r, r, +, by]
    alu[r, r, +, by]
#endm

#macro twice(q)
    bump(q, (2 - 1))  // as in f(a, b)
    bump(q, 10)
#endm

.reg n t[2]
.init t 7 9
immed[n, 0]
twice(n)
twice(t[1])
alu[n, n, +, t[0]]
ctx_arb[kill]
"""

FAULT = ".reg a $x\n.sig s\nimmed[a, 1, <<16]\nscratch[read, $x, a, 0, 1], ctx_swap[s]\nctx_arb[kill]\n"
DEADLOCK = ".reg a\n.sig volatile never\nimmed[a, 5]\nctx_arb[never]\nctx_arb[kill]\n"
ENDLESS = ".reg a\nimmed[a, 0]\nloop#:\nalu[a, a, +, 1]\nbr[loop#]\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def debug(capsys):
    """Runs commands parted by `;`, and gives what each printed."""

    def run(source, commands, options=""):
        Path("p.uc").write_text(source)
        Path("s").write_text(commands.replace("; ", "\n"))
        status = execute(["debug", "p.uc", "--script", "s", *options.split()])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return [part.partition("\n")[2] for part in out.split("(npemu) ")[1:]]

    return run


def places(answers):
    """The (cycle, line) of each stop."""
    found = re.findall(r"^cycle ([\d,]+), .* at \S+:(\d+)", "".join(answers), re.MULTILINE)
    return [(int(cycle.replace(",", "")), int(line)) for cycle, line in found]


@pytest.mark.parametrize("place", ["6", "p.uc:6", "*2", "cycle 102"])
def test_a_breakpoint_stops_before_its_place(debug, place):
    assert places(debug(COPY, f"b {place}; c")) == [(102, 6)]


@pytest.mark.parametrize("place", ["again#", "again", "4"])
def test_a_label_and_a_line_without_code_mean_the_next_instruction(debug, place):
    assert places(debug(COPY, f"tbreak {place}; c; c")) == [(1, 5)]


def test_run_stops_at_a_breakpoint_on_the_first_word(debug):
    assert places(debug(COPY, "b 3; s; run")) == [(1, 5), (0, 3)]


def test_a_breakpoint_can_be_for_one_thread_or_one_me(debug):
    answers = debug(COPY, "b 6 thread 1.2; c; d; b 9 me 0; c", "--mes 2 --threads 4")
    assert "ME 1, thread 2, pc 2" in answers[1]
    assert re.search(r"ME 0, thread \d, pc 5", answers[4])


def test_conditions_counts_and_disabling(debug):
    answers = debug(ENDLESS, "b loop if a % 1000 == 999; c; p a; c 2; p a; rc; p a; disable; rc")
    assert [re.search(r"\((\d+)\)", answers[n])[1] for n in (2, 4, 6)] == ["999", "2999", "1999"]
    assert places(answers[8:]) == [(0, 2)]


def test_steps_forwards_and_back(debug):
    answers = debug(COPY, "s; s; si; rsi; rs; cycle 50; next cycle; reverse-cycle 2; rs; goto 103; rs 3")
    cycles = [cycle for cycle, _ in places(answers)]
    assert cycles == [1, 102, 103, 102, 1, 51, 52, 50, 1, 103, 0]


def test_next_passes_over_macros_and_step_enters_them(debug):
    answers = debug(MACROS, "n; n; n; rn; rn; s; finish; n; rs")
    assert places(answers) == [(1, 14), (5, 15), (9, 16), (5, 15), (1, 14), (2, 3), (3, 8), (5, 15), (4, 3)]


def test_a_line_in_a_macro_stops_in_each_expansion(debug):
    assert places(debug(MACROS, "b 3; c; c; c; c")) == [(2, 3), (4, 3), (6, 3), (8, 3)]


def test_the_macro_chain_and_its_parameters(debug):
    answers = debug(MACROS, "b 3 if r == 21; c; bt; p r; p by; p t; up; l")
    assert re.findall(r"#\d +(p.uc:\d+[ \w]*):", answers[2]) == [
        "p.uc:3 in bump",
        "p.uc:8 in twice",
        "p.uc:15",
    ]
    assert answers[3].startswith("t[1] = 0x00000015 (21)")
    assert answers[4] == "by = 0x0000000a (10)\n"
    assert re.findall(r"\((\d+)\)", answers[5]) == ["7", "21"]
    assert "=>   8 |     bump(q, 10)" in answers[7]


def test_a_parameter_is_found_beside_brackets_and_comments(debug):
    assert debug(MACROS, "si 2; p r")[1].startswith("n = 0x00000001")


def test_both_sides_of_a_transfer_register(debug):
    answers = debug(COPY, "b 7; c 2; p $x; p/d $x.out - $x.in - 2")
    assert re.findall(r"(\S+) += \S+ \((\d+)\)", answers[2]) == [("$x.in", "1"), ("$x.out", "2")]
    assert answers[3].endswith("= -1\n")


def test_a_watch_on_memory_names_the_writer(debug):
    answers = debug(COPY, "watch scratch:0; c; c; rc")
    assert "0x00000000 -> 0x00000001\n  by ME 0, thread 0: write at p.uc:7, cycle 103" in answers[1]
    assert "0x00000001 -> 0x00000002" in answers[2]
    assert answers[3] == answers[1]
    assert places(answers[1:2])[0][0] == 145


def test_a_watch_follows_a_name_from_register_to_register(debug):
    source = (
        ".reg v w\nimmed[v, 5]\nalu[w, --, b, v]\nimmed[v, 0]\nalu[w, w, +, v]\nimmed[v, 6]\nctx_arb[kill]"
    )
    answers = debug(source, "s; watch v; c; c")
    assert re.findall(r"\((\d+)\) -> \S+ \((\d+)\)", "".join(answers)) == [("5", "0"), ("0", "6")]


def test_memory_is_shown_with_its_byte_order(debug):
    Path("d").write_bytes(b"ABCD\xff\xff\xff\xfe")
    commands = "x/2xw sram:8; x/2b sram:8; x; x/1dw sram 4*3; x/4c local1:0; p sram[8] >> 24"
    answers = debug(COPY, commands, "--mes 2 --load sram:8=d --load local1:0=d")
    assert "big-endian" in answers[0]
    assert [answer.splitlines()[1].split(":  ")[1] for answer in answers[:5]] == [
        "0x41424344 0xfffffffe",
        "0x41 0x42",
        "0x43 0x44",
        "-2",
        "A B C D",
    ]
    assert answers[5].endswith("(65)\n")


def test_threads_references_and_queues(debug):
    threads, references, queues = debug(COPY, "goto 120; i threads; i ref; i q")[1:]
    assert threads.split()[-7:] == ["*", "0.0", "3", "p.uc:7", "waiting", "for", "s"]
    assert re.search(r"0\.0 +write scratch:0x0, 4 B +17 +s +p.uc:7 +scratch queue", references)
    assert queues.startswith("scratch queue: 1 command")


def test_a_step_stops_when_its_thread_ends(debug):
    assert "(ended)" in debug(MACROS, "s 100", "--threads 2")[0]


@pytest.mark.parametrize(
    ("source", "says", "value", "line"),
    [
        (FAULT, "[bad-address]", 65536, 3),
        (DEADLOCK, "waiting for signal never", 5, 4),
        (ENDLESS, "limit of", 1, 5),
    ],
)
def test_a_run_that_cannot_go_on_keeps_its_state_and_steps_back(debug, source, says, value, line):
    limit = "--max-cycles 3" if source is ENDLESS else ""
    stop, printed, back, again = debug(source, "c; p a; rsi; c", limit)
    assert says in stop
    assert f"({value})" in printed
    assert places([back])[0][1] == line
    assert again == stop


def test_an_image_without_its_source(debug, capsys):
    Path("q.uc").write_text(COPY)
    assert execute(["asm", "q.uc", "-o", "q.img"]) == 0
    Path("q.uc").write_text("// changed since\n" + COPY)
    Path("s").write_text("b again\nc\nlist\n")
    assert execute(["debug", "q.img", "--script", "s"]) == 0
    assert "=>   5 | scratch[read" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("target", "commands"),
    [
        ("p.uc --mes 2 --threads 3", "s 3; watch scratch:0; c; rs 2; cycle 7; d; me 1; si; c"),
        (f"{XTEA} --mes 2 --bytes 16", "b 12 thread 1.3; c 3; n 5; rn; watch output; d 1; c; d; c"),
    ],
)
def test_a_stepped_run_ends_as_a_plain_one(capsys, target, commands):
    Path("p.uc").write_text(COPY.replace("br!=byte[$x, 0, 2, again#]", "nop"))
    Path("s").write_text(commands.replace("; ", "\n"))

    def output(*arguments):
        assert execute([*arguments, *target.split()]) == 0
        return capsys.readouterr().out

    def result(*arguments):
        return json.loads(output(*arguments, "--json")) | {"host": None}

    assert result("debug", "--script", "s") == result("run")
    assert output("debug", "--script", "s").endswith(output("run"))


def test_an_interrupted_step_back_leaves_the_run_where_it_was():
    Path("p.uc").write_text(COPY)
    control = Control(prepare("p.uc", {}))
    control.go_to(103)
    control.timeline.interrupted = True
    with pytest.raises(Interrupted):
        control.step_back("line", 1)
    control.timeline.interrupted = False
    control.step("line")
    assert (control.timeline.cycle, control.shown_pc(control.focus)) == (144, 4)
    control.timeline.close()


def test_a_bare_line_number_is_in_the_algorithms_own_file(capsys):
    Path("s").write_text("break 12")
    assert execute(["debug", str(XTEA), "--mes", "1", "--script", "s"]) == 0
    assert "Breakpoint 1: xtea.uc:12 " in capsys.readouterr().out


def test_stepping_every_cycle_changes_no_counter():
    Path("p.uc").write_text(COPY)
    counters = []
    for command in ("continue", "cycle"):
        control = Control(prepare("p.uc", {}))
        interpreter = Interpreter(control, Page(io.StringIO()))
        while not control.timeline.ended:
            interpreter.execute(command)
        counters.append(control.timeline.session.counters())
        control.timeline.close()
    assert counters[0] == counters[1]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("contnue", "did you mean continue"),
        ("rev", "could be"),
        ("b 99", "no code at or after line 99"),
        ("b agian", "did you mean again#"),
        ("b q.uc:3", "file named q.uc"),
        ("b 5 me 4", "ME 4 has no program"),
        ("b 5 if b == 1", "no register named b"),
        ("b cycle soon", "whole number"),
        ("goto", "a number is missing"),
        ("thread 3", "no thread 3"),
        ("p a = 3", "changes nothing"),
        ("p 1 / 0", "divides by zero"),
        ("p a(1)", "not an expression"),
        ("p/q a", "not a format"),
        ("x 16", "such as sram:0x100"),
        ("x flash:0", "not a memory"),
        ("x scratch:0x100000", "scratch"),
        ("x/999999 sram:0", "at most"),
        ("watch sram:0:9999", "4,096"),
        ("d 7", "no breakpoint or watchpoint 7"),
        ("rs", "nothing earlier"),
        ("finish", "not inside a macro"),
        ("source s", "source itself"),
    ],
)
def test_a_bad_script_line_names_its_place(capsys, line, says):
    Path("p.uc").write_text(COPY)
    Path("s").write_text(f"# a comment\n\n{line}\nhelp\n")
    assert execute(["debug", "p.uc", "--script", "s"]) == 2
    out, err = capsys.readouterr()
    assert err.startswith("error: s:3: ")
    assert says in err
    assert "(npemu) help" not in out


def test_piped_commands_as_an_editor_saves_them(capsys, monkeypatch):
    Path("p.uc").write_text(COPY)
    typed = b"\xef\xbb\xbfBREAK\t6  # the add\r\nc\r\nquit\r\nnonsense"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
    assert execute(["debug", "p.uc"]) == 0
    assert places([capsys.readouterr().out]) == [(0, 3), (102, 6)]


def test_source_text_cannot_act_on_the_terminal(debug):
    assert "\x1b" not in "".join(debug("// \x1b[2J\n" + COPY, "list"))


def test_the_manual_has_every_command():
    manual = (XTEA.parents[2] / "docs/debugger.md").read_text()
    assert [name for name in Interpreter.names() if f"`{name}" not in manual] == []


def test_a_breakpoint_on_the_first_word_stops_once_each_time_it_is_reached(debug):
    _, first, second, _, again = debug(COPY, "break 3; continue; continue; goto 0; continue")
    assert "Breakpoint 1" in first and "cycle 0," in first and again == first
    assert "The run finished" in second
    assert "cycle 1," in debug(COPY, "break 3; break 5; continue 2")[-1]
    assert "cycle 1," in debug(COPY, "break 3; step")[-1]


@pytest.mark.parametrize(
    ("test", "warns"),
    [
        ("a < 0", True),
        ("0 <= a", True),
        ("a > -5", True),
        ("a == -1", False),
        ("a > 0", False),
        ("a >> 31", False),
    ],
)
def test_a_signed_comparison_is_warned_of(debug, test, warns):
    _, *answers = debug(COPY, f"step; break 6 if {test}; print {test}")
    assert ["never below 0" in answer for answer in answers] == [warns] * 2


def test_names_are_found_in_any_case(debug):
    source = ".reg Sum k K ab[2]\n.local_mem Table SRAM 8\n.init Table 9\n.init Sum 5\n.init k 1\n.init K 2\n"
    source += ".init ab 3 4\nnop\nLast#: ctx_arb[kill]\n"
    placed, value, word = debug(source, "break LAST; print sum + 10 * K + 100 * AB[1] + last#; x TABLE")
    assert "(pc 1)" in placed and "(426)" in value and "0x00000009" in word


def test_a_name_that_matches_two_is_refused(capsys):
    Path("p.uc").write_text(".reg Ab aB\n.init Ab 1\n.init aB 2\nctx_arb[kill]")
    Path("s").write_text("print ab")
    assert execute(["debug", "p.uc", "--script", "s"]) == 2
    assert "ab could be Ab or aB" in capsys.readouterr().err


@pytest.mark.parametrize("place", ['"{}":5', "'{}':5", '"{}:5"'])
def test_a_file_name_in_quotes(debug, place):
    name = "what if # me 2.uc"
    Path(name).write_text(COPY)
    place = place.format(name)
    _, stop, listed = debug(f'#include "{name}"', f"break {place} if a == 0  # why; continue; list {place}")
    assert "cycle 1," in stop and "scratch[read" in listed


def test_a_step_passes_over_a_standard_macro(debug):
    source = "#include <stdmac.uc>\n.reg x\nmove(x, 0x12345678)\nctx_arb[kill]\n"
    assert "pc 2 at p.uc:4" in debug(source, "step")[0]


def test_ranges_of_one_name_are_one_region_in_each_channel():
    Path("p.uc").write_text(COPY)
    prepared = prepare("p.uc", {})
    ranges = [
        ("input", "dram", 64, 8),
        ("input", "dram", 0, 16),
        ("T", "sram", 0, 4),
        ("T", "sram", 1 << 30, 4),
    ]
    job = replace(prepared.job, regions=tuple(Region(*each) for each in ranges))
    control = Control(replace(prepared, job=job))
    with closing(control.timeline):
        assert control.scope().regions() == [("input", "dram", 0, 72), *ranges[2:]]
