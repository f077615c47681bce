"""Each lab can be passed, and only by doing it."""

import re
import runpy

import pytest
from lab_help import SOLUTIONS, failures, solution, submission

import npemu
from npemu.labs.catalog import find_lab, list_labs
from npemu.labs.checking import solved
from npemu.labs.handing_out import starting_files
from npemu.native import microcode_path

NUMBERS = range(1, 11)


def test_there_are_ten_labs_of_ten_points():
    assert [(lab.number, lab.points) for lab in list_labs()] == [(number, 10) for number in NUMBERS]


@pytest.mark.parametrize("lab", NUMBERS)
def test_the_solution_gets_full_marks_and_the_starter_none(lab, marker, marked, tmp_path):
    files = starting_files(find_lab(lab)) | {name: text.encode() for name, text in solution(lab).items()}
    assert failures(solved(marker(lab, None), files)[1]) == {}
    untouched = marked(lab, submission(lab, tmp_path / "untouched", solved=False))
    assert list(untouched) == list(find_lab(lab).definition.tasks)
    assert all(untouched.values())


def parrot(tier, address, words):
    """A program that only writes these words."""
    lines = [".reg at $word", ".sig done"]
    for index, word in enumerate(words):
        lines += [f"immed[at, {word & 0xFFFF}]", f"immed_w1[at, {word >> 16}]", "alu[$word, --, B, at]"]
        if tier == "scratch":
            lines += [f"immed[at, {address + 4 * index}]", "scratch[write, $word, at, 0, 1], ctx_swap[done]"]
    if tier != "scratch":
        lines = [f".local_mem skipped LM {address}", f".local_mem results LM {4 * len(words)}"]
        lines += [f".init results+{4 * index} {word}" for index, word in enumerate(words)]
    return "\n".join([*lines, "ctx_arb[kill]", ""])


@pytest.mark.parametrize(("lab", "tasks"), [(1, 3), (2, 2), (3, 3)])
def test_hard_coding_the_samples_answer_fails(lab, tasks, marked, tmp_path):
    folder = submission(lab, tmp_path / "parrot")
    samples = re.findall(r"(\S+) leaves in (\S+)\n((?: .*\n)+)", (folder / "expected.txt").read_text())
    for source, output, digits in samples:
        tier, address, _ = output.split(":")
        (folder / source).write_text(parrot(tier, int(address), [int(word, 16) for word in digits.split()]))
        assert npemu.run(folder / source, dump=[output]).dumps[0].hex == "".join(digits.split())
    failed = marked(lab, folder)
    assert len(failed) == tasks
    assert all("is wrong" in message for message in failed.values())


def test_hard_coding_the_published_vector_fails(marked, tmp_path):
    body = "load_constant(block[0], 0x9f7952ec)\nload_constant(block[1], 0x4175946c)\n#endm\n"
    source = f"#macro encrypt_block(block)\n{body}#macro decrypt_block(block)\n{body}"
    failed = marked(5, submission(5, tmp_path / "parrot", files={"speck.uc": source}))
    assert len(failed) == 5
    assert "output is wrong" in failed["encrypt"]


def test_the_reference_of_speck_gives_the_published_vector(tmp_path):
    speck = runpy.run_path(str(submission(5, tmp_path) / "speck.py"))
    key, plain, cipher = map(
        bytes.fromhex, ["131211100b0a090803020100", "74614620736e6165", "9f7952ec4175946c"]
    )
    assert speck["encrypt"](key, plain, 26) == cipher
    assert speck["decrypt"](key, cipher, 26) == plain


@pytest.mark.parametrize(
    ("lab", "file", "old", "new", "failed"),
    [
        (1, "xorshift.uc", "step#:", "step#: nop", {"defer": "1,049, but the most allowed is 1,000"}),
        (1, "answers.txt", "= 6", "= 3", {"trip_cycles": "3 is not what the emulator measures"}),
        (2, "chase.uc", "    nop\n", "", {"chase": "early-pointer", "chase_cycles": "early-pointer"}),
        (4, "answers.txt", "T4=sram+K=dram", "auto", {"beat_planner": "the least needed is 1.05"}),
        (4, "answers.txt", "T4=sram+K=dram", "K=dram+Best", {"beat_planner": "name the tiers yourself"}),
        (5, "speck.uc", "< 8 ? LEFT : 8", "< 2 ? LEFT : 2", {"far_keys": "most", "key_reads": "within"}),
        (6, "answers.txt", "banks=8", "banks=8 --set dram.channels=4", {"proof": "fields changed: 2"}),
        (6, "answers.txt", "--burst 32", "--set dram.banks=8", {"cure": "may have only --opt"}),
        (6, "answers.txt", "--burst 32", "--threads 1", {"cure": "the least needed is 1.4"}),
        (7, "answers.txt", "--chains 12", "--chains 16", {"few_chains": "chains: 16"}),
        (8, "chip.toml", "clock_mhz = 1750", "clock_mhz = 1400", {"great_chip": "the least needed is 1.75"}),
    ],
)
def test_one_slip_costs_only_its_own_tasks(lab, file, old, new, failed, marked, tmp_path):
    text = solution(lab)[file]
    assert old in text
    found = marked(lab, submission(lab, tmp_path / "slip", files={file: text.replace(old, new, 1)}))
    assert found.keys() == failed.keys()
    assert all(failed[task] in found[task] for task in failed), found


@pytest.mark.parametrize(
    ("chip", "complaint"),
    [
        ("[me]\nlocal_memory_words = 1280\n[dram]\nbanks = 8", "the changes cost 110, and the budget is 100"),
        ("[dram]\nbanks = 16", "dram.banks = 16 is not for sale; the offers are 8"),
        ("[dram]\nbank_recovery = 0", "dram.bank_recovery is not for sale"),
    ],
)
def test_a_chip_must_be_paid_for(chip, complaint, marked, tmp_path):
    failed = marked(8, submission(8, tmp_path / "chip", files={"chip.toml": chip}))
    assert list(failed) == ["every_cipher", "good_chip", "great_chip"]
    assert complaint in failed["good_chip"]


@pytest.mark.parametrize(("mes", "complaint"), [(6, "99% within, in us"), (8, "spare workers")])
def test_a_gateway_must_be_neither_too_small_nor_too_large(mes, complaint, marked, tmp_path):
    failed = marked(
        10, submission(10, tmp_path, files={"answers.txt": f"design = --mes {mes}\ndesign_us = 30"})
    )
    assert complaint in failed["design_us"]


def test_the_handout_of_the_architect_has_the_graders_prices():
    lab = find_lab(8)
    rows = re.findall(r"(?m)^\| `(\S+)` \| \d+ \| (.*?) \|", lab.text("handout.md"))
    printed = {
        key: {value: int(price) for value, price in re.findall(r"(\d+) \((\d+)\)", row)} for key, row in rows
    }
    assert printed == lab.definition.price_list.prices


@pytest.mark.parametrize("lab", NUMBERS)
def test_the_handout_asks_every_question_on_the_form(lab, tmp_path):
    folder = submission(lab, tmp_path / "lab", solved=False)
    handout = (folder / "handout.md").read_text()
    names = re.findall(r"(?m)^(\w+) =$", (folder / "answers.txt").read_text())
    assert names
    assert [name for name in names if not re.search(rf"`{name}\b", handout)] == []
    assert (folder / "written.md").read_text().count("**W") == handout.count("**W") > 1


def test_no_solution_is_installed():
    installed = {path.read_bytes() for path in microcode_path().rglob("*") if path.is_file()}
    solutions = [path for path in SOLUTIONS.rglob("*") if path.is_file()]
    assert solutions
    assert [path for path in solutions if path.read_bytes() in installed] == []
    assert list(microcode_path().rglob("answers*")) == []
