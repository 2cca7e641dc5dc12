"""Compares sums of products of powers, and of their logarithms: "tidying the constants"."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from lemmacheck.checkers.engine.derived import combined, rewriting, trichotomy
from lemmacheck.checkers.engine.frames import LOGICAL, TRADING, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, instance, later
from lemmacheck.checkers.engine.registry import applied, rule
from lemmacheck.checkers.engine.shapes import (
    COMPARISONS,
    atoms,
    cancelled,
    closed_parts,
    common_factor,
    gap,
    is_real_power,
    replaced,
    sides,
)
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.rules.powers.bases import TRANSPARENT, is_norm, needs_laws, parts, routinely, spread
from lemmacheck.checkers.rules.powers.bounds import Guesses
from lemmacheck.checkers.rules.powers.division import Division, units
from lemmacheck.claims.core.terms import ONE, ZERO, Term, eq, exp, implies, is_integer, le, lt, make, not_, or_

_MANY: Final = 4
_CROWDED: Final = 12
_CYCLIC: Final = 3
_MAX_VANISHING: Final = 6


def _has_powers(goal: Goal) -> bool:
    claim = spread(goal.claim)
    if claim.op not in COMPARISONS or claim is is_integer(claim.args[1]):
        return False
    return any(needs_laws(part) and not is_norm(part) for part in parts(claim))


def _suits_others(goal: Goal) -> bool:
    """An equation with sums or many atoms is for algebra, and a sum of fractions in few numbers for polynomials."""
    if goal.claim.op == "eq" and ("sum" in goal.operators or len(atoms(goal.claim)) > _CROWDED):
        return True
    compound = [atom for atom in atoms(goal.claim) if atom.args]
    is_algebraic = all(atom.op == "pow" and not is_real_power(atom) for atom in compound)
    return is_algebraic and sum(len(atom.free) > 1 for atom in compound) >= _CYCLIC


def _is_promising(goal: Goal) -> bool:
    return _has_powers(goal) and not _suits_others(goal)


def _has_many_factors(goal: Goal) -> bool:
    found = parts(spread(goal.claim))
    is_product = any(part.op == "mul" and all(arg.free for arg in part.args[-2:]) for part in found)
    has_many = sum(part.op not in TRANSPARENT for part in found) >= _MANY
    return is_product and has_many and not _suits_others(goal) and goal.frame.rules is not Rules.ROUTINE


def _prepared(goal: Goal) -> tuple[Guesses, Division]:
    guesses = goal.context.kept((Guesses, goal.claim), lambda: Guesses(goal, spread(goal.claim)))
    return guesses, goal.context.kept((Division, goal.claim), lambda: Division(guesses))


@rule(
    None,
    on=COMPARISONS,
    sooner={9.5: _is_promising, 11: _has_many_factors, 65: _has_powers},
    sets=LOGICAL,
    nests="never",
    share=0.6,
    seconds=0.4,
)
def factor_by_factor(goal: Goal) -> Iterator[Step]:
    guesses, division = _prepared(goal)
    skeleton = guesses.bases.spelt_out(spread(goal.claim))
    wanted = guesses.bases.exponential(skeleton)
    halves = [le(*wanted.args), le(*wanted.args[::-1])] if wanted.op == "eq" else [wanted]
    if found := division.prove(*halves):
        used, reasons = found
        reasons += [later(trichotomy, *wanted.args)] if wanted.op == "eq" else []
        yield Step(by=guesses.undone(skeleton, used, reasons))


@rule(14, on=COMPARISONS, when=_has_powers, sets=TRADING, nests="never", seconds=0.5, explains=True)
def cancelling(goal: Goal) -> Iterator[Step]:
    """Cancels the powers that all terms share, where that leaves a polynomial and does more than clear denominators."""
    bases, op = _prepared(goal)[0].bases, goal.claim.op
    skeleton = bases.spelt_out(spread(goal.claim))
    if (wanted := bases.exponential(skeleton)).op != op or not (shared := units(common_factor(gap(wanted)))):
        return
    rest, factor = make(op, *(side.term() for side in sides(cancelled(gap(wanted), shared)))), monomial_term(shared)
    simpler = replaced(rest, {exp(z): z for z in bases.positive})
    is_cleared = all(atom.args[0] in bases.positive and e % 1 == 0 for atom, e in shared) and simpler is not rest
    if (
        rest.op == op
        and bases.exponential(simpler) is rest
        and not is_cleared
        and not any(map(needs_laws, parts(simpler)))
    ):
        scaling = later(rules.combination, [rest, not_(wanted)], [(factor, [0]), (ONE, [1])])
        law = later(combined, *wanted.args, {rest: polynomial(factor)}) if op == "eq" else scaling
        yield Step([goal.showing(bases.meaning(simpler))], bases.undone(implies(simpler, skeleton), law))


def _at_zero(goal: Goal, part: Term) -> tuple[Goal, list[Proof]]:
    """The goal with 0 for the part and for its positive powers, and why that gives the goal where the part is 0."""
    reasons: list[Proof] = [rewriting(goal.formula, part, ZERO)]
    simpler = goal.mapped(partial(replaced, replacements={part: ZERO}))
    for power in closed_parts(simpler.formula):
        if is_real_power(power) and power.args[0] is ZERO and (positive := routinely(simpler, lt(0, power.args[1]))):
            simplest, more = _at_zero(simpler, power)
            return simplest, [*reasons, *more, positive, instance("power_of_zero", x=0, y=power.args[1])]
    return simpler, reasons


def _may_vanish(goal: Goal) -> list[Term]:
    """The bases that are not known to be positive, where that keeps a law from being applied."""
    return [
        base
        for base, powers in _prepared(goal)[0].bases.doubtful.items()
        if any(is_real_power(power) for power in powers)
        and (base.op != "sum" or len(set(powers)) > 1 or powers[0].args[0] is not base)
    ]


@rule(9.6, on=["le", "eq"], when=_has_powers, sets=TRADING, share=0.7, seconds=0.5)
def vanishing_bases(goal: Goal) -> Iterator[Step]:
    """The laws of powers need positive bases. Where the goal then follows, each base's being 0 is a case of its own."""
    bases = [base for base in _may_vanish(goal) if routinely(goal, le(0, base))]
    if not 0 < len(bases) <= _MAX_VANISHING:
        return
    if not (main := applied(factor_by_factor, goal.assuming(*(lt(0, base) for base in bases)))):
        return
    cases, reasons, rest = [], list[Proof]([main]), goal.mapped(spread)
    for base in bases:
        zero = base.args[0] if base.op == "abs" else base
        case, rewrites = _at_zero(rest, zero)
        cases += [case, goal.side(or_(lt(0, base), eq(zero, 0)))]
        reasons += rewrites
        rest = rest.assuming(lt(0, base))
    yield Step(cases, reasons)
