"""Interleaved CBC, with key set-up and a barrier: a multiprocessor's findings, tried on the microengines."""

from npemu.studies import Bench, Findings, Study
from npemu.studies.catalog.icbc import barriers, buses, prefetch, scaling
from npemu.studies.catalog.icbc.points import FULL, QUICK


def evaluate(bench: Bench) -> Findings:
    scope = QUICK if bench.quick else FULL
    parts = [module.examine(bench, scope) for module in (scaling, prefetch, barriers, buses)]
    return Findings(
        [claim for part in parts for claim in part.claims],
        [section for part in parts for section in part.sections],
        [sentence for part in parts for sentence in part.summary],
    )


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
)
