"""What the paper found of the instructions: C4 and C5. Its gains are without the S-box cache."""

from collections.abc import Iterator
from functools import partial

from npemu.studies import Cause, Claim
from npemu.studies.catalog.extensions.measures import Measures, each, listed, ranked
from npemu.studies.catalog.extensions.points import (
    ALL,
    CIPHERS,
    MACHINES,
    NO_CACHE,
    NO_ROTATES,
    ROL,
    SBOX,
    STOCK,
)
from npemu.studies.catalog.extensions.profile import SUBSTITUTION
from npemu.studies.criteria import ALMOST_LINEAR, TOLERANCE, little

SLOWS_BY = {"mars": 0.40, "rc6": 0.24}
NEARLY_DOUBLE = ALMOST_LINEAR - 1
ROOMY = {"me.local_memory_words": 4096}  # every table of any cipher fits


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
        partial(_aes_out_of_reach, m),
    )
    yield Claim(
        "C4",
        "Gains least",
        "RC6",
        "RC6 has the smallest gain",
        listed(gains, "+.0%", order[order.index("rc6") :]),
        order[-1] == "rc6",
        partial(_out_of_reach, m, gains),
    )
    yield Claim(
        "C4",
        "S-box cache",
        "adds nothing for AES or Twofish",
        "it adds under 10% for both",
        listed(cache, "+.0%", ("aes", "twofish")),
        max(cache["aes"], cache["twofish"]) < TOLERANCE,
        partial(_small_local_memory, m),
    )


def _xbox_flatters(m: Measures, gains: dict[str, float]) -> Cause:
    without = m.gain(m.one_me("3des", NO_CACHE).but(set={"extensions.xbox": False}), m.one_me("3des"))
    return Cause(
        "Our 3DES has a permutation in every round for xbox to speed up, and the paper's has none.",
        f"Without xbox, 3DES gains {without:+.0%}.",
        ranked(gains | {"3des": without})[0] == "idea",
    )


def _aes_out_of_reach(m: Measures) -> Cause:
    one, sixteen = m.gains(ALL)["aes"], m.gains(ALL, sixteen=True)["aes"]
    return Cause(
        "Without the cache, sbox reaches only the two of AES's five tables that fit local memory. And on one "
        "ME the threads already hide the waits for the others, so only instructions can be saved.",
        f"With the cache AES gains {one:+.0%} on one ME, and {sixteen:+.0%} on sixteen, which "
        "compete for memory.",
        sixteen >= NEARLY_DOUBLE,
    )


def _out_of_reach(m: Measures, gains: dict[str, float]) -> Cause:
    lower = [c for c in CIPHERS if gains[c] < gains["rc6"]]
    roomy = each(lambda c: m.gain(m.one_me(c, NO_CACHE).but(set=ROOMY), m.one_me(c)), lower)
    return Cause(
        "sbox reads only words in local memory. RC4's states are packed bytes there, and other "
        "tables do not fit.",
        f"With 16 KB of local memory as well, the gains are {listed(roomy, '+.0%')}.",
        min(roomy.values()) > gains["rc6"],
    )


def _small_local_memory(m: Measures) -> Cause:
    like_the_alpha = ROOMY | {"extensions.sbox_latency": 1}
    ahead = each(
        lambda c: m.gain(m.one_me(c, ALL), m.one_me(c, NO_CACHE).but(set=like_the_alpha)), ("aes", "twofish")
    )
    return Cause(
        "A processor's data cache holds every table, and a superscalar hides sbox's second cycle. "
        "An ME's local memory holds two tables, and the ME waits for that cycle.",
        "Over a machine with 16 KB of local memory and a one-cycle sbox, "
        f"the cache gains: {listed(ahead, '+.0%')}.",
        max(ahead.values()) < TOLERANCE,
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
    reason = "The stock ME has no rotate by a register to lose, and a constant one costs only a cycle more."
    slows = m.gains(ROL, NO_ROTATES)[cipher]
    experiment = f"Against a machine with rol and ror, it takes {slows:.0%} longer"
    if m.mixes[cipher][SUBSTITUTION]:
        with_rol, without = (m.one_me(cipher, name).but(set=MACHINES[SBOX]) for name in (ROL, NO_ROTATES))
        slows = m.gain(with_rol, without)
        reason += " Its look-ups cost several instructions each, which leaves rotates a smaller share."
        experiment += f", and {slows:.0%} if both machines have sbox"
    return Cause(reason, f"{experiment}.", slows >= SLOWS_BY[cipher] / 2)
