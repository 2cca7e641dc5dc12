"""A claim's statement as core formulas, clause by clause."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from typing import Any, NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, disjuncts, implies, not_, or_, rebuild, var
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import rates
from lemmacheck.claims.lowering.context import IN_WITNESS, Deferred, Movable, Position, Scope, Stricter, Use, all_of
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.readings import Kind
from lemmacheck.claims.lowering.sets import Interval, Set, finite_part, unrestricted
from lemmacheck.claims.lowering.stages import Role, Stage, settled
from lemmacheck.claims.lowering.values import ROLLED_UP, Value
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import free_names, walk, walk_scoped
from lemmacheck.claims.theories import numbering


class Given(NamedTuple):
    """A given name. It has no variables when a value was supplied for it."""

    variables: tuple[Term, ...]
    value: Value
    domain: Set


@dataclass(frozen=True)
class Statement:
    """`moving` are the given names that a limit binds. `lowering` can lower more expressions in a stage's scope.

    `rates` spells out the formulas of the stages that show a rate, by their positions.
    """

    stages: tuple[Stage, ...]
    givens: Mapping[str, Given]
    moving: frozenset[str]
    lowering: Lowering
    rates: Mapping[int, rates.Uniform]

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


def _outside(guard: Term, variables: set[Term]) -> Term:
    """What a guard says of these variables. Its tests of one that is bound inside the clause say nothing."""
    if guard.free <= variables:
        return guard
    is_monotone = guard.op in ("and", "or", "forall", "exists", "lam")
    return rebuild(guard, [_outside(part, variables) for part in guard.args]) if is_monotone else TRUE


def _limits_in(node: syntax.Node) -> set[str]:
    return {part.variable for part in walk(node) if isinstance(part, syntax.Limit)}


def _at_rest(scope: Scope) -> Scope:
    """A copy that no limit of the claim moves, for a witness: its sets and functions are read anew at each use."""
    position, copies = cache(copy), dict[int, Scope]()

    def copied(value: Any) -> Any:
        if isinstance(value, Movable):
            return Movable(position(value.position), value.domain, tuple(map(copied, value.assumptions)))
        return Deferred(value.expression, copied_scope(value.scope)) if isinstance(value, Deferred) else value

    def copied_scope(names: Scope) -> Scope:
        if id(names) not in copies:
            copies[id(names)] = {name: copied(value) for name, value in names.items()}
        return copies[id(names)]

    return copied_scope(scope)


def _assumed_names(clauses: Sequence[syntax.Clause]) -> set[str]:
    """Those that an assumption mentions, perhaps through `let`s."""
    names = set[str]()
    for clause in reversed(clauses) if any(isinstance(clause, syntax.Let) for clause in clauses) else ():
        if isinstance(clause, syntax.Assume) or (isinstance(clause, syntax.Let) and clause.name in names):
            names |= free_names(clause)
    return names


class _Reader:
    def __init__(self, problem: syntax.Problem, values: Mapping[str, syntax.Expr], other: Kind | None = None) -> None:
        self._clauses = list(compress(problem.claim.clauses, in_statement(problem.claim.clauses)))
        self._problem, self._values = problem, values
        self._lowering = rates.RateLowering(problem.definitions, other)
        self.readings = self._lowering.readings
        self._uses: list[list[Use]] = []
        self._scope: dict[str, Value | Deferred | Movable] = {}
        self._stages: list[Stage] = []
        self._givens: dict[str, Given] = {}
        self._moving = frozenset[str]().union(*map(_limits_in, self._clauses))
        self._assumed = _assumed_names(self._clauses)
        #: For each name, the moving names that it depends on; and the `let`s that hold a limit.
        self._moves_with: dict[str, set[str]] = {}
        self._has_limit: set[str] = set()
        #: For each moving name, the others with which it shares an assumption.
        self._tied_to: dict[str, set[str]] = {}
        #: By position, the stages that have rates: their constants, and what they say with those.
        self._rates: dict[int, tuple[list[rates.Constant], Term]] = {}
        self._lowering.is_blind_to_numbering = cache(partial(is_blind_to_numbering, problem))

    def read(self) -> Statement:
        stages = self._read_stages()
        shown = {k: self._uniform(stages, k) for k in self._rates if stages[k].role == "show"}
        stages = [replace(stage, formula=shown[k].formula) if k in shown else stage for k, stage in enumerate(stages)]
        return Statement(tuple(stages), self._givens, self._moving, self._lowering, shown)

    def _read_stages(self) -> list[Stage]:
        for clause in self._clauses:
            try:
                self._clause(clause)
            except RecursionError:
                hint = "is a function applied to itself? If not, nest fewer definitions"
                raise InputError(clause.place, "this clause unfolds too deeply", hint) from None
        return list(settled(self._stages, self._uses))

    def _uniform(self, stages: Sequence[Stage], position: int) -> rates.Uniform:
        """Of a witness, only the values of the names that the constant may depend on are kept."""
        listed = rates.nested(self._rates[position][0])[0].listed
        kept, generic = {name: value for name, value in self._values.items() if name in listed}, self
        for value in kept.values():
            if moving := (free_names(value) & stages[position].scope.keys()) - listed:
                message = f"the constant may depend on this value, so it cannot vary with `{min(moving)}`"
                raise InputError(value.place, message, "write it out")
        if len(kept) < len(self._values):
            generic = _Reader(self._problem, kept, self.readings.other)
            stages = generic._read_stages()
            self._lowering.unknowns |= generic._lowering.unknowns
            self.readings.calls |= generic.readings.calls
        before = [k for k in range(position) if stages[k].role != "show"]
        assumed = [generic._rates[k] for k in before if k in generic._rates]
        inputs = (and_(stages[k].defined, stages[k].formula) for k in before)
        hypothesis = and_(*inputs, *(formula for _, formula in assumed), stages[position].defined)
        givens = {name: given.variables for name, given in generic._givens.items()}
        shown, claim = generic._rates[position]
        return rates.uniform(givens, [c for constants, _ in assumed for c in constants], shown, hypothesis, claim)

    def _proposition(self, clause: syntax.Assume | syntax.Show) -> Term:
        lowering, found = self._lowering, list(rates.rates_in(clause.proposition, isinstance(clause, syntax.Show)))
        if found:
            for rate, bound in walk_scoped(clause):
                if isinstance(rate, syntax.Rate):
                    self._check_rate(rate, bound)
            count = sum(len(constants) for constants, _ in self._rates.values())
            constants = [rates.Constant(var(f"constant {k}"), rate) for k, rate in enumerate(found, count + 1)]
            lowering.constants = {id(rate): variable for variable, rate in constants}
            with lowering.captured():  # No condition may speak of a constant, or one could be chosen to fail it.
                self._rates[len(self._stages)] = constants, lowering.proposition(clause.proposition, self._scope)
        lowering.constants = dict.fromkeys(map(id, found))
        return lowering.proposition(clause.proposition, self._scope)

    def _check_rate(self, rate: syntax.Rate, hidden: frozenset[str]) -> None:
        if self._moving:
            raise InputError(rate.place, "a claim cannot have both a rate and a limit", "state them in two claims")
        listed = {name.name for name in rate.depends}
        for name in rate.depends:
            if name.name not in self._givens or name.name in hidden:
                raise InputError(name.place, "a constant depends on `given` names only", "list those instead")
            (binding,) = (
                s.node for s in self._stages if isinstance(s.node, syntax.Binding) and s.node.name == name.name
            )
            others = (free_names(binding) & self._scope.keys()) - listed
            if others and not isinstance(unrestricted(self._givens[name.name].domain), Interval):
                message = f"the domain of `{name.name}` depends on `{min(others)}`, on which the constant may not"
                raise InputError(name.place, message, "list the names of that domain too")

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
                self._add("show", clause, self._proposition(clause))

    def _add(self, role: Role, node: syntax.Binding | syntax.Let | syntax.Assume | syntax.Show, formula: Term) -> None:
        lowering = self._lowering
        self._stages.append(Stage(role, node, tuple(lowering.conditions), formula, self._scope))
        variables = {variable for given in self._givens.values() for variable in given.variables}
        self._uses.append([Use(name, _outside(reached, variables)) for name, reached in lowering.uses])
        lowering.conditions, lowering.uses = [], []
        lowering.hypotheses += [formula] * (role != "show")

    def _movers(self, expression: syntax.Expr) -> set[str]:
        """A limit also depends on the other moving names in the assumptions that hold its own variable."""
        if not self._moving:
            return set()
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
                raw = lowering.lower(supplied, {**_at_rest(self._scope), IN_WITNESS: TRUE})
                variables, member, value = (), domain.contains(raw), domain.adopt(raw)
            member = and_(all_of([c for c in conditions if member not in disjuncts(c.formula)]), member)
        self._add("given", binding, member)
        self._givens[binding.name] = Given(variables, value, domain)
        self._scope = {**self._scope, binding.name: value}
        if binding.name in self._moving:
            self._scope[binding.name] = Movable(Position(value), domain)
            self._moves_with[binding.name] = {binding.name}

    def _let(self, clause: syntax.Let) -> None:
        self._lowering.is_assuming = clause.name in self._assumed
        value: Value | Deferred = self._lowering.lower(clause.value, self._scope)
        self._lowering.is_assuming = False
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
        return bool(self._moving and (_limits_in(expression) or free_names(expression) & self._has_limit))

    def _assume(self, clause: syntax.Assume) -> None:
        self._lowering.is_assuming = True
        formula = self._proposition(clause)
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
