"""Checking a lab's figures before any marking, so that a typo in one is the lab's error and no student's.

A student's run has no result yet, and may never have one. A specimen stands in for it, with a result's keys.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any, get_args, get_origin

from npemu import values
from npemu.emulator.job import ME_COUNT
from npemu.labs import figures
from npemu.labs.catalog import Lab
from npemu.labs.runs import Measured
from npemu.labs.schema import Run
from npemu.options import OPTIONS
from npemu.result import Result
from npemu.runner import prepare, simulate

_NUMBER = math.nan  # no arithmetic on it can fail


def check_figures(lab: Lab, own: Mapping[str, Measured]) -> None:
    results = {name: own.get(name) or specimen_of(run) for name, run in lab.definition.runs.items()}
    for name, task in lab.definition.tasks.items():
        try:
            for index, limit in enumerate(task.limits):
                place = f"limits.{index}.figure"
                figures.number(limit.figure, results)
            if task.answer:
                place = "answer"
                figures.evaluate(task.answer, results)
        except ValueError as error:
            raise lab.mistake(f"tasks.{name}.{place}", error) from None


@dataclass(frozen=True)
class _AnyLength:
    item: Any

    def __getitem__(self, index: object) -> Any:
        if not isinstance(index, int):
            raise TypeError
        return self.item


def specimen_of(run: Run) -> Measured:
    result: Measured = _shaped(Result, _sample()) | {"changes": _NUMBER, "cost": _NUMBER}
    for name, option in OPTIONS.items():
        result["workload"][name] = defaultdict(lambda: _NUMBER) if option.repeatable else _NUMBER
    mes = ME_COUNT if "mes" in run.choose else run.options.get("mes", ME_COUNT if run.target else 1)
    return result | {"mes": [result["mes"][0]] * values.integer(mes)}


@cache
def _sample() -> Measured:
    """Types give most of a result's keys, but only a run gives those of its tables, such as `memories`."""
    return simulate(prepare("md5", {"mes": 1, "threads": 1, "bytes": 1})).to_dict()


def _shaped(kind: Any, sample: Any) -> Any:
    """A value of this type, as JSON has it. The sample is None where the sample run has no such part."""
    inner = get_args(kind) or (Any,)
    if is_dataclass(kind):
        shown = [each for each in fields(kind) if each.metadata.get("json", True)]
        return {each.name: _shaped(each.type, (sample or {}).get(each.name)) for each in shown}
    if get_origin(kind) in (list, tuple):
        return _AnyLength(_shaped(inner[0], sample[0] if sample else None))
    if type(None) in inner:
        return _shaped(inner[0], sample)
    if isinstance(sample, dict) and sample:
        return {key: _shaped(inner[-1], item) for key, item in sample.items()}
    if get_origin(kind) is dict:
        return defaultdict(lambda: _shaped(inner[-1], None))
    return "word" if kind is str or isinstance(sample, str) else _NUMBER
