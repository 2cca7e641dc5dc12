"""Works out an expectation, down to the moments of named laws and of unknown ones.

Each way gives a value, and the proof that the term is integrable with that mean. The ways are in linearity.py,
independence.py, distributions.py and iteration.py. What none simplifies stays an expectation.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, TypeAlias

from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, first_found
from lemmacheck.checkers.engine.shapes import closed_parts, is_reciprocal, replaced, size
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.seeds import is_seed, summands
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.checkers.rules.guards.entry import scope_of
from lemmacheck.checkers.rules.rewriting import simplifier_of
from lemmacheck.claims.core.signature import FUNCTION, INT, REAL
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, and_, eq, function, ite, ne, subterms
from lemmacheck.claims.lowering.random_variables import expected, finite_mean

#: A way gives None, or raises Stuck, where it does not apply.
Way: TypeAlias = Callable[[Space, Term], Known | None]
_WAYS: Final[dict[int, Way]] = {}


def way(rank: int) -> Callable[[Way], Way]:
    """Registers a way to work out a mean. They are tried by rank."""
    return partial(_WAYS.setdefault, rank)


def mean(space: Space, term: Term) -> Known:
    def first() -> Known:
        if space.u not in term.free:
            return Known(term, space.cite("mean_of_constant", c=term))
        ways = (partial(_WAYS[rank], space, term) for rank in sorted(_WAYS))
        return first_found(ways, "a term is not seen to be integrable")

    # What is known of an earlier draw may give a law its parameters.
    earlier = {variable for variable in term.free - {space.u} if is_seed(variable)}
    return space.kept((space.function(term), *(h for h in space.context.hypotheses if h.free & earlier)), first)


def factors_of(space: Space, term: Term) -> Monomial:
    """Its factors, if it is a bare product."""
    parts = summands(term, space.u)
    return parts[0].factors if len(parts) == 1 and parts[0].coefficient is ONE else ()


def _compact(value: Term) -> Term:
    return value if exponent(value) else min(value, normal(value), key=size)


def exponent(value: Term) -> Term | None:
    """The logarithm of a product of exponentials, as it was written."""
    if value.op == "mul" and all(parts := list(map(exponent, value.args))):
        return add(*filter(None, parts))
    return value.args[0] if value.op == "exp" else ZERO if value is ONE else None


def revalued(space: Space, term: Term, known: Known, value: Term, *reasons: Proof) -> Known:
    law = rules.congruence(function([REAL], lambda x: eq(space.expected(term), x)), known.term, value)
    return Known(value, space.context.by(space.has_mean(term, value), known.proof, law, *reasons))


def tidied(space: Space, term: Term, known: Known) -> Known:
    """With the sums over deltas and over constants worked out."""
    folds = [part for part in subterms(known.term) if part.op in ("sum", "prod")]
    if not any(map(is_seed, known.term.free)) and any(map(_has_delta, folds)):
        result, reasons = scope_of(space.plain.context).rewritten(known.term)
        known = revalued(space, term, known, result, *reasons) if reasons else known
    for fold in (part for part in closed_parts(normal(known.term)) if part.op in ("sum", "prod")):
        if not (entry := fold.args[2].args[0]).loose:
            with suppress(Stuck):
                values = {"c": entry, "low": fold.args[0], "high": fold.args[1]}
                constant = conclusions("constant_terms", **values)[fold.op == "prod"].args[1]
                old, count = normal(known.term), space.cite("constant_terms", **values)
                same = space.rewritten(eq(old, new := replaced(old, {fold: constant})), fold, constant, count)
                known = revalued(space, term, known, new, same)
    return cancelled(space, term, known)


def cancelled(space: Space, term: Term, known: Known) -> Known:
    """With no size that stands both above and below the line."""
    monomials = (dict(factors) for factors, _ in polynomial(known.term))
    if any(
        is_reciprocal(atom) and atom.args[0] in own and atom.args[0].sort == INT for own in monomials for atom in own
    ):
        result, reasons = simplifier_of(space.plain.context).number(known.term)
        return revalued(space, term, known, result, *reasons) if reasons else known
    return known._replace(term=_compact(known.term))


def _has_delta(fold: Term) -> bool:
    conditions = (part.args[0] for part in subterms(fold) if part.op == "ite")
    return any(c.op == "eq" and any(side.op == "bound" for side in c.args) for c in conditions)


def transported(space: Space, term: Term, other: Term, known: Known, *reasons: Proof) -> Known:
    """From the mean of another term, which the reasons show to be the same at every seed."""
    same = space.context.for_all(space.u, eq(term, other), *reasons)
    context = function([FUNCTION], lambda f: and_(finite_mean(f), eq(expected(f), known.term)))
    law = rules.congruence(context, space.function(term), space.function(other))
    return Known(known.term, space.context.by(space.has_mean(term, known.term), known.proof, same, law))


def of_equal(space: Space, term: Term, other: Term, known: Known, same: Proof) -> Known:
    """From the mean of a term that is almost surely the same."""
    values = {"f": term, "g": other, "a": known.term}
    return Known(known.term, space.cite("mean_of_equal", measurable(space, term), same, known.proof, **values))


def combination(space: Space, parts: Iterable[tuple[Term, Term]]) -> tuple[Term, Known]:
    """The sum of these multiples of terms, and its mean."""
    so_far, (value, proof) = ZERO, mean(space, ZERO)
    for c, term in parts:
        part = mean(space, term)
        proof = space.cite("mean_linear", proof, part.proof, f=so_far, g=term, a=value, b=part.term, c=c)
        so_far, value = so_far + c * term, value + c * part.term
    return so_far, Known(value, proof)


def by_cases(space: Space, term: Term, condition: Term, then: Known, otherwise: Known) -> Known:
    proof = space.cite("mean_by_cases", then.proof, otherwise.proof, f=term, P=condition, a=then.term, b=otherwise.term)
    return Known(ite(condition, then.term, otherwise.term), proof)


def where(space: Space, term: Term, case: Term, old: Term, new: Term, *reasons: Proof) -> Known:
    """In a case in which a part of the term is another."""
    inside = space.assuming(case)
    value, proof = mean(inside, changed := replaced(term, {old: new}))
    context = function([old.sort], lambda x: inside.has_mean(replaced(term, {old: x}), value))
    law = rules.congruence(context, old, new)
    restated = inside.context.by(inside.has_mean(changed, value), proof)
    return Known(value, inside.context.by(inside.has_mean(term, value), restated, law, *reasons))


def apart(space: Space, term: Term, pairs: Sequence[tuple[Term, Term]], otherwise: Callable[[Space], Known]) -> Known:
    """By cases on which of some pairs of indices are equal. `otherwise` is for when none are."""
    if not pairs:
        return otherwise(space)
    (i, j), *rest = pairs
    if space.holds(ne(i, j)):
        return apart(space, term, rest, otherwise)
    equal = where(space, term, eq(i, j), i, j)
    return by_cases(space, term, eq(i, j), equal, apart(space.assuming(ne(i, j)), term, rest, otherwise))
