"""`compare`: what differed between two runs' set-ups, and what changed in their results."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from npemu.analysis.uncertainty import Gain, paired_gain
from npemu.errors import UsageError
from npemu.experiments.executor import Executor, OnStep
from npemu.experiments.uncertainty import repeated
from npemu.files import StrPath, read_text
from npemu.machine import Machine
from npemu.machine.fields import plausible_ranges
from npemu.machine.sampling import SAMPLES, design_name, held_in_pair
from npemu.options import machine_of
from npemu.result import SCHEMA, Result, plain

Run = Result | Mapping[str, Any] | StrPath
Value = bool | int | float | str | None

_SETUP = ("version", "workload", "machine")
_UNCOMPARED = {*_SETUP, "schema", "title", "host", "outputs", "notes", "warnings", "error", "uncertainty"}
_ROW_NAMES = {  # the keys that tell the rows of a list apart, so that like is compared with like
    "mes": ("id",),
    "arbiters": ("name",),
    "buses": ("name",),
    "channels": ("name",),
    "parts": ("name",),
    "roles": ("role",),
    "links": ("kind", "source", "target"),
    "stages": ("stage",),
    "trials": ("mbps",),
    "placement": ("table",),
    "tiers": ("tier",),
    "dumps": ("tier", "address"),
    "registers": ("me", "thread", "space", "name"),
}
_STATES = ("executing", "aborted", "stalled", "idle")


@dataclass(frozen=True)
class Difference:
    """One value in both runs. It is None in a run that lacks it."""

    key: str
    a: Value
    b: Value
    ratio: float | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Its fields are the keys of `compare --json`, defined in docs/statistics.md."""

    schema: int = SCHEMA
    a: str
    b: str
    speedup: float | None
    same_output: bool | None
    uncertainty: Gain | None = None
    energy_ratio: float | None = None
    energy_uncertainty: Gain | None = None
    setup: list[Difference]
    changes: list[Difference] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def compare(a: Run, b: Run, *, uncertainty: bool = False, on_step: OnStep | None = None) -> Comparison:
    """Compare two results, or the JSON of `run`, `profile` or `explain`, parsed or in files.

    Runs that were made with `uncertainty` are also compared chip by chip. Here it repeats any that was not.
    """
    first, second = _load(a, "A"), _load(b, "B")
    if uncertainty:
        one, other = (machine_of({"machine": run["machine"]}) for run in (first, second))
        held = held_in_pair(one, other, [*_held(first), *_held(second)])
        with Executor(on_step=on_step) as executor:
            first, second = _sampled(first, "A", held, executor), _sampled(second, "B", held, executor)
    return Comparison(
        a=str(first.get("title", "")),
        b=str(second.get("title", "")),
        speedup=_speedup(first, second),
        uncertainty=_gain(first, second, "sample_ns"),
        energy_ratio=_energy_ratio(first, second),
        energy_uncertainty=_gain(first, second, "energy", "sample_nj"),
        same_output=_same_output(first, second),
        setup=_differences(_setup(first), _setup(second)),
        changes=_differences(_outcome(first), _outcome(second)),
    )


def _load(run: Run, label: str) -> Mapping[str, Any]:
    document: Any = run
    if isinstance(run, str | os.PathLike):
        label, document = os.fspath(run), _read(run)
    elif hasattr(run, "to_dict"):
        document = run.to_dict()
    if isinstance(document, Mapping):
        if "schema" in document and document["schema"] != SCHEMA:
            raise UsageError(f"{label} has schema {document['schema']!r}, and this npemu reads {SCHEMA}")
        document = document.get("run", document)
    if (
        isinstance(document, Mapping)
        and isinstance(document.get("error"), Mapping)
        and "cycles" not in document
    ):
        raise UsageError(f"{label} holds a failure, not a run: {document['error'].get('message')}")
    if missing := _first_missing(document):
        raise UsageError(f"{label} is not a run, as it has no {missing}; make one with `npemu run --json`")
    return dict(document)


def _read(path: StrPath) -> object:
    try:
        return json.loads(read_text(path), parse_float=_finite, parse_constant=_finite, parse_int=_whole)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{os.fspath(path)} is not the JSON of one run: {error}") from None


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return value


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _first_missing(document: object) -> str | None:
    run = document if isinstance(document, Mapping) else {}
    checks = {key: isinstance(run.get(key), Mapping) for key in ("workload", "machine")}
    checks |= {key: _is_number(run.get(key)) for key in ("cycles", "time_ns", "bytes")}
    checks |= {key: _is_table(run.get(key)) for key in ("mes", "outputs")}
    return next((f"valid `{key}`" for key, passed in checks.items() if not passed), None)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_table(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(row, Mapping) for row in value)


def _setup(run: Mapping[str, Any]) -> dict[str, Any]:
    """A field that is newer than a stored run had its default there, and is no difference."""
    machine = dict(_flatten("", Machine().model_dump())) | dict(_flatten("", run["machine"]))
    return {key: run.get(key) for key in _SETUP} | {"machine": machine}


def _outcome(run: Mapping[str, Any]) -> dict[str, Any]:
    """The result's own keys, and the MEs' mean time, which can be compared whatever their number."""
    total = run["cycles"] * len(run["mes"])
    spent = {state: sum(me[state] for me in run["mes"] if _is_number(me.get(state))) for state in _STATES}
    outcome = {key: value for key, value in run.items() if key not in _UNCOMPARED}
    if _is_table(run.get("parts")) and len(run["parts"]) > 1:  # these have no names that tell a mix's apart
        outcome |= {"roles": [], "links": []}
    else:
        outcome.pop("parts", None)  # a lone part only repeats the run
    outcome["me_time"] = {state: _ratio(cycles, total) for state, cycles in spent.items()}
    outcome["warnings"] = len(run["warnings"]) if isinstance(run.get("warnings"), list) else None
    return outcome


def _differences(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[Difference]:
    first, second = dict(_flatten("", a)), dict(_flatten("", b))
    pairs = ((key, first.get(key), second.get(key)) for key in first | second)
    return [Difference(key, old, new, _ratio(new, old)) for key, old, new in pairs if old != new]


def _flatten(key: str, value: Any) -> Iterator[tuple[str, Value]]:
    names = _ROW_NAMES.get(key.rpartition(".")[2])
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _flatten(f"{key}.{name}" if key else str(name), item)
    elif names and _is_table(value):
        for row in value:
            rest = {name: item for name, item in row.items() if name not in names}
            yield from _flatten(".".join([key, *(str(row.get(name)) for name in names)]), rest)
    elif isinstance(value, list | tuple):
        yield key, ", ".join(map(str, value)) or None
    else:
        yield key, value


def _ratio(part: Any, whole: Any) -> float | None:
    if not (_is_number(part) and _is_number(whole) and whole):
        return None
    return round(float(part / whole), 6) if math.isfinite(part / whole) else None


def _speedup(a: Mapping[str, Any], b: Mapping[str, Any]) -> float | None:
    """By throughput, since the inputs may differ in size. Bare programs have only their time."""
    if bool(a["bytes"]) != bool(b["bytes"]):
        return None
    if a["bytes"] and (a.get("packets") or b.get("packets")):
        return _ratio(b.get("throughput_mbps"), a.get("throughput_mbps"))
    return _ratio(float(a["time_ns"]) * (b["bytes"] or 1), float(b["time_ns"]) * (a["bytes"] or 1))


def _at(document: Any, *keys: str) -> Any:
    """None if a stored run lacks it."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


def _energy_ratio(a: Mapping[str, Any], b: Mapping[str, Any]) -> float | None:
    """B's to A's, by the byte if both have an input."""
    key = "nj_per_byte" if a["bytes"] or b["bytes"] else "nj"
    return _ratio(_at(b, "energy", key), _at(a, "energy", key)) or None


def _samples(run: Mapping[str, Any], *keys: str) -> tuple[object, list[Any]] | None:
    """Which chips the run was sampled on, and what it cost on each: time, or energy."""
    costs = _at(run, "uncertainty", *keys)
    if not (isinstance(costs, list) and all(cost is None or _is_number(cost) for cost in costs)):
        return None
    return (run["uncertainty"].get("design"), len(costs)), costs


def _gain(a: Mapping[str, Any], b: Mapping[str, Any], *keys: str) -> Gain | None:
    before, after = _samples(a, *keys), _samples(b, *keys)
    if not (before and after and before[0] == after[0] and _on_the_same_chips(a, b)):
        return None
    if bool(a["bytes"]) != bool(b["bytes"]):
        return None
    return paired_gain(before[1], after[1], (b["bytes"] or 1) / (a["bytes"] or 1))


def _held(run: Mapping[str, Any]) -> list[str]:
    held = _at(run, "uncertainty", "held")
    return list(map(str, held)) if isinstance(held, list) else []


def _on_the_same_chips(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    first, second = (_setup(run)["machine"] for run in (a, b))
    return _held(a) == _held(b) and all(
        first[key] == second[key] or key in _held(a) for key in plausible_ranges()
    )


def _sampled(run: Mapping[str, Any], label: str, held: list[str], executor: Executor) -> Mapping[str, Any]:
    """The run, with its times on today's samples."""
    if (known := _samples(run, "sample_ns")) and known[0] == (design_name(), SAMPLES) and _held(run) == held:
        return run
    chips = repeated(run, label, held, executor)
    samples = {"sample_ns": chips.times(executor), "energy": plain(chips.energy(executor))}
    return {**run, "uncertainty": {"design": design_name(), "held": held, **samples}}


def _same_output(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool | None:
    """Modes fill the threads with different numbers of flows, so only those that both have are compared."""
    if all(digests := [_at(run, "packets", "sha256") for run in (a, b)]):
        return bool(digests[0] == digests[1])
    if flows := list(zip(a["outputs"], b["outputs"], strict=False)):
        return all(old.get("sha256") == new.get("sha256") for old, new in flows)
    return bool(a["dumps"] == b["dumps"]) if a.get("dumps") and b.get("dumps") else None
