"""Proves a comparison of sums by adding up one of their terms.

The goal is `0 <= sum of d(i) + rest`. The rest is shared out among the indices, by weights that sum to 1: evenly,
in proportion to the terms of another sum, or all to one index. The difference of two such weights sums to 0 and may be
added too, and so may the tangent of the rest, which is how Jensen's inequality is proved.
Samples choose among the guesses.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import (
    COMPARISONS,
    abstracted,
    atoms,
    by_powers,
    closed_parts,
    gap,
    replaced,
    variables,
)
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.rules.saturation.folds import summed
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    and_,
    conjuncts,
    eq,
    fresh,
    ite,
    lam,
    le,
    make,
    mul,
    not_,
    substitute,
)

_MAX_READINGS: Final = 8
_MAX_GUESSES: Final = 150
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


def _of_rows(goal: Goal) -> Iterator[Term]:
    """What the hypotheses say of the sum of each row or column, at the claim's own indices."""
    indices = [v for v in variables(goal.claim) if v.sort == INT and le(1, v) in goal.context.assumed]
    for scheme in (s for h in goal.hypotheses if h.op == "forall" for s in of_hypothesis(h)):
        if scheme.conclusion.op == "eq" and scheme.conclusion.args[0].op == "sum" and len(scheme.unknowns) == 1:
            for values in (dict.fromkeys(scheme.unknowns, index) for index in indices):
                if goal.context.assumed.issuperset(conjuncts(scheme.condition(values))):
                    yield substitute(scheme.conclusion, values)


def _assumed_weights(goal: Goal, ends: tuple[Term, ...], index: Term) -> list[Term]:
    found = []
    for hypothesis in (*goal.hypotheses, *_of_rows(goal)):
        if hypothesis.op in COMPARISONS and len(p := gap(hypothesis)) == 2 and p.constant:
            for entry, rest in _readings(p, ends, index):
                found += [entry.scaled(-1 / p.constant).term()] if rest.is_constant else []
    return found


def distributions(goal: Goal, ends: tuple[Term, ...], index: Term) -> list[Term]:
    """The weights in sight that sum to 1 over the range."""
    (low, high), found = ends, _assumed_weights(goal, ends, index)
    everything = [*atoms(goal.claim), *(atom for h in goal.hypotheses for atom in atoms(h))]
    inner = [part for part in closed_parts(normal(goal.claim)) if part.op == "sum"]
    sums = [total for total in dict.fromkeys([*inner, *everything]) if total.op == "sum" and total.args[:2] == ends]
    # To share in proportion to the goal's only sum would just restate the goal.
    own = [atom for atom in gap(goal.claim).atoms if atom in sums]
    found += [total.args[2](index) / total for total in sums[:4] if total.args[2].free and own != [total]]
    return list(dict.fromkeys([*found, 1 / (high - low + 1)]))


def _special_indices(goal: Goal, ends: tuple[Term, ...]) -> list[Term]:
    read_at = (part.args[-1] for part in closed_parts(normal(goal.formula)) if part.op == "apply")
    return [k for k in dict.fromkeys([*read_at, *ends]) if k.sort == INT][:4]


def _tangents(rest: Polynomial, weights: list[Term], ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    """Where the rest is a function of sums over the range, each index also gets the slope times its own deviation."""
    inner = [part for part in closed_parts(rest.term()) if part.op == "sum" and part.args[:2] == ends]
    slopes = {}
    for total in (total for total in inner[:_MAX_TANGENTS] if total.args[2].free):
        slopes[total] = lam([hole := fresh()], derivative(abstracted(rest.term(), total)(hole), hole).value)(total)
    for weight in weights if slopes else ():
        yield weight * rest.term() + add(*(slope * (s.args[2](index) - weight * s) for s, slope in slopes.items()))


def _shares(goal: Goal, rest: Polynomial, ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    """Guesses at what each index gets of the rest."""
    count = polynomial(ends[1] - ends[0] + 1)
    splits = [(ZERO, rest.term())]
    for size in (atom for atom in count.atoms if by_powers(count, atom).keys() <= {0, 1}):
        with_size = Polynomial((monomial([*m, (size, -1)]), c) for m, c in rest if size in dict(m))
        if with_size and (slope := by_powers(count, size)[1]).is_constant:
            even = with_size.scaled(1 / slope.constant)
            splits.insert(0, (even.term(), (rest - multiply(even, count)).term()))
    weights = distributions(goal, ends, index)
    deltas = [ite(eq(index, k), 1, 0) for k in _special_indices(goal, ends)]
    yield from _tangents(rest, weights, ends, index)
    for each, left in splits:
        yield from [each] if left is ZERO else (each + left * weight for weight in (*deltas, *weights))
    yield from (each for each, _ in splits)
    scales = [sign * size for size in (ONE, count.term(), ONE / 2) for sign in (1, -1)]
    for (each, left), (first, second) in product(splits, [*permutations(weights, 2), *product(deltas[:1], weights)]):
        yield from (each + left * first + scale * (first - second) for scale in scales)


def _guesses(goal: Goal, ends: tuple[Term, ...], index: Term) -> Iterator[Term]:
    for entry, rest in _readings(gap(goal.claim), ends, index):
        for share in _shares(goal, rest, ends, index):
            term = (entry + polynomial(share)).term()
            yield make(goal.claim.op, ZERO, term)
            yield from [le(0, term)] if goal.claim.op == "lt" else []


def _averages_a_row(goal: Goal) -> bool:
    return "largest" in goal.operators and any(_of_rows(goal))


@rule(54, on=COMPARISONS, needs=["sum"], sooner={14.7: _averages_a_row}, tries=5, deepens=True, explains=True)
def adding_up(goal: Goal) -> Iterator[Step]:
    written, index = [part for part in closed_parts(goal.claim) if part.op == "sum"][::-1], goal.variable(INT)
    sums = (total for total in (*written, *gap(goal.claim).atoms) if total.op == "sum")
    for ends in dict.fromkeys(tuple(map(normal, total.args[:2])) for total in sums):
        if any(_entry(atom, ends, ZERO) for atom in gap(goal.claim).atoms):
            guesses = dict.fromkeys(islice(_guesses(goal, ends, index), _MAX_GUESSES))
            yield from (_added(goal, index, ends[0], ends[1], guess) for guess in guesses if guess.op in COMPARISONS)


def _added(goal: Goal, index: Term, low: Term, high: Term, guess: Term) -> Step:
    total = make(guess.op, ZERO, make("sum", low, high, lam([index], guess.args[1])))
    goals = [goal.at_each(index, low, high, guess), goal.assuming(total).using(Rules.ALGEBRA)]
    goals += [goal.side(le(low, high))] if guess.op == "lt" else []
    return Step(goals, [summed(low, high, index, guess)], saying("Add up {} over the index.", guess))


def _terms(goal: Goal, side: Term, ends: tuple[Term, ...], index: Term) -> list[tuple[Term, Term | None]]:
    """The term of a side that is written as a sum over the range; or, if it has no such sum, a share and its weight."""
    if (total := views.as_one_sum(side)) and total.args[:2] == ends:
        return [(total.args[2](index), None)]
    if any(part.op == "sum" and part.args[:2] == ends for part in closed_parts(side)):
        return []
    return [(weight * side, weight) for weight in (*_assumed_weights(goal, ends, index), 1 / (ends[1] - ends[0] + 1))]


@rule(14.6, on=["le"], needs=["sum"], tries=1, share=0.5, seconds=0.3)
def termwise(goal: Goal) -> Iterator[Step]:
    """The commonest way to add up, which keeps the terms as they are written."""
    index, totals = goal.variable(INT), list(map(views.as_one_sum, goal.claim.args))
    for low, high in dict.fromkeys(total.args[:2] for total in totals if total):
        for terms in product(*(_terms(goal, side, (low, high), index) for side in goal.claim.args)):
            if (each := le(terms[0][0], terms[1][0])).op != "le":
                continue
            goals, reasons = [goal.at_each(index, low, high, each)], [summed(low, high, index, each)]
            for position, (_, weight) in enumerate(terms):
                if weight:
                    mass, side = make("sum", low, high, lam([index], weight)), goal.claim.args[position]
                    scaled = lam([hole := fresh()], views.replacing(goal.claim, position, hole * side))
                    goals.append(goal.side(eq(mass, 1)))
                    reasons.append(later(rules.congruence, scaled, mass, ONE))
            yield Step(goals, reasons, saying("Add up {} over the index.", each))


@rule(32, needs=["sum"], nests="never")
def exchanging(goal: Goal) -> Iterator[Step]:
    """Sums over a triangle in the other order."""
    for outer in (part for part in closed_parts(goal.claim) if part.op == "sum"):
        low, high, body = outer.args
        row, entry = opened(body)
        if (inner := views.as_one_sum(entry)) and inner.args[:2] == (low, row):
            for exchange in known("triangle_of_terms", a=lam([row], inner.args[2]), low=low, high=high):
                other = exchange.formula.args[1]
                yield Step(
                    [goal.showing(replaced(goal.claim, {outer: other}))],
                    [exchange, rewriting(goal.claim, outer, other)],
                )


@rule(54.5, on=["le", "lt"], needs=["sum"], tries=2, nests="never")
def keeping_one_term(goal: Goal) -> Iterator[Step]:
    """Where a sum of terms that are not negative stands on both sides, one term of it may do on the large side."""
    p = gap(goal.claim)
    for total in (atom for atom in p.atoms if atom.op == "sum" and by_powers(p, atom).keys() <= {0, 1}):
        weights: dict[Monomial, Term] = {}
        for factors, coefficient in by_powers(p, total)[1]:
            real = tuple(factor for factor in factors if factor[0].sort != INT)
            weights[real] = weights.get(real, ZERO) + coefficient * monomial_term(factors)
        for weight, k in product(weights.values(), _special_indices(goal, total.args[:2])) if len(weights) > 1 else ():
            signed = [le(0, weight), le(total.args[2](k), total)]
            weaker = make(goal.claim.op, ZERO, (p - polynomial(weight * (total - total.args[2](k)))).term())
            if all(literal.op in COMPARISONS for literal in (*signed, weaker)):
                law = later(
                    rules.combination, [*signed, weaker, not_(goal.claim)], [(ONE, [0, 1]), (ONE, [2]), (ONE, [3])]
                )
                yield Step([goal.side(and_(*signed)), goal.showing(weaker)], [law])
