"""Works out an expectation, by linearity and independence, down to the moments of named laws and of unknown ones.

Each way gives a value, and the proof that the term is integrable with that mean. What no way simplifies stays an
expectation, and is shown integrable by domination.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations
from typing import Final

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions
from lemmacheck.checkers.engine.shapes import closed_parts, replaced, size
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial, monomial_term
from lemmacheck.checkers.probability.domination import integrable
from lemmacheck.checkers.probability.duality import dual_norm
from lemmacheck.checkers.probability.measurable import iterated, joint, measurable
from lemmacheck.checkers.probability.null_sets import spread, usual
from lemmacheck.checkers.probability.seeds import (
    LAWS,
    Fold,
    closed_splits,
    draws,
    is_gaussian,
    is_one_draw,
    is_seed,
    only_through,
    over_seeds,
    parted,
    path,
    random_parts,
    scaled,
    seed_of,
    splits,
    summands,
    unsplit,
    without,
)
from lemmacheck.checkers.probability.space import Known, Space, at_scales
from lemmacheck.checkers.rules.guards.entry import scope_of
from lemmacheck.claims.core.signature import FUNCTION, REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    disjuncts,
    eq,
    exp,
    function,
    ite,
    lam,
    le,
    make,
    mul,
    ne,
    not_,
    sqrt,
    substitute,
    subterms,
)
from lemmacheck.claims.lowering.random_variables import SEEDS, expected, finite_mean, probit, seed
from lemmacheck.claims.lowering.scalars import SCALARS

#: For the laws with finitely many values: the fact, and the names that their leading arguments have there.
_FINITE: Final = {
    "random_sign": ("mean_under_signs", ""),
    "coin": ("mean_under_coin", "p"),
    "category": ("mean_under_category", "np"),
}
#: The same for the first two moments of the vectors whose entries are not independent.
_VECTORS: Final = {"direction": ("sphere_is_isotropic", "d"), "gaussian": ("normal_vector", "dS")}


def mean(space: Space, term: Term) -> Known:
    def first() -> Known:
        for way in _WAYS if space.u in term.free else ():
            with suppress(Stuck):
                if found := way(space, term):
                    return found
        if space.u in term.free:
            raise Stuck("a term is not seen to be integrable")
        return Known(term, space.cite("mean_of_constant", c=term))

    return space.kept(space.function(term), first)


def _monomial(space: Space, term: Term) -> Monomial:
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


def _tidied(space: Space, term: Term, known: Known) -> Known:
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
    return known._replace(term=_compact(known.term))


def _has_delta(fold: Term) -> bool:
    conditions = (part.args[0] for part in subterms(fold) if part.op == "ite")
    return any(c.op == "eq" and any(side.op == "bound" for side in c.args) for c in conditions)


def _transported(space: Space, term: Term, other: Term, known: Known, *reasons: Proof) -> Known:
    """From the mean of another term, which the reasons show to be the same at every seed."""
    same = space.context.for_all(space.u, eq(term, other), *reasons)
    context = function([FUNCTION], lambda f: and_(finite_mean(f), eq(expected(f), known.term)))
    law = rules.congruence(context, space.function(term), space.function(other))
    return Known(known.term, space.context.by(space.has_mean(term, known.term), known.proof, same, law))


def _by_an_equation(space: Space, term: Term) -> Known | None:
    for other, same in space.stated(term, "eq"):
        value, proof = mean(space, other)
        values = {"f": space.function(term), "g": space.function(other), "a": value}
        return Known(value, space.cite("mean_of_equal", measurable(space, term), same, proof, **values))
    return None


def _without_roots(space: Space, term: Term) -> Known | None:
    """The square of a norm is a sum of squares."""
    factors = _monomial(space, term)
    if not (root := next((atom for atom, power in factors if root_degree(atom) == 2 and power > 1), None)):
        return None
    rest, radicand = monomial_term(monomial([*factors, (root, -2)])), root.args[0]
    same = rules.congruence(function([REAL], lambda x: eq(term, rest * x)), root**2, radicand)
    reasons = same, space.cite("root", x=radicand, q=2)
    return _transported(space, term, rest * radicand, mean(space, rest * radicand), *reasons)


# Linearity


def _combined(space: Space, parts: Iterable[tuple[Term, Term]]) -> Known:
    so_far, (value, proof) = ZERO, mean(space, ZERO)
    for c, term in parts:
        part = mean(space, term)
        functions = {"f": space.function(so_far), "g": space.function(term)}
        proof = space.cite("mean_linear", proof, part.proof, a=value, b=part.term, c=c, **functions)
        so_far, value = so_far + c * term, value + c * part.term
    return Known(_compact(value), proof)


def _linear(space: Space, term: Term) -> Known | None:
    parts = ((c, monomial_term(factors)) for c, factors in summands(term, space.u))
    return None if _monomial(space, term) else _combined(space, parts)


def _linear_as_written(space: Space, term: Term) -> Known | None:
    """The parts may be integrable although those of their expansions are not."""
    parts = [scaled(part, space.u) for part in (term.args if term.op == "add" else [term])]
    return None if parts[0][1] is term else _combined(space, parts)


def _cases(space: Space, term: Term, condition: Term, then: Known, otherwise: Known) -> Known:
    values = {"f": space.function(term), "P": condition, "a": then.term, "b": otherwise.term}
    proof = space.cite("mean_by_cases", then.proof, otherwise.proof, **values)
    return Known(ite(condition, then.term, otherwise.term), proof)


def _where(space: Space, term: Term, case: Term, old: Term, new: Term, *reasons: Proof) -> Known:
    """In a case in which a part of the term is another."""
    inside = space.assuming(case)
    value, proof = mean(inside, changed := replaced(term, {old: new}))
    context = function([old.sort], lambda x: inside.has_mean(replaced(term, {old: x}), value))
    law = rules.congruence(context, old, new)
    restated = inside.context.by(inside.has_mean(changed, value), proof)
    return Known(value, inside.context.by(inside.has_mean(term, value), restated, law, *reasons))


def _by_cases(space: Space, term: Term) -> Known | None:
    """On a condition that does not depend on the seed."""
    choices = (part for part in subterms(term) if part.op in ("ite", "and", "or") and space.u in part.free)
    conditions = (c for part in choices for c in part.args if c.sort == "bool" and not c.loose)
    if not (condition := next((c for c in conditions if space.u not in c.free), None)):
        return None
    cases = ((condition, TRUE), (not_(condition), FALSE))
    for case, truth in cases:
        if proof := space.holds(case):
            value, inside = _where(space, term, case, condition, truth)
            return Known(value, space.context.by(space.has_mean(term, value), inside, proof))
    return _cases(space, term, condition, *(_where(space, term, case, condition, truth) for case, truth in cases))


def _apart(space: Space, term: Term, pairs: Sequence[tuple[Term, Term]], otherwise: Callable[[Space], Known]) -> Known:
    """By cases on which of some pairs of indices are equal. `otherwise` is for when none are."""
    if not pairs:
        return otherwise(space)
    (i, j), *rest = pairs
    if space.holds(ne(i, j)):
        return _apart(space, term, rest, otherwise)
    equal = _where(space, term, eq(i, j), i, j)
    return _cases(space, term, eq(i, j), equal, _apart(space.assuming(ne(i, j)), term, rest, otherwise))


def _address(draw: Term) -> list[Term]:
    return [*path(seed_of(draw) or draw), *(draw.args[-1:] if draw.op == "direction" else ())]


def _rivals(space: Space, term: Term, index: Term) -> list[Term]:
    """The other indices at which a draw may be one of those at this index."""
    addresses, found = [_address(draw) for draw in draws(term, space.u)], []
    for own, other in permutations(addresses, 2):
        for i, j in zip(own, other, strict=False):
            if i is index and not j.loose and index not in j.free:
                found.append(j)
            if not (i.loose or j.loose) and {ne(i, j), ne(j, i)} & {TRUE, *space.context.assumed}:
                break
    return list(dict.fromkeys(found))


def _of_sum(space: Space, term: Term) -> Known | None:
    factors, u = _monomial(space, term), space.u
    totals = [atom for atom, _ in factors if atom.op == "sum" and u not in atom.args[0].free | atom.args[1].free]
    if not totals or any(k.loose for atom, _ in factors if atom not in totals for k in splits(atom, u) or ()):
        return None
    (low, high, body), index = totals[0].args, space.variable(term)
    entry, inside = without(factors, totals[0]) * body(index), space.assuming(between(low, index, high))
    pairs = [(index, k) for k in _rivals(space, entry, index)]
    value, proof = _apart(inside, entry, pairs, lambda generic: mean(generic, entry))
    each = space.throughout(index, low, high, space.has_mean(entry, value), proof)
    proof = space.cite("mean_of_sum", each, f=lam([index, u], entry), a=lam([index], value), low=low, high=high)
    return _tidied(space, term, Known(make("sum", low, high, lam([index], value)), proof))


# Independence


def _of_one_draw(space: Space, term: Term) -> Known | None:
    if len(indices := closed_splits(term, space.u)) != 1:
        return None
    value, proof = mean(space, inner := unsplit(term, space.u))
    return Known(value, space.cite("mean_of_a_draw", proof, f=space.function(inner), a=value, i=indices[0]))


def _independent(space: Space, term: Term) -> Known | None:
    """A product of functions of different draws."""
    groups: dict[Term, list[Term]] = {}
    indices = {normal(k): k for k in closed_splits(term, space.u)}
    for atom, power in _monomial(space, term):
        if len(own := closed_splits(atom, space.u)) != 1 or not indices:
            return None
        groups.setdefault(indices[normal(own[0])], []).append(atom**power)

    def product(distinct: Space) -> Known:
        parts = {k: unsplit(mul(*factors), space.u) for k, factors in groups.items()}
        means = [mean(distinct, part) for part in parts.values()]
        return Known(mul(*(m.term for m in means)), distinct.side_by_side("independent_draws", parts, means))

    pairs = [(i, j) if j.op == "num" or i.op == "var" else (j, i) for i, j in combinations(groups, 2)]
    return _apart(space, term, pairs, product) if groups else None


def _of_products(space: Space, term: Term) -> Known | None:
    """Products over all the draws, and exponentials of sums over them."""
    factors, index, u = _monomial(space, term), space.variable(term), space.u
    products = [atom for atom, power in factors if atom.op == "prod" for _ in range(int(power))]
    exponentials = [atom for atom, _ in factors if atom.op == "exp"]
    if not factors or any(atom.op not in ("prod", "exp") for atom, _ in factors):
        return None
    reasons = list[Proof]()

    def step(rest: Term, name: str, **values: Term) -> Term:
        old, new = conclusions(name, **values)[0].args
        law = rules.congruence(function([REAL], lambda x: eq(term, rest * x)), old, new)
        reasons.extend([space.cite(name, **values), law])
        return new

    if exponentials:
        if not (fold := over_seeds(add(*(atom.args[0] for atom in exponentials)), u, index)):
            return None
        values = {"a": lam([index], fold.entry), "low": fold.low, "high": fold.high}
        products.append(step(mul(*products), "exponential_of_sum", **values))
    whole = products.pop()
    while products:
        if (other := products.pop()).args[:2] != whole.args[:2] or whole.args[0] is not ONE:
            return None
        whole = step(mul(*products), "products_merged", u=whole.args[2], v=other.args[2], d=whole.args[1])
    low, high, body = whole.args
    if not is_one_draw(body(index), u, index):
        return None
    part = mean(space.assuming(between(low, index, high)), entry := unsplit(body(index), u))
    each = space.throughout(index, low, high, space.has_mean(entry, part.term), part.proof)
    proof = space.across("independent_draws", index, Fold(low, high, body(index)), part.term, each)
    known = Known(make("prod", low, high, lam([index], part.term)), proof)
    known = _transported(space, term, whole, known, *reasons) if reasons else known
    if (logarithm := exponent(part.term)) is None:
        return _tidied(space, term, known)
    back = space.cite("exponential_of_sum", a=lam([index], logarithm), low=low, high=high)
    return revalued(space, term, known, exp(make("sum", low, high, lam([index], logarithm))), back)


# Named laws


def _of_few_values(space: Space, term: Term) -> Known | None:
    draw = next(draws(term, space.u))
    if draw.op not in _FINITE or draw.args[-1] is not space.u or any(space.u in x.free for x in draw.args[:-1]):
        return None
    if not (g := only_through(term, draw, space.u, space.variable(term))):
        return None
    name, parameters = _FINITE[draw.op]
    values = {"g": g, **dict(zip(parameters, draw.args, strict=False))}
    known = Known(conclusions(name, **values)[-1].args[1], space.cite(name, **values))
    return _tidied(space, term, known)


def _of_entries(space: Space, term: Term) -> Known | None:
    """The first two moments of a vector whose entries are not independent."""
    entries = [atom for atom, power in _monomial(space, term) for _ in range(int(power))]
    if not 0 < len(entries) <= 2 or entries[0].op not in _VECTORS or seed_of(entries[0]) is not space.u:
        return None
    if entries[0].args[:-1] != entries[-1].args[:-1]:
        return None
    (name, parameters), indices = _VECTORS[entries[0].op], [entry.args[-1] for entry in entries]
    values = dict(zip(parameters, entries[0].args, strict=False))
    reasons: list[Proof] = [space.cite(name, **values)]
    formula = [part for part in conclusions(name, **values) if part.op == "forall"][len(entries) - 1]
    for index in indices:
        reasons += [rules.instance(formula, index), space.need(between(1, index, values["d"]))]
        formula = disjuncts(formula.args[0](index))[-1]
    value = formula.args[-1].args[1]
    known = Known(value, space.context.by(space.has_mean(term, value), *reasons))
    if name == _VECTORS["direction"][0] and len(indices) == 2 and (apart := space.holds(ne(*indices))):
        return revalued(space, term, known, ZERO, space.rewritten(eq(value, 0), eq(*indices), FALSE, apart))
    return known


def _by_a_fact(space: Space, term: Term) -> Known | None:
    """One that is tagged `value`."""
    total = space.expected(monomial_term(_monomial(space, term)))
    for pattern, scheme in space.context.search.facts.of_library("value", total):
        if random_parts(pattern) == random_parts(total):
            for values in at_scales(pattern, total, scheme.unknowns):
                if len(values) == len(scheme.unknowns) and (proof := space.attempt(scheme.condition(values))):
                    value = substitute(scheme.conclusion.args[1], values)
                    return Known(value, space.context.by(space.has_mean(term, value), proof, *scheme.instance(values)))
    return None


def _linear_forms(term: Term, u: Term) -> Iterator[Term]:
    """The largest parts that are affine in normal draws, less their shifts and scales."""
    moving = [part for part in (term.args[:1] if term.op == "named" else term.args) if u in part.free]
    if is_gaussian(term, u) and not (term.op in ("add", "mul") and len(moving) == 1):
        yield term
    else:
        yield from (form for part in moving for form in _linear_forms(part, u))


def generating_function(space: Space, term: Term, *others: Term) -> tuple[Term, Known]:
    """A variable t, and the mean of exp(t * term)."""
    t = space.variable(term, *others, sort=REAL)
    return t, mean(space, exp(t * term))


def _projected(space: Space, term: Term) -> Known | None:
    """A function of one linear form in normal draws is a function of one normal draw."""
    u, form = space.u, next(_linear_forms(term, space.u), None)
    if (
        not form
        or form.op not in ("add", "sum")
        or not (g := only_through(term, form, u, space.variable(term, sort=REAL)))
    ):
        return None
    atoms = [factor for _, factors in summands(g(u), u) for factor in factors]
    if all(
        (atom is u and power <= 2) or (atom.op == "exp" and scaled(atom.args[0], u)[1] is u) for atom, power in atoms
    ):
        return None
    shift, centred = parted(form, u)
    t, (value, generates) = generating_function(space, centred, term)
    if not (logarithm := exponent(value)):
        return None
    variance = 2 * substitute(logarithm, {t: ONE})
    variance = min(variance, normal(variance), key=size)
    known, deviation, reasons = _at_deviation(space, function([REAL], lambda x: g(shift + x)), variance)
    always = space.context.for_all(t, space.has_mean(exp(t * centred), exp(t**2 * variance / 2)), generates)
    values = {"f": space.function(centred), "g": function([REAL], lambda x: g(shift + x)), "v": variance}
    proofs = always, known.proof, measurable(space, centred), *reasons
    return Known(known.term, space.cite("mean_of_normal_form", *proofs, s=deviation, a=known.term, **values))


def _at_deviation(space: Space, g: Term, variance: Term) -> tuple[Known, Term, list[Proof]]:
    """The mean of g at a centred normal draw, its deviation, and why that has the right square.

    The deviation is a variable meanwhile, so that its even powers come out without a root.
    """
    z = probit(space.u)
    if space.plain.is_likely(eq(variance, 1)) and (is_one := space.attempt(eq(ONE, variance))):
        return mean(space, g(z)), ONE, [is_one]
    s, root = space.variable(g, variance, sort=REAL), sqrt(variance)
    inside = space.assuming(le(0, s), eq(s**2, variance))
    known, square = mean(inside, g(s * z)), space.variable(g, variance, s, sort=REAL)
    parts = [part for part in subterms(normal(known.term)) if part.op == "pow" and part.args[0] is s]
    if powers := {x: square ** (k // 2) * s ** (k % 2) for x in parts if (k := x.args[1].data) > 1 and k % 1 == 0}:
        value = lam([square], replaced(normal(known.term), powers))
        known = revalued(inside, g(s * z), known, value(variance), rules.congruence(value, s**2, variance))
    reasons: list[Proof] = [space.cite("root", x=variance, q=2), rules.sign(root)]
    at_root, value = rules.substitution(known.proof, [s], [root]), substitute(known.term, {s: root})
    return Known(value, space.context.by(space.has_mean(g(root * z), value), at_root, *reasons)), root, reasons[:1]


def _of_supremum(space: Space, term: Term) -> Known | None:
    suprema = (part for part in closed_parts(term) if part.op == "named" and part.data == "sup")
    if not (top := next((part for part in suprema if space.u in part.free), None)) or not (
        dual := dual_norm(space, top)
    ):
        return None
    simpler = replaced(term, {top: dual[0]})
    return _transported(
        space, term, simpler, mean(space, simpler), space.rewritten(eq(term, simpler), top, dual[0], *dual[1])
    )


def _as_integral(space: Space, term: Term) -> Known | None:
    """Of a formula in one uniform or normal draw. The theory of integrals shows that it is integrable."""
    from lemmacheck.checkers.asymptotics.values import settle
    from lemmacheck.checkers.calculus import formula_rules  # noqa: F401 (registers them)

    u, x = space.u, space.variable(term, sort=REAL)
    if any(part.op in ("expected", "apply") and u in part.free for part in subterms(term)):
        return None
    if g := only_through(term, probit(u), u, x):
        region, f = function([REAL], lambda _: TRUE), lam([x], g(x) * SCALARS["normal_pdf"].meaning(x))
    elif set(draws(term, u)) == {u}:
        region, f = SEEDS, lam([x], substitute(term, {u: x}))
    else:
        return None
    value, reasons = make("integral", region, f), []
    finite = space.need(make("integrable", region, f), 0.7)
    if g:
        proof = space.cite("normal_density", finite, g=g)
    else:
        definitions = map(rules.unfolding, (space.finite(term), space.expected(term)))
        proof = space.context.by(space.has_mean(term, value), finite, *definitions)
    known, context = Known(value, proof), space.plain.context
    with suppress(Stuck), context.search.within(space.goal.frame.using(Rules.FORMULAS)):
        value, *reasons = settle(context, value)
    return revalued(space, term, known, value, *reasons) if reasons else known


def _integrated(space: Space, term: Term) -> Known | None:
    return _as_integral(space, term) if space.integrates else None


def _in_the_end(space: Space, term: Term) -> Known | None:
    """Where nothing else shows that a formula is integrable."""
    return _as_integral(space, term) if space.goal.budget.effort and not space.integrates else None


# Iteration


def _inner_mean(space: Space, inner: Term) -> tuple[Known, list[Known]] | None:
    """The mean of a function of a second seed, if it is simpler, and what it needs of the first."""
    for premises in ([], usual(space, inner)):
        outer = space.assuming(*(premise.term for premise in premises))
        second = replace(Space.of(outer.goal, space.u, inner), integrates=space.integrates)
        with suppress(Stuck):
            known = mean(second, inner(second.u))
            if any(part.op == "expected" and space.u in part.free for part in subterms(known.term)):
                return None
            return Known(
                known.term, second.context.by(second.has_mean(inner(second.u), known.term), known.proof)
            ), premises
    return None


def _with_inner_mean(space: Space, term: Term, atom: Term) -> Known | None:
    if not (found := _inner_mean(space, atom.args[0])):
        return None
    (value, proof), premises = found
    known = mean(space, simpler := replaced(term, {atom: value}))
    same = space.assuming(*(premise.term for premise in premises)).rewritten(eq(term, simpler), atom, value, proof)
    if not premises:
        return _transported(space, term, simpler, known, same)
    proofs = spread(space, eq(term, simpler), premises, same), measurable(space, term), known.proof
    values = {"f": space.function(term), "g": space.function(simpler), "a": known.term}
    return Known(known.term, space.cite("mean_of_equal", *proofs, **values))


def _nested(space: Space, term: Term) -> Known | None:
    """An inner expectation is worked out first, or else the two become one."""
    atom = next((part for part in closed_parts(term) if part.op == "expected" and space.u in part.free), None)
    if not atom or (known := _with_inner_mean(space, term, atom)):
        return atom and known
    if term is not atom:
        return None
    value, proof = mean(space, both := joint(space, atom.args[0]))
    return revalued(space, term, Known(space.expected(both), iterated(space, atom.args[0])), value, proof)


def _by_iteration(space: Space, term: Term) -> Known | None:
    """Of two draws that do not separate, one with a named law is averaged out first."""
    u, indices = space.u, closed_splits(term, space.u)
    for i, j in permutations(indices) if len(indices) == 2 and space.holds(ne(*indices)) else ():
        v = Space.of(space.goal, u, term).u
        inner = lam([v], replaced(term, {seed(u, i): u, seed(u, j): v}))
        if any(draw.op in LAWS or draw is v for draw in draws(inner(v), v)) and _inner_mean(space, inner):
            fubini = space.cite("fubini_for_draws", integrable(space, term), F=space.function(inner), i=i, j=j)
            if known := _with_inner_mean(space, expected(inner), expected(inner)):
                claim = space.has_mean(term, known.term)
                law = rules.congruence(
                    function([REAL], lambda x: eq(x, known.term)),
                    expected(space.function(expected(inner))),
                    space.expected(term),
                )
                return Known(known.term, space.context.by(claim, fubini, integrable(space, term), known.proof, law))
    return None


def _irreducible(space: Space, term: Term) -> Known:
    """It stays as it is, unless a hypothesis gives its value."""
    known = Known(space.expected(term), integrable(space, term))
    for equation, proof in space.assumed(known.term, "eq") if _monomial(space, term) else ():
        if not random_parts(equation.args[1]):
            return Known(equation.args[1], space.context.by(space.has_mean(term, equation.args[1]), known.proof, proof))
    return known


_WAYS: Final[tuple[Callable[[Space, Term], Known | None], ...]] = (
    _by_an_equation,
    _of_one_draw,
    _of_few_values,
    _by_cases,
    _of_supremum,
    _projected,
    _linear,
    _linear_as_written,
    _without_roots,
    _independent,
    _of_products,
    _of_sum,
    _of_entries,
    _by_a_fact,
    _nested,
    _by_iteration,
    _integrated,
    _irreducible,
    _in_the_end,
)
