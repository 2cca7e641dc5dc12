"""Known counterexamples, at which a variant is evaluated exactly. They serve where floats cannot, as for a graph."""

from collections.abc import Mapping
from typing import Literal

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Array, parts_of
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.reading import parse_expression

Judgement = Literal["fails", "holds", "excluded", "unknown"]


class Witness:
    """If it refutes the original, what its certificate settled need not be evaluated again."""

    def __init__(self, problem: Problem, values: Mapping[str, str], is_refutation: bool) -> None:
        self._problem = problem
        self.values = {name: parse_expression(text) for name, text in values.items()}
        self._known: dict[Term, bool | None] = {}
        if is_refutation:
            stages = lower(problem, self.values).stages
            shows = [stage.formula for stage in stages if stage.role == "show"]
            self._known = {part: True for s in stages if s.role != "show" for part in (s.defined, s.formula)}
            self._known |= {shows[0]: False} if len(shows) == 1 else {}

    def coordinates(self, original: Statement) -> dict[Term, Term]:
        """Its numbers and arrays, by the variables that they stand for."""
        found: dict[Term, Term] = {}
        for name, given in lower(self._problem, self.values).givens.items():
            variables = original.givens[name].variables
            if name not in self.values or isinstance(sets.unrestricted(given.domain), sets.Functions):
                continue
            # At the witness every size is literal, but the original may have one variable for the whole array.
            value, is_table = given.value, not isinstance(variables[0].sort, str)
            parts = [part.as_term() for part in parts_of(value) if is_table and isinstance(part, Array)]
            terms = parts or given.domain.encode(value)
            found |= {variable: term for variable, term in zip(variables, terms, strict=False) if not term.free}
        return found

    def judge(self, statement: Statement) -> Judgement:
        """The statement is lowered at `values`."""
        judgement: Judgement = "unknown" if statement.unsupported else "holds"
        for stage in () if statement.unsupported else statement.stages:
            if self._truth(stage.defined) is False:
                return "fails"
            holds = self._truth(stage.formula)
            if stage.role != "show" and not holds:
                return "unknown" if holds is None else "excluded"
            if holds is False:
                return "fails"
            judgement = judgement if holds else "unknown"
        return judgement

    def _truth(self, formula: Term) -> bool | None:
        if formula not in self._known:
            self._known[formula] = decide(formula)
        return self._known[formula]
