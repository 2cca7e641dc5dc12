"""The unit of work that one process does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

from lemmacheck.claims.syntax import Have, Induct, Obtain, Problem, Quantifier, Show, Take
from lemmacheck.claims.syntax.chains import Link, links
from lemmacheck.claims.syntax.reading import make_problem

#: Of the time limit.
CITED_SHARE: Final = 0.1
#: Far fewer than the kernel replays.
_PROOFS_A_SECOND: Final = 10
_RECENT: Final = 6


@dataclass(frozen=True)
class Premise:
    """A statement that a proof may lean on. Without a certificate it is open, and makes the verdict `conditional`.

    A step of the claim's own proof (`is_step`) shares the claim's names.
    A fact of the library (`is_fact`) needs none, since the kernel looks it up.
    One that `is_linked` is established, and its certificate is added afterwards by run/linking.py.
    """

    problem: Problem
    certificate: Mapping[str, Any] | None
    is_step: bool = False
    is_fact: bool = False
    is_linked: bool = False

    @property
    def is_open_step(self) -> bool:
        return self.is_step and self.certificate is None and not self.is_linked

    @property
    def assumed(self) -> set[str]:
        """The texts of the open statements that it rests on."""
        if self.certificate is None:
            return set() if self.is_fact else {self.problem.text}
        return {lemma["statement"] for lemma in self.certificate.get("lemmas", ()) if "steps" not in lemma}


@dataclass(frozen=True)
class Job:
    """A step's assumptions are its claim's, so they are tested only with the claim."""

    problem: Problem
    premises: tuple[Premise, ...] = ()
    seconds: float = 10.0
    is_step: bool = False
    is_traced: bool = False
    #: Whether it uses a claim that has failed, and so is likelier to be false.
    is_doubted: bool = False

    @property
    def is_cited(self) -> bool:
        return self.problem.claim.kind == "cited" and not self.is_step

    @property
    def links(self) -> list[Link]:
        """Those of the chain that it shows. An induction needs the chain whole."""
        clauses = self.problem.claim.clauses
        shown = [clause.proposition for clause in clauses if isinstance(clause, Show)]
        return links(shown[0]) if len(shown) == 1 and not any(isinstance(c, Induct) for c in clauses) else []

    @property
    def limit(self) -> float:
        """Each link has a time limit of its own, and the replay of what the proof rests on is no part of it."""
        proofs = [(premise.certificate, premise.is_step) for premise in self.premises if premise.certificate]
        behind = sum(1 if is_step else 1 + len(proof.get("lemmas", ())) for proof, is_step in proofs)
        return self.seconds * (1 + len(self.links)) + behind // _PROOFS_A_SECOND

    def for_link(self, link: Link, premises: tuple[Premise, ...]) -> "Job":
        claim = self.problem.claim
        stated = (clause for clause in claim.clauses if not isinstance(clause, Have | Obtain | Take))
        clauses = tuple(replace(c, proposition=link.proposition) if isinstance(c, Show) else c for c in stated)
        problem = make_problem(replace(claim, name="link", clauses=clauses, witness=()), self.problem.definitions)
        seconds = self.seconds * (CITED_SHARE if self.is_cited else 1)
        return replace(self, problem=problem, premises=premises, seconds=seconds, is_step=True)

    def with_recent_steps(self) -> "Job | None":
        """In a long proof: with only the last few steps, and those that introduce names."""
        steps = [premise for premise in self.premises if premise.is_step]
        if len(steps) <= 2 * _RECENT:
            return None
        old = (step for step in steps[:-_RECENT] if _shows_existence(step.problem))
        return replace(self, premises=(*(p for p in self.premises if not p.is_step), *old, *steps[-_RECENT:]))

    def without_open_steps(self) -> "Job":
        return replace(self, premises=tuple(premise for premise in self.premises if not premise.is_open_step))


def _shows_existence(problem: Problem) -> bool:
    match problem.claim.clauses[-1]:
        case Show(Quantifier("exists")):
            return True
    return False
