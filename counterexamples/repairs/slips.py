"""Edits of one term of a statement: the slips that authors make, undone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise, permutations
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Assume, Binary, Call, Comparison, Expr, Let, Name, Node, Show, Unary
from lemmacheck.claims.syntax.traversal import children, free_names, rewrite
from lemmacheck.counterexamples.repairs.variants import (
    HOLE,
    ONE,
    Edit,
    Hole,
    Variant,
    factors,
    literal,
    number,
    paths,
    term,
    times,
)

Domains = Mapping[str, syntax.Domain]

#: Any member of a group may have been written for any other.
_CONFUSED: Final = (
    ("floor(a)", "ceil(a)", "floor(a + 1/2)"),
    ("log(a)", "log2(a)"),
    ("min(a)", "max(a)"),
    ("sum(a)", "mean(a)", "max(a)"),
    ("min(a, b)", "max(a, b)"),
    ("sin(a)", "cos(a)"),
    ("softmax_rows(a)", "softmax_cols(a)"),
    ("norm(a)", "norm(a, 1)", "norm(a, inf)"),
    ("opnorm(a)", "opnorm(a, 1)", "opnorm(a, inf)", "frobenius(a)"),
)
_SIMPLIFIED: Final = (
    ("norm(a, 2)", "norm(a, 1)"), ("norm(a, 2)", "norm(a, inf)"), ("max(a, b)", "a + b"), ("max(a, b)", "a * b"),
    ("sqrt(a)", "a"), ("transpose(a)", "a"), ("1 + a", "exp(a)"),
)  # fmt: skip
_OPPOSITES: Final = {"+": "-", "-": "+", "*": "/", "/": "*"}
_WEAKER: Final = {"<": ("<=",), ">": (">=",), "=": ("<=", ">=")}
_STRONGER: Final = {"<=": ("<", "="), ">=": (">", "=")}
_REVERSED: Final = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_STRONGER_PROPERTIES: Final = {
    "measurable": ("continuous", "integrable"),
    "integrable": ("continuous",),
    "bounded": ("continuous",),
    "essentially_bounded": ("bounded",),
    "continuous": ("uniformly_continuous", "differentiable", "lipschitz"),
    "increasing": ("strictly_increasing",),
    "decreasing": ("strictly_decreasing",),
    "symmetric": ("psd",),
}
_SMALLER: Final = ("a / 4", "a^2 / 2", "a^2 / 4", "a^2 / 8", "a^2 / 16")
_LARGER: Final = ("3 * a", "sqrt(2 * a)", "2 * sqrt(a)", "3 * sqrt(a)")
_SLOTS: Final = (Name("a"), Name("b"))
_IN_COEFFICIENTS: Final = frozenset({"sqrt", "log", "exp", "pi", "e"})
_FACTOR: Final = Hole(1.0, is_factor=True)
#: A claim is about its subject, so an edit there changes more than one of the bound does.
_IN_SUBJECT: Final = 0.9
#: Later results need the conclusion, so a repair had better change what leads up to it.
_IN_CONCLUSION: Final = 0.5


def slips(base: Variant) -> Iterator[Variant]:
    has_setting = any(isinstance(clause, Let | Assume) for clause in base.clauses)
    for position, clause in enumerate(base.clauses):
        domains = base.domains(before=position)
        for path in paths(clause) if isinstance(clause, Let | Assume | Show) else ():
            if not isinstance(node := path[-1], Expr) or (isinstance(path[-2], Call) and path[-2].function is node):
                continue
            if any(isinstance(part, syntax.Interval) for part in path):  # That would be a claim about another set.
                continue
            extra = _IN_SUBJECT * _is_in_subject(path) + _IN_CONCLUSION * (has_setting and isinstance(clause, Show))
            for edit in _edits(node, path, domains):
                variant = base.edited(position, path, edit._replace(cost=edit.cost + extra))
                yield variant.half_way() if isinstance(node, Comparison) and edit.cost < 1 else variant


def thresholds(base: Variant) -> Iterator[Variant]:
    """Where a name alone is the bound, another function of it."""
    for position, clause in enumerate(base.clauses):
        domains = base.domains(before=position)
        for path in paths(clause) if isinstance(clause, Assume | Show) else ():
            node = path[-1]
            is_bound = isinstance(node, Name) and isinstance(path[-2], Comparison) and not _is_in_subject(path)
            if is_bound and isinstance(node, Name) and isinstance(domains.get(node.name), syntax.Interval):
                for rank, pattern in enumerate(_LARGER if isinstance(clause, Show) else _SMALLER):
                    yield base.edited(position, path, Edit(term(pattern, a=node), 1.6 + rank / 20))


def _edits(node: Expr, path: tuple[Node, ...], domains: Domains) -> Iterator[Edit]:
    is_assumed = isinstance(path[0], Assume)
    match node:
        case Comparison():
            yield from _relations(node, is_assumed)
        case syntax.Property() if is_assumed:
            yield from _properties(node, domains)
        case Binary("iff", left, right):
            yield from (Edit(Binary("implies", a, b), 1.5) for a, b in ((left, right), (right, left)))
        case _ if (value := literal(node)) is not None:
            yield from _numbers(value, node, domains)
        case Name() if node.name in domains:
            yield from _names(node, domains)
        case Unary("-", operand):
            yield Edit(operand, 1.2)
        case Binary(operator) if operator in "+-*/@^":
            yield from _operations(node, domains)
        case syntax.Bars("norm", operand):
            yield from _confusions(term("norm(a)", a=operand))
    yield from _confusions(node)
    if isinstance(path[-2], Comparison | Let):
        yield from _sides(node, domains)
        yield from _coefficient(node, domains)


def _is_in_subject(path: tuple[Node, ...]) -> bool:
    """The subject of a comparison is its left side, or the middle of a chain, unless that is a mere number."""
    for parent, child in pairwise(path):
        if isinstance(parent, Comparison):
            sides = parent.operands
            return child is (sides[1] if len(sides) > 2 or not free_names(sides[0]) else sides[0])
    return False


def _relations(node: Comparison, is_assumed: bool) -> Iterator[Edit]:
    for k, relation in enumerate(node.relations):
        others = {
            new: 1.9 if "=" in (new, relation) else 0.7
            for new in (_STRONGER if is_assumed else _WEAKER).get(relation, ())
            # An equation for a name would leave it one value.
            if new != "=" or not any(isinstance(side, Name) for side in node.operands[k : k + 2])
        }
        if relation in _REVERSED and len(node.relations) == 1:
            others[_REVERSED[relation]] = 1.5
        for new, cost in others.items():
            yield Edit(replace(node, relations=(*node.relations[:k], new, *node.relations[k + 1 :])), cost)


def _properties(node: syntax.Property, domains: Domains) -> Iterator[Edit]:
    if node.name in ("integrable", "measurable", "lp"):
        exponents = [Name(name) for name, domain in domains.items() if is_scalar(domain)]
        yield from (Edit(replace(node, name="lp", arguments=(p,)), 0.8) for p in exponents)
        yield Edit(replace(node, name="lp", arguments=(number(2),)), 1.0)
    for rank, name in enumerate(_STRONGER_PROPERTIES.get(node.name, ())):
        yield Edit(replace(node, name=name, arguments=()), 1.2 + rank / 5)


def _numbers(value: Fraction, node: Expr, domains: Domains) -> Iterator[Edit]:
    yield Edit(HOLE, 0.8, Hole(float(value), is_factor=value > 0))
    if value.denominator == 1:
        near = [value * 2, value / 2, value**2, value + 1, value - 1]
    elif isinstance(node, Binary):
        near = [value * 2, value / 2, value**2, 1 / value]
    else:  # A decimal may have been rounded the wrong way, or have lost a zero.
        near = [value.limit_denominator(12), value / 10, value * 10]
    for other in (other for other in near if other != value):
        yield Edit(syntax.Number(other, "") if other.denominator % 50 == 0 else number(other), 1.1)
    yield Edit(Unary("-", node), 1.5)
    yield from (Edit(Name(name), 2.0) for name, domain in domains.items() if is_size(domain))


def _names(node: Name, domains: Domains) -> Iterator[Edit]:
    domain = domains[node.name]
    patterns = {"2 * a": 1.4, "a / 2": 1.5, "-a": 1.6, "abs(a)": 1.6, "transpose(a)": 1.4}
    if is_scalar(domain):
        del patterns["transpose(a)"]
        patterns |= {"a + 1": 1.4, "a - 1": 1.4, "a^2": 1.5, "sqrt(a)": 1.5, "1 - a": 1.6, "1 / a": 1.8}
    yield from (Edit(term(pattern, a=node), cost) for pattern, cost in patterns.items())
    yield from (Edit(Name(name), 2.2) for name, other in domains.items() if other == domain and name != node.name)


def _operations(node: Binary, domains: Domains) -> Iterator[Edit]:
    operator, left, right = node.operator, node.left, node.right
    if operator in _OPPOSITES:
        yield Edit(Binary(_OPPOSITES[operator], left, right), 1.2)
    if operator in "-/@":
        yield Edit(Binary(operator, right, left), 1.2)
    for kept, dropped in ((left, right), (right, left))[: 2 if operator in "+*@" else 1]:
        if not isinstance(dropped, Binary) or literal(dropped) is not None:
            yield Edit(kept, 1.2 if literal(dropped) is not None else 1.7)
    match node:
        case Binary("@", Binary("@", first, second), third):
            yield Edit(term("a @ c @ b", a=first, b=second, c=third), 1.2)
        case Binary("*", Unary("-", factor), _) if literal(factor) is not None:
            yield Edit(Unary("-", right), 1.2)
        case Binary("*", factor, Binary("^", base, exponent)):
            yield Edit(term("(a * b)^c", a=factor, b=base, c=exponent), 1.2)
        case Binary("^", base, exponent):
            yield from (Edit(term(p, a=base, b=exponent), 1.5) for p in ("a^(b + 1)", "a^(b - 1)", "a^(2 * b)"))
    own = [free_names(side) & domains.keys() for side in (left, right)]
    if len(own[0]) == len(own[1]) == 1 and own[0] != own[1]:
        (one,), (other,) = own
        exchange: dict[Node, Node] = {Name(one): Name(other), Name(other): Name(one)}
        yield Edit(rewrite(node, lambda part: exchange.get(part, part) if isinstance(part, Name) else part), 1.3)


def _confusions(node: Expr) -> Iterator[Edit]:
    for old, new, cost in _replacements():
        if parts := _match(old, node):
            yield Edit(term(new, **parts), cost)
    if isinstance(node, syntax.Binder) and node.kind in ("min", "max"):
        yield from (Edit(replace(node, kind=kind), 1.3) for kind in ("min", "max", "sum") if kind != node.kind)


@cache
def _replacements() -> list[tuple[Expr, str, float]]:
    mutual = [(old, new, 1.0) for group in _CONFUSED for old, new in permutations(group, 2)]
    return [(term(old), new, cost) for old, new, cost in (*mutual, *((*pair, 1.5) for pair in _SIMPLIFIED))]


def _match(pattern: Expr, node: Expr) -> dict[str, Node] | None:
    """For a pattern of one call or operation, whose operands `a` and `b` stand for anything."""
    if type(pattern) is not type(node) or getattr(pattern, "operator", "") != getattr(node, "operator", ""):
        return None
    wanted, found = children(pattern), children(node)
    if len(wanted) != len(found) or any(a != b for a, b in zip(wanted, found, strict=True) if a not in _SLOTS):
        return None
    return {slot.name: found[wanted.index(slot)] for slot in _SLOTS if slot in wanted}


def _sides(node: Expr, domains: Domains) -> Iterator[Edit]:
    """Edits of a whole side of a comparison, or of the value of a `let`."""
    has_factor = any(isinstance(part, syntax.Number) and part != ONE for part, _ in factors(node))
    if not has_factor:
        yield Edit(times(HOLE, node), 1.0, _FACTOR)
    if literal(node) is None:
        yield Edit(Binary("+", node, HOLE), 1.3, Hole(0.0, is_factor=False))
        yield from (Edit(term(pattern, a=node), 1.4) for pattern in ("a + 1", "a - 1"))
        yield from (Edit(term(pattern, a=node), 1.8) for pattern in ("a^2", "sqrt(a)", "abs(a)", "1 / a"))
        yield Edit(times(number(2), node), 1.5)
        yield Edit(_negated(node), 1.3)
    if isinstance(node, Name):
        yield from (Edit(times(HOLE, term(p, a=node)), 1.6, _FACTOR) for p in ("a^2", "sqrt(a)"))
    for name, domain in domains.items():
        other = Name(name)
        if is_size(domain):
            for factor in (term("sqrt(n)", n=other), other):
                yield from (Edit(new, 1.4) for new in (times(factor, node), Binary("/", node, factor)))
                yield Edit(times(HOLE, times(factor, node)), 2.0, _FACTOR)
            yield from (Edit(times(term(p, n=other), node), 2.0) for p in ("n^2", "2^n", "1 + log(n)"))
            yield Edit(term("a + log(n)", a=node, n=other), 1.8)
        elif is_scalar(domain):
            yield from (Edit(new, 1.9) for new in (times(other, node), Binary("/", node, other)))
            yield from (Edit(Binary(operator, node, other), 1.9) for operator in "+-")
        elif isinstance(domain, syntax.Power) and len(domain.shape) == 2:
            yield from (Edit(new, 1.9) for new in (Binary("@", other, node), Binary("@", node, other)))


def _coefficient(node: Expr, domains: Domains) -> Iterator[Edit]:
    """One constant in the place of all the factors that are made of numbers and sizes, as in `sqrt(n - 1) / n * x`."""
    fixed = {name for name, domain in domains.items() if is_size(domain)} | (_IN_COEFFICIENTS - domains.keys())
    kept = [(part, power) for part, power in factors(node) if not free_names(part) <= fixed]
    dropped = [part for part, power in factors(node) if (part, power) not in kept]
    if all(isinstance(part, syntax.Number | Name) for part in dropped) or len(dropped) + len(kept) == 1:
        return
    product: Expr = HOLE
    for part, power in kept:
        product = Binary("*" if power > 0 else "/", product, part)
    cost = 0.9 if any(free_names(part) & domains.keys() for part in dropped) else 0.7
    yield Edit(product, cost, Hole(1 / 32, is_factor=True, directions=(1,)))
    yield Edit(product, cost, Hole(16, is_factor=True, directions=(-1,)))


def _negated(node: Expr) -> Expr:
    match node:
        case Binary("*" | "/" as operator, left, right):
            return Binary(operator, _negated(left), right)
        case Unary("-", operand):
            return operand
    return Unary("-", node)


def is_size(domain: syntax.Domain) -> bool:
    return domain in (syntax.NamedDomain("size"), syntax.NamedDomain("nat"))


def is_scalar(domain: syntax.Domain) -> bool:
    is_named = isinstance(domain, syntax.NamedDomain) and domain.name in ("real", "int", "nat", "size")
    return is_named or isinstance(domain, syntax.Interval | syntax.Range)
