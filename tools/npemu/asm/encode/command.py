"""The shapes of commands: references to memory, CAP, the hash unit and the I/O units."""

from npemu.asm.encode.alu import Encoder, csr_address
from npemu.asm.encode.branch import defer
from npemu.asm.encode.operands import Operands, fields, signal_number
from npemu.asm.isa import CAP_CSRS, CAP_FAST_ALU, CAP_FAST_CONSTANT, CAP_NAMED, HASH, OPERATIONS, Operation
from npemu.asm.parse.model import D_IN, D_OUT, S_IN, S_OUT, Control, Name, Ref, SignalRef, Transfer
from npemu.asm.parse.symbols import place_of
from npemu.asm.preprocess.expression import resolve
from npemu.asm.preprocess.lexer import spell
from npemu.asm.report import SourceError

_NO_SWAP = 3
_CAP_FORMS = (
    "write cap[read|write, xfer, CSR], cap[read|write, xfer, a, b, count], "
    "cap[read|write, xfer, ME, register, CTX, count] or cap[fast_wr, value|ALU, CSR]"
)


def _count(o: Operands, at: int, indirect: bool) -> int:
    tokens = o.items[at]
    if not tokens[0].lower().startswith("max_") or not tokens[0][4:].isdigit():
        return o.constant(
            tokens, 1, 8, "a count", "split the reference, or use indirect_ref and max_N for 16"
        )
    if not indirect:
        raise SourceError(
            "token", f"{tokens[0]} needs indirect_ref", "add it, or give a plain count", tokens[0]
        )
    return o.constant([tokens[0][4:], *tokens[1:]], 1, 16, "the N of max_N")


def _transfer_register(o: Operands, at: int) -> Name:
    tokens = o.items[at]
    if tokens[0][0] != "$":
        hint = "memory is reached only through $ and $$ registers; copy to or from a GPR with alu"
        raise SourceError("operand", f"{spell(tokens)} is not a transfer register", hint, tokens[0])
    return o.symbols.lookup(tokens)


def _run(first: Name, length: int) -> list[Name]:
    names = [first]
    while len(names) < length and (following := names[-1].after):
        names.append(following)
    if len(names) < length:
        stem = first.text.partition("[")[0]
        message = f"this needs {length} consecutive registers from {first.text}, and there are {len(names)}"
        hint = f"declare an array (.reg {stem}[{length}]) or use .xfer_order; dram counts pairs"
        raise SourceError("xfer-order", message, hint, first.text)
    return names


def _completion(o: Operands, paired: bool) -> tuple[SignalRef | None, int]:
    """The signal, and the swap control field."""
    swap, done = o.argument("ctx_swap"), o.argument("sig_done")
    if swap and done:
        raise SourceError("token", "ctx_swap and sig_done exclude each other", "keep one", "sig_done")
    if not swap and "defer" in o.options:
        raise SourceError(
            "token", "defer needs ctx_swap", "without a swap, the next lines run anyway", "defer"
        )
    tokens = swap or done
    signal = o.signal(tokens) if tokens else None
    if signal and paired and (signal.number % 2 or signal.ref and signal.half):
        raise SourceError(
            "signal-pair", "this command sends a pair of signals", "give the even one", "sig_done"
        )
    if signal and signal.ref:
        o.statement.defs.append(signal.ref)
        signal.ref.variable.name.paired |= paired
    if not swap or not signal:
        return signal, _NO_SWAP
    if paired:
        hint = f"write sig_done[{spell(swap)}], and then ctx_arb[{spell(swap)}]"
        o.problems.append(
            SourceError(
                "signal-pair", "this command sends two signals, and ctx_swap waits for one", hint, "ctx_swap"
            )
        )
    wait = signal._replace(ref=Ref(signal.ref.variable, may_be_unset=True)) if signal.ref else signal
    control = o.statement.control = Control(waits=[wait], defer=defer(o, 2))
    return signal, control.defer


def _issue(o: Operands, operation: Operation, at: int, registers: int, indirect: bool) -> Encoder:
    """What all commands share: the transfer registers at operand `at`, the signal, and the swap."""
    unit = o.form.mnemonic
    paired = unit == "dram" or (operation.pulls and operation.pushes)
    signal, swap = _completion(o, paired)
    transfer = o.statement.transfer = Transfer(unit, [], [], signal, paired)
    # An SRAM atomic may take its operand from the indirect word instead of pulling it.
    may_not_pull = unit == "sram" and indirect and operation.pulls and not operation.counted
    pulls = operation.pulls and not (may_not_pull and (o.flag("no_pull") or o.items[at] == ["--"]))
    other_file = False
    if pulls or operation.pushes:
        names = _run(_transfer_register(o, at), registers)
        transfer.pulled = [o.side(name, True) for name in names if pulls]
        transfer.pushed = [o.side(name, False) for name in names if operation.pushes]
        for ref in transfer.pulled:
            ref.may_be_unset = indirect
        o.statement.uses += transfer.pulled
        o.statement.defs += transfer.pushed
        other_file = names[0].kind in ((S_IN, S_OUT) if unit == "dram" else (D_IN, D_OUT))
        if other_file and o.contexts == 4:
            message = f"with 4 contexts, {unit} reaches only {'$$' if unit == 'dram' else '$'} registers"
            raise SourceError("operand", message, "change the register's prefix", names[0].text)
    elif o.items[at] != ["--"]:
        message = f"{unit}[{o.word(0).lower()}] moves no data through a register"
        raise SourceError("operand", message, "write -- here", o.items[at][0])
    refs = transfer.pulled or transfer.pushed
    bits = indirect << 38 | other_file << 24 | swap << 8
    return lambda: bits | (signal_number(signal) & 15) << 28 | (refs[0].web.number << 20 if refs else 0)


def command(o: Operands) -> Encoder:
    unit = o.form.mnemonic
    operation = o.choice(0, OPERATIONS[unit], f"an operation of {unit}", lower=True)
    indirect = o.flag("indirect_ref")
    a, b = o.source(2, True, 127), o.source(3, True, 127)
    if operation.counted and len(o.items) < 5:
        hint = f"write {unit}[{o.word(0).lower()}, xfer, a, b, count]"
        raise SourceError("operand-count", "the count is missing", hint)
    count = _count(o, 4, indirect) if len(o.items) > 4 and o.items[4] != ["--"] else 1
    if count > 1 and not operation.counted:
        raise SourceError("operand", f"{o.word(0).lower()} takes no count", "remove it", o.items[4][0])
    token = operation.token
    if unit in ("sram", "dram") and o.word(0) in ("READ", "TBUF_WR") and o.flag("ignore_data_error"):
        token = 2
    remote = _remote_signal(o) if unit == "cap" else None
    common = _issue(o, operation, 1, count * operation.width, indirect)
    o.together(a, b)
    bits = operation.opcode << 32 | (min(count, 8) - 1) << 25 | token << 18
    return lambda: bits | common() | fields(a, b, True)[0] | (remote() if remote else 0)


def hash_unit(o: Operands) -> Encoder:
    size = o.form.bits >> 18 & 3
    count = o.constant(o.items[1], 1, 3, "a hash count") if len(o.items) > 1 else int(o.form.mnemonic[4])
    operation = Operation(HASH, pulls=True, pushes=True)
    common = _issue(o, operation, 0, count * (4 if size == 2 else 2), o.flag("indirect_ref"))
    return lambda: o.form.bits | count << 25 | common()


def _remote_signal(o: Operands) -> Encoder | None:
    """The bits for `sig_remote`. Both ends share the signal field, so they use one number."""
    tokens = o.argument("sig_remote")
    if not tokens:
        return None
    signal = o.signal(tokens)
    own = o.options.get("sig_done") or o.options.get("ctx_swap")
    if own and [[*map(o.symbols.spelling, each)] for each in own] != [[*map(o.symbols.spelling, tokens)]]:
        hint = "name the same signal in both tokens"
        raise SourceError("token", "both ends of a reflect get one signal number", hint, "sig_remote")
    if signal.ref is None:
        return lambda: (2 if own else 1) << 18 | signal.number << 28
    name = _shared(signal.ref.variable.name)
    return lambda: (2 if own else 1) << 18 | (place_of(name) + (signal.half or 0) & 15) << 28


def _shared(name: Name) -> Name:
    """Another thread of this program may be anywhere in it, so the name keeps its place throughout."""
    name.exposed = True
    for member in name.xfer_order():
        member.always_held = True
    return name


def _raw_address(address: int) -> int:
    return address >> 8 << 10 | address & 0xFF


def cap(o: Operands) -> Encoder:
    if len(o.items) not in (3, 4, 5, 6):
        raise SourceError("operand-count", f"cap does not take {len(o.items)} operands", _CAP_FORMS)
    if o.word(0) == "FAST_WR":
        return _fast_write(o)
    if len(o.items) == 5:
        return command(o)
    operation = o.choice(0, OPERATIONS["cap"], "an operation of cap (or fast_wr)", lower=True)
    indirect = o.flag("indirect_ref")
    count = _count(o, len(o.items) - 1, indirect) if len(o.items) > 3 else 1
    if len(o.items) == 6:
        address, remote = _reflector_address(o, count), _remote_signal(o)
    else:
        csr = csr_address(o, 2, CAP_CSRS, 0x7FFC, "a CAP CSR")
        address, remote = (lambda: csr), None
    common = _issue(o, operation, 1, count, indirect)
    bits = (CAP_NAMED + operation.pulls) << 32 | (min(count, 8) - 1) << 25
    return lambda: bits | common() | _raw_address(address()) | (remote() if remote else 0)


def _reflector_address(o: Operands, count: int) -> Encoder:
    step = {"PREV": 31, "NEXT": 1}.get(o.word(2))
    hint = "MEs are 0x00 to 0x07 and 0x10 to 0x17; or write prev or next"
    me = step or o.constant(o.items[2], 0, 0x17, "an ME's id", hint)
    if not step and me & 8:
        raise SourceError("out-of-range", f"there is no ME {me:#x}", hint, o.items[2][0])
    name = _shared(_transfer_register(o, 3))
    if not name.remote:
        o.side(_run(name, count)[0], o.word(0) == "READ")
    same = o.word(4) == "SAME"
    context = 0 if same else o.constant(o.items[4], 0, 7, "a context", "give 0 to 7, or same")
    bits = 0x8000 | me << 10 | (name.kind in (D_IN, D_OUT)) << 9 | bool(step) << 1 | same
    return lambda: bits | (16 * context + place_of(name) & 127) << 2


def _fast_write(o: Operands) -> Encoder:
    if len(o.items) != 3:
        raise SourceError("operand-count", "cap[fast_wr] takes a value and a CSR", _CAP_FORMS)
    bits = _raw_address(csr_address(o, 2, CAP_CSRS, 0x7FFC, "a CAP CSR")) | _NO_SWAP << 8
    if o.word(1) == "ALU":
        return lambda: CAP_FAST_ALU << 32 | bits
    hint = "compute it in the previous instruction, and write cap[fast_wr, ALU, CSR]"
    value = o.number(o.items[1], 0, 0x3FFF, "the constant of a fast write", hint)
    return lambda: CAP_FAST_CONSTANT << 32 | resolve(value) << 18 | bits
