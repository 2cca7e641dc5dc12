"""Runs a statement at one input, clause by clause, and says which verdicts that rules out."""

from contextlib import suppress
from fractions import Fraction
from itertools import compress, takewhile
from typing import NamedTuple

from fuzzing.domains import Declared, Functions, Subset
from fuzzing.interpreter import Interpreter, Lazy, Moving
from fuzzing.numbers import Complex, NoValue, Unclear
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import free_names, walk

NO_VALUE = "no value"


class Stage(NamedTuple):
    """`result` is True, False, None or NO_VALUE. With `doubt`, the stage may have no value whatever its result."""

    is_show: bool
    result: object
    doubt: bool


class Run:
    """The stages at the witness, with random members for the names that it lacks. An unclear value ends them."""

    def __init__(self, problem, random, witness=None):
        self._interpreter, self._witness = Interpreter(problem.definitions, random), witness or {}
        clauses = list(compress(problem.claim.clauses, in_statement(problem.claim.clauses)))
        self._moving = {node.variable for c in clauses for node in walk(c) if isinstance(node, syntax.Limit)}
        self._with_limit, self._has_empty_let = set(), False
        self.scope, self.values, self.stages, self.complete = {}, {}, [], False
        parts = [part for c in clauses for part in (c.bindings if isinstance(c, syntax.Given) else [c])]
        with suppress(Unclear, RecursionError):
            for part in parts:
                self._interpreter.doubt = False
                try:
                    result = self._stage(part)
                except NoValue:
                    result = NO_VALUE
                self.stages.append(
                    Stage(isinstance(part, syntax.Show), result, self._interpreter.doubt or self._has_empty_let)
                )
                if result == NO_VALUE or (result is False and not isinstance(part, syntax.Show)):
                    break
            else:
                self.complete = True

    def _stage(self, part):
        interpreter = self._interpreter
        if isinstance(part, syntax.Binding):
            return self._given(part)
        expression = part.value if isinstance(part, syntax.Let) else part.proposition
        moves = free_names(expression) & self._moving
        has_limit = free_names(expression) & self._with_limit or any(
            isinstance(node, syntax.Limit) for node in walk(expression)
        )
        if isinstance(part, syntax.Let):
            self._with_limit |= {part.name} if has_limit else set()
            self._moving |= {part.name} if moves else set()
            try:
                value = Lazy(expression, self.scope) if moves else interpreter.value(expression, self.scope)
            except NoValue:  # Which clause answers for that depends on those below.
                value, self._has_empty_let = Lazy(expression, self.scope), True
            self.scope = {**self.scope, part.name: value}
            return True
        if isinstance(part, syntax.Assume) and moves and not has_limit:
            for moving in (value for value in self.scope.values() if isinstance(value, Moving)):
                moving.assumptions.append((expression, self.scope))
        interpreter.is_assuming = isinstance(part, syntax.Assume)
        return interpreter.truth(expression, self.scope)

    def _given(self, binding):
        interpreter, member = self._interpreter, True
        domain = interpreter.value(binding.domain, self.scope)
        if binding.name in self._witness:
            try:
                value = interpreter.value(parse_expression(self._witness[binding.name]), self.scope)
            except NoValue:
                return False
            member, base = domain.contains(value), domain
            while isinstance(base, Subset):
                base = base.base
            value = _declared(value, base)
        else:
            value = domain.draw(interpreter.random)
        self.values[binding.name] = value
        self.scope = {**self.scope, binding.name: Moving(value, domain) if binding.name in self._moving else value}
        return member

    @property
    def is_excluded(self):
        return any(stage.result is False and not stage.is_show for stage in self.stages)

    @property
    def is_exhausted(self):
        return self._interpreter.fuel < 0

    @property
    def is_clear(self):
        return all(stage.result is not None for stage in self.stages) and (self.complete or not self._all_hold())

    def _all_hold(self):
        return all(stage.result is True for stage in self.stages)

    def witness(self):
        """The input as text, if it can be written exactly."""
        texts = {name: _text(value) for name, value in self.values.items()}
        return None if None in texts.values() else texts

    def rules_out(self, verdict, stage=None):
        """`refuted` and `ill-defined` are meant of this very input."""
        results = [found.result for found in self.stages]
        hypotheses = [found.result for found in self.stages if not found.is_show]
        shows = [found.result for found in self.stages if found.is_show]
        if verdict == "proved":
            return None not in hypotheses and (NO_VALUE in results or False in shows)
        if verdict == "vacuous":
            return None not in hypotheses and False not in hypotheses and (self.complete or NO_VALUE in results)
        if verdict == "refuted":
            undecided = [result for result in shows if result is not True]
            ends_badly = undecided[:1] == [NO_VALUE] or (self.complete and not undecided)
            return False in hypotheses or NO_VALUE in hypotheses or ends_badly
        if verdict != "ill-defined" or stage is None or any(x in (False, NO_VALUE) for x in results[:stage]):
            return True
        # The kernel lets the position of a `let` stand for the clauses after it.
        reached = takewhile(lambda result: result is not False, results[stage:])
        return stage < len(results) and NO_VALUE not in reached and not self.stages[stage].doubt


def _declared(value, domain):
    if not isinstance(domain, Functions):
        return value
    return Declared(domain.source, lambda x: _declared(value(x), domain.target))


def _text(value):
    if isinstance(value, Declared):
        return value.text
    if isinstance(value, Complex):
        return None if None in (parts := (_text(value.re), _text(value.im))) else f"complex({', '.join(parts)})"
    if isinstance(value, list):
        entries = list(map(_text, value))
        return None if None in entries else f"[{', '.join(entries)}]"
    return str(value).lower() if isinstance(value, Fraction | int) else None
