"""Bare programs: memory, registers, several MEs, and how hazards and faults are told."""

import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import npemu
from npemu.errors import CycleLimitError, FaultError
from npemu.native import microcode_path
from npemu.runner import prepare, simulate

SUM = "-D COUNT=3 --load sram:0=words.bin --dump scratch:0:4"
EARLY_READ = """.reg x zero $word
.sig done
#macro fetch()
    sram[read, $word, zero, 0, 1], sig_done[done]
    alu[x, --, b, $word]
#endm
    immed[zero, 0]
    fetch()
    ctx_arb[done]
    ctx_arb[kill]
"""


@pytest.fixture
def run(cli):
    def run_source(source, options=""):
        Path("p.uc").write_text(source)
        return cli(f"run p.uc {options}")

    return run_source


@pytest.fixture
def sum_files(cli):
    shutil.copy(microcode_path() / "examples" / "sum.uc", ".")
    Path("words.bin").write_bytes(b"".join(n.to_bytes(4) for n in (1, 20, 300, 4000)))


def registers(document):
    return {(row["me"], row["thread"], row["name"]): row["value"] for row in document["registers"]}


def test_load_dump_and_registers(cli, sum_files):
    document = cli(f"run sum.uc {SUM} --json").json
    assert document["dumps"] == [{"tier": "scratch", "address": 0, "hex": "00000141"}]
    assert registers(document)[0, 0, "total"] == 321
    assert (document["verified"], document["bytes"], document["warnings"]) == (None, 0, [])
    again = npemu.run(**document["workload"], machine=document["machine"]).to_dict()
    assert again | {"host": None} == document | {"host": None}
    assert "total 0x00000141 (321)" in cli(f"run sum.uc {SUM}").prose


def test_an_image_runs_like_its_source_and_disassembles_to_it(cli, sum_files):
    assert cli("asm sum.uc -D COUNT=3 -o sum.img --listing sum.lst").status == 0
    assert "alu[total, total, +, $word]" in Path("sum.lst").read_text()
    assert registers(cli("run sum.img --load sram:0=words.bin --json").json)[0, 0, "total"] == 321
    cli("asm sum.uc -D COUNT=3 --raw -o first.bin")
    Path("again.uc").write_text(cli("disasm --raw first.bin").out)
    cli("asm again.uc --raw -o second.bin")
    assert Path("first.bin").read_bytes() == Path("second.bin").read_bytes()
    assert Path("first.bin").stat().st_size == 11 * 5


def test_each_me_runs_its_own_program(cli):
    Path("include").mkdir()
    Path("include/store.h").write_text(".reg x\nimmed[x, N]\nalu[*l$index0, --, b, x]\nctx_arb[kill]")
    for name, value in (("a", 1), ("b", 2)):
        Path(f"{name}.uc").write_text(f'#define N {value}\n#include "store.h"')
    document = cli("run a.uc --mes 2 --spread --program 3-4=b.uc -I include --dump local3:0:4 --json").json
    assert registers(document) == {(0, 0, "x"): 1, (3, 0, "x"): 2, (4, 0, "x"): 2, (8, 0, "x"): 1}
    assert document["dumps"] == [{"tier": "local3", "address": 0, "hex": "00000002"}]
    assert [me["id"] for me in cli("run --program 5=a.uc -I include --json").json["mes"]] == [5]


def test_threads_that_agree_are_shown_once(run):
    source = ".reg x @count\n.init @count 0\nimmed[x, 7]\nalu[@count, @count, +, 1]\nctx_arb[kill]"
    prose = run(source, "--mes 16 --threads 8").prose
    assert "MEs 0-15, threads 0-7 x 0x00000007 (7)" in prose
    assert "MEs 0-15, shared by all threads @count 0x00000008 (8)" in prose


def test_registers_outlast_a_halt_in_four_context_mode(run):
    source = ".num_contexts 4\n.reg x\nimmed[x, 7]\nbr=ctx[2, last#]\nctx_arb[kill]\nlast#:\nhalt"
    assert registers(run(source, "--threads 3 --json").json) == {(0, 0, "x"): 7, (0, 2, "x"): 7}


def test_a_hazard_is_a_warning_with_its_place(run):
    ran = run(EARLY_READ, "--mes 2")
    assert ran.status == 0
    for part in (
        "p.uc:5:",
        "$word",
        "in macro fetch, called at p.uc:8",
        "ME 0, thread 0, at cycle 2",
        "MEs 0-1",
    ):
        assert part in ran.err
    hazard = run(EARLY_READ, "--json").json["warnings"][-1]
    assert [hazard[key] for key in ("me", "thread", "cycle", "file", "line")] == [0, 0, 2, "p.uc", 5]


def test_strict_makes_it_an_error(run):
    ran = run(EARLY_READ, "--strict")
    assert (ran.status, ran.out) == (4, "") and "error: p.uc:5:" in ran.err
    assert run(EARLY_READ, "--strict --json").json["error"]["incidents"][0]["line"] == 5


def test_a_deadlock_names_each_thread_and_its_signal(run):
    source = (
        ".sig volatile ping pong\nbr=ctx[0, first#]\nctx_arb[ping]\nfirst#:\nctx_arb[pong]\nctx_arb[kill]"
    )
    ran = run(source, "--threads 3")
    thread_0, others = (line for line in ran.err.splitlines() if "waiting for" in line)
    assert ran.status == 4 and "deadlock" in ran.err
    assert "thread 0: waiting for signal pong" in thread_0 and thread_0.endswith("p.uc:5")
    assert "threads 1-2: waiting for signal ping" in others and others.endswith("p.uc:3")


def test_an_endless_loop_meets_the_limit(run):
    ran = run("nop\nagain#:\nbr[again#]", "--max-cycles 1000 --json")
    error = ran.json["error"]
    assert (ran.status, error["kind"], error["cycle"]) == (5, "cycle-limit", 1000)
    assert "thread 0: running at p.uc:3" in error["message"]


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("nop\nnop", "p.uc:2:"),
        (
            ".reg a $x\n.sig s\nimmed[a, 0x8000]\nscratch[read, $x, a, 0, 1], ctx_swap[s]\nctx_arb[kill]",
            "p.uc:4:",
        ),
    ],
)
def test_a_fault_has_its_place(run, source, place):
    ran = run(source)
    assert ran.status == 4 and f"error: {place}" in ran.err and "ME 0, thread 0" in ran.err


def test_assembly_errors_all_show_and_write_nothing(cli):
    Path("p.uc").write_text("imed[x, 1]\nalu[y, --, b, 1]\nctx_arb[kill]")
    for line in ("run p.uc", "asm p.uc -o p.img"):
        ran = cli(line)
        assert ran.status == 3 and "p.uc:1:1" in ran.err and "p.uc:2:" in ran.err
        error = cli(line, "--json").json["error"]
        assert (error["kind"], [item["source"]["line"] for item in error["diagnostics"]]) == (
            "assembly",
            [1, 2],
        )
    assert not Path("p.img").exists()


STORES_SEVEN = """.reg at $seven
.sig volatile stored never
    immed[at, 8]
    immed[$seven, 7]
    sram[write, $seven, at, 0, 1], ctx_swap[stored]
    #repeat (40)
        nop
    #endloop
"""


@pytest.mark.parametrize(("ending", "status"), [("spin#: br[spin#]", 5), ("ctx_arb[never]", 4), ("nop", 4)])
def test_a_run_that_stops_unfinished_gives_its_dumps(run, ending, status):
    options = "--max-cycles 3000 --dump sram:4:8"
    ran = run(STORES_SEVEN + ending, options)
    assert ran.status == status and "00000004  00000000 00000007" in ran.out
    dump = {"tier": "sram", "address": 4, "hex": "0000000000000007"}
    assert run(STORES_SEVEN + ending, f"{options} --json").json["dumps"] == [dump]
    with pytest.raises((CycleLimitError, FaultError)) as stopped:
        npemu.run("p.uc", max_cycles=3000, dump=["sram:4:8"])
    assert [vars(each) for each in pickle.loads(pickle.dumps(stopped.value)).dumps] == [dump]


SECOND_WORD = """.local_mem before LM {before}
.local_mem table LM 12 {alignment}
.init table 20, 21, 22
.reg at got
    immed[at, (table + {into})]
    local_csr_wr[ACTIVE_LM_ADDR_1, at]
    nop
    nop
    nop
    alu[got, --, B, *l$index1[1]]
    ctx_arb[kill]
"""


def test_following_the_hint_mends_an_offset_that_is_not_added(run):
    def outcome(alignment, into=0):
        ran = run(SECOND_WORD.format(before=12, alignment=alignment, into=into), "--strict --json")
        assert ran.status == 0
        return {each["name"]: each["value"] for each in ran.json["registers"]}["got"], ran.json["warnings"]

    got, [warning] = outcome("")
    assert (got, warning["kind"], warning["line"], warning["operands"]["block"]) == (
        20,
        "lm-offset",
        10,
        "table",
    )
    assert "`.local_mem table LM 12 16`" in warning["hint"]
    assert outcome(16) == (21, [])
    assert "4 bytes into table" in outcome(16, into=4)[1][0]["hint"]


def test_an_unaligned_address_names_its_block_and_passes_a_strict_run(run):
    source = """.local_mem pair DRAM 16
    .reg at $$got[2]
    .sig done
        immed[at, (pair + 4)]
        dram[read, $$got[0], at, 0, 1], sig_done[done]
        ctx_arb[done]
        ctx_arb[kill]
    """
    ran = run(source, "--strict --threads 2")
    assert ran.status == 0 and "times in all" not in ran.err
    assert "p.uc:5: the RDRAM address 0x4 is not a multiple of 8, so 0x0 is used [unaligned]" in ran.err
    assert "it lies in pair" in ran.err


@pytest.mark.parametrize("options", [{}, {"tables": "dram"}])
def test_the_built_in_look_ups_drop_bits_without_a_warning(options):
    prepared = prepare("aes", {"mes": 1, "threads": 1, "bytes": 16} | options)
    assert simulate(prepared).warnings == []
    programs = tuple(replace(program, trusted=()) for program in prepared.job.programs)
    untrusted = simulate(replace(prepared, job=replace(prepared.job, programs=programs)))
    assert {warning.kind for warning in untrusted.warnings} == {"unaligned"}
