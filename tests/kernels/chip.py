"""Running a workload on the emulated chip, with hazards as errors."""

from dataclasses import dataclass, replace

from npemu.ciphers import builtin_names, find_algorithm
from npemu.emulator import Session
from npemu.machine import Machine
from npemu.native import microcode_path
from npemu.plan import Outcome, Plan, Workload, plan

XTEA = str(microcode_path() / "examples" / "xtea.py")
# tests/compiler has those that are written in C.
NAMES = [*(name for name in builtin_names() if not find_algorithm(name).is_c), "xtea"]
STOCK = Machine()


@dataclass
class Run:
    plan: Plan
    outcome: Outcome
    counters: dict

    @property
    def cycles(self):
        return self.counters["cycles"]


def algorithm(name):
    return find_algorithm(XTEA if name == "xtea" else name)


def planned(name, machine=STOCK, **options):
    return plan(algorithm(name) if isinstance(name, str) else name, Workload(**options), machine)


def execute(made):
    with Session(replace(made.job, strict=True)) as session:
        stop = session.run()
        assert stop["reason"] == "finished", stop
        return Run(made, made.check(session), session.counters())


def run(name, machine=STOCK, **options):
    """A run that must assemble without warnings and give the reference's bytes."""
    made = planned(name, machine, **options)
    assert [str(warning) for image in made.images.values() for warning in image.warnings] == []
    result = execute(made)
    assert result.outcome.verified, (result.outcome.mismatch, made.workload)
    return result


def tiers(made):
    return {placed.table: placed.tier for placed in made.placement}
