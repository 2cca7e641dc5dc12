"""Denormalisation: rewrites a term to an equal one that is nearer to what a person writes."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Final

from lemmacheck.checkers.kernel.polynomial import Exponent, Monomial, Polynomial, monomial
from lemmacheck.checkers.notation.forms import ASSOCIATIVE, parts, scaled, size, split
from lemmacheck.claims.core.signature import INT, IllSorted
from lemmacheck.claims.core.terms import FALSE, TRUE, ZERO, Term, exp, make, mul, num, rebuild, var

#: The name of each variable that stands for a part that was cut starts with this.
CUT: Final = "..."
_MOST_PARTS: Final = 1500
_DEEPEST: Final = 80


def pruned(term: Term) -> Term:
    """The term itself unless it is huge, and else its beginning."""
    kept: dict[Term, Term] = {}
    cuts = count()

    def cut(part: Term) -> Term:
        return var(f"{CUT}{next(cuts)}", part.sort)

    def arguments(part: Term, depth: int) -> Iterator[Term]:
        for arg in part.args:
            is_last = len(kept) >= _MOST_PARTS and part.op in ASSOCIATIVE
            yield cut(part) if is_last else visit(arg, depth + 1)
            if is_last:
                return

    def visit(part: Term, depth: int) -> Term:
        if part not in kept:
            is_cut = part.args and part.op != "lam" and (depth > _DEEPEST or len(kept) >= _MOST_PARTS)
            kept[part] = cut(part) if is_cut else rebuild(part, arguments(part, depth))
        return kept[part]

    return visit(term, 0)


@cache
def tidy(term: Term) -> Term:
    """Flattens sums and products, merges nested powers, and finds the maxima and minima that are written with abs."""
    args = [tidy(arg) for arg in term.args]
    if term.op in ASSOCIATIVE:
        args = [part for arg in args for part in parts(term.op, arg)]
    try:
        rebuilt = rebuild(term, args)
    except IllSorted:
        return term
    if rebuilt is TRUE or rebuilt is FALSE:  # A reader wants to see `a * (b * c) = a * b * c`, and not `true`.
        return term
    if rebuilt.op in ("le", "lt", "eq") and ZERO in rebuilt.args:
        return rebuild(rebuilt, map(_without_content, rebuilt.args, term.args))
    return _at_root(rebuilt)


def _at_root(term: Term) -> Term:
    match term.op, term.args:
        case "abs", (x,) if x.op == "abs":
            return x
        case "pow", (base, k) if k.op == "num" and k.sort == INT and base.op == "pow" and base.args[1] is num(-1):
            return base.args[0] ** -k
        case "pow", (base, k) if k.op == "num" and k.sort != INT and base.op == "exp":
            return _at_root(exp(scaled(base.args[0], k.data)))
        case "exp", (x,) if x.op == "mul":
            logs = [factor for factor in x.args if factor.op == "log" and factor.args[0].op == "num"]
            if len(logs) == 1 and logs[0].args[0].data > 0:
                return logs[0].args[0] ** mul(*(factor for factor in x.args if factor is not logs[0]))
        case "add", _ if any(factor.op == "abs" for part in term.args for factor in parts("mul", part)):
            return _with_extrema(term)
    return term


def _without_content(side: Term, before: Term) -> Term:
    """The normal form doubles a comparison to clear the halves of a maximum."""
    if before.op == "add" and len(parts("add", side)) < len(before.args) and side is not ZERO:
        return scaled(side, 1 / _polynomial(side).content)
    return side


def _polynomial(term: Term) -> Polynomial:
    def as_power(factor: Term) -> tuple[Term, Exponent]:
        is_power = factor.op == "pow" and factor.args[1].op == "num" and factor.args[1].sort == INT
        return (factor.args[0], factor.args[1].data) if is_power and factor.args[1].data > 0 else (factor, 1)

    return Polynomial((monomial(map(as_power, factors)), c) for c, factors in map(split, parts("add", term)))


def _with_extrema(total: Term) -> Term:
    folded = original = _polynomial(total)
    for atom in sorted((atom for atom in original.atoms if atom.op == "abs"), key=size):
        for factors, _ in original:
            if (atom, 1) in factors and factors in folded.coefficients:
                folded = _with_extremum(folded, factors, atom)
    if folded is original:
        return total
    summands = map(split, parts("add", folded.term()))
    return make("add", *(mul(num(c), *(p for f in factors for p in parts("mul", f))) for c, factors in summands))


def _with_extremum(total: Polynomial, factors: Monomial, atom: Term) -> Polynomial:
    """Uses |a - b| = 2 max(a, b) - a - b, with each monomial on the side where it cancels most."""
    inside, k = _polynomial(atom.args[0]), total.coefficients[factors]
    cofactor = Polynomial([(tuple(factor for factor in factors if factor[0] is not atom), k * inside.content)])
    sides: dict[int, list[tuple[Monomial, Fraction]]] = {1: [], -1: []}
    for summand, c in inside.scaled(1 / inside.content):
        ((product, share),) = cofactor.free_product(Polynomial([(summand, c)]))
        side = 1 if total.coefficients.get(product, 0) * share > 0 else -1
        sides[side].append((summand, side * c))
    a, b = Polynomial(sides[1]), Polynomial(sides[-1])
    rest = total - Polynomial([(factors, k)]) - cofactor.free_product(a + b)
    saved = len(total) - 1 - len(rest)
    # `x + abs(x)` may be the user's own words, but halves of it, or doubles of all else, are the normal form's.
    if saved < 1 or (saved == 1 and k.denominator == 1 and (not rest or rest.content % 2)):
        return total
    signs = [c > 0 for _, c in (*a, *b)] + [k > 0]
    op, sign = ("max", 1) if 2 * sum(signs) >= len(signs) else ("min", -1)
    arguments = (part for side in (a, b) for part in parts(op, tidy(side.scaled(sign).term())))
    return rest + cofactor.free_product(Polynomial.of((make(op, *arguments), 1))).scaled(2 * sign)
