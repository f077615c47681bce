"""`npemu help` knows everything that the code declares, and messages point to it."""

import json
import re
from pathlib import Path

import pytest

import reference
from npemu.asm.isa import BY_MNEMONIC
from npemu.machine.fields import fields
from npemu.manual import pages, topics
from npemu.manual.pages import Row
from npemu.options import OPTIONS

ROOT = Path(__file__).parents[2]


def without_a_row(names, *on_pages):
    def explains(row):
        return isinstance(row, Row) and row.section.page in on_pages

    assert len(names) > 5
    return {
        name for name in names if not (topics.has_topic(name) and any(map(explains, topics.look_up(name))))
    }


def found_in(folder, glob, pattern):
    return {name for path in (ROOT / folder).rglob(glob) for name in re.findall(pattern, path.read_text())}


@pytest.mark.parametrize("page", reference.PARTS)
def test_the_generated_tables_are_up_to_date(page):
    assert pages.read(page) == reference.current(page), "run .venv/bin/python tools/reference.py"


def test_every_instruction_option_and_machine_field_has_a_topic():
    assert not without_a_row(BY_MNEMONIC, "instructions.md", "extensions.md")
    assert not without_a_row([option.flag for option in OPTIONS.values()], "commands.md")
    assert not without_a_row(set(fields()) - {"name"}, "fields.md")


def test_every_hazard_warning_and_fault_of_the_emulator_has_a_topic():
    calls = found_in("emulator", "*pp", r"\b(?:hazard|warn|fault|fail)\(([^,;]*),")
    kinds = {kind for call in calls for kind in re.findall(r'"([a-z-]+)"', call)}
    assert {"early-overwrite", "lm-offset", "bad-address"} <= kinds
    assert not without_a_row(kinds, "errors.md")
    hazards = {row.cells[0].strip("`") for row in pages.rows("errors.md") if row.columns[0] == "Hazard"}
    assert hazards <= kinds


def test_every_message_of_the_assembler_and_the_compiler_has_a_topic():
    pattern = r'\b(?:SourceError|FatalError|refusal)\(\s*"([a-z-]+)",'
    codes = found_in("tools/npemu/asm", "*.py", pattern) | found_in("tools/npemu/compiler", "*.py", pattern)
    assert not without_a_row(codes, "errors.md")


@pytest.mark.parametrize(
    ("topic", "says"),
    [
        ("arbiter", "which ME of a cluster may send a command"),
        ("GPRs", "general-purpose register"),
        ("hazard", "More: npemu help errors.md"),
        ("defer slot", "runs anyway"),
        ("ALU_SHF", "shifted"),
        ("early_read", "ctx_swap[signal]"),
        ("--mes", "1 to 16"),
        ("sram.clock_mhz", "Default: 200"),
        ("run.steady_mbps", "start"),
        ("timing", "321 cycles"),
        ("machine.md", "Giving only what differs"),
        ("the steady rate", "least-squares"),
        ("", "npemu docs"),
    ],
)
def test_a_topic_is_explained(npemu, topic, says):
    status, text = npemu("help", *topic.split())
    assert status == 0 and says in " ".join(text.split()) and "](" not in text


def test_an_option_is_not_confused_with_a_key_of_its_name(npemu):
    passages = json.loads(npemu("help", "--threads", "--json")[1])["passages"]
    assert [passage["place"] for passage in passages] == ["commands.md: Common"]


@pytest.mark.parametrize(
    ("topic", "advice"), [("arbitor", "arbiter"), ("sram.clok_mhz", "sram.clock_mhz"), ("qqq", "npemu docs")]
)
def test_a_near_miss_gets_suggestions(npemu, topic, advice):
    status, text = npemu("help", topic)
    assert status == 2 and advice in text


@pytest.mark.parametrize(
    ("source", "topic"),
    [
        (".reg x\nimmed[x, 1]\nalu[x, x, +, x]", "bank-conflict"),
        (
            ".reg x $y\n.sig s\nimmed[x, 0]\nsram[read, $y, x, 0, 1], sig_done[s]\nalu[x, --, B, $y]\nhalt",
            "early-read",
        ),
        ("nop", "end-of-code"),
        (".sig s\nctx_arb[s]\nhalt", "deadlock"),
        ("again#: br[again#]", "cycle-limit"),
    ],
)
def test_a_message_points_to_its_topic(npemu, source, topic):
    Path("p.uc").write_text(source)
    assert f"see: npemu help {topic}\n" in npemu("run", "p.uc", "--max-cycles", 1000)[1]
    json.loads(npemu("run", "p.uc", "--max-cycles", 1000, "--json")[1])


@pytest.mark.parametrize(
    ("option", "value", "topic"),
    [("--mode", "xts", "--mode"), ("--set", "sram.channels=99", "sram.channels")],
)
def test_a_bad_value_points_to_its_setting(npemu, option, value, topic):
    assert npemu("run", "aes", option, value)[1].endswith(f"  see: npemu help {topic}\n")
