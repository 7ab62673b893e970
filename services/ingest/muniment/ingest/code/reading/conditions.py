"""Evaluate a condition that decides what is compiled, such as `linux && !(VERSION < 3)`."""

import operator
import re
from collections import deque
from collections.abc import Callable

MAX_TOKENS = 400

_TOKEN = re.compile(r"[\w.]+|&&|\|\||[<>=!]=|<<|>>|\S")
_NUMBER = re.compile(r"0[xX]([0-9a-fA-F]{1,16})|(\d{1,20})")
_LEVELS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"||": lambda left, right: left or right},
    {"&&": lambda left, right: left and right},
    {"|": operator.or_, "^": operator.xor, "&": operator.and_},
    {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"<<": lambda left, right: left << (right % 64), ">>": lambda left, right: left >> (right % 64)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda left, right: left // (right or 1), "%": lambda left, right: left % (right or 1)},
)
_OPERATORS = {sign: (level, apply) for level, signs in enumerate(_LEVELS) for sign, apply in signs.items()}


def value_of_condition(text: str, value_of: Callable[[str], int]) -> int:
    """What cannot be understood counts as 0, and the arguments of a call are ignored."""
    return _expression(deque(_TOKEN.findall(text)[:MAX_TOKENS]), value_of, 0)


def _expression(tokens: deque[str], value_of: Callable[[str], int], lowest: int) -> int:
    value = _operand(tokens, value_of)
    while tokens and tokens[0] in _OPERATORS and _OPERATORS[tokens[0]][0] >= lowest:
        level, apply = _OPERATORS[tokens.popleft()]
        value = apply(value, _expression(tokens, value_of, level + 1))
    return value


def _operand(tokens: deque[str], value_of: Callable[[str], int]) -> int:
    token = tokens.popleft() if tokens else "0"
    if token == "!":
        return not _operand(tokens, value_of)
    if token == "-":
        return -_operand(tokens, value_of)
    if token == "(":
        value = _expression(tokens, value_of, 0)
        while tokens and tokens.popleft() != ")":
            pass
        return value
    if number := _NUMBER.match(token):
        return int(number[1], 16) if number[1] else int(number[2])
    if tokens and tokens[0] == "(":
        _operand(tokens, value_of)
    return value_of(token)
