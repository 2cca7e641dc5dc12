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
from lemmacheck.reports.typesetting.names import GREEK
from lemmacheck.reports.typesetting.symbols import SYMBOLS
from lemmacheck.run.gaps import find_claims
from lemmacheck.run.steps import derive_steps

#: A claim that quotes each symbol, font and construction of LaTeX that we read, and some that are broken.
EVERY_COMMAND = r"""
step every_command "On $\mathcal{F}_1$ and \emph{more}"
  quote "SYMBOLS"
  quote "$\mathbb{R1x} \mathcal{Lx} \mathfrak{Rg} \bm{\Sigma x} \mathbf{\Gamma 1} \hat{} \tilde x^2
    \underline{ab} \vec v$
    \[ \binom nk \sqrt[n]{} \frac{}{} \operatorname*{arg\,max}_x \overset{(a)}{\le} \sum_{\substack{i\\j}} \pmod 2 \]
    $\begin{cases} 1 & \text{if $x \ne 0$} \\ & \end{cases} \left\langle \frac12 \right. \right)
    ^a_b x^a^b \, ^c 中 \% @$
    $$ \begin{array}{c} \left( \frac ab \\ \end{x} } { \def\a{\a} \csname x\endcsname $$
    \begin{itemize} \item \item[a] b"
  show 1 < 0
  expect refuted
""".replace("SYMBOLS", " ".join(rf"$a \{name} b$" for name in (*SYMBOLS, *GREEK)))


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


def evaluation(role, clause, holds, readings=(), culprit=None, part=None, at=(), because=(), remark="", instance=()):
    """A reading is a term and its value, and False after them if that is rounded."""
    values, point, choice = (
        tuple(Reading(parse_expression(term), *rest) for term, *rest in rows) for rows in (readings, at, instance)
    )
    culprit, part = (text and parse_expression(text) for text in (culprit, part))
    reasons = tuple(map(parse_expression, because))
    return Evaluation(role, parse_expression(clause), holds, values, culprit, part, point, reasons, remark, choice)


def outcome_as_data(outcome):
    """All that the appendix shows of it."""
    evaluations = [
        [
            e.role,
            show(e.clause),
            e.holds,
            [[show(r.term), r.value, r.exact] for r in e.readings],
            e.culprit and show(e.culprit),
            e.part and show(e.part),
            [[show(r.term), r.value] for r in e.at],
            list(map(show, e.because)),
            e.remark,
            [[show(r.term), r.value] for r in e.instance],
        ]
        for e in outcome.evaluations
    ]
    data = {**vars(outcome), "certificate": None, "evaluations": tuple(evaluations)}
    return {key: value for key, value in data.items() if value != asdict(Outcome())[key]}


def outcome_from_data(data):
    return Outcome(**{**data, "evaluations": tuple(evaluation(*entry) for entry in data.get("evaluations", ()))})
