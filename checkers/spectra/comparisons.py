"""Comparing eigenvalues and singular values as numbers: by their order, by Weyl's bound, and by Gershgorin's discs."""

from collections.abc import Iterator
from itertools import permutations

from lemmacheck.checkers.engine.derived import trichotomy
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import kind, unknowns
from lemmacheck.checkers.engine.proofs import conclusions, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, comparison_in, is_real_power, leaves
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.arrays.premises import operations
from lemmacheck.checkers.spectra.views import (
    SPECTRAL,
    VALUES,
    Argument,
    Value,
    among,
    is_evident,
    is_unaided,
    polarities,
    written_as,
)
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import ONE, ZERO, Term, between, fresh, function, lam, le, make, minimum, subterms


@rule(3.6, on=["le", "lt", "eq", "not"], when=lambda goal: among(SPECTRAL, goal.claim), share=0.2)
def as_numbers(goal: Goal) -> Iterator[Step]:
    """Most lines of a proof follow from the earlier ones and the order of the values, whatever the matrices are."""
    argument = Argument.about(goal)
    informed = argument.goal
    numbers = informed.under(h for h in informed.hypotheses if all(map(comparison_in, leaves(h))))
    values = map(Value.of, among(VALUES, numbers.formula))
    inside = [value for value in values if is_evident(informed, between(1, value.k, minimum(value.m, value.n)))]
    for value in inside:
        if value.term.op == "singular_value":
            argument.known += argument.cite("singular_value_nonnegative", **value.givens)
        elif any(kind(h) == "psd" and h.args[2] is value.matrix for h in informed.hypotheses):
            argument.known += argument.cite("eigenvalue_of_psd", **value.givens)
    for first, second in permutations(inside, 2):
        if first.term.args[:-1] == second.term.args[:-1] and is_evident(informed, le(first.k, second.k)):
            name = "eigenvalues_fall" if first.term.op == "eigenvalue" else "singular_values_fall"
            argument.known += argument.cite(name, **first.givens, i=first.k, j=second.k)
    *conditions, general = argument.step(numbers, VALUES, using=Rules.ROUTINE).goals
    if proof := general.prove():
        yield Step(conditions, [proof, *argument.reasons])


def _has_spectrum(goal: Goal) -> bool:
    return bool(among((*VALUES, "spectral_radius"), goal.claim))


@rule(41.1, on=["eq"], when=_has_spectrum, sooner={3.67: is_unaided}, is_logic=True, share=0.9)
def from_both_sides(goal: Goal) -> Iterator[Step]:
    left, right = goal.claim.args
    yield Step([goal.showing(le(left, right)), goal.showing(le(right, left))], [later(trichotomy, left, right)])


@rule(
    3.62,
    on=["le", "lt"],
    when=lambda goal: goal.claim.args[0].op == "abs" and _has_spectrum(goal),
    is_logic=True,
    share=0.8,
)
def within_a_distance(goal: Goal) -> Iterator[Step]:
    (size, bound), numbers = goal.claim.args, Argument(goal)
    if among(SPECTRAL, size):
        sides = [make(goal.claim.op, sign * size.args[0], bound) for sign in (1, -1)]
        for term in (size.args[0], bound):
            numbers.name(term)
        yield Step([*map(goal.showing, sides), numbers.generalised(goal.under(sides).side(goal.claim))])


def _simpler_matrices(goal: Goal, ours: Value) -> Iterator[Term]:
    """Those with the same value in the goal; and for a stretch, the matrix less a summand whose norm is there."""
    for theirs in map(Value.of, among((ours.term.op, "opnorm"), goal.formula)):
        options = [theirs.matrix] if (theirs.term.op, theirs.k) == (ours.term.op, ours.k) else []
        if (theirs.term.op, ours.term.op) == ("opnorm", "singular_value"):
            i, j = fresh(INT), fresh(INT)
            options = [normal(lam([i, j], ours.matrix(i, j) + sign * theirs.matrix(i, j))) for sign in (1, -1)]
        if (theirs.m, theirs.n) == (ours.m, ours.n):
            yield from (matrix for matrix in options if unknowns(ours.matrix) - unknowns(matrix))


@rule(40.9, on=["le", "lt"], when=_has_spectrum, sooner={3.64: is_unaided}, nests="never", is_logic=True, share=0.5)
def weyl(goal: Goal) -> Iterator[Step]:
    """A value differs from that of another matrix by no more than the spectral norm of the difference."""
    informed = Argument.about(goal).goal
    for term, side in (found for found in polarities(goal.claim) if found[0].op in VALUES):
        for other in _simpler_matrices(informed, Value.of(term)):
            argument = Argument.about(goal)
            name = "weyl_perturbation" if term.op == "eigenvalue" else "singular_value_perturbation"
            lower, upper = argument.cite(name, **Value.of(term).givens, B=other)
            relaxed = argument.relax({term: (lower.args[0] if side > 0 else upper.args[1], side)})
            if all(subgoal.is_likely() for subgoal in (relaxed, *argument.conditions)):
                # Where the hypotheses bound the other value, only the norm is left to estimate.
                if set(among(VALUES, relaxed.claim)) <= set(among(VALUES, *relaxed.hypotheses)):
                    yield argument.step(relaxed, VALUES, share=0.8)
                yield Step([*argument.conditions, relaxed], argument.reasons, share=0.8)


def _bounds_an_eigenvalue(goal: Goal) -> bool:
    return any(side.op == "eigenvalue" for side in goal.claim.args) and len(among(VALUES, goal.claim)) == 1


@rule(
    3.645,
    on=["le"],
    when=lambda goal: _bounds_an_eigenvalue(goal) and is_unaided(goal),
    nests="never",
    tries=1,
    is_logic=True,
    share=0.5,
)
def gershgorin(goal: Goal) -> Iterator[Step]:
    argument, (left, right) = Argument.about(goal), goal.claim.args
    name, value, bound = ("above", left, right) if left.op == "eigenvalue" else ("below", right, left)
    argument.cite(f"gershgorin_{name}", **Value.of(value).givens, c=bound)
    yield Step(argument.conditions, argument.reasons)


def _has_powers(goal: Goal) -> bool:
    is_spectral = among(SPECTRAL, goal.formula) or any(kind(h) == "psd" for h in goal.hypotheses)
    return bool(is_spectral) and any(operation == "matrix_power" for operation, *_ in operations(goal.claim))


@rule(3.4, on=["le", "lt"], when=_has_powers, nests="never", tries=2, is_logic=True, share=0.8)
def contracting(goal: Goal) -> Iterator[Step]:
    """The base of a power in the claim, or else 1, bounds the spectral norm of a matrix that is raised to a power."""
    powers = (part for part in subterms(goal.claim) if kind(part) == "matrix_power")
    rates = [*(part.args[0] for part in closed_parts(goal.claim) if is_real_power(part)), ONE]
    for n, matrix, k in dict.fromkeys(p.args[1:4] for p in powers if not any(arg.loose for arg in p.args[1:4])):
        if (make("spectral_radius", n, matrix), -1) in polarities(goal.claim):
            argument = Argument.about(goal)
            ((power, norm),) = (cited.args for cited in argument.cite("radius_below_powers", n=n, A=matrix, k=k))
            yield argument.step(argument.relax(dict.fromkeys(written_as(power, goal.claim), (norm, -1))))
        for rate in rates:
            argument, x = Argument.about(goal), fresh(SEQUENCE)
            values = {"n": n, "A": matrix, "k": k, "c": rate}
            pattern = conclusions("stretch_of_power", **values, x=x)[0].args[0]
            found = (
                v[x]
                for part in closed_parts(goal.claim)
                if part.op == "pow"
                for v in matches(pattern, part, frozenset([x]), {})
            )
            bounds = argument.cite("stretch_of_power", **values, x=next(found, function([INT], lambda _: ZERO)))
            written = {part: (b.args[1], -1) for b in bounds for part in written_as(b.args[0], goal.claim)}
            yield argument.step(argument.relax(written) if written else argument.goal.assuming(*bounds), VALUES)
