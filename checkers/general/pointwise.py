"""Proves a comparison of sums by adding up one of their terms.

The goal is `0 <= sum of d(i) + rest`. The rest is shared out among the indices, by weights that sum to 1: evenly,
in proportion to the terms of another sum, or all to one index. The difference of two such weights sums to 0 and may be
added too, and so may the tangent of the rest, which is how Jensen's inequality is proved.
Samples choose among the guesses.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import Final

from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.general.attempt import Attempt, by_index
from lemmacheck.checkers.general.folds import summed
from lemmacheck.checkers.general.shapes import COMPARISONS, abstracted, atoms, by_powers, closed_parts, gap
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, between, eq, fresh, ite, lam, le, make, mul

_MAX_READINGS: Final = 8
_MAX_GUESSES: Final = 150
_MAX_PROOFS: Final = 3
_MAX_TANGENTS: Final = 3


def _entry(atom: Term, ends: tuple[Term, ...], index: Term) -> Term | None:
    """The term at the index, if the atom is a sum over the range. The normal form may put another sum outside it."""
    if atom.op != "sum":
        return None
    if atom.args[:2] == ends:
        return atom.args[2](index)
    outer, body = opened(atom.args[2])
    factors = body.args if body.op == "mul" else (body,)
    for position, factor in enumerate(factors):
        if (inner := _entry(factor, ends, index)) is not None:
            return make("sum", *atom.args[:2], lam([outer], mul(*factors[:position], inner, *factors[position + 1 :])))
    return None


def _readings(p: Polynomial, ends: tuple[Term, ...], index: Term) -> Iterator[tuple[Polynomial, Polynomial]]:
    """The ways to write p as the sum of a term over the range, and a rest. In each monomial, one sum is opened."""
    terms = {atom: entry for atom in p.atoms if (entry := _entry(atom, ends, index)) is not None}

    def options(factors: Monomial) -> list[Term | None]:
        return [atom for atom, _ in factors if atom in terms] or [None]

    for choice in islice(product(*(options(factors) for factors, _ in p)), _MAX_READINGS):
        entries, rest = [], []
        for (factors, coefficient), total in zip(p, choice, strict=True):
            if total is None:
                rest.append((factors, coefficient))
            else:
                others = Polynomial([(monomial([*factors, (total, -1)]), coefficient)])
                entries.append(multiply(others, polynomial(terms[total])))
        yield Polynomial.total(entries), Polynomial(rest)


def _weights(sequent: Sequent, ends: tuple[Term, ...], index: Term) -> list[Term]:
    low, high = ends
    found = []
    for hypothesis in sequent.hypotheses:
        if hypothesis.op in COMPARISONS and len(p := gap(hypothesis)) == 2 and p.constant:
            for entry, rest in _readings(p, ends, index):
                found += [entry.scaled(-1 / p.constant).term()] if rest.is_constant else []
    everything = [*atoms(sequent.goal), *(atom for h in sequent.hypotheses for atom in atoms(h))]
    inner = [part for part in closed_parts(normal(sequent.goal)) if part.op == "sum"]
    sums = [total for total in dict.fromkeys([*inner, *everything]) if total.op == "sum" and total.args[:2] == ends]
    # To share in proportion to the goal's only sum would just restate the goal.
    own = [atom for atom in gap(sequent.goal).atoms if atom in sums]
    found += [total.args[2](index) / total for total in sums[:4] if total.args[2].free and own != [total]]
    return list(dict.fromkeys([*found, 1 / (high - low + 1)]))


def _special_indices(sequent: Sequent, ends: tuple[Term, ...]) -> list[Term]:
    read_at = (part.args[-1] for part in closed_parts(normal(sequent.formula)) if part.op == "apply")
    return [k for k in dict.fromkeys([*read_at, *ends]) if k.sort == INT][:4]


def _tangents(rest: Polynomial, weights: list[Term], ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    """Where the rest is a function of sums over the range, each index also gets the slope times its own deviation."""
    inner = [part for part in closed_parts(rest.term()) if part.op == "sum" and part.args[:2] == ends]
    slopes = {}
    for total in (total for total in inner[:_MAX_TANGENTS] if total.args[2].free):
        slopes[total] = lam([hole := fresh()], derivative(abstracted(rest.term(), total)(hole), hole).value)(total)
    for weight in weights if slopes else ():
        yield weight * rest.term() + add(*(slope * (s.args[2](index) - weight * s) for s, slope in slopes.items()))


def _shares(sequent: Sequent, rest: Polynomial, ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    """Guesses at what each index gets of the rest."""
    count = polynomial(ends[1] - ends[0] + 1)
    splits = [(ZERO, rest.term())]
    for size in (atom for atom in count.atoms if by_powers(count, atom).keys() <= {0, 1}):
        with_size = Polynomial((monomial([*m, (size, -1)]), c) for m, c in rest if size in dict(m))
        if with_size and (slope := by_powers(count, size)[1]).is_constant:
            even = with_size.scaled(1 / slope.constant)
            splits.insert(0, (even.term(), (rest - multiply(even, count)).term()))
    weights = _weights(sequent, ends, index)
    deltas = [ite(eq(index, k), 1, 0) for k in _special_indices(sequent, ends)]
    yield from _tangents(rest, weights, ends, index)
    for each, left in splits:
        yield from [each] if left is ZERO else (each + left * weight for weight in (*deltas, *weights))
    yield from (each for each, _ in splits)
    scales = [sign * size for size in (ONE, count.term(), ONE / 2) for sign in (1, -1)]
    for (each, left), (first, second) in product(splits, [*permutations(weights, 2), *product(deltas[:1], weights)]):
        yield from (each + left * first + scale * (first - second) for scale in scales)


def _guesses(sequent: Sequent, ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    for entry, rest in _readings(gap(sequent.goal), ends, index):
        for share in _shares(sequent, rest, ends, index):
            term = (entry + polynomial(share)).term()
            yield make(sequent.goal.op, ZERO, term)
            yield from [le(0, term)] if sequent.goal.op == "lt" else []


def pointwise(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op not in COMPARISONS:
        return None
    written = [part for part in closed_parts(sequent.goal) if part.op == "sum"][::-1]
    for ends in dict.fromkeys(
        tuple(map(normal, s.args[:2])) for s in (*written, *gap(sequent.goal).atoms) if s.op == "sum"
    ):
        if not any(_entry(atom, ends, ZERO) for atom in gap(sequent.goal).atoms):
            continue
        index = attempt.prover.variable_for(sequent, INT)
        inside = sequent.assuming(between(ends[0], index, ends[1]))
        guesses = dict.fromkeys(islice(_guesses(sequent, ends, index), _MAX_GUESSES))
        for guess in attempt.prover.steering.likeliest(inside, guesses, _MAX_PROOFS):
            if proof := _by_adding(sequent, attempt, index, ends, guess):
                return proof
    return None


def _by_adding(sequent: Sequent, attempt: Attempt, index: Term, ends: tuple[Term, ...], guess: Term) -> Theorem | None:
    if guess.op not in COMPARISONS or not (adding := summed(ends[0], ends[1], index, guess)):
        return None
    total = make(guess.op, ZERO, make("sum", *ends, lam([index], guess.args[1])))
    if not attempt.plausible(sequent.assuming(total)):
        return None
    finish = attempt.by_algebra(sequent.assuming(total))
    each = finish and attempt.deeper().prove(sequent.assuming(between(ends[0], index, ends[1])).showing(guess))
    if not finish or not each:
        return None
    nonempty = [attempt.routinely(sequent.showing(le(*ends)))] if guess.op == "lt" else []
    if None in nonempty:
        return None
    proof = sequent.by(
        finish, by_index(sequent, index, ends[0], ends[1], guess, each), *adding, *filter(None, nonempty)
    )
    return remark(proof, f"Add up {describe(guess)} over the index.")
