"""The class of the functions that networks of a given width and depth compute.

In the core every member maps vectors to vectors, and a number is a vector of one entry.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.core.constants import constant
from lemmacheck.claims.core.signature import BOOL, FUNCTION, INT, MATRIX, REAL, SEQUENCE, Arrow, arrow
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    and_,
    between,
    eq,
    exists,
    forall,
    fresh,
    function,
    ite,
    lam,
    le,
    make,
)
from lemmacheck.claims.lowering.context import WHOLE_BOUND, Context
from lemmacheck.claims.lowering.sets import Arrays, Functions, Interval, Restricted, Set, as_set
from lemmacheck.claims.lowering.values import (
    INFINITY,
    Array,
    Mismatch,
    Shape,
    Value,
    entry_of,
    everywhere,
    fold,
    padded,
)

MAP: Final = Arrow(SEQUENCE, SEQUENCE)


def on_vectors(size: Term, f: Term) -> Term:
    """The map that reads only so many entries of its argument."""
    return function([SEQUENCE, INT], lambda x, i: f(padded([size], x), i))


def _is_affine(f: Term, m: Term, inner: Callable[[Term, Term], Term], k: Term, bound: Term) -> Term:
    """That the m entries of f(x) are an affine map of the k entries of inner(x), with no weight beyond the bound."""
    weights, biases, x = fresh(MATRIX), fresh(SEQUENCE), fresh(SEQUENCE)

    def computes(i: Term) -> Term:
        return eq(f(x, i), fold("sum", k, lambda j: weights(i, j) * inner(x, j)) + biases(i))

    has_small_weights = everywhere((m, k), lambda i, j: between(-bound, weights(i, j), bound))
    has_small_biases = everywhere((m,), lambda i: between(-bound, biases(i), bound))
    is_f = forall([x], everywhere((m,), computes))
    return exists([weights], and_(has_small_weights, exists([biases], and_(has_small_biases, is_f))))


@constant([INT, INT, FUNCTION, INT, INT, REAL, MAP], BOOL)
def bounded_network(inputs: Term, outputs: Term, act: Term, width: Term, depth: Term, bound: Term, f: Term) -> Term:
    """By recursion on the depth: an affine map of the input, or of `act` at each entry of a shallower network."""
    itself, layers, m, h = fresh(arrow([INT, INT, MAP], BOOL)), fresh(INT), fresh(INT), fresh(MAP)
    k, g = fresh(INT), fresh(MAP)
    hidden = on_vectors(inputs, g)
    last_layer = and_(itself(layers - 1, k, hidden), _is_affine(h, m, lambda x, j: act(hidden(x, j)), k, bound))
    deep = exists([k], and_(between(1, k, width), exists([g], last_layer)))
    step = ite(le(layers, 0), _is_affine(h, m, lambda x, j: x(j), inputs, bound), deep)
    return make("fix", lam([itself, layers, m, h], step), data=0)(depth, outputs, on_vectors(inputs, f))


@constant([INT, INT, FUNCTION, INT, INT, MAP], BOOL)
def network(inputs: Term, outputs: Term, act: Term, width: Term, depth: Term, f: Term) -> Term:
    """Finitely many weights have some bound."""
    bound = fresh()
    return exists([bound], bounded_network(inputs, outputs, act, width, depth, bound, on_vectors(inputs, f)))


def _shape(space: Set) -> Shape:
    line, shape = (space.entries, space.shape) if type(space) is Arrays else (space, ())
    if type(line) is not Interval or line.low or line.high or len(shape) > 1:
        hint = "write real or real^k, and name a smaller domain where the network is used, as in sup_norm(f - g, D)"
        raise Mismatch("a network maps all numbers or vectors to numbers or vectors", hint)
    return shape


def _networks(
    context: Context, source: Value, target: Value, activation: Value, w: Value, layers: Value, most: Value = INFINITY
) -> Set:
    functions = Functions(context, as_set(source), as_set(target))
    before, after, t = _shape(functions.source), _shape(functions.target), fresh()
    with context.under(TRUE, [t]):
        act = lam([t], context.scalar(context.function(activation).call(t)))
    width, depth = context.size(w, WHOLE_BOUND), context.integer(layers)
    context.require(le(0, depth))
    sizes = (before[0] if before else ONE, after[0] if after else ONE, act, width, depth)
    bound = None if most == INFINITY else context.scalar(most)

    def has_weights(value: Value) -> Term:
        x, i = fresh(SEQUENCE), fresh(INT)
        # That it has a value everywhere is part of being among the functions.
        with context.captured(TRUE, [x]):
            result = context.numeric(context.function(value).call(Array(before, x) if before else x(1)))
        f = lam([x, i], entry_of(result, [i]))
        return bounded_network(*sizes, bound, f) if bound else network(*sizes, f)

    return Restricted(context, functions, has_weights)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"networks": _networks}
