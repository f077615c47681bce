"""Bad input gets one clear message and status 2, as text or as JSON."""

from pathlib import Path

import pytest

import npemu
from npemu import values
from npemu.errors import UsageError
from npemu.options import OPTIONS

BAD = {
    "run": "name an algorithm",
    "run eas": "aes",
    "rnu aes": "run",
    "run aes --mess 3": "--mes",
    "run aes md5": "md5",
    "run aes --mes 17": "1 to 16",
    "run aes --threads 0": "1 to 8",
    "run aes --mes many": "whole number",
    "run aes --key 0011": "16, 24 or 32",
    "run aes --key 00g1": "'g'",
    "run aes --iv 001": "two hex digits",
    "run aes --mode xts": "cbc, ecb, ctr",
    "run aes --bytes -1": "size",
    "run aes --bytes 900G": "RDRAM",
    "run aes --in absent": "cannot read absent",
    "run aes --in /dev/zero --set dram.size_mb=1": "larger than 1,048,576",
    "run p.uc --load scratch:0=/dev/zero": "larger than 16,384",
    "run aes --set sram.clok_mhz=1": "sram.clock_mhz",
    "run aes --machine broken.toml": "broken.toml",
    "run aes --dump sram:0:4": "for a bare program",
    "run md5 --decrypt": "hash",
    "run p": "the file p.uc",
    "run empty.uc": "no instructions",
    "run absent.uc": "cannot read absent.uc",
    "run absent.py": "cannot read absent.py",
    "run p.uc --key 00": "for an algorithm",
    "run p.uc --dump sram:0": "TIER:ADDR:BYTES",
    "run p.uc --dump local16:0:4": "local15",
    "run p.uc --dump scratch:16380:8": "0x3fff",
    "run p.uc --dump sram:0x4000000:4": "0x40000000",
    "run p.uc --load local0:2559=p.uc": "do not fit",
    "run p.uc --load sram:0=absent": "cannot read absent",
    "run p.uc --program 16=p.uc": "0 to 15",
    "run p.uc --program 1=a.uc --program 1=b.uc": "twice",
    "run p.uc --program 1-3=a.uc --program 2=b.uc": "ME 2",
    "run p.uc --program 0=other.uc": "raise --mes",
    "run p.uc --max-cycles 0": "out of range",
    "asm": "FILE",
    "asm p.uc -o p.uc": "p.uc",
    "disasm p.uc": "image",
    "machine ixp2900": "ixp2800",
    "new 1x": "start with a letter",
    "new p": "p.uc exists",
}


@pytest.mark.parametrize("line", BAD)
def test_bad_input(cli, line):
    Path("p.uc").write_text("ctx_arb[kill]")
    Path("empty.uc").touch()
    Path("broken.toml").write_text("[sram")
    ran = cli(line)
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("error: ") and BAD[line] in ran.err and len(ran.err.splitlines()) <= 2
    ran = cli(line, "--json")
    assert (ran.status, ran.json["error"]["kind"]) == (2, "usage")
    assert BAD[line] in ran.json["error"]["message"]
    assert sorted(file.name for file in Path().iterdir()) == ["broken.toml", "empty.uc", "p.uc"]
    assert Path("p.uc").read_text() == "ctx_arb[kill]"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"thread": 2}, "'threads'"), ({"mes": 2.5}, "whole number"), ({"strict": "no"}, "True or False")],
)
def test_bad_keywords(options, message):
    with pytest.raises(UsageError, match=message):
        npemu.run("aes", **options)


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (values.size, "64k", 65536),
        (values.size, "2 MiB", 2 << 20),
        (values.size, "0x1b", 27),
        (values.size, "010", 10),
        (values.integer, "2e6", 2_000_000),
        (values.hexadecimal, "0xAB:cd ef", "abcdef"),
    ],
)
def test_values_as_people_write_them(parse, text, value):
    assert parse(text) == value == parse(value)


def test_the_help_has_every_option_and_the_common_ones_first(cli):
    ran = cli("run --help")
    assert ran.status == 0
    assert all(option.flag in ran.out for option in OPTIONS.values())
    places = [ran.out.index(text) for text in ("Common", "--mes", "--tables", "--html", "Chip", "--spread")]
    assert places == sorted(places)


def test_a_printed_machine_can_be_run(cli):
    Path("fast.toml").write_text(cli("machine --set me.clock_mhz=2800").out)
    assert cli("run md5 --flows 1 --machine fast.toml --json").json["machine"]["me"]["clock_mhz"] == 2800


def test_a_dash_points_to_standard_input(cli):
    ran = cli("run md5 --in -")
    assert ran.status == 2 and "write /dev/stdin" in ran.err
