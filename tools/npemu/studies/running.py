"""Finding the studies, and running one."""

import difflib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from npemu.errors import UsageError
from npemu.experiments.executor import OnStep
from npemu.files import StrPath, write_folder
from npemu.guard import guarded, note_read, will_write, will_write_outputs
from npemu.native import microcode_path
from npemu.result import SCHEMA, plain
from npemu.rows import Row
from npemu.studies import catalog
from npemu.studies.band import KEPT, Sample, banded, describe_band, judge_samples
from npemu.studies.bench import CLASSIC, Bench
from npemu.studies.ledger import Entry, Tally, enter, headline, tally
from npemu.studies.parts import Section, Study


@dataclass(frozen=True, kw_only=True)
class StudyResult:
    """A finished study. docs/studies.md defines its fields."""

    name: str
    title: str
    quick: bool
    summary: list[str]
    findings: list[Tally]
    ledger: list[Entry] = field(repr=False)
    runs: list[Row] = field(repr=False, metadata={"json": False})
    sections: list[Section] = field(repr=False, metadata={"json": False})
    folder: str | None = None
    kernel: str = CLASSIC
    classic_ledger: list[Entry] = field(default_factory=list, repr=False)

    @property
    def beside(self) -> dict[tuple[str, str], Entry]:
        """The classic kernel's rows, by finding and subject."""
        return {(entry.finding, entry.subject): entry for entry in self.classic_ledger}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"schema": SCHEMA, **plain(self)}


def list_studies() -> dict[str, str]:
    """Each study's name and title."""
    return {name: find_study(name).title for name in _names()}


def find_study(name: str) -> Study:
    names = _names()
    if name not in names:
        nearest = difflib.get_close_matches(name, names, n=1)
        hint = f"did you mean {nearest[0]!r}?" if nearest else f"the studies are {', '.join(names)}"
        raise UsageError(f"there is no study {name!r}; {hint}")
    found: Study = import_module(f"{catalog.__name__}.{name}").STUDY
    return found


def _names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(catalog.__path__))


@guarded()
def study(
    name: str,
    *,
    out: StrPath | None = None,
    quick: bool = False,
    kernel: str | None = None,
    uncertainty: bool = False,
    jobs: int | None = None,
    on_step: OnStep | None = None,
) -> StudyResult:
    """Rerun a study, as `npemu study` does. With `out`, write its report and data to that folder.

    The quick form gives the ledger from fewer and shorter runs, and looks for no causes. With `uncertainty`,
    every row is also judged on other plausible chips, and `out` keeps each as it is finished.
    """
    name = str(name).lower()
    definition = find_study(name)
    if uncertainty and definition.judge is None:
        able = ", ".join(each for each in _names() if find_study(each).judge)
        raise UsageError(f"--uncertainty: the study {name} has no error band; try {able}")
    bench = Bench(quick, jobs, on_step, _kernel(name, definition, kernel, uncertainty))
    if out is not None:
        _claim(out)
    result = _judged(name, definition, bench)
    if uncertainty and definition.judge:
        samples = judge_samples(name, definition.judge, bench, out)
        result = _with_band(result, samples)
    if out is None:
        return result
    from npemu.studies.writing import report_files

    write_folder(out, report_files(definition, result, on_step))
    return replace(result, folder=str(out))


def _kernel(name: str, definition: Study, asked: str | None, uncertainty: bool) -> str:
    if asked is None:
        return definition.kernels[-1] if uncertainty else CLASSIC
    if (kernel := str(asked).lower()) not in definition.kernels:
        raise UsageError(f"--kernel: the study {name} takes {' or '.join(definition.kernels)}, not {asked!r}")
    return kernel


def _claim(out: StrPath) -> None:
    """The runs decide what the tables and charts are called, so claim every file that could be one."""
    for path in (*microcode_path().rglob("*.uc"), *Path(catalog.__file__).parent.rglob("*.toml")):
        note_read(path)
    will_write(out, "--out", folder=True)
    folder = Path(out)
    paths = [folder / "index.html", folder / "ledger.csv", folder / "runs.csv", folder / KEPT]
    paths += [
        path for pattern in ("tables/*.csv", "charts/*.csv", "charts/*.png") for path in folder.glob(pattern)
    ]
    will_write_outputs(dict.fromkeys(map(str, paths)), "--out")


def _judged(name: str, definition: Study, bench: Bench) -> StudyResult:
    findings = definition.evaluate(bench)
    ledger = [enter(claim, explain=not bench.quick) for claim in findings.claims]
    tallies = tally(ledger, findings.topics)
    classic = [enter(claim, explain=not bench.quick) for claim in findings.classic]
    omitted = f"The quick form looks for no causes, and leaves out {definition.quick_omits}."
    return StudyResult(
        name=name,
        title=definition.title,
        quick=bench.quick,
        summary=[headline(tallies), *findings.summary, *[omitted] * bench.quick],
        findings=tallies,
        ledger=ledger,
        runs=bench.rows(),
        sections=list(findings.sections),
        kernel=bench.kernel,
        classic_ledger=classic,
    )


def _with_band(result: StudyResult, samples: Sequence[Sample]) -> StudyResult:
    ledger = banded(result.ledger, samples)
    sentence, section = describe_band(ledger, samples)
    summary = [result.summary[0], sentence, *result.summary[1:]]
    return replace(result, ledger=ledger, summary=summary, sections=[section, *result.sections])
