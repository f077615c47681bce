"""Hazards, faults and runs that do not end, in the terms of the source."""

from collections.abc import Iterable
from dataclasses import replace

from npemu.asm import Image, Source
from npemu.emulator import Session, replies
from npemu.errors import CycleLimitError, FaultError, NpemuError
from npemu.native import microcode_path
from npemu.result import Dump, Incident
from npemu.runner.c_calls import Call
from npemu.runner.hazards import hint, named_operands, signal_title
from npemu.runner.prepared import Prepared
from npemu.runner.wording import describe, describe_threads


class Stopped(NpemuError):
    """A run that did not finish. `incidents` has the fault, or each thread that had not ended.

    `dumps` has the memory that the run was asked to dump, as it was when it stopped.
    """

    def __init__(
        self,
        message: str,
        cycle: int = 0,
        incidents: Iterable[Incident] = (),
        earlier: Iterable[Incident] = (),
        dumps: Iterable[Dump] = (),
        fix: str = "",
    ) -> None:
        self.cause, self.fix = message, fix
        super().__init__(self.message(fix))
        self.cycle = cycle
        self.incidents = list(incidents)
        self.warnings = list(earlier)
        self.dumps = list(dumps)

    def message(self, fix: str) -> str:
        """What happened, with this advice in place of its own."""
        return f"{self.cause}\n  hint: {fix}" if fix else self.cause


class Faulted(Stopped, FaultError):
    """A fault or a deadlock."""


class OutOfCycles(Stopped, CycleLimitError):
    """The cycle limit."""


def warnings(prepared: Prepared, hazards: Iterable[replies.Incident]) -> list[Incident]:
    """The assembler's warnings, then the run's hazards in order of time."""
    diagnostics = dict.fromkeys(item for image in prepared.images.values() for item in image.warnings)
    return [
        *(
            _at(Incident(item.code, item.message, hint=item.hint or None), item.source)
            for item in diagnostics
        ),
        *(_placed(prepared, raw) for raw in sorted(hazards, key=lambda raw: (raw["cycle"], raw["me"]))),
    ]


def failure(prepared: Prepared, session: Session, stop: replies.Stop) -> Stopped:
    """The error for a run that stopped unfinished, with the warnings that came before."""
    cycle, fault = stop["cycle"], stop["fault"]
    hazards = session.counters()["hazards"]
    dumps = [extent.dump(session) for extent in prepared.dumps]
    if fault is not None:
        # Other MEs may have run ahead of the fault. What they met there never happened.
        earlier = warnings(prepared, (raw for raw in hazards if raw["cycle"] < fault["cycle"]))
        incident = _at_the_call(_placed(prepared, fault), fault, prepared, session)
        return Faulted(describe([incident]), fault["cycle"], [incident], earlier, dumps).about(incident.kind)
    threads = [
        _thread(image, me, context, cycle)
        for me, image in prepared.images.items()
        for context in _unfinished(session.state(me))
    ]
    earlier = warnings(prepared, hazards)
    receives = "msf" in session.counters()["memories"] and not prepared.traffic
    needs_traffic = (
        "it uses the media interface, so give it packets with --packets or --rx" if receives else ""
    )
    if stop["reason"] == "deadlock":
        headline = f"deadlock at cycle {cycle:,}: every thread left waits for a signal that nothing will send"
        message = f"{headline}\n{describe_threads(threads)}"
        return Faulted(message, cycle, threads, earlier, dumps, needs_traffic).about("deadlock")
    headline = f"still running at the limit of {prepared.job.max_cycles:,} cycles"
    in_c = all(image.compiled for image in prepared.images.values())
    ending = f"a thread ends {'when main returns' if in_c else 'with ctx_arb[kill]'}; "
    if prepared.traffic:
        ending = "a run with packets ends once all have come and none is moving; "
    elif prepared.flows:
        ending = ""
    elif needs_traffic:
        ending = f"{needs_traffic}; "
    fix = f"{ending}if the run needs longer, raise --max-cycles"
    return OutOfCycles(
        f"{headline}\n{describe_threads(threads)}".rstrip(), cycle, threads, earlier, dumps, fix
    )


def _unfinished(state: replies.EngineState) -> list[replies.Context]:
    if state["halted"]:
        return []
    return [context for context in state["contexts"] if context["state"] not in ("inactive", "killed")]


def _thread(image: Image, me: int, context: replies.Context, cycle: int) -> Incident:
    pc = context["pc"]
    message = "running" if context["state"] == "executing" else "ready to run"
    if context["state"] == "sleeping":
        pc = context["swap_pc"]
        missing = [number for number in context["waits_for"] if number not in context["signals"]]
        names = [f"signal {signal_title(image, number, pc)}" for number in missing]
        message = (
            f"waiting for {(' or ' if context['waits_for_any'] else ' and ').join(names) or 'no signal'}"
        )
    return _at(Incident(context["state"], message, me, context["id"], cycle, pc=pc), image.source(pc))


def _placed(prepared: Prepared, raw: replies.Incident) -> Incident:
    operands = named_operands(raw, prepared.images)
    message = raw["pattern"].format_map(operands)
    incident = Incident(
        raw["kind"],
        message,
        raw["me"],
        raw["context"],
        raw["cycle"],
        raw["count"],
        raw["pc"],
        operands=operands,
    )
    if (image := prepared.images.get(raw["me"])) is None:
        return incident
    if (word := image.compiled_word(raw["pc"])) and (meaning := word.fault):
        kind = "stack-overflow" if meaning.startswith("stack overflow") else "trap"
        incident = replace(incident, kind=kind, message=meaning, operands={})
    return _at(replace(incident, hint=hint(raw, image)), image.source(raw["pc"]))


def _at_the_call(
    incident: Incident, fault: replies.Incident, prepared: Prepared, session: Session
) -> Incident:
    """A fault in C's run-time library, or before a function has been reached, is the caller's."""
    image, library = prepared.images.get(fault["me"]), str(microcode_path() / "c" / "runtime.c")
    word = image and image.compiled_word(fault["pc"])
    if not image or not word or (word.function and incident.file != library):
        return incident
    calls = map(image.source, Call(session, image, fault["me"], fault["context"], fault["pc"]).callers())
    return next((_at(incident, source) for source in calls if source.file != library), incident)


def _at(incident: Incident, source: Source) -> Incident:
    return replace(
        incident,
        file=source.file,
        line=source.line or None,
        source=source.text.strip() or None,
        expanded_from=[f"{call.macro}, called at {call.file}:{call.line}" for call in source.chain],
    )
