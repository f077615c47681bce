"""`npemu lab`, from the command line."""

import csv
import json
import math
import subprocess

import pytest
from lab_help import ROOT, failures, submission, write

import npemu
from npemu.files import read_text
from npemu.labs import figures, grading
from npemu.labs.answers import parse_answers
from npemu.labs.cases import SAMPLE, draw_cases
from npemu.labs.catalog import find_lab
from npemu.labs.schema import Run
from npemu.labs.specimen import specimen_of


def test_list_names_the_labs(lab):
    assert "5  small-cipher" in lab("list")[1]
    assert json.loads(lab("list --json")[1])["labs"][7]["name"] == "architect"


def test_start_takes_a_name_or_a_number_and_never_overwrites(lab, tmp_path):
    assert lab("start 1 course/one")[0] == lab("start First-Program two")[0] == 0
    names = sorted(path.name for path in (tmp_path / "two").iterdir())
    assert names == sorted(path.name for path in (tmp_path / "course" / "one").iterdir())
    assert {"lab.toml", "model.py"}.isdisjoint(names)
    (tmp_path / "three").mkdir()
    (tmp_path / "three" / "xorshift.uc").write_text("my work")
    status, said = lab("start 1 three")
    assert (status, "already has xorshift.uc" in said) == (2, True)
    assert [path.read_text() for path in (tmp_path / "three").iterdir()] == ["my work"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("start 99 here", "`npemu lab list` shows the labs"),
        ("start botleneck here", "did you mean bottleneck?"),
        ("grade . 1", "the lab's name comes first"),
        ("grade 1 absent", "there is no file or folder 'absent'"),
        ("grade 1 . --seed x", "--seed: expected a whole number"),
        ("grade 1 . --fail-under nan", "--fail-under: give a number"),
        ("grade 1 . --gradescope absent/results.json", "there is no folder"),
        ("check 1 --solution absent", "there is no folder absent"),
        ("grade 1 . --jobs 0", "--jobs"),
        ("grade 1 . --results marks.xlsx", ".csv or .jsonl"),
        ("grade 1 . --results absent/marks.csv", "there is no folder"),
    ],
)
def test_bad_usage_is_refused(lab, line, complaint, tmp_path):
    status, said = lab(line)
    assert (status, complaint in said) == (2, True), said
    assert list(tmp_path.iterdir()) == []


BROKEN = {
    "loops": ("again#: br[again#]", "the lab allows no more cycles"),
    "deadlocks": (".sig never\nctx_arb[never]", "deadlock"),
    "typo": ("alu[x, --, B]\n", "xorshift.uc:1:"),
    "empty": ("", "no instructions"),
    "huge": ("nop\n" * 100_000, "larger than the limit"),
    "recursive": ("#macro m()\nm()\n#endm\nm()", "error"),
    "binary": ("\0\1\2\0\0\0\0\3\4", "not a text file"),
}


def test_every_submission_of_a_class_gets_its_own_row(lab, tmp_path):
    for name, (source, _) in BROKEN.items():
        submission(1, tmp_path / name, files={"xorshift.uc": source})
    odd = ["=1+1", "007", 'a,"b"', "\x1b[2J"]
    for name in odd:
        submission(1, tmp_path / name)
    status, said = lab("grade 1 . --seed 7 --results marks.csv")
    assert (status, "\x1b" in said) == (0, False)
    with open("marks.csv", newline="") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    for name, (_, complaint) in BROKEN.items():
        row = rows.pop(name)
        assert (row["points"], row["points.majority"], row["points.xorshift"]) == ("4", "2", "0")
        assert complaint in row["feedback"]
        assert str(tmp_path) not in row["feedback"]
    assert sorted(rows) == ["'007", "'=1+1", "\\x1b[2J", 'a,"b"']
    stamps = {
        (row["points"], row["out_of"], row["lab"], row["seed"], row["version"]) for row in rows.values()
    }
    assert stamps == {("10", "10", "first-program", "7", npemu.__version__)}


def test_no_python_of_a_submission_runs_even_from_inside_it(tmp_path):
    tell = f"open({str(tmp_path / 'ran')!r}, 'w')"
    modules = ["speck", "model", "npemu", "sitecustomize", "pickle", "struct", "json"]
    folder = submission(5, tmp_path / "ada", files={f"{name}.py": tell for name in modules})
    command = [ROOT / "npemu", "lab", "grade", "5", ".", "--results", "../marks.jsonl"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    assert "This folder: 10 of 10 points" in said
    assert json.loads((tmp_path / "marks.jsonl").read_text())["points"] == 10
    assert not (tmp_path / "ran").exists()


def test_a_submission_that_takes_too_long_gets_its_row(tmp_path, monkeypatch):
    monkeypatch.setattr(grading, "MOST_CPU_SECONDS", 0.001)
    (grade,) = npemu.grade_lab(1, submission(1, tmp_path / "ada"))
    assert "not graded: it took over" in failures(grade.marks)["defer"]


def test_inputs_depend_on_the_seed_alone():
    def drawn(seed):
        return [case.loads["words"].data for case in draw_cases(find_lab(1), "xorshift", seed)]

    assert drawn(1) == drawn(1)
    assert len({*drawn(SAMPLE), *drawn(0), *drawn(1)}) == 7


DOUBLE = {
    "lab.toml": """\
format = 1
title = "Double a word"

[inputs]
word = "scratch:0:4"

[runs.starter]
target = "starter/double.uc"

[runs.mine]
source = "double.uc"
options = { max_cycles = 10_000 }
inputs = ["word"]
output = "scratch:64:4"
model = "doubled"
trials = 3

[tasks.quick]
title = "double.uc is right, in 150 cycles"
points = 3
limits = [{ what = "cycles", figure = "mine.cycles", most = 150 }]

[tasks.latency]
title = "How many cycles does the read take?"
answer = "starter.memories.scratch.read_latency.mean"
within = 2
""",
    "model.py": """\
def doubled(word):
    return (2 * int.from_bytes(word) % 2**32).to_bytes(4)
""",
    "starter/double.uc": """\
.reg base $in $out
.sig done
    immed[base, 0]
    scratch[read, $in, base, 0, 1], ctx_swap[done]
    alu[$out, --, B, $in]       // TO DO: double it
    scratch[write, $out, base, 64, 1], ctx_swap[done]
    ctx_arb[kill]
""",
    "handout.md": "# Double",
    "solution/double.uc": "secret",
}


@pytest.fixture
def own_lab(tmp_path):
    """A lab in the first format, with no versions."""
    return write(tmp_path / "double", DOUBLE)


def test_an_instructors_folder_stands_for_a_name(lab, own_lab, tmp_path):
    assert lab("start double ada")[0] == lab("start ./double ben")[0] == 0
    handed_out = sorted(path.name for path in (tmp_path / "ada").iterdir())
    assert handed_out == ["answers.txt", "double.uc", "expected.txt", "handout.md", "word.bin"]
    source = tmp_path / "ada" / "double.uc"
    source.write_text(source.read_text().replace("alu[$out, --, B, $in]", "alu_shf[$out, --, B, $in, <<1]"))
    (tmp_path / "ada" / "answers.txt").write_text("latency = 100")
    grades = json.loads(lab("grade double ada ben --jobs 1 --json")[1])["grades"]
    assert [(grade["lab"], grade["points"], grade["out_of"]) for grade in grades] == [
        ("double", n, 4) for n in (4, 0)
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("lab.toml", "format = 1", "format = 2", "this one is of format 2"),
        ("lab.toml", "trials", "trails", "runs.mine.trails: there is no such key"),
        ("lab.toml", "mine.cycles", "main.cycles", "tasks.quick: there is no run named 'main'"),
        ("lab.toml", "mine.cycles", "open('x')", "a figure has only numbers"),
        ("lab.toml", "read_latency.mean", "read_latency.maen", "the result has no"),
        (
            "lab.toml",
            "mine.cycles",
            "mine.cyles",
            "tasks.quick.limits.0.figure: the result has no mine.cyles",
        ),
        ("lab.toml", "mine.cycles", "mine.memories.scrach.reads", "did you mean scratch?"),
        ("lab.toml", "mine.cycles", "mine.mes[1].idle", "the result has no mine.mes[1]"),
        ("lab.toml", "mine.cycles", "mine.dumps[0].adress", "did you mean address?"),
        ("lab.toml", "mine.cycles", "mine.bottleneck.kind", "is not a number"),
        ("lab.toml", "mine.cycles", "starter.cycles / 0", "divides by zero"),
        ("lab.toml", "starter.memories", "mine.memory", "tasks.latency.answer: the result has no"),
        *(
            pytest.param("lab.toml", "mine.cycles", figure, "too long", id=f"{len(figure)} long")
            for figure in ("mine.cycles" + "+1" * 600, "mine" + ".a" * 10**5, "-" * 900 + "mine.cycles")
        ),
        ("lab.toml", "trials = 3", "trials = \u201c3\u201d", "has the character U+201C"),
        ("lab.toml", "trials = 3", 'choose = ["out"]', "out cannot be left to the student"),
        ("lab.toml", 'source = "double.uc"', 'source = "double.py"', "cannot be Python"),
        ("lab.toml", "scratch:64:4", "scratch:64:8", "gives 4 bytes, not 8"),
        ("lab.toml", "scratch:0:4", "scratch:1M:4", "inputs.word: scratch:1M:4"),
        ("model.py", "to_bytes", "to_bits", "model.py:2: AttributeError"),
        ("model.py", "to_bytes", "to_bytes)", "model.py failed: SyntaxError"),
        ("starter/double.uc", "ctx_arb", "ctx_arp", "runs.starter"),
    ],
)
def test_a_mistake_in_a_lab_is_the_instructors_and_no_students(lab, own_lab, file, old, new, complaint):
    text = (own_lab / file).read_text()
    assert old in text
    (own_lab / file).write_text(text.replace(old, new))
    (own_lab / "nothing").mkdir()
    status, said = lab("grade double double/nothing")
    assert (status, complaint in said) == (2, True), said


def test_every_key_of_a_real_result_may_be_in_a_students_figure(own_lab):
    def paths(value, path):
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from paths(value[key], f"{path}[{key!r}]")
        elif isinstance(value, int | float):
            yield path

    results = [
        npemu.run("rc5", parallel="pipeline", mode="ctr", mes=4, bytes=64),
        npemu.run("aes", parallel="fork-join", mes=2, bytes=16),
        npemu.run(own_lab / "starter/double.uc", dump=["sram:0:4"]),
    ]
    specimen = {"mine": specimen_of(Run(target="rc5", choose=["mes"]))}
    for path in {path for result in results for path in paths(result.to_dict(), "mine")}:
        assert math.isnan(figures.number(path, specimen)), path
    assert figures.number("+".join(["mine.mes[0].idle"] * 400), {"mine": {"mes": [{"idle": 2}]}}) == 800


def test_a_labs_text_stays_inside_its_comment_or_heading(lab, own_lab, tmp_path):
    text = (own_lab / "lab.toml").read_text()
    for title in ("Double a word", "the read take?"):
        text = text.replace(title, title + r"\nlatency = 1\rlatency = 2\u2028latency = 3\u0000")
    (own_lab / "lab.toml").write_text(text)
    (own_lab / "handout.md").write_text("**W1.** Why?")
    assert lab("start double ada")[0] == 0
    assert parse_answers(read_text("ada/answers.txt")) == {}
    assert read_text("ada/written.md").splitlines()[1:3] == ["", "Answer under each question."]


def test_a_gradebook_is_moved_aside_unless_a_regrade_loses_nothing(lab, own_lab, tmp_path):
    def moved(names):
        return json.loads(lab(f"grade double {names} --jobs 1 --results marks.csv --json")[1])["moved_aside"]

    marks = tmp_path / "marks.csv"
    marks.write_text("name,exam\nada,71\n")
    marks.chmod(0o600)
    lab("start double ada"), lab("start double ben")
    assert "is now marks.1.csv" in lab("grade double ben --results marks.csv")[1]
    kept = tmp_path / "marks.1.csv"
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("name,exam\nada,71\n", 0o600)
    assert moved("ada ben") == []
    (tmp_path / "ada" / "answers.txt").write_text("latency = 100")
    assert moved("ada ben") == ["marks.2.csv"]


@pytest.mark.parametrize(
    "file", ["double/model.py", "double/starter/double.uc", "ada/answers.txt", "ada/more.uc"]
)
def test_grades_are_never_written_over_what_is_read(lab, own_lab, tmp_path, file):
    lab("start double ada")
    (tmp_path / "ada/double.uc").write_text('#include "more.uc"')
    (tmp_path / "ada/more.uc").write_text("ctx_arb[kill]")
    (tmp_path / "marks.csv").symlink_to(file)
    status, said = lab("grade double ada --results marks.csv")
    assert (status, "this command reads it" in said) == (2, True), said
