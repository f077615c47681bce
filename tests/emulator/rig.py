"""Runs a few lines of microcode on the chip, and collects what they left behind."""

import struct
from dataclasses import dataclass

from npemu.asm import assemble_text
from npemu.emulator import Job, Load, Session
from npemu.machine import load_machine
from npemu.plan.loading import program_of

# out(x) appends to a log in local memory, through pointer 1. clock(x) takes two cycles.
PRELUDE = """
#macro out(value)
    alu[*l$index1++, --, B, value]
#endm
#macro constant(dest, value)
    immed[dest, ((value) & 0xffff)]
    immed_w1[dest, (((value) >> 16) & 0xffff)]
#endm
#macro to_xfer(dest, value)
.begin
    .reg staged
    constant(staged, value)
    alu[dest, --, B, staged]
.end
#endm
#macro clock(dest)
    local_csr_rd[PROFILE_COUNT]
    immed[dest, 0]
#endm
#macro out_csr(csr)
.begin
    .reg csr_value
    local_csr_rd[csr]
    immed[csr_value, 0]
    out(csr_value)
.end
#endm
#macro nops(count)
    #repeat (count)
        nop
    #endloop
#endm
"""


def pack(*words):
    return struct.pack(f">{len(words)}I", *words)


def unpack(data):
    return list(struct.unpack(f">{len(data) // 4}I", data))


def preset(space, address, *words, me=0):
    return Load(space, address, pack(*words), me)


def message_of(incident):
    return incident["pattern"].format_map(incident["operands"])


@dataclass
class Ran:
    stop: dict
    counters: dict
    states: dict
    logs: dict
    dumps: list

    @property
    def log(self):
        return self.logs[min(self.logs)]

    @property
    def me(self):
        return self.counters["mes"][0]

    @property
    def hazards(self):
        return [hazard["kind"] for hazard in self.counters["hazards"]]


def job_for(sources, threads=1, loads=(), settings=None, max_cycles=200_000, **options):
    """`sources` is one program for ME 0, or a dict of them by ME. Each gets a final kill."""
    machine = load_machine("ixp2800", settings)
    sources = {0: sources} if isinstance(sources, str) else sources
    images = {
        source: assemble_text(
            f"{PRELUDE}{source}\nctx_arb[kill]\n", name="test.uc", machine=machine, cache=False
        )
        for source in set(sources.values())
    }
    programs = tuple(program_of(images[source], me, threads) for me, source in sources.items())
    return Job(machine, programs, tuple(loads), max_cycles=max_cycles, **options)


def run(sources, dumps=(), expect="finished", **options):
    job = job_for(sources, **options)
    with Session(job) as session:
        stop = session.run()
        assert stop["reason"] == expect, stop
        states = {program.me: session.state(program.me) for program in job.programs}
        logs = {}
        for me, state in states.items():
            length = max(context["lm_pointers"][1] for context in state["contexts"])
            logs[me] = unpack(session.read("local", 0, min(length, 2560), me))
        contents = [unpack(session.read(space, address, 4 * words)) for space, address, words in dumps]
        return Ran(stop, session.counters(), states, logs, contents)
