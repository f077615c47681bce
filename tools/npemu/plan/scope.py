"""Which options a run has no use for. `run` refuses them, and a sweep leaves them out of that point."""

from collections.abc import Iterator, Mapping
from typing import Any

from npemu.ciphers import Algorithm
from npemu.ciphers.forms import FLOW, FORMS
from npemu.ciphers.modes import MODE_NAMES, MODES, WITH_MAC, Mode, modes_of
from npemu.plan.refusals import Conflict, Refusal, flag

_OPTIONS_OF_MODES = tuple(dict.fromkeys(option for mode in MODES for option in mode.options))


def inapplicable(algorithm: Algorithm, options: Mapping[str, Any]) -> dict[str, Refusal]:
    """The given options that mean nothing to this algorithm beside the others, each with its refusal."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    if given.get("key_setup") == "host":
        del given["key_setup"]
    return {name: refusal for name, refusal in _unused(algorithm, given) if name in given}


def mode_for(algorithm: Algorithm, name: str | None, mac: object) -> type[Mode]:
    """The algorithm's default mode, if it has none of this name."""
    modes = modes_of(algorithm)
    mode = next((mode for mode in modes if mode.name == name), modes[0])
    return mode if mac is None else WITH_MAC.get(mode, mode)


def fixed_rounds(algorithm: Algorithm, rounds: int) -> Refusal:
    fixed = f": it has {rounds}" if rounds else ""
    return Conflict("rounds", f"--rounds cannot change the rounds of {algorithm.name}{fixed}")


def _unused(algorithm: Algorithm, given: Mapping[str, Any]) -> Iterator[tuple[str, Refusal]]:
    mode = mode_for(algorithm, given.get("mode"), given.get("mac"))
    # A block cipher has a use for --mode, so one that it lacks is a bad value, which `resolve` refuses.
    if given.get("mode") in MODE_NAMES and given["mode"] != mode.name and not algorithm.modes:
        why = f"--mode does not apply to {algorithm.name}, which is {algorithm.traits.title}"
        others = "".join(f", except as --mode {other.name}" for other in modes_of(algorithm) if other.name)
        yield "mode", Conflict("mode", why + others)
    for option in _OPTIONS_OF_MODES:
        if option not in mode.options or (option == "iv" and not algorithm.iv_bytes):
            yield option, _alien(option, algorithm, mode)
    if "mac_key" not in mode.options:
        yield (
            "mac_key",
            Conflict("mac_key", "--mac-key is the key of --mac, so it needs a hash: add --mac sha1"),
        )
    usual = algorithm.rounds.values() if isinstance(algorithm.rounds, Mapping) else [algorithm.rounds]
    if not algorithm.round_choices and given.get("rounds") not in usual:
        yield "rounds", fixed_rounds(algorithm, algorithm.usual_rounds(algorithm.usual_key_bytes))
    if not FORMS.get(given.get("parallel", ""), FLOW).stages:
        yield "wait", Conflict("wait", "--wait is for the workers of --parallel pipeline")
    if "key_setup" not in given or "key_setup" not in mode.options:
        why = "--barrier ends a key set-up on the chip: add --key-setup me or me-parallel"
        yield "barrier", Conflict("barrier", why)


def _alien(option: str, algorithm: Algorithm, mode: type[Mode]) -> Refusal:
    """Names the mode that would take the option, if the algorithm has one."""
    why = f"{flag(option)} does not apply to {algorithm.name}"
    if "mac_key" in mode.options and option == "key_setup":
        return Conflict(option, f"{why} with --mac, as only the host sets an HMAC's key up")
    takers = [other.name for other in modes_of(algorithm) if option in other.options and option != "iv"]
    if not takers:
        sized = any(option in other.options and other.kind is algorithm.traits for other in MODES)
        size = f" with {algorithm.block_bytes}-byte blocks" if sized and algorithm.modes else ""
        return Conflict(option, f"{why}, which is {algorithm.traits.title}{size}")
    why += f" in {mode.name.upper()}" if mode.name else " as it is"
    change = f"add --mode {takers[0]}" if takers[0] else "leave --mode out"
    return Conflict(option, f"{why}; {change}", fix={"mode": takers[0]})
