"""Options whose values take runs to find: `--tables best` and `--rate max`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from npemu.files import StrPath
from npemu.guard import guarded
from npemu.options import parse_options
from npemu.result import Result
from npemu.runner import Prepared, prepare, simulate

if TYPE_CHECKING:
    from npemu.experiments.executor import OnStep


@guarded()
def prepare_settled(
    target: StrPath | None,
    options: Mapping[str, object],
    on_step: "OnStep | None" = None,
    jobs: int | None = None,
) -> tuple[Mapping[str, object], Prepared]:
    """As `prepare`. The options that come back have what was found spelled out, so reruns need not search."""
    from npemu.experiments.search import with_best_tables

    options, notes = with_best_tables(target, options, on_step, jobs)
    prepared = prepare(target, options)
    prepared = replace(prepared, notes=[*notes, *prepared.notes])
    if not (prepared.traffic and asks_for_max(options)):
        return options, prepared
    from npemu.experiments.rate import at_highest_rate

    numbers = count(1)

    def run(trial: Prepared) -> Result:
        title = f"Trial {next(numbers)}, at {trial.workload['rate']:,} Mbit/s"
        step = on_step or (lambda *_: None)
        return simulate(trial, lambda stop: step(title, trial.progress(stop), trial.amount))

    prepared = at_highest_rate(prepared, run)
    return {**options, "rate": prepared.workload["rate"]}, prepared


def asks_for_max(options: Mapping[str, object]) -> bool:
    return parse_options({"rate": options.get("rate")}).get("rate") == "max"
