"""Complex eigenvalues and the spectral radius: by induced norms, Doeblin's bound, and an eigenvector's forms."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import throughout
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.existentials import with_witness
from lemmacheck.checkers.spectra.variational import bound_at
from lemmacheck.checkers.spectra.views import ROOTS, VALUES, Argument, among, is_unaided, polarities, written_as
from lemmacheck.claims.core.signature import INT, MATRIX, REAL, SEQUENCE, Sort
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    between,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    function,
    lt,
    make,
    not_,
    or_,
    subterms,
)
from lemmacheck.claims.lowering.values import fold

_OPAQUE: Final = (*ROOTS, *VALUES)
_NORMS: Final = ("radius_below_opnorm", "radius_below_rows", "radius_below_columns")
_SHARE: Final = 0.6


def _is_stochastic(goal: Goal, n: Term, matrix: Term) -> bool:
    """Whether its rows seem to add up to 1."""
    return goal.is_likely(throughout(ONE, n, lambda i: eq(fold("sum", n, matrix(i)), 1)))


@rule(
    40.95,
    on=["le", "lt"],
    when=lambda goal: among(["spectral_radius"], goal.claim),
    sooner={3.65: is_unaided},
    is_logic=True,
    share=0.8,
)
def radius_by_norms(goal: Goal) -> Iterator[Step]:
    """From above by an induced norm, and from below by the sum of a row, if all rows have the same."""
    for radius, side in [found for found in polarities(goal.claim) if found[0].op == "spectral_radius"][:1]:
        n, matrix = radius.args
        for name in _NORMS if side < 0 else ():
            argument = Argument.about(goal)
            bound = argument.cite(name, n=n, A=matrix)[0].args[1]
            if (relaxed := argument.relax({radius: (bound, side)})).is_likely():
                yield argument.step(relaxed, share=_SHARE)
        if side > 0:
            argument = Argument.about(goal)
            total = ONE if _is_stochastic(argument.goal, n, matrix) else fold("sum", n, matrix(ONE))
            _, bound = argument.cite("real_eigenvalue", n=n, A=matrix, a=total, x=function([INT], lambda _: ONE))
            relaxed = argument.relax({radius: (bound.args[0], side)})
            if all(subgoal.is_likely() for subgoal in (*argument.conditions, relaxed)):
                yield argument.step(relaxed)


def _root_of(argument: Argument, root: Term) -> tuple[dict[str, Term], list[Term]]:
    """The givens of a fact about the root, and its membership of the spectrum, for which there are then reasons."""
    n, matrix, k = root.args
    givens = {"n": n, "A": matrix, "a": make("root_re", *root.args), "b": make("root_im", *root.args)}
    *_, member = assumptions("has_eigenvector", **givens)
    argument.require(between(1, k, n))
    argument.reasons.append(later(rules.instance, not_(member), k))
    return givens, [member]


def _by_modulus(argument: Argument, bound: Term) -> Iterator[Step]:
    """With a cited bound in place of the modulus, or beside it if the claim does not have that as it stands."""
    goal = argument.goal
    if written := written_as(bound.args[0], goal.claim):
        goal = argument.relax({written[0]: (bound.args[1], -1)})
    else:
        argument.known.append(bound)
    if goal.is_likely():
        yield argument.step(goal, _OPAQUE, _SHARE)


def _on_the_diagonal(argument: Argument, root: Term, is_triangular: Term) -> Step:
    givens, member = _root_of(argument, root)
    argument.require(next(filter(argument.goal.is_likely, is_triangular.args)))
    k, holds = argument.obtain(*argument.cite("spectrum_of_triangular", [*member, is_triangular], **givens))
    argument.name(k)
    *inside, is_real, is_entry = conjuncts(holds)
    goal = argument.rewrite(
        argument.rewrite(argument.goal.assuming(*inside), is_real, givens["b"]), is_entry, givens["a"]
    )
    return argument.step(goal, share=_SHARE)


def _by_eigenvector(argument: Argument, root: Term) -> Iterator[Step]:
    givens, member = _root_of(argument, root)
    x, inner = argument.obtain(*argument.cite("unit_eigenpair", member, **givens))
    y, holds = argument.obtain(inner)
    is_unit, *equations = conjuncts(holds)
    forms, parts = argument.cite("forms_of_eigenpair", equations, **givens, x=x, y=y), among(ROOTS, argument.goal.claim)
    argument.known += [is_unit, *(form for form in forms if set(among(ROOTS, form)) <= set(parts))]
    for vector in (y, x):
        argument.name(vector)
        bound_at(argument, givens["n"], vector)
    yield from argument.by_algebra(argument.goal, _OPAQUE)


@rule(
    40.96,
    when=lambda goal: among(ROOTS, goal.claim),
    sooner={3.65: is_unaided},
    nests="never",
    is_logic=True,
    share=0.8,
)
def complex_eigenvalue(goal: Goal) -> Iterator[Step]:
    root, informed = among(ROOTS, goal.claim)[0], Argument.about(goal).goal
    n, matrix, _ = root.args
    *_, is_triangular, _ = assumptions("spectrum_of_triangular", n=n, A=matrix, a=ZERO, b=ZERO)
    if any(map(informed.is_likely, is_triangular.args)):
        yield _on_the_diagonal(Argument.about(goal), root, is_triangular)
    if goal.claim.op in ("le", "lt"):
        givens, member = _root_of(argument := Argument.about(goal), root)
        yield from _by_modulus(argument, *argument.cite("modulus_below_radius", member, **givens))
        if _is_stochastic(informed, n, matrix):
            givens, member = _root_of(argument := Argument.about(goal), root)
            least = function([INT], lambda j: -fold("largest", n, lambda i: -matrix(i, j)))
            yield from _by_modulus(argument, *argument.cite("doeblin_bound", member, **givens, c=least))
    yield from _by_eigenvector(Argument.about(goal), root)


@rule(0.95, on=["exists"], when=lambda goal: among(ROOTS, goal.claim, closed=False), is_logic=True, share=0.4)
def root_as_witness(goal: Goal) -> Iterator[Step]:
    """An index that is asked for is that of an eigenvalue in sight. Two reals are the parts of one that exists."""
    for k in dict.fromkeys(root.args[2] for root in among(ROOTS, goal.claim) if goal.claim.args[0].data == INT):
        yield with_witness(goal, k)
    argument, body = Argument.about(goal), goal.claim.args[0].args[0]
    if goal.claim.args[0].data != REAL or body.op != "exists" or body.args[0].data != REAL:
        return
    for known in (h for h in reversed(argument.goal.hypotheses) if h.op == "exists" and h.args[0].data == INT):
        k, holds = argument.obtain(known)
        for root in among(ROOTS, holds)[:1]:
            inner = goal.claim.args[0](a := make("root_re", *root.args))
            wanted = inner.args[0](b := make("root_im", *root.args))
            argument.specialise(not_(goal.claim), a)
            argument.specialise(not_(inner), b)
            argument.name(k)
            yield argument.step(argument.goal.without(known).assuming(holds).showing(wanted))
            return


def _definitions(goal: Goal) -> list[Term]:
    """The hypotheses about all numbers and, within that, all vectors."""
    numbers = (h for h in goal.hypotheses if h.op == "forall" and h.args[0].data == REAL)
    return [h for h in numbers if any(part.op == "lam" and part.data == SEQUENCE for part in subterms(h))]


def _at_real_eigenpair(argument: Argument, formula: Term, value: Term, vector: Term) -> Term:
    """The first number and the first vector of its quantifiers are the real parts, and the others are zero."""
    values: dict[Sort, Term] = {REAL: value, SEQUENCE: vector}
    zeros: dict[Sort, Term] = {REAL: ZERO, SEQUENCE: function([INT], lambda _: ZERO)}
    while universal := next((c for c in disjuncts(formula) if c.op == "forall" and c.args[0].data in zeros), None):
        sort = universal.args[0].data
        instance = argument.specialise(universal, values.pop(sort, zeros[sort]))
        formula = or_(*(instance if case is universal else case for case in disjuncts(formula)))
    return formula


@rule(3.7, on=["lt"], when=lambda goal: goal.claim.args[1].op == "sum" and _definitions(goal), nests="never", share=0.5)
def by_eigenvectors(goal: Goal) -> Iterator[Step]:
    """A form is positive if the least eigenvalue is, and a hypothesis may speak of that through its eigenvector."""
    n, matrix, x = goal.claim.args[1].args[1], fresh(MATRIX), fresh(SEQUENCE)
    (pattern,) = conclusions("form_of_definite", n=n, A=matrix, x=x)
    for found in islice(matches(pattern, goal.claim, frozenset([matrix, x]), {}), 1):
        argument, givens = Argument.about(goal), {"n": n, "A": found[matrix], "k": n}
        least = make("eigenvalue", *givens.values())
        argument.cite("form_of_definite", [lt(0, least)], **givens, x=found[x])
        vector, holds = argument.obtain(*argument.cite("unit_eigenvector", **givens))
        argument.name(vector)
        argument.known += [holds, *(_at_real_eigenpair(argument, h, least, vector) for h in _definitions(goal))]
        yield argument.step(goal.without(*_definitions(goal)).showing(lt(0, least)), VALUES)
