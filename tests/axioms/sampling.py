"""Random testing that is led by the assumptions.

A name gets its value when a clause first needs it, and a clause that fails has its own names drawn again. Where an
assumption gives a formula for a name, as in `deriv(G, x) = g(x)`, that formula is likely to be its value.
"""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, count, pairwise
from random import Random

from axioms import analysis
from axioms.balls import INF, ZERO, NoValue, Unclear, require
from axioms.evaluator import Context, Evaluator, Foreign, OutOfSteps, conjuncts, limit_of
from axioms.inputs import Inputs
from lemmacheck.checkers.kernel.intervals import precision
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Arrow, Binary, Call, Comparison, Lambda, Limit, Name, Quantifier
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names, rewrite, walk, walk_scoped
from lemmacheck.counterexamples.witness.scenes import substituted

_RETRIES = 10
#: It stops early when each conclusion has held at so many inputs.
_ENOUGH = 200
#: In steps: what it costs to draw a value, and to start again.
_DRAW, _TRIAL = 5, 40
#: A clause may take this many steps, and a quarter of those taken so far. So cheap inputs come first.
_FIRST_CLAUSE = 1500
#: The chance that a name is set by a formula which an assumption equates it to, or bounds it by.
_CHANCES = {"=": 0.85, "<=": 0.25, ">=": 0.25}
_CHANCE_OF_A_COPY = 0.15

_parsed = cache(parse_expression)


class _Fault(Exception):
    """Of a clause, what is wrong with it, and the scope."""


class _Miss(Exception):
    """A value is outside its domain."""


def _renamed(node, suffix):
    """With new names for all that it binds."""
    new = {name: name + suffix for _, bound in walk_scoped(node) for name in bound}

    def rename(part):
        if isinstance(part, Name | syntax.Binding):
            return replace(part, name=new.get(part.name, part.name))
        return replace(part, parameters=tuple(map(new.get, part.parameters))) if isinstance(part, Lambda) else part

    return rewrite(node, rename)


def _totalised(function, domain, *inner_domains):
    def call(x):
        require(domain is None or x in domain)
        try:
            value = function(x)
        except NoValue:
            return ZERO
        return _totalised(value, *inner_domains) if inner_domains else ZERO if value is INF else value

    if domain:
        call.domain = domain
    return call


class Sampling:
    """`hints` are pairs of a name and a formula for it."""

    def __init__(self, problem, hints=()):
        self._definitions, self._lets, self._suffixes = problem.definitions, {}, map("#{}".format, count())
        self._domains, self._assumptions, self._conclusions = {}, [], []
        for clause in problem.claim.clauses:
            self._read(clause)
        self._formulas = defaultdict(list)
        for name, text in hints:
            self._formulas[name].append((self._unfolded(_parsed(text)), _CHANCES["="]))
        for hypothesis in (*self._assumptions, *(part for *premises, _ in self._conclusions for part in premises)):
            self._note_formulas(hypothesis)
        self._random, self._evaluator = Random(0), Evaluator()
        parts = chain(self._domains.values(), self._assumptions, *self._conclusions)
        is_analysis = any(isinstance(node, Arrow | Lambda | syntax.Binder) for part in parts for node in walk(part))
        self._inputs = Inputs(self._domains, self._random, is_analysis)
        self._compiled, self._totalised, self._steps = {}, cache(_totalised), 0
        self.assumptions_met, self.judged = False, Counter()

    # The statement

    def _read(self, clause):
        match clause:
            case syntax.Given(bindings):
                self._domains |= {binding.name: self._unfolded(binding.domain) for binding in bindings}
            case syntax.Let(name, value):
                self._lets[name] = self._unfolded(value)
            case syntax.Assume(proposition):
                self._assumptions += conjuncts(self._unfolded(proposition))
            case syntax.Show(proposition):
                self._conclusions += self._implications(self._unfolded(proposition))

    def _implications(self, node):
        """Lists of premises, each followed by what they imply."""
        match node:
            case Binary("and", left, right):
                return [*self._implications(left), *self._implications(right)]
            case Binary("implies", left, right):
                return [[*conjuncts(left), *rest] for rest in self._implications(right)]
            case Quantifier("forall", (syntax.Binding(name, Arrow() as domain),), body):
                self._domains[name] = domain
                return self._implications(body)
        return [[node]]

    def _unfolded(self, node):
        def unfold(part):
            match part:
                case Name(name) if name in self._lets:
                    return self._lets[name]
                case Name(name) if name in self._definitions and name not in self._domains:
                    found = self._definitions[name]
                    body = self._unfolded(_renamed(Lambda(found.parameters or (), found.body), next(self._suffixes)))
                    return body if found.parameters else body.body
                case Call(Lambda(parameters, body), arguments) if "#" in parameters[0]:
                    return substituted(body, dict(zip(parameters, arguments, strict=True)))
                case Limit():
                    return replace(part, point=syntax.Member(part.point, self._domains[part.variable]))
            return part

        return rewrite(node, unfold)

    def _note_formulas(self, hypothesis):
        sides = []
        for node in walk(hypothesis):
            if isinstance(node, Limit) and node.kind == "->":
                sides.append((node.target, limit_of(node), "="))
            elif isinstance(node, Comparison):
                for (left, right), relation in zip(pairwise(node.operands), node.relations, strict=True):
                    sides += [(left, right, relation), (right, left, relation)] if relation in _CHANCES else []
        bound = {name for _, names in walk_scoped(hypothesis) for name in names}
        for unknown, formula, relation in sides:
            match unknown:
                case Call(function, (Name(variable),)) if variable in bound:
                    unknown, formula = function, Lambda((variable,), formula)
            if isinstance(unknown, Name) and unknown.name not in bound and not free_names(formula) & bound:
                self._formulas[unknown.name].append((formula, _CHANCES[relation]))

    # Inputs

    def _code(self, node):
        """With the given names that it needs."""
        if id(node) not in self._compiled:
            names = sorted(free_names(node) & self._domains.keys())
            context = Context(frozenset(self._domains), is_conclusion=any(node is c[-1] for c in self._conclusions))
            code = self._evaluator.remembering(self._evaluator.compile(node, context), names)
            self._compiled[id(node)] = code, names, node
        return self._compiled[id(node)][:2]

    def _value(self, node, scope, pending):
        code, names = self._code(node)
        for name in names:
            if name not in scope:
                self._choose(name, scope, {*pending, name})
        return code(scope)

    def _proposal(self, name, scope, pending):
        domain, random = self._domains[name], self._random
        formulas = [entry for entry in self._formulas[name] if pending.isdisjoint(self._code(entry[0])[1])]
        for formula, chance in random.sample(formulas, len(formulas)):
            if random.random() < chance:
                return formula
        if isinstance(domain, Arrow) and random.random() < _CHANCE_OF_A_COPY:
            alike = [other for other in scope if self._domains.get(other) == domain]
            if alike:
                return _parsed(random.choice(alike))
        return _parsed(self._inputs.draw(domain))

    def _choose(self, name, scope, pending):
        """The scope keeps the value under the name, and its formula under the name in a tuple."""
        self._evaluator.steps += _DRAW
        domain, kind = self._domains[name], self._inputs.kind(self._domains[name])
        try:
            value = self._value(node := self._proposal(name, scope, pending), scope, pending)
        except NoValue:
            raise _Miss from None
        if isinstance(domain, Arrow):
            sources = [node.source for node in walk(domain) if isinstance(node, Arrow)]
            value = self._totalised(
                value, *(None if isinstance(s, syntax.NamedDomain) else self._value(s, scope, pending) for s in sources)
            )
        elif kind == "laws":
            base = self._value(domain.set.arguments[0], scope, pending)
            if not all(x in base for x in value.generic()):
                raise _Miss
        elif kind not in ("bool", "subsets") and value not in self._value(domain, scope, pending):
            raise _Miss
        scope[name], scope[name,] = value, node

    def _meet(self, hypotheses, scope):
        """A larger scope in which they all hold, if one turns up."""
        for hypothesis in hypotheses:
            for _ in range(_RETRIES):
                with suppress(_Miss, Unclear, OutOfSteps):
                    if self._truth(hypothesis, wider := dict(scope)):
                        break
                if scope.keys() >= set(self._code(hypothesis)[1]):
                    return None
            else:
                return None
            scope = wider
        return scope

    def _truth(self, node, scope):
        self._evaluator.most_steps = min(self._evaluator.steps * 5 // 4 + _FIRST_CLAUSE, self._steps)
        try:
            return self._value(node, scope, set())
        except NoValue:
            raise _Fault(node, "has no value", scope) from None

    def _described(self, clause, fault, scope):
        values = ", ".join(f"{name} = {show(scope[name,])}" for name in self._domains if name in scope)
        return re.sub(r"#\d+", "", f"`{show(clause)}` {fault} at {values}")

    def _against(self, conclusion):
        """Values at which it fails, whatever the assumptions say."""
        for _ in range(_RETRIES):
            try:
                if not self._truth(conclusion, scope := {}):
                    return scope
            except _Fault:
                return scope
            except (_Miss, Unclear, OutOfSteps):
                continue
        return {}

    def _trial(self):
        """Half of the trials start from a conclusion that fails, since most inputs that meet assumptions are dull."""
        self._evaluator.steps += _TRIAL
        is_backwards = self._conclusions and self._random.random() < 0.5
        start = self._against(self._random.choice(self._conclusions)[-1]) if is_backwards else {}
        if (scope := self._meet(self._assumptions, start)) is None:
            return
        self.assumptions_met = True
        for *premises, conclusion in self._conclusions:
            with suppress(_Miss, Unclear, OutOfSteps):
                if (own := self._meet(premises, scope)) is None:
                    continue
                if not self._truth(conclusion, own := dict(own)):
                    raise _Fault(conclusion, "is false", own)
                self.judged[id(conclusion)] += 1

    def _has_enough(self):
        return self.assumptions_met and all(self.judged[id(parts[-1])] >= _ENOUGH for parts in self._conclusions)

    def _can_judge(self, parts):
        try:
            return all(map(self._code, parts))
        except Foreign:
            return False

    @property
    def reads_everything(self):
        with precision(analysis.BITS):
            return self._can_judge(chain(self._assumptions, *self._conclusions))

    def run(self, steps):
        """What is wrong, and at which input, if anything seems to be."""
        self._steps = steps
        with precision(analysis.BITS), suppress(Foreign):
            self._conclusions = [parts for parts in self._conclusions if self._can_judge((*self._assumptions, *parts))]
            try:
                while self._evaluator.steps < steps and not self._has_enough():
                    self._trial()
            except _Fault as fault:
                return self._described(*fault.args)
        return None

    @property
    def unreached(self):
        """The conclusions that it can judge, and yet never did."""
        return tuple(show(parts[-1]) for parts in self._conclusions if not self.judged[id(parts[-1])])
