"""Migrates a certificate whose statement the first release read otherwise, by respelling it or proving it again.

That release left out the header of a .nnet file, rounded batch normalisation, and took `groups(n)` for one table of
each group even where the numbering matters. It also had other readings of `·`, `×`, `[a, inf]`, `binomial` and tests
of arrays. Its proofs are then of other formulas, though the verdict may be right. And it accepted notation that is
now refused as ambiguous.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import is_blind_to_numbering, lower
from lemmacheck.claims.syntax import Let, Problem
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.claims.theories.enclosed import only_files
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.respelling import respelled

#: Whatever is wrong with a damaged certificate, the kernel has said so already.
_DAMAGE = (InputError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
_REREAD = re.compile(r"[·⋅×]|binomial|(inf|∞)\s*\]|\[\s*[-−](inf|∞)", re.IGNORECASE)


def migrated(certificate: Any, seconds: float) -> Mapping[str, Any] | None:
    """A new certificate of the same verdict, if it needs one and one is found. Its statement may be respelled."""
    deadline = time.monotonic() + seconds
    with suppress(*_DAMAGE), only_files(certificate.get("files", {})) as enclosed:
        if certificate["format"] != 1 or "revision" in certificate:
            return None
        proofs = [*certificate["lemmas"], certificate]
        *lemmas, main = ({**proof, "statement": respelled(proof["statement"])} for proof in proofs)
        renewed = {**main, "lemmas": lemmas}
        if is_respelled := renewed != certificate:
            with suppress(Rejected):
                verify(renewed)
                return renewed
        problems = [parse_problem(proof["statement"]) for proof in (*lemmas, main)]
        if certificate["claim"] == problems[-1].claim.name and (
            is_respelled or _was_read_otherwise(problems, enclosed.files) or _meets_a_limit(renewed, problems[-1])
        ):
            return _proved_again(renewed, problems, deadline)
    return None


def _was_read_otherwise(problems: list[Problem], enclosed: Mapping[str, bytes]) -> bool:
    if any(name.endswith(".nnet") or b"BatchNormalization" in content for name, content in enclosed.items()):
        return True
    if any(_REREAD.search(problem.text) or lower(problem).lowering.readings.has_mapped for problem in problems):
        return True
    return any("groups" in problem.text and not is_blind_to_numbering(problem) for problem in problems)


def _meets_a_limit(certificate: Mapping[str, Any], problem: Problem) -> bool:
    """That release did not have to prove that no limit of the language is what leaves a term without a value."""
    if certificate["verdict"] != "ill-defined":
        return False
    stages = lower(problem, {name: parse_expression(text) for name, text in certificate["witness"].items()}).stages
    return any(condition.limit for stage in stages[certificate["stage"] :] for condition in stage.conditions)


def _proved_again(certificate: Mapping[str, Any], problems: list[Problem], deadline: float) -> Mapping[str, Any] | None:
    from lemmacheck.workers.decision import decide

    premises: list[Premise] = []

    def proof(problem: Problem, verdicts: tuple[str, ...], share: float) -> Mapping[str, Any] | None:
        outcomes = decide(Job(problem, tuple(premises), (deadline - time.monotonic()) * share))
        return next((outcome.certificate for outcome in outcomes if outcome.verdict in verdicts), None)

    *lemmas, main = problems
    for record, lemma in zip(certificate["lemmas"], lemmas, strict=True):
        if "steps" not in record:
            premises.append(Premise(lemma, None))
        elif found := proof(lemma, ("proved", "conditional"), 1 / 2):
            premises.append(Premise(lemma, found))
    witness = tuple(Let(name, parse_expression(text)) for name, text in certificate.get("witness", {}).items())
    verdicts = (certificate["verdict"], *["proved"] * (certificate["verdict"] == "conditional"))
    return proof(replace(main, claim=replace(main.claim, witness=witness)), verdicts, 9 / 10)
