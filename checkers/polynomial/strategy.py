"""Proves an algebraic goal: as it stands, after ordering its variables, or with its roots bounded by tangents."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.notation import describe
from lemmacheck.checkers.polynomial.conflicts import Conflicts
from lemmacheck.checkers.polynomial.tableau import prove_by_cases
from lemmacheck.checkers.polynomial.tangents import reductions
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import Term, le, num, substitute, subterms

_MAX_PERMUTED: Final = 5


def prove_inequality(goal: Goal, budget: Budget) -> Theorem | None:
    """A goal that comes back with more effort does not begin again with the plain try."""
    seen = goal.context.kept(prove_inequality, set[Term])
    attempts = [] if goal.claim in seen and budget.effort else [(directly, 0)]
    seen.add(goal.claim)
    for effort in range(1, budget.effort + 1):
        attempts += [(by_tangents, effort), (by_symmetry, effort), (directly, effort)]
    for method, effort in attempts:
        with suppress(OutOfTime):
            if proof := method(goal, budget.share(0.9 if effort or not budget.effort else 0.3, effort)):
                return proof
        budget.check()
    return None


def _conflicts(goal: Goal) -> Conflicts:
    """One table serves the whole search."""
    return goal.under(()).context.kept(Conflicts, Conflicts)


def directly(goal: Goal, budget: Budget) -> Theorem | None:
    definitions = list(_definitions(normal(goal.formula)))
    return prove_by_cases(goal.formula, definitions, partial(_conflicts(goal).find, trusting=True), budget)


def by_tangents(goal: Goal, budget: Budget) -> Theorem | None:
    for claim, conditions, steps, account in reductions(goal):
        if not all(goal.is_plausible(part) for part in [*conditions, claim]):
            continue
        if not (main := prove_inequality(goal.showing(claim), budget)):
            continue
        proofs: list[Theorem | None] = [main, *(directly(goal.showing(part), budget) for part in conditions)]
        for step, values in steps:
            generic = directly(step, budget)
            proofs.append(generic and rules.substitution(generic, list(values), list(values.values())))
        if whole := prove_by_cases(goal.formula, list(filter(None, proofs)), _conflicts(goal).find, budget):
            return remark(whole, account)
    return None


def _definitions(formula: Term) -> Iterator[Theorem]:
    for atom in (part for part in subterms(formula) if part.op == "pow" and not part.loose):
        if atom.args[1] is num(-1):
            yield facts.instance("reciprocal", x=atom.args[0])
        elif (degree := root_degree(atom)) and atom.args[0].op != "num":
            yield facts.instance("root", x=atom.args[0], q=degree)


def by_symmetry(goal: Goal, budget: Budget) -> Theorem | None:
    """Each variable in turn is taken as the least of those to which the remaining symmetries can move it."""
    names = sorted((v for v in goal.claim.free if v.sort == REAL), key=lambda variable: variable.data)
    if len(names) > _MAX_PERMUTED:
        return None
    meaning, symmetries = normal(goal.formula), []
    for images in permutations(names):
        budget.check()
        if normal(substitute(goal.formula, dict(zip(names, images, strict=True)))) is meaning:
            symmetries.append(images)
    order, fixing = [], symmetries
    for position, name in enumerate(names):
        order += [
            le(name, other) for other in dict.fromkeys(images[position] for images in fixing) if other is not name
        ]
        fixing = [images for images in fixing if images[position] is name]
    if not order or not (proof := directly(goal.assuming(*order), budget)):
        return None
    cases = [rules.substitution(proof, names, images) for images in symmetries]
    whole = prove_by_cases(goal.formula, cases, _conflicts(goal).find, Budget.of(budget.seconds_left + 1))
    return whole and remark(whole, f"By symmetry, {' and '.join(map(describe, order))}.")
