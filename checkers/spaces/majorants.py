"""Bounds on integrals, measures and Lp norms, each from an integrable majorant that is checked at a point."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, law, require_fact
from lemmacheck.checkers.engine.shapes import abstracted, closed_parts, linear_in, replaced
from lemmacheck.checkers.facts import available
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.spaces import pointwise, suprema, volumes
from lemmacheck.checkers.spaces.abstraction import (
    Hiding,
    cancelled,
    derive,
    magnitude,
    magnitude_or_call,
    speaks_of_points,
)
from lemmacheck.checkers.spaces.lebesgue import Space, Total, cited, guard_of, rewritten
from lemmacheck.checkers.spaces.magnitudes import INTEGRALS, SUPREMA, bare, calls_in, finiteness, magnitudes, outermost
from lemmacheck.checkers.spaces.measurability import measurable
from lemmacheck.checkers.spaces.quantifiers import Fact, new_variables, nonnegativity, valid
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    iff,
    implies,
    ite,
    lam,
    le,
    make,
    mul,
    named,
    not_,
)


def as_norm(integral: Term, p: Term) -> Term:
    return named("lp_norm", integral ** (1 / p), integral, p)


def _with_norms(context: Context, fact: Fact, p: Term) -> Fact:
    """Roots of integrals get their labels, by which they are hidden whole."""
    roots = {total ** (1 / p): as_norm(total, p) for total in closed_parts(fact.formula) if total.op == "integral"}
    formula = replaced(fact.formula, roots) if p is not ONE else fact.formula
    return Fact(formula, context.follows(formula, fact.proof, valid(implies(fact.formula, formula))))


def _order(number: Term) -> Term:
    return number.args[2] if kind(number) == "lp_norm" else ONE


def _base(integrand: Term, p: Term) -> Term | None:
    """The u >= 0 of u^p."""
    base = (
        integrand
        if p is ONE or integrand is ONE
        else integrand.args[0]
        if integrand.args[1:] == (p,) and integrand.op == "pow"
        else None
    )
    return base if base and signs(base) <= NONNEGATIVE else None


def _parts(space: Space, number: Term) -> tuple[Term, Term]:
    return bare(number).args[0](space.point), bare(number).args[1](space.point)


# Values


def _by_calculus(space: Space, integral: Term) -> Total:
    from lemmacheck.checkers.asymptotics.values import settle
    from lemmacheck.checkers.calculus import formula_rules  # noqa: F401 (registers them)

    context = space.context.keeping(lambda h: not outermost(h) and not calls_in(h))
    frame = replace(context.search.frame, budget=context.budget.share(0.5)).using(Rules.FORMULAS)
    with suppress(OutOfTime), context.search.within(frame):
        value, proof = settle(context, integral)
        return space.revalued(space.own(integral, proof), value, proof)
    raise Stuck


def _by_linearity(space: Space, guard: Term, f: Term) -> Total:
    """From the parts of a sum."""
    body, x = ite(guard, f, 0), space.point
    for total in volumes.known_totals(space, body):
        if normal(total.body) is normal(body):
            return space.restated(total, body)
    fixed = mul(*(part for part in f.args if x not in part.free)) if f.op == "mul" else ONE
    if not any(x in call.free for call in calls_in(f)) or (f.op not in ("add", "sum") and fixed is ONE):
        return volumes.exactly(space, guard, f)
    if f.op == "sum":
        (k,) = new_variables([INT], space.context, body)
        each = _by_linearity(space.assuming(between(f.args[0], k, f.args[1])), guard, f.args[2](k))
        return space.restated(space.summed(k, f.args[0], f.args[1], each), body)
    parts = f.args if f.op == "add" else [mul(*(part for part in f.args if x in part.free))]
    return space.restated(space.combination([(fixed, _by_linearity(space, guard, part)) for part in parts]), body)


def worked_out(space: Space, integral: Term) -> Total | None:
    """In closed form, or in terms of integrals that are assumed finite."""

    def compute() -> Total | None:
        if calls_in(space.cut(integral)):
            with suppress(Stuck):
                return _by_linearity(space, *_parts(space, integral))
            return None
        with suppress(Stuck):
            return volumes.exactly(space, *_parts(space, integral))
        with suppress(Stuck):
            return _by_calculus(space, integral)
        return None

    return space.context.kept((worked_out, integral, space.point, space.context.budget.effort), compute)


def _with_roots(context: Context, number: Term, facts: list[Fact], value: Term) -> list[Fact]:
    """An Lp norm is the root of the value of its integral."""
    if (p := _order(number)) is ONE:
        return facts
    root = rewritten(
        context,
        lambda z: eq(number, z ** (1 / p)),
        bare(number),
        value,
        valid(eq(number, number.args[0])),
        facts[0].proof,
    )
    return [*facts, root]


def value(context: Context, number: Term, space: Space | None = None) -> list[Fact]:
    space = space or Space.of(context, bare(number))
    if (total := worked_out(space, bare(number))) is None or total.value is bare(number):
        return []
    return _with_roots(context, number, [space.stated(total, bare(number))], total.value)


def nonnegative(context: Context, number: Term, with_power: bool = False) -> Iterator[Fact]:
    """For an integrand that evidently is. The law by which a power undoes a norm's root is dear, so it is optional."""
    integral, finite = bare(number), finiteness(number)
    space = Space.of(context.assuming(finite), integral)
    if signs(body := space.cut(integral)) <= NONNEGATIVE:
        fact = space.ordered(space.zero(), space.own(integral), Fact(le(0, body), nonnegativity(body)))
        yield Fact(implies(finite, fact.formula), fact.proof)
        if (p := _order(number)) is not ONE and available("root_undone"):
            law = cited(space.context, "root_undone", fact.proof, derive(context, le(1, p)).proof, x=integral, p=p)
            root = _with_norms(space.context, law, p)
            yield from (Fact(implies(finite, part), root.proof) for part in conjuncts(root.formula)[: 1 + with_power])


# Majorants


def _at_point(space: Space, small: Term, large: Term, guard: Term) -> Fact:
    def prove(context: Context, claim: Term) -> Fact:
        return pointwise.prove(context, claim, [space.point])

    return space.by_cases(le(small, large), guard, prove)


def _below(space: Space, number: Term, large: Total, bound: Fact) -> list[Fact]:
    """That the integral is finite and at most the total, whose body bounds its own."""
    integral, context = bare(number), space.context
    body, finite = space.cut(integral), finiteness(number)
    if finite in context.assumed:
        small = space.own(integral)
    elif signs(body) <= NONNEGATIVE:
        small = space.own(integral, space.dominated(body, large, measurable(space, body), bound))
    else:
        small = space.own(integral, integrable(space, integral, large))
    return [space.ordered(small, large, bound), Fact(finite, context.follows(finite, small.proof, space.link(finite)))]


def _under(space: Space, number: Term, parts: Sequence[tuple[Term, Total]]) -> list[Fact]:
    large = space.combination(parts)
    facts = _below(
        space, number, large, _at_point(space, space.cut(bare(number)), large.body, _parts(space, number)[0])
    )
    if (p := _order(number)) is not ONE:
        law = _law("power_monotone", x=bare(number), z=large.value, y=1 / p)
        facts.append(_with_norms(space.context, law, p))
    return facts


def _law(name: str, **values: Term) -> Fact:
    """An instance whose assumptions are left to the arithmetic."""
    require_fact(name)
    formula = implies(and_(*assumptions(name, **values)), and_(*conclusions(name, **values)))
    return Fact(formula, law(name, *(values[key] for key in library.statement(name).givens)))


def _related(space: Space, body: Term) -> list[Total]:
    """The known integrals that share an unknown function or set with the body, directly or through each other."""
    totals, names = list(volumes.known_totals(space, body)), set(unknowns(body)) - {space.point}
    said = [unknowns(h) for h in space.context.hypotheses if speaks_of_points(h) and not outermost(h)]
    for group in [*said, *(unknowns(total.body) - {space.point} for total in totals)] * 2:
        names |= group if group & names else set()
    return [total for total in totals if total.body is not body and unknowns(total.body) & names]


def integrable(space: Space, integral: Term, likely: Total | None = None) -> Proof:
    """By its value, or under a majorant of its absolute value."""
    body, f = space.cut(integral), _parts(space, integral)[1]
    if total := worked_out(space, integral):
        return total.proof
    with suppress(Stuck):
        if likely:
            within = _at_point(space, absolute(body), likely.body, guard_of(body))
            return space.dominated(body, likely, measurable(space, body), within)
    size = as_norm(
        make(
            "integral",
            integral.args[0],
            lam([space.point], f if signs(f) <= NONNEGATIVE else absolute(f)),
            *space.shape,
        ),
        ONE,
    )
    if f.op == "pow" and _base(f, f.args[1]):
        size = as_norm(integral, f.args[1])
    for facts in bounds(space.context, None, size, space):
        proofs = [fact.proof for fact in facts]
        if bare(size) is integral:
            return space.context.follows(space.notion("integrable", body), *proofs, space.link(finiteness(integral)))
        large = space.own(bare(size), *proofs)
        return space.dominated(
            body,
            large,
            measurable(space, body),
            derive(space.context, le(absolute(body), large.body), hides=magnitude_or_call),
        )
    raise Stuck("a function is not known to be integrable")


def _total(space: Space, integral: Term) -> Total:
    if integral.args[2:] != space.shape:
        raise Stuck("the integrals are over different spaces")
    return space.own(
        integral, *([] if finiteness(integral) in space.context.assumed else [integrable(space, integral)])
    )


def _in_known_terms(context: Context, wanted: Term) -> Term:
    """A name that bounds a known magnitude stands for it."""
    bounded = (h.args for h in context.hypotheses if h.op in ("le", "lt") and h.args[1].op == "var")
    return replaced(wanted, {name: number for number, name in bounded if kind(number) in INTEGRALS})


def _linear(term: Term, atoms: Sequence[Term]) -> tuple[list[Term], Term] | None:
    """The coefficient of each magnitude, and the rest."""
    hide = Hiding(magnitude, [term, *atoms])
    rest, names, found = polynomial(hide(term)), [hide(atom) for atom in atoms], list[Term]()
    for name in names:
        factor, rest = linear_in(rest, name) or (Polynomial(), rest)
        found.append(factor.term())
    if any(not part.free.isdisjoint(names) for part in (*found, rest.term())):
        return None
    return list(map(hide.shown, found)), hide.shown(rest.term())


def _volume(space: Space, guard: Term) -> Total:
    integral = make("integral", lam([space.point], guard), lam([space.point], ONE), *space.shape)
    return worked_out(space, integral) or _total(space, integral)


def as_written(space: Space, wanted: Term, guard: Term) -> list[tuple[Term, Total]]:
    """The majorant that a bound spells out, by the linearity of the integral."""
    norms = magnitudes(wanted, kinds=("lp_norm",))
    wanted = replaced(wanted, {norm ** _order(norm): bare(norm) for norm in norms})
    numbers = magnitudes(wanted, kinds=INTEGRALS)
    if any(_order(number) is not ONE for number in numbers) or not (line := _linear(wanted, numbers)):
        raise Stuck("the bound is not linear in integrals")
    parts = [(c, _total(space, bare(number))) for c, number in zip(line[0], numbers, strict=True)]
    if line[1] is not ZERO:
        volume = _volume(space, guard)
        parts.append((cancelled(line[1] / volume.value), volume))
    return parts


def _of_set(space: Space, number: Term) -> list[Fact]:
    guard, f = _parts(space, number)
    if f is not ite(guard_of(f), 1, 0):
        raise Stuck
    large, bound = volumes.from_above(space, whole := and_(guard, guard_of(f)))
    same = space.same(ite(whole, 1, 0), space.cut(bare(number)))
    bound = (
        rewritten(
            space.context,
            lambda z: le(z, large.body),
            ite(whole, 1, 0),
            space.cut(bare(number)),
            same.proof,
            bound.proof,
        )
        if same.formula.args
        else bound
    )
    return _below(space, number, large, bound)


def tangents(context: Context, stated: Sequence[Fact]) -> Iterator[Fact]:
    """A volume that is a power of the dimension is at least its tangent at side 1."""
    for volume in (said.args[1] for fact in stated for said in conjuncts(fact.formula) if said.op == "eq"):
        if volume.op == "pow" and volume.args[1].op == "var" and volume.args[1].sort == INT:
            yield _law("power_tangent", x=volume.args[0], a=ONE, p=volume.args[1])


def of_complement(context: Context, number: Term) -> list[Fact]:
    """A lower bound on a measure."""
    space = Space.of(inner := context.assuming(finite := finiteness(number)), bare(number))
    guard, f = _parts(space, number)
    with suppress(Stuck):
        if f is ONE:
            small, bound = volumes.from_below(space, guard)
            fact = space.ordered(small, space.own(bare(number)), bound)
            return [Fact(implies(finite, fact.formula), inner.follows(fact.formula, fact.proof))]
    return []


def _markov(space: Space, number: Term) -> Iterator[list[Fact]]:
    """Where a function exceeds t, its p-th power exceeds t^p."""
    guard, f = _parts(space, number)
    for part in (
        p for p in conjuncts(and_(guard, guard_of(f))) if p.op in ("le", "lt") and space.point not in p.args[0].free
    ):
        for total in _related(space, space.cut(bare(number))):
            integrand = total.value.args[1](space.point)
            p = integrand.args[1] if integrand.op == "pow" else ONE
            if (u := _base(integrand, p)) and calls_in(u) and set(calls_in(u)) == set(calls_in(part)):
                yield [
                    *_under(space, number, [(1 / part.args[0] ** p, total)]),
                    *_raised(space.context, total.value, p),
                ]


def _raised(context: Context, integral: Term, p: Term) -> Iterator[Fact]:
    """An assumed bound on a norm, as one on its integral."""
    for h in (h for h in context.hypotheses if h.op in ("le", "lt") and h.args[0] is as_norm(integral, p)):
        yield _law("power_monotone", x=h.args[0], z=h.args[1], y=p)


def _constants(space: Space, guard: Term, u: Term) -> Iterator[tuple[Term, Term]]:
    """Numbers that the hypotheses suggest as bounds on u, each with the condition on the point that it needs."""
    x, inside = space.point, space.context.assuming(guard)
    found: dict[Term, list[tuple[Term, Term]]] = {}
    for fact in pointwise.instances(inside, le(u, 0), [x], anywhere=True):
        *excuses, said = disjuncts(fact.formula)
        end = ZERO if said.op == "eq" else said.args[1] if said.op in ("le", "lt") else x
        if x not in end.free and calls_in(said):
            condition = and_(*(not_(excuse) for excuse in excuses if x in excuse.free))
            found.setdefault(condition, []).append((said.args[0], end))
    for condition, ends in found.items():
        exact = [end for side, end in ends if normal(side) is normal(u)]
        yield condition, exact[0] if exact else add(*(end for _, end in ends))


def _on_two_sets(space: Space, number: Term, good: Term, eps: Term, M: Term, rooted: bool = True) -> list[Fact]:
    """The function is at most eps on the good part of the set, and at most M on the rest."""
    (guard, f), context = _parts(space, number), space.context
    p = _order(number) if kind(number) == "lp_norm" or f.op != "pow" else f.args[1]
    if not (u := _base(f, p)):
        raise Stuck
    sizes = [
        fact for s in magnitudes(eps, M, *context.hypotheses, kinds=SUPREMA) for fact in suprema.nonnegative(context, s)
    ]
    numbers = derive(context, and_(le(0, eps), le(0, M), le(1, p)), sizes)
    small = [
        pointwise.prove(context.assuming(guard, c), le(u, b), [space.point]).proof
        for c, b in {good: eps, TRUE: M}.items()
    ]
    (whole, v), (bad, w) = (volumes.from_above(space, part) for part in (guard, and_(guard, not_(good))))
    values = {"D": guard, "P": good, "u": u, "eps": eps, "M": M, "p": p, "v": whole.body, "w": bad.body}
    bound = cited(context, "power_on_two_sets", *small, numbers.proof, nonnegativity(u), v.proof, w.proof, **values)
    facts = _below(space, number, space.combination([(eps**p, whole), (M**p, bad)]), bound)
    if _order(number) is ONE or not rooted:
        return [*facts, numbers]
    values = {"x": bare(number), "eps": eps, "M": M, "v": whole.value, "w": bad.value, "p": p}
    known = (number, *magnitudes(whole.value, bad.value, kinds=INTEGRALS))
    positive = [facts[1], *(fact for part in known for fact in nonnegative(context, part))]
    positive = [derive(context, and_(le(0, bare(number)), le(0, whole.value), le(0, bad.value)), positive), numbers]
    root = cited(context, "root_of_two_parts", *(fact.proof for fact in (*facts, *positive)), **values)
    return [facts[1], numbers, Fact(replaced(root.formula, {number.args[0]: number}), root.proof)]


def _minkowski(space: Space, number: Term, parts: Sequence[tuple[Term, Term, Total]]) -> list[Fact]:
    """From a bound on the function by a combination of others, each with the total of its power."""
    (guard, f), p, context = _parts(space, number), _order(number), space.context
    if not (u := _base(f, p)) or not parts:
        raise Stuck
    weights = derive(context, and_(le(1, p), *(le(0, c) for c, *_ in parts)))
    (a, large, total), facts = parts[0], list[Fact]()
    sign = Fact(le(0, large), nonnegativity(large))
    bound = pointwise.prove(
        context.assuming(guard), le(u, add(*(c * v for c, v, _ in parts))), [space.point], share=0.25
    )
    for b, v, other in parts[1:] or [(ZERO, large, total)]:
        both = Fact(
            and_(sign.formula, le(0, v)), context.follows(and_(sign.formula, le(0, v)), sign.proof, nonnegativity(v))
        )
        body, values = ite(guard, (a * large + b * v) ** p, 0), {"D": guard, "f": large, "g": v, "a": a, "b": b, "p": p}
        flat, roots = space.notion("integral", body), [space.notion("integral", t.body) for t in (total, other)]
        said = le(flat ** (1 / p), a * roots[0] ** (1 / p) + b * roots[1] ** (1 / p))
        premises = weights.proof, space.everywhere(both), total.proof, other.proof
        fact = space.law("lebesgue_minkowski", and_(space.notion("integrable", body), said), *premises, **values)
        for root, known in zip(roots, (total, other), strict=True):
            fact = rewritten(context, abstracted(fact.formula, root), root, known.value, fact.proof, known.proof)
        facts.append(_with_norms(context, fact, p))
        sign = derive(context, le(0, a * large + b * v), [both, weights], magnitude_or_call)
        a, large, total = ONE, a * large + b * v, Total(body, flat, fact.proof)
    same = valid(iff(bound.formula, le(u, large)))
    bound = cited(
        context, "power_on_a_set", bound.proof, same, nonnegativity(u), weights.proof, D=guard, u=u, w=large, p=p
    )
    roots_in_order = _law("power_monotone", x=bare(number), z=total.value, y=1 / p)
    return [
        *facts,
        *_below(space, number, total, bound),
        _with_norms(context, roots_in_order, p),
        derive(context, le(0, 1 / p)),
    ]


def _by_norms(space: Space, number: Term, wanted: Term | None) -> Iterator[Sequence[tuple[Term, Term, Total]]]:
    """The combinations that the bound spells out, and then the plain sum of the functions whose norms are known."""
    guard, p = _parts(space, number)[0], _order(number)
    same = (total for total in _related(space, space.cut(bare(number))) if guard_of(total.body) is guard)
    known = [(u, total) for total in same if (u := _base(total.value.args[1](space.point), p))]
    norms = [as_norm(total.value, p) for _, total in known]
    for form in dict.fromkeys([wanted, _in_known_terms(space.context, wanted)] if wanted and known else []):
        if (line := _linear(form, norms)) and set(line[0]) != {ZERO} and not magnitudes(line[1], kinds=INTEGRALS):
            parts = [(c, u, total) for c, (u, total) in zip(line[0], known, strict=True) if c is not ZERO]
            if line[1] is not ZERO:
                volume = _volume(space, guard)
                parts.append((cancelled(line[1] / volume.value ** (1 / p)), ONE, volume))
            yield parts
    parts = [(ONE, u, total) for u, total in known]
    if known and (u := _base(_parts(space, number)[1], p)) and (M := dict(_constants(space, guard, u)).get(TRUE)):
        yield [*parts, (M, ONE, _volume(space, guard))]
    yield parts


def _nested(space: Space, number: Term) -> Iterator[list[Fact]]:
    """From a norm of the same function with a higher exponent."""
    (guard, f), p, context = _parts(space, number), _order(number), space.context
    for total in _related(space, body := space.cut(bare(number))) if (u := _base(f, p)) else ():
        higher = total.value.args[1](space.point)
        if u and guard_of(total.body) is guard and higher.op == "pow" and higher.args[0] is u:
            q, volume = higher.args[1], _volume(space, guard)
            own, large, whole = (space.notion("integral", b) for b in (body, total.body, volume.body))
            said = and_(
                space.notion("integrable", body), le(own ** (1 / p), whole ** (1 / p - 1 / q) * large ** (1 / q))
            )
            premises = derive(context, between(1, p, q)).proof, space.everywhere(Fact(le(0, u), nonnegativity(u)))
            fact = space.law("lebesgue_nested", said, *premises, volume.proof, total.proof, D=guard, f=u, p=p, q=q)
            mine = space.own(bare(number), fact.proof)
            for flat, known in ((own, mine), (large, total), (whole, volume)):
                fact = rewritten(context, abstracted(fact.formula, flat), flat, known.value, fact.proof, known.proof)
            finite = Fact(
                finiteness(number), context.follows(finiteness(number), fact.proof, space.link(finiteness(number)))
            )
            formula = replaced(
                fact.formula,
                {number.args[0]: number, total.value ** (1 / q): as_norm(total.value, q)}
                if kind(number) == "lp_norm"
                else {total.value ** (1 / q): as_norm(total.value, q)},
            )
            yield [finite, Fact(formula, fact.proof)]


def _guesses(space: Space, number: Term, wanted: Term | None) -> Iterator[Callable[[], Iterable[list[Fact]]]]:
    (guard, f), p, context = _parts(space, number), _order(number), space.context
    related = _related(space, space.cut(bare(number)))
    yield lambda: filter(None, [value(context, number, space)])
    yield partial(_nested, space, number)
    yield partial(_markov, space, number)
    yield lambda: [_of_set(space, number)]
    if p is not ONE:
        for parts in _by_norms(space, number, wanted):
            yield lambda parts=parts: [_minkowski(space, number, parts)]  # type: ignore[misc]
    constants = (
        dict(_constants(space, guard, u))
        if (u := _base(f, p) or _base(f, f.args[1] if f.op == "pow" else ONE)) and calls_in(u)
        else {}
    )
    if M := constants.pop(TRUE, None):
        for good, eps in [*constants.items(), (TRUE, M)]:
            yield lambda good=good, eps=eps: [_on_two_sets(space, number, good, eps, M, bool(wanted))]  # type: ignore[misc]
    for form in dict.fromkeys([wanted, _in_known_terms(context, wanted)] if wanted and p is ONE else []):
        yield lambda form=form: [_under(space, number, as_written(space, form, guard))]  # type: ignore[misc]
    if related:
        yield lambda: [_under(space, number, [(ONE, total) for total in related])]
    if wanted and p is not ONE and not magnitudes(wanted, kinds=INTEGRALS):
        yield lambda: [
            _on_two_sets(space, number, TRUE, M := cancelled(wanted / _volume(space, guard).value ** (1 / p)), M)
        ]


def bounds(context: Context, wanted: Term | None, number: Term, space: Space | None = None) -> Iterator[list[Fact]]:
    """For each majorant that could be proved: that the number is finite, and what bounds it."""
    with suppress(Stuck):
        for guess in _guesses(space or Space.of(context, bare(number), *filter(None, [wanted])), number, wanted):
            with suppress(Stuck):
                yield from guess()


def by_sign(context: Context, comparison: Term) -> list[Fact]:
    """A combination of integrals is not negative if that of the integrands is nowhere so."""
    number = magnitudes(comparison, kinds=INTEGRALS)[0]
    space = Space.of(context, bare(number), comparison)
    with suppress(Stuck):
        guard = _parts(space, number)[0]
        large = space.combination(as_written(space, comparison.args[1] - comparison.args[0], guard))
        return [space.ordered(space.zero(), large, _at_point(space, ZERO, large.body, guard))]
    return []
