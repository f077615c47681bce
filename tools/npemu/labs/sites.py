"""How course sites and desktops name what students hand in."""

import re
from dataclasses import dataclass
from typing import Any

from npemu.files import decode_text
from npemu.labs.archives import Entry, RefusedError

GRADESCOPE_METADATA = "submission_metadata.yml"
_MOST_METADATA_BYTES = 64 << 20
_CANVAS = re.compile(
    r"(?P<name>[^\d_][^_]*(?:_[^\d_]+)*?)(?P<late>_LATE|_late)?_(?P<user>\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<user>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_GRADESCOPE = re.compile(r"submission_\d+")
_COPY_MARK = re.compile(r"(?: ?\((\d{1,4})\)|-(\d{1,3})|(?: -)? copy(?: (\d{1,4}))?| (\d{1,2}))(?=\.|$)")


@dataclass(frozen=True)
class Owner:
    """Who handed something in. `ids` are what the site knows them by, and empty if that is only a guess."""

    name: str
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class SiteName:
    """What a site says in the name of a file or folder. All of one student's have the same `key`."""

    key: str
    owner: Owner | None
    """None for Gradescope, which has it in the metadata."""
    late: bool = False


def site_name(name: str) -> SiteName | None:
    if found := _MOODLE.fullmatch(name):
        return SiteName(
            f"{found['name']}_{found['user']}", Owner(found["name"], (found["name"], found["user"]))
        )
    if found := _CANVAS.fullmatch(name):
        owner = Owner(found["name"], (found["name"], found["user"]))
        return SiteName(f"{found['name']}_{found['user']}", owner, bool(found["late"]))
    return SiteName(name, None) if _GRADESCOPE.fullmatch(name) else None


def uploaded_name(name: str) -> str:
    """A file's name without what the site put before it."""
    found = _MOODLE.fullmatch(name) or _CANVAS.fullmatch(name)
    return found["file"] or name if found else name


def first_name_of(name: str) -> str:
    """What a file was called before it was uploaded, copied, or saved by Notepad; in lower case."""
    name = _COPY_MARK.sub("", uploaded_name(name).lower()).removeprefix("copy of ")
    return re.sub(r"(\.\w+)(?:\.txt|\1)+$", r"\1", name)


def upload_number(entry: Entry) -> int:
    """Canvas counts its uploads, and keeps no file's time."""
    found = (_CANVAS.fullmatch(part) for part in entry.path)
    return next((int(each["upload"][:30]) for each in found if each and each["upload"]), 0)


def copy_number(entry: Entry) -> int:
    """2 for `xorshift (2).uc`, or for a file in `lab1 (2)`."""
    marks = (mark for part in entry.path for mark in _COPY_MARK.findall(part.lower()))
    return sum(int("".join(mark) or 1) for mark in marks)


def gradescope_owners(metadata: Entry) -> dict[str, Owner]:
    """By folder. The submitters of a group share one."""
    import yaml

    text = decode_text(metadata.read(_MOST_METADATA_BYTES), metadata.name)
    try:
        # BaseLoader builds only text, lists and tables, so Ruby's tags do nothing and 007 stays 007.
        return {
            key: _submitters(each[":submitters"]) for key, each in yaml.load(text, yaml.BaseLoader).items()
        }
    except (yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError):
        raise RefusedError("is not Gradescope's list of submissions") from None


def _submitters(people: list[dict[str, Any]]) -> Owner:
    ids = (str(person.get(key, "")) for person in people for key in (":sid", ":email", ":name"))
    return Owner(", ".join(person[":name"] for person in people), tuple(ids))
