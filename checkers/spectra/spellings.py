"""Rewriting between the spellings of one spectral quantity, and the sums and products over a whole spectrum."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, for_givens
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, throughout
from lemmacheck.checkers.spectra.views import (
    ROOTS,
    VALUES,
    Argument,
    Value,
    among,
    is_evident,
    is_likely_symmetric,
    is_unaided,
    shift_of,
    speaks_of,
    written_as,
)
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, MATRIX
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    disjuncts,
    fresh,
    function,
    le,
    make,
    not_,
    or_,
)
from lemmacheck.claims.lowering.spectra import shorter
from lemmacheck.claims.lowering.values import fold

#: By the operator under a maximum: the facts that give it in closed form.
_MAXIMA: Final = {
    "eigenvalue": ("extreme_eigenvalues", "largest_size_of_eigenvalue"),
    "singular_value": ("extreme_singular_values",),
}
_TOTALS: Final = {
    "eigenvalue": ("eigenvalue_totals", "opnorm_of_symmetric"),
    "singular_value": ("frobenius_by_singular_values", "first_singular_value"),
}


def _spectra(*formulas: Term) -> list[Value]:
    """The first value of each matrix whose values a binder runs over."""
    entries = (term for term in among(VALUES, *formulas, closed=False) if term.loose)
    closed = (term for term in entries if not any(arg.loose for arg in term.args[:-1]))
    return [Value.of(term) for term in dict.fromkeys(make(term.op, *term.args[:-1], ONE) for term in closed)]


def _equations(name: str, value: Value) -> tuple[Term, ...]:
    return conclusions(name, **for_givens(name, value.givens))


def _respelled(argument: Argument, goal: Goal, name: str, value: Value, side: int = 0) -> Goal:
    """From one side of the fact's equations to the other, wherever the goal has a term with that normal form."""
    for equation in _equations(name, value):
        for part in written_as(equation.args[side], goal.formula):
            argument.cite(name, **value.givens)
            goal = argument.rewrite(goal, equation, part)
    return goal


def _at_the_ends(argument: Argument, hypothesis: Term) -> Iterator[Term]:
    """What a hypothesis on all the values of a matrix says of the first and the last."""
    is_about_all = hypothesis.op == "forall" and hypothesis.args[0].data == INT and _spectra(hypothesis)
    for end in (is_about_all and integer_range(hypothesis)) or ():
        *guards, said = disjuncts(hypothesis.args[0](end)) or [and_()]
        if is_evident(argument.goal, condition := not_(or_(*guards))):
            argument.specialise(hypothesis, end)
            argument.require(condition)
            yield said


@rule(40.8, when=speaks_of(*VALUES, *ROOTS, "spectral_radius"), sooner={3.55: is_unaided}, nests="never", is_logic=True)
def respelling(goal: Goal) -> Iterator[Step]:
    """Maxima become values at an index, and those norms where they are. A rank tells which singular values are zero."""
    argument = Argument.about(goal)
    new = informed = argument.goal
    for value in _spectra(informed.formula):
        for name in _MAXIMA[value.term.op]:
            new = _respelled(argument, new, name, value)
    new = new.assuming(*(said for h in informed.hypotheses for said in _at_the_ends(argument, h)))
    ranks = [part for part in closed_parts(informed.formula) if part.op == "rank"]
    for n, matrix in (part.args for part in closed_parts(*informed.hypotheses) if part.op == "det"):
        if any(Value.of(term).matrix is matrix for term in among(["singular_value"], new.formula)):
            new = new.assuming(*argument.cite("full_rank", n=n, A=matrix))
            ranks.append(make("rank", n, n, matrix))
    for m, n, matrix in (rank.args for rank in ranks):
        new = new.assuming(*argument.cite("rank_below_sides", m=m, n=n, A=matrix))
    for value in map(Value.of, among(["singular_value"], new.formula)):
        if any(unknowns(rank) == unknowns(value.matrix) for rank in ranks):
            new = new.assuming(*argument.cite("singular_values_and_rank", **value.givens))
        if value.k is ONE:
            new = _respelled(argument, new, "first_singular_value", value)
    for n, matrix in (radius.args for radius in among(["spectral_radius"], new.formula)):
        if is_likely_symmetric(informed, n, matrix):
            new = _respelled(argument, new, "radius_of_symmetric", Value(matrix, n, n, matrix, ONE))
    for h in informed.hypotheses:
        if h.op == "eq" and h.args[0].op == "var" and h.args[1].op in ROOTS:
            new = argument.rewrite(new, h, h.args[0])
    if new != informed:
        yield Step([*argument.conditions, new], argument.reasons)


@rule(
    21,
    on=["le", "lt"],
    when=lambda goal: among(["singular_value"], goal.claim),
    nests="never",
    is_logic=True,
    share=0.6,
)
def transposing(goal: Goal) -> Iterator[Step]:
    """A matrix has the singular values of its transpose, whose vectors are on the other side."""
    values = [Value.of(term) for term in among(["singular_value"], goal.claim)]
    for chosen in [*([value] for value in values if len(values) > 1), values][::-1]:
        argument = Argument.about(goal)
        new = argument.goal
        for value in chosen:
            new = _respelled(argument, new, "singular_value_of_transpose", value)
        yield Step([*argument.conditions, new], argument.reasons, share=0.5)


def _has_totals(goal: Goal) -> list[Value]:
    """The spectra that the claim sums over, or that go with a trace, a determinant or an entry in it."""
    known = map(Value.of, among(VALUES, goal.formula))
    is_total = not goal.operators.isdisjoint(("sum", "det", "apply"))
    near = [value for value in known if is_total and unknowns(goal.claim) <= unknowns(value.matrix)]
    return _spectra(goal.claim) or near


def _definite(goal: Goal) -> list[Value]:
    """The matrices of the claim's determinants, if they are made of one that is positive semidefinite."""
    definite = [unknowns(h) for h in goal.hypotheses if kind(h) == "psd"]
    determinants = (part for part in closed_parts(goal.claim) if part.op == "det" and unknowns(part) in definite)
    return [Value.of(make("eigenvalue", *determinant.args, ONE)) for determinant in determinants]


def _above_shift(argument: Argument, value: Value) -> None:
    """The eigenvalues of `A + c * eye(n)` are at least c, and its trace is that of A, shifted."""
    if (shift := shift_of(value.matrix)) is not ZERO:
        above = throughout(ONE, value.n, lambda k: le(shift, make("eigenvalue", value.n, value.matrix, k)))
        if argument.goal.is_likely(above):
            argument.require(above)
            argument.known += [above, argument.cite("eigenvalue_totals", **value.givens)[0]]


@rule(
    None,
    on=["le", "lt", "eq", "not"],
    sooner={
        3.63: lambda goal: among(VALUES, goal.formula, closed=False) and is_unaided(goal) and _has_totals(goal),
        40.85: lambda goal: among(VALUES, goal.formula, closed=False) and _has_totals(goal),
        9.4: lambda goal: "det" in goal.operators and _definite(goal),
    },
    nests="never",
    is_logic=True,
    share=0.5,
)
def diagonalising(goal: Goal) -> Iterator[Step]:
    """Traces, determinants and norms are functions of the spectrum, which becomes a falling sequence of numbers."""
    argument = Argument.about(goal)
    new = informed = argument.goal
    spectra = {value.term.args[:-1]: value for value in _has_totals(informed) or _definite(informed)}.values()
    for value in spectra:
        is_singular = value.term.op == "singular_value"
        for name in _TOTALS[value.term.op]:
            new = _respelled(argument, new, name, value, side=name == "first_singular_value")
        argument.known += argument.cite(
            "ordered_singular_values" if is_singular else "ordered_eigenvalues", **value.givens
        )
        if not is_singular and informed.is_likely(and_(*assumptions("eigenvalues_of_psd", n=value.n, A=value.matrix))):
            argument.known += argument.cite("eigenvalues_of_psd", **value.givens)
        if not is_singular:
            _above_shift(argument, value)
    for value in map(Value.of, among(["singular_value"], new.claim)):
        argument.known += argument.cite("singular_value_decay", **value.givens) if value.k is not ONE else ()
    for size in {shorter(value.m, value.n) for value in spectra if value.m is not value.n}:
        argument.require(le(1, size))
        argument.known.append(le(1, size))
        argument.name(size)
    general = argument.as_arrays(new, (value.term for value in spectra), axes=1)
    if unknowns(general.claim) <= set(argument.names.values()):
        general = general.under(h for h in general.hypotheses if unknowns(h) <= set(argument.names.values()))
    yield Step([*argument.conditions, argument.generalised(general)], argument.reasons)


@rule(3.61, on=["le", "lt"], when=lambda goal: _spectra(goal.claim), nests="never", is_logic=True, share=0.5)
def nuclear_norm(goal: Goal) -> Iterator[Step]:
    """The sum of the singular values of a product is at most the product of the Frobenius norms."""
    inner, left, right = fresh(INT), fresh(MATRIX), fresh(MATRIX)
    product = function([INT, INT], lambda i, j: fold("sum", inner, lambda k: left(i, k) * right(k, j)))
    for value in (value for value in _spectra(goal.claim) if value.term.op == "singular_value"):
        for found in islice(matches(product, value.matrix, frozenset([inner, left, right]), {}), 1):
            argument = Argument.about(goal)
            givens = {"m": value.m, "k": found[inner], "n": value.n, "A": found[left], "B": found[right]}
            ((total, bound),) = (cited.args for cited in argument.cite("nuclear_norm_of_product", **givens))
            if (relaxed := argument.relax({total: (bound, -1)})).claim is not goal.claim and relaxed.is_likely():
                yield argument.step(relaxed)
