"""Interleaved CBC, with key set-up and a barrier: a multiprocessor's findings, tried on the microengines."""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.icbc import barriers, buses, prefetch, scaling
from npemu.studies.catalog.icbc.points import FULL, QUICK

_TOPICS = {
    "B1": "Mean speed-up",
    "B2": "The bound",
    "B3": "Cipher by cipher",
    "B4": "Prefetch",
    "B5": "Barriers",
    "B6": "Bus occupancy",
}


def evaluate(bench: Bench) -> Findings:
    scope = QUICK if bench.quick else FULL
    parts = [module.examine(bench, scope) for module in (scaling, prefetch, barriers, buses)]
    return Findings.joined(parts, _TOPICS)


STUDY = Study(
    title="Interleaved CBC on the microengines",
    source=(
        'Dongara and Vijaykumar, "Accelerating Private-Key Cryptography via Multithreading on Symmetric '
        'Multiprocessors", ISPASS 2003'
    ),
    about=[
        "The paper spreads one message over a 1 GHz multiprocessor with caches. Our chip is not theirs, so "
        "the ledger judges the shape of each finding, and shows its values only beside ours. Nothing is "
        "fitted to them.",
        "An ME with one thread stands for a processor, and carries one chain of 32-byte Iblocks. A run "
        "encrypts one unpadded message with the classic kernel on the ixp2800 machine. It starts from the "
        "raw key: the MEs build the schedule, sharing the work for AES, IDEA and Twofish, and meet at a "
        "hardware barrier. A speed-up is over the same run on one ME, whose one chain is plain CBC.",
    ],
    limits=[
        "The paper's machine is not modelled, so its values are not reproduced. Where a mean comes "
        "close to theirs that is chance, as the single ciphers show.",
        "The key set-up is plain microcode that works in scratch. A tuned one would have a smaller serial "
        "share, above all for RC4.",
        "The real chip has no hardware barrier. Its latency of 100 cycles is the paper's figure.",
        "The host derives the chains' IVs, and RC4's chain keys, in no time.",
    ],
    evaluate=evaluate,
    quick_omits="every cipher but RC6 and RC4, with the rows about IDEA, Blowfish and 3DES, and the runs on "
    "8 MEs, on 4 KB and at two of the four clocks. Its verdicts can differ from the full form's",
)
