"""Deciding whose version each submission is graded against, and noticing an ID that is not its owner's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from npemu.labs.sites import Owner
from npemu.labs.submissions import Submission
from npemu.labs.versions import tidy_id
from npemu.words import listed

_FEWEST_TO_TELL = 3  # stamped submissions, before IDs that match no names can be put down to their kind


def assign_versions(submissions: Sequence[Submission], student: str | None) -> list[str]:
    """Set each one's `version`, add to its concerns, and return the notes for the class."""
    _tell_apart(submissions)
    for submission in submissions:
        submission.version = student or next(iter(submission.stamps), None)
    if student:
        for submission in submissions:
            _flag_strangers(submission, [stamp for stamp in submission.stamps if stamp != student])
        return []
    stamped = [each for each in submissions if each.stamps]
    named = [each for each in stamped if each.owner.ids]
    known = {key for each in submissions for name in each.owner.ids for key in _spellings(name)}
    # An instructor may use IDs that the site's export does not show, such as log-ins.
    shown = [
        _key(each.stamps[0]) in known or _place(each.stamps[0], each.owner) is not None for each in named
    ]
    checkable = 2 * sum(shown) >= len(named)
    kind = _usual_kind(named)
    for submission in stamped:
        if submission.owner.ids and (checkable or len(named) < _FEWEST_TO_TELL):
            _hold_to_owner(submission, kind if checkable else None)
        elif len(submission.stamps) > 1:
            _flag_strangers(submission, submission.stamps[1:])
    _flag_shared(stamped)
    if 2 * len(stamped) > len(submissions):
        for submission in submissions:
            if submission.paths and not submission.stamps:
                submission.concerns.append(
                    "most work has an ID but it has none, so it was graded as the plain lab"
                )
                if checkable and submission.owner.ids:
                    submission.other_version = _id_of(submission.owner, kind)
    if checkable or len(named) < _FEWEST_TO_TELL:
        return []
    return [
        "The IDs in the work are not the names that it came under, so they were checked only for repeats."
    ]


def _tell_apart(submissions: Sequence[Submission]) -> None:
    """Two students of one name each get the site's number for them. Accents are composed, as in a roster."""
    owners = Counter(_key(owner.name) for owner in {each.owner for each in submissions})
    for submission in submissions:
        owner = submission.owner
        number = next((each for each in owner.ids if each and each != owner.name), None)
        name = f"{owner.name} ({number})" if number and owners[_key(owner.name)] > 1 else owner.name
        submission.owner = Owner(unicodedata.normalize("NFC", name), owner.ids)


def _id_of(owner: Owner, kind: int) -> str:
    return tidy_id(owner.ids[kind % len(owner.ids)] or owner.name)


def _hold_to_owner(submission: Submission, kind: int | None) -> None:
    """With no ID of its owner's, it gets the version for their ID of the `kind` that the class uses."""
    owner = submission.owner
    own = [stamp for stamp in submission.stamps if _place(stamp, owner) is not None]
    if own:
        submission.version = own[0]
    elif kind is not None:
        submission.version, submission.other_version = _id_of(owner, kind), submission.stamps[0]
    if strangers := [stamp for stamp in submission.stamps if stamp not in own]:
        submission.concerns.append(
            f"it has the ID {_quoted(strangers)}, but was handed in by {owner.name};"
            f" it was graded as the version for {submission.version!r}"
        )


def _flag_strangers(submission: Submission, strangers: Sequence[str]) -> None:
    if strangers:
        submission.concerns.append(
            f"it has the ID {_quoted(strangers)}, but was graded as the version for {submission.version!r}"
        )


def _flag_shared(stamped: Sequence[Submission]) -> None:
    users: dict[str | None, list[Submission]] = {}
    for submission in stamped:
        users.setdefault(submission.version, []).append(submission)
    for version, sharing in users.items():
        for submission in sharing:
            if others := [each.owner.name for each in sharing if each.owner != submission.owner]:
                submission.concerns.append(
                    f"its ID, {version!r}, is also on the work of {listed(others[:3])}"
                )


def _usual_kind(submissions: Sequence[Submission]) -> int:
    """Which of the site's IDs for a student, such as the name or the number, the class was started with."""
    places = Counter(_place(stamp, each.owner) for each in submissions for stamp in each.stamps)
    return next((place for place, _ in places.most_common() if place is not None), 0)


def _place(stamp: str, owner: Owner) -> int | None:
    return next((place for place, name in enumerate(owner.ids) if _fits(stamp, name)), None)


def _fits(stamp: str, name: str) -> bool:
    """A site may add to a name a middle name, a second surname or a group."""
    return _key(stamp) in _spellings(name) or "@" not in name and set() < _words(stamp) <= _words(name)


def _words(name: str) -> set[str]:
    return set(map(_key, re.split(r"[\W_]+", unicodedata.normalize("NFC", name)))) - {""}


def _spellings(name: str) -> set[str]:
    """The IDs that fit a name: itself, one word of it, or an address's part before the @."""
    name, at, _ = (whole := name).partition("@")
    return {_key(whole), _key(name), *([] if at else _words(name)), *_turned(name)} - {""}


def _turned(name: str) -> set[str]:
    """Canvas writes Ada Lovelace as lovelaceada, with nothing to show where the surname ends."""
    key = _key(name)
    return {key[at:] + key[:at] for at in range(2, len(key) - 1)} if key.isalpha() else set()


def _key(text: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _quoted(ids: Sequence[str]) -> str:
    return listed([repr(each) for each in ids[:3]])
