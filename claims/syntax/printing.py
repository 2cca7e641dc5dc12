"""Syntax trees as text that reads back as an equal tree.

Parentheses stand only where the reader needs them, and around negative exponents and the `if` or quantifier
inside a calculation, where people need them.
"""

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binding, Claim, Clause, Definition, Domain, Expr
from lemmacheck.claims.syntax.grammar import (
    ATOM,
    BINARY_LEVELS,
    IFF,
    LIMIT,
    LONGEST_CHAIN,
    LOOSEST,
    MAX_HEIGHT,
    NEGATION,
    NOT,
    POWER,
    PRODUCT,
    RELATION,
    SUM,
    room_to_recurse,
)
from lemmacheck.claims.syntax.traversal import free_names

_LITERAL = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


def show(node: Expr | Domain | Clause | Definition | Binding) -> str:
    """`node` on one line."""
    with room_to_recurse():
        match node:
            case Expr():
                return _term(node)
            case Domain():
                return _domain(node)
            case Binding():
                return _bindings([node])
            case Definition(name, parameters, body):
                head = name if parameters is None else f"{name}({', '.join(parameters)})"
                return f"def {head} = {_term(body)}"
        return _clause(node)


def show_claim(claim: Claim) -> str:
    """The whole claim, ready to paste into a file. There is no line break after its last line."""
    lines = [f"at {_quoted(claim.at)}"] if claim.at else []
    lines += [f"encoding {claim.encoding}"] if claim.encoding else []
    lines += [f"quote {_quoted(quote)}" for quote in claim.quotes]
    lines += [f"note {_quoted(note)}" for note in claim.notes]
    lines += [f"note {claim.weight} {_quoted(claim.wording)}".removesuffix(' ""')] if claim.weight else []
    lines += [f"note with {other.name}" for other in claim.same_cause]
    lines += [show(clause) for clause in claim.clauses]
    lists = {
        "uses only" if claim.uses_only else "uses": [used.name for used in (*claim.uses, *claim.facts)],
        "repairs": [repaired.name for repaired in claim.repairs],
        "witness": [show_witness(claim)] if claim.witness else [],
    }
    lines += [f"{word} {', '.join(items)}" for word, items in lists.items() if items]
    lines += [f"expect {claim.expect}"] if claim.expect else []
    title = f" {_quoted(claim.title)}" if claim.title else ""
    return "\n  ".join([f"{claim.kind} {claim.name}{title}", *lines])


def show_witness(claim: Claim) -> str:
    values = ", ".join(f"{entry.name} = {show(entry.value)}" for entry in claim.witness)
    return f"{values} for {show(claim.family)}" if claim.family else values


def _quoted(text: str) -> str:
    """Strings have no escapes, so one that holds a straight quote goes between curly ones."""
    text = " ".join(text.splitlines())
    return f'"{text}"' if '"' not in text else "“" + re.sub("[“”]", '"', text) + "”"


def _clause(clause: Clause) -> str:
    word = type(clause).__name__.lower()
    match clause:
        case syntax.Given(bindings):
            return f"{word} {_bindings(bindings)}"
        case syntax.Let(name, value) | syntax.Take(name, value):
            return f"{word} {name} = {_term(value)}"
        case syntax.Assume(proposition) | syntax.Show(proposition) | syntax.Have(proposition):
            return f"{word} {_term(proposition)}"
        case syntax.Obtain(bindings, proposition):
            return f"{word} {_bindings(bindings)}: {_term(proposition)}"
        case syntax.Induct(name):
            return f"{word} {name}"
    raise TypeError(f"not a clause: {clause!r}")


def _bindings(bindings: Iterable[Binding]) -> str:
    parts = []
    for domain, run in groupby(bindings, key=lambda binding: binding.domain):
        names = [binding.name for binding in run]
        shared = len(names) == 1 or free_names(domain).isdisjoint(names)
        text = f"{'~' if isinstance(domain, syntax.Draw) else 'in'} {_domain(domain)}"
        parts += [f"{group} {text}" for group in ([", ".join(names)] if shared else names)]
    return ", ".join(parts)


def _domain(domain: Domain) -> str:
    match domain:
        case syntax.NamedDomain(name, arguments):
            return _applied(name, arguments)
        case syntax.Interval(low, high, low_closed, high_closed):
            return f"{'[' if low_closed else '('}{_term(low, SUM)}, {_term(high, SUM)}{']' if high_closed else ')'}"
        case syntax.Range(low, high):
            return f"{_term(low, SUM)}..{_term(high, SUM)}"
        case syntax.FiniteSet(items):
            return "{" + ", ".join([_term(item, SUM) for item in items]) + "}"
        case syntax.Subset(binding, condition):
            return f"{{{_bindings([binding])}: {_term(condition)}}}"
        case syntax.Image(body, bindings, guard):
            return f"{{{_looped(body, bindings, guard)}}}"
        case syntax.Members(term) | syntax.Draw(term):
            return _term(term, SUM)
        case syntax.Power(base, shape):
            text = (
                f"({_domain(base)})" if isinstance(base, syntax.Range | syntax.Arrow | syntax.Power) else _domain(base)
            )
            if len(shape) == 1 and isinstance(shape[0], syntax.Name | syntax.Number):
                return f"{text}^{_term(shape[0], ATOM)}"
            return f"{text}^({_terms(shape)})"
        case syntax.Arrow(source, target):
            text = f"({_domain(source)})" if isinstance(source, syntax.Arrow) else _domain(source)
            return f"{text} -> {_domain(target)}"
    raise TypeError(f"not a domain: {domain!r}")


def _looped(body: Expr, bindings: Iterable[Binding], guard: Expr | None) -> str:
    loops = " ".join([f"for {_bindings([binding])}" for binding in bindings])
    return f"{_term(body)} {loops}{f' if {_term(guard)}' if guard else ''}"


def _applied(name: str, arguments: tuple[Expr, ...]) -> str:
    return f"{name}({_terms(arguments)})" if arguments else name


def _terms(terms: Iterable[Expr]) -> str:
    return ", ".join([_term(term) for term in terms])


def _term(term: Expr, level: int = LOOSEST, last: bool = False) -> str:
    """`term` in a place that takes operators of `level` and tighter. `last` says that no operator follows it."""
    own = _level(term)
    bare = own >= level or (last and isinstance(term, syntax.Quantifier))
    text = _bare(term, last or level == LOOSEST or not bare)
    return text if bare else f"({text})"


def _level(term: Expr) -> int:
    match term:
        case syntax.Number(value):
            return PRODUCT if "/" in _number(term) else NEGATION if value < 0 else ATOM
        case syntax.Binary(operator):
            return BINARY_LEVELS[operator]
        case syntax.Unary(operator):
            return NOT if operator == "not" else NEGATION
        case syntax.Comparison() | syntax.Rate() | syntax.Member() | syntax.Property():
            return RELATION
        case syntax.Limit():
            return LIMIT
        case syntax.Quantifier() | syntax.Conditional() | syntax.Lambda():
            return LOOSEST
    return ATOM


def _number(number: syntax.Number) -> str:
    """The spelling, unless code has changed the value under it."""
    value, text = number.value, number.text
    if text == str(value) or (_LITERAL.fullmatch(text) and Fraction(text) == value):
        return text
    places = value.denominator.bit_length()
    scaled = value * 10**places
    if value < 0 or value.denominator == 1 or scaled.denominator != 1:
        return str(value)
    whole, decimals = divmod(scaled.numerator, 10**places)
    return f"{whole}.{decimals:0{places}}".rstrip("0")


def _bare(term: Expr, last: bool) -> str:
    match term:
        case syntax.Name(name):
            return name
        case syntax.Number():
            return _number(term)
        case syntax.Text(value):
            return _quoted(value)
        case syntax.Binary():
            return _binary(term, last)
        case syntax.Unary("not", operand):
            return f"not {_term(operand, NOT, last)}"
        case syntax.Unary(_, operand):
            return f"-{_term(operand, NEGATION)}"
        case syntax.Comparison(operands, relations):
            rest = [f"{sign} {_term(side, SUM)}" for sign, side in zip(relations, operands[1:], strict=True)]
            return " ".join([_term(operands[0], SUM), *rest])
        case syntax.Rate(left, relation, right, depends):
            return f"{_term(left, SUM)} {relation}{f'[{_terms(depends)}]' if depends else ''} {_term(right, SUM)}"
        case syntax.SetOf(domain):
            return _domain(domain)
        case syntax.Member(element, domain):
            return f"{_term(element, SUM)} in {_domain(domain)}"
        case syntax.Property(subject, name, arguments, where):
            return f"{_term(subject, SUM)} is {_applied(name, arguments)}" + (f" on {_domain(where)}" if where else "")
        case syntax.Call(function, arguments):
            return _applied(_term(function, ATOM), arguments)
        case syntax.Bars("abs", operand):
            doubled = isinstance(operand, syntax.Bars) and operand.function == "abs"
            return f"|({_term(operand)})|" if doubled else f"|{_term(operand, SUM)}|"
        case syntax.Bars(_, operand):
            return f"‖{_term(operand, SUM)}‖"
        case syntax.Index(array, indices):
            parts = [_term(i) if isinstance(i, Expr) else _domain(i) if isinstance(i, Domain) else ":" for i in indices]
            return f"{_term(array, ATOM)}[{', '.join(parts)}]"
        case syntax.Vector(items):
            return f"[{_terms(items)}]"
        case syntax.Comprehension(body, binding):
            return f"[{_term(body)} for {_bindings([binding])}]"
        case syntax.Binder(kind, body, bindings, guard):
            return f"{kind}({_looped(body, bindings, guard)})"
        case syntax.Quantifier(kind, bindings, body):
            return f"{kind} {_bindings(bindings)}: {_term(body)}"
        case syntax.Conditional(condition, then, otherwise):
            return f"if {_term(condition)} then {_term(then)} else {_term(otherwise)}"
        case syntax.Lambda(parameters, body):
            head = parameters[0] if len(parameters) == 1 else f"({', '.join(parameters)})"
            return f"{head} => {_term(body)}"
        case syntax.Limit(subject, kind, target, variable, point, side):
            behaviour = f"-> {_term(target, SUM)}" if kind == "->" else f"= {kind}({_term(target)})"
            return f"{_term(subject, SUM)} {behaviour} as {variable} -> {_term(point, SUM)}{side}"
    raise TypeError(f"not a term: {term!r}")


def _binary(term: syntax.Binary, last: bool) -> str:
    operator, level = term.operator, BINARY_LEVELS[term.operator]
    if operator == "^":
        return f"{_term(term.left, ATOM)}^{_term(term.right, POWER)}"
    if operator == "implies":
        return f"{_term(term.left, level + 1)} implies {_term(term.right, level, last)}"
    # A loop down the left side, so that a long sum built by code costs no stack.
    links = [term]
    while level != IFF and isinstance(links[-1].left, syntax.Binary) and _level(links[-1].left) == level:
        links.append(links[-1].left)
    parts = [_term(links[-1].left, level + (level == IFF))]
    for count, link in enumerate(reversed(links)):
        # Parentheses keep the reader from regrouping a long chain, unless it is too high to be read any other way.
        if count and count % LONGEST_CHAIN == 0 and len(links) < MAX_HEIGHT:
            parts = ["(", *parts, ")"]
        numerator = link.left.operand if isinstance(link.left, syntax.Unary) else link.left
        fraction = link.operator == "/" and all(isinstance(side, syntax.Number) for side in (numerator, link.right))
        parts.append("/" if fraction else f" {(link.operator == '*' and link.sign) or link.operator} ")
        parts.append(_term(link.right, level + 1, last and link is term and level < NOT))
    return "".join(parts)
