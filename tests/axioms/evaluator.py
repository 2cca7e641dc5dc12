"""Evaluates terms numerically, as closures. It shares the reader with the product, and nothing after it.

Unlike the fuzzer's interpreter, it takes a sample for the whole, so it can say that a hypothesis of analysis holds.
"""

import math
import operator
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from axioms import analysis, balls, matrices
from axioms.analysis import Set
from axioms.balls import ONE, ZERO, NoValue, Unclear, finite, order, require, whole
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.traversal import free_names

#: As the target of a limit, it asks for the limit.
UNKNOWN = syntax.Name("?")
#: How near and far a quantifier looks, in bits, after so many alternations. Each has to outdo those outside it.
_REACH = (8, 24, 72, 100)
#: In steps: what it costs to read and compile a node.
_READING = 6
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": balls.divide, "^": balls.power}
_ORDERS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_DOMAINS = {"real": Set(), "int": Set(is_whole=True), "nat": Set(ZERO, is_whole=True), "size": Set(ONE, is_whole=True)}
_REMEMBERED = (syntax.Domain, syntax.Lambda, syntax.Quantifier, syntax.Binder, syntax.Property, syntax.Limit)


class Foreign(Exception):
    """A name or a form that is left to the product's search."""


class OutOfSteps(Exception):
    pass


def _power(base, *shape):
    density = base.density and (lambda x: math.prod(map(base.density, x.flat)))
    test = base.test and (lambda x: all(map(base.test, x.flat)))
    return replace(base, shape=tuple(map(whole, shape)), test=test, density=density)


def _normal_pdf(x):
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def _normal(mean, variance):
    if isinstance(variance, np.ndarray) and variance.size == 1:
        return _power(_normal(mean, variance.flat[0]), ONE)
    require(not finite(variance) < 0)
    if not variance > 0:
        raise Unclear
    deviation = variance.sqrt()
    return Set(density=lambda x: _normal_pdf((x - mean) / deviation) / deviation)


def domain_of(function):
    return getattr(function, "domain", _DOMAINS["real"])


_BUILT_IN = {
    "true": True,
    "false": False,
    "inf": balls.INF,
    **_DOMAINS,
    "abs": abs,
    **{name: getattr(arb, name) for name in ("exp", "sin", "cos", "atan", "floor")},
    "log": lambda x: balls.positive(x).log(),
    "sqrt": lambda x: balls.power(x, ONE / 2),
    "gamma": lambda x: balls.positive(x).gamma(),
    "factorial": lambda n: balls.positive(n + 1).gamma(),
    "normal_pdf": _normal_pdf,
    "indicator": lambda truth: ONE if truth else ZERO,
    "len": lambda x: arb(len(x)),
    "max": lambda *parts: reduce(arb.max, np.hstack(parts)),
    "min": lambda *parts: reduce(arb.min, np.hstack(parts)),
    **matrices.FUNCTIONS,
    "norm": balls.norm,
    "frobenius": balls.norm,
    "deriv": lambda f, x, times=ONE: analysis.derivative(f, x, domain_of(f), whole(times)),
    "pieces": analysis.pieces,
    "uniform": lambda low, high: Set(low, high, (False, False), density=lambda _: 1 / (high - low)),
    "normal": _normal,
    "iid": _power,
}
_BINDERS = {
    "sum": analysis.total,
    "prod": lambda term, domain: math.prod(map(term, _listed(domain)), start=ONE),
    "max": lambda term, domain: reduce(arb.max, map(term, _listed(domain) or require(False))),
    "sup": analysis.supremum,
    "integral": analysis.integral,
    "expectation": analysis.integral,
    "law": analysis.law,
}


def _listed(domain):
    if domain.listed is None:
        raise Unclear
    return domain.listed


def _known(table, key):
    if key not in table:
        raise Foreign(key)
    return table[key]


def _holds(relation, x, y):
    if isinstance(x, arb) and isinstance(y, arb):
        return order(x, y) in _ORDERS[relation]
    if isinstance(x, Set):  # Laws that are written differently are different.
        return (x is y) == (relation == "=")
    if relation == "!=":
        return not _holds("=", x, y)
    return all(order(finite(a), finite(b)) in _ORDERS[relation] for a, b in np.broadcast(x, y))


def conjuncts(node):
    is_conjunction = isinstance(node, syntax.Binary) and node.operator == "and"
    return [*conjuncts(node.left), *conjuncts(node.right)] if is_conjunction else [node]


def limit_of(node):
    return replace(node, target=UNKNOWN)


class Context(NamedTuple):
    names: frozenset
    quantifier: str = ""
    alternations: int = -1
    is_conclusion: bool = False

    def binding(self, *names):
        return self._replace(names=self.names.union(names))


class Evaluator:
    """A step is a call of a function. Terms have no definitions in them, and a limit's point is `point in domain`."""

    def __init__(self):
        self.steps, self.most_steps = 0, math.inf

    def compile(self, node, context):
        """A function from the values of the names to the value of the term. Raises Foreign."""
        if not (method := getattr(self, f"_{type(node).__name__.lower()}", None)):
            raise Foreign(node)
        code, self.steps = method(node, context), self.steps + _READING
        return self.remembering(code, free_names(node) & context.names) if isinstance(node, _REMEMBERED) else code

    @staticmethod
    def remembering(code, names):
        """By the identity of the values, which are kept alive for that."""
        known, names = {}, sorted(names)

        def remembered(scope):
            values = [scope[name] for name in names]
            if (key := tuple(map(id, values))) not in known:
                try:
                    known[key] = code(scope), None, values
                except (NoValue, Unclear) as error:
                    known[key] = None, type(error), values
            value, error, _ = known[key]
            if error:
                raise error
            return value

        return remembered

    def _all(self, nodes, context):
        return [self.compile(node, context) for node in nodes]

    def _applied(self, function, nodes, context):
        match self._all(nodes, context):
            case [only]:
                return lambda scope: function(only(scope))
            case [left, right]:
                return lambda scope: function(left(scope), right(scope))
            case parts:
                return lambda scope: function(*[part(scope) for part in parts])

    def _function(self, name, body, context, code=None):
        code, names = code or self.compile(body, context.binding(name)), free_names(body) & context.names - {name}

        def call(scope, x):
            self.steps += 1
            if self.steps > self.most_steps:
                raise OutOfSteps
            return code({**scope, name: x})

        return lambda scope: partial(call, {name: scope[name] for name in names})

    # Terms

    def _number(self, node, _):
        value = arb(node.value.numerator) / node.value.denominator
        return lambda _: value

    def _name(self, node, context):
        if node.name in context.names:
            return operator.itemgetter(node.name)
        value = arb.pi() if node.name == "pi" else _known(_BUILT_IN, node.name)
        return lambda _: value

    def _unary(self, node, context):
        return self._applied(operator.neg if node.operator == "-" else operator.not_, [node.operand], context)

    def _binary(self, node, context):
        if node.operator == "^" and (isinstance(node.left, syntax.SetOf) or node.left == syntax.Name("real")):
            return self._applied(_power, (node.left, node.right), context)
        if node.operator not in ("and", "or", "implies"):
            operation = _known({**_ARITHMETIC, "@": operator.matmul, "iff": operator.eq}, node.operator)
            return self._applied(operation, (node.left, node.right), context)
        left, right = self._all((node.left, node.right), context)
        return {
            "and": lambda scope: left(scope) and right(scope),
            "or": lambda scope: left(scope) or right(scope),
            "implies": lambda scope: not left(scope) or right(scope),
        }[node.operator]

    def _comparison(self, node, context):
        if len(node.relations) == 1:
            return self._applied(partial(_holds, *node.relations), node.operands, context)
        return self._applied(lambda *xs: all(map(_holds, node.relations, xs, xs[1:])), node.operands, context)

    def _conditional(self, node, context):
        condition, then, otherwise = self._all((node.condition, node.then, node.otherwise), context)
        return lambda scope: then(scope) if condition(scope) else otherwise(scope)

    def _member(self, node, context):
        return self._applied(operator.contains, (node.domain, node.element), context)

    def _call(self, node, context):
        return self._applied(operator.call, (node.function, *node.arguments), context)

    def _lambda(self, node, context):
        if len(node.parameters) != 1:
            raise Foreign(node)
        return self._function(*node.parameters, node.body, context)

    def _vector(self, node, context):
        return self._applied(lambda *items: np.array(items, object), node.items, context)

    def _comprehension(self, node, context):
        entry, domain = self._bound(node.binding, node.body, context)
        return lambda scope: np.array(list(map(entry(scope), _listed(domain(scope)))), object)

    def _index(self, node, context):
        def entry(array, *indices):
            for index in map(float, indices):
                require(0 < index <= len(array))
                array = array[int(index) - 1]
            return array

        return self._applied(entry, (node.array, *node.indices), context)

    def _bound(self, binding, body, context):
        return self._function(binding.name, body, context), self.compile(binding.domain, context)

    def _binder(self, node, context):
        operation, (binding, *others) = _known(_BINDERS, node.kind), node.bindings
        if others:
            return self.compile(replace(node, body=replace(node, bindings=tuple(others)), bindings=(binding,)), context)
        if node.guard:
            binding = replace(binding, domain=syntax.Subset(binding, node.guard))
        term, domain = self._bound(binding, node.body, context)
        return lambda scope: operation(term(scope), domain(scope))

    def _property(self, node, context):
        def judge(subject, domain, *arguments):
            if isinstance(subject, Set):
                return node.name == "measurable" or analysis.is_compact(subject)
            return analysis.PROPERTIES[node.name](subject, domain or domain_of(subject), *arguments)

        if node.name in matrices.PROPERTIES:
            return self._applied(matrices.PROPERTIES[node.name], [node.subject], context)
        if node.name not in (*analysis.PROPERTIES, "compact"):
            raise Foreign(node.name)
        return self._applied(judge, (node.subject, node.domain or syntax.Name("false"), *node.arguments), context)

    def _limit(self, node, context):
        if node.kind != "->":
            raise Foreign(node.kind)
        term = self._function(node.variable, node.term, context)
        point, domain = self._all((node.point.element, node.point.domain), context)
        sides = {"": (-1, 1), "+": (1,), "-": (-1,)}[node.side]

        def values(scope):
            return analysis.approaching(term(scope), point(scope), domain(scope), sides)

        if node.target == UNKNOWN:
            return lambda scope: analysis.settled(*values(scope))
        target = self.compile(node.target, context)
        return lambda scope: analysis.tends_to(target(scope), *values(scope))

    # Quantifiers

    def _quantifier(self, node, context, is_coarse=False):
        (binding, *others), is_coarse = node.bindings, is_coarse or len(node.bindings) > 2
        if node.kind == "exists" and isinstance(binding.domain, syntax.Power):
            raise Foreign(node)
        alternations = context.alternations + (node.kind != context.quantifier)
        context = context._replace(quantifier=node.kind, alternations=alternations)
        rest = replace(node, bindings=tuple(others))
        body = self._quantifier(rest, context.binding(binding.name), is_coarse) if others else None
        test = self._function(binding.name, rest if others else node.body, context, body)
        domain, outer = self.compile(binding.domain, context), sorted(free_names(node) & context.names)

        def members(scope):
            more = [x for name in outer if isinstance(x := scope[name], arb)]
            return domain(scope).coarse_sample() if is_coarse else domain(scope).sample(_REACH[alternations], more)

        if node.kind == "forall":
            return lambda scope: _every(test(scope), members(scope), domain(scope), context.is_conclusion)
        *guards, last = conjuncts(node.body)
        if others or not isinstance(last, syntax.Comparison) or last.relations != ("=",):
            return lambda scope: _some(test(scope), members(scope))
        gap, *guards = (self._function(binding.name, x, context) for x in (syntax.Binary("-", *last.operands), *guards))

        def has_root(scope):
            """A sample misses the one value that an equation asks for."""

            def lies_in(cell):
                x = sum(cell) / 2
                return x in domain(scope) and all(f(scope)(x) for f in guards) and analysis.has_root(gap(scope), *cell)

            cuts = sorted(x.mid() for x in chain(members(scope), analysis.FINE))
            return not domain(scope).is_whole and _some(lies_in, pairwise(cuts))

        return lambda scope: _some(test(scope), members(scope)) or has_root(scope)

    # Domains

    def _nameddomain(self, node, _):
        domain = _known(_DOMAINS, node.name)
        return lambda _: domain

    def _interval(self, node, context):
        return self._applied(partial(Set, closed=(node.low_closed, node.high_closed)), (node.low, node.high), context)

    def _range(self, node, context):
        return self._applied(partial(Set, is_whole=True), (node.low, node.high), context)

    def _finiteset(self, node, context):
        return self._applied(lambda *items: Set(test=lambda x: x in items), node.items, context)

    def _subset(self, node, context):
        def subset(condition, base):
            return replace(base, test=(lambda x: base.test(x) and condition(x)) if base.test else condition)

        condition, base = self._bound(node.binding, node.condition, context)
        return lambda scope: subset(condition(scope), base(scope))

    def _power(self, node, context):
        return self._applied(_power, (node.base, *node.shape), context)

    def _setof(self, node, context):
        return self.compile(node.domain, context)

    def _members(self, node, context):
        return self.compile(node.set, context)

    def _draw(self, node, context):
        return self.compile(node.law, context)


def _every(test, members, domain, is_conclusion):
    """A conclusion passes over the members at which the numbers are too rough, unless those are most."""
    balance = 0
    for x in chain(members, domain.circle()):
        try:
            if not test(x):
                return False
            balance += 1
        except Unclear:
            if not is_conclusion:
                raise
            balance -= 1
    if balance < 0 or (domain.dimension > 2 and not is_conclusion):
        raise Unclear
    return True


def _some(test, members):
    """Members at which the test has no value are passed over."""
    is_clear = True
    for x in members:
        try:
            if test(x):
                return True
        except NoValue:
            continue
        except Unclear:
            is_clear = False
    if not is_clear:
        raise Unclear
    return False
