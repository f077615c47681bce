"""Trying a rule's proposals until one builds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from npemu.ciphers import Algorithm
from npemu.ciphers.tuned import tuning_of
from npemu.errors import AssemblyError, NpemuError
from npemu.machine import Machine
from npemu.plan.buffers import buffers_for
from npemu.plan.builder import Plan, build, fewest_contexts
from npemu.plan.choices import Choices
from npemu.plan.classic import asked_tiers, classic_choices, propose, spend_less, thread_counts, usual_burst
from npemu.plan.compiled import compiled_variant, in_halves, own_tiers, with_data
from npemu.plan.idle import idle_switches
from npemu.plan.memory import AddressSpace
from npemu.plan.offload import offload_choices
from npemu.plan.refusals import Conflict, NeedsData, Refusal, Unassembled, UnknownTable
from npemu.plan.request import Request, resolve
from npemu.plan.team import ALL_MES
from npemu.plan.tuned import longest_burst, too_short, tuned_choices
from npemu.plan.workload import MAX_THREADS, Workload
from npemu.words import counted

Builder = Callable[[Request, Choices], Plan | Refusal]


def plan(
    algorithm: Algorithm,
    workload: Workload,
    machine: Machine,
    mes: Sequence[int] = ALL_MES,
    space: AddressSpace | None = None,
    builder: Builder = build,
) -> Plan:
    """Plan a workload on these MEs, in this address space: by default, on the whole chip.

    Another `builder` puts the same rounds and tables in a program of its own.
    """
    algorithm = compiled_variant(algorithm, workload.parallel) if workload.kernel == "compiled" else algorithm
    request = resolve(algorithm, workload, machine, mes, space)
    if workload.kernel == "offload" and workload.optimize is None:
        request, choices = offload_choices(request, alone=space is None or builder is not build)
        made = builder(request, choices)
    elif algorithm.is_c:
        request, made = _compiled(replace(request, algorithm=in_halves(algorithm)))
    elif workload.optimize is not None:
        raise Conflict("optimize", f"-O is for C, and this kernel of {algorithm.name} is microcode")
    elif workload.kernel == "tuned":
        made = _tuned(request, builder)
    else:
        made = first_that_builds(request, classic_choices(request), builder)
    if isinstance(made, Unassembled):
        raise _explained(request, made) from None
    if isinstance(made, Refusal):
        raise made
    # Most switches are built into the tuned rounds, so to call them idle would mislead.
    if builder is build and not made.tuned and (idle := idle_switches(request, made)):
        note = f"Nothing to act on in this run of {algorithm.name}: {', '.join(idle)}."
        return replace(made, notes=(*made.notes, note))
    return made


def first_that_builds(
    request: Request, proposals: Iterable[Choices], builder: Builder = build
) -> Plan | Refusal:
    """Each proposal is cut down until its code fits. If none does, this gives the last refusal."""
    try:
        for choices in proposals:
            while isinstance(made := builder(request, choices), Unassembled):
                if not (smaller := spend_less(request, choices, made)):
                    break
                choices = smaller
            if isinstance(made, Plan | NeedsData):
                break
    except Refusal as refusal:
        return refusal
    return made


def _compiled(request: Request) -> tuple[Request, Plan | Refusal]:
    """The classic rule, again and again until the C has a place for all its own data."""
    made = first_that_builds(request, compiled_choices(request))
    if isinstance(made, UnknownTable) and not request.algorithm.hints.data:  # it may be one of the C's
        found, _ = _compiled(replace(request, workload=replace(request.workload, tables="auto")))
        made = NeedsData(found.algorithm.hints.data) if found.algorithm.hints.data else made
    if isinstance(made, NeedsData):
        return _compiled(replace(request, algorithm=with_data(request.algorithm, made.data)))
    return request, made


def compiled_choices(request: Request) -> Iterator[Choices]:
    """The compiler uses every register that it is given, and no S-box cache."""
    kernel = request.algorithm
    burst, tiers = usual_burst(request, kernel), own_tiers(kernel, asked_tiers(request, kernel))
    for threads in thread_counts(request, MAX_THREADS):
        buffers = buffers_for(request, kernel.block_bytes, threads, burst)
        for choices in propose(request, kernel, threads, burst, tiers):
            sites = {name: replace(site, cached=False) for name, site in choices.sites.items()}
            yield replace(choices, sites=sites, notes=(), contexts=fewest_contexts(buffers, choices))


def _tuned(request: Request, builder: Builder) -> Plan | Refusal:
    """The tuned code, or else the classic code with a note."""
    algorithm, tuning = request.algorithm, tuning_of(request.algorithm)
    reason = f"{algorithm.name} has no tuned kernel"
    if tuning.kernel is not None:
        made = first_that_builds(request, tuned_choices(request, tuning, tuning.kernel), builder)
        if isinstance(made, Plan) and too_short(made, tuning):
            made = Conflict("bytes", "the flows are too short to repay copying in a table for each")
        if isinstance(made, Plan):
            return _announced(made, "This is the tuned code")
        if isinstance(made, Unassembled) and not (made.only_too_large or made.codes[0] == "user-error"):
            return made  # it neither overflowed nor declined with #error, so the microcode is at fault
        reason = f"The tuned {algorithm.name} does not suit this run: {made.reason}"
    made = first_that_builds(request, classic_choices(request, longest_burst(request, algorithm)), builder)
    if isinstance(made, UnknownTable) and made.name == tuning.local:
        return Conflict("tables", f"{reason}. For the classic code, {made}")
    return _announced(made, f"{reason}. This is the classic code") if isinstance(made, Plan) else made


def _announced(made: Plan, code: str) -> Plan:
    settings = f"{counted(made.choices.threads, 'thread')} an ME and bursts of {made.choices.burst} bytes"
    return replace(made, notes=(f"{code}, with {settings}.", *made.notes))


def _explained(request: Request, refusal: Unassembled) -> NpemuError:
    """The assembler's failure, or a better account of it where the planner knows more."""
    algorithm, threads = request.algorithm, request.workload.threads or MAX_THREADS
    unknown = (item.source for item in refusal.failure.diagnostics if item.code == "unknown-instruction")
    called = {source.text[source.column - 1 :].partition("(")[0] for source in unknown}
    for each in filter(None, (algorithm, request.mode.mac)):
        for macro in each.traits.macros:
            if macro.partition("(")[0] in called:  # in the library, which is not where the mistake is
                return AssemblyError(f"{each.source} must define #macro {macro}")
    if "out-of-registers" in refusal.codes and request.form.paired and threads > 4:
        return AssemblyError(
            f"{algorithm.name} runs out of registers on the {refusal.role} ME of --parallel "
            f"{request.form.name} with {threads} threads. With --threads 4 or fewer, each thread has twice "
            f"as many.\n{refusal.failure}"
        )
    return refusal.failure
