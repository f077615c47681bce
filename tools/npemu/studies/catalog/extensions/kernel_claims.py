"""What the paper found of the ciphers themselves: C1 to C3, C6 and C7."""

from collections.abc import Iterator
from functools import partial

from npemu.studies import Cause, Claim
from npemu.studies.catalog.extensions.measures import LONG_SESSION, Measures, each, listed, ranked
from npemu.studies.catalog.extensions.points import CIPHERS, COMPUTE
from npemu.studies.catalog.extensions.profile import MULTIPLY, PERMUTATION, SUBSTITUTION
from npemu.studies.criteria import TOLERANCE

AES_CANDIDATES = ("aes", "mars", "rc6", "twofish")
LIVES_ON = dict.fromkeys(("idea", "rc6"), MULTIPLY) | dict.fromkeys(
    ("blowfish", "3des", "aes", "twofish"), SUBSTITUTION
)
SMALL_SETUP, NEAR_DATAFLOW, MOST_REPEATS = 0.10, 0.13, 0.063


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
    rest = {kind: share for kind, share in m.mixes[cipher].items() if kind != PERMUTATION}
    largest = ranked(rest)[0]
    return Cause(
        "Our kernel permutes 32 bits in every round, one at a time. The paper's rounds have no permutation.",
        f"Of our other instructions, {rest[largest] / sum(rest.values()):.0%} are {largest}.",
        largest == SUBSTITUTION,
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
    )
    yield Claim(
        "C3",
        "Smallest",
        "3DES and IDEA",
        "they have the two smallest shares at 4 KB",
        listed(shares, ".1%", order[:-4:-1]),
        set(order[-2:]) == {"3des", "idea"},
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
        )
