"""Rayleigh quotients: a bound on an eigenvalue or a singular value is traded for one on a form or a stretch, and back.

A value that no vector's form bounds from the side on which it is needed gets a vector of its own: an eigenvector, or by
Courant and Fischer one that meets the constraints of up to three values. All other values are bounded at that vector.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice, product
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.spectra.views import (
    VALUES,
    Argument,
    Value,
    among,
    is_evident,
    is_likely_symmetric,
    is_unaided,
    polarities,
)
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, MATRIX, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    conjuncts,
    disjuncts,
    fresh,
    function,
    le,
    lt,
    make,
    not_,
    subterms,
)
from lemmacheck.claims.lowering.values import fold

_MAX_VECTORS: Final = 3
_MAX_CONSTRAINED: Final = 3
_SHARE: Final = 0.7


class _Demand(NamedTuple):
    """A value that needs a lower bound for side 1, and an upper one for -1."""

    value: Value
    side: int

    @property
    def constraints(self) -> Term:
        return self.value.k - 1 if self.side > 0 else self.value.n - self.value.k


def _demands(goal: Goal, *formulas: Term) -> list[_Demand]:
    """Those that the form at an arbitrary vector does not meet."""
    wanted = (_Demand(Value.of(term), side) for term, side in polarities(*formulas) if term.op in (*VALUES, "opnorm"))
    return [demand for demand in wanted if not is_evident(goal, le(demand.constraints, 0))]


def _image(n: Term, matrix: Callable[[Term, Term], Term], x: Term) -> Term:
    return function([INT], lambda i: fold("sum", n, lambda j: matrix(i, j) * x(j)))


# What is known at a vector


def _law_at_vectors(goal: Goal, value: Value, n: Term, has_form: bool) -> str | None:
    """The fact by which a value bounds all vectors of size n."""
    if value.term.op == "eigenvalue":
        return "rayleigh_quotient" if value.n is n and value.k in (ONE, n) else None
    if value.term.op == "opnorm":
        return "rayleigh_bound" if value.m is value.n is n and has_form else None
    if n in (value.m, value.n) and is_evident(goal, le(n, value.k)):
        return "least_stretch" if value.n is n else "least_stretch_of_row"
    return None


def _inner_products(argument: Argument, hypothesis: Term, n: Term, x: Term) -> Iterator[Term]:
    """Of x with the sides of an equation of vectors."""
    entry = function([INT], lambda i: disjuncts(hypothesis.args[0](i))[-1])
    if entry.args[0].op == "eq" and integer_range(hypothesis) == (ONE, n):
        left, right = (function([INT], lambda i, side=side: x(i) * entry(i).args[side]) for side in (0, 1))
        yield argument.cite("equal_terms", a=left, b=right, low=ONE, high=n)[0]


def bound_at(argument: Argument, n: Term, x: Term, has_form: bool = True) -> None:
    """What the values of the goal, and its hypotheses on vectors, say at a vector of size n."""
    goal = argument.goal
    present = among((*VALUES, "opnorm"), goal.formula)
    for value in map(Value.of, present):
        if name := _law_at_vectors(goal, value, n, has_form):
            bounds = argument.cite(name, **value.givens, x=x)
            argument.known += [bound for bound in bounds if set(among(VALUES, bound)) <= set(present)]
    for h in goal.hypotheses:
        if kind(h) == "psd" and h.args[1] is n:
            argument.known += argument.cite("psd_form", n=n, A=h.args[2], x=x)
        elif h.op == "forall" and h.args[0].data == SEQUENCE:
            argument.known.append(argument.specialise(h, x))
        elif h.op == "forall" and h.args[0].data == INT and among(VALUES, h):
            argument.known += _inner_products(argument, h, n, x)


def _bound_with_solutions(argument: Argument, n: Term, x: Term, has_form: bool) -> None:
    """Where the claim has an inverse, at `inv(A) @ x` instead, with Cauchy-Schwarz between the two."""
    entries = (part for part in subterms(argument.goal.claim) if part.op == "inverse" and part.args[0] is n)
    inverted = dict.fromkeys(entry.args[1] for entry in entries if not entry.args[1].loose)
    if not inverted:
        bound_at(argument, n, x, has_form)
    for matrix in inverted:
        y = _image(n, partial(make, "inverse", n, matrix), x)
        bound_at(argument, n, y, has_form)
        argument.known += argument.cite("squared_inner_product", n=n, x=x, y=y)
        for value in map(Value.of, among(["singular_value"], argument.goal.claim)):
            argument.known += argument.cite("coercive_solution", n=n, x=x, y=y, c=value.term)


# Choosing the vector


def _eigenvector(argument: Argument, value: Value) -> tuple[Term, Term]:
    """The vector, and the equation of the value with its form or its stretch."""
    is_form = value.term.op == "eigenvalue"
    name = "unit_eigenvector" if is_form else "singular_vector"
    if value.term.op == "opnorm":
        is_form = value.m is value.n and is_likely_symmetric(argument.goal, value.n, value.matrix)
        name = "opnorm_as_form" if is_form else "opnorm_attained"
    x, holds = argument.obtain(*argument.cite(name, **value.givens))
    argument.name(x)
    argument.known.append(conjuncts(holds)[0])
    _bound_with_solutions(argument, value.n, x, is_form)
    for factor in map(Value.of, among(["singular_value"], argument.goal.formula)):
        if factor.n is value.n and unknowns(factor.matrix) < unknowns(value.matrix):
            bound_at(argument, factor.m, _image(factor.n, factor.matrix, x), has_form=False)
    return x, holds


def _as_form(goal: Goal, value: Value) -> Step:
    _, holds = _eigenvector(argument := Argument.about(goal), value)
    informed, argument.known = argument.goal.assuming(*argument.known), []
    return argument.shortened(argument.rewrite(informed, conjuncts(holds)[-1], value.term), VALUES, _SHARE)


def _by_equation(goal: Goal, value: Value) -> Iterator[Step]:
    """An eigenvalue meets the equations that its matrix does, as that of a projection is its own square."""
    x, holds = _eigenvector(argument := Argument.about(goal), value)
    argument.known += conjuncts(holds)
    argument.known += argument.cite("stretch_of_eigenvector", **value.givens, x=x)
    argument.known.remove(conjuncts(holds)[1])
    return argument.by_algebra(argument.goal, VALUES)


def _under_constraints(goal: Goal, demands: Sequence[_Demand]) -> Step:
    argument, n, lists, bounds = Argument.about(goal), demands[0].value.n, [], {}
    for value, side in demands:
        name = "form_{}_eigenvalue" if value.term.op == "eigenvalue" else "stretch_{}_singular_value"
        lists.append(argument.obtain(*argument.cite(name.format("below" if side > 0 else "above"), **value.givens)))
    counts, rows = [*(demand.constraints for demand in demands), ZERO], [matrix for matrix, _ in (*lists, lists[0])]
    # A constraint to spare makes the vector orthogonal to an update of rank one, which gives interlacing.
    updates = sorted((v for v in goal.claim.free if v.sort == SEQUENCE), key=hash)
    if is_spare := len(demands) == 2 and len(updates) == 1 and is_evident(goal, lt(add(*counts, ONE), n)):
        counts[2], rows[2] = ONE, function([INT], lambda _: updates[0])
    givens = dict(zip("abc", counts, strict=False)) | dict(zip("PQR", rows, strict=False))
    x, holds = argument.obtain(*argument.cite("fewer_constraints_than_unknowns", n=n, **givens))
    argument.name(x)
    has_form = any(demand.value.term.op == "eigenvalue" for demand in demands)
    argument.known.append(conjuncts(holds)[0 if has_form else 1])
    if is_spare:
        argument.known.append(argument.specialise(conjuncts(holds)[-1], ONE))
    for (value, side), (_, universal) in zip(demands, lists, strict=True):
        link = disjuncts(argument.specialise(universal, x))[-1]
        if (value.term, side) in polarities(goal.claim):
            bounds[value.term] = link.args[side < 0], side
        if value.term in among(VALUES, *argument.goal.hypotheses):
            argument.known.append(link)
    bound_at(argument, n, x, has_form)
    return argument.shortened(argument.relax(bounds), VALUES, _SHARE)


def _vectors(goal: Goal, n: Term) -> list[Term]:
    """Those of size n: the arguments of the claim's quadratic forms, and else the vectors that sums run over."""
    x, matrix = fresh(SEQUENCE), fresh(MATRIX)
    form = fold("sum", n, lambda i: x(i) * _image(n, matrix, x)(i))
    totals = [part for part in closed_parts(goal.claim) if part.op == "sum" and part.args[1] is n]
    found = [values[x] for total in totals for values in islice(matches(form, total, frozenset([x, matrix]), {}), 1)]
    sums = (part for part in subterms(goal.claim, *goal.hypotheses) if part.op == "sum" and part.args[1] is n)
    entries = (part for part in subterms(*sums) if part.op == "apply" and part.args[-1].op == "bound")
    found = found or [e.args[0](*e.args[1:-1]) for e in entries if not any(arg.loose for arg in e.args[:-1])]
    return list({normal(vector): vector for vector in found}.values())[:_MAX_VECTORS]


def _at_vectors(goal: Goal, n: Term, vectors: Sequence[Term]) -> Iterator[Step]:
    argument = Argument.about(goal)
    for x in vectors:
        _bound_with_solutions(argument, n, x, has_form=False)
    if not among(VALUES, *argument.known):
        return
    for value in map(Value.of, among(["opnorm"], goal.claim)):
        if vectors[1:] and value.m is value.n is n and is_likely_symmetric(argument.goal, n, value.matrix):
            argument.name(value.term)
            for x, y in combinations(vectors, 2):
                argument.known += argument.cite("rayleigh_quotients_apart", **value.givens, x=x, y=y)
    polynomial = [
        bound for bound in argument.known if bound.op == "or" or not any(map(root_degree, closed_parts(bound)))
    ]
    yield from replace(argument, known=polynomial).by_algebra(argument.goal, VALUES)
    yield argument.step(argument.goal, VALUES, _SHARE)


def _in_traces(goal: Goal) -> Iterator[Step]:
    """A positive semidefinite matrix is a sum of outer products, and the form is bounded at each of their vectors."""
    argument = Argument.about(goal)
    present = among(VALUES, argument.goal.formula)
    for value, h in product(map(Value.of, present), argument.goal.hypotheses):
        is_factor = kind(h) == "psd" and unknowns(h) & unknowns(goal.claim) - unknowns(value.matrix)
        if value.term.op == "eigenvalue" and is_factor and h.args[1] is value.n:
            bounds = argument.cite("trace_against_psd", **value.givens, B=h.args[2])
            argument.known += [bound for bound in bounds if set(among(VALUES, bound)) <= set(present)]
    yield from [argument.step(argument.goal, VALUES, _SHARE)] if argument.known else []


def _can_share(goal: Goal, demands: Sequence[_Demand]) -> bool:
    """Whether one vector can meet all their constraints."""
    values = {demand.value for demand in demands}
    if not 1 < len(values) == len(demands) <= _MAX_CONSTRAINED or len({value.n for value in values}) > 1:
        return False
    return is_evident(goal, lt(add(*(demand.constraints for demand in demands)), demands[0].value.n))


def _has_values(goal: Goal) -> bool:
    return bool(unknowns(goal.claim) and among(VALUES, goal.claim, *goal.hypotheses))


def _has_order(goal: Goal) -> bool:
    """Whether it bounds a spectral norm, and Loewner's order may help."""
    is_bounded = any(term.op == "opnorm" and side < 0 for term, side in polarities(goal.claim))
    return is_bounded and any(kind(h) == "psd" for h in goal.hypotheses)


@rule(
    None,
    on=["le", "lt"],
    sooner={3.66: lambda goal: _has_values(goal) and is_unaided(goal), 29.5: _has_order, 41: _has_values},
    nests="never",
    is_logic=True,
    share=0.8,
)
def variational(goal: Goal) -> Iterator[Step]:
    informed = Argument.about(goal).goal
    asked = _demands(informed, goal.claim)
    own = [demand for demand in asked if demand.value.term.op != "opnorm"] or asked
    given = [d for d in _demands(informed, *map(not_, informed.hypotheses)) if d.value.term.op != "opnorm"]
    if not own and any(kind(part) in ("matrix_power", "fix", "matrix_exp") for part in subterms(goal.claim)):
        return
    for demands in (own, own + given) if given else (own,):
        yield from [_under_constraints(goal, demands)] if _can_share(informed, demands) else []
    sizes = dict.fromkeys(n for term in among(VALUES, informed.formula) for n in Value.of(term)[1:3])
    tests = [(n, vectors) for n in sizes if (vectors := _vectors(informed, n))]
    values = dict.fromkeys(demand.value for demand in own or ([] if tests else given))
    forms = (_as_form(goal, value) for value in values)
    tested = (step for n, vectors in tests for step in _at_vectors(goal, n, vectors))
    has_own_vectors = unknowns(goal.claim).difference(*map(unknowns, among((*VALUES, "opnorm"), goal.claim)))
    yield from chain(tested, forms) if has_own_vectors else chain(forms, tested)
    yield from (step for value in values if value.term.op == "eigenvalue" for step in _by_equation(goal, value))
    yield from _in_traces(goal) if not tests and not own else ()
    for n in sizes if not tests and not own else ():
        yield from _at_vectors(goal, n, [function([INT], lambda _: ONE)])


@rule(
    3.665, on=["eq", "not"], when=lambda goal: among(VALUES, goal.claim) and is_unaided(goal), nests="never", share=0.4
)
def eigenvalue_equation(goal: Goal) -> Iterator[Step]:
    values = among(VALUES, goal.claim)
    if len(values) == 1 and values[0].op == "eigenvalue" and unknowns(goal.claim) == unknowns(values[0]):
        yield from _by_equation(goal, Value.of(values[0]))
