"""Volumes: exactly, by cutting a set into products of intervals; and from above, by the union bound."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later, required, specialised
from lemmacheck.checkers.engine.shapes import closed_parts, gap, leaves, linear_in, replaced, size, slope_and_rest
from lemmacheck.checkers.kernel import rules, structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.numeric.shapes import by_cases
from lemmacheck.checkers.rules.guards.deciding import decided
from lemmacheck.checkers.spaces.abstraction import attempt, cancelled, derive
from lemmacheck.checkers.spaces.lebesgue import Space, Total, cited, given_that, guard_of, rewritten
from lemmacheck.checkers.spaces.magnitudes import calls_in, measured_by, sides
from lemmacheck.checkers.spaces.measurability import assumed
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, new_variables, valid
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    maximum,
    minimum,
    ne,
    not_,
    num,
    or_,
    substitute,
    subterms,
)
from lemmacheck.claims.theories.operations import written_out

_MAX_PIECES: Final = 40


class _Ends(NamedTuple):
    lows: list[Term]
    highs: list[Term]


def _spelled(formula: Term, x: Term) -> Term:
    """With bounds on sizes and maxima of the point as bounds on each case, and `!=` as two cases."""
    if x not in formula.free:
        return formula
    if formula.op in ("and", "or"):
        return make(formula.op, *(_spelled(part, x) for part in formula.args))
    if formula.op in ("forall", "exists"):
        index, body = opened(formula.args[0])
        return make(formula.op, lam([index], _spelled(body, x)))
    if formula.op == "not" and formula.args[0].op == "eq":
        return not_(_spelled(formula.args[0], x))
    if formula.op == "eq":
        return and_(le(*formula.args), le(*formula.args[::-1]))
    if formula.op in ("le", "lt") and not calls_in(formula):
        if x not in formula.args[1].free and (cases := by_cases(formula)) is not formula:
            return _spelled(cases, x)
        if x not in formula.args[0].free and (cases := by_cases(not_(formula))) is not not_(formula):
            return not_(_spelled(cases, x))
    return formula


def _tidy(guard: Term) -> Term:
    """Each condition with the others taken to hold."""
    parts = list(conjuncts(guard))
    for k, part in enumerate(parts):
        if part.op == "or":
            parts[k] = given_that(part, [other for other in parts if other.op != "or" and other.args])[0]
    return guard if (simpler := and_(*parts)) is guard else _tidy(simpler)


def _ends(context: Context, guard: Term, t: Term) -> _Ends:
    ends = _Ends([], [])
    for part in conjuncts(guard):
        slope, rest = required(
            slope_and_rest(gap(part), t) if part.op in ("le", "lt") else None, "a set is no interval"
        )
        is_low = slope.data > 0 if slope.op == "num" else context.sign(slope).value > 0
        (ends.lows if is_low else ends.highs).append(normal(-rest / slope))
    return ends


def _holds(context: Context, claim: Term) -> bool:
    return bool(context.kept((_holds, claim), lambda: Goal(context, claim).is_likely() and context.attempt(claim)))


def _extreme(context: Context, ends: Sequence[Term], sign: int) -> Term:
    """Without the ends that others are known to pass."""
    kept: list[Term] = []
    for end in dict.fromkeys(ends):
        if not any(_holds(context, le(sign * end, sign * other)) for other in kept):
            kept = [*(other for other in kept if not _holds(context, le(sign * other, sign * end))), end]
    if not kept:
        raise Stuck("a set is not bounded")
    return (maximum if sign > 0 else minimum)(*kept)


def _interval(space: Space, guard: Term) -> Total:
    context, t = space.context, space.point
    lows, highs = _ends(context, guard, t)
    a, b = _extreme(context, lows, 1), _extreme(context, highs, -1)
    b = b if _holds(context, le(a, b)) else maximum(a, b)
    values = {"D": lam([t], guard), "a": a, "b": b}
    holds = and_(implies(and_(lt(a, t), lt(t, b)), guard), implies(guard, between(a, t, b)))
    ordered, each = (decided(context, claim) or derive(context, claim).proof for claim in (le(a, b), holds))
    fact, integral = (
        cited(context, "length_of_interval", ordered, for_all(context, [t], holds, each).proof, **values),
        make("integral", values["D"], lam([t], ONE)),
    )
    total = space.revalued(space.own(integral, fact.proof), b - a, fact.proof)
    return space.revalued(total, length := normal(b - a), valid(eq(b - a, length)))


def _length(context: Context, side: Term) -> tuple[Term, Proof]:
    """Of a set on the line, and the proof that its integral has this value."""

    def compute() -> tuple[Term, Proof]:
        line = Space.of(context, integral := make("integral", side, function([REAL], lambda _: ONE)))
        total = exactly(line, side(line.point), ONE)
        return total.value, line.stated(total, integral).proof

    return context.kept((_length, side), compute)


class _Product(NamedTuple):
    """What a set asks of every entry, in the index i and the value t; what of single entries; and all else."""

    i: Term
    t: Term
    common: Term
    special: dict[Term, Term]
    others: list[Term]


def _as_product(space: Space, guard: Term, kinds: Sequence[str]) -> _Product:
    (i, t), x = new_variables([INT, REAL], space.context, guard, space.point), space.point
    common, special, others = list[Term](), dict[Term, Term](), list[Term]()
    for part in conjuncts(guard):
        cases = disjuncts(part.args[0](i)) if part.op == "forall" and part.args[0].data == INT else ()
        outside = disjuncts(not_(between(1, i, space.size)))
        body = or_(*(case for case in cases if case not in outside)) if set(outside) <= set(cases) else part
        for piece in conjuncts(body):
            places = {read.args[1] for read in subterms(piece) if read.op == "apply" and read.args[0] is x}
            place = places.pop() if len(places) == 1 else None
            at_t = replaced(piece, {x(place): t}) if place and not place.loose else piece
            is_plain = x not in at_t.free and all(leaf.op in kinds for leaf in leaves(at_t)) and not calls_in(at_t)
            if not place or not is_plain or (place is not i and i in piece.free):
                others.append(part)
            elif place is i:
                common.append(at_t)
            else:
                special[place] = and_(special.get(place, TRUE), at_t)
    return _Product(i, t, and_(*common), special, others)


def _product(space: Space, box: _Product) -> Total:
    """Of the set whose special entries meet their own conditions, and whose others meet the common one."""
    (i, t, common, special, _), context, size = box, space.context, space.size
    inside, is_full = (
        between(1, i, size),
        size.op == "num" and {num(k + 1) for k in range(int(size.data))} <= special.keys(),
    )
    rest = and_(*(ne(i, j) for j in special))
    side, cases = common, list[tuple[Term, Term, Proof]]()
    length, proof = (
        (ZERO, None)
        if is_full
        else _length(context.assuming(inside) if i in common.free else context, lam([t], common))
    )
    usual = length
    for j, own in reversed(special.items()):
        value, known = _length(context, lam([t], own))
        side, length = ite(eq(i, j), own, side), ite(eq(i, j), value, length)
        cases.append((j, value, known))
    values = {"d": size, "A": lam([i, t], side), "m": lam([i], length)}
    each = disjuncts(assumptions("measure_of_product", **values)[-1].args[0](i))[-1]
    reasons = (
        [proof, *given_that(each, conjuncts(rest))[1]]
        if proof
        else [derive(context.assuming(inside), not_(rest)).proof]
    )
    for position, (j, _, known) in enumerate(reversed(cases)):
        earlier = [ne(j, other) for other in list(special)[:position]]
        reasons += [known, later(rules.congruence, lam([i], each), i, j), derive(context, and_(*earlier)).proof]
        reasons += given_that(substitute(each, {i: j}), [part for part in earlier if part is not TRUE])[1]
    every = for_all(context, [i], implies(inside, each), *reasons)
    total = _from_equation(space, cited(context, "measure_of_product", every.proof, space.sizes(), **values))
    if size.op == "num":
        guard = guard_of(total.body)
        same = rewritten(
            context,
            lambda g: eq(total.body, ite(g, 1, 0)),
            guard,
            written_out(guard),
            later(structures.writing_out, guard),
        )
        total = space.restated(total, ite(written_out(guard), 1, 0), same)
        return space.revalued(total, value := normal(total.value), valid(eq(total.value, value)))
    if i in usual.free or len(cases) > 1:
        return total
    if not cases:
        name, values = "constant_terms", {"c": usual, "low": ONE, "high": size}
    else:
        name, values = "product_but_one", {"n": size, "j": cases[0][0], "u": cases[0][1], "w": usual}
    fact = cited(context, name, derive(context, and_(*assumptions(name, **values))).proof, **values)
    value = cases[0][1] * usual ** (size - 1) if cases else usual**size
    return space.revalued(total, value, context.follows(eq(total.value, value), fact.proof))


def _from_equation(space: Space, fact: Fact) -> Total:
    integral, value = conjuncts(fact.formula)[-1].args
    return space.revalued(space.own(integral, fact.proof), value, fact.proof)


def _disjoint(space: Space, rest: Term, union: Term) -> Total:
    """Of an indexed union whose parts do not meet."""
    context, (low, high) = space.context, integer_range(union) or (ONE, ZERO)
    (j, k), holds = new_variables([INT, INT], context, rest, union, space.point), union.args[0]
    inside, apart = between(low, k, high), implies(and_(rest, holds(j), holds(k)), le(k, j))
    premises = [
        for_all(context, xs, claim, derive(context, claim).proof).proof
        for xs, claim in (([j, k], apart), ([k], implies(holds(k), inside)))
    ]
    part = and_(rest, *(condition for condition in conjuncts(holds(k)) if space.point in condition.free))
    within = space.assuming(inside)
    total = space.summed(
        k, low, high, each := within.restated(exactly(within, part, ONE), ite(and_(rest, holds(k)), 1, 0))
    )
    same = cited(context, "indicator_of_disjoint_union", *premises, G=rest, P=holds, low=low, high=high)
    total = space.restated(total, ite(and_(rest, union), 1, 0), same)
    if k in each.value.free or not (ordered := context.attempt(le(low - 1, high))):
        return total
    equal = cited(context, "constant_terms", ordered, c=each.value, low=low, high=high)
    total = space.revalued(total, value := each.value * (high - low + 1), equal.proof)
    proof = context.attempt(eq(value, simpler := normal(cancelled(value))))
    return space.revalued(total, simpler, proof) if proof else total


def _box(space: Space, guard: Term, loosely: bool = False) -> Total:
    """Loosely, it may hold more than the set."""
    x, context = space.point, space.context
    if not loosely and (union := next((p for p in conjuncts(guard) if p.op == "exists" and integer_range(p)), None)):
        return _disjoint(space, and_(*(part for part in conjuncts(guard) if part is not union)), union)
    if not space.shape:
        return _interval(space, and_(*(p for p in conjuncts(guard) if not loosely or _is_linear(p, x))))
    if len(space.shape) == 1:
        box = _as_product(space, guard, ("le", "lt") if loosely else ("le", "lt", "exists"))
        if box.others and not loosely:
            raise Stuck("a set is no product")
        both = {j: and_(substitute(box.common, {box.i: j}), own) for j, own in box.special.items()}
        tight = {j: own if loosely and sides(own, box.t) else both[j] for j, own in box.special.items()}
        return _product(space, box._replace(special=tight))
    if len(space.shape) > 2 or not (ends := sides(guard, x)):
        raise Stuck("a set is no product")
    value, proof = _length(context, side := function([REAL], lambda t: _side(guard, x, t, ends)))
    values = {"m": space.shape[0], "n": space.shape[1], "A": side, "v": value}
    return _from_equation(space, cited(context, "measure_of_matrix_power", proof, space.sizes(), **values))


def _side(guard: Term, x: Term, t: Term, ends: tuple[Term, Term]) -> Term:
    """The interval between the ends, open where the guard's is."""
    strict = [part for part in subterms(guard) if part.op == "lt" and x in part.free]
    above, below = (lt if any(part.args[k] is ends[k] for part in strict) else le for k in (0, 1))
    return and_(above(ends[0], t), below(t, ends[1]))


def _is_linear(comparison: Term, t: Term) -> bool:
    return comparison.op in ("le", "lt") and bool(slope_and_rest(gap(comparison), t))


def _is_empty(guard: Term) -> bool:
    """By its numerical bounds on single entries."""
    lows, highs = dict[Term, list[tuple[Fraction, bool]]](), dict[Term, list[tuple[Fraction, bool]]]()
    for part in (part for part in conjuncts(guard) if part.op in ("le", "lt") and len(gap(part).atoms) == 1):
        if (line := linear_in(gap(part), atom := next(iter(gap(part).atoms)))) and line[0].is_constant:
            end = -line[1].constant / line[0].constant, part.op == "lt"
            (lows if line[0].constant > 0 else highs).setdefault(atom, []).append(end)
    pairs = (pair for atom in lows for pair in product(lows[atom], highs.get(atom, ())))
    return guard is FALSE or any(a > b or (a == b and (s or t)) for (a, s), (b, t) in pairs)


def _pieces(guard: Term, value: Term, x: Term) -> Iterator[tuple[Term, Term]]:
    """Disjoint sets without `or`, on each of which the function is constant."""
    if _is_empty(guard := _tidy(guard)) or value is ZERO:
        return
    if x in value.free:
        tests = (part.args[0] for part in closed_parts(value) if part.op == "ite" and x in part.args[0].free)
        if not (test := next(tests, None)):
            raise Stuck("a function is not piecewise constant")
        for case in (test, not_(test)):
            yield from _pieces(and_(guard, _spelled(case, x)), given_that(value, [case])[0], x)
    elif either := next((part for part in conjuncts(guard) if part.op == "or" and x in part.free), None):
        rest, (first, *others) = and_(*(part for part in conjuncts(guard) if part is not either)), either.args
        yield from _pieces(and_(rest, first), value, x)
        yield from _pieces(and_(rest, not_(first), or_(*others)), value, x)
    else:
        fixed = and_(*(part for part in conjuncts(guard) if x not in part.free))
        yield and_(*(part for part in conjuncts(guard) if x in part.free)), ite(fixed, value, 0)


def exactly(space: Space, guard: Term, value: Term) -> Total:
    """The integral of a step function. Raises Stuck."""
    x = space.point
    if any(x in call.free for part in (guard, value) for call in calls_in(part)):
        raise Stuck("a set is not written out")
    if len(pieces := list(islice(_pieces(_spelled(guard, x), value, x), _MAX_PIECES))) == _MAX_PIECES:
        raise Stuck("a set has too many pieces")
    return space.restated(space.combination([(c, _box(space, piece)) for piece, c in pieces]), ite(guard, value, 0))


def known_totals(space: Space, term: Term) -> Iterator[Total]:
    """The integrals that are assumed finite, in this space."""
    for notion, condition, reasons in assumed(space, ("integrable",), term):
        if proof := attempt(space.context, condition, share=0.2):
            yield space.own(measured_by(notion), proof, *reasons)


def _enclosing(space: Space, guard: Term, total: Total) -> Fact:
    """That the set lies in that of a total of an indicator."""
    inclusion = derive(space.context, implies(guard, guard_of(total.body)))
    values = {"P": guard_of(total.body), "Q": FALSE, "R": guard, "v": total.body, "w": ZERO}
    return cited(space.context, "indicator_of_union", inclusion.proof, **values)


def from_above(space: Space, guard: Term) -> tuple[Total, Fact]:
    """An integrable function, and that it is at least the indicator of the set."""
    context, x, claim = space.context, space.point, partial(le, ite(guard, 1, 0))
    parts = conjuncts(simple := _tidy(guard))
    if simple is FALSE:
        return space.zero(), derive(context, claim(ZERO))
    sets = [total for total in known_totals(space, guard) if total.body is ite(guard_of(total.body), 1, 0)]
    for total in sorted(sets, key=lambda total: -size(total.body)):
        if set(conjuncts(normal(_tidy(guard_of(total.body))))) <= set(conjuncts(normal(simple))):
            return total, _enclosing(space, guard, total)
    parts = conjuncts(_spelled(simple, x))
    union = next((p for p in parts if x in p.free and (p.op == "or" or (p.op == "exists" and integer_range(p)))), None)
    if union is None:
        total = _box(space, and_(*parts), loosely=True)
        return total, _enclosing(space, guard, total)
    rest = and_(*(part for part in parts if part is not union))
    if ends := union.op == "exists" and integer_range(union):
        (k,) = new_variables([INT], context, guard, x)
        inside, holds = between(ends[0], k, ends[1]), union.args[0](k)
        each, bound = from_above(space.assuming(inside), and_(rest, holds))
        total = space.summed(k, *ends, each)
        every = for_all(context, [k], implies(inside, bound.formula), bound.proof)
        in_range = for_all(context, [k], implies(holds, inside), derive(context, implies(holds, inside)).proof)
        values = {"G": rest, "P": union.args[0], "w": lam([k], each.body), "low": ends[0], "high": ends[1]}
        cases, bounds = [and_(rest, union), FALSE], [total.body, ZERO]
        proofs = [cited(context, "indicator_of_indexed_union", every.proof, in_range.proof, **values).proof]
    else:
        cases = [and_(rest, union.args[0]), and_(rest, or_(*union.args[1:]))]
        halves = [from_above(space, case) for case in cases]
        total = space.combination([(ONE, half) for half, _ in halves])
        bounds, proofs = [half.body for half, _ in halves], [fact.proof for _, fact in halves]
    values = {"P": cases[0], "Q": cases[1], "R": guard, "v": bounds[0], "w": bounds[1]}
    covered = derive(context, implies(guard, or_(*cases)))
    return total, cited(context, "indicator_of_union", *proofs, covered.proof, **values)


def from_below(space: Space, guard: Term) -> tuple[Total, Fact]:
    """The set's box, less a bound on what the set lacks of it."""
    x = space.point
    box = and_(*(p for p in conjuncts(guard) if not calls_in(p) and (sides(p, x) or _is_entry_bound(p, x))))
    whole = exactly(space, box, ONE)
    lacking, bound = from_above(space, and_(box, not_(guard)))
    total = space.combination([(ONE, whole), (-ONE, lacking)])
    w, (p, q) = fresh(), (fresh(BOOL), fresh(BOOL))
    law = implies(le(ite(and_(p, not_(q)), 1, 0), w), le(ite(p, 1, 0) - w, ite(q, 1, 0)))
    general = derive(space.context.search.context(), law).proof
    claim = le(total.body, ite(guard, 1, 0))
    return total, Fact(
        claim, space.context.follows(claim, bound.proof, specialised(general, [w, p, q], [lacking.body, box, guard]))
    )


def _is_entry_bound(formula: Term, x: Term) -> bool:
    return formula.op in ("le", "lt") and any(side is x or side.args[:1] == (x,) for side in formula.args)
