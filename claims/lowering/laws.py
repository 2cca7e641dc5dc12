"""The binders that draw from laws, and the properties of functions under a law.

All the draws of a binder come from one seed u. A single draw has u itself. Of several, the first has seed(u, 1), and
the others share seed(u, 2) in the same way. With f for the term as a function of u, `expectation` is expected(f), which
is inf unless finite_mean(f). `prob` is that of an indicator, `variance` that of (f - expected(f))^2, and `law` is f.
"""

from collections.abc import Callable
from functools import partial
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import SEQUENCE
from lemmacheck.claims.core.signs import nonnegative
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    fresh,
    ite,
    lam,
    maximum,
    not_,
    or_,
)
from lemmacheck.claims.lowering import named_laws
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.named_laws import (
    Law,
    as_law,
    each_entry,
    law_of,
    real_parts,
    seeded,
    side_by_side,
    uniform_on,
)
from lemmacheck.claims.lowering.properties import Restriction
from lemmacheck.claims.lowering.random_variables import (
    almost_surely,
    borel,
    expected,
    finite_mean,
    of_seed,
    random_sign,
    random_variable,
    seed,
)
from lemmacheck.claims.lowering.sets import Arrays, Finite, Interval, finite_ends, unrestricted
from lemmacheck.claims.lowering.values import (
    Array,
    Extended,
    Mismatch,
    Numeric,
    Value,
    along_rows,
    axes_of,
    build,
    by_parts,
    each,
    entry_of,
    everywhere,
    replaced,
    row_major,
    shape_of,
)

_SIGNED: Final = "An expectation is infinite only if the term is a number that is not negative: split it, or negate it."
_KERNEL: Final = (
    "A law that mentions an earlier draw must be seen to depend on it measurably: nest two binders instead."
)


def _finite(context: Context, u: Term, value: Value) -> Value:
    if any(u in size.free for size in axes_of(value)):
        raise Mismatch("the shape of this array changes with a draw", "nest one binder in another")
    return by_parts(partial(along_rows, context.numeric), value)


def _drawn(context: Context, node: syntax.Binder, scope: Scope) -> tuple[Term, Value]:
    """The seed, and the term in it."""
    dependent = []
    with seeded(context) as u:
        left = u
        for position, binding in enumerate(node.bindings, 1):
            if isinstance(binding.domain, syntax.Draw):
                law = as_law(context.lower(binding.domain.law, scope))
            else:
                law = uniform_on(context, context.domain(binding.domain, scope))
            own, left = (left, left) if position == len(node.bindings) else (seed(left, ONE), seed(left, ONE + 1))
            scope = {**scope, binding.name: (draw := _finite(context, u, law.at(own)))}
            parts = real_parts(context, law.at(fresh()))
            if any(u in (part.as_term() if isinstance(part, Array) else part).free for part in parts):
                dependent.append(draw)
        body = context.lower(node.body, scope)
        body = ite(context.truth(body), 1, 0) if node.kind == "prob" else _finite(context, u, body)
    for draw in dependent:
        context.require(each_entry(context, random_variable, u, draw), _KERNEL)
    return u, body


def _mean(u: Term, term: Term) -> Term:
    return expected(lam([u], term)) if u in term.free else term


def _diverges(u: Term, term: Term) -> Term:
    """That no reading gives it an expectation: it is not measurable, or both its parts have infinite ones."""
    parts = (not_(of_seed(finite_mean, u, maximum(sign * term, ZERO))) for sign in (1, -1))
    return and_(*parts) if nonnegative(term) is not TRUE else not_(of_seed(random_variable, u, term))


def _entries(context: Context, u: Term, value: Value) -> Numeric:
    """The expectation of an array, or of a part of a complex value."""
    body = context.numeric(value)
    blame = not_(everywhere(shape_of(body), lambda *at: not_(_diverges(u, entry_of(body, at)))))
    context.require_existence(each_entry(context, finite_mean, u, body), _SIGNED, blame)
    return each(partial(_mean, own := fresh()), replaced(body, u, own))


def _expectation(context: Context, u: Term, body: Value) -> Value:
    if not isinstance(body, Term):
        return by_parts(partial(along_rows, partial(_entries, context, u)), body)
    measurable, finite = (of_seed(notion, u, body) for notion in (random_variable, finite_mean))
    is_signed = of_seed(almost_surely, u, nonnegative(body))
    context.require_existence(or_(and_(measurable, is_signed), finite), _SIGNED, _diverges(u, body))
    return _mean(u, body) if finite is TRUE else Extended(_mean(u, body), above=not_(finite))


def _independent(context: Context, node: syntax.Binder, scope: Scope) -> Law:
    first, *others = node.bindings
    domain = context.domain(first.domain, scope)
    if others or node.guard or not (ends := finite_ends(domain)):
        raise Mismatch("independent draws run over one finite range", "write independent(mu(i) for i in 1..n)")
    size, before = context.length(ends[1] - (ends[0] - 1)), ends[0] - 1
    (index,), _, in_range = domain.element()
    with context.under(in_range, [index]):
        law = as_law(context.lower(node.body, {**scope, first.name: index}))
        draw = law.at(u := fresh())
    if any(index in axis.free for axis in axes_of(draw)):
        raise Mismatch("the shape of this law changes with the index", "pad the draws to one length")

    def numbered(i: Term) -> Law:
        return law_of(context, u, by_parts(lambda part: replaced(context.numeric(part), index, i + before), draw))

    return side_by_side(context, size, numbered)


def binder(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    if node.kind == "independent":
        return _independent(context, node, scope)
    u, body = _drawn(context, node, scope)
    if node.kind == "expectation":
        return _expectation(context, u, body)
    if node.kind == "law":
        body = by_parts(context.numeric, body)
        context.require_existence(each_entry(context, random_variable, u, body))
        return law_of(context, u, body)
    term = context.scalar(body)
    context.require_existence(of_seed(random_variable if node.kind == "prob" else finite_mean, u, term))
    if node.kind == "prob" or u not in term.free:
        return _mean(u, term) if node.kind == "prob" else ZERO
    square = (term - _mean(u, term)) ** 2
    return Extended(_mean(u, square), above=not_(of_seed(finite_mean, u, square)))


def property_under(context: Context, subject: Value, name: str, arguments: list[Value], law: Law) -> Term:
    """`f is integrable on mu`, and likewise `measurable` and `true_almost_everywhere`."""
    notions = {"measurable": random_variable, "integrable": finite_mean, "true_almost_everywhere": almost_surely}
    if name not in notions or arguments:
        raise Mismatch(f"{name} is no property under a law", "put a set after `on`")
    with seeded(context) as u:
        value = context.function(subject).call(law.at(u))
        value = context.truth(value) if notions[name] is almost_surely else _finite(context, u, value)
    if notions[name] is almost_surely:
        return of_seed(almost_surely, u, context.truth(value))
    return each_entry(context, notions[name], u, value)


def _borel(f: Restriction) -> Term:
    """The points of the domain are read off a sequence, row by row."""
    hull, x = unrestricted(f.domain), fresh(SEQUENCE)
    if not isinstance(hull, Interval | Finite | Arrays):
        raise Mismatch("borel is a property of functions of real numbers or arrays", "check how it is declared")
    shape = hull.shape if isinstance(hull, Arrays) else ()
    point = build(shape, lambda *at: x(row_major(shape, at)))
    with f.context.under(guard := f.domain.contains(point), [x]):
        values = f.context.numeric(f.function.call(point))
    return everywhere(shape_of(values), lambda *at: borel(lam([x], guard), lam([x], entry_of(values, at))))


FUNCTIONS: Final = named_laws.FUNCTIONS
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {"borel": _borel}
CONSTANTS: Final[dict[str, Callable[..., Value]]] = {"rademacher": lambda _: Law(random_sign)}
