"""Two plans on one chip."""

import hashlib
from dataclasses import replace
from itertools import pairwise

import pytest
from chip import STOCK, algorithm

from npemu.emulator import Session
from npemu.plan import AddressSpace, Workload, merged, plan
from npemu.plan.refusals import Conflict
from npemu.runner.key_setup import measure

QUICK = {"size": 100, "opt": "all-unroll"}


def side_by_side(*parts):
    """Each part is a name, its MEs and its options."""
    space, plans = AddressSpace(STOCK), []
    for number, (name, mes, options) in enumerate(parts):
        workload = Workload(**QUICK | options)
        plans.append(plan(algorithm(name), workload, STOCK, mes, space.for_part(f"{name}{number}")))
        space = plans[-1].space
    return plans


def run_together(plans):
    job = replace(merged([each.job for each in plans]), strict=True)
    regions = sorted(job.regions, key=lambda region: (region.tier, region.address))
    assert not any(a.tier == b.tier and a.address + a.size > b.address for a, b in pairwise(regions))
    with Session(job) as session:
        assert session.run()["reason"] == "finished"
        outcomes = [each.check(session) for each in plans]
        assert [outcome.verified for outcome in outcomes] == [True] * len(plans)
        for each in plans:
            assert each.key_setup is None or measure(each, each.key_setup, session)[0].verified
        return outcomes, session.counters()


def test_aes_and_sha1_share_a_chip():
    aes, sha1 = plans = side_by_side(("aes", range(8), {}), ("sha1", range(8, 16), {"flows": 70}))
    assert (list(aes.roles), list(sha1.roles)) == (list(range(8)), list(range(8, 16)))
    (_, digests), counters = run_together(plans)
    assert list(digests.outputs) == [hashlib.sha1(flow.data).digest() for flow in sha1.request.flows]
    # 64 flows of seven blocks, and 70 digests of 20 bytes, each written as 24.
    written = {name: counters["regions"][f"{name}:output"]["write_bytes"] for name in ("aes0", "sha11")}
    assert [counters["regions"][f"{name}:input"]["read_bytes"] for name in written] == [64 * 112, 70 * 128]
    assert counters["progress"][-1][1] == 64 * 112 + 70 * 128
    assert written == {"aes0": 64 * 112, "sha11": 70 * 24}


@pytest.mark.parametrize(
    "options",
    [
        {"parallel": "pipeline", "mode": "ctr", "threads": 2},
        {"parallel": "fork-join", "threads": 2},
        {"key_setup": "me-parallel", "threads": 2},
    ],
)
def test_rings_links_and_barriers_do_not_collide(options):
    run_together(side_by_side(("aes", range(1, 5), options), ("aes", range(7, 11), options | {"seed": 1})))


@pytest.mark.parametrize(
    ("mes", "options", "message"),
    [
        ([4, 5], {"key_setup": "me", "barrier": "hardware"}, "one hardware barrier"),
        ([4, 6], {"parallel": "fork-join"}, "pairs of neighbours"),
        ([12, 13, 14], {"parallel": "pipeline"}, "among MEs 0 to 11"),
    ],
)
def test_what_cannot_be_shared_is_refused(mes, options, message):
    with pytest.raises(Conflict, match=message):
        side_by_side(("rc4", [0, 1], {"key_setup": "me", "barrier": "hardware"}), ("aes", mes, options))
