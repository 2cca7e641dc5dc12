"""Means under the named laws: finite sums, known moments, linear images of normal draws, and integrals."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions
from lemmacheck.checkers.engine.shapes import replaced, size
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.probability.domination import integrable
from lemmacheck.checkers.probability.means import exponent, factors_of, mean, revalued, tidied, way
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.seeds import (
    draws,
    is_gaussian,
    only_through,
    parted,
    random_parts,
    scaled,
    seed_of,
    summands,
)
from lemmacheck.checkers.probability.space import Known, Space, at_scales
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    between,
    disjuncts,
    eq,
    exp,
    function,
    lam,
    le,
    make,
    ne,
    sqrt,
    substitute,
    subterms,
)
from lemmacheck.claims.lowering.random_variables import SEEDS, probit
from lemmacheck.claims.lowering.scalars import SCALARS

#: For the laws with finitely many values: the fact, and the names that their leading arguments have there.
_FINITE: Final = {
    "random_sign": ("mean_under_signs", ""),
    "coin": ("mean_under_coin", "p"),
    "category": ("mean_under_category", "np"),
}
#: The same for the first two moments of the vectors whose entries are not independent.
_VECTORS: Final = {"direction": ("sphere_is_isotropic", "d"), "gaussian": ("normal_vector", "dS")}


@way(30)
def _of_few_values(space: Space, term: Term) -> Known | None:
    draw = next(draws(term, space.u))
    if draw.op not in _FINITE or draw.args[-1] is not space.u or any(space.u in x.free for x in draw.args[:-1]):
        return None
    if not (g := only_through(term, draw, space.u, space.variable(term))):
        return None
    name, parameters = _FINITE[draw.op]
    values = {"g": g, **dict(zip(parameters, draw.args, strict=False))}
    known = Known(conclusions(name, **values)[-1].args[1], space.cite(name, **values))
    return tidied(space, term, known)


@way(160)
def _of_entries(space: Space, term: Term) -> Known | None:
    """The first two moments of a vector whose entries are not independent."""
    entries = [atom for atom, power in factors_of(space, term) for _ in range(int(power))]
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
    if name == _VECTORS["direction"][0] and len(indices) == 2 and (differ := space.holds(ne(*indices))):
        return revalued(space, term, known, ZERO, space.rewritten(eq(value, 0), eq(*indices), FALSE, differ))
    return known


@way(170)
def _by_a_fact(space: Space, term: Term) -> Known | None:
    """One that is tagged `value`."""
    if not (factors := factors_of(space, term)):
        return None
    total = space.expected(monomial_term(factors))
    for pattern, scheme in space.context.search.facts.of_library("value", total):
        if random_parts(pattern) == random_parts(total):
            for values in at_scales(pattern, total, scheme.unknowns):
                if len(values) == len(scheme.unknowns) and (proof := space.attempt(scheme.condition(values))):
                    value = substitute(scheme.conclusion.args[1], values)
                    return Known(value, space.context.by(space.has_mean(term, value), proof, *scheme.instance(values)))
    return None


def _same_laws(space: Space) -> list[Term]:
    return [h for h in space.context.hypotheses if h.op == "named" and h.data == "same law"]


@way(60)
def _by_its_law(space: Space, term: Term) -> Known | None:
    """A variable gives way to one with the same law that has fewer unknown laws, or is shorter."""

    def rank(f: Term) -> tuple[int, int, int]:
        return len({draw for draw in draws(f(space.u), space.u) if draw.op == "apply"}), size(f), f.digest

    for g, f in (sorted(h.args[1:], key=rank) for h in _same_laws(space)):
        if h := only_through(term, f(space.u), space.u, space.variable(term, sort=REAL)):
            value, proof = mean(space, h(g(space.u)))
            proofs = proof, measurable(space, f(space.u)), measurable(space, g(space.u))
            return Known(value, space.cite("same_law_same_mean", *proofs, mu=f, nu=g, g=h, a=value))
    return None


@way(180)
def _of_odd_function(space: Space, term: Term) -> Known | None:
    """Under a normal law, or one that is assumed to be symmetric."""
    draw, x = next(draws(term, space.u)), space.variable(term, sort=REAL)
    if not (draw is probit(space.u) or _same_laws(space)) or not (g := only_through(term, draw, space.u, x)):
        return None
    if not (is_odd := space.attempt(eq(g(-x), -g(x)), 0.2)):
        return None
    proofs = space.context.for_all(x, eq(g(-x), -g(x)), is_odd), integrable(space, term), measurable(space, draw)
    return Known(ZERO, space.cite("mean_of_odd_function", *proofs, g=g, mu=draw))


def _linear_forms(term: Term, u: Term) -> Iterator[Term]:
    """The largest parts that are affine in normal draws, less their shifts and scales."""
    moving = [part for part in (term.args[:1] if term.op == "named" else term.args) if u in part.free]
    if is_gaussian(term, u) and not (term.op in ("add", "mul") and len(moving) == 1):
        yield term
    else:
        yield from (form for part in moving for form in _linear_forms(part, u))


@way(70)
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
    t = space.variable(term, sort=REAL)
    value, generates = mean(space, exp(t * centred))
    if not (logarithm := exponent(value)):
        return None
    variance = 2 * substitute(logarithm, {t: ONE})
    variance = min(variance, normal(variance), key=size)
    known, deviation, reasons = _at_deviation(space, function([REAL], lambda x: g(shift + x)), variance)
    always = space.context.for_all(t, space.has_mean(exp(t * centred), exp(t**2 * variance / 2)), generates)
    values = {"f": centred, "g": function([REAL], lambda x: g(shift + x)), "v": variance}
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
    reasons: list[Proof] = [space.cite("root", x=variance, q=2), space.need(le(0, root))]
    at_root, value = rules.substitution(known.proof, [s], [root]), substitute(known.term, {s: root})
    return Known(value, space.context.by(space.has_mean(g(root * z), value), at_root, *reasons)), root, reasons[:1]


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
    value, reasons = make("integral", region, f), list[Proof]()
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


@way(210)
def _integrated(space: Space, term: Term) -> Known | None:
    return _as_integral(space, term) if space.integrates else None


@way(230)
def _in_the_end(space: Space, term: Term) -> Known | None:
    """Where nothing else shows that a formula is integrable."""
    return _as_integral(space, term) if space.goal.budget.effort and not space.integrates else None
