"""Telling a class from one student's work, and sharing a class's files out among its students."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from npemu.errors import UsageError
from npemu.labs.archives import (
    MOST_ARCHIVES_DEEP,
    Entry,
    Parts,
    RefusedError,
    file_entry,
    for_a_class,
    list_archive,
    list_folder,
    unpack,
)
from npemu.labs.sites import (
    GRADESCOPE_METADATA,
    Owner,
    first_name_of,
    gradescope_owners,
    site_name,
)
from npemu.labs.submissions import Work, few, resembles

_PROGRAMS = (".uc", ".c")


@dataclass
class Sorter:
    """Finds the students' work under each path. Its entries can be read until the stack closes."""

    wanted: Sequence[str]
    stack: ExitStack
    one_student: bool = False
    """The user has said so, and a folder with a graded file of its own is then never a class."""
    notes: list[str] = field(default_factory=list)

    def find(self, texts: Sequence[str]) -> list[Work]:
        if absent := [text for text in texts if not os.path.exists(text)]:
            raise UsageError(f"there is no file or folder {absent[0]!r} to grade")
        paths = list(dict.fromkeys(map(Path, texts)))
        works: dict[object, Work] = {}
        for path in paths:
            site = site_name(path.name)
            for work in self._under(path, among_others=len(paths) > 1):
                if site and (path.parent, site.key) in works:  # as from `export/*`
                    works[path.parent, site.key].entries += work.entries
                else:
                    works[(path.parent, site.key) if site else work.name] = work
        return list(works.values())

    def _under(self, path: Path, among_others: bool) -> list[Work]:
        """A lone folder's name, such as lab1, need not be its owner's. Among others it is."""
        is_graded_file = path.name in self.wanted and not path.is_dir()
        top = path.parent if is_graded_file else path
        label = Path(os.path.abspath(top)).name
        name, site = label if top.is_dir() else _stem(label), site_name(label)
        owner = site and site.owner or Owner(name, (name,) * among_others)
        whole = Work(str(path), owner, depth=int(not top.is_dir()))
        try:
            whole.entries = list_folder(top) if top.is_dir() else [file_entry(path, (path.name,))]
            if is_graded_file or site:
                return [whole]
            if top.is_dir():
                found = self._class_in(path, (), whole.entries, whole, 0) or []
            else:
                found = self._class_within(path.parent, whole.entries, 0) or []
        except RefusedError as error:
            return [replace(whole, refusal=f"{label} {error}")]
        if (among_others or self.one_student) and not any(work.from_site for work in found):
            found = found if sum(bool(self._held(work)) for work in found) > 1 else []
        return found or [whole]

    def _class_in(
        self, root: Path, at: Parts, entries: list[Entry], whole: Work, depth: int
    ) -> list[Work] | None:
        """The students in the folder `at`, or None if it is all one's."""
        place, level = root.joinpath(*at), len(at)
        own = [
            entry
            for entry in entries
            if len(entry.path) == level + 1 and self._is_graded(entry) and not site_name(entry.name)
        ]
        members, others = self._members(place, level, [entry for entry in entries if entry not in own])
        if own:
            if self.one_student or sum(self._is_submission(work, level) for work in members) < 2:
                return None
            self.notes.append(
                f"{place} holds two or more submissions, so it was graded as a class, without its own"
                f" {few([entry.name for entry in own])}. To grade it as one submission, name that file."
            )
        elif self._is_split(members):
            whole.notes.append(
                f"{few([Path(m.name).name for m in members])} were taken as parts of one submission"
            )
            return None
        elif len(members) == 1 and not members[0].from_site:
            members = self._class_within(root, members[0].entries, depth, level) or members
        if members and others:
            self.notes.append(f"In {place}, no student was found for {few(others)}.")
        return members or None

    def _class_within(
        self, root: Path, entries: list[Entry], depth: int, level: int = 0
    ) -> list[Work] | None:
        """The students of a class that has been wrapped in a folder or an archive."""
        at = entries[0].path[: level + 1]
        inside = [entry for entry in entries if len(entry.path) > len(at) and entry.path[: len(at)] == at]
        if not inside and entries[0].is_archive and depth < MOST_ARCHIVES_DEEP:
            with suppress(RefusedError):  # unpacking it as one student's will say why
                inside, depth = list_archive(entries[0], for_a_class(), self.stack), depth + 1
        found = self._class_in(root, at, inside, Work("", Owner("")), depth)
        return found if found and (len(found) > 1 or found[0].from_site) else None

    def _members(self, place: Path, level: int, entries: list[Entry]) -> tuple[list[Work], list[str]]:
        """What each student has at this level, and the names of the files that are nobody's."""
        members: dict[str, Work] = {}
        others, metadata = [], None
        for entry in entries:
            top, is_folder = entry.path[level], entry.is_folder or len(entry.path) > level + 1
            if site := site_name(top):
                name, owner = str(place / (top if is_folder else site.key)), site.owner or Owner(top)
                work = members.setdefault(
                    site.key, Work(name, owner, from_site=True, depth=level + is_folder)
                )
                if site.late and not work.notes:
                    work.notes.append("Canvas marks it late")
            elif student := self._student_of(entry, level):
                work = members.setdefault(
                    student, Work(str(place / top), Owner(student, (student,)), depth=level + 1)
                )
                if entry.link is not None and len(entry.path) == level + 1:  # it may lead to another's work
                    work.refusal = "it is a link; name it by itself to grade it"
            elif top == GRADESCOPE_METADATA:
                metadata = entry
                continue
            else:
                others += [top] * (not top.lower().endswith((".csv", ".jsonl")))  # as results are
                continue
            work.entries.append(entry)
        self._name_gradescopes(place, members, metadata)
        return list(members.values()), others

    def _student_of(self, entry: Entry, level: int) -> str | None:
        """`ada` for ada/, ada.zip, ada.uc and ada_answers.txt."""
        top = entry.path[level]
        if len(entry.path) > level + 1 or entry.is_folder or entry.link is not None:
            return top
        if entry.is_archive:
            return _stem(top)
        for name in self.wanted:
            if resembles(top, name):
                rest = re.sub(re.escape(Path(name).stem), "", top.partition(".")[0], flags=re.IGNORECASE)
                return rest.strip(" _-") or top
        return _stem(top) if top.lower().endswith(_PROGRAMS) and not entry.fault else None

    def _name_gradescopes(self, place: Path, members: dict[str, Work], metadata: Entry | None) -> None:
        owners: dict[str, Owner] = {}
        try:
            owners = gradescope_owners(metadata) if metadata else {}
        except UsageError as error:
            self.notes.append(f"{place / GRADESCOPE_METADATA}: {error}.")
        for key, owner in owners.items():
            members.setdefault(key, Work(str(place / key), owner, from_site=True)).owner = owner
        for work in members.values():
            if work.from_site and not work.owner.ids:
                work.concerns.append(f"no {GRADESCOPE_METADATA} says whose it is")

    def _is_graded(self, entry: Entry) -> bool:
        return not entry.is_folder and first_name_of(entry.name) in map(str.lower, self.wanted)

    def _held(self, work: Work) -> set[str]:
        """The graded files that it seems to have."""
        with ExitStack() as stack, suppress(RefusedError):
            names = {entry.name for entry in unpack(work.entries, stack) if not entry.is_folder}
            return {wanted for wanted in self.wanted if any(resembles(name, wanted) for name in names)}
        return set()

    def _is_submission(self, work: Work, level: int) -> bool:
        """One loose file, such as xorshift_old.uc, is what any student's folder may have."""
        is_loose = all(len(entry.path) == level + 1 and not entry.is_archive for entry in work.entries)
        return len(self._held(work)) > (is_loose and not work.from_site)

    def _is_split(self, members: list[Work]) -> bool:
        """Whether they are one student's parts: each graded file is in just one, and none has them all."""
        seen: set[str] = set()
        for work in members:
            held = self._held(work)
            if work.from_site or held & seen or held == set(self.wanted):
                return False
            seen |= held
        return seen == set(self.wanted)


def _stem(name: str) -> str:
    return re.sub(r"(?i)(?<=.)(\.tar)?\.\w+$", "", name)
