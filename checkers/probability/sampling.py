"""The probabilistic method: some draw is at least as good as the mean, and is a witness."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product

from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions
from lemmacheck.checkers.engine.shapes import by_size, closed_parts
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.probability.evaluating import expectations
from lemmacheck.checkers.probability.means import mean
from lemmacheck.checkers.probability.null_sets import spread, usual
from lemmacheck.checkers.probability.seeds import random_parts, scaled
from lemmacheck.checkers.probability.space import Space
from lemmacheck.checkers.rules.existentials import Prefix
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    conjuncts,
    disjuncts,
    eq,
    exists,
    function,
    le,
    lt,
    make,
    not_,
    substitute,
)
from lemmacheck.claims.lowering.random_variables import category, random_sign, seed


def _step(space: Space, term: Term, prefix: Prefix, values: Assignment, is_gap: bool = False) -> Step:
    """At a seed where the term is at most its mean. If it is the gap of the claim, that mean must be at most 0."""
    asked = and_(*prefix.conditions)
    (value, proof), premises, u = mean(space, term), usual(space, term, substitute(asked, values)), space.u
    typical = and_(*(premise.term for premise in premises))
    arguments = {"f": space.function(term), "P": space.function(typical), "a": value}
    some = space.cite("some_draw_below_mean", proof, spread(space, typical, premises), **arguments)
    (existential,) = conclusions("some_draw_below_mean", **arguments)
    there, reasons = space.goal.assuming(typical, le(term, value)), list[Proof]()
    inner, (sign, core) = there, scaled(term, u)
    if is_gap:
        relation = conjuncts(asked)[-1].op
        reasons = [space.need(make(relation, value, ZERO), 0.8), transitive(relation, term, value, ZERO)]
        inner = there.assuming(make(relation, term, ZERO))
    elif core.op == "ite" and core.args[1:] == (ONE, ZERO):  # An event that is not sure fails at some seed.
        worst, event = (ONE, not_(core.args[0])) if sign is ONE else (ZERO, core.args[0])
        is_better = rules.congruence(function([REAL], lambda x: lt(sign * x, worst)), core, worst)
        reasons = [space.need(lt(value, worst)), transitive("lt", term, value, worst), rules.unfolding(core), is_better]
        inner = space.goal.assuming(typical, event)

    def chosen(holds: Theorem) -> Theorem:
        proof = there.by(holds, *prefix.exhibiting(values), *reasons)
        return rules.substitution(proof, [u], [make("choice", existential.args[0])])

    return Step([inner.showing(substitute(asked, values)).then(chosen)], [some, rules.choice(existential)], share=0.6)


def _witnesses(asked: Term, unknowns: frozenset[Term], term: Term, u: Term) -> Iterator[Assignment]:
    """The values that make a long part of the claim into a part of the term."""
    patterns = (part for part in closed_parts(asked) if unknowns <= part.free and part.sort in (REAL, INT, BOOL))
    own = [part for part in closed_parts(term) if u in part.free and part.sort in (REAL, INT, BOOL)]
    parts = [*own, *(not_(part) for part in own if part.sort == BOOL)]
    for pattern, part in product(*(sorted(found, key=by_size, reverse=True) for found in (patterns, parts))):
        if pattern.op == part.op or pattern in unknowns:
            yield from (values for values in matches(pattern, part, unknowns, {}) if len(values) == len(unknowns))


def by_a_mean_in_sight(space: Space) -> Iterator[Step]:
    prefix = Prefix.of(space.goal.claim)
    for total in expectations(*space.context.hypotheses, space.goal.claim):
        term = total.args[0](space.u)
        for values in islice(_witnesses(and_(*prefix.conditions), frozenset(prefix.variables), term, space.u), 1):
            for sign in (1, -1) if _is_bounded_above(space, total) else (-1, 1):
                with suppress(Stuck):
                    yield _step(space, sign * term, prefix, values)


def _is_bounded_above(space: Space, total: Term) -> bool:
    formulas = (part for part in closed_parts(space.goal.formula) if part.op in ("le", "lt"))
    return any(h.args[0] is total for h in space.context.hypotheses if h.op in ("le", "lt")) or any(
        part.args[1] is total for part in formulas if part not in map(not_, space.context.hypotheses)
    )


def _laws(space: Space, entry: Term, condition: Term) -> Iterator[Term]:
    """For an entry with few values: random signs, the weights that a hypothesis has, and equal ones."""
    if set(disjuncts(condition)) == {eq(entry, 1), eq(entry, -1)}:
        yield space.function(random_sign(space.u))
    elif (some := exists([entry], condition)).op == "exists" and (ends := integer_range(some)) and ends[0] is ONE:
        totals = (h.args[0] for h in space.context.hypotheses if h.op == "eq" and h.args[1] is ONE)
        weights = [total.args[2] for total in totals if total.op == "sum" and total.args[:2] == ends]
        for p in (*weights, function([INT], lambda _: 1 / ends[1])):
            yield space.function(category(ends[1], p, space.u))


def by_independent_entries(space: Space) -> Iterator[Step]:
    """For a vector of indices or of signs that must make one number small."""
    prefix = Prefix.of(space.goal.claim)
    if len(prefix.variables) != 1 or len(parts := prefix.conditions) != 2 or parts[0].op != "forall":
        return
    (unknown,), entry = prefix.variables, space.variable(*parts)
    condition = and_(*conjuncts(not_(opened(parts[0].args[0])[1]))[2:])
    for law in _laws(space, entry, not_(substitute(condition, {unknown: function([INT], lambda _: entry)}))):
        values: Mapping[Term, Term] = {unknown: function([INT], lambda i, law=law: law(seed(space.u, i)))}
        left, right = substitute(parts[1], values).args
        with suppress(Stuck):
            if not random_parts(mean(space, left - right).term):
                yield _step(space, left - right, prefix, values, is_gap=True)
