"""The cipher study that was run on Intel's IXP2800 simulator in 2004."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from npemu.studies import Bench, Claim, Findings, Study
from npemu.studies.catalog.ixp2800.calibration import describe_fit, describe_refit, marked
from npemu.studies.catalog.ixp2800.causes import CAUSES
from npemu.studies.catalog.ixp2800.compiled import comparison, verdict
from npemu.studies.catalog.ixp2800.experiments import EXPERIMENTS
from npemu.studies.catalog.ixp2800.findings import FINDINGS, RATES, in_their_group, judge
from npemu.studies.catalog.ixp2800.points import PRESET, TEN, TITLES, Chip
from npemu.studies.catalog.ixp2800.proposals import hardware


def evaluate(bench: Bench) -> Findings:
    chip = Chip(bench, kernel=bench.kernel)
    claims, topics = _claims(chip), {finding: topic for finding, (topic, _) in FINDINGS.items()}
    sections = [] if bench.quick else [experiment(chip, title) for title, experiment in EXPERIMENTS.items()]
    if chip == chip.classic:
        sections += [] if bench.quick else [hardware(chip, "Hardware changes")]
        return Findings(claims, [describe_fit(chip, claims), *sections], _summary(chip, claims), topics)
    classic, refits = _claims(chip.classic), [] if bench.quick else [describe_refit(chip)]
    summary = [verdict(classic, claims), *_summary(chip, claims)]
    return Findings(claims, [comparison(chip, classic, claims), *refits, *sections], summary, topics, classic)


def _claims(chip: Chip) -> list[Claim]:
    def explained(claim: Claim) -> Claim:
        cause = CAUSES.get((claim.finding, claim.subject))
        return replace(claim, cause=partial(cause, chip)) if cause else claim

    return [explained(marked(claim)) for claim in judge(chip, "Ledger")]


def _summary(chip: Chip, claims: Sequence[Claim]) -> list[str]:
    md5, right = chip("md5", 1, 1).mbps, in_their_group(claims)
    wrong = [TITLES[name] for name in TEN if name not in right]
    scaling = [c.subject for c in claims if c.finding == "A9" and not c.holds and c.subject not in wrong]
    return [
        f"One thread of MD5 runs at {md5:,.0f} Mbit/s, {md5 / RATES['md5'] - 1:+.1%} from the printed rate.",
        f"After fitting, {len(right) if wrong else 'all'} of the ten algorithms have the paper's "
        "bottleneck at eight MEs"
        + (f" (not {', '.join(wrong)})" if wrong else "")
        + (f", though {' and '.join(scaling)} scale further than in the paper." if scaling else "."),
    ]


STUDY = Study(
    title="Validation against the 2004 IXP2800 cipher study",
    source="Tan, Lin, Yin and Li, Optimization and Benchmark of Cryptographic Algorithms on Network "
    "Processors, IEEE Micro, 2004",
    about=(
        f"Ten algorithms run on the preset {PRESET}, or on its refit if they are compiled, with one flow to "
        "a thread and the block ciphers in CBC. Every output is checked. A rate is the steady one, "
        "over 1 to 16 KB a flow. A1 to A3 use no optimisations, and A9 to A12, A14 and A15 use eight "
        "threads on each ME.",
        "The criteria were written down before the runs. A number holds within 10%, a little gain is under "
        "25%, and almost linear is 1.8 times for twice the MEs. Each row gives its own test. A1 to A15 are "
        "our numbering of the paper's findings. A row is marked fitted if something was chosen with it in "
        "view.",
        "A row that differs has a cause only where the paper's text or a separate measurement supports one. "
        "The rest are marked unexplained. A change that would make a row hold is not counted as a cause.",
    ),
    limits=(
        "We have neither the silicon nor Intel's simulator. No cycle count has been compared with either.",
        "The findings come from the paper's text and tables, without its charts. They give two absolute "
        "rates for one thread, and otherwise mostly orderings and thresholds.",
        "We have neither the paper's C nor its compiler, and our classic kernels are microcode. A rate that "
        "agrees says that two kernels are of similar length, as much as it says that the timing is right.",
        "The unloaded latencies are inputs, so they are no test. Branch costs, queue depths, bank timing "
        "and the links between MEs are assumed.",
        "The findings about load, A9 to A11, are fitted. The default preset, ixp2800, does not reproduce "
        "them.",
        "Nothing published checks the results for 16 MEs, or those for the proposed hardware changes.",
    ),
    evaluate=evaluate,
    quick_omits="the charts and their experiments, the fit's neighbours and the hardware changes. Its rows "
    "and verdicts are those of the full form",
    kernels=("classic", "compiled"),
    judge=lambda bench: judge(Chip(bench, kernel=bench.kernel), "Ledger"),
)
