"""Tables that every thread copies for itself, as the chunks study has them."""

from dataclasses import replace

import pytest

from npemu.ciphers import find_algorithm
from npemu.emulator import Session
from npemu.machine import load_machine
from npemu.plan import Workload, plan

WORKERS, TABLE_WORDS = 3, 256


@pytest.mark.parametrize("tier", ["local", "sram"])
def test_threads_make_their_own_copies(tier):
    workload = Workload(
        mes=WORKERS, threads=1, size=32, keys="shared", opt="all-unroll", tables=f"sram+T1={tier}+K=local",
        private_tables=("T1",), make_copies=True,
    )  # fmt: skip
    planned = plan(find_algorithm("aes"), workload, load_machine())
    with Session(replace(planned.job, strict=True)) as session:
        assert session.run()["reason"] == "finished"
        assert planned.check(session).verified
        read = session.counters()["regions"]["flows"]["read_bytes"]
    # Besides the table, each thread reads a descriptor of less than 64 bytes.
    assert 0 < read - WORKERS * 4 * TABLE_WORDS < WORKERS * 64
