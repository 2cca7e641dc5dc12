"""Fubini's and Tonelli's theorems: an inner mean is worked out first, and what is left is shown integrable."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations

from lemmacheck.checkers.engine.proofs import Stuck, first_found
from lemmacheck.checkers.engine.shapes import closed_parts, replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.domination import integrable
from lemmacheck.checkers.probability.means import factors_of, mean, of_equal, revalued, transported, way
from lemmacheck.checkers.probability.measurable import iterated, joint, measurable
from lemmacheck.checkers.probability.null_sets import spread, surely, usual
from lemmacheck.checkers.probability.seeds import LAWS, closed_splits, draws, is_seed, random_parts
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import Term, and_, conjuncts, eq, function, lam, le, ne, subterms
from lemmacheck.claims.lowering.random_variables import expected, finite_mean, seed
from lemmacheck.claims.lowering.scalars import magnitude


def _inner_mean(space: Space, inner: Term) -> tuple[Known, list[Known]] | None:
    """The mean of a function of a second seed, if it is simpler, and what it needs of the first."""
    for premises in ([], usual(space, inner)):
        outer = space.assuming(*(premise.term for premise in premises))
        second = replace(Space.of(outer.goal, space.u, inner), integrates=space.integrates)
        with suppress(Stuck):
            known = mean(second, inner(second.u))
            if not any(part.op == "expected" and space.u in part.free for part in subterms(known.term)):
                return known, premises
    return None


def _with_inner_mean(space: Space, term: Term, atom: Term) -> Known | None:
    if not (found := _inner_mean(space, atom.args[0])):
        return None
    (value, proof), premises = found
    known = mean(space, simpler := replaced(term, {atom: value}))
    same = space.assuming(*(premise.term for premise in premises)).rewritten(eq(term, simpler), atom, value, proof)
    if not premises:
        return transported(space, term, simpler, known, same)
    return of_equal(space, term, simpler, known, spread(space, eq(term, simpler), premises, same))


@way(190)
def _nested(space: Space, term: Term) -> Known | None:
    """An inner expectation is worked out first, or else the two become one."""
    atom = next((part for part in closed_parts(term) if part.op == "expected" and space.u in part.free), None)
    if not atom or (known := _with_inner_mean(space, term, atom)):
        return atom and known
    if term is not atom:
        return None
    value, proof = mean(space, both := joint(space, atom.args[0]))
    return revalued(space, term, Known(space.expected(both), iterated(space, atom.args[0])), value, proof)


def _two_draws(space: Space, term: Term) -> Iterator[tuple[Term, Term, Term]]:
    """In either order: the term as a function of the second seed, with u for the first, and their indices."""
    u, indices = space.u, closed_splits(term, space.u)
    for i, j in permutations(indices) if len(indices) == 2 and space.holds(ne(*indices)) else ():
        v = Space.of(space.goal, u, term).u
        yield lam([v], replaced(term, {seed(u, i): u, seed(u, j): v})), i, j


def _by_tonelli(space: Space, term: Term, inner: Term, i: Term, j: Term) -> Theorem:
    """That it is integrable, since its mean size given the first draw is below what is."""
    v = Space.of(space.goal, space.u, inner).u
    size, premises = lam([v], magnitude(inner(v))), usual(space, inner)
    stated = (part for known in premises for part in conjuncts(known.term) if part.op == "le")
    bound = next((part.args[1] for part in stated if part.args[0] is expected(size)), None)
    if not (bound := bound or ((found := _inner_mean(space, size)) and found[0].term)):
        raise Stuck
    always = surely(space, and_(finite_mean(inner), le(expected(size), bound)))
    proofs = always, mean(space, bound).proof, measurable(space, term)
    return space.cite("tonelli_for_draws", *proofs, F=space.function(inner), g=bound, i=i, j=j)


def _finite(space: Space, term: Term) -> Theorem:
    with suppress(Stuck):
        return integrable(space, term)
    ways = (partial(_by_tonelli, space, term, *found) for found in _two_draws(space, term))
    return first_found(ways, "a term is not seen to be integrable")


@way(200)
def _by_iteration(space: Space, term: Term) -> Known | None:
    """Of two draws that do not separate, one with a named law is averaged out first."""
    for inner, i, j in _two_draws(space, term):
        v = Space.of(space.goal, space.u, inner).u
        is_named = any(draw.op in LAWS or is_seed(draw) for draw in draws(inner(v), v))
        if is_named and _inner_mean(space, inner):
            finite, outer = _finite(space, term), expected(inner)
            fubini = space.cite("fubini_for_draws", finite, F=space.function(inner), i=i, j=j)
            if known := _with_inner_mean(space.assuming(space.finite(outer)), outer, outer):
                context = function([REAL], lambda x, value=known.term: eq(x, value))
                proofs = (
                    fubini,
                    finite,
                    known.proof,
                    rules.congruence(context, space.expected(outer), space.expected(term)),
                )
                return Known(known.term, space.context.by(space.has_mean(term, known.term), *proofs))
    return None


@way(220)
def _irreducible(space: Space, term: Term) -> Known:
    """It stays as it is, unless a hypothesis gives its value."""
    known = Known(space.expected(term), _finite(space, term))
    space.as_written.setdefault(normal(known.term), known.term)
    for equation, proof in space.assumed(known.term, "eq") if factors_of(space, term) else ():
        if not random_parts(equation.args[1]):
            return Known(equation.args[1], space.context.by(space.has_mean(term, equation.args[1]), known.proof, proof))
    return known
