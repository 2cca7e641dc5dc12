"""`make facts`: proves each lemma of checkers/facts that has no valid certificate, and stores the library's index."""

import json
import re
import sys
from dataclasses import replace

from lemmacheck.checkers import facts, outlines
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import recorded
from lemmacheck.checkers.engine import index
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.facts import catalogue
from lemmacheck.checkers.kernel import Rejected, library, rules
from lemmacheck.checkers.verifying import verify_fact
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading.problems import dependency_order
from lemmacheck.formats.files import write_atomically
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.decision import decide_within, proof
from lemmacheck.workers.jobs import Job, Premise

_SECONDS = 12.0
_CITATION = re.compile(r'\["fact","(\w+)"')
#: The general rules lean on these files, each of which leans on those before it.
_FIRST = ("elementary.claims", "sums.claims", "inequalities.claims")


def is_certified(name: str) -> bool:
    try:
        verify_fact(name)
    except Rejected:
        return False
    return True


def _decided(job: Job) -> Outcome:
    """On the work clock, so that the library does not depend on the machine. Most steps need no search against them."""
    if job.is_step and (outcome := proof(job.premises, job.problem, Budget.of(_SECONDS / 10, 0))):
        return outcome
    *_, outcome = decide_within(job, Budget.of(_SECONDS))
    return outcome


def _prove(problem: Problem) -> Outcome:
    """By its outline, if it has one. Else the facts that it `uses` are applied by matching, and others as seems fit."""
    if outlines.has_outline(problem.claim.name):
        try:
            certificate, judgement = outlines.prove(problem.claim.name)
        except (Stuck, Rejected, InputError) as failure:
            return Outcome(reason=str(failure))
        return Outcome(judgement.verdict, judgement.assurance, certificate)
    premises = [Premise(library.problems()[use.name], None, is_fact=True) for use in problem.claim.uses]
    for step in derive_steps(problem):
        outcome = _decided(Job(step.problem, tuple(premises), _SECONDS, is_step=True))
        if outcome.verdict != "proved":
            return replace(outcome, reason=f"its step {step.problem.claim.name} is {outcome.verdict}. {outcome.reason}")
        premises.append(Premise(step.problem, outcome.certificate, is_step=True))
    return _decided(Job(problem, tuple(premises), _SECONDS))


def _needs(name: str) -> list[str]:
    """What its outline cites, and what its last certificate did."""
    path = library.certificate_path(name)
    cited = [*outlines.cited_in(name), *_CITATION.findall(path.read_text("utf-8") if path.exists() else "")]
    return [other for other in cited if other in library.sources()]


def _withhold_what_is_unproved() -> None:
    """So that no proof is circular."""
    paths = {name: library.certificate_path(name) for name in library.sources() if not library.is_axiom(name)}
    cites = {name: set(_CITATION.findall(path.read_text("utf-8"))) for name, path in paths.items() if path.exists()}
    facts.WITHHELD.clear()
    more = paths.keys() - cites.keys()
    while more:
        facts.WITHHELD.update(more)
        more = {name for name, cited in cites.items() if cited & more} - facts.WITHHELD
    index.build()


def catalogue_text() -> str:
    """A line for each tagged fact."""

    def row(name: str) -> str:
        terms = recorded(rules.premise(rules.fact(name).formula))["terms"]
        entry = catalogue.Entry(catalogue.digest(name), index.keys(name), terms)
        return f'"{name}":{json.dumps(entry, separators=(",", ":"))}'

    return "{\n" + ",\n".join(map(row, filter(facts.tags, library.sources()))) + "\n}\n"


def main(names: list[str]) -> int:
    """With names, proves just those lemmas, and anew."""
    if not names:
        write_atomically(catalogue.PATH, catalogue_text().encode())
    lemmas = [library.problems()[name] for name in library.sources() if name in (names or [name])]
    lemmas = [problem for problem in lemmas if not library.is_axiom(problem.claim.name)]
    lemmas.sort(key=lambda problem: [not problem.claim.place.file.endswith(file) for file in _FIRST])
    unproved = [problem.claim.name for problem in lemmas if names or not is_certified(problem.claim.name)]
    wanted = [library.problems()[name] for name in dependency_order(unproved, _needs) if name in unproved]
    for problem in wanted:
        library.certificate_path(problem.claim.name).unlink(missing_ok=True)
    failures = 0
    for problem in wanted:
        _withhold_what_is_unproved()
        outcome = _prove(problem)
        print(
            f"{problem.claim.name}: {outcome.verdict} {outcome.assurance or outcome.reason}",
            outcome.learned.get("goal", ""),
            flush=True,
        )
        if outcome.verdict == "proved":
            path = library.certificate_path(problem.claim.name)
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, json.dumps(outcome.certificate, separators=(",", ":")).encode() + b"\n")
        failures += outcome.verdict != "proved"
    facts.WITHHELD.clear()
    return int(failures > 0)


if __name__ == "__main__":
    with room_to_recurse():
        sys.exit(main(sys.argv[1:]))
