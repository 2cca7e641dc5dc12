"""Integers: a quotient becomes a variable, or an integer is split into its residue classes or its few values."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import rewriting, trichotomy
from lemmacheck.checkers.engine.frames import TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, conclusions, instance, known, later, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import (
    atoms,
    closed_parts,
    gap,
    is_alternating,
    is_reciprocal,
    replaced,
    solved,
    variables,
)
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import has_folds
from lemmacheck.checkers.rules.rewriting import simplification
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, between, floor, le, lt, mul, ne, num, or_, plain, substitute

_MAX_MODULUS: Final = 16
_MAX_QUOTIENTS: Final = 6


def _periods(formula: Term) -> dict[Term, int]:
    """For each integer atom, the modulus that the floors and alternating signs of the formula see it by."""
    found: dict[Term, int] = {}
    for atom in atoms(formula):
        inner = polynomial(atom.args[1] / 2 if is_alternating(atom) else atom.args[0] if atom.op == "floor" else ZERO)
        for factors, coefficient in inner if inner.has_integer_atoms else ():
            for n in (n for n, _ in factors if n.op not in ("floor", "ite", "abs") and coefficient.denominator > 1):
                found[n] = math.lcm(found.get(n, 1), coefficient.denominator)
    return found


def _one_of(goal: Goal, n: Term, values: Iterable[Term]) -> list[Proof]:
    """That an integer between consecutive values is one of them, and may then be replaced by it."""
    return [why for value in values for why in (later(trichotomy, n, value), rewriting(goal.formula, n, value))]


def _is_periodic(goal: Goal) -> bool:
    return any(period <= _MAX_MODULUS for period in _periods(goal.claim).values())


def _turns_by_parity(goal: Goal) -> bool:
    """Angles merge only once their signs are known."""
    waves = [atom for atom in atoms(goal.claim) if atom.op in ("sin", "cos")]
    return any(map(is_alternating, closed_parts(*waves)))


def _without_signs(goal: Goal) -> tuple[Goal, list[Proof]]:
    """With each power of -1 in an angle as a remainder."""
    claim, reasons = goal.claim, list[Proof]()
    for sign in filter(is_alternating, closed_parts(claim)) if _turns_by_parity(goal) else ():
        value = conclusions("alternating_sign", k=sign.args[1])[0].args[1]
        reasons += [instance("alternating_sign", k=sign.args[1]), rewriting(claim, sign, value)]
        claim = replaced(claim, {sign: value})
    return goal.showing(claim), reasons


@rule(
    38,
    sooner={3.44: _turns_by_parity, 12.7: lambda goal: not has_folds(goal)},
    needs=["floor", "pow"],
    when=_is_periodic,
    sets=TRADING,
)
def residues(goal: Goal) -> Iterator[Step]:
    """Case split: an integer is q k + r, for an r below q."""
    n, q = min(_periods(goal.claim).items(), key=lambda entry: entry[1])
    k, quotient = goal.variable(INT), floor(n / q)
    whole, signs = _without_signs(goal)
    whole = whole if n.op == "var" else whole.mapped(normal)
    cases = [whole.mapped(partial(replaced, replacements={n: q * k + r})).at({k: quotient}) for r in range(q)]
    reasons = _one_of(whole, n, [q * quotient + r for r in range(q)])
    yield Step(cases, [*reasons, *signs, instance("floor_bounds", x=n / q)])


def _as_fraction(term: Term) -> tuple[Term, Term]:
    """Its numerator and its denominator, as they are written."""
    factors = views.factors(term)
    return mul(*(f for f in factors if not is_reciprocal(f))), mul(*(f.args[0] for f in factors if is_reciprocal(f)))


def _quotients(*formulas: Term) -> list[Term]:
    return [part for part in closed_parts(*formulas) if part.op == "floor" and _as_fraction(part.args[0])[1].free]


def _divides_integers(goal: Goal) -> bool:
    fractions = (_as_fraction(quotient.args[0]) for quotient in _quotients(plain(goal.claim)))
    return not has_folds(goal) and any(mul(*fraction).sort == INT for fraction in fractions)


def _cuts(goal: Goal, quotients: list[Term]) -> Iterator[Term]:
    """Where a quotient, or a sum or difference of two, seems to be small: that it skips what is not whole."""
    for n in (*quotients, *(a + sign * b for a, b in combinations(quotients, 2) for sign in (1, -1))):
        if goal.is_likely(between(-2, n, 2)):
            values = [k for k in range(-2, 3) if not goal.is_likely(ne(n, k))]
            yield from (or_(le(n, k - 1), le(k, n)) for k in {*values, *(k + 1 for k in values)})


def _named(goal: Goal, quotients: list[Term]) -> tuple[Goal, dict[Term, Term], list[Proof]]:
    """The goal with a variable for each quotient and bounds on its remainder; their values; and the reasons."""
    names, values, reasons, bounds = dict[Term, Term](), dict[Term, Term](), list[Proof](), list[Term]()
    for quotient in quotients:
        a, b = _as_fraction(quotient.args[0])
        if normal(floor(a / b)) is normal(quotient) and (positive := goal.holds(lt(0, b))):
            same = next((name for name, value in values.items() if normal(value) is normal(quotient)), None)
            names[quotient] = name = same or goal.variable(INT, *values)
            values.setdefault(name, quotient)
            bounds += [le(b * quotient, a), lt(a, b * quotient + b)]
            reasons += [positive, *known("division_with_remainder", a=a, b=b)]
    bounds += _cuts(goal, list(values.values()))
    return goal.assuming(*bounds).mapped(lambda formula: replaced(plain(formula), names)), values, reasons


def _divisibility(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The equations with one quotient, each with an integer variable that it then gives."""
    for equation in (h for h in map(plain, goal.hypotheses) if h.op == "eq"):
        if len(own := [part for part in closed_parts(equation) if part.op == "floor"]) == 1:
            yield equation, own[0]


def _simplified(goal: Goal, values: dict[Term, Term]) -> Goal:
    """So that the divisor cancels. Its proof is used at the values."""
    simpler, theorems = simplification(goal)
    return simpler.then(lambda proof: specialised(goal.by(proof, *theorems), list(values), list(values.values())))


@rule(9.3, when=lambda goal: next(_divisibility(goal), None), sets=TRADING, tries=1)
def multiples(goal: Goal) -> Iterator[Step]:
    """Where a hypothesis says that m divides x + c, m k - c takes the place of x."""
    for equation, quotient in _divisibility(goal):
        general = replaced(equation, {quotient: (k := goal.variable(INT))})
        for x in (x for x in variables(quotient) if x in goal.claim.free):
            if (value := solved(gap(general), x, ZERO)) is not None and value.sort == x.sort == INT:
                rest = goal.under(h for h in goal.hypotheses if plain(h) is not equation)
                same = rewriting(rest.formula, x, substitute(value, {k: quotient}))
                yield Step([_simplified(rest.mapped(partial(substitute, values={x: value})), {k: quotient})], [same])


@rule(
    37,
    sooner={12.6: _divides_integers},
    when=lambda goal: 0 < len(_quotients(plain(goal.formula))) <= _MAX_QUOTIENTS,
    sets=TRADING,
    nests="never",
)
def euclidean_division(goal: Goal) -> Iterator[Step]:
    """Without its reciprocals, the problem is one of polynomials in integers."""
    general, values, reasons = _named(goal, _quotients(plain(goal.formula)))
    if values:
        yield Step([general.at(values)], reasons)


def _few_values(goal: Goal) -> tuple[Term, range] | None:
    """The integer variable of the claim with the shortest range between two numerals."""
    pairs = [h.args for h in goal.hypotheses if h.op == "le"]
    lows, highs = ({x: end.data for end, x in side if end.op == "num"} for side in (pairs, (p[::-1] for p in pairs)))
    bounded = (n for n in variables(goal.claim) if n.sort == INT and n in lows and n in highs)
    ranges = [
        (n, range(math.ceil(lows[n]), math.floor(highs[n]) + 1)) for n in bounded if highs[n] - lows[n] < _MAX_MODULUS
    ]
    return min(ranges, key=lambda entry: len(entry[1]), default=None)


@rule(48, when=_few_values, seconds=0.25, explains=True)
def enumeration(goal: Goal) -> Iterator[Step]:
    """Case split: an integer with few values takes each in turn."""
    n, values = _few_values(goal) or (ZERO, ())
    cases = [goal.mapped(partial(substitute, values={n: num(k)})) for k in values]
    yield Step(cases, _one_of(goal, n, map(num, values)))
