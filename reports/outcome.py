"""What is known about one statement: a claim's, or that of a step in its proof."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Verdict
from lemmacheck.counterexamples.witness.evaluations import Evaluation, Explained, Reading

__all__ = ["Evaluation", "Explained", "Outcome", "Reading"]


@dataclass(frozen=True)
class Outcome:
    """Any verdict but `open` comes with the certificate that the kernel accepted."""

    verdict: Verdict = "open"
    assurance: Literal["certified", "solver"] | None = None
    certificate: Mapping[str, Any] | None = None
    witness: Mapping[str, str] | None = None
    evaluations: tuple[Evaluation, ...] = ()
    axioms: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    #: How the proof went, in a few lines whose terms stand between backticks.
    explanation: tuple[str, ...] = ()
    #: The names of the rules that the proof is made of.
    rules: tuple[str, ...] = ()
    #: The last search for a proof, as an indented tree, if that was asked for.
    trace: tuple[str, ...] = ()
    #: For a proved claim: whether an input that meets its assumptions was found.
    assumptions_met: bool | None = None
    #: Why the claim's own `witness` clause is no counterexample.
    witness_failure: str = ""
    #: For an open claim: why the work stopped, and what was learned, by topic, each a sentence of plain text.
    reason: str = ""
    learned: Mapping[str, str] = field(default_factory=dict)
    #: A mistake that only type checking shows. The claim was not checked.
    error: InputError | None = None

    @property
    def plain_explanation(self) -> tuple[str, ...]:
        return tuple(line.replace("`", "") for line in self.explanation)
