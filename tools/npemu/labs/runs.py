"""Carrying out a lab's runs: its own, and those that take a student's files or options."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from npemu.asm import confined, is_image
from npemu.ciphers import builtin_names, find_algorithm
from npemu.errors import CheckError, NpemuError, UsageError
from npemu.experiments.sweeps.bundle import pack
from npemu.files import read_bytes, read_text
from npemu.labs.answers import as_options, parse_answers
from npemu.labs.cases import SAMPLE, Case, draw_cases
from npemu.labs.catalog import ANSWERS, Lab
from npemu.labs.schema import Run
from npemu.labs.submissions import Submission
from npemu.labs.upgrades import changes, cost
from npemu.machine import load_machine
from npemu.native import microcode_path
from npemu.options import Settings, machine_of, parse_options
from npemu.result import Dump
from npemu.runner import prepare, simulate
from npemu.runner.packets import APPLICATIONS

Measured = dict[str, Any]
"""A run's JSON. A student's also has `changes` and `cost`, for the machine."""


def measure_own(lab: Lab, name: str) -> Measured:
    """A run of the lab's own uses the sample's inputs, so that it is the run that the handout shows."""
    run, cases = lab.definition.runs[name], draw_cases(lab, name, SAMPLE)
    try:
        return _slowest(run, cases, _target(lab, run), _settings(lab, run), None)
    except NpemuError as error:
        raise lab.mistake(f"runs.{name}", error) from None


@dataclass(frozen=True)
class SubmissionRunner:
    """Runs one submission, whose files are in `root`. What is wrong with it is raised as an `NpemuError`."""

    lab: Lab
    submission: Submission
    root: Path

    def file(self, name: str) -> Path:
        if name not in self.submission.paths:
            raise UsageError(self.submission.faults.get(name, f"{name} is missing"))
        return self.root / self.submission.paths[name]

    def local(self, message: str) -> str:
        """A message that reads the same wherever the files are kept."""
        for folder in filter(None, (self.root, self.lab.copy, microcode_path())):
            message = message.replace(f"{folder}/", "").replace(str(folder), "the submission")
        return message

    def answer(self, name: str) -> str:
        answers = parse_answers(read_text(self.file(ANSWERS)))
        if name not in answers:
            raise UsageError(f"{ANSWERS} has no answer for {name}")
        return answers[name]

    def measure(self, name: str, cases: Sequence[Case]) -> Measured:
        run, price_list = self.lab.definition.runs[name], self.lab.definition.price_list
        settings = _settings(self.lab, run)
        stock = machine_of(settings)
        if run.choose:
            settings = _overlaid(settings, parse_options(as_options(name, self.answer(name), run.choose)))
        if run.machine:
            settings["machine"] = load_machine(self.file(run.machine), sandbox=self.root)
        changed = changes(stock, machine_of(settings))
        extras = {"changes": len(changed), "cost": cost(price_list, changed) if price_list else 0}
        if not run.source:
            return _slowest(run, cases, _target(self.lab, run), settings, None) | extras
        source = self.file(run.source)
        if is_image(source):
            raise UsageError(f"{run.source} is an assembled image; hand in its source")
        with confined([self.root]):
            if run.target is None:
                return _slowest(run, cases, str(source), settings, None) | extras
            return _slowest(run, cases, _target(self.lab, run), settings, source) | extras


def check_students_run(lab: Lab, name: str) -> None:
    """Read what the lab brings to a student's run, so that a fault in that costs no student a mark."""
    run = lab.definition.runs[name]
    try:
        machine_of(_settings(lab, run))
        if (target := _target(lab, run)).endswith(".py"):
            find_algorithm(target)
        elif run.target and not _is_built_in(target):
            read_bytes(target)
    except NpemuError as error:
        raise lab.mistake(f"runs.{name}", error) from None
    if run.target:
        with suppress(UsageError):  # the student's source may stand for a file that the lab lacks
            pack(target, {})  # tells the guard of the files that only the workers will read


def _is_built_in(target: str) -> bool:
    return target in builtin_names() or target in APPLICATIONS


def _target(lab: Lab, run: Run) -> str:
    target = run.target or ""
    return target if _is_built_in(target) else lab.path(target)


def _settings(lab: Lab, run: Run) -> Settings:
    machine = {"machine": lab.definition.machine} if lab.definition.machine else {}
    settings = parse_options({"strict": True} | machine | run.options)
    if str(settings.get("machine")).endswith(".toml"):
        settings["machine"] = lab.path(settings["machine"])
    return settings | ({"dump": [run.output]} if run.output else {})


def _overlaid(settings: Settings, chosen: Settings) -> Settings:
    """A student's --set or -D adds to the lab's, and cannot undo them. Other options replace the lab's."""
    merged = {key: value | settings.get(key, {}) for key, value in chosen.items() if isinstance(value, dict)}
    return settings | chosen | merged


def _slowest(
    run: Run, cases: Sequence[Case], target: str, settings: Mapping[str, object], microcode: Path | None
) -> Measured:
    draws_its_input = _is_built_in(target) or target.endswith(".py")
    results = []
    for case in cases:
        seeded = {"seed": case.seed} if draws_its_input and case.seed is not None else {}
        prepared = prepare(target, {**settings, **seeded}, microcode=microcode)
        job = replace(prepared.job, loads=(*prepared.job.loads, *case.loads.values()))
        result = simulate(replace(prepared, job=job))
        if result.verified is False:
            raise CheckError(f"the output is wrong: {result.mismatch}")
        if case.expected is not None:
            _compare(run, result.dumps[0], case)
        results.append(result)
    return max(results, key=lambda result: result.cycles).to_dict()


def _compare(run: Run, dump: Dump, case: Case) -> None:
    found, expected = bytes.fromhex(dump.hex), case.expected or b""
    wrong = [at for at in range(0, len(found), 4) if found[at : at + 4] != expected[at : at + 4]]
    if not wrong:
        return
    at = wrong[0]
    message = (
        f"the output of {run.source or run.target} is wrong: {dump.tier} {dump.address + at:#x} holds"
        f" {found[at : at + 4].hex()}, and should hold {expected[at : at + 4].hex()}"
    )
    if len(wrong) > 1:
        message += f"; {len(wrong)} of its {-(-len(found) // 4)} words differ"
    short = [
        f"{name} = {load.data.hex(' ', -4)}" for name, load in case.loads.items() if len(load.data) <= 16
    ]
    raise CheckError("\n".join([message, *([f"the input was {', '.join(short)}"] if short else [])]))
