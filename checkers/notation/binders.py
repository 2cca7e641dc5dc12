"""Everything that binds a name, with the domain read back from its guard."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final, Literal, NamedTuple

from lemmacheck.checkers.notation import logic
from lemmacheck.checkers.notation.context import Context
from lemmacheck.checkers.notation.forms import is_negative, parts, scaled, size, split
from lemmacheck.checkers.notation.tidying import tidy
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, Sort
from lemmacheck.claims.core.terms import ONE, TRUE, ZERO, Term, add, and_, conjuncts, not_, or_, uncurry
from lemmacheck.claims.syntax.traversal import free_names, rewrite

INFINITY: Final = syntax.Name("inf")
_MINUS_INFINITY: Final = syntax.Unary("-", INFINITY)
_LIMITS: Final[dict[str, Literal["->", "O", "o", "Omega"]]] = {
    "tends": "->",
    "diverges": "->",
    "O": "O",
    "o": "o",
    "Omega": "Omega",
}


class _End(NamedTuple):
    guard: Term
    is_low: bool
    value: Term
    is_closed: bool


def _end(x: Term, guard: Term) -> _End | None:
    """The guard as a bound on x, if it is one."""
    if guard.op not in ("le", "lt") or x.sort not in (INT, REAL):
        return None
    left, right = guard.args
    if x in guard.args:
        is_low, value = right is x, left if right is x else right
    elif ZERO in guard.args:
        summands = parts("add", right if left is ZERO else scaled(left, -1))
        if not (own := [part for part in summands if split(part)[1] == (x,)]):
            return None
        slope = split(own[0])[0]
        is_low, value = slope > 0, scaled(add(*(part for part in summands if part is not own[0])), -1 / slope)
    else:
        return None
    if x in value.free or (x.sort == INT and value.sort != INT):
        return None
    if x.sort == INT and guard.op == "lt":
        return _End(guard, is_low, tidy(value + (1 if is_low else -1)), True)
    return _End(guard, is_low, value, guard.op == "le")


def _ends(x: Term, guards: Sequence[Term]) -> tuple[_End | None, _End | None]:
    """Lowering puts the domain first. The normal form does not, and then the simplest bounds are taken."""
    ends = [end for guard in guards if (end := _end(x, guard))]
    ends.sort(key=lambda end: 0 if x in end.guard.args else size(end.value))
    return next((end for end in ends if end.is_low), None), next((end for end in ends if not end.is_low), None)


def _interval(context: Context, sort: Sort, low: _End | None, high: _End | None) -> syntax.Domain:
    if not low and not high:
        return _whole(sort)
    if sort == INT and low and not high and (low.value is ZERO or low.value is ONE):
        return syntax.NamedDomain("nat" if low.value is ZERO else "size")
    start = context.expression(low.value) if low else _MINUS_INFINITY
    stop = context.expression(high.value) if high else INFINITY
    if sort == INT:
        return syntax.Range(start, stop)
    return syntax.Interval(start, stop, bool(low and low.is_closed), bool(high and high.is_closed))


def _whole(sort: Sort) -> syntax.Domain:
    return (
        syntax.Arrow(_whole(sort.source), _whole(sort.target)) if isinstance(sort, Arrow) else syntax.NamedDomain(sort)
    )


def _restriction(context: Context, x: Term, guard: Term) -> tuple[syntax.Binding, Term]:
    """The domain that the guard gives to x, and the rest of the guard."""
    ends = _ends(x, conjuncts(guard))
    rest = and_(*(part for part in conjuncts(guard) if all(not end or part is not end.guard for end in ends)))
    return syntax.Binding(x.data, _interval(context, x.sort, *ends)), rest


def domain(context: Context, predicate: Term) -> syntax.Domain:
    with context.opened(predicate) as (x, guard):
        binding, rest = _restriction(context, x, guard)
        return binding.domain if rest is TRUE else syntax.Subset(binding, context.expression(rest))


def _declared(
    context: Context, binding: syntax.Binding, x: Term, text: syntax.Expr
) -> tuple[syntax.Binding, syntax.Expr]:
    """A function of integers is an array if `text` used it as one, and else is called and not indexed."""
    sources, target = uncurry(x.sort)
    if (shape := context.shapes.get(x)) and not any(size.op == "var" and size.data[0] == "?" for size in shape):
        return replace(binding, domain=syntax.Power(_whole(target), tuple(map(context.expression, shape)))), text

    def called(node: syntax.Node) -> syntax.Node:
        if not (isinstance(node, syntax.Index) and node.array == syntax.Name(x.data)):
            return node
        result: syntax.Expr = node.array
        for index in node.indices:
            result = syntax.Call(result, (index,)) if isinstance(index, syntax.Expr) else node
        return result

    return binding, rewrite(text, called) if sources else text


def quantifier(context: Context, formula: Term) -> syntax.Expr:
    is_universal = formula.op == "forall"
    with context.opened(formula.args[0]) as (x, body):
        clauses = logic.conclusion_last(parts("or" if is_universal else "and", body))
        guards = {not_(part) if is_universal else part: part for part in clauses[:-1]}
        low, high = _ends(x, list(guards))
        high = high if low else None
        binding = syntax.Binding(x.data, _interval(context, x.sort, low, high))
        used = [guards[end.guard] for end in (low, high) if end]
        rest = context.folded((or_ if is_universal else and_)(*(part for part in clauses if part not in used)))
        if is_universal and rest.op == "or" and logic.without_finiteness(rest) is rest:
            text = logic.disjunction(context, rest, is_implication=True)
        else:
            text = context.expression(rest)
        binding, text = _declared(context, binding, x, text)
    if isinstance(text, syntax.Quantifier) and text.kind == formula.op:
        return replace(text, bindings=(binding, *text.bindings))
    return syntax.Quantifier("forall" if is_universal else "exists", (binding,), text)


def function(context: Context, term: Term) -> syntax.Expr:
    with context.opened(term) as (x, body):
        text = context.expression(body)
    match text:
        case syntax.Call(callee, [syntax.Name(name)]) if name == x.data and name not in free_names(callee):
            return callee
    return syntax.Lambda((x.data,), text)


def _binder(context: Context, kind: str, binding: syntax.Binding, body: Term, guard: Term = TRUE) -> syntax.Expr:
    """A sum's `if` is lowered as a choice between the summand and 0."""
    unit = {"sum": ZERO, "integral": ZERO, "prod": ONE}.get(kind)
    if body.op == "ite" and body.args[2] is unit and context.folded(body).op in ("ite", "var"):
        if kind == "sum" and body.args[1] is ONE:
            kind, body = "count", body.args[0]
        elif context.folded(body) is body:
            guard, body = and_(guard, body.args[0]), body.args[1]
    text = context.expression(body)
    if guard is TRUE and unit and isinstance(text, syntax.Binder) and text.kind == kind != "count":
        return replace(text, bindings=(binding, *text.bindings))
    return syntax.Binder(kind, text, (binding,), None if guard is TRUE else context.expression(guard))


def over_range(context: Context, kind: str, low: Term, high: Term | None, entry: Term, sign: int = 1) -> syntax.Expr:
    ends = syntax.Range(context.expression(low), context.expression(high) if high else INFINITY)
    with context.opened(entry) as (index, body):
        return _binder(context, kind, syntax.Binding(index.data, ends), body if sign == 1 else scaled(body, -1))


def integral(context: Context, region: Term, integrand: Term, shape: Sequence[Term]) -> syntax.Expr:
    with context.opened(integrand) as (x, body):
        binding, guard = _restriction(context, x, region(x))
        if shape:
            context.shapes[x] = tuple(shape)
            binding = replace(binding, domain=syntax.Power(_whole(REAL), tuple(map(context.expression, shape))))
        return _binder(context, "integral", binding, body, guard)


def supremum(context: Context, kind: str, region: Term, values: Term) -> syntax.Expr:
    """`region` and `values` are functions of the same variables. For `inf`, the values are negated."""
    with context.opened(values) as (x, body):
        guard = region(x)
        if guard.sort != BOOL:
            inner = supremum(context, kind, guard, body)
            assert isinstance(inner, syntax.Binder)
            return replace(inner, bindings=(syntax.Binding(x.data, _whole(x.sort)), *inner.bindings))
        binding, guard = _restriction(context, x, guard)
        text = _binder(context, kind, binding, body if kind == "sup" else scaled(body, -1), guard)
        binding, text = _declared(context, binding, x, text)
        assert isinstance(text, syntax.Binder)
        return replace(text, bindings=(binding,))


def is_of_negatives(entry: Term) -> bool:
    """Whether a maximum of these values was a minimum before it was lowered."""
    while entry.op == "lam":
        entry = entry.args[0]
    return all(map(is_negative, parts("add", entry)))


def limit(context: Context, formula: Term) -> syntax.Expr | None:
    """From a label such as `tends at inf`. The set through which the variable moves is not shown."""
    notion, _, where = formula.data.partition(" at ")
    if notion not in _LIMITS or not where:
        return None
    _, _, point, *functions = formula.args
    sources, _ = uncurry(functions[0].sort)
    if len(sources) != 1:
        return None
    moving = [x for x in context.vocabulary.moving if x.sort == sources[0] and x not in formula.free]
    destination = {"inf": INFINITY, "-inf": _MINUS_INFINITY}.get(where) or context.expression(point)
    with context.opened(functions[0], "nmk" if sources[0] == INT else "xtu") as (unused, _):
        x = moving[0] if moving else unused
        value, *scale = (tidy(each(x)) for each in functions)
        target: syntax.Expr = INFINITY
        if notion == "diverges" and is_negative(value):
            value, target = scaled(value, -1), _MINUS_INFINITY
        text = context.expression(value)
        target = context.expression(scale[0]) if scale else target
    return syntax.Limit(
        text, _LIMITS[notion], target, x.data, destination, where.removeprefix("point") if "point" in where else ""
    )
