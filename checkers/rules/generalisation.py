"""Forgets what the compound parts of a goal are, keeping their ranges, so that the provers of scalars can take it."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import (
    COMPARISONS,
    FOLDS,
    atoms,
    comparison_in,
    gap,
    is_real_power,
    leaves,
    mentions,
)
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import has_folds, is_outermost
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, and_, le, lt, plain, rebuild, var

_OPAQUE: Final = (*FOLDS, "apply", "opnorm", "floor")
_MAX_PARTS: Final = 5


def _is_scalar(term: Term) -> bool:
    return not mentions(term, *_OPAQUE, "lam")


def _occurrences(term: Term) -> Iterator[Term]:
    """Of the numbers that are, or hold, something opaque."""
    if not _is_scalar(term):
        yield from [term] if term.sort in (REAL, INT) else []
        for arg in term.args if term.op not in (*_OPAQUE, "lam") else ():
            yield from _occurrences(arg)


def _parts(formulas: list[Term]) -> list[Term]:
    """The largest terms of the first formula outside which their opaque parts do not occur."""
    everything = [part for formula in formulas for part in _occurrences(formula)]
    counts, opaque = Counter(map(normal, everything)), Counter(normal(p) for p in everything if p.op in _OPAQUE)

    def cut(term: Term) -> Iterator[Term]:
        inner = Counter(normal(part) for part in _occurrences(term) if part.op in _OPAQUE)
        times = counts[normal(term)] if term.sort in (REAL, INT) else 0
        is_ceiling = term.op == "mul" and normal(-term) is normal(term.args[-1]) and term.args[-1].op == "floor"
        if term.op in _OPAQUE or is_ceiling or (times > 1 and all(opaque[p] == k * times for p, k in inner.items())):
            yield term
        else:
            yield from (part for arg in term.args if not _is_scalar(arg) for part in cut(arg))

    return list({normal(part): part for part in cut(formulas[0])}.values())


def _range(goal: Goal, part: Term) -> Iterator[Term]:
    if part.op == "floor":
        yield from (le(part, part.args[0]), lt(part.args[0] - 1, part))
    elif part.op == "mul" and part.args[-1].op == "floor":
        yield from (le(exact := -part.args[-1].args[0], part), lt(part, exact + 1))
    likely = [bound for bound in (le(0, part), le(part, 1)) if goal.is_likely(bound)]
    sharper = le(1, part) if part.sort == INT else lt(0, part)
    yield from [*likely, sharper] if le(0, part) in likely and goal.holds(sharper) else likely


def _is_transcendental(goal: Goal) -> bool:
    """Whether it has a logarithm, a real power, or an exponential of something that also stands outside one."""
    outside = gap(goal.claim).atoms
    exponents = (polynomial(atom.args[0]) for atom in outside if atom.op == "exp")
    if any(atom.free and atom in outside for exponent in exponents for atom in exponent.atoms):
        return True
    return any(atom.free and (atom.op == "log" or is_real_power(atom)) for atom in atoms(goal.claim))


def _is_one_entry(goal: Goal) -> bool:
    return (not is_outermost(goal) or "floor" in goal.operators) and _is_transcendental(goal)


@rule(None, on=COMPARISONS, sooner={24: _is_one_entry, 58: has_folds}, tries=1, nests="never")
def generalising(goal: Goal) -> Iterator[Step]:
    hypotheses = [plain(h) for h in goal.hypotheses if all(map(comparison_in, leaves(h)))]
    if _is_scalar(claim := plain(goal.claim)) or len(parts := _parts([claim, *hypotheses])) > _MAX_PARTS:
        return
    values = {var(f"%part{k}"): part for k, part in enumerate(parts)}
    names = {normal(part): name for name, part in values.items()}

    @cache
    def renamed(term: Term) -> Term:
        if _is_scalar(term) or term.op == "lam":
            return term
        name = names.get(normal(term)) if term.sort in (REAL, INT) else None
        return name or (term if term.op in _OPAQUE else rebuild(term, map(renamed, term.args)))

    if goal.variables.isdisjoint(values):
        ranges = [bound for part in parts for bound in _range(goal, part)]
        general = goal.alone(renamed(claim)).assuming(*filter(_is_scalar, map(renamed, [*hypotheses, *ranges])))
        yield Step([general.at(values), goal.showing(and_(*ranges))])
