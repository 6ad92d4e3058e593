"""Formulas: arithmetic on sensors, which are named in square brackets.

Python's parser reads one, and nothing runs it: only the few kinds of node below are ever worked out.
"""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import FIRST_TIME, parse_time

LONGEST = 2000
_DEEPEST = 150
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "²": "**2", "³": "**3", "\n": " "})
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip


def _thermistor(ohms: np.ndarray) -> np.ndarray:
    """°C, for the 3 kΩ thermistor that vibrating-wire gauges carry."""
    log = np.log(ohms)
    return 1 / (1.4051e-3 + 2.369e-4 * log + 1.019e-7 * log**3) - 273.2


# Each with the number of its arguments.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "abs": (np.abs, 1), "sqrt": (np.sqrt, 1), "exp": (np.exp, 1), "ln": (np.log, 1), "log10": (np.log10, 1),
    "sin": (np.sin, 1), "cos": (np.cos, 1), "tan": (np.tan, 1), "asin": (np.arcsin, 1), "atan": (np.arctan, 1),
    "radians": (np.radians, 1), "min": (np.minimum, 2), "max": (np.maximum, 2), "thermistor": (_thermistor, 1),
}  # fmt: skip
FIRST = "first"  # first(x) or first(x, "2020-03-01"): the first value of x from then on


class Reference(NamedTuple):
    """What stands in one pair of brackets: a sensor's name, and perhaps `in` and a unit."""

    text: str

    def parts(self, is_a_sensor: Callable[[str], bool]) -> tuple[str, str]:
        name, _, unit = self.text.rpartition(" in ")
        return (
            (name.strip(), unit.strip())
            if name and not is_a_sensor(self.text) and units.understood(unit)
            else (self.text, "")
        )


@dataclass(frozen=True)
class Formula:
    text: str
    references: tuple[Reference, ...]
    _tree: ast.expr

    def value(self, inputs: Mapping[Reference, np.ndarray], times: np.ndarray) -> np.ndarray:
        """NaN where an input is, and where the arithmetic gives no number."""

        def work_out(node: ast.expr) -> Any:
            match node:
                case ast.Constant(value=int(number) | float(number)):
                    return np.float64(number)
                case ast.Name(id=name):
                    return np.pi if name == "pi" else inputs[self.references[int(name[1:])]]
                case ast.UnaryOp(op=operator, operand=operand):
                    return _OPERATORS[type(operator)](work_out(operand))
                case ast.BinOp(left=left, op=operator, right=right):
                    return _OPERATORS[type(operator)](work_out(left), work_out(right))
                case ast.Call(func=ast.Name(id=name), args=arguments) if name != FIRST:
                    return FUNCTIONS[name][0](*map(work_out, arguments))
            assert isinstance(node, ast.Call)
            values = np.broadcast_to(work_out(node.args[0]), len(times))[times.searchsorted(_since(node)) :]
            return values[np.isfinite(values).argmax()] if len(values) else np.nan

        with np.errstate(all="ignore"):
            values = np.broadcast_to(work_out(self._tree), len(times))
        # NaN to the power of 0 is 1, and a lacking input must give no result.
        lacking = np.any([np.isnan(each) for each in inputs.values()], 0)
        return np.where(np.isfinite(values) & ~lacking, values, np.nan)

    def unit(self, of: Mapping[Reference, str]) -> str:
        """Empty where that cannot be told, as after a multiplication. Only like can be added to like."""

        def alike(first: str, second: str) -> str:
            if first and second and not units.same_unit(first, second):
                odd = next((each.text for each in self.references if of[each] == second), "")
                fits = odd and units.conversion(second, first, as_head=True)
                raise DamQCError(
                    f"it adds or compares {first} and {second}." + f" Write [{odd} in {first}]." * bool(fits)
                )
            return first or second

        def unit_of(node: ast.expr) -> str:
            match node:
                case ast.Name(id=name) if name != "pi":
                    unit = of[self.references[int(name[1:])]]
                    return unit if units.understood(unit) else ""
                case ast.UnaryOp(operand=operand) | ast.Call(func=ast.Name(id="abs" | "first"), args=[operand, *_]):
                    return unit_of(operand)
                case (
                    ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right)
                    | ast.Call(func=ast.Name(id="min" | "max"), args=[left, right])
                ):
                    return alike(unit_of(left), unit_of(right))
                case ast.BinOp(left=left, right=right):
                    unit_of(left), unit_of(right)
                case ast.Call(func=ast.Name(id=name), args=[operand]):
                    unit_of(operand)
                    return "°C" * (name == "thermistor")
            return ""

        return unit_of(self._tree)


def _since(call: ast.Call) -> np.datetime64:
    date = call.args[1] if len(call.args) > 1 else None
    return parse_time(str(date.value)) if isinstance(date, ast.Constant) else FIRST_TIME


def _check(node: ast.AST, count: int, depth: int = 0) -> None:
    if depth > _DEEPEST:
        raise DamQCError("it has too many terms or brackets. Split it into several sensors.")
    below: list[ast.expr] = []
    match node:
        case ast.Constant(value=number) if type(number) in (int, float) and abs(number) < 1e300:  # type: ignore[arg-type]
            pass
        case ast.Name(id=name):
            if name != "pi" and not (re.fullmatch(r"ǀ\d+", name) and int(name[1:]) < count):
                raise DamQCError(f"'{name}' is not known. A sensor's name goes in square brackets, as [{name}].")
        case ast.UnaryOp(op=operator, operand=operand) if type(operator) in _OPERATORS:
            below = [operand]
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            below = [left, right]
        case ast.Call(func=ast.Name(id="first"), args=[operand] | [operand, ast.Constant(value=str())], keywords=[]):
            _since(node)
            below = [operand]
        case ast.Call(func=ast.Name(id=name), args=below, keywords=[]):
            if name not in FUNCTIONS and name != FIRST:
                raise DamQCError(
                    f"'{name.replace('ǀ', 'sensor ')}' is no function. There are {', '.join(FUNCTIONS)} and {FIRST}."
                )
            if len(below) != FUNCTIONS.get(name, (None, -1))[1]:
                raise DamQCError(f"{name} has the wrong number of arguments.")
        case ast.Tuple():
            raise DamQCError("a comma stands outside a function. Write decimals with a point.")
        case _:
            raise DamQCError("it may hold only numbers, sensors in square brackets, + - * / ^, brackets and functions.")
    for each in below:
        _check(each, count, depth + 1)


def _without_names(text: str) -> tuple[str, list[Reference]]:
    """A name may have square brackets of its own. Each gives way to a letter that nobody types, and its number."""
    plain, references, depth, start = "", list[Reference](), 0, 0
    for at, letter in enumerate(text):
        start = at if letter == "[" and not depth else start
        depth += (letter == "[") - (letter == "]")
        if depth < 0:
            break
        if not depth and letter == "]":
            references += [] if (found := Reference(text[start + 1 : at].strip())) in references else [found]
            plain += f" ǀ{references.index(found)} "
        elif not depth:
            plain += letter
    if depth:
        raise DamQCError("its square brackets do not pair up.")
    return plain, references


@lru_cache(maxsize=1024)
def parse(text: str) -> Formula:
    """An error's message goes on from the formula's name, as in "In the formula of P1, it ..."."""
    if len(text) > LONGEST:
        raise DamQCError(f"it is longer than {LONGEST:,} characters.")
    plain, references = _without_names(text.strip().removeprefix("="))
    if "#" in plain:
        raise DamQCError("it has a # outside square brackets.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(plain.translate(_SIGNS).lower().strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise DamQCError("it is not whole arithmetic. Look for a missing bracket or sign, as in 2 * [P1].") from None
    _check(tree, len(references))
    if not references:
        raise DamQCError("it names no sensor. A sensor's name goes in square brackets, as [P1].")
    return Formula(text, tuple(references), tree)
