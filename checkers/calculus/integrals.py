"""Whether a piecewise elementary function is integrable, by its leading terms at its breaks, and to what."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.checkers.asymptotics.germs import Germs, T, with_germs
from lemmacheck.checkers.asymptotics.limits import Way
from lemmacheck.checkers.asymptotics.sequence_witnesses import ways
from lemmacheck.checkers.asymptotics.values import Valued, by_fact
from lemmacheck.checkers.calculus import classical
from lemmacheck.checkers.calculus.continuity import continuous, has_derivative
from lemmacheck.checkers.calculus.pieces import Cut, Piece, Span, cut_up, known_hull, one_formula
from lemmacheck.checkers.calculus.spelling import has_slope
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, law, remarked
from lemmacheck.checkers.kernel.analysis import continuous_where
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.symbolic.antiderivatives import antiderivative, from_table
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    disjuncts,
    eq,
    fresh,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    not_,
    num,
    substitute,
    subterms,
    var,
)


def _on_the_line(claim: Term) -> tuple[Term, Term]:
    region, function, *shape = claim.args
    if shape:
        raise Stuck
    return region, function


def _density(way: Way, term: Term, x: Term) -> Term:
    """The integrand after the change of variable to t."""
    return substitute(term, {x: way.at(T)}) * (ONE if way.point is None else 1 / T**2)


def _as_given(way: Way) -> dict[str, Term]:
    if way.point is None:
        return {"finite": FALSE, "end": ZERO, "side": num(-way.side)}
    return {"finite": TRUE, "end": way.point, "side": num(way.side)}


def _place(way: Way) -> str:
    if way.point is None:
        return "towards inf" if way.side > 0 else "towards -inf"
    return f"just {'above' if way.side > 0 else 'below'} {describe(way.point)}"


def summable_above(context: Context, term: Term) -> tuple[Term, Term, Proof]:
    """Exponents p and q that pass the p-test, and such that the term should be O(1/(t^p log(T)^q))."""
    level, rate = with_germs(context, lambda germs: germs.decay(term * T))
    p, q = {"fast": (num(2), ZERO), "power": (1 + rate / 2, ZERO), "log": (ONE, (1 + rate) / 2)}[level]
    return p, q, context.show(lt(1, q) if level == "log" else lt(1, p), effort=0)


def unsummable_below(germs: Germs, term: Term) -> tuple[Term, Term]:
    """The same for a term that should fail the test."""
    if germs.growth(term * T) >= 0:
        return ONE, ZERO
    if germs.decay(term * T)[0] != "log":
        raise Stuck
    return ONE, ONE


def _shown(term: Term, x: Term) -> str:
    taken = {variable.data for variable in term.free}
    return describe(substitute(term, {x: var(next(name for name in ("x", "t", "u", "x'") if name not in taken))}))


def _span(span: Span) -> str:
    return f"({describe(span.low) if span.low else '-inf'}, {describe(span.high) if span.high else 'inf'})"


def limit_of(context: Context, term: Term) -> Term:
    """A guess at the finite limit."""

    def first_coefficient(germs: Germs) -> Term:
        if germs.growth(term) < 0:
            return ZERO
        if germs.growth(term) > 0 or not (summands := germs.expansion(term).summands):
            raise Stuck
        return summands[0].coefficient

    return with_germs(context, first_coefficient)


def _has_roots(term: Term, x: Term) -> bool:
    return any(root_degree(part) and x in part.free for part in subterms(term))


class _Integration:
    """Works through the pieces of a function cut down to its set. Unless `valued`, it shows integrability alone."""

    def __init__(self, context: Context, claim: Term, valued: bool) -> None:
        self._context, self._valued = context, valued
        self._region, self._function = _on_the_line(claim)
        self._x, inside = opened(self._region)
        self._cut = ite(inside, self._function(self._x), 0)
        self._f = lam([self._x], self._cut)

    def _over(self, span: Span) -> Term:
        return make("integral", lam([self._x], span.holds(self._x)), self._f)

    def _concluded(self, integral: Term, value: Term, *premises: Proof) -> Valued:
        claim = and_(make("integrable", *integral.args), eq(integral, value) if self._valued else TRUE)
        return Valued(value, self._context.follows(claim, *premises))

    def result(self) -> Valued:
        span, ordered = known_hull(self._context, self._region, self._x)
        value, proof = self._visit(cut_up(self._context, self._cut, self._x, span), ordered)
        values = {"D": self._region, "f": self._function, **span.as_given}
        within = [self._context.show(p) for p in assumptions("integral_over_a_set", **values) if p.op == "forall"]
        same = self._context.cite("integral_over_a_set", proof, *within, **values)
        whole = make("integral", self._region, self._function)
        return self._concluded(
            whole, value, proof, same, law("equal_in_turn", whole, self._over(span), ZERO, value, ZERO)
        )

    def _visit(self, tree: Piece | Cut, ordered: Proof) -> Valued:
        """`ordered` proves that the span is not empty."""
        whole = self._over(tree.span)
        if isinstance(tree, Cut):
            left, right = self._visit(tree.left, tree.inside), self._visit(tree.right, tree.inside)
            values = {"f": self._f, "c": tree.point, **tree.span.as_given}
            joined = self._context.cite("integral_in_two_parts", tree.inside, left.proof, right.proof, **values)
            halves = self._over(tree.left.span), self._over(tree.right.span)
            added = [law("equal_in_turn", whole, *halves, left.value, right.value)] if self._valued else []
            return self._concluded(whole, normal(left.value + right.value), left.proof, right.proof, joined, *added)
        if tree.formula is ZERO:
            fact = self._context.cite("integral_of_zero", tree.agrees, D=whole.args[0], f=self._f)
            return self._concluded(whole, ZERO, fact)
        with suppress(Stuck):
            return self._proper(tree, ordered)
        with suppress(Stuck):
            if not from_table(tree.formula, self._x):
                value, fact = classical.integral(self._context, self._f, tree, self._x)
                return self._concluded(whole, value, fact)
        return self._improper(tree, ordered)

    def _primitive(self, piece: Piece) -> tuple[Term, Proof]:
        """An antiderivative on the span, and the proof that it is one."""
        context, x, (span, g, _) = self._context, self._x, piece
        is_positive = span.low is not None and bool(context.attempt(le(0, span.low)))
        with suppress(Stuck):
            return self._checked(piece, antiderivative(context, g, x, is_positive))
        # Roots simplify when it is plain that their arguments are positive, as the distance to an end is.
        for end, side in ((span.high, -1), (span.low, 1)) if _has_roots(g, x) else ():
            with suppress(Stuck):
                if end is not None:
                    from_end = antiderivative(context, substitute(g, {x: end + side * x}), x, positive=True)
                    return self._checked(piece, side * substitute(from_end, {x: side * (x - end)}))
        raise Stuck

    def _checked(self, piece: Piece, guess: Term) -> tuple[Term, Proof]:
        context, x, (span, g, _) = self._context, self._x, piece
        primitive = one_formula(context, guess, x, span)
        derives = implies(span.holds(x), has_slope(lam([x], primitive), x, g))
        proof = context.for_all(x, derives, *has_derivative(context.assuming(span.holds(x)), primitive, x, g))
        return primitive, remarked(proof, lambda _: f"On {_span(span)}, an antiderivative is {_shown(primitive, x)}.")

    def _proper(self, piece: Piece, ordered: Proof) -> Valued:
        """For a formula that is continuous up to both ends."""
        context, x, ((a, b), g, agrees) = self._context, self._x, piece
        if a is None or b is None:
            raise Stuck

        def is_unbroken(term: Term) -> bool:
            return all(context.attempt(substitute(continuous_where(term, [x]), {x: end})) for end in (a, b))

        if not is_unbroken(g):
            raise Stuck
        primitive, premises = ZERO, []
        if self._valued:
            primitive, derives = self._primitive(piece)
            if not is_unbroken(primitive):
                raise Stuck
        values = {"f": self._f, "g": lam([x], g), "G": lam([x], primitive), "a": a, "b": b}
        if self._valued:
            conditions = map(not_, disjuncts(conclusions("integral_of_continuous", **values)[-1]))
            premises = [derives, *(continuous(context, part) for part in conditions if part.data == "continuous")]
        fact = by_fact(context, "integral_of_continuous", agrees, ordered, **values)
        value = normal(substitute(primitive, {x: b}) - substitute(primitive, {x: a}))
        return self._concluded(self._over(piece.span), value, fact, *premises)

    def _improper(self, piece: Piece, ordered: Proof) -> Valued:
        context, x, (span, g, agrees) = self._context, self._x, piece
        (p, q, left), (p2, q2, right) = (summable_above(context, _density(way, g, x)) for way in span.ways)
        values = {"f": self._f, "g": lam([x], g), **span.as_given}
        converges = by_fact(
            context, "p_test_converges", agrees, left, right, p=p, q=q, **{"p'": p2, "q'": q2}, **values
        )
        converges = remarked(converges, lambda _: f"{_shown(g, x)} is integrable on {_span(span)}, by the p-test.")
        if not self._valued:
            return Valued(ZERO, converges)
        primitive, derives = self._primitive(piece)
        start, finish = (limit_of(context, substitute(primitive, {x: way.at(T)})) for way in span.ways)
        values |= {"G": lam([x], primitive), "A": start, "B": finish}
        fact = by_fact(context, "fundamental_theorem", agrees, derives, ordered, converges, **values)
        return self._concluded(self._over(span), normal(finish - start), fact, converges)


def integrable(context: Context, claim: Term) -> Proof:
    return _Integration(context, claim, valued=False).result().proof


def integral(context: Context, term: Term) -> Valued:
    """The proof gives integrability too."""
    return _Integration(context, term, valued=True).result()


def _ends(region: Term, body: Term, x: Term) -> Iterator[Way]:
    return iter(ways(x, and_(region(x), body)))


def not_integrable(context: Context, claim: Term) -> Proof:
    (region, function), x = _on_the_line(claim), fresh()
    for way in _ends(region, lt(0, function(x)), x):

        def test(germs: Germs, way: Way = way) -> Proof:
            inside, (p, q) = germs.late(region(way.at(T))), unsummable_below(germs, _density(way, function(x), x))
            proof = by_fact(context, "p_test_diverges", inside.proof, D=region, f=function, p=p, q=q, **_as_given(way))
            return remarked(
                proof, lambda _: f"{_shown(function(x), x)} is not integrable {_place(way)}, by the p-test."
            )

        with suppress(Stuck):
            return with_germs(context, test)
    raise Stuck


def not_almost_all(context: Context, claim: Term) -> Proof:
    (region, predicate), x = _on_the_line(claim), fresh()
    for way in (*_ends(region, predicate(x), x), Way(ZERO, 1), Way(ONE, 1)):
        with suppress(Stuck):
            fails = and_(region(way.at(T)), not_(predicate(way.at(T))))
            late = with_germs(context, lambda germs: germs.late(fails))  # noqa: B023
            proof = context.cite("an_interval_is_not_null", late.proof, D=region, P=predicate, **_as_given(way))
            return remarked(proof, lambda _: f"`{_shown(predicate(x), x)}` fails on a whole interval {_place(way)}.")  # noqa: B023
    raise Stuck
