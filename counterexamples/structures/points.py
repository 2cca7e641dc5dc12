"""Writes values of a statement's variables as a witness."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

from lemmacheck.claims.core.terms import Term, num
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.lowering.values import Array, Value

#: A value for each variable or entry of an array. One that is left out is 0.
Point: TypeAlias = Mapping[Term, Fraction]


def _text(value: Value, point: Point) -> str | None:
    if isinstance(value, Term):
        return _decimal(point.get(value, Fraction(0)))
    if not isinstance(value, Array) or value.shape[0].op != "num":
        return None
    places = map(num, range(1, int(value.shape[0].data) + 1))
    items = [_text(value.row(i) if len(value.shape) > 1 else value.entry(i), point) for i in places]
    return None if None in items else f"[{', '.join(map(str, items))}]"


def _decimal(number: Fraction) -> str:
    places = next((k for k in range(20) if (number * 10**k).denominator == 1), 0)
    if not places:
        return str(number)
    digits = str(abs(number * 10**places)).rjust(places + 1, "0")
    return f"{'-' * (number < 0)}{digits[:-places]}.{digits[-places:]}"


def written(statement: Statement, point: Point) -> dict[str, str] | None:
    texts = {name: text for name, given in statement.givens.items() if (text := _text(given.value, point))}
    return texts if len(texts) == len(statement.givens) else None
