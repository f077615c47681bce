"""`profile`: every cycle and reference is accounted for, in the terms of the source."""

import json
import os
from dataclasses import replace

import pandas as pd
import pytest

import npemu
from npemu.asm import assemble_file, save_image
from npemu.asm.image import SourceMap
from npemu.cli.app import execute

SOURCE = """\
.local_mem words sram0 16
.reg left at $word
.sig done
#macro fetch()
    sram[read, $word, at, 0, 1], ctx_swap[done]
#endm
#macro twice()
    fetch()
    fetch()
    nop
#endm
    immed[left, 10]     ; [bold]\x1b[31m
    immed[at, words]
loop#:
    twice()
    alu[left, left, -, 1]
    bne[loop#]
    scratch[read, $word, left, 0, 1], ctx_swap[done]
    ctx_arb[kill]
"""
SMALL = {"mes": 2, "threads": 2, "bytes": 64}


@pytest.fixture
def program(tmp_path):
    (path := tmp_path / "twice.uc").write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def aes():
    return npemu.profile("aes", **SMALL)


def test_lines_and_macros_match_a_count_by_hand(program):
    profile = npemu.profile(program, mes=2, spread=True)
    lines, macros = {row.line: row for row in profile.lines}, {row.macro: row for row in profile.macros}
    assert {n: row.executing for n, row in lines.items() if row.words} == {
        5: 40,
        10: 20,
        12: 2,
        13: 2,
        16: 20,
        17: 20,
        18: 2,
        19: 2,
    }
    assert lines[17].aborted == 2 * 9 * 3  # nine taken branches on each ME
    assert lines[5].idle == sum(me.idle_by["sram"] for me in profile.run.mes)
    assert (lines[15].cycles, lines[15].inclusive) == (0, lines[5].cycles + 20)
    assert (macros["twice"].cycles, macros["twice"].own, macros["twice"].words) == (
        lines[15].inclusive,
        20,
        3,
    )
    assert macros["fetch"].own == macros["fetch"].cycles == lines[5].cycles


def test_the_mix_is_static_and_dynamic(program):
    mix = {row.name: (row.static, row.dynamic) for row in npemu.profile(program).mix}
    assert (mix["memory"], mix["conditional_branch"], mix["load_immediate"]) == ((3, 21), (1, 10), (2, 2))


def test_a_programs_blocks_and_loaded_files_are_its_tables(program, tmp_path):
    (data := tmp_path / "data.bin").write_bytes(bytes(8))
    profile = npemu.profile(program, load=[f"scratch:0={data}"])
    tables = {row.name: (row.tier, row.references, row.bytes) for row in profile.tables}
    assert tables == {"words": ("sram", 20, 80), "data.bin": ("scratch", 1, 4)}
    assert profile.run == npemu.run(program, load=[f"scratch:0={data}"])


def test_threads_hide_latency(program):
    def exposed(threads):
        (words,) = npemu.profile(program, threads=threads).tables
        assert words.exposed + words.hidden == pytest.approx(words.latency * words.references, abs=0.5)
        return words.exposed / (words.exposed + words.hidden)

    assert exposed(1) > 0.95
    assert exposed(8) < 1 / 8


def test_an_image_without_source_is_profiled_by_word(program, tmp_path):
    save_image(replace(assemble_file(program), source_map=SourceMap()), image := tmp_path / "bare.img")
    assert npemu.profile(image).lines[0].text.startswith("sram[read")


@pytest.mark.parametrize("cause", ["executing", "aborted", "stalled", "idle"])
def test_the_lines_add_up_to_the_mes(aes, cause):
    spent = sum(getattr(me, cause) - (me.idle_by["done"] if cause == "idle" else 0) for me in aes.run.mes)
    assert sum(getattr(row, cause) for row in aes.lines) == spent


def test_a_kernel_is_charged_for_the_library_macros_that_it_calls(aes):
    assert sum(row.share for row in aes.lines if row.file.endswith("aes.uc")) > 0.85
    inner = npemu.profile("aes", library=True, **SMALL)
    assert inner.lines[0].library
    assert inner.charged_cycles == aes.charged_cycles


def test_each_tables_references_and_stages(aes):
    tables = {row.name: row for row in aes.tables}
    blocks = 4 * 5  # four flows of four blocks, and one of padding
    assert (tables["T3"].references, tables["T4"].references) == (blocks * 9 * 4, blocks * 16)
    assert (tables["T0"].tier, tables["T0"].references) == ("local", 0)
    assert tables["input"].bytes == tables["output"].bytes == 16 * blocks
    for row in aes.tables + aes.memories:
        stages = row.fifo + row.arbiter + row.queue + row.service + row.returning
        assert stages == pytest.approx(row.latency, abs=0.01)


def test_rows_drop_into_pandas(aes):
    for rows in (aes.lines, aes.macros, aes.mix, aes.tables, aes.memories):
        assert pd.DataFrame(rows).select_dtypes("number").shape[1] >= 4
    assert pd.DataFrame(aes.lines).groupby("file")["cycles"].sum().sum() == aes.charged_cycles


def test_tiers_are_runs_and_one_that_does_not_fit_has_its_reason(capsys):
    assert execute(["profile", "rc4", "--flows", "128", "--bytes", "8", "--tiers", "--json"]) == 0
    tiers = {row["tables"]: row for row in json.loads(capsys.readouterr().out)["tiers"]}
    assert list(tiers) == ["auto", "local", "scratch", "sram", "dram"]
    assert "of scratch" in tiers["scratch"]["reason"]
    assert tiers["sram"]["cycles"] == npemu.run("rc4", flows=128, bytes=8, tables="sram").cycles
    assert tiers["local"]["speedup"] > tiers["sram"]["speedup"] > tiers["dram"]["speedup"]


def test_only_the_tables_move_between_tiers():
    """Without its tables in local memory, AES would get its round keys there, and the tier the credit."""
    auto, local, *others = npemu.profile("aes", mes=1, bytes=64, tiers=True).tiers
    assert auto.placement.endswith("K=sram") and local.reason
    for row in others:
        assert row.placement == "+".join([*(f"T{n}={row.tables}" for n in range(5)), "K=sram"])
        assert row.cycles == npemu.run("aes", mes=1, bytes=64, tables=row.placement).cycles


def test_a_pipe_is_not_read_a_second_time():
    reading, writing = os.pipe()
    with open(reading, "rb"), open(writing, "wb") as pipe:
        pipe.write(bytes(64))
        pipe.close()
        first, *others = npemu.profile("rc4", inputs=f"/dev/fd/{reading}", tiers=True).tiers
    assert first.throughput_mbps > 0
    assert [row.reason.endswith("cannot be read again") for row in others] == [True] * 4


def test_a_users_algorithm_is_profiled_in_its_own_file(tmp_path, capsys):
    module, _ = npemu.new_algorithm(str(tmp_path / "mine"))
    assert execute(["profile", str(module), "--mes", "1", "--bytes", "64", "--tiers"]) == 0
    report = capsys.readouterr().out
    assert "\nmine.uc:" in report
    assert "--tables" in report


def test_source_text_cannot_act_on_the_terminal(program, capsys):
    assert execute(["profile", str(program), "--top", "0"]) == 0
    assert "; [bold]\\x1b[31m" in capsys.readouterr().out


def test_a_bare_program_has_no_tiers(program):
    with pytest.raises(npemu.NpemuError, match="--tiers"):
        npemu.profile(program, tiers=True)
