"""Figures: arithmetic over the results of runs, such as `one.cycles / many.cycles`."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, power: float(abs(base) ** float(power)),
}
_FORM = "a figure has only numbers, + - * / **, brackets, and keys of a run, such as fast.mes[0].idle"


def runs_in(figure: str) -> list[str]:
    """The names of the runs that a figure reads. One that is malformed is a `ValueError`."""
    return list(dict.fromkeys(_names(_parse(figure))))


def evaluate(figure: str, results: Mapping[str, Any]) -> float | str:
    """The number or word. A key that the results lack, or a division by zero, is a `ValueError`."""
    try:
        value = _value(_parse(figure), results)
    except ArithmeticError:
        raise ValueError(f"{figure} divides by zero, or overflows") from None
    if not isinstance(value, int | float | str):
        raise ValueError(f"{figure} is neither a number nor a word")
    return value


def number(figure: str, results: Mapping[str, Any]) -> float:
    return _numeric(evaluate(figure, results), figure)


def _parse(figure: str) -> ast.expr:
    try:
        return ast.parse(" ".join(figure.split()), mode="eval").body
    except SyntaxError:
        raise ValueError(f"cannot read {figure!r}: {_FORM}") from None


def _names(node: ast.expr) -> list[str]:
    match node:
        case ast.Constant(value=int() | float()):
            return []
        case ast.Name(id=name):
            return [name]
        case ast.Attribute(value=inner) | ast.Subscript(value=inner, slice=ast.Constant(value=int() | str())):
            return _names(inner)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _names(left) + _names(right)
    raise ValueError(f"cannot use {ast.unparse(node)!r}: {_FORM}")


def _value(node: ast.expr, results: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return results[name]
        case ast.Attribute(value=inner, attr=key):
            return _member(_value(inner, results), key, node)
        case ast.Subscript(value=inner, slice=index):
            return _member(_value(inner, results), ast.literal_eval(index), node)
        case ast.BinOp(left=left, op=op, right=right):
            a, b = (_numeric(_value(side, results), ast.unparse(side)) for side in (left, right))
            return _OPERATORS[type(op)](a, b)
    return ast.literal_eval(node)


def _member(whole: Any, key: str | int, node: ast.expr) -> Any:
    try:
        return whole[key]
    except (LookupError, TypeError):
        raise ValueError(f"the result has no {ast.unparse(node)}") from None


def _numeric(value: object, text: str) -> float:
    if not isinstance(value, int | float):
        raise ValueError(f"{text} is not a number")
    return value
