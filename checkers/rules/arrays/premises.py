"""Finds the equations between arrays that a goal may use: its hypotheses, and the facts about what it mentions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice, permutations
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import notions
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import for_givens, later
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import abstracted, mentions
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.arrays.equations import Conditional, Equation, assumed, by_logic, combining, hole, inside
from lemmacheck.checkers.rules.arrays.evaluation import squared_root
from lemmacheck.claims.core.signature import BOOL, INT, MATRIX, REAL, IllSorted
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    ite,
    lam,
    le,
    make,
    not_,
    or_,
    substitute,
    subterms,
    var,
)

#: The facts that hold of each matrix A of size n that is inverted, or raised to a power.
_LAWS: Final = {
    "inverse": ("matrix_inverse", "inverse_of_symmetric"),
    "matrix_power": (
        "zeroth_power",
        "next_power",
        "powers_commute",
        "product_of_powers",
        "power_of_orthogonal",
        "power_of_symmetric",
    ),
}


class Premise(NamedTuple):
    """An equation for all values of the unknowns. Its proof assumes the guards."""

    equation: Equation
    unknowns: frozenset[Term]
    guards: tuple[Term, ...]


def has_sums(term: Term) -> bool:
    return mentions(term, "sum", "inverse")


def _values(scheme: Scheme) -> dict[Term, Term]:
    """Variables of its own. An unknown that only the guards mention takes its least value."""
    idle = (guard for guard in scheme.guards if guard.op == "le" and guard.args[1] not in scheme.conclusion.free)
    least = {guard.args[1]: guard.args[0] for guard in idle if guard.args[0].op == "num" and guard.args[0].sort == INT}
    return {unknown: least.get(unknown) or fresh(unknown.sort) for unknown in sorted(scheme.unknowns, key=hash)}


def _premises(schemes: Sequence[Scheme], *hypotheses: Term) -> Iterator[Premise]:
    for scheme in (s for s in schemes if all(unknown.sort in (INT, REAL) for unknown in s.unknowns)):
        values = _values(scheme)
        claim, guards = substitute(scheme.conclusion, values), conjuncts(scheme.condition(values))
        unknowns = frozenset(value for value in values.values() if value.op == "var")
        reasons = partial(scheme.instance, values)
        if not unknowns <= claim.free:
            continue
        if len(unknowns) == 2 and (injection := _injection(claim, guards, unknowns, reasons, hypotheses)):
            yield injection
        elif claim.op == "eq" and (unknowns or has_sums(claim)):
            equation = by_logic(claim.args[0], claim.args[1], list(map(assumed, (*guards, *hypotheses))), reasons)
            yield _off_diagonal(
                Premise(_squared(equation) or _squared(equation.reversed()) or equation, unknowns, guards)
            )


def _off_diagonal(premise: Premise) -> Premise:
    """What a sum is for `i != j` becomes a law for all i and j, with a Kronecker delta."""
    (left, right, proof), unknowns, guards = premise
    apart = [g for g in guards if g.op == "not" and g.args[0].op == "eq" and unknowns.issuperset(g.args[0].args)]
    if len(apart) != 1 or left.op != "sum" or (same := apart[0].args[0]).args[0].sort != same.args[1].sort:
        return premise
    i, j = same.args
    cases, given = ite(same, substitute(left, {j: i}), right), Conditional(or_(same, eq(left, right)), proof)
    split = lam([hole(BOOL)], eq(left, ite(hole(BOOL), substitute(left, {j: i}), right)))
    reasons = [later(rules.congruence, split, same, truth) for truth in (TRUE, FALSE)]
    reasons += [later(rules.congruence, lam([x := hole(j.sort)], eq(left, substitute(left, {j: x}))), i, j)]
    return Premise(by_logic(left, cases, [given], reasons.copy), unknowns, tuple(g for g in guards if g not in apart))


def _squared(equation: Equation) -> Equation | None:
    """A norm is known by its square."""
    square = squared_root(equation.left)
    return square and square.reversed().then(combining(lambda x: x**2, [equation]))


def _injection(
    claim: Term,
    guards: tuple[Term, ...],
    unknowns: frozenset[Term],
    reasons: Callable[[], list[Theorem]],
    hypotheses: Sequence[Term],
) -> Premise | None:
    """If `f(i) = f(j)` only where `i = j`, the two have one indicator."""
    images, same = (not_(claim), not_(guards[-1])) if claim.op == "not" and guards else (and_(*guards[-1:]), claim)
    if images.op != "eq" or same.op != "eq" or set(same.args) != unknowns:
        return None
    f = abstracted(images.args[0], same.args[0])
    if f(same.args[1]) is not images.args[1] or same.args[1] in f.free:
        return None
    given = list(map(assumed, (*guards[:-1], *hypotheses)))
    alike = by_logic(images, same, given, lambda: [*reasons(), rules.congruence(f, *same.args)])
    return Premise(inside(ite(hole(BOOL), 1, 0), {hole(BOOL): alike}), unknowns, guards[:-1])


def _of_fact(
    name: str, values: Mapping[str, Term], unknowns: frozenset[Term] = frozenset(), guards: Sequence[Term] = ()
) -> Iterator[Premise]:
    """The values may hold unknowns, or the indices of the binders that they stand under."""
    while any(value.loose for value in values.values()):
        unknowns |= {index := fresh(INT)}
        values = {key: make("lam", value, data=INT)(index) for key, value in values.items()}
    values = for_givens(name, values)
    theorem = facts.instance(name, **values) if facts.available(name) else None
    for scheme in of_hypothesis(theorem.formula) if theorem else ():
        own = unknowns & scheme.conclusion.free
        needed = (*(guard for guard in guards if guard.free & unknowns <= own), *scheme.guards)
        yield from _premises([scheme._replace(unknowns=scheme.unknowns | own, guards=needed, theorem=theorem)])


def _converses(premise: Premise) -> Iterator[Premise]:
    """A left inverse of a square matrix is a right inverse."""
    n, a, b, k = var("%n", INT), var("%A", MATRIX), var("%B", MATRIX), fresh(INT)
    for product, delta in (premise.equation[:2], premise.equation[1::-1]):
        if product.op == "sum" and delta.op == "ite" and delta.args[0].op == "eq":
            i, j = delta.args[0].args
            if {i, j} <= premise.unknowns and {le(x, product.args[1]) for x in (i, j)} <= set(premise.guards):
                pattern = lam([i, j], make("sum", ONE, n, lam([k], a(i, k) * b(k, j))))
                for found in islice(matches(pattern, lam([i, j], product), frozenset([n, a, b]), {}), 1):
                    values = {"n": found[n], "A": found[a], "B": found[b]}
                    yield from _of_fact("one_sided_inverse", values, premise.unknowns, premise.guards)


@cache
def stated(hypothesis: Term) -> tuple[Premise, ...]:
    return tuple(_premises(of_hypothesis(hypothesis), hypothesis)) if notions.unknowns(hypothesis) else ()


@cache
def _consequences(hypothesis: Term) -> tuple[Premise, ...]:
    return tuple(converse for premise in stated(hypothesis) for converse in _converses(premise))


@cache
def _about(notion: str, n: Term, matrix: Term) -> tuple[Premise, ...]:
    exponents = {"k": fresh(INT), "l": fresh(INT)}
    values, unknowns = {"n": n, "A": matrix, **exponents}, frozenset(exponents.values())
    with suppress(IllSorted):  # The matrix depends on a bound array.
        return tuple(premise for name in _LAWS[notion] for premise in _of_fact(name, values, unknowns))
    return ()


@cache
def _of_exponents(claim: Term) -> tuple[Premise, ...]:
    """A power that may be negative is a choice of two, which no pattern matches. So its laws come at the exponents."""
    powers = [p for p in subterms(claim) if notions.kind(p) == "matrix_power" and not any(a.loose for a in p.args[1:4])]
    exponents, found = {normal(power.args[3]) for power in powers}, list[Premise]()
    for n, matrix in dict.fromkeys(power.args[1:3] for power in powers if power.args[0].op == "ite"):
        for k, m in permutations(sorted(exponents, key=hash), 2):
            for name, third in (("product_of_integer_powers", k + m), ("relative_rotation", m - k)):
                found += _of_fact(name, {"n": n, "A": matrix, "k": k, "l": m}) if normal(third) in exponents else ()
    return tuple(found)


@cache
def operations(term: Term) -> tuple[tuple[str, Term, Term], ...]:
    """The inverses and powers in it, each with its size and its matrix."""
    kind, args = notions.kind(term), term.args[term.op == "named" :]
    own = [(kind, args[0], args[1])] if kind in _LAWS else []
    inner = (found for arg in (term.args if term.op != "fix" else ()) for found in operations(arg))
    return tuple(dict.fromkeys([*own, *inner]))


def implied(goal: Goal, inverts: bool) -> tuple[Premise, ...]:
    """With `inverts`, also of the invertible matrices whose inverses it does not mention."""
    found = [operation for formula in (goal.claim, *goal.hypotheses) for operation in operations(formula)]
    nonzero = (h.args[0].args[0] for h in goal.hypotheses if inverts and h.op == "not" and h.args[0].op == "eq")
    found += [("inverse", term.args[0], term.args[1]) for term in nonzero if term.op == "det"]
    laws = (premise for operation in dict.fromkeys(found) for premise in _about(*operation))
    return (
        *(premise for hypothesis in goal.hypotheses for premise in _consequences(hypothesis)),
        *laws,
        *_of_exponents(goal.claim),
    )
