"""Facts about the scalar atoms of a ground problem."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice, pairwise, permutations
from typing import Final

from lemmacheck.checkers.general.ground import Ground, Offer, known
from lemmacheck.checkers.general.shapes import (
    COMPARISONS,
    by_powers,
    comparison_in,
    exponent_of,
    gap,
    is_real_power,
    is_reciprocal,
    measure_of,
    sides,
)
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.evaluation import enclose
from lemmacheck.checkers.kernel.intervals import to_fraction
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    between,
    fresh,
    function,
    lam,
    le,
    log,
    lt,
    make,
    or_,
    rebuild,
    substitute,
)

_MAX_PAIRS: Final = 120
_MAX_INTEGERS: Final = 10
_MAX_ROUNDINGS: Final = 3
_TRANSCENDENTAL: Final = ("sin", "cos", "atan", "erf", "gamma")


def bounds(constant: Term, digits: int) -> list[Theorem]:
    """Rational bounds on a term without variables."""
    try:
        box = enclose(constant)
        if not box.is_bounded or not 1e-40 < max(abs(box.low), abs(box.high)) < 1e40:
            return []
        middle = to_fraction(box.low)
        unit = Fraction(10) ** (len(str(int(abs(middle) * 10**40))) - 40 - digits)
        return [rules.evaluation(between(middle // unit * unit - unit, constant, middle // unit * unit + 2 * unit))]
    except Rejected:
        return []


def _definition(atom: Term) -> list[Theorem]:
    found = [rules.sign(atom)] if atom.op not in ("abs", "ite", "exp", "num") and signs(atom) <= NONNEGATIVE else []
    if not atom.free and atom.op not in ("abs", "ite", "num"):
        found += bounds(atom, 4)
    match atom.op, atom.args:
        case "pow", (x, _) if is_reciprocal(atom):
            return found + known("reciprocal", x=x)
        case "pow", (x, _) if (degree := root_degree(atom)) and degree <= 12:
            return found + known("root", x=x, q=degree)
        case "pow", (x, y):
            at_zero = rules.congruence(function([REAL], lambda t: x**t), y, ZERO)
            return [*found, at_zero, *known("power_of_zero", x=x, y=y), *known("power_nonnegative", x=x, y=y)]
        case "floor", (x,):
            return found + known("floor_bounds", x=x)
        case "exp", (x,) if x.op == "log":
            return found + known("exp_of_log", x=x.args[0])
        case "gamma", (x,) if x.sort == INT:
            return found + known("factorial_positive", n=x - 1)
    if atom.op in _TRANSCENDENTAL:
        from lemmacheck.checkers.elementary import facts_about

        return found + facts_about(atom)
    return found


def definitions(ground: Ground) -> Iterator[Offer]:
    """What each atom is."""
    for atom, age in ground.new_atoms("definition", 4):
        yield _definition(atom), age


def unfoldings(ground: Ground) -> Iterator[Offer]:
    calls = {**{leaf.args[0] if leaf.op == "not" else leaf: age for leaf, age in ground.leaves.items()}, **ground.atoms}
    for call, age in calls.items():
        if is_recursive_call(call) and ground.first("unfolding", call):
            counted = measure_of(call).op == "num"
            if counted or age <= min(ground.attempt.depth, 1):
                yield [rules.unfolding(call)], age if counted else age + 1


def _exponents(ground: Ground, max_age: int) -> list[Term]:
    """Those of the monomials, and in a short comparison, those of their quotients."""
    written = []
    for p in (p for p, age in ground.polynomials.items() if age <= max_age):
        own = [exponent_of(m) for m, _ in p]
        short = len(own) <= 3 and ground.polynomials[p] == 0
        written += [*own, *(u - v for u, v in permutations(own, 2) if short and ZERO not in (u, v))]
    return [u for u in dict.fromkeys(map(normal, written)) if u is not ZERO]


def _at_bounds(ground: Ground, term: Term) -> Iterator[Term]:
    """The term where one of its variables is at a numeral that bounds it."""
    for hypothesis in ground.sequent.hypotheses:
        if hypothesis.op in COMPARISONS:
            for variable, end in (hypothesis.args, hypothesis.args[::-1]):
                if variable in term.free and end.op == "num" and fits(end.sort, variable.sort):
                    yield normal(substitute(term, {variable: end}))


def _disordered(ground: Ground, op: str, arguments: list[Term]) -> Iterator[tuple[Term, Term]]:
    """New pairs at which the model does not show the operator as increasing. Only neighbours, where it has values."""
    valued, unvalued = [], []
    for x in arguments:
        point = [ground.model and ground.model.number(polynomial(term)) for term in (x, make(op, x))]
        if point[0] is None or point[1] is None:
            unvalued.append(x)
        else:
            valued.append((point[0], point[1], x))
    valued.sort(key=lambda entry: entry[:2])
    pairs = [(x, y) for (a, fa, x), (b, fb, y) in pairwise(valued) if (a < b) != (fa < fb)]
    pairs += [(x, y) for k, x in enumerate(unvalued) for y in (*unvalued[:k], *(entry[2] for entry in valued))]
    return ((x, y) for x, y in pairs[:_MAX_PAIRS] if (x.free or y.free) and ground.first(op, frozenset((x, y))))


def orders(ground: Ground) -> Iterator[Offer]:
    """Monotonicity between atoms of one kind."""
    logged = [atom.args[0] for atom in ground.with_op("log", 3)]
    for op, origin, arguments in (("exp", ZERO, _exponents(ground, 2)), ("log", ONE, logged)):
        anchored = [(x, y) for x in arguments if ground.first("anchors", op, x) for y in _at_bounds(ground, x)]
        for x, y in [*anchored, *_disordered(ground, op, [origin, *arguments])]:
            yield known(f"{op}_monotone", x=x, y=y), 4
    yield from _powers(ground)
    for op in _TRANSCENDENTAL:
        for a, b in islice(combinations(ground.with_op(op, 1), 2), _MAX_PAIRS):
            if ground.first("pair", a, b):
                from lemmacheck.checkers.elementary import facts_about_pair

                yield from (([theorem], 2) for theorem in facts_about_pair(a, b))


def tangents(ground: Ground) -> Iterator[Offer]:
    for u in _exponents(ground, 0):
        if ground.first("tangent", u):
            yield known("exp_tangent", x=u), 3
    for atom in ground.with_op("log", 2):
        if atom.free and ground.first("tangent", atom):
            yield known("log_tangent", x=atom.args[0], y=1), 3


def _small_step(low: Term, high: Term) -> int:
    step = polynomial(high - low)
    return int(step.constant) if step.is_constant and low.sort == INT and 0 < step.constant <= 4 else 0


def _powers(ground: Ground) -> Iterator[Offer]:
    powers = [atom for atom in ground.with_op("pow", 2) if is_real_power(atom)]
    for x, y in (power.args for power in powers if ground.first("power", power)):
        yield known("power_monotone", x=x, z=1, y=y) + known("power_monotone", x=1, z=x, y=y), 3
        yield known("power_antitone", x=x, y=1, z=y), 3
        yield known("power_below_one", x=x, y=y), 3
        yield known("power_within_one", x=x, n=y) if y.sort == INT else [], 3
    for (x, y), (z, w) in ((a.args, b.args) for a, b in permutations(powers, 2) if ground.first("powers", a, b)):
        if y is w:
            yield known("power_monotone", x=x, z=z, y=y), 3
        elif x is z:
            yield known("power_antitone", x=x, y=y, z=w), 3
            yield [t for k in range(_small_step(y, w)) for t in known("power_successor", x=x, n=y + k)], 3
    for a, b in permutations(ground.with_op("gamma", 2), 2):
        if ground.first("factorials", a, b):
            steps = range(_small_step(a.args[0], b.args[0]))
            yield [t for k in steps for t in known("factorial_successor", n=a.args[0] + k - 1)], 3


def finer_bounds(ground: Ground) -> Iterator[Offer]:
    """More tangents and more digits, and that powers of integers are integers."""
    for u in _exponents(ground, 1):
        if ground.first("reflected tangent", u):
            yield known("exp_tangent", x=-u), 3
            p = polynomial(u)
            for base in (atom.args[0] for atom in p.atoms if atom.op == "log" and atom.args[0].sort == INT):
                if (n := by_powers(p, log(base)).get(1, p).term()).sort == INT:
                    yield known("power_whole", b=base, n=n) + known("real_power", x=base, y=n), 3
    for u, v in islice(permutations(_exponents(ground, 0), 2), _MAX_PAIRS):
        if ground.first("tangent", u, v):
            yield known("exp_tangent", x=u - v), 3
    logged = [ONE, *(atom.args[0] for atom in ground.with_op("log", 1))]
    for x, y in islice(permutations(logged, 2), _MAX_PAIRS):
        if (x.free or y.free) and ground.first("log tangent", x, y):
            yield known("log_tangent", x=x, y=y), 3
            if ONE not in (x, y):
                yield known("exp_tangent", x=(log(x) + log(y)) * (1 if x.digest < y.digest else -1)), 3
    for atom, _ in ground.new_atoms("digits", 3):
        if not atom.free and atom.op not in ("abs", "ite", "num"):
            yield bounds(atom, 12), 3
        elif is_real_power(atom):
            yield known("real_power", x=atom.args[0], y=atom.args[1]), 1


def logarithms(ground: Ground) -> Iterator[Offer]:
    """A comparison of positive sides is one of their logarithms, in which products and powers are linear."""
    if not any(atom.op in ("exp", "log") or is_real_power(atom) for atom in ground.atoms if atom.free):
        return
    simplifier = ground.attempt.prover.simplifier(ground.attempt, ground.sequent.hypotheses)
    for leaf, age in list(ground.leaves.items()):
        comparison = comparison_in(leaf)
        if (
            comparison is None
            or age > 2
            or not ground.first("logarithms", frozenset(gap(comparison).atoms), len(gap(comparison)))
        ):
            continue
        small, large = sides(gap(comparison))
        atoms = gap(comparison).atoms
        monomials = len(small) == len(large) == 1
        multiplicative = any(atom.op in ("exp", "pow", "prod") for atom in atoms) and min(len(small), len(large)) == 1
        plain_product = monomials and not gap(comparison).has_integer_atoms and len(atoms) > 1
        if not (multiplicative and (monomials or age == 0)) and not (plain_product and age == 0):
            continue
        if any(atom.op == "log" for atom in atoms):
            continue
        x, y = small.term(), large.term()
        if positive := ground.holds(and_(lt(0, x), lt(0, y))):
            expansions = [theorem for side in (x, y) for theorem in simplifier.number(log(side)).theorems]
            yield [positive, *known("log_monotone", x=x, y=y), *expansions], age + 1


def squares(ground: Ground) -> Iterator[Offer]:
    """A comparison of products with square roots is one of their squares."""
    for leaf in [leaf for leaf, age in ground.leaves.items() if age <= 1]:
        if (comparison := comparison_in(leaf)) and any(root_degree(atom) == 2 for atom in gap(comparison).atoms):
            small, large = sides(gap(comparison))
            if len(small) == len(large) == 1 and ground.first("squares", frozenset(gap(comparison).coefficients)):
                yield known("square_monotone", x=small.term(), y=large.term()), 3


def _same_arguments(ground: Ground, first: Term, second: Term) -> bool:
    if first.op != second.op or len(first.args) != len(second.args) or ground.model is None:
        return False
    for a, b in zip(first.args, second.args, strict=True):
        if a is not b and (a.sort not in (REAL, INT) or ground.model.number(polynomial(a - b))):
            return False
    return True


def congruences(ground: Ground) -> Iterator[Offer]:
    """Where the model gives two atoms equal arguments, they are equal."""
    if ground.model is None:
        return
    calls = [leaf.args[0] if leaf.op == "not" else leaf for leaf in ground.leaves if not comparison_in(leaf)]
    compound = [
        atom for atom in (*ground.atoms, *calls) if atom.args and atom.op not in ("abs", "ite", "exp", "choice")
    ]
    for first, second in combinations(compound, 2):
        if _same_arguments(ground, first, second) and ground.first("congruence", first, second):
            yield list(_argument_by_argument(first, second)), 3


def roundings(ground: Ground) -> Iterator[Offer]:
    """Where the model puts an integer, or the difference of two, between two whole numbers, it is on one side."""
    if (model := ground.model) is None or not any(ground.first("rounding", k) for k in range(_MAX_ROUNDINGS)):
        return
    monomials = dict.fromkeys(monomial_term(m) for p in ground.polynomials for m, _ in p if m)
    whole = [term for term in monomials if term.sort == INT and term.op not in ("ite", "abs")][:_MAX_INTEGERS]
    for term in [*(a - b for a, b in combinations(whole, 2)), *whole]:
        value = model.number(polynomial(term))
        near = value is not None and value.denominator > 1 and (abs(value) < 2 or term in whole)
        if value is not None and near and ground.first("whole", term, value // 1):
            yield [rules.tautology(or_(le(term, value // 1), le(value // 1 + 1, term)), [])], 3


def _argument_by_argument(first: Term, second: Term) -> Iterator[Theorem]:
    args = list(first.args)
    for position, target in enumerate(second.args):
        if (source := args[position]) is not target:
            args[position] = hole = fresh(INT if source.sort == target.sort == INT else REAL)
            yield rules.congruence(lam([hole], rebuild(first, args)), source, target)
            args[position] = target
