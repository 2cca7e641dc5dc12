"""Counting pieces by structure: an upper bound for a formula in x, from those of its parts.

Knots add up under sums. They multiply where one function is refined by another: on each piece of the inner function the
count starts afresh, with that function taken as a single piece.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import from_one_bound
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import (
    Proof,
    Stuck,
    assumptions,
    instance,
    later,
    require_fact,
    required,
    specialised,
)
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses
from lemmacheck.checkers.engine.shapes import COMPARISONS, coefficients, measure_of, mentions, replaced, solved
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.hypotheses import plainly
from lemmacheck.checkers.rules.recursions import at_depth, first_depths
from lemmacheck.claims.core.binders import is_recursive_call, opened, unfold_recursion
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Operand,
    Term,
    and_,
    between,
    eq,
    forall,
    fresh,
    implies,
    ite,
    lam,
    le,
    loose_indices,
    lt,
    make,
    maximum,
    minimum,
    mul,
    not_,
    num,
    substitute,
    subterms,
    uncurry,
    var,
)
from lemmacheck.claims.lowering.polynomials import broken_line
from lemmacheck.claims.lowering.values import literal_range, select

TWO: Final = num(2)
_Y, _Z = var("%y"), var("%z")
_IN_ORDER: Final = le(minimum(_Y, _Z), maximum(_Y, _Z))


class Curve(NamedTuple):
    """A function of a number, with so many entries."""

    size: Term
    function: Term

    @staticmethod
    def of(x: Term, term: Term) -> "Curve":
        return Curve(ONE, lam([x, fresh(INT)], term))

    def has(self, low: Term, high: Term, count: Term) -> Term:
        return broken_line(*self, low, high, count)


class Count(NamedTuple):
    """A bound on the pieces, and its proof."""

    number: Term
    proof: Proof


def is_broken_line(scheme: Scheme) -> bool:
    return scheme.conclusion.op == "broken_line"


def routine(context: Context, condition: Term) -> Proof | None:
    """A side condition, from the hypotheses on its own variables first. Those on pieces have no bearing on it."""
    if normal(condition) is TRUE or normal(condition) in context.normal_forms:
        return context.follows(condition)
    goal = Goal(context.keeping(_is_plain) if _is_plain(condition) else context, condition)
    return from_one_bound(context.hypotheses, condition) or plainly(goal, condition) or goal.holds(condition)


def shown(context: Context, condition: Term) -> Proof:
    return required(routine(context, condition))


def on_numbers(context: Context, name: str, /, **values: Operand) -> list[Proof]:
    """Proofs of those of a fact's assumptions that are comparisons."""
    require_fact(name)
    return [shown(context, part) for part in assumptions(name, **values) if part.op in COMPARISONS]


def count_on(context: Context, curve: Curve, low: Term, high: Term) -> Count:
    """On an interval that may be empty. Raises Stuck."""
    if ordered := routine(context, le(low, high)):
        number, proof = Counter(context.assuming(le(low, high)), low, high).of_curve(curve)
        return Count(number, context.follows(curve.has(low, high, number), ordered, proof))
    counter = Counter(context.assuming(le(low, high)), low, high)
    found = counter.of_curve(curve)
    number = maximum(ONE, found.number)
    empty = Counter(context.assuming(lt(high, low)), low, high)
    idle = empty.cite("broken_line_folded", k=curve.size, F=curve.function, n=number)
    return Count(
        number, context.follows(curve.has(low, high, number), counter.raised(curve, found, number).proof, idle)
    )


@cache
def _paths(term: Term, part: Term) -> int:
    if term is part or not part.free <= term.free:
        return int(term is part)
    return sum(_paths(arg, part) for arg in term.args)


def _dominators(term: Term, x: Term) -> list[Term]:
    """The numbers within the term through which alone it depends on x, from the outermost."""
    inner = (part for part in subterms(term) if x in part.free and part.sort in (REAL, INT) and not part.loose)
    return [s for s in inner if s not in (term, x) and _paths(term, s) * _paths(s, x) == _paths(term, x)][::-1]


def _is_arithmetic(formula: Term) -> bool:
    return all(variable.sort in (REAL, INT) for variable in formula.free) and formula.op != "broken_line"


def _last_knots(term: Term, x: Term, side: int) -> list[Term]:
    """Terms of which the largest is the last zero of a ReLU's argument, or the negative of the first."""
    if term.op == "sum" and x in term.free:
        j, entry = opened(term.args[2])
        return [make("largest", *term.args[:2], lam([j], knot)) for knot in _last_knots(entry, x, side)]
    if term.op in ("max", "abs") and (zero := solved(polynomial(term.args[-1]), x, ZERO)) is not None:
        return [normal(side * zero)]
    return [knot for part in term.args for knot in _last_knots(part, x, side)] if term.op in ("add", "mul") else []


def _is_plain(formula: Term) -> bool:
    return not mentions(formula, "broken_line", "theory")


def _callee(curve: Curve) -> Term | None:
    value = curve.function(fresh(), fresh(INT))
    return value.args[0] if value.op == "apply" else None


def _width(call: Term) -> Term:
    """How many entries a recursion on vectors has, as the sums of its next layer show."""
    for part in subterms(unfold_recursion(call)):
        if part.op == "sum" and not part.args[1].loose and call.args[0] in subterms(part):
            return part.args[1]
    raise Stuck


class Counter:
    """Counts on [low, high], in a context that has `low <= high`. Its methods raise Stuck."""

    def __init__(self, context: Context, low: Term, high: Term, looks_at_signs: bool = False) -> None:
        self._looks_at_signs = looks_at_signs
        self.context, self.low, self.high, self.x = context, low, high, fresh()
        self._known = [s for s in of_hypotheses(reversed(context.hypotheses)) if is_broken_line(s)]
        self._counts: dict[Term, Count] = {}

    def cite(self, name: str, /, *premises: Proof, **values: Operand) -> Proof:
        """On this interval. The fact's assumptions on numbers go back to the search."""
        values = {"a": self.low, "b": self.high, **values}
        return self.context.cite(name, *premises, *on_numbers(self.context, name, **values), **values)

    def raised(self, curve: Curve, found: Count, number: Term, *reasons: Proof) -> Count:
        """The reasons say that the number is no smaller."""
        inner = self._assuming(le(found.number, number)) if reasons else self
        values = {"k": curve.size, "F": curve.function, "u": self.low, "v": self.high}
        proof = inner.cite("more_pieces", found.proof, n=found.number, m=number, **values)
        return Count(number, self.context.follows(curve.has(self.low, self.high, number), proof, *reasons))

    def _assuming(self, *formulas: Term) -> "Counter":
        inner = Counter(self.context.assuming(*formulas), self.low, self.high, self._looks_at_signs)
        inner.x = self.x
        return inner

    def _function(self, term: Term) -> Term:
        return lam([self.x], term)

    def _throughout(self, claim: Term, *premises: Proof) -> Proof:
        return self.context.for_all(self.x, implies(between(self.low, self.x, self.high), claim), *premises)

    def _each(self, index: Term, low: Term, high: Term, term: Term) -> tuple[Term, Proof]:
        """The count at each index of a range, as a function of it."""
        number, proof = self._assuming(inside := between(low, index, high)).of_term(term)
        claim = implies(inside, Curve.of(self.x, term).has(self.low, self.high, number))
        return lam([index], number), self.context.for_all(index, claim, proof)

    # What is known

    def _from_hypothesis(self, scheme: Scheme, values: dict[Term, Term]) -> tuple[Curve, Count]:
        """Ends that are quantified become those of this interval, and others must hold it."""
        ends = zip(scheme.conclusion.args[2:4], (self.low, self.high), strict=True)
        values = {**{old: new for old, new in ends if old in scheme.unknowns}, **values}
        if values.keys() != scheme.unknowns:
            raise Stuck
        size, function, low, high, number = substitute(scheme.conclusion, values).args
        curve, met = Curve(size, function), shown(self.context, scheme.condition(values))
        proof = self.context.follows(curve.has(low, high, number), met, *scheme.instance(values))
        if (low, high) != (self.low, self.high):
            proof = self._moved(curve, low, high, Count(number, proof))
        return curve, Count(number, proof)

    def _moved(self, curve: Curve, low: Term, high: Term, found: Count) -> Proof:
        """From an interval that holds this one, or else holds all the knots of a formula."""
        values = {"k": curve.size, "F": curve.function, "u": self.low, "v": self.high, "n": found.number}
        with suppress(Stuck):
            return self.cite("pieces_of_part", found.proof, a=low, b=high, **values)
        term = curve.function(self.x, 1)
        if curve.size is not ONE or not (last := _last_knots(term, self.x, 1)):
            raise Stuck
        u, v = minimum(low, self.low), maximum(high, self.high)
        y, z = -maximum(*_last_knots(term, self.x, -1)), maximum(*last)
        tails = [self._tail(term, u, y), self._tail(term, z, v)]
        ends = {"a": low, "b": high, "u": u, "v": v, "y": y, "z": z}
        wide = self.cite("pieces_extended", found.proof, *tails, f=self._function(term), m=found.number, **ends)
        return self.cite("pieces_of_part", wide, a=u, b=v, **values)

    def _tail(self, term: Term, low: Term, high: Term) -> Proof:
        """That it is one piece on an interval where no unit changes its sign."""
        tail = Counter(self.context.keeping(_is_plain).assuming(le(low, high)), low, high, looks_at_signs=True)
        number, proof = tail.of_term(substitute(term, {self.x: tail.x}))
        if normal(number) is not ONE:
            raise Stuck
        return self.context.follows(
            Curve.of(self.x, term).has(low, high, ONE), proof, shown(self.context, le(low, high))
        )

    def _offers(self, term: Term, x: Term) -> Iterator[tuple[Scheme, dict[Term, Term], Term]]:
        """The hypotheses on a curve of which the term in x is an entry; the values of their unknowns, and the index."""
        for scheme in self._known:
            size, function = scheme.conclusion.args[:2]
            pattern = function(x, index := ONE if size is ONE else fresh(INT))
            indices = literal_range(ONE, size) if size is not ONE and pattern.op == "ite" else None
            for j in indices or [index]:
                for found in matches(function(x, j), term, scheme.unknowns | {index} - {ONE}, {}):
                    if x not in frozenset[Term]().union(*(value.free for value in found.values())):
                        yield scheme, {k: v for k, v in found.items() if k is not index}, found.get(index, j)
                    break

    def known(self, curve: Curve) -> Count:
        for scheme in self._known:
            if all(normal(a) is normal(b) for a, b in zip(scheme.conclusion.args, curve, strict=False)):
                with suppress(Stuck):
                    return self._from_hypothesis(scheme, {})[1]
        raise Stuck

    def _known_term(self, term: Term) -> Count | None:
        for scheme, values, j in self._offers(term, self.x):
            with suppress(Stuck):
                curve, (number, proof) = self._from_hypothesis(scheme, values)
                if curve.size is not ONE:
                    proof = self.cite("pieces_of_entry", proof, k=curve.size, F=curve.function, j=j, n=number)
                return Count(number, proof)
        return None

    def _is_single(self, curve: Curve) -> bool:
        """On this interval, or on a piece around it."""
        singles = (scheme.conclusion.args[1] for scheme in self._known if scheme.conclusion.args[-1] is ONE)
        return normal(curve.function) in map(normal, singles)

    def _shared(self, term: Term) -> tuple[Curve, Count] | None:
        """A vector whose knots several units share: one that is known, or else the first layer under a sum."""
        parts = list(subterms(term))
        for scheme in self._known:
            curve = Curve(*scheme.conclusion.args[:2])
            if curve.size is not ONE and _callee(curve) in parts and not self._is_single(curve):
                with suppress(Stuck):
                    return self._from_hypothesis(scheme, {})
        for total in (part for part in parts if part.op == "sum" and part.loose and part.args[0] is ONE):
            body = total.args[2].args[0]
            units = [factor for factor in (body.args if body.op == "mul" else [body]) if self.x in factor.free]
            if len(units) == 1 and loose_indices(units[0]) == {0} and not total.args[1].loose:
                curve = Curve(total.args[1], self._function(make("lam", units[0], data=INT)))
                if not self._is_single(curve) and normal((found := self.of_curve(curve)).number) is not ONE:
                    return curve, found
        return None

    # Refinement

    def _on_each_piece(self, inner: Curve, outer: Curve, count: Callable[["Counter"], Count]) -> tuple[Count, Term]:
        """What becomes of a single piece of the inner curve, wherever that lies; and the formula that says so."""
        u, v = fresh(), fresh()
        is_piece = and_(le(self.low, u), le(u, v), le(v, self.high), inner.has(u, v, ONE))
        number, proof = count(Counter(self.context.assuming(is_piece), u, v))
        if not number.free.isdisjoint([u, v]):
            raise Stuck
        claim = implies(is_piece, outer.has(u, v, number))
        proof = self.context.for_all(u, forall([v], claim), self.context.for_all(v, claim, proof))
        return Count(number, proof), forall([u, v], claim)

    def _refined(self, inner: Curve, found: Count, outer: Curve, count: Callable[["Counter"], Count]) -> Count:
        each, _ = self._on_each_piece(inner, outer, count)
        curves = {"k": inner.size, "F": inner.function, "l": outer.size, "G": outer.function}
        proof = self.cite("pieces_refined", found.proof, each.proof, n=found.number, m=each.number, **curves)
        return Count(found.number * each.number, proof)

    def _over(self, inner: Curve, found: Count, outer: Curve) -> Count:
        return self._refined(inner, found, outer, lambda piece: piece.of_curve(outer))

    def _composed(self, term: Term, inner: Term) -> Count:
        f, g = lam([y := fresh()], replaced(term, {inner: y})), self._function(inner)

        def count(piece: Counter) -> Count:
            low, high = minimum(g(piece.low), g(piece.high)), maximum(g(piece.low), g(piece.high))
            ordered = specialised(
                shown(self.context.search.context(), _IN_ORDER), [_Y, _Z], [g(piece.low), g(piece.high)]
            )
            number, proof = Counter(piece.context.assuming(le(low, high)), low, high).of_curve(Curve.of(y, f(y)))
            return Count(number, piece.cite("pieces_over_piece", ordered, proof, f=f, g=g, n=number))

        return self._refined(Curve.of(self.x, inner), self.of_term(inner), Curve.of(self.x, term), count)

    # Vectors

    def of_curve(self, curve: Curve) -> Count:
        entry = curve.function(self.x, j := fresh(INT))
        if curve.size is ONE and j not in entry.free:
            return self.of_term(entry)
        with suppress(Stuck):
            return self.known(curve)
        if shared := self._shared(curve.function(self.x)):
            return self._over(*shared, curve)
        if (indices := literal_range(ONE, curve.size)) is not None:
            number, proof = self.of_term(curve.function(self.x, 1))
            proof = self.cite("pieces_of_one_entry", proof, G=curve.function, n=number, k=1)
            for k in indices[1:]:
                last = self.of_term(curve.function(self.x, k))
                values = {"G": curve.function, "k": k - 1, "n": number, "m": last.number}
                number, proof = (
                    number + last.number - 1,
                    self.cite("pieces_of_longer_vector", proof, last.proof, **values),
                )
            return Count(number, proof)
        c, each = self._each(j, ONE, curve.size, entry)
        proof = self.cite("pieces_of_vector", each, G=curve.function, c=c, k=curve.size)
        return self._totalled(curve, ONE, curve.size, c, proof)

    def _totalled(self, curve: Curve, low: Term, high: Term, c: Term, proof: Proof) -> Count:
        """In closed form where the entries count alike, up to some last one that is live."""
        j, each = opened(c)
        found, last = Count(1 + make("sum", low, high, lam([j], each - 1)), proof), high
        if each.op == "ite" and each.args[0].op == "le" and each.args[0].args[0] is j and each.args[2] is ONE:
            last, each = make("floor", each.args[0].args[1]), each.args[1]
        if j not in each.free:
            if (closed := normal(1 + (last - low + 1) * (each - 1))) is normal(found.number):
                return Count(closed, proof)
            with suppress(Stuck):
                name, ends = ("knots_of_equal_units", {}) if last is high else ("knots_of_live_units", {"last": last})
                values = {"c": each, "low": low, "high": high, **ends}
                sides = [shown(self.context, part) for part in assumptions(name, **values)]
                return self.raised(curve, found, closed, instance(name, **values), *sides)
        return found

    # Numbers

    def of_term(self, term: Term) -> Count:
        self.context.budget.check()
        if term not in self._counts:
            self._counts[term] = self._known_term(term) or self._line(term) or self._of_parts(term)
        return self._counts[term]

    def _line(self, term: Term) -> Count | None:
        bends = any(part.op in ("abs", "max", "min", "apply") and self.x in part.free for part in subterms(term))
        if bends or not (found := coefficients(term, self.x)) or len(found) > 2:
            return None
        p, q = (*found, ZERO)[:2]
        return Count(ONE, self.cite("piece_of_line", f=self._function(term), p=p, q=q))

    def _of_parts(self, term: Term) -> Count:
        x, curve = self.x, Curve.of(self.x, term)
        if shared := self._shared(term):
            return self._over(*shared, curve)
        inner = _dominators(term, x)
        for part in inner:
            if any(self._offers(replaced(term, {part: (y := fresh())}), y)):
                with suppress(Stuck):
                    return self._composed(term, part)
        moving = [arg for arg in term.args if x in arg.free]
        is_linear = (term.op in ("add", "mul") and len(moving) == 1) or (
            term.op == "ite" and term.args[0] not in moving
        )
        if inner and not is_linear and not is_recursive_call(term) and normal(self.of_term(inner[0]).number) is not ONE:
            return self._composed(term, inner[0])
        match term.op, term.args:
            case "named", (meaning, *_):
                return self.of_term(meaning)
            case "add", (*others, last):
                first, second = self.of_term(rest := make("add", *others)), self.of_term(last)
                values = {"f": self._function(rest), "g": self._function(last), "n": first.number, "m": second.number}
                return Count(
                    first.number + second.number - 1, self.cite("pieces_of_sum", first.proof, second.proof, **values)
                )
            case "mul", factors if len(moving) == 1:
                number, proof = self.of_term(moving[0])
                values = {"f": self._function(moving[0]), "h": self._function(term), "n": number}
                scale = mul(*(factor for factor in factors if x not in factor.free))
                return Count(number, self.cite("pieces_of_multiple", proof, c=scale, **values))
            case "sum", (low, high, body) if moving == [body]:
                j, entry = opened(body)
                c, each = self._each(j, low, high, entry)
                proof = self.cite("pieces_of_long_sum", each, f=lam([j, x], entry), c=c, low=low, high=high)
                return self._totalled(curve, low, high, c, proof)
            case "abs", (operand,):
                return self._kink(curve, operand, -operand)
            case "max", operands:
                *others, last = sorted(operands, key=lambda operand: polynomial(operand).term().digest)
                return self._kink(curve, maximum(*others), last)
            case "min", operands:
                ordered = sorted(operands, key=lambda operand: polynomial(operand).term().digest)
                return self.of_term(reduce(lambda a, b: -maximum(-a, -b), ordered))
            case "ite", (condition, then, otherwise):
                return (self._switch if x in condition.free else self._cases)(term, condition, then, otherwise)
            case "apply", _ if is_recursive_call(term):
                return self._of_call(term)
        raise Stuck

    def _jointly(self, curve: Curve, operands: list[Term], single: Callable[..., Proof]) -> Count:
        """Two pieces where each operand is one, and twice their common pieces otherwise."""
        counts = [self.of_term(operand) for operand in operands]
        bent = [operand for operand, found in zip(operands, counts, strict=True) if normal(found.number) is not ONE]
        if not bent:
            return Count(TWO, single(*(found.proof for found in counts)))
        j = fresh(INT)
        common = Curve(num(len(bent)), lam([self.x, j], select(j, bent)))
        return self._over(common, self.of_curve(common), curve)

    def _kink(self, curve: Curve, first: Term, second: Term) -> Count:
        inside = self.context.assuming(between(self.low, self.x, self.high))
        for larger in (first, second) if self._looks_at_signs else ():
            if same := routine(inside, eq(term := curve.function(self.x, 1), larger)):
                return self._equal(term, larger, same)
        kink = partial(self.cite, "pieces_of_kink", f=self._function(first), g=self._function(second))
        return self._jointly(curve, [first, second], kink)

    def _switch(self, term: Term, condition: Term, then: Term, otherwise: Term) -> Count:
        if condition.op not in ("le", "lt"):
            raise Stuck
        s = condition.args[0] - condition.args[1]

        def single(*proofs: Proof) -> Proof:
            agrees = and_(implies(le(s, 0), eq(term, then)), implies(le(0, s), eq(term, otherwise)))
            joins = self._throughout(agrees, self.context.assuming(between(self.low, self.x, self.high)).show(agrees))
            h, switch, f, g = map(self._function, (term, s, then, otherwise))
            return self.cite("pieces_of_switch", joins, *proofs, h=h, s=switch, f=f, g=g)

        return self._jointly(Curve.of(self.x, term), [s, then, otherwise], single)

    def _cases(self, term: Term, condition: Term, then: Term, otherwise: Term) -> Count:
        is_plain = _is_arithmetic(condition)
        for case, branch in ((condition, then), (not_(condition), otherwise)):
            if (
                is_plain
                and Goal(self.context.keeping(_is_arithmetic), case).is_likely()
                and (holds := routine(self.context, case))
            ):
                return self._equal(term, branch, holds, later(rules.unfolding, term))
        first, second = self._assuming(condition).of_term(then), self._assuming(not_(condition)).of_term(otherwise)
        values = {"f": self._function(then), "g": self._function(otherwise), "n": first.number, "m": second.number}
        proof = self.cite("pieces_of_cases", first.proof, second.proof, P=condition, **values)
        return Count(ite(condition, first.number, second.number), proof)

    def _equal(self, term: Term, other: Term, *reasons: Proof) -> Count:
        number, proof = self.of_term(other)
        values = {"f": self._function(other), "h": self._function(term), "n": number}
        return Count(number, self.cite("pieces_of_equal", proof, self._throughout(eq(term, other), *reasons), **values))

    # Recursion

    def _of_call(self, call: Term) -> Count:
        """By its equation, where the depth is literal or the layer before is known; and otherwise by induction."""
        known = [scheme.conclusion.args[1](self.x, 1) for scheme in self._known]
        depths = [normal(measure_of(c) + 1) for c in known if c.op == "apply" and c.args[0] is call.args[0]]
        if (depth := normal(measure_of(call))).op == "num" or depth in depths:
            return self._equal(call, unfold_recursion(call), later(rules.unfolding, call))
        if depths or depth.sort != INT:
            raise Stuck
        level, j, size = fresh(INT), fresh(INT), ONE
        general = at_depth(call, level)
        if is_vector := uncurry(call.args[0].sort)[0][-1] == INT:
            general = replacing(general, len(call.args) - 1, j)
            size = _width(general)
        layers, first = lam([level, self.x, j], general), first_depths(call)[0]
        start, inside = self.of_curve(Curve(size, layers(first))), between(first + 1, level, depth)
        before, after = Curve(size, layers(level - 1)), Curve(size, layers(level))
        step, claim = self._assuming(inside)._on_each_piece(before, after, lambda piece: piece.of_curve(after))
        values = {"k": size, "h": layers, "c": lam([level], step.number), "n": start.number, "first": first, "L": depth}
        steps = self.context.for_all(level, implies(inside, claim), step.proof)
        number = start.number * make("prod", first + 1, depth, values["c"])
        proof = self.cite("pieces_by_layers", start.proof, steps, **values)
        if is_vector:
            proof = self.cite("pieces_of_entry", proof, k=size, F=layers(depth), j=call.args[-1], n=number)
        return Count(number, proof)
