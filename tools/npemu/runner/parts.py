"""Reading `--program`: which MEs run which algorithm or file, and with which options."""

import os
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from npemu.ciphers import Algorithm, builtin_names, find_algorithm
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.options import OPTIONS, Settings, from_words, to_words
from npemu.plan import Workload, inapplicable
from npemu.plan.team import engines
from npemu.runner.packets import APPLICATIONS, GENERATOR_OPTIONS, TRAFFIC_OPTIONS, options_taken
from npemu.words import numbered

Finder = Callable[[str], Algorithm]
# What one algorithm may be told apart from the others. All else is for the whole chip.
OWN_OPTIONS = [name for name, option in OPTIONS.items() if option.scope == "algorithm" and name != "out"]
OWN_OPTIONS += ["threads", "spread"]


@dataclass(frozen=True)
class Assignment:
    """A target and its own options. `key` is its ME or range in `--program`, or None for the main target."""

    key: str | None
    target: str
    options: Settings

    @property
    def is_application(self) -> bool:
        return self.target.lower() in APPLICATIONS and not os.path.isfile(self.target)

    @property
    def is_algorithm(self) -> bool:
        if self.is_application:
            return False
        named_file = self.key is not None and os.path.isfile(self.target)
        return self.target.lower().endswith(".py") if named_file else is_algorithm(self.target)

    def __str__(self) -> str:
        """The form that follows the = of `--program`."""
        return shlex.join([self.target, *to_words(self.options)]) if self.options else self.target


def is_algorithm(name: str) -> bool:
    """A bare word is an algorithm's name, unless only a file is so named."""
    if name.lower().endswith(".py") or name.lower() in builtin_names():
        return True
    if os.sep in name or "." in name or os.path.isfile(name):
        return False
    for file in (f"{name}.py", f"{name}.uc"):
        if os.path.isfile(file):
            raise UsageError(f"no built-in algorithm is named {name!r}; did you mean the file {file}?")
    return True


def assignments(target: str | None, settings: Settings) -> list[Assignment]:
    """The main target, if there is one, and then each `--program`."""
    main = [] if target is None else [Assignment(None, target, {})]
    return main + [_parse(key, text) for key, text in settings.get("programs", {}).items()]


def with_assignments(settings: Settings, change: Callable[[Assignment], Assignment]) -> Settings:
    """The settings, with each `--program` changed."""
    changed = {each.key: str(change(each)) for each in assignments(None, settings)}
    return settings | {"programs": changed} if changed else settings


def share_out(given: list[Assignment], settings: Settings, machine: Machine) -> list[list[int]]:
    """Each one's MEs. The main target has those in use that no `--program` takes."""
    owners: dict[int, Assignment] = {}
    for each in given:
        for me in _mes(each) if each.key is not None else ():
            other = owners.setdefault(me, each)
            if other is not each and (each.is_algorithm or other.target != each.target):
                raise UsageError(f"--program gives ME {me} both {other} and {each}")
    if (main := given[0]).key is None:
        count = settings.get("mes", ME_COUNT if main.is_algorithm else 1)
        in_use = engines(Workload(mes=count, spread="spread" in settings), machine)
        if set(in_use) <= set(owners):
            raise UsageError(
                f"--program takes every ME that {main} would run on; raise --mes, or leave {main} out"
            )
        owners = dict.fromkeys(in_use, main) | owners
    elif "mes" in settings or "spread" in settings:
        raise UsageError(
            "--mes and --spread place the main program, and there is none; use --program 0-3=FILE"
        )
    return [sorted(me for me, owner in owners.items() if owner is each) for each in given]


def options_of(part: Assignment, settings: Settings, find: Finder = find_algorithm) -> Settings:
    """An algorithm's own options, and those given for all that it has a use for."""
    shared = {name: value for name, value in settings.items() if name in OWN_OPTIONS and name != "spread"}
    if "inputs" in part.options or "bytes" in part.options:  # its own input takes the place of the others'
        rivals = ("bytes", "flows") if "inputs" in part.options else ("inputs",)
        shared = {name: value for name, value in shared.items() if name not in rivals}
    unused = inapplicable(find(part.target), shared | part.options)
    return {name: value for name, value in shared.items() if name not in unused} | part.options


def unused_options(given: list[Assignment], settings: Settings, find: Finder = find_algorithm) -> list[str]:
    """Those given for all that nothing on the chip has a use for."""
    if given and given[0].is_application:
        return list(settings.keys() - options_taken(given[0].target.lower()))
    used = {
        name for each in given if each.is_algorithm for name in ("out", *options_of(each, settings, find))
    }
    if not any(each.is_algorithm for each in given) and settings.keys() & TRAFFIC_OPTIONS:
        used = {*TRAFFIC_OPTIONS, *GENERATOR_OPTIONS}
    scopes = {"any"} if all(each.is_algorithm for each in given) else {"any", "program"}
    return [name for name in settings if name not in used and OPTIONS[name].scope not in scopes]


def part_names(targets: Iterable[str], mes: list[list[int]]) -> list[str]:
    """Short names that differ, such as aes and sha1; or aes@0 and aes@8, by their first MEs."""
    stems = [Path(target).stem if target.lower().endswith(".py") else Path(target).name for target in targets]
    alike = [stem.casefold() for stem in stems]
    return [
        f"{stem}@{own[0]}" if alike.count(stem.casefold()) > 1 else stem
        for stem, own in zip(stems, mes, strict=True)
    ]


def describe_part(target: str, mes: list[int]) -> str:
    return f"{target} on {numbered('ME', mes)}"


def _parse(key: str, text: str) -> Assignment:
    """A file's name may hold spaces and quotes. Only an option after it makes the text a command line."""
    if os.path.exists(text) or not re.search(r"\s-", text):
        return Assignment(key, text if os.path.exists(text) else text.strip(), {})
    try:
        target, *words = shlex.split(text)
        part = Assignment(key, target, from_words(words))
    except (ValueError, UsageError) as error:
        raise UsageError(f"--program {key}={text}: {error}") from None
    for name in part.options:
        if name not in OWN_OPTIONS or not part.is_algorithm:
            why = "is for the whole chip" if part.is_algorithm else "is for all bare programs alike"
            raise UsageError(
                f"--program {key}={text}: {OPTIONS[name].flag} {why}; give it outside the quotes"
            )
    return part


def _mes(given: Assignment) -> range:
    match = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", given.key or "")
    mes = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not mes or mes[-1] >= ME_COUNT or not given.target:
        expected = f"expected ME=FILE or ME=ALGORITHM, with an ME or range from 0 to {ME_COUNT - 1}"
        raise UsageError(f"--program {given.key}={given}: {expected}")
    return mes
