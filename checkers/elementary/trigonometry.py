"""Writes sines and cosines of sums and multiples in those of the simplest angles, by the addition formulas."""

from fractions import Fraction
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.elementary.products import with_margin
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.rewriting import Equal, Quotient
from lemmacheck.checkers.elementary.steps import rewrite
from lemmacheck.checkers.engine.shapes import order, replaced, slope_and_rest, variables
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.checkers.symbolic.factoring import common_step
from lemmacheck.claims.core.terms import ONE, PI, Term, floor, fresh, le, lt, make, not_, substitute, subterms

_MAX_MULTIPLE: Final = 16


def _units(term: Term) -> dict[Monomial, Fraction]:
    """For each monomial in an angle, the greatest amount of it of which all the angles hold whole multiples."""
    amounts: dict[Monomial, list[Fraction]] = {}
    for wave in (part for part in subterms(term) if part.op in ("sin", "cos")):
        for powers, amount in polynomial(wave.args[0]):
            amounts.setdefault(powers, [Fraction(1)] if monomial_term(powers).op == "atan" else []).append(amount)
    return {powers: common_step(found) for powers, found in amounts.items()}


def _added(wave: Term, units: dict[Monomial, Fraction]) -> Equal | None:
    angle = polynomial(wave.args[0])
    powers, amount = max(angle, key=lambda summand: bool(monomial_term(summand[0]).free))
    multiple = int(amount / units[powers]) if monomial_term(powers).free else 1
    if len(angle) > 1:
        x = amount * monomial_term(powers)
    elif 1 < multiple <= _MAX_MULTIPLE:
        x = multiple // 2 * units[powers] * monomial_term(powers)
    else:
        return None
    y = wave.args[0] - x
    (sin_x, sin_y), (cos_x, cos_y) = ((make(op, x), make(op, y)) for op in ("sin", "cos"))
    if wave.op == "sin":
        return Equal(sin_x * cos_y + cos_x * sin_y, [facts.instance("sine_of_sum", x=x, y=y)])
    return Equal(cos_x * cos_y - sin_x * sin_y, [facts.instance("cosine_of_sum", x=x, y=y)])


def expanded(region: Region, term: Term) -> Quotient | None:
    """None if there is nothing to expand."""
    units, quotient, changed = _units(term), Quotient(region, term), False
    while units:
        waves = [atom for atom in quotient.settle().numerator.atoms if atom.op in ("sin", "cos")]
        units = _units(quotient.numerator.term()) | units
        if not (found := next(((wave, new) for wave in waves if (new := _added(wave, units))), None)):
            break
        quotient.replace(*found)
        changed = True
    return quotient if changed else None


def by_addition_formulas(region: Region, goal: Term) -> Theorem | None:
    if not (quotient := expanded(region, margin(goal))):
        return None
    simpler = quotient.over_denominators(quotient.numerator.term())
    if goal.op == "eq":
        theorem = None if quotient.numerator else region.by(goal, *quotient.reasons)
    else:
        theorem = with_margin(region, goal, simpler, *quotient.reasons, region.show(order(0, simpler, goal.op == "lt")))
    return theorem and remark(theorem, "by the addition formulas of sin and cos")


def by_period(region: Region, goal: Term) -> Theorem | None:
    """An unbounded variable that stands only in angles needs to go round just once."""
    for x in variables(goal):
        waves = [part for part in subterms(goal) if part.op in ("sin", "cos") and _turns_with(part, x)]
        if not waves or x in replaced(goal, dict.fromkeys(waves, fresh())).free:
            continue
        if all(region.bounds(x, side) for side in (1, -1)):
            continue
        rates = [polynomial(wave.args[0]).coefficients[((x, 1),)] for wave in waves]
        unit = common_step(rates)
        period = 2 * PI / unit
        turns = floor(x / period)
        rest = x - period * turns
        once = region.free_of(x).assuming(le(0, x), le(x, period))
        reasons = [rules.substitution(once.show(goal), [x], [rest]), facts.instance("floor_bounds", x=x / period)]
        for known, wanted in ((le(turns, x / period), le(0, rest)), (lt(x / period, turns + 1), le(rest, period))):
            reasons.append(rules.combination([known, not_(wanted)], [(period, [0]), (ONE, [1])]))
        current = goal
        for wave, rate in zip(waves, rates, strict=True):
            earlier = substitute(wave, {x: rest})
            reasons += [
                facts.instance("period", x=earlier.args[0], k=rate / unit * turns),
                rewrite(current, wave, earlier),
            ]
            current = replaced(current, {wave: earlier})
        return remark(region.by(goal, *reasons), saying("{} matters only up to multiples of {}", x, period))
    return None


def _turns_with(wave: Term, x: Term) -> bool:
    line = slope_and_rest(polynomial(wave.args[0]), x)
    return line is not None and line[0].op == "num"
