"""A claim's clauses at a witness, as reports show them."""

from dataclasses import dataclass
from typing import Literal

from lemmacheck.claims.syntax import Expr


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
