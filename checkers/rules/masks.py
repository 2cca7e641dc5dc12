"""Extensionality for sets and functions of arrays.

An unknown one is given each array with zeros outside its shape. A formula that takes its place has no such mask, and
needs none if it reads only the entries inside.
"""

from functools import cache

from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import ZERO, Term, bound, fresh, implies, lam, loose_indices, make, rebuild, subterms


def _contracted(body: Term) -> Term:
    """The function of an index with this body, eta-reduced."""
    if body.op == "apply" and body.args[-1] is bound(0, INT):
        head = body.args[0](*body.args[1:-1])
        if 0 not in loose_indices(head):
            return make("lam", head, data=INT)(ZERO)
    return make("lam", body, data=INT)


def _split(array: Term, entries: Term) -> tuple[Term, Term]:
    """The array without its mask, and the other entries with that mask."""
    if array.op == "lam":
        bare, masked = _split(array.args[0], entries)
        return _contracted(bare), make("lam", masked, data=INT)
    return (array.args[1], rebuild(array, [array.args[0], entries, ZERO])) if array.op == "ite" else (array, entries)


def takes_arrays(variable: Term) -> bool:
    sort = variable.sort
    return isinstance(sort, Arrow) and isinstance(sort.source, Arrow) and sort.source.source == INT


@cache
def unmasked(theorem: Theorem, function: Term) -> Theorem:
    """The theorem with the function called on bare arrays, if the mask makes no difference to it."""

    @cache
    def bare(term: Term) -> Term:
        args = [bare(arg) for arg in term.args] if function in term.free else list(term.args)
        if term.op == "apply" and args[0] is function:
            args[1] = _split(args[1], ZERO)[0]
        return rebuild(term, args)

    calls = (part for part in subterms(theorem.formula) if part.op == "apply" and part.args[0] is function)
    if (call := next(calls, None)) is None:
        return theorem
    array = entry = fresh(call.args[1].sort)
    for depth in reversed(range(_axes(array))):
        entry = entry(bound(depth, INT))
    masked, formula = lam([array], function(_split(call.args[1], entry)[1])), bare(theorem.formula)
    same = rules.congruence(lam([function], formula), masked, function)
    return rules.tautology(implies(rules.equal(masked, function), formula), [theorem, same])


def _axes(array: Term) -> int:
    return 1 + _axes(array(ZERO)) if isinstance(array.sort, Arrow) else 0
