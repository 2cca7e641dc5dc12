"""Formulas of arrays are continuous, so a bounded set that weak inequalities between them cut out is compact."""

from collections.abc import Iterator, Sequence
from typing import Final

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import meaning
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, instance, later, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.kernel import analysis, rules
from lemmacheck.checkers.rules.elimination import eliminated
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, new_variables, obtaining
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
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    conjuncts,
    disjuncts,
    implies,
    lam,
    le,
    lt,
    make,
    not_,
    or_,
    sqrt,
    substitute,
    subterms,
)
from lemmacheck.claims.lowering.values import Array, each, fold_array, shape_of

_SETS: Final = Rules.GENERAL | Rules.FUNCTIONS
_BY_ENTRIES: Final = "small_by_entries"


def _radius(context: Context, space: Coordinates, f: Term, centre: Sequence[Term], tolerance: Term) -> Fact:
    """That within some distance of the centre, the formula is within the tolerance of its value there."""
    if centre[0].sort == REAL:
        theorem = analysis.continuous_at(lam(space.variables, TRUE), f, centre)
    else:
        theorem = analysis.continuous_at_array(f, centre[0], shape_of(space.point))
    if theorem.formula is TRUE:
        raise Stuck("the formula is not seen to be continuous")
    *denials, universal = disjuncts(theorem.formula)
    smooth, positive = (searched(context, side) for side in (not_(or_(*denials)), lt(0, tolerance)))
    radius = disjuncts(universal.args[0](tolerance))[-1]
    return Fact(radius, context.follows(radius, theorem, smooth, positive, later(rules.instance, universal, tolerance)))


def _asks_for_a_radius(goal: Goal) -> bool:
    """For a formula with an array for its argument or its value."""
    binders, last = found = spine(goal.claim)
    if found.pattern != "E" + "A" * (len(binders) - 1) or len(binders) < 2 or last.op not in ("lt", "le"):
        return False
    is_near = any(bounds_a_norm(c) and c.args[1] is binders[0].variable for c in binders[-1].conditions[-1:])
    return is_near and (binders[1].variable.sort != REAL or last.args[0].op == "pow")


@rule(5.2, on=["exists"], when=lambda goal: goal.claim.args[0].data == REAL and _asks_for_a_radius(goal), sets=_SETS)
def continuous_formula(goal: Goal) -> Iterator[Step]:
    """The distance from its value at the centre is itself a continuous formula, which is 0 there."""
    binders, last = found = spine(goal.claim)
    space = Coordinates(others := found.variables(1), centre := minuend(binders[-1].conditions[-1].args[0]))
    if (matrix := as_matrix(centre).as_term()).free.isdisjoint(others):
        radius = _radius(goal.context, space, lam(others, last.args[0]), space.of(matrix), last.args[1])
        yield Step(by=[radius.proof, Transfer().proof(goal.context, radius.formula, goal.claim)])


def _in_the_limit(context: Context, space: Coordinates, approached: Term, claim: Term) -> Proof:
    """What holds of all members holds of the generic point, if members come arbitrarily close to that."""
    if claim.op == "and":
        parts = [_in_the_limit(context, space, approached, part) for part in claim.args]
        return context.assuming(approached).follows(claim, *parts)
    if claim.op == "forall":
        (index,) = new_variables([claim.args[0].data], context, claim, approached)
        *denials, last = disjuncts(claim.args[0](index))
        if not or_(*denials).free.isdisjoint(space.variables):
            raise Stuck("the set is not seen to be closed")
        inner = _in_the_limit(context.assuming(*map(not_, denials)), space, approached, last)
        return context.assuming(approached).for_all(index, claim.args[0](index), inner)
    if claim.op not in ("le", "eq"):
        raise Stuck("the set is not seen to be closed")
    xs, gap = space.variables, claim.args[0] - claim.args[1]
    delta, u, v, *ys = new_variables([REAL, REAL, REAL, *(x.sort for x in xs)], context, claim, approached)
    failing = context.assuming(lt(0, absolute(gap)))
    radius = _radius(failing, space, lam(xs, gap), xs, absolute(gap))
    member, near = disjuncts(approached.args[0](delta))[-1], radius.formula.args[0](delta).args[1]
    reasons: list[Proof] = [later(rules.instance, approached, delta)]
    for y in ys:
        reasons.append(later(rules.instance, near, y))
        member, near = member.args[0](y), near.args[0](y)
    holds, alone = substitute(claim, dict(zip(xs, ys, strict=True))), context.search.context()
    if not (there := eliminated(Goal(context.assuming(*conjuncts(member)[:-1]), holds))):
        raise Stuck
    numbers = implies(and_(make(claim.op, v, ZERO), lt(absolute(u - v), absolute(u))), make(claim.op, u, ZERO))
    law = specialised(searched(alone, numbers), [u, v], [gap, lam(xs, gap)(*ys)])
    if len(xs) == 1 and xs[0].sort == REAL and conjuncts(member)[-1].args[0].op == "pow":  # A matrix of one entry.
        root = searched(alone, implies(lt(sqrt(u**2), v), lt(absolute(u), v)))
        reasons.append(specialised(root, [u, v], [xs[0] - ys[0], delta]))
    within = context.assuming(serves := radius.formula.args[0](delta))
    at_member = obtaining(within, ys, member, claim, there, law, *reasons[1:]).proof
    found = obtaining(context.assuming(approached), [delta], serves, claim, at_member, reasons[0])
    zero = specialised(searched(alone, implies(le(absolute(u), 0), make(claim.op, u, ZERO))), [u], [gap])
    return context.assuming(approached).follows(claim, found.proof, radius.proof, zero)


def _reach(space: Coordinates, inside: Term) -> Term:
    """A guess at a bound on the entries: the sizes of all the numbers and arrays that the set is written with."""
    sizes = {ONE: None}
    for part in (part for term in subterms(inside) if term.free & set(space.variables) for part in term.args):
        if part.sort in (REAL, INT) and part.free.isdisjoint(space.variables) and not part.loose:
            sizes[absolute(part)] = None
    for array in sorted(inside.free - set(space.variables), key=hash):
        if array.sort == space.variables[0].sort != REAL:
            sizes[fold_array("sum", each(absolute, Array(shape_of(space.point), array)))] = None
    return add(*sizes)


@rule(5, on=["compact"], sets=_SETS, share=0.8)
def closed_and_bounded(goal: Goal) -> Iterator[Step]:
    """Heine-Borel."""
    bounded, region = conjuncts(meaning(goal.claim))[0], goal.claim.args[1]
    found, context = spine(bounded), goal.context
    if not found.pattern.startswith("EA") or len(conjuncts(meaning(goal.claim))) != 2:
        return
    space = Coordinates(xs := found.variables(1), under_norm(found.last.args[0]))
    closed = meaning(goal.claim).args[1]
    for x in xs:
        closed = closed.args[0](x)
    approached = not_(disjuncts(closed)[0])
    is_closed = for_all(context, xs, closed, _in_the_limit(context, space, approached, region(*xs)))
    (m, n), reach = space.shape, _reach(space, region(*xs))
    values = {"m": m, "n": n, "X": space.matrix(xs), "b": reach}
    member, is_within = context.assuming(region(*xs)), le(found.last.args[0], m * n * reach)
    if xs[0].sort == REAL:
        reasons = [searched(member, is_within)]
    else:
        reasons = [instance(_BY_ENTRIES, **values), *(searched(member, a) for a in assumptions(_BY_ENTRIES, **values))]
    within = for_all(context, xs, implies(region(*xs), is_within), *reasons)
    yield Step(by=[is_closed.proof, context.exhibit(bounded, m * n * reach, within.proof)])
