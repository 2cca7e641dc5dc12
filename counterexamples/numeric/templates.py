"""Values with parameters, which let the search treat a family of functions as a few more numbers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, islice, product
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.complex_sets import Complexes, real_parts
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_domain, parse_expression
from lemmacheck.claims.syntax.traversal import NodeT, free_names, rewrite
from lemmacheck.counterexamples.numeric.objective import is_table

_ZERO: Final = parse_expression("0")
_ONE: Final = parse_expression("1")
_MOST_CHOICES: Final = 16
_FORMULAS: Final = (
    ("{a} * ({i} - {s})^{p}", {"a": "real", "s": "[-4, 1)", "p": "[-4, 4]"}),
    ("{a} * sin({w} * ({i} - {s}))", {"a": "real", "w": "(0, 4)", "s": "real"}),
    ("{a} * {r}^{i} + {b}", {"a": "real", "r": "[-2, 2]", "b": "real"}),
)


@dataclass(frozen=True)
class Template:
    """A term of the language, and the domain of each of its parameters: `Template("x => a*x", {"a": "real"})`.

    It may also mention earlier given names, and a domain may mention earlier parameters. No binder in it may have the
    name of a parameter.
    """

    text: str
    parameters: Mapping[str, str] = field(default_factory=dict)
    #: An assumed property, and a condition on the parameters that implies it and is tested in its place.
    meets: tuple[syntax.Property, str] | None = None


class Instance:
    """A problem in which some given names have templates for values, and their parameters are given too."""

    def __init__(self, problem: syntax.Problem, templates: Mapping[str, Template]) -> None:
        """Raises InputError if a template does not fit its domain."""
        self._names = [b.name for c in problem.claim.clauses if isinstance(c, syntax.Given) for b in c.bindings]
        self._values = {name: _own(name, t, parse_expression(t.text)) for name, t in templates.items()}
        conditions: dict[syntax.Node, syntax.Node] = {
            t.meets[0]: _own(name, t, parse_expression(t.meets[1])) for name, t in templates.items() if t.meets
        }
        clauses: list[syntax.Clause] = []
        for clause in problem.claim.clauses:
            if conditions and isinstance(clause, syntax.Assume):
                clause = rewrite(clause, lambda node: conditions.get(node, node))
            if isinstance(clause, syntax.Given):
                clause = replace(
                    clause, bindings=tuple(b for old in clause.bindings for b in _bindings(old, templates))
                )
            clauses.append(clause)
        self.statement = lower(replace(problem, claim=replace(problem.claim, clauses=tuple(clauses))), self._values)

    def witness(self, found: Mapping[str, str], before: int | None = None) -> dict[str, str]:
        """A witness of the problem itself, from values of the names that are free here.

        With `before`, it has only the names that are given before that stage.
        """
        early = {stage.node.name for stage in self.statement.stages[:before] if isinstance(stage.node, syntax.Binding)}

        def filled(node: syntax.Node) -> syntax.Node:
            is_parameter = isinstance(node, syntax.Name) and node.name in found and node.name not in self._names
            return parse_expression(found[node.name]) if isinstance(node, syntax.Name) and is_parameter else node

        def written(value: syntax.Expr) -> str:
            result = rewrite(value, filled)
            return show(result if result is value else rewrite(result, _tidied))

        names = [name for name in self._names if name in early]
        return {name: written(self._values[name]) if name in self._values else found[name] for name in names}


def _own(given: str, template: Template, node: NodeT) -> NodeT:
    """With the parameters renamed to names that no file can declare."""

    def renamed(part: syntax.Node) -> syntax.Node:
        is_parameter = isinstance(part, syntax.Name) and part.name in template.parameters
        return syntax.Name(f"{given}.{part.name}") if isinstance(part, syntax.Name) and is_parameter else part

    return rewrite(node, renamed)


def _bindings(binding: syntax.Binding, templates: Mapping[str, Template]) -> Iterator[syntax.Binding]:
    if template := templates.get(binding.name):
        for name, domain in template.parameters.items():
            yield syntax.Binding(f"{binding.name}.{name}", _own(binding.name, template, parse_domain(domain)))
    yield binding


def _negated(term: syntax.Expr) -> syntax.Expr | None:
    """What the term is the negative of, if it starts with a minus sign."""
    match term:
        case syntax.Unary("-", operand):
            return operand
        case syntax.Binary("*" | "/" as operator, left, right) if positive := _negated(left):
            return syntax.Binary(operator, positive, right)
    return None


def _tidied(node: syntax.Node) -> syntax.Node:
    """Without the zeros, ones and double signs that filling in leaves. Templates are of scalars where this applies."""
    match node:
        case syntax.Binary("*", left, right) if _ZERO in (left, right):
            return _ZERO
        case syntax.Binary("+" | "-", kept, right) if right == _ZERO:
            return kept
        case syntax.Binary("*" | "/" | "^", kept, right) if right == _ONE:
            return kept
        case syntax.Binary("+" | "-" as operator, left, right) if positive := _negated(right):
            return _tidied(syntax.Binary("-" if operator == "+" else "+", left, positive))
        case syntax.Binary("+" | "-" as operator, left, right) if left == _ZERO:
            return right if operator == "+" else syntax.Unary("-", right)
        case syntax.Binary("*", left, right) if _ONE in (left, _negated(left)):
            return right if left == _ONE else syntax.Unary("-", right)
        case syntax.Conditional(_, then, otherwise) if then == otherwise:
            return then
    return node


def elementary(domain: sets.Set, body: str, depth: int = 0) -> str | None:
    """A member whose numbers are all `body`, a term in `{x}`, which stands for the first argument."""
    match domain := sets.unrestricted(domain):
        case Complexes():
            return elementary(domain.parts, f"complex(c, d) * ({body})")
        case sets.Functions():
            name = ("x", "y", "z")[depth % 3]
            source = sets.unrestricted(domain.source)
            if isinstance(source, sets.Functions | sets.Truths):
                return None
            shape = source.shape if isinstance(source, sets.Arrays | Complexes) else ()
            argument = f"{name}[{', '.join('1' * len(shape))}]" if shape else name
            argument = f"re({argument})" if isinstance(source, Complexes) and not real_parts(domain) else argument
            value = elementary(domain.target, body.format(x=argument), depth + 1)
            return value and f"{name} => {value}"
        case sets.Arrays():
            sizes = [str(size.data) for size in domain.shape if size.op in ("num", "var")]
            for size in reversed(sizes):
                body = f"[{body} for i in 1..{size}]"
            return body if len(sizes) == len(domain.shape) else None
    return None if isinstance(domain, sets.Truths) else body


def formula_templates(statement: Statement, names: Collection[str]) -> Iterator[dict[str, Template]]:
    """Vectors whose entries follow a formula, for those of the names that are vectors of any length."""
    vectors: dict[str, tuple[str, bool]] = {}
    for stage in statement.stages:
        match stage.node:
            case syntax.Binding(name, syntax.Power(_, (size,))) if name in names and free_names(size):
                vectors[name] = show(size), False
            case syntax.Binding(name, syntax.NamedDomain("simplex", (size,))) if name in names and free_names(size):
                vectors[name] = show(size), True
    for entry, parameters in _FORMULAS if vectors else ():
        chosen = {}
        for name, (length, is_normalised) in vectors.items():
            # Parameters get names that the length does not use.
            fresh = {key: _unused(key, length) for key in ("i", *parameters)}
            body = f"{entry.format(**fresh)} for {fresh['i']} in 1..{length}"
            text = f"[{body}] / sum({body})" if is_normalised else f"[{body}]"
            chosen[name] = Template(text, {fresh[key]: domain for key, domain in parameters.items()})
        yield chosen


def _unused(name: str, text: str) -> str:
    return next(other for other in (name + "_" * count for count in range(len(text) + 1)) if other not in text)


def small_integers(statement: Statement, count: int) -> Iterator[dict[str, Template]]:
    """Small values for the integer names. With literal sizes the core can say more, such as a sum over `{0, 1}^n`."""
    ranges = {
        name: int(hull.low.data) if hull.low and hull.low.op == "num" else 1
        for name, given in statement.givens.items()
        if isinstance(hull := sets.unrestricted(given.domain), sets.Range) and name not in statement.moving
    }
    steps = sorted(product(range(4), repeat=min(len(ranges), 4)), key=sum)
    for step in steps[:count] if ranges else ():
        yield {name: Template(str(least + k)) for (name, least), k in zip(ranges.items(), step, strict=False)}


def infinite_templates(statement: Statement) -> Iterator[dict[str, Template]]:
    """Each name whose domain holds inf or -inf, as a real number or as that end. There is always one choice."""
    choices = {
        name: [Template("a", {"a": "real"}), *map(Template, compress(("inf", "-inf"), hull.infinite_ends))]
        for name, given in statement.givens.items()
        if isinstance(hull := sets.unrestricted(given.domain), sets.ExtendedInterval)
    }
    return (dict(zip(choices, chosen, strict=True)) for chosen in islice(product(*choices.values()), _MOST_CHOICES))


def elementary_templates(statement: Statement) -> Iterator[dict[str, Template]]:
    """Affine values, and then geometric ones, for the functions that a finite table does not exhaust."""
    free = {name: given.domain for name, given in statement.givens.items() if given.variables}
    functions = {
        name: hull for name, domain in free.items() if isinstance(hull := sets.unrestricted(domain), sets.Functions)
    }
    sequences = [
        name for name, hull in functions.items() if is_table(hull) and getattr(hull.source, "high", None) is None
    ]
    others = [name for name, hull in functions.items() if not is_table(hull)]
    affine, geometric = "a*{x} + b", "a*b^{x}"
    for bodies in (
        dict.fromkeys(others, affine),
        dict.fromkeys([*others, *sequences], affine) if sequences else {},
        {**dict.fromkeys(others, affine), **dict.fromkeys(sequences, geometric)} if sequences else {},
    ):
        texts = {name: text for name, body in bodies.items() if (text := elementary(functions[name], body))}
        if texts and len(texts) == len(bodies):
            parameters = {name: "abcd" if real_parts(functions[name]) else "ab" for name in texts}
            yield {name: Template(text, dict.fromkeys(parameters[name], "real")) for name, text in texts.items()}
