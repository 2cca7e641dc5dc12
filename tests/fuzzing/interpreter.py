"""Evaluates a claim's syntax tree at one input. It shares the reader with the product, and nothing after it.

A proposition is True, False, or None where the interpreter cannot tell. NoValue is raised only when that is sure.
`doubt` is set when a term that was given a value may have none, as under a quantifier that was only sampled.
"""

import math
import operator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise

from fuzzing import domains, estimates, laws, library, numbers, spaces, spectra, structures
from fuzzing.domains import Declared, Line, every, negation
from fuzzing.library import entrywise, flat
from fuzzing.numbers import NoValue, Unclear, integer, is_infinite, order, require
from fuzzing.spaces import sure
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.grammar import DRAWING_BINDERS, SET_ARGUMENTS
from lemmacheck.claims.syntax.traversal import free_names

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": numbers.divide, "^": numbers.power}
_ORDERS = {"=": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_KINKED = {*library.PIECEWISE, "max", "min", "norm", "frobenius", "opnorm", "rank"}
_SUBJECTS = {**spaces.NAMES, **spectra.NAMES, **laws.NAMES, **structures.NAMES}
_PROPERTIES = {**library.PROPERTIES, **structures.PROPERTIES}
_SAMPLES = 5
_DEEPEST_CALL = 30


class _Exhausted(Unclear):
    pass


class Lazy:
    """A `let`, which is evaluated at each use so that it moves with a limit's variable."""

    def __init__(self, expression, scope):
        self.expression, self.scope = expression, scope


class Moving:
    """A `given` name that a limit binds."""

    def __init__(self, value, domain):
        self.value, self.domain, self.assumptions = value, domain, []


def _compare(relation, left, right):
    if relation == "!=":
        return negation(_compare("=", left, right))
    if isinstance(left, laws.Law):
        return left == right
    if isinstance(left, domains.Domain) or callable(left):
        return domains.are_equal(left, right)
    if isinstance(left, list) or isinstance(right, list):
        return every(_compare(relation, *entries) for entries in library.side_by_side(left, right))
    try:
        return order(left, right) in _ORDERS[relation]
    except Unclear:
        return None


def _pointwise(operation, *operands):
    def function(x):
        return operation(*(f(x) if callable(f) else f for f in operands))

    return next((Declared(f.domain, function) for f in operands if isinstance(f, Declared)), function)


def _may_be_magnitude(node):
    """An infinite measure or size may be added and scaled, and an infinite sum may not."""
    return not free_names(node).isdisjoint(("len", "measure"))


class Interpreter:
    def __init__(self, definitions, random, fuel=6000):
        self.definitions, self.random, self.fuel = definitions, random, fuel
        self.doubt = self.is_assuming = False
        self._kinks = 0
        self._array_tests = 0

    def truth(self, node, scope):
        try:
            return self.value(node, scope)
        except _Exhausted:
            raise
        except Unclear:
            self.doubt = True
            return None

    def value(self, node, scope):
        self.fuel -= 1
        if self.fuel < 0:
            raise _Exhausted
        result = getattr(self, f"_{type(node).__name__.lower()}")(node, scope)
        if isinstance(result, Fraction) and max(abs(result.numerator), result.denominator).bit_length() > 20_000:
            raise _Exhausted
        return result

    def _values(self, nodes, scope):
        """One part without a value settles the matter, however unclear the others are."""
        found, unclear = [], None
        for node in nodes:
            try:
                found.append(self.value(node, scope))
            except Unclear as error:
                unclear = error
        if unclear:
            raise unclear
        return found

    def _guarded(self, guard, node, scope):
        """The truth of a proposition that needs a value only if the guard holds."""
        try:
            return self.truth(node, scope)
        except NoValue:
            if guard:
                raise
            self.doubt = True
            return None

    def _number(self, node, _):
        return node.value

    _text = _number

    def _name(self, node, scope):
        name = node.name
        if name in scope:
            found = scope[name]
            if isinstance(found, Lazy):
                return self.value(found.expression, found.scope)
            return found.value if isinstance(found, Moving) else found
        if definition := self.definitions.get(name):
            if definition.parameters is None:
                return self.value(definition.body, {})
            return partial(self._defined, definition)
        if name in library.CONSTANTS:
            return library.CONSTANTS[name]
        if name in ("real", "int", "nat", "size", "bool"):
            return self._nameddomain(syntax.NamedDomain(name), scope)
        if name in ("simplex", "permutations", "graphs", "groups"):
            return partial(self._sized, name)
        self._kinks += name in _KINKED
        if name in _SUBJECTS:
            self.doubt |= name in ("measure", "lp_norm")
            return _SUBJECTS[name]
        if name in library.FUNCTIONS:
            return library.FUNCTIONS[name]
        special = {
            "indicator": lambda truth: Fraction(sure(truth)),
            "deriv": self._deriv,
            "grad": self._gradient,
            "jacobian": self._gradient,
            "hessian": lambda f, x: self._gradient(partial(self._gradient, f), x),
        }
        return sure(special.get(name))

    def _defined(self, definition, *arguments):
        def again(depth, *values):
            if depth > _DEEPEST_CALL:
                raise Unclear
            names = dict(zip(definition.parameters, values, strict=True))
            return self._called(definition.body, {definition.name: partial(again, depth + 1), **names}, values)

        return again(0, *arguments)

    def _called(self, body, scope, arguments):
        """Whether a function that tests an array goes entry by entry is a matter of types, which are not known here."""
        before = self._array_tests
        try:
            return self.value(body, scope)
        finally:
            if self._array_tests > before and any(isinstance(x, list) for x in arguments):
                raise Unclear

    def _deriv(self, function, x, times=1):
        if library.natural(times, limit=2) == 0:
            return function(x)
        self.doubt = True
        inner = partial(self._deriv, function, times=times - 1)
        return estimates.derivative(inner, x, function.domain if isinstance(function, Declared) else Line())

    def _gradient(self, function, x):
        if isinstance(function, Declared):
            raise Unclear
        self.doubt = True
        return estimates.gradient(function, x)

    def _unary(self, node, scope):
        if node.operator == "not":
            return negation(self.truth(node.operand, scope))
        operand = self.value(node.operand, scope)
        if callable(operand):
            return _pointwise(lambda y: entrywise(operator.neg, y), operand)
        return -operand if is_infinite(operand) else entrywise(operator.neg, operand)

    def _binary(self, node, scope):
        if node.operator == "∘":
            return _pointwise(*self._values((node.left, node.right), scope))
        if node.operator in _ARITHMETIC:
            left, right = self._values((node.left, node.right), scope)
            if isinstance(left, domains.Domain):
                return domains.Vectors(left, library.size(right))
            if callable(left) or callable(right):
                return _pointwise(partial(entrywise, _ARITHMETIC[node.operator]), left, right)
            if math.inf in (left, right) and _may_be_magnitude(node):
                raise Unclear
            if node.sign and isinstance(left, list) and isinstance(right, list):
                return {"·": library.dot, "×": library.cross}[node.sign](left, right)
            if node.operator == "^" and isinstance(left, list) and isinstance(left[0], list):
                return library.matrix_power(left, library.finite(right))
            if node.operator == "/" and is_infinite(right):
                return entrywise(lambda _: Fraction(0), left)
            return entrywise(_ARITHMETIC[node.operator], left, right)
        if node.operator == "@":
            return library.matmul(*self._values((node.left, node.right), scope))
        left = self.truth(node.left, scope)
        if node.operator == "iff":
            right = self.truth(node.right, scope)
            return None if None in (left, right) else left == right
        guard = negation(left) if node.operator == "or" else left
        right = None if guard is False else self._guarded(guard, node.right, scope)
        return every([guard, right]) if node.operator == "and" else negation(every([guard, negation(right)]))

    def _comparison(self, node, scope):
        self._kinks += 1
        pairs = pairwise(operands := self._values(node.operands, scope))
        self._array_tests += any(isinstance(x, list) for x in operands)
        return every(_compare(relation, *pair) for relation, pair in zip(node.relations, pairs, strict=True))

    def _rate(self, node, scope):
        """One input can only show that no constant serves there."""
        small, large = self._values((node.left, node.right) if node.relation == "≲" else (node.right, node.left), scope)
        serves = order(large, 0) > 0 or order(small, 0) < 0 or order(small, 0) == order(large, 0) == 0
        return serves and (True if self.is_assuming else None)

    def _member(self, node, scope):
        self._kinks += 1
        return self.value(node.domain, scope).contains(self.value(node.element, scope))

    def _property(self, node, scope):
        is_set = node.name in SET_ARGUMENTS and isinstance(node.subject, syntax.Vector | syntax.Binary)
        is_set = is_set and not isinstance(syntax.as_domain(node.subject), syntax.Members)
        subject, *arguments = self._values(
            (syntax.as_domain(node.subject) if is_set else node.subject, *node.arguments), scope
        )
        if isinstance(subject, domains.Domain):
            return spaces.has_property(node.name, subject, self.random)
        if node.name in _PROPERTIES:
            return _PROPERTIES[node.name](subject)
        if not callable(subject):
            raise Unclear
        self.doubt = True
        declared = subject.domain if isinstance(subject, Declared) else Line()
        domain = self.value(node.domain, scope) if node.domain else declared
        if self.is_assuming and not node.domain and not arguments and domains.is_known_to_be(subject, node.name):
            return True
        try:
            return estimates.has_property(node.name, arguments, subject, domain, self.random)
        except NoValue:
            if node.domain or isinstance(subject, Declared):
                raise
            raise Unclear from None  # It is then about the function's natural domain.

    def _call(self, node, scope):
        function = self.value(node.function, scope)
        name = getattr(node.function, "name", "")
        sets = () if name in scope or name in self.definitions else SET_ARGUMENTS.get(name, ())
        return function(
            *self._values([syntax.as_domain(x) if k in sets else x for k, x in enumerate(node.arguments)], scope)
        )

    def _bars(self, node, scope):
        self._kinks += 1
        return library.FUNCTIONS[node.function](self.value(node.operand, scope))

    def _index(self, node, scope):
        def part(array, indices):
            if not indices:
                return array
            index, *rest = indices
            if isinstance(index, syntax.WholeAxis):
                return [part(row, rest) for row in array]
            if not isinstance(index, syntax.Range):
                return entrywise(lambda k: part(library.entry(array, k), rest), self.value(index, scope))
            low, high = map(integer, flat(self._values((index.low, index.high), scope)))
            require(1 <= low <= high <= len(array))
            return [part(row, rest) for row in array[low - 1 : high]]

        return part(self.value(node.array, scope), node.indices)

    def _vector(self, node, scope):
        return entrywise(lambda x: x, self._values(node.items, scope))

    def _comprehension(self, node, scope):
        members = sure(self.value(node.binding.domain, scope).listed())
        require(members)
        return entrywise(lambda x: x, [self.value(node.body, {**scope, node.binding.name: k}) for k in members])

    def _conditional(self, node, scope):
        return self.value(node.then if sure(self.truth(node.condition, scope)) else node.otherwise, scope)

    def _lambda(self, node, scope):
        return lambda *xs: self._called(node.body, {**scope, **dict(zip(node.parameters, xs, strict=True))}, xs)

    def _scopes(self, bindings, scope):
        """The scopes that the bindings give, with None among them if those are only some."""
        if not bindings:
            yield scope
            return
        domain = self.value(bindings[0].domain, scope)
        if (members := domain.listed()) is None:
            self.doubt = True
            members = [domain.draw(self.random) for _ in range(_SAMPLES)]
            yield None
        for member in members:
            yield from self._scopes(bindings[1:], {**scope, bindings[0].name: member})

    def _quantifier(self, node, scope):
        if node.kind == "exists":
            return self._exists(node.bindings, node.body, scope)
        return every([inner and self.truth(node.body, inner) for inner in self._scopes(node.bindings, scope)])

    def _exists(self, bindings, body, scope):
        """Members at which the body has no value are passed over, unless all are such."""
        if not bindings:
            return self.truth(body, scope)
        scopes, truths = list(self._scopes(bindings[:1], scope)), []
        for inner in scopes:
            with suppress(NoValue):
                truths.append(inner and self._exists(bindings[1:], body, inner))
        require(truths or not scopes)
        return negation(every(map(negation, truths)))

    def _binder(self, node, scope):
        def admitted(inner):
            return node.guard is None or sure(self.truth(node.guard, inner))

        if node.kind in DRAWING_BINDERS:
            return self._drawn(node, scope)
        if len(node.bindings) == 1 and node.kind in ("sum", "integral"):
            name, line = node.bindings[0].name, self.value(node.bindings[0].domain, scope)

            def term(x):
                return self.value(node.body, inner) if admitted(inner := {**scope, name: x}) else Fraction(0)

            if node.kind == "integral" and isinstance(line, Line):
                with self._without_kinks():
                    return estimates.integral(term, line)
            if isinstance(line, Line) and is_infinite(line.high) and not is_infinite(line.low):
                with self._without_kinks():
                    return estimates.series(term, -numbers.floor(-line.low))
        if node.kind == "integral":
            raise Unclear
        scopes = list(self._scopes(node.bindings, scope))
        found = [self.value(node.body, inner) for inner in scopes if inner and admitted(inner)]
        if None in scopes or (node.kind == "sum" and not found and self._may_be_array(node.body)):
            raise Unclear
        if node.kind == "independent":
            return laws.independent(found)
        if node.kind == "matrix_product":
            return reduce(library.matmul, sure(found or None))
        if node.kind == "count":
            return Fraction(sum(map(sure, found)))
        if node.kind in ("sum", "prod"):
            operation, unit = (operator.add, 0) if node.kind == "sum" else (operator.mul, 1)
            return reduce(partial(entrywise, operation), found, Fraction(unit))
        return (numbers.largest if node.kind in ("max", "sup") else numbers.least)(flat(found))

    def _outcomes(self, bindings, scope, nodes):
        """Scopes with their weights, and whether each comes from atoms alone."""
        if not bindings:
            yield scope, Fraction(1), True
            return
        (first, *rest), source = bindings, bindings[0].domain
        law = self.value(source.law, scope) if isinstance(source, syntax.Draw) else None
        law = law or laws.uniform_on(sure(self.value(source, scope).listed()))
        for value, weight in law.atoms(nodes):
            for inner, share, is_exact in self._outcomes(rest, {**scope, first.name: value}, nodes):
                yield inner, weight * share, is_exact and law.is_exact

    def _drawn(self, node, scope):
        def result(outcomes):
            values = [(self.value(node.body, inner), weight) for inner, weight, _ in outcomes]
            if node.kind == "law":
                return laws.Law(lambda _: values)
            if node.kind == "prob":
                values = [(Fraction(sure(truth)), weight) for truth, weight in values]
            if any(is_infinite(value) for value, _ in values):
                raise Unclear
            return (laws.variance_of if node.kind == "variance" else laws.mean_of)(values)

        coarse = list(self._outcomes(node.bindings, scope, laws.NODES[0]))
        if all(is_exact for *_, is_exact in coarse):
            return result(coarse)
        if node.kind == "law":
            raise Unclear
        try:
            with self._without_kinks():
                return laws.agreed(result(coarse), result(self._outcomes(node.bindings, scope, laws.NODES[1])))
        except NoValue:  # It needs a value only almost surely.
            raise Unclear from None

    @staticmethod
    def _may_be_array(body):
        """An empty sum of arrays is an array, of a shape that only a type checker knows."""
        return isinstance(body, syntax.Vector | syntax.Comprehension)

    @contextmanager
    def _without_kinks(self):
        """Samples say little about a function that has cases."""
        before, self.doubt = self._kinks, True
        yield
        if self._kinks > before:
            raise Unclear

    def _limit(self, node, scope):
        moving, self.doubt = scope[node.variable], True
        if not isinstance(moving, Moving) or not isinstance(moving.domain, Line):
            raise Unclear
        resting, truths = moving.value, []

        def at(x, expression, its_scope=scope):
            moving.value = x
            return self.value(expression, its_scope)

        try:
            for way in estimates.approach(self.value(node.point, scope), node.side, moving.domain):
                if not all(at(x, *assumption) for x in way for assumption in moving.assumptions):
                    raise Unclear
                terms, targets = ([at(x, part) for x in way] for part in (node.term, node.target))
                if node.kind == "->":
                    truths.append(estimates.tends(terms, targets[0]))
                else:
                    truths.append(estimates.grows_like(node.kind, terms, targets))
        except NoValue:
            raise Unclear from None
        finally:
            moving.value = resting
        return every(truths or [None])

    # Domains

    def _nameddomain(self, node, scope):
        if node.name in ("real", "int", "nat", "size"):
            low = {"nat": Fraction(0), "size": Fraction(1)}.get(node.name, Line().low)
            return Line(low, whole=node.name != "real")
        if node.name == "bool":
            return domains.Listed([False, True])
        return self._sized(node.name, self.value(node.arguments[0], scope))

    @staticmethod
    def _sized(name, n):
        kind = {"simplex": domains.Simplex, "graphs": domains.Graphs, "groups": domains.Groups}
        return kind.get(name, domains.Permutations)(library.size(library.finite(n)))

    def _interval(self, node, scope):
        return Line(*self._values((node.low, node.high), scope), (node.low_closed, node.high_closed), extended=True)

    def _range(self, node, scope):
        return Line(*self._values((node.low, node.high), scope), whole=True)

    def _finiteset(self, node, scope):
        return domains.Listed([library.finite(x) for x in self._values(node.items, scope)])

    def _setof(self, node, scope):
        return self.value(node.domain, scope)

    def _members(self, node, scope):
        return self.value(node.set, scope)

    def _image(self, node, scope):
        def values():
            scopes = list(self._scopes(node.bindings, scope))
            kept = (inner for inner in scopes if inner and (node.guard is None or sure(self.truth(node.guard, inner))))
            return [self.value(node.body, inner) for inner in kept], None not in scopes

        found, is_whole = values()
        return (
            domains.Listed(found) if is_whole else spaces.Image(lambda: self.random.choice(sure(values()[0] or None)))
        )

    def _subset(self, node, scope):
        def condition(x):
            with suppress(NoValue):
                return self.truth(node.condition, {**scope, node.binding.name: x})
            return False

        self._exists([node.binding], node.condition, scope)
        return domains.Subset(self.value(node.binding.domain, scope), condition)

    def _power(self, node, scope):
        base, shape = self.value(node.base, scope), flat(self._values(node.shape, scope))
        return reduce(domains.Vectors, map(library.size, reversed(shape)), base)

    def _arrow(self, node, scope):
        return domains.Functions(*self._values((node.source, node.target), scope), self.random)
