"""The packets of a prepared run: what is offered, what should come of it, and where what is sent goes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from npemu.analysis.packets import Trial
from npemu.emulator import Job
from npemu.packets.offered import Offered
from npemu.packets.spool import Spool
from npemu.result import Result
from npemu.runner.packets.application import Model
from npemu.runner.packets.ledger import Journey, Ledger


@dataclass(frozen=True)
class Search:
    """How `--rate max` came to its rate."""

    trials: list[Trial]
    at_line_rate: Result  # a chip that keeps up does not show what limits it, but this run does


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """A bare program has no model, and counts no drops."""

    offered: Offered
    work_cycles: int  # the cycle limit lies this far past the last frame
    new_model: Callable[[], Model] | None = None
    reference: str | None = None
    drop_counters: Mapping[str, int] = field(default_factory=dict)  # addresses in scratch, by reason
    tx: Spool | None = None
    search: Search | None = None

    def ledger(self, job: Job, on_journey: Callable[[Journey], None]) -> Ledger:
        """For following the frames through a session of this job."""
        return Ledger(job, self.new_model() if self.new_model else None, on_journey)
