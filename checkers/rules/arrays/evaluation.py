"""The laws that need no hypothesis: of labels, squared norms, indicators and Kronecker deltas."""

from collections.abc import Sequence

from lemmacheck.checkers.engine.derived import from_one_bound
from lemmacheck.checkers.engine.proofs import instance
from lemmacheck.checkers.engine.shapes import Range, gap, solved
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import root_degree
from lemmacheck.checkers.rules.arrays.equations import (
    Conditional,
    Equation,
    by_logic,
    by_normal_form,
    combining,
    hole,
    unchanged,
)
from lemmacheck.checkers.rules.arrays.scope import Scope, copies
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import ONE, ZERO, Term, between, eq, ite, lam, le, mul, not_, rebuild


def unlabelled(term: Term) -> Equation:
    x = hole(term.sort)
    return by_normal_form(rebuild(term, [x, *term.args[1:]]), x).at({x: term.args[0]})


def squared_root(root: Term) -> Equation | None:
    """For the root of what is evidently not negative, such as a norm."""
    if root_degree(root) != 2 or not signs(x := root.args[0]) <= NONNEGATIVE:
        return None
    return by_logic(root**2, x, [], lambda: [rules.sign(x), instance("root", x=x, q=2)])


def squared(term: Term) -> Equation:
    """The square of a product, factor by factor, so that its norms lose their roots."""
    if term.op != "mul":
        return squared_root(term) or unchanged(term**2)
    holes = {hole(REAL, k): factor for k, factor in enumerate(term.args)}
    law = by_normal_form(mul(*holes) ** 2, mul(*(x**2 for x in holes)))
    return law.at(holes).then(combining(mul, list(map(squared, term.args))))


def _branch(choice: Term, position: int, *reasons: Conditional) -> Equation:
    return by_logic(choice, choice.args[position], reasons, lambda: [rules.unfolding(choice)])


def decided(scope: Scope, monomial: Term) -> Equation | None:
    """Without an indicator that one bound settles."""
    factors = list(copies(monomial))
    for indicator in (factor for factor in factors if factor.op == "ite"):
        bounds = [*scope.context.hypotheses, *scope.assumed_of(indicator)]
        for position, case in enumerate([indicator.args[0], not_(indicator.args[0])], 1):
            if case.op in ("le", "lt") and (proof := from_one_bound(bounds, case)):
                others = [factor for factor in factors if factor is not indicator]
                return combining(lambda x: mul(*others, x), [_branch(indicator, position, Conditional(case, proof))])  # noqa: B023
    return None


def single_term(scope: Scope, own: Range, entries: Sequence[Term]) -> Equation | None:
    """A sum of ones counts, and a sum over a Kronecker delta has one term."""
    index, low, high = own
    if not entries and (guards := scope.all_hold(le(low - 1, high))) is not None:
        return by_logic(own.over(ONE), high - low + 1, guards, lambda: [instance("sum_of_ones", low=low, high=high)])
    for delta in (entry for entry in entries if entry.op == "ite" and entry.args[0].op == "eq"):
        if (k := solved(gap(delta.args[0]), index, ZERO)) is not None and k.sort == INT:
            a, inside = lam([index], mul(*(entry for entry in entries if entry is not delta))), between(low, k, high)
            total, value = own.over(ite(eq(index, k), a(index), 0)), ite(inside, a(k), 0)
            law = Equation(total, value, instance("single_term", a=a, low=low, high=high, k=k))
            step = by_normal_form(own.over(mul(*entries)), total).then(law)
            guards = scope.all_hold(inside) if inside in value.args else None
            return step if guards is None else step.then(_branch(value, 1, *guards))
    return None
