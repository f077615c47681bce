"""The shapes of instructions that change the flow: branches, jumps and context swaps."""

from npemu.asm.encode.alu import Encoder
from npemu.asm.encode.operands import CONSTANTS, Operand, Operands, fields, immediate, signal_number
from npemu.asm.isa import INPUT_STATES, JUMP, REGISTER
from npemu.asm.parse.model import Control
from npemu.asm.preprocess.expression import Number, number, resolve
from npemu.asm.preprocess.lexer import Tokens, is_name
from npemu.asm.report import SourceError

_ALWAYS, _SIGNAL = 24, 18
_VOLUNTARY, _ANY, _BREAKPOINT, _RESUME, _CSR_EVENTS = 1, 1 << 16, 1 << 17, 1 << 18, 1 << 19


def defer(o: Operands, most: int) -> int:
    slots = o.argument("defer")
    return o.constant(slots, 0, most, f"defer on {o.form.mnemonic}") if slots else 0


def _address(o: Operands, tokens: Tokens) -> Number:
    if len(tokens) == 1 and is_name(tokens[0]):
        raise SourceError(
            "operand", f"{tokens[0]} is not a label", f"a label is written {tokens[0]}#", tokens[0]
        )
    if len(tokens) == 1 and "#" in tokens[0]:
        return number(tokens, o.symbols)
    return o.number(tokens, 0, 8191, "a code address")


def _start(o: Operands, kind: int, falls: bool = True) -> tuple[Control, Encoder]:
    """Record the flow of a branch whose last operand is its target. Also gives the bits that all share."""
    control = o.statement.control = Control(falls=falls, kind=kind)
    control.defer = defer(o, 3 if kind else 2)
    target = _address(o, o.items[-1])
    control.targets.append(target)
    return control, lambda: o.form.bits | (resolve(target) & 0x1FFF) << 22 | control.defer << 20


def branch(o: Operands) -> Encoder:
    return _start(o, o.form.bits >> 8 & 3, falls=o.form.bits & 31 != _ALWAYS)[1]


def branch_context(o: Operands) -> Encoder:
    common = branch(o)
    context = o.constant(o.items[0], 0, 7, "a context")
    return lambda: common() | context << 14


def branch_state(o: Operands) -> Encoder:
    common = branch(o)
    state = o.choice(0, INPUT_STATES, "an input state")
    return lambda: common() | state << 14


def branch_signal(o: Operands) -> Encoder:
    control, common = _start(o, o.form.bits >> 8 & 3)
    signal = o.signal(o.items[0])
    control.waits.append(signal._replace(half=signal.half or 0))
    control.consumes = "taken" if o.form.bits & 31 == _SIGNAL else "fallen"
    return lambda: common() | (signal_number(signal) & 15) << 14


def _register(o: Operands, narrow: bool) -> Operand:
    register = o.source(0, narrow)
    if register.group == CONSTANTS:
        message = f"{o.form.mnemonic} needs a register, not {register.text}"
        raise SourceError("operand", message, "for a fixed outcome, use br or #if", o.items[0][0])
    return register


def branch_byte(o: Operands) -> Encoder:
    common = _start(o, REGISTER)[1]
    register = _register(o, True)
    byte = o.constant(o.items[1], 0, 3, "a byte number")
    value = immediate(o.number(o.items[2], 0, 255, "a byte"))
    return lambda: common() | byte << 8 | fields(register, value, True)[0]


def branch_bit(o: Operands) -> Encoder:
    common = _start(o, REGISTER)[1]
    register = _register(o, True)
    bit = o.number(o.items[1], 0, 31, "a bit number")
    return lambda: common() | fields(register, immediate((resolve(bit) + 1) % 32), True)[0]


def jump(o: Operands) -> Encoder:
    control = o.statement.control = Control(falls=False, kind=JUMP)
    control.defer = defer(o, 3)
    register = _register(o, False)
    control.targets = [_address(o, target) for target in o.options.pop("targets", []) if target]
    base: Number = 0
    if len(o.items) > 1:
        base = control.table = _address(o, o.items[1])
    else:
        control.returns, control.register = not control.targets, register.ref

    def encode() -> int:
        address = resolve(base) & 0x1FFF
        sources = fields(register, immediate(address & 0xFF))[0]
        return o.form.bits | address >> 8 << 22 | control.defer << 20 | sources

    return encode


def halt(o: Operands) -> Encoder:
    o.statement.control = Control(falls=False, ends=True)
    return lambda: o.form.bits


def ctx_arb(o: Operands) -> Encoder:
    control = o.statement.control = Control()
    control.defer = defer(o, 2)
    if not o.items:
        raise SourceError(
            "operand-count", "ctx_arb needs an operand", "give signals, voluntary, kill, bpt or --"
        )
    special = {"VOLUNTARY": _VOLUNTARY, "KILL": _ANY, "BPT": _BREAKPOINT, "--": _CSR_EVENTS}
    bits = o.form.bits | control.defer << 20
    for at, tokens in enumerate(o.items):
        word = o.word(at)
        if word not in special:
            control.waits.append(o.signal(tokens))
        elif len(o.items) > 1:
            raise SourceError("operand", f"{tokens[0]} must stand alone", "use a second ctx_arb", tokens[0])
        else:
            bits |= special[word]
            control.ends = word in ("KILL", "BPT")
    if control.waits and not (o.flag("all") or o.flag("and")) and (o.flag("any") or o.flag("or")):
        bits |= _ANY
        control.consumes = "never"
    resume: Number = 0
    if label := o.argument("br"):
        resume = _address(o, label)
        control.targets.append(resume)
        bits |= _RESUME
    control.falls = not control.ends and not label

    def encode() -> int:
        events = 0
        for signal in control.waits:
            events |= (3 if signal.ref in control.pairs else 1) << signal_number(signal)
        return bits | (resolve(resume) & 0x1FFF) << 22 | events & 0xFFFF

    return encode
