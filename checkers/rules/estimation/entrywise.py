"""Links from estimates of single entries: above all, the Lipschitz bounds of activations."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import chain, islice, permutations
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import combined, transitive, weakened
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import Assignment
from lemmacheck.checkers.engine.proofs import Stuck, required
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.engine.shapes import abstracted
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.rules.estimation.bounds import Bounds, schemes_of
from lemmacheck.checkers.rules.estimation.laws import Laws
from lemmacheck.checkers.rules.estimation.links import Link, Reach, below_size, given, respelt
from lemmacheck.checkers.rules.estimation.norms import Norm, arrays_in, as_norm, bindings
from lemmacheck.checkers.rules.estimation.operations import expanded, is_image
from lemmacheck.checkers.rules.estimation.scope import Scope
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    and_,
    eq,
    fresh,
    function,
    lam,
    le,
    make,
    num,
    substitute,
    subterms,
    uncurry,
    var,
)

_SLOPES: Final = tuple(Fraction(2) ** k for k in (-2, -1, 0, 1))
_X, _Y = var("%x"), var("%y")
#: That a norm grows with the sizes of the entries, or at least depends on them alone.
_MONOTONE: Final = ("norms_monotone", "matrix_norms_monotone", "norm_monotone", "opnorm_extensional")


def by_entries(scope: Scope, bounds: Bounds, laws: Laws, norm: Norm) -> Iterator[Link]:
    """An estimate of each entry is one of the norm. For the spectral norm, the entries have to be equal."""
    indices: list[Term] = []
    for length in norm.shape:
        indices.append(scope.index(ONE, length, norm.term, *indices))
    size = absolute(entry := norm.array(*indices))
    for link in chain(_rewritten(scope, bounds, entry, indices), _factored(scope, bounds, norm, indices)):
        larger = lam(indices, link.larger)
        yield Link(norm.of(larger), partial(_by_fact, scope, norm, larger, indices, link), reach=link.reach)
    if not indices:
        yield from _of_activation(scope.goal, norm.term)
    elif size.op == "abs" and norm.kind.op != "opnorm":
        links = [link for link, name in given(bounds, size) if link.reach and not name]
        links = [link for link in links if not link.larger.free.isdisjoint(indices)]
        if all(map(is_image, views.summands(entry))):
            links += [*_of_activation(scope.goal, size), *laws.by_matching(size)]
        for link in (link for link in links if scope.is_likely(link.guard)):
            larger = lam(indices, link.larger.args[0] if link.larger.op == "abs" else link.larger)
            sizes = link._replace(reasons=partial(_below_size, scope, size, link))
            yield Link(norm.of(larger), partial(_by_fact, scope, norm, larger, indices, sizes))


def _below_size(scope: Scope, size: Term, link: Link) -> list[Theorem]:
    if link.larger.op == "abs":
        return link.reasons()
    return [
        *link.reasons(),
        *below_size(scope, link.larger),
        transitive("le", size, link.larger, absolute(link.larger)),
    ]


def _by_fact(scope: Scope, norm: Norm, larger: Term, indices: Sequence[Term], link: Link) -> list[Theorem]:
    """The link shows that the entries are equal, or else that they are smaller in size."""
    ours, theirs = norm.array(*indices), larger(*indices)
    sizes = le(absolute(ours), absolute(theirs))
    same = rules.congruence(function([REAL], lambda x: le(absolute(ours), absolute(x))), ours, theirs)
    reasons = [*link.reasons(), *scope.granted(link.guard), same]
    _, each = scope.throughout(indices, eq(ours, theirs) if norm.kind.op == "opnorm" else sizes, *reasons)
    for scheme in schemes_of(*_MONOTONE):
        left, right = map(as_norm, scheme.conclusion.args)
        if left and right and (values := bindings(left, norm, (left.array, norm.array), (right.array, larger))):
            on_sizes = and_(*(guard for guard in scheme.guards if not arrays_in(guard)))
            found = [*scheme.instance(values), *weakened(substitute(scheme.conclusion, values))]
            return [each, *found, *scope.granted(substitute(on_sizes, values))]
    raise Stuck("the norm is not known to be monotone")


# These links lead from an entry to one that is equal.


def _rewritten(scope: Scope, bounds: Bounds, entry: Term, indices: Sequence[Term]) -> Iterator[Link]:
    """By an equation of arrays, one side of which is among the terms. From right to left, nothing more is done."""

    def reasons(scheme: Scheme, values: Assignment, scale: Fraction, result: Term) -> list[Theorem]:
        stated = substitute(scheme.conclusion, values)
        return [*scheme.instance(values), combined(entry, result, {stated: Polynomial.number(scale)})]

    related = (s for s in bounds.equations if indices and arrays_in(s.conclusion) & arrays_in(entry))
    for scheme in (s for s in related if [unknown.sort for unknown in s.unknowns] == [INT] * len(indices)):
        ordered = [unknown for _, unknown in scheme.quantifiers]
        for values in (dict(zip(ordered, order, strict=True)) for order in permutations(indices)):
            left, right = (substitute(side, values) for side in scheme.conclusion.args)
            for old, new, sign in [(left, right, 1), (right, left, -1)]:
                words, whole = expanded(old).coefficients, expanded(entry).coefficients
                if arrays_in(old) and len(scales := {whole.get(word, 0) / own for word, own in words.items()}) == 1:
                    (scale,) = scales
                    result = views.tidied(entry + num(scale) * (new - old))
                    if scale and scope.is_likely(guard := scheme.condition(values)):
                        why = partial(reasons, scheme, values, sign * scale, result)
                        yield Link(result, why, guard, Reach.FULL if sign > 0 else Reach.SHALLOW)


def _factored(scope: Scope, bounds: Bounds, norm: Norm, indices: Sequence[Term]) -> Iterator[Link]:
    """As (I + M) y, where the norm of I + M is known. Then y is what is left of the array at M = 0."""
    entry, arrays = norm.array(*indices), arrays_in(norm.term)

    def reasons(product: Term) -> list[Theorem]:
        return [required(scope.showing(eq(entry, product)).prove())]

    for bound, matrix in bounds.norms(arrays) if indices and len(views.summands(entry)) > 1 else ():
        has_identity = any(part.op == "ite" and part.args[0].op == "eq" for part in views.summands(matrix.entry))
        if has_identity and not bound.unknowns and matrix.shape == (norm.shape[0],) * 2:
            zeros = {array: function(uncurry(array.sort)[0], lambda *_: ZERO) for array in arrays_in(matrix.term)}
            cofactor = expanded(substitute(norm.array, zeros)(inner := fresh(INT), *indices[1:])).term()
            product = make("sum", ONE, norm.shape[0], lam([inner], matrix.array(indices[0], inner) * cofactor))
            if zeros.keys() < arrays and scope.showing(eq(entry, product)).is_likely():
                yield Link(product, partial(reasons, product))


# Activations


@cache
def _as_function(term: Term) -> tuple[Term, Term] | None:
    """f and a, where the term is f(a) for a nonlinear f of one number, which is written out."""
    if term.op in ("apply", "add", "mul") or any(arg.op == "lam" for arg in term.args):
        return None
    inner = term.args[0].args if term.op == "ite" else term.args[term.op == "named" :]
    for point in (part for part in inner if part.free and part.sort == REAL):
        if not arrays_in(f := abstracted(term, point)) and all(v.sort == REAL for v in f.free):
            return f, point
    return None


def _of_activation(goal: Goal, term: Term) -> Iterator[Link]:
    """Its Lipschitz bound, or a bound on its size. Samples pick the constant, and the bound is proved as it comes."""
    parts = [views.coefficient_of(part) for part in views.summands(term.args[0])]
    calls = [call for _, core in parts if (call := _as_function(core))]
    if len(calls) != len(parts) or len({f for f, _ in calls}) != 1 or not arrays_in(term):
        return
    f, points, scales = calls[0][0], [point for _, point in calls], [scale for scale, _ in parts]
    families = [[le(absolute(f(_X)), bound)] for bound in (absolute(_X), ONE)] if scales == [1] else []
    if sorted(scales) == [-1, 1]:
        quoted = (part.data for part in subterms(goal.claim) if part.op == "num" and 1 < part.data < 2)
        slopes = map(num, sorted({*_SLOPES, *quoted}))
        families = [[le(absolute(f(_X) - f(_Y)), absolute(slope * (_X - _Y))) for slope in slopes]]
    values = dict(zip((_X, _Y), points[:: int(scales[0]) or 1] if families else (), strict=False))
    general = goal.under(h for h in goal.hypotheses if h.free and h.free <= f.free)

    def reasons(bound: Term) -> list[Theorem]:
        return [rules.substitution(required(general.showing(bound).prove()), list(values), list(values.values()))]

    for bound in (bound for family in families for bound in islice(filter(general.is_likely, family), 1)):
        same, larger = (substitute(side, values) for side in bound.args)
        yield respelt(term, same, Link(larger, partial(reasons, bound)))
