"""A version for each student, and writing and checking a lab. tools/check-labs tries every lab's versions."""

import json

import pytest
from lab_help import solution, submission, under, write

from npemu.labs.catalog import find_lab, list_labs
from npemu.labs.checking import check_lab
from npemu.labs.grading import find_submissions
from npemu.labs.handing_out import handed_out, starting_files


@pytest.mark.parametrize("plain", list_labs(), ids=lambda lab: lab.name)
def test_every_lab_differs_between_students(plain):
    ada, ben = (handed_out(plain.version(student)) for student in ("ada", "ben"))
    assert ada["handout.md"] != ben["handout.md"]
    assert [name for name, data in ada.items() if not name.endswith(".bin") and b"{{" in data] == []
    assert all(b"npemu-student: ada\n" in ada[name] for name in plain.submitted_files)
    assert not any(b"npemu-student" in data or b"machine.toml" in data for data in handed_out(plain).values())


def test_a_version_follows_from_the_id_alone(lab, tmp_path):
    assert lab("start 1 one --student Ada")[0] == lab("start 1 two --student ADA")[0] == 0
    assert (tmp_path / "one/xorshift.uc").read_text() == (tmp_path / "two/xorshift.uc").read_text()
    values = find_lab(1).version("ada").values  # a started folder depends on these never changing
    assert [values[name] for name in ("adds", "penalty", "steps")] == [1, 12, 107]
    status, said = lab("start 1 three --student a/b")
    assert (status, "cannot be an ID" in said, (tmp_path / "three").exists()) == (2, True, False)


def test_a_friends_work_does_not_pass(lab, tmp_path):
    submission(1, tmp_path / "class/ada", student="ada")
    submission(1, tmp_path / "class/ben", student="ben", files=solution(1, "ada"))
    submission(1, tmp_path / "class/cy", student="ada")
    grades = json.loads(lab("grade 1 class --jobs 1 --json")[1])["grades"]
    assert [(each["student"], each["student_id"], each["points"], each["status"]) for each in grades] == [
        ("ada", "ada", 10, "graded"),
        ("ben", "ben", 0, "graded"),
        ("cy", "cy", 0, "needs attention"),
    ]
    assert "it has the ID 'ada', but was handed in by cy" in grades[2]["reason"]
    assert grades[2]["reason"].endswith("as the version for 'ada' it earns 10")


def test_work_that_has_lost_its_id_is_tried_as_its_owners_too(lab, tmp_path):
    for student in ("ada", "ben"):
        submission(1, tmp_path / "class" / student, student=student)
    lost = {name: text.replace("npemu-student", "") for name, text in solution(1, "cy").items()}
    write(tmp_path / "class/cy", lost)
    grade = json.loads(lab("grade 1 class --jobs 1 --json")[1])["grades"][2]
    assert grade["reason"].endswith("graded as the plain lab; as the version for 'cy' it earns 10")


def test_a_friends_placement_does_not_pass(marked, tmp_path):
    assert "beat_planner" not in marked(4, submission(4, tmp_path / "ada", student="ada"))
    theirs = submission(4, tmp_path / "copied", student="ada", files=solution(4, "ben"))
    assert "the least needed is 4" in marked(4, theirs)["beat_planner"]


def stamped(student):
    return starting_files(find_lab(4).version(student)) | {"answers.txt": "scratch_mbps = 1"}


@pytest.mark.parametrize(
    ("handed_in", "versions", "flagged"),
    [
        (
            {"lovelaceada_1_9_": "Ada Lovelace", "ben_2_9_": "2", "cy-lab4/": "cy"},
            ["2", "cy", "ada lovelace"],
            [],
        ),
        ({"ada_11_9_": "11", "ben_12_9_": "12", "cy_13_9_": "11"}, ["11", "12", "13"], ["cy"]),
        ({"ada/": "ada", "ben/": "ben", "cy/": None}, ["ada", "ben", None], ["cy"]),
        ({"ada/": "u1", "ben/": "u2", "cy/": "u3", "dee/": "u3"}, ["u1", "u2", "u3", "u3"], ["cy", "dee"]),
        ({"Team 2-Ada King Lovelace_3_assignsubmission_file_/": "Ada Lovelace"}, ["ada lovelace"], []),
        ({"ben/": "ada"}, ["ada"], ["ben"]),
        ({"": "ada"}, ["ada"], []),
    ],
)
def test_an_id_is_held_against_its_owner(handed_in, versions, flagged, tmp_path):
    for prefix, student in handed_in.items():
        write(tmp_path, under(prefix, stamped(student and student.lower())))
    submissions, _ = find_submissions(find_lab(4), tmp_path)
    assert [each.version for each in submissions] == versions
    assert [each.owner.name for each in submissions if each.concerns] == flagged


def test_a_new_lab_is_sound_and_replaces_nothing(lab):
    assert lab("new mine")[0] == 0
    status, said = lab("check mine --json")
    marks = [(each["starter"], each["solution"], each["copied"]) for each in json.loads(said)["versions"]]
    assert (status, marks) == (0, [(0, 4, None), (0, 4, None), (0, 4, 0), (0, 4, 0)])
    assert "already has" in lab("new mine")[1]
    assert lab("start mine ada")[0] == 0
    assert lab("check mine --solution ada")[0] == 1


@pytest.mark.parametrize(
    ("file", "old", "new", "status", "complaint"),
    [
        (
            "starter/shift.uc",
            "alu[$out, --, B, $in]",
            "alu_shf[$out, --, B, $in, <<1]",
            1,
            "starter passes quick (the",
        ),
        ("solution/shift.uc.jinja", "{{ shift }}", "1", 1, "the solution fails quick"),
        ("solution/answers.txt.jinja", "+ 30", "+ 40", 1, "fails read_cycles: 110 is not within 1"),
        ("handout.md.jinja", "`read_cycles`", "that", 1, "the handout does not ask for read_cycles"),
        (
            "lab.toml.jinja",
            "[runs.mine]",
            '[runs.spare]\ntarget = "starter/shift.uc"\n[runs.mine]',
            1,
            "run spare",
        ),
        ("lab.toml.jinja", 'source = "', 'target = "absent.py"\nsource = "', 2, "runs.mine: cannot read"),
        (
            "lab.toml.jinja",
            '"shifted"',
            '"shiftd"',
            2,
            "model.py has no function shiftd; did you mean shifted",
        ),
        ("lab.toml.jinja", "mine.cycles", "mine.cyles", 2, "the result has no mine.cyles"),
        ("handout.md.jinja", "{{ budget }}", "{{ budgte }}", 2, "handout.md.jinja: 'budgte' is undefined"),
        ("handout.md.jinja", "{{ shift }}", "{{ shift", 2, "handout.md.jinja:10:"),
        ("versions.toml", "2 * latency", "2 * latnecy", 2, "versions.toml: budget: 'latnecy' is undefined"),
        ("versions.toml", "to = 30", "to = 0", 2, "versions.toml: shift: from is greater than to"),
    ],
)
def test_check_finds_what_is_unsound(lab, tmp_path, file, old, new, status, complaint):
    lab("new mine")
    text = (tmp_path / "mine" / file).read_text()
    assert old in text
    (tmp_path / "mine" / file).write_text(text.replace(old, new))
    found, said = lab("check mine --versions 1")
    assert (found, complaint in " ".join(said.split())) == (status, True), said


def test_a_lab_with_no_solution_is_not_said_to_be_passable():
    check = check_lab(1, versions=0)
    assert (check.sound, check.versions[0].solution) == (True, None)
