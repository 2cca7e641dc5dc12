"""Writes a proof down as a certificate, and has the kernel judge it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpz

from lemmacheck.checkers import budget, facts
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.replay import FORMAT, Judgement
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.verifying import verify, verify_fact
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.syntax import Problem, Verdict
from lemmacheck.claims.syntax.printing import show_witness
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.claims.theories import files


class Lemma(NamedTuple):
    """A statement that a proof may take as a premise. It is open if it has no certificate."""

    problem: Problem
    formula: Term
    certificate: Mapping[str, Any] | None


class Certified(NamedTuple):
    certificate: dict[str, Any]
    judgement: Judgement


def recorded(conclusion: Theorem) -> dict[str, Any]:
    """The steps and the terms of a proof, as the kernel's `records` reads them."""
    step_rows = {step: row for row, step in enumerate(steps(conclusion))}
    term_rows: dict[Term, int] = {}
    table: list[list[object]] = []

    def term_row(term: Term) -> int:
        if term not in term_rows:
            arguments = [term_row(arg) for arg in term.args]
            if term.op == "num":  # Through flint, since Python refuses to print long integers.
                table.append(["num", f"{fmpz(term.data.numerator)}/{fmpz(term.data.denominator)}".removesuffix("/1")])
            elif term.op in ("var", "bound"):
                table.append([term.op, term.data, encoded(term.sort)])
            else:
                table.append([term.op, encoded(term.data), *arguments])
            term_rows[term] = len(table) - 1
        return term_rows[term]

    def encoded(argument: object) -> object:
        if isinstance(argument, Term):
            return {"term": term_row(argument)}
        if isinstance(argument, Theorem):
            return {"step": step_rows[argument]}
        return [encoded(item) for item in argument] if isinstance(argument, tuple) else argument

    return {"steps": [[step.rule, *map(encoded, step.arguments)] for step in step_rows], "terms": table}


def _lemma_records(lemmas: Sequence[Lemma]) -> list[Mapping[str, Any]]:
    """The lemmas and all that they rest on, each once and after its own lemmas."""
    found: dict[str, Mapping[str, Any]] = {}
    for problem, _, certificate in lemmas:
        if certificate is None:
            needed = [{"statement": problem.text}]
        else:
            needed = [*certificate["lemmas"], {key: certificate[key] for key in ("statement", "steps", "terms")}]
        for record in needed:
            found.setdefault(f"{'steps' in record} {record['statement']}", record)
    return list(found.values())


def enclosures(problem: Problem, lemmas: Sequence[tuple[Problem, Mapping[str, Any] | None]]) -> dict[str, str]:
    """The networks behind a proof from these lemmas: those that the statements name, and their certificates hold."""
    held = {name: content for _, proof in lemmas for name, content in (proof or {}).get("files", {}).items()}
    return held | files.enclosures(problem, *(statement for statement, _ in lemmas))


def refuted_text(problem: Problem) -> str:
    """The statement, with its `witness` clause if that alone needs some definition: unneeded ones are not read back."""
    if not problem.claim.witness or parse_problem(problem.text).definitions.keys() == problem.definitions.keys():
        return problem.text
    return f"{problem.text}  witness {show_witness(problem.claim)}\n"


def settle(certificate: Mapping[str, Any]) -> None:
    """Replays the facts that it cites outside every time limit, since only their first user would pay."""
    with budget.paused():
        for proof in (*certificate["lemmas"], certificate):
            for name in (step[1] for step in proof.get("steps", ()) if step[0] == "fact"):
                facts.statement(name)
                verify_fact(name)


def certify(
    problem: Problem,
    verdict: Verdict,
    theorem: Theorem,
    *,
    witness: Mapping[str, str] | None = None,
    stage: int | None = None,
    lemmas: Sequence[Lemma] = (),
) -> Certified:
    """Raises Rejected if the theorem does not establish the verdict. `proved` becomes `conditional` where it must."""
    premises = {step.formula for step in steps(theorem) if step.rule == "premise"}
    by_formula = {lemma.formula: lemma for lemma in sorted(lemmas, key=lambda lemma: lemma.certificate is not None)}
    used = _lemma_records(needed := [lemma for formula, lemma in by_formula.items() if formula in premises])
    if verdict == "proved" and any("steps" not in record for record in used):
        verdict = "conditional"
    enclosed = enclosures(problem, [(lemma.problem, lemma.certificate) for lemma in needed])
    texts = [problem.text, *(record["statement"] for record in used)]
    certificate = {
        "format": FORMAT,
        # Tells `verify` that no migration is due: the first release read networks and `groups` otherwise.
        **({"revision": 2} if enclosed or any("groups" in text for text in texts) else {}),
        "claim": parse_problem(problem.text).claim.name,
        "verdict": verdict,
        "statement": problem.text if witness is None else refuted_text(problem),
        **({} if witness is None else {"witness": dict(witness)}),
        **({} if stage is None else {"stage": stage}),
        **({"files": enclosed} if enclosed else {}),
        "lemmas": used,
        **recorded(theorem),
    }
    settle(certificate)
    return Certified(certificate, verify(certificate))
