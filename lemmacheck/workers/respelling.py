"""Rewrites notation that is now refused as ambiguous, to spell out the reading that the first release took.

This is not trusted: the kernel judges the new text, and `verify` prints that text.
"""

import re
from dataclasses import replace
from itertools import count

from lemmacheck.claims.errors import Doubt, InputError, Place
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Bars, Binary, Binding, Comparison, Expr, Let, Name, Node, Number
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import make_problem, parse_expression, parse_problem
from lemmacheck.claims.syntax.traversal import free_names, rewrite, walk


def respelled(statement: str) -> str:
    """The statement itself if it can be read. Raises `InputError` if something in it has no such spelling."""
    text = statement
    while True:
        try:
            lower(problem := parse_problem(text))
        except InputError as error:
            mended = error.doubt and _mended(text, error.doubt, error.doubt.parts or (error.place,))
            if not mended or mended == text:
                raise
            text = mended
        else:
            return text if text == statement else make_problem(problem.claim, problem.definitions).text


def _mended(text: str, doubt: Doubt, places: tuple[Place, ...]) -> str:
    """The first four kinds stop the reader, so they are mended in the text, and the others in the tree."""
    match doubt.notation:
        case "arrows":
            return _substituted(text, "⇒|⟹|==>", " implies ")
        case "second line":
            return _replaced(text, places[0], "- ")
        case "exponent":
            number = parse_expression(text[_span(text, places[0])])
            assert isinstance(number, Number)
            return _replaced(text, places[0], show(replace(number, text="")))
        case "constant":
            constant = show(parse_expression(text[_span(text, places[0])]))
            name = _unused(f"constant_{constant}", text)
            for place in sorted(places, key=lambda place: (place.line, place.column), reverse=True):
                text = _replaced(text, place, name)
            return f"def {name} = {constant}\n{text}"
    return _with_terms_mended(text, doubt, places)


def _with_terms_mended(text: str, doubt: Doubt, places: tuple[Place, ...]) -> str:
    problem = parse_problem(text)
    nodes = [node for root in (problem.claim, *problem.definitions.values()) for node in walk(root)]
    declared = {*problem.definitions, *(node.name for node in nodes if isinstance(node, Binding | Let))}
    declared.update(name for node in nodes for name in getattr(node, "parameters", None) or ())
    i, j = _unused("i", text), _unused("j", text)
    built_in: set[str] = set()

    def spelled_out(node: Node) -> str | None:
        match doubt.notation, node:
            case "test", Comparison(operands, relations) if any(side.place in places for side in operands):
                links = zip(operands, relations, operands[1:], strict=False)
                return " and ".join(f"({_for_all_entries(*link, places, i)})" for link in links)
            case _ if node.place not in places:
                return None
            case "bars", Bars(_, operand):
                return f"abs({show(operand)})"
            case "^T", Binary("^", base):
                return f"({show(base)})^(1 * T)"
            case "×", Binary() as product:
                return show(replace(product, sign=""))
            case "matrix exponent", Binary("^", Name("e"), exponent) if "e" not in declared:
                return f"exp({show(exponent)})"
            case "matrix exponent", Binary("^", base, exponent):
                b, a = f"({show(base)})", f"({show(exponent)})"
                return f"[[{b}^{a}[{i}, {j}] for {j} in 1..len({a}[{i}])] for {i} in 1..len({a})]"
        return None

    def mended(node: Node) -> Node:
        if (spelling := spelled_out(node)) is None:
            return node
        term = parse_expression(spelling)
        built_in.update(free_names(term) - free_names(node))
        return term

    definitions = {name: rewrite(definition, mended) for name, definition in problem.definitions.items()}
    claim = rewrite(problem.claim, mended)
    # The user's own `abs` would give the new text another meaning, so it is renamed first.
    if hidden := min(built_in & declared, default=""):
        return _substituted(text, rf"\b{hidden}(?![\w'])", _unused(f"own_{hidden}", text))
    return make_problem(claim, definitions).text


def _for_all_entries(left: Expr, relation: str, right: Expr, arrays: tuple[Place, ...], index: str) -> str:
    a, b = (f"({show(side)})" + f"[{index}]" * (side.place in arrays) for side in (left, right))
    array = next((side for side in (left, right) if side.place in arrays), None)
    quantifier = "exists" if relation == "!=" else "forall"
    return f"{quantifier} {index} in 1..len({show(array)}): {a} {relation} {b}" if array else f"{a} {relation} {b}"


def _unused(stem: str, text: str) -> str:
    words = set(re.findall(r"\w+", text))
    return next(name for k in count() if (name := f"{stem}{k or ''}") not in words)


def _substituted(text: str, pattern: str, new: str) -> str:
    """Outside strings and comments."""
    return re.sub(rf'("[^"]*"|#.*)|{pattern}', lambda match: match[1] or new, text)


def _span(text: str, place: Place) -> slice:
    start = sum(len(line) + 1 for line in text.split("\n")[: place.line - 1]) + place.column - 1
    return slice(start, start + place.width)


def _replaced(text: str, place: Place, new: str) -> str:
    span = _span(text, place)
    return text[: span.start] + new + text[span.stop :]
