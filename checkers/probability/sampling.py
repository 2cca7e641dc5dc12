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


def _opened(claim: Term) -> tuple[list[tuple[Term, Term]], Term]:
    """Each leading `exists` with an unknown for it, and what is asked of them."""
    found, asked = [], []
    for part in conjuncts(claim):
        if part.op == "exists":
            unknown, body = opened(part.args[0])
            inner, part_asks = _opened(body)
            found += [(part, unknown), *inner]
        asked.append(part_asks if part.op == "exists" else part)
    return found, and_(*asked)


def _step(
    space: Space,
    term: Term,
    quantifiers: list[tuple[Term, Term]],
    asked: Term,
    values: Assignment,
    is_gap: bool = False,
) -> Step:
    """At a seed where the term is at most its mean. If it is the gap of the claim, that mean must be at most 0."""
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
        instances = (rules.instance(not_(substitute(claim, values)), values[x]) for claim, x in quantifiers)
        return rules.substitution(there.by(holds, *instances, *reasons), [u], [make("choice", existential.args[0])])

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
    quantifiers, asked = _opened(space.goal.claim)
    unknowns = frozenset(unknown for _, unknown in quantifiers)
    for total in expectations(*space.context.hypotheses, space.goal.claim):
        term = total.args[0](space.u)
        for values in islice(_witnesses(asked, unknowns, term, space.u), 1):
            for sign in (1, -1) if _is_bounded_above(space, total) else (-1, 1):
                with suppress(Stuck):
                    yield _step(space, sign * term, quantifiers, asked, values)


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
    quantifiers, asked = _opened(space.goal.claim)
    if len(quantifiers) != 1 or len(parts := conjuncts(asked)) != 2 or parts[0].op != "forall":
        return
    ((_, unknown),), entry = quantifiers, space.variable(asked)
    condition = and_(*conjuncts(not_(opened(parts[0].args[0])[1]))[2:])
    for law in _laws(space, entry, not_(substitute(condition, {unknown: function([INT], lambda _: entry)}))):
        values: Mapping[Term, Term] = {unknown: function([INT], lambda i, law=law: law(seed(space.u, i)))}
        left, right = substitute(parts[1], values).args
        with suppress(Stuck):
            if not random_parts(mean(space, left - right).term):
                yield _step(space, left - right, quantifiers, asked, values, is_gap=True)
