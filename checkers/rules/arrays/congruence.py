"""Congruence: applies a conversion to the parts of a term, under its binders too."""

from collections.abc import Callable
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.proofs import instance
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.arrays.equations import (
    Conditional,
    Equation,
    by_logic,
    generalised,
    hole,
    inside,
    unchanged,
)
from lemmacheck.checkers.rules.arrays.networks import in_entries
from lemmacheck.checkers.rules.arrays.scope import Scope
from lemmacheck.claims.core.signature import BOOL, FIXED, INT, REAL, Arrow, Sort
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    conjuncts,
    eq,
    implies,
    ite,
    lam,
    le,
    rebuild,
    uncurry,
)

Conversion = Callable[[Term], Equation]

_FUNCTIONS: Final = ("pow", "abs", "floor", "exp", "log", "sin", "cos", "atan", "erf")
SCALAR: Final = frozenset({"add", "mul", "max", "min", *_FUNCTIONS, "ite", "le", "lt", "eq", "and", "or", "not"})
#: The facts by which an operator reads only the entries inside its shape, and their names for its arguments.
_EXTENSIONAL: Final = {
    "det": ("det_of_equal", "n", "A", "B"),
    "opnorm": ("opnorm_extensional", "m", "n", "A", "B"),
    "largest": ("maximum_extensional", "low", "high", "a", "b"),
}


def congruent(
    scope: Scope, term: Term, convert: Conversion, through: Callable[[Term], bool] = lambda _: False
) -> Equation:
    """Converts the outermost parts that it does not go `through`. Indices stay as they are."""
    if term.op in ("sum", "prod"):
        own = scope.index(term.args[0], term.args[1], term.free)
        return in_entries(own, convert(term.args[2](own.variable)), term.op)
    if term.op in _EXTENSIONAL and facts.available(_EXTENSIONAL[term.op][0]):
        return _within_shape(scope, term, convert)
    parts: dict[Term, tuple[Term, Equation]] = {}

    def template(part: Term, sort: Sort) -> Term:
        is_compound = part.op == "lam" if isinstance(part.sort, Arrow) else part.args or part in scope.meanings
        if sort == INT or not is_compound:
            return part
        if through(part):
            return opened(part)
        if part not in parts:
            parts[part] = hole(sort, len(parts)), _everywhere(scope, part, convert)
        return parts[part][0]

    def opened(part: Term) -> Term:
        if part.op == "apply":
            return part.args[0](*map(template, part.args[1:], uncurry(part.args[0].sort)[0]))
        sorts: list[Sort] = [BOOL if arg.sort == BOOL else REAL for arg in part.args]
        return rebuild(part, map(template, part.args, FIXED[part.op][0] if part.op in FIXED else sorts))

    if term.op not in (*SCALAR, "apply", "inverse", "rank", *_EXTENSIONAL):
        return unchanged(term)
    return inside(opened(term), dict(parts.values()))


def _everywhere(scope: Scope, term: Term, convert: Conversion, is_padded: bool = False) -> Equation:
    """Of a function, at all its arguments. An array that is passed to a function has zeros outside its shape."""
    if term.op != "lam":
        return _inside_padding(term, convert) if is_padded else convert(term)
    entry = term(*(indices := generic_point(term)))
    shape = conjuncts(entry.args[0]) if entry.op == "ite" and entry.args[2] is ZERO else ()
    sizes = [bound.args[1] for bound in shape if bound.op == "le" and bound.args[0] is indices[0]]
    is_sized = len(sizes) == 1 and le(1, indices[0]) in shape and sizes[0].free.isdisjoint(indices)
    x = scope.variable(term.data, term.free, *([ONE, *sizes] if is_sized else []))
    inner = _everywhere(scope, term(x), convert, is_padded or is_sized)
    return (
        Equation(term, lam([x], inner.right), generalised(inner.stated, x).proof) if inner.changes else unchanged(term)
    )


def _inside_padding(term: Term, convert: Conversion) -> Equation:
    (within, entry, _), truth = term.args, hole(BOOL)
    change = convert(entry)
    same = lam([truth], eq(ite(truth, entry, 0), ite(truth, change.right, 0)))
    given = Conditional(implies(within, eq(entry, change.right)), change.proof)
    return by_logic(
        term, ite(within, change.right, 0), [given], lambda: [rules.congruence(same, within, t) for t in (TRUE, FALSE)]
    )


def _within_shape(scope: Scope, term: Term, convert: Conversion) -> Equation:
    *sizes, array = term.args
    ends = {"det": [(ONE, sizes[0])] * 2, "opnorm": [(ONE, size) for size in sizes]}.get(term.op, [(*sizes,)])
    indices: list[Term] = []
    for low, high in ends:
        indices.append(scope.index(low, high, term.free.union(indices)).variable)
    guards = scope.all_hold(*(le(low, high) for low, high in ends))
    if guards is None or not (entries := convert(array(*indices))).changes:
        return unchanged(term)
    equal, other = entries.stated, lam(indices, entries.right)
    for index, own in zip(indices[::-1], ends[::-1], strict=True):
        equal = generalised(equal, index, own)
    name, *keys = _EXTENSIONAL[term.op]
    fact = instance(name, **dict(zip(keys, [*sizes, array, other], strict=True)))
    return by_logic(term, rebuild(term, [*sizes, other]), [equal, *guards], lambda: [fact])
