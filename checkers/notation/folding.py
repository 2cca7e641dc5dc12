"""Folds a term, or some of its summands or factors, into the largest abbreviation that matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.notation import arrays
from lemmacheck.checkers.notation.abbreviations import Abbreviation, Parameter, is_hole
from lemmacheck.checkers.notation.context import Context, Unfit
from lemmacheck.checkers.notation.forms import ASSOCIATIVE, canonical, complexity, parts, scaled, split
from lemmacheck.checkers.notation.matching import Filling, Matcher, filled
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, arrow
from lemmacheck.claims.core.terms import Term, make, num, subterms
from lemmacheck.claims.syntax.traversal import free_names, rewrite, walk

#: The operators that the language says only through a built-in.
_OPAQUE: Final = frozenset({"named", "det", "inverse", "rank", "opnorm", "theory", "lam"})
_MOST_TRIES: Final = 8


class _Match(NamedTuple):
    """The term is the pattern times `scale`, among the parts in `rest`."""

    filling: Filling
    scale: Fraction = Fraction(1)
    rest: Sequence[Term] = ()


def fold(context: Context, term: Term) -> Term | None:
    texts = context.vocabulary.texts
    if (text := texts.get(term) or texts.get(canonical(term))) and _has_room(context, text):
        return context.stand_in(text, term.sort)
    for abbreviation, matcher, start in _placements(context, list(context.vocabulary.candidates(term))):
        if context.fuel.left < 0:
            break
        for filling, scale, rest in islice(_matches(abbreviation, matcher, start, term), _MOST_TRIES):
            with context.attempt():
                stand_in = _stand_in(context, abbreviation, filling)
                return _replaced(
                    term, abbreviation.pattern.op, stand_in if scale == 1 else scaled(stand_in, scale), rest
                )
    return None


def _has_room(context: Context, text: syntax.Expr) -> bool:
    length = len(list(islice(walk(text), max(context.parts_left, 0) + 1)))
    if length > context.parts_left:
        return False
    context.parts_left -= length
    return True


def _placements(
    context: Context, candidates: Sequence[Abbreviation]
) -> Iterator[tuple[Abbreviation, Matcher, Filling]]:
    """An array is sought as the whole of the one being written, and then at any indices."""
    for each in candidates:
        if each.indices and len(each.indices) == len(context.axes):
            matcher = Matcher(each.holes, context.fuel, context.axes)
            sizes = [pair for pair in zip(each.shape, context.shape, strict=True) if not is_hole(pair[1])]
            start = dict(zip(each.indices, context.axes, strict=True))
            yield from ((each, matcher, filling) for filling in matcher.match_all(sizes, start))
        if not each.indices or each.origin == "name":
            yield each, Matcher(each.holes, context.fuel), {}
    for each in candidates:
        # `x[i] * y[j]` is no better as an entry of `outer(x, y)`.
        if each.indices and each.origin != "name" and any(part.op == "lam" for part in subterms(each.pattern)):
            yield each, Matcher(each.holes, context.fuel), {}


def _matches(abbreviation: Abbreviation, matcher: Matcher, start: Filling, term: Term) -> Iterator[_Match]:
    pattern = abbreviation.pattern
    if pattern.op not in ASSOCIATIVE:
        yield from map(_Match, matcher.match(pattern, term, start))
    elif pattern.op == "mul":
        (own, wanted), (coefficient, offered) = split(pattern), split(term)
        # `floor(-x)` is `-ceil(x)`. But where `let h = x / 2`, an `x` is not `2 * h`.
        is_sign = own == 1 or (own == -1 and abbreviation.origin != "name")
        if is_sign or complexity(num(coefficient / own)) < complexity(num(coefficient)):
            for filling, rest in matcher.cover("mul", wanted, offered, start):
                yield _Match(filling, coefficient / own, rest)
    else:
        for scale in _scales(abbreviation, term):
            wanted = parts(pattern.op, pattern if scale == 1 else scaled(pattern, scale))
            for filling, rest in matcher.cover(pattern.op, wanted, term.args, start):
                yield _Match(filling, scale, rest)


def _scales(abbreviation: Abbreviation, term: Term) -> list[Fraction]:
    """The normal form multiplies sums out."""
    if term.op != "add" or abbreviation.origin == "built-in":
        return [Fraction(1)]
    own = split(abbreviation.pattern.args[-1])[0]
    return list(dict.fromkeys([Fraction(1), *(split(part)[0] / own for part in term.args if part.op != "num")]))


def _replaced(term: Term, op: str, folded: Term, rest: Sequence[Term]) -> Term:
    """The folded part stands where the first of its pieces stood."""
    if not rest:
        return folded
    pieces = [part for part in parts(op, term) if part.op != "num"]
    position = next((k for k, part in enumerate(pieces) if part not in rest), 0) + sum(p.op == "num" for p in rest)
    return make(op, *rest[:position], *parts(op, folded), *rest[position:])


def _stand_in(context: Context, abbreviation: Abbreviation, filling: Filling) -> Term:
    text = _text(context, abbreviation, filling)
    if abbreviation.indices:
        shape = tuple(filled(size, filling) for size in abbreviation.shape)
        text = arrays.entry(context, text, shape, [filling.get(index, index) for index in abbreviation.indices])
    elif context.axes and not abbreviation.is_entrywise:  # A number, among the parts of an array.
        return context.stand_in(text, abbreviation.pattern.sort)
    stand_in = context.stand_in(text, arrow([INT] * len(context.axes), abbreviation.pattern.sort))
    if context.axes:
        context.shapes[stand_in] = context.shape
    return stand_in(*context.axes)


def _text(context: Context, abbreviation: Abbreviation, filling: Filling) -> syntax.Expr:
    template, parameters = abbreviation.text, abbreviation.parameters
    if abbreviation.origin == "built-in" and not context.free_names.isdisjoint(free_names(template) - set(parameters)):
        raise Unfit
    written = {name: _argument(context, abbreviation, parameter, filling) for name, parameter in parameters.items()}
    binders = (node for node in walk(template) if isinstance(node, syntax.Binding | syntax.Lambda))
    inner = {
        name for node in binders for name in ([node.name] if isinstance(node, syntax.Binding) else node.parameters)
    }
    if inner and not inner.isdisjoint(set(written).union(*map(free_names, written.values()))):
        raise Unfit
    if not _has_room(context, template):
        raise Unfit

    def completed(node: syntax.Node) -> syntax.Node:
        if isinstance(node, syntax.Property) and node.domain == syntax.NamedDomain("real"):
            return replace(node, domain=None)
        if isinstance(node, syntax.Name) or (isinstance(node, syntax.NamedDomain) and node.name.startswith("?")):
            return written.get(node.name, node)
        return node

    return rewrite(template, completed)


def _argument(context: Context, abbreviation: Abbreviation, parameter: Parameter, filling: Filling) -> syntax.Node:
    term = filled(parameter.term, filling)
    if abbreviation.is_entrywise:
        return context.expression(term)
    shape = tuple(filled(size, filling) for size in parameter.shape)
    moving = set(context.axes)
    if abbreviation.origin == "built-in" and abbreviation.pattern.op == "sum":
        # `dot(A[i], x[i])` is no better as an entry of `A @ x[i]`.
        moving.update(filling.get(index, index) for index in abbreviation.indices)
    if any(map(is_hole, term.free)) or any(not part.free.isdisjoint(moving) for part in (term, *shape)):
        raise Unfit
    if parameter.kind == "array":
        is_needed = abbreviation.origin == "name" or not _OPAQUE.isdisjoint(_roots(abbreviation.pattern))
        wants_arrays = context.wants_arrays or not _is_bare_fold(abbreviation)
        return arrays.array(context, term, shape, wants_arrays, may_spell_out=is_needed)
    with context.along():
        return context.domain(term) if parameter.kind == "domain" else context.expression(term)


def _roots(pattern: Term) -> list[str]:
    return [pattern.op, *(arg.op for arg in pattern.args if pattern.op in ("not", "eq"))]


def _is_bare_fold(abbreviation: Abbreviation) -> bool:
    """Such as `sum(x)` and `x = y`, whose lowering may as well be about the first terms of a sequence."""
    shapes = [parameter.shape for parameter in abbreviation.parameters.values()]
    root, *other_factors = split(abbreviation.pattern)[1]
    if other_factors or any(len(shape) > 1 for shape in shapes):
        return False
    return root.op == "forall" or (root.op in ("sum", "prod", "largest") and len(shapes) == 1)
