"""Assembled images, alone and beside other programs."""

from pathlib import Path

import pytest

OWNER = """.reg visible read $word
.sig visible arrived
.reg sum
.local_mem mine SRAM 4
.global_mem common SRAM 8
.init mine 1
.init common 2
ctx_arb[arrived]
alu[sum, $word, +, 1]
ctx_arb[kill]"""
USER = """.reg remote $word
.sig remote arrived
.reg $value
.local_mem mine SRAM 4
.global_mem common SRAM 8
.init common+4 3
.init mine 4
immed[$value, 41]
cap[write, $value, 0, $word, 0, 1], sig_remote[arrived]
ctx_arb[kill]"""


def test_a_source_fits_round_an_image(cli):
    Path("owner.uc").write_text(OWNER)
    Path("user.uc").write_text(USER)
    assert cli("asm owner.uc -o owner.img").status == 0
    result = cli("run owner.img --program 1=user.uc --dump sram:0:16 --strict --json").json
    assert [r["value"] for r in result["registers"] if r["name"] == "sum"] == [42]
    assert result["dumps"][0]["hex"] == "00000001000000020000000300000004"


def test_images_that_overlap_in_memory_are_refused(cli):
    for name, region in (("a", "SRAM"), ("b", "SRAM"), ("c", "DRAM")):
        Path(f"{name}.uc").write_text(f".local_mem {name}_table {region} 8\nctx_arb[kill]")
        cli(f"asm {name}.uc -o {name}.img")
    ran = cli("run a.img --program 1=b.img")
    assert ran.status == 2 and "a_table of a.img and b_table of b.img overlap in sram" in ran.err
    assert cli("run a.img --program 1=c.img").status == 0


@pytest.mark.parametrize("line", ["asm empty.uc -o empty.img", "disasm --raw empty.uc", "run empty.uc"])
def test_an_empty_file_is_refused(cli, line):
    Path("empty.uc").touch()
    ran = cli(line)
    assert (ran.status, ran.err) == (2, "error: empty.uc has no instructions\n")
    assert not Path("empty.img").exists()
