"""Submissions as they really arrive: untidy, broken, or reaching for what is not theirs."""

import os

import pytest
from lab_help import solution, submission, write

import npemu
from npemu.asm import confined
from npemu.errors import AssemblyError, UsageError
from npemu.labs.answers import as_number, as_options, is_unit, parse_answers
from npemu.labs.catalog import find_lab
from npemu.labs.figures import unit_of
from npemu.labs.grading import find_submissions

XORSHIFT, SPECK, CHIP = solution(1)["xorshift.uc"], solution(5)["speck.uc"], solution(8)["chip.toml"]


@pytest.mark.parametrize(("lab", "name"), [(1, "xorshift.uc"), (5, "speck.uc")])
def test_includes_stay_inside_the_submission(lab, name, marked, tmp_path):
    folder = submission(lab, tmp_path / "ada", files={"mine.uc": solution(lab)[name]})
    (tmp_path / "theirs.uc").write_text(solution(lab)[name])
    (folder / "link.uc").symlink_to(tmp_path / "theirs.uc")
    (folder / "up").symlink_to(tmp_path)
    for path in ("../theirs.uc", tmp_path / "theirs.uc", "link.uc", "up/theirs.uc"):
        (folder / name).write_text(f'#include "{path}"\n')
        assert f"{name}:1:" in next(iter(marked(lab, folder).values()))
    (folder / name).write_text('#include "mine.uc"\n')
    assert marked(lab, folder) == {}


@pytest.mark.parametrize(
    "text",
    [
        '#include "{outside}"',
        '#include "../theirs.h"',
        '#include "link.h"',
        "#include <../../../../../../../../../..{outside}>",
        'const char bytes[] = {{\n#embed "{outside}"\n}};',
        '#if !__has_include("{outside}")\n#error absent\n#endif',
        '#line 1 "{outside}"\nan error, to quote that line',
        'void f(void) {{ __asm__(".incbin \\"{outside}\\""); }}\n#define RUN f()',
        'void f(void) {{ __asm__("#include \\"{outside}\\""); }}\n#define RUN f()',
    ],
)
def test_confined_c_reads_nothing_outside(text, tmp_path):
    (outside := tmp_path / "theirs.h").write_text("enum { hidden = 7 };\n")
    main = "\n#ifndef RUN\n#define RUN\n#endif\nint main(void) { RUN; return 0; }"
    folder = write(tmp_path / "ada", {"main.c": text.format(outside=outside) + main})
    (folder / "link.h").symlink_to(outside)
    with confined([folder]), pytest.raises(AssemblyError) as raised:
        npemu.run(folder / "main.c")
    assert "hidden" not in str(raised.value)


def test_c_may_include_the_students_own_files_and_npemus(tmp_path):
    header = 'const uint8_t bytes[] = {\n#embed "seven"\n};'
    source = '#include <stdint.h>\n#include "parts/all.h"\nint main(void) { return bytes[0]; }'
    write(tmp_path, {"magma.c": source, "parts/all.h": header, "parts/seven": b"\7", "notes.md": ""})
    (each,), _ = find_submissions(find_lab(9), tmp_path)
    assert list(each.files) == ["magma.c", "parts/all.h", "parts/seven"]
    with confined([tmp_path]):
        assert npemu.run(tmp_path / "magma.c").returns[0].value == 7


def test_a_machines_base_stays_inside_the_submission(marked, tmp_path):
    folder = submission(8, tmp_path / "ada")
    (tmp_path / "theirs.toml").write_bytes(CHIP.encode())
    (folder / "link.toml").symlink_to(tmp_path / "theirs.toml")
    (folder / "relay.toml").write_text('base = "../theirs.toml"')
    for base in ("../theirs.toml", tmp_path / "theirs.toml", "link.toml", "relay.toml", "../absent.toml"):
        (folder / "chip.toml").write_text(f'base = "{base}"')
        assert "base must be a preset, or a file in" in marked(8, folder)["good_chip"]
    (folder / "mine.toml").write_text("[dram]\nbanks = 32")
    (folder / "chip.toml").write_text('base = "mine.toml"')
    assert "dram.banks = 32 is not for sale" in marked(8, folder)["good_chip"]


@pytest.mark.parametrize(("name", "task"), [("xorshift.uc", "xorshift"), ("answers.txt", "trip_cycles")])
def test_a_graded_file_must_be_the_submissions_own(name, task, marked, tmp_path):
    folder = submission(1, tmp_path / "ada")
    (folder / name).rename(tmp_path / name)
    assert marked(1, folder)[task] == f"{name} is missing"
    (folder / name).symlink_to(tmp_path / name)
    assert "a link to something outside" in marked(1, folder)[task]
    (folder / name).unlink()
    os.mkfifo(folder / name)
    assert "not an ordinary file" in marked(1, folder)[task]


def test_files_count_however_they_were_saved(marked, tmp_path):
    folder = submission(1, tmp_path / "ada")
    (folder / "xorshift.uc").unlink()
    (folder / "XorShift.UC").write_bytes(XORSHIFT.replace("\n", "\r\n").encode("utf-16"))
    (folder / "answers.txt").write_bytes(
        '\ufeffTrip_Cycles:\t"6 cycles"\r\n???\r\ntrip_aborted=3.0 # sure'.encode()
    )
    assert marked(1, folder) == {}


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,234", 1234), ("2,5", 2.5), ("0,125", 0.125), ("3.05x", 3.05), ("~130 cycles", 130), ("1e3", 1000)]
    + [(text, None) for text in ("5 or 6", "100-200", "nan", "inf", "six", ".", "1.2.3")],
)
def test_an_answer_is_one_number(text, number):
    assert (as_number(text) or [None])[0] == number


@pytest.mark.parametrize(
    ("figure", "question", "right", "wrong"),
    [
        (
            "a.memories.sram.read_latency.mean",
            "With K in SRAM at 400 MHz?",
            "cycles|Clocks",
            "ns|k|K|MHz|x|%",
        ),
        ("(a.cycles - b.cycles) / 90", "A trip?", "cycles per trip|cycles/trip", "kcycles|thousand|us"),
        ("a.time_ns", "How long?", "ns", "cycles|ms|s"),
        ("a.latency_ns.p99 / 1000", "Within 52 us. How long?", "us|\u00b5s|\u03bcs|microseconds", "ns|ms"),
        ("a.throughput_mbps", "How fast?", "Mbit/s|Mb/s|mbps", "MB/s|Gbit/s|M"),
        ("a.cycles / b.cycles", "The gain?", "x|times as fast", "%|cycles"),
        ("8 * a.memories.sram.reads / a.bytes", "How many reads?", "reads", "bytes|k"),
        ("100 * a.memories.sram.utilization", "What percentage?", "%", "ns"),
    ],
)
def test_a_unit_after_an_answer_must_be_the_questions(figure, question, right, wrong):
    def accepted(unit):
        return is_unit(as_number(f"100 {unit}")[1], unit_of(figure), question)

    units = ["", *right.split("|")]
    assert [unit for unit in units + wrong.split("|") if accepted(unit)] == units


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("6 ns", "'6 ns' was read as 6 with the unit 'ns'"),
        ("6k", "'6k' was read as 6 with the unit 'k'"),
        ("6,000", "6,000, read as 6000, is not"),
    ],
)
def test_a_wrong_answer_says_how_it_was_read(answer, said, marked, tmp_path):
    folder = submission(1, tmp_path, files={"answers.txt": f"trip_cycles = {answer}"})
    assert said in marked(1, folder)["trip_cycles"]


@pytest.mark.parametrize("text", ["\u2013tables sram", "\u2014tables sram", "--opt all\u2013unroll"])
def test_an_autocorrected_dash_is_named(text):
    with pytest.raises(UsageError, match="read with a typographic dash.*--tables"):
        as_options("best", text, ["tables", "opt"])


def test_a_blank_line_of_the_form_does_not_erase_an_answer():
    assert parse_answers("a = 1\na =\nb = 2\nb = 3\n# c = 4") == {"a": "1", "b": "3"}


def test_a_class_is_a_folder_of_folders_or_files(marked, tmp_path):
    submission(5, tmp_path / "ada")
    submission(5, tmp_path / "ben" / "lab5")
    (tmp_path / "cy").mkdir()
    (tmp_path / "dee.uc").write_bytes(SPECK.encode())
    (tmp_path / "eve.uc").write_text('#include "dee.uc"')
    (tmp_path / "fay.zip").write_bytes(b"PK")
    (tmp_path / "gus").symlink_to(tmp_path / "ada")
    (tmp_path / ".git").mkdir()
    (tmp_path / "marks.csv").touch()
    found = {os.path.basename(each.name): each for each in find_submissions(find_lab(5), [tmp_path])[0]}
    assert list(found) == ["ada", "ben", "cy", "dee.uc", "eve.uc", "fay.zip", "gus"]
    assert found["ben"].files["lab5/speck.uc"] == SPECK.encode()
    assert "it is a link" in found["gus"].concerns[0]
    assert marked(5, tmp_path / "dee.uc") == {"key_reads": "answers.txt is missing"}
    assert "dee.uc" in marked(5, tmp_path / "eve.uc")["encrypt"]
    assert marked(5, tmp_path / "ada" / "speck.uc") == {}
