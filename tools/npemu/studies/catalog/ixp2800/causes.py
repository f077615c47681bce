"""Why a row might differ, and the experiment that tests it. No verdict depends on this file."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from npemu.studies import Cause, Claim, Point
from npemu.studies.catalog.ixp2800.findings import (
    AES_PAIR_GAIN,
    CIPHER_MEAN,
    FINDINGS,
    MIX,
    aes_gain_per_flow,
    cipher_mean,
    class_title,
)
from npemu.studies.catalog.ixp2800.points import TEN, Change, Chip, mix_share, titles, unchanged, with_options
from npemu.studies.criteria import close


@dataclass(frozen=True)
class Retrial:
    """The reason is shown if the row holds after this change."""

    reason: str
    condition: str
    change: Change

    def test(self, chip: Chip, claim: Claim) -> Cause:
        _, finding = FINDINGS[claim.finding]
        claims = finding(Chip(chip.bench, self.change))
        again = next(each for each in claims if each.subject == claim.subject)
        outcome = "holds" if again.holds else "still differs"
        return Cause(self.reason, f"{self.condition}, the row {outcome}: {again.measured}.", again.holds)


@dataclass(frozen=True)
class Recount:
    """For a class of the mix. The reason is shown if the mean then reaches or passes the published one."""

    reason: str
    without: tuple[str, ...] = ()
    condition: str = ""
    change: Change = unchanged

    def test(self, chip: Chip, claim: Claim) -> Cause:
        kind = next(name for name in MIX if class_title(name) == claim.subject)
        changed, kept = Chip(chip.bench, self.change), [name for name in TEN if name not in self.without]
        before = fmean(mix_share(chip(name, 1, 1, opt="none"), kind) for name in TEN)
        after = fmean(mix_share(changed(name, 1, 1, opt="none"), kind) for name in kept)
        left_out = f"without {', '.join(titles(self.without))}" if self.without else ""
        how = " and ".join(filter(None, (self.condition, left_out)))
        shown = _reaches(before, after, MIX[kind])
        return Cause(self.reason, f"{how[0].upper()}{how[1:]}, the mean is {after:.1%}.", shown)


@dataclass(frozen=True)
class Shift:
    """For a number. The reason is shown if this change takes it to the published one, or past it."""

    reason: str
    sentence: str  # with a place for the new number
    change: Change
    measure: Callable[[Chip], float]
    published: float

    def test(self, chip: Chip, claim: Claim) -> Cause:
        after = self.measure(Chip(chip.bench, self.change))
        shown = _reaches(self.measure(chip), after, self.published)
        return Cause(self.reason, self.sentence.format(after), shown)


def _reaches(before: float, after: float, published: float) -> bool:
    return close(after, published) or (before > published) != (after > published)


def _only(name: str, change: Change) -> Change:
    return lambda point: change(point) if point.target == name else point


def _at_level(level: str, **options: Any) -> Change:
    return lambda point: point.but(**options) if point.options["opt"] == level else point


def _both(first: Change, second: Change) -> Change:
    return lambda point: second(first(point))


def _in_two_reads(point: Point) -> Point:
    return point if "burst" in point.options else point.but(burst=32)


# The ME alone at half speed, which is how a kernel of twice the instructions would load the chip.
_HALF_SPEED = with_options(set={"me.clock_mhz": 700, "bus.clock_divider": 1})
_FIRST_READING = with_options(set={"dram.bank_recovery": 20})
_MULTIPLIERS = ("idea", "rc6")

_LEAN_IDEA = "Our IDEA is short enough to load RDRAM as RC6 does, which a longer, compiled one would not."
_BARELY_BOUND = Retrial(
    "RDRAM holds it back only slightly. A costlier access would bind SEAL too, against A10.",
    "With a bank recovery of 20",
    _FIRST_READING,
)

SUSPECTS: dict[tuple[str, str], Retrial | Recount | Shift] = {
    ("A2", "simple ALU"): Recount("The multiply steps of two kernels crowd it out.", _MULTIPLIERS),
    ("A2", "complex ALU"): Recount(
        "We count each step of a multiply, and two kernels are full of them.", _MULTIPLIERS
    ),
    ("A2", "load immediate"): Recount(
        "Five of our kernels keep all their tables in local memory, and so load no addresses.",
        ("des", "idea", "rc5", "rc6", "rc4"),
    ),
    ("A2", "memory"): Recount(
        "AES, Blowfish and SEAL make every look-up in scratch, until their tables are split.",
        condition="with the place switch on",
        change=with_options(opt="place"),
    ),
    ("A2", "conditional branch"): Recount(
        "Our loops are short, and IDEA tests each product for zero.",
        ("idea",),
        "with the unroll switch on",
        with_options(opt="unroll"),
    ),
    ("A2", "unconditional branch"): Recount(
        "Our kernels are macros, and make no calls.",
        condition="with the rounds as a subroutine, as in a 64-byte burst",
        change=with_options(burst=64),
    ),
    ("A2", "other"): Recount(
        "Each look-up in local memory writes a pointer, and waits for it.", ("des", "rc4")
    ),
    ("A3", "AES"): Retrial(
        "Our round keys are in local memory, and cost no references.",
        "With them in scratch",
        _only("aes", with_options(tables="K=scratch")),
    ),
    ("A3", "MD5"): Retrial(
        "Without the burst switch, we read a block in eight commands.",
        "With two",
        _only("md5", with_options(burst=32)),
    ),
    ("A4", "DES"): Retrial(
        "The ME is always busy, so the rate is a count of instructions, and the paper's were compiled.",
        "With our unoptimised kernel",
        _only("des", with_options(opt="none")),
    ),
    ("A4", "slowest"): Retrial(
        "Our DES is faster than the paper's, which puts it level with Blowfish.",
        "With our unoptimised DES, which is close to the printed rate",
        _only("des", with_options(opt="none")),
    ),
    ("A5", "RC6"): Retrial(
        "Unoptimised, we double a word with the multiplier, which a compiler may not have done.",
        "With the reduce switch on in both runs",
        _only("rc6", _at_level("none", opt="reduce")),
    ),
    ("A5", "RC4"): Retrial(
        "The paper's RC4 moved single bytes until it was unrolled. Ours never moves less than RDRAM's 8.",
        "With unoptimised reads eight times as slow, to stand for eight times as many",
        _only("rc4", _at_level("none", set={"dram.latency": 660})),
    ),
    ("A8", "two MEs"): Retrial(
        "The command bus that A10 needs for SEAL is too slow for two MEs of AES. No one value meets both.",
        "With two bus cycles a command",
        with_options(set={"bus.command_cycles": 2}),
    ),
    ("A9", "IDEA"): Retrial(_LEAN_IDEA, "With its ME at half speed", _only("idea", _HALF_SPEED)),
    ("A9", "RC6"): _BARELY_BOUND,
    ("A9", "MD5"): _BARELY_BOUND,
    ("A12", "RC6"): Retrial(
        "It is only slightly bound by RDRAM, and so has less to gain than our short IDEA.",
        "With a bank recovery of 10, and IDEA's ME at half speed",
        _both(with_options(set={"dram.bank_recovery": 10}), _only("idea", _HALF_SPEED)),
    ),
    ("A12", "MD5"): Retrial(
        "Our MD5 makes one access a block, where the paper allows two, and so has little to gain.",
        "With two reads a block before the change",
        _only("md5", _in_two_reads),
    ),
    ("A13", "SHA-1"): Retrial(
        "On one pair AES gains only from sharing the work. Its large gain needs a crowded command bus.",
        "On eight MEs",
        with_options(mes=8),
    ),
    ("A13", "MD5's registers"): Retrial(
        "Our MD5 keeps each thread's message block in local memory, and not in registers.",
        "With local memory too small for eight blocks",
        _only("md5", with_options(set={"me.local_memory_words": 64})),
    ),
    ("A14", "AES per flow"): Shift(
        "The fitted command bus slows AES at flow level, which the gain is measured against.",
        "With one bus cycle a command, the gain is {:+.0%}.",
        with_options(set={"bus.command_cycles": 1}),
        aes_gain_per_flow,
        AES_PAIR_GAIN,
    ),
    ("A15", "ciphers"): Shift(
        "In long bursts the fastest ciphers are bound by their instructions, and ours are not compiled.",
        "With the MEs at half speed, the mean is {:.2f} Gbit/s.",
        _HALF_SPEED,
        cipher_mean,
        CIPHER_MEAN,
    ),
}


def cause_of(chip: Chip, claim: Claim) -> Cause:
    suspect = SUSPECTS.get((claim.finding, claim.subject))
    return suspect.test(chip, claim) if suspect else Cause("No cause is known.", "", False)
