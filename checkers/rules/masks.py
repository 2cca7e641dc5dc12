"""Extensionality for sets and functions of arrays.

An unknown one is given each array with zeros outside its shape. A formula that takes its place has no such mask, and
needs none if it reads only the entries inside.
"""

from functools import cache

from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    bound,
    eq,
    fresh,
    implies,
    lam,
    loose_indices,
    make,
    rebuild,
    substitute,
    subterms,
)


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


def congruent(left: Term, right: Term) -> tuple[list[Term], list[Theorem]]:
    """Equations between short parts which make the two sides equal, if they differ only by masks; and why.

    Each part is the least that binds the indices of a mask, so the rest is never multiplied out.
    """
    names: dict[tuple[Term, Term], Term] = {}

    def shared(a: Term, b: Term, around: tuple[Term, ...]) -> Term | frozenset[Term]:
        """The common form, or else the indices that still have to be bound."""
        if a is b:
            return a
        found: Term | frozenset[Term]
        if (a.op, a.data, len(a.args)) != (b.op, b.data, len(b.args)):
            found = a.args[0].free.intersection(around) if a.op == "ite" else frozenset()
        elif a.op == "lam":
            index, body = opened(a)
            inner = shared(body, b(index), (*around, index))
            return lam([index], inner) if isinstance(inner, Term) else inner - {index}
        else:
            parts = [shared(x, y, around) for x, y in zip(a.args, b.args, strict=True)]
            if not (waiting := [part for part in parts if not isinstance(part, Term)]):
                return rebuild(a, (part for part in parts if isinstance(part, Term)))
            found = frozenset[Term]().union(*waiting)
        if found:
            return found
        own = [index for index in around if index in a.free | b.free]
        return names.setdefault((lam(own, a), lam(own, b)), fresh(lam(own, a).sort))(*own)

    common, laws = shared(left, right, ()), []
    if not isinstance(common, Term) or common in names.values():
        return [], []
    values = {name: old for (old, _), name in names.items()}
    for (old, new), name in names.items():
        rest = substitute(common, {other: value for other, value in values.items() if other is not name})
        laws.append(rules.congruence(lam([name], eq(left, rest)), old, new))
        values[name] = new
    return [rules.equal(old, new) for old, new in names], laws
