"""The one attack on a statement, and the table of slips that it has to catch."""

import re
from pathlib import Path
from typing import NamedTuple

from axioms.sampling import Sampling
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import library
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search

#: Of the numerical evaluator.
_STEPS = 150_000
#: Seconds on the work clock for the certified search: beside that evaluator, and where it is alone with a conclusion.
_BESIDE, _ALONE = 0.1, 1.2


class Row(NamedTuple):
    axiom: str
    kind: str
    right: str
    wrong: str


def _rows():
    lines = Path(__file__).with_name("slips.txt").read_text(encoding="utf-8").splitlines()
    return [Row(*map(str.strip, line.split("|"))) for line in lines if line and not line.startswith("#")]


ROWS = _rows()
SLIPS = [row for row in ROWS if row.kind != "try"]


def planted(slip):
    """In the statement, or else in its definitions."""
    problem = library.problems()[slip.axiom]
    heading, statement = problem.claim.text.split("\n", 1)
    text = "\n".join([statement, *(definition.text for definition in problem.definitions.values())])
    pattern = r"\s+".join(map(re.escape, slip.right.removesuffix("...").split())) + ".*" * slip.right.endswith("...")
    text, found = re.subn(pattern, slip.wrong, text, count=1)
    assert found, f"{slip.axiom} has no `{slip.right}`"
    return parse_problem(f"{heading}\n{text}")


class Finding(NamedTuple):
    """`fault` is empty if none was found. `unreached` are conclusions whose premises no sample met."""

    fault: str
    assumptions_met: bool = True
    unreached: tuple = ()


def attack(problem):
    """Hints and budget come from the axiom of that name, so that a slip gets no more than the axiom does."""
    name = problem.claim.name
    sampling = Sampling(problem, [(row.right, row.wrong) for row in ROWS if (row.axiom, row.kind) == (name, "try")])
    if fault := sampling.run(_STEPS):
        return Finding(f"by numerical estimates, {fault}")
    work = _BESIDE if Sampling(library.problems()[name]).reads_everything else _ALONE
    with room_to_recurse():
        search = Search(problem, lower(problem))
        if found := search.run(Budget.of(work, 0)):
            return Finding(f"certified as {found.verdict} at {found.witness}")
    return Finding("", sampling.assumptions_met or search.assumptions_met, sampling.unreached)
