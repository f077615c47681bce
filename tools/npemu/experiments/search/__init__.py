"""Searching for the best configuration: `tune`, `--tables best`, and the placement that `explain` offers.

    points      a configuration, as its decisions       work       the options that a point stands for
    trials      one run, and what is kept of it         bench      many runs, within a budget
    bandwidth   a placement's bound                     moves      a point's neighbours
    strategy    which points are tried                  tuning     what is reported
    searches    the three uses

A target needs only to give its `Prepared` a `Latitude`.
"""

from collections.abc import Mapping

from npemu.experiments.executor import OnStep
from npemu.files import StrPath
from npemu.plan.spelling import BEST


def with_best_tables(
    target: StrPath | None,
    options: Mapping[str, object],
    on_step: OnStep | None = None,
    jobs: int | None = None,
) -> tuple[Mapping[str, object], list[str]]:
    """The options with `--tables best` searched and spelled out, and notes for the report."""
    if BEST not in f"{options.get('tables')} {options.get('programs')}".lower():
        return options, []  # at once, and without the imports, as every run comes through here
    from npemu.experiments.search.searches import place_tables

    return place_tables(target, options, on_step, jobs)
