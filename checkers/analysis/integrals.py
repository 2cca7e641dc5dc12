"""Whether a piecewise elementary function is integrable, by its leading terms at its breaks, and what its integral is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.checkers.analysis.citing import by_fact
from lemmacheck.checkers.analysis.continuity import has_derivative
from lemmacheck.checkers.analysis.escapes import ways
from lemmacheck.checkers.analysis.germs import Germs, with_germs
from lemmacheck.checkers.analysis.limits import Way
from lemmacheck.checkers.analysis.pieces import Cut, Piece, Span, cut_up, known_hull, one_formula
from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck, assumptions, law, remarked
from lemmacheck.checkers.analysis.suggestions import antiderivative
from lemmacheck.checkers.explaining import describe
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.binders import opened
from lemmacheck.claims.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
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
    var,
)


class Valued(NamedTuple):
    value: Term
    proof: Proof


def _on_the_line(claim: Term) -> tuple[Term, Term]:
    region, function, *shape = claim.args
    if shape:
        raise Stuck
    return region, function


def _density(way: Way, term: Term, x: Term, t: Term) -> Term:
    """The integrand after the change of variable to t."""
    return substitute(term, {x: way.at(t)}) * (ONE if way.point is None else 1 / t**2)


def _as_given(way: Way) -> dict[str, Term]:
    if way.point is None:
        return {"finite": FALSE, "end": ZERO, "side": num(-way.side)}
    return {"finite": TRUE, "end": way.point, "side": num(way.side)}


def _place(way: Way) -> str:
    if way.point is None:
        return "towards inf" if way.side > 0 else "towards -inf"
    return f"just {'above' if way.side > 0 else 'below'} {describe(way.point)}"


def summable_above(setting: Setting, term: Term, t: Term) -> tuple[Term, Term, Proof]:
    """Exponents p and q that pass the p-test, and such that the term should be O(1/(t^p log(t)^q))."""
    level, rate = with_germs(setting, t, lambda germs: germs.decay(term * t))
    p, q = {"fast": (num(2), ZERO), "power": (1 + rate / 2, ZERO), "log": (ONE, (1 + rate) / 2)}[level]
    return p, q, setting.show(lt(1, q) if level == "log" else lt(1, p), effort=0)


def unsummable_below(germs: Germs, term: Term) -> tuple[Term, Term]:
    """The same for a term that should fail the test."""
    return ONE, ZERO if germs.growth(term * germs.t) >= 0 else ONE


def _over_the_set(
    setting: Setting, claim: Term, over_pieces: Callable[[Term, Term, Piece | Cut, Proof], Valued]
) -> tuple[Valued, Proof]:
    """The result for the function cut down to its set, and the fact that this changes nothing."""
    region, function = _on_the_line(claim)
    x, inside = opened(region)
    cut, (span, ordered) = ite(inside, function(x), 0), known_hull(setting, region, x)
    result = over_pieces(cut, x, cut_up(setting, cut, x, span), ordered)
    values = {"D": region, "f": function, **span.as_given}
    within = [setting.show(part) for part in assumptions("integral_over_a_set", **values) if part.op == "forall"]
    return result, setting.cite("integral_over_a_set", result.proof, *within, **values)


def _piece_is_integrable(setting: Setting, f: Term, x: Term, piece: Piece) -> Proof:
    t = fresh()
    (p, q, left), (p2, q2, right) = (
        summable_above(setting, _density(w, piece.formula, x, t), t) for w in piece.span.ways
    )
    values = {"f": lam([x], f), "g": lam([x], piece.formula), "p": p, "q": q, "p'": p2, "q'": q2, **piece.span.as_given}
    proof = by_fact(setting, "p_test_converges", piece.agrees, left, right, **values)
    if piece.formula.op == "num":
        return proof
    return remarked(
        proof, lambda: f"{_shown(piece.formula, x)} is integrable on {_span(piece.span)}, by the p-test at both ends."
    )


def _shown(term: Term, x: Term) -> str:
    taken = {variable.data for variable in term.free}
    return describe(substitute(term, {x: var(next(name for name in "xtuvwyz" if name not in taken))}))


def _span(span: Span) -> str:
    return f"({describe(span.low) if span.low else '-inf'}, {describe(span.high) if span.high else 'inf'})"


def _joined(setting: Setting, f: Term, x: Term, cut: Cut, *parts: Proof) -> Proof:
    return setting.cite("integral_in_two_parts", cut.inside, *parts, f=lam([x], f), c=cut.point, **cut.span.as_given)


def integrable(setting: Setting, claim: Term) -> Proof:
    def visit(f: Term, x: Term, tree: Piece | Cut, ordered: Proof) -> Valued:
        if isinstance(tree, Piece):
            return Valued(TRUE, _piece_is_integrable(setting, f, x, tree))
        return Valued(TRUE, _joined(setting, f, x, tree, *(visit(f, x, half, ordered).proof for half in tree[-2:])))

    return _over_the_set(setting, claim, visit)[1]


def integral(setting: Setting, term: Term) -> Valued:
    """The proof gives integrability too."""

    def over(span: Span, f: Term, x: Term) -> Term:
        return make("integral", lam([x], span.holds(x)), lam([x], f))

    def visit(f: Term, x: Term, tree: Piece | Cut, ordered: Proof) -> Valued:
        whole = over(tree.span, f, x)
        exists = make("integrable", *whole.args)
        if isinstance(tree, Piece):
            is_integrable = _piece_is_integrable(setting, f, x, tree)
            value, proof = _fundamental(setting, f, x, tree, ordered, is_integrable)
            return Valued(value, setting.follows(and_(exists, eq(whole, value)), is_integrable, proof))
        left, right = (visit(f, x, half, tree.inside) for half in (tree.left, tree.right))
        halves = (over(half.span, f, x) for half in (tree.left, tree.right))
        premises = (
            _joined(setting, f, x, tree, left.proof, right.proof),
            law(_added, whole, *halves, left.value, right.value),
        )
        value = normal(left.value + right.value)
        return Valued(value, setting.follows(and_(exists, eq(whole, value)), left.proof, right.proof, *premises))

    (value, proof), same = _over_the_set(setting, term, visit)
    x, inside = opened(term.args[0])
    cut_down = over(known_hull(setting, term.args[0], x)[0], ite(inside, term.args[1](x), 0), x)
    claim = and_(make("integrable", *term.args), eq(term, value))
    return Valued(value, setting.follows(claim, proof, same, law(_added, term, cut_down, ZERO, value, ZERO)))


def _added(whole: Term, first: Term, second: Term, a: Term, b: Term) -> Term:
    return implies(and_(eq(whole, first + second), eq(first, a), eq(second, b)), eq(whole, a + b))


def limit_of(setting: Setting, term: Term, t: Term) -> Term:
    """A guess at the finite limit."""

    def first_coefficient(germs: Germs) -> Term:
        if germs.growth(term) < 0:
            return ZERO
        if germs.growth(term) > 0 or not (summands := germs.expansion(term).summands):
            raise Stuck
        return summands[0].coefficient

    return with_germs(setting, t, first_coefficient)


def _fundamental(setting: Setting, f: Term, x: Term, piece: Piece, *premises: Proof) -> Valued:
    span, t = piece.span, fresh()
    is_positive = span.low is not None and bool(setting.attempt(le(0, span.low)))
    primitive = one_formula(setting, antiderivative(setting, piece.formula, x, is_positive), x, span)
    slopes = has_derivative(setting.assuming(span.holds(x)), primitive, x, piece.formula)
    start, finish = (limit_of(setting, substitute(primitive, {x: way.at(t)}), t) for way in span.ways)
    functions = {name: lam([x], term) for name, term in (("f", f), ("g", piece.formula), ("G", primitive))}
    values = {**functions, "A": start, "B": finish, **span.as_given}
    derives = [part for part in assumptions("fundamental_theorem", **values) if part.op == "forall"][-1]
    everywhere = setting.for_all(x, derives.args[0](x), *slopes)
    proof = by_fact(setting, "fundamental_theorem", piece.agrees, everywhere, *premises, **values)
    if primitive is not ZERO:
        proof = remarked(proof, lambda: f"On {_span(span)}, an antiderivative is {_shown(primitive, x)}.")
    return Valued(normal(finish - start), proof)


def _ends(region: Term, body: Term, x: Term) -> Iterator[Way]:
    return iter(ways(x, and_(region(x), body)))


def not_integrable(setting: Setting, claim: Term) -> Proof:
    (region, function), x, t = _on_the_line(claim), fresh(), fresh()
    for way in _ends(region, lt(0, function(x)), x):

        def test(germs: Germs, way: Way = way) -> Proof:
            inside, (p, q) = germs.late(region(way.at(t))), unsummable_below(germs, _density(way, function(x), x, t))
            proof = by_fact(setting, "p_test_diverges", inside.proof, D=region, f=function, p=p, q=q, **_as_given(way))
            return remarked(proof, lambda: f"{_shown(function(x), x)} is not integrable {_place(way)}, by the p-test.")

        with suppress(Stuck):
            return with_germs(setting, t, test)
    raise Stuck


def not_almost_all(setting: Setting, claim: Term) -> Proof:
    (region, predicate), x, t = _on_the_line(claim), fresh(), fresh()
    for way in (*_ends(region, predicate(x), x), Way(ZERO, 1), Way(ONE, 1)):
        with suppress(Stuck):
            fails = and_(region(way.at(t)), not_(predicate(way.at(t))))
            late = with_germs(setting, t, lambda germs: germs.late(fails))  # noqa: B023
            proof = setting.cite("an_interval_is_not_null", late.proof, D=region, P=predicate, **_as_given(way))
            return remarked(proof, lambda: f"`{_shown(predicate(x), x)}` fails on a whole interval {_place(way)}.")  # noqa: B023
    raise Stuck
