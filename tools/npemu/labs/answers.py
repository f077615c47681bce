"""answers.txt: lines of `name = value`. A line that cannot be read costs only its own answer."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from npemu.errors import UsageError
from npemu.labs.catalog import ANSWERS, Lab
from npemu.options import OPTIONS
from npemu.plan.spelling import asks_for_best
from npemu.words import printable

_TYPESET = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")
_NUMBER = re.compile(r"([-+]?[0-9.,_]+(?:e[-+]?[0-9]+)?)([^0-9]*)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_DASH = re.compile("[\u2010-\u2015]")
_SPELLINGS = {
    "cycles": "(me|clock|clk|cyc|cycle)s?",
    "ns": "ns|nanoseconds?",
    "us": "[u\u00b5](s|secs?)|microseconds?",
    "Mbit/s": "mbps|mbits?|megabits?|(?-i:Mb)",
    "MHz": "mhz",
    "bytes": "bytes?|(?-i:B)",
    "times": "times|x|\u00d7",
}


def questions(lab: Lab) -> dict[str, str]:
    """By the names that they are answered under, in the order of the tasks."""
    asked: dict[str, str] = {}
    for name, task in lab.definition.tasks.items():
        for run_name in task.all_runs:
            run = lab.definition.runs[run_name]
            if run.choose:
                question = f"{run.question}\n" if run.question else ""
                asked[run_name] = f"{question}Write options as on the command line: {_flags(run.choose)}"
        if task.answer:
            asked[name] = task.title
    return asked


def blank_form(lab: Lab) -> str:
    """The file that is handed out."""
    blocks = [_comment(lab.title) + _comment("Write each answer after its equals sign.")]
    blocks += [f"{_comment(question)}{name} =\n" for name, question in questions(lab).items()]
    return "\n".join(blocks)


def _comment(text: str) -> str:
    return "".join(f"# {printable(line)}\n" for line in text.splitlines())


def parse_answers(text: str) -> dict[str, str]:
    """Of two answers to one question the later counts, unless it is blank."""
    answers = {}
    for line in text.translate(_TYPESET).splitlines():
        if found := re.match(r"\s*(\w+)\s*[=:]([^#]*)", line):
            value = " ".join(found[2].split())
            if value := re.sub(r"""^(["'`])(.*)\1$""", r"\2", value):
                answers[found[1].lower()] = value
    return answers


def as_number(text: str) -> tuple[float, str] | None:
    """One number, such as 1,234 or 2.5 or 2,5; and the word after it, if there is one."""
    found = _NUMBER.fullmatch(text.removeprefix("~"))
    if not found:
        return None
    try:
        number = float(found[1].replace(",", "" if _THOUSANDS.fullmatch(found[1]) else "."))
    except ValueError:
        return None
    return number, next(iter(_words(found[2])), "")


def is_unit(word: str, unit: str | None, question: str) -> bool:
    """Whether a word after a number leaves its meaning alone: it is the figure's unit, or the question's."""
    if not word or re.fullmatch(_SPELLINGS[unit or "times"], word, re.IGNORECASE):
        return True
    if word == "%":
        return "%" in question or "percent" in question.lower()
    asked = _words(re.sub(r"\b[0-9][0-9,.]*\s*\S+", "", question).lower())  # but not the MHz of "at 400 MHz"
    return any(len(each) > 1 and word.lower() in (each, each.removesuffix("s"), f"{each}s") for each in asked)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s/.,;:?!()]+", text)


def as_options(name: str, text: str, allowed: Sequence[str]) -> dict[str, Any]:
    """Part of a command line, as keywords of `npemu.run`."""
    place = f"{name} in {ANSWERS}"
    by_flag = {OPTIONS[each].flag: each for each in allowed}
    try:
        words = iter(shlex.split(text))
    except ValueError:
        raise UsageError(f"{place} has an unclosed quote, or ends in a backslash") from None
    options: dict[str, Any] = {}
    if dashed := next((word for word in text.split() if _DASH.search(word)), None):
        raise UsageError(
            f"{place} has {dashed[:40]!r}, which was read with a typographic dash, as an editor's autocorrect"
            f" leaves; type plain hyphens, as in {_flags(allowed[:1])}"
        )
    for word in words:
        flag, equals, attached = word.partition("=")
        if flag not in by_flag:
            raise UsageError(f"{place} has {word[:40]!r}, but may have only {_flags(allowed)}")
        key = by_flag[flag]
        value = attached if equals else True if OPTIONS[key].metavar is None else next(words, None)
        if value is None:
            raise UsageError(f"{place}: {flag} needs a value")
        if key == "tables" and asks_for_best(str(value)):
            raise UsageError(f"{place} has {flag} best, which is a search; name the tiers yourself")
        options[key] = [*options.get(key, ()), value] if OPTIONS[key].repeatable else value
    return options


def _flags(names: Sequence[str]) -> str:
    return ", ".join(f"{OPTIONS[name].flag} {OPTIONS[name].metavar or ''}".strip() for name in names)
