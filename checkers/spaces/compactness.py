"""Compactness in any dimension: a continuous map is uniformly so and bounded, and finitely many balls cover the set."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import kind, meaning, unknowns
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, require_fact, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.kernel import library, rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.rules.masks import takes_arrays, unmasked
from lemmacheck.checkers.spaces.quantifiers import Fact, new_variables, valid
from lemmacheck.checkers.spaces.transfer import (
    Coordinates,
    Transfer,
    as_matrix,
    bounds_a_norm,
    minuend,
    searched,
    spine,
    under_norm,
)
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    TRUE,
    Term,
    absolute,
    and_,
    ceil,
    disjuncts,
    implies,
    lam,
    le,
    lt,
    make,
    not_,
    rebuild,
    sqrt,
    substitute,
)

_SETS: Final = Rules.GENERAL | Rules.FUNCTIONS


class Continuous(NamedTuple):
    """A hypothesis that a map is continuous. `change` is the distance of its values at two points."""

    formula: Term
    space: Coordinates
    inside: Term
    others: Sequence[Term]
    change: Term

    @property
    def values(self) -> dict[str, Term]:
        image = as_matrix(minuend(self.change))
        sizes = dict(zip("mnkl", (*self.space.shape, *image.shape), strict=True))
        return {**sizes, "K": self.space.lifted(self.inside), "f": self.space.lifted(image.as_term())}


@cache
def _as_continuous(formula: Term) -> Continuous | None:
    """A map with array values has no label, so it is known by its quantifiers."""
    binders, last = found = spine(formula)
    k = len(binders) // 2 - 1
    if k < 1 or found.pattern != "A" * k + "AE" + "A" * k or last.op != "lt" or last.args[1] is not binders[k].variable:
        return None
    if not (nearness := binders[-1].conditions[-1:]) or not all(map(bounds_a_norm, (last, *nearness))):
        return None
    space = Coordinates(found.variables(0, k), minuend(nearness[0].args[0]))
    return Continuous(formula, space, and_(*binders[k - 1].conditions), found.variables(-k), last.args[0])


def _maps(goal: Goal) -> list[Continuous]:
    """The continuous maps that the claim speaks of."""
    universals = (h for h in goal.hypotheses if h.op == "forall" or kind(h) == "continuous")
    return [f for f in map(_as_continuous, universals) if f and unknowns(f.change) & goal.claim.free]


def _plainly(context: Context) -> Context:
    """Samples and solvers can make nothing of these definitions."""
    return context.keeping(lambda h: kind(h) != "compact" and not _as_continuous(h))


def _is_on_the_line(f: Continuous) -> bool:
    """A function of one variable on an interval has its own theory."""
    return kind(f.formula) == "continuous" and [x.sort for x in f.others] == [REAL] and not unknowns(f.inside)


def _applied(context: Context, name: str, space: Coordinates, continuous: Term = TRUE, /, **values: Term) -> Fact:
    """The conclusion of a fact about matrices."""
    require_fact(name)
    variables = [library.statement(name).givens[key].variables[0] for key in values]
    general = reduce(unmasked, filter(takes_arrays, variables), facts.theorem(name))
    *denials, conclusion = disjuncts((theorem := rules.substitution(general, variables, list(values.values()))).formula)
    plain, lifting = _plainly(context), Transfer(space, is_from_matrices=False)

    def assumption(needed: Term) -> Proof:
        stated = [h for h in context.hypotheses if kind(h) == kind(needed) in ("compact", "exists")]
        for known in [continuous] if _as_continuous(needed) else stated:
            with suppress(Stuck):
                return lifting.proof(plain, known, needed)
        return searched(plain, needed)

    proofs = [assumption(not_(denial)) for denial in denials if normal(not_(denial)) is not TRUE]
    return Fact(conclusion, context.follows(conclusion, theorem, *proofs))


def _with_last(formula: Term, new: Term, variables: Sequence[Term]) -> Term:
    """With another last part, which is written in the variables of the spine."""
    if formula.op in ("forall", "exists"):
        return rebuild(formula, [lam(variables[:1], _with_last(formula.args[0](variables[0]), new, variables[1:]))])
    if formula.op in ("and", "or"):
        return rebuild(formula, [*formula.args[:-1], _with_last(formula.args[-1], new, variables)])
    return new


@rule(5, on=["uniformly_continuous"], when=_maps, sets=_SETS)
def for_each_tolerance(goal: Goal) -> Iterator[Step]:
    if not all(map(_is_on_the_line, _maps(goal))):
        yield Step([goal.showing(meaning(goal.claim))])


def _modulus(context: Context, f: Continuous, tolerance: Term, is_euclidean: bool) -> Fact:
    """That some radius serves for the tolerance: in Euclid's norm, or else in each entry."""
    if not is_euclidean:
        return _applied(context, "uniform_modulus", f.space, f.formula, eps=tolerance, **f.values)
    uniform = _applied(context, "heine_cantor", f.space, f.formula, **f.values)
    radius, positive = disjuncts(uniform.formula.args[0](tolerance))[-1], searched(_plainly(context), lt(0, tolerance))
    at_tolerance = later(rules.instance, uniform.formula, tolerance)
    return Fact(radius, context.follows(radius, uniform.proof, positive, at_tolerance))


def _fine_enough(context: Context, claim: Term, delta: Term, is_radius: bool) -> Proof:
    """The witness is a smaller radius, or a number of cells that are each narrower than that, or any other."""
    if is_radius:
        return context.exhibit(claim, delta / 2, searched(context, claim.args[0](delta / 2)))
    (q,), value = new_variables([claim.args[0].data], context, claim), ceil(1 / delta)
    large = and_(le(1, q), le(1, q * delta))
    if q.sort == INT and (proof := Goal(context.assuming(large), claim.args[0](q), Rules.GENERAL).prove()):
        is_large = searched(context.search.context([lt(0, delta)]), substitute(large, {q: value}))
        return context.exhibit(claim, value, specialised(proof, [q], [value]), is_large)
    return searched(context, claim)


@rule(5, on=["exists"], when=_maps, sets=_SETS, nests="never", share=0.9)
def uniform_continuity(goal: Goal) -> Iterator[Step]:
    """Heine-Cantor: two values are within a tolerance if the two points are close enough."""
    binders, last = found = spine(goal.claim)
    if last.op not in ("lt", "le") or not (tolerance := last.args[1]).free.isdisjoint(own := found.variables(0)):
        return
    distances = [c.args[0] for c in binders[-1].conditions if c.op in ("lt", "le") and c.args[1] is own[0]]
    for f in _maps(goal):
        for values in islice(matches(f.change, last.args[0], frozenset([*f.space.variables, *f.others]), {}), 1):
            modulus = _modulus(goal.context, f, tolerance, any(root_degree(d) == 2 for d in distances))
            (delta,) = new_variables([REAL], goal.context, goal.claim)
            said = rest = modulus.formula.args[0](delta).args[1]
            guards, reasons = list[Term](), list[Proof]()
            for point in (f.space.variables, f.others):
                reasons.append(rules.instance(rest, matrix := f.space.matrix([values[x] for x in point])))
                *denials, rest = disjuncts(rest.args[0](matrix))
                guards += map(not_, denials)
            closeness, plain = _with_last(goal.claim, and_(*guards), own), _plainly(goal.context).assuming(lt(0, delta))
            proof = _fine_enough(plain, closeness, delta, bool(distances) and own[0].sort == REAL)
            law = valid(implies(and_(said, *guards), last), *reasons, _compared(goal.context, rest, last))
            onward = _monotone(goal.under([said]).context, closeness, goal.claim, own, law)
            whole = plain.assuming(said).follows(goal.claim, proof, onward)
            chosen = specialised(whole, [delta], [make("choice", modulus.formula.args[0])])
            yield Step(by=[chosen, later(rules.choice, modulus.formula), modulus.proof])


def _compared(context: Context, known: Term, wanted: Term) -> Proof:
    """That one bound on a distance implies another. A number's distance is the root of its square."""
    x, bound = new_variables([REAL, REAL], context)
    gap = under_norm(wanted.args[0])
    old, new, value = (sqrt(x**2), absolute(x), gap) if isinstance(gap, Term) else (x, x, wanted.args[0])
    law = searched(context.search.context([lt(old, bound)]), rebuild(wanted, [new, bound]))
    return valid(implies(known, wanted), specialised(law, [x, bound], [value, wanted.args[1]]))


def _monotone(context: Context, known: Term, wanted: Term, variables: Sequence[Term], law: Proof) -> Proof:
    """That a formula implies one with another last part, where a law leads from the one to the other."""
    if not variables:
        return context.follows(implies(known, wanted), law)
    if wanted.op in ("and", "or"):
        inner = _monotone(context, known.args[-1], wanted.args[-1], variables, law)
        return context.follows(implies(known, wanted), inner)
    x = variables[0]
    old, new = known.args[0](x), wanted.args[0](x)
    inner = _monotone(context, old, new, variables[1:], law)
    if wanted.op == "forall":
        return context.assuming(known).for_all(x, new, inner, later(rules.instance, known, x))
    return context.assuming(not_(wanted)).for_all(x, not_(old), inner, later(rules.instance, not_(wanted), x))


@rule(5.5, on=["exists", "bounded"], when=_maps, sets=_SETS, nests="never", share=0.5)
def bounded_image(goal: Goal) -> Iterator[Step]:
    binders, last = found = spine(goal.claim)
    for f in _maps(goal):
        is_bound = last.op in ("le", "lt") and binders and last.args[1] is binders[0].variable
        if is_bound and not _is_on_the_line(f) and found.pattern == "E" + "A" * len(f.others):
            bound = _applied(goal.context, "bounded_image", f.space, f.formula, **f.values)
            yield Step(by=[bound.proof, Transfer(f.space).proof(_plainly(goal.context), bound.formula, goal.claim)])


def _asks_for_centres(goal: Goal) -> bool:
    claim = meaning(goal.claim)
    if claim.op != "exists" or claim.args[0].data != INT:
        return False
    found = spine(claim)
    k = len(found.binders) // 2 - 1
    return k > 0 and found.pattern == "E" * (k + 1) + "A" * k + "E" and bounds_a_norm(found.last)


@rule(0.8, on=["exists", "finitely covered"], when=_asks_for_centres, sets=_SETS, nests="never", share=0.7)
def finite_cover(goal: Goal) -> Iterator[Step]:
    """Total boundedness. A smaller radius serves for a norm that is larger than Euclid's."""
    binders, last = found = spine(goal.claim)
    k, (distance, radius) = len(binders) // 2 - 1, last.args
    space = Coordinates(found.variables(k + 1, -1), minuend(distance))
    (m, n), inside = space.shape, space.lifted(and_(*binders[-2].conditions))
    name = "totally_bounded" if binders[0].conditions in ((), (le(0, binders[0].variable),)) else "finite_net"
    is_larger = distance.op in ("sum", "add", "pow") and root_degree(distance) != 2
    if (radius.free | inside.free).isdisjoint(found.variables(0)):
        net = _applied(goal.context, name, space, m=m, n=n, K=inside, radius=radius / (m * n) if is_larger else radius)
        yield Step(by=[net.proof, Transfer(space).proof(_plainly(goal.context), net.formula, goal.claim)])
