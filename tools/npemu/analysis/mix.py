"""The instruction mix."""

from collections import Counter
from collections.abc import Iterable

from npemu.asm import MIX_CLASSES, mix_class
from npemu.emulator.job import Program
from npemu.emulator.replies import Engine


def dynamic_mix(programs: Iterable[Program], engines: Iterable[Engine]) -> dict[str, int]:
    """Instructions executed, by class."""
    code = {program.me: program.words for program in programs}
    executed: Counter[int] = Counter()
    for engine in engines:
        for word, count in zip(code[engine["id"]], engine["profile"]["executing"], strict=False):
            executed[word] += count
    mix: dict[str, int] = dict.fromkeys(MIX_CLASSES, 0)
    for word, count in executed.items():
        mix[mix_class(word)] += count
    return mix
