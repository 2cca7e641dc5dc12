"""What holds almost surely: the supports of the draws in a term, and all that follows from them at each seed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, specialised
from lemmacheck.checkers.engine.shapes import FOLDS, Range, replaced
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.probability.seeds import LAWS, path, seed_of
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.checkers.rules.signs import evident
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import Term, between, forall, implies, lam, substitute, subterms, var
from lemmacheck.claims.lowering.random_variables import SEEDS, seed

#: The fact on the values of each named law, and the names that its leading arguments have there.
_SUPPORTS: Final = {
    "random_sign": ("support_of_signs", ""),
    "coin": ("support_of_coin", "p"),
    "category": ("support_of_category", "np"),
    "direction": ("support_of_sphere", "d"),
}


def _draws(space: Space, term: Term, ranges: tuple[Range, ...]) -> Iterator[tuple[Term, tuple[Range, ...]]]:
    """Each with the ranges of the binders around it."""
    if space.u not in term.free:
        return
    if (point := seed_of(term)) and space.u in point.free:
        yield term, ranges
        yield from (found for x in term.args if x is not point for found in _draws(space, x, ranges))
        yield from [(point, ranges)] if term.op == "apply" and term.args[0] not in _law_names(space) else []
        return
    is_quantifier = term.op in ("forall", "exists")
    ends = term.args[:2] if term.op in FOLDS else integer_range(term) if is_quantifier else None
    for part in term.args[:1] if term.op == "named" else [term] if term.op == "lam" else term.args:
        if part.op != "lam":
            yield from _draws(space, part, ranges)
        else:
            index = space.variable(term, *(r.variable for r in ranges), sort=part.data)
            if ends and space.u not in ends[0].free | ends[1].free:
                yield from _draws(space, part(index), (*ranges, Range(index, *ends)))
            else:
                yield from (found for found in _draws(space, part(index), ranges) if index not in _keys(found[0]))


def _law_names(space: Space) -> frozenset[Term]:
    return frozenset[Term]().union(*(scheme.conclusion.free for scheme in space.schemes("random_variable")))


def _keys(draw: Term) -> frozenset[Term]:
    """The variables that say which draw it is, as against which of its entries."""
    point = seed_of(draw) or draw
    before = () if draw is point else draw.args[: draw.args.index(point)]
    return point.free.union(*(part.free for part in before))


def _of_law(space: Space, draw: Term) -> Iterator[Known]:
    """For a draw at the seed itself."""
    if draw is space.u:
        yield Known(SEEDS(draw), space.cite("surely_if_always", P=SEEDS))
    elif draw.op in _SUPPORTS and not any(space.u in part.free for part in draw.args[: LAWS[draw.op]]):
        name, parameters = _SUPPORTS[draw.op]
        values = dict(zip(parameters, draw.args, strict=False))
        with suppress(Stuck):
            yield Known(conclusions(name, **values)[0].args[0](space.u), space.cite(name, **values))
    for scheme in space.schemes("almost_surely") if draw is not space.u else ():
        alike = (part for part in subterms(scheme.conclusion.args[0](space.u)) if _is_of_one_law(part, draw))
        for call in islice(alike, 1):
            indices = {x: y for x, y in zip(call.args, draw.args, strict=False) if x in scheme.unknowns}
            is_fixed = all(space.u not in y.free and y.sort == x.sort for x, y in indices.items())
            if is_fixed and (known := space.granted(scheme, indices)):
                yield Known(known.term.args[0](space.u), known.proof)


def _is_of_one_law(first: Term, second: Term) -> bool:
    return first is second or (first.op == second.op == "apply" and first.args[0] is second.args[0])


def _of_draw(space: Space, draw: Term, ranges: Sequence[Range]) -> Iterator[Known]:
    """For a draw at any seed that is split off, and at every index of the binders that tell which it is."""
    point, u = seed_of(draw) or draw, space.u
    if any(u in k.free for k in path(point)):
        return
    needed: list[Range] = []
    for around in reversed(ranges):
        if around.variable in _keys(draw) or any(around.variable in r.low.free | r.high.free for r in needed):
            needed.insert(0, around)

    def within(outer: Space, left: Sequence[Range]) -> Iterator[Known]:
        if left:
            index, low, high = left[0]
            for formula, proof in within(outer.assuming(inside := between(low, index, high)), left[1:]):
                if left is needed and formula in fixed:
                    continue
                each = outer.throughout(index, low, high, outer.surely(formula), proof)
                spread = outer.cite("surely_throughout", each, P=lam([index, u], formula), low=low, high=high)
                yield Known(forall([index], implies(inside, formula)), spread)
            return
        for formula, proof in _of_law(outer, replaced(draw, {point: u})):
            for k in reversed(path(point)):
                proof = outer.cite("surely_at_a_draw", proof, P=outer.function(formula), i=k)
                formula = substitute(formula, {u: seed(u, k)})
            yield Known(formula, proof)

    fixed, indices = set[Term](), {around.variable for around in ranges}
    with suppress(Stuck):
        for known in within(space, ()) if indices.isdisjoint(point.free) else ():
            if indices.isdisjoint(known.term.free):
                fixed.add(known.term)
                yield known
        yield from within(space, needed) if needed else ()


def usual(space: Space, *terms: Term) -> list[Known]:
    """Formulas in the seed that hold almost surely, on the draws in the terms."""

    def of_draw(draw: Term, ranges: tuple[Range, ...]) -> list[Known]:
        key = usual, draw, ranges, space.goal.budget.effort
        return space.context.kept(key, lambda: list(_of_draw(space, draw, ranges)))

    found = dict.fromkeys(draw for term in terms for draw in _draws(space, term, ()))
    return list({known.term: known for draw in found for known in of_draw(*draw)}.values())


def typical(space: Space, *terms: Term) -> Space:
    """Where the seed is a usual one."""
    return space.assuming(*(known.term for known in usual(space, *terms)))


def spread(space: Space, formula: Term, premises: Sequence[Known], *proofs: Proof) -> Theorem:
    """That the formula holds almost surely, from proofs that it does wherever the premises do."""
    chain = [formula]
    for premise in reversed(premises):
        chain.insert(0, implies(premise.term, chain[0]))
    always = space.context.for_all(space.u, implies(SEEDS(space.u), chain[0]), *proofs)
    theorem = space.cite("surely_if_always", always, P=chain[0])
    for premise, rest in zip(premises, chain[1:], strict=True):
        theorem = space.cite("surely_implied", premise.proof, theorem, P=premise.term, Q=rest)
    return theorem


def surely(space: Space, formula: Term, *more: Known, share: float = 0.5) -> Theorem:
    def prove() -> Known:
        if known := next(space.assumed(space.surely(formula), "almost_surely"), None):
            return known
        if proof := evident(space.goal.alone(formula)):
            return Known(formula, spread(space, formula, (), proof))
        premises = [*usual(space, formula), *more]
        pointwise = space.assuming(*(premise.term for premise in premises)).need(formula, share)
        return Known(formula, spread(space, formula, premises, pointwise))

    return space.kept(space.surely(formula), prove).proof


def whatever(space: Space, formula: Term, parts: Iterable[Term]) -> Theorem | None:
    """That it holds almost surely, since it does whatever the values of these parts. That is proved once."""
    moving = (part for part in dict.fromkeys(parts) if space.u in part.free and part.sort in (INT, REAL, BOOL))
    names = {part: var(f"%argument{k}", BOOL if part.sort == BOOL else REAL) for k, part in enumerate(moving)}
    if space.u in (general := replaced(formula, names)).free or not (proof := space.attempt(general, 0.4)):
        return None
    return spread(space, formula, (), specialised(proof, list(names.values()), list(names)))
