"""Conditions on rows, such as `age < 0 or name is null`. They are parsed, and never run as code."""

import operator
import re
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from scrubgym.errors import Mistake
from scrubgym.table.column import Column, Mask
from scrubgym.table.numbers import numbers
from scrubgym.table.table import Table
from scrubgym.wording import quote

MAX_LENGTH = 2_000
MAX_DEPTH = 20

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?![\w.]))
      | (?P<word>\w+)
      | (?P<quoted>'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`)
      | (?P<sign><=|>=|==|!=|<>|[<>=()\[\],])
      | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS |= dict.fromkeys(("=", "==", "!=", "<>"), operator.eq)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CONSTANTS = {"null": None, "none": None, "true": True, "false": False}
_RESERVED = ("and", "or", "not", "in", "is")

Condition = Callable[[Table], Mask]
"""Which rows of a table satisfy it, by position. Raises `Mistake` for an unknown column."""


class _Name(NamedTuple):
    column: str


_Operand = _Name | str | float | bool | None


def parse_condition(text: str) -> Condition:
    """Raises `Mistake`, naming the cause, for anything outside the grammar.

    Every test is true or false, so `not` and `!=` select exactly the other rows, nulls included.

    >>> parse_condition("not 0 <= age <= 120")(Table.of({"age": ["7", "-3", None]})).tolist()
    [False, True, True]
    """
    if len(text) > MAX_LENGTH:
        raise Mistake(f"bad condition: it is longer than {MAX_LENGTH:,} characters")
    parser = _Parser(text)
    test = parser.either(depth=0)
    if parser.tokens:
        raise parser.expected("and, or, or the end")
    return test


class _Parser:
    def __init__(self, text: str) -> None:
        found = [(m.lastgroup, m[0].strip()) for m in _TOKEN.finditer(text.rstrip())]
        self.tokens = found[::-1]

    def either(self, depth: int) -> Condition:
        tests = [self.both(depth)]
        while self.take("or"):
            tests.append(self.both(depth))
        return _joined(operator.or_, tests)

    def both(self, depth: int) -> Condition:
        tests = [self.single(depth)]
        while self.take("and"):
            tests.append(self.single(depth))
        return _joined(operator.and_, tests)

    def single(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise Mistake(f"bad condition: it is nested more than {MAX_DEPTH} deep")
        if self.take("not"):
            return _negated(self.single(depth + 1))
        if self.take("("):
            test = self.either(depth + 1)
            self.need(")")
            return test
        # `contains` is not reserved, so with a comparison after it, it names a column.
        if self.ahead("contains") and len(self.tokens) > 1 and not self.then_a_test():
            return self.contains(None)
        left = self.operand(names='`"')
        if self.take("is"):
            negated = self.take("not")
            empty = self.need("null", "none", "empty") == "empty"
            test = _among(left, [None, ""] if empty else [None])
        elif (negated := self.take("not")) or self.ahead("in", "contains"):
            if self.ahead("contains") and isinstance(left, _Name):
                test = self.contains(left.column)
            else:
                self.need("in")
                test = _among(left, self.listed())
        else:
            test = self.chain(left)
        return _negated(test) if negated else test

    def then_a_test(self) -> bool:
        return self.tokens[-2][1].lower() in (*_SIGNS, "is", "in", "not", "contains")

    def contains(self, name: str | None) -> Condition:
        """A search for a substring, in any case, in one column or with no name in all."""
        self.need("contains")
        kind, written = self.tokens[-1] if self.tokens else (None, "")
        found = self.operand(names="")
        part = (str(found) if kind == "quoted" else written).casefold()

        def test(table: Table) -> Mask:
            columns = [table[each] for each in (table.names if name is None else [name])]
            masks = [
                column.spread([part in value.casefold() for value in column.values], False)
                for column in columns
            ]
            return np.asarray(np.any(masks, axis=0), dtype=bool)

        return test

    def chain(self, first: _Operand) -> Condition:
        signs, operands = [], [first]
        while sign := self.take(*_SIGNS):
            signs.append(sign)
            operands.append(self.operand())
        if not signs:
            raise self.expected("a comparison, in, or is null")
        links = zip(signs, pairwise(operands), strict=True)
        return _joined(operator.and_, [_comparison(a, sign, b) for sign, (a, b) in links])

    def listed(self) -> list[_Operand]:
        closing = ")" if self.need("(", "[") == "(" else "]"
        items = [self.operand()]
        while self.take(",") and not self.ahead(closing):
            items.append(self.operand())
        self.need(closing)
        return items

    def operand(self, names: str = "`") -> _Operand:
        """`names` are the quotes that stand for a column in this place."""
        kind, text = self.tokens[-1] if self.tokens else (None, "")
        if kind not in ("number", "word", "quoted") or text.lower() in _RESERVED:
            raise self.expected("a column or a value")
        self.tokens.pop()
        if kind == "quoted":
            inner = text[1:-1].replace(text[0] * 2, text[0])
            return _Name(inner) if text[0] in names else inner
        return float(text) if kind == "number" else _CONSTANTS.get(text.lower(), _Name(text))

    def ahead(self, *texts: str) -> bool:
        return bool(self.tokens) and self.tokens[-1][1].lower() in texts

    def take(self, *texts: str) -> str | None:
        return self.tokens.pop()[1].lower() if self.ahead(*texts) else None

    def need(self, *texts: str) -> str:
        if not (taken := self.take(*texts)):
            raise self.expected(" or ".join(texts))
        return taken

    def expected(self, what: str) -> Mistake:
        found = quote(self.tokens[-1][1]) if self.tokens else "the end"
        if self.ahead("'", '"', "`"):
            found = "a quote that is never closed"
        return Mistake(f"bad condition: expected {what}, found {found}")


def _joined(join: Callable[[Mask, Mask], Mask], tests: list[Condition]) -> Condition:
    return lambda table: reduce(join, (test(table) for test in tests))


def _negated(test: Condition) -> Condition:
    return lambda table: ~test(table)


def _among(left: _Operand, items: list[_Operand]) -> Condition:
    return _joined(operator.or_, [_comparison(left, "==", item) for item in items])


def _comparison(left: _Operand, sign: str, right: _Operand) -> Condition:
    compare = _SIGNS[sign]
    if not isinstance(left, _Name):
        if not isinstance(right, _Name):
            raise Mistake("bad condition: one side of a comparison must be a column")
        return _comparison(right, _MIRRORED.get(sign, sign), left)
    if (right is None or isinstance(right, bool)) and compare is not operator.eq:
        raise Mistake(f"bad condition: null, true and false have no order, so {sign} cannot apply")
    name = left.column

    def test(table: Table) -> Mask:
        other = table[right.column] if isinstance(right, _Name) else right
        return np.asarray(_compared(table[name], compare, other), dtype=bool)

    return _negated(test) if sign in ("!=", "<>") else test


def _compared(
    column: Column, compare: Callable[[Any, Any], Any], other: Column | str | float | None
) -> Any:
    """A number is compared with the cells that are numbers, and a text with the text of any."""
    if other is None:
        return column.nulls
    if isinstance(other, bool):
        return column.spread([v.lower() == str(other).lower() for v in column.values], False)
    if isinstance(other, str):
        return column.spread([compare(value, other) for value in column.values], False)
    if not isinstance(other, Column):
        return compare(numbers(column), other)
    texts = np.isnan(numbers(column)) & np.isnan(numbers(other)) & ~column.nulls & ~other.nulls
    pairs = zip(texts.tolist(), column.cells(), other.cells(), strict=True)
    as_text = np.array([text and compare(a, b) for text, a, b in pairs], dtype=bool)
    return as_text | compare(numbers(column), numbers(other))
