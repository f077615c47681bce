"""The paper's fifteen findings, each as the claims that it makes and the test of each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

from npemu.studies import Claim, Point, Run
from npemu.studies.catalog.ixp2800.points import (
    BLOCK,
    BUS_BOUND,
    CIPHERS,
    COMPUTE_BOUND,
    DRAM_BOUND,
    FASTER_MEMORY,
    HASHES,
    PAIR_MODES,
    STREAM,
    TEN,
    TITLES,
    Chip,
    arbiter,
    gain,
    gain_per_flow,
    limits,
    mix_share,
)
from npemu.studies.criteria import TOLERANCE, almost_linear, close, little

Claims = Iterator[Claim]

CONTROL_STORE = 4096
CODE_SHARES = {"md5": 0.174, "sha1": 0.31}
SHORT_CODE = 200
MIX = {
    "simple_alu": 0.786, "complex_alu": 0.013, "load_immediate": 0.122, "memory": 0.04,
    "conditional_branch": 0.008, "unconditional_branch": 0.007, "other": 0.024,
}  # fmt: skip
RATES = {"md5": 1219, "des": 32.2}
AES_PAIR_GAIN, CIPHER_MEAN = 1.86, 1.5
FULLY_BUSY = 1 - TOLERANCE
NO_STALLS = 0.01
WITHIN = "within 10%"


def class_title(name: str) -> str:
    return name.replace("_", " ").replace("alu", "ALU")


def code_size(chip: Chip) -> Claims:
    words = {name: chip(name, 1, 1, opt="none").result.code_words for name in TEN}
    for name, published in CODE_SHARES.items():
        share = words[name] / CONTROL_STORE
        said, measured = (
            f"{100 * published:.3g}% of the control store",
            f"{share:.1%} ({words[name]:,} words)",
        )
        yield Claim("A1", TITLES[name], said, WITHIN, measured, close(share, published))
    short = sum(words[name] < SHORT_CODE for name in CIPHERS)
    test = "over half are under 200 words"
    yield Claim("A1", "ciphers", "most take under 200 lines", test, f"{short} of 8", short > len(CIPHERS) / 2)
    des = words["des"]
    yield Claim("A1", "DES", "is the exception", "200 words or more", f"{des:,} words", des >= SHORT_CODE)


def mean_mix(chip: Chip) -> Claims:
    groups: dict[str, tuple[str, ...]] = {class_title(name): (name,) for name in MIX}
    for subject, classes in (groups | {"all ALU": ("simple_alu", "complex_alu")}).items():
        published = sum(MIX[name] for name in classes)
        share = fmean(mix_share(chip(name, 1, 1, opt="none"), *classes) for name in TEN)
        said = f"{published:.1%} of instructions"
        yield Claim("A2", subject, said, WITHIN, f"{share:.1%}", close(share, published))


def memory_mix(chip: Chip) -> Claims:
    shares = {name: mix_share(chip(name, 1, 1, opt="none"), "memory") for name in ("aes", *HASHES)}
    yield Claim(
        "A3", "AES", "26% memory instructions", WITHIN, f"{shares['aes']:.1%}", close(shares["aes"], 0.26)
    )
    for name in HASHES:
        yield Claim("A3", TITLES[name], "under 1%", "under 1%", f"{shares[name]:.2%}", shares[name] < 0.01)


def one_thread(chip: Chip) -> Claims:
    rates = {name: chip(name, 1, 1).mbps for name in TEN}
    for name, published in RATES.items():
        measured = f"{rates[name]:,.1f} Mbit/s ({rates[name] / published - 1:+.1%})"
        yield Claim(
            "A4", TITLES[name], f"{published:,} Mbit/s", WITHIN, measured, close(rates[name], published)
        )
    slowest = min(TEN, key=rates.__getitem__)
    measured = f"{TITLES[slowest]}, at {rates[slowest]:,.1f} Mbit/s"
    yield Claim("A4", "slowest", "DES", "the lowest rate of the ten", measured, slowest == "des")
    hashes, stream, block = (fmean(rates[name] for name in group) for group in (HASHES, STREAM, BLOCK))
    said, measured = (
        "hashes, stream ciphers, block ciphers",
        f"{hashes:,.0f}, {stream:,.0f}, {block:,.0f} Mbit/s",
    )
    yield Claim("A4", "order", said, "the groups' means fall", measured, hashes > stream > block)


def generic_gain(chip: Chip, name: str) -> float:
    return gain(chip(name, 1, 1, opt="generic"), chip(name, 1, 1, opt="none"))


def memory_gain(chip: Chip, name: str) -> float:
    return gain(chip(name, 1, 1), chip(name, 1, 1, opt="generic"))


def generic_optimisations(chip: Chip) -> Claims:
    for name in TEN:
        gained, exception = generic_gain(chip, name), name in ("rc4", "aes", "blowfish")
        test = "15% or more" if exception else "under 15%"
        said = f"gains {test}"
        yield Claim("A5", TITLES[name], said, test, f"{gained:+.1%}", (gained >= 0.15) == exception)


def memory_optimisations(chip: Chip) -> Claims:
    for subject, names in {"ciphers": CIPHERS, **{TITLES[name]: (name,) for name in HASHES}}.items():
        generic = fmean(generic_gain(chip, name) for name in names)
        memory = fmean(memory_gain(chip, name) for name in names)
        said, measured = "gain more than generic ones", f"{memory:+.0%} against {generic:+.0%}"
        yield Claim("A6", subject, said, "a larger mean gain", measured, memory > generic)


def one_thread_busy(chip: Chip) -> Claims:
    for name in TEN:
        run = chip(name, 1, 1)
        measured = f"{run.busy:.1%} busy"
        if name in BUS_BOUND:
            stalled = run.share("stalled")
            holds = run.busy < FULLY_BUSY and stalled < NO_STALLS
            test, measured = "under 90% busy, under 1% stalled", f"{measured}, {stalled:.1%} stalled"
            yield Claim("A7", TITLES[name], "waits on latency, without stalls", test, measured, holds)
        else:
            yield Claim(
                "A7", TITLES[name], "close to 100% busy", "90% or more", measured, run.busy >= FULLY_BUSY
            )


def least_gain_from_two(chip: Chip) -> tuple[str, int, float]:
    """The algorithm and thread count that a second ME speeds up least, and by how many times."""
    speed_ups = {(name, n): 1 + gain(chip(name, 2, n), chip(name, 1, n)) for name in TEN for n in (1, 8)}
    (name, threads), least = min(speed_ups.items(), key=lambda item: item[1])
    return name, threads, least


def two_mes(chip: Chip) -> Claims:
    name, _, least = least_gain_from_two(chip)
    test, measured = "all ten 1.8 times, at 1 and 8 threads", f"at least {least:.2f} times ({TITLES[name]})"
    yield Claim("A8", "two MEs", "about twice one", test, measured, almost_linear(least))
    for name in TEN:
        gained, helps = gain(chip(name, 1, 8), chip(name, 1, 1)), name in BUS_BOUND
        said = "more threads help" if helps else "more threads do not help"
        test = f"8 threads gain {'25% or more' if helps else 'under 25%'}"
        yield Claim("A8", TITLES[name], said, test, f"{gained:+z.0%}", little(gained) != helps)


def eight_mes(chip: Chip) -> Claims:
    for name in TEN:
        run = chip(name, 8, 8)
        gained = gain(run, chip(name, 4, 8))
        measured = f"{1 + gained:.2f} times, {run.busy:.0%} busy"
        if name in COMPUTE_BOUND:
            said, holds = (
                "almost linear from 4 to 8 MEs",
                almost_linear(1 + gained) and run.busy >= FULLY_BUSY,
            )
            yield Claim("A9", TITLES[name], said, "1.8 times, and 90% busy", measured, holds)
        else:
            said = "gains little from 4 to 8 MEs"
            yield Claim("A9", TITLES[name], said, "under 1.25 times", measured, little(gained))


def bus_bound(chip: Chip) -> Claims:
    for name in BUS_BOUND:
        run = chip(name, 8, 8)
        counts = arbiter(run)
        full = counts.idle_queue_full / counts.cycles
        yield Claim(
            "A10",
            TITLES[name],
            "bound by the command bus",
            "it is a limit, and the arbiter is idle on full queues under 6% of the time",
            f"{limit_text(run)}; grants {counts.utilization:.0%}, idle on full queues {full:.1%}",
            "command-bus" in limits(run) and full < 0.06,
        )


def dram_bound(chip: Chip) -> Claims:
    for name in DRAM_BOUND:
        run = chip(name, 8, 8)
        counts = arbiter(run)
        idle, full = 1 - counts.granted / counts.cycles, counts.idle_queue_full / counts.cycles
        yield Claim(
            "A11",
            TITLES[name],
            "bound by RDRAM",
            "it is a limit, the arbiter is mostly idle, and over 90% of that on full queues",
            f"{limit_text(run)}; idle {idle:.0%}, "
            f"on full queues {full / idle:.0%} of that ({full:.0%} of all cycles)",
            "dram" in limits(run) and idle > 0.5 and full / idle > 0.9,
        )


def limit_text(run: Run) -> str:
    return f"limit: {' + '.join(limits(run))}"


def memory_upgrade(chip: Chip, name: str) -> float:
    return gain(chip(name, 8, 8, burst=64, set=FASTER_MEMORY), chip(name, 8, 8))


def faster_memory(chip: Chip) -> Claims:
    others = [memory_upgrade(chip, name) for name in TEN if name not in DRAM_BOUND]
    for name in DRAM_BOUND:
        gained = memory_upgrade(chip, name)
        said, test = "gains most from faster memory and bursts", "more than any of the other six"
        measured = f"{gained:+z.0%} against {max(others):+.0%}"
        yield Claim("A12", TITLES[name], said, test, measured, gained > max(others))
    for name in ("rc4", "rc5", "rc6"):
        run = chip(name, 8, 8, burst=64)
        subject, said = f"{TITLES[name]} in bursts", "no longer bound by RDRAM"
        yield Claim("A12", subject, said, "it is not a limit", limit_text(run), "dram" not in limits(run))
    small = sum(gained < 0.1 for gained in others)
    said, test = "usually gain under 10%", "over half do"
    yield Claim("A12", "the other six", said, test, f"{small} of 6", small > len(others) / 2)


def pair_gains(chip: Chip, name: str) -> dict[int, float]:
    """A flow's gain from a second ME, by the thread counts that fit."""
    runs = {threads: chip.in_pairs(name, 2, threads) for threads in (1, 4, 8)}
    return {threads: gain_per_flow(run, chip(name, 1, threads)) for threads, run in runs.items() if run}


def one_pair(chip: Chip) -> Claims:
    gains = {name: pair_gains(chip, name) for name in PAIR_MODES}
    for name in ("aes", "des"):
        one, *more = gains[name].values()
        measured = ", ".join(f"{gained:+z.0%} with {threads}" for threads, gained in gains[name].items())
        said, test = "fork-join gains much more with 4 or 8 threads", "by 25 points or more"
        yield Claim("A13", TITLES[name], said, test, measured, not little(max(more) - one))
    best = {name: max(gains[name].values()) for name in PAIR_MODES}
    ciphers = min(best["aes"], best["des"])
    for name in HASHES:
        test, measured = "its best gain is below AES's and DES's", f"{best[name]:+.0%} against {ciphers:+.0%}"
        yield Claim("A13", TITLES[name], "the hashes gain least", test, measured, best[name] < ciphers)
    fits = 8 in gains["md5"]
    said, measured = "too few for eight threads", "it runs" if fits else "it is refused"
    yield Claim("A13", "MD5's registers", said, "it is refused", measured, not fits)


def most_threads_in_pairs(chip: Chip, name: str) -> Run:
    return chip.in_pairs(name, 8, 8) or chip(name, 8, 4, parallel=PAIR_MODES[name])


def four_pairs(chip: Chip) -> Claims:
    gained = gain_per_flow(most_threads_in_pairs(chip, "aes"), chip("aes", 8, 8))
    yield Claim("A14", "AES per flow", "gains 186%", WITHIN, f"{gained:+z.0%}", close(gained, AES_PAIR_GAIN))
    for name in PAIR_MODES:
        gained, wins = gain(most_threads_in_pairs(chip, name), chip(name, 8, 8)), name == "aes"
        said = f"{'' if wins else 'not '}much above flow level"
        test = "gains 25% or more" if wins else "gains under 25%"
        yield Claim("A14", f"{TITLES[name]} in total", said, test, f"{gained:+z.0%}", little(gained) != wins)


def best_rate(chip: Chip, name: str) -> float:
    """In Gbit/s, over the paper's set-ups at eight MEs."""
    runs = [chip(name, 8, 8), chip(name, 8, 8, burst=64, set=FASTER_MEMORY)]
    runs += [most_threads_in_pairs(chip, name)] if name in PAIR_MODES and chip == chip.classic else []
    return max(run.mbps for run in runs) / 1000


def best_of_all(chip: Chip) -> Claims:
    best = {name: best_rate(chip, name) for name in TEN}
    for name in (*HASHES, *STREAM):
        floor = 5 if name in HASHES else 2
        said = f"over {floor} Gbit/s"
        yield Claim("A15", TITLES[name], said, said, f"{best[name]:.2f} Gbit/s", best[name] > floor)
    mean = fmean(best[name] for name in CIPHERS)
    yield Claim(
        "A15", "ciphers", "average 1.5 Gbit/s", WITHIN, f"{mean:.2f} Gbit/s", close(mean, CIPHER_MEAN)
    )
    fast = [TITLES[name] for name in BLOCK if best[name] > 2]
    yield Claim(
        "A15", "block ciphers", "some exceed 2 Gbit/s", "at least one", ", ".join(fast) or "none", bool(fast)
    )


FINDINGS: dict[str, tuple[str, Callable[[Chip], Claims]]] = {
    "A1": ("code size", code_size),
    "A2": ("mean instruction mix", mean_mix),
    "A3": ("memory instructions", memory_mix),
    "A4": ("one thread's rate", one_thread),
    "A5": ("generic optimisations", generic_optimisations),
    "A6": ("memory optimisations", memory_optimisations),
    "A7": ("one thread's utilization", one_thread_busy),
    "A8": ("one and two MEs", two_mes),
    "A9": ("four to eight MEs", eight_mes),
    "A10": ("the command bus at 8 MEs", bus_bound),
    "A11": ("RDRAM at 8 MEs", dram_bound),
    "A12": ("faster memory, at 8 MEs", faster_memory),
    "A13": ("a flow on a pair of MEs", lambda chip: one_pair(chip.classic)),
    "A14": ("pairs, at 8 MEs", lambda chip: four_pairs(chip.classic)),
    "A15": ("best rates, at 8 MEs", best_of_all),
}


def ledger_points(chip: Chip) -> Iterator[Point]:
    """The runs that the findings read, so that they can be made together."""
    for name in TEN:
        yield from (chip.point(name, 1, 1, opt) for opt in ("none", "generic", "all"))
        yield from (chip.point(name, *size) for size in ((2, 1), (1, 8), (2, 8), (4, 8), (8, 8)))
        yield chip.point(name, 8, 8, burst=64, set=FASTER_MEMORY)
    yield from (chip.point(name, 8, 8, burst=64) for name in ("rc4", "rc5", "rc6"))
    for name in PAIR_MODES:
        yield from (chip.classic.point(name, *size) for size in ((1, 1), (1, 4), (1, 8), (8, 8)))
        yield from (chip.classic.pair_point(name, *size) for size in ((2, 1), (2, 4), (2, 8), (8, 8)))


def judge(chip: Chip, experiment: str) -> list[Claim]:
    chip.bench.run(experiment, ledger_points(chip))
    return [claim for _, finding in FINDINGS.values() for claim in finding(chip)]


def in_their_group(claims: Iterable[Claim]) -> list[str]:
    """The algorithms that meet the test of the group in which the paper puts them."""
    groups = {"A9": COMPUTE_BOUND, "A10": BUS_BOUND, "A11": DRAM_BOUND}
    holding = {(claim.finding, claim.subject) for claim in claims if claim.holds}
    return [name for finding, names in groups.items() for name in names if (finding, TITLES[name]) in holding]


def whole_findings(claims: Sequence[Claim]) -> set[str]:
    return {claim.finding for claim in claims} - {claim.finding for claim in claims if not claim.holds}


def listed_rows(claims: Iterable[Claim]) -> str:
    subjects: dict[str, list[str]] = {}
    for claim in claims:
        subjects.setdefault(claim.finding, []).append(claim.subject)
    return "; ".join(f"{finding} {', '.join(names)}" for finding, names in subjects.items()) or "none"
