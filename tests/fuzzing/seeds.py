"""The known claims from which mutants are made. A seed gives a claim, and is read only when it is drawn."""

from dataclasses import replace
from functools import cache, partial
from itertools import compress
from pathlib import Path
from random import Random
from typing import NamedTuple

from lemmacheck.checkers.kernel import library
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.reading import parse_problem, read_file
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.run.library import usable_facts
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.jobs import Premise

_STEPS = syntax.Have | syntax.Obtain | syntax.Take


class Known(NamedTuple):
    """A statement with its premises, which are taken on trust."""

    family: str
    problem: syntax.Problem
    premises: tuple = ()


@cache
def examples(*folders):
    """The claims in files: all but those that are known to fail, or are prose."""
    found = []
    for file in (file for folder in folders for file in sorted(Path(folder).rglob("*.claims"))):
        document = read_file(file, facts=usable_facts)
        true = {p.claim.name: p for p in (*document.included, *document.problems) if p.claim.expect == "proved"}
        for problem in document.problems:
            if problem.claim.expect in (None, "proved") and "show" in problem.claim.text:
                used = [Premise(true[use.name], None) for use in problem.claim.uses if use.name in true]
                found.append(Known("examples", problem, (*_facts(problem.claim.facts), *used)))
    return found


def _facts(names):
    return tuple(Premise(library.problems()[name.name], None, is_fact=True) for name in names)


def _step_count(problem):
    return sum(isinstance(clause, _STEPS) for clause in problem.claim.clauses)


def _statement(known, position):
    """A step of its proof, or after the last the claim itself, with the earlier steps as premises."""
    *earlier, own = [*(step.problem for step in derive_steps(known.problem)), known.problem][: position + 1]
    family = known.family if own is known.problem else f"steps of {known.family}"
    own = replace(own, claim=replace(own.claim, name=own.claim.name.replace(":", "_line_")))
    return Known(family, own, (*known.premises, *(Premise(step, None, is_step=True) for step in earlier)))


def _fact(name):
    """It is its own premise, so that a true mutant is soon proved and the interpreter gets to judge the fact."""
    problem = library.problems()[name]
    clauses = tuple(compress(problem.claim.clauses, in_statement(problem.claim.clauses)))
    stated = replace(problem, claim=replace(problem.claim, clauses=clauses))
    return Known("facts", stated, _facts([syntax.Name(name)]))


def _from_its_proof(name):
    problem = library.problems()[name]
    position = Random(name).randint(0, _step_count(problem))
    return _statement(Known("lemmas", problem, _facts(problem.claim.uses)), position)


def _tested(text):
    problem = parse_problem(text)
    used = _facts(use for use in problem.claim.uses if use.name in library.sources())
    return _statement(Known("tests", problem, used), _step_count(problem))


def short_claims(*folders):
    """Those that a small budget may decide."""
    facts = [partial(_fact, name) for name, source in library.sources().items() if len(source.text) < 900]
    return [*(partial(Known, "", each.problem) for each in examples(*folders) if len(each.problem.text) < 900), *facts]


def every_statement(tested, *folders):
    """The tests' claims and the facts come first, since they reach most for their cost."""
    lemmas = [name for name in library.sources() if not library.is_axiom(name)]
    groups = [
        [*(partial(_tested, text) for text in tested), *(partial(_fact, name) for name in library.sources())],
        [
            *(
                partial(_statement, each, k)
                for each in examples(*folders)
                for k in range(_step_count(each.problem) + 1)
            ),
            *(partial(_from_its_proof, name) for name in lemmas),
        ],
    ]
    return [seed for group in groups for seed in Random(0).sample(group, len(group))]
