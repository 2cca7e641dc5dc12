"""Puts a proposed witness before the kernel."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import Certified, certify
from lemmacheck.checkers.engine.notions import notions
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.checkers.proving import prove
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import TRUE, Term, and_, conjuncts, fresh, implies, not_, rebuild, subterms
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.stages import Stage
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.counterexamples.witness.evaluations import Evaluation
from lemmacheck.counterexamples.witness.herbrand import alternates, by_instances
from lemmacheck.counterexamples.witness.readings import evaluations
from lemmacheck.counterexamples.witness.tables import by_tables, fails_early

#: The verdict is already sure, so this time is not the search's: it only spares the reader trust in z3.
_LIFTING_SECONDS = 1.0


@dataclass(frozen=True)
class Counterexample:
    """`witness` is the one to show: it leaves out the variables of limits, which the certificate has."""

    verdict: Literal["refuted", "ill-defined"]
    witness: dict[str, str]
    certified: Certified
    evaluations: tuple[Evaluation, ...]


class Miss(NamedTuple):
    """Why a witness is no counterexample. Unless that is `final`, a stronger prover may yet confirm it."""

    reason: str
    final: bool = True
    #: The limit of the language that leaves a term without a value at the witness, if that is all that is wrong.
    limit: str = ""


def _said(stage: Stage) -> str:
    return show(stage.node if isinstance(stage.node, syntax.Binding | syntax.Let) else stage.node.proposition)


def _prospects(statement: Statement) -> list[int | None] | Miss:
    """The stages that may have no value, and None if the claim may be refuted, as far as evaluation tells."""
    prospects: list[int | None] = []
    shows_hold = True
    for position, stage in enumerate(statement.stages):
        defined = decide(stage.defined)
        if defined is not True and shows_hold:
            prospects.append(position)
        if defined is False:
            return prospects[::-1]
        holds = decide(stage.formula)
        if stage.role == "show" and holds is not True:
            prospects.insert(0, None)
            shows_hold &= holds is None
        elif holds is False or (holds is None and fails_early(stage.formula)):
            kind = "its value is outside the domain in" if stage.role == "given" else "it misses the assumption"
            return [k for k in prospects if k is not None] or Miss(f"{kind} `{_said(stage)}`")
    conclusions = " and ".join(f"`{_said(stage)}`" for stage in statement.stages if stage.role == "show")
    return list(dict.fromkeys(prospects)) or Miss(f"the conclusion {conclusions} holds at it")


def _prove(goal: Term, budget: Budget) -> Theorem | None:
    """A quantified condition inside a number, as in a count of solvable cases, is settled first and then hidden."""
    inside = dict.fromkeys(part.args[0] for part in subterms(goal) if part.op == "ite" and not part.args[0].loose)
    conditions = [c for c in inside if c.op in ("forall", "exists") and decide(c) is None]
    settled = [prove(c, budget.share(0.25)) or prove(not_(c), budget.share(0.25)) for c in conditions]
    facts = [theorem for theorem in settled if theorem]
    if not conditions or len(facts) < len(conditions):
        return prove(goal, budget)
    names = {condition: fresh(BOOL) for condition in conditions}

    @cache
    def hidden(term: Term) -> Term:
        return names.get(term) or rebuild(term, map(hidden, term.args))

    known = (names[c] if fact.formula is c else not_(names[c]) for c, fact in zip(conditions, facts, strict=True))
    general = prove(implies(and_(*known), hidden(goal)), budget)
    with suppress(Rejected):
        return general and rules.tautology(
            goal, [rules.substitution(general, list(names.values()), conditions), *facts]
        )
    return None


def _prove_in_parts(goal: Term, budget: Budget, known: dict[Term, Theorem]) -> Theorem | None:
    """Properties and quantified formulas are proved one by one, and kept. The last is the likeliest to fail."""
    parts = conjuncts(goal)
    if not any(notions(goal)) and not any(part.op == "forall" or alternates(part) for part in parts):
        return _prove(goal, budget)
    for part in reversed(parts):
        if part not in known:
            theorem = by_instances(part, budget.share(0.9)) or by_tables(part, budget.share(0.5))
            if not (theorem := theorem or _prove(part, budget)):
                return None
            known[part] = theorem
    return rules.tautology(goal, [known[part] for part in parts])


def _lowered(problem: syntax.Problem, witness: Mapping[str, str]) -> Statement:
    return lower(problem, {name: parse_expression(text) for name, text in witness.items()})


def meets_hypotheses(problem: syntax.Problem, values: Mapping[str, str], budget: Budget) -> bool:
    """Whether it can be proved that the domains and assumptions hold at these values."""
    try:
        statement = _lowered(problem, values)
    except InputError:
        return False
    goal = and_(*(and_(stage.defined, stage.formula) for stage in statement.stages if stage.role != "show"))
    truth = decide(goal)
    return not statement.unsupported and bool(truth or (truth is None and budget.effort and prove(goal, budget)))


def confirm(
    problem: syntax.Problem,
    witness: Mapping[str, str],
    budget: Budget,
    verdict: str | None = None,
    known: dict[Term, Theorem] | None = None,
) -> Counterexample | Miss:
    """`verdict` is the one that is hoped for, if any. Where evaluation leaves doubt, only that one is pursued.

    `known` collects what is proved on the way, for a later call to go on from.
    """
    known = {} if known is None else known
    try:
        statement = _lowered(problem, witness)
    except InputError as error:
        return Miss(f"it does not fit the claim: {error.message}")
    if statement.unsupported:
        return Miss(f"it cannot be checked, because nothing is known about {statement.unsupported[0]}")
    if isinstance(prospects := _prospects(statement), Miss):
        return prospects
    goals = {stage: statement.refuted() if stage is None else statement.ill_defined(stage) for stage in prospects}
    # One input says nothing against a rate.
    rates = dict.fromkeys((uniform.formula for uniform in statement.rates.values()), TRUE)
    goals = {stage: replaced(goal, rates) for stage, goal in goals.items()} if rates else goals
    truths = {stage: decide(goal) for stage, goal in goals.items()}
    hoped = [k for k in goals if truths[k] is None and verdict in (None, "refuted" if k is None else "ill-defined")]
    for stage in [k for k in goals if truths[k]] or hoped:
        theorem = rules.evaluation(goals[stage]) if truths[stage] else _prove_in_parts(goals[stage], budget, known)
        if theorem is None:
            continue
        found: Literal["refuted", "ill-defined"] = "refuted" if stage is None else "ill-defined"
        try:
            certified = certify(
                problem, found, lift(theorem, Budget.of(_LIFTING_SECONDS, 1)), witness=witness, stage=stage
            )
        except Rejected:
            continue
        # What is given after a clause without a value plays no part.
        early = statement.stages[: None if stage is None else stage]
        names = [s.node.name for s in early if isinstance(s.node, syntax.Binding)]
        shown = {name: witness[name] for name in names if name in witness and name not in statement.moving}
        return Counterexample(found, shown, certified, evaluations(statement, stage))
    lacking = [k for k in goals if k is not None and (verdict == "ill-defined" or decide(statement.without_value(k)))]
    failing = (c for k in lacking for c in statement.stages[k].conditions if decide(c.formula) is not True)
    suspects = sorted((c for c in failing if c.limit), key=lambda c: decide(c.formula) is False)
    limit = f"A term of line {suspects[-1].node.place.line} may lack a value. {suspects[-1].limit}" if suspects else ""
    return Miss("it could be neither confirmed nor ruled out", final=not hoped, limit=limit)
