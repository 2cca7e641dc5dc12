"""Estimates through an inverse: it becomes any matrix, of which the steps say something or whose norm has a bound."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.registry import applied, rule
from lemmacheck.checkers.engine.shapes import mentions
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.bound_chain import estimating
from lemmacheck.checkers.rules.conditions import is_outermost, said_by
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.checkers.rules.quantities import with_names
from lemmacheck.checkers.spectra.views import VALUES, among, shift_of
from lemmacheck.claims.core.signature import INT, MATRIX
from lemmacheck.claims.core.terms import ZERO, Term, function, le, make, plain, subterms, var


def _inverses(*formulas: Term) -> dict[Term, tuple[Term, ...]]:
    """Each with the size and the matrix that it inverts."""
    inverted = (part.args[:2] for part in subterms(*map(plain, formulas)) if part.op == "inverse")
    return {function([INT, INT], partial(make, "inverse", *of)): of for of in inverted if not any(x.loose for x in of)}


def _floors(goal: Goal, matrix: Term) -> Iterator[Term]:
    """Guesses at the least by which the matrix stretches."""
    lower = (h.args for h in goal.hypotheses if h.op in ("le", "lt") and h.args[1].op in VALUES)
    yield from (floor for floor, value in lower if floor is not ZERO and unknowns(value) <= unknowns(matrix))
    yield from (value for value in among(VALUES, goal.claim) if unknowns(value) == unknowns(matrix))
    yield from [shift] if (shift := shift_of(matrix)) is not ZERO else []


def _estimates_an_inverse(goal: Goal) -> bool:
    return is_outermost(goal) and mentions(goal.claim.args[0], "inverse")


@rule(3.52, on=["le", "lt"], when=_estimates_an_inverse, tries=2, nests="never", is_logic=True, share=0.5, seconds=0.7)
def as_any_matrix(goal: Goal) -> Iterator[Step]:
    informed, steps = with_steps(goal)
    inverses = _inverses(goal.claim)
    values = {var(f"%inverse{k}", MATRIX): inverse for k, inverse in enumerate(inverses)}
    is_described = inverses and inverses.keys() <= _inverses(*said_by(steps)).keys()
    if is_described and (proof := applied(estimating, with_names(informed, values))):
        yield Step(by=[rules.substitution(proof, list(values), list(values.values())), *steps])
    for inverse, (n, matrix) in inverses.items() if len(inverses) == 1 else ():
        norm = make("opnorm", n, n, inverse)
        for bound in (le(norm, 1 / floor) for floor in _floors(informed, matrix) if norm is not goal.claim.args[0]):
            yield Step([informed.showing(bound), with_names(informed.assuming(bound), values).at(values)], steps)
