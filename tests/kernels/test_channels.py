"""Tables on a named SRAM channel, or copied to every channel."""

import pytest
from chip import STOCK, planned, run

from npemu.errors import UsageError
from npemu.machine import load_machine

SMALL = {"mes": 2, "size": 32}


def accesses(finished):
    return [channel["accesses"] for channel in finished.counters["memories"]["sram"]["channels"]]


def table_reads(name, tables, table, machine=STOCK, **options):
    """By channel: what SRAM serves with the table there, beyond what it does with it in scratch."""
    there, elsewhere = (
        run(name, machine, tables=f"{table}={place}", **SMALL | options) for place in (tables, "scratch")
    )
    return [mine - other for mine, other in zip(accesses(there), accesses(elsewhere), strict=True)]


# Blowfish reads S3 once in each of 16 rounds, and 32 bytes are five blocks with their padding.
READS_OF_A_FLOW = 16 * 5


def test_a_named_channel_serves_every_read():
    assert table_reads("blowfish", "sram:2", "S3") == [0, 0, 16 * READS_OF_A_FLOW, 0]


@pytest.mark.parametrize(("mes", "threads"), [(1, 8), (1, 4), (8, 1)])
def test_threads_spread_evenly_over_the_copies(mes, threads):
    reads = table_reads("blowfish", "sram:all", "S3", mes=mes, threads=threads)
    assert reads == [mes * threads // 4 * READS_OF_A_FLOW] * 4


@pytest.mark.parametrize("count", [3, 8])
def test_any_number_of_channels_share_the_reads(count):
    machine = load_machine(STOCK, {"sram.channels": count})
    assert table_reads("blowfish", "sram:all", "S3", machine, threads=count) == [2 * READS_OF_A_FLOW] * count


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes", {"tables": "sram:all+K=sram:all", "keys": "shared", "opt": "none", "decrypt": True}),
        ("aes", {"tables": "sram:all+K=sram:3", "parallel": "fork-join"}),
        ("aes", {"tables": "GHASH=sram:all", "mode": "gcm", "keys": "shared", "kernel": "tuned"}),
        ("mars", {"tables": "sram:all", "threads": 4}),  # it looks up in halves of its table
        ("md5", {"tables": "sram:all", "mode": "hmac", "keys": "shared"}),
        ("twofish", {"tables": "S2=sram:all+S3=sram:1", "kernel": "tuned"}),
        ("twofish", {"tables": "sram:all+K=sram:all", "key_setup": "me", "threads": 2}),
        ("rc4", {"tables": "sram:1"}),
        ("blowfish", {"tables": "sram:all+K=sram:all", "kernel": "compiled"}),
    ],
)
def test_every_kind_of_kernel_finds_its_copy(name, options):
    made = run(name, **SMALL | options).plan
    assert made.tuned == (options.get("kernel") == "tuned")
    assert any(placed.channel is not None for placed in made.placement)


def test_a_table_of_each_flow_is_on_every_channel_already():
    plain, everywhere = (planned("rc5", tables=f"K={place}", **SMALL) for place in ("sram", "SRAM : All"))
    assert everywhere.job == plain.job


def test_a_named_channel_does_not_overflow_into_the_next():
    small = load_machine(STOCK, {"sram.channel_mb": 1})
    planned("rc4", small, tables="sram", flows=1100, size=0)
    with pytest.raises(UsageError, match="S on channel 2 needs 1,024 B of SRAM"):
        planned("rc4", small, tables="sram:2", flows=1100, size=0)


@pytest.mark.parametrize(
    ("tables", "complaint"),
    [
        ("S3=sram:4", "SRAM has no channel '4'. Use sram:0 to sram:3, or sram:all"),
        ("sram:", "SRAM has no channel ''"),
        ("dram:1", "only SRAM has channels"),
        ("S3=best", "best is not for one table"),
        ("K=sram+Best", "best stands for a search"),
    ],
)
def test_a_bad_place_is_refused(tables, complaint):
    with pytest.raises(UsageError, match=complaint):
        planned("blowfish", tables=tables, **SMALL)
