"""Findings from outcomes that are written down rather than searched for."""

import hashlib
from dataclasses import asdict
from graphlib import TopologicalSorter
from textwrap import dedent
from types import SimpleNamespace

from lemmacheck import __version__
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression, read_text
from lemmacheck.reports.findings import DocumentFindings, ErrorFinding, Findings
from lemmacheck.reports.outcome import Evaluation, Outcome, Reading
from lemmacheck.run.gaps import find_claims
from lemmacheck.run.steps import derive_steps


def findings(text, file="paper.claims", **outcomes):
    """`outcomes` are by name, a step's as `name:line`. Any other claim has the verdict that it expects, or is open."""
    text = dedent(text).lstrip("\n")
    document = read_text(text, file)
    problems = {problem.claim.name: problem for problem in document.problems}

    def statement(problem):
        verdict = problem.claim.expect or "open"
        usual = Outcome(verdict, None if verdict == "open" else "certified")
        return SimpleNamespace(outcome=outcomes.get(problem.claim.name, usual), seconds=1.25, cached=False)

    uses = {name: [u.name for u in problem.claim.uses if u.name in problems] for name, problem in problems.items()}
    checks = {}
    for name in TopologicalSorter(uses).static_order():
        problem, steps = problems[name], derive_steps(problems[name])
        statements = [*(statement(step.problem) for step in steps), statement(problem)]
        used = [checks[other] for other in uses[name]]
        checks[name] = SimpleNamespace(
            problem=problem,
            used=used,
            steps=steps,
            statements=statements,
            outcome=statements[-1].outcome,
            error=None,
            is_finished=True,
        )
    errors = tuple(map(ErrorFinding, document.errors))
    digest = hashlib.sha256(text.encode()).hexdigest()
    claims = tuple(find_claims(document, checks))
    return Findings((DocumentFindings(file, document.paper, document.source, digest, errors, claims),), __version__)


def refuted(*evaluations, verdict="refuted", **witness):
    return Outcome(verdict, "certified", witness=witness, evaluations=evaluations)


def evaluation(role, clause, holds, readings=(), culprit=None):
    """A reading is a term and its value, and False after them if that is rounded."""
    values = tuple(Reading(parse_expression(term), *rest) for term, *rest in readings)
    return Evaluation(role, parse_expression(clause), holds, values, culprit and parse_expression(culprit))


def outcome_as_data(outcome):
    """All that the appendix shows of it."""
    evaluations = [
        [
            e.role,
            show(e.clause),
            e.holds,
            [[show(r.term), r.value, r.exact] for r in e.readings],
            e.culprit and show(e.culprit),
        ]
        for e in outcome.evaluations
    ]
    data = {**vars(outcome), "certificate": None, "evaluations": tuple(evaluations)}
    return {key: value for key, value in data.items() if value != asdict(Outcome())[key]}


def outcome_from_data(data):
    return Outcome(**{**data, "evaluations": tuple(evaluation(*entry) for entry in data.get("evaluations", ()))})
