"""The forms of parallelism that `--parallel` names. docs/parallelism.md describes each."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from npemu.ciphers.modes import modes_of

if TYPE_CHECKING:
    from npemu.ciphers.algorithm import Algorithm

Role = Literal["reader", "helper", "worker", "main", "partner", "writer"]


class Form(NamedTuple):
    """How MEs divide the work, and what their links cost each thread."""

    name: str
    macro: str | None = None  # defined as 1 for the microcode
    group: tuple[Role, ...] = ("worker",)  # neighbouring MEs that share a flow; the first reads the input
    stages: tuple[Role, ...] = ()  # MEs that do all the workers' I/O, through scratch rings
    spreads: bool = False  # threads share out each flow, if its mode allows
    signals: int = 0  # of a thread's 15
    longest_burst: int = 64  # bytes

    @property
    def paired(self) -> bool:
        return len(self.group) == 2

    @property
    def one_program(self) -> bool:
        """Whether every ME runs the same code."""
        return not (self.paired or self.stages)

    def suits(self, algorithm: "Algorithm") -> bool:
        if self.paired:
            return algorithm.pair_mode == self.name
        if self.stages:
            return algorithm.block_bytes <= self.longest_burst
        return not self.spreads or any(mode.divisible for mode in modes_of(algorithm))


FLOW = Form("flow")
BLOCK = Form("block", spreads=True)
# Sixteen bytes of the transfer registers are kept for the partner's reply.
FORK_JOIN = Form("fork-join", "FORK_JOIN", group=("main", "partner"), signals=1, longest_burst=48)
HELPER = Form("helper", "HELPER", group=("helper", "main"), signals=2)
# One command puts eight words on a ring, and two of them are the header.
PIPELINE = Form(
    "pipeline", "_PIPELINE", stages=("reader", "writer"), spreads=True, signals=1, longest_burst=24
)
FORMS = {form.name: form for form in (FLOW, BLOCK, FORK_JOIN, HELPER, PIPELINE)}
