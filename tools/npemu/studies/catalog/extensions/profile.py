"""What a kernel's instructions are for, told from the macros that they came from, and what they produce."""

from collections import Counter
from dataclasses import dataclass

from npemu.analysis.attribution import frames
from npemu.asm import Image, mix_class
from npemu.emulator.replies import Engine

SUBSTITUTION, MULTIPLY, PERMUTATION = "substitution", "multiply", "permutation"
PLAIN, OUTSIDE = "logic and adds", "I/O and chaining"
# The first kind with a macro on the way to an instruction claims it.
_MACROS = {
    PERMUTATION: {"des_p", "des_permute_in", "des_permute_out"},
    SUBSTITUTION: {"lookup", "lookups_done", "table_hold", "table_replace", "table_exchange"},
    MULTIPLY: {"mul16", "mul32", "mul65537", "key_mul65537"},
    "rotate": {"rotl", "rotl_xor", "rotl_by", "rotr_by"},
    "key fetch": {"key_fetch", "key_load"},
}
KINDS = (*_MACROS, PLAIN, OUTSIDE)
_ROUNDS = {"encrypt_block", "stream_block"}
_FEWEST_RESULTS = 32  # for a share of repeats to mean anything


def kind_of(image: Image, pc: int) -> str:
    macros = {frame.macro for frame in frames(image, pc)}
    if not macros & _ROUNDS:
        return OUTSIDE
    return next((kind for kind, names in _MACROS.items() if macros & names), PLAIN)


def operation_mix(image: Image, engine: Engine) -> dict[str, float]:
    """Each kind's share of the instructions that were executed."""
    counts: Counter[str] = Counter()
    for pc in range(len(image.words)):
        counts[kind_of(image, pc)] += engine["profile"]["executing"][pc]
    return {kind: counts[kind] / counts.total() for kind in KINDS}


def branch_cycles(image: Image, engine: Engine) -> int:
    """The cycles that branches took, and those that they lost. Context swaps are not among them."""
    profile = engine["profile"]
    branches = (pc for pc, word in enumerate(image.words) if mix_class(word).endswith("_branch"))
    return sum(profile["executing"][pc] + profile["aborted"][pc] for pc in branches)


@dataclass(frozen=True)
class Producer:
    """An instruction of the rounds: its results, and how many equalled the one before."""

    kind: str
    results: int
    repeats: int

    @property
    def share(self) -> float:
        return self.repeats / self.results


@dataclass(frozen=True)
class Values:
    """What the probe saw of one thread."""

    chain: int
    producers: list[Producer]

    @property
    def repeating(self) -> float:
        """The share of repeats among all the results."""
        return sum(each.repeats for each in self.producers) / sum(each.results for each in self.producers)

    def highest(self) -> float:
        """The share of repeats of the most predictable instruction."""
        return max(each.share for each in self.producers if each.results >= _FEWEST_RESULTS)


def values_of(image: Image, engine: Engine) -> Values:
    probe = engine["values"]
    assert probe is not None
    producers = [
        Producer(kind, probe["results"][pc], probe["repeats"][pc])
        for pc in range(len(image.words))
        if probe["results"][pc] and (kind := kind_of(image, pc)) != OUTSIDE
    ]
    return Values(probe["longest_chain"], producers)
