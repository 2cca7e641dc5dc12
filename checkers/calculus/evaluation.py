"""Replaces the notions in a goal by their values, splitting on the signs that this lacks, and hands back the rest."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.asymptotics.values import settle
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import is_opaque, is_tractable, literals, notions
from lemmacheck.checkers.engine.proofs import Proof, Stuck, law, specialised
from lemmacheck.checkers.engine.shapes import has_sign, replaced, solved
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.claims.core.signature import BOOL, INT, REAL, fits
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    and_,
    disjuncts,
    exp,
    fresh,
    implies,
    log,
    lt,
    not_,
    or_,
    substitute,
    subterms,
)

#: By effort: how many times over the parameters may be split into cases.
_MAX_SPLITS: Final = (1, 4, 6)
_MAX_UNITS: Final = 6


def evaluate(whole: Goal) -> Theorem:
    context = whole.context.keeping(_is_background)
    goal = implies(and_(*(h for h in whole.hypotheses if h not in context.assumed)), whole.claim)
    if whole.claim.op != "exists" and not any(notions(whole.claim)):
        context = context.assuming(not_(whole.claim))
    return whole.by(_with_units(context, goal))


def _is_background(hypothesis: Term) -> bool:
    """Whether it is to be used, and not to be refuted."""
    refutable = (is_tractable(*literal) for literal in literals(not_(hypothesis)))
    return all(map(is_opaque, notions(hypothesis))) and not any(refutable)


def _divisors(goal: Term) -> Iterator[Term]:
    """Parameters under a root or in a denominator, and sums of them in the denominator of an exponent."""
    parts = list(subterms(*map(normal, notions(goal))))
    exponents = set(subterms(*(part.args[-1] for part in parts if part.op in ("pow", "exp"))))
    for part in parts:
        if part.op == "pow" and part.args[1].op == "num" and (part.args[1].sort != INT or part.args[1].data < 0):
            base = part.args[0]
            if base.sort == REAL and not base.loose and (base.op == "var" or (base.op == "add" and part in exponents)):
                yield base


def _with_units(context: Context, goal: Term, most: int = _MAX_UNITS) -> Proof:
    """A positive divisor becomes an exponential, which cancels by itself."""
    logarithm = fresh()
    for divisor in _divisors(goal) if most else ():
        if (solution := _solved(divisor - exp(logarithm))) and (is_positive := context.attempt(lt(0, divisor))):
            (parameter, value), whole = solution, implies(and_(*context.hypotheses), goal)
            *hypotheses, changed = (substitute(f, {parameter: value}) for f in (*context.hypotheses, goal))
            proof = _with_units(context.search.context(hypotheses), changed, most - 1)
            same = law("exp_of_log", divisor), rewriting(whole, parameter, substitute(value, {logarithm: log(divisor)}))
            return context.follows(goal, specialised(proof, [logarithm], [log(divisor)]), is_positive, *same)
    return _by_cases(context, goal, _MAX_SPLITS[context.budget.effort], frozenset())


def _by_cases(context: Context, goal: Term, depth: int, split: frozenset[Term]) -> Proof:
    """Where a method misses the sign of a parameter, each sign is a case."""
    earlier = len(context.search.doubts)
    try:
        return _evaluated(context, goal)
    except Stuck:
        known = goal.free | context.variables
        causes = map(_cause, context.search.doubts[earlier:])
        doubts = [normal(d) for d in causes if d.free and d.free <= known and not _is_chosen(d, goal)]
        if not depth or not (doubts := [d for d in doubts if d not in split and normal(-d) not in split]):
            raise
    proofs, doubt = [], doubts[-1]
    for sign in (0, 1, -1):
        case = has_sign(doubt, sign)
        if impossible := context.attempt(not_(case)):
            proofs.append(impossible)
        elif sign == 0 and (solution := _solved(doubt)):
            whole = implies(and_(*context.hypotheses), goal)
            inner = context.search.context(replaced(h, dict([solution])) for h in context.hypotheses)
            proofs += [
                _by_cases(inner, replaced(goal, dict([solution])), depth - 1, split),
                rewriting(whole, *solution),
            ]
        else:
            proofs.append(_by_cases(context.assuming(case), goal, depth - 1, split | {doubt}))
    return context.follows(goal, *proofs, law("trichotomy", doubt))


def _cause(doubt: Term) -> Term:
    """Where a number depends on a choice, the cases are those of the choice. A logarithm changes sign at 1."""
    if len(atoms := list(polynomial(doubt).atoms)) == len(polynomial(doubt)) == 1 and atoms[0].op == "log":
        return atoms[0].args[0] - 1
    conditions = (part.args[0] for part in subterms(doubt) if part.op == "ite" and not part.loose)
    return next((c.args[1] - c.args[0] for c in conditions if c.op in ("le", "lt", "eq")), doubt)


def _is_chosen(doubt: Term, goal: Term) -> bool:
    """Whether it mentions a constant that a method chose for itself."""
    return any(part.op == "choice" and part not in set(subterms(goal)) for part in subterms(doubt))


def _solved(vanishing: Term) -> tuple[Term, Term] | None:
    p = polynomial(vanishing)
    values = ((atom, solved(p, atom, ZERO)) for atom in p.atoms if atom.op == "var")
    return next(((atom, value) for atom, value in values if value and fits(value.sort, atom.sort)), None)


def _evaluated(context: Context, goal: Term) -> Proof:
    if goal is TRUE:
        return context.follows(goal)
    if disjuncts(goal) and (last := disjuncts(goal)[-1]).op == "exists":
        with suppress(Stuck):
            return context.follows(goal, settle(context, last, True).proof)
    values = Rewriting(goal)
    for notion, hoped in dict.fromkeys(literals(goal)):
        if is_tractable(notion, hoped) and (notion, hoped) in set(literals(values.term)):
            with suppress(Stuck):
                values.replace(notion, *settle(context, notion, hoped))
    for notion in notions(values.term):
        if notion.sort != BOOL and not is_opaque(notion):
            with suppress(Stuck):
                values.replace(notion, *settle(context, notion))
    if values.term is goal:
        raise Stuck
    # What was not settled is dropped, unless it is about unknown functions: other methods may use that.
    rest = or_(*(case for case in disjuncts(values.term) if all(map(is_opaque, notions(case)))))
    return context.follows(goal, context.show(rest, effort=2), *values.premises())
