"""Proves the body of a rate, and chooses its constants on the way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.rates.constants import constant_for
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.rules.logic import by_case
from lemmacheck.checkers.rules.witnesses import numbers_in_sight
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import ONE, Term, and_, conjuncts, lt, maximum, substitute

_MOST_WITNESSES: Final = 6
#: Other theories register how to draw inequalities between numbers from hypotheses of their own.
CONSEQUENCES: Final[list[Callable[[Goal], Iterable[tuple[Term, Proof]]]]] = []


class Known(NamedTuple):
    """An opened rate, from a step or a used claim: `theorem` says that the conditions imply the claim."""

    conditions: Sequence[Term]
    claim: Term
    theorem: Theorem


class Solution(NamedTuple):
    values: dict[Term, Term]
    proof: Theorem


def solve(
    goal: Goal, constants: Mapping[Term, frozenset[Term]], known: Sequence[Known], offered: Mapping[Term, Term]
) -> Solution | None:
    """`constants` has the variables on which each may depend. `offered` are those of equal rates in earlier steps."""
    with suppress(Stuck, Rejected, OutOfTime):
        reasons: list[Theorem] = list(goal.hints.steps)
        for conditions, claim, theorem in known:
            context = with_theorems(goal, reasons).context
            if all(met := [context.attempt(part) for part in conditions if part not in context.assumed]):
                reasons.append(goal.context.by(claim, theorem, *reasons, *filter(None, met)))
        drawn = (found for source in CONSEQUENCES for found in source(with_theorems(goal, reasons)))
        reasons += [goal.context.by(formula, proof, *reasons) for formula, proof in drawn]
        informed = with_theorems(goal, reasons)
        usable = {c: value for c, value in offered.items() if value.free <= constants[c]}
        values, proof = _solve(informed.showing(substitute(goal.claim, usable)), constants)
        values |= usable
        return Solution(values, goal.context.by(substitute(goal.claim, values), proof, *reasons))
    return None


def _solve(goal: Goal, constants: Mapping[Term, frozenset[Term]]) -> Solution:
    claim = goal.claim
    if not (unknown := claim.free & constants.keys()):
        if not (proof := goal.prove()):
            raise Stuck
        return Solution({}, proof)
    if claim.op == "and":
        return _each(goal, claim.args, constants)
    if claim.op == "or":
        values, proof = _solve(by_case(goal, next(c for c in claim.args if c.free & unknown)).goals[0], constants)
        return Solution(values, goal.context.by(substitute(claim, values), proof))
    if claim.op == "exists":
        rates = [part for part in closed_parts(claim) if part.op == "le" and part.free & unknown]
        if all(any(constant in rate.free for rate in rates) for constant in unknown):
            return _each(goal, [*rates, claim], constants, claim)
        for value in _witnesses(goal, unknown):
            with suppress(Stuck):
                values, proof = _solve(goal.showing(claim.args[0](value)), constants)
                shown = substitute(claim, values)
                return Solution(values, force(goal.context.exhibit(shown, value, proof)))
    if claim.op == "le":
        (constant,), (small, scaled) = unknown, claim.args
        if found := constant_for(goal, small, substitute(scaled, {constant: ONE}), constants[constant]):
            proof = goal.context.by(substitute(claim, {constant: found.constant}), found.proof)
            return Solution({constant: found.constant}, remark(proof, "The sides are compared by their exponents."))
    raise Stuck


def _each(
    goal: Goal, parts: Sequence[Term], constants: Mapping[Term, frozenset[Term]], whole: Term | None = None
) -> Solution:
    """Each part may use those before it."""
    values, proofs, informed = dict[Term, Term](), list[Proof](), goal
    for part in (part for part in parts if not any(part is lt(0, constant) for constant in constants)):
        more, proof = _solve(informed.showing(substitute(part, values)), constants)
        values |= more
        proofs.append(proof)
        informed = informed.assuming(substitute(part, values))
    values |= dict.fromkeys((goal.claim.free & constants.keys()) - values.keys(), ONE)
    proofs += map(rules.sign, values.values())
    return Solution(values, goal.context.by(substitute(whole or goal.claim, values), *proofs))


def _witnesses(goal: Goal, unknown: frozenset[Term]) -> Iterator[Term]:
    """Those that the conjuncts without a rate suggest, and that samples bear out."""
    variable, body = opened(goal.claim.args[0])
    rest = and_(*(part for part in conjuncts(body) if not part.free & unknown))
    made = list(numbers_in_sight(goal.showing(rest), variable, rest)) if variable.sort in (INT, REAL) else []
    options = dict.fromkeys([*goal.hints.witnesses, *made, *(maximum(value, ONE) for value in made), ONE])
    fitting = (value for value in options if fits(value.sort, variable.sort))
    likely = (value for value in fitting if goal.is_likely(substitute(rest, {variable: value})))
    return (value for value, _ in zip(likely, range(_MOST_WITNESSES), strict=False))
