"""The source that is assembled: a run's settings as #defines, and then the library and the algorithm."""

from collections.abc import Iterable, Sequence

from npemu.asm import AssemblyFailedError, Image, assemble_text
from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS, Side
from npemu.ciphers.forms import FORMS, Role
from npemu.ciphers.modes import MODES
from npemu.errors import UsageError
from npemu.native import microcode_path
from npemu.plan.choices import MOST_READS, Budget, Choices
from npemu.plan.compiled import assemble_c
from npemu.plan.contents import contents_for
from npemu.plan.extensions import extension_defines, read_by_sbox
from npemu.plan.layout import Layout
from npemu.plan.memory import round_up, thread_number
from npemu.plan.placement import TIERS, Placed
from npemu.plan.refusals import Conflict, Unassembled
from npemu.plan.team import nn_lag
from npemu.plan.workload import DRAM_UNIT

_SIGNALS = 15
_MODE_MACROS = (*(mode.macro for mode in MODES), "_MODE_PARTNER")


def side_of(role: Role) -> Side:
    return "partner" if role in ("partner", "helper") else "main"


def assemble_role(choices: Choices, layout: Layout, role: Role, prologue: Sequence[str]) -> Image:
    request = layout.request
    for each in filter(None, (choices.kernel, request.mode.mac)):
        if not each.source.is_file():
            raise UsageError(
                f"the {'C' if each.is_c else 'microcode'} of {each.name}, {each.source}, is not a file"
            )
    name, folders = choices.kernel.name, [choices.kernel.source.parent, microcode_path()]
    if role in request.form.stages:
        name, folders, lines = role, [], _stage_lines(choices, layout, role)
    else:
        lines = _kernel_lines(choices, layout, role, prologue)
    text, name = "\n".join([*lines, ""]), f"<{name} settings>"

    def assemble(whole: str) -> Image:
        return request.once(
            (whole, *folders),
            lambda: assemble_text(whole, name=name, include_dirs=folders, machine=request.machine),
        )

    try:
        if not choices.kernel.is_c or role in request.form.stages:
            return assemble(text)
        head, _, tail = text.partition(f"#include <{choices.kernel.source.name}>\n")
        return assemble_c(choices, layout, _free_signals(choices, layout), head, tail, name, assemble)
    except AssemblyFailedError as failure:
        raise Unassembled(role, failure) from None


def base_needs_loading(placed: Placed, layout: Layout, side: Side) -> bool:
    """Whether each look-up takes an instruction for the table's address, unless a register holds it."""
    if placed.table == ROUND_KEYS or placed.private or placed.mirrored or read_by_sbox(placed, layout, side):
        return False
    return layout.bases[side][placed.table][0] > (255 if placed.tier == "local" else 127)


def _kernel_lines(choices: Choices, layout: Layout, role: Role, prologue: Sequence[str]) -> list[str]:
    program = [f"#include <{choices.kernel.source.name}>", *prologue, "#include <lib/flow.uc>"]
    if whole := choices.kernel.hints.whole_program:
        program = [*define_lines(dict(whole)), f"#include <{choices.kernel.source}>"]
    elif mac := layout.request.mode.mac:
        hashing = mac_lines(choices, layout, mac, "lib/hmac_hash.uc")
        program = ["#pragma push", *program, "#pragma pop", *hashing]
    return [*settings_lines(choices, layout, role), "#include <lib/library.uc>", *program]


def settings_lines(choices: Choices, layout: Layout, role: Role) -> list[str]:
    """All that microcode/lib needs to know."""
    side = side_of(role)
    budget = choices.budgets[side]
    defines = _kernel_defines(choices, layout, budget) | _flow_defines(choices, layout, role)
    defines |= _queue_defines(choices, layout, budget) | _chain_defines(layout) | _link_defines(layout, role)
    defines |= extension_defines(choices, layout, side) | layout.request.mode.defines()
    for placed in layout.tables_of(side):
        defines |= _table_defines(placed, layout, side, budget.hold_bases and "preload" in choices.switches)
    return [
        f".num_contexts {choices.contexts}",
        *define_lines(defines),
        *_each_macro("table", [placed.table for placed in layout.tables_of(side)]),
    ]


def mac_lines(choices: Choices, layout: Layout, mac: Algorithm, caller: str) -> list[str]:
    """A hash and its `caller` see their own settings, and its tables under the names that it knows."""
    if mac.is_c:
        raise Conflict("mac", f"--mac takes a hash in microcode, and {mac.name} is in C")
    settings = {"ROUNDS": mac.usual_rounds(0), "KEY_BYTES": 0, "DECRYPT": 0, "_IN_MAC_HASH": 1}
    names = contents_for(layout.request, choices.kernel).mac_names
    return [
        *(f"#define_eval {name} {value}" for name, value in settings.items()),
        *(f"#define {own} {name}" for own, name in names.items() if own != name),
        ".begin",
        f"#include <{mac.source.absolute()}>",
        f"#include <{caller}>",
        ".end",
    ]


def _stage_lines(choices: Choices, layout: Layout, role: Role) -> list[str]:
    """The pipeline's reader or writer, which know nothing of the algorithm."""
    buffers = layout.buffers
    chunks = sum(-(-item.length // buffers.chunk) for item in buffers.items)
    defines = {"_CHUNK": buffers.chunk, "_CHUNKS": chunks, "_THREADS": choices.threads}
    threads = [*sorted(buffers.queues), (layout.request.team.stages["writer"], 0)]
    return [
        *define_lines(defines | _link_defines(layout, role)),
        *_each_macro("ring", [f"{me}, {ring.base:#x}" for me, ring in buffers.rings.items()]),
        *_each_macro("sleeper", [thread_number(*thread) for thread in threads]),
        f"#include <lib/{role}.uc>",
    ]


def define_lines(defines: dict[str, int]) -> list[str]:
    return [f"#define {name} {int(value)}" for name, value in defines.items()]


def _each_macro(name: str, arguments: Iterable[object]) -> list[str]:
    return [f"#macro _each_{name}(action)", *(f"    action({each})" for each in arguments), "#endm"]


def _kernel_defines(choices: Choices, layout: Layout, budget: Budget) -> dict[str, int]:
    switches, mode = choices.switches, layout.request.mode
    return {
        "DECRYPT": mode.inverse,
        "ROUNDS": mode.rounds,
        "KEY_BYTES": layout.request.key_bytes * mode.kind.is_cipher,
        "UNROLL": budget.unroll if "unroll" in switches else 1,
        "OPT_REDUCE": "reduce" in switches,
        "OPT_ASYNC": "async" in switches,
        "_OPT_BURST": "burst" in switches,
        "_PRELOADS": budget.preloads if "preload" in switches else 0,
        "_CONTEXTS": choices.contexts,
        "_THREAD_KEYS": choices.thread_keys,
    }


def _flow_defines(choices: Choices, layout: Layout, role: Role) -> dict[str, int]:
    kernel, mode, buffers = choices.kernel, layout.request.mode, layout.buffers
    macro = "_MODE_PARTNER" if role == "partner" else mode.macro
    reads = role == layout.request.form.group[0]
    chunk = buffers.chunk if reads else kernel.block_bytes
    output = chunk if mode.kind.is_cipher else round_up(kernel.digest_bytes, DRAM_UNIT)
    own = side_of(role) == "main"  # a partner has no use for the IV or the flow's own tables
    return {
        **{name: name == macro for name in _MODE_MACROS},
        "_READS": reads,
        "_WRITES": own and mode.kind.is_cipher,
        "_PREFETCH": choices.prefetch * reads,
        "_LITTLE_ENDIAN": kernel.byte_order == "little",
        "_BLOCK": kernel.block_bytes,
        "_BURST": choices.burst,
        "_CHUNK": chunk,
        "_OUTPUT_WORDS": output // 4,
        "_DIGEST_WORDS": kernel.digest_bytes // 4,
        "_IV_WORDS": own * len(buffers.items[0].iv) // 4,
        "_DESCRIPTOR_WORDS": layout.descriptor_words() if own else 3 + 2 * buffers.more_flows,
        "_CHANNEL_MASK": layout.space.channel_mask,
        "_CHANNEL_SHIFT": layout.space.channel_shift,
        "_MORE_FLOWS": buffers.more_flows,
        "_MAKE_COPIES": layout.make_copies,
        "_COPIED_TABLES": own * len(layout.copied_tables()),
        "_MESSAGE_BASE": layout.message_base[side_of(role)],
    }


def _chain_defines(layout: Layout) -> dict[str, int]:
    """A chain steps over the Iblocks of the others, unless each has only one."""
    mode = layout.request.mode
    iblock = mode.iblock if isinstance(mode.iblock, int) else 0
    steps = 0 < iblock < max(item.length for item in layout.buffers.items)
    return {
        "_SKIP": steps * iblock * (mode.chains - 1),
        "_IBLOCK_CHUNKS": steps * iblock // layout.buffers.chunk,
        "_EXACT_TAIL": mode.iblock == "chunk",
    }


def _link_defines(layout: Layout, role: Role) -> dict[str, int]:
    request = layout.request
    return {
        **{form.macro: form is request.form for form in FORMS.values() if form.macro},
        "_POLL": request.workload.wait == "poll",
        "_PARTNER": side_of(role) == "partner",
        "_NN_LATENCY": request.machine.links.nn_latency,
        "_NN_LAG": nn_lag(request.machine),
        **{f"_{stage.upper()}": me for stage, me in request.team.stages.items()},
    }


def _inputs_in_flight(choices: Choices, layout: Layout) -> int:
    pieces = -(-layout.buffers.chunk // choices.burst)
    return min(pieces, 2 if layout.request.mode.kind.is_cipher else 4) if "async" in choices.switches else 1


def _free_signals(choices: Choices, layout: Layout) -> int:
    """A context has 15 signals. RDRAM takes them in pairs: the input's, and one for the output."""
    pairs = max(_inputs_in_flight(choices, layout), choices.prefetch) + 1
    return _SIGNALS - 2 * pairs - layout.request.form.signals


def _queue_defines(choices: Choices, layout: Layout, budget: Budget) -> dict[str, int]:
    """How many references may be in flight."""
    request, overlap = layout.request, "async" in choices.switches
    lookups = [placed for placed in layout.placement if placed.table != ROUND_KEYS]
    slot_words = 2 if any(placed.tier == "dram" for placed in lookups) else 1
    signals, delay = _free_signals(choices, layout) - 2, request.machine.me.csr_delay  # a pair for round keys
    return {
        "_CSR_DELAY": delay,
        "_INPUT_DEPTH": _inputs_in_flight(choices, layout),
        "_SLOT_WORDS": slot_words,
        "_READ_DEPTH": min(budget.lookups, min(signals, MOST_READS) // slot_words) if overlap else 1,
        "_LOCAL_DEPTH": min(budget.lookups, delay + 1) if overlap else 1,
    }


def _table_defines(placed: Placed, layout: Layout, side: Side, hold_bases: bool) -> dict[str, int]:
    bases = [0] if placed.private or placed.tier == "registers" else layout.bases[side][placed.table]
    values = {
        "TIER": ("registers", *TIERS).index(placed.tier),
        "BITS": (placed.entries - 1).bit_length(),
        "SCALE": placed.stride.bit_length() - 1,
        "PACKED": placed.packed,
        "WORDS": placed.bytes // 4,
        "OWN": placed.private,
        "BASE": bases[0],
        "HELD": placed.private
        or placed.mirrored
        or (hold_bases and base_needs_loading(placed, layout, side)),
        "ROUND": placed.bytes.bit_count() == 1,
        "MIRRORS": placed.copies * placed.mirrored,
    }
    if placed.mirrored:
        values |= {"APART": (bases[1] - bases[0]).bit_length() - 1, "TURN": layout.placement.index(placed)}
    return {f"_{field}_{placed.table}": value for field, value in values.items()}
