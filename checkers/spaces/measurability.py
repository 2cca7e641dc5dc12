"""Measurability by parts: a formula is measurable if the unknown functions and sets in it are."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, product
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import MONOTONE, kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import FOLDS, closed_parts
from lemmacheck.checkers.kernel import analysis, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.congruence import Change
from lemmacheck.checkers.rules.guards import branches
from lemmacheck.checkers.rules.guards.conversions import Conversion, Scope, in_arguments, in_entries
from lemmacheck.checkers.spaces.abstraction import derive, magnitude_or_call
from lemmacheck.checkers.spaces.lebesgue import Space, cited, given_that, guard_of
from lemmacheck.checkers.spaces.magnitudes import call_in, calls_in, outermost, sides
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, valid
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL, FUNCTION, REAL, SEQUENCE, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    between,
    conjuncts,
    eq,
    fresh,
    function,
    ite,
    lam,
    make,
    not_,
    plain,
    rebuild,
    substitute,
    subterms,
)


class Known(NamedTuple):
    """A notion that is assumed where the condition on its indices holds, and the reasons that give it there."""

    notion: Term
    condition: Term
    reasons: Sequence[Proof]


def assumed(space: Space, ops: Sequence[str], term: Term) -> Iterator[Known]:
    """The hypotheses in this space. Those about each function of a family are taken at the indices in the term."""
    for scheme in (s for h in space.context.hypotheses if outermost(h) for s in of_hypothesis(h)):
        notion = scheme.conclusion
        if notion.op not in ops or notion.args[2:] != space.shape or any(map(outermost, scheme.guards)):
            continue
        found: list[Assignment] = [{}]
        if scheme.unknowns:
            patterns = [part for part in _reads(space.cut(notion), space.point) if scheme.unknowns <= part.free]
            pairs = product(patterns[:1], _reads(term, space.point))
            found = [values for pattern, read in pairs for values in matches(pattern, read, scheme.unknowns, {})]
        for values in found:
            yield Known(substitute(notion, values), scheme.condition(values), scheme.instance(values))


def _is_read(term: Term, point: Term) -> bool:
    return bool((call := call_in(term)) and point in call.free and not isinstance(term.sort, Arrow))


def _reads(term: Term, point: Term) -> list[Term]:
    """The values of unknown functions and sets at the point."""
    return [part for part in closed_parts(term) if _is_read(part, point)]


def _by_continuity(space: Space, call: Term, guard: Term) -> Iterator[Known]:
    """An unknown function that is continuous on the box, or on the set of the line, where it is read."""
    x, f = space.point, call.args[0]
    if not any(f in h.free and kind(h) in _REGULAR for h in space.context.hypotheses):
        return
    plain = and_(*(part for part in conjuncts(guard) if not calls_in(part)))
    if not space.shape:
        notion = make("measurable", lam([x], plain), lam([x], call))
        yield from (Known(notion, TRUE, [proof]) for proof in filter(None, [space.context.attempt(notion, 1)]))
    elif len(space.shape) == 1 and f.sort == Arrow(SEQUENCE, REAL):
        side = function([REAL], lambda t: between(ends[0], t, ends[1]) if (ends := sides(plain, x)) else TRUE)
        values = {"d": space.size, "D": side, "f": f}
        premises = [space.context.attempt(part, 1) for part in assumptions("lebesgue_continuous", **values)]
        if all(premises):
            fact = cited(space.context, "lebesgue_continuous", *filter(None, premises), **values)
            yield Known(fact.formula, TRUE, [fact.proof])


_REGULAR: Final = ("continuous", "uniformly_continuous", "lipschitz", "holder", *MONOTONE)


def _composed(space: Space, call: Term, guard: Term) -> tuple[Term, Proof]:
    """A continuous function of a measurable one, which is cut down to the set."""
    f, inner = call.args[0], ite(guard, call.args[1], 0)
    continuous = next(part for part in assumptions("lebesgue_composition", f=f) if kind(part) == "continuous")
    if not any(f in h.free and kind(h) in _REGULAR for h in space.context.hypotheses):
        raise Stuck("a function is not known to be measurable")
    premises = space.context.show(continuous), measurable(space, inner)
    return f(inner), space.law(
        "lebesgue_composition", space.notion("measurable", f(inner)), *premises, f=f, g=inner
    ).proof


def _stand_in(space: Space, term: Term, known: Known) -> Term | None:
    """The term where the hypothesis speaks of it, and elsewhere 0 or false."""
    guard, value = (part(space.point) for part in known.notion.args[:2])
    if term.sort != BOOL:
        return ite(known.condition, ite(guard, term, 0), 0) if normal(value) is normal(term) else None
    whole = and_(guard, guard_of(value))
    is_set = value is ONE or value is ite(guard_of(value), 1, 0)
    return and_(known.condition, whole) if is_set and term in conjuncts(whole) else None


def _of_stand_in(space: Space, stand_in: Term, known: Known) -> Proof:
    body, notion = ite(stand_in, 1, 0) if stand_in.sort == BOOL else stand_in, partial(space.notion, "measurable")
    inside, cut = space.assuming(known.condition), space.cut(known.notion)
    proof = inside.context.follows(space.notion(known.notion.op, cut), *known.reasons, inside.link(known.notion))
    if known.notion.op == "integrable":
        proof = inside.law("lebesgue_measurable", notion(cut), proof, f=cut).proof
    cases = [(inside, known.condition, cut, proof)]
    if known.condition is not TRUE:
        nothing = later(analysis.measurability, notion(ZERO))
        cases.append((space.assuming(not_(known.condition)), not_(known.condition), ZERO, nothing))
    proofs = []
    for case, condition, old, proof in cases:
        simpler, reasons = given_that(
            eq(old, body), [condition, *conjuncts(condition)] if condition is not TRUE else []
        )
        same = valid(simpler) if normal(simpler) is TRUE else derive(case.context, simpler).proof
        proofs.append(
            case.transferred(old, body, proof, Fact(eq(old, body), case.context.follows(eq(old, body), same, *reasons)))
        )
    return space.context.follows(notion(body), *proofs)


def _near_calls(conversion: Conversion) -> Conversion:
    return lambda scope, term: conversion(scope, term) if calls_in(term) else None


def _chosen(scope: Scope, term: Term) -> Change | None:
    return branches.taken(scope, term) if guard_of(term) is not TRUE else None


_UNCUTTING: Final = tuple(map(_near_calls, (_chosen, in_arguments, in_entries)))


def _unguarded(context: Context, equation: Term) -> Fact:
    """Under a fold, a stand-in is the term itself, since its index is in range."""
    if any(call.loose for call in calls_in(equation)) or any(p.op in FOLDS and calls_in(p) for p in subterms(equation)):
        simpler, reasons = Scope(context, _UNCUTTING).rewritten(equation)
        if normal(simpler) is TRUE:
            return Fact(equation, context.follows(equation, valid(simpler), *reasons))
    return derive(context, equation, hides=magnitude_or_call)


def measurable(space: Space, body: Term) -> Proof:
    """Each part that is assumed measurable gives way to a variable, and the kernel judges what is left."""
    x, context = space.point, space.context
    values: dict[Term, Term] = {}
    premises: list[Proof] = []

    def hidden(term: Term, indices: tuple[Term, ...]) -> Term:
        if x not in term.free or not calls_in(term):
            return term
        if term.op == "lam":
            index, inner = opened(term)
            return lam([index], hidden(inner, (*indices, index)))
        sources = chain(
            assumed(space, ("measurable", "integrable"), term),
            _by_continuity(space, term, guard_of(body)) if _is_read(term, x) else (),
        )
        for known in () if isinstance(term.sort, Arrow) else sources:
            if stand_in := _stand_in(space, term, known):
                own = [index for index in indices if index in stand_in.free]
                values[name := fresh(lam([*own, x], stand_in).sort)] = lam([*own, x], stand_in)
                leaf = space.notion("measurable", ite(stand_in, 1, 0) if term.sort == BOOL else stand_in)
                premises.append(for_all(context, own, leaf, _of_stand_in(space, stand_in, known)).proof)
                return name(*own, x)
        if _is_read(term, x) and term.args[0].sort == FUNCTION and not indices:
            stand_in, proof = _composed(space, term, guard_of(body))
            values[name := fresh(Arrow(x.sort, REAL))] = lam([x], stand_in)
            premises.append(proof)
            return name(x)
        if _is_read(term, x):
            raise Stuck("a function or a set is not known to be measurable")
        return rebuild(term, [hidden(part, indices) for part in term.args])

    def prove() -> Proof:
        for known in assumed(space, ("measurable",), body):
            if space.cut(known.notion) is body and known.condition is TRUE:
                return context.follows(space.notion("measurable", body), space.link(known.notion))
        general = hidden(plain(body) if calls_in(body) else body, ())
        theorem = analysis.measurability(space.notion("measurable", general))
        if not values and theorem.formula is not space.notion("measurable", body):
            raise Stuck("the function is not elementary")
        whole = substitute(general, values)
        special = later(rules.substitution, theorem, list(values), list(values.values()))
        proof = context.follows(space.notion("measurable", whole), special, *premises)
        return (
            proof
            if whole is body
            else space.transferred(whole, body, proof, space.by_cases(eq(whole, body), guard_of(body), _unguarded))
        )

    return context.kept((measurable, space.shape, body), prove)
