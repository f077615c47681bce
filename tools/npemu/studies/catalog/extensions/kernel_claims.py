"""What the paper found of the ciphers themselves: C1 to C3, C6 and C7."""

from collections.abc import Iterator
from functools import partial

from npemu.studies import Cause, Claim
from npemu.studies.catalog.extensions.measures import LONG_SESSION, Measures, each, listed, ranked
from npemu.studies.catalog.extensions.points import CACHE, CIPHERS, COMPUTE, KEPT, SESSION, XBOX, only
from npemu.studies.catalog.extensions.profile import MULTIPLY, PERMUTATION, SUBSTITUTION
from npemu.studies.criteria import TOLERANCE

AES_CANDIDATES = ("aes", "mars", "rc6", "twofish")
LIVES_ON = dict.fromkeys(("idea", "rc6"), MULTIPLY) | dict.fromkeys(
    ("blowfish", "3des", "aes", "twofish"), SUBSTITUTION
)
SMALL_SETUP, NEAR_DATAFLOW, MOST_REPEATS = 0.10, 0.13, 0.063
_CONSTANT = 0.9  # an instruction that repeats this often gives one value, and misses only its first


def claims(m: Measures) -> Iterator[Claim]:
    for finding in (_rates, _mix, _setup, _limits, _repeats):
        yield from finding(m)


def _rates(m: Measures) -> Iterator[Claim]:
    rates = each(lambda c: m.rate(m.one_me(c)))
    order, candidates = ranked(rates), {c: rates[c] for c in AES_CANDIDATES}
    yield Claim(
        "C1",
        "Fastest",
        "RC4, at 88.16 bytes per 1,000 cycles",
        "RC4 has the highest rate",
        listed(rates, ".1f", [*order[:2], "rc4"]),
        order[0] == "rc4",
        partial(_packed_state, m, rates),
    )
    yield Claim(
        "C1",
        "AES candidates",
        "AES leads, at 48.51",
        "AES beats MARS, RC6 and Twofish",
        listed(candidates, ".1f"),
        ranked(candidates)[0] == "aes",
        partial(_one_at_a_time, m),
    )
    yield Claim(
        "C1",
        "Slowest",
        "3DES, at 7.32",
        "3DES has the lowest rate",
        listed(rates, ".1f", [*order[-2:], "3des"]),
        order[-1] == "3des",
    )


def _packed_state(m: Measures, rates: dict[str, float]) -> Cause:
    rate = m.rate(m.points.one_me("rc4").but(threads=2))
    return Cause(
        "Eight RC4 states fit local memory only as packed bytes, and the ME has no byte loads or stores.",
        f"With two threads, whose states fit as words, RC4 runs at {rate:.1f}.",
        rate > max(rates.values()),
    )


def _one_at_a_time(m: Measures) -> Cause:
    limits = each(m.dataflow_rate, AES_CANDIDATES)
    return Cause(
        "AES has many look-ups that do not depend on each other. A superscalar overlaps them, and an ME "
        "pays several instructions for each in turn.",
        f"By their dataflow limits, the rates would be: {listed(limits, '.0f')}.",
        ranked(limits)[0] == "aes",
    )


def _mix(m: Measures) -> Iterator[Claim]:
    for cipher, kind in LIVES_ON.items():
        mix = m.mixes[cipher]
        yield Claim(
            "C2",
            CIPHERS[cipher],
            f"lives on {kind}",
            f"{kind} is the largest kind of instruction",
            listed(mix, ".0%", [*ranked(mix)[:2], kind]),
            ranked(mix)[0] == kind,
            partial(_permutations, m, cipher) if mix[PERMUTATION] else None,
        )


def _permutations(m: Measures, cipher: str) -> Cause:
    mix = m.mix(m.points.counted(cipher, XBOX))
    return Cause(
        "Our kernel permutes 32 bits in every round, one at a time. The paper's rounds have no permutation.",
        f"With xbox to do it, the mix is {listed(mix, '.0%', ranked(mix)[:2])}.",
        ranked(mix)[0] == SUBSTITUTION,
    )


def _setup(m: Measures) -> Iterator[Claim]:
    shares = each(m.setup_share)
    order, long = ranked(shares), m.setup_share("blowfish", LONG_SESSION)
    for cipher in (c for c in CIPHERS if c != "blowfish"):
        yield Claim(
            "C3",
            CIPHERS[cipher],
            "set-up is below 10% of a session by 4 KB",
            "below 10% at 4 KB",
            f"{shares[cipher]:.1%}",
            shares[cipher] < SMALL_SETUP,
            partial(_setup_waits, m, cipher),
        )
    yield Claim(
        "C3",
        "Largest",
        "Blowfish is the exception",
        "its share at 4 KB is the largest, and over 10%",
        listed(shares, ".0%", [*order[:2], "blowfish"]),
        order[0] == "blowfish" and shares["blowfish"] > SMALL_SETUP,
    )
    yield Claim(
        "C3",
        "Blowfish",
        "needs over 64 KB",
        "at least 10% at 64 KB",
        f"{long:.1%}",
        long >= SMALL_SETUP,
        partial(_blowfish_setup, m),
    )
    yield Claim(
        "C3",
        "Smallest",
        "3DES and IDEA",
        "they have the two smallest shares at 4 KB",
        listed(shares, ".1%", order[:-4:-1]),
        set(order[-2:]) == {"3des", "idea"},
        partial(_slow_bulk, m),
    )


def _setup_waits(m: Measures, cipher: str) -> Cause:
    point = m.points.keyed(cipher)
    quick = m.setup_cycles(point.but(set=only(KEPT[COMPUTE])))
    share = quick / (quick + m.bench[point].result.key_setup.bulk_cycles)
    return Cause(
        "Set-up builds its tables outside the ME, and its one thread waits for each reference.",
        f"With ideal memory it takes {quick:,} cycles instead of {m.setup_cycles(point):,}, "
        f"which would be {share:.1%} of the same session.",
        share < SMALL_SETUP,
    )


def _blowfish_setup(m: Measures) -> Cause:
    point, least = m.points.keyed("blowfish"), 521 * 8
    worth = SESSION * m.setup_cycles(point) / m.bench[point].result.key_setup.bulk_cycles
    return Cause(
        f"Set-up is 521 encryptions, or {least:,} bytes' worth, and here they cost little more "
        "than any others.",
        f"It takes as long as {worth:,.0f} bytes of the session, so it falls to 10% at "
        f"{9 * worth / 1024:.0f} KB.",
        least <= worth <= 1.5 * least,
    )


def _slow_bulk(m: Measures) -> Cause:
    shares = each(lambda c: m.setup_share(c, machine=CACHE), ("3des", "idea", "aes"))
    return Cause(
        "AES's share is small only because its session is slow: one thread waits for the tables in scratch.",
        f"With those in the S-box cache, the shares are {listed(shares, '.1%')}.",
        ranked(shares)[0] == "aes",
    )


def _limits(m: Measures) -> Iterator[Claim]:
    branches, room = each(m.branch_share), each(m.headroom)
    memory = each(lambda c: m.limited_speed(c, COMPUTE) - 1)
    near = [c for c in CIPHERS if room[c] <= NEAR_DATAFLOW]
    yield Claim(
        "C6",
        "Branches",
        "do not limit the kernels",
        "they take under 10% of every cipher's cycles",
        f"at most {listed(branches, '.1%', ranked(branches)[:1])}",
        max(branches.values()) < TOLERANCE,
    )
    yield Claim(
        "C6",
        "Memory",
        "does not limit the kernels",
        "ideal memories and buses gain under 10% for every cipher",
        f"at most {listed(memory, '+.1%', ranked(memory)[:1])}",
        max(memory.values()) < TOLERANCE,
    )
    yield Claim(
        "C6",
        "Dataflow limit",
        "most run within 13% of it",
        "more than half have at most 13% of headroom",
        f"{len(near)} of {len(room)}; the least is {listed(room, '.0%', ranked(room)[-1:])}",
        2 * len(near) > len(room),
        partial(_single_issue, m),
    )
    yield Claim(
        "C6",
        "Most headroom",
        "AES and RC4 have much, and Twofish 32%",
        "AES and RC4 have the most, and Twofish is next",
        listed(room, ",.0%", ranked(room)[:4]),
        set(ranked(room)[:2]) == {"aes", "rc4"} and ranked(room)[2] == "twofish",
    )


def _single_issue(m: Measures) -> Cause:
    widths = each(m.parallelism)
    return Cause(
        "An ME issues one instruction a cycle, where the paper's Alpha issues several.",
        f"To reach the limit it would have to issue {min(widths.values()):.1f} to "
        f"{max(widths.values()):.0f} at once.",
        min(widths.values()) > 1 + NEAR_DATAFLOW,
    )


def _repeats(m: Measures) -> Iterator[Claim]:
    for cipher, values in m.values.items():
        yield Claim(
            "C7",
            CIPHERS[cipher],
            "no value repeats its last more than 6.3% of the time",
            "no instruction of the rounds does",
            f"at most {values.highest():.1%}",
            values.highest() <= MOST_REPEATS,
            partial(_constants, m, cipher),
        )


def _constants(m: Measures, cipher: str) -> Cause:
    rest = m.values[cipher].highest(lambda each: each.share < _CONSTANT and each.kind != PERMUTATION)
    bits = ", or a single bit of a permutation" if m.mixes[cipher][PERMUTATION] else ""
    return Cause(
        f"Some instructions of the unrolled rounds only load a constant or a round key{bits}.",
        f"Of those whose result varies{', outside the permutations' if bits else ''}, "
        f"none repeats more than {rest:.1%} of the time.",
        rest <= MOST_REPEATS,
    )
