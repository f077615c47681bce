"""Why a row differs, where the paper's text and a run's own counters say so. No verdict depends on this."""

from collections.abc import Callable
from functools import partial

from npemu.studies import Cause
from npemu.studies.catalog.ixp2800.findings import FULLY_BUSY, RATES, least_gain_from_two
from npemu.studies.catalog.ixp2800.points import TITLES, Chip, arbiter

_ME_MHZ = 1400


def _kernel_length(name: str, block_bytes: int, chip: Chip) -> Cause:
    run = chip(name, 1, 1)
    ours, theirs = (8 * block_bytes * _ME_MHZ / rate for rate in (run.mbps, RATES[name]))
    return Cause(
        "The paper's ME is close to 100% busy too (A7), so the gap is in the ME's own work, not in memory.",
        f"Ours is {run.busy:.1%} busy, and takes {ours:,.0f} cycles a block against their {theirs:,.0f}.",
        run.busy >= FULLY_BUSY,
    )


def _no_single_bytes(chip: Chip) -> Cause:
    memories = (chip("rc4", 1, 1, opt=opt).result.memories["dram"] for opt in ("none", "generic"))
    before, after = (dram.read_bytes / dram.reads for dram in memories)
    return Cause(
        "The paper credits unrolling with moving RC4's data in words, not bytes. Ours reads words anyway.",
        f"A read of its input brings {before:.0f} bytes without the generic optimisations, "
        f"and {after:.0f} with them.",
        before == after,
    )


def _bus_full_at_two(chip: Chip) -> Cause:
    name, threads, _ = least_gain_from_two(chip)
    granting = arbiter(chip(name, 2, threads)).utilization
    return Cause(
        f"Two MEs of {TITLES[name]} already fill the command bus, whose rate is fitted to eight.",
        f"Its arbiter grants in {granting:.0%} of its cycles.",
        granting >= FULLY_BUSY,
    )


CAUSES: dict[tuple[str, str], Callable[[Chip], Cause]] = {
    ("A4", "MD5"): partial(_kernel_length, "md5", 64),
    ("A4", "DES"): partial(_kernel_length, "des", 8),
    ("A5", "RC4"): _no_single_bytes,
    ("A8", "two MEs"): _bus_full_at_two,
}
