"""What is known about one statement: a claim's, or that of a step in its proof."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import Expr, Verdict


@dataclass(frozen=True)
class Reading:
    """A term of the claim and its value at the witness, as a term of the language; a rounded decimal unless `exact`."""

    term: Expr
    value: str
    exact: bool = True


@dataclass(frozen=True)
class Evaluation:
    """One clause at the witness. `holds` is None where it has no value.

    `readings` are the sides of its comparisons; where it has no value, they are the operands that are to blame,
    and `culprit` is the smallest term without a value.
    """

    role: Literal["let", "assume", "show"]
    clause: Expr
    holds: bool | None
    readings: tuple[Reading, ...] = ()
    culprit: Expr | None = None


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
    #: How the proof went, in a few lines of plain text.
    explanation: tuple[str, ...] = ()
    #: For a proved claim: whether an input that meets its assumptions was found.
    assumptions_met: bool | None = None
    #: Why the claim's own `witness` clause is no counterexample.
    witness_failure: str = ""
    #: For an open claim: why the work stopped, and what was learned, by topic, each a sentence of plain text.
    reason: str = ""
    learned: Mapping[str, str] = field(default_factory=dict)
    #: A mistake that only type checking shows. The claim was not checked.
    error: InputError | None = None
