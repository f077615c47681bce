"""`tune`."""

from collections.abc import Mapping
from typing import Unpack

from npemu.errors import UsageError
from npemu.experiments.executor import OnStep
from npemu.experiments.reruns import repeatable
from npemu.experiments.search.searches import search, with_range
from npemu.experiments.search.tuning import Tuning
from npemu.files import StrPath
from npemu.guard import guarded
from npemu.options import OPTIONS, Options, parse_options


def tune(
    target: StrPath | None = None,
    *,
    budget: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """Search for the fastest way to do the work of `npemu.run`, holding the options that are given.

    It makes at most `budget` runs beside those of the rules, on `jobs` cores, on all, or on the Dask cluster
    of a `scheduler`. After Ctrl-C, the `KeyboardInterrupt` has the best so far as `.tuning`.
    """
    return tune_with(target, options, budget, jobs, scheduler)


@guarded()
def tune_with(
    target: StrPath | None,
    options: Mapping[str, object],
    budget: int | None,
    jobs: int | None,
    scheduler: str | None,
    on_step: OnStep | None = None,
) -> Tuning:
    for name in sorted(parse_options(options).keys() - {*repeatable(options), "uncertainty"}):
        raise UsageError(f"tune writes no files: give {OPTIONS[name].flag} to the command that it prints")
    found = search(target, options, budget, jobs, scheduler, on_step)
    return with_range(target, found, jobs, on_step) if options.get("uncertainty") else found
