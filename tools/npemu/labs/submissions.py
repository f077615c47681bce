"""From all that a student handed in to the files that are graded, and what must be said about the choice."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import decode_text
from npemu.labs.answers import parse_answers, questions
from npemu.labs.archives import Entry, RefusedError, unpack
from npemu.labs.catalog import ANSWERS, STARTER, STUDENT, Lab
from npemu.labs.handing_out import EXPECTED, starting_files
from npemu.labs.sites import Owner, copy_number, first_name_of, site_name, upload_number
from npemu.labs.versions import stamps_in
from npemu.words import listed

MOST_BYTES, MOST_INCLUDED = 256 << 10, 100
_SAME_MOMENT = 2  # seconds: a zip file keeps no finer time
_MANY_FOLDERS, _MOST_NAMED = 3, 5
_DOCUMENTS = (".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".pages", ".pdf", ".asm", ".s")
_MENTION = re.compile(r"""(?im)^[ \t]*(?:#[ \t]*(?:include|embed)|base[ \t]*=)[ \t]*["'<]([^"'>\n]+)""")


@dataclass
class Work:
    """All that one student handed in. A concern needs the instructor's attention, and a note does not."""

    name: str
    owner: Owner
    entries: list[Entry] = field(default_factory=list)
    from_site: bool = False
    depth: int = 0
    """How many folders at the start of the entries' paths `name` already says."""
    refusal: str = ""
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


@dataclass
class Submission:
    """What is graded. It holds its files' bytes, so grading can reach nothing else of the student's."""

    name: str
    owner: Owner
    notes: list[str]
    concerns: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    """By relative path: the graded files under the lab's names for them, and what they include."""
    paths: dict[str, str] = field(default_factory=dict)
    """Each graded file's path in `files`."""
    origins: dict[str, str] = field(default_factory=dict)
    """Each graded file's path as it was handed in."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why each of the other graded files cannot be had."""
    stamps: list[str] = field(default_factory=list)
    version: str | None = None
    """The ID whose version it is graded against."""
    other_version: str | None = None
    """If its ID is wrong or absent, the version that it may have been written for."""


@dataclass(frozen=True)
class _Candidate:
    entry: Entry
    data: bytes
    text: str


def resembles(handed_in: str, wanted: str) -> bool:
    """As `xorshift_final.uc` and `xorshift.txt` do `xorshift.uc`."""
    (stem, suffix), (its_stem, its_suffix) = map(os.path.splitext, (first_name_of(handed_in), wanted.lower()))
    return suffix == its_suffix and its_stem in stem or suffix in ("", ".txt") and stem == its_stem


class Gatherer:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._starter = cache(lambda student: starting_files(lab.version(student)))
        self._handed_out = {EXPECTED, STUDENT, *map(str.lower, lab.files_in(lab.folder / STARTER))}

    def gather(self, work: Work) -> Submission:
        submission = Submission(work.name, work.owner, work.notes, work.concerns)
        with ExitStack() as stack:
            try:
                if not work.refusal:
                    self._fill(submission, _within(_linked(unpack(work.entries, stack)), work.depth))
                    return submission
            except RefusedError as error:
                work.refusal = f"it {error}"
        submission.concerns.append(work.refusal)
        return replace(submission, faults=dict.fromkeys(self._lab.submitted_files, work.refusal))

    def _fill(self, submission: Submission, entries: list[Entry]) -> None:
        submission.concerns += [f"{_shown(entry)} {entry.fault}" for entry in entries if entry.fault][:3]
        if len({site.key for entry in entries if (site := site_name(entry.name))}) > 2:
            submission.concerns.append("it seems to hold a class; grade it by itself")
        files = [entry for entry in entries if not entry.is_folder and not entry.fault]
        chosen = {}
        for name in self._lab.submitted_files:
            try:
                chosen[name] = self._choose(submission, name, self._candidates(name, files))
            except UsageError as error:
                submission.faults[name] = str(error)
        submission.concerns += _faults_told(submission.faults, None if chosen else entries)
        for name, each in chosen.items():
            submission.paths[name] = path = posixpath.join(*each.entry.path[:-1], name)
            submission.origins[name], submission.files[path] = _shown(each.entry), each.data
        self._add_includes(submission, files)
        cards = _readable([entry for entry in files if first_name_of(entry.name) == STUDENT], [])
        stamps = (stamp for each in (*cards, *chosen.values()) for stamp in stamps_in(each.text))
        submission.stamps = list(dict.fromkeys(stamps))
        submission.concerns += self._doubts(submission, chosen, files)

    def _doubts(
        self, submission: Submission, chosen: dict[str, _Candidate], files: list[Entry]
    ) -> Iterator[str]:
        """Signs that the files which are graded do not hold the student's work."""
        untouched = [name for name, each in chosen.items() if not self._is_changed(name, each)]
        if chosen and len(untouched) == len(chosen):
            yield "nothing in it differs from the starter"
        included = {first_name_of(posixpath.basename(path)) for path in submission.files}
        unused = [
            entry
            for entry in files
            if first_name_of(entry.name) not in self._handed_out | included
            and not any(resembles(entry.name, name) for name in chosen)
        ]
        for name in untouched:
            if not chosen[name].text.strip():
                yield f"{_shown(chosen[name].entry)} is empty"
            elif rival := next((entry for entry in unused if _may_hold(entry.name, name)), None):
                yield f"{name} is as it was handed out, and {_shown(rival)} was not graded"
        if ANSWERS in chosen and ANSWERS not in untouched and not self._has_answers(chosen[ANSWERS]):
            yield f"{ANSWERS} has no answer of the form `{next(iter(questions(self._lab)))} = ...`"

    def _has_answers(self, form: _Candidate) -> bool:
        asked = questions(self._lab.version(next(iter(stamps_in(form.text)), None)))
        return not asked.keys().isdisjoint(parse_answers(form.text))

    def _candidates(self, name: str, files: list[Entry]) -> list[Entry]:
        """If no name is like it, a file such as ada.uc stands for the lab's only file of that kind."""
        others = {other.lower() for other in (*self._handed_out, *self._lab.submitted_files)} - {name.lower()}
        strangers = [entry for entry in files if first_name_of(entry.name) not in others]
        if alike := [entry for entry in strangers if resembles(entry.name, name)]:
            return alike
        stem, suffix = os.path.splitext(name.lower())
        of_its_kind = [entry for entry in strangers if first_name_of(entry.name).endswith(suffix)]
        is_only = sum(other.endswith(suffix) for other in self._lab.submitted_files) == 1
        if is_only and len({first_name_of(entry.name) for entry in of_its_kind}) == 1:
            return of_its_kind
        near = [entry for entry in strangers if stem in first_name_of(entry.name)]
        raise UsageError(
            f"{name} is missing" + (f", and {_shown(near[0])} cannot stand for it" if near else "")
        )

    def _choose(self, submission: Submission, name: str, entries: list[Entry]) -> _Candidate:
        faults: list[str] = []
        if not (candidates := _readable(entries, faults)):
            raise UsageError(faults[0])
        submission.concerns += faults[:1]
        changed = [each for each in candidates if self._is_changed(name, each)]
        pool, reason = changed or candidates, "differs from the starter"
        if name == ANSWERS and 0 < len(answered := list(filter(self._has_answers, pool))) < len(pool):
            pool, reason = answered, "answers this lab's questions"  # another lab's form has the same name
            changed = answered
        preferences: list[tuple[Callable[[Entry], float], float, str]] = [
            (lambda entry: first_name_of(entry.name) == name.lower(), 0, "has the nearest name"),
            (upload_number, 0, "is the latest"),
            (lambda entry: entry.time, _SAME_MOMENT, "is the latest"),
            (copy_number, 0, "is the latest copy"),
        ]
        for merit, slack, why in preferences:
            if _differ(pool):
                best = max(merit(each.entry) for each in pool)
                pool, reason = [each for each in pool if merit(each.entry) >= best - slack], why
        first = min(pool, key=lambda each: (len(each.entry.path), each.entry.name != name))
        if _differ(pool):
            rivals = listed([_shown(each.entry) for each in pool[:3]])
            submission.concerns.append(
                f"{rivals} differ, and none is the latest; {_shown(first.entry)} was graded"
            )
        elif len(candidates) > 1:
            how = f"it {reason}" if _differ(candidates) else "they are the same"
            submission.notes.append(
                f"{_shown(first.entry)} was graded, of {len(candidates)} candidates: {how}"
            )
        folders = {each.entry.path[:-1] for each in {each.text: each for each in changed}.values()}
        if len(folders) >= _MANY_FOLDERS:
            submission.concerns.append(
                f"{len(folders)} folders each have a {name}; it may be several students' work"
            )
        return first

    def _is_changed(self, name: str, candidate: _Candidate) -> bool:
        original = self._starter(next(iter(stamps_in(candidate.text)), None)).get(name, b"")
        return candidate.text.split() not in ([], decode_text(original, name).split())

    def _add_includes(self, submission: Submission, files: list[Entry]) -> None:
        """Each goes where its includer looks for it, whatever a site or the student has done with it."""
        waiting = list(submission.files)
        for includer in waiting:
            text = ""
            with suppress(UsageError):  # what C embeds need not be text
                text = decode_text(submission.files[includer], includer)
            for mention in list(dict.fromkeys(_MENTION.findall(text)))[:MOST_INCLUDED]:
                path = posixpath.normpath(
                    posixpath.join(posixpath.dirname(includer), mention.replace("\\", "/"))
                )
                if path in submission.files or path.startswith(("/", "../")) or len(waiting) > MOST_INCLUDED:
                    continue
                if entry := _included(Path(path), files):
                    try:
                        submission.files[path] = entry.read(MOST_BYTES)
                        waiting.append(path)
                    except RefusedError as error:
                        submission.concerns.append(f"{_shown(entry)} {error}")


def _may_hold(handed_in: str, wanted: str) -> bool:
    """As `part4.uc` may hold the work for `xorshift.uc`, and `answers.docx` that for `answers.txt`."""
    stem, suffix = os.path.splitext(wanted.lower())
    name = first_name_of(handed_in)
    return name.endswith(suffix) and wanted != ANSWERS or stem in name and name.endswith(_DOCUMENTS)


def _faults_told(faults: dict[str, str], instead: list[Entry] | None) -> list[str]:
    """The files that are simply missing are named together, with what was handed in `instead` of them all."""
    absent = [name for name, fault in faults.items() if fault == f"{name} is missing"]
    told = [fault for name, fault in faults.items() if name not in absent]
    if absent:
        told.append(f"{listed(absent)} {'are' if absent[1:] else 'is'} missing")
    if instead is not None and len(absent) == len(faults) and not any(entry.fault for entry in instead):
        told.append(
            f"it has only {few([_shown(entry) for entry in instead])}" if instead else "it has no file"
        )
    return told


def few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{more:,} more"] if more > 0 else names)


def _included(path: Path, files: list[Entry]) -> Entry | None:
    def merit(entry: Entry) -> tuple[object, ...]:
        return entry.path[:-1] == path.parts[:-1], upload_number(entry), entry.name == path.name, entry.time

    name = first_name_of(path.name)
    return max((entry for entry in files if first_name_of(entry.name) == name), key=merit, default=None)


def _readable(entries: list[Entry], faults: list[str]) -> list[_Candidate]:
    found = []
    for entry in entries:
        try:
            if (data := entry.read(MOST_BYTES)).startswith(rb"{\rtf"):  # as TextEdit saves by default
                raise RefusedError("is rich text; save it as plain text")
            found.append(_Candidate(entry, data, decode_text(data, _shown(entry))))
        except RefusedError as error:
            faults.append(f"{_shown(entry)} {error}")
        except UsageError as error:
            faults.append(str(error))
    return found


def _differ(candidates: Sequence[_Candidate]) -> bool:
    return len({each.text.strip() for each in candidates}) > 1


def _linked(entries: list[Entry]) -> list[Entry]:
    """A link to another of the student's own files stands for that file."""
    files = {entry.path: entry for entry in entries if entry.open}
    return [
        replace(files[entry.link], path=entry.path) if entry.link in files else entry for entry in entries
    ]


def _within(entries: list[Entry], depth: int) -> list[Entry]:
    """The files, with paths that start inside the student's own folder or archive."""
    files = [entry for entry in entries if not entry.is_folder]
    shared = min(depth, len(os.path.commonprefix([entry.path[:-1] for entry in files])))
    return [replace(entry, path=entry.path[shared:]) for entry in files]


def _shown(entry: Entry) -> str:
    return "/".join(entry.path)
