"""How estimates of its parts pass through a term: sums, products, maxima, folds, and the facts tagged `monotone`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, islice
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import moving_part
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import known
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.estimation.scope import Scope
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    implies,
    lam,
    le,
    lt,
    make,
    mul,
    rebuild,
    substitute,
    var,
)

_FOLD_LAWS: Final = {"sum": "sum_monotone", "largest": "maximum_monotone", "prod": "product_monotone"}


class Passage(NamedTuple):
    """Where the guard holds, the term is at most what `combine` makes of upper bounds on the parts.

    `reasons` takes those bounds and their proofs. With these, the term's bound follows by logic.
    """

    parts: Sequence[Term]
    combine: Callable[..., Term]
    reasons: Callable[[Sequence[Term], Sequence[Theorem]], list[Theorem]]
    guard: Term = TRUE


@cache
def _variables(count: int, letter: str = "x") -> list[Term]:
    return [var(f"%{letter}{k}") for k in range(count)]


def generally(goal: Goal, law: Callable[..., Term], *values: Term) -> list[Theorem]:
    """An instance of a small truth about numbers, which is proved of variables, however long the values are."""
    variables = _variables(len(values))
    return [rules.substitution(goal.under(()).require(law(*variables)), variables, values)]


@cache
def _sum_law(count: int) -> Theorem:
    xs, ys = _variables(count), _variables(count, "y")
    literals = [*map(le, xs, ys), lt(add(*ys), add(*xs))]
    return rules.combination(literals, [(ONE, [k]) for k in range(count + 1)])


@cache
def _product_law(count: int, moving: tuple[int, ...]) -> Theorem:
    """The first factor that moves may be negative. If others move too, its bound may not."""
    xs, (first, *others) = _variables(count), moving
    ys = [y if k in moving else x for k, (x, y) in enumerate(zip(xs, _variables(count, "y"), strict=True))]
    denial, rest = lt(mul(*ys), mul(*xs)), [le(0, x) for k, x in enumerate(xs) if k not in moving]
    steps, signed = {k: le(xs[k], ys[k]) for k in moving}, {k: le(0, ys[k] if k == first else xs[k]) for k in moving}
    products = [[denial], [*rest, steps[first], *(signed[k] for k in others)]]
    for chosen in (chosen for size in range(len(others)) for chosen in combinations(others, size + 1)):
        products.append([*rest, *((steps if k in chosen else signed)[k] for k in moving)])
    literals = list(dict.fromkeys(literal for product in products for literal in product))
    return rules.combination(literals, [(ONE, list(map(literals.index, product))) for product in products])


def _instance(law: Theorem, parts: Sequence[Term], bounds: Sequence[Term]) -> Theorem:
    return rules.substitution(law, [*_variables(len(parts)), *_variables(len(parts), "y")], [*parts, *bounds])


def _multiplied(scope: Scope, parts: Sequence[Term], bounds: Sequence[Term], _: object) -> list[Theorem]:
    moving = [k for k, part in enumerate(parts) if part is not bounds[k]]
    if not moving:
        return []
    first, *others = moving = sorted(moving, key=lambda k: scope.is_likely(le(0, parts[k])))
    reasons = [_instance(_product_law(len(parts), tuple(moving)), parts, bounds)]
    reasons += scope.granted(and_(*(le(0, part) for k, part in enumerate(parts) if k != first)))
    if others and scope.is_likely(le(0, parts[first])):
        return [*reasons, *scope.granted(le(0, parts[first])), transitive("le", ZERO, parts[first], bounds[first])]
    return [*reasons, *scope.granted(le(0, bounds[first]) if others else TRUE)]


def of_parts(scope: Scope, op: str, parts: Sequence[Term]) -> Passage:
    """Through their sum, or their product. The signs of factors are left to the caller to sample."""
    if op == "add":
        return Passage(parts, add, lambda bounds, _: [_instance(_sum_law(len(parts)), parts, bounds)])
    return Passage(parts, mul, partial(_multiplied, scope, parts))


def passages(scope: Scope, term: Term, *others: Term) -> Iterator[Passage]:
    """The index of a fold is new to the other terms too."""
    parts, count = term.args, len(term.args)
    if term.op in ("add", "mul"):
        yield of_parts(scope, term.op, parts)
    elif term.op in ("max", "min"):

        def law(*xs: Term) -> Term:
            ours, theirs = xs[:count], xs[count:]
            return implies(and_(*map(le, ours, theirs)), le(make(term.op, *ours), make(term.op, *theirs)))

        yield Passage(parts, partial(make, term.op), lambda bounds, _: generally(scope.goal, law, *parts, *bounds))
    elif term.op in _FOLD_LAWS:
        yield from _of_fold(scope, term, *others) if facts.available(_FOLD_LAWS[term.op]) else ()
    else:
        for use in scope.goal.context.search.facts.uses("monotone", term):
            for values in islice(matches(use.pattern, term, use.scheme.unknowns, {}), 1):
                yield from _by_fact(scope, use.scheme, values)


def _of_fold(scope: Scope, term: Term, *others: Term) -> Iterator[Passage]:
    """A sum, or a maximum, of a bound that does not vary is worked out."""
    low, high, body = term.args
    entry = body(index := scope.index(low, high, term, *others))
    count, signed = normal(high - low + 1), le(0, entry) if term.op == "prod" else TRUE

    def combine(bound: Term) -> Term:
        if index in bound.free or term.op == "prod":
            return make(term.op, low, high, lam([index], bound))
        return count * bound if term.op == "sum" else bound

    def reasons(bounds: Sequence[Term], proofs: Sequence[Theorem]) -> list[Theorem]:
        larger = make(term.op, low, high, lam([index], bounds[0]))
        _, each = scope.throughout([index], and_(signed, le(entry, bounds[0])), *proofs, *scope.granted(signed))
        found = [each, *known(_FOLD_LAWS[term.op], a=body, b=larger.args[2], low=low, high=high)]
        if (value := combine(bounds[0])) is not larger:
            found += [
                *known("constant_folds", c=bounds[0], low=low, high=high, count=count),
                transitive("le", term, larger, value),
            ]
        if term.op == "largest" or value is not larger:
            found += scope.granted(le(low, high if term.op == "largest" else high + 1))
        return found + ([rules.tautology(make("eq", count, high - low + 1), [])] if term.op == "sum" else [])

    if scope.is_likely(signed):
        yield Passage([entry], combine, reasons)


def _by_fact(scope: Scope, scheme: Scheme, values: Assignment) -> Iterator[Passage]:
    """By a fact `F(x) <= F(y)` about numbers. The guards that speak of y may use that it is larger."""
    x, y = moving_part(scheme) or (ZERO, ZERO)
    if x not in values or isinstance(x.sort, Arrow) or len(values) + 1 != len(scheme.unknowns):
        return

    def reasons(bounds: Sequence[Term], _: object) -> list[Theorem]:
        full = {**values, y: bounds[0]}
        later = [guard for guard in scheme.guards if y in guard.free and guard is not le(x, y)]
        implied = scope.granted(substitute(implies(le(x, y), and_(*later)), full)) if later else []
        return [*scheme.instance(full), *implied]

    guard = substitute(and_(*(guard for guard in scheme.guards if y not in guard.free)), values)
    yield Passage(
        [values[x]], lambda bound: substitute(scheme.conclusion.args[1], {**values, y: bound}), reasons, guard
    )


def rearranged(formula: Term) -> Theorem:
    """A formula that the laws of a ring make true. What is not arithmetic is not looked into."""
    names: dict[Term, Term] = {}

    def general(term: Term) -> Term:
        if term.op in ("and", "or", "not", "le", "lt", "eq", "add", "mul", "num", "var") or _is_whole_power(term):
            return rebuild(term, map(general, term.args))
        return names.setdefault(term, var(f"%atom{len(names)}", term.sort))

    return rules.substitution(rules.tautology(general(formula), []), list(names.values()), list(names))


def _is_whole_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].sort == INT
