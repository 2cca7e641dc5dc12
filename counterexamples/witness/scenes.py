"""A claim's names at a witness, as a place to evaluate further terms and to prove further statements."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import Final, TypeVar

import numpy as np

from lemmacheck.checkers.asymptotics.branches import Rewriting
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
from lemmacheck.claims.syntax import Binary, Binding, Clause, Expr, Name, Node, Problem
from lemmacheck.claims.syntax.reading import make_problem, parse_expression
from lemmacheck.claims.syntax.traversal import declared_names, free_names, rewrite, walk, walk_scoped
from lemmacheck.counterexamples.witness.evaluations import Reading
from lemmacheck.counterexamples.witness.readings import reading_of

_TRUE: Final = parse_expression("0 = 0")
#: Of the time that is left, for one search.
_SHARE: Final = 0.3
#: How far quadrature or a grid may miss, relative to the value. A singular integrand makes it far.
_TOLERANCES: Final = (1e-6, 1e-3, 3e-2)
#: The same, where adaptive quadrature has converged.
_SHARP: Final = 1e-9
_MOST_BITS: Final = 16
#: A rough estimate above this may be that of an infinite value.
_LARGE: Final = 8
_FAR_TERMS: Final = np.array([[1000.0, 1001], [1e6, 1e6 + 1]])
_INFINITIES: Final = {parse_expression("-inf"): -math.inf, parse_expression("inf"): math.inf}

_Found = TypeVar("_Found")


def substituted(term: Expr, values: Mapping[str, Node]) -> Expr:
    """For names that nothing inside `term` binds."""
    return rewrite(term, lambda node: values.get(node.name, node) if isinstance(node, Name) else node)


def instantiated(term: Expr, values: Mapping[str, Expr]) -> Expr | None:
    """None if some name would be captured."""
    bound = set[str]().union(*(names for _, names in walk_scoped(term)))
    return None if bound & set(values).union(*map(free_names, values.values())) else substituted(term, values)


def filled(template: str, **parts: Node | str) -> Expr:
    """A template in the claim language, whose names stand for trees or for texts."""
    trees = {name: parse_expression(part) if isinstance(part, str) else part for name, part in parts.items()}
    return substituted(parse_expression(template), trees)


def simple_numbers(estimate: float, tolerances: Sequence[float] = _TOLERANCES) -> Iterator[str]:
    """The exact numbers that a float may stand for, the nearest first."""
    if math.isinf(estimate) or abs(estimate) > 1e12:
        yield "inf" if estimate > 0 else "-inf"
    elif math.isfinite(estimate):
        with np.errstate(all="ignore"):
            nearby = [(numbers.snapped(np.array([estimate]), tolerance), tolerance) for tolerance in tolerances]
            # A number that takes more bits than were matched is a coincidence.
            likely = [x for x, tolerance in nearby if numbers.costs(x)[0] < min(-math.log2(tolerance), _MOST_BITS)]
        yield from dict.fromkeys(numbers.write(float(x[0])) for x in likely)


class Allowance:
    """The time for the reasons behind one counterexample, and whether a search lacked any."""

    def __init__(self, seconds: float) -> None:
        self._budget, self.ran_out = Budget.of(seconds), False

    def check(self) -> None:
        self.ran_out |= not self._budget.seconds_left
        self._budget.check()

    def attempt(self, search: Callable[[Budget], _Found | None]) -> _Found | None:
        budget, found = self._budget.share(_SHARE, 1), None
        seconds = budget.seconds_left
        with suppress(OutOfTime):
            found = search(budget)
        # Searches hand out shares of their time, so one that the clock stopped has a little left.
        self.ran_out |= not found and budget.seconds_left <= seconds / 2
        return found


@dataclass(frozen=True)
class Scene:
    """`clauses` declare the names. Those that the witness leaves out stay variables."""

    problem: Problem
    clauses: tuple[Clause, ...]
    witness: Mapping[str, str]
    allowance: Allowance
    _values: dict[Expr, Reading | None] = field(default_factory=dict, init=False)

    @property
    def names(self) -> set[str]:
        return {name for clause in self.clauses for name in declared_names(clause)} | set(self.problem.definitions)

    def with_clause(self, clause: Clause) -> "Scene":
        return replace(self, clauses=(*self.clauses, clause))

    def unused(self, *wishes: str, beside: Expr = _TRUE) -> str:
        taken = self.names.union(*(bound for _, bound in walk_scoped(beside)))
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
        return None if local & {name, *free_names(definition)} else instantiated(definition.body, values)

    def _showing(self, clauses: Sequence[Clause], proposition: Expr) -> Problem:
        claim = syntax.Claim("claim", "reason", (*clauses, syntax.Show(proposition)))
        return make_problem(claim, self.problem.definitions)

    def fixed(self, proposition: Expr, premises: Sequence[Expr] = ()) -> Problem:
        """The claim that `proposition` follows, with a `let` for each name of the witness."""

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
        assumed = (syntax.Assume(rewrite(premise, on_its_domain)) for premise in premises)
        return self._showing([*chain.from_iterable(parts), *assumed], rewrite(proposition, on_its_domain))

    def _lowered(self, proposition: Expr = _TRUE) -> Statement:
        self.allowance.check()
        problem = replace(self._showing(self.clauses, proposition), definitions=self.problem.definitions)
        return lower(problem, {name: parse_expression(text) for name, text in self.witness.items()})

    def is_well_typed(self, proposition: Expr) -> bool:
        with suppress(InputError):
            return bool(self._lowered(proposition))
        return False

    def proves(self, proposition: Expr, is_periodic: bool = False) -> bool:
        """If `is_periodic`, whole turns are first taken out of its waves, by the fact `periodicity`."""
        with suppress(InputError, OutOfTime):
            statement = self._lowered(proposition)
            goal = and_(statement.stages[-1].defined, statement.stages[-1].formula)
            if statement.unsupported:
                return False
            if is_periodic:
                (rewriting := Rewriting(goal)).drop_periods()
                goal = rewriting.term
            truth = decide(goal)
            return bool(self.allowance.attempt(partial(prove, goal))) if truth is None else truth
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

    def _number(self, term: Expr) -> float | None:
        function = self.in_floats(term)
        return float(function()) if function else None

    def _estimate(self, term: Expr) -> tuple[float | None, bool]:
        """With whether nearly all of its digits are right."""
        match term:
            case syntax.Binder("integral", body, (Binding(name, domain) as binding,), None) if name not in self.names:
                limits = [_INFINITIES.get(end) or self._number(end) for end in ends(domain)]
                inner = self.with_clause(syntax.Given((binding,)))
                if is_interval(domain) and None not in limits and (integrand := inner.in_floats(body, name)):
                    # Unlike the search's fixed grid, it copes with poles.
                    from scipy.integrate import quad

                    value, error, _, *trouble = quad(integrand, *limits, epsabs=1e-13, epsrel=1e-10, full_output=True)
                    if trouble and (not error < abs(value) / 10 or "divergent" in trouble[0]):
                        return math.inf, False
                    return float(value), not trouble and error <= max(_SHARP * abs(value), 1e-13)
            case syntax.Binder("sum", body, (Binding(name, syntax.Range(_, Name("inf"))) as binding,), None):
                inner = self.with_clause(syntax.Given((binding,)))
                if name not in self.names and (terms := inner.in_floats(body, name)):
                    # Partial sums that grow like log(log(k)) look convergent, so the terms are compared instead.
                    near, far = terms(_FAR_TERMS) * _FAR_TERMS * np.log(_FAR_TERMS)
                    if (far > 0.9 * near).all() and (near > 0).all():
                        return math.inf, False
        return self._number(term), False

    def value(self, term: Expr) -> Reading | None:
        """By evaluation, or else as a simple number or three digits that are then proved."""
        if term not in self._values:
            is_guessed = isinstance(term, syntax.Binder) or ("deriv" in free_names(term) and not closed_binders(term))
            self._values[term] = self._evaluated(term) or (self._guessed if is_guessed else self._composed)(term)
        return self._values[term]

    def _evaluated(self, term: Expr) -> Reading | None:
        statement = self._lowered()
        return reading_of(statement, statement.stages[-1], term)

    def _guessed(self, term: Expr) -> Reading | None:
        """A false equation costs the prover all of its time, so a sharp estimate must match in all its digits."""
        estimate, is_sharp = self._estimate(term)
        if estimate is None:
            return None
        guesses = list(islice(simple_numbers(estimate, [_SHARP] if is_sharp else _TOLERANCES), 1))
        guesses += ["inf"] * (not is_sharp and estimate > _LARGE)
        exact = next((text for text in dict.fromkeys(guesses) if self.proves(filled("a = b", a=term, b=text))), None)
        return Reading(term, exact) if exact else self._rounded(term, estimate)

    def _composed(self, term: Expr, depth: int = 2) -> Reading | None:
        """From the values of the sums, suprema and integrals in it, or in the definitions and `let`s that it uses."""
        if (opened := rewrite(self._without_lets(term), self._opened)) != term and depth:
            reading = self.value(opened) if isinstance(opened, syntax.Binder) else self._composed(opened, depth - 1)
            return reading and replace(reading, term=term)
        found = {binder: self.value(binder) for binder in outermost_binders(term)}
        texts = {binder: reading.value for binder, reading in found.items() if reading and reading.exact}
        if not found or None in found.values():
            return None
        if len(texts) == len(found):
            reading = self._evaluated(Binary("+", _with_numbers(term, texts), filled("0")))
            return reading and replace(reading, term=term)
        estimates = {binder: repr(self._estimate(binder)[0]) for binder in found if binder not in texts}
        estimate = self._number(_with_numbers(term, {**texts, **estimates}))
        return None if estimate is None else self._rounded(term, estimate)

    def _without_lets(self, term: Expr) -> Expr:
        """Those that stand for a sum, a supremum or an integral are written out, unless a name would be captured."""
        bound = set[str]().union(*(names for _, names in walk_scoped(term)))
        values = {
            clause.name: clause.value
            for clause in self.clauses
            if isinstance(clause, syntax.Let)
            and closed_binders(clause.value)
            and bound.isdisjoint({clause.name, *free_names(clause.value)})
        }
        return rewrite(term, lambda node: values.get(node.name, node) if isinstance(node, Name) else node)

    def _opened(self, node: Node) -> Node:
        match node:
            case syntax.Call(Name(name), arguments) if (body := self.unfolded(name, arguments)) and closed_binders(
                body
            ):
                return body
        return node

    def _rounded(self, term: Expr, estimate: float) -> Reading | None:
        if not math.isfinite(estimate) or abs(estimate) < 1e-12:
            return None
        rounded, unit = f"{Decimal(estimate):.3g}", f"1e{math.floor(math.log10(abs(estimate))) - 2}"
        is_near = self.proves(filled("r - u < a and a < r + u", a=term, r=rounded, u=unit))
        return Reading(term, rounded, exact=False) if is_near else None


def is_interval(domain: syntax.Domain) -> bool:
    return isinstance(domain, syntax.Interval) or domain == syntax.NamedDomain("real")


def is_whole(domain: syntax.Domain) -> bool:
    return isinstance(domain, syntax.Range) or domain in [syntax.NamedDomain(name) for name in ("nat", "size", "int")]


def ends(domain: syntax.Domain) -> list[Expr]:
    return [domain.low, domain.high] if isinstance(domain, syntax.Interval | syntax.Range) else list(_INFINITIES)


def closed_binders(term: Expr) -> list[syntax.Binder]:
    """The sums, suprema and integrals in it that mention no bound name."""
    return [
        part for part, bound in walk_scoped(term) if isinstance(part, syntax.Binder) and not bound & free_names(part)
    ]


def outermost_binders(term: Expr) -> list[syntax.Binder]:
    binders = closed_binders(term)
    return [part for part in binders if not any(other != part and part in walk(other) for other in binders)]


def _with_numbers(term: Expr, texts: Mapping[syntax.Binder, str]) -> Expr:
    def replaced(node: Node) -> Node:
        return filled(texts[node]) if isinstance(node, syntax.Binder) and node in texts else node

    return rewrite(term, replaced)
