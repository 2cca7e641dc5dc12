"""Looking inside binders: opening them, reading the range of a quantifier, unfolding a recursion."""

from functools import cache

from lemmacheck.claims.core.signature import BOOL, INT, IllSorted
from lemmacheck.claims.core.terms import (
    FALSE,
    ZERO,
    Term,
    and_,
    ceil,
    conjuncts,
    floor,
    fresh,
    function,
    is_integer,
    ite,
    le,
    lt,
    maximum,
    minimum,
    not_,
    uncurry,
)


def opened(abstraction: Term) -> tuple[Term, Term]:
    """A fresh variable, and the function's value at it."""
    variable = fresh(uncurry(abstraction.sort)[0][0])
    return variable, abstraction(variable)


@cache
def integer_range(quantified: Term) -> tuple[Term, Term] | None:
    """Bounds outside which the body of a `forall` is true, or that of an `exists` false, where its guard gives them."""
    if quantified.args[0].data != INT:
        return None
    index, body = opened(quantified.args[0])
    lows, highs = [], []
    for guard in conjuncts(body if quantified.op == "exists" else not_(body)):
        if guard.op in ("le", "lt"):
            left, right = guard.args
            if right is index and index not in left.free:
                lows.append(ceil(left) if guard.op == "le" else floor(left) + 1)
            elif left is index and index not in right.free:
                highs.append(floor(right) if guard.op == "le" else ceil(right) - 1)
    return (maximum(*lows), minimum(*highs)) if lows and highs else None


def decreases(new: Term, old: Term) -> Term:
    return and_(is_integer(new), le(0, new), lt(new, old))


def is_recursive_call(term: Term) -> bool:
    return term.op == "apply" and term.args[0].op == "fix" and not uncurry(term.sort)[0]


def unfold_recursion(call: Term) -> Term:
    """The body of a recursive function at the call's arguments.

    Inner calls are cut off unless the measure decreases, so the equation holds for every `fix`, terminating or not.
    """
    if not is_recursive_call(call):
        raise IllSorted("only a whole call of a recursive function unfolds")
    fixed, *arguments = call.args
    default = FALSE if call.sort == BOOL else ZERO

    def inner_call(*inner: Term) -> Term:
        return ite(decreases(inner[fixed.data], arguments[fixed.data]), fixed(*inner), default)

    return fixed.args[0](function(uncurry(fixed.sort)[0], inner_call), *arguments)
