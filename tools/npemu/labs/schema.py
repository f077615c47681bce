"""The contents of lab.toml and versions.toml."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from npemu.errors import UsageError
from npemu.labs.figures import runs_in
from npemu.machine.fields import fields, suggestion
from npemu.options import OPTIONS, parse_options
from npemu.runner.pictures import NAMES as PICTURES

FORMAT = 1
_FILE_OPTIONS = {"inputs", "out", "programs", "include_dirs", "load", "rx", "tx", "routes", "sa", *PICTURES}
_NOT_FOR_STUDENTS = {
    *_FILE_OPTIONS,
    "machine",
    "dump",
    "key",
    "iv",
    "mac",
    "mac_key",
    "seed",
    "max_cycles",
    "strict",
    "uncertainty",
}


def _readable(figure: str) -> str:
    _require(runs_in(figure), "a figure must read a run")
    return figure


Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
FileName = Annotated[str, Field(pattern=r"^\w[\w.\-]*$")]
Figure = Annotated[str, AfterValidator(_readable)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Run(Table):
    """One `npemu run`. It is the student's if it has `source`, `machine` or `choose`, and else the lab's."""

    target: str | None = None
    options: dict[str, Any] = {}
    source: FileName | None = None
    machine: FileName | None = None
    choose: list[str] = []
    question: str = ""
    inputs: list[Name] = []
    output: str | None = None
    model: str | None = None
    trials: int = Field(1, ge=1, le=100)

    @property
    def is_students(self) -> bool:
        return bool(self.source or self.machine or self.choose)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.target or self.source, "it needs a target, or a source from the student")
        _require((self.output is None) == (self.model is None), "output and model go together")
        _require(not (self.source or "").lower().endswith(".py"), "a student's source cannot be Python")
        try:
            parse_options(self.options)
        except UsageError as error:
            raise ValueError(f"options: {error}") from None
        for name in self.options:
            _require(name not in _FILE_OPTIONS, f"options: a lab cannot use {name}, which is for files")
        for name in self.choose:
            _require(name in OPTIONS, f"choose: there is no option {name!r}{suggestion(name, OPTIONS)}")
            _require(name not in _NOT_FOR_STUDENTS, f"choose: {name} cannot be left to the student")
        return self


class Limit(Table):
    """A bound on a figure. The student sees the figure's value."""

    what: str
    figure: Figure
    most: float | None = None
    least: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.most is not None or self.least is not None, "it needs most or least")
        return self


class Task(Table):
    """All its points are given if its runs are right, its limits hold, and its answer matches."""

    title: str
    points: int = Field(1, ge=0)
    runs: list[Name] = []
    limits: list[Limit] = []
    answer: Figure | None = None
    within: float = Field(0, ge=0)
    within_percent: float = Field(0, ge=0)
    hint: str = ""

    @property
    def all_runs(self) -> list[str]:
        figures = [*(limit.figure for limit in self.limits), *filter(None, [self.answer])]
        return list(dict.fromkeys([*self.runs, *(name for figure in figures for name in runs_in(figure))]))

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.all_runs, "it checks nothing: give runs, limits or an answer")
        return self


class PriceList(Table):
    """What a student's machine file may change: each field's values on offer, with their prices."""

    budget: int = Field(ge=0)
    prices: dict[str, dict[Annotated[str, Field(pattern=r"^([0-9]+|true|false)$")], int]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in self.prices:
            _require(key in fields(), f"prices: unknown field {key!r}{suggestion(key, fields())}")
        return self


class Definition(Table):
    """A whole lab.toml, less its format number."""

    title: str
    machine: str | None = None
    """The machine of each run whose options name none."""
    inputs: dict[Name, str] = {}
    runs: dict[Name, Run]
    tasks: dict[Name, Task] = Field(min_length=1)
    price_list: PriceList | None = Field(None, alias="shop")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, task in self.tasks.items():
            for run_name in task.all_runs:
                _require(run_name in self.runs, f"tasks.{name}: there is no run named {run_name!r}")
        for name, run in self.runs.items():
            for given in run.inputs:
                _require(given in self.inputs, f"runs.{name}: there is no input named {given!r}")
            asked = name in self.tasks and self.tasks[name].answer
            _require(not (run.choose and asked), f"a run and a task both ask for the answer {name!r}")
        return self


class Variable(Table):
    """A value that templates may use: how it is drawn for a student, and what it is in the plain lab."""

    plain: Any = None
    among: list[Any] | None = Field(None, min_length=1)
    least: int | None = Field(None, alias="from")
    most: int | None = Field(None, alias="to")
    step: int = Field(1, ge=1)
    shuffle: list[Any] | None = None
    formula: str | None = None

    @property
    def choices(self) -> Sequence[Any]:
        return self.among or range(self.least or 0, (self.most or 0) + 1, self.step)

    @model_validator(mode="after")
    def _check(self) -> Self:
        ways = [way for way in (self.among, self.least, self.shuffle, self.formula) if way is not None]
        _require(len(ways) == 1, "give one of among, from, shuffle and formula")
        _require((self.least is None) == (self.most is None), "from and to go together")
        _require(self.choices, "from is greater than to")
        return self


VARIABLES = TypeAdapter(dict[Name, Variable])


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)
