"""A claim's statement as core formulas, clause by clause."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, disjuncts, implies, not_, or_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.context import IN_WITNESS, Deferred, Movable, Position, Stricter, Use, all_of
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.readings import Kind
from lemmacheck.claims.lowering.sets import Set, finite_part
from lemmacheck.claims.lowering.stages import Role, Stage, settled
from lemmacheck.claims.lowering.values import ROLLED_UP, Function, Mismatch, Value
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import free_names, walk
from lemmacheck.claims.theories import numbering


class Given(NamedTuple):
    """A given name. It has no variables when a value was supplied for it."""

    variables: tuple[Term, ...]
    value: Value
    domain: Set


@dataclass(frozen=True)
class Statement:
    """`moving` are the given names that a limit binds. `lowering` can lower more expressions in a stage's scope."""

    stages: tuple[Stage, ...]
    givens: Mapping[str, Given]
    moving: frozenset[str]
    lowering: Lowering

    @property
    def unsupported(self) -> tuple[str, ...]:
        """What the statement has that the core cannot say. While there is any, the formulas mean nothing."""
        return tuple(dict.fromkeys(self.lowering.unknowns.values()))

    @property
    def variables(self) -> list[Term]:
        return [variable for given in self.givens.values() for variable in given.variables]

    @property
    def hypothesis(self) -> Term:
        return and_(*(stage.formula for stage in self.stages if stage.role != "show"))

    @property
    def conclusion(self) -> Term:
        return and_(*(stage.formula for stage in self.stages if stage.role == "show"))

    @property
    def as_lemma(self) -> Term:
        """What others may use of the statement, for all values of its variables, once it is proved."""
        return implies(self.hypothesis, self.conclusion)

    # For each verdict, the formula that must be valid.

    def proved(self) -> Term:
        return _in_order(self.stages, TRUE)

    def vacuous(self) -> Term:
        return _in_order([stage for stage in self.stages if stage.role != "show"], FALSE)

    def refuted(self) -> Term:
        """Every clause up to some `show` has a value, the hypotheses hold, and that `show` fails."""
        fails = FALSE
        for stage in reversed([stage for stage in self.stages if stage.role == "show"]):
            fails = and_(stage.defined, or_(not_(stage.formula), fails))
        return and_(*(and_(s.defined, s.formula) for s in self.stages if s.role != "show"), fails)

    def without_value(self, position: int) -> Term:
        """The clauses before the stage at `position` have a value and hold, and the language gives that stage none."""
        earlier = (and_(stage.defined, stage.formula) for stage in self.stages[:position])
        return and_(*earlier, not_(self.stages[position].defined))

    def ill_defined(self, position: int) -> Term:
        """The same, and for no limit of the language."""
        return and_(self.without_value(position), self.stages[position].fault)

    @property
    def stricter(self) -> list[Stricter]:
        """What the conclusions also say to some readers, unless the hypotheses use the same notation."""
        asserted = set(_asserted(self.conclusion))
        shown = [s for s in self.lowering.stricter if s.term in asserted or not s.term.free <= set(self.variables)]
        assumed = {other.kind for other in self.lowering.stricter if other not in shown}
        return [other for other in dict.fromkeys(shown) if other.kind not in assumed and TRUE not in other.ways]


def _asserted(formula: Term) -> list[Term]:
    """The parts that stand under no negation."""
    inner = formula.args if formula.op in ("and", "or", "forall", "exists", "lam") else ()
    return [formula, *(part for arg in inner for part in _asserted(arg))]


def _in_order(stages: Sequence[Stage], last: Term) -> Term:
    for stage in reversed(stages):
        last = and_(stage.defined, and_(stage.formula, last) if stage.role == "show" else implies(stage.formula, last))
    return last


def is_blind_to_numbering(problem: syntax.Problem) -> bool:
    """True only if no renumbering of the elements of a group from `groups(n)` can change a verdict."""
    token = ROLLED_UP.set(True)
    try:
        statement = lower(problem)
    except InputError:
        return False
    finally:
        ROLLED_UP.reset(token)
    formulas = (formula for stage in statement.stages for formula in (stage.defined, stage.fault, stage.formula))
    return not statement.unsupported and numbering.have_types(formulas)


def _limits_in(node: syntax.Node) -> set[str]:
    return {part.variable for part in walk(node) if isinstance(part, syntax.Limit)}


class _Reader:
    def __init__(self, problem: syntax.Problem, values: Mapping[str, syntax.Expr], other: Kind | None = None) -> None:
        self._clauses = list(compress(problem.claim.clauses, in_statement(problem.claim.clauses)))
        self._values = values
        self._lowering = Lowering(problem.definitions, other)
        self.readings = self._lowering.readings
        self._uses: list[list[Use]] = []
        self._scope: dict[str, Value | Deferred | Movable] = {}
        self._stages: list[Stage] = []
        self._givens: dict[str, Given] = {}
        self._moving = frozenset[str]().union(*map(_limits_in, self._clauses))
        #: For each name, the moving names that it depends on; and the `let`s that hold a limit.
        self._moves_with: dict[str, set[str]] = {}
        self._has_limit: set[str] = set()
        #: For each moving name, the others with which it shares an assumption.
        self._tied_to: dict[str, set[str]] = {}
        self._lowering.is_blind_to_numbering = cache(partial(is_blind_to_numbering, problem))

    def read(self) -> Statement:
        for clause in self._clauses:
            try:
                self._clause(clause)
            except RecursionError:
                hint = "is a function applied to itself? If not, nest fewer definitions"
                raise InputError(clause.place, "this clause unfolds too deeply", hint) from None
        return Statement(tuple(settled(self._stages, self._uses)), self._givens, self._moving, self._lowering)

    def _clause(self, clause: syntax.Clause) -> None:
        match clause:
            case syntax.Given(bindings):
                for binding in bindings:
                    self._given(binding)
            case syntax.Let():
                self._let(clause)
            case syntax.Assume():
                self._assume(clause)
            case syntax.Show():
                self._add("show", clause, self._lowering.proposition(clause.proposition, self._scope))

    def _add(self, role: Role, node: syntax.Binding | syntax.Let | syntax.Assume | syntax.Show, formula: Term) -> None:
        lowering = self._lowering
        self._stages.append(Stage(role, node, tuple(lowering.conditions), formula, self._scope))
        # A guard on a variable that is bound inside the clause says nothing outside it.
        variables = {variable for given in self._givens.values() for variable in given.variables}
        self._uses.append([use if use.reached.free <= variables else Use(use.name, TRUE) for use in lowering.uses])
        lowering.conditions, lowering.uses = [], []
        lowering.hypotheses += [formula] * (role != "show")

    def _movers(self, expression: syntax.Expr) -> set[str]:
        """A limit also depends on the other moving names in the assumptions that hold its own variable."""
        named = (self._moves_with.get(name, ()) for name in free_names(expression))
        return set[str]().union(*named, *(self._tied_to.get(name, ()) for name in _limits_in(expression)))

    def _given(self, binding: syntax.Binding) -> None:
        lowering = self._lowering
        domain = lowering.domain(binding.domain, self._scope)
        domain = finite_part(domain) if binding.name in self._moving else domain
        if (supplied := self._values.get(binding.name)) is None:
            with lowering.at(binding):
                variables, value, member = domain.element(binding.name)
        else:
            # A supplied value that has no value is no member; the claim is not to blame.
            with lowering.at(supplied), lowering.captured() as conditions:
                raw = lowering.lower(supplied, {**self._scope, IN_WITNESS: TRUE})
                # A function's body is read anew at each call, so this one would change as the limit's variable moves.
                if isinstance(raw, Function) and (self._movers(supplied) or self._holds_limit(supplied)):
                    raise Mismatch("a given function does not move with a limit", "write it without that variable")
                variables, member, value = (), domain.contains(raw), domain.adopt(raw)
            member = and_(all_of([c for c in conditions if member not in disjuncts(c.formula)]), member)
        self._add("given", binding, member)
        self._givens[binding.name] = Given(variables, value, domain)
        self._scope = {**self._scope, binding.name: value}
        if binding.name in self._moving:
            self._scope[binding.name] = Movable(Position(value), domain)
            self._moves_with[binding.name] = {binding.name}

    def _let(self, clause: syntax.Let) -> None:
        value: Value | Deferred = self._lowering.lower(clause.value, self._scope)
        if movers := self._movers(clause.value):
            self._lowering.conditions, self._lowering.uses = [], []
            value, self._moves_with[clause.name] = Deferred(clause.value, self._scope), movers
        elif not isinstance(value, Deferred) and (self._lowering.conditions or self._lowering.uses):
            self._lowering.partial_lets[clause.name] = value
        if self._holds_limit(clause.value):
            self._has_limit.add(clause.name)
        self._add("let", clause, TRUE)
        self._scope = {**self._scope, clause.name: value}

    def _holds_limit(self, expression: syntax.Expr) -> bool:
        return bool(_limits_in(expression) or free_names(expression) & self._has_limit)

    def _assume(self, clause: syntax.Assume) -> None:
        self._lowering.is_assuming = True
        formula = self._lowering.proposition(clause.proposition, self._scope)
        self._lowering.is_assuming = False
        self._add("assume", clause, formula)
        if not self._holds_limit(clause.proposition):
            movers, assumption = self._movers(clause.proposition), Deferred(clause.proposition, self._scope)
            for name in movers:
                if isinstance(movable := self._scope[name], Movable):
                    held = replace(movable, assumptions=(*movable.assumptions, assumption))
                    self._scope = {**self._scope, name: held}
                    self._tied_to.setdefault(name, set()).update(movers - {name})
        for part in conjuncts(formula) if not self._movers(clause.proposition) else ():
            for size, other in (part.args, part.args[::-1]) if part.op == "eq" else ():
                if size.op == "var" and size.sort == other.sort == INT and size not in self._lowering.equated:
                    self._lowering.equated[size] = other
                    break


def lower(problem: syntax.Problem, values: Mapping[str, syntax.Expr] | None = None) -> Statement:
    """Type-checks the statement, raising InputError. `values` stand in for some of the given names."""
    reader = _Reader(problem, values or {})
    try:
        statement = reader.read()
    except InputError:
        if not reader.readings.has_mapped:
            raise
    else:
        if not reader.readings.refusals and not reader.readings.has_mapped:
            return statement
    return _Reader(problem, values or {}, _reading(problem)).read()


def _reading(problem: syntax.Problem) -> Kind | None:
    """The kind of notation that must be read in its other way, if any. No witness has a say in that."""

    def type_checks(reader: _Reader) -> bool:
        with suppress(InputError):
            return bool(reader.read())
        return False

    if not type_checks(usual := _Reader(problem, {})):
        return "call" if type_checks(_Reader(problem, {}, "call")) else None
    for kind, refusal in usual.readings.refusals.items():
        if type_checks(_Reader(problem, {}, kind)):
            raise refusal
    return None
