"""What can be read off the shape of a term: the range of a quantifier, and how a term depends on an unknown."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, partial
from typing import Final, NamedTuple

from lemmacheck.checkers.numeric.frames import opened_fully
from lemmacheck.claims.core.constants import DEFINED
from lemmacheck.claims.core.signature import INT, MEASURE
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    and_,
    between,
    ceil,
    conjuncts,
    floor,
    forall,
    fresh,
    implies,
    make,
    maximum,
    minimum,
    mul,
    not_,
    subterms,
)

_BEYOND_FLOATS: Final = frozenset({*MEASURE, "series", "sup", "deriv", "differentiable", "choice", "theory"})


class Span(NamedTuple):
    """The values of `variable` between two ends, of which None is infinite, at which `rest` holds."""

    variable: Term
    low: Term | None
    high: Term | None
    rest: Term

    @property
    def is_finite(self) -> bool:
        return self.variable.sort == INT and self.low is not None and self.high is not None


@cache
def span(variable: Term, formula: Term) -> Span:
    """Where the formula holds. Strict bounds on a real variable count as ends, and also stay in `rest`."""
    lows, highs, rest = [], [], []
    whole = variable.sort == INT
    for part in conjuncts(formula):
        left, right = part.args if part.op in ("le", "lt") else (None, None)
        if right is variable and left is not None and variable not in left.free:
            lows.append(left if not whole else ceil(left) if part.op == "le" else floor(left) + 1)
        elif left is variable and right is not None and variable not in right.free:
            highs.append(right if not whole else floor(right) if part.op == "le" else ceil(right) - 1)
        else:
            rest.append(part)
            continue
        if part.op == "lt" and not whole:
            rest.append(part)
    return Span(variable, maximum(*lows) if lows else None, minimum(*highs) if highs else None, and_(*rest))


@cache
def examples(quantified: Term) -> Span:
    """The values that make an `exists` true or a `forall` false."""
    (variable,), body = opened_fully(quantified.args[0])
    return span(variable, body if quantified.op == "exists" else not_(body))


@cache
def by_cases(comparison: Term) -> Term:
    """An upper bound on an absolute value or a maximum, or a lower one on a minimum, as a bound on each case."""
    (left, right), relation = comparison.args, partial(make, comparison.op)
    if left.op in ("abs", "max"):
        return and_(
            *(relation(case, right) for case in (left.args if left.op == "max" else (left.args[0], -left.args[0])))
        )
    if left.op == "largest":
        (low, high, entry), index = left.args, fresh(INT)
        return forall([index], implies(between(low, index, high), relation(entry(index), right)))
    if right.op == "min":
        return and_(*(relation(left, case) for case in right.args))
    if right.op == "mul" and len(right.args) == 2 and right.args[0] is -ONE and right.args[1].op in ("largest", "max"):
        return relation(right.args[1], -left)
    return comparison


@cache
def is_finite(term: Term) -> bool:
    """Whether a finite computation gives the term's value, so that nothing need be guessed."""
    if term.op == "named":
        return all(map(is_finite, term.args[1:] if term.data == "psd" else term.args[:1]))
    if term.op in ("forall", "exists"):
        found = examples(term)
        return found.is_finite and all(is_finite(part) for part in found[1:] if part is not None)
    if term.op == "lam":
        return is_finite(opened_fully(term)[1])
    return term.op not in _BEYOND_FLOATS and all(map(is_finite, term.args))


@cache
def _mentions(term: Term, part: Term) -> bool:
    return term is part or (part.free <= term.free and any(_mentions(arg, part) for arg in term.args))


@cache
def affine(term: Term, unknown: Term) -> tuple[Term, Term] | None:
    """A slope and an offset without the unknown, which may be any term, if the term is plainly affine in it."""
    if term is unknown:
        return ONE, ZERO
    if not _mentions(term, unknown):
        return ZERO, term
    if term.op == "add":
        parts = [line for arg in term.args if (line := affine(arg, unknown))]
        if len(parts) == len(term.args):
            return add(*(slope for slope, _ in parts)), add(*(offset for _, offset in parts))
    if term.op == "mul":
        moving = [arg for arg in term.args if _mentions(arg, unknown)]
        if len(moving) == 1 and (line := affine(moving[0], unknown)):
            factor = mul(*(arg for arg in term.args if arg is not moving[0]))
            return factor * line[0], factor * line[1]
    return None


@cache
def degree(term: Term, block: frozenset[Term]) -> Fraction | None:
    """The power of t by which the term grows when all the variables of the block are multiplied by t > 0."""
    if term.free.isdisjoint(block):
        return Fraction(0)
    match term.op, term.args:
        case "var", _:
            return Fraction(1)
        case "apply", (head, *indices) if head in block and all(index.free.isdisjoint(block) for index in indices):
            return Fraction(1)
        case "add" | "max" | "min" | "abs" | "lam", parts:
            degrees = {degree(part, block) for part in parts if part is not ZERO}
            return degrees.pop() if len(degrees) == 1 else None
        case "mul", parts:
            known = [power for part in parts if (power := degree(part, block)) is not None]
            return sum(known, Fraction(0)) if len(known) == len(parts) else None
        case "pow", (base, exponent) if exponent.op == "num" and (inner := degree(base, block)) is not None:
            return inner * Fraction(exponent.data)
        case "sum" | "largest" | "opnorm", (first, second, body) if block.isdisjoint(first.free | second.free):
            return degree(body, block)
        case "eigenvalue" | "singular_value" | "spectral_radius", parts:
            matrix, *integers = sorted(parts, key=lambda part: part.sort == INT)
            return degree(matrix, block) if all(block.isdisjoint(part.free) for part in integers) else None
    return None


def counters(terms: Iterable[Term]) -> frozenset[Term]:
    """The integer variables that set how long a loop or a recursion runs, or which entry of an array is read."""
    found: set[Term] = set()
    for term in terms:
        found |= _counters(term)
    return frozenset(variable for variable in found if variable.sort == INT)


@cache
def _counters(term: Term) -> frozenset[Term]:
    match term.op, term.args:
        case "lam", _:
            return _counters(opened_fully(term)[1]) & term.free
        case "forall" | "exists", _:
            found = examples(term)
            ends = [end.free for end in (found.low, found.high) if end is not None and found.is_finite]
            return _counters(found.rest).union(*ends) & term.free
        case "sum" | "prod" | "largest" | "rank" | "opnorm", (first, second, _):
            own = first.free | second.free
        case "det" | "inverse", (size, *_):
            own = size.free
        case op, arguments if op in DEFINED:
            own = frozenset[Term]().union(*(argument.free for argument in arguments if argument.sort == INT))
        case "apply", (head, *arguments) if head.op == "fix":
            own = arguments[head.data].free.union(*(argument.free for argument in arguments if argument.sort == INT))
        case "apply", (_, *arguments):
            own = frozenset[Term]().union(*(argument.free for argument in arguments if argument.sort == INT))
        case _:
            own = frozenset()
    return own.union(*map(_counters, term.args))


def numerals(terms: Iterable[Term]) -> list[float]:
    """The sizes of the numbers that the terms mention."""
    found = {abs(part.data) for part in subterms(*terms) if part.op == "num"}
    return sorted(float(value) for value in found if 1e-300 < value < 1e300)
