"""What npemu adds to Typer's parsing: a warning for a value that is dropped, and a tidier help."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

from npemu.cli.output import warn
from npemu.machine.fields import normal_key
from npemu.options import OPTIONS
from npemu.result import Incident


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_switches(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # Tab was pressed on a line that is not finished
            return super().parse_args(ctx, args)
        values, _, order = self.make_parser(ctx).parse_args(list(args))
        for name, times, last in _repeats(values, order):
            message = (
                f"{name} is given {'twice' if times == 2 else f'{times} times'}, and only the last counts"
            )
            warn(Incident("repeated-option", f"{message}: {last}", file="command line"))
        if "help" not in values:  # Typer takes half a millisecond over each option, given or not
            self.params = [each for each in self.params if each in order or each.name not in OPTIONS]
        return super().parse_args(ctx, args)


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_switches(super().get_params(ctx))


def _with_plain_switches(parameters: list[Any]) -> list[Any]:
    for each in parameters:
        if isinstance(each, TyperOption) and each.is_flag:
            each.metavar = ""  # or Typer prints <bool>
    return parameters


def _repeats(values: dict[str, Any], order: list[Any]) -> Iterator[tuple[str, int, str]]:
    """Each option or machine field that has room for one value but was given more: how many, and the last."""
    for option, times in Counter(order).items():
        if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
            yield max(option.opts, key=len), times, values[str(option.name)]
    fields: dict[str, list[str]] = {}
    for key, _, value in (item.partition("=") for item in values.get("set", ())):
        fields.setdefault(normal_key(key), []).append(value)
    yield from ((f"--set {key}", len(given), given[-1]) for key, given in fields.items() if len(given) > 1)
