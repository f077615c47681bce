"""Figures: arithmetic over the results of runs, such as `one.cycles / many.cycles`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from npemu.machine.fields import suggestion

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, power: float(abs(base) ** float(power)),
}
_FORM = "a figure has only numbers, + - * / **, brackets, and keys of a run, such as fast.mes[0].idle"
_MOST_TERMS = 400  # well inside Python's limit on recursion
_TOO_LONG = f"the figure is too long: it may have {_MOST_TERMS} terms"
_UNITS = {  # by a word in the key's path; the first that fits counts
    "ns": {"ns"},
    "Mbit/s": {"mbps"},
    "MHz": {"mhz"},
    "cycles": {"cycles", "latency", "executing", "aborted", "stalled", "idle"},
    "bytes": {"bytes"},
}


def runs_in(figure: str) -> list[str]:
    """The names of the runs that a figure reads. One that is malformed is a `ValueError`."""
    return list(dict.fromkeys(_names(_parse(figure), 0)))


def evaluate(figure: str, results: Mapping[str, Any]) -> float | str:
    """The number or word. A key that the results lack, or a division by zero, is a `ValueError`."""
    try:
        value = _value(_parse(figure), results)
        if isinstance(value, int | float) and math.isinf(value):
            raise OverflowError
    except ArithmeticError:
        raise ValueError(f"{_short(figure)} divides by zero, or overflows") from None
    if not isinstance(value, int | float | str):
        raise ValueError(f"{_short(figure)} is neither a number nor a word")
    return value


def number(figure: str, results: Mapping[str, Any]) -> float:
    if isinstance(value := evaluate(figure, results), str):
        raise ValueError(f"{_short(figure)} is not a number")
    return value


def unit_of(figure: str) -> str | None:
    """What its keys are measured in, such as "cycles"; "times" for a ratio of like things; or None."""
    return _unit(_parse(figure))


def _parse(figure: str) -> ast.expr:
    try:
        return ast.parse(" ".join(figure.split()), mode="eval").body
    except SyntaxError:
        raise ValueError(f"cannot read {_short(figure)!r}: {_FORM}") from None
    except (RecursionError, MemoryError):
        raise ValueError(_TOO_LONG) from None


def _names(node: ast.expr, depth: int) -> list[str]:
    if depth > _MOST_TERMS + 10:  # the last term's keys are nested too
        raise ValueError(_TOO_LONG)
    match node:
        case ast.Constant(value=int() | float()):
            return []
        case ast.Name(id=name):
            return [name]
        case ast.Attribute(value=inner) | ast.Subscript(value=inner, slice=ast.Constant(value=int() | str())):
            return _names(inner, depth + 1)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _names(left, depth + 1) + _names(right, depth + 1)
    raise ValueError(f"cannot use {_text(node)!r}: {_FORM}")


def _value(node: ast.expr, results: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return results[name]
        case ast.Attribute(value=inner, attr=key):
            return _member(_value(inner, results), key, node)
        case ast.Subscript(value=inner, slice=index):
            return _member(_value(inner, results), ast.literal_eval(index), node)
        case ast.BinOp(left=left, op=op, right=right):
            a, b = _numeric(_value(left, results), left), _numeric(_value(right, results), right)
            return _OPERATORS[type(op)](a, b)
    return ast.literal_eval(node)


def _member(whole: Any, key: str | int, node: ast.expr) -> Any:
    try:
        return whole[key]
    except (LookupError, TypeError):
        hint = suggestion(str(key), whole) if isinstance(whole, dict) else ""
        raise ValueError(f"the result has no {_text(node)}{hint}") from None


def _numeric(value: object, node: ast.expr) -> float:
    if not isinstance(value, int | float):
        raise ValueError(f"{_text(node)} is not a number")
    return value


def _unit(node: ast.expr) -> str | None:
    if isinstance(node, ast.BinOp):
        left, right = _unit(node.left), _unit(node.right)
        if isinstance(node.op, ast.Div) and right:
            return "times" if left == right else None
        if isinstance(node.op, ast.Div) and left == "ns" and _text(node.right) in ("1000", "1000.0"):
            return "us"
        return left or right
    words = set(re.findall("[a-z]+", _text(node).partition(".")[2]))  # less the run's name
    return next((unit for unit, marks in _UNITS.items() if marks & words), None)


def _text(node: ast.expr) -> str:
    try:
        return _short(ast.unparse(node))
    except RecursionError:
        raise ValueError(_TOO_LONG) from None


def _short(text: str) -> str:
    return text if len(text) <= 120 else f"{text[:120]}..."
