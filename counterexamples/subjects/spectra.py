"""Symmetric matrices by construction, for the claims about their eigenvalues."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.core.terms import subterms
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples.numeric.parametrisations import symmetric
from lemmacheck.counterexamples.witness.confirming import Counterexample

if TYPE_CHECKING:
    from lemmacheck.counterexamples.search import Search


def attempts(search: Search, statement: Statement, budget: Budget) -> Iterator[Counterexample | None]:
    formulas = (stage.formula for stage in statement.stages)
    if budget.effort and any(part.op == "eigenvalue" for part in subterms(*formulas)):
        for templates in symmetric(statement):
            yield search.among(templates, budget.share(0.6))
