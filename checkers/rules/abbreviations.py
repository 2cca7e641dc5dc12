"""Forgets what a claim's `let` names stand for. A step of a proof often needs only what earlier steps said of them."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import generic_point, order
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.conditions import has_totals, is_guided
from lemmacheck.claims.core.signature import INT, fits
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import ZERO, Term, forall, loose_indices, make, plain, rebuild, var

#: Of the time, by effort: a step may need what a name stands for, and must then have time left.
_SHARES: Final = (0.5, 0.7, 0.7)


def _matches(pattern: Term, term: Term, holes: dict[Term, Term | None], depth: int = 0) -> bool:
    """Fills the holes so that the pattern is the term, which may stand under binders of its own."""
    if pattern in holes:
        if not fits(term.sort, pattern.sort) or (value := _outside(term, depth)) is None:
            return False
        holes[pattern] = holes[pattern] or value
        return holes[pattern] is value
    if pattern.free.isdisjoint(holes):
        return pattern is term
    inner = depth + (pattern.op == "lam")
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args))
    return same_head and all(_matches(a, b, holes, inner) for a, b in zip(pattern.args, term.args, strict=True))


def _outside(term: Term, depth: int) -> Term | None:
    """The term as it reads outside that many binders, if it does not mention them."""
    if any(index < depth for index in loose_indices(term)):
        return None
    for _ in range(depth):
        term = make("lam", term, data=INT)(ZERO)
    return term


def folded(formula: Term, value: Term, name: Term) -> Term:
    """The formula with the name in place of each instance of the value, a number or a function."""
    parameters = generic_point(value)
    pattern = value(*parameters)

    @cache
    def visit(term: Term) -> Term:
        holes = dict.fromkeys(parameters, None)
        if _matches(pattern, term, holes) and None not in holes.values():
            return name(*(visit(argument) for argument in holes.values() if argument))
        return rebuild(term, map(visit, term.args))

    return visit(formula)


def evident_signs(goal: Goal, values: Mapping[Term, Term]) -> dict[Term, Proof]:
    """What may be assumed of the names, with the theorems that say it of their values."""
    root, found = goal.under(()).context, {}
    for name, value in values.items():
        parameters = generic_point(value)
        if len(parameters) <= 2 and (known := signs(entry := value(*parameters))) <= NONNEGATIVE:
            has_sign = partial(order, 0, strict=known == POSITIVE)
            proof = root.for_each(forall(parameters, has_sign(entry)), parameters, later(rules.sign, entry))
            found[forall(parameters, has_sign(name(*parameters)))] = proof
    return found


@rule(17, when=is_guided, sooner={15: has_totals}, nests="never")
def forgetting(goal: Goal) -> Iterator[Step]:
    """Forgets all the names, then all but the last, and so on, since later ones are made of earlier ones."""
    values, tried, root = list(map(plain, goal.hints.abbreviations)), {plain(goal.formula)}, goal.under(())
    for number in range(len(values), 0, -1):
        formulas, names = [plain(formula) for formula in (goal.claim, *goal.hypotheses)], dict[Term, Term]()
        for position, value in reversed(list(enumerate(values[:number]))):
            names[name := var(f"%let{position}", value.sort)] = value
            formulas = [folded(formula, value, name) for formula in formulas]
        evident = evident_signs(goal, names)
        general = root.showing(formulas[0]).assuming(*formulas[1:], *evident)
        if general.formula not in tried and not general.formula.free.isdisjoint(names):
            tried.add(general.formula)
            share = _SHARES[goal.budget.effort] / (1 if general.is_likely() else 2)
            yield Step([general.at(names)], list(evident.values()), share=share)
