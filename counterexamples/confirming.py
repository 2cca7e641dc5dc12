"""Puts a proposed witness before the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import Certified, certify
from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.proving import prove
from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Stage, Statement, lower
from lemmacheck.claims.printing import show
from lemmacheck.claims.reading import parse_expression
from lemmacheck.counterexamples.evaluations import Evaluation
from lemmacheck.counterexamples.readings import evaluations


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
        elif holds is False:
            kind = "its value is outside the domain in" if stage.role == "given" else "it misses the assumption"
            return [k for k in prospects if k is not None] or Miss(f"{kind} `{_said(stage)}`")
    conclusions = " and ".join(f"`{_said(stage)}`" for stage in statement.stages if stage.role == "show")
    return list(dict.fromkeys(prospects)) or Miss(f"the conclusion {conclusions} holds at it")


def confirm(
    problem: syntax.Problem, witness: Mapping[str, str], budget: Budget, verdict: str | None = None
) -> Counterexample | Miss:
    """`verdict` is the one that is hoped for, if any. Where evaluation leaves doubt, only that one is pursued."""
    try:
        statement = lower(problem, {name: parse_expression(text) for name, text in witness.items()})
    except InputError as error:
        return Miss(f"it does not fit the claim: {error.message}")
    if statement.unsupported:
        return Miss(f"it cannot be checked, because nothing is known about {statement.unsupported[0]}")
    if isinstance(prospects := _prospects(statement), Miss):
        return prospects
    goals = {stage: statement.refuted() if stage is None else statement.ill_defined(stage) for stage in prospects}
    truths = {stage: decide(goal) for stage, goal in goals.items()}
    hoped = [k for k in goals if truths[k] is None and verdict in (None, "refuted" if k is None else "ill-defined")]
    for stage in [k for k in goals if truths[k]] or hoped:
        theorem = rules.evaluation(goals[stage]) if truths[stage] else prove(goals[stage], budget)
        if theorem is None:
            continue
        found: Literal["refuted", "ill-defined"] = "refuted" if stage is None else "ill-defined"
        try:
            certified = certify(problem, found, theorem, witness=witness, stage=stage)
        except Rejected:
            continue
        # What is given after a clause without a value plays no part.
        early = statement.stages[: None if stage is None else stage]
        names = [s.node.name for s in early if isinstance(s.node, syntax.Binding)]
        shown = {name: witness[name] for name in names if name in witness and name not in statement.moving}
        return Counterexample(found, shown, certified, evaluations(statement, stage))
    return Miss("it could be neither confirmed nor ruled out", final=not hoped)
