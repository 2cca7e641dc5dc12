"""A claim's names at a witness, as a place to evaluate further terms and to prove further statements."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.numeric import numbers
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.proving import prove
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import Term, and_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Extended
from lemmacheck.claims.syntax import Binding, Clause, Expr, Name, Node, Problem
from lemmacheck.claims.syntax.reading import make_problem, parse_expression
from lemmacheck.claims.syntax.traversal import declared_names, free_names, rewrite, walk, walk_scoped
from lemmacheck.counterexamples.witness.evaluations import Reading
from lemmacheck.counterexamples.witness.readings import reading_of

_TRUE: Final = parse_expression("0 = 0")
#: Of the time that is left, for one proof.
_SHARE: Final = 0.5
#: How far quadrature or a grid may miss, relative to the value. A singular integrand makes it far.
_TOLERANCES: Final = (1e-6, 1e-3, 3e-2)


def substituted(term: Expr, values: Mapping[str, Node]) -> Expr:
    """For names that nothing inside `term` binds."""
    return rewrite(term, lambda node: values.get(node.name, node) if isinstance(node, Name) else node)


def filled(template: str, **parts: Node | str) -> Expr:
    """A template in the claim language, whose names stand for trees or for texts."""
    trees = {name: parse_expression(part) if isinstance(part, str) else part for name, part in parts.items()}
    return substituted(parse_expression(template), trees)


def simple_numbers(estimate: float) -> Iterator[str]:
    """The exact numbers that a float may stand for, the nearest first."""
    if math.isinf(estimate) or abs(estimate) > 1e12:
        yield "inf" if estimate > 0 else "-inf"
    elif math.isfinite(estimate):
        with np.errstate(all="ignore"):
            nearby = [numbers.snapped(np.array([estimate]), tolerance) for tolerance in _TOLERANCES]
            yield from dict.fromkeys(numbers.write(float(x[0])) for x in nearby if numbers.costs(x)[0] < 14)


@dataclass(frozen=True)
class Scene:
    """`clauses` declare the names. Those that the witness leaves out stay variables."""

    problem: Problem
    clauses: tuple[Clause, ...]
    witness: Mapping[str, str]
    budget: Budget

    @property
    def names(self) -> set[str]:
        return {name for clause in self.clauses for name in declared_names(clause)} | set(self.problem.definitions)

    def with_clause(self, clause: Clause) -> "Scene":
        return replace(self, clauses=(*self.clauses, clause))

    def unused(self, *wishes: str) -> str:
        taken = self.names
        return next(name for primes in range(99) for wish in wishes if (name := wish + "'" * primes) not in taken)

    def domain_of(self, name: str) -> syntax.Domain | None:
        bindings = (b for clause in self.clauses if isinstance(clause, syntax.Given) for b in clause.bindings)
        return next((binding.domain for binding in bindings if binding.name == name), None)

    def unfolded(self, name: str, arguments: Sequence[Expr]) -> Expr | None:
        """The body of a definition at these arguments, unless some name would be captured."""
        definition = self.problem.definitions.get(name)
        if not definition or len(definition.parameters or ()) != len(arguments):
            return None
        local = {name for clause in self.clauses for name in declared_names(clause)}
        values = dict(zip(definition.parameters or (), arguments, strict=True))
        bound = set[str]().union(*(names for _, names in walk_scoped(definition.body)))
        is_safe = not bound & set(values).union(*map(free_names, arguments))
        return substituted(definition.body, values) if is_safe and not local & {name, *free_names(definition)} else None

    def _showing(self, clauses: Sequence[Clause], proposition: Expr) -> Problem:
        claim = syntax.Claim("claim", "reason", (*clauses, syntax.Show(proposition)))
        return make_problem(claim, self.problem.definitions)

    def fixed(self, proposition: Expr) -> Problem:
        """The claim that `proposition` holds, with a `let` for each name of the witness."""

        def settled(binding: Binding) -> Clause:
            text = self.witness.get(binding.name)
            return syntax.Given((binding,)) if text is None else syntax.Let(binding.name, parse_expression(text))

        def on_its_domain(node: Node) -> Node:
            match node:
                case syntax.Property(Name(name), domain=None) if isinstance(
                    arrow := self.domain_of(name), syntax.Arrow
                ):
                    return replace(node, domain=arrow.source)
            return node

        parts = (map(settled, c.bindings) if isinstance(c, syntax.Given) else [c] for c in self.clauses)
        return self._showing([clause for part in parts for clause in part], rewrite(proposition, on_its_domain))

    def _lowered(self, proposition: Expr = _TRUE) -> Statement:
        self.budget.check()
        problem = replace(self._showing(self.clauses, proposition), definitions=self.problem.definitions)
        return lower(problem, {name: parse_expression(text) for name, text in self.witness.items()})

    def proves(self, proposition: Expr) -> bool:
        with suppress(InputError, OutOfTime):
            statement = self._lowered(proposition)
            goal = and_(statement.stages[-1].defined, statement.stages[-1].formula)
            if statement.unsupported:
                return False
            truth = decide(goal)
            return bool(prove(goal, self.budget.share(_SHARE, 1))) if truth is None else truth
        return False

    def in_floats(self, term: Expr, *variables: str) -> Callable[..., Array] | None:
        """A number as a function of names that the witness leaves open. None for anything else."""
        statement = self._lowered()
        with statement.lowering.captured():
            value = statement.lowering.lower(term, statement.stages[-1].scope)
        inputs = [variable for name in variables for variable in statement.givens[name].variables]
        value = value.term if isinstance(value, Extended) else value
        if not isinstance(value, Term) or value.sort == BOOL or len(inputs) != len(variables):
            return None
        return compile_term(value, inputs) if value.free <= set(inputs) else None

    def _estimate(self, term: Expr) -> float | None:
        match term:
            case syntax.Binder("integral", body, (Binding(name, syntax.Interval(low, high)) as binding,), None):
                is_bounded = not {"inf", name} & (free_names(low) | free_names(high)) and name not in self.names
                inner = self.with_clause(syntax.Given((binding,)))
                if is_bounded and (integrand := inner.in_floats(body, name)):
                    # Unlike the search's fixed grid, it copes with poles.
                    from scipy.integrate import quad

                    return float(quad(integrand, self._estimate(low), self._estimate(high), full_output=True)[0])
        function = self.in_floats(term)
        return float(function()) if function else None

    def value(self, term: Expr) -> Reading | None:
        """By evaluation, or else as a simple number or three digits that are then proved."""
        statement = self._lowered()
        if reading := reading_of(statement, statement.stages[-1], term):
            return reading
        if (estimate := self._estimate(term)) is None:
            return None
        guesses = list(simple_numbers(estimate))[:2]
        if any(isinstance(part, syntax.Binder) for part in walk(term)) and "inf" not in guesses:
            guesses.append("inf")
        if exact := next((text for text in guesses if self.proves(filled("a = b", a=term, b=text))), None):
            return Reading(term, exact)
        if not math.isfinite(estimate) or not estimate:
            return None
        rounded, unit = f"{estimate:.3g}", f"1e{math.floor(math.log10(abs(estimate))) - 2}"
        is_near = self.proves(filled("r - u < a and a < r + u", a=term, r=rounded, u=unit))
        return Reading(term, rounded, exact=False) if is_near else None
