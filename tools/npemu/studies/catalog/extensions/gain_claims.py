"""What the paper found of the instructions: C4 and C5. Its gains are without the S-box cache."""

from collections.abc import Iterator
from functools import partial

from npemu.studies import Cause, Claim
from npemu.studies.catalog.extensions.measures import Measures, listed, ranked
from npemu.studies.catalog.extensions.points import (
    ALL,
    CIPHERS,
    NO_CACHE,
    NO_ROTATES,
    ROL,
    STOCK,
)
from npemu.studies.criteria import ALMOST_LINEAR, TOLERANCE, little

SLOWS_BY = {"mars": 0.40, "rc6": 0.24}
NEARLY_DOUBLE = ALMOST_LINEAR - 1


def claims(m: Measures) -> Iterator[Claim]:
    yield from _gains(m)
    yield from _no_rotates(m)


def _gains(m: Measures) -> Iterator[Claim]:
    gains = m.gains(NO_CACHE)
    order, average, over_bare = ranked(gains), m.mean_gain(NO_CACHE), m.mean_gain(NO_CACHE, NO_ROTATES)
    cache = m.gains(ALL, NO_CACHE)
    yield Claim(
        "C4",
        "Average",
        "59% over a machine with rotates",
        "the mean gain is at least 25%",
        f"{average:+.0%}",
        not little(average),
    )
    yield Claim(
        "C4",
        "Without rotates",
        "74% over a machine without",
        "the mean gain over that machine is larger",
        f"{over_bare:+.0%}",
        over_bare > average,
    )
    yield Claim(
        "C4",
        "Gains most",
        "IDEA, by 159%",
        "IDEA has the largest gain",
        listed(gains, "+.0%", [*order[:2], "idea"]),
        order[0] == "idea",
        partial(_xbox_flatters, m, gains),
    )
    yield Claim(
        "C4",
        "AES",
        "nearly doubles",
        f"it gains at least {NEARLY_DOUBLE:.0%}",
        f"{gains['aes']:+.0%}",
        gains["aes"] >= NEARLY_DOUBLE,
    )
    yield Claim(
        "C4",
        "Gains least",
        "RC6",
        "RC6 has the smallest gain",
        listed(gains, "+.0%", order[order.index("rc6") :]),
        order[-1] == "rc6",
    )
    yield Claim(
        "C4",
        "S-box cache",
        "adds nothing for AES or Twofish",
        "it adds under 10% for both",
        listed(cache, "+.0%", ("aes", "twofish")),
        max(cache["aes"], cache["twofish"]) < TOLERANCE,
    )


def _xbox_flatters(m: Measures, gains: dict[str, float]) -> Cause:
    without = m.gain(m.one_me("3des", NO_CACHE).but(set={"extensions.xbox": False}), m.one_me("3des"))
    return Cause(
        "Our 3DES has a permutation in every round for xbox to speed up, and the paper's has none.",
        f"Without xbox, 3DES gains {without:+.0%}.",
        ranked(gains | {"3des": without})[0] == "idea",
    )


def _no_rotates(m: Measures) -> Iterator[Claim]:
    slows = m.gains(STOCK, NO_ROTATES)
    yield Claim(
        "C5",
        "Slowed most",
        "MARS and RC6",
        "they lose the most without rotates",
        listed(slows, ".0%", ranked(slows)[:3]),
        set(ranked(slows)[:2]) == set(SLOWS_BY),
    )
    for cipher, published in SLOWS_BY.items():
        yield Claim(
            "C5",
            CIPHERS[cipher],
            f"slows by {published:.0%}",
            "it takes longer by at least half of that",
            f"{slows[cipher]:.0%}",
            slows[cipher] >= published / 2,
            partial(_no_variable_rotate, m, cipher),
        )


def _no_variable_rotate(m: Measures, cipher: str) -> Cause:
    slows = m.gains(ROL, NO_ROTATES)[cipher]
    return Cause(
        "The paper's machine loses a rotate by a register, which the stock ME never had.",
        f"Against an ME with the paper's rol and ror, it takes {slows:.0%} longer.",
        slows >= SLOWS_BY[cipher] / 2,
    )
