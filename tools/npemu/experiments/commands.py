"""The command line that repeats a run."""

import os
import shlex
from collections.abc import Mapping

from npemu.files import StrPath
from npemu.machine import Machine
from npemu.machine.fields import values_of
from npemu.options import Settings, machine_of, to_words


def command_line(command: str, target: StrPath | None, settings: Settings) -> str:
    """The shell command that gives these checked options."""
    words = ["npemu", command]
    if target is not None:
        name = os.fspath(target)
        words.append(os.path.join(os.curdir, name) if name.startswith("-") else name)
    return shlex.join(words + to_words(spelled_out(settings)))


def spelled_out(settings: Settings) -> Settings:
    """A machine that has no file is told by its differences from the default."""
    if not isinstance(settings.get("machine"), Machine | Mapping):
        return settings
    default = values_of(Machine())
    changed = {key: value for key, value in values_of(machine_of(settings)).items() if value != default[key]}
    return {name: value for name, value in settings.items() if name != "machine"} | {"set": changed}
