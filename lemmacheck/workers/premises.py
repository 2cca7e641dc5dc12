"""Turns a job's premises into hints for the search."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from lemmacheck.checkers import proving  # noqa: F401 (registers the rules)
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import Lemma
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.search import Hints, Search
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.rates import prefixes
from lemmacheck.checkers.rates.proving import Known, solve
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import TRUE, Term, conjuncts, fresh, implies, lam, make, substitute
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.rates import Uniform
from lemmacheck.claims.lowering.sets import Arrays, Functions, Interval, Restricted, Set, unrestricted
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Array, Function, Mismatch, Value, literal_indices
from lemmacheck.workers.jobs import Job


class Proof:
    """The search for a proof of one statement, from the steps before it and the claims that it uses."""

    def __init__(self, job: Job, statement: Statement) -> None:
        self.lemmas: list[Lemma] = []
        hints, steps, said = Hints(assumptions=conjuncts(statement.hypothesis)), [], []
        self._rates, self._known = list(statement.rates.values()), list[Known]()
        #: For each rate that is assumed or was shown before, its constant.
        self._constants = {rate: variable for uniform in self._rates for variable, rate in uniform.assumed}
        self._proved_rates: dict[Term, Theorem] = {}
        for premise in job.premises:
            if premise.is_fact:
                hints.lemmas.append(rules.fact(premise.problem.claim.name))
            elif (lowered := _usable(premise.problem)) is not None:
                self.lemmas.append(Lemma(premise.problem, lowered.as_lemma, premise.certificate))
                theorem, conclusion = rules.premise(lowered.as_lemma), lowered.conclusion
                for uniform in lowered.rates.values():
                    self._known.append(self._opened(uniform, rules.premise(lowered.as_lemma)))
                    theorem, conclusion = self._known[-1].theorem, conjuncts(self._known[-1].claim)[-1]
                (hints.steps if premise.is_step else hints.lemmas).append(theorem)
                steps += [lowered] if premise.is_step else []
                said += [conclusion] if premise.is_step else []
                if not premise.is_step and lowered.conclusion in conjuncts(statement.conclusion):
                    hints.steps.append(theorem)
        for clause in job.problem.claim.clauses:
            if isinstance(clause, syntax.Induct):
                hints.induct = next(iter(statement.givens[clause.name].variables), None)
        hints.witnesses = [witness for step in reversed(steps) for witness in _taken(step)]
        if job.premises:
            hints.names = {name: term for known in (*steps, statement) for name, term in _names(known)}
            hints.offers = list(_offers(statement, hints.names))
            hints.names = dict(_domains(job, statement)) | hints.names
        if hints.steps:
            hints.abbreviations = list(_abbreviations(statement))
        self._obtained = dict(_obtained(statement, steps, said))
        self.search = Search(hints)

    def samples(self, statement: Statement) -> Samples:
        """Of its hypotheses. The search goes on using them."""
        return self.search.samples.draw(self.search.context([statement.hypothesis]), statement.conclusion)

    def find(self, goal: Term, budget: Budget, routinely: bool = False) -> Theorem | None:
        for uniform in self._rates:
            if uniform.formula not in self._proved_rates:
                if routinely or not (theorem := self._find_rate(uniform, budget)):
                    return None
                self._proved_rates[uniform.formula] = theorem
        rest = replaced(goal, dict.fromkeys(self._proved_rates, TRUE)) if self._rates else goal
        whole = Goal(self.search.context(self._naming), rest, Rules.ROUTINE if routinely else Rules.GENERAL)
        if not (theorem := self.search.run(whole, budget)):
            return None
        theorem = self._without_names(rest, theorem)
        return rules.tautology(goal, [theorem, *self._proved_rates.values()]) if self._rates else theorem

    @property
    def _naming(self) -> list[Term]:
        """Each obtained name is assumed to be a witness if there is one, and in the end is replaced by a `choice`."""
        return [implies(claim, claim.args[0](name)) for name, claim in self._obtained.items()]

    def _without_names(self, goal: Term, theorem: Theorem) -> Theorem:
        naming = self._naming
        for name, claim in reversed(self._obtained.items()):
            naming.pop()
            chosen = rules.substitution(theorem, [name], [make("choice", claim.args[0])])
            theorem = self.search.context(naming).by(goal, chosen, rules.choice(claim))
        return theorem

    def _opened(self, uniform: Uniform, stated: Theorem) -> Known:
        """A rate that was shown before, at the constants which its assumptions have here."""
        ours = {variable: self._constants[rate] for variable, rate in uniform.assumed if rate in self._constants}
        values, reason = prefixes.opened(uniform, ours)
        for variable, rate in uniform.shown:
            self._constants[rate] = values.get(variable, variable)
        hypothesis, claim = (substitute(part, values) for part in (uniform.hypothesis, uniform.claim))
        return Known(conjuncts(hypothesis), claim, rules.tautology(implies(hypothesis, claim), [stated, reason]))

    def _find_rate(self, uniform: Uniform, budget: Budget) -> Theorem | None:
        self.search.start(budget, Rules.GENERAL)
        goal = Goal(self.search.context([*self._naming, uniform.hypothesis]), uniform.claim)
        allowed = {variable: prefixes.allowed_in(uniform, variable) for variable, _ in uniform.shown}
        offered = {variable: self._constants[rate] for variable, rate in uniform.shown if rate in self._constants}
        if not (solution := solve(goal, allowed, self._known, offered)):
            return None
        body = implies(uniform.hypothesis, substitute(uniform.claim, solution.values))
        proof = self._without_names(body, solution.proof)
        return prefixes.closed(self.search.context(), uniform, solution.values, proof, holds=True)


def _usable(problem: syntax.Problem) -> Statement | None:
    try:
        statement = lower(problem)
    except InputError:
        return None
    return statement if not statement.unsupported and any(s.role == "show" for s in statement.stages) else None


def _terms(value: object) -> list[Term]:
    return [value] if isinstance(value, Term) else [value.as_term()] if isinstance(value, Array) else []


def _member(domain: Set, value: Value) -> list[Term]:
    """The value as one term of the domain's sort."""
    if not isinstance(value, Function) or not isinstance(functions := unrestricted(domain), Functions):
        return _terms(value)
    variables, argument = functions.source.generic()
    with domain.context.captured():
        return [lam(variables, result) for result in _member(functions.target, value.call(argument))]


def _names(statement: Statement) -> Iterator[tuple[str, Term]]:
    """What its variables, and the numbers, arrays and sets that it abbreviates, are called."""
    for name, value in statement.stages[-1].scope.items():
        yield from ((name, term) for term in _terms(value))
        yield from ((name, term) for term in _membership(value))
    yield from ((variable.data, variable) for variable in statement.variables)


def _membership(value: object) -> Iterator[Term]:
    if isinstance(value, Arrays | Interval | Restricted):
        with suppress(InputError, Mismatch):
            with value.context.captured():
                variables, _, guard = value.element()
            yield lam(variables, guard)


def _domains(job: Job, statement: Statement) -> Iterator[tuple[str, Term]]:
    """Where a used claim has `f in K -> real`, K stands for the domain of the statement's f."""
    clauses = (clause for premise in job.premises if not premise.is_step for clause in premise.problem.claim.clauses)
    for binding in (binding for clause in clauses if isinstance(clause, syntax.Given) for binding in clause.bindings):
        match binding.domain, statement.stages[-1].scope.get(binding.name):
            case syntax.Arrow(syntax.Members(syntax.Name(name))), Function(domain=domain):
                yield from ((name, term) for term in _membership(domain))


def _offers(statement: Statement, names: Mapping[str, Term]) -> Iterator[list[Term]]:
    """For each conclusion, the values of the names that its leading `exists` binds, if the proof has them all."""
    for node in (stage.node for stage in statement.stages if isinstance(stage.node, syntax.Show)):
        claim, bound = node.proposition, list[str]()
        while isinstance(claim, syntax.Quantifier) and claim.kind == "exists":
            bound += [binding.name for binding in claim.bindings]
            claim = claim.body
        if bound and all(name in names for name in bound):
            yield [names[name] for name in bound]


def _taken(step: Statement) -> list[Term]:
    """The step of a `take` first says that its name is in the domain. A fixed shape has a variable for each entry."""
    match step.stages[-1].node:
        case syntax.Show(syntax.Binary("and", syntax.Member(syntax.Name(name), domain))):
            value = (scope := step.stages[-1].scope).get(name)
            if isinstance(value, Function):
                with suppress(InputError, Mismatch), step.lowering.captured():
                    return _member(step.lowering.domain(domain, scope), value)
            if isinstance(value, Array) and (indices := literal_indices(value.shape)):
                return [value.entry(*at) for at in indices]
            return _terms(value)
    return []


def _abbreviations(statement: Statement) -> Iterator[Term]:
    scope = statement.stages[-1].scope
    for value in (scope.get(stage.node.name) for stage in statement.stages if isinstance(stage.node, syntax.Let)):
        terms = _terms(value)
        # A function that is called on integers reads differently there, without its roundings.
        if isinstance(value, Function):
            for argument in (fresh(INT), fresh(REAL)):
                with suppress(InputError, Mismatch), statement.lowering.captured():
                    terms += [lam([argument], result) for result in _terms(value.call(argument))]
        yield from (term for term in terms if term.args and term.sort != BOOL)


def _obtained(statement: Statement, steps: list[Statement], said: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The variables that the steps have and the statement lacks, each with the earlier `exists` that names it."""
    known, claims = set(statement.variables), list[Term]()
    for step, conclusion in zip(steps, said, strict=True):
        for name in (variable for variable in step.variables if variable not in known):
            known.add(name)
            if claims and claims[0].args[0].data == name.sort:
                yield name, claims[0]
                claims = [part for part in conjuncts(claims[0].args[0](name)) if part.op == "exists"]
        claims = [conclusion] if conclusion.op == "exists" else []
