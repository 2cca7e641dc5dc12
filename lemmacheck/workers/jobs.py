"""The unit of work that one process does."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lemmacheck.claims.syntax import Problem


@dataclass(frozen=True)
class Premise:
    """A statement that a proof may lean on. Without a certificate it is open, and makes the verdict `conditional`.

    A step of the claim's own proof (`is_step`) shares the claim's names, and is only ever offered with a certificate.
    A fact of the library (`is_fact`) needs none, since the kernel looks it up.
    """

    problem: Problem
    certificate: Mapping[str, Any] | None
    is_step: bool = False
    is_fact: bool = False


@dataclass(frozen=True)
class Job:
    """A step's assumptions are its claim's, so they are tested only with the claim."""

    problem: Problem
    premises: tuple[Premise, ...] = ()
    seconds: float = 10.0
    is_step: bool = False
    is_traced: bool = False
