"""A class as it arrives: who handed in what, and what must be said about it."""

import csv
import gzip
import json
import os
import stat
import zipfile

import pytest
from lab_help import solution, submission, tarred, under, write, zipped

from npemu.labs.catalog import find_lab
from npemu.labs.grading import find_submissions
from npemu.labs.handing_out import starting_files
from npemu.labs.similarity import alike, windows_of

LAB = find_lab(1)
WORK, STARTER = solution(1), starting_files(LAB)
OLDER = WORK["xorshift.uc"].replace(">>17", ">>16")
LITTER = {"__MACOSX/._xorshift.uc": b"\0\5\26", ".DS_Store": b"\0", "Thumbs.db": b"\0", "xorshift.uc~": OLDER}
METADATA = """---
submission_11:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2026-03-01 10:00:00.000000000 Z
  :score: 0.0
submission_12:
  :submitters:
  - :name: Ben Bitdiddle
    :sid:
    :email: ben@example.edu
"""


def found(*paths, lab=LAB):
    submissions, notes = find_submissions(lab, paths)
    return {each.owner.name: each for each in submissions}, notes


def graded(each):
    return {name: each.files[path].decode() for name, path in each.paths.items()}


def canvas(prefix, files):
    return {f"{prefix}_{5000 + n}_{name}": data for n, (name, data) in enumerate(files.items())}


EXPORTS = {
    "canvas": (
        canvas("lovelaceada_1001", WORK)
        | canvas("bitdiddleben_LATE_1002", {"xorshift.uc": OLDER, "lab1-1.zip": zipped(WORK | LITTER)}),
        ["bitdiddleben", "lovelaceada"],
    ),
    "moodle": (
        under("Ada Lovelace_31_assignsubmission_file_/", WORK)
        | {"Ada Lovelace_31_assignsubmission_onlinetext_/onlinetext.html": "<p>Hello</p>"}
        | {"Zo\u00eb M\u00fcller_32_assignsubmission_file/lab1.tar.gz": tarred(under("./lab1/", WORK))},
        ["Ada Lovelace", "Zo\u00eb M\u00fcller"],
    ),
    "moodle without folders": (
        under("Ada L_31_assignsubmission_file_", WORK) | under("Ben B_32_assignsubmission_file_", WORK),
        ["Ada L", "Ben B"],
    ),
    "gradescope": (
        under(
            "assignment_9_export/",
            {"submission_metadata.yml": METADATA}
            | under("submission_11/", WORK)
            | under("submission_12/a/b/c/d/", WORK),
        ),
        ["Ada Lovelace", "Ben Bitdiddle"],
    ),
    "by hand": (
        {"answers.txt": "a stray", "ada.zip": zipped({"inner.zip": zipped(WORK)})}
        | {"ben/part1/majority.uc.txt": WORK["majority.uc"], "ben/part2/xorshift (2).uc": WORK["xorshift.uc"]}
        | {"ben/Answers.txt.txt": WORK["answers.txt"], "ben/part2/xorshift.uc": STARTER["xorshift.uc"]}
        | under("cy_", WORK),
        ["ada", "ben", "cy"],
    ),
}


@pytest.mark.parametrize("form", ["folder", "zip", "tar.xz", "zip in a folder"])
@pytest.mark.parametrize("site", EXPORTS)
def test_each_students_work_is_found(site, form, tmp_path):
    files, students = EXPORTS[site]
    files = files | {"__MACOSX/x/._answers.txt": b"\0"}
    packed = {"class.tar.xz": tarred(files, "xz")} if form == "tar.xz" else {"class.zip": zipped(files)}
    write(tmp_path, files if form == "folder" else packed)
    rows, _ = found(tmp_path if "folder" in form else tmp_path / next(iter(packed)))
    assert list(rows) == students
    assert [(graded(each), each.concerns) for each in rows.values()] == [(WORK, [])] * len(students)


def test_a_folder_with_its_own_work_is_a_class_only_if_it_holds_two_others(tmp_path):
    write(tmp_path, STARTER | WORK | under("backup/", STARTER) | {"data.zip": zipped({"a.bin": "1"})})
    rows, notes = found(tmp_path)
    assert ([graded(each) for each in rows.values()], notes) == ([WORK], [])
    write(tmp_path, under("ben/", WORK))
    rows, notes = found(tmp_path)
    assert {"backup", "ben"} <= rows.keys()
    assert "so it was graded as a class, without its own answers.txt" in notes[0]
    assert len(found(tmp_path / "answers.txt")[0]) == 1


def test_work_that_is_split_over_folders_is_one_submission(tmp_path):
    write(tmp_path, {f"part{n}/{name}": text for n, (name, text) in enumerate(WORK.items())})
    ((each),) = found(tmp_path)[0].values()
    assert (graded(each), each.notes) == (
        WORK,
        ["part0, part1 and part2 were taken as parts of one submission"],
    )


def test_paths_named_together_are_named_for_their_students(tmp_path):
    write(
        tmp_path,
        under("ada/lab1/", WORK) | {"ada/report/page.html": ""} | {"ben.zip": zipped(under("lab1/", WORK))},
    )
    assert list(found(tmp_path / "ada", tmp_path / "ben.zip")[0]) == ["ada", "ben"]
    export = write(tmp_path / "export", canvas("cy_1", WORK) | canvas("dee_2", WORK))
    assert [graded(each) for each in found(*export.iterdir())[0].values()] == [WORK, WORK]


@pytest.mark.parametrize(
    ("rival", "text", "age", "said"),
    [
        ("xorshift (2).uc", STARTER["xorshift.uc"], -60, "of 2 candidates: it differs from the starter"),
        ("old/xorshift.uc", OLDER, 60, "of 2 candidates: it is the latest"),
        ("xorshift_try.uc", OLDER, -60, "of 2 candidates: it has the nearest name"),
        ("old/xorshift.uc", OLDER, 0, "differ, and none is the latest; xorshift.uc was graded"),
    ],
)
def test_the_choice_among_candidates_is_told(rival, text, age, said, tmp_path):
    write(tmp_path, WORK | {rival: text})
    os.utime(tmp_path / "xorshift.uc", (1e9, 1e9))
    os.utime(tmp_path / rival, (1e9 - age, 1e9 - age))
    (each,) = found(tmp_path)[0].values()
    assert graded(each) == WORK
    assert said in (each.notes if age else each.concerns)[0]


def test_another_labs_answers_are_passed_over_though_they_are_later(tmp_path):
    write(tmp_path, under("ada/lab1/", WORK) | {"ada/lab2/answers.txt": solution(2)["answers.txt"]})
    os.utime(tmp_path / "ada/lab1/answers.txt", (1e9, 1e9))
    each = found(write(tmp_path, under("ben/", WORK)))[0]["ada"]
    assert (graded(each), each.concerns) == (WORK, [])


def test_unfinished_work_beside_its_own_traces_needs_no_attention(tmp_path):
    traces = {"xorshift.json": "{}", "notes.txt": "to do", "mine.uc": WORK["majority.uc"]}
    write(tmp_path, STARTER | traces | {"majority.uc": '#include "mine.uc"'})
    (submission,), _ = find_submissions(LAB, tmp_path / "answers.txt")
    assert submission.concerns == []


def test_an_archive_is_read_as_what_it_is_whatever_its_name(tmp_path):
    write(tmp_path, {"ada.tar": tarred(WORK), "ben.tar.gz": tarred(WORK, ""), "cy.zip": tarred(WORK, "bz2")})
    assert [graded(each) for each in found(tmp_path)[0].values()] == [WORK] * 3


def test_names_are_the_rosters_and_tell_namesakes_apart(tmp_path):
    folders = (f"{name}_assignsubmission_file_/" for name in ("Ada L_31", "Ada L_32", "ZoeXX M_33"))
    packed = zipped({folder + name: text for folder in folders for name, text in WORK.items()})
    write(tmp_path, {"class.zip": packed.replace(b"ZoeXX", "Zoe\u0308".encode())})  # as macOS writes it
    assert list(found(tmp_path / "class.zip")[0]) == ["Ada L (31)", "Ada L (32)", "Zo\u00eb M"]


def test_an_include_is_found_wherever_a_site_or_a_student_put_it(marked, tmp_path):
    work = solution(3)
    work["overlap.uc"], work["loop-1.uc"] = '#include "loop.uc"', work["overlap.uc"]
    write(tmp_path, canvas("ada_1", work))  # and work.uc, which both programs include, is not handed in
    assert marked(3, tmp_path) == {}


def linked_zip(path):
    link = zipfile.ZipInfo("xorshift.uc")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(link, "../ada/xorshift.uc")


TROUBLE = {
    "damaged.zip": (lambda: zipped(WORK)[:200], "cannot be read"),
    "cut.tgz": (lambda: tarred(WORK)[:200], "cannot be read"),
    "other.7z": (lambda: b"7z\xbc\xaf\x27\x1c", "cannot open; unpack it"),
    "large.zip": (lambda: zipped(WORK | {"zeros": bytes(65 << 20)}), "more than the limit of 64 MB"),
    "larger.tar.gz": (lambda: tarred(WORK | {"zeros": bytes(65 << 20)}), "more than the limit of 64 MB"),
    "many.zip": (
        lambda: zipped(WORK | {str(n): "" for n in range(5000)}),
        "more than the limit of 5,000 files",
    ),
    "deep.zip": (
        lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(WORK)})})}),
        "2 other archives",
    ),
    "escapes.zip": (lambda: zipped(under("../ada/", WORK)), "leads out of its archive"),
    "essay/answers.docx": (lambda: b"PK", "answers.txt is missing, and answers.docx cannot stand for it"),
    "zero.zip": (lambda: b"", "zero.zip is empty"),
    "report/Lab 1.pdf": (lambda: b"%PDF", "are missing; it has only Lab 1.pdf"),
    "blank.zip": (lambda: zipped(WORK | {"xorshift.uc": ""}), "xorshift.uc is empty"),
    "renamed.zip": (
        lambda: zipped(WORK | {"xorshift.uc": STARTER["xorshift.uc"], "part4.uc": WORK["xorshift.uc"]}),
        "xorshift.uc is as it was handed out, and part4.uc was not graded",
    ),
    "typed.zip": (
        lambda: zipped(WORK | {"answers.txt": STARTER["answers.txt"], "answers.rtf": "{}"}),
        "answers.txt is as it was handed out, and answers.rtf was not graded",
    ),
    "rich.zip": (lambda: zipped(WORK | {"answers.txt": "{\\rtf1\ntrip_cycles = 6}"}), "is rich text"),
    "untouched.zip": (lambda: zipped(STARTER), "nothing in it differs from the starter"),
    "prose.zip": (
        lambda: zipped(WORK | {"answers.txt": "1. six"}),
        "no answer of the form `trip_cycles = ...`",
    ),
    "section.zip": (
        lambda: zipped({f"{n}/{name}": f"{text}//{n}" for name, text in WORK.items() for n in "abc"}),
        "it may be several students' work",
    ),
}


def test_what_cannot_be_graded_costs_one_row_and_says_why(tmp_path):
    folder = write(
        tmp_path / "class", under("ada/", WORK) | {name: make() for name, (make, _) in TROUBLE.items()}
    )
    linked_zip(folder / "linked.zip")
    before = sorted(tmp_path.rglob("*"))
    rows, _ = found(folder)
    assert (graded(rows["ada"]), rows.pop("ada").concerns) == (WORK, [])
    assert "xorshift.uc is a link to something outside" in "; ".join(rows.pop("linked").concerns)
    for name, (_, reason) in TROUBLE.items():
        assert reason in "; ".join(rows.pop(name.replace("/", ".").partition(".")[0]).concerns), name
    assert (rows, sorted(tmp_path.rglob("*"))) == ({}, before)


def test_a_limit_costs_one_row_inside_the_archive_of_a_class_too(tmp_path):
    padding = gzip.compress(bytes(40 << 20), 1)  # a tar file with nothing in it
    files = under("ada/", WORK) | under("ben/", WORK | {"a.tgz": padding, "b.tgz": padding})
    write(tmp_path, {"class.zip": zipped(files | under("cy/", WORK | {str(n): "" for n in range(5000)}))})
    assert [each.concerns for each in found(tmp_path / "class.zip")[0].values()] == [
        [],
        ["b.tgz unpacks to more than the limit of 64 MB"],
        ["it holds more than the limit of 5,000 files"],
    ]


def test_gradescopes_metadata_and_folders_must_agree(tmp_path):
    write(
        tmp_path,
        {"submission_metadata.yml": METADATA} | under("submission_11/", WORK) | under("submission_13/", WORK),
    )
    rows, _ = found(tmp_path)
    assert rows["Ada Lovelace"].owner.ids == ("007", "ada@example.edu", "Ada Lovelace")
    assert rows["Ben Bitdiddle"].concerns == [
        "majority.uc, xorshift.uc and answers.txt are missing",
        "it has no file",
    ]
    assert rows["submission_13"].concerns == ["no submission_metadata.yml says whose it is"]


def test_the_report_of_a_class(lab, tmp_path):
    copy = WORK["xorshift.uc"].replace("shifted", "t").replace("//", "// my own:")
    files = (
        canvas("=ada_1", WORK)
        | canvas(
            "ben\x1b[2J_LATE_2",
            WORK | {"xorshift.uc": copy, "answers.txt": "trip_cycles = 5\ntrip_aborted = 3"},
        )
        | canvas("cy_3", {"xorshift.uc": STARTER["xorshift.uc"], "answers.txt": "trip_aborted = 3"})
    )
    write(tmp_path, {"class.zip": zipped(files)})
    status, said = lab("grade 1 class.zip --results marks.csv --jobs 1 --fail-under 9")
    assert (status, "\x1b" in said) == (1, False)
    for line in (
        "Attention   cy: majority.uc is missing",
        "Look at     xorshift.uc of =ada and ben\\x1b[2J: up to 100% alike",
        "Most failed trip_cycles: 2 of 3",
        "1 of 3 submissions earned fewer than 9 points",
    ):
        assert line in said
    with open("marks.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["student"], row["points"], row["status"], row["notes"]) for row in rows] == [
        ("'=ada", "10", "graded", ""),
        ("ben\\x1b[2J", "9", "graded", "Canvas marks it late"),
        ("cy", "1", "needs attention", ""),
    ]
    assert rows[2]["files"] == "cy_3_5000_xorshift.uc | cy_3_5001_answers.txt"
    assert "is for one submission, and 3 were found" in lab("grade 1 class.zip --gradescope results.json")[1]


def test_gradescope_gets_its_results_even_when_there_are_too_few_points(lab, tmp_path):
    submission(1, tmp_path / "ada", files={"answers.txt": "trip_cycles = <b>6</b>\ntrip_aborted = 3"})
    status, said = lab("grade 1 ada --gradescope results.json --fail-under 9.5 --json")
    document, results = json.loads(said), json.loads((tmp_path / "results.json").read_text())
    assert (status, document["error"]["kind"], document["grades"][0]["status"]) == (1, "check", "graded")
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 9
    first = results["tests"][0]
    assert (first["status"], first["max_score"], first["output_format"]) == ("failed", 1, "text")
    assert "'<b>6</b>' is not one number" in first["output"]


def test_only_what_students_wrote_themselves_counts_as_alike():
    def groups(*texts):
        starter = windows_of(starting_files(find_lab(3))["overlap.uc"].decode())
        return [group for group, _ in alike({n: windows_of(text) - starter for n, text in enumerate(texts)})]

    mine, starter = solution(3)["overlap.uc"], starting_files(find_lab(3))["overlap.uc"].decode()
    disguised = (
        mine.replace("got_", "ready_").replace("finish", "end_it").replace("\n    ", "\n\t/* mine */\n")
    )
    body = "ctx_arb[a]\nstir($x)\nask($x, a)\nctx_arb[b]\nstir($y)\nask($y, b)\n"
    other = starter.replace("next#:", f"ask($x, a)\nask($y, b)\nnext#:\n{body}") + body
    assert groups(mine, starter, other, disguised, starter) == [[0, 3]]
    assert groups(*[mine] * 8, other, other) == [[8, 9]]  # in a large class, what most wrote is no sign
