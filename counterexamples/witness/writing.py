"""Ground core terms as text of the language."""

from typing import Final

from lemmacheck.checkers.numeric.numbers import write_fraction
from lemmacheck.claims.core.terms import ONE, Term, mul, num

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_FUNCTIONS: Final = ("abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma", "max", "min")


class Unwritable(Exception):
    """The term has a part that the language has no short way to say."""


def write_term(term: Term, level: int = _SUM) -> str:
    text, own = _written(term)
    return text if own >= level else f"({text})"


def _written(term: Term) -> tuple[str, int]:
    match term.op, term.args:
        case "num", _ if max(abs(term.data.numerator), term.data.denominator) < 10**1000:
            return write_fraction(term.data), _ATOM if term.data.denominator == 1 and term.data >= 0 else _PRODUCT
        case "pi", _:
            return "pi", _ATOM
        case "add", parts:
            texts = sorted(map(write_term, parts), key=lambda text: text.startswith("-"))
            return " + ".join(texts).replace(" + -", " - "), _SUM
        case "mul", parts:
            return _product(parts), _PRODUCT
        case "pow", (base, exponent):
            if exponent.op == "num" and exponent.data < 0:
                return _product((term,)), _PRODUCT
            if exponent is ONE / 2:
                return f"sqrt({write_term(base)})", _ATOM
            return f"{write_term(base, _ATOM)}^{write_term(exponent, _ATOM)}", _POWER
        case op, parts if op in _FUNCTIONS:
            return f"{op}({', '.join(map(write_term, parts))})", _ATOM
    raise Unwritable


def _product(parts: tuple[Term, ...]) -> str:
    factor, above, below = ONE, list[Term](), list[Term]()
    pending = list(parts)
    while pending:
        part = pending.pop(0)
        if part.op == "mul":
            pending[:0] = part.args
        elif part.op == "num":
            factor = mul(factor, part)
        elif part.op == "pow" and part.args[1].op == "num" and part.args[1].data < 0:
            below.append(part.args[0] ** -part.args[1])
        else:
            above.append(part)
    if abs(factor.data.numerator) != 1 or not above:
        above.insert(0, num(abs(factor.data.numerator)))
    if factor.data.denominator != 1:
        below.insert(0, num(factor.data.denominator))
    top, bottom = ("*".join(write_term(part, _POWER) for part in side) for side in (above, below))
    return (
        ("-" if factor.data < 0 else "") + top + (f"/({bottom})" if len(below) > 1 else f"/{bottom}" if below else "")
    )
