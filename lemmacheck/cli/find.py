"""`lemmacheck find`: an example of a statement is a counterexample to the claim that assumes it and shows false."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.cli.streams import standard_screens
from lemmacheck.reports import json_output, terminal
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.screen import Screen
from lemmacheck.run.checking import check_inputs
from lemmacheck.run.inputs import text_input
from lemmacheck.run.options import Options
from lemmacheck.workers import tasks
from lemmacheck.workers.jobs import Job

_STATUSES = {"refuted": ExitStatus.OK, "proved": ExitStatus.FAILED, "vacuous": ExitStatus.FAILED}


@room_to_recurse()
def find(wanted: str, givens: Sequence[str], options: Options, as_json: bool) -> ExitStatus:
    # Each argument is kept on one line, so that it cannot start a clause of its own.
    clauses = [*(f"given {given}" for given in givens), f"assume {wanted}", "show false"]
    text = "\n".join(["claim no_example", *(" ".join(clause.split()) for clause in clauses)])
    source = text_input(text, "<arguments>", options.root)
    findings = check_inputs([source], options, search=replace(tasks.SEARCH, decide=_look))
    outcome = next((claim.outcome for claim in findings.claims), None)
    with standard_screens() as (out, err):
        if as_json:
            print(json_output.render(findings), flush=True)
        elif outcome is None or findings.errors:
            terminal.print_findings(findings, err, err)
        else:
            _show(outcome, out, err)
    if outcome is None or findings.errors or findings.interrupted:
        return findings.exit_status
    return _STATUSES.get(outcome.verdict, ExitStatus.OPEN)


def _show(outcome: Outcome, out: Screen, err: Screen) -> None:
    trust = "The kernel checked the proof" + (", trusting z3." if outcome.assurance == "solver" else ".")
    if outcome.verdict == "refuted":
        for name, value in (outcome.witness or {}).items():
            out.line(f"{name} = {value}")
        err.line(f"This is an example. {trust}" if outcome.witness else f"The statement holds. {trust}")
    elif outcome.verdict in _STATUSES:
        err.line(f"There is no example. {trust}")
    else:
        err.line("No example was found, and none was ruled out. A longer --timeout may help.")


def _look(job: Job) -> Iterator[Outcome]:
    """An input at which the statement has no value is no example, so the search goes on past it."""
    from lemmacheck.checkers.budget import Budget, OutOfTime
    from lemmacheck.checkers.numeric.evaluator import quietly
    from lemmacheck.claims.lowering.statement import lower
    from lemmacheck.counterexamples.functions.search import FamilySearch
    from lemmacheck.workers.decision import decide

    budget, outcome = Budget.of(job.seconds), Outcome()
    for outcome in decide(job):
        yield Outcome(reason="The time limit was reached.") if outcome.verdict == "ill-defined" else outcome
    if outcome.verdict == "ill-defined":
        yield Outcome(reason="The statement has no value at some inputs, and no example was found among the others.")
        with suppress(OutOfTime), quietly():
            if found := FamilySearch(job.problem, lower(job.problem), lambda *_: None).example(budget):
                certificate, judgement = found.certified
                yield Outcome("refuted", judgement.assurance, certificate, found.witness, axioms=judgement.axioms)
