"""Enlarges the small side of a comparison by a standard estimate: the triangle inequality, or a Lipschitz bound.

The estimate is made where it stands, even under sums and maxima; that it carries over to the side is proved apart.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

from lemmacheck.checkers.general.attempt import Attempt, by_index
from lemmacheck.checkers.general.shapes import FOLDS, abstracted, closed_parts
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.binders import opened
from lemmacheck.claims.signature import INT, REAL
from lemmacheck.claims.terms import ONE, Term, absolute, between, disjuncts, lam, le, make, num, var

_CONSTANTS: Final = tuple(num(Fraction(2) ** k) for k in (-2, -1, 0, 1))
_X, _Y = var("x"), var("y")


def _shared_function(first: Term, second: Term) -> tuple[Term, Term, Term] | None:
    """f, a and b, where the terms are f(a) and f(b) for a nonlinear f of one number."""
    if (first.op, first.data, len(first.args)) != (second.op, second.data, len(second.args)) or first.op in (
        *FOLDS,
        "apply",
    ):
        return None
    differing = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b][first.op == "named" :]
    if len(differing) != 1 or first.op in ("add", "mul") or differing[0][0].sort not in (REAL, INT):
        return None
    a, b = differing[0]
    f = abstracted(first, a)
    return (f, a, b) if f(b) is second and not f.free and f.data == REAL else None


def _lipschitz(attempt: Attempt, part: Term) -> tuple[Term, Theorem] | None:
    """For f(a) - f(b): L (a - b), and the theorem that it is no smaller in size."""
    if part.op != "add" or len(part.args) != 2 or part.args[1].op != "mul" or len(part.args[1].args) != 2:
        return None
    first, (sign, second) = part.args[0], part.args[1].args
    if sign is not num(-1) or not (shared := _shared_function(first, second)):
        return None
    f, a, b = shared
    bounds = {le(absolute(f(_X) - f(_Y)), constant * absolute(_X - _Y)): constant for constant in _CONSTANTS}
    for bound in attempt.prover.steering.likeliest(Sequent((), ONE), bounds, 1):
        if proof := attempt.banning("loosened").prove(Sequent((), bound)):
            return bounds[bound] * (a - b), rules.substitution(proof, [_X, _Y], [a, b])
    return None


def _estimates(sequent: Sequent, attempt: Attempt, term: Term, nested: bool) -> Iterator[tuple[Term, list[Theorem]]]:
    """The term with one estimate made, and theorems that justify it at the place where it was made."""
    for part in closed_parts(term):
        if found := _lipschitz(attempt, part):
            yield abstracted(term, part)(found[0]), [found[1]]
        elif nested and part.op == "abs" and part.args[0].op == "sum":
            low, high, entry = part.args[0].args
            index, body = opened(entry)
            yield abstracted(term, part)(make("sum", low, high, lam([index], absolute(body)))), []
        elif part.op in ("sum", "largest"):
            low, high, entry = part.args
            index = attempt.prover.variable_for(sequent.showing(le(term, 0)), INT)
            inside = sequent.assuming(between(low, index, high))
            for larger, theorems in _estimates(inside, attempt, entry(index), nested=True):
                claim = le(entry(index), larger)
                helped = inside.assuming(*(theorem.formula for theorem in theorems)).showing(claim)
                if proof := attempt.banning("loosened").prove(helped):
                    each = by_index(sequent, index, low, high, claim, inside.showing(claim).by(proof, *theorems))
                    yield abstracted(term, part)(make(part.op, low, high, lam([index], larger))), [each]


def loosened(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op not in ("le", "lt") or attempt.depth < 2:
        return None
    small, large = sequent.goal.args
    for larger, theorems in _estimates(sequent, attempt, small, nested=False):
        goal = make(sequent.goal.op, larger, large)
        if attempt.plausible(sequent.showing(goal)):
            facts = [disjuncts(theorem.formula)[-1] for theorem in theorems]
            first = attempt.banning("loosened").prove(sequent.assuming(*facts).showing(le(small, larger)))
            second = first and attempt.prove(sequent.showing(goal))
            if first and second and (joined := attempt.routinely(Sequent((le(small, larger), goal), sequent.goal))):
                return sequent.by(first, second, joined, *theorems)
    return None
